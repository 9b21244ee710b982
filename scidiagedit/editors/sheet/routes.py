"""The course of a line from one thing to another, clear of everything else."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import shapely
from scipy.interpolate import BPoly, make_interp_spline
from shapely.geometry.base import BaseGeometry

from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.masks import Mask
from scidiagedit.geometry.paths import Points, Vector, distances_along, unit

Side = Literal["left", "right", "top", "bottom"]
Shape = Literal["straight", "elbow", "curve"]
OUTWARDS: dict[Side, Point] = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}

# Ems: the least that a line runs straight at an end, which is also how far it keeps from what it goes around.
STUB = 1.0
# What a reader minds, as ems of extra length: a bend, an end off the middle of its side, a slant in a figure that has
# none, crossing a line, and crossing a box or a label.
BEND, OFF_CENTRE, SLANT, CROSSING, BLOCKED = 2.0, 2.5, 9.0, 2.0, 60.0
# A length that lies on another line counts this many times over.
ALONG = 8
# Pixels by which a level or upright line may stray.
SQUARE = 1.5
STEPS = np.linspace(0, 1, 48)


@dataclass(frozen=True)
class Terminal:
    area: BaseGeometry
    """What the line ends on, or the point where it does."""
    side: Side | None = None
    near: Point | None = None
    """Where it ended before."""


class Port(NamedTuple):
    point: Point
    outwards: Point
    cost: float


@dataclass(frozen=True)
class Ground:
    obstacles: Sequence[BaseGeometry]
    lines: Sequence[BaseGeometry]
    em: float
    slants: bool
    """Whether slanted lines are the habit."""
    head: float
    """The straight stretch that its head needs."""


def route(
    start: Terminal, end: Terminal, ground: Ground, shape: Shape | None = None, via: Sequence[Point] = ()
) -> Points:
    if shape == "curve" and not via and (start.side or end.side):
        return _curve(start, end)
    if shape == "curve" and not via:
        one, other = (np.array(Box(*each.area.bounds).centre) for each in (start, end))
        via = [tuple((one + other) / 2 + 0.2 * (other - one)[::-1] * (1, -1))]
    if via:
        square = shape != "curve"
        points = np.array([_towards(start, via[0], square), *via, _towards(end, via[-1], square)])
        points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
        if square or len(points) < 3:
            return np.asarray(points)
        along = distances_along(points)
        return np.asarray(make_interp_spline(along, points, k=2)(np.linspace(0, along[-1], 16 * len(points))))
    obstacles = shapely.STRtree([*ground.obstacles, *(x.area.buffer(-2) for x in (start, end))])
    lines = shapely.union_all(shapely.buffer(np.array(ground.lines), 3, cap_style="flat"))
    best, least = None, math.inf
    for cost, candidate in sorted(_candidates(start, end, ground, shape), key=lambda each: each[0]):
        if cost >= least:
            break
        line = shapely.LineString(candidate)
        if (cost := cost + BLOCKED * ground.em * len(obstacles.query(line, "intersects"))) < least:
            shared = shapely.length(shapely.get_parts(line.intersection(lines)))
            cost += CROSSING * ground.em * np.count_nonzero(shared) + ALONG * shared.sum()
            if (cost := cost + BLOCKED * ground.em * (shared.sum() > line.length / 2) / 2) < least:
                best, least = candidate, cost
    if best is None:
        raise ItemError("no line fits between the two. Move them apart, or give points to pass through.")
    return np.array(best)


def _curve(start: Terminal, end: Terminal) -> Points:
    """It leaves each side that is given squarely."""
    centres = [Box(*each.area.bounds).centre for each in (start, end)]
    first, last = np.array([_towards(start, centres[1], False), _towards(end, centres[0], False)])
    pulls = [math.dist(first, last) / 2.5 * np.array(OUTWARDS[x.side] if x.side else (0, 0)) for x in (start, end)]
    return np.asarray(BPoly(np.array([first, first + pulls[0], last + pulls[1], last])[:, None], (0, 1))(STEPS))


def is_square(points: Points) -> bool:
    """Whether it runs level and upright, though its corners may be round."""
    steps = np.abs(np.diff(points, axis=0))
    return bool(steps[_are_square(steps)].sum() > 0.6 * steps.sum())


def _are_square(steps: Points) -> Mask:
    """A long leg that was drawn by hand may be a little askew."""
    short, long = np.sort(np.abs(steps), axis=1).T
    return np.asarray(short < np.clip(SQUARE, 0.012 * long, 0.05 * long))


def is_deep_in(points: Points, area: BaseGeometry, em: float) -> bool:
    return bool(shapely.LineString(points).intersection(area.buffer(-SQUARE)).length > em)


def slid(points: Points, shifts: Mapping[int, Vector], em: float) -> Points | None:
    """A square route with its ends (0 and -1) shifted and its legs longer or shorter, if they can be."""
    points = points.copy()
    for (end, shift), axis in product(shifts.items(), (0, 1)):
        inward = points if end == 0 else points[::-1]
        steps = np.diff(inward, axis=0)
        left = (steps[:, axis] - shift[axis]) * np.sign(steps[:, axis])
        is_along = _are_square(steps) & (np.abs(steps).argmax(axis=1) == axis)
        legs = np.flatnonzero(is_along & (np.abs(steps[:, axis]) > 3) & (left > em / 2))
        if abs(shift[axis]) > 0.5:
            if not len(legs):
                return None
            inward[: legs[0] + 1, axis] += shift[axis]
    return points


def _candidates(
    start: Terminal, end: Terminal, ground: Ground, shape: Shape | None
) -> Iterator[tuple[float, list[Point]]]:
    em, one, other = ground.em, Box(*start.area.bounds), Box(*end.area.bounds)
    if shape != "elbow" and not start.area.intersects(end.area):
        slant = em * (OFF_CENTRE if ground.slants else SLANT)
        ends = [_towards(start, other.centre, False), _towards(end, one.centre, False)]
        yield math.dist(*ends) + slant, ends
        for ends in _beside(start, end, max(0.75 * ground.head, em / 2)):
            yield math.dist(*ends) + slant + BEND * em, ends
    stub = max(STUB * em, ground.head)
    near = Box.union([one, other]).grown(3 * em)
    boxes = [one, other, *(box for x in ground.obstacles if (box := Box(*x.bounds)).overlap(near))]
    boxes = sorted(boxes, key=lambda box: box.gap(one) + box.gap(other))[:12]
    lanes = [{round(box[axis + 2 * far] + (2 * far - 1) * stub) for box in boxes for far in (0, 1)} for axis in (0, 1)]
    for first, last in product(_ports(start, end, em), _ports(end, start, em)):
        for extra, points in _elbows(first, last, lanes, stub):
            if len(points) == 2 or shape != "straight":
                length = float(np.abs(np.diff(points, axis=0)).sum())
                extra += SLANT * em * (len(points) > 2 and math.dist(*points[-2:]) < 0.9 * stub)
                yield length + first.cost + last.cost + extra + BEND * em * (len(points) - 2), points


def _beside(start: Terminal, end: Terminal, gap: float) -> Iterator[list[Point]]:
    """Straight lines on either side of the one between their centres, which another arrow may have taken."""
    one, other = (np.array(Box(*each.area.bounds).centre) for each in (start, end))
    way = unit(other - one)
    for aside in (gap * way[::-1] * turn for turn in ((1, -1), (-1, 1))):
        ends = [_cast(start.area, tuple(one + aside), tuple(way)), _cast(end.area, tuple(other + aside), tuple(-way))]
        if not (start.side or end.side) and shapely.dwithin([start.area, end.area], shapely.points(ends), 1).all():
            yield ends


def _ports(own: Terminal, other: Terminal, em: float) -> list[Port]:
    box, far = Box(*own.area.bounds), Box(*other.area.bounds)
    ports = []
    for side in [own.side] if own.side else OUTWARDS:
        outwards = OUTWARDS[side]
        axis = int(outwards[1] == 0)
        low, high = box[axis], box[axis + 2]
        shared = (max(low, far[axis]) + min(high, far[axis + 2])) / 2
        places = [(3 * low + high) / 4, (low + 3 * high) / 4, shared]
        costs = dict.fromkeys(places, OFF_CENTRE * em) | {far.centre[axis]: OFF_CENTRE * em / 2}
        costs |= {x.near[axis]: 0.0 for x in (other, own) if x.near} | {box.centre[axis]: 0.1 * em}
        inset = min(em / 3, (high - low) / 2)
        for place, cost in costs.items():
            if low + inset <= place <= high - inset or place == box.centre[axis]:
                point = _cast(own.area, (box.centre[0], place) if axis else (place, box.centre[1]), outwards)
                ports.append(Port(point, outwards, cost))
    return ports


def _elbows(first: Port, last: Port, lanes: Sequence[set[int]], stub: float) -> Iterator[tuple[float, list[Point]]]:
    """Worked out as if the line set out sideways."""
    way = 1 if first.outwards[0] else -1
    (x0, y0), (x1, y1), (out, _), (back, up) = (
        each[::way] for each in (first.point, last.point, first.outwards, last.outwards)
    )
    turns = [(x0 + x1) / 2, *lanes[way < 0]]
    routes: list[tuple[float, list[Point]]] = []
    if back == -out and abs(y0 - y1) < SQUARE and (x1 - x0) * out > 0:
        routes = [(0, [(x0, y0), (x1, y0)])]
    elif back:
        fits = (x for x in turns if (x - x0) * out > stub / 2 and (x - x1) * back > stub / 2 and abs(y0 - y1) > 3)
        routes = [(x != turns[0], [(x0, y0), (x, y0), (x, y1), (x1, y1)]) for x in fits]
    elif (x1 - x0) * out > stub / 2 and (y0 - y1) * up > stub / 2:
        routes = [(0, [(x0, y0), (x1, y0), (x1, y1)])]
    else:
        x, y = x0 + out * stub, y1 + up * stub
        routes = [(0, [(x0, y0), (x, y0), (x, y), (x1, y), (x1, y1)])]
    for extra, points in routes:
        yield extra, [point if way == 1 else (point[1], point[0]) for point in points]


def _towards(terminal: Terminal, point: Point, square: bool) -> Point:
    """Where a line from `point` meets it: squarely if it can and may, and else aimed at its centre."""
    box = Box(*terminal.area.bounds)
    (x, y), (cx, cy) = point, box.centre
    facing = (x, cy) if box.x0 < x < box.x1 else (cx, y) if box.y0 < y < box.y1 else box.centre
    origin = facing if square else box.centre
    return _cast(
        terminal.area, origin, OUTWARDS[terminal.side] if terminal.side else tuple(unit(np.subtract(point, origin)))
    )


def _cast(area: BaseGeometry, origin: Point, outwards: Point) -> Point:
    """The last point of `area` on the way out from `origin`."""
    box = Box(*area.bounds)
    ray = shapely.LineString([np.array(origin), np.add(origin, np.multiply(outwards, box.width + box.height + 1))])
    met = shapely.get_coordinates(area.intersection(ray))
    x, y = met[(met @ outwards).argmax()] if len(met) else origin
    return float(x), float(y)
