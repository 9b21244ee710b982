"""From the canvas that a diff works on, back to the pixels of the task's two pictures."""

from dataclasses import replace
from typing import Literal

from scidiagedit.benchmark.checks import Mark, Region, Trace
from scidiagedit.edits.diff.changes import Instance
from scidiagedit.edits.diff.compare import Diff
from scidiagedit.edits.diff.frame import Frame
from scidiagedit.edits.diff.look import Points
from scidiagedit.geometry.box import Box
from scidiagedit.scene.elements import Label


class Ground:
    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self.to_input, self.to_target = diff.before.view.frame.inverse, diff.after.view.frame.inverse
        pairing = diff.pairing
        self.pairs: list[tuple[Label | None, Label | None]] = [
            *pairing.same,
            *pairing.reworded,
            *((label, None) for label in (*pairing.removed, *pairing.doubtful[0])),
            *((None, label) for label in (*pairing.added, *pairing.doubtful[1])),
        ]
        self._index = {id(label): index for index, pair in enumerate(self.pairs) for label in pair if label}

    def marks(self) -> tuple[Mark, ...]:
        return tuple(
            Mark(before=_stored(old, self.to_input), after=_stored(new, self.to_target)) for old, new in self.pairs
        )

    def mark(self, label: Label) -> int:
        return self._index[id(label)]

    def region(self, before: Box, after: Box | None = None) -> Region:
        return Region(before=_rounded(self.to_input.box(before)), after=_rounded(self.to_target.box(after or before)))

    def region_of(self, instance: Instance) -> Region:
        return self.region(instance.things[0].box, instance.things[-1].box)

    def trace(self, before: Points, after: Points) -> Trace:
        return Trace(before=flat(self.to_input.points(before)), after=flat(self.to_target.points(after)))

    def fraction(self, box: Box, side: Literal["before", "after"]) -> Box:
        """The box as fractions of one figure's canvas."""
        canvas = getattr(self.diff, side).view.canvas
        share = box.shifted(-canvas.x0, -canvas.y0).scaled(1 / canvas.width, 1 / canvas.height)
        return Box(*(round(min(1.0, max(0.0, edge)), 4) for edge in share))


def flat(points: Points) -> tuple[int, ...]:
    return tuple(points.ravel().tolist())


def _rounded(box: Box) -> Box:
    return Box(*(round(float(edge), 1) for edge in box))


def _stored(label: Label | None, frame: Frame) -> Label | None:
    if label is None:
        return None
    lines = frame.label(label).lines
    return Label(
        tuple(replace(line, box=_rounded(line.box), size=round(line.size, 2), ids=(), spans=()) for line in lines)
    )
