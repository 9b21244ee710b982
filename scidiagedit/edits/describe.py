"""A revision as edits: the kinds, in the order in which they get to explain what differs."""

import math
from collections.abc import Collection

from scidiagedit.edits.comparison import MAX_TANGLES, compare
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
    resize,
    restyle,
    reverse,
    swap,
    uncross,
)  # fmt: skip
from scidiagedit.edits.reference import Fact
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.sketches import with_sketches
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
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
    add.detect,
    place_picture.detect,
    brace.detect,
    reconnect.detect,
    remove.detect,
    reverse.detect,
    connect.detect,
    add.detect_remaining_labels,
    # What had no landmark may have one by now.
    add.detect,
    brace.detect,
    connect.detect,
    regroup.detect_refits,
    reorder.detect,
    align.detect,
    move.detect,
    uncross.detect,
    emphasize.detect,
    restyle.detect,
    resize.detect,
)
# A figure that differs in more ways than this is not put into words.
MAX_DIFFERENCES = 1500
# Ems. A lesser shift is no edit, even if it is the only change.
LEAST_MOVE = 1.2
# Ems across a speck; a line shows at half of that. More of them than this are a change that a reader sees.
SPECK, MAX_SPECKS = 1.1, 3


def describe(before: Scene, after: Scene, panels: Collection[str] = ()) -> Revision:
    """`panels` are the names that the input's own pictures have."""
    after = rewrapped(after, before)
    before = rewrapped(before, after)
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
    if not revision.open and not revision.shows_data:
        # Where nothing else has changed, a shift makes room for nothing.
        seen = (shift for shift in revision.found.shifts if math.hypot(*shift.offset) > LEAST_MOVE * after.em)
        revision.open |= {(revision.role(thing), "place") for shift in seen for thing in shift.things}
    revision.open -= _specks(revision)
    for detect in DETECTORS if len(revision.open) <= MAX_DIFFERENCES else ():
        for edit in detect(revision):
            revision.accept(edit)
    return revision


def _specks(revision: Revision) -> set[Fact]:
    """The few differences that are too small to notice beside a real one. One may be a prime, a key or a label."""
    unmatched = [x for x in (*revision.found.lost, *revision.found.new) if isinstance(x, Edge)]

    def is_speck(thing: Thing | None, scene: Scene) -> bool:
        if thing is None:
            return True
        if isinstance(thing, Label) or scene.children(thing) or (isinstance(thing, Edge) and thing.heads):
            return False
        reach = 0.3 if isinstance(thing, Picture) else 1.5 if isinstance(thing, Node) else 0
        is_small = max(thing.box.width, thing.box.height) < SPECK * scene.em / (1 + isinstance(thing, Edge))
        may_be_a_letter = isinstance(thing, Picture) and max(thing.box.width, thing.box.height) > scene.em / 2
        lines = (x for x in unmatched if x in scene.ends and x.heads and may_be_a_letter)
        is_caption = any(0.15 * scene.em < x.geometry.distance(thing.geometry) < scene.em for x in lines)
        return is_small and not is_caption and not any(x.box.gap(thing.box) < reach * x.size for x in scene.labels)

    roles = revision.reference.roles
    differing = {at for at, _ in revision.open}
    small = {
        at
        for at in differing
        if is_speck(roles[at].before, revision.before) and is_speck(roles[at].after, revision.after)
    }
    is_beside_the_point = len(small) <= MAX_SPECKS and small != differing
    return {fact for fact in revision.open if fact[0] in small and is_beside_the_point}
