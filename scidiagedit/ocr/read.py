"""Reading text from pixels."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, Record, cache_folder, digest
from scidiagedit.core.identity import code_id
from scidiagedit.core.pictures import on_white
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.masks import with_margin
from scidiagedit.ocr.blots import letter_like, stacked
from scidiagedit.ocr.lines import SHORT, SURE, Reading, read_line
from scidiagedit.ocr.lone import lone_characters
from scidiagedit.ocr.regions import find_lines, find_vertical_lines, reach_of

MIN_CONFIDENCE = 0.6
# Arrowheads, nodes and icons are read as single characters, though with less confidence.
MIN_CONFIDENCE_ALONE = 0.8
# Pixels by which a letter's outline may reach beyond the ink that shows.
SLACK = 3

# The recogniser sometimes gives brackets and commas in their full-width forms.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
# In small print, rn and m are one shape. These stems are common with the first, and in no word with the second.
_RUN_TOGETHER = re.compile(
    r"\b((?:[Ll]ea|[Pp]atte|[Rr]etu|[Gg]ove|[Cc]once)(?=m(?:s|e[dr]s?|ing|able|t)?\b)"
    r"|(?:[Kk]e|[Ii]nte|[Ee]xte|[Aa]lte|[Jj]ou|[Bb]e)(?=m(?:el|al|et\b|at[ei]|oulli)))m"
)

# So are l and I. These stems start with the second, which also ends a word in capitals, unless that names a chloride.
_CAPITAL_I = re.compile(
    r"\bl(?=n(?:put|dex|fo|fer|it|st|te|tr|ve|cre)|m(?:age|pl|po)|Ds?\b)|(?<=[A-Z]{2})(?<!C)l(?=s?\b)"
    r"|(?<=[a-z])l(?=n(?:dex|put|fo|terf|stan))"
)

# A letter of a word with a cedilla, an ogonek or a like mark under it, other than the French ç.
_ACCENTED = re.compile("[ąęįųşșţțņļķŗĄĘĮŲŞȘŢȚ]")


class OcrLine(Record):
    text: str
    box: Box
    """The upright box around its ink, in pixels of the picture."""
    angle: float
    """Degrees clockwise: -90 reads from bottom to top."""
    confidence: float
    height: float = 0.0
    """Of its ink, across the direction of reading."""


class _Stored(Document):
    lines: tuple[OcrLine, ...]


def read_text(picture: Image.Image, letters: Sequence[Box] | None = None) -> list[OcrLine]:
    """The lines of text in a picture, from top to bottom. Given `letters`, only those that may hold one are read."""
    picture = on_white(picture)
    key = digest(code_id("ocr.read"), picture.size, picture.tobytes(), letters)
    path = cache_folder("ocr") / f"{key}.json"
    with suppress(OSError, UserError):
        return list(_Stored.load(path).lines)
    lines = _read(picture, letters)
    with suppress(OSError):
        _Stored(lines=tuple(lines)).save(path)
    return lines


def _read(picture: Image.Image, letters: Sequence[Box] | None = None) -> list[OcrLine]:
    pixels, margin = with_margin(np.asarray(picture))
    if not (blots := letter_like(pixels)):
        return []
    boxes = np.array(letters or ()).reshape(-1, 4) + margin

    def is_wanted(box: Box) -> bool:
        x0, y0, x1, y1 = box.grown(SLACK)
        return letters is None or bool(((boxes >= (x0, y0) * 2) & (boxes <= (x1, y1) * 2)).all(axis=1).any())

    cores = (core for core in find_lines(pixels) if is_wanted(core.box.grown(2 * reach_of(core))))
    readings = [reading for core in cores if _is_text(reading := read_line(pixels, core))]
    settled = [reading.region.box for reading in readings if _is_settled(reading)]
    for core in find_vertical_lines(pixels, stacked(list(filter(is_wanted, blots)), settled)):
        if not any(box.overlap(core.box) for box in settled):
            reading = read_line(pixels, core)
            if _is_text(reading) and reading.region.angle:
                readings = _with(readings, reading)
    readings += lone_characters(pixels, readings, is_wanted)
    # Squares, bars and grids look like the simplest Chinese characters.
    if not any(len(set(filter(_is_wide, reading.text))) > 2 for reading in readings):
        readings = [reading for reading in readings if not all(map(_is_wide, reading.text.replace(" ", "")))]
    # A speck or a line by a letter is read as an accent. Where there are true accents, there are several.
    if sum(bool(_ACCENTED.search(reading.text)) for reading in readings) < 3:
        readings = [x._replace(text=_ACCENTED.sub(_unaccented, x.text)) for x in readings]
    lines = [_line(reading, picture.size, margin) for reading in readings]
    return sorted(lines, key=lambda line: (line.box.y0, line.box.x0))


def _with(readings: list[Reading], vertical: Reading) -> list[Reading]:
    """Put a vertical line in place of what was read there before, if it explains more."""
    box = vertical.region.box
    rivals = [other for other in readings if other.region.box.overlap(box) > 0.3 * min(box.area, other.region.box.area)]
    # A column of level characters can also be read as one line, and a tie leaves it as it stands.
    lead = -0.1 if any(other.region.angle for other in rivals) else 0.1
    if _evidence(vertical) <= sum(map(_evidence, rivals)) + lead or vertical.confidence < MIN_CONFIDENCE_ALONE:
        return readings
    return [*(other for other in readings if other not in rivals), vertical]


def _evidence(reading: Reading) -> float:
    return sum(map(str.isalnum, reading.text)) * reading.confidence**2


def _is_settled(reading: Reading) -> bool:
    return abs(reading.region.angle) != 90 and len(reading.text) >= SHORT and reading.confidence >= SURE - 0.05


def _is_text(reading: Reading) -> bool:
    least = MIN_CONFIDENCE if len(reading.text) > 1 else MIN_CONFIDENCE_ALONE
    return reading.confidence >= least and any(character.isalnum() for character in reading.text)


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) == "W"


def _unaccented(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFD", found[0])[0]


def _line(reading: Reading, size: tuple[int, int], margin: int) -> OcrLine:
    edges = (min(max(edge - margin, 0), limit) for edge, limit in zip(reading.region.box, size * 2, strict=True))
    return OcrLine(
        text=_CAPITAL_I.sub("I", _RUN_TOGETHER.sub(r"\1rn", reading.text.translate(_NARROW))),
        box=Box(*(round(edge, 1) for edge in edges)),
        angle=round(reading.region.angle, 1),
        confidence=round(reading.confidence, 3),
        height=round(reading.region.height, 1),
    )
