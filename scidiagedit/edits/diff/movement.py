"""Changes of place and size."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from scidiagedit.edits.diff.changes import Change, EditType, Instance
from scidiagedit.edits.diff.grouping import grouped
from scidiagedit.edits.diff.look import within
from scidiagedit.edits.diff.matches import Match, displacement
from scidiagedit.edits.diff.residue import Shift, Side
from scidiagedit.edits.diff.wording import ink_of
from scidiagedit.geometry.box import Point
from scidiagedit.scene.elements import Label

# A smaller move, in ems and in pixels, is a nudge that nobody would ask for.
MIN_MOVE_EMS, MIN_MOVE = 0.45, 13
# Ems. Text that changes size pushes its neighbours along by up to this.
REFLOW = 2
# This many labels that move together are a change of layout.
MIN_BLOCK = 4
# With more separate moves than this the figure was rearranged, and a list of them would not be an instruction.
MAX_MOVES = 7
MIN_RESIZE, MIN_RESIZE_PIXELS = 1.12, 10


def label_shifts(matches: Sequence[Match]) -> list[Shift]:
    """The offsets by which labels have moved, the commonest first."""
    offsets = [(match, _centre_offset(match)) for match in matches]
    groups = _together([(match, offset) for match, offset in offsets if math.hypot(*offset) >= 2], lambda _: 2.5)
    return [
        Shift((round(offset[0]), round(offset[1])), tuple(old.box for old, _ in group)) for group, offset in groups[:24]
    ]


def moves(matches: Sequence[Match], before: Side, after: Side, *, makes_room: bool) -> list[Change]:
    offsets = [(match, displacement(match[0].box, match[1].box)) for match in matches]
    clear = {match for match, offset in offsets if math.hypot(*offset) >= _least_move(*match)}
    # A label that only just misses the threshold has still moved, if it goes with one that meets it.
    moved = [(match, offset) for match, offset in offsets if math.hypot(*offset) >= 0.7 * _least_move(*match)]
    changes: list[Change] = []
    for group, offset in _together(moved, lambda size: 5 + 0.15 * size):
        if clear.isdisjoint(group):
            continue
        instances = [Instance(before.thing(old), after.thing(new)) for old, new in group]
        is_block = len(group) >= MIN_BLOCK - makes_room and len({old.text for old, _ in group}) > 1
        weight = sum(ink_of(old) for old, _ in group) / (len(group) if is_block else 1)
        follows = any(change.type == "layout" and _is_part_of(offset, change.amount) for change in changes)
        kind: EditType = "layout" if is_block or follows else "move"
        changes.append(Change(kind, "position", instances, amount=offset, weight=weight))
    if len(changes) <= MAX_MOVES:
        return changes
    instances = [instance for change in changes for instance in change.instances]
    return [Change("layout", "unknown", instances, weight=sum(change.weight for change in changes))]


def resizes(nodes: Sequence[Instance], before: Side, after: Side, edits: Sequence[Change]) -> Iterator[Change]:
    """Cells that changed size. One that follows its label, or gives way to a neighbour, is part of that edit."""
    groups: dict[tuple[int, int], list[tuple[Instance, Point, int]]] = {}
    for node in nodes:
        if not (node.before and node.before.cell and node.after and node.after.cell):
            continue
        old, new = node.before.cell, node.after.cell
        ratios = _ratio(old.box.width, new.box.width), _ratio(old.box.height, new.box.height)
        if old.kind != new.kind or max(abs(old.box.width - new.box.width), abs(old.box.height - new.box.height)) < 3:
            continue
        cause = next((edit for edit in edits if _causes(edit, node, ratios)), None)
        if ratios == (1, 1) and cause is None:
            continue
        taken = len(before.take(old.on_rim(before.left))) + len(after.take(new.on_rim(after.left)))
        if cause:
            cause.companions.append(node)
            cause.weight += taken
        elif taken:
            signs = int(np.sign(ratios[0] - 1)), int(np.sign(ratios[1] - 1))
            groups.setdefault(signs, []).append((node, ratios, taken))
    for members in groups.values():
        wider, taller = np.median([ratios for _, ratios, _ in members], axis=0)
        instances, weight = [node for node, _, _ in members], sum(taken for _, _, taken in members)
        yield Change("layout", "size", instances, amount=(float(wider), float(taller)), weight=weight)


def carry_cells(changes: Sequence[Change], before: Side, after: Side) -> None:
    """The outlines of cells that moved or changed size are accounted for by those changes."""
    for change in changes:
        for instance in change.instances:
            for side, thing in ((before, instance.before), (after, instance.after)):
                if thing and thing.cell:
                    change.weight += len(side.take(within(side.left, [thing.cell.box.grown(5)])))


def _least_move(old: Label, new: Label) -> float:
    is_resized = old.live and new.live and abs(new.size / old.size - 1) > 0.05
    return max(MIN_MOVE, (REFLOW if is_resized else MIN_MOVE_EMS) * old.size)


def _is_part_of(offset: Point, whole: Point) -> bool:
    """Whether `offset` goes some of the way of `whole`, as what is centred in a widened part does."""
    length = math.hypot(*whole)
    return math.hypot(*offset) + math.dist(offset, whole) < 1.02 * length


def _ratio(old: float, new: float) -> float:
    is_clear = max(new / old, old / new) >= MIN_RESIZE and abs(new - old) >= MIN_RESIZE_PIXELS
    return new / old if is_clear else 1.0


def _causes(edit: Change, node: Instance, ratios: Point) -> bool:
    for instance in edit.instances:
        for edited in instance.things:
            if edit.aspect == "wording" and any(edited.label == thing.label for thing in node.things):
                return min(ratios) >= 1
            if edit.aspect == "label" and any(thing.box.gap(edited.box) < 8 for thing in node.things):
                return True
    return False


def _centre_offset(match: Match) -> Point:
    (x0, y0), (x1, y1) = match[0].box.centre, match[1].box.centre
    return x1 - x0, y1 - y0


def _together(
    offsets: Sequence[tuple[Match, Point]], tolerance: Callable[[float], float]
) -> list[tuple[list[Match], Point]]:
    """Labels grouped by their offset, the largest group first. `tolerance` is a function of the offset's size."""
    groups = grouped(offsets, lambda a, b: math.dist(a[1], b[1]) <= tolerance(math.hypot(*b[1])))
    middles = (np.median([offset for _, offset in group], axis=0) for group in groups)
    found = [([m for m, _ in group], (float(x), float(y))) for group, (x, y) in zip(groups, middles, strict=True)]
    return sorted(found, key=lambda group: -len(group[0]))
