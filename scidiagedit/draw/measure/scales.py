"""Numbered lines and axes: where their ticks are, and which value stands at each pixel."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from statistics import median
from typing import NamedTuple

from scidiagedit.draw.measure.marks import SAME_PLACE, WHITE, Segment
from scidiagedit.draw.measure.sketch import Sketch
from scidiagedit.draw.measure.writing import Token
from scidiagedit.geometry.box import Box

# Points. A thing this near its place looks right, and code that rounds 1/3 to 0.33 stays within it.
SLACK = 1.2
# Ems. Without ticks, a label's middle is all there is to go by, and a minus sign moves it.
LABEL_SLACK = 0.5
LABEL_REACH = 2.2
# Points.
SHORTEST_AXIS = 40
LONGEST_TICK = 24


class Numeral(NamedTuple):
    token: Token
    value: Fraction
    at: float
    on_tick: bool


@dataclass(frozen=True)
class Scale:
    """Places are given along the line and across it, so that one rule serves both directions."""

    vertical: bool
    across: float
    span: tuple[float, float]
    ticks: tuple[float, ...]
    numerals: tuple[Numeral, ...]
    origin: float
    unit: float
    """Pixels to a unit. It is negative on an axis that runs upwards."""
    slack: float

    @property
    def weight(self) -> int:
        """How surely it is a scale. Numbers may stand in a row beside a line by chance, but seldom each at a tick."""
        return sum(1 + numeral.on_tick for numeral in self.numerals)

    def turned(self, point: complex) -> complex:
        """`point` as along + across * 1j."""
        return _turned(point, self.vertical)

    def place(self, value: Fraction) -> float:
        return self.origin + self.unit * float(value)

    def is_at(self, along: float, value: Fraction, slack: float = 0.0) -> bool:
        return abs(along - self.place(value)) <= max(slack, self.slack)

    def reading(self, along: float, slack: float = 0.0) -> str:
        """The value there, with no more digits than can be read."""
        value, error = (along - self.origin) / self.unit, max(slack, self.slack / 3) / abs(self.unit)
        if any("/" in numeral.token.text for numeral in self.numerals):
            simple = (Fraction(value).limit_denominator(most) for most in (1, 4, 8, 12))
            if (near := next((each for each in simple if abs(each - value) <= error), None)) is not None:
                return str(near)
        digits = next((digits for digits in range(6) if abs(round(value, digits) - value) <= error), 6)
        return f"{round(value, digits) + 0.0:.12g}"

    def misplaced(self) -> Iterator[tuple[Numeral, str]]:
        for numeral in self.numerals:
            if not self.is_at(numeral.at, numeral.value, 0 if numeral.on_tick else LABEL_SLACK * numeral.token.size):
                yield numeral, f'the label "{numeral.token.text}" stands at {self.reading(numeral.at)} on the scale'


def all_scales(sketch: Sketch) -> list[Scale]:
    """In both directions, the best numbered first. Beside a scale with ticks, one without is a coincidence."""
    scales = [*read_scales(sketch, vertical=False), *read_scales(sketch, vertical=True)]
    ticked = [scale for scale in scales if sum(numeral.on_tick for numeral in scale.numerals) > 1]
    return sorted(ticked or scales, key=lambda scale: -scale.weight)


def read_scales(sketch: Sketch, *, vertical: bool) -> list[Scale]:
    """The best numbered first. Each row of numbers belongs to one line, and each line has one row."""
    numbers = [(token, value, _box(token.box, vertical)) for token, value in sketch.writing.numbers()]
    parallel, crossing = (list(_straight(sketch, vertical, along=along)) for along in (True, False))
    candidates: list[tuple[int, int, float, int, Scale]] = []
    for line, pale in (*_long_lines(parallel, sketch.point), *_grid_edges(crossing, sketch.point)):
        ticks = [tick for tick, each in crossing if not each.mark.fill and tick.gap(line) < 2 * sketch.point]
        for row in _rows(line, numbers):
            numerals = [_numeral(token, value, box, ticks) for token, value, box in row]
            if scale := _fitted(numerals, line, ticks, vertical, sketch.point):
                gap = median(line.gap(box) for *_, box in row)
                candidates.append((-scale.weight, pale, gap, len(candidates), scale))
    scales: list[Scale] = []
    for *_, scale in sorted(candidates):
        if not any(_shares(scale, other) for other in scales):
            scales.append(scale)
    return scales


def _shares(first: Scale, second: Scale) -> bool:
    same_line = (first.across, first.span) == (second.across, second.span)
    return same_line or not {each.token for each in first.numerals}.isdisjoint(each.token for each in second.numerals)


def _turned(point: complex, vertical: bool) -> complex:
    return complex(point.imag, point.real) if vertical else point


def _box(box: Box, vertical: bool) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1) if vertical else box


def _straight(sketch: Sketch, vertical: bool, *, along: bool) -> Iterator[tuple[Box, Segment]]:
    """The stroked segments that run along the scale's direction, or across it."""
    for segment in sketch.segments:
        box = _box(Box.around((end.real, end.imag) for end in (segment.start, segment.end)), vertical)
        thickness, extent = (box.height, box.width) if along else (box.width, box.height)
        if segment.mark.stroke and thickness < SAME_PLACE * sketch.point < extent:
            yield box, segment


def _long_lines(parallel: Sequence[tuple[Box, Segment]], point: float) -> list[tuple[Box, int]]:
    """Pieces that continue each other are one line. Each comes with how pale it is, since grid lines are pale."""
    lines: list[tuple[Box, int]] = []
    for box, segment in sorted(parallel, key=lambda each: each[0].x0):
        pale = sum(segment.mark.stroke or ())
        for index, (line, other) in enumerate(lines):
            if abs(line.y0 - box.y0) < SAME_PLACE * point and box.x0 < line.x1 + point:
                lines[index] = line._replace(x1=max(line.x1, box.x1)), min(pale, other)
                break
        else:
            lines.append((box, pale))
    return [(line, pale) for line, pale in lines if line.width >= SHORTEST_AXIS * point]


def _grid_edges(crossing: Sequence[tuple[Box, Segment]], point: float) -> Iterator[tuple[Box, int]]:
    """A chart may have no axis line, only numbers at the ends of its grid lines. Such a line is paler than any."""
    ends: dict[int, list[Box]] = defaultdict(list)
    for box, segment in crossing:
        if box.height > SHORTEST_AXIS * point and not segment.mark.closed:
            for end in (box.y0, box.y1):
                ends[round(end / point)].append(box._replace(y0=end, y1=end))
    yield from ((Box.union(boxes), sum(WHITE)) for boxes in ends.values() if len(boxes) > 2)


def _rows(line: Box, numbers: Sequence[tuple[Token, Fraction, Box]]) -> Iterator[list[tuple[Token, Fraction, Box]]]:
    """On each side of the line, the most numbers that stand level with each other."""
    for after in (True, False):
        beside = [
            (token, value, box)
            for token, value, box in numbers
            if (box.y0 >= line.y0 if after else box.y1 <= line.y0)
            and line.gap(box) < LABEL_REACH * token.size
            and line.x0 - token.size < box.centre[0] < line.x1 + token.size
        ]
        rows = ([each for each in beside if each[2].y0 < seed.centre[1] < each[2].y1] for *_, seed in beside)
        if len(row := max(rows, key=len, default=[])) > 1:
            yield sorted(row, key=lambda each: each[2].x0)


def _numeral(token: Token, value: Fraction, box: Box, ticks: Sequence[Box]) -> Numeral:
    middle = box.centre[0]
    nearest = min((tick.x0 for tick in ticks), key=lambda tick: abs(tick - middle), default=math.inf)
    on_tick = abs(nearest - middle) < max(0.3 * token.size, 0.35 * box.width)
    return Numeral(token, value, nearest if on_tick else middle, on_tick)


def _fitted(numerals: list[Numeral], line: Box, ticks: Sequence[Box], vertical: bool, point: float) -> Scale | None:
    """By medians, so that a label in the wrong place does not move the scale that it is held against."""
    anchored = [numeral for numeral in numerals if numeral.on_tick]
    exact = len({numeral.value for numeral in anchored}) > 1
    used = anchored if exact else numerals
    slopes = [(b.at - a.at) / float(b.value - a.value) for a, b in combinations(used, 2) if a.value != b.value]
    if not slopes or not (unit := median(slopes)):
        return None
    origin = median(numeral.at - unit * float(numeral.value) for numeral in used)
    places: list[float] = []
    short = [tick for tick in ticks if tick.height <= LONGEST_TICK * point]
    # The two lines of a double number line may share long ticks.
    for at in sorted(tick.x0 for tick in short or ticks):
        if not places or at - places[-1] > SLACK * point:
            places.append(at)
    slack = SLACK * point if exact else LABEL_SLACK * numerals[0].token.size
    return Scale(vertical, line.y0, (line.x0, line.x1), tuple(places), tuple(numerals), origin, unit, slack)
