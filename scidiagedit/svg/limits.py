"""Refusing a small file that asks for an enormous drawing, before any of it is drawn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import open_picture
from scidiagedit.svg.document import (
    LOCAL_URL,
    MAX_DEPTH,
    PICTURES,
    SVG,
    XLINK_HREF,
    Element,
    by_id,
    described,
    href_of,
)
from scidiagedit.svg.panels import PANEL_NAME
from scidiagedit.svg.paths import bounds
from scidiagedit.svg.units import length, numbers, to_canvas, transform

# All count a thing once for each time that it is drawn. A page of small print has 10,000 characters, and a grid of a
# hundred photographs some 100 million pixels.
MAX_DRAWN_ELEMENTS = 1_000_000
MAX_DRAWN_CHARACTERS = 200_000
MAX_DRAWN_PIXELS = 400_000_000
# The renderer holds a pattern's whole tile in memory, however little of it shows.
MAX_TILE_PIXELS = 200_000_000

_REFERENCES = frozenset(("marker-start", "marker-end", "mask", "clip-path", "filter", "fill", "stroke"))
_WITH_TEXT = (f"{SVG}text", f"{SVG}foreignObject")


@dataclass(slots=True)
class _Cost:
    elements: int = 0
    characters: int = 0
    pixels: int = 0
    depth: int = 0

    def add(self, part: "_Cost", times: int = 1) -> None:
        self.elements += times * part.elements
        self.characters += times * part.characters
        self.pixels += times * part.pixels
        self.depth = max(self.depth, part.depth + 1)


def check_expansion(root: Element, panels: Mapping[str, bytes]) -> list[Element]:
    """Follow every reference, and refuse too much. Returns each `<use>` that would draw itself without end."""
    targets = by_id(root)
    pixels = {name: math.prod(open_picture(data).size) for name, data in panels.items()}
    costs: dict[str, _Cost | None] = {}
    circular: list[Element] = []
    too_deep = ItemError(f"the SVG's references nest more than {MAX_DEPTH} levels deep. Flatten them.")

    def referred(name: str, depth: int) -> _Cost | None:
        """None while it is itself being followed."""
        if name not in costs:
            costs[name] = None
            costs[name] = cost(targets[name], depth + 1, "") if name in targets else _Cost()
        return costs[name]

    def cost(element: Element, depth: int, at_corners: str) -> _Cost:
        if depth > MAX_DEPTH:
            raise too_deep
        total, tag = _Cost(1), element.tag
        for key in element.attrib:
            if key in _REFERENCES and (match := LOCAL_URL.search(element.get(key, ""))):
                total.add(referred(match[1], depth) or _Cost())
            elif key in ("href", XLINK_HREF) and tag != f"{SVG}a" and (address := href_of(element)).startswith("#"):
                total.add((target := referred(address[1:], depth)) or _Cost())
                if target is None and tag == f"{SVG}use":
                    circular.append(element)
        if marker := LOCAL_URL.search(at_corners := element.get("marker-mid", at_corners)):
            corners = len(numbers(element.get("d") or element.get("points"))) // 2
            total.add(referred(marker[1], depth) or _Cost(), corners)
        if tag in _WITH_TEXT:
            total.characters += sum(len(piece.strip()) for piece in element.itertext())
        elif tag in PICTURES:
            total.pixels += pixels.get(element.get(PANEL_NAME) or href_of(element), 0)
        for child in element.iterchildren("{*}*"):
            total.add(cost(child, depth + 1, at_corners))
        return total

    total = cost(root, 0, "")
    if total.depth > MAX_DEPTH:
        raise too_deep
    for amount, limit, what in (
        (total.elements, MAX_DRAWN_ELEMENTS, "elements"),
        (total.characters, MAX_DRAWN_CHARACTERS, "characters"),
        (total.pixels, MAX_DRAWN_PIXELS, "pixels of embedded pictures"),
    ):
        if amount > limit:
            raise ItemError(f"the SVG draws more than {limit:,} {what}. Simplify it, or save it as a PNG.")
    return list(dict.fromkeys(circular))


def check_tiles(root: Element, scale: float) -> None:
    """Refuse a prepared tree in which a pattern's tile is huge. `scale` is pixels per unit."""
    patterns = {name: pattern for pattern in root.iter(f"{SVG}pattern") if (name := pattern.get("id"))}
    for element in root.iter(f"{SVG}*") if patterns else ():
        for name in LOCAL_URL.findall(element.get("fill", "") + element.get("stroke", "")):
            if name in patterns and _tile_area(patterns[name], element) * scale * scale > MAX_TILE_PIXELS:
                raise ItemError(
                    f"{described(patterns[name])} has a tile of more than {MAX_TILE_PIXELS:,} pixels. "
                    'Make it smaller, or check that it has patternUnits="userSpaceOnUse".'
                )


def _tile_area(pattern: Element, painted: Element) -> float:
    a, b, c, d, _, _ = to_canvas(painted).transform(transform(pattern.get("patternTransform")))
    width, height = (length(pattern.get(side), whole=1) or 0 for side in ("width", "height"))
    if pattern.get("patternUnits") != "userSpaceOnUse":
        width *= box.area if (box := bounds(painted)) else 0
    return width * height * math.hypot(a, b) * math.hypot(c, d)
