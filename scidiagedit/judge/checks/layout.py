"""An output laid over one of a task's two figures."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from scidiagedit.edits.diff.align import GOOD_ENOUGH, Fit, Outline, align
from scidiagedit.edits.diff.frame import Frame
from scidiagedit.edits.diff.look import Points, bounds, within
from scidiagedit.edits.diff.matches import Match, displacement
from scidiagedit.edits.diff.movement import label_shifts
from scidiagedit.edits.diff.overlay import overlay
from scidiagedit.edits.diff.residue import SHIFT_REACH, Shift, Side
from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.ink import Mask

# Of the labels nearest to a place, this many say how it may have shifted.
NEIGHBOURS = 3


def frames(before: Outline, after: Outline, output: Outline, to_target: Frame) -> tuple[Frame, Frame]:
    """From each of a task's figures to the output.

    The output is aligned with the figure that it is more like. The other frame follows from the task's own, so that a
    move or a new size is measured as it was when the instruction was written.
    """
    fits = Fit(before, output), Fit(after, output)
    found = [Frame(), Frame()]
    quality = [fit(frame) for fit, frame in zip(fits, found, strict=True)]
    if max(quality) <= GOOD_ENOUGH:
        found[0] = align(before, output)
        found[1] = align(after, output, [to_target.inverse.then(found[0])])
        quality = [fit(frame) for fit, frame in zip(fits, found, strict=True)]
    if quality[0] >= quality[1]:
        return found[0], to_target.inverse.then(found[0])
    return to_target.then(found[1]), found[1]


class Layout:
    """`reference` and `output` share a canvas. Methods take the reference's own pixels unless they say otherwise."""

    def __init__(self, reference: Outline, output: Outline, to_output: Frame) -> None:
        self.reference, self.output = overlay(reference, output, to_output)
        self.to_output = to_output
        self._matches: list[Match] = []

    def follow(self, matches: Sequence[Match]) -> None:
        """Learn how parts of the figure have shifted, from labels of the reference and their partners in the output."""
        self._matches = [(self.reference.frame.label(old), self.output.frame.label(new)) for old, new in matches]
        self._centres = np.array([old.box.centre for old, _ in self._matches]).reshape(-1, 2)

    @cached_property
    def shifts(self) -> list[Shift]:
        return label_shifts([m for m in self._matches if math.hypot(*displacement(m[0].box, m[1].box)) >= 2])

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        return Side(self.reference, set()), Side(self.output, set())

    def places(self, box: Box) -> list[Box]:
        """Where in the output's own pixels a box may be: in place, or shifted as its neighbours are."""
        shared = self.reference.frame.box(box)
        others = []
        if self._matches:
            order = np.argsort(np.hypot(*(self._centres - shared.centre).T), kind="stable")[: NEIGHBOURS + 1]
            others = [self._matches[i] for i in order if math.dist(self._centres[i], shared.centre) > 1]
        offsets: list[Point] = [(0, 0), *(displacement(old.box, new.box) for old, new in others)]
        back = self.output.frame.inverse
        return [back.box(shared.shifted(*offset)) for offset in dict.fromkeys((round(x), round(y)) for x, y in offsets)]

    def offsets(self, shared: Points) -> Iterator[tuple[int, int]]:
        """The ways in which these points of the shared canvas may have shifted."""
        yield 0, 0
        box = bounds(shared)
        yield from (s.offset for s in self.shifts if any(box.gap(anchor) < SHIFT_REACH for anchor in s.anchors))

    def shows(self, shared: Points, offset: tuple[int, int]) -> Mask:
        """Which of the reference's points, on the shared canvas, the output has at this offset."""
        return self.reference.look.found_in(self.output.look, shared, shared + offset)

    def novel(self, shared: Points) -> Mask:
        """Which of the output's points, on the shared canvas, the reference has nowhere."""
        novel = ~within(shared, self.reference.text_boxes)
        for shift in (None, *self.shifts):
            if shift is None:
                open_, offset = np.flatnonzero(novel), (0, 0)
            else:
                reach = (box.grown(SHIFT_REACH) for box in shift.reverse.anchors)
                open_, offset = np.flatnonzero(novel & within(shared, reach)), shift.offset
            novel[open_] = ~self.output.look.found_in(self.reference.look, shared[open_], shared[open_] - offset)
        return novel
