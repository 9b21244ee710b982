"""Labels of two figures that belong together, and the measures by which they are paired."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from scidiagedit.edits.diff import spelling
from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.elements import Label

Match = tuple[Label, Label]

NO_MATCH = 1e6
# A label shifts as one of this many nearest neighbours does.
NEIGHBOURS = 4


@dataclass
class Pairing:
    same: list[Match] = field(default_factory=list)
    reworded: list[Match] = field(default_factory=list)
    removed: list[Label] = field(default_factory=list)
    added: list[Label] = field(default_factory=list)
    doubtful: tuple[list[Label], list[Label]] = field(default_factory=lambda: ([], []))
    """Before and after: labels that OCR read in one figure only, or read differently, though the ink is alike."""

    def doubt(self, match: Match) -> None:
        """Take back a rewording."""
        self.reworded.remove(match)
        for labels, label in zip(self.doubtful, match, strict=True):
            labels.append(label)

    def shifts_near(self, box: Box, *, after: bool = False) -> list[Point]:
        """The ways in which a thing at `box` may have shifted."""
        nearest = sorted(self.same, key=lambda match: match[after].box.gap(box))[:NEIGHBOURS]
        return [(0.0, 0.0), *(displacement(old.box, new.box) for old, new in nearest)]


def say_the_same(old: Label, new: Label) -> bool:
    if not (old.live and new.live):
        return spelling.loose_key(old.glyphs) == spelling.loose_key(new.glyphs)
    return spelling.key(old.glyphs) == spelling.key(new.glyphs)


def displacement(old: Box, new: Box) -> Point:
    """How far a label has moved. One that grows from its left end, centre or right end has not."""
    across = min((new.x0 - old.x0, new.centre[0] - old.centre[0], new.x1 - old.x1), key=abs)
    down = min((new.y0 - old.y0, new.centre[1] - old.centre[1], new.y1 - old.y1), key=abs)
    return across, down


def distance(old: Box, new: Box, shifts: Sequence[Point]) -> float:
    return min(math.hypot(*displacement(old.shifted(*shift), new)) for shift in shifts)


def assign(costs: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """The cheapest one-to-one pairs of rows and columns, without those that cost `NO_MATCH`."""
    if not costs or not costs[0]:
        return []
    rows, columns = (indices.tolist() for indices in linear_sum_assignment(np.array(costs)))
    return [(row, column) for row, column in zip(rows, columns, strict=True) if costs[row][column] < NO_MATCH]
