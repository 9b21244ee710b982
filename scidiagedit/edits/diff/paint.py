"""Changes of fill, and of the colour and weight of lines that stay where they were."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from scidiagedit.edits.diff import strokes
from scidiagedit.edits.diff.changes import Change, Instance, Thing
from scidiagedit.edits.diff.grouping import grouped
from scidiagedit.edits.diff.look import Points, bounds, pieces, thinned, within
from scidiagedit.edits.diff.matches import displacement
from scidiagedit.edits.diff.residue import MIN_PIECE, Side, concatenate
from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.ink import VISIBLE, Mask, as_colour

# In CIE76: the smallest changes that read as meant. A colour profile alone shifts a strong fill by up to about 5.
FILL, PALE_FILL = 7, 3
# The lightness above which a colour profile hardly shifts a fill.
PALE = 93
LINE = 22
# A line is thicker or thinner from this ratio.
WIDTH = 1.7
# A line has stayed in place if the other figure has ink under this much of it.
IN_PLACE = 0.85
# Pixels. An arrowhead grows with its line.
HEAD = 40
# Pixels. Over a shorter stretch, two different lines can lie on each other by chance.
MIN_SPAN = 36
# More new colours than this, on things that have no label, are a new picture.
MAX_UNNAMED = 4


def fill_changes(nodes: Sequence[Instance], before: Side, after: Side) -> Iterator[Change]:
    filled = [(node, _fill(node.before), _fill(node.after)) for node in nodes if node.before and node.after]
    changed = [(node, old, new) for node, old, new in filled if _is_refilled(node, old, new)]
    for group in grouped(changed, lambda a, b: colours.distance(a[1], b[1]) + colours.distance(a[2], b[2]) < FILL):
        _, old, new = group[0]
        instances = [node for node, _, _ in group]
        change = Change("restyle", "fill", instances, colours=(old, new))
        peers = sum(colours.distance(fill, old) < PALE_FILL for _, fill, _ in filled)
        change.everywhere = len(group) == peers > 1 and colours.family(old) != "white"
        for node in instances:
            change.weight += sum(thing.box.width + thing.box.height for thing in node.things) * 4
        yield change


def absorb_fill_edges(fills: Sequence[Change], before: Side, after: Side) -> None:
    """A new fill alters every edge that touches it."""
    for change in fills:
        for side, boxes in ((before, change.boxes("before")), (after, change.boxes("after"))):
            other = after if side is before else before
            inside = within(side.left, (box.grown(6) for box in boxes))
            side.tinted = side.tinted[~within(side.tinted, (box.grown(6) for box in boxes))]
            side.take(inside & (_has_ink(side.left, other) | ~_has_ink(side.left, side) | _on_rims(side, change)))


def stroke_changes(nodes: Sequence[Instance], before: Side, after: Side) -> Iterator[Change]:
    found = list(_restyled(nodes, before, after))
    for group in grouped(found, lambda a, b: _same_restyle(a[0], b[0]) and _weight(a[1]) == _weight(b[1])):
        instances = _joined([instance for instance, _ in group])
        old, new = _colours(instances[0])
        ratio = float(np.median([ratio for _, ratio in group]))
        ratio = ratio if _weight(ratio) else 1.0
        weight = sum(len(thing.points) for each in instances for thing in each.things if thing.points is not None)
        if colours.distance(old, new) < LINE:
            yield Change("restyle", "stroke_width", instances, amount=(ratio, ratio), weight=weight)
        else:
            everywhere = not _remains(old, before) and colours.family(old) != "black"
            yield Change("restyle", "stroke", instances, (old, new), (ratio, ratio), everywhere, weight=weight)


def nameable(restyles: Sequence[Change]) -> list[Change]:
    """Restyles, with those that a sentence could not point at made `unknown`."""
    unnamed = [change for change in restyles if not change.labels("before")]

    def is_vague(change: Change) -> bool:
        things = (each.things[0] for each in change.instances)
        is_shapeless = not change.everywhere and not all(x.label or x.cell or x.stroke for x in things)
        return is_shapeless or (change in unnamed and len(unnamed) > MAX_UNNAMED)

    return [replace(change, aspect="unknown") if is_vague(change) else change for change in restyles]


def _weight(ratio: float) -> int:
    """1 for thicker, -1 for thinner, and 0 for about the same."""
    return (ratio >= WIDTH) - (ratio <= 1 / WIDTH)


def _fill(thing: Thing) -> Colour:
    return thing.cell.fill if thing.cell else thing.label.main.background if thing.label else (255, 255, 255)


def _is_refilled(node: Instance, old: Colour, new: Colour) -> bool:
    if not all(thing.cell for thing in node.things):
        return False
    is_pale = min(colours.lab(old)[0], colours.lab(new)[0]) > PALE
    is_same_name = colours.family(old) == colours.family(new)
    return colours.distance(old, new) > (FILL if is_same_name and not is_pale else PALE_FILL)


def _has_ink(points: Points, side: Side) -> Mask:
    return strokes.ink_colours(side.look.picture, side.inked, points, 3)[1] > VISIBLE


def _on_rims(side: Side, change: Change) -> Mask:
    rims = [thing.cell.on_rim(side.left) for each in change.instances for thing in each.things if thing.cell]
    return np.asarray(np.any(rims, axis=0))


def _restyled(nodes: Sequence[Instance], before: Side, after: Side) -> Iterator[tuple[Instance, float]]:
    """Outlines first, then other lines, each with the ratio of its new width to its old."""
    for node in nodes:
        old, new = node.before, node.after
        if not (old and old.cell and new and new.cell):
            continue
        # A thicker outline may stay within the slack of the old one, but it leaves less room inside.
        room = abs(old.cell.box.width - new.cell.box.width), abs(old.cell.box.height - new.cell.box.height)
        share = max(before.rim_share(old.cell, or_tinted=True), after.rim_share(new.cell, or_tinted=True))
        if share < 0.6 and not 4 <= min(room) <= max(room) <= 12:
            continue
        rims = [side.points[cell.on_rim(side.points)] for side, cell in ((before, old.cell), (after, new.cell))]
        if min(map(len, rims)) >= MIN_PIECE and (found := _compare(rims[0], rims[1], before, after, node)):
            yield found
    for piece in pieces(concatenate([before.left, after.left, before.tinted, after.tinted]), 5):
        sample, box = thinned(piece, 3), bounds(piece)
        if len(piece) < 4 * MIN_PIECE or max(box.width, box.height) < MIN_SPAN or _is_in_shifted_part(box, nodes):
            continue
        if min(_has_ink(sample, side).mean() for side in (before, after)) >= IN_PLACE:
            for part in _by_colour(np.unique(piece, axis=0), after):
                if found := _compare(part, part, before, after, None):
                    yield found


def _is_in_shifted_part(box: Box, nodes: Sequence[Instance]) -> bool:
    """Where everything has shifted, ink under ink is not the same line."""
    named = (node for node in nodes if node.things[0].label)
    nearest = sorted(named, key=lambda node: node.things[0].box.gap(box))[:3]
    return bool(nearest) and all(math.hypot(*displacement(*(t.box for t in node.things))) > 6 for node in nearest)


def _joined(instances: Sequence[Instance]) -> list[Instance]:
    """A straight line that labels and crossings cut into stretches is one line."""
    joined = []
    for group in grouped(instances, _are_in_line):
        strokes_of = [each.things[0].stroke for each in group]
        ends = [end for stroke in strokes_of if stroke for end in (stroke.start, stroke.end)]
        if len(group) == 1 or strokes_of[0] is None:
            joined += group
            continue
        start, end = max(combinations(ends, 2), key=lambda pair: math.dist(*pair))
        line = replace(strokes_of[0], start=start, end=end, heads=0, straight=True)
        things = []
        for side in (0, 1):
            points = concatenate(p for each in group if (p := each.things[side].points) is not None)
            things.append(replace(group[0].things[side], box=bounds(points), stroke=line, points=points))
        joined.append(Instance(*things))
    return joined


def _are_in_line(a: Instance, b: Instance) -> bool:
    first, second = a.things[0], b.things[0]
    both = Box.union((first.box, second.box))
    is_thin = min(both.width, both.height) < HEAD and first.box.gap(second.box) < HEAD
    return is_thin and not any(thing.stroke is None for thing in (first, second))


def _by_colour(points: Points, side: Side) -> list[Points]:
    """Lines that cross are one piece of ink, though each may have a colour of its own."""
    shown, _ = strokes.ink_colours(side.look.picture, side.inked, points, 3)
    shades, shade_of = np.unique(shown // 16 * 16 + 8, axis=0, return_inverse=True)
    names = np.array([colours.family(as_colour(shade)).replace("black", "grey") for shade in shades])[shade_of]
    parts = [points[names == name] for name in np.unique(names)]
    large = [part for part in parts if len(part) > max(4 * MIN_PIECE, 0.2 * len(points))]
    return large if len(large) > 1 else [points]


def _compare(
    old_points: Points, new_points: Points, before: Side, after: Side, node: Instance | None
) -> tuple[Instance, float] | None:
    old, new = before.line_colour(old_points), after.line_colour(new_points)
    ratio = strokes.width(after.inked, new_points) / strokes.width(before.inked, old_points)
    both_grey = {colours.family(old), colours.family(new)} <= {"black", "grey"}
    is_hairline = min(strokes.width(before.inked, old_points), strokes.width(after.inked, new_points)) < 2.2
    if both_grey and is_hairline:
        new = old
    if colours.distance(old, new) < LINE and not _weight(ratio):
        return None
    things = []
    for side, points, colour, named in (
        (before, old_points, old, node and node.before),
        (after, new_points, new, node and node.after),
    ):
        stroke = None if named else strokes.trace(points, side.inked)
        side.take_near(points, 2 + strokes.width(side.inked, points))
        if stroke:
            side.take_near(np.array([stroke.start, stroke.end], np.intp), HEAD)
        label, cell = (named.label, named.cell) if named else (None, None)
        things.append(Thing(bounds(points), label, cell, stroke, points, colour))
    return Instance(*things), ratio


def _colours(instance: Instance) -> tuple[Colour, Colour]:
    old, new = (thing.colour or (0, 0, 0) for thing in instance.things)
    return old, new


def _same_restyle(a: Instance, b: Instance) -> bool:
    return all(colours.distance(x, y) < LINE for x, y in zip(_colours(a), _colours(b), strict=True))


def _remains(colour: Colour, side: Side) -> bool:
    """Whether lines of this colour are among those that did not change."""
    kept = thinned(side.points[side.kept], 4)
    seen, strengths = strokes.ink_colours(side.look.picture, side.inked, kept, 1)
    alike = np.abs(seen.astype(int) - colour).max(axis=1, initial=0) < VISIBLE
    return int((alike & (strengths > VISIBLE)).sum()) > MIN_PIECE
