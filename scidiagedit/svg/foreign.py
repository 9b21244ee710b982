"""`foreignObject` and `switch`, resolved as a browser would. The renderer would drop the first without a word."""

from itertools import groupby

from lxml import etree

from scidiagedit.svg.document import SVG, Element, described, name_of, remove
from scidiagedit.svg.html_layout import Laid, Layout, Patch
from scidiagedit.svg.html_style import XHTML, TextStyle, Unsupported
from scidiagedit.svg.typeset import DEFAULT_FAMILY, face_at, inherited, size_at
from scidiagedit.svg.units import length, view_box

_CONDITIONS = ("requiredFeatures", "requiredExtensions", "systemLanguage")
_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}
_NOT_DRAWN = ("title", "desc", "metadata")


def resolve_foreign(root: Element) -> list[str]:
    """Turn HTML into SVG text, and each `switch` into a group of its one choice. Warns of HTML that was left out."""
    warnings = []
    for element in root.xpath("//*[@requiredFeatures or @requiredExtensions or @systemLanguage]"):  # type: ignore[union-attr]
        assert isinstance(element, Element)
        if not _applies(element):
            remove(element)
        for name in _CONDITIONS:
            element.attrib.pop(name, "")
    for foreign in list(root.iter(f"{SVG}foreignObject")):
        try:
            _redraw(foreign, view_box(root) or (0, 0, 300, 150))
        except Unsupported as what:
            parent = foreign.getparent()
            replaced = parent is not None and parent.tag == f"{SVG}switch" and foreign.getnext() is not None
            outcome = "its fallback is drawn instead" if replaced else "it is not drawn. Use SVG text and shapes"
            warnings.append(f"{described(foreign)} holds {what}, which needs a browser; {outcome}.")
            remove(foreign)
    for switch in list(root.iter(f"{SVG}switch")):
        switch.tag = f"{SVG}g"
        switch[:] = [child for child in switch if child.tag.startswith(SVG) and name_of(child) not in _NOT_DRAWN][:1]
    return warnings


def _applies(element: Element) -> bool:
    """Browsers no longer look at `requiredFeatures`, by which draw.io adds its notice for other viewers."""
    languages = element.get("systemLanguage", "en").lower().replace(" ", "").split(",")
    return element.get("requiredExtensions", XHTML) == XHTML and any(tag.split("-")[0] == "en" for tag in languages)


def _redraw(foreign: Element, canvas: tuple[float, float, float, float]) -> None:
    x, y, width, height = (
        length(foreign.attrib.pop(name, ""), whole=canvas[2 + axis % 2]) or 0  # type: ignore[arg-type]
        for axis, name in enumerate(("x", "y", "width", "height"))
    )
    face = face_at(foreign)
    family, colour = inherited(foreign, "font-family", DEFAULT_FAMILY), inherited(foreign, "color", "black")
    style = TextStyle(
        family, size_at(foreign), face.bold, face.italic, colour, align=inherited(foreign, "text-align", "left")
    )
    laid = Laid()
    if (width and height) or foreign.get("overflow") == "visible":
        laid.add(Layout().flow(foreign, style, width, height), x, y)
    foreign.tag, foreign.text = f"{SVG}g", None
    foreign[:] = [_drawn(patch) for patch in laid.patches if patch.css.get("background-color") != "transparent"]
    if laid.lines:
        foreign.append(_text(laid))
        foreign[-1].sourceline = foreign.sourceline or 0


def _drawn(patch: Patch) -> Element:
    box, css = patch.box, patch.css
    border = length(css.get("border-width")) or 0
    sizes = {"x": box.x0, "y": box.y0, "width": box.width, "height": box.height, "stroke-width": border}
    if patch.inline:
        svg = patch.inline.element
        svg.attrib.update({name: f"{sizes[name]:.2f}" for name in ("x", "y", "width", "height")})
        svg.set("color", svg.get("color", patch.inline.colour))
        svg.tail = None
        return svg
    sizes["rx"] = min(length(css.get("border-radius"), whole=box.width) or 0, box.height / 2)
    paint = {
        "fill": css.get("background-color", "none"),
        "stroke": css.get("border-color", "black") if border else "none",
    }
    return etree.Element(f"{SVG}rect", {name: f"{value:.2f}" for name, value in sizes.items()} | paint)


def _text(laid: Laid) -> Element:
    main = _attributes(max((word for line in laid.lines for word in line.words), key=lambda word: len(word[0]))[1])
    main |= {"text-decoration": "none", "baseline-shift": "baseline"}
    text = etree.Element(f"{SVG}text", main | {"stroke": "none", "dominant-baseline": "auto"})
    for line in laid.lines:
        place = {"x": f"{line.x:.2f}", "y": f"{line.baseline:.2f}", "text-anchor": _ANCHORS[line.share]}
        row = etree.SubElement(text, f"{SVG}tspan", place)
        for attributes, words in groupby(line.words, lambda word: _attributes(word[1])):
            own = {name: value for name, value in attributes.items() if main[name] != value}
            etree.SubElement(row, f"{SVG}tspan", own).text = "".join(word for word, _ in words)
    return text


def _attributes(style: TextStyle) -> dict[str, str]:
    return {
        "font-family": style.family,
        "font-size": f"{style.size:.4g}",
        "font-weight": "bold" if style.bold else "normal",
        "font-style": "italic" if style.italic else "normal",
        "fill": style.colour,
        "text-decoration": style.decoration,
        "baseline-shift": f"{style.rise:.2f}" if style.rise else "baseline",
    }
