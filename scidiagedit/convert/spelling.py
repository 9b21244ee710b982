"""Check what OCR read against the ink, letter by letter, and find the font, size and place of each letter.

A misread label would be a wrong picture that looks right. So each character must look like its ink, and no other
character may look clearly more like it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean, median

import numpy as np

from scidiagedit.convert.cells import Cell, cut_cells
from scidiagedit.convert.letterforms import COMMON_FACES, COMMON_FAMILIES, KINDS, Ink, designs, nearest_design
from scidiagedit.convert.misreadings import RIVAL_MARGIN, Spelled, fits, may_be_misread
from scidiagedit.convert.weights import is_bold, usual_gain
from scidiagedit.svg import fonts
from scidiagedit.svg.fonts import Face

# A letter of another design than any that we have still fits this well; half of two letters does not.
MIN_FIT = 0.66
MIN_MEAN_FIT = 0.78
# A word that is less like any face than this was misread, and says nothing about the others.
MIN_LIKENESS = 0.6
# With no neighbours to vouch for it, a character could be an icon.
MIN_FIT_ALONE = 0.86
# A word may have its own slant, such as an italic variable, if that fits this much better.
OTHER_STYLE = 0.1
# Its ink tells a word's weight, but not if its shapes fit the other weight this much better.
OTHER_WEIGHT = 0.06
# A line is in another font than the rest of its figure if that fits this much better, and more so the shorter it is.
OTHER_FAMILY, OTHER_FAMILY_ALONE = 0.03, 0.12
SCRIPT_SIZES = (0.5, 0.86)
MAX_CHARACTERS = 200

# OCR tells these apart by their neighbours, if at all. Their size and place decide.
_CASELESS = "cosuvwxzpCOSUVWXZP"
_VARIANTS = {"-": "−–—", "—": "−–-", "–": "−-—", "x": "×", "X": "×", "'": "’′", ".": "·", "*": "∗", "o": "0", "O": "0"}
_IN_PIECES = '"“”%…«»‖'
_ICONS = "IlioOxXvVTLUcC0"


@dataclass(frozen=True)
class Cut:
    """What OCR read in one line, with the ink of each character."""

    words: list[str]
    read: list[tuple[str, Cell]]
    likeness: np.ndarray
    """Of each character (rows) to itself in each of `COMMON_FACES`."""

    @property
    def slices(self) -> list[slice]:
        """Of `read`, for each word."""
        return [slice(*ends) for ends in pairwise(accumulate(map(len, self.words), initial=0))]

    def by_face(self, part: slice = slice(None)) -> np.ndarray:
        letters = np.array([text.isalnum() for text, _ in self.read[part]])
        return np.asarray((self.likeness[part][letters] if letters.any() else self.likeness[part]).mean(axis=0))


def cut_line(ink: Ink, text: str) -> Cut | None:
    """`ink` holds one level line."""
    characters = "".join(text.split())
    if not (len(characters) <= MAX_CHARACTERS and any(map(str.isalnum, characters))):
        return None
    if not all(fonts.has_glyph(c) and designs(c, COMMON_FACES[0]) for c in characters):
        return None
    cells = cut_cells(ink, [(designs(c, COMMON_FACES[0])[0].box.width, c in _IN_PIECES) for c in characters])
    if cells is None:
        return None
    read = list(zip(characters, cells, strict=True))
    return Cut(text.split(), read, np.array([[_likeness(*pair, face) for face in COMMON_FACES] for pair in read]))


@dataclass(frozen=True)
class Usual:
    """A figure is mostly in one font, drawn by one program, and its long lines show which."""

    family: str
    gain: float

    @classmethod
    def of(cls, cuts: Sequence[Cut]) -> "Usual":
        families = np.array([face.family for face in COMMON_FACES])
        family = max(
            COMMON_FAMILIES,
            key=lambda family: sum(len(cut.read) * cut.by_face()[families == family].max() for cut in cuts),
        )
        words = [
            (cut.read[word], COMMON_FACES[_scores(cut, family, word).argmax()])
            for cut in cuts
            for word in cut.slices
            if cut.by_face(word).max() > MIN_LIKENESS
        ]
        return cls(family, usual_gain(words))


def _scores(cut: Cut, usual: str, part: slice = slice(None)) -> np.ndarray:
    """How well each of `COMMON_FACES` suits a part of a line."""
    favour = np.array([face.family == usual for face in COMMON_FACES])
    # A font that we lack resembles now one of its kind and now another, and should not change from label to label.
    akin = np.array([KINDS[face.family] == KINDS[usual] for face in COMMON_FACES])
    lead = OTHER_FAMILY + OTHER_FAMILY_ALONE / len(cut.read[part])
    return np.asarray(cut.by_face(part) + favour * lead - (akin & ~favour) * OTHER_FAMILY)


def spell(cut: Cut, usual: Usual) -> list[list[Spelled]] | None:
    """The line's words, if its ink says what OCR read."""
    chosen = int(_scores(cut, usual.family).argmax())
    face = COMMON_FACES[chosen]
    size, baseline = _size_and_baseline(cut.read, face)
    words = []
    for word in cut.slices:
        own = _scores(cut, usual.family, word)
        best = COMMON_FACES[int(own.argmax())]
        style = best if best.italic != face.italic and own.max() > own[chosen] + OTHER_STYLE else face
        bold = is_bold(cut.read[word], cut.read, style, usual.gain)
        style, other = (fonts.face_of(style.family, weight, style.italic) for weight in (bool(bold), not bold))
        if bold is None or own[COMMON_FACES.index(other)] > own[COMMON_FACES.index(style)] + OTHER_WEIGHT:
            return None
        words.append(list(_place(cut.read[word], style, size, baseline)))
    found = [letter.fit for word in words for letter in word]
    if min(found) < MIN_FIT or fmean(found) < MIN_MEAN_FIT or may_be_misread(words):
        return None
    characters = {text for text, _ in cut.read}
    # With no other letter to measure them by, z and Z are one shape.
    if all(text in _CASELESS or not text.isalnum() for text in characters) and len(characters) < 3:
        return None
    alone = len(characters) == 1 or characters <= set(_ICONS)
    return None if alone and (cut.read[0][0] in _ICONS or min(found) < MIN_FIT_ALONE) else words


def _likeness(text: str, cell: Cell, face: Face) -> float:
    known = nearest_design(text, face, cell.form)
    aspect = abs(math.log(cell.box.width / cell.box.height * known.box.height / known.box.width))
    return cell.form.likeness(known.form) - abs(cell.form.weight - known.form.weight) - 0.3 * aspect


def _size_and_baseline(read: list[tuple[str, Cell]], face: Face) -> tuple[float, float]:
    letters = [pair for pair in read if pair[0].isalnum()]
    # The first is always taken, as it may be all that stands on the baseline.
    sure = [pair for pair in letters if pair[0] not in _CASELESS or (pair is letters[0] and len(letters) <= 4)]
    measured = [(designs(text, face)[0].box, cell.box) for text, cell in sure or letters]
    sizes = [seen.height / known.height for known, seen in measured]
    main = [size for size in sizes if size > SCRIPT_SIZES[1] * max(sizes)]
    size = median(sizes if len(sizes) > 4 and len(main) < len(sizes) / 3 else main)
    nearest = min(abs(own / size - 1) for own in sizes) + 0.1
    pairs = zip(measured, sizes, strict=True)
    return size, median(seen.y1 + known.y0 * size for (known, seen), own in pairs if abs(own / size - 1) < nearest)


def _place(read: list[tuple[str, Cell]], face: Face, size: float, baseline: float) -> Iterator[Spelled]:
    script: Spelled | None = None
    for text, cell in read:
        readings = [text, *_VARIANTS.get(text, ""), *(text.swapcase() if text in _CASELESS else "")]
        options = [_fitted(reading, face, size, baseline, cell) for reading in readings]
        if script:
            options += [_fitted(reading, face, script.size, script.baseline, cell) for reading in readings]
        for reading in filter(str.isalnum, readings):
            known = designs(reading, face)[0].box
            own = cell.box.height / known.height
            own_baseline = cell.box.y1 + known.y0 * own
            if SCRIPT_SIZES[0] < own / size < SCRIPT_SIZES[1] and abs(own_baseline - baseline) > 0.1 * size:
                options.append(_fitted(reading, face, own, own_baseline, cell, doubt=0.1))
        best = max(options, key=lambda option: option.fit + RIVAL_MARGIN * (option.text == text != "x"))
        script = best if best.size != size else None
        yield best


def _fitted(text: str, face: Face, size: float, baseline: float, cell: Cell, doubt: float = 0) -> Spelled:
    known = nearest_design(text, face, cell.form)
    return Spelled(text, face, size, baseline, cell, float(fits([known], cell, size, baseline)[0]) - doubt, known)
