"""What the rules look at, and what they report. They measure in the scene's pixels, and speak in the SVG's units."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.objects import Thing
from scidiagedit.scene.read import Reading
from scidiagedit.scene.walk import walk
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import prepare

Kind = Literal[
    "overflow", "overlap", "obscured", "collision", "run_through", "loose_arrow", "off_canvas", "small_text",
    "blank_band",
]  # fmt: skip

# Characters of a label that a message quotes.
QUOTED = 40


@dataclass(frozen=True)
class Finding:
    kind: Kind
    ids: tuple[str, ...]
    """The element at fault comes first. One with no id is named by its place, as `text[3]` for the third `<text>`."""
    message: str
    box: Box
    """Where it is, in the units of the SVG's viewBox."""


@dataclass(frozen=True)
class Suspect:
    finding: Finding
    about: tuple[Thing | str, ...]
    """What it is known by in another version of the figure, whatever the ids there: objects, or a text's words."""
    amount: float = 1.0
    """As for a `Fault`: 1 is just enough to notice."""
    may_be_meant: bool = False
    """Authors draw its like on purpose, so it is a fault only where an edit brought it."""

    @property
    def is_plain(self) -> bool:
        return self.amount >= 1 and not self.may_be_meant


class Page:
    def __init__(self, figure: Figure, *, ocr: bool = False) -> None:
        self.figure, self.reading = figure, Reading(figure, ocr=ocr)
        self.scene, self.to_pixels, self.to_units = (
            self.reading.scene,
            self.reading.to_pixels,
            self.reading.to_pixels.inverse(),
        )
        self.root = prepare(figure)
        self.drawn = walk(self.root, self.to_pixels)
        """Also what cannot be seen."""

    def finding(self, kind: Kind, ids: Iterable[str], message: str, box: Box) -> Finding:
        edges = transformed_box(box, self.to_units)
        return Finding(kind, tuple(dict.fromkeys(ids)), message, Box(*(round(edge, 2) for edge in edges)))

    def units(self, pixels: float) -> str:
        return f"{float(f'{pixels / self.reading.scale:.2g}'):g} units"

    def place(self, point: Point) -> str:
        x, y = self.to_units.transformPoint(point)
        return f"({x:.4g}, {y:.4g})"


def named(text: str, name: str) -> str:
    """A label as a message names it."""
    return f'"{text[:QUOTED]}{"…" * (len(text) > QUOTED)}" ({name})'


def furthest_beyond(inner: Box, outer: Box) -> tuple[str, float]:
    """The side of `outer` that `inner` passes most, and by how much. It is negative if `inner` is inside."""
    sides = {"left": outer.x0 - inner.x0, "right": inner.x1 - outer.x1}
    sides |= {"top": outer.y0 - inner.y0, "bottom": inner.y1 - outer.y1}
    return max(sides.items(), key=lambda side: side[1])
