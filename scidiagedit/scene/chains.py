"""Strokes that are one line to a reader: dashes drawn one by one, and segments that meet end to end."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import KDTree

from scidiagedit.geometry.colours import distance
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import Points, Vector, heading, unit
from scidiagedit.scene.marks import SAME_INK, Mark, Patch, Stroke, ids_of, joined

# Pixels: the longest dash of a hairline and the widest gap after one, and how much more for each pixel of its width.
LONGEST_DASH, WIDEST_GAP, PER_WIDTH = 40, 22, 4
BROADEST_DASH = 12
FEWEST_DASHES, FEWEST_DOTS = 3, 5
# The cosine of the angle by which a line may bend from one dash to the next, or as it passes a junction.
ONWARD = 0.8
# Pixels. Tracing cuts a line where it crosses the outline of a box.
CUT = 10
# Pixels. A larger shape may be a frame, which lines cross.
SMALL_SHAPE = 100

End = tuple[int, int]
"""A mark's number, and 0 for its start or 1 for its end."""


def widest_gap(line: Stroke) -> float:
    return WIDEST_GAP + PER_WIDTH * min(line.width, BROADEST_DASH)


def _is_dash(line: Stroke) -> bool:
    return line.length < LONGEST_DASH + 1.5 * PER_WIDTH * min(line.width, BROADEST_DASH) and not line.dashed


def join_dashes(strokes: Sequence[Stroke], patches: Sequence[Patch]) -> tuple[list[Stroke], list[Patch]]:
    """Rows of short marks become dashed strokes."""
    dashes: list[Mark] = [mark for mark in strokes if _is_dash(mark)]
    dashes += [mark for mark in patches if _may_be_dash(mark)]
    pieces = [mark if isinstance(mark, Stroke) else _as_stroke(mark) for mark in dashes]
    made, used = [], set()
    for run in _runs(len(pieces), _unbarred(_dash_links(pieces), pieces, [x for x in patches if x not in dashes])):
        parts = [pieces[index] for index, _ in run]
        is_dotted = np.median([part.length for part in parts]) < 2 * np.median([part.width for part in parts])
        if len(run) >= (FEWEST_DOTS if is_dotted else FEWEST_DASHES - parts[0].traced) and _is_regular(parts, run):
            route = shapely.LineString(_strung(parts, run)).simplify(0.8)
            made.append(joined(parts, shapely.get_coordinates(route), dashed=True))
            used |= {dashes[index] for index, _ in run}
    return [*(mark for mark in strokes if mark not in used), *made], [mark for mark in patches if mark not in used]


def chains(strokes: Sequence[Stroke], stops: Collection[End], on_boxes: Collection[End]) -> Iterator[list[End]]:
    """The strokes of each line in order, each with the end by which it is entered. No line goes on past `stops`."""
    ends = [(index, side) for index in range(len(strokes)) for side in (0, 1) if (index, side) not in stops]
    points = np.array([strokes[index].points[-side] for index, side in ends]).reshape(-1, 2)
    touching, apart = list[tuple[int, int]](), list[tuple[int, int]]()
    for i, j in sorted(KDTree(points).query_pairs(2 * WIDEST_GAP + PER_WIDTH * BROADEST_DASH)):
        one, other, gap = strokes[ends[i][0]], strokes[ends[j][0]], math.dist(points[i], points[j])
        # After a corner, a line may have too few dashes to have been seen as dashed.
        is_broken = (one.dashed or other.dashed) and all(line.dashed or _is_dash(line) for line in (one, other))
        reach = 1.6 if all(line.pieced or not line.dashed for line in (one, other)) else 0.4
        slack = reach * widest_gap(one) if is_broken else (CUT + 3 * one.width) * (one.traced and other.traced)
        if (
            one is not other
            and gap <= max(slack, 1.5 + one.width)
            and one.is_like(other)
            and (is_broken or one.dashed == other.dashed)
        ):
            (touching if gap <= 1.5 + one.width * (1 + one.traced) / 2 else apart).append((i, j))
    crowd = {index: len(group) for group in clusters(len(ends), touching) for index in group}
    links, spaced = [], set(apart)
    for i, j in touching + apart:
        out, back = (_outward(strokes[ends[at][0]], ends[at][1]) for at in (i, j))
        onward, gap = -float(out @ back), math.dist(points[i], points[j])
        if (i, j) in spaced:
            step, first = unit(points[j] - points[i]), strokes[ends[i][0]]
            is_corner = (
                any(strokes[ends[at][0]].dashed for at in (i, j))
                and abs(onward) < 0.75
                and min(out @ step, -back @ step) > -0.1 - (first.traced or first.pieced) * first.width / gap
            )
            fits = (onward > ONWARD and (gap < 5 or min(out @ step, -back @ step) > 0.93)) or is_corner
            fits &= crowd[i] == crowd[j] == 1 or strokes[ends[i][0]].traced
        else:
            # Two arrows may set out from one point, and so may two branches of a tree.
            is_fork = onward < -0.5 and any(
                (ends[at][0], 1 - ends[at][1]) in stops or ends[at] in on_boxes for at in (i, j)
            )
            fits = onward > ONWARD or (
                crowd[i] == 2 and not is_fork and _is_bend(strokes[ends[i][0]], strokes[ends[j][0]], onward)
            )
        links += [(gap / CUT - onward, ends[i], ends[j])] if fits else []
    return _runs(len(strokes), [(one, other) for _, one, other in sorted(links)], rings_of_two=True)


def strung(strokes: Sequence[Stroke], run: Sequence[End]) -> Stroke:
    parts = [strokes[index] for index, _ in run]
    return parts[0] if len(parts) == 1 and not run[0][1] else joined(parts, _strung(parts, run))


def _is_bend(one: Stroke, other: Stroke, onward: float) -> bool:
    """Two straight lines that fan out from one point are two lines. An elbow, or the cusp of a brace, is one."""
    are_level = all(min(stroke.box.width, stroke.box.height) < 2 for stroke in (one, other))
    return (are_level and onward > -0.5) or (len(one.points) > 2 and len(other.points) > 2) or one.traced


def _outward(stroke: Stroke, side: int) -> Vector:
    return heading(stroke.points if side else stroke.points[::-1], 8 if stroke.traced or stroke.dashed else 3)


def _strung(parts: Sequence[Stroke], run: Sequence[End]) -> Points:
    pieces = [part.points[:: -1 if side else 1] for part, (_, side) in zip(parts, run, strict=True)]
    return np.vstack(
        [pieces[0], *(points for before, piece in pairwise(pieces) for points in (_corner(before, piece), piece))]
    )


def _corner(before: Points, after: Points) -> Points:
    """The point at which a level and an upright piece would meet, if a gap falls on it."""
    out, onward = np.abs(before[-1] - before[-2]), np.abs(after[1] - after[0])
    axis = int(out.argmax())
    is_square = min(out.max(), onward.max()) > 3 and max(out[1 - axis], onward[axis]) < 1
    return np.array([np.where(np.arange(2) == axis, after[0], before[-1])]) if is_square else np.zeros((0, 2))


def _runs(count: int, links: Sequence[tuple[End, End]], *, rings_of_two: bool = False) -> Iterator[list[End]]:
    """Each end takes the first of its links that is free."""
    partner: dict[End, End] = {}
    for one, other in links:
        is_again = partner.get((one[0], 1 - one[1])) == (other[0], 1 - other[1]) and not rings_of_two
        if one not in partner and other not in partner and not is_again:
            partner[one], partner[other] = other, one
    seen: set[int] = set()
    ends = [(index, side) for index in range(count) for side in (0, 1)]
    # Free ends first: what is left after them is rings.
    for start in sorted(ends, key=partner.__contains__):
        run: list[End] = []
        at: End | None = start
        while at and at[0] not in seen:
            seen.add(at[0])
            run.append(at)
            at = partner.get((at[0], 1 - at[1]))
        if run:
            yield run


def _may_be_dash(patch: Patch) -> bool:
    area = patch.geometry
    is_solid = (
        patch.fill is not None
        and (patch.traced or patch.stroke in (None, patch.fill))
        and patch.length < 1.5 * LONGEST_DASH
    )
    return is_solid and 0 < area.area < BROADEST_DASH * max(patch.length, 1) and area.area > 0.8 * area.convex_hull.area


def _as_stroke(patch: Patch) -> Stroke:
    corners = shapely.get_coordinates(shapely.oriented_envelope(patch.geometry))[:4]
    short, long = sorted((corners[1] - corners[0], corners[2] - corners[1]), key=lambda side: math.hypot(*side))
    width = math.hypot(*short)
    half = long / 2 if math.hypot(*long) > 1.5 * width else unit(long) * 0.01
    points = corners.mean(axis=0) + np.array((-half, half))
    return Stroke(points, patch.fill or (0, 0, 0), width + patch.width, ids=ids_of([patch]), traced=patch.traced)


def _is_dot(piece: Stroke) -> bool:
    return piece.length < (3.5 if piece.traced else 0.6 * piece.width)


def _dash_links(pieces: Sequence[Stroke]) -> list[tuple[End, End]]:
    points = np.array([piece.points[-side] for piece in pieces for side in (0, 1)]).reshape(-1, 2)
    gaps, nearest = map(
        np.asarray, KDTree(points).query(points, 8, distance_upper_bound=WIDEST_GAP + PER_WIDTH * BROADEST_DASH)
    )
    outward = [_outward(piece, side) for piece in pieces for side in (0, 1)]
    links = []
    for i, k in zip(*np.nonzero(np.isfinite(gaps) & (gaps > 0.8)), strict=True):
        j, gap = int(nearest[i, k]), float(gaps[i, k])
        one, other = pieces[i // 2], pieces[j // 2]
        if (
            i // 2 >= j // 2
            or gap > min(widest_gap(one), 3 * max(one.length, other.length) + 6 * one.width + 2)
            or not _are_of_one_line(one, other)
        ):
            continue
        step = (points[j] - points[i]) / gap
        turns = [
            1.0 if _is_dot(piece) else float(way @ step) for piece, way in ((one, outward[i]), (other, -outward[j]))
        ]
        if min(turns) > (0.3 if gap < 4 + one.width else 0.6 if one.traced else ONWARD):
            links.append((gap * (2 - min(turns)), (int(i) // 2, int(i) % 2), (j // 2, j % 2)))
    return [(one, other) for _, one, other in sorted(links)]


def _unbarred(
    links: Sequence[tuple[End, End]], pieces: Sequence[Stroke], shapes: Sequence[Patch]
) -> list[tuple[End, End]]:
    """A traced line does not go on past its head, or into a small shape, where the next stroke is a letter's."""
    small = [x.geometry for x in shapes if x.traced and x.stroke and 2 * CUT < x.length < SMALL_SHAPE]

    def is_barred(link: tuple[End, End]) -> bool:
        ends = [(pieces[at], pieces[at].points[-side], pieces[at].points[side - 1]) for at, side in link]
        # A dash that an arrow touches may seem to have a head.
        heads = ((x.tip, near, far) for line, near, far in ends for x in line.heads if line.length > x.length + CUT / 2)
        if any(math.dist(tip, near) < math.dist(tip, far) for tip, near, far in heads):
            return True
        gap = shapely.LineString([near for _, near, _ in ends])
        return ends[0][0].traced and any(gap.intersects(x.exterior) for x in small)

    return [link for link in links if not is_barred(link)]


def _are_of_one_line(one: Stroke, other: Stroke) -> bool:
    return (
        one.is_like(other)
        if not one.traced
        else distance(one.colour, other.colour) < 2 * SAME_INK and abs(one.width - other.width) < 3
    )


def _is_regular(parts: Sequence[Stroke], run: Sequence[End]) -> bool:
    """Dashes stand at even gaps along a smooth course. Letters and scattered points do not."""
    gaps = [
        math.dist(a.points[side - 1], b.points[-entry])
        for (a, (_, side)), (b, (_, entry)) in pairwise(zip(parts, run, strict=True))
    ]
    steps = [unit(np.subtract(b.box.centre, a.box.centre)) for a, b in pairwise(parts)]
    usual = float(np.median(gaps))
    even = np.mean([abs(gap - usual) < 1.5 + 0.35 * usual for gap in gaps])
    return bool(even > 0.7 and np.mean([float(a @ b > ONWARD) for a, b in pairwise(steps)] or [1]) > 0.7)
