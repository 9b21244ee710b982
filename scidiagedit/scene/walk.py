"""The elements that a prepared SVG draws, in paint order, each with its computed style and its transform."""

import copy
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import tinycss2.color3
from fontTools.misc.transform import Identity, Transform
from lxml import etree

from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.paths import Subpath, flatten
from scidiagedit.svg import units
from scidiagedit.svg.document import LOCAL_URL, SVG, Element, by_id, href_of, name_of
from scidiagedit.svg.glyphs import glyphs_of
from scidiagedit.svg.markers import MARKER

Style = Mapping[str, str]

CONTAINERS = {"svg", "g", "a", "switch"}
LEAVES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "image", "text"}
INHERITED = {
    "color", "fill", "fill-opacity", "fill-rule", "font-family", "font-size", "font-style", "font-weight", "marker-end",
    "marker-start", "stroke", "stroke-dasharray", "stroke-opacity", "stroke-width", "visibility",
}  # fmt: skip
INITIAL = {"color": "black", "fill": "black", "font-size": "16", "stroke": "none", "stroke-width": "1", "opacity": "1"}
SIZE_STEPS = {"xx-small": -3, "x-small": -2, "small": -1, "smaller": -1, "large": 1, "larger": 1, "x-large": 2}
# Stands for the id of a shape in a clipping path.
CLIPPING = "clipPath"

_TURN = [(math.cos(step * math.pi / 24), math.sin(step * math.pi / 24)) for step in range(49)]


@dataclass(frozen=True)
class Drawn:
    element: Element
    tag: str
    id: str
    style: Style
    transform: Transform
    """From the element's coordinates to pixels."""
    clips: "Clips" = ()
    """The shapes of each clipping path that it is drawn through."""

    @property
    def scale(self) -> float:
        xx, xy, yx, yy, _, _ = self.transform
        return math.sqrt(abs(xx * yy - xy * yx))


Clips = tuple[tuple[Drawn, ...], ...]


def walk(root: Element, transform: Transform) -> list[Drawn]:
    """Text that a `<use>` draws is first copied into place, so that each label has elements of its own."""
    targets = by_id(root)
    _copy_reused_text(root, targets)
    counts: Counter[str] = Counter()

    def visit(element: Element, parent: Style, outer: Transform, user: str | None, clips: Clips) -> Iterator[Drawn]:
        tag = name_of(element)
        if tag not in CONTAINERS and tag not in LEAVES and tag != "use" and not (user and tag == "symbol"):
            return
        counts[tag] += not user
        name = user or element.get("id") or f"{tag}[{counts[tag]}]"
        if element.get("display") == "none":
            return
        style = computed_style(element, parent)
        inner = outer.transform(units.transform(matrix)) if (matrix := element.get("transform")) else outer
        if user != CLIPPING and (shapes := clip_of(element, inner)):
            clips = (*clips, shapes)
        if tag in LEAVES:
            yield Drawn(element, tag, name, {**style, **dict(_gradients(style, targets))}, inner, clips)
        elif tag != "use":
            inner = inner.transform(_viewport(element)) if tag == "svg" and element is not root else inner
            for child in element.iterchildren(f"{SVG}*"):
                yield from visit(child, style, inner, user or (MARKER if MARKER in element.attrib else None), clips)
        elif (target := targets.get(href_of(element).removeprefix("#"))) is not None:
            placed = inner.translate(length(element.get("x")), length(element.get("y")))
            yield from visit(target, style, placed, name, clips)

    def clip_of(element: Element, transform: Transform) -> tuple[Drawn, ...]:
        link = LOCAL_URL.search(element.get("clip-path", ""))
        path = targets.get(link[1]) if link else None
        if path is None or path.get("clipPathUnits") == "objectBoundingBox":
            return ()
        placed = transform.transform(units.transform(path.get("transform")))
        return tuple(
            each for child in path.iterchildren(f"{SVG}*") for each in visit(child, INITIAL, placed, CLIPPING, ())
        )

    return list(visit(root, INITIAL, transform, None, ()))


def outlines(drawn: Drawn, canvas: Box) -> Sequence[Subpath]:
    """The element's subpaths, in its own coordinates, with curves flattened."""
    element = drawn.element

    def value(name: str) -> float:
        whole = canvas.height if name in ("y", "y1", "y2", "cy", "ry", "height") else canvas.width
        return length(stated, whole / (drawn.scale or 1)) if (stated := element.get(name)) else 0.0

    match drawn.tag:
        case "rect" | "image":
            box = Box(0, 0, value("width"), value("height")).shifted(value("x"), value("y"))
            rx, ry = min(value("rx") or value("ry"), box.width / 2), min(value("ry") or value("rx"), box.height / 2)
            return [(_rounded(box, rx, ry) if rx > 0 else box.corners, True)] if box.area > 0 else []
        case "circle" | "ellipse":
            x, y, rx, ry = value("cx"), value("cy"), value("r") or value("rx"), value("r") or value("ry")
            return [(tuple((x + rx * cos, y + ry * sin) for cos, sin in _TURN[:-1]), True)]
        case "line":
            return [(((value("x1"), value("y1")), (value("x2"), value("y2"))), False)]
        case "polyline" | "polygon":
            values = units.numbers(element.get("points", ""))
            points = tuple(zip(values[::2], values[1::2], strict=False))
            return [(points, drawn.tag == "polygon")] if len(points) > 1 else []
        case "path":
            return flatten(element.get("d", ""), float(f"{drawn.scale:.2g}"))
    return []


def points_drawn(drawn: Drawn, canvas: Box) -> list[Point]:
    """The corners of its outlines or of its letters, after its transform, whether or not they can be seen."""
    if drawn.tag == "text":
        points = [corner for glyph in glyphs_of(drawn.element) if glyph.box for corner in glyph.box.corners]
    else:
        points = [point for part, _ in outlines(drawn, canvas) for point in part]
    return list(drawn.transform.transformPoints(points))


def outer_transform(element: Element) -> Transform:
    """What the elements around it do to it. It leads to the root's units."""
    outer = Identity
    for ancestor in reversed(list(element.iterancestors())):
        outer = outer.transform(units.transform(ancestor.get("transform")))
        is_inner = name_of(ancestor) == "svg" and ancestor.getparent() is not None
        outer = outer.transform(_viewport(ancestor)) if is_inner else outer
    return outer


def _rounded(box: Box, rx: float, ry: float) -> tuple[Point, ...]:
    left, top, right, bottom = box.x0 + rx, box.y0 + ry, box.x1 - rx, box.y1 - ry
    centres = enumerate(((right, bottom), (left, bottom), (left, top), (right, top)))
    return tuple((x + rx * cos, y + ry * sin) for n, (x, y) in centres for cos, sin in _TURN[12 * n : 12 * n + 13 : 2])


def computed_style(element: Element, parent: Style) -> Style:
    """`font-size` becomes a number, and `opacity` includes that of the ancestors."""
    own = {str(name): str(value) for name, value in element.items() if name in INHERITED and value != "inherit"}
    if size := own.get("font-size"):
        outer = float(parent["font-size"])
        own["font-size"] = str(outer * 1.2 ** SIZE_STEPS.get(size, 0) if size[0].isalpha() else length(size, outer))
    if opacity := element.get("opacity"):
        own["opacity"] = str(float(parent["opacity"]) * length(opacity, 1))
    return {**parent, **own} if own else parent


def length(text: str | None, whole: float = units.DEFAULT_FONT_SIZE) -> float:
    """A length in user units; `whole` is what 100% and 1em stand for."""
    return units.length(text, em=whole, whole=whole) or 0.0


def paint(style: Style, part: str) -> Colour | None:
    """The colour of `fill` or `stroke` on white; None if it paints nothing. A pattern reads as grey."""
    value = style.get(f"mean-{part}", style[part]).strip()
    if value == "none" or style.get("visibility") in ("hidden", "collapse"):
        return None
    colour = style["color"] if value == "currentColor" else value
    return _on_white(colour, style["opacity"], style.get(f"{part}-opacity", "1"))


@lru_cache(maxsize=4096)
def _on_white(colour: str, opacity: str, own_opacity: str) -> Colour | None:
    parsed = tinycss2.color3.parse_color(colour)
    *channels, alpha = parsed if isinstance(parsed, tuple) else (0.5, 0.5, 0.5, 1.0)
    alpha *= float(opacity) * length(own_opacity, 1)
    red, green, blue = (round(255 * min(1, max(0, 1 - alpha + alpha * channel))) for channel in channels)
    return (red, green, blue) if alpha > 0.02 else None


def _gradients(style: Style, targets: Mapping[str, Element]) -> Iterator[tuple[str, str]]:
    """A gradient stands for the mean of its stops."""
    for part in ("fill", "stroke"):
        server = targets.get(link[1]) if (link := LOCAL_URL.search(style[part])) else None
        if server is not None and not len(server):
            server = targets.get(href_of(server).removeprefix("#"))
        stops = [] if server is None else server.findall(f"{SVG}stop")
        colours = [
            _on_white(x.get("stop-color", "black"), "1", x.get("stop-opacity", "1")) or (255,) * 3 for x in stops
        ]
        if colours:
            yield f"mean-{part}", f"rgb({','.join(str(round(sum(x) / len(x))) for x in zip(*colours, strict=True))})"


def _copy_reused_text(root: Element, targets: Mapping[str, Element]) -> None:
    for use in list(root.iter(f"{SVG}use")):
        target = targets.get(href_of(use).removeprefix("#"))
        if target is None or next(target.iter(f"{SVG}text"), None) is None:
            continue
        twin = copy.deepcopy(target)
        if name_of(twin) == "symbol":
            twin.tag = f"{SVG}svg"
            twin.attrib.update({side: value for side in ("width", "height") if (value := use.get(side))})
        use.tag = f"{SVG}g"
        offset = f"translate({length(use.get('x'))} {length(use.get('y'))})"
        etree.SubElement(use, f"{SVG}g", transform=offset).append(twin)


def _viewport(svg: Element) -> Transform:
    placed = Identity.translate(length(svg.get("x")), length(svg.get("y")))
    view = units.view_box(svg)
    width, height = (length(svg.get(side), 0) for side in ("width", "height"))
    if view is None or min(width, height) <= 0:
        return placed
    scale = min(width / view[2], height / view[3])
    centred = placed.translate((width - scale * view[2]) / 2, (height - scale * view[3]) / 2)
    return centred.scale(scale).translate(-view[0], -view[1])
