"""Whether recovered words are bold, by how much ink they have.

Programs differ by a third in how heavily they draw one font, and blur adds to it. So a word is held against the rest
of its figure.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from scidiagedit.convert.cells import Cell
from scidiagedit.convert.letterforms import nearest_design
from scidiagedit.svg.fonts import Face

Read = Sequence[tuple[str, Cell]]
"""Characters, each with its ink."""

# The least and the most ink that a program gives a font, for each unit of its outlines' area.
GAINS = (0.85, 1.3)
# Outlines are filled here, so their gain is known: that of counting the pixels on their edges.
OUTLINE_GAIN = 1.05
# From 0 for regular to 1 for bold. Between the two limits lie medium weights, which no pinned font has.
REGULAR, BOLD = 0.37, 0.75
# A word of fewer letters is measured less well. Unless it is clear by this much more, it goes with its line.
SHORT, SHORT_DOUBT = 3, 0.15


def usual_gain(words: Sequence[tuple[Read, Face]]) -> float:
    """How heavily a figure draws its fonts, given the face that each word looks most like."""
    # Regular type is mistaken for bold far more often than the other way about.
    regular = [(read, face) for read, face in words if not face.bold]
    gains = [_gain(read, face) for read, face in regular or words for _ in read]
    return min(max(median(gains or [1.0]), GAINS[0]), GAINS[1])


def is_bold(word: Read, line: Read, face: Face, gain: float) -> bool | None:
    """None if the ink does not say. `face` gives the family and the slant."""
    for read, doubt in ((word, SHORT_DOUBT), (line, 0)) if len(word) < SHORT else ((word, 0),):
        regular, bold = (math.log(_gain(read, replace(face, bold=bold)) / gain) for bold in (False, True))
        if regular <= bold:  # the family has no bold
            return face.bold
        if not REGULAR - doubt < (heaviness := regular / (regular - bold)) < BOLD + doubt:
            return heaviness >= BOLD
    return None


def _gain(read: Read, face: Face) -> float:
    letters = [(nearest_design(text, face, cell.form), cell) for text, cell in read if text.isalnum()]
    letters = letters or [(nearest_design(text, face, cell.form), cell) for text, cell in read]
    # Words may differ in colour, and so in the strength of their ink.
    full = median(float(np.max(cell.ink)) for _, cell in letters)
    ink = sum(float(cell.ink.sum()) / max(full, float(np.max(cell.ink))) for _, cell in letters)
    return ink / sum(known.area * (cell.box.height / known.box.height) ** 2 for known, cell in letters)
