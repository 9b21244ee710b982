"""Opening or closing a gap across a figure."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from fontTools.misc.transform import Identity

from scidiagedit.editors.sheet.arrows import joined
from scidiagedit.editors.sheet.labels import is_centred
from scidiagedit.editors.sheet.layout import arrange, shifting
from scidiagedit.editors.sheet.sheet import Sheet, Warp
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import Points, Vector, bounds
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.rims import SLACK
from scidiagedit.scene.scene import Scene


def make_room(
    sheet: Sheet, axis: int, at: float, amount: float, span: tuple[float, float] | None, stacks: Mapping[Thing, Box]
) -> None:
    """Shift what lies past `at`, and within `span` the other way. Frames, bars and lines that cross there stretch.

    The shapes of a stack go or stay together.
    """
    scene, survey, step = sheet.scene, sheet.survey, np.eye(2)[axis] * amount
    # A line that runs along there would be torn.
    if any(np.count_nonzero(np.abs(edge.points[:, axis] - at) < 1.5) > 1 for edge in scene.edges):
        at += 3
    low, high = span or (-math.inf, math.inf)
    stretched = [x for x in scene.nodes if low <= x.box.centre[1 - axis] <= high and _stretches(x, survey, axis, at)]
    low, high = (
        min([low, *(x.box[1 - axis] - 1 for x in stretched)]),
        max([high, *(x.box[3 - axis] + 1 for x in stretched)]),
    )

    def field(points: Points) -> Points:
        is_past = (points[:, axis] > at) & (low <= points[:, 1 - axis]) & (points[:, 1 - axis] <= high)
        return np.asarray(points + is_past[:, None] * step)

    if not span:
        sheet.set_canvas(Box(*(np.array(scene.canvas) + np.append((0, 0), step)).tolist()))
    boxes: dict[Thing, Box] = {x: bounds(field(np.array(x.box.corners))) for x in stretched}
    shifts: dict[Thing, Vector] = {}
    lines: dict[Thing, Warp] = {}
    for thing in (x for x in survey.things if x not in boxes and not scene.is_page(x)):
        # What does not stretch goes or stays whole, with all that is in it.
        around = (x for x in reversed(scene.ancestors(thing)) if not _stretches(x, survey, axis, at))
        holder = [x for x in [survey.details.get(thing)] if x and x not in boxes]
        whole = next((x for x in (*around, *holder) if not survey.sharers(x)), thing)
        place = stacks.get(whole, whole.box)
        goes = place.centre[axis] > at and low < place[3 - axis] and place[1 - axis] < high
        if isinstance(thing, Edge):
            across = thing.points[thing.points[:, axis] > at, 1 - axis]
            # One that leaves the span would be torn there, and follows what it joins instead.
            if len(set((low <= across) & (across <= high))) < 2:
                lines[thing] = field if whole is thing else shifting(step * goes)
            elif not any(joined(survey, thing)):
                lines[thing] = shifting(step * goes)
        elif _is_centred_on(thing, boxes, survey, axis):
            shifts[thing] = step / 2
        elif goes:
            shifts[thing] = step
    if span and stretched:
        shifts |= dict.fromkeys(_captions_in_line(scene, shifts, axis, max(x.box[axis + 2] for x in stretched)), step)
    sheet.refuse_pixels(*shifts, *boxes)
    ruled = [x for x in scene.nodes if survey.sharers(x)]
    taken = set(survey.parts(*(x for x in scene.things if x not in ruled))) - set(survey.parts(*ruled))
    _warp_loose(sheet, [name for name in survey.leaves if name not in taken], field)
    arrange(sheet, shifts, boxes, lines, field, done=ruled)


def _captions_in_line(scene: Scene, going: Mapping[Thing, Vector], axis: int, end: float) -> list[Label]:
    """The captions under other panels keep in line with one that a growing panel pushes."""
    joined = {x.target for ends in scene.ends.values() for x in ends}
    free = [x for x in scene.labels if x.box[axis] > end and x not in joined and x not in scene.lines_under]
    free = [x for x in free if all(map(scene.is_page, scene.ancestors(x)))]
    return [x for x in free if any(y in going and abs(x.box[axis] - y.box[axis]) < x.size / 2 for y in free)]


def _is_centred_on(thing: Thing, boxes: Mapping[Thing, Box], survey: Survey, axis: int) -> bool:
    """Whether it is the wording of one of them. Any other label is in the middle of a frame by chance."""
    box = survey.scene.parents.get(thing)
    if not (isinstance(thing, Label) and box and box in boxes and is_centred(thing, survey.scene, axis)):
        return False
    return not survey.scene.is_frame(box) or (survey.title(box) is thing and not survey.is_by_a_picture(thing))


def _stretches(node: Node, survey: Survey, axis: int, at: float) -> bool:
    """Whether it lies across that line, and spans things: a frame, a brace, a cell, or a long or much-joined bar."""
    scene, start, end = survey.scene, node.box[axis] + SLACK, node.box[axis + 2] - SLACK
    if not start < at < end or scene.is_page(node):
        return False
    met = (x.point[axis] for pair in scene.ends.values() for x in pair if x.target is node)
    is_joined_across = len({place > at for place in met if start < place < end}) == 2
    is_long = end - start > (scene.extent[axis + 2] - scene.extent[axis]) / 2
    return scene.is_frame(node) or node.form == "brace" or is_joined_across or is_long or bool(survey.sharers(node))


def _warp_loose(sheet: Sheet, names: Sequence[str], field: Warp) -> None:
    """The rules of a table, and whatever belongs to no object, go point by point."""
    for name in names:
        box = sheet.survey.boxes[name]
        shifts = field(np.array(box.corners)) - box.corners
        is_rigid = sheet.survey.leaves[name][0].tag in ("text", "image")
        if shifts.any(axis=1).all():
            sheet.transform([name], Identity.translate(*shifts[0]))
        elif shifts.any() and not is_rigid and not box.grown(2).contains(sheet.scene.canvas):
            sheet.warp(name, field)
