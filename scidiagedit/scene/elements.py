"""What a reader sees in a figure. Lengths are pixels of the scene's picture."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from scidiagedit.geometry.box import Box, Point, turned
from scidiagedit.geometry.colours import Colour

# The directions in which a line can be cut into words.
CUT_ANGLES = (0, 90, 270)


class Span(NamedTuple):
    """A word, from `start` to `end` as shares of its line's length."""

    start: float
    end: float
    colour: Colour


@dataclass(frozen=True)
class Line:
    """One line of a label. In `text`, `_` and `^` start a subscript and a superscript."""

    text: str
    glyphs: str
    """The characters that are drawn: `text` without those marks."""
    box: Box
    size: float
    colour: Colour
    background: Colour
    angle: float = 0.0
    """Degrees clockwise."""
    bold: bool = False
    live: bool = True
    """False if OCR read it from outlines or pixels."""
    ids: tuple[str, ...] = ()
    """The `<text>` elements that draw it."""
    spans: tuple[Span, ...] = ()
    """Its words. Empty if it cannot be cut into words."""
    sure: bool = True
    """False if OCR may well have misread it."""

    @property
    def words(self) -> list["Line"]:
        return [self.part(index, index + 1) for index in range(len(self.spans))] or [self]

    def part(self, first: int, end: int) -> "Line":
        """The words from `first` up to `end`."""
        if end - first >= len(self.spans):
            return self
        low, high = self.spans[first].start, self.spans[end - 1].end
        x0, y0, x1, y1 = self.box
        box = {
            0: self.box._replace(x0=x0 + low * (x1 - x0), x1=x0 + high * (x1 - x0)),
            90: self.box._replace(y0=y0 + low * (y1 - y0), y1=y0 + high * (y1 - y0)),
            270: self.box._replace(y0=y1 - high * (y1 - y0), y1=y1 - low * (y1 - y0)),
        }[round(self.angle)]
        text, glyphs = (" ".join(whole.split(" ")[first:end]) for whole in (self.text, self.glyphs))
        own = self.spans[first:end]
        spans = tuple(Span((a - low) / (high - low), (b - low) / (high - low), colour) for a, b, colour in own)
        return replace(self, text=text, glyphs=glyphs, box=box, spans=spans, colour=own[len(own) // 2].colour)

    @property
    def upright(self) -> Box:
        """The box, turned about the origin so that the text reads from left to right."""
        x, y = turned(self.box.centre, -self.angle)
        steep = abs(math.sin(math.radians(self.angle))) > 0.5
        length = math.hypot(self.box.width, self.box.height) - self.size / 2
        width, height = (self.box.height, self.box.width) if steep else (self.box.width, self.box.height)
        if 5 < self.angle % 90 < 85:
            width, height = length, self.size
        return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


@dataclass(frozen=True)
class Label:
    """Lines that read as one piece of text."""

    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def glyphs(self) -> str:
        return " ".join(line.glyphs for line in self.lines)

    @cached_property
    def box(self) -> Box:
        return Box.union(line.box for line in self.lines)

    @property
    def main(self) -> Line:
        """The line that speaks for the label's style."""
        return max(self.lines, key=lambda line: len(line.text))

    @property
    def size(self) -> float:
        return self.main.size

    @property
    def live(self) -> bool:
        return all(line.live for line in self.lines)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for line in self.lines for name in line.ids))


@dataclass(frozen=True)
class Shape:
    """A closed or filled vector element."""

    id: str
    kind: Literal["rectangle", "ellipse", "other"]
    box: Box
    fill: Colour | None
    stroke: Colour | None
    stroke_width: float


@dataclass(frozen=True)
class Connector:
    """An open vector line, from `points[0]` to `points[-1]`."""

    id: str
    points: tuple[Point, ...]
    stroke: Colour
    stroke_width: float
    dashed: bool
    head_at_start: bool
    head_at_end: bool

    @property
    def box(self) -> Box:
        return Box.around(self.points)

    @property
    def tips(self) -> list[Point]:
        """The ends that have a head."""
        return [self.points[0]] * self.head_at_start + [self.points[-1]] * self.head_at_end


@dataclass(frozen=True)
class Panel:
    """A raster picture inside the figure."""

    id: str
    name: str
    box: Box
