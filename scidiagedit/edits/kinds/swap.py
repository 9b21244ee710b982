"""Two labels, or two objects, that trade places."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Gone
from scidiagedit.edits.conditions.placing import InOrder
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.connect import joins
from scidiagedit.edits.kinds.move import members_of, subject_of
from scidiagedit.edits.kinds.relabel import relabelling, rewordings
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import differing
from scidiagedit.edits.words import SIDES, sign_of
from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Label, Thing
from scidiagedit.scene.spelling import agree

# Each lands nearer to the other's old place than this share of the way between them.
IN_ITS_PLACE = 0.3


def detect(revision: Revision) -> Iterator[Edit]:
    yield from _of_words(revision)
    yield from _of_parts(revision)
    yield from _of_places(revision)


def _of_words(revision: Revision) -> Iterator[Edit]:
    for (a, new_a), (b, new_b) in combinations(rewordings(revision), 2):
        names = revision.names.of(a), revision.names.of(b)
        if (
            agree(a, new_b)
            and agree(b, new_a)
            and all(names)
            and revision.is_open(a, "text")
            and revision.is_open(b, "text")
        ):
            edit = relabelling(_swapping("the labels ", names), [(a, new_a), (b, new_b)], revision, "swap_labels")
            yield replace(edit, question=_question(new_a, new_b, revision))


def _of_places(revision: Revision) -> Iterator[Edit]:
    members = {shift: members_of(shift, revision) for shift in revision.found.shifts}
    for one, other in combinations(members, 2):
        groups = members[one], members[other]
        a, b = (max(group, key=lambda x: x.box.area) for group in groups)
        was = revision.found.matching.placed((a, b)).reshape(2, 2, 2).mean(axis=1)
        now = [revision.found.pairs[thing] for thing in (a, b)]
        miss = max(math.dist(was[0], now[1].box.centre), math.dist(was[1], now[0].box.centre))
        if (
            miss < IN_ITS_PLACE * math.dist(*was)
            and all(names := (subject_of(one, revision), subject_of(other, revision)))
            and (revision.is_open(a, "place") or revision.is_open(b, "place"))
        ):
            axis = int(abs(was[0, 1] - was[1, 1]) > abs(was[0, 0] - was[1, 0]))
            row = revision.roles(sorted(now, key=lambda thing: thing.box.centre[axis]))
            order = InOrder(roles=revision.roles((*one.things, *other.things)), anchors=row, axis=axis)
            are_groups = any(group[1:] for group in groups)
            are_labels = isinstance(a, Label) and isinstance(b, Label) and not are_groups
            sentence = _swapping("the labels " if are_labels else "the places of ", names)
            if are_groups:
                sentence = f"Swap the places of two groups. One is {names[0]}, and the other is {names[1]}."
            question = _question(now[0], now[1], revision)
            if arrows := list(_left_in_place(a, b, revision)):
                sentence = sentence.removesuffix(".") + ", and leave the arrows where they are."
            yield Edit(
                "swap_labels" if are_labels else "swap",
                "relabel" if are_labels else "move",
                sentence,
                [order, *arrows],
                question,
            )


def _of_parts(revision: Revision) -> Iterator[Edit]:
    """Each keeps together, and they are all that has changed sides."""
    found, parts = revision.found, revision.names.parts if revision.shifts() else {}
    units = {name: [x for x in part if x in found.pairs and not isinstance(x, Edge)] for name, part in parts.items()}
    if not units or not all(units.values()):
        return
    firsts = {name: max(part, key=lambda x: x.box.area) for name, part in units.items()}
    axis = int(np.ptp([x.box.centre for x in firsts.values()], axis=0).argmax())
    now = sorted(units, key=lambda name: found.pairs[firsts[name]].box.centre[axis])
    boxes = [Box.around([found.pairs[x].box.centre for x in units[name]]) for name in now]
    names = [was for was, name in zip(units, now, strict=True) if was != name]
    if len(names) == 2 and all(one[axis + 2] < other[axis] for one, other in pairwise(boxes)):
        moved = [x for name in names for x in units[name]]
        order = InOrder(roles=revision.roles(moved), anchors=revision.roles(firsts[name] for name in now), axis=axis)
        one, other = (max(units[name], key=lambda x: (isinstance(x, Label), x.box.area)) for name in names)
        question = _question(found.pairs[one], found.pairs[other], revision)
        yield Edit("swap", "move", f"Swap {names[0]} and {names[1]}, each as a whole.", [order], question)


def _left_in_place(one: Thing, other: Thing, revision: Revision) -> Iterator[Condition]:
    """Two steps of a chain trade their arrows too."""
    found = revision.found
    heirs = found.pairs | {one: found.pairs[other], other: found.pairs[one]}
    news = [x for x in found.new if isinstance(x, Edge) and (revision.role(x), "new") in revision.open]
    for old in dict.fromkeys(x for each in (one, other) for x in revision.before.edges_at(each) if x in found.lost):
        ends = [end.target and heirs.get(end.target) for end in revision.before.ends[old]]
        for new in news:
            if [end.target for end in revision.after.ends[new]] == ends and not differing(old, new, found.scale):
                yield from (joins(new, revision), Gone(roles=(revision.role(old),)))
                break
    for old in revision.before.edges_at(one):
        is_between = {end.target for end in revision.before.ends[old]} == {one, other}
        if is_between and revision.is_open(old, "direction") and isinstance(twin := found.pairs[old], Edge):
            yield joins(twin, revision)


def _swapping(what: str, names: tuple[str | None, str | None]) -> str:
    is_plain = what.endswith("of ") or all(str(name).startswith("“") for name in names)
    return f"Swap {what * is_plain}{names[0]} and {names[1]}."


def _question(one: Thing, other: Thing, revision: Revision) -> Asked:
    side = sign_of(other.box.centre, one.box.centre)
    return Asked(f"Is {revision.shown(one)} {SIDES[side]} {revision.shown(other)}?")
