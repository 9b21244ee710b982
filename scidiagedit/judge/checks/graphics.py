"""The tests of shapes, lines and colours."""

import math

import numpy as np

from scidiagedit.benchmark import checks
from scidiagedit.edits.diff import strokes
from scidiagedit.edits.diff.look import Points, bounds, pieces, within
from scidiagedit.edits.diff.matches import displacement
from scidiagedit.edits.diff.residue import concatenate, near
from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.judge.checks.inspection import Inspection, as_points
from scidiagedit.judge.checks.labels import is_new_colour
from scidiagedit.judge.checks.layout import Layout
from scidiagedit.judge.checks.locate import AFTER, BEFORE
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import VISIBLE, Picture, commonest, contrast

# Fewer points of new ink are a speck.
MIN_DRAWN = 4
# Ink is gone when no more than this share of it is left: some of it lies on lines that stay.
MAX_LEFT = 0.35
PLAINLY_THICKER = 1.25
# Out of 255.
SAME_FILL = 3
# Pixels by which a new line may stop short of what it joins.
END_SLACK = 24
# Pixels for which it may be lost in what it crosses, if that is no more than a third of its way.
CROSSING = 100


def filled(test: checks.Filled, seen: Inspection) -> bool:
    if test.mark is not None:
        label = seen.found(test.mark)
        if label is None or not is_new_colour(label.main.background, test.old, test.new):
            return False
        return not _is_patched(test, test.mark, label, seen)
    places = (
        layout.places(box) for layout, box in zip(seen.layouts, (test.region.before, test.region.after), strict=True)
    )
    areas = [seen.scene.picture[place.pixels()] for options in places for place in options]
    fills = [commonest(area) for area in areas if area.size]
    is_left = bool(fills) and colours.distance(fills[0], test.old) < 1.5
    return seen.is_the_figure and not is_left and any(is_new_colour(fill, test.old, test.new) for fill in fills)


def _is_patched(test: checks.Filled, mark: int, label: Label, seen: Inspection) -> bool:
    """Whether much of the old fill is left around a label that has the new one behind it."""
    (own, layout), (_, target) = seen.versions(mark)
    place = layout.to_output.box(test.region.before)
    place = place.shifted(*displacement(layout.to_output.box(own.box), label.box))
    was, wanted, got = (
        _share_of(test.old, view.picture[view.frame.box(box).pixels()])
        for view, box in (
            (layout.reference, test.region.before),
            (target.reference, test.region.after),
            (layout.output, place),
        )
    )
    return got > wanted + MAX_LEFT * (was - wanted) and was > 2 * wanted


def _share_of(colour: Colour, pixels: Picture) -> float:
    return float((contrast(pixels[::2, ::2], colour) <= SAME_FILL).mean()) if pixels.size else 0.0


def stroked(test: checks.Stroked, seen: Inspection) -> bool:
    for layout, points in seen.traces(test.trace):
        side = layout.sides[1]
        for offset in layout.offsets(points):
            there = (points + offset).clip(0, np.array(side.inked.shape[::-1]) - 1)
            shown, strengths = strokes.ink_colours(side.look.picture, side.inked, there, 3)
            if (strengths > VISIBLE).mean() < 0.7:
                continue
            if test.old == test.new:
                ratio = strokes.width(side.inked, there) / _own_width(test, seen, layout)
                # The instruction says only "thicker" or "thinner", so any plain change that way will do.
                needed = min(0.4 * abs(math.log(test.ratio)), math.log(PLAINLY_THICKER))
                if math.log(ratio) * math.copysign(1, test.ratio - 1) >= needed:
                    return True
                continue
            behind = commonest(side.ground[there[:, 1], there[:, 0]])
            # The commonest colour is that of most of the line, so half of a line does not pass for all of it.
            colour = strokes.unblended(commonest(shown[strengths > VISIBLE]), behind, {test.old, test.new})
            if is_new_colour(colour, test.old, test.new):
                return True
    return False


def linked(test: checks.Linked, seen: Inspection) -> bool:
    layout = seen.layouts[BEFORE]
    starts, ends = ([layout.output.frame.box(box) for box in seen.places(end)] for end in (test.start, test.end))
    shortest = min(start.gap(end) for start in starts for end in ends)

    def joins(piece: Points) -> bool:
        box = bounds(piece)
        return _reaches(piece, starts) and _reaches(piece, ends) and math.hypot(box.width, box.height) >= shortest / 2

    lines = list(filter(joins, seen.new_ink))
    if not lines:
        # A line that crosses labels and other lines comes in parts. Its head is on the last one.
        broken = concatenate(filter(joins, pieces(seen.new_points, round(min(CROSSING, shortest / 3)) + 1)))
        lines = [part for part in seen.new_ink if _reaches(part, ends) and near(part[:1], broken, 1).any()]
    return any(not test.directed or _points_at(line, ends, starts, seen) for line in lines)


def _points_at(piece: Points, ends: list[Box], starts: list[Box], seen: Inspection) -> bool:
    """Whether new ink has a head at `ends`. Ink that cannot be read as one line gets the benefit of the doubt."""
    layout = seen.layouts[BEFORE]
    tips = (tip for line in seen.scene.connectors for tip in line.tips)
    drawn_tips = layout.output.frame.points(np.array(list(tips), np.intp).reshape(-1, 2))
    if _reaches(drawn_tips[near(drawn_tips, piece, END_SLACK)], ends):
        return True
    points = layout.output.look.edge_points()
    points = points[near(points, piece, 3)]
    line = strokes.trace(points, layout.sides[1].inked)
    return line is None or line.heads == 2 or (line.heads == 1 and _gap(line.end, ends) <= _gap(line.end, starts))


def drawn(test: checks.Drawn, seen: Inspection) -> bool:
    layout = seen.layouts[BEFORE]
    own = layout.reference.frame.box(test.where.region.before)
    span = math.hypot(own.width, own.height)
    for piece in seen.new_ink:
        # Neighbouring new things run together, so the part of the ink in the author's place counts too.
        for part in (piece, piece[within(piece, [own.grown(8)])]):
            box = bounds(part) if len(part) >= MIN_DRAWN else None
            is_sized = box and 0.4 <= math.hypot(box.width, box.height) / span <= 3
            if box and is_sized and seen.is_at(layout.output.frame.inverse.box(box), test.where):
                return True
    return False


def erased(test: checks.Erased, seen: Inspection) -> bool:
    layout, target = seen.layouts[BEFORE], seen.layouts[AFTER].reference
    own, points = layout.reference.look, layout.reference.frame.points(as_points(test.points))
    # The pale side of a line is found on blank paper too.
    in_target = target.frame.points(seen.landmarks.to_target.points(as_points(test.points)))
    telling = ~own.found_in(target.look, points, in_target)
    points = points[telling] if telling.any() else points

    def left(offset: tuple[int, int]) -> float:
        # Ink has not shifted to a place where the input has the like of it already.
        was_there = own.found_in(own, points, points + offset) & any(offset)
        return float((layout.shows(points, offset) & ~was_there).mean())

    return seen.is_the_figure and max(map(left, layout.offsets(points))) <= MAX_LEFT


def _own_width(test: checks.Stroked, seen: Inspection, shown_in: Layout) -> float:
    """The lines' width in the input, at the scale of `shown_in`."""
    layout, points = next(seen.traces(test.trace))
    return strokes.width(layout.sides[0].inked, points) * shown_in.output.frame.scale / layout.output.frame.scale


def _reaches(points: Points, boxes: list[Box]) -> bool:
    return bool(within(points, (box.grown(END_SLACK) for box in boxes)).any())


def _gap(point: tuple[float, float], boxes: list[Box]) -> float:
    return min(box.gap(Box(*point, *point)) for box in boxes)
