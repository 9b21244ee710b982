"""Where two outputs differ. Both get the same outlines, made from the two alone, so these favour neither."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from scidiagedit.core.pictures import decode, on_white
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import WINDOW, wrong_pixels
from scidiagedit.geometry.masks import Mask

# Where a figure may lie on a canvas that has grown: at its start, in its middle or at its end.
ANCHORS = (0.0, 0.5, 1.0)


@dataclass(frozen=True)
class Differences:
    outlines: list[list[float]]
    """Polygons, as x, y, x, y, ..., on a sheet on which the two pictures lie over each other."""
    places: tuple[Box, Box]
    """Where each picture lies on that sheet."""


def differences(first: bytes, second: bytes) -> Differences:
    """Pictures of different shapes are laid over each other in the way in which they agree best."""
    if first > second:  # so that the order of the two decides nothing
        found = differences(second, first)
        return Differences(found.outlines, found.places[::-1])
    pictures = on_white(decode(first)), on_white(decode(second))
    wrong, places = min(
        ((_wrong(pictures, places), places) for places in dict.fromkeys(_placings(*pictures))),
        key=lambda tried: tried[0].mean(),
    )
    # Grown, so that the letters of a word share an outline, and it hides none of them.
    grown = cv2.dilate(wrong.astype(np.uint8), np.ones((2 * WINDOW + 1,) * 2, np.uint8))
    contours, _ = cv2.findContours(grown, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return Differences([contour.ravel().tolist() for contour in contours], places)


def _placings(*pictures: Image.Image) -> Iterator[tuple[Box, Box]]:
    """At one width, and at one height."""
    for axis in (0, 1):
        shared = min(picture.size[axis] for picture in pictures)
        sizes = [[max(1, round(side * shared / each.size[axis])) for side in each.size] for each in pictures]
        width, height = map(max, *sizes)
        for anchor in ANCHORS:
            one, other = (
                Box(0, 0, w, h).shifted(round(anchor * (width - w)), round(anchor * (height - h))) for w, h in sizes
            )
            yield one, other


def _wrong(pictures: tuple[Image.Image, Image.Image], places: tuple[Box, Box]) -> Mask:
    whole = Box.union(places)
    one, other = (Image.new("RGB", (int(whole.width), int(whole.height)), "white") for _ in pictures)
    for sheet, picture, place in zip((one, other), pictures, places, strict=True):
        sheet.paste(picture.resize((int(place.width), int(place.height))), (int(place.x0), int(place.y0)))
    return wrong_pixels(one, other)
