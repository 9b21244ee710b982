"""Measures of text in a picture, the same whether the text is live, outlined or a raster."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour

Picture = NDArray[np.uint8]
Mask = NDArray[np.bool_]

# A smaller difference in every colour channel is anti-aliasing or compression noise.
VISIBLE = 24


def as_colour(values: Iterable[float]) -> Colour:
    red, green, blue = (min(255, max(0, round(float(value)))) for value in values)
    return red, green, blue


def commonest(pixels: Picture) -> Colour:
    """The colour of most of these pixels."""
    rows = pixels.reshape(-1, 3)
    rows = rows[:: max(1, len(rows) // 400)]
    if not len(rows):
        return 255, 255, 255
    bins = (rows >> 4).astype(np.intp) @ (256, 16, 1)
    alike = rows[bins == np.bincount(bins).argmax()]
    return as_colour(np.sort(alike, axis=0)[len(alike) // 2])


def contrast(pixels: Picture, background: Colour) -> NDArray[np.int16]:
    """How far each pixel is from `background`, in the channel where it is furthest."""
    gaps = np.abs(pixels.astype(np.int16) - np.array(background, np.int16))
    furthest: NDArray[np.int16] = np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2])
    return furthest


def strongest(pixels: Picture, background: Colour) -> Colour:
    """The colour of the ink among these pixels, leaving out those that anti-aliasing has paled."""
    rows = pixels.reshape(-1, 3)
    if not len(rows):
        return background
    order = np.argsort(contrast(rows, background), kind="stable")
    return as_colour(rows[order[int(0.9 * (len(order) - 1))]])


def glyph_ink(picture: Picture, box: Box, background: Colour) -> tuple[tuple[slice, slice], Mask]:
    """The ink that lies within `box`, without the lines that only pass through it."""
    window = box.grown(3).pixels()
    strength = contrast(picture[window], background)
    if not strength.size:
        return window, np.zeros(strength.shape, bool)
    ink = (strength > max(VISIBLE // 2, 0.25 * strength.max())).astype(np.uint8)
    count, parts = cv2.connectedComponents(ink)
    within = np.ones(count, bool)
    within[[0, *parts[0], *parts[-1], *parts[:, 0], *parts[:, -1]]] = False
    return window, within[np.asarray(parts, np.intp)]


def erase_text(picture: Picture, lines: Iterable[tuple[Box, Colour]]) -> Picture:
    """The picture with the text in each box painted over in its background colour."""
    backdrop = picture.copy()
    for box, background in lines:
        window, ink = glyph_ink(picture, box, background)
        if ink.any():
            backdrop[window][cv2.dilate(ink.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0] = background
    return backdrop


def is_divided(picture: Picture, gap: Box, background: Colour, *, along_rows: bool) -> bool:
    """Whether a rule or the edge of a box runs the whole way through `gap`."""
    ink = contrast(picture[gap.pixels()], background) > VISIBLE
    return bool(ink.size and ink.mean(axis=1 if along_rows else 0).max() > 0.9)
