"""A new brace that spans some things, with its label, or an old one that comes to span others."""

import math
from collections.abc import Iterable, Iterator

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Has, Present
from scidiagedit.edits.conditions.placing import Beside, Spans
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.looks import look_of_label, look_of_line
from scidiagedit.edits.reference import Fact
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import growth
from scidiagedit.edits.words import SIDES, Side, an, quoted, side_of
from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.scene import Scene

# Ems from a brace's point to its label, and by which what it spans may end short of it or beyond it.
LABEL_WITHIN, SPAN_WITHIN = 1.5, 1.4


def detect(revision: Revision) -> Iterator[Edit]:
    for brace in revision.new(Node):
        if brace.form != "brace":
            continue
        axis, side = _facing(brace)
        ends = _spanned(brace, axis, side, revision)
        if not ends:
            continue
        role, anchors, look = (revision.role(brace),), revision.roles(ends), look_of_line(brace, revision)
        conditions: list[Condition] = [
            Present(roles=role),
            Has(roles=role, trait="form", roughly=True),
            *look.conditions,
        ]
        conditions += [Beside(roles=role, anchors=anchors, side=side), Spans(roles=role, anchors=anchors, axis=axis)]
        labels = _labels(brace, revision.new(Label), revision)
        for label in labels[:1]:
            own = (revision.role(label),)
            conditions += [
                Present(roles=own),
                look_of_label(label, revision).conditions[0],
                Beside(roles=own, anchors=role, side=side),
            ]
        text = labels[0].text if labels else None
        first, last = (revision.landmark(end) for end in (ends[0], ends[-1]))
        is_far = Box.union(end.box for end in ends).gap(brace.box) > 3 * revision.after.em
        are_headings = is_far and all(str(name).startswith("“") for name in (first, last))
        what = f"the {('columns', 'rows')[axis]} " * are_headings + (f"{first} to {last}" if ends[1:] else str(first))
        where = f"{SIDES[side]} {what}" if not ends[1:] else f"that spans {what}, {SIDES[side]} them"
        labelled = f", labelled {quoted(text)}" if text else ""
        revision.introduce(brace)
        question = Asked(f"Is there a curly brace{labelled.lstrip(',')} {SIDES[side]} {revision.shown(ends[0])}?")
        yield Edit(
            "brace", "add_element", f"Add {an(look.phrase)} {where}{labelled}.", conditions, question, None, text
        )


def facts(revision: Revision) -> Iterator[Fact]:
    """A brace grows with what it spans, and that needs no saying unless it spans other things than it did."""
    found = revision.found
    for old in (x for x in revision.before.nodes if x.form == "brace"):
        if isinstance(new := found.pairs.get(old), Node):
            was = {found.pairs[x] for x in _under(old, revision.before) if x in found.pairs}
            now = {y for y in _under(new, revision.after) if y in found.back}
            moved = {found.pairs[x] for shift in found.shifts for x in shift.things if shift.flips}
            if (was ^ now) - moved and abs(
                math.log(max(growth(old, new, found.scale), key=lambda x: abs(x - 1)))
            ) > 0.2:
                yield revision.role(old), "place"


def detect_refits(revision: Revision) -> Iterator[Edit]:
    for old in [revision.reference.roles[number].before for number, _ in facts(revision)]:
        brace = revision.found.pairs.get(old) if old else None
        if not (old and isinstance(brace, Node) and (name := revision.names.of(old))):
            continue
        axis, side = _facing(brace)
        if ends := _spanned(brace, axis, side, revision):
            role, what = (revision.role(brace),), " to ".join(str(revision.landmark(x)) for x in ends)
            conditions: list[Condition] = [Spans(roles=role, anchors=revision.roles(ends), axis=axis)]
            labels = _labels(brace, [y for y in revision.after.labels if y in revision.found.back], revision)
            conditions += [Beside(roles=(revision.role(x),), anchors=role, side=side) for x in labels]
            verb = "Extend" if growth(old, brace, revision.found.scale)[axis] > 1 else "Shorten"
            question = Asked(f"Does a curly brace span just {' to '.join(map(revision.shown, ends))}?")
            yield Edit("brace", "layout", f"{verb} {name} so that it spans {what}.", conditions, question)


def _labels(brace: Node, among: Iterable[Label], revision: Revision) -> list[Label]:
    side, reach = _facing(brace)[1], LABEL_WITHIN * revision.after.em
    return [x for x in among if x.sure and side_of(x.box, brace.box) == side and x.box.gap(brace.box) < reach]


def _under(brace: Node, scene: Scene) -> list[Thing]:
    axis, side = _facing(brace)
    things: list[Thing] = [*scene.nodes, *scene.labels]
    near = (x for x in things if x.box.gap(brace.box) < 2 * SPAN_WITHIN * scene.em)
    return [
        x
        for x in near
        if side_of(brace.box, x.box) == side and brace.box[axis] < x.box.centre[axis] < brace.box[axis + 2]
    ]


def _facing(brace: Node) -> tuple[int, Side]:
    """The axis that it runs along, and the way that its point faces."""
    axis = int(brace.box.height > brace.box.width)
    sign = 1 if brace.bulge[1 - axis] > 0 else -1
    return axis, (sign, 0) if axis else (0, sign)


def _spanned(brace: Node, axis: int, side: Side, revision: Revision) -> list[Thing]:
    """The nearest things with good names that are level with its two ends."""
    scene, ends = revision.after, []
    behind = [
        x for x in scene.things if not isinstance(x, Edge) and scene.whole(x) is x and side_of(brace.box, x.box) == side
    ]
    for edge in (axis, axis + 2):
        choices = [
            x for x in behind if abs(x.box[edge] - brace.box[edge]) < SPAN_WITHIN * scene.em and revision.landmark(x)
        ]
        if not choices:
            return []
        ends.append(
            min(
                choices,
                key=lambda x: (
                    not str(revision.landmark(x)).startswith("“"),
                    x.box.gap(brace.box) + 6 * abs(x.box[edge] - brace.box[edge]),
                ),
            )
        )
    return list(dict.fromkeys(ends))
