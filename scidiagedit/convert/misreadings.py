"""Reasons to distrust a reading whose characters all fit their ink."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from string import ascii_letters, digits

import numpy as np

from scidiagedit.convert.cells import INKED, Cell
from scidiagedit.convert.letterforms import COMMON_FAMILIES, Specimen, designs
from scidiagedit.geometry.box import Box
from scidiagedit.svg import fonts
from scidiagedit.svg.fonts import Face

# A fit is the likeness of two shapes, less the error in their edges in ems.
RIVAL_MARGIN = 0.04
# Of characters that are often one shape, the other is ruled out only if it fits this much worse.
RULED_OUT = 0.06
# One character twice in a line is at least this alike.
MIN_TWIN_LIKENESS = 0.8
# A dot or a dash, in ems, has too little shape to compare.
SHAPELESS = 0.2
OFF_BASELINE = 0.07  # ems
LEVEL_FLAG = 0.085  # of its height, from the top
# A capital is this much taller than a small one, and a round letter than a flat one is not.
TALLER = 1.09

_RIVALS = (*ascii_letters, *digits, *"()[]{}<>+-=×/*.,:;%&#?!'αβγδεηθλμπρστφψωΔΣ→", "rn")
_TIMES_IN_A_WORD = r"[A-Za-z]×[a-z]{2}|[a-z]{2}×[a-z]"
_ALIKE = ("Il1", "O0", "-−–")
# Where a bare upright bar is surely the one or the other. `|` stands for it in its word.
_SURELY = {
    "l": r"^\|[aeiouy][a-z]+$|^[A-Z]\|l?[aeiouy]"
    # In names such as TypeInfo and rawImage, a capital follows a small letter.
    r"|^[A-Z]?[a-z]*(?:[aeiouy]l*\|(?!n(?!e)|m[agp]|dx)[a-z]*|[a-z]l?\|l?(?:[aeiouy][a-z]*)?)$"
    r"|[a-z][aeiou]l?\|(?:[A-Z]|$)|[A-Z][aeiou]l?\|(?:[A-Z]|$)|[a-z]\|[aeiuy]",
    "I": r"^\|(?:n[a-z]{2}|m[abimp]|te[mr]|de[an]|so[a-z]|rr|ll|con|gn)|^\|[ft]$|^[A-Z]*[A-Z]\|[A-Z]+s?$"
    r"|^\|[A-Z]+s?$|^[A-Z]{2,}\|s?$",
}


@dataclass(frozen=True)
class Spelled:
    """A character in its place. Lengths are pixels of the line."""

    text: str
    face: Face
    size: float
    baseline: float
    cell: Cell
    fit: float
    known: Specimen

    @property
    def box(self) -> Box:
        return self.cell.box


def fits(known: Sequence[Specimen], cell: Cell, size: float, baseline: float) -> np.ndarray:
    box = cell.box
    edges = np.array([(one.box.y0, one.box.y1, one.box.width) for one in known])
    error = np.abs(edges - np.array([baseline - box.y1, baseline - box.y0, box.width]) / size) @ (1, 1, 0.7)
    if box.height < SHAPELESS * size:
        return np.asarray(0.95 - 1.5 * error)
    return np.asarray(np.array([one.form.pattern for one in known]) @ cell.form.pattern - error)


def may_be_misread(words: Sequence[Sequence[Spelled]]) -> bool:
    letters = [letter for word in words for letter in word]
    return (
        any(map(_floats, letters))
        or any(_has_level_flag(letter) for letter in letters if letter.text == "1")
        or any(map(_has_rival, letters))
        or any(_differ(*pair) for pair in combinations(letters, 2))
        or any(_is_ambiguous(word, at) for word in words for at in range(len(word)))
        or any(map(_is_in_small_capitals, words))
        or any(re.search(_TIMES_IN_A_WORD, "".join(letter.text for letter in word)) for word in words)
    )


def _is_in_small_capitals(word: Sequence[Spelled]) -> bool:
    """As text, they would all have one height."""
    first, *rest = word
    heights = [x.box.height for x in rest if x.text.isupper() and x.text not in "JQ" and x.size == first.size]
    is_capital = first.text.isupper() and first.text not in "JQ"
    return is_capital and len(heights) > 1 and first.box.height > TALLER * max(heights)


def _best_fit(known: Sequence[Specimen], letter: Spelled) -> float:
    return float(fits(known, letter.cell, letter.size, letter.baseline).max())


def _floats(letter: Spelled) -> bool:
    """Fonts differ in much, but not in what stands on the baseline. That tells x from ×, and a stop from a dash."""
    stands = abs(letter.known.box.y0) < OFF_BASELINE / 2 and letter.text not in "JQf"
    flat = letter.text == "." and letter.box.width > 1.6 * letter.box.height
    limit = OFF_BASELINE / 2 if letter.text == "x" else OFF_BASELINE
    return flat or (stands and abs(letter.baseline - letter.box.y1) > limit * letter.size)


def _has_level_flag(letter: Spelled) -> bool:
    """The flag of a 1 slopes down. A typewriter's l is the same but for that."""
    ink = letter.cell.ink[: len(letter.cell.ink) // 2] > INKED
    rows, columns = np.nonzero(ink)
    return not len(rows) or bool(rows[columns <= columns.min() + 1].mean() + 0.5 < LEVEL_FLAG * len(letter.cell.ink))


def _has_rival(letter: Spelled) -> bool:
    same = next((group for group in _ALIKE if letter.text in group), letter.text)
    rows = letter.cell.ink.sum(axis=1)[2:-2]
    # At the size at which shapes are compared, the gap under a dot hardly shows.
    unbroken = letter.text in "Il" and len(rows) > 0 and rows.min() > 0.7 * np.median(rows)
    rivals = _bank(letter.face, same + "i!" * bool(unbroken))
    return _best_fit(rivals, letter) > _best_fit(designs(letter.text, letter.face), letter) + RIVAL_MARGIN


def _differ(first: Spelled, second: Spelled) -> bool:
    if (first.text, first.face, first.size) != (second.text, second.face, second.size) or not first.text.isalnum():
        return False
    return min(first.box.width, second.box.width) > SHAPELESS * first.size and (
        first.cell.form.likeness(second.cell.form) < MIN_TWIN_LIKENESS
    )


def _is_ambiguous(word: Sequence[Spelled], at: int) -> bool:
    """Whether it could be its look-alike in some font, and the rest of the word does not say which."""
    letter = word[at]
    group = next((group for group in _ALIKE[:2] if letter.text in group), "")
    fit = {text: _best_fit(_in_any_font(text, letter.face.bold, letter.face.italic), letter) for text in group}
    if not any(fit[text] > fit[letter.text] - RULED_OUT for text in group if text != letter.text):
        return False
    bare = letter.text in _SURELY and letter.box.width < SHAPELESS * letter.size
    if not bare and max(fit.values()) > fit[letter.text] + (0 if letter.text == "1" else RULED_OUT):
        return True
    before, after = ("".join(other.text for other in part) for part in (word[:at], word[at + 1 :]))
    before, after = re.split(r"[\W_]", before)[-1], re.split(r"[\W_]", after)[0]
    if letter.text in _SURELY:
        return not re.search(_SURELY[letter.text], f"{before}|{after}")
    if letter.text == "O":
        return not (before + after).isalpha() or not after
    return letter.text == "0" and not re.fullmatch(r"\d*|x[\da-fA-F]+|0x[\da-fA-F]*", before + after)


@cache
def _bank(face: Face, but: str) -> tuple[Specimen, ...]:
    return tuple(known for text in _RIVALS if text not in but for known in designs(text, face))


@cache
def _in_any_font(text: str, bold: bool, italic: bool) -> tuple[Specimen, ...]:
    faces = (fonts.face_of(family, bold, italic) for family in COMMON_FAMILIES)
    return tuple(known for face in faces for known in designs(text, face))
