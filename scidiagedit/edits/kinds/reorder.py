"""A row or a column whose members change their order."""

from collections.abc import Iterator

from scidiagedit.edits.conditions.placing import InOrder
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.move import members_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import listed, side_of
from scidiagedit.scene.objects import Thing

FEWEST, MOST = 3, 8


def detect(revision: Revision) -> Iterator[Edit]:
    pairs, scene = revision.found.pairs, revision.before
    for shift in revision.shifts():
        first = members_of(shift, revision)[0]
        for axis in (0, 1) if shift.flips and revision.is_open(first, "place") else ():
            peers = (
                x
                for x in pairs
                if type(x) is type(first) and scene.whole(x) is x and scene.parents.get(x) is scene.parents.get(first)
            )
            row = [x for x in peers if _shares_line(x, first, axis) and _shares_line(pairs[x], pairs[first], axis)]
            was, now = (
                sorted(row, key=lambda x: x.box.centre[axis]),
                sorted(row, key=lambda x: pairs[x].box.centre[axis]),
            )
            names = [revision.names.short(x) for x in now] if FEWEST <= len(row) <= MOST else [None]
            have_moved = sum(any(x in each.things for each in revision.found.shifts) for x in row) > 1
            if have_moved and sum(x is not y for x, y in zip(was, now, strict=True)) >= FEWEST and all(names):
                line, way = ("column", "from top to bottom") if axis else ("row", "from left to right")
                carried = [each for x in row for each in (x, *scene.contents(x)) if each in pairs]
                order = InOrder(roles=revision.roles(carried), anchors=revision.roles(now), axis=axis)
                shown = [revision.shown(pairs[x]) for x in now]
                question = Asked(f"Do {listed(shown)} stand in this order {way}?")
                sentence = f"Reorder the {line} so that it runs {listed([str(name) for name in names])}, {way}."
                yield Edit("reorder", "layout", sentence, [order], question)


def _shares_line(one: Thing, other: Thing, axis: int) -> bool:
    return side_of(one.box, other.box)[1 - axis] == 0
