"""What a reader sees in a figure. Lengths are pixels of the scene's picture."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from scidiagedit.geometry.box import Box, Point, turned
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.forms import Form
from scidiagedit.geometry.paths import Points, area_of

Font = Literal["serif", "sans-serif", "monospaced"]

# The directions in which a line can be cut into words.
CUT_ANGLES = (0, 90, 270)


class Span(NamedTuple):
    """A word, from `start` to `end` as shares of its line's length."""

    start: float
    end: float
    colour: Colour
    bold: bool = False
    italic: bool = False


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
    stem: float = 0.0
    """The mean width of its strokes in ems, where it stands on pixels."""
    italic: bool = False
    font: Font | None = None
    """None if OCR read it."""
    live: bool = True
    """False if OCR read it from outlines or pixels."""
    ids: tuple[str, ...] = ()
    """The `<text>` elements that draw it."""
    spans: tuple[Span, ...] = ()
    """Its words. Empty if it cannot be cut into words."""
    sure: bool = True
    """False if `text` may not say what is drawn: an unsure reading by OCR, or a formula that is not one line."""
    obscured: float = 0.0
    """1 or more if other ink runs through it, or covers a part of it."""
    cut_off: bool = False
    inks: tuple[Colour, ...] = ()
    """The colours within its words, if one of them has several. Datasets do not store them."""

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
        spans = tuple(x._replace(start=(x.start - low) / (high - low), end=(x.end - low) / (high - low)) for x in own)
        _, _, colour, bold, italic = own[len(own) // 2]
        return replace(self, text=text, glyphs=glyphs, box=box, spans=spans, colour=colour, bold=bold, italic=italic)

    @property
    def polygon(self) -> shapely.Polygon:
        if not 5 < self.angle % 90 < 85:
            return shapely.box(*self.box)
        return shapely.Polygon([turned(corner, self.angle) for corner in self.upright.corners])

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


@dataclass(frozen=True, eq=False)
class Label:
    """Lines that read as one piece of text."""

    lines: tuple[Line, ...]

    @cached_property
    def text(self) -> str:
        """A word that is broken at its hyphen is one word."""
        return re.sub(r"(?<=[^\W\d]-)\n(?=\w)", "", "\n".join(line.text for line in self.lines)).replace("\n", " ")

    @property
    def glyphs(self) -> str:
        return " ".join(line.glyphs for line in self.lines)

    @cached_property
    def box(self) -> Box:
        return Box.union(line.box for line in self.lines)

    @cached_property
    def words(self) -> list[Line]:
        """Those of the lines that can be cut into words."""
        return [word for line in self.lines if line.spans for word in line.words]

    @cached_property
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
    def sure(self) -> bool:
        return all(line.sure for line in self.lines)

    @cached_property
    def geometry(self) -> BaseGeometry:
        return shapely.union_all([line.polygon for line in self.lines])

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for line in self.lines for name in line.ids))


@dataclass(frozen=True, eq=False)
class Node:
    """A box or another shape, however many elements draw it."""

    outline: tuple[Point, ...]
    form: Form
    fill: Colour
    """The colour that is seen inside it."""
    filled: bool
    """Whether that differs from the colour around it."""
    stroke: Colour | None
    width: float = 0.0
    dashed: bool = False
    ids: tuple[str, ...] = ()
    traced: bool = False
    """Whether it was read from pixels, which give the colour and width of a thin line only roughly."""
    facets: tuple[Colour, ...] = ()
    """The fills of a cuboid's other faces, or of the cards behind the front one of a stack."""

    @property
    def layers(self) -> int:
        """How many cards it is a stack of."""
        return 1 if self.form == "cuboid" else 1 + len(self.facets)

    @property
    def bulge(self) -> Point:
        """Of a brace: from between its two ends to its middle, which is the way that its point faces."""
        (x, y), (x0, y0), (x1, y1) = self.box.centre, self.outline[0], self.outline[-1]
        return x - (x0 + x1) / 2, y - (y0 + y1) / 2

    @cached_property
    def box(self) -> Box:
        return Box.around(self.outline)

    @cached_property
    def geometry(self) -> BaseGeometry:
        return shapely.LineString(self.outline) if self.form == "brace" else area_of(self.outline)


@dataclass(frozen=True, eq=False)
class Edge:
    """A line or an arrow. One with a single head runs towards it."""

    route: tuple[Point, ...]
    heads: int
    stroke: Colour
    width: float
    dashed: bool = False
    block: bool = False
    """Whether it is a broad arrow with an outline of its own."""
    spread: float = 0.0
    """How far its heads reach from the route."""
    head_colour: Colour | None = None
    """None if it is the line's."""
    ids: tuple[str, ...] = ()
    traced: bool = False

    @cached_property
    def box(self) -> Box:
        return Box.around(self.route).grown(max(self.width / 2, self.spread / 2))

    @cached_property
    def points(self) -> Points:
        return np.array(self.route)

    @cached_property
    def geometry(self) -> BaseGeometry:
        return shapely.LineString(self.route)

    @property
    def detour(self) -> float:
        """How much longer it is than a straight line between its ends."""
        return float(self.geometry.length) - math.dist(self.route[0], self.route[-1])


@dataclass(frozen=True, eq=False)
class Picture:
    """A raster, or ink with no plain form: an icon, a formula in outlines, a cloud of points. It is known by look."""

    outline: tuple[Point, ...]
    pictorial: bool
    """False for ink that may be lettering, or lines and boxes that could not be told apart."""
    ids: tuple[str, ...] = ()
    source: str = ""
    """For a raster, a digest of its file and of the way round that it is drawn."""

    @cached_property
    def box(self) -> Box:
        return Box.around(self.outline)

    @cached_property
    def geometry(self) -> BaseGeometry:
        return area_of(self.outline)


Thing = Label | Node | Edge | Picture
"""An object of a scene."""
