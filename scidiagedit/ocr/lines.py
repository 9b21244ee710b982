"""Reading a line in the direction in which it was written."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from scidiagedit.ocr.ink import Ink, ink_of
from scidiagedit.ocr.networks import LINE_HEIGHT, Pixels, recognise
from scidiagedit.ocr.regions import Region

# Margins around the letters, as shares of their height.
MARGIN_ABOVE, MARGIN_BESIDE = 0.2, 0.3
# One upright character is at most this much taller than wide, `1` and `l` aside.
TALL = 1.25
# A reading this sure is not tried in another direction.
SURE = 0.97
# How much better a reading must be to win against the more usual direction.
TURN_PENALTY = 0.03
# A reading of so few characters may be right by chance.
SHORT = 4
MAX_LINE_PIXELS = 4000


class Reading(NamedTuple):
    text: str
    confidence: float
    region: Region


def read_line(picture: Pixels, core: Region) -> Reading:
    reading = read_ink(ink_of(picture, core))
    if core.angle and len(reading.text) <= SHORT:
        # A symbol with a subscript, or an italic letter, looks like a slanted line.
        level = read_ink(ink_of(picture, core.upright.grown(-core.height / 4, -core.height / 4)))
        if len(reading.text) > 2 and reading.confidence >= SURE and _area(reading) < 0.75 * _area(level):
            return reading
        if level.confidence >= min(SURE, reading.confidence) - 0.1 and len(level.text) >= len(reading.text):
            return level
        if len(reading.text) <= 2:
            return reading._replace(region=level.region)
    return reading


def read_ink(ink: Ink) -> Reading:
    if ink.region.height < TALL * ink.region.width or ink.region.angle:
        turns = [0, 180] if abs(ink.region.angle) > 60 else [0]
    else:
        turns = [0, -90, 90] if ink.region.height < 2.5 * ink.region.width else [-90, 90, 0]
    readings = []
    for turn in turns:
        readings.append(reading := read_turned(ink, turn))
        if reading.confidence >= SURE and (len(reading.text) > SHORT if turn else len(reading.text) == 1):
            break
    return max(zip(turns, readings, strict=False), key=lambda pair: _merit(*pair))[1]


def _area(reading: Reading) -> float:
    return reading.region.width * reading.region.height


def _merit(turn: int, reading: Reading) -> float:
    # A tall blot that reads as one character when turned is a character standing upright, or no text at all.
    if turn in (-90, 90) and len(reading.text) < 2:
        return 0.0
    length_bonus = 0.01 * min(len(reading.text), 6)
    return reading.confidence + length_bonus - TURN_PENALTY * {0: 0, -90: 1, 90: 1.5, 180: 1}[turn]


def read_turned(ink: Ink, turn: int) -> Reading:
    pixels = np.ascontiguousarray(np.rot90(ink.pixels, turn // 90))
    if ink.ground is not None:
        above, beside = (max(1, round(share * pixels.shape[0])) for share in (MARGIN_ABOVE, MARGIN_BESIDE))
        pixels = np.asarray(
            cv2.copyMakeBorder(pixels, above, above, beside, beside, cv2.BORDER_CONSTANT, value=ink.ground)
        )
    scale = LINE_HEIGHT / pixels.shape[0]
    width = min(max(8, round(pixels.shape[1] * scale)), MAX_LINE_PIXELS)
    line = cv2.resize(pixels, (width, LINE_HEIGHT), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    return Reading(*_recognised(line.tobytes()), ink.region.turned(turn))


@lru_cache(maxsize=512)
def _recognised(line: bytes) -> tuple[str, float]:
    """Labels repeat within a figure, and most of them again in its other version."""
    return recognise(np.frombuffer(line, np.uint8).reshape(LINE_HEIGHT, -1, 3))
