"""Untidiness that a reader would notice. `lint` reports it, and the score counts what is not the author's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import heading
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import BADGE, Scene

Kind = Literal["overflow", "overlap", "obscured", "collision", "run_through", "loose_arrow", "cut_off"]

# Ems by which a label must pass its box's outline. Less is a letter that touches it.
SPILL = 0.15
# Ems. A smaller shape behind a label is a marker, a rule or a part of an icon.
MIN_BOX = 1.0
# A label belongs to a shape that holds this share of it, or that it is centred on to within this share of the shape.
MOSTLY_INSIDE, CENTRED = 0.7, 0.12
# Ems. It also belongs to a box whose left edge it starts this near to.
INDENT = 1.5
# The share of the smaller of two labels, or of two shapes, that the other must cover.
OVERLAP, COLLISION = 0.25, 0.06
# Ems: how far a line must run inside a box that it does not join, and the shortest arrow that is meant to join things.
THROUGH, SHORTEST_ARROW = 1.0, 1.5
# More loose arrows than this are a vector field.
FIELD = 12


@dataclass(frozen=True)
class Fault:
    kind: Kind
    things: tuple[Thing, ...]
    """The one at fault comes first."""
    box: Box
    amount: float
    """1 is just enough to notice. Less is listed too, so that a figure that is nearly at fault excuses its like."""


def faults(scene: Scene) -> list[Fault]:
    finders = (overflows, _overlaps, _obscured, _collisions, _runs_through, loose_arrows, _cut_off)
    return [fault for find in finders for fault in find(scene)]


def overflows(scene: Scene) -> Iterator[Fault]:
    labels = [x for x in scene.labels if not x.main.angle % 90 and any(map(str.isalnum, x.glyphs))]
    nodes = sorted((node for node in scene.nodes if node.form != "brace"), key=lambda node: node.box.area)
    owners: dict[Label, Node] = {}
    for i, j in sorted(_touching(labels, nodes)):
        if labels[i] not in owners and _belongs(labels[i], nodes[j]):
            owners[labels[i]] = nodes[j]
    for label, node in owners.items():
        front = scene.parents.get(label, node)
        node = front if 0.95 < front.box.area / node.box.area < 1.05 else node  # the top card of a stack
        if not shapely.contains(node.geometry, label.geometry):
            middles = [(x, line.box.centre[1]) for line in label.lines for x in line.box[::2]]
            middles += [(line.box.centre[0], y) for line in label.lines for y in line.box[1::2]]
            beyond = float(shapely.distance(node.geometry, shapely.points(middles)).max())
            yield Fault("overflow", (label, node), label.box, 0.4 + 0.6 * beyond / (SPILL * label.size))


def loose_arrows(scene: Scene) -> list[Fault]:
    arrows = (edge for edge in scene.edges if edge.geometry.length > SHORTEST_ARROW * scene.em and not edge.block)
    loose = [
        Fault("loose_arrow", (edge,), Box(*end.point, *end.point).grown(scene.em), 1.0)
        for edge in arrows
        for end in scene.ends[edge]
        if end.headed and _is_nothing(end.target, edge, end.point)
        if not _is_axis(edge, scene) and not _meets_a_bus(edge, end.point, scene)
    ]
    return [] if len(loose) > max(FIELD, len(scene.edges) / 2) else loose


def _meets_a_bus(edge: Edge, tip: tuple[float, float], scene: Scene) -> bool:
    point, buses = shapely.Point(tip), (x for x in scene.edges if x is not edge and not x.heads)
    reaches = ((x.geometry, x.width + max(3, scene.em / 2)) for x in buses)
    return any(bus.distance(point) < reach < bus.boundary.distance(point) / 2 for bus, reach in reaches)


def _is_nothing(target: Thing | None, edge: Edge, tip: tuple[float, float]) -> bool:
    """A label that lies back along the arrow is its own."""
    if not isinstance(target, Label):
        return target is None
    route = edge.points if tip == edge.route[-1] else edge.points[::-1]
    is_behind = (np.subtract(target.box.corners, tip) @ heading(route, 5)).max() < 0
    return bool(is_behind and target.box.gap(Box(*tip, *tip)) > target.size)


def _is_axis(edge: Edge, scene: Scene) -> bool:
    """A straight arrow with ticks, or one from which another sets out squarely."""
    course = heading(edge.points, edge.geometry.length)
    touching = [
        x
        for x in scene.things
        if isinstance(x, Edge | Picture) and x is not edge and shapely.dwithin(x.geometry, edge.geometry, 3)
    ]
    square = [
        x for x in touching if isinstance(x, Picture) or abs(heading(x.points, x.geometry.length) @ course) < 0.05
    ]
    return np.abs(course).max() > 0.999 and (len(square) >= 3 or any(getattr(x, "heads", 0) for x in square))


def _touching(some: Sequence[Thing], others: Sequence[Thing]) -> list[list[int]]:
    if not some or not others:
        return []
    pairs: list[list[int]] = (
        shapely.STRtree([x.geometry for x in others]).query([x.geometry for x in some], "intersects").T.tolist()
    )
    return pairs


def _belongs(label: Label, node: Node) -> bool:
    box, ink = node.box, label.box
    if min(box.width, box.height) < MIN_BOX * label.size:
        return False
    dx, dy = (abs(own - its) for own, its in zip(ink.centre, box.centre, strict=True))
    if dx < CENTRED * box.width and dy < CENTRED * box.height + label.size / 4:
        return True
    flush_left = 0 < ink.x0 - box.x0 < min(INDENT * label.size, box.width / 4) and box.y0 < ink.y0 < ink.y1 < box.y1
    return node.form in ("rectangle", "rounded") and (flush_left or box.overlap(ink) >= MOSTLY_INSIDE * ink.area)


def _shared(one: Thing, other: Thing) -> tuple[Box, float]:
    both = shapely.intersection(one.geometry, other.geometry)
    return Box(*both.bounds), both.area / max(1.0, min(one.geometry.area, other.geometry.area))


def _overlaps(scene: Scene) -> Iterator[Fault]:
    for i, j in _touching(scene.labels, scene.labels):
        if i > j:
            box, share = _shared(scene.labels[i], scene.labels[j])
            yield Fault("overlap", (scene.labels[i], scene.labels[j]), box, 0.4 + 0.6 * share / OVERLAP)


def _obscured(scene: Scene) -> Iterator[Fault]:
    for label in scene.labels:
        # Pixels do not tell a letter from a line through it, so nothing is known against a label that OCR read.
        if amount := max(line.obscured if line.live else 0.9 for line in label.lines):
            yield Fault("obscured", (label,), label.box, amount)


def _collisions(scene: Scene) -> Iterator[Fault]:
    # A patch in the colour of the ground, as behind a title, is no shape.
    shapes: list[Thing] = [
        x for x in scene.nodes if x.form != "brace" and not scene.is_page(x) and (x.stroke or x.filled)
    ]
    shapes += [x for x in scene.pictures if x.pictorial]
    for i, j in _touching(shapes, shapes):
        small, large = shapes[i], shapes[j]
        if (small.box.area, i) < (large.box.area, j):
            box, share = _shared(small, large)
            # A shape may lie within a frame, but not on a box's words.
            is_nested = share > 0.5 and not any(
                x.box.overlap(small.box) > 0.2 * x.box.area for x in scene.captions(large)
            )
            yield Fault("collision", (small, large), box, 0.4 + 0.6 * (1 - share if is_nested else share) / COLLISION)


def _runs_through(scene: Scene) -> Iterator[Fault]:
    boxes = [x for x in scene.nodes if scene.captions(x) and not scene.is_frame(x)]
    for i, j in _touching(scene.edges, boxes):
        edge, node = scene.edges[i], boxes[j]
        # A gate is centred on its wire, and hides it. So is a badge on its arrow.
        is_badge = node.box.width < BADGE * scene.em
        is_gate = (is_badge or not edge.heads) and edge.geometry.distance(shapely.Point(node.box.centre)) < 2
        if not is_gate and not shapely.dwithin(node.geometry, shapely.MultiPoint(edge.points[[0, -1]]), 3):
            inside = shapely.intersection(edge.geometry, node.geometry.buffer(-3))
            box = Box(*inside.bounds).grown(3) if inside.length else node.box
            yield Fault("run_through", (edge, node), box, 0.4 + 0.6 * inside.length / (THROUGH * scene.em))


def _cut_off(scene: Scene) -> Iterator[Fault]:
    for label in scene.labels:
        if not scene.canvas.grown(-3).contains(label.box):
            is_cut = not scene.canvas.grown(-0.5).contains(label.box) and any(line.cut_off for line in label.lines)
            yield Fault("cut_off", (label,), label.box, 1.0 if is_cut else 0.5)
