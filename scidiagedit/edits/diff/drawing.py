"""Shapes that come or go, and whatever is left that no instruction could ask for."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from scidiagedit.edits.diff import strokes
from scidiagedit.edits.diff.cells import Cell
from scidiagedit.edits.diff.changes import Change, EditType, Instance, Thing
from scidiagedit.edits.diff.grouping import grouped
from scidiagedit.edits.diff.look import bounds, pieces, within
from scidiagedit.edits.diff.matches import NO_MATCH, Pairing, assign
from scidiagedit.edits.diff.residue import MIN_PIECE, Side, concatenate, near
from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box

# A cell is new, or gone, if this much of its outline is.
WHOLE_RIM = 0.75
# Points. A smaller piece that nothing explains is a rendering difference, or too slight to be an edit.
MIN_UNKNOWN = 150
# More shapes or lines than this, coming or going, are a new drawing and not a list of edits.
MAX_LISTED = 8
# Fewer shapes and labels than this are removed by name.
MIN_CLEARED = 3
# Pixels. A like shape this near in the other figure is the same shape.
SLIPPED = 20


def pair_cells(pairing: Pairing, named: Sequence[Instance], before: Side, after: Side) -> list[Instance]:
    """The cells that no label names, paired by place and size."""
    taken = {thing.cell for node in named for thing in node.things}
    olds, news = ([cell for cell in side.cells if cell not in taken] for side in (before, after))
    corners = np.array([cell.box for cell in news]).reshape(-1, 4)
    costs = []
    for old in olds:
        gaps = np.min([np.abs(corners - old.box.shifted(*s)).max(axis=1) for s in pairing.shifts_near(old.box)], axis=0)
        costs.append(np.where(gaps < 4 + 0.06 * min(old.box.width, old.box.height), gaps, NO_MATCH).tolist())
    return [Instance(_of_cell(olds[row]), _of_cell(news[column])) for row, column in assign(costs)]


def clearings(pairing: Pairing, edits: Sequence[Change], before: Side, after: Side) -> Iterator[Change]:
    """Whole parts of the figure that were taken away, and left nothing in their place."""
    things = [each.things[0] for edit in edits if edit.type == "remove_element" for each in edit.instances]
    gone, named = [thing.box for thing in things], {thing.cell for thing in things}
    corners = np.array([corner for box in gone for corner in box.corners], np.intp).reshape(-1, 2)
    rims = [thing.points for thing in things if thing.points is not None]
    for piece in pieces(concatenate([before.left, corners, *rims]), 2 * strokes.GAP):
        box = bounds(piece)
        box = Box.union([box, *(other for other in gone if other.overlap(box))])
        ink = before.left[within(before.left, [box])]
        parts = sum(map(box.contains, [*gone, *(cell.box for cell in before.cells if cell not in named)]))
        if len(ink) < 2 * MIN_UNKNOWN or parts < MIN_CLEARED:
            continue
        inside = box.grown(-6)
        stays = within(before.points[before.kept], [inside]).sum() + within(after.left, [inside]).sum()
        labels = (*(old for old, _ in pairing.same + pairing.reworded), *pairing.added)
        if stays < 0.1 * len(ink) and not any(inside.overlap(label.box) for label in labels):
            thing = Thing(box, points=ink)
            yield Change("remove_element", "shape", [Instance(thing, None)], weight=before.take_all(ink))


def shape_changes(nodes: Sequence[Instance], before: Side, after: Side) -> Iterator[Change]:
    taken = {thing.cell for node in nodes for thing in node.things}
    olds, news = (
        [
            cell
            for cell in side.cells
            if cell not in taken and cell.kind != "shape" and cell.box.area > 100 and side.rim_share(cell) >= WHOLE_RIM
            if not any(cell.box.holds(label.box.centre) for label in side.view.labels)
        ]
        for side in (before, after)
    )
    olds, news = (
        [cell for cell in cells if not any(other.box.grown(-2).contains(cell.box) for other in cells)]
        for cells in (olds, news)
    )
    # A shape that goes here and comes there has moved; what took it there is not known.
    gone = [old for old in olds if not any(_alike(old, new) for new in news) and _is_vacant(old, after)]
    come = [new for new in news if not any(_alike(old, new) for old in olds) and _is_vacant(new, before)]
    for side, cells in ((before, gone), (after, come)):
        for group in grouped(cells, _alike) if len(cells) <= MAX_LISTED else ():
            things = [Thing(c.box, cell=c, points=side.take(within(side.left, [c.box.grown(7)]))) for c in group]
            instances = [Instance(thing, None) if side is before else Instance(None, thing) for thing in things]
            weight = sum(len(thing.points) for thing in things if thing.points is not None)
            yield Change("remove_element" if side is before else "add_element", "shape", instances, weight=weight)


def unknown_changes(before: Side, after: Side) -> Iterator[Change]:
    """What is left, as one change for each kind: only in the figure before, only after, or redrawn."""
    found: dict[EditType, list[Instance]] = {}
    for piece in pieces(concatenate([before.left, after.left]), 2 * strokes.GAP):
        old, new = (side.left[near(side.left, piece, 0.5)] for side in (before, after))
        if len(old) + len(new) >= MIN_UNKNOWN:
            kind: EditType = "add_element" if len(old) < 0.15 * len(new) else "other"
            kind = "remove_element" if len(new) < 0.15 * len(old) else kind
            things = (
                Thing(bounds(points), points=points) if len(points) >= MIN_PIECE else None for points in (old, new)
            )
            found.setdefault(kind, []).append(Instance(*things))
    for kind, instances in found.items():
        weight = sum(len(thing.points) for each in instances for thing in each.things if thing.points is not None)
        yield Change(kind, "unknown", instances, weight=weight)


def _of_cell(cell: Cell) -> Thing:
    return Thing(cell.box, cell=cell)


def _is_vacant(cell: Cell, side: Side) -> bool:
    """Whether `side` has nothing of its own in the cell's place, which would make it a redrawing."""
    if any(_alike(cell, other) and math.dist(cell.box.centre, other.box.centre) < SLIPPED for other in side.cells):
        return False
    return bool(within(side.left, [cell.box.grown(4)]).sum() < cell.perimeter / 2)


def _alike(a: Cell, b: Cell) -> bool:
    sizes = math.dist((a.box.width, a.box.height), (b.box.width, b.box.height))
    return a.kind == b.kind and sizes < 4 + 0.1 * a.box.width and colours.distance(a.fill, b.fill) < 10
