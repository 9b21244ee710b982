"""Closed marks by the names that a pupil gives them, and their colours."""

import cmath
import math
from collections.abc import Iterator, Sequence
from typing import Literal

from scidiagedit.draw.measure.marks import TINT, Mark, is_paper
from scidiagedit.draw.measure.sketch import Sketch
from scidiagedit.geometry.colours import Colour, distance, family
from scidiagedit.geometry.groups import clusters

ShapeName = Literal["circle", "triangle", "square", "rectangle", "pentagon", "hexagon", "octagon", "star"]
ColourName = Literal[
    "red", "orange", "yellow", "green", "teal", "blue", "purple", "pink", "brown", "grey", "black", "white"
]  # fmt: skip

POLYGONS = {3: "triangle", 5: "pentagon", 6: "hexagon", 8: "octagon"}
# What else a colour may read as: TikZ's `red!30` and `purple` are pink, its `brown` is orange, and `cyan` is teal.
ALSO_READS_AS = {
    "red": ("pink",), "purple": ("pink",), "pink": ("purple", "red"), "brown": ("orange",), "orange": ("brown",),
    "blue": ("teal",), "teal": ("green", "blue"), "green": ("teal",), "yellow": ("orange",), "black": ("grey",),
}  # fmt: skip
# Degrees. Code that rounds its coordinates to one decimal place is off by up to this much.
ANGLE_SLACK = 2.0
# Lengths that differ by less than this share look the same.
SAME_LENGTH = 0.04
# Points between the ends of two lines that meet.
JOINED = 1.0
# Points. Anything larger is a ring or a counter rather than a plotted point.
LARGEST_DOT = 16


def corners(mark: Mark) -> list[complex]:
    """Of a polygon, leaving out points at which it runs straight on."""
    points = [edge.start for edge in mark.edges]
    return [point for point, angle in zip(points, _angles(points), strict=True) if abs(angle - 180) > ANGLE_SLACK]


def inner_angles(mark: Mark) -> list[float]:
    return _angles(corners(mark))


def sides(mark: Mark) -> list[float]:
    points = corners(mark)
    return [abs(b - a) for a, b in zip(points, [*points[1:], *points[:1]], strict=True)]


def are_equal(lengths: Sequence[float]) -> bool:
    return max(lengths) - min(lengths) <= SAME_LENGTH * max(lengths)


def is_circle(mark: Mark) -> bool:
    radii = [abs(point - mark.centre) for point in mark.points]
    return mark.closed and len(radii) >= 12 and are_equal(radii) and mark.area > 0.7 * mark.box.area


def shape_of(mark: Mark) -> str:
    """`other` if it has no name here, as a rounded triangle or a drawn apple has none."""
    if is_circle(mark) and not mark.clipped:
        return "circle"
    if mark.curved or mark.clipped:
        return "other"
    angles = inner_angles(mark)
    if len(angles) == 4 and all(abs(angle - 90) <= ANGLE_SLACK for angle in angles):
        return "square" if are_equal(sides(mark)) else "rectangle"
    if len(angles) >= 8 and 2 * sum(angle > 180 for angle in angles) == len(angles):
        return "star"
    return POLYGONS.get(len(angles), "polygon")


def closed_marks(sketch: Sketch) -> list[Mark]:
    """With the polygons that are drawn a side at a time."""
    closed = [mark for mark in sketch.marks if mark.closed and mark.area > sketch.point**2]
    slack = JOINED * sketch.point

    def is_new(ring: Mark) -> bool:
        same_place = (max(abs(a - b) for a, b in zip(mark.box, ring.box, strict=True)) < slack for mark in closed)
        return ring.area > sketch.point**2 and not any(same_place)

    return [*closed, *filter(is_new, _rings(sketch))]


def dots(sketch: Sketch) -> list[Mark]:
    """Small circles. Of several about one centre, the largest."""
    found: list[Mark] = []
    small = (mark for mark in sketch.marks if mark.size <= LARGEST_DOT * sketch.point and is_circle(mark))
    for mark in sorted(small, key=lambda mark: -mark.size):
        if not any(abs(mark.centre - other.centre) < JOINED * sketch.point for other in found):
            found.append(mark)
    return found


def is_hollow(dot: Mark, sketch: Sketch) -> bool:
    """Judged between the line and the tick, which may show through it."""
    ways = (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j)
    inside, outside = ([sketch.colour_at(dot.centre + far * dot.size * way) for way in ways] for far in (0.21, 0.7))
    return sum(is_paper(own) or distance(own, ground) < TINT for own, ground in zip(inside, outside, strict=True)) >= 2


def colour_of(mark: Mark) -> Colour:
    return (mark.fill if mark.tinted else mark.stroke) or (0, 0, 0)


def families_named(name: str, colours: Sequence[Colour]) -> tuple[str, ...]:
    """The colour families that `name` stands for among these colours."""
    return (name,) if name in map(family, colours) else ALSO_READS_AS.get(name, ())


def _angles(points: Sequence[complex]) -> list[float]:
    before, after = [*points[-1:], *points[:-1]], [*points[1:], *points[:1]]
    turns = [math.degrees(cmath.phase((c - b) / (b - a))) for a, b, c in zip(before, points, after, strict=True)]
    return [180 - math.copysign(1, sum(turns)) * turn for turn in turns]


def _rings(sketch: Sketch) -> Iterator[Mark]:
    lines = [mark for mark in sketch.marks if not (mark.closed or mark.curved or mark.dashed or any(mark.heads))]
    slack = JOINED * sketch.point

    def meets(point: complex, line: Mark) -> bool:
        return min(abs(point - line.points[0]), abs(point - line.points[-1])) < slack

    links = [
        (i, j)
        for i, line in enumerate(lines)
        for j in range(i)
        if meets(line.points[0], lines[j]) or meets(line.points[-1], lines[j])
    ]
    for group in clusters(len(lines), links):
        first, *rest = (lines[index] for index in group)
        points = list(first.points)
        while len(following := [line for line in rest if meets(points[-1], line)]) == 1:
            line = following[0]
            rest.remove(line)
            points += line.points[1:] if abs(line.points[0] - points[-1]) < slack else line.points[-2::-1]
        if not rest and len(points) > 3 and abs(points[0] - points[-1]) < slack:
            yield Mark(tuple(points[:-1]), closed=True, curved=False, stroke=first.stroke, width=first.width)
