"""Labels that are moved off the lines that ran through them. The shift is slight, but a reader sees it."""

from collections import defaultdict
from collections.abc import Iterator

import shapely

from scidiagedit.edits.conditions.placing import Beside
from scidiagedit.edits.edit import Edit, denied
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import SIDES, Side, noun, side_of
from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Label

# Ems. A line that passes within this of a label's middle runs through it.
THROUGH = 0.2


def detect(revision: Revision) -> Iterator[Edit]:
    pairs, moves = revision.found.pairs, defaultdict[tuple[Side, str], list[tuple[Label, Edge]]](list)
    for label, line in revision.before.lines_under.items():
        moved, now = pairs.get(label), pairs.get(line)
        if not (isinstance(label, Label) and moved and now) or revision.after.lines_under.get(moved) is not now:
            continue
        # Its box may take in some of the line, if OCR read it.
        side = side_of(Box.around([moved.box.centre]).grown(THROUGH * label.size), now.box)
        was_crossed = shapely.dwithin(line.geometry, shapely.Point(label.box.centre), THROUGH * label.size)
        is_straight = min(now.box.width, now.box.height) < revision.after.em
        is_said = any(label in shift.things and not shift.slight for shift in revision.found.shifts)
        if was_crossed and is_straight and side.count(0) == 1 and not is_said:
            moves[side, noun(line, revision.before)].append((label, line))
    for (side, word), members in moves.items() if not revision.shows_data else ():
        conditions = [
            Beside(roles=(revision.role(x),), anchors=(revision.role(y),), side=side)
            for x, y in members
            if side_of(pairs[x].box, pairs[y].box) == side
        ]
        if conditions and (name := revision.names.all([label for label, _ in members])):
            are_several = members[1:] and not name.startswith("every")
            lines = (
                f"their {word}s, to just {SIDES[side]} them" if are_several else f"its {word}, to just {SIDES[side]} it"
            )
            question = denied(f"Does a line run through {revision.shown(pairs[members[0][0]])}?")
            yield Edit("move_label", "move", f"Move {name} off {lines}.", conditions, question, members[0][0].text)
