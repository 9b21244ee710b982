"""What the author left alone, as checks."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from scidiagedit.annotation.describe.ground import Ground
from scidiagedit.annotation.describe.naming import Namer
from scidiagedit.annotation.describe.statement import Demand, capitalised
from scidiagedit.benchmark import checks
from scidiagedit.edits.diff.changes import Change, Thing
from scidiagedit.edits.diff.look import Points, bounds, thinned, within
from scidiagedit.geometry.box import Box
from scidiagedit.judge.checks.foreign import TILE
from scidiagedit.scene.ink import VISIBLE

# Pixels between the points that are checked, along lines and across fills.
LINE_STEP, FILL_STEP = 6, 16
MAX_POINTS_IN_TILE = 80
MIN_POINTS_IN_TILE = 5
# Pixels around an edit in which an editor may draw, and in which it may disturb what was there.
FREE_TO_DRAW, FREE_TO_DISTURB = 45, 10


def kept_labels(namer: Namer, ground: Ground) -> Iterator[Demand]:
    """An edited label keeps its shape, and whatever about it the author did not change."""
    changed = {label for change in ground.diff.changes for label in change.labels("before")}
    for old, new in (*ground.diff.pairing.same, *ground.diff.pairing.reworded):
        name, mark = namer.label(old), ground.mark(old)
        state = "otherwise intact" if old in changed else "intact"
        yield Demand(f"{capitalised(name)} is {state}.", checks.LabelKept(mark=mark), ())
        if old in changed and ground.diff.before.thing(old).cell and ground.diff.after.thing(new).cell:
            yield Demand(f"The shape around {name} is still there.", checks.ShapeKept(mark=mark), ())


def kept_ink(namer: Namer, ground: Ground) -> Iterator[Demand]:
    """The graphics that both figures have, tile by tile."""
    before, after = ground.diff.before, ground.diff.after
    on_ink = before.kept & (before.inked[before.points[:, 1], before.points[:, 0]] > VISIBLE)
    strongest = np.argsort(-before.inked[before.points[on_ink, 1], before.points[on_ink, 0]].astype(int), kind="stable")
    lines = thinned(before.points[on_ink][strongest], LINE_STEP)
    offsets = before.offsets[np.searchsorted(before.look.index(before.points), before.look.index(lines))]
    fills = before.look.fill_points(FILL_STEP)
    points, there = np.concatenate([lines, fills]), np.concatenate([lines + offsets, fills])
    shared = before.look.found_in(after.look, points, there) & after.look.found_in(before.look, there, points)
    shared &= ~within(points, [*before.view.text_boxes, *_disturbed(ground)]) & ~within(there, after.view.text_boxes)
    shared &= within(points, [before.view.canvas.grown(-2)]) & within(there, [after.view.canvas.grown(-2)])
    tiles = defaultdict(list)
    for index, tile in zip(np.flatnonzero(shared), ground.to_input.points(points[shared]) // TILE, strict=True):
        tiles[tile[1], tile[0]].append(index)
    for _, members in sorted(tiles.items()):
        chosen: Points = np.array(members[:: -(-len(members) // MAX_POINTS_IN_TILE)])
        if len(chosen) >= MIN_POINTS_IN_TILE:
            statement = f"The drawing {namer.position(bounds(points[chosen]).centre)} is intact."
            yield Demand(statement, checks.InkKept(trace=ground.trace(points[chosen], there[chosen])), ())


def zones(ground: Ground) -> tuple[checks.Region, ...]:
    """Where an editor that follows the instruction may add ink of its own."""
    return tuple(
        ground.region(thing.box.grown(_room(change, thing)))
        for change in ground.diff.changes
        if change.aspect not in ("unknown", "text_colour", "bold")
        for instance in (*change.instances, *change.companions)
        for thing in instance.things
    )


def _room(change: Change, thing: Thing) -> float:
    if change.aspect == "position":
        return max(FREE_TO_DRAW, 0.6 * float(np.hypot(*change.amount)))
    if change.aspect == "line":
        return max(FREE_TO_DRAW, 0.3 * max(thing.box.width, thing.box.height))
    return FREE_TO_DRAW if change.aspect in ("label", "shape", "size", "wording") else FREE_TO_DISTURB


def _disturbed(ground: Ground) -> Iterator[Box]:
    """A box may be widened for a longer label, and a new thing covers what is under it."""
    for change in ground.diff.changes:
        for instance in change.instances if change.aspect in ("wording", "label", "shape", "size", "fill") else ():
            for thing in instance.things:
                yield thing.box.grown(FREE_TO_DISTURB)
        for instance in change.instances if change.aspect in ("wording", "label") else ():
            if instance.after and (label := instance.after.label):
                yield label.box.grown(label.size)
