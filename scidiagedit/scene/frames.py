"""The frames in a raster that enclose no flat region, because they are dashed, or lines cross what is in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import grouped
from scidiagedit.geometry.paths import area_of
from scidiagedit.scene.marks import Patch, Stroke

# Pixels: the shortest straight piece, the shortest side, and the widest gap in a side.
PIECE, SIDE, GAP = 9, 30, 40
# Pixels by which a side may stray, and by which it may stop short of a corner, which may be round.
ASTRAY, CORNER = 2.5, 45
# The least share of a side that its pieces reach over.
DRAWN = 0.6
# More straight pieces than this are a mesh or a plot.
MOST_PIECES = 400


@dataclass(frozen=True)
class _Rule:
    """A level or upright run of ink."""

    at: float
    low: float
    high: float
    strokes: tuple[Stroke, ...]


def with_frames(strokes: Sequence[Stroke], patches: Sequence[Patch]) -> tuple[list[Stroke], list[Patch]]:
    """Four traced sides that end at each other become one outline. Lines that were traced on into it are cut there."""
    rest, shapes = list(strokes), list(patches)
    level, upright = (_rules([x for x in strokes if x.traced], axis) for axis in (0, 1))
    for top, bottom, left, right in _rectangles(level, upright):
        box = Box(left.at, top.at, right.at, bottom.at)
        parts = [x for side in (top, bottom, left, right) for x in side.strokes]
        main = max(parts, key=lambda x: x.length)
        misses = [abs(each) for x in (top, bottom) for each in (x.low - box.x0, box.x1 - x.high)]
        radius = min(1.3 * float(np.min(misses)), box.width / 2, box.height / 2)
        round_ = shapely.box(*box.grown(-0.99 * radius)).buffer(radius) if radius > 5 else shapely.box(*box)
        inner = shapely.box(*box.grown(-0.49 * min(2 * max(misses), box.width, box.height))).buffer(max(misses))
        band = shapely.box(*box).buffer(ASTRAY + main.width).difference(inner.buffer(-ASTRAY - main.width))
        is_dashed = 2 * sum(x.length for x in parts if x.dashed or x.length < SIDE) > sum(x.length for x in parts)
        outline = shapely.get_coordinates(area_of(shapely.get_coordinates(round_)))[:-1]
        rest = [part for x in rest for part in _off(x, band, main)]
        shapes = [x for x in shapes if not (x.traced and band.contains(x.geometry))]
        shapes.append(Patch(outline, None, main.colour, main.width, is_dashed, traced=True, order=10**9))
    return rest, shapes


def _rules(strokes: Sequence[Stroke], axis: int) -> list[_Rule]:
    pieces = [
        _Rule((p[1 - axis] + q[1 - axis]) / 2, min(p[axis], q[axis]), max(p[axis], q[axis]), (stroke,))
        for stroke in strokes
        for p, q in pairwise(shapely.get_coordinates(stroke.geometry.simplify(1.5)).tolist())
        if abs(p[axis] - q[axis]) > PIECE and abs(p[1 - axis] - q[1 - axis]) < ASTRAY + abs(p[axis] - q[axis]) / 60
    ]

    def go_on(one: _Rule, other: _Rule) -> bool:
        is_near = abs(one.at - other.at) < ASTRAY and max(one.low, other.low) - min(one.high, other.high) < GAP
        return is_near and one.strokes[0].is_like(other.strokes[0])

    rules = []
    for row in grouped(pieces, go_on) if len(pieces) < MOST_PIECES else ():
        low, high, own = min(x.low for x in row), max(x.high for x in row), tuple(x.strokes[0] for x in row)
        at = max(row, key=lambda x: x.high - x.low).at
        has_head = any(abs(head.tip[1 - axis] - at) < ASTRAY and not x.dashed for x in own for head in x.heads)
        if high - low > SIDE and sum(x.high - x.low for x in row) > DRAWN * (high - low) and not has_head:
            rules.append(_Rule(at, low, high, own))
    return sorted(rules, key=lambda x: x.at)


def _rectangles(level: Sequence[_Rule], upright: Sequence[_Rule]) -> Iterator[tuple[_Rule, _Rule, _Rule, _Rule]]:
    """The top, bottom, left and right of each. No side is used twice."""
    used = set[_Rule]()
    for top, bottom in sorted(combinations(level, 2), key=lambda pair: pair[1].at - pair[0].at):
        if max(abs(top.low - bottom.low), abs(top.high - bottom.high)) > CORNER or not used.isdisjoint((top, bottom)):
            continue
        sides = [
            x
            for x in upright
            if x not in used and _meets(x.low - top.at) and _meets(bottom.at - x.high)
            if x.strokes[0].is_like(top.strokes[0])
        ]
        left = next((x for x in sides[::-1] if _meets(top.low - x.at) and _meets(bottom.low - x.at)), None)
        right = next((x for x in sides if _meets(x.at - top.high) and _meets(x.at - bottom.high)), None)
        if left and right:
            used |= {top, bottom, left, right}
            yield top, bottom, left, right


def _meets(short_by: float) -> bool:
    return -2 * ASTRAY < short_by < CORNER


def _off(stroke: Stroke, band: shapely.Geometry, like: Stroke) -> list[Stroke]:
    """What is left of it without the frame. One that only crosses that, or ends on it, stays whole."""
    if not (stroke.traced and stroke.geometry.intersects(band)):
        return [stroke]
    shared = shapely.length(shapely.get_parts(stroke.geometry.intersection(band))).max()
    if shared < min(SIDE + like.width, 0.9 * stroke.length) or (stroke.heads and stroke.length < SIDE):
        return [stroke]
    parts = (x for x in shapely.get_parts(stroke.geometry.difference(band)) if x.length > PIECE / 2)
    return [
        replace(stroke, points=points, heads=tuple(x for x in stroke.heads if _is_at_an_end(x.tip, x.length, points)))
        for points in map(shapely.get_coordinates, parts)
    ]


def _is_at_an_end(tip: np.ndarray, reach: float, points: np.ndarray) -> bool:
    return bool(np.hypot(*(points[[0, -1]] - tip).T).min() < reach)
