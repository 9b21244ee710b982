"""Where the report draws each failure on an output: an outline, a number on blank ground, and a zoom. In pixels."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from scidiagedit.geometry.box import Box, Point

# The picture is searched for blank ground in squares of this side.
CELL = 6
# Out of 255. A cell whose pixels differ by more holds a letter or a line.
INKED = 24
# The side of a number's tag, in cells: odd, and just legible where the picture is a phone's width.
TAG = 9
# Between a thing and its outline.
CLEARANCE = 7
# A zoom has this shape, shows this much around the thing, and is at least this wide.
ZOOM_SHAPE, ZOOM_MARGIN, NARROWEST_ZOOM = 2.0, 50, 400


@dataclass(frozen=True)
class Mark:
    outline: Box
    tag: Box
    zoom: Box

    @property
    def nearest(self) -> Point:
        """The outline's point that a line from the tag leads to."""
        (x, y), box = self.tag.centre, self.outline
        return min(max(x, box.x0), box.x1), min(max(y, box.y0), box.y1)


@dataclass(frozen=True)
class Marked:
    canvas: Box
    marks: dict[int, Mark]

    @property
    def whole(self) -> Box:
        """A tag that finds no room on the canvas stands beside it."""
        return Box.union([self.canvas, *(box.grown(2) for x in self.marks.values() for box in (x.tag, x.outline))])


def marked(picture: Path, boxes: Mapping[int, Box]) -> Marked:
    """`boxes` are fractions of the picture, by number."""
    with Image.open(picture) as opened:
        grey, canvas = np.asarray(opened.convert("L")), Box(0, 0, *opened.size)
    outlines = {number: box.scaled(canvas.width, canvas.height).grown(CLEARANCE) for number, box in boxes.items()}
    grey = np.pad(grey, [(0, -side % CELL) for side in grey.shape], mode="edge")
    cells = grey.reshape(len(grey) // CELL, CELL, -1, CELL)
    # The border grows with the number of tags, so that it has room for them all.
    border = (TAG + 2) * (1 + len(boxes) // 8)
    inked = np.pad(np.ptp(cells, axis=(1, 3)) > INKED, border)
    taken = ndimage.maximum_filter(inked, TAG)
    ys, xs = (np.indices(taken.shape) - border + 0.5) * CELL
    # A tag inside an outline would seem to be that one's.
    enclosed = np.any([(box.x0 < xs) & (xs < box.x1) & (box.y0 < ys) & (ys < box.y1) for box in outlines.values()], 0)
    marks = {}
    for number, box in outlines.items():
        across, down = np.maximum(box.x0 - xs, xs - box.x1), np.maximum(box.y0 - ys, ys - box.y1)
        # Best is to touch the outline from outside, and then to be near its top left corner.
        cost = abs(np.hypot(across.clip(0), down.clip(0)) - TAG * CELL / 2) + np.hypot(xs - box.x0, ys - box.y0) / 20
        best = np.where(taken, np.inf, cost + enclosed * 2 * TAG * CELL).argmin()
        x, y = float(xs.flat[best]), float(ys.flat[best])
        taken |= np.maximum(abs(xs - x), abs(ys - y)) < TAG * CELL
        marks[number] = Mark(box, Box(x, y, x, y).grown(TAG * CELL / 2 - 2), _zoom(box, canvas))
    return Marked(canvas, marks)


def _zoom(box: Box, canvas: Box) -> Box:
    """Centred on the box, but for staying on the canvas where it can."""
    shown = box.grown(ZOOM_MARGIN)
    width = max(NARROWEST_ZOOM, shown.width, shown.height * ZOOM_SHAPE)
    room = Box.union([canvas, box]).grown(2)
    sides = ((box.centre[0], width / 2, room.x0, room.x1), (box.centre[1], width / ZOOM_SHAPE / 2, room.y0, room.y1))
    x, y = (sorted([low + half, middle, high - half])[1] for middle, half, low, high in sides)
    return Box(0, 0, width, width / ZOOM_SHAPE).centred_on((x, y))
