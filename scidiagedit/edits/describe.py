"""A revision as edits: the kinds, in the order in which they get to explain what differs."""

import math
from collections.abc import Collection

from scidiagedit.edits.comparison import compare
from scidiagedit.edits.excuses import MAX_TANGLES
from scidiagedit.edits.kinds import (
    add,
    align,
    brace,
    connect,
    duplicate,
    emphasize,
    insert,
    legend,
    move,
    place_picture,
    reconnect,
    regroup,
    relabel,
    remove,
    renumber,
    reorder,
    reroute,
    resize,
    restyle,
    reverse,
    row,
    stack,
    swap,
    uncross,
)  # fmt: skip
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.sketches import with_sketches
from scidiagedit.edits.specks import specks
from scidiagedit.edits.unseen import otherwise_drawn
from scidiagedit.scene.idioms import as_meant
from scidiagedit.scene.rewrap import rewrapped
from scidiagedit.scene.scene import Scene

# An edit that says more comes before those that would say the same piece by piece.
DETECTORS = (
    swap.detect,
    renumber.detect,
    relabel.detect,
    insert.detect,
    remove.detect_parts,
    legend.detect,
    regroup.detect,
    duplicate.detect,
    row.detect,
    add.detect,
    place_picture.detect,
    brace.detect,
    reconnect.detect,
    row.detect_removals,
    remove.detect,
    reverse.detect,
    connect.detect,
    add.detect_remaining_labels,
    # What had no landmark may have one by now.
    add.detect,
    brace.detect,
    connect.detect,
    regroup.detect_refits,
    brace.detect_refits,
    reorder.detect,
    align.detect,
    move.detect,
    uncross.detect,
    reroute.detect,
    stack.detect,
    emphasize.detect,
    restyle.detect,
    resize.detect,
)
# A figure that differs in more ways than this is not put into words.
MAX_DIFFERENCES = 1500
# Ems. A lesser shift is no edit, even if it is the only change; and one under the second need not be said.
LEAST_MOVE, SPACING = 1.2, 4.0


def describe(before: Scene, after: Scene, panels: Collection[str] = ()) -> Revision:
    """`panels` are the names that the input's own pictures have."""
    after = rewrapped(as_meant(after), before)
    before = rewrapped(as_meant(before), after)
    revision = _described(before, after, panels)
    may_help = (revision.open or revision.edits) and len(revision.open) < MAX_TANGLES and not revision.shows_data
    if may_help and (scenes := with_sketches(revision)):
        simpler = _described(*scenes, panels)
        if _effort(simpler) < _effort(revision):
            simpler.as_read = before, after
            return simpler
    return revision


def _effort(revision: Revision) -> tuple[int, int, int]:
    return len(revision.open), len(revision.edits), sum(len(edit.sentence) for edit in revision.edits)


def _described(before: Scene, after: Scene, panels: Collection[str]) -> Revision:
    revision = Revision(compare(before, after), panels)
    shifts = [shift for shift in revision.found.shifts if math.hypot(*shift.offset) > LEAST_MOVE * after.em]
    # A shift makes room for nothing if nothing else has changed, or if it is the only one and only words have.
    is_alone = len(revision.found.shifts) == 1 and not revision.found.shifts[0].makes_room
    if (not revision.open or (is_alone and {x for _, x in revision.open} == {"text"})) and not revision.shows_data:
        revision.open |= {(revision.role(thing), "place") for shift in shifts for thing in shift.things}
    if len(revision.open) <= MAX_TANGLES:
        revision.open |= {*reroute.facts(revision), *brace.facts(revision)}
    revision.open -= specks(revision)
    for detect in DETECTORS if len(revision.open) <= MAX_DIFFERENCES else ():
        for edit in detect(revision):
            revision.accept(edit)
    # A slide that is too hard to name is only the author's way of spacing things, if it is short and there are edits.
    slides = (x for x in revision.shifts() if not x.flips and math.hypot(*x.offset) < SPACING * after.em)
    revision.open -= {(revision.role(thing), "place") for x in slides if revision.edits for thing in x.things}
    if revision.edits and not revision.open:
        revision.open |= {(revision.role(thing), "look") for thing in otherwise_drawn(revision.found)}
    return revision
