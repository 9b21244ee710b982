"""The lines and outlines of a scene, one for each thing that a reader sees. Points are complex numbers, in pixels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from scidiagedit.draw.measure.clips import Clips, cut
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.scene.ink import strongest
from scidiagedit.scene.read import Reading
from scidiagedit.scene.walk import length, outlines, paint
from scidiagedit.svg.units import numbers

WHITE = (255, 255, 255)
# CIELAB distance. `gray!5` is 2.3 from white, and reads as paper; `yellow!10` is 13, and reads as a tint.
TINT = 4
# Grid lines are nearer to white than this, as `gray` and `blue!30` are.
PALE = 50
# In points. Coordinates are stored to a tenth of one.
SAME_PLACE = 0.35
# An arrowhead is at most this many points long, plus this many line widths. It is among the next few marks drawn.
HEAD_POINTS, HEAD_WIDTHS, HEAD_WITHIN = 11, 4, 4
# A head straddles its line: at most this share of its width is out of balance. A right-angle sign is wholly so.
HEAD_LEAN = 0.7
# The sine of a turn that is only rounding.
STRAIGHT = 0.05


class Segment(NamedTuple):
    start: complex
    end: complex
    mark: "Mark"

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def middle(self) -> complex:
        return (self.start + self.end) / 2

    def gap(self, point: complex) -> float:
        """The shortest distance to `point`."""
        share = ((point - self.start) / (self.end - self.start)).real
        return abs(self.start + min(1, max(0, share)) * (self.end - self.start) - point)


@dataclass(frozen=True, eq=False)
class Mark:
    points: tuple[complex, ...]
    """A closed mark does not repeat its first point. An arrow's points reach to its tips."""
    closed: bool
    curved: bool
    fill: Colour | None = None
    stroke: Colour | None = None
    width: float = 0.0
    dashed: bool = False
    opaque: bool = True
    clipped: bool = False
    """Whether only part of it shows."""
    heads: tuple[bool, bool] = (False, False)
    """At the first point and at the last."""

    @cached_property
    def box(self) -> Box:
        return _around(self.points)

    @property
    def centre(self) -> complex:
        return complex(*self.box.centre)

    @property
    def size(self) -> float:
        return max(self.box.width, self.box.height)

    @property
    def tinted(self) -> bool:
        return self.fill is not None and not is_paper(self.fill)

    @property
    def faint(self) -> bool:
        """Whether it is a line as pale as a grid's."""
        return not self.tinted and self.stroke is not None and distance(self.stroke, WHITE) < PALE

    @cached_property
    def edges(self) -> list[Segment]:
        return [Segment(a, b, self) for a, b in pairwise(self.points + self.points[: self.closed]) if a != b]

    @property
    def bows(self) -> bool:
        """Whether it is a curve that bends one way only, as an arc does and a brace does not."""
        turns = [((b.end - b.start) / (a.end - a.start)) for a, b in pairwise(self.edges)]
        return self.curved and len({turn.imag > 0 for turn in turns if abs(turn.imag) > STRAIGHT * abs(turn)}) == 1

    @property
    def area(self) -> float:
        return abs(sum((edge.start.conjugate() * edge.end).imag for edge in self.edges)) / 2


def is_paper(colour: Colour) -> bool:
    return distance(colour, WHITE) < TINT


def read_marks(scene: Reading, clips: Clips) -> list[Mark]:
    """In paint order. Arrowheads are part of their lines, and a fill and its outline are one mark."""
    marks: list[Mark] = []
    places: dict[tuple[int, int], list[int]] = {}
    for mark in _painted(scene, clips):
        if _tips_a_line(mark, marks, scene.scale):
            continue
        # Coats are looked up by place, so that a large array does not take quadratic time.
        x, y = (round(value / scene.scale) for value in mark.box.centre)
        near = (index for dx in (-1, 0, 1) for dy in (-1, 0, 1) for index in places.get((x + dx, y + dy), ()))
        under = next((index for index in near if _same_outline(marks[index], mark, scene.scale)), None)
        if under is None:
            places.setdefault((x, y), []).append(len(marks))
            marks.append(mark)
        else:
            first = marks[under]
            marks[under] = replace(first, fill=mark.fill or first.fill, stroke=mark.stroke or first.stroke)
    return [mark for mark in marks if (mark.tinted or mark.stroke) and mark.edges]


def _painted(scene: Reading, clips: Clips) -> Iterator[Mark]:
    for drawn in scene.elements:
        style = drawn.style
        has_curves = drawn.tag in ("circle", "ellipse") or bool(re.search("[AaCcQqSs]", drawn.element.get("d", "")))
        is_textured = style["fill"].startswith("url")
        opacity = float(style["opacity"]) * length(style.get("fill-opacity", "1"), 1)
        for own, closed in outlines(drawn, scene.canvas):
            points = tuple(complex(x, y) for x, y in drawn.transform.transformPoints(own))
            if len(points) > 3 and abs(points[0] - points[-1]) < SAME_PLACE * scene.scale:
                points, closed = points[:-1], True
            points, clipped = cut(points, clips.get(drawn.id, ()), scene.scale)
            fill = paint(style, "fill") if len(points) > 2 else None
            if fill and is_textured:
                fill = strongest(scene.backdrop[_middle(points).pixels()], WHITE)
            yield Mark(
                points,
                closed or fill is not None,
                curved=has_curves and len(points) > 4,
                fill=fill,
                stroke=paint(style, "stroke"),
                width=length(style["stroke-width"]) * drawn.scale,
                dashed=any(numbers(style.get("stroke-dasharray", ""))),
                opaque=opacity > 0.9 and not is_textured,
                clipped=clipped,
            )


def _around(points: Sequence[complex]) -> Box:
    return Box.around((point.real, point.imag) for point in points)


def _middle(points: tuple[complex, ...]) -> Box:
    box = _around(points)
    return box.grown(-min(box.width, box.height) / 3)


def _same_outline(first: Mark, second: Mark, point: float) -> bool:
    if not (first.closed and second.closed and first.curved == second.curved):
        return False
    slack = SAME_PLACE * point
    if any(abs(a - b) > slack for a, b in zip(first.box, second.box, strict=True)):
        return False
    # The two halves of a square that is cut along its diagonal have one box.
    return all(min(edge.gap(corner) for edge in first.edges) < slack + first.size / 40 for corner in second.points)


def _tips_a_line(head: Mark, marks: list[Mark], point: float) -> bool:
    """If `head` is the arrowhead of a recent mark, give it to that mark."""
    is_blunt = head.closed and head.area > 0.7 * head.box.area
    if len(head.points) < 3 or is_blunt:
        return False
    for index in reversed(range(max(0, len(marks) - HEAD_WITHIN), len(marks))):
        line = marks[index]
        if line.closed or head.size > HEAD_POINTS * point + HEAD_WIDTHS * line.width:
            continue
        for end, before in ((-1, -2), (0, 1)):
            at, step = line.points[end], line.points[end] - line.points[before]
            if line.heads[end] or not step or not head.box.grown(line.width + point).holds((at.real, at.imag)):
                continue
            way = step / abs(step)
            seen = [(corner - at) / way for corner in head.points]
            left, right = min(each.imag for each in seen), max(each.imag for each in seen)
            if abs(left + right) < HEAD_LEAN * (right - left):
                points = list(line.points)
                points[end] = at + way * (max(each.real for each in seen) + head.width / 2)
                heads = (line.heads[0] or end == 0, line.heads[1] or end == -1)
                marks[index] = replace(line, points=tuple(points), heads=heads)
                return True
    return False
