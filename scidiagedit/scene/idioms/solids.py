"""Shapes that are drawn as several faces: a stack of cards, a cuboid and a cylinder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.forms import Form, form_of
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import area_of, as_points, hull_of, overlap_share
from scidiagedit.scene.nodes import SNAP
from scidiagedit.scene.objects import Edge, Node
from scidiagedit.scene.sampling import Surroundings
from scidiagedit.scene.scene import Scene

# The least share of a card that the next one covers.
COVERED = 0.4
# The share of its outline by which more of the front card shows than of the last.
MORE_IN_VIEW = 0.1


def with_stacks(scene: Scene) -> Scene:
    cards = [x for x in scene.nodes if _is_a_face(x)]
    areas = [x.geometry for x in cards]
    pairs = shapely.STRtree(areas).query(areas, "overlaps").T.tolist() if cards else []
    for group in clusters(len(cards), [(i, j) for i, j in pairs if _is_next_card(cards[i], cards[j])]):
        stack = sorted((cards[at] for at in group), key=lambda x: x.box.centre)
        if stack[1:] and (front := _front(stack, scene)):
            pile = shapely.union_all([x.geometry for x in stack])
            area = area_of(shapely.get_coordinates(shapely.get_exterior_ring(pile)))
            scene = _with_solid(scene, [front, *(x for x in stack if x is not front)], front.form, area)
    return scene


def with_cuboids(scene: Scene) -> Scene:
    for faces in list(_corners_of_three(scene)):
        hull = shapely.GeometryCollection([x.geometry for x in faces]).convex_hull
        is_whole = abs(sum(x.geometry.area for x in faces) / hull.area - 1) < 0.05
        if is_whole and len(_corners(hull)) == 6 and set(faces) <= set(scene.nodes):
            scene = _with_solid(
                scene, sorted(faces, key=lambda x: (x.form != "rectangle", -x.box.area)), "cuboid", hull
            )
    return scene


def with_cylinders(scene: Scene) -> Scene:
    """A flat ellipse, and whatever is as wide and hangs from it. Its body may show only by its two sides."""
    shapes = [x for x in scene.nodes if not x.facets and x.form != "brace"]
    for lid in [x for x in shapes if x.form == "ellipse" and x.box.width > 1.8 * x.box.height]:
        tips = shapely.points([(x, lid.box.centre[1]) for x in lid.box[::2]])
        sides = [
            x
            for x in scene.edges
            if not x.heads and x.box.width < 2 * SNAP and shapely.dwithin(x.geometry, tips, SNAP).any()
        ]
        slack = SNAP * (1 + lid.traced)
        column = [x for x in shapes if x in scene.nodes and np.abs(np.subtract(x.box, lid.box)[::2]).max() < slack]
        faces = [lid]
        for _ in range(2):
            box = Box.union([*(x.box for x in faces), *(x.box for x in sides if sides[1:])])
            faces = [x for x in column if x.box.overlap(box) > 0.2 * lid.box.area and x.box.y0 > lid.box.y0 - SNAP]
            faces = faces or [lid]
        hull = area_of(shapely.get_coordinates(hull_of(shapely.get_coordinates([x.geometry for x in faces]))))
        if faces[1:] and lid in faces and form_of(hull) == "cylinder":
            scene = _with_solid(scene, sorted(faces, key=lambda x: -x.box.area), "cylinder", hull)
    return scene


def _is_a_face(node: Node) -> bool:
    return not (node.traced or node.facets) and node.form != "brace"


def _is_next_card(one: Node, other: Node) -> bool:
    is_as_large = np.abs(np.subtract(one.box, other.box)[:2] - np.subtract(one.box, other.box)[2:]).max() < SNAP
    return bool(is_as_large and one.form == other.form and one.box.overlap(other.box) > COVERED * one.box.area)


def _front(stack: Sequence[Node], scene: Scene) -> Node | None:
    """None unless the cards lie in one line, each hiding the next, and only the front one is written on."""
    steps = np.diff([x.box.centre for x in stack], axis=0)
    shown = {x: Surroundings(scene.picture, area_of(x.outline), x.width).shown for x in (stack[0], stack[-1])}
    back, front = sorted(shown, key=shown.__getitem__)
    held = (x for card in stack for x in scene.children(card))
    is_stack = np.ptp(steps, axis=0).max() < 2 * SNAP and shown[front] > shown[back] + MORE_IN_VIEW
    return front if is_stack and all(front.box.holds(x.box.centre) for x in held) else None


def _corners(area: shapely.Geometry) -> np.ndarray:
    return shapely.get_coordinates(shapely.simplify(area, 1))[:-1]


def _corners_of_three(scene: Scene) -> Iterator[tuple[Node, ...]]:
    """Three four-sided shapes that meet in a corner, of which two or more are slanted."""
    faces = [x for x in scene.nodes if _is_a_face(x) and x.form in ("rectangle", "parallelogram", "diamond")]
    slanted = [x for x in faces if x.form != "rectangle"]
    corners = {x: shapely.MultiPoint(_corners(x.geometry)) for x in faces} if slanted[1:] else {}
    tree = shapely.STRtree(list(corners.values()))
    for corner in (corner for x in slanted if corners for corner in corners[x].geoms):
        meeting = [faces[at] for at in sorted(tree.query(corner, "dwithin", SNAP))]
        yield from (each for each in combinations(meeting[:5], 3) if sum(x in slanted for x in each) > 1)


def _with_solid(scene: Scene, faces: Sequence[Node], form: Form, area: BaseGeometry) -> Scene:
    """The first face speaks for it. An outline that is drawn apart from the faces is its own."""
    seams = shapely.union_all([x.boundary.buffer(SNAP) for x in (area, *(face.geometry for face in faces))])
    rims: list[Node | Edge] = [x for x in scene.edges if not x.heads and seams.contains(x.geometry)]
    rims += (
        x
        for x in scene.nodes
        if x not in faces and x.box.overlap(faces[0].box) and overlap_share(x.geometry, area) > 0.95
    )
    pen = next((x for x in (*faces, *rims) if x.stroke), faces[0])
    solid = replace(
        faces[0],
        outline=as_points(_corners(area)),
        form=form,
        filled=any(x.filled for x in faces),
        stroke=pen.stroke,
        width=pen.width,
        ids=tuple(name for x in (*faces, *rims) for name in x.ids),
        facets=tuple(x.fill for x in faces[1:]) * (form != "cylinder" or all(x.form == form for x in faces)),
    )
    nodes = (solid if x is faces[0] else x for x in scene.nodes if x not in (*faces[1:], *rims))
    return replace(scene, nodes=tuple(nodes), edges=tuple(x for x in scene.edges if x not in rims))
