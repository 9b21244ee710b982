"""One output, aligned with both of a task's figures, with the task's labels found in it."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from scidiagedit.benchmark.checks import Landmarks, Region, Trace, Where
from scidiagedit.edits.diff.align import Outline
from scidiagedit.edits.diff.look import Points, pieces, within
from scidiagedit.edits.diff.matches import displacement
from scidiagedit.geometry.box import Box
from scidiagedit.judge.checks.layout import Layout, frames
from scidiagedit.judge.checks.locate import AFTER, BEFORE, Locator
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import Picture
from scidiagedit.scene.read import Scene

# Pixels of a picture 1,200 long. "About 40% from the left" is met by anything from 30% to 50%.
POSITION_SLACK = 120
# "Below X" is met as far from X as the author's, times this, plus this many ems.
REACH, REACH_EMS = 1.5, 3
# Pixels. A new line is in one piece although it is dashed, or hidden where it crosses other ink.
NEW_INK_GAP = 22


class Inspection:
    def __init__(self, pictures: Sequence[Picture], landmarks: Landmarks, scene: Scene) -> None:
        self.scene, self.landmarks = scene, landmarks
        output = Outline(scene.picture, scene.labels)
        sides = [mark.before for mark in landmarks.marks], [mark.after for mark in landmarks.marks]
        before, after = (Outline(x, list(filter(None, labels))) for x, labels in zip(pictures, sides, strict=True))
        from_before, from_after = frames(before, after, output, landmarks.to_target)
        self.layouts = [Layout(before, output, from_before), Layout(after, output, from_after)]
        if self.layouts[BEFORE].output.lies_as(self.layouts[AFTER].output):
            self.layouts[AFTER].output = self.layouts[BEFORE].output
        locator = Locator(landmarks.marks, scene, self.layouts)
        self._found = locator.by_mark()
        self.unclaimed = locator.free

    def found(self, mark: int, side: int | None = None) -> Label | None:
        """The mark in the output, worded as on `side`, or as on either."""
        if side is None:
            return self._found.get((mark, AFTER)) or self._found.get((mark, BEFORE))
        return self._found.get((mark, side))

    def versions(self, mark: int) -> list[tuple[Label, Layout]]:
        labels = self.landmarks.marks[mark].before, self.landmarks.marks[mark].after
        return [(label, layout) for label, layout in zip(labels, self.layouts, strict=True) if label]

    def places(self, region: Region) -> list[Box]:
        """Where a region may be in the output."""
        return self.layouts[BEFORE].places(region.before) + self.layouts[AFTER].places(region.after)

    def drift(self, mark: int, box: Box) -> float:
        """How far `box` is from where the mark belongs, in pixels of the task's pictures."""
        return min(
            math.hypot(*displacement(place, box)) / layout.to_output.scale
            for label, layout in self.versions(mark)
            for place in layout.places(label.box)
        )

    def is_at(self, box: Box, where: Where) -> bool:
        """Whether a box of the output is where the instruction says."""
        scale = self.layouts[BEFORE].to_output.scale
        miss = min(math.hypot(*displacement(place, box)) for place in self.places(where.region)) / scale
        if where.anchor is None:
            return miss <= POSITION_SLACK
        (own, _), *_ = self.versions(where.anchor)
        anchor = self.found(where.anchor)
        if anchor is None:
            return miss <= REACH_EMS * own.size
        reach = (REACH * own.box.gap(where.region.before) + REACH_EMS * own.size) * scale
        return box.gap(anchor.box) <= reach and _is_on_side(box, anchor.box, where.side, own.size * scale)

    def traces(self, trace: Trace) -> Iterator[tuple[Layout, Points]]:
        """The points on each layout's shared canvas."""
        for flat, layout in zip((trace.before, trace.after), self.layouts, strict=True):
            yield layout, layout.reference.frame.points(as_points(flat))

    def text_boxes(self, layout: Layout) -> list[Box]:
        """Where the output has text, or what OCR took for text, on the layout's shared canvas."""
        return [*layout.output.text_boxes, *map(layout.output.frame.box, self._label_boxes)]

    @cached_property
    def _label_boxes(self) -> list[Box]:
        return [line.box.grown(2) for label in set(self._found.values()) for line in label.lines]

    @cached_property
    def new_points(self) -> Points:
        """The output's graphics that the input lacks, on the canvas that the two share."""
        layout = self.layouts[BEFORE]
        points = np.concatenate([layout.output.look.edge_points(2), layout.output.look.fill_points(6)])
        points = points[~within(points, self.text_boxes(layout))]
        return points[layout.novel(points)]

    @cached_property
    def new_ink(self) -> list[Points]:
        return pieces(self.new_points, NEW_INK_GAP)

    @cached_property
    def is_the_figure(self) -> bool:
        """Whether the output is still this figure. On a blank page everything that was to go has gone."""
        kept = [index for index, mark in enumerate(self.landmarks.marks) if mark.before and mark.after]
        if len(kept) >= 3:
            return sum(self.found(index) is not None for index in kept) >= len(kept) / 3
        layout = self.layouts[AFTER]
        points = layout.reference.look.edge_points(2)
        blank = layout.reference.look.blurred[points[:, 1], points[:, 0]].min(axis=1, initial=255) > 200
        return bool(len(points[~blank]) and layout.shows(points[~blank], (0, 0)).mean() >= 0.5)


def as_points(flat: Sequence[int]) -> Points:
    return np.array(flat, np.intp).reshape(-1, 2)


def _is_on_side(box: Box, anchor: Box, side: tuple[int, int], em: float) -> bool:
    ahead = [(new - old) * sign for new, old, sign in zip(box.centre, anchor.centre, side, strict=True)]
    if any(sign and distance <= 0 for sign, distance in zip(side, ahead, strict=True)):
        return False
    if all(side) or not any(side):
        return True
    apart = max(box.x0 - anchor.x1, anchor.x0 - box.x1), max(box.y0 - anchor.y1, anchor.y0 - box.y1)
    along, across = apart if side[0] else apart[::-1]
    return along > -em / 2 and across < max(em, along)
