"""The graphics that one figure has and the other lacks, once whatever merely shifted is accounted for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial import KDTree

from scidiagedit.edits.diff import strokes
from scidiagedit.edits.diff.cells import Cell, find_cells, holder
from scidiagedit.edits.diff.changes import Thing
from scidiagedit.edits.diff.look import NO_POINTS, Points, pieces, thinned, within
from scidiagedit.edits.diff.overlay import View
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import Mask, Picture, commonest

# Pixels: how far from its labels a shifted part of the figure reaches.
SHIFT_REACH = 260
# Fewer points than this are noise: they make less than a full stop.
MIN_PIECE = 22
NUDGES = [(x, y) for x in range(-8, 9, 4) for y in range(-8, 9, 4) if x or y]


@dataclass(frozen=True)
class Shift:
    """An offset that part of the figure has taken, and where that part is in the figure before."""

    offset: tuple[int, int]
    anchors: tuple[Box, ...]

    @property
    def reverse(self) -> "Shift":
        return Shift((-self.offset[0], -self.offset[1]), tuple(box.shifted(*self.offset) for box in self.anchors))


class Side:
    """One figure's graphics, and the part of them that is still to be explained."""

    def __init__(self, view: View, palette: set[Colour]) -> None:
        self.view = view
        self.look = view.look
        self.palette = palette
        self.points = NO_POINTS
        self.offsets = NO_POINTS
        """For each of `points`, the way to its partner."""
        self.kept = np.zeros(0, bool)
        self.left = NO_POINTS
        self.tinted = NO_POINTS
        """Kept points whose hue differs. Compression does that too, so they count only along a whole line."""

    @cached_property
    def cells(self) -> list[Cell]:
        return find_cells(self.look.picture)

    @cached_property
    def ground(self) -> Picture:
        return strokes.ground(self.look)

    @cached_property
    def inked(self) -> Picture:
        return strokes.strength(self.look, self.ground)

    def thing(self, label: Label) -> Thing:
        cell = holder(label, self.cells, self.view.labels)
        return Thing(Box.union((label.box, cell.box)) if cell else label.box, label, cell)

    def line_colour(self, points: Points) -> Colour:
        seen = strokes.line_colour(self.look.picture, self.inked, points)
        return strokes.unblended(seen, commonest(self.ground[points[:, 1], points[:, 0]]), self.palette)

    def take(self, which: Mask) -> Points:
        """Remove points from those left to explain."""
        taken, self.left = self.left[which], self.left[~which]
        return taken

    def take_near(self, points: Points, reach: float) -> int:
        self.tinted = self.tinted[~near(self.tinted, points, reach)]
        return len(self.take(near(self.left, points, reach)))

    def take_all(self, points: Points) -> int:
        return len(self.take(np.isin(self.look.index(self.left), self.look.index(points))))

    def rim_share(self, cell: Cell, *, or_tinted: bool = False) -> float:
        """How much of a cell's outline is left to explain."""
        points = concatenate([self.left, self.tinted]) if or_tinted else self.left
        close = points[within(points, [cell.box.grown(8)])]
        return len(thinned(close[cell.on_rim(close)], 8)) * 8 / (1.3 * cell.perimeter)

    def compare(self, other: "Side", shifts: Sequence[Shift]) -> None:
        """Find each point of this figure's edges in the other: in place, or else shifted with the labels near it."""
        points = self.look.edge_points()
        self.points = points = points[~within(points, self.view.text_boxes)]
        self.offsets = np.zeros_like(points)
        self.kept = self._agreed(other, points, (0, 0))
        for shift in shifts:
            open_ = np.flatnonzero(~self.kept & within(points, (box.grown(SHIFT_REACH) for box in shift.anchors)))
            found = open_[self._agreed(other, points[open_], shift.offset)]
            self.kept[found], self.offsets[found] = True, shift.offset
        unsettled = points[~self.kept]
        self.left = concatenate(
            piece for piece in pieces(unsettled, strokes.GAP) if (~self._found(other, piece, (0, 0))).sum() >= MIN_PIECE
        )

        in_place = points[self.kept & ~self.offsets.any(axis=1)]
        self.tinted = in_place[~self.look.hues.found_in(other.look.hues, in_place)]

    def forgive_nudges(self, other: "Side") -> None:
        """Drop the pieces that have only slipped by a few pixels, as things do when a figure is edited by hand."""
        for piece in pieces(self.left, strokes.GAP):
            sample = thinned(piece, 2)
            if any(self.look.found_in(other.look, sample, sample + nudge).mean() > 0.98 for nudge in NUDGES):
                self.take_all(piece)

    def _found(self, other: "Side", points: Points, offset: tuple[int, int]) -> Mask:
        there = points + offset
        return self.look.found_in(other.look, points, there) | within(there, other.view.text_boxes)

    def _agreed(self, other: "Side", points: Points, offset: tuple[int, int]) -> Mask:
        """Points that are found, and have no missing point beside them: the pale side of any edge is found anywhere."""
        found = self._found(other, points, offset)
        missing = np.zeros(self.look.picture.shape[:2], np.uint8)
        missing[points[~found, 1], points[~found, 0]] = 1
        near = cv2.dilate(missing, np.ones((5, 5), np.uint8))
        agreed: Mask = near[points[:, 1], points[:, 0]] == 0
        return agreed


def concatenate(parts: Iterable[Points]) -> Points:
    return np.concatenate([NO_POINTS, *parts])


def near(points: Points, others: Points, reach: float) -> Mask:
    """Which points are within `reach` of any of `others`."""
    if not len(points) or not len(others):
        return np.zeros(len(points), bool)
    distances, _ = KDTree(others).query(points, distance_upper_bound=reach)
    return np.asarray(np.isfinite(distances))
