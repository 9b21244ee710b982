"""Rewriting what the renderer draws otherwise than a browser, and warning of what cannot be rewritten."""

import copy
import math
from collections.abc import Iterator

from fontTools.pens.svgPathPen import SVGPathPen

from scidiagedit.geometry.box import Box
from scidiagedit.svg.colours import as_rgba
from scidiagedit.svg.document import LOCAL_URL, SVG, Element, by_id, described, elements, name_of
from scidiagedit.svg.paths import bounds, recorded
from scidiagedit.svg.transforms import Unmeasured, settle_origin
from scidiagedit.svg.typeset import SPANS, inherited, size_at
from scidiagedit.svg.units import length, numbers, to_canvas, view_box

_PAINT_WORDS = ("none", "inherit", "context-fill", "context-stroke", "url(")
# Shares of the surrounding font size. The renderer takes them from the font, and some fonts hardly lower a subscript.
_SHIFTS = {"sub": -0.25, "super": 0.4}
_SHADOW_STEPS = {"feGaussianBlur", "feOffset", "feFlood", "feComposite", "feMerge", "feDropShadow", "feBlend"}
# A blur fades out within three standard deviations.
_SHADOW_REACH = 4
# Each octave of noise is half as strong as the last, so further ones only take time.
_VISIBLE_OCTAVES = 10
_CASES = {"uppercase": str.upper, "lowercase": str.lower}


def mend(root: Element) -> list[str]:
    """Mend a flattened tree, and return the warnings."""
    ids = by_id(root)
    warnings = []
    canvas = Box(0, 0, *(view_box(root) or (0, 0, 300, 150))[2:])
    # A group's box depends on where its members go, so they come first.
    for element in reversed(list(root.iterdescendants(f"{SVG}*"))):
        try:
            settle_origin(element, canvas, ids)
        except Unmeasured:
            warnings.append(
                f"{described(element)}: transform-box is ignored. State the centre in the transform itself."
            )
    for element in list(elements(root)):
        warnings += [f"{described(element)}: {problem}." for problem in _mend_attributes(element, ids)]
        if element.tag == f"{SVG}text" or element.tag in SPANS:
            _mend_text(element)
        elif element.tag == f"{SVG}path" and (inherited(element, "marker-end") or inherited(element, "marker-start")):
            element.set("d", _with_directions(element.get("d", "")))
        elif element.tag == f"{SVG}feTurbulence" and (length(element.get("numOctaves")) or 0) > _VISIBLE_OCTAVES:
            element.set("numOctaves", str(_VISIBLE_OCTAVES))
        elif name_of(element) == "flowRoot" and "".join(map(str, element.itertext())).strip():
            warnings.append(f"{described(element)} is not drawn, as in a browser. In Inkscape, convert it to text.")
    return warnings


def _mend_attributes(element: Element, ids: dict[str, Element]) -> Iterator[str]:
    if (reference := LOCAL_URL.fullmatch(element.get("filter", ""))) is not None:
        # The renderer ignores a quoted name, and hides an element whose filter is missing.
        element.set("filter", f"url(#{_confined(ids[reference[1]], element)})" if reference[1] in ids else "none")
    for name in ("fill", "stroke"):
        if not _is_paint(paint := element.get(name, "none")):
            del element.attrib[name]
            yield f"the {name} {paint[:40]!r} is ignored. Write it as a name, as #rrggbb or with rgb()"
    if element.get("vector-effect") == "non-scaling-stroke":
        _unscale_stroke(element)


def _confined(effect: Element, path: Element) -> str:
    """The id of a filter like `effect`. Some programs give each path a shadow as large as the canvas, which is slow."""
    name = effect.get("id", "")
    steps = [name_of(step) for step in effect]
    cut_to_shape = steps.count("feFlood") == sum(step.get("operator") == "in" for step in effect)
    canvas_wide = effect.get("filterUnits") == "userSpaceOnUse" and effect.get("width", "%").endswith("%")
    if not (path.tag == f"{SVG}path" and canvas_wide and cut_to_shape and steps and set(steps) <= _SHADOW_STEPS):
        return name
    if (box := bounds(path)) is None:
        return name
    spreads = (numbers(step.get(key)) for step in effect for key in ("stdDeviation", "dx", "dy"))
    stroke = length(inherited(path, "stroke-width")) or 1
    box = box.grown(_SHADOW_REACH * sum(abs(n) for spread in spreads for n in spread) + 10 * stroke)
    region = {"x": box.x0, "y": box.y0, "width": box.width, "height": box.height}
    own = copy.deepcopy(effect)
    own.attrib.update({key: f"{value:.6g}" for key, value in region.items()})
    own.set("id", "_".join([name, *(own.get(key, "") for key in region)]))
    effect.addnext(own)
    return own.get("id", "")


def _is_paint(value: str) -> bool:
    return value.lower().startswith(_PAINT_WORDS) or as_rgba(value) is not None


def _unscale_stroke(element: Element) -> None:
    a, b, c, d, _, _ = to_canvas(element)
    if (scale := math.sqrt(abs(a * d - b * c))) and (width := length(inherited(element, "stroke-width", "1"))):
        element.set("stroke-width", f"{width / scale:.6g}")


def _mend_text(element: Element) -> None:
    if baseline := inherited(element, "dominant-baseline"):
        element.set("dominant-baseline", baseline)
    if (shift := _SHIFTS.get(element.get("baseline-shift", ""))) and (parent := element.getparent()) is not None:
        element.set("baseline-shift", f"{shift * size_at(parent):.6g}")
    if change := _CASES.get(inherited(element, "text-transform")):
        element.text = change(element.text or "")
        for child in element:
            child.tail = change(child.tail or "")


def _with_directions(outline: str) -> str:
    """A curve whose two handles both lie on one of its ends is a line, and the renderer finds no direction for it."""
    if "c" not in outline.lower():
        return outline
    recording, mended = recorded(outline), False
    for at, (verb, points) in enumerate(recording.value):
        if verb == "curveTo" and at and points[0] == points[1] in (points[2], *recording.value[at - 1][1][-1:]):
            recording.value[at], mended = ("lineTo", points[2:]), True
    pen = SVGPathPen(None)
    recording.replay(pen)
    return str(pen.getCommands()) if mended else outline
