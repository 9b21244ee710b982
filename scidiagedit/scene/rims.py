"""A shape whose outline is drawn as loose lines, or which has a lid, is one node."""

from collections.abc import Callable
from dataclasses import replace

import shapely

from scidiagedit.geometry.forms import Form, form_of
from scidiagedit.geometry.paths import area_of, as_points, hull_of
from scidiagedit.scene.objects import Edge, Node
from scidiagedit.scene.scene import Scene

# Pixels by which a reading may miss the ink of a thing.
SLACK = 4
# Ems from a shape to the last sheet of a stack.
STACK = 1.5


def with_rims(scene: Scene, is_wanted: Callable[[Form], bool]) -> Scene:
    """Only the shapes that then have a wanted form are put together."""
    nodes, edges = {x: x for x in scene.nodes}, list(scene.edges)
    for node in sorted((x for x in scene.nodes if is_solid(x, scene)), key=lambda x: -x.box.area):
        reach = node.box.grown(STACK * scene.em)
        rims = [x for x in edges if node in nodes and reach.contains(x.box) and _is_rim(x, node)]
        if not rims:
            continue
        hull = hull_of(shapely.get_coordinates([node.geometry, *(x.geometry for x in rims)]))
        area = area_of(shapely.get_coordinates(hull))
        near = (x for x in nodes if x is not node and x.box.overlap(reach))
        inner = [x for x in near if area.intersection(x.geometry).area > x.geometry.area / 3]
        # The rules of a grid also go round its other cells.
        if any(x.box.area > node.box.area / 2 for x in inner) or not is_wanted(form := form_of(area)):
            continue
        pen, outline = node if node.stroke else rims[0], as_points(shapely.get_coordinates(area)[:-1])
        ids = tuple(dict.fromkeys([*node.ids, *(name for x in rims for name in x.ids)]))
        form = form if form == "cylinder" else node.form
        nodes[node] = replace(node, outline=outline, form=form, stroke=pen.stroke, width=pen.width, ids=ids)
        edges = [x for x in edges if x not in rims]
        for lid in inner:
            if not (lid.stroke or scene.children(lid)) and area.boundary.distance(lid.geometry) < SLACK:
                del nodes[lid]
    if len(edges) == len(scene.edges):
        return scene
    return replace(scene, nodes=tuple(nodes.values()), edges=tuple(edges))


def with_lids(scene: Scene) -> Scene:
    """A cylinder's lid and hoops are its own, whether they are drawn as arcs or as flat shapes."""
    nodes, edges = {x: x for x in scene.nodes}, list(scene.edges)
    for node in (x for x in scene.nodes if x.form == "cylinder" or _has_a_lid(x, scene)):
        parts: list[Node | Edge] = [*(x for x in nodes if not scene.children(x)), *(x for x in edges if not x.heads)]
        flat = (x for x in parts if x.box.width > 0.9 * node.box.width and x.box.height < node.box.height / 2)
        lids = [x for x in flat if node.box.grown(SLACK).contains(x.box)]
        if lids and node in nodes:
            ids = tuple(dict.fromkeys(name for x in (node, *lids) for name in x.ids))
            nodes[node] = replace(node, form="cylinder", ids=ids)
            nodes = {x: whole for x, whole in nodes.items() if x not in lids}
            edges = [x for x in edges if x not in lids]
    is_same = len(nodes) + len(edges) == len(scene.nodes) + len(scene.edges)
    return scene if is_same else replace(scene, nodes=tuple(nodes.values()), edges=tuple(edges))


def _has_a_lid(node: Node, scene: Scene) -> bool:
    """A wide, flat cylinder has much the outline of a rounded box."""
    ellipses = (x for x in scene.children(node) if node.form == "rounded" and getattr(x, "form", "") == "ellipse")
    return any(max(abs(a - b) for a, b in zip(x.box[:3], node.box[:3], strict=True)) < SLACK / 2 for x in ellipses)


def is_solid(node: Node, scene: Scene) -> bool:
    """Whether it is vectors, and large enough to have parts."""
    return not node.traced and node.form != "brace" and min(node.box.width, node.box.height) >= scene.em


def _is_rim(edge: Edge, node: Node) -> bool:
    """Whether it is a sliver of its fill, its outline, or a sheet behind it. A head that is read there is a corner."""
    line, rim = edge.geometry, node.geometry.boundary
    if edge.traced or not edge.box.overlap(node.box):
        return False
    is_fill = edge.stroke == node.fill and set(edge.ids) <= set(node.ids)
    is_outline = rim.intersection(line.buffer(SLACK)).length > rim.length / 2
    is_around = line.length > rim.length / 3 and edge.box.overlap(node.box) > node.box.area / 3
    return is_fill or is_outline or (is_around and not edge.heads and not line.intersects(node.geometry.buffer(-SLACK)))
