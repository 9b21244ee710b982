"""Wholes and their parts: the areas that a drawing's lines enclose, however those lines were drawn.

A grid, a row of boxes and a box with dividers all look alike to a pupil. So the outlines are painted again, thin and
unbroken, and the enclosed areas are found in that picture.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

import cv2
import numpy as np
from scipy import ndimage

from scidiagedit.draw.measure.marks import WHITE, Mark
from scidiagedit.draw.measure.sketch import Sketch
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.ink import Mask, commonest, contrast

T = TypeVar("T")

own_box = attrgetter("box")

# Pixels. Lines that stop this short of each other are taken to meet.
LINE = 3
MARGIN = 4
# A part smaller than this share of a usual one is a gap between two flattened curves, or a right-angle sign.
SLIVER = 0.05
# Hatching, or a counter in a cell, colours at least this share of a part. A thick border's edge colours less.
COLOURED = 0.12
# Out of 255: how far a tint is from white. `gray!5` is 6, and `yellow!10` is 25.
TINTED = 9


@dataclass(frozen=True)
class Part:
    box: Box
    area: float
    """To the middle of the lines around it."""
    colour: Colour

    @property
    def is_rectangle(self) -> bool:
        return self.area > 0.93 * self.box.area


Whole = tuple[Part, ...]


def read_wholes(sketch: Sketch) -> list[Whole]:
    """Each set of joined lines that encloses something, with its parts in reading order."""
    lines = _boundaries(sketch)
    joined, _ = ndimage.label(lines, np.ones((3, 3)))
    wholes = []
    for number, window in enumerate(ndimage.find_objects(joined), start=1):
        if parts := list(_parts(joined[window] == number, window, sketch)):
            areas = np.sort([part.area for part in parts])
            usual = areas[np.searchsorted(np.cumsum(areas), areas.sum() / 2)]
            wholes.append(tuple(part for part in parts if part.area > SLIVER * usual))
    return [tuple(part for row in rows_of(whole, own_box) for part in row) for whole in wholes]


def box_of(whole: Whole) -> Box:
    return Box.union(part.box for part in whole)


def rows_of(items: Iterable[T], box: Callable[[T], Box]) -> list[tuple[T, ...]]:
    """From top to bottom, each from left to right."""
    rows: list[list[T]] = []
    for item in sorted(items, key=lambda item: box(item).centre[1]):
        if rows and box(item).centre[1] - box(rows[-1][0]).centre[1] < box(item).height / 3:
            rows[-1].append(item)
        else:
            rows.append([item])
    return [tuple(sorted(row, key=lambda item: box(item).x0)) for row in rows]


def _boundaries(sketch: Sketch) -> Mask:
    shape = tuple(side + 2 * MARGIN for side in sketch.scene.picture.shape[:2])
    lines, clipped, dashed, closed = (np.zeros(shape, np.uint8) for _ in range(4))
    for mark in filter(_can_enclose, sketch.marks):
        outline = [np.array([(point.real, point.imag) for point in mark.points]).round().astype(np.int32) + MARGIN]
        if mark.closed:
            cv2.fillPoly(closed, outline, (1,))
        # Shading that is painted over the dividing lines hides them from the reader too.
        if mark.tinted and mark.opaque and not mark.clipped:
            for layer in (lines, dashed):
                cv2.fillPoly(layer, outline, (0,))
        if mark.stroke or not mark.clipped:
            layer = clipped if mark.clipped else dashed if mark.dashed and not mark.closed else lines
            cv2.polylines(layer, outline, mark.closed, (1,), LINE - 1)
    if clipped.any():
        # A clipped line counts where the picture shows it.
        inked = np.pad(contrast(sketch.scene.picture, WHITE) >= TINTED, MARGIN).astype(np.uint8)
        lines |= clipped & (cv2.dilate(inked, np.ones((LINE, LINE), np.uint8)) > 0)
    # A dashed line inside an outline divides it. Outside, it is a guide to a number line or to another bar.
    has_outline = any(mark.closed and mark.stroke for mark in sketch.marks)
    return (lines | (dashed & closed if has_outline else dashed)) > 0


def _can_enclose(mark: Mark) -> bool:
    """Arrows and braces point at a whole, and may touch it, but are no part of it."""
    return mark.closed or not (any(mark.heads) or (mark.curved and not mark.bows))


def _parts(lines: Mask, window: tuple[slice, ...], sketch: Sketch) -> Iterator[Part]:
    areas, _ = ndimage.label(np.pad(~lines, 1, constant_values=True))
    top, left = (side.start - 1 - MARGIN for side in window)
    # The first area is the outside.
    for number, (rows, columns) in enumerate(ndimage.find_objects(areas)[1:], start=2):
        inside = areas[rows, columns] == number
        box = Box(columns.start, rows.start, columns.stop, rows.stop).shifted(left, top)
        if min(box.width, box.height) > 2 * sketch.point and sketch.scene.canvas.contains(box):
            padded = np.pad(inside, LINE).astype(np.uint8)
            area = cv2.dilate(padded, np.ones((LINE + 1, LINE + 1), np.uint8)).sum()
            yield Part(box.grown(LINE / 2), float(area), _colour(inside, box, sketch))


def _colour(inside: Mask, box: Box, sketch: Sketch) -> Colour:
    depth = cv2.distanceTransform(np.pad(inside, 1).astype(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    core = sketch.scene.backdrop[box.pixels()][depth >= depth.max() / 3]
    core = core[:: 1 + len(core) // 5000]
    coloured = core[contrast(core, WHITE) >= TINTED]
    return commonest(coloured) if len(coloured) >= COLOURED * len(core) else WHITE
