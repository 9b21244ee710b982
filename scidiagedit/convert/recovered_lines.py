"""The ink of each line that OCR read, as outlines or as pixels, and the glyphs that can stand in for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from scidiagedit.convert.drawing import Glyph, Letter, Mark, Picture, Shape
from scidiagedit.convert.letterforms import fill
from scidiagedit.convert.lines import SPACE
from scidiagedit.convert.misreadings import Spelled
from scidiagedit.convert.paths import Affine, Path
from scidiagedit.convert.spelling import Usual, cut_line, spell
from scidiagedit.convert.strips import SHARP_EM, Strip
from scidiagedit.convert.weights import OUTLINE_GAIN
from scidiagedit.core.pictures import decode, on_white
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import to_hex
from scidiagedit.geometry.masks import Mask
from scidiagedit.ocr.read import OcrLine
from scidiagedit.svg import fonts

# OCR often misses a space, but a gap this many ems wide is one.
SURE_SPACE = 0.24


@dataclass(eq=False)
class RecoveredLine:
    """One line, and what it takes the place of."""

    glyphs: list[Glyph]
    marks: list[Mark]
    erase: tuple[tuple[tuple[slice, slice], Mask], ...] = ()
    """The pixels to paint out, if the one mark is a picture."""

    @property
    def box(self) -> Box:
        return Box.union(glyph.box for glyph in self.glyphs)


def in_outlines(
    lines: Sequence[OcrLine], unit: float, marks: list[Shape | Glyph], outlined: set[Mark]
) -> list[RecoveredLine]:
    """`unit` is the length of a pixel that OCR saw. `marks` are all that could be letters, live ones too."""
    x0, y0, x1, y1 = np.array([mark.box for mark in marks]).T
    seen = []
    for line in lines:
        strip = Strip.of(line, unit)
        box, to_strip = strip.to_canvas.box(strip.box), strip.to_canvas.inverse()
        parts = [
            (marks[index], placed)
            for index in np.flatnonzero((x0 < box.x1) & (x1 > box.x0) & (y0 < box.y1) & (y1 > box.y0))
            for part in subpaths(marks[index])
            if box.contains(part.box) and strip.holds((placed := part.mapped(to_strip)).box)
        ]
        used = list(dict.fromkeys(mark for mark, _ in parts))
        if outlined.isdisjoint(used) or len({(mark.fill, mark.opacity, mark.effects) for mark in used}) > 1:
            continue
        ink = np.zeros(strip.shape, np.float32)
        for mark in used:
            contours = [contour for owner, part in parts if owner is mark for contour in part.contours]
            ink = np.maximum(ink, fill(contours, strip.shape, even_odd=isinstance(mark, Shape) and mark.even_odd))
        if cut := cut_line(ink, line.text):
            seen.append((cut, strip, used))
    usual = replace(Usual.of([cut for cut, _, _ in seen]), gain=OUTLINE_GAIN)
    return [
        RecoveredLine(_glyphs(words, [str(used[0].fill)] * len(words), strip, used[0]), list(used))
        for cut, strip, used in seen
        if (words := spell(cut, usual))
    ]


def in_pixels(lines: Sequence[OcrLine], unit: float, picture: Picture) -> list[RecoveredLine]:
    if picture.alpha or picture.opacity < 1:
        return []
    pixels = np.asarray(on_white(decode(picture.content)))
    to_pixels = Affine(pixels.shape[1], pixels.shape[0] * 1j).after(picture.matrix.inverse())
    seen = []
    for line in lines:
        strip = Strip.of(line, unit)
        if (printed := strip.printed(pixels, to_pixels)) and (cut := cut_line(printed.ink, line.text)):
            seen.append((cut, strip, printed))
    usual = Usual.of([cut for cut, _, _ in seen])
    found = []
    for cut, strip, print_ in seen:
        if not (words := spell(cut, usual)):
            continue
        em = max(letter.size for word in words for letter in word) * print_.scale
        colours = print_.colours([[letter.box for letter in word] for word in words], em)
        if colours and (em >= SHARP_EM or not any(word[0].face.bold for word in words)):
            glyphs = _glyphs(words, list(map(to_hex, colours)), strip, picture)
            found.append(RecoveredLine(glyphs, [picture], ((print_.window, print_.covered),)))
    return found


def subpaths(mark: Mark) -> list[Path]:
    if isinstance(mark, Glyph):
        return mark.letter.outline.mapped(mark.matrix).parts()
    return mark.path.parts() if isinstance(mark, Shape) else []


def _glyphs(words: list[list[Spelled]], colours: list[str], strip: Strip, source: Mark) -> list[Glyph]:
    fills = [colour for word, colour in zip(words, colours, strict=True) for _ in word]
    letters = [letter for word in words for letter in word]
    firsts = {id(word[0]) for word in words}
    fitted = _size_by_width(words)
    origins = [letter.box.x0 - letter.known.box.x0 * letter.size * fitted for letter in letters]
    glyphs = []
    for index, (letter, x) in enumerate(zip(letters, origins, strict=True)):
        size, known = letter.size * fitted, letter.known
        advance = (letter.box.x1 - x) / size + known.advance - known.box.x1
        if index + 1 < len(letters):
            gap = (origins[index + 1] - x) / size - advance
            if id(letters[index + 1]) in firsts and gap > SPACE / 2:
                advance += min(0, gap - 1.5 * SPACE)
            elif gap < SURE_SPACE or "1" in (letter.text, letters[index + 1].text):
                advance += gap
        placed = Affine(size, -1j * size, complex(x, letter.baseline))
        outline = Path.rectangle(placed.inverse().box(letter.box))
        drawn, matrix = Letter(outline, "", letter.text, advance, letter.face), strip.to_canvas.after(placed)
        glyphs.append(Glyph(drawn, matrix, fills[index], opacity=source.opacity, effects=source.effects))
    return glyphs


def _size_by_width(words: list[list[Spelled]]) -> float:
    """A factor for the size. Heights differ between fonts of the same widths, and a word's width is measured best."""
    ratios = []
    for word in words:
        first, last = word[0], word[-1]
        if len(word) >= 3 and all(letter.size == first.size for letter in word):
            face, text = first.face, "".join(letter.text for letter in word)
            margins = first.known.box.x0 + last.known.advance - last.known.box.x1
            natural = fonts.text_width(text, face.family, 1, face.bold, face.italic) - margins
            ratios += [(last.box.x1 - first.box.x0) / natural / first.size] * len(word)
    return min(1.05, max(0.94, fmean(ratios))) if ratios else 1.0
