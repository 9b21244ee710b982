"""Lines, arrows and braces that come or go, and those that only follow another edit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from scidiagedit.edits.diff import strokes
from scidiagedit.edits.diff.changes import Change, EditType, Instance, Thing
from scidiagedit.edits.diff.drawing import MAX_LISTED, MIN_UNKNOWN
from scidiagedit.edits.diff.look import Points, bounds, pieces, within
from scidiagedit.edits.diff.residue import Side, near
from scidiagedit.geometry.box import Box

# Pixels within which a line counts as attached to something.
ATTACHED = 14
# Pixels. Ink this near to ink that only the other figure has is the same thing, drawn again.
REDRAWN = 40
# Pixels around things that moved or changed size in which wires are rerouted to suit.
REROUTED = 110
# Pixels. A longer line from a new note is a connection.
MAX_POINTER = 200
# Points. More ink than this is no mere consequence of another edit.
MAX_FOLLOWER = 40 * MIN_UNKNOWN


@dataclass(eq=False)
class Piece:
    """Connected ink that only one figure has."""

    side: Side
    is_before: bool
    points: Points
    thing: Thing
    is_redrawn: bool
    leader: Change | None = None

    @property
    def instance(self) -> Instance:
        return Instance(self.thing, None) if self.is_before else Instance(None, self.thing)

    def touches(self, boxes: Sequence[Box], reach: float) -> bool:
        return bool(within(self.points, (box.grown(reach) for box in boxes)).any())


def line_changes(edits: Sequence[Change], before: Side, after: Side) -> list[Change]:
    """Lines that only one figure has. Those that follow another edit become its companions."""
    found = [*_pieces(before, after, is_before=True), *_pieces(after, before, is_before=False)]
    for piece in found:
        piece.leader = next((edit for edit in edits if _follows(piece, edit)), None) if _is_wire(piece) else None
    for piece in (piece for piece in found if piece.is_redrawn and not piece.leader and _is_wire(piece)):
        twins = (other for other in found if other.side is not piece.side and other.leader)
        piece.leader = next((x.leader for x in twins if piece.touches([x.thing.box], REDRAWN)), None)
    for edit in (edit for edit in edits if edit.aspect == "position"):
        _keep_attached(edit, [piece for piece in found if piece.thing.stroke and piece.leader in (None, edit)])
    for piece in found:
        if piece.leader:
            taken = piece.side.take_all(piece.points)
            piece.leader.companions.append(piece.instance)
            piece.leader.weight += taken
            piece.leader.vague += taken if piece.thing.stroke is None and taken > 3 * MIN_UNKNOWN else 0
    lines = [piece for piece in found if piece.thing.stroke and not piece.is_redrawn and not piece.leader]
    return [_line(piece, edits) for piece in lines] if len(lines) <= MAX_LISTED else []


def _keep_attached(move: Change, lines: Sequence[Piece]) -> None:
    """A line to the old place and one to the new, from the same start, are one line that follows the move."""
    olds = [line for line in lines if line.is_before and line.touches(move.boxes("before"), ATTACHED)]
    news = [line for line in lines if not line.is_before and line.touches(move.boxes("after"), ATTACHED)]
    for old, new in product(olds, news):
        if not (old.leader and new.leader) and near(old.points, new.points, REDRAWN).any():
            old.leader = new.leader = move


def _pieces(side: Side, other: Side, *, is_before: bool) -> Iterator[Piece]:
    for whole in pieces(side.left, strokes.GAP):
        parts = [(part, strokes.brace(part)) for part in pieces(whole, 2)]
        if not all(brace for _, brace in parts):
            parts = [(whole, _one_line(whole, side))]
        for points, stroke in parts:
            box = bounds(points)
            is_redrawn = near(points, other.left, REDRAWN).mean() > 0.5
            is_redrawn &= within(other.left, [box.grown(REDRAWN)]).sum() > 0.4 * len(points)
            yield Piece(side, is_before, points, Thing(box, stroke=stroke, points=points), bool(is_redrawn))


def _one_line(points: Points, side: Side) -> strokes.Stroke | None:
    """A bend that joins no label, and has no single head, is as likely part of a frame or two arrows."""
    line = strokes.trace(points, side.inked)
    if line is None or not strokes.is_one_colour(side.look.picture, side.inked, points):
        return None
    return line if line.straight or line.heads == 1 or _ends_at_a_label(line, side) else None


def _ends_at_a_label(line: strokes.Stroke, side: Side) -> bool:
    ends = Box(*line.start, *line.start), Box(*line.end, *line.end)
    return any(side.thing(label).box.gap(end) < 2 * ATTACHED for label in side.view.labels for end in ends)


def _line(piece: Piece, edits: Sequence[Change]) -> Change:
    piece.thing = replace(piece.thing, colour=piece.side.line_colour(piece.points))
    kind: EditType = "remove_element" if piece.is_before else "add_element"
    kind = "connection" if _connects(piece, edits) else kind
    line, taken = piece.thing.stroke, piece.side.take_all(piece.points)
    # Among things that move, a bare stretch of line is more likely a scrap of a wire or a frame than an edit.
    is_scrap = line and not (line.heads or line.brace) and any(edit.aspect == "position" for edit in edits)
    return Change(kind, "line", [piece.instance], weight=taken, vague=taken if is_scrap else 0)


def _connects(piece: Piece, edits: Sequence[Change]) -> bool:
    """A brace joins nothing, nor does the pointer of a note that comes or goes with it."""
    stroke = piece.thing.stroke
    if stroke is None or stroke.brace:
        return False
    notes = [t for edit in edits if edit.aspect == "label" for i in edit.instances for t in i.things if not t.cell]
    is_pointer = stroke.length < MAX_POINTER and any(
        note.box.gap(Box(*end, *end)) < 2 * ATTACHED for note in notes for end in (stroke.start, stroke.end)
    )
    return not is_pointer


def _is_wire(piece: Piece) -> bool:
    """Whether it could be lines alone: several shapes of its own make it a drawing."""
    inside = (cell for cell in piece.side.cells if piece.thing.box.contains(cell.box) and cell.box.area > 100)
    return len(piece.points) < MAX_FOLLOWER and sum(piece.side.rim_share(cell) > 0.75 for cell in inside) < 2


def _follows(piece: Piece, edit: Change) -> bool:
    """Whether the ink is attached to something that moved, changed size, came or went."""
    stroke, is_small = piece.thing.stroke, len(piece.points) < 3 * MIN_UNKNOWN
    is_arrow = stroke is not None and stroke.heads > 0 and stroke.length > 60
    here = edit.boxes("before" if piece.is_before else "after")
    named = [thing.box for each in (*edit.instances, *edit.companions) for thing in each.things if thing.label]
    if edit.aspect in ("position", "size"):
        if piece.is_redrawn:
            return piece.touches(here, REROUTED if edit.type == "layout" else 2 * ATTACHED)
        reach = REROUTED + math.hypot(*edit.amount)
        stays_near = within(piece.points, (box.grown(reach) for box in here)).mean() > 0.6
        return not is_arrow and piece.touches(here, 2 * ATTACHED) and bool(stays_near)
    if edit.aspect in ("label", "shape"):
        goes_with_it = piece.is_before and bool(here) and not is_arrow
        return piece.touches(named or here, ATTACHED) and (
            piece.is_redrawn or goes_with_it or (stroke is None and is_small)
        )
    return edit.aspect in ("wording", "text_size") and (piece.is_redrawn or is_small) and piece.touches(named, ATTACHED)
