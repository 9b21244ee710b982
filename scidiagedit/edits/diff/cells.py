"""The boxes and circles that a picture shows, found by their flat insides, so that rasters have them too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from scidiagedit.edits.diff.look import Points, spread
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import Mask, Picture, commonest

FLAT = 12
MIN_SIDE = 6
# Pixels. A smaller shape that is neither a box nor round is an arrowhead.
MAX_HEAD = 30
# Of its convex hull. The gaps between boxes and arrows are flat too, but they are ragged.
MIN_SOLIDITY = 0.86
# Pixels outside a cell that belong to its outline.
RIM = 7
# A cell with more room than this, in square ems for each letter, is a panel that a label merely stands in.
MAX_ROOM = 16


@dataclass(frozen=True, eq=False)
class Cell:
    box: Box
    kind: Literal["box", "circle", "oval", "shape"]
    fill: Colour
    contour: Points

    def on_rim(self, points: Points, reach: int = RIM) -> Mask:
        """Which points are on the cell's outline."""
        origin = np.array([self.box.x0, self.box.y0], np.intp) - reach - 1
        rim = np.zeros((round(self.box.height) + 2 * reach + 3, round(self.box.width) + 2 * reach + 3), np.uint8)
        cv2.polylines(rim, [(self.contour - origin).astype(np.int32)], True, 1, 2 * reach)
        local = (points - origin).clip(0, np.array(rim.shape[::-1]) - 1)
        return np.asarray(rim[local[:, 1], local[:, 0]], bool)

    @property
    def perimeter(self) -> float:
        return float(cv2.arcLength(self.contour.astype(np.int32), True))


def find_cells(backdrop: Picture) -> list[Cell]:
    flat = (spread(backdrop) <= FLAT).astype(np.uint8)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(flat, connectivity=4)
    height, width = flat.shape
    cells = []
    for index in np.flatnonzero(stats[1:, 2:4].min(axis=1) >= MIN_SIDE) + 1:
        x, y, w, h, area = map(int, stats[index])
        box = Box(x, y, x + w, y + h)
        if (x == 0) + (y == 0) + (x + w == width) + (y + h == height) > 1 or area < 0.15 * box.area:
            continue
        own = parts[box.pixels()] == index
        (contour, *_), _ = cv2.findContours(own.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        hull = cv2.convexHull(contour)
        if cv2.contourArea(contour) >= MIN_SOLIDITY * cv2.contourArea(hull) > 0:
            kind, fill = _kind(hull, w, h), commonest(backdrop[box.pixels()][own])
            if kind != "shape" or max(w, h) > MAX_HEAD:
                cells.append(Cell(box, kind, fill, hull.reshape(-1, 2).astype(np.intp) + np.array([x, y])))
    return cells


def holder(label: Label, cells: Sequence[Cell], labels: Sequence[Label]) -> Cell | None:
    """The cell that `label` names."""
    centre, least = label.box.centre, 0.7 * label.box.area
    around = [cell for cell in cells if cell.box.holds(centre) and cell.box.area > least]
    cell = min(around, key=lambda cell: cell.box.area, default=None)
    if cell is None or cell.box.area > MAX_ROOM * label.size**2 * max(4, len(label.glyphs)):
        return None
    inside = [other for other in labels if cell.box.holds(other.box.centre)]
    return cell if len(inside) <= 3 and label == min(inside, key=lambda other: other.box.y0) else None


def _kind(hull: cv2.typing.MatLike, width: int, height: int) -> Literal["box", "circle", "oval", "shape"]:
    share = cv2.contourArea(hull) / ((width - 1) * (height - 1))
    if share > 0.87:
        return "box"
    if share > 0.72 and len(hull) > 7:
        return "circle" if 0.85 < width / height < 1.18 else "oval"
    return "shape"
