"""Characters that stand alone, as in a graph's nodes. The detector, which looks for lines, misses many."""

from collections.abc import Callable, Iterator, Sequence
from string import ascii_letters, digits

import cv2
import numpy as np

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.masks import blots_in
from scidiagedit.ocr.ink import MIN_CONTRAST, Ink, commonest_colour
from scidiagedit.ocr.lines import Reading, read_ink, read_turned
from scidiagedit.ocr.networks import Pixels
from scidiagedit.ocr.regions import Region

# In pixels, and as a share of the picture's long side.
MIN_HEIGHT, MAX_HEIGHT = 7, 0.05
CONTRAST = 70
# The share of its height that is clear around a character, even in a snug circle.
CLEAR = 0.12
MIN_CONFIDENCE = 0.97
# More blots than this are a plot's markers.
MAX_BLOTS = 150
# Rings, crosses, ticks, arrowheads, corners and dashes are drawn far more often than they are written.
CHARACTERS = frozenset(ascii_letters + digits + "αβγδεθλμπρστφψω") - frozenset("oO0xXvVlILT")


def lone_characters(picture: Pixels, known: Sequence[Reading], is_wanted: Callable[[Box], bool]) -> list[Reading]:
    blots = list(_blots(picture, [reading.region.box.grown(2) for reading in known]))
    wanted = (blot for blot in blots if len(blots) <= MAX_BLOTS and is_wanted(blot.region.box))
    likely = (blot for blot in wanted if _is_character(read_turned(blot, 0)))
    return list(filter(_is_character, map(read_ink, likely)))


def _is_character(reading: Reading) -> bool:
    return reading.text in CHARACTERS and reading.confidence >= MIN_CONFIDENCE and not reading.region.angle


def _blots(picture: Pixels, taken: Sequence[Box]) -> Iterator[Ink]:
    """Marks of a character's size and build, with nothing around them."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    tallest = MAX_HEIGHT * max(grey.shape)
    marks = cv2.absdiff(grey, cv2.medianBlur(grey, 2 * min(round(tallest / 4), 60) + 3)) > CONTRAST
    for _, box, area in blots_in(marks)[1]:
        width, height = box.width, box.height
        if not (MIN_HEIGHT <= height <= tallest and 0.25 <= width / height <= 1.5 and area < 0.7 * width * height):
            continue
        around = picture[box.grown(max(2, CLEAR * height)).pixels()].astype(np.int16)
        rim = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
        ground = commonest_colour(rim)
        if (np.abs(rim - ground).max(axis=1) > MIN_CONTRAST).mean() < 0.02 and not any(map(box.overlap, taken)):
            yield Ink(Region(*box.centre, width, height), picture[box.grown(1).pixels()], tuple(map(float, ground)))
