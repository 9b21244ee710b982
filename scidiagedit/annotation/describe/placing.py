"""Sentences about place and size."""

import math
from collections.abc import Sequence

import numpy as np

from scidiagedit.annotation.describe.ground import Ground
from scidiagedit.annotation.describe.naming import SIDES, Namer, listed, quoted, side_terms
from scidiagedit.annotation.describe.statement import Asked, Demand, Statement, capitalised, percent, yes_or_no
from scidiagedit.benchmark import checks
from scidiagedit.edits.diff.changes import Change, Instance
from scidiagedit.edits.diff.look import within
from scidiagedit.edits.diff.strokes import ink_colours
from scidiagedit.geometry.box import Box
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import VISIBLE

# A block with more labels is named by its corners, and checked on this many.
MAX_NAMED, MAX_CHECKED = 6, 3
# A smaller part of a move, as a share of the whole, goes unsaid.
SLIGHT = 0.25
# This many points of ink, shifted to within this many pixels of a label's move, go with it.
MIN_CARRIED, NEAR_OFFSET = 100, 6


def moved(change: Change, namer: Namer, ground: Ground) -> Statement:
    labels = change.labels("before")
    whole = math.hypot(*change.amount)
    dx, dy = (part if abs(part) >= SLIGHT * whole else 0.0 for part in change.amount)
    steps = [
        f"{'right' if dx > 0 else 'left'} by about {percent(dx / namer.canvas.width)} of the figure's width"
    ] * bool(dx)
    steps += [
        f"{'down' if dy > 0 else 'up'} by about {percent(dy / namer.canvas.height)} of the figure's height"
    ] * bool(dy)
    way = listed(steps)
    subject = namer.several(labels) if len(labels) <= MAX_NAMED else _block(labels, namer)
    carries = change.type == "layout" or any(map(_carries_cell, change.instances)) or _carries_ink(change, ground)
    ending = f", together with what is drawn around {'them' if len(labels) > 1 else 'it'}" if carries else ""
    ending += ", and keep the lines attached" if change.companions else ""
    still = sorted(namer.still, key=lambda label: label.box.gap(labels[0].box))[:5]
    demands = [
        Demand(
            f"{capitalised(namer.label(label))} has moved {way}.",
            checks.Moved(
                mark=ground.mark(label),
                offset=(round(dx * ground.to_input.sx, 1), round(dy * ground.to_input.sy, 1)),
                still=tuple(map(ground.mark, still)),
            ),
            ((label.text,), *side_terms((round(math.copysign(bool(dx), dx)), round(math.copysign(bool(dy), dy))))),
        )
        for label in labels[:: -(-len(labels) // MAX_CHECKED)]
    ]
    return Statement(f"Move {subject} {way}{ending}.", demands, _order_question(change, namer))


def resized(change: Change, namer: Namer, ground: Ground) -> Statement:
    labels = change.labels("before")
    words = [
        (f"about {percent(ratio - 1)} {names[ratio > 1]}", names[ratio > 1])
        for ratio, names in zip(change.amount, (("narrower", "wider"), ("shorter", "taller")), strict=True)
        if ratio != 1
    ]
    way = listed([phrase for phrase, _ in words])
    demands = [
        Demand(
            f"{capitalised(namer.thing(thing))} is {way}.",
            checks.Resized(
                mark=ground.mark(thing.label), cell=ground.region(thing.cell.box).before, ratios=change.amount
            ),
            ((thing.label.text,), *((word,) for _, word in words)),
        )
        for instance in change.instances[:MAX_CHECKED]
        if (thing := instance.before) and thing.label and thing.cell
    ]
    ending = ", and keep the lines attached" if change.companions else ""
    return Statement(f"Make the shape around {namer.several(labels)} {way}{ending}.", demands)


def _carries_cell(instance: Instance) -> bool:
    old, new = instance.things
    if not (old.cell and new.cell and old.label and new.label):
        return False
    return (
        math.dist(old.cell.box.centre, new.cell.box.centre) > math.dist(old.label.box.centre, new.label.box.centre) / 2
    )


def _carries_ink(change: Change, ground: Ground) -> bool:
    """Whether graphics have shifted with the labels, as a legend's samples do."""
    before = ground.diff.before
    along = np.abs(before.offsets - change.amount).max(axis=1, initial=0) < NEAR_OFFSET
    points = before.points[along]
    points = points[within(points, (label.box.grown(4 * label.size) for label in change.labels("before")))]
    # A long line also matches itself when it is shifted along its length.
    _, left_behind = ink_colours(ground.diff.after.look.picture, ground.diff.after.inked, points, 3)
    return int((left_behind <= VISIBLE).sum()) > MIN_CARRIED


def _block(labels: Sequence[Label], namer: Namer) -> str:
    box = Box.union(label.box for label in labels)
    first, last = (min(labels, key=lambda label: label.box.gap(Box(*corner, *corner))) for corner in box.corners[::2])
    spared = [label for label in namer.still if box.holds(label.box.centre)]
    block = f"the part of the figure from {namer.label(first)} to {namer.label(last)} ({len(labels)} labels"
    return f"{block}, but not {namer.several(spared)})" if spared else f"{block})"


def _order_question(change: Change, namer: Namer) -> Asked | None:
    """A label that the moved one has passed, so that one figure alone shows the move."""
    old, new = change.labels("before")[0], change.labels("after")[0]
    others = sorted(filter(namer.is_unique, namer.still), key=lambda label: label.box.gap(new.box))
    for other in others[:6] if namer.is_unique(old) else ():
        for axis, side in ((1, (0, -1)), (0, (-1, 0))):
            was, now = (label.box.centre[axis] - other.box.centre[axis] for label in (old, new))
            if was * now < 0 and min(abs(was), abs(now)) > (old.size if axis else other.box.width / 2):
                relation = "higher in the figure than" if axis else f"further {SIDES[side].removesuffix(' of')} than"
                return yes_or_no(f"Is {quoted(new)} {relation} {quoted(other)}?", now < 0)
    return None
