"""Putting together what the scene reads as several objects and a reader as one, so that no edit tears it apart."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from scidiagedit.geometry.colours import distance
from scidiagedit.geometry.paths import along_and_aside, as_points, heading
from scidiagedit.scene.marks import SAME_INK
from scidiagedit.scene.objects import Edge, Node
from scidiagedit.scene.rims import SLACK, is_solid, with_rims
from scidiagedit.scene.scene import Scene

# Ems from a shape to the second line of a double outline.
DOUBLE = 0.5
# Ems: the furthest that a bar or a loose head reaches from its line, and the widest gap before one.
END_SPREAD, END_GAP = 1.0, 0.5


def whole_shapes(scene: Scene) -> Scene:
    """Each with its outlines and the sheets behind it. The scene keeps those apart, as an author may add them."""
    scene = with_rims(scene, lambda form: True)
    rings = {x: ring for x in scene.nodes if (ring := scene.parents.get(x)) and _is_ring(ring, x, scene)}
    whole = {x: replace(x, outline=ring.outline, ids=x.ids + ring.ids) for x, ring in rings.items()}
    return replace(scene, nodes=tuple(whole.get(x, x) for x in scene.nodes if x not in rings.values()))


def _is_ring(outer: Node, node: Node, scene: Scene) -> bool:
    is_close = np.abs(np.subtract(outer.box, node.box)).max() < DOUBLE * scene.em
    return bool(is_solid(node, scene) and is_close and outer.form == node.form and scene.children(outer) == [node])


def whole_lines(scene: Scene) -> tuple[Scene, set[Edge]]:
    """A bar across one end of a line is its head, and so is a loose triangle or V. Also returns those with bars."""
    edges, nodes, barred = {x: x for x in scene.edges}, list(scene.nodes), set[Edge]()
    small: list[Edge | Node] = [*scene.edges, *(x for x in scene.nodes if not scene.children(x))]
    small = [x for x in small if max(x.box.width, x.box.height) < 2 * END_SPREAD * scene.em and not x.traced]
    tree = shapely.STRtree([x.geometry for x in small])
    tips = shapely.STRtree([shapely.MultiPoint(x.points[[0, -1]]) for x in scene.edges])
    for edge in (x for x in scene.edges if not (x.heads or x.traced)):
        near = [small[at] for at in tree.query(edge.geometry, "dwithin", END_GAP * scene.em)]
        near = [x for x in near if x is not edge and (x in edges or x in nodes)]
        # A tick is one of several, and other lines meet a bus.
        if edge not in edges or len(ends := list(_ends(edge, near, scene.em))) != 1:
            continue
        [(end, whole, is_bar)] = ends
        if {scene.edges[at] for at in tips.query(end.geometry, "dwithin", 1)} <= {edge, end}:
            edges.pop(end) if isinstance(end, Edge) else nodes.remove(end)
            edges[edge] = whole
            barred |= {whole} if is_bar else set()
    return replace(scene, nodes=tuple(nodes), edges=tuple(edges.values())), barred


def _ends(edge: Edge, near: list[Edge | Node], em: float) -> Iterator[tuple[Edge | Node, Edge, bool]]:
    """Each that lies squarely at an end, with the line that has it for a head, and whether it is a bar."""
    for route, end in ((route, end) for route in (edge.points, edge.points[::-1]) for end in near):
        course, points = heading(route, em / 4), shapely.get_coordinates(end.geometry)
        ahead, aside = along_and_aside(points, route[-1], course)
        spread, ink = np.ptp(aside) / 2, end.stroke if isinstance(end, Edge) else end.fill
        is_at_end = ahead.max() > -SLACK - edge.width and ahead.min() < END_GAP * em
        is_square = is_at_end and abs(aside.max() + aside.min()) < spread / 2
        if not is_square or spread < 1.5 * edge.width or distance(ink, edge.stroke) > SAME_INK:
            continue
        is_bar = np.ptp(ahead) < 0.7 * spread and not getattr(end, "heads", 0)
        has_point = end.form == "triangle" if isinstance(end, Node) else len(points) == 3 and not end.heads
        if is_bar or (has_point and abs(aside[ahead.argmax()]) < spread / 2):
            depth = ahead.max()
            longer = as_points(np.vstack((route, route[-1] + course * depth)) if depth > 1 else route)
            yield end, replace(edge, route=longer, heads=1, spread=float(spread), ids=edge.ids + end.ids), bool(is_bar)
