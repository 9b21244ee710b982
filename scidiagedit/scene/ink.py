"""Measures of ink in a picture, the same whatever drew it."""

from collections.abc import Iterable

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.fidelity import strongest_channel
from scidiagedit.geometry.masks import Mask

Pixels = NDArray[np.uint8]

# A smaller difference in every colour channel is anti-aliasing or compression noise.
VISIBLE = 24


def as_colour(values: Iterable[float]) -> Colour:
    red, green, blue = (min(255, max(0, round(float(value)))) for value in values)
    return red, green, blue


def commonest(pixels: Pixels) -> Colour:
    """The colour of most of these pixels."""
    rows = pixels.reshape(-1, 3)
    rows = rows[:: max(1, len(rows) // 400)]
    if not len(rows):
        return 255, 255, 255
    bins = (rows >> 4).astype(np.intp) @ (256, 16, 1)
    alike = rows[bins == np.bincount(bins).argmax()]
    return as_colour(np.sort(alike, axis=0)[len(alike) // 2])


def contrast(pixels: Pixels, background: Colour) -> NDArray[np.int16]:
    """How far each pixel is from `background`, in the channel where it is furthest."""
    gaps = np.abs(pixels.astype(np.int16) - np.array(background, np.int16))
    furthest: NDArray[np.int16] = np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2])
    return furthest


def strongest(pixels: Pixels, background: Colour) -> Colour:
    """The colour of the ink among these pixels, leaving out those that anti-aliasing has paled."""
    rows = pixels.reshape(-1, 3)
    if not len(rows):
        return background
    order = np.argsort(contrast(rows, background), kind="stable")
    return as_colour(rows[order[int(0.9 * (len(order) - 1))]])


def glyph_ink(picture: Pixels, box: Box, background: Colour) -> tuple[tuple[slice, slice], Mask]:
    """The ink that lies within `box`, without the lines that only pass through it."""
    window = box.grown(3).pixels()
    strength = contrast(picture[window], background)
    if not strength.size:
        return window, np.zeros(strength.shape, bool)
    ink = (strength > max(VISIBLE // 2, 0.25 * strength.max())).astype(np.uint8)
    count, parts = cv2.connectedComponents(ink)
    within = np.ones(count, bool)
    within[0] = False
    # A figure that is cropped to its ink has letters at its very edge.
    room = box.y0, len(picture) - box.y1, box.x0, picture.shape[1] - box.x1
    for side, beyond in zip((parts[0], parts[-1], parts[:, 0], parts[:, -1]), room, strict=True):
        within[np.asarray(side, np.intp)] &= beyond < 2
    return window, within[np.asarray(parts, np.intp)]


def erase_text(picture: Pixels, lines: Iterable[tuple[Box, Colour]]) -> Pixels:
    """The picture with the text in each box painted over in its background colour."""
    backdrop = picture.copy()
    for box, background in lines:
        window, ink = glyph_ink(picture, box, background)
        if ink.any():
            backdrop[window][cv2.dilate(ink.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0] = background
    return backdrop


def is_divided(picture: Pixels, gap: Box, background: Colour, *, along_rows: bool) -> bool:
    """Whether a rule or the edge of a box runs the whole way through `gap`."""
    ink = contrast(picture[gap.pixels()], background) > VISIBLE
    return bool(ink.size and ink.mean(axis=1 if along_rows else 0).max() > 0.9)


def steepness(picture: Pixels) -> NDArray[np.uint8]:
    """How much the colour changes around each pixel, in the channel where it changes most."""
    return strongest_channel(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))


def colours_at(picture: Pixels, points: NDArray[np.float64]) -> NDArray[np.int16]:
    """The pixels at an array of points, of any shape. Beyond the picture it is white."""
    x, y = points[..., 0], points[..., 1]
    inside = (x >= 0) & (y >= 0) & (x < picture.shape[1]) & (y < picture.shape[0])
    found: NDArray[np.int16] = picture[(y * inside).astype(np.intp), (x * inside).astype(np.intp)].astype(np.int16)
    found[~inside] = 255
    return found


def paint_over(mask: NDArray[np.uint8], geometry: BaseGeometry, width: float, value: int = 1) -> None:
    """Paint areas and lines on a mask, with a pen of that width."""
    for part in shapely.get_parts(geometry) if geometry.geom_type[0] in "MG" else [geometry]:
        is_area = isinstance(part, shapely.Polygon)
        points = np.round(
            8 * shapely.get_coordinates(part.exterior if isinstance(part, shapely.Polygon) else part) - 4
        ).astype(np.int32)
        if len(points) and is_area:
            cv2.fillPoly(mask, [points], (value,), shift=3)
        if len(points) and width:
            cv2.polylines(mask, [points], False, (value,), max(1, round(width)), shift=3)


def thickest(pixels: Pixels) -> float:
    """The width of the ink where it is widest. The ground is the colour at the border."""
    if not pixels.size:
        return 0.0
    ink = contrast(pixels, commonest(np.concatenate([pixels[0], pixels[-1]]))) > 100
    return 2 * float(cv2.distanceTransform(np.pad(ink, 1).astype(np.uint8), cv2.DIST_L2, 3).max())


def is_coloured(pixels: Pixels) -> bool:
    """Whether more of them are coloured, and unlike the ground in their corners, than lettering would colour."""
    if not pixels.size:
        return False
    ground = commonest(pixels[[0, 0, -1, -1], [0, -1, 0, -1]])
    return bool(np.mean((np.ptp(pixels, axis=2) > VISIBLE) & (contrast(pixels, ground) > VISIBLE)) > 0.35)


def is_tinted(pixels: Pixels) -> bool:
    """Whether the ink among them has a hue, however thin it is."""
    return bool(np.ptp(strongest(pixels, commonest(pixels))) > 3 * VISIBLE)


def is_on_paper(pixels: Pixels) -> bool:
    """Whether much of it is pale, or of one colour. A rendered scene or a dark screenshot is neither."""
    return bool(np.mean(pixels.max(axis=2) > 170) > 0.5 or np.mean(contrast(pixels, commonest(pixels)) < VISIBLE) > 0.6)


def is_photograph(pixels: Pixels) -> bool:
    """In a photograph most pixels differ a little from their neighbours. In a drawing few do."""
    steep = steepness(pixels)
    return bool(np.count_nonzero((steep > 1) & (steep < 40)) > 0.45 * steep.size)
