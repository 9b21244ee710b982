"""What is visible on a page, in connected pieces. Pixels settle clips, masks and white-on-white for free."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.masks import extent_of
from scidiagedit.mining.pdf.embedded import Graphic
from scidiagedit.mining.pdf.text import Line

# The palest panel backgrounds are about 248.
PAPER_LEVEL = 251
# Points. A rule is no thicker than this, and a drawing is larger both ways.
RULE = 3
LETTERS = 20


@dataclass(frozen=True, eq=False)
class Piece:
    box: Box
    drawn: bool
    """False for text and for lone rules."""
    font: str | None = None
    graphic: Graphic | None = None
    """Set if it is an embedded graphic, whole."""


class Ink:
    """A page at one pixel to the point."""

    def __init__(self, picture: Image.Image) -> None:
        red, green, blue = cv2.split(np.asarray(picture))
        # One byte a pixel, wrapping round, that changes with its colour.
        self.shades = np.asarray(red + 3 * green + 7 * blue, np.uint8)
        self._mask = (np.minimum(np.minimum(red, green), blue) < PAPER_LEVEL).astype(np.uint8)

    def shows(self, box: Box) -> bool:
        return bool(self._mask[box.pixels()].any())

    @cached_property
    def blots(self) -> list[Box]:
        """The boxes of its connected parts that are longer than a letter or two."""
        return _components(self._mask, LETTERS)

    def beyond(self, other: "Ink", box: Box) -> Box | None:
        """Around the ink in `box` that `other` lacks."""
        return _tight(self._mask & (self.shades != other.shades), box)

    def is_hollow(self, box: Box) -> bool:
        """Whether a band just inside `box` is blank, as within a plain frame."""
        inner = self._mask[box.grown(-2).pixels()]
        return not (inner[:1].any() or inner[-1:].any() or inner[:, :1].any() or inner[:, -1:].any())

    def frames(self, lines: Iterable[Line]) -> list[Box]:
        """The boxes of connected drawings, such as a frame or a shaded panel with text on it."""
        boxes = [line.box for line in lines]
        return [box for box in self.blots if box.width > 40 and box.height > 20 and _beyond(box, boxes)]

    def pieces(self, erased: Iterable[Box], lines: Sequence[Line]) -> list[Piece]:
        """All that is left after erasing, with the lines of text among it as pieces of their own."""
        mask = self._mask.copy()
        for box in erased:
            mask[box.grown(0.5).pixels()] = 0
        texts = [Piece(tight, False, line.font) for line in lines if (tight := _tight(mask, line.box))]
        for line in lines:
            mask[line.box.pixels()] = 0
        joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        return texts + [Piece(box, min(box.width, box.height) > RULE) for box in _components(joined)]


def _beyond(box: Box, lines: Sequence[Box]) -> bool:
    # Letters of neighbouring lines can touch at this resolution; a frame reaches past the text in it.
    inside = [line for line in lines if line.overlap(box)]
    return not inside or not Box.union(inside).grown(1).contains(box)


def _components(mask: NDArray[np.generic], least: int = 0) -> list[Box]:
    left, top, width, height = cv2.boundingRect(np.asarray(mask, np.uint8))
    if not width:
        return []
    stats = cv2.connectedComponentsWithStats(np.asarray(mask[top : top + height, left : left + width], np.uint8))[2][1:]
    long = stats[stats[:, 2:4].max(axis=1) > least]
    return [Box(x, y, x + across, y + down).shifted(left, top) for x, y, across, down, _ in long.tolist()]


def _tight(mask: NDArray[np.uint8], box: Box) -> Box | None:
    rows, columns = box.pixels()
    tight = extent_of(mask[rows, columns])
    return tight.shifted(columns.start, rows.start) if tight.width else None
