"""What a picture looks like at a glance: enough to match figures and to notice near-duplicates."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scidiagedit.geometry.masks import extent_of

Pixels = NDArray[np.uint8]

# Pixels on the long side: enough to match figures, and enough to see one changed digit.
GLANCE, CLOSE = 256, 1200
GRID = 24
INK_LEVEL = 245


def trimmed(picture: Image.Image) -> Pixels:
    """Without its white margins."""
    pixels = np.asarray(picture)
    ink = extent_of(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) < INK_LEVEL)
    return pixels[ink.pixels()] if ink.width else pixels


def ink_map(pixels: Pixels) -> Pixels:
    """Where the ink lies, on a small square grid, whatever the size and margins."""
    darkness = 255 - cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.resize(darkness, (GRID, GRID), interpolation=cv2.INTER_AREA), np.uint8)


def palette(pixels: Pixels) -> NDArray[np.float64]:
    """The share of each of 64 coarse colours in the ink."""
    flat = pixels.reshape(-1, 3)
    coarse = flat[flat.min(axis=1) < INK_LEVEL] // 64
    counts = np.bincount(coarse @ np.array([16, 4, 1]), minlength=64)
    return counts / max(1, int(counts.sum()))
