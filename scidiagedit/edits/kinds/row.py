"""Several empty shapes that come or go side by side, as the cells of a vector or the units of a layer do."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Gone
from scidiagedit.edits.conditions.placing import InLine, is_in_line
from scidiagedit.edits.edit import Asked, Edit, denied
from scidiagedit.edits.kinds.add import described
from scidiagedit.edits.places import place_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import differing
from scidiagedit.edits.words import SIDES, counted, noun, side_of
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import grouped
from scidiagedit.scene.objects import Node, Thing

# Ems by which its members may be out of line, and its gaps unlike.
EVEN = 0.3
FEWEST = 3


def detect(revision: Revision) -> Iterator[Edit]:
    scene = revision.after
    for axis in (0, 1):
        empty = [x for x in revision.new(Node) if not scene.children(x)]

        def are_next(a: Node, b: Node, axis: int = axis) -> bool:
            is_near = a.box.gap(b.box) < max(a.box.width, a.box.height)
            return is_near and is_in_line(a.box, b.box, 1 - axis, EVEN * scene.em) and not differing(a, b, 1)

        for row in grouped(empty, are_next):
            row.sort(key=lambda x: x.box[axis])
            gaps = [a.box.gap(b.box) for a, b in pairwise(row)]
            if len(row) >= FEWEST and max(gaps) - min(gaps) < EVEN * scene.em:
                yield from _adding(row, axis, revision, touching=max(gaps) < EVEN * scene.em)


def detect_removals(revision: Revision) -> Iterator[Edit]:
    """A whole row or column of a grid, which its heading names."""
    scene = revision.before
    for axis, line in enumerate(("row", "column")):

        def are_in_line(a: Thing, b: Thing, axis: int = axis) -> bool:
            return abs(a.box.centre[1 - axis] - b.box.centre[1 - axis]) < 2 * EVEN * scene.em

        empty = [x for x in revision.lost(Node) if not (scene.children(x) or scene.edges_at(x))]
        for row in grouped(empty, lambda a, b: are_in_line(a, b) and not differing(a, b, 1)):
            box = Box.union(x.box for x in row)
            is_all = not any(
                x not in row and are_in_line(x, row[0]) and not differing(x, row[0], 1) for x in scene.nodes
            )
            headings = (x for x in scene.labels if are_in_line(x, row[0]) and 0 < x.box.gap(box) < 2 * scene.em)
            heading = min(headings, key=lambda x: x.box.gap(box), default=None)
            if len(row) >= FEWEST and is_all and heading and (name := revision.names.short(heading)):
                what = f"{line} of {counted(len(row), noun(row[0], scene))} {SIDES[side_of(box, heading.box)]} {name}"
                gone = Gone(roles=revision.roles(row))
                yield Edit(
                    "remove_node", "remove_element", f"Remove the {what}.", [gone], denied(f"Is there a {what}?")
                )


def _adding(row: Sequence[Node], axis: int, revision: Revision, *, touching: bool) -> Iterator[Edit]:
    descriptions = [each for x in row if (each := described(x, revision))]
    if len(descriptions) == len(row) and (place := place_of(row, revision)):
        look, line = descriptions[0][0], ("row", "column")[axis]
        conditions: list[Condition] = [each for _, own in descriptions for each in own]
        first, *others = revision.roles(row)
        conditions += [InLine(roles=(role,), anchors=(first,), axis=1 - axis) for role in others]
        what = f"a {line} of {counted(len(row), 'touching ' * touching + look.phrase.split(' ', 1)[1])}"
        revision.introduce_together(row, line)
        question = Asked(f"Is there {what} {place.shown}?")
        sentence = f"Add {what} {place.words}{look.clause.replace(', styled', ', each styled')}."
        yield Edit("add_node", "add_element", sentence, [*conditions, *place.conditions], question)
