"""Arrows that are drawn in pieces. A fork or a merge is one whole arrow for each branch, however it was drawn."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely
from shapely.ops import substring

from scidiagedit.geometry.colours import distance
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import Points, Vector, as_points, heading, unit
from scidiagedit.scene.ends import JUNCTION, REACH, direct_target
from scidiagedit.scene.marks import SAME_INK
from scidiagedit.scene.objects import Edge, Label
from scidiagedit.scene.scene import Scene

# A net of more lines is a mesh or a circuit.
MOST_LINES = 30
# The cosine of the angle within which prongs point the same way.
PARALLEL = 0.95
# Ems: how far a branch may stop short of a shape, and the least length of one that leads to bare words, unlike a tick.
ATTACHED, LONGER_THAN_A_TICK = 0.8, 1.0

Spot = tuple[Edge, float]
"""A line, and a distance along it."""


@dataclass(frozen=True, eq=False)
class _Piece:
    """A part of a line, from one joint or end to the next."""

    edge: Edge
    points: Points
    to: int
    is_headed: bool


def with_cut_arrows_whole(scene: Scene) -> Scene:
    """A line up to some words, and an arrow on from them, are one arrow that the words are written on."""
    edges = list(scene.edges)
    lines = [x for x in edges if not x.heads]
    for arrow in (x for x in scene.edges if lines and x.heads == 1):
        words, onward = scene.ends[arrow][0].target, -_ways(arrow, scene.em)[0]
        into = [(x, side) for x in lines for side in (0, 1) if words and scene.ends[x][side].target is words]
        if isinstance(words, Label) and len(into) == 1 and len(scene.edges_at(words)) == 2:
            line, side = into[0]
            is_in_line = min(
                way @ onward for way in (_ways(line, scene.em)[side], unit(arrow.points[0] - line.points[-side]))
            )
            if is_in_line > PARALLEL and _are_alike(line, arrow) and line in edges:
                route = (*line.route[:: 1 if side else -1], *arrow.route)
                edges = [x for x in edges if x not in (line, arrow)]
                edges.append(replace(arrow, route=route, ids=line.ids + arrow.ids))
    return scene if len(edges) == len(scene.edges) else replace(scene, edges=tuple(edges))


def with_whole_branches(scene: Scene) -> Scene:
    edges, branches = list(scene.edges), list[Edge]()
    for joints in _nets(scene):
        if whole := _branches(_pieces(joints), scene):
            edges = [x for x in edges if all(x is not edge for joint in joints for edge, _ in joint)]
            branches += whole
    return replace(scene, edges=(*edges, *branches)) if branches else scene


def _nets(scene: Scene) -> Iterator[list[tuple[Spot, Spot]]]:
    """For each set of lines that run into each other, the places at which they do."""
    lines = [x for x in scene.edges if not x.block]
    tree = shapely.STRtree([x.geometry for x in lines])
    joints = [joint for line in lines for joint in _joints(line, lines, tree, scene)]
    numbers = {line: at for at, line in enumerate(lines)}
    groups = clusters(len(lines), [(numbers[one], numbers[other]) for (one, _), (other, _) in joints])
    owners = {lines[at]: number for number, group in enumerate(groups) if len(group) <= MOST_LINES for at in group}
    nets = defaultdict(list)
    for joint in (joint for joint in joints if joint[0][0] in owners):
        nets[owners[joint[0][0]]].append(joint)
    yield from nets.values()


def _joints(line: Edge, lines: Sequence[Edge], tree: shapely.STRtree, scene: Scene) -> Iterator[tuple[Spot, Spot]]:
    reach = _reach(line)
    for side in (side for side in (0, 1) if line.heads <= 1 - side):
        tip = shapely.Point(line.route[-side])
        near = (lines[at] for at in sorted(tree.query(tip, "dwithin", reach)))
        hosts = [x for x in near if x is not line and (line.heads or _are_alike(line, x)) and not _is_at_a_head(tip, x)]
        # An arrow that sets out from the same box, and covers this stem, is no branch of it.
        hosts = [x for x in hosts if not x.geometry.buffer(reach).contains(line.geometry)]
        if hosts and not any(x.geometry.boundary.distance(tip) < reach for x in set(scene.nodes) - scene.junctions):
            # Arrows may share a trunk, and the branch then leaves only one of them.
            ending = [x for x in hosts if x.geometry.boundary.distance(tip) < reach]
            for host in [*ending, *[x for x in hosts if x not in ending][:1]]:
                yield (line, side * line.geometry.length), (host, host.geometry.project(tip))
    first, last = _ways(line, scene.em)
    if line.heads != 1 and first @ last > PARALLEL:
        for prong in (lines[at] for at in sorted(tree.query(line.geometry, "intersects"))):
            shared = line.geometry.intersection(prong.geometry)
            met = shared.centroid
            is_crossing = shared.hausdorff_distance(met) < reach < met.distance(prong.geometry.boundary)
            if is_crossing and _are_alike(line, prong) and _is_a_prong(prong, line, scene.em):
                yield (line, line.geometry.project(met)), (prong, prong.geometry.project(met))


def _is_a_prong(line: Edge, bow: Edge, em: float) -> bool:
    """Whether it ends level with the two ends of the bow, and as they do."""
    way = _ways(bow, em)[1]
    return any(
        own @ way > PARALLEL
        and (line.heads > 1 - side) == bool(bow.heads)
        and np.abs((bow.points[[0, -1]] - line.route[-side]) @ way).max() < em
        for side, own in enumerate(_ways(line, em))
    )


def _reach(line: Edge) -> float:
    return JUNCTION + line.width


def _ways(line: Edge, em: float) -> tuple[Vector, Vector]:
    """In which its two ends point."""
    return heading(line.points[::-1], em / 2), heading(line.points, em / 2)


def _are_alike(one: Edge, other: Edge) -> bool:
    """A leader from a note to an arrow is mostly drawn with another pen."""
    slack = 1 + one.traced
    thin, thick = sorted((one.width, other.width))
    is_one_ink = distance(one.stroke, other.stroke) < slack * SAME_INK
    return one.dashed == other.dashed and is_one_ink and thick < 1.5 * thin + slack / 2


def _is_at_a_head(point: shapely.Point, line: Edge) -> bool:
    tips = (line.route[0], line.route[-1])[2 - line.heads :]
    return any(math.dist(tip, point.coords[0]) < _reach(line) + 2 * line.spread for tip in tips)


def _pieces(joints: Sequence[tuple[Spot, Spot]]) -> dict[int, list[_Piece]]:
    """The net as a graph: the pieces that lead away from each of its joints and ends."""
    lines = dict.fromkeys(edge for joint in joints for edge, _ in joint)
    ends = ((line, at) for line in lines for at in (0.0, line.geometry.length))
    spots = list(dict.fromkeys([*ends, *(spot for joint in joints for spot in joint)]))
    steps = [
        step for line in lines for step in pairwise(sorted((x for x in spots if x[0] is line), key=lambda x: x[1]))
    ]
    close = [(one, other) for one, other in steps if other[1] - one[1] < 2 * _reach(one[0])]
    groups = clusters(len(spots), [(spots.index(one), spots.index(other)) for one, other in (*joints, *close)])
    numbers = {spots[at]: number for number, group in enumerate(groups) for at in group}
    graph = defaultdict(list)
    for one, other in (step for step in steps if step not in close):
        (line, start), (_, end) = one, other
        points = shapely.get_coordinates(substring(shapely.LineString(line.route), start, end))
        is_last = end == line.geometry.length
        graph[numbers[one]].append(_Piece(line, points, numbers[other], is_last and line.heads > 0))
        graph[numbers[other]].append(_Piece(line, points[::-1], numbers[one], not start and line.heads > 1))
    return graph


def _branches(graph: dict[int, list[_Piece]], scene: Scene) -> list[Edge]:
    """None unless the net is a tree in which one end leads to all the others, or they all to it."""
    pieces = [piece for own in graph.values() for piece in own]
    leaves = [piece for piece in pieces if len(graph[piece.to]) == 1]
    if len(pieces) != 2 * (len(graph) - 1) or len(leaves) < 3 or any(x.is_headed and x not in leaves for x in pieces):
        return []
    root = _root(leaves, scene.em)
    if root is None or not all(x.is_headed or _is_attached(x, scene) for x in leaves):
        return []
    paths = _paths(graph, root.to, None)
    return [_joined(path, root) for path in paths]


def _root(leaves: Sequence[_Piece], em: float) -> _Piece | None:
    """The only end with a head, or the only one without. With no heads, the only one that points another way."""
    if any(x.is_headed for x in leaves):
        alone = [x for x in leaves if sum(y.is_headed == x.is_headed for y in leaves) == 1]
    else:
        ways = [heading(x.points, em / 2) for x in leaves]
        counts = [sum(way @ other > PARALLEL for other in ways) for way in ways]
        alone = [x for x, count in zip(leaves, counts, strict=True) if count == 1 and max(counts) == len(leaves) - 1]
    return alone[0] if len(alone) == 1 else None


def _is_attached(leaf: _Piece, scene: Scene) -> bool:
    near = [x for x in scene.targets if x.box.grown(REACH * scene.em).holds(tuple(leaf.points[-1]))]
    gap, target = direct_target(leaf.points, near, scene.em)
    if isinstance(target, Label):
        return gap < 2 * ATTACHED * scene.em and shapely.LineString(leaf.points).length > LONGER_THAN_A_TICK * scene.em
    return gap < ATTACHED * scene.em


def _paths(graph: dict[int, list[_Piece]], at: int, came_from: int | None) -> list[list[_Piece]]:
    onward = [piece for piece in graph[at] if piece.to != came_from]
    return [[piece, *rest] for piece in onward for rest in _paths(graph, piece.to, at)] or [[]]


def _joined(path: Sequence[_Piece], root: _Piece) -> Edge:
    points = shapely.get_coordinates(shapely.LineString(np.vstack([piece.points for piece in path])).simplify(0.5))
    last = root if root.is_headed else path[-1]
    return replace(
        last.edge,
        route=as_points(points[:: -1 if root.is_headed else 1]),
        heads=int(last.is_headed),
        ids=tuple(dict.fromkeys(name for piece in path for name in piece.edge.ids)),
    )
