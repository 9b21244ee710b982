"""Where a new box goes between two others, and the room that must be made for it."""

from typing import NamedTuple

import numpy as np
import shapely

from scidiagedit.core.errors import ItemError
from scidiagedit.edits.parts import parts_of
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.groups import clusters
from scidiagedit.scene.objects import Edge, Label, Thing
from scidiagedit.scene.rims import SLACK
from scidiagedit.scene.scene import Scene

# Ems on each side of a new box: the least for an arrow, the most that is made, and the least if there is no arrow.
LEAST_GAP, WIDEST_GAP, UNJOINED_GAP = 2.0, 6.0, 0.5
# Where in the gap the figure may be parted, best first.
PARTINGS = (0.5, 0.35, 0.65, 0.2, 0.8, 0.08, 0.92)


class Slot(NamedTuple):
    centre: Point
    axis: int
    at: float
    room: float
    """By how much all that is past `at` has to shift. It is 0 if the gap has room."""


def slot_between(scene: Scene, one: Thing, other: Thing, box: Box) -> Slot:
    """For a box of that size."""
    gaps = [max(one.box[axis] - other.box[axis + 2], other.box[axis] - one.box[axis + 2]) for axis in (0, 1)]
    axis, gap, em = int(gaps[1] > gaps[0]), max(*gaps, 0), scene.em
    if max(gaps) < -em / 2:
        raise ItemError("the two overlap, so there is nothing between them. Use duplicate and connect.")
    near, far = sorted((one.box, other.box), key=lambda each: each[axis])
    start, size = near[axis + 2], box[axis + 2] - box[axis]
    is_in_line = min(near[3 - axis], far[3 - axis]) - max(near[1 - axis], far[1 - axis]) > em / 2
    links = [edge for edge, ends in scene.ends.items() if {end.target for end in ends} == {one, other}]
    # Its row is that of the neighbour whose middle the line keeps to, and else of the one that is more of its size.
    rows = [point[1 - axis] for edge in links for point in (edge.route[0], edge.route[-1])]

    def oddness(each: Box) -> tuple[int, float]:
        aside = min((abs(each.centre[1 - axis] - row) for row in rows), default=0)
        return round(aside / SLACK), abs(each[3 - axis] - each[1 - axis] - box[3 - axis] + box[1 - axis])

    across = (min(near, far, key=oddness) if is_in_line else Box.around([near.centre, far.centre])).centre[1 - axis]
    own = {one, other, *links, *(x for each in (one, other) for x in (*scene.ancestors(each), *scene.contents(each)))}
    others = [x for x in scene.things if x not in own and not scene.is_page(x)]

    def centre(along: float) -> Point:
        return (across, along) if axis else (along, across)

    def in_the_way(at: float) -> int:
        """Lines that the box would lie on, and shapes that the parting would cut."""
        strip = Box(0, 0, *((box.width, 6) if axis else (6, box.height))).centred_on(centre(at))
        lines = sum(x.geometry.intersects(shapely.box(*strip)) for x in others if isinstance(x, Edge))
        return 3 * lines + sum(x.box[axis] < at < x.box[axis + 2] for x in others if not isinstance(x, Edge))

    middle = shapely.box(*box.centred_on(centre(start + gap / 2)))
    is_free = not np.any([x.geometry.intersects(middle) for x in others])
    if is_free and gap >= size + 2 * em * (LEAST_GAP if links else UNJOINED_GAP):
        return Slot(centre(start + gap / 2), axis, start, 0)
    at = min((start + share * gap for share in PARTINGS), key=in_the_way)
    room = size + min(gap, WIDEST_GAP * em)
    if is_free and at == start + gap / 2:
        room = size + 2 * min(gap, WIDEST_GAP * em) - gap
    lane = Box(0, 0, *((box.width, gap) if axis else (gap, box.height))).centred_on(centre(start + gap / 2))
    # The rule between two cells stays with the first.
    is_crossed = any(isinstance(x, Edge) and x.geometry.intersects(shapely.box(*lane)) for x in others)
    return Slot(centre(at + room / 2 if is_crossed else start + (gap + room) / 2), axis, max(at, start + 2), room)


def lane_of(scene: Scene, one: Thing, other: Thing, axis: int) -> tuple[float, float] | None:
    """The span of their own panel or part of the figure, if others stand beside that and need no room."""
    frames = [x for x in scene.nodes if scene.is_frame(x) and x not in scene.parents]
    if frames[1:] and (panel := next((x for x in frames if {one, other} <= set(scene.contents(x))), None)):
        own, others = panel.box, [x.box for x in frames if x is not panel]
    elif (parts := sorted(parts_of(scene).values(), key=lambda part: one not in part)) and one in parts[0]:
        own, *others = (Box.union(x.box for x in part if not isinstance(x, Label)) for part in parts)
    else:
        return None
    is_beside = any(own[axis] < each[axis + 2] and each[axis] < own[axis + 2] for each in others)
    return (own[1 - axis], own[3 - axis]) if is_beside else None


def stacks_without(scene: Scene, one: Thing, other: Thing) -> dict[Thing, Box]:
    """Shapes that touch each other, as the cells of a vector do, each with the box of them all."""
    shapes = [x for x in scene.nodes if not (scene.is_frame(x) or scene.is_page(x) or x.form == "brace")]
    outlines = np.array([x.geometry for x in shapes], object)
    touching = shapely.STRtree(outlines).query(outlines, "dwithin", SLACK).T
    stacks = ([shapes[at] for at in group] for group in clusters(len(shapes), touching))
    return {
        x: Box.union(each.box for each in stack)
        for stack in stacks
        if stack[1:] and one not in stack and other not in stack
        for x in stack
    }
