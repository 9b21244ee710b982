"""Sets of pixels: their extent, their surroundings and their separate parts."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box

Mask = NDArray[np.bool_]

# Pixels around a drawing that was cropped to its ink; and out of 255, the darkest page that is taken to be white.
MARGIN, PAPER = 12, 245


class Blot(NamedTuple):
    number: int
    box: Box
    area: int


def blots_in(mask: NDArray[Any]) -> tuple[NDArray[Any], list[Blot]]:
    """For each pixel the number of its blot, or 0; and the blots."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return numbers, [Blot(n, Box(x, y, x + w, y + h), area) for n, (x, y, w, h, area) in enumerate(stats.tolist()) if n]


def extent_of(mask: NDArray[Any]) -> Box:
    """With no width if the mask is empty."""
    x, y, width, height = cv2.boundingRect(np.asarray(mask, np.uint8))
    return Box(x, y, x + width, y + height)


def with_margin(picture: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], int]:
    """A drawing on white whose ink touches its edge gets a margin, so that what lies there is whole. And its width."""
    rim = np.concatenate((picture[0], picture[-1], picture[:, 0], picture[:, -1])).min(axis=1)
    margin = MARGIN * bool(np.median(rim) >= PAPER and rim.min() < 128)
    return np.pad(picture, ((margin, margin), (margin, margin), (0, 0)), constant_values=255), margin


def spread(mask: NDArray[Any], reach: int) -> NDArray[np.bool_]:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)).astype(bool)
