"""An object that is brought into line with its neighbour."""

from collections.abc import Iterator

from scidiagedit.edits.conditions.placing import IN_LINE, InLine, is_in_line
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.move import members_of
from scidiagedit.edits.revision import Revision
from scidiagedit.geometry.paths import transformed_box

# Ems: how exactly the author lined them up, and how far apart they may be.
EXACTLY, NEIGHBOURING = 0.12, 14.0


def detect(revision: Revision) -> Iterator[Edit]:
    found, em = revision.found, revision.after.em
    moved = {x for shift in found.shifts for x in shift.things}
    placed = {role for edit in revision.edits for role, aspect in edit.effect if aspect == "place"}
    for shift in found.shifts:
        axis = int(abs(shift.offset[1]) > abs(shift.offset[0]))
        old = max(members_of(shift, revision), key=lambda thing: thing.box.area)
        is_straight = abs(shift.offset[1 - axis]) < 0.4 * abs(shift.offset[axis]) and not shift.flips
        if not is_straight or revision.role(old) in placed or not (name := revision.names.short(old)):
            continue
        new, was = found.pairs[old], transformed_box(old.box, found.matching.frame)
        peers = [
            (x, y)
            for x, y in found.pairs.items()
            if type(x) is type(old) and x not in moved and revision.before.whole(x) is x
        ]
        if shift.makes_room or (shift.slight and len(found.shifts) > 3):
            # Among many shifts, one is meant if it straightens a line between the two.
            lines = set(revision.before.edges_at(old))
            peers = [(x, y) for x, y in peers if lines.intersection(revision.before.edges_at(x))]
        for peer, now in sorted(peers, key=lambda pair: pair[1].box.gap(new.box))[:6]:
            is_near = (
                0 < now.box.gap(new.box) < NEIGHBOURING * em
                and abs(now.box.centre[axis] - new.box.centre[axis]) < EXACTLY * em
            )
            if (
                is_near
                and not is_in_line(was, now.box, axis, 1.5 * IN_LINE * em)
                and not is_in_line(old.box, peer.box, axis, IN_LINE * revision.before.em)
                and (anchor := revision.names.short(peer))
            ):
                how = "level with" if axis else f"directly {'below' if new.box.y0 > now.box.y0 else 'above'}"
                rest = InLine(
                    roles=revision.roles(dict.fromkeys([old, *shift.things])), anchors=(revision.role(peer),), axis=axis
                )
                question = Asked(f"Is {revision.shown(new)} {how} {revision.shown(now)}?")
                if sum(type(x) is type(old) for x in members_of(shift, revision)) == 1:
                    yield Edit("align", "move", f"Line up {name} so that it is {how} {anchor}.", [rest], question)
                break
