"""Find the text that a figure holds only as outlines or pixels, and put live text in its place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
from PIL import Image

from scidiagedit.convert.drawing import Drawing, Glyph, Mark, Picture, Shape
from scidiagedit.convert.lines import Line, is_live, join_lines
from scidiagedit.convert.neighbours import SAME_LINE, neighbours_of
from scidiagedit.convert.panels import FAST_PNG
from scidiagedit.convert.paths import Path
from scidiagedit.convert.recovered_lines import RecoveredLine, in_outlines, in_pixels, subpaths
from scidiagedit.core.pictures import decode, png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.masks import spread
from scidiagedit.ocr.read import read_text

MIN_CONFIDENCE = 0.85
# OCR takes a second, so it runs only on a drawing with this many different shapes that could be letters.
MIN_LETTER_SHAPES = 3
MAX_LETTER_HEIGHT = 0.15  # of the canvas's long side
LETTER_POINTS = 8
HOLLOW = 0.85  # of the area of its convex hull
# A picture is a raster diagram if it fills this much of a figure that has no text of its own.
RASTER_SHARE = 0.5


def find_text(drawing: Drawing, picture: Image.Image) -> list[RecoveredLine]:
    """`picture` is how the drawing looks."""
    inked = [mark for mark in drawing.marks if isinstance(mark, Shape | Glyph) and _is_plain_ink(mark)]
    outlined = [mark for mark in inked if not (isinstance(mark, Glyph) and is_live(mark))]
    letters = len({letter for mark in outlined for letter in _letters_in(mark, drawing.canvas)})
    raster = None if len(outlined) < len(inked) else _raster_diagram(drawing)
    if letters < MIN_LETTER_SHAPES and raster is None:
        return []
    unit = drawing.canvas.width / picture.width
    parts = None if raster else [part.box.scaled(1 / unit, 1 / unit) for mark in outlined for part in subpaths(mark)]
    lines = [line for line in read_text(picture, parts) if line.confidence >= MIN_CONFIDENCE and line.height]
    found = in_outlines(lines, unit, inked, set(outlined)) if letters >= MIN_LETTER_SHAPES else []
    found = [*_joined(found), *_joined(in_pixels(lines, unit, raster) if raster else [])]
    pixels, whole = np.asarray(picture), []
    for line in found:
        around = neighbours_of(line.glyphs, pixels, 1 / unit)
        line.glyphs[0].opens_label = around.set_apart
        whole += [] if around.unread else [line]
    return consistent(whole)


def consistent(found: Sequence[RecoveredLine]) -> list[RecoveredLine]:
    """One shape may draw several lines. It can go only if every one of them was read, and read once."""
    kept = list(found)
    while True:
        boxes: dict[Mark, list[Box]] = {}
        for line in kept:
            for mark in () if line.erase else line.marks:
                boxes.setdefault(mark, []).append(line.box)
        partly = {
            mark
            for mark, read in boxes.items()
            if any(sum(box.grown(0.1 * min(box.width, box.height)).holds(part.box.centre) for box in read) != 1
                   for part in subpaths(mark))
        }  # fmt: skip
        if not partly:
            return kept
        kept = [line for line in kept if partly.isdisjoint(line.marks)]


def with_text(drawing: Drawing, found: Sequence[RecoveredLine]) -> Drawing:
    """The drawing without each line's outlines or pixels, and with its glyphs on top."""
    gone = {mark for line in found for mark in line.marks}
    marks: list[Mark] = [
        _painted_out(mark, found) if isinstance(mark, Picture) and mark in gone else mark
        for mark in drawing.marks
        if isinstance(mark, Picture) or mark not in gone
    ]
    return replace(drawing, marks=[*marks, *(glyph for line in _in_reading_order(found) for glyph in line.glyphs)])


def _read_once(found: list[RecoveredLine]) -> Iterator[RecoveredLine]:
    """Where two lines claim the same ink, the longer stands if they agree, and neither if they do not."""
    boxes = [line.box for line in found]
    for line, box in zip(found, boxes, strict=True):
        rivals = [
            other for other, theirs in zip(found, boxes, strict=True) if other is not line and theirs.overlap(box)
        ]
        if all(
            ours.letter.text == theirs.letter.text and len(line.glyphs) > len(other.glyphs)
            for other in rivals
            for ours, theirs in product(line.glyphs, other.glyphs)
            if ours.box.overlap(theirs.box) > 0.5 * min(ours.box.area, theirs.box.area)
        ):
            yield line


def _joined(found: list[RecoveredLine]) -> list[RecoveredLine]:
    """OCR reads a subscript, or a word after a wide space, as a line of its own."""
    joined: list[RecoveredLine] = []
    for line in sorted(_read_once(found), key=lambda line: Line.of(line.glyphs[0]).start):
        near = (other for other in joined if other.box.gap(line.box) < SAME_LINE * other.glyphs[0].size)
        before = next((other for other in near if len(join_lines([*other.glyphs, *line.glyphs])) == 1), None)
        if before is None:
            joined.append(line)
        else:
            both = RecoveredLine(
                [*before.glyphs, *line.glyphs], [*before.marks, *line.marks], (*before.erase, *line.erase)
            )
            joined[joined.index(before)] = both
    return joined


def _is_plain_ink(mark: Shape | Glyph) -> bool:
    if isinstance(mark, Glyph):
        return mark.letter.plain and not mark.blank and not mark.formula
    return isinstance(mark.fill, str) and (not mark.stroke or mark.stroke.colour == mark.fill)


def _letters_in(mark: Mark, canvas: Box) -> list[object]:
    """Something that tells each possible letter from the others, but not one marker of a plot from the next."""
    if not isinstance(mark, Shape):
        return [mark.letter] if isinstance(mark, Glyph) else []
    tallest = MAX_LETTER_HEIGHT * max(canvas.width, canvas.height)
    # Markers and arrowheads have fewer points, or are stroked too, or have no hollow.
    parts = mark.path.parts() if len(mark.path.points) >= LETTER_POINTS and not mark.stroke else ()
    small = (part for part in parts if len(part.points) >= LETTER_POINTS and part.box.height < tallest)
    return [part.steps for part in small if _is_hollow(part)]


def _is_hollow(part: Path) -> bool:
    corners = part.contours[0].view(np.float64).reshape(-1, 2).astype(np.float32)
    return cv2.contourArea(corners) < HOLLOW * cv2.contourArea(cv2.convexHull(corners))


def _raster_diagram(drawing: Drawing) -> Picture | None:
    pictures = (mark for mark in drawing.marks if isinstance(mark, Picture) and mark.matrix.upright)
    return next(
        (mark for mark in pictures if mark.box.overlap(drawing.canvas) > RASTER_SHARE * drawing.canvas.area), None
    )


def _painted_out(picture: Picture, lines: Sequence[RecoveredLine]) -> Picture:
    pixels = np.array(decode(picture.content))
    for window, covered in (part for line in lines for part in line.erase):
        around = spread(covered, 1) & ~covered
        pixels[window][covered] = np.median(pixels[window][around], axis=0)
    return replace(picture, content=png_bytes(Image.fromarray(pixels), FAST_PNG))


def _in_reading_order(lines: Sequence[RecoveredLine]) -> list[RecoveredLine]:
    """Down the page, but with each line straight after the one that it stands under."""
    blocks: list[list[tuple[Box, RecoveredLine]]] = []
    for line in sorted(lines, key=lambda line: Line.of(line.glyphs[0]).baseline):
        box = line.box
        reach = (
            box.shifted(0, -line.glyphs[0].size)
            if line.glyphs[0].direction.real > 0.7
            else box.grown(line.glyphs[0].size)
        )
        block = next((block for block in reversed(blocks) if block[-1][0].overlap(reach)), None)
        if block is None:
            blocks.append(block := [])
        block.append((box, line))
    return [line for block in blocks for _, line in block]
