"""What the ends of an edge are joined to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from scidiagedit.geometry.box import Point
from scidiagedit.geometry.paths import Points, heading
from scidiagedit.scene.objects import Edge, Label, Node, Thing

# Ems: how far short of its target a line may stop, and how much further away a thing seems that it does not point at.
REACH, ASIDE = 2.5, 1.4
# Pixels within which a line's end is on another line.
JUNCTION = 3.0
# Ems from a box within which lines that leave it together may part.
FORK = 0.8


@dataclass(frozen=True)
class End:
    point: Point
    target: Thing | None
    """None if it is loose. An end that runs into another line has that line's target, and its point there."""
    headed: bool
    host: Edge | None = None
    """The line that it runs into."""


def ends_of(
    edges: Sequence[Edge], targets: Sequence[Thing], whole: Callable[[Thing], Thing], em: float
) -> dict[Edge, tuple[End, End]]:
    tree, lines = (
        shapely.STRtree([thing.geometry for thing in targets]),
        shapely.STRtree([edge.geometry for edge in edges]),
    )
    direct: dict[tuple[Edge, int], End] = {}
    hosts: dict[tuple[Edge, int], list[Edge]] = {}
    short_of: dict[tuple[Edge, int], float] = {}
    for edge in edges:
        for side, route in enumerate((edge.points[::-1], edge.points)):
            point, headed = shapely.Point(route[-1]), edge.heads > 1 - side
            near = [targets[index] for index in sorted(tree.query(point, "dwithin", REACH * em))]
            near = [
                thing for thing in near if _is_own_target(thing, whole, edge) and not _is_written_along(thing, edge)
            ]
            gap, target = direct_target(route, near, em)
            direct[edge, side], short_of[edge, side] = End(edge.route[-side], target, headed), gap
            if gap > JUNCTION + edge.width:
                touched = (edges[index] for index in sorted(lines.query(point, "dwithin", JUNCTION + edge.width)))
                others = [other for other in touched if other is not edge]
                hosts[edge, side] = [] if _fan_out(point, target, others, em) else others

    def followed(edge: Edge, side: int, seen: frozenset[Edge]) -> End:
        own = direct[edge, side]
        for host in (host for host in hosts.get((edge, side), ()) if host not in seen and len(seen) < 4):
            ends = [followed(host, at, seen | {host}) for at in (0, 1)]
            far = direct[edge, 1 - side]
            # A branch with a head comes from where its trunk does. Any other line flows on to the trunk's head.
            ends = [
                end for end in ends if end.target and end.target is not far.target and not (far.headed and end.headed)
            ]
            if best := max(ends, key=lambda end: end.headed, default=None):
                return End(best.point, best.target, own.headed or best.headed, host)
        # Lines that fork just outside a box all come from it.
        is_lost = hosts.get((edge, side)) and not own.headed and short_of[edge, side] > FORK * em
        return End(own.point, None, own.headed) if is_lost else own

    return {edge: (followed(edge, 0, frozenset([edge])), followed(edge, 1, frozenset([edge]))) for edge in edges}


def _fan_out(point: shapely.Point, target: Thing | None, others: Sequence[Edge], em: float) -> bool:
    """Whether the lines all end in that point, just short of a label or a box, to which each then leads."""
    is_near = isinstance(target, Label | Node) and target.geometry.distance(point) < FORK * em
    is_near = is_near and not (isinstance(target, Node) and target.geometry.intersects(point))
    return is_near and all(x.geometry.boundary.distance(point) < (1 + x.traced) * JUNCTION + x.width for x in others)


def _is_own_target(thing: Thing, whole: Callable[[Thing], Thing], edge: Edge) -> bool:
    """The words in a box are no target, unless the line is in that box too."""
    box = whole(thing)
    return box is thing or box.box.contains(edge.box)


def _is_written_along(thing: Thing, edge: Edge) -> bool:
    """Whether it is a label that lies beside most of a level line, and so at neither end of it."""
    shared = min(thing.box.x1, edge.box.x1) - max(thing.box.x0, edge.box.x0)
    is_level = np.ptp(edge.points[:, 1]) < JUNCTION
    return bool(isinstance(thing, Label) and is_level and shared > 0.8 * max(edge.box.width, 0.7 * thing.box.width))


def _passes_by(route: Points, node: Node, em: float) -> bool:
    """Whether a level or upright line runs beside it with a gap, as an axis or a mark of growth does."""
    across = int(np.ptp(route, axis=0).argmin())
    aside = max(node.box[across] - route[0, across], route[0, across] - node.box[across + 2])
    return bool(np.ptp(route[:, across]) < JUNCTION and aside > em / 2 and node.form != "brace")


def _runs_along(route: Points, node: Node, em: float) -> bool:
    if math.dist(route[0], route[-1]) < 2 * em or node.form == "brace":
        return False
    behind = route[-1] - heading(route, em) * em * np.array(((0.75,), (1.5,)))
    return bool(shapely.dwithin(node.geometry.boundary, shapely.points(behind), JUNCTION).all())


def direct_target(route: Points, near: Sequence[Thing], em: float) -> tuple[float, Thing | None]:
    """What the route ends at, whatever other lines it meets there, and how far short of that it seems to stop."""
    point, far = shapely.Point(route[-1]), shapely.Point(route[0])
    ray = shapely.LineString([route[-1], route[-1] + heading(route, em / 2) * REACH * em])
    gaps: dict[Thing, float] = {}
    for thing in (x for x in near if not (isinstance(x, Node) and _passes_by(route, x, em))):
        geometry, gap = thing.geometry, 0.0
        if isinstance(thing, Node) and thing.form != "brace" and shapely.dwithin(geometry, point, 0):
            # A line leaves a frame or ends on it, but one that ends in a box from outside has reached it.
            depth = float(shapely.distance(shapely.boundary(geometry), point))
            if shapely.dwithin(geometry, far, -0.0) and shapely.distance(shapely.boundary(geometry), far) > JUNCTION:
                gap = depth + 1 if depth < JUNCTION + thing.width else REACH * em
            elif geometry.contains(shapely.LineString(route).interpolate(0.5, normalized=True)) and depth > em:
                gap = 0.95 * REACH * em
            else:
                # The next cell of a table is just as near.
                gap = min(0.99 * depth, 0.8 * REACH * em)
        else:
            gap = float(shapely.distance(geometry, point))
            is_ahead = gap < JUNCTION or shapely.dwithin(geometry, ray, min(0.6 * gap, 0.5 * em))
            gap += (not is_ahead) * ASIDE * em + isinstance(thing, Label) * 0.4 * em
        # A line that runs along the side of a frame is on its way to something else.
        if isinstance(thing, Node) and gap < JUNCTION + 1 and _runs_along(route, thing, em):
            gap += ASIDE * em / 2
        gaps[thing] = gap + 1e-7 * thing.box.area
    # An end on both a frame and a box within it is the box's.
    least = min(gaps.values(), default=0)
    inner = [x.box for x, gap in gaps.items() if isinstance(x, Node) and gap < min(0.7 * em, least + 0.3 * em)]
    own = [
        x
        for x in gaps
        if not any(
            box.area < 0.7 * x.box.area and x.box.overlap(box) > 0.5 * box.area and not box.holds(route[0])
            for box in inner
        )
    ]
    best = min(own, key=gaps.__getitem__, default=None)
    return (gaps[best], best) if best and gaps[best] < REACH * em else (REACH * em, None)
