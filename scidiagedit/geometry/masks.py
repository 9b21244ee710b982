"""Sets of pixels: their extent, their surroundings and their separate parts."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box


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


def spread(mask: NDArray[Any], reach: int) -> NDArray[np.bool_]:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)).astype(bool)
