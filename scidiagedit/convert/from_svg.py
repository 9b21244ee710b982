"""An SVG keeps its own structure. It gains ids, its pictures, and live text where it had outlines."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from fontTools.misc.transform import Identity

from scidiagedit.convert.conversion import Conversion
from scidiagedit.convert.drafts import Draft, with_recovered_text
from scidiagedit.convert.drawing import Drawing, Mark, Shape, Stroke
from scidiagedit.convert.labels import join_labels
from scidiagedit.convert.lines import join_lines
from scidiagedit.convert.names import Names
from scidiagedit.convert.paths import Affine, Path, short
from scidiagedit.convert.read_page import MAX_MARKS
from scidiagedit.convert.recover import with_text
from scidiagedit.convert.recovered_lines import RecoveredLine
from scidiagedit.convert.typeset import label_text, typeset
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import to_hex
from scidiagedit.geometry.fidelity import Fidelity
from scidiagedit.scene.walk import LEAVES, outlines, paint, walk
from scidiagedit.svg.document import (
    LOCAL_URL,
    SVG,
    Element,
    by_id,
    elements,
    href_of,
    name_of,
    parse,
    remove,
    serialize,
)
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import pictures_in
from scidiagedit.svg.render import prepare, render, render_warnings
from scidiagedit.svg.units import view_box

_NOT_DRAWN = {f"{SVG}{tag}" for tag in ("defs", "symbol", "clipPath", "mask", "marker", "pattern", "metadata")}
# The author's own rules and inherited attributes must not reach a recovered label.
_RESET = {"stroke": "none", "fill": "#000000", "font-weight": "normal", "font-style": "normal"}


def convert_svg(data: bytes, read_beside: Callable[[str], bytes | None], *, ocr: bool) -> Conversion:
    """`read_beside` gives the file that a relative address names, if it may be read."""
    root = parse(data)
    panels = {}
    for image in pictures_in(root):
        address = href_of(image)
        if not address.startswith(("data:", "#")) and (content := read_beside(address)) is not None:
            panels[address.removeprefix("./")] = content
    # By way of the embedded form, each picture gets a plain name.
    figure = Figure.from_svg(data, panels)
    figure = with_ids(Figure.from_svg(figure.self_contained()) if panels else figure)
    notes = tuple(render_warnings(figure))
    if ocr:
        drawing, sources, corner = _read(figure)
        checked = with_recovered_text(
            drawing, render(figure), lambda found: _write(figure, drawing, sources, corner, found)
        )
        if checked:
            return Conversion(checked.draft.figure, "live", checked.fidelity, None, (*notes, *checked.notes))
    return Conversion(figure, "live", Fidelity(1.0, 0.0, True), None, notes)


def with_ids(figure: Figure) -> Figure:
    root = parse(figure.svg)
    names, waiting = Names(by_id(root)), [root]
    while waiting:
        element = waiting.pop()
        tag = name_of(element)
        if (tag in LEAVES or tag == "use") and not element.get("id"):
            text = "".join(map(str, element.itertext())) if tag == "text" else ""
            element.set("id", names.new("label" if tag == "text" else tag, text))
        waiting += [child for child in element.iterchildren(f"{SVG}*", reversed=True) if child.tag not in _NOT_DRAWN]
    return replace(figure, svg=serialize(root))


def _read(figure: Figure) -> tuple[Drawing, dict[Mark, str], complex]:
    """The shapes, the id that draws each, and the corner of the viewBox, which the drawing takes for its origin."""
    root = prepare(figure)
    x, y, width, height = view_box(root) or (0, 0, 1, 1)
    canvas = Box(0, 0, width, height)
    sources: dict[Mark, str] = {}
    everything = walk(root, Identity.translate(-x, -y))
    for drawn in everything if len(everything) <= MAX_MARKS else ():
        fill, stroke = paint(drawn.style, "fill"), paint(drawn.style, "stroke")
        path = Path.joined(
            Path(
                "M" + "L" * (len(points) - 1) + "Z" * (closed or bool(fill)), tuple(complex(*point) for point in points)
            )
            for points, closed in (outlines(drawn, canvas) if drawn.tag != "image" else ())
        )
        if path.points and (fill or stroke):
            a, b, c, d, e, f = drawn.transform
            placed = path.mapped(Affine(complex(a, b), complex(c, d), complex(e, f)))
            shape = Shape(placed, to_hex(fill) if fill else None, Stroke(to_hex(stroke), 0) if stroke else None)
            shape.even_odd = drawn.element.get("fill-rule") == "evenodd"
            sources[shape] = drawn.id
    return Drawing(canvas, list(sources)), sources, complex(x, y)


def _write(
    figure: Figure, drawing: Drawing, sources: Mapping[Mark, str], corner: complex, found: list[RecoveredLine]
) -> Draft:
    root = parse(figure.svg)
    named, used_before = by_id(root), _referred_to(root)
    for name in dict.fromkeys(sources[mark] for line in found for mark in line.marks):
        if name in named:
            _prune(named[name], used_before)
    # A glyph's definition goes with its last use.
    for name in sorted(used_before - _referred_to(root)):
        if name in named and any(parent.tag == f"{SVG}defs" for parent in named[name].iterancestors()):
            remove(named[name])
    with_glyphs = with_text(drawing, found)
    labels = join_labels(join_lines(with_glyphs.marks), with_glyphs)
    names = Names(named)
    for label in labels:
        text, styles = typeset(label, drawing.digits)
        text.set("id", names.new("label", label_text(label)))
        for element, style in (styles | {text: _RESET | styles[text]}).items():
            element.set("style", ";".join(f"{name}:{value}" for name, value in style.items()))
        if corner:
            shift = f"translate({short(corner.real, 3)} {short(corner.imag, 3)})"
            text.set("transform", f"{shift} {text.get('transform', '')}".strip())
        text.tail = "\n"
        root.append(text)
    return Draft(replace(figure, svg=serialize(root)), labels)


def _referred_to(root: Element) -> set[str]:
    links = {href_of(element).removeprefix("#") for element in elements(root)}
    return links | set(LOCAL_URL.findall(serialize(root)))


def _prune(element: Element, needed: set[str]) -> None:
    """Remove an element, and the groups that this leaves empty."""
    parent = element.getparent()
    element.tail = None
    remove(element)
    if parent is None or parent.tag != f"{SVG}g" or parent.get("id") in needed:
        return
    if parent.find("{*}*") is None:
        _prune(parent, needed)
