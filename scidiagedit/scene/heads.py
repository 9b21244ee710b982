"""Arrowheads. A head is ink that is alike on both sides of a line, wider than the line, and narrows to a point."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from scidiagedit.geometry.colours import distance
from scidiagedit.geometry.forms import is_a_star
from scidiagedit.geometry.paths import Points, Vector, along_and_aside, area_of, heading, hull_of, overlap_share, unit
from scidiagedit.scene.marks import MAX_WIDTH, SAME_INK, Head, Mark, Patch, Stroke
from scidiagedit.svg.markers import MARKER

# Pixels: the longest head of a hairline, and how much longer it may be for each pixel of the line's width.
LONGEST, PER_WIDTH = 34, 7
# The cosine of the angle by which a head may be turned from its line, which may curve into it.
TURNED = 0.45
# In the front quarter of its length, a head is at most this wide for its widest. A dot is 0.66.
NOSE = 0.58
# Ink that is deeper inside an outline than this share of its width is neither its shaft nor a bend.
CORE = 0.65


def head_in(outline: Points, direction: Vector, shaft: float, pen: float = 0.0) -> Head | None:
    """The head that points along `direction`, if the foremost ink of a dense outline, drawn with that pen, is one."""
    if len(outline) < 5:
        return None
    along, aside = along_and_aside(outline, outline[0], direction)
    behind = along.max() - along
    aside = aside - aside[behind < 0.75].mean()
    left, right = -aside.min(), aside.max()
    spread = (left + right) / 2
    least = max(1.7 - pen / 2, 0.5 * shaft + max(0.9, 0.15 * shaft))
    if abs(left - right) > 1.5 + 0.35 * spread or min(left, right) < least:
        return None
    length = float(np.mean([behind[side > side.max() - 0.4].min() for side in (aside, -aside)]))
    nose = np.abs(aside[behind <= 0.25 * length]).max()
    if not 0.4 * spread < length < 6 * spread or nose > max(NOSE * spread, min(0.5 * shaft + 0.6, 0.75 * spread)):
        return None
    flank = np.abs(aside[(behind > 0.4 * length) & (behind < 0.75 * length)])
    if flank.max(initial=spread) < max(0.4 * spread, 0.5 * shaft + 0.3):
        return None
    front = outline[behind < 0.75].mean(axis=0)
    return Head(front, float(spread), length)


def reach_of(width: float) -> float:
    return LONGEST + PER_WIDTH * width


def head_at(line: Stroke, route: Points, near: Sequence[Mark], *, askew: bool) -> Head | None:
    """The head at the last point of `route`: made of the small marks `near` it, or of the line's own ink."""
    end, direction = route[-1], heading(route, 6 + 2 * line.width)
    for own in line.heads:
        if math.dist(own.tip, end) < min(own.length, math.dist(own.tip, route[0])):
            return own
    loose = [mark for mark in near if _may_be_head(mark, line, askew)]
    barbs = tuple(mark for mark in loose if isinstance(mark, Stroke) and mark.length < 0.9 * line.length)
    choices: list[tuple[Mark, ...]] = [(mark,) for mark in loose if isinstance(mark, Patch) or len(mark.points) > 2]
    choices += [(one, other) for at, one in enumerate(barbs[:6]) for other in barbs[:at] if _are_twins(one, other)]
    for parts in sorted(choices, key=lambda parts: _off_course(parts, end, direction)):
        outline = np.vstack([_dense(mark) for mark in parts])
        # A stroked head is as much wider as its pen is, and so is the shaft.
        shaft = max(0.0, line.width - min(mark.width for mark in parts))
        for course in _courses(outline, direction) if askew else [direction]:
            head = head_in(outline, course, shaft, parts[0].width * isinstance(parts[0], Patch))
            if head and _sits_on(head, course, end, line.width) and _fills(head, course, outline, line):
                coats = tuple(mark for mark in loose if _lies_within(mark, parts))
                return Head(head.tip, head.spread + parts[0].width / 2, head.length, (*parts, *coats))
    return None


def block_arrow(patch: Patch) -> tuple[Points, int, float, float] | None:
    """A broad arrow's route, its number of heads, its width and its spread."""
    area = patch.geometry
    if not 0.03 < area.area / (area.convex_hull.area or 1) < 0.95 or shapely.count_coordinates(area.simplify(0.7)) > 24:
        return None
    if is_a_star(area):
        return None
    outline, middle = _dense(patch), shapely.get_coordinates(area.centroid)[0]
    readings: list[tuple[float, tuple[Points, int, float, float]]] = []
    for corner in shapely.get_coordinates(area.convex_hull.simplify(1))[:-1]:
        course = unit(corner - middle)
        along, aside = along_and_aside(outline, middle, course)
        ends = [head_in(outline[along * way > 0.3 * (along * way).min()], course * way, 0) for way in (1, -1)]
        if ends[0] and ends[1] and ends[0].length + ends[1].length > 0.95 * np.ptp(along):
            ends[1] = None  # a short shaft and the barbs behind it look like a blunt head
        waist = np.abs(aside[np.abs(along - (0 if ends[1] else 0.6 * along.min())) < 1])
        is_even = len(waist) and abs(aside.max() + aside.min()) < 1 + 0.08 * np.ptp(aside)
        if (
            ends[0]
            and is_even
            and (symmetry := _symmetry(along, aside)) > 0.7
            and waist.max() < 0.85 * ends[0].spread
            and _is_one_shaft(along, aside, ends, waist.max())
        ):
            route = middle + np.outer((along.min(), along.max()), course)
            if area.contains(shapely.LineString(middle + 0.8 * (route - middle))):
                readings.append((symmetry, (route, 1 + bool(ends[1]), 2 * float(waist.max()), ends[0].spread)))
    along_its_axis = [each for symmetry, each in readings if symmetry > max(x for x, _ in readings) - 0.05]
    # Seen from behind, a thin shaft and its barbs look like a long head on a broad shaft.
    return min(along_its_axis, key=lambda each: round(each[2]), default=None)


def _symmetry(along: Vector, aside: Vector) -> float:
    """Seen from its barb, a stubby arrow has a point and is as wide on both sides, but it is lopsided."""
    own, mirrored = (area_of(np.column_stack((along, way * aside))).buffer(1) for way in (1, -1))
    return overlap_share(own, mirrored)


def _is_one_shaft(along: Vector, aside: Vector, heads: Sequence[Head | None], half_width: float) -> bool:
    """Behind its heads an arrow is straight, and no wider than at its waist. The foot of a letter is."""
    front, back = (1.35 * head.length + 1 if head else 0 for head in heads)
    shaft = np.abs(aside[(along < along.max() - front) & (along > along.min() + back)])
    return bool(len(shaft) and shaft.max() < 1.25 * half_width + 0.5)


def shaft_and_heads(patch: Patch) -> tuple[Stroke, list[Patch]] | None:
    """A straight arrow that is written as one filled outline, as the line and the heads that it shows."""
    found = block_arrow(patch) if 6 < len(patch.points) < 40 and patch.length > LONGEST / 2 else None
    if found is None or found[2] > MAX_WIDTH:
        return None
    route, count, width, _ = found
    heads = patch.geometry.difference(shapely.LineString(route).buffer(width / 2 + 0.3, cap_style="square"))
    course, barbs = unit(route[1] - route[0]), shapely.get_coordinates(heads)
    nearer = np.abs((barbs[:, None] - route[None]) @ course).argmin(axis=1) if count == 2 else np.ones(len(barbs))
    hulls = (hull_of([*barbs[nearer == end], route[end]]) for end in (0, 1)[2 - count :])
    shaft = Stroke(route, patch.fill or (0, 0, 0), width + patch.width, ids=patch.ids)
    return shaft, [replace(patch, points=shapely.get_coordinates(hull)[:-1]) for hull in hulls if hull.area]


def solid_heads(line: shapely.Polygon, width: float) -> list[shapely.Polygon]:
    """The triangles at the ends of a bent line of that width, which is written as one filled outline with them."""
    cores = shapely.get_parts(line.buffer(-CORE * width, join_style="mitre"))
    hulls = (core.convex_hull.buffer(CORE * width, join_style="mitre", mitre_limit=6) for core in cores if core.area)
    triangles = (x.simplify(0.3 * width) for x in hulls)
    return [
        x
        for x in triangles
        if len(x.exterior.coords) == 4 and x.area > 3 * width**2 and x.intersection(line).area > 0.9 * x.area
    ]


def _may_be_head(mark: Mark, line: Stroke, askew: bool) -> bool:
    paints = [mark.colour] if isinstance(mark, Stroke) else [mark.fill, mark.stroke]
    is_dark = any(paint and max(paint) < 70 for paint in paints) and isinstance(mark, Patch) and len(mark.points) < 6
    is_alike = any(paint and distance(paint, line.colour) < SAME_INK * (1 + line.traced) for paint in paints)
    # One marker may serve lines of every colour.
    is_alike = is_alike or mark.ids == (MARKER,)
    return (is_alike or (is_dark and not askew)) and 2.5 < max(mark.box.width, mark.box.height) < reach_of(line.width)


def _are_twins(one: Stroke, other: Stroke) -> bool:
    return (
        abs(one.length - other.length) < 2 + 0.25 * one.length
        and one.geometry.distance(other.geometry) < 1.5 + one.width
    )


def _dense(mark: Mark) -> Points:
    line = shapely.LineString(mark.ring if isinstance(mark, Patch) else mark.points)
    return shapely.get_coordinates(line.segmentize(max(0.5, min(1.5, line.length / 300))))


def _off_course(parts: Sequence[Mark], end: Vector, direction: Vector) -> float:
    """Where several arrows meet, each has the head that lies on its own course."""
    centre = np.mean([mark.box.centre for mark in parts], axis=0)
    return abs(float(along_and_aside(centre[None], end, direction)[1][0]))


def _courses(outline: Points, direction: Vector) -> Iterator[Vector]:
    hull = hull_of(outline).simplify(0.7)
    middle = shapely.get_coordinates(hull.centroid)[0]
    yield from (
        course
        for corner in shapely.get_coordinates(hull)[:-1]
        if (course := unit(corner - middle)) @ direction > TURNED
    )


def _sits_on(head: Head, course: Vector, end: Vector, width: float) -> bool:
    (along,), (aside,) = along_and_aside(end[None], head.tip, course)
    return bool(along < 2 + width and abs(aside) < 1.5 + 0.5 * head.spread)


def _fills(head: Head, course: Vector, outline: Points, line: Stroke) -> bool:
    """A head is all of its mark, but for a last dash that is traced with it. A house is longer than its point."""
    return bool(np.ptp(outline @ course) < (2.4 if line.traced and line.dashed else 1.6) * head.length + 2)


def _lies_within(mark: Mark, parts: Sequence[Mark]) -> bool:
    """A head's fill and its outline may be two elements."""
    return mark not in parts and any(
        part.box.grown(2 + part.width + mark.width).contains(mark.box)
        and (isinstance(mark, Stroke) or math.dist(part.box.centre, mark.box.centre) < 3 + part.width)
        for part in parts
    )
