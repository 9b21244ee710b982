"""Putting together what the scene reads as several objects and a reader as one, so that no edit tears it apart."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from scidiagedit.geometry.colours import distance
from scidiagedit.geometry.paths import along_and_aside, as_points, heading
from scidiagedit.scene.marks import SAME_INK
from scidiagedit.scene.objects import Edge, Node
from scidiagedit.scene.scene import Scene

# Pixels by which a reading may miss the ink of a thing.
SLACK = 4
# Ems from a shape to the second line of a double outline, and to the last sheet of a stack.
DOUBLE, STACK = 0.5, 1.5
# Ems: the furthest that a bar or a loose head reaches from its line, and the widest gap before one.
END_SPREAD, END_GAP = 1.0, 0.5


def whole_shapes(scene: Scene) -> Scene:
    """Each with its outlines and the sheets behind it. A lid or a folded corner is then no object."""
    nodes, edges = {x: x for x in scene.nodes}, list(scene.edges)
    for node in sorted(scene.nodes, key=lambda x: -x.box.area):
        if node not in nodes or node.traced or node.form == "brace" or min(node.box.width, node.box.height) < scene.em:
            continue
        ring, rims = scene.parents.get(node), [x for x in edges if _is_rim(x, node, scene.em)]
        if ring in nodes and ring and _is_ring(ring, node, scene):
            nodes[node] = replace(node, outline=ring.outline, ids=node.ids + nodes.pop(ring).ids)
        elif rims:
            area = shapely.union_all([node.geometry, *(x.geometry for x in rims)]).convex_hull
            inner = [x for x in nodes if x is not node and area.intersection(x.geometry).area > x.geometry.area / 3]
            # The rules of a grid also go round its other cells.
            if any(x.box.area > node.box.area / 2 for x in inner):
                continue
            pen = node if node.stroke else rims[0]
            outline = as_points(shapely.get_coordinates(area)[:-1])
            ids = tuple(dict.fromkeys([*node.ids, *(name for x in rims for name in x.ids)]))
            nodes[node] = replace(node, outline=outline, stroke=pen.stroke, width=pen.width, ids=ids)
            edges = [x for x in edges if x not in rims]
            for lid in inner:
                if not (lid.stroke or scene.children(lid)) and area.boundary.distance(lid.geometry) < SLACK:
                    del nodes[lid]
    return replace(scene, nodes=tuple(nodes.values()), edges=tuple(edges))


def _is_ring(outer: Node, node: Node, scene: Scene) -> bool:
    is_close = np.abs(np.subtract(outer.box, node.box)).max() < DOUBLE * scene.em
    return bool(is_close and outer.form == node.form and scene.children(outer) == [node])


def _is_rim(edge: Edge, node: Node, em: float) -> bool:
    """Whether it is a sliver of its fill, its outline, or a sheet behind it. A head that is read there is a corner."""
    line, rim = edge.geometry, node.geometry.boundary
    if edge.traced or not node.box.grown(STACK * em).contains(edge.box) or not edge.box.overlap(node.box):
        return False
    is_fill = edge.stroke == node.fill and set(edge.ids) <= set(node.ids)
    is_outline = rim.intersection(line.buffer(SLACK)).length > rim.length / 2
    is_around = line.length > rim.length / 3 and edge.box.overlap(node.box) > node.box.area / 3
    return is_fill or is_outline or (is_around and not edge.heads and not line.intersects(node.geometry.buffer(-SLACK)))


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
