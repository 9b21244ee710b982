"""What the rules look at, and what they report. They measure in the scene's pixels, and speak in the SVG's units."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.lint.texts import Text, texts_of
from scidiagedit.scene.read import Reading
from scidiagedit.scene.walk import walk
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import prepare

Kind = Literal["overlap", "overflow", "off_canvas", "loose_arrow", "small_text", "blank_band"]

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


class Page:
    def __init__(self, figure: Figure) -> None:
        reading = Reading(figure, ocr=False)
        self.scene, self._scale, self._to_units = reading.scene, reading.scale, reading.to_pixels.inverse()
        drawn = walk(prepare(figure), reading.to_pixels)
        self.headed = {each.id for each in drawn if each.style.get("marker-end", "none") != "none"}
        """The lines that end in a marker, even if that is off the canvas."""
        self.texts: list[Text] = texts_of(drawn, {name for label in self.scene.labels for name in label.ids})

    def finding(self, kind: Kind, ids: Iterable[str], message: str, box: Box) -> Finding:
        edges = transformed_box(box, self._to_units)
        return Finding(kind, tuple(dict.fromkeys(ids)), message, Box(*(round(edge, 2) for edge in edges)))

    def units(self, pixels: float) -> str:
        return f"{float(f'{pixels / self._scale:.2g}'):g} units"

    def place(self, point: Point) -> str:
        x, y = self._to_units.transformPoint(point)
        return f"({x:.4g}, {y:.4g})"


def named(text: str, name: str) -> str:
    """A label as a message names it."""
    return f'"{text[:QUOTED]}{"…" * (len(text) > QUOTED)}" ({name})'
