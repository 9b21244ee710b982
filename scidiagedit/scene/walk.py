"""The elements that a prepared SVG draws, in paint order, each with its computed style and its transform."""

import copy
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import tinycss2.color3
from fontTools.misc.transform import Identity, Transform
from lxml import etree

from scidiagedit.geometry.colours import Colour
from scidiagedit.svg import units
from scidiagedit.svg.document import SVG, Element, by_id, href_of, name_of

Style = Mapping[str, str]

CONTAINERS = {"svg", "g", "a", "switch"}
LEAVES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "image", "text"}
INHERITED = {
    "color", "fill", "fill-opacity", "font-size", "font-weight", "marker-end", "marker-start", "stroke",
    "stroke-dasharray", "stroke-opacity", "stroke-width", "visibility",
}  # fmt: skip
INITIAL = {"color": "black", "fill": "black", "font-size": "16", "stroke": "none", "stroke-width": "1", "opacity": "1"}
SIZE_STEPS = {"xx-small": -3, "x-small": -2, "small": -1, "smaller": -1, "large": 1, "larger": 1, "x-large": 2}


@dataclass(frozen=True)
class Drawn:
    element: Element
    tag: str
    id: str
    style: Style
    transform: Transform
    """From the element's coordinates to pixels."""

    @property
    def scale(self) -> float:
        xx, xy, yx, yy, _, _ = self.transform
        return math.sqrt(abs(xx * yy - xy * yx))


def walk(root: Element, transform: Transform) -> list[Drawn]:
    """Text that a `<use>` draws is first copied into place, so that each label has elements of its own."""
    targets = by_id(root)
    _copy_reused_text(root, targets)
    counts: Counter[str] = Counter()

    def visit(element: Element, parent: Style, outer: Transform, user: str | None) -> Iterator[Drawn]:
        tag = name_of(element)
        if tag not in CONTAINERS and tag not in LEAVES and tag != "use" and not (user and tag == "symbol"):
            return
        counts[tag] += 1
        name = user or element.get("id") or f"{tag}[{counts[tag]}]"
        if element.get("display") == "none":
            return
        style = computed_style(element, parent)
        inner = outer.transform(units.transform(matrix)) if (matrix := element.get("transform")) else outer
        if tag in LEAVES:
            yield Drawn(element, tag, name, style, inner)
        elif tag != "use":
            inner = inner.transform(_viewport(element)) if tag == "svg" and element is not root else inner
            for child in element.iterchildren(f"{SVG}*"):
                yield from visit(child, style, inner, user)
        elif (target := targets.get(href_of(element).removeprefix("#"))) is not None:
            yield from visit(target, style, inner.translate(length(element.get("x")), length(element.get("y"))), name)

    return list(visit(root, INITIAL, transform, None))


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
    """The colour of `fill` or `stroke` on white; None if it paints nothing. A gradient or pattern reads as grey."""
    value = style[part].strip()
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
