"""Lines that OCR reads where a figure has outlined text or pixels."""

import re
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import GREY_CHROMA, Colour, chroma
from scidiagedit.geometry.masks import Mask
from scidiagedit.ocr.read import OcrLine, read_text
from scidiagedit.scene.ink import Pixels, as_colour, commonest, contrast, erase_text, glyph_ink, strongest
from scidiagedit.scene.letters import CHINESE, ITALIC, slant_of, with_scripts, without_rims
from scidiagedit.scene.lines import DESCENDING, SHORT
from scidiagedit.scene.objects import CUT_ANGLES, Line, Span

MIN_CONFIDENCE = 0.6
# OCR readily sees one letter in a box, a circle or an arrowhead.
MIN_CONFIDENCE_ALONE = 0.85
# Below this, and for a lone character, a reading is too often wrong to be quoted in an instruction.
SURE = 0.93
# Of an em: regular stems are about 0.08, bold ones about 0.13.
BOLD_STEM = 0.112
# Pixels around a letter in which the rest of its word is looked for.
AROUND = 40
ARROWHEADS = set("AVvY")
# OCR cannot tell dashes apart.
DASHES = str.maketrans("−–—", "---")


def recognize(picture: Pixels, live: Sequence[Line], places: Sequence[Box]) -> list[Line]:
    """The lines other than the live ones, in and around the `places` that may hold some."""
    around = Box.union(place.grown(AROUND) for place in places).pixels()
    x, y = around[1].start, around[0].start
    rest = erase_text(picture, ((line.box, line.background) for line in live))[around]
    read = read_text(Image.fromarray(rest)) if rest.size else []
    placed = (found.model_copy(update={"box": found.box.shifted(x, y)}) for found in read if _is_text(found))
    lines = (_measured(found, picture) for found in placed if any(found.box.overlap(place) for place in places))
    fresh = [x for x in lines if x and sum(x.box.overlap(other.box) for other in live) < 0.3 * x.box.area]
    # A script may be read with its line, and again by itself.
    return [x for x in fresh if not any(_is_read_again(x, whole) for whole in fresh)]


def _is_read_again(line: Line, whole: Line) -> bool:
    return line.glyphs in whole.glyphs and line.glyphs != whole.glyphs and whole.box.grown(1).contains(line.box)


def with_stem(line: Line, picture: Pixels) -> Line:
    """A live line, measured as OCR would measure it."""
    window, ink = glyph_ink(picture, line.box, line.background)
    return (
        replace(line, stem=_stem(picture[window], ink, line.background, line.colour) / line.size) if ink.any() else line
    )


def _is_text(found: OcrLine) -> bool:
    # The recogniser knows Chinese, and takes boxes and junctions for its simpler characters.
    letters = [character for character in found.text if character.isalnum() and character < CHINESE]
    chinese = sum(character >= CHINESE for character in found.text)
    if not letters:
        return len(set(found.text)) >= 3 and chinese >= 3 and found.confidence >= MIN_CONFIDENCE_ALONE
    if len(letters) > 2 and set(letters) <= ARROWHEADS and len(set(letters)) == 1:
        return False
    return found.confidence >= (MIN_CONFIDENCE if len(letters) > 1 else MIN_CONFIDENCE_ALONE)


def _measured(found: OcrLine, picture: Pixels) -> Line | None:
    text = " ".join(found.text.translate(DASHES).split())
    background = commonest(picture[found.box.grown(2).pixels()])
    window, ink = glyph_ink(picture, found.box, background)
    box, is_loose = found.box, ink.any()
    if is_loose:
        x, y, width, height = cv2.boundingRect(ink.astype(np.uint8))
        tight = Box(x, y, x + width, y + height).shifted(window[1].start, window[0].start)
        box = tight if tight.area > 0.4 * box.area or len(text) == 1 else box
    elif len(text) == 1:
        return None  # it is joined to other ink, as an arrowhead is
    else:
        window = box.pixels()
        ink = contrast(picture[window], background) > 40
    if not ink.any() or _is_dashes(text, ink):
        return None
    if is_loose and abs(found.angle) < 6:
        text = without_rims(text, ink, contrast(picture[window], background))
    angle = round(found.angle / 90) * 90 % 360 if min(found.angle % 90, -found.angle % 90) < 6 else found.angle % 360
    thickness = (
        box.width if angle % 180 == 90 else box.height if angle % 180 == 0 else 1.6 * box.area**0.5 / len(text) ** 0.5
    )
    size = thickness / ((0.53 if set(text) <= SHORT else 0.73) + (0.2 if DESCENDING & set(text) else 0))
    colour = _unfringed(picture[window][ink], background)
    stem = _stem(picture[window], ink, background, colour) / size
    spans = tuple(Span(word.start() / len(text), word.end() / len(text), colour) for word in re.finditer(r"\S+", text))
    sure = found.confidence >= SURE and (len(text) > 1 or text in "23456789") and not re.search(r"\S[¿¡]", text)
    marked = with_scripts(text, ink) if angle == 0 else text
    line = Line(
        marked or text,
        text,
        box,
        size,
        colour,
        background,
        angle,
        stem > BOLD_STEM,
        stem,
        live=False,
        spans=spans * (angle in CUT_ANGLES),
        sure=sure and marked is not None,
    )
    return replace(line, italic=slant_of(line, picture) > ITALIC)


def _is_dashes(text: str, ink: Mask) -> bool:
    """OCR takes the dashes of a slanted line for ones, though they stand end to end."""
    sides = cv2.minAreaRect(cv2.findNonZero(ink.astype(np.uint8)))[1]
    return len(text) > 1 and set(text) <= set("1Il ") and min(sides) < 0.2 * max(sides)


def _unfringed(pixels: Pixels, background: Colour) -> Colour:
    """Screens smooth grey letters with coloured fringes, which cancel out."""
    seen = strongest(pixels, background)
    mean = as_colour(pixels.mean(axis=0))
    return as_colour([sum(seen) / 3] * 3) if chroma(mean) < GREY_CHROMA > chroma(background) else seen


def _stem(pixels: Pixels, ink: Mask, background: Colour, colour: Colour) -> float:
    """The mean width of the strokes: twice their area over the length of their edges."""
    full = np.subtract(colour, background).astype(np.float32)
    share = (pixels - np.array(background, np.float32)) @ full / max(1.0, float(full @ full))
    near = cv2.dilate(ink.astype(np.uint8), np.ones((3, 3), np.uint8))
    coverage = np.pad(share.clip(0, 1) * near, 1)
    edges = np.hypot(np.diff(coverage, axis=0)[:, :-1], np.diff(coverage, axis=1)[:-1]).sum()
    return float(2 * coverage.sum() / max(1, edges))
