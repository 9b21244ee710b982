"""Polygons, angles and lengths, and whether the labels beside them tell the truth."""

import cmath
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from scidiagedit.core.files import Record
from scidiagedit.draw.measure.marks import Segment
from scidiagedit.draw.measure.shapes import ANGLE_SLACK, JOINED, are_equal, closed_marks, inner_angles, sides
from scidiagedit.draw.measure.sketch import (
    Measure,
    Number,
    Sketch,
    Text,
    Unreadable,
    Wrong,
    listed,
    require,
    require_one,
    written,
)
from scidiagedit.draw.measure.writing import Token

# Points. Shorter lines are ticks and right-angle signs.
SHORTEST_SIDE = 17
# Points. A line that passes a corner by less than this ends there.
OVERSHOOT = 4
# A label at the middle of a stretch is off by less than this share of it.
CENTRED = 0.1
# Pairs of lines are compared, and a figure that is about angles has few.
MOST_LINES = 150
# Ems from a label to its side, or from a corner to its name; and from a corner to a label inside its angle.
SIDE_REACH, CORNER_REACH = 3.0, 8.0
CORNER_NAME = re.compile("[A-Z]'?")
# A label stands deep inside a narrow angle, where the foot of a height may be nearer by up to this factor.
AS_NEAR = 1.6


class Polygon(Measure):
    measure: Literal["polygon"]
    corners: Annotated[int, Field(ge=3, le=20)]
    regular: bool = False

    @property
    def wanted(self) -> str:
        return f"a {'regular ' if self.regular else ''}polygon with {self.corners} sides"

    def check(self, sketch: Sketch) -> None:
        closed = [mark for mark in closed_marks(sketch) if mark.size > SHORTEST_SIDE * sketch.point]
        polygons = sorted((mark for mark in closed if not mark.curved), key=lambda mark: -mark.area)
        fitting = [mark for mark in polygons if len(sides(mark)) == self.corners]
        if not fitting:
            if len(closed) != 1 or not polygons:
                raise Unreadable("the drawing is not one polygon with a closed, straight outline")
            raise Wrong(f"the polygon has {len(sides(polygons[0]))} sides")
        spreads = ((sides(mark), inner_angles(mark)) for mark in fitting)
        if self.regular and not any(are_equal(s) and max(a) - min(a) <= 2 * ANGLE_SLACK for s, a in spreads):
            lengths, angles = sides(fitting[0]), inner_angles(fitting[0])
            raise Wrong(
                f"the polygon is not regular: its longest side is {max(lengths) / min(lengths):.2f} times its "
                f"shortest, and its angles are {listed(f'{angle:.0f}°' for angle in angles)}"
            )


class Corner(NamedTuple):
    at: complex
    rays: tuple[tuple[float, bool], ...]
    """The direction of each line that leaves it, in degrees, and whether that line is dashed."""

    def angles(self) -> list[float]:
        """Between any two of its lines, the short way round."""
        return [180 - abs(abs(a - b) - 180) for (a, _), (b, _) in combinations(self.rays, 2)]

    def around(self, point: complex) -> list[float]:
        """The angle that `point` lies in. A dashed line, such as a height, may or may not bound it."""
        way = math.degrees(cmath.phase(point - self.at))
        solid = [ray for ray, dashed in self.rays if not dashed]
        found = []
        for rays in ([ray for ray, _ in self.rays], solid):
            if len(rays) > 1:
                found.append(min((ray - way) % 360 for ray in rays) + min((way - ray) % 360 for ray in rays))
        return found


class Angle(Measure):
    measure: Literal["angle"]
    degrees: Annotated[float, Field(gt=0, lt=360)]
    label: Text | None = None

    @property
    def wanted(self) -> str:
        return f"an angle of {self.degrees:g}°" + (f' at "{self.label}"' if self.label else "")

    def check(self, sketch: Sketch) -> None:
        if not (corners := _corners(sketch)):
            raise Unreadable("no two straight lines meet")
        if self.label is None:
            angles = [angle for corner in corners for angle in corner.angles()]
            if not self._is_among([*angles, *(360 - angle for angle in angles)]):
                raise Wrong(f"the lines meet at {_degrees(angles)}, and nowhere at {self.degrees:g}°")
            return
        labels = [label for label in _own_labels(self.label, sketch) if _nearest(corners, label)]
        if not labels:
            raise Unreadable(f'the label "{self.label}" is near no corner')
        # A label that is written twice states two angles, as in an isosceles triangle.
        for label in labels:
            require_one(_nearest(corners, label), partial(self._faults, label))

    def _faults(self, label: Token, corner: Corner) -> Iterator[str]:
        names_corner = CORNER_NAME.fullmatch(self.label or "")
        angles = corner.angles() if names_corner else corner.around(label.centre)
        # The label of a narrow angle may stand outside it, and a corner's name says nothing of the side.
        outside = [360 - angle for angle in angles if names_corner or angle > 180]
        if not self._is_among([*angles, *outside]):
            yield f'the angle at "{self.label}" is {_degrees(angles)}, not {self.degrees:g}°'

    def _is_among(self, angles: Sequence[float]) -> bool:
        return any(abs(angle - self.degrees) <= ANGLE_SLACK for angle in angles)


class Side(Record):
    label: Text
    length: Annotated[Number, Field(gt=0)]


class Lengths(Measure):
    measure: Literal["lengths"]
    sides: Annotated[tuple[Side, ...], Field(min_length=2)]

    @property
    def wanted(self) -> str:
        each = (f'"{side.label}" {written(side.length)}' for side in self.sides)
        return f"labelled lengths in proportion: {', '.join(each)}"

    def check(self, sketch: Sketch) -> None:
        lines = _lines(sketch)
        found = [(side, lengths) for side in self.sides for lengths in _labelled(side.label, lines, sketch)]

        def misfits(scale: float) -> list[tuple[Side, float]]:
            return [
                (side, lengths[0] / scale)
                for side, lengths in found
                if not any(are_equal((length, scale * float(side.length))) for length in lengths)
            ]

        # The drawing's scale is the one that the most labels agree on.
        scales = [(side, length / float(side.length)) for side, lengths in found for length in lengths]
        base, scale = min(scales, key=lambda each: len(misfits(each[1])))
        require(
            f'the line labelled "{side.label}" is {length:.3g} long, on the scale of the one labelled "{base.label}"'
            for side, length in misfits(scale)
        )


def _degrees(angles: Sequence[float]) -> str:
    return listed((f"{angle}°" for angle in sorted({round(angle) for angle in angles})), " or ")


def _nearest(corners: Sequence[Corner], label: Token) -> list[Corner]:
    """The corners that the label may belong to, the nearest first."""
    ordered = sorted(corners, key=lambda corner: abs(corner.at - label.centre))
    ems = SIDE_REACH if CORNER_NAME.fullmatch(label.text) else CORNER_REACH
    reach = min(ems * label.size, AS_NEAR * abs(ordered[0].at - label.centre))
    return [corner for corner in ordered if abs(corner.at - label.centre) <= reach]


def _own_labels(text: str, sketch: Sketch) -> list[Token]:
    """Where the text labels something, rather than being part of a caption such as "Find x"."""
    labels = sketch.labels(text)
    return [label for label in labels if sketch.writing.stands_alone(label)] or labels


def _lines(sketch: Sketch) -> list[Segment]:
    """The long straight lines, without the grid that they may be drawn on."""
    lines = [line for line in sketch.segments if line.length > SHORTEST_SIDE * sketch.point]
    lines = [line for line in lines if not line.mark.faint] or lines
    if len(lines) > MOST_LINES:
        raise Unreadable("the drawing has too many lines to tell which are meant")
    return lines


def _corners(sketch: Sketch) -> list[Corner]:
    """Where lines meet or cross."""
    lines, slack = _lines(sketch), JOINED * sketch.point
    places: list[complex] = []
    for first, second in combinations(lines, 2):
        point = _crossing(first, second)
        meets = point is not None and max(first.gap(point), second.gap(point)) < slack
        if point is not None and meets and all(abs(point - other) > 2 * slack for other in places):
            places.append(point)
    return [Corner(place, tuple(_rays(place, lines, slack))) for place in places]


def _crossing(first: Segment, second: Segment) -> complex | None:
    way, other = first.end - first.start, second.end - second.start
    turn = (way.conjugate() * other).imag
    if abs(turn) < math.sin(math.radians(ANGLE_SLACK)) * first.length * second.length:
        return None
    return first.start + way * ((second.start - first.start).conjugate() * other).imag / turn


def _rays(place: complex, lines: Sequence[Segment], slack: float) -> Iterator[tuple[float, bool]]:
    for line in lines:
        if line.gap(place) < 2 * slack:
            for end, other in ((line.start, line.end), (line.end, line.start)):
                if abs(end - place) > OVERSHOOT * slack:
                    yield math.degrees(cmath.phase(end - other)), line.mark.dashed


def _labelled(text: str, lines: Sequence[Segment], sketch: Sketch) -> list[list[float]]:
    """For each place where the label is written, the lengths that it may stand for."""
    found = []
    for label in _own_labels(text, sketch):
        near = [line for line in lines if line.gap(label.centre) < SIDE_REACH * label.size + label.box.width / 2]
        if near:
            line = min(near, key=lambda line: line.gap(label.centre) + abs(line.middle - label.centre) / 3)
            found.append([line.length, *_stretches(line, label.centre, lines, JOINED * sketch.point)])
    if not found:
        raise Unreadable(f'the label "{text}" is beside no straight line')
    return found


def _stretches(line: Segment, label: complex, lines: Sequence[Segment], slack: float) -> Iterator[float]:
    """A label may stand for a piece of its line, or for the line and its continuation, if it is at their middle."""
    way = (line.end - line.start) / line.length
    ends = ((end - line.start) / way for other in lines for end in (other.start, other.end))
    at = ((label - line.start) / way).real
    for low, high in combinations(sorted({round(end.real) for end in ends if abs(end.imag) < slack}), 2):
        if abs((low + high) / 2 - at) < CENTRED * (high - low):
            yield high - low
