"""A line that OCR read, letter by letter beside its ink. OCR is good at words, and flattens or drops all else."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import median

import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import grouped
from scidiagedit.geometry.masks import Mask, blots_in
from scidiagedit.scene.ink import Pixels, contrast, glyph_ink
from scidiagedit.scene.lines import DESCENDING, SHORT, scripted
from scidiagedit.scene.objects import Line

# Ems below the baseline: what a subscript reaches down to at least, and up to at most. A "g" reaches higher.
SUBSCRIPT_BOTTOM, SUBSCRIPT_TOP = 0.09, -0.39
SUPERSCRIPT_BOTTOM = -0.24
# Ems. A lower blot is a comma, a dot or a quotation mark.
LOWEST = 0.29
# Ems above the baseline of a small letter, of one that may be either, and of a capital.
X_HEIGHT, EITHER, CAP_HEIGHT = 0.48, 0.6, 0.7
CASELESS = set("COSUVWXZt")
RAISED = set("'\"`’‘“”°′*^™®")
# In a line of this many letters, most stand on the baseline. In a shorter one, the first does.
LONG = 8
# Letters with an upright stroke, how many of them show whether a line is italic, and the slant from which it is.
STEMMED, FEWEST_STEMS, ITALIC = set("BDEFHIKLMNPRTUbdfhiklmnpqrtu"), 4, 0.13
RIMS = "()-,'"
CHINESE = "\u2e80"
# A word, a number or a common sign, with the brackets and stops of prose.
PLAIN = re.compile(
    r"""[(\["“']?(?:[^\W\d_]{2,}\d*(?:[-/'’+&.][^\W_]+)*|[A-Za-z]-[^\W_]+|[+~-]?\d+(?:[-.,:x×/]\d+)*[^\W_]*%?)"""
    r"""[)\]"”']?[-.,:;?!]?|[-+&/=<>≤≥×≈A-Za-z\u2e80-\u9fff]|°[CF]|[a-z]\([a-z]\)|\(?[A-Za-z\d][).:]|\.{3}|…"""
)


def with_scripts(text: str, ink: Mask) -> str | None:
    """The text of a level line with `_` and `^` put in. None if it has a script that cannot be given its letters."""
    cells, letters = _cells(ink), text.replace(" ", "")
    if len(cells) < 2 or max(text) >= CHINESE or not (text[0].isalnum() or len(cells) >= LONG):
        return text
    baseline, em = _measure(letters, cells)
    cells = [cell.shifted(0, -baseline).scaled(1 / em, 1 / em) for cell in cells]
    if len(cells) != len(letters):
        seen = {_mark(cell) for cell in cells}
        return None if "_" in seen or ("^" in seen and RAISED.isdisjoint(text)) else text
    marks = list(map(_mark, cells, letters))
    for at in range(1, len(marks) - 1):
        if letters[at] in "+-×,=" and marks[at - 1] == marks[at + 1]:
            marks[at] = marks[at - 1]
    runs, own = [["", ""]], iter(marks)
    for character in text:
        mark = "" if character == " " else next(own)
        if mark != runs[-1][0]:
            runs.append([mark, ""])
        runs[-1][1] += unicodedata.normalize("NFKC", character) if mark else character
    return scripted(runs)


def without_rims(text: str, ink: Mask, strength: NDArray[np.int16]) -> str:
    """OCR reads the rim of a circle as a bracket, and a line that ends at a word as a dash.

    Such a sign has no blot of its own in `ink`, and ink that runs on lies in its place.
    """
    cells = _cells(ink)
    if len(cells) < 2 or sum(map(str.isalnum, text)) < 2:
        return text
    line = Box.union(cells)
    others = (strength > strength.max() / 4) & ~ink
    beside = others[int(line.y0) : int(line.y1)].any(axis=0)

    def is_rim(sign: str, cell: Box, is_inked: bool) -> bool:
        is_lettering = cell.height > 0.55 * line.height and (sign not in "()" or cell.width > 0.42 * cell.height)
        return sign in RIMS and is_inked and is_lettering

    start = is_rim(text[0], cells[0], bool(beside[: int(line.x0)].any()))
    end = is_rim(text[-1], cells[-1], bool(beside[int(line.x1) :].any()))
    kept = text[start : len(text) - end].strip()
    # A true bracket may touch its letter, and then has a partner that was left.
    return kept if abs(kept.count("(") - kept.count(")")) <= abs(text.count("(") - text.count(")")) else text


def is_borne_out(line: Line, picture: Pixels) -> bool:
    """Whether it is plain words, or else has one fitting blot for each character, as any line with scripts has."""
    if line.live or line.text != line.glyphs or all(map(PLAIN.fullmatch, line.glyphs.split())):
        return True
    cells, letters = _cells(glyph_ink(picture, line.box, line.background)[1]), line.glyphs.replace(" ", "")
    if line.angle or len(cells) != len(letters) or letters != unicodedata.normalize("NFD", letters):
        return False
    tallest = max(cell.height for cell in cells)
    stops = (cell for cell, letter in zip(cells, letters, strict=True) if letter in ".,")
    return all(cell.height < 0.4 * tallest and cell.width < 1.5 * cell.height for cell in stops)


def slant_of(line: Line, picture: Pixels) -> float:
    """By how much its stems lean to the right, over their height. It is 0 for a line with too few to tell."""
    if line.angle or sum(x in STEMMED for x in line.glyphs) < FEWEST_STEMS:
        return 0.0
    ink = contrast(picture[line.box.pixels()], line.background).astype(np.float32)
    rows, columns = np.nonzero(ink > ink.max(initial=0) / 4)

    def sharpness(slant: float) -> float:
        """Each pixel is shared between the two columns that it then lies on."""
        places, shares = np.divmod(columns + slant * rows + len(ink), 1)
        weights = ink[rows, columns]
        piles = np.bincount(
            np.append(places, places + 1).astype(int), np.append(weights * (1 - shares), weights * shares)
        )
        return float(np.square(piles).sum())

    return max((0.02, 0.08, 0.14, 0.2, 0.26, 0.32), key=sharpness)


def _cells(ink: Mask) -> list[Box]:
    """From left to right."""
    parts = grouped([box for _, box, area in blots_in(ink)[1] if area > 2], _are_stacked)
    return sorted(Box.union(each) for each in parts)


def _are_stacked(one: Box, other: Box) -> bool:
    """As the dot and the stem of an i are."""
    return min(one.x1, other.x1) - max(one.x0, other.x0) > 0.5 * min(one.width, other.width)


def _measure(letters: str, cells: Sequence[Box]) -> tuple[float, float]:
    """The baseline and the em."""
    if len(cells) >= LONG:
        baseline = median(cell.y1 for cell in cells)
        rise = baseline - sorted(cell.y0 for cell in cells)[1]
        return baseline, max(1, rise) / (X_HEIGHT if sum(x not in SHORT for x in letters) < 2 else CAP_HEIGHT)
    first, cell = letters[0], cells[0]
    rise = X_HEIGHT if first in SHORT else EITHER if first in CASELESS else CAP_HEIGHT
    fall = 0.2 * (first in DESCENDING or (first == "f" and cell.y1 > cells[1].y1 + 0.15 * cell.height))
    em = cell.height / (rise + fall)
    return cell.y1 - fall * em, em


def _mark(cell: Box, letter: str = "x") -> str:
    """`cell` is in ems from the baseline."""
    if letter in "()[]":
        return "^" if cell.y1 < -SUBSCRIPT_BOTTOM else "_" if cell.y0 > -X_HEIGHT else ""
    if cell.height < LOWEST or not letter.isalnum():
        return ""
    is_low = cell.y1 > SUBSCRIPT_BOTTOM and SUBSCRIPT_TOP < cell.y0 < 0
    return "_" if is_low else "^" if -CAP_HEIGHT < cell.y1 < SUPERSCRIPT_BOTTOM else ""
