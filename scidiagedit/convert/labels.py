"""Lines joined into labels, each with the box that holds it and the side by which it is aligned."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from scidiagedit.convert.drawing import Drawing, Effect, Mark, Picture, Shape
from scidiagedit.convert.lines import Line, is_live
from scidiagedit.convert.paths import Affine
from scidiagedit.geometry.box import Box

Anchor = Literal["start", "middle", "end"]
ANCHORS: dict[Anchor, float] = {"middle": 0.5, "start": 0.0, "end": 1.0}
"""Each anchor's place along a line, in order of preference."""

# All in ems. Lines of one label are this far apart, and their edges or centres this well aligned.
LEADING = (0.8, 1.62)
ALIGNED = 0.35
FLUSH = 0.04
# A box that is this many times a label's area is a frame around much else.
MAX_BOX_AREA = 60
# A label keeps room to grow by this share before it leaves the canvas.
GROWTH = 0.3


@dataclass(eq=False)
class Label:
    lines: list[Line]
    holder: Mark | None = None
    anchor: Anchor = "middle"

    @cached_property
    def live(self) -> bool:
        return is_live(self.lines[0].glyphs[0])

    @cached_property
    def box(self) -> Box:
        return Box.union(line.box for line in self.lines)

    @property
    def effects(self) -> tuple[Effect, ...]:
        return self.lines[0].glyphs[0].effects

    @property
    def size(self) -> float:
        return self.lines[0].size

    @cached_property
    def span(self) -> tuple[float, float]:
        return min(line.start for line in self.lines), max(line.end for line in self.lines)

    def along(self, box: Box) -> Box:
        """A box in the label's own frame, where it reads from left to right."""
        turn = self.lines[0].direction.conjugate()
        return Affine(turn, 1j * turn).box(box)


class Surroundings:
    """The shapes and pictures of a drawing, for quick questions about what is near a label."""

    def __init__(self, drawing: Drawing) -> None:
        self.marks = [mark for mark in drawing.marks if isinstance(mark, Shape | Picture)]
        self._x0, self._y0, self._x1, self._y1 = np.array([mark.box for mark in self.marks]).reshape(-1, 4).T

    def touching(self, box: Box, over: Mark | None = None) -> list[Shape | Picture]:
        """Without those that `over` hides."""
        near = (self._x0 <= box.x1) & (self._x1 >= box.x0) & (self._y0 <= box.y1) & (self._y1 >= box.y0)
        found = [self.marks[index] for index in np.flatnonzero(near)]
        if isinstance(over, Shape) and _hides(over) and over.box.contains(box):
            return found[found.index(over) :]
        return found

    def holder(self, box: Box, em: float) -> Mark | None:
        """The smallest closed shape or picture that shows around `box`; of equals, the uppermost."""
        core = box.grown(-min(0.3 * em, box.width / 2, box.height / 2))
        around = np.flatnonzero(
            (self._x0 <= core.x0) & (self._x1 >= core.x1) & (self._y0 <= core.y0) & (self._y1 >= core.y1)
        )[::-1]
        seen = []
        for mark in (self.marks[int(index)] for index in around):
            if _encloses(mark, complex(*box.centre)):
                seen.append(mark)
                if _hides(mark):
                    break
        return min(seen, key=lambda mark: mark.box.area, default=None)


def _hides(mark: Mark | None) -> bool:
    return isinstance(mark, Shape) and bool(mark.fill) and mark.opacity == 1 and not mark.effects


def _encloses(mark: Shape | Picture, point: complex) -> bool:
    """The clear margin of an icon holds nothing."""
    return mark.opaque if isinstance(mark, Picture) else bool(mark.fill or mark.path.closed) and mark.path.fills(point)


def join_labels(lines: Sequence[Line], drawing: Drawing) -> list[Label]:
    around = Surroundings(drawing)
    order = {mark: index for index, mark in enumerate(drawing.marks)}
    shapes_before = np.cumsum([isinstance(mark, Shape | Picture) for mark in drawing.marks])
    labels: list[Label] = []
    for line in lines:
        holder = around.holder(line.box, line.size)
        last = labels[-1] if labels else None
        if last and last.holder is holder and _continues(last, line, around):
            # A legend draws a marker between its entries, and an axis a tick.
            between = {int(shapes_before[order[glyph]]) for glyph in (last.lines[-1].glyphs[0], line.glyphs[0])}
            if len(between) == 1:
                last.lines.append(line)
                continue
        labels.append(Label([line], holder))
    live = [label for label in labels if label.live]
    edges = np.array([(*label.span, label.lines[0].baseline, label.size) for label in live]).reshape(-1, 4)
    directions = np.array([label.lines[0].direction for label in live])
    for label in live:
        label.anchor = _anchor(label, edges[np.abs(directions - label.lines[0].direction) < 0.01], around)
        if not _is_boxed(label):
            label.holder = None
        label.anchor = _inside_canvas(label, drawing.canvas)
    return labels


def _at(line: Line, anchor: Anchor) -> float:
    return line.start + ANCHORS[anchor] * (line.end - line.start)


def _misalignment(lines: Sequence[Line], anchor: Anchor) -> float:
    places = [_at(line, anchor) for line in lines]
    return (max(places) - min(places)) / lines[0].size


def _shows_alignment(label: Label) -> bool:
    """Whether its lines differ enough in length to tell."""
    best, second, worst = sorted(_misalignment(label.lines, anchor) for anchor in ANCHORS)
    return worst > 2 * ALIGNED or (best < FLUSH and second > 3 * FLUSH)


def _has_words(line: Line) -> bool:
    return any(glyph.letter.text.isalpha() for glyph in line.glyphs)


def _continues(label: Label, line: Line, around: Surroundings) -> bool:
    last = label.lines[-1]
    first, new = last.glyphs[0], line.glyphs[0]
    if not (label.live and is_live(new) and last.runs_with(line.direction) and first.effects == new.effects):
        return False
    if new.opens_label:
        return False
    step = (line.baseline - last.baseline) / last.size
    even = len(label.lines) < 2 or abs(step - (last.baseline - label.lines[-2].baseline) / last.size) < 0.25
    if not (LEADING[0] < step < LEADING[1] and even and abs(line.size / last.size - 1) < 0.08):
        return False
    if last.glyphs[-1].fill != new.fill or not (_has_words(last) or _has_words(line)):
        return False
    if min(_misalignment([*label.lines, line], anchor) for anchor in ANCHORS) > ALIGNED:
        return False
    # A rule between two lines makes them rows of a table.
    ends = (complex(max(last.start, line.start), last.baseline), complex(min(last.end, line.end), line.baseline))
    turn = line.direction
    gap = Affine(turn, 1j * turn).box(Box(ends[0].real, ends[0].imag, ends[1].real, ends[1].imag - 0.7 * line.size))
    return not any(
        isinstance(mark, Shape) and mark is not label.holder and mark.path.crosses(gap, filled=bool(mark.fill))
        for mark in around.touching(gap, over=label.holder)
        if label.along(mark.box).width > 0.9 * label.along(gap).width
    )


def _is_boxed(label: Label) -> bool:
    return label.holder is not None and label.holder.box.area < MAX_BOX_AREA * max(label.box.area, label.size**2)


def _anchor(label: Label, parallel: np.ndarray, around: Surroundings) -> Anchor:
    """By its own lines, else by its box, else by the labels above and below it, else by what it stands beside."""
    em, (start, end) = label.size, label.span
    if _shows_alignment(label):
        return min(ANCHORS, key=lambda anchor: _misalignment(label.lines, anchor))
    margins = None
    if label.holder is not None:
        room = label.along(label.holder.box)
        margins = (start - room.x0) / em, (room.x1 - end) / em
        if abs(margins[0] - margins[1]) < max(2 * ALIGNED, 0.1 * sum(margins)):
            return "middle"
    starts, ends, baselines, sizes = parallel.T
    # Only labels of another length tell one alignment from the others.
    kin = (np.abs(baselines - label.lines[0].baseline) < 8 * em) & (np.abs(sizes / em - 1) < 0.1)
    kin &= np.abs(ends - starts - (end - start)) > 0.3 * em
    votes = {
        anchor: int((np.abs(starts + at * (ends - starts) - start - at * (end - start))[kin] < FLUSH * em).sum())
        for anchor, at in ANCHORS.items()
    }
    if any(votes.values()):
        return max(votes, key=lambda anchor: votes[anchor])
    left, right = (_is_crowded(label, side, around) for side in (start - 0.5 * em, end + 0.5 * em))
    if left != right:
        return "start" if left else "end"
    if margins and min(margins) < 1.5 and max(margins) > 2 * min(margins) + 1:
        return "start" if margins[0] < margins[1] else "end"
    return "middle"


def _is_crowded(label: Label, at: float, around: Surroundings) -> bool:
    """Whether something is drawn beside the label's first line."""
    line = label.lines[0]
    beside = Box(at - 0.45 * line.size, line.baseline - 0.6 * line.size, at + 0.45 * line.size, line.baseline)
    beside = Affine(line.direction, 1j * line.direction).box(beside)
    return any(
        mark.path.crosses(beside, filled=bool(mark.fill)) if isinstance(mark, Shape) else not mark.box.contains(beside)
        for mark in around.touching(beside, over=label.holder)
        if mark is not label.holder
    )


def _inside_canvas(label: Label, canvas: Box) -> Anchor:
    """A free label at the edge grows inwards. Lines that differ in length keep their alignment."""
    if label.holder is not None or _shows_alignment(label):
        return label.anchor
    (start, end), room = label.span, label.along(canvas)
    growth = GROWTH * (end - start)

    def fits(anchor: Anchor) -> bool:
        before = ANCHORS[anchor] * growth
        return (not before or start - before >= room.x0) and (before == growth or end + growth - before <= room.x1)

    return next(filter(fits, (label.anchor, *ANCHORS)), label.anchor)
