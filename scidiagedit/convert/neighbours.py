"""What is drawn around a recovered line. OCR often skips a sign or a subscript, and "5" is no reading of "−5"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scidiagedit.convert.drawing import Glyph
from scidiagedit.convert.formulas import CLEARANCE, SNUG, THIN
from scidiagedit.convert.paths import Affine
from scidiagedit.convert.strips import sampled
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import strongest_channel
from scidiagedit.geometry.masks import blots_in

EM = 24  # pixels at which the line is looked at
# All in ems, with y growing downwards from the baseline. The rest of a line would lie this near, after one space.
SAME_LINE = 0.5
MIDDLE_OF_A_LETTER = (-0.9, 0.3)
LARGEST_LETTER = 1.5
# Ink this close to a line's end, even of something large, may be a letter that it runs through.
TOUCHING = 0.12
# A legend's marker or a list's bullet lies this near.
MARKER = 2.0
# Wide enough to show both ends of a fraction's bar.
SEEN = Box(-8.0, -2.0, 8.0, 1.5)
# Of the line's own contrast, and of a square em.
INKED, SPECK = 0.35, 0.004


@dataclass(frozen=True)
class Neighbours:
    unread: bool
    """Something that could be a character of this line is not among its glyphs."""
    set_apart: bool
    """It has a marker before it or a rule above it, so it does not go on from the line above."""


def neighbours_of(glyphs: Sequence[Glyph], pixels: np.ndarray, zoom: float) -> Neighbours:
    """`pixels` show the original, `zoom` to a unit of the canvas."""
    largest = max(glyphs, key=lambda glyph: glyph.size)
    step = largest.direction * largest.size
    to_canvas = Affine(step, step * 1j, largest.matrix.origin)
    boxes = [to_canvas.inverse().after(glyph.matrix).box(glyph.letter.outline.box) for glyph in glyphs]
    line = Box.union(boxes)
    seen = Box(line.x0 + SEEN.x0, SEEN.y0, line.x1 + SEEN.x1, SEEN.y1)
    to_line = Affine(1 / EM, 1j / EM, complex(seen.x0, seen.y0))
    shape = round(seen.height * EM), round(seen.width * EM)
    patch = sampled(pixels, Affine(zoom, zoom * 1j).after(to_canvas).after(to_line), shape).astype(np.int16)

    def window(box: Box) -> tuple[slice, slice]:
        return to_line.inverse().box(box).pixels()

    background = np.median(patch[window(line.grown(0.15))].reshape(-1, 3), axis=0)
    distance = strongest_channel(np.abs(patch - background))
    ink = distance > INKED * distance[window(line)].max()
    for box in boxes:
        ink[window(box.grown(0.03 + 0.7 / (zoom * largest.size)))] = False
    blobs = [to_line.box(box) for _, box, area in blots_in(ink)[1] if area > SPECK * EM**2]
    level = [blob for blob in blobs if blob.height < LARGEST_LETTER and _is_level(blob)]
    whole = [blob for blob in level if seen.grown(-0.1).contains(blob)]
    unread = any(blob.x0 < line.x1 + SAME_LINE and blob.x1 > line.x0 - SAME_LINE for blob in whole)
    bars = (blob for blob in blobs if blob.height < 2 * THIN and seen.grown(-0.1).contains(blob))
    unread = unread or any(_is_fraction(line, bar, blobs) for bar in bars)
    ends = (Box(line.x0 - TOUCHING, -0.5, line.x0, 0), Box(line.x1, -0.5, line.x1 + TOUCHING, 0))
    marked = any(line.x0 - MARKER < blob.x1 < line.x0 for blob in level)
    ruled = (ink[window(Box(line.x0, -1.5, line.x1, -0.75))].mean(axis=1) > 0.98).any() and line.width > 1
    return Neighbours(unread or any(ink[window(end)].any() for end in ends), marked or bool(ruled))


def _is_fraction(line: Box, bar: Box, blobs: Sequence[Box]) -> bool:
    """Whether the line is centred on one side of the bar, with other letters on the other side."""
    if abs(bar.centre[0] - line.centre[0]) > SNUG / 2 or bar.width < line.width - THIN or bar.gap(line) > CLEARANCE:
        return False
    across = [
        blob
        for blob in blobs
        if (blob.centre[1] - bar.centre[1]) * (line.centre[1] - bar.centre[1]) < 0
        if bar.x0 < blob.centre[0] < bar.x1 and blob.gap(bar) < CLEARANCE and blob.height < LARGEST_LETTER
    ]
    return bool(across) and bar.width - Box.union([line, *across]).width < SNUG


def _is_level(blob: Box) -> bool:
    """With the line's small letters, as the letter before a subscript is, or where its scripts and accents are."""
    return (blob.y0 < 0 and blob.y1 > -0.6) or MIDDLE_OF_A_LETTER[0] < blob.centre[1] < MIDDLE_OF_A_LETTER[1]
