"""Find the photographs and rendered data in a raster figure: the parts that are not flat colour, lines and text."""

import cv2
import numpy as np
from PIL import Image

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.masks import blots_in

TILE = 16
# A tile of lines and text is mostly its two commonest colours. One of a photograph is not.
MAX_FLAT_SHARE = 0.45
MIN_TILES = 9
# Of 255: the least by which a panel's edge differs from the ground around it.
EDGE = 12


def find_photos(picture: Image.Image) -> list[Box]:
    pixels = np.asarray(picture)
    rows, columns = picture.height // TILE, picture.width // TILE
    if not rows or not columns:
        return []
    coarse = (pixels[: rows * TILE, : columns * TILE] >> 3).astype(np.int32) @ (1024, 32, 1)
    tiles = coarse.reshape(rows, TILE, columns, TILE).swapaxes(1, 2).reshape(rows * columns, -1)
    flat = np.array([np.sort(np.unique(tile, return_counts=True)[1])[-2:].sum() for tile in tiles]) / TILE**2
    busy = (flat < MAX_FLAT_SHARE).reshape(rows, columns).astype(np.uint8)
    solid = cv2.morphologyEx(busy, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    found: list[Box] = []
    for _, core, area in blots_in(solid)[1]:
        if area >= MIN_TILES:
            box = _grown_to_edges(pixels, core.scaled(TILE, TILE))
            touching = [other for other in found if other.overlap(box)]
            found = [other for other in found if other not in touching] + [Box.union([box, *touching])]
    return sorted(found, key=lambda box: (box.y0, box.x0))


def _grown_to_edges(pixels: np.ndarray, core: Box) -> Box:
    """Move each side outwards until it meets a row or column that is nearly all one colour."""
    height, width = pixels.shape[:2]
    x0, y0, x1, y1 = map(int, core.grown(-TILE / 2))
    x1, y1 = min(x1, width), min(y1, height)

    def varied(line: np.ndarray) -> bool:
        return bool((np.abs(line - np.median(line, axis=0)).max(axis=1) > EDGE).mean() > 0.2)

    while True:
        before = x0, y0, x1, y1
        x0 -= x0 > 0 and varied(pixels[y0:y1, x0 - 1])
        y0 -= y0 > 0 and varied(pixels[y0 - 1, x0:x1])
        x1 += x1 < width and varied(pixels[y0:y1, x1])
        y1 += y1 < height and varied(pixels[y1, x0:x1])
        if (x0, y0, x1, y1) == before:
            return Box(x0, y0, x1, y1)
