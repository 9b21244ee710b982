"""Words joined into lines by where they stand, so that it does not matter how an SVG divides its text."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import compress, groupby, pairwise

import numpy as np

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.geometry.groups import clusters
from scidiagedit.scene.ink import Pixels, is_divided
from scidiagedit.scene.objects import CUT_ANGLES, Line, Span
from scidiagedit.scene.words import Word

# Distances are in ems. A space in a monospaced font, between two narrow letters, leaves a gap of almost one.
MAX_GAP_IN_ELEMENT = 1.25
MAX_GAP = 0.5
# Between whole words, a narrower gap is already a space.
SPACE, WORD_SPACE = 0.25, 0.17
SAME_BASELINE = 0.22
# A script is smaller than its line, and off its baseline.
SCRIPT_SIZE = 0.9
SCRIPT_SHIFT = 0.1
# One that is this small, and is no small capital, may be off it by half as much.
PLAINLY_SCRIPT = 0.73

# In CIE76, between the grounds of two words that are in different boxes.
OTHER_GROUND = 4

DESCENDING = set("gjpqy()[]{}|_@βγζημξρφϕχψ")
SHORT = set("acemnorsuvwxzgpqy.,:;-_=+ ")
FLOATING = set("-–—−=+*^~'\"`’‘“”·×→←↔<>≤≥°′∗⋯")


def join_words(words: Sequence[Word], picture: Pixels) -> list[Line]:
    lines = []
    for _, same_angle in groupby(sorted(words, key=lambda word: word.angle), key=lambda word: word.angle):
        row = sorted(same_angle, key=lambda word: word.upright.x0)
        centres = np.array([word.upright.centre[1] for word in row])
        starts = np.array([word.upright.x0 for word in row])
        links = [
            (i, int(j))
            for i, word in enumerate(row)
            for j in np.flatnonzero(
                (np.abs(centres - centres[i]) < 1.5 * word.size)
                & (starts >= starts[i])
                & (starts < word.upright.x1 + 2 * word.size)
            )
            if i != j and _continues(word, row[j], picture)
        ]
        lines += [_line([row[i] for i in group]) for group in clusters(len(row), links)]
    return lines


def baseline(text: str, upright: Box, size: float) -> float:
    """Where the baseline is, given the box of the ink."""
    if set(text) <= FLOATING:
        return upright.centre[1] + (0.55 if set(text) <= set("'\"`’‘“”°′*^") else 0.3) * size
    if DESCENDING & set(text) or upright.height > 0.86 * size:
        return upright.y1 - 0.2 * size
    return upright.y1 - (0.13 * size if set(",;") & set(text) else 0)


def _baseline(word: Word) -> float:
    return baseline(word.text, word.upright, word.size)


def _continues(left: Word, right: Word, picture: Pixels) -> bool:
    em = max(left.size, right.size)
    gap = (right.upright.x0 - left.upright.x1) / em
    rise = abs(_baseline(left) - _baseline(right)) / em
    ratio = min(left.size, right.size) / em
    if right.order == left.order + 1:
        is_near = gap < MAX_GAP_IN_ELEMENT and rise < (0.7 if ratio < SCRIPT_SIZE or gap > -0.1 else 0.45)
        is_apart = gap > MAX_GAP or (gap > SPACE and left.background != right.background)
        is_elsewhere = gap > MAX_GAP and distance(left.background, right.background) > OTHER_GROUND
        return is_near and not is_elsewhere and not (is_apart and _is_ruled(left, right, picture))
    if ratio < 0.45 or gap < -0.3:
        return False
    if ratio < SCRIPT_SIZE and rise > SCRIPT_SHIFT:
        return gap < (SPACE if right.size < left.size else MAX_GAP) and rise < 0.6
    if gap > (MAX_GAP if ratio > SCRIPT_SIZE else SPACE) or rise > SAME_BASELINE:
        return False
    return not _is_ruled(left, right, picture)


def _is_ruled(left: Word, right: Word, picture: Pixels) -> bool:
    both = Box.union((left.box, right.box))
    between = Box(left.box.x1 + 1, both.y0 - 1, right.box.x0 - 1, both.y1 + 1)
    return left.angle == 0 and is_divided(picture, between, left.background, along_rows=False)


def _line(words: list[Word]) -> Line:
    words = _in_reading_order(words)
    size = max(word.size for word in words)
    main = max(words, key=lambda word: (word.size > SCRIPT_SIZE * size, len(word.text)))
    glyphs = words[0].text
    runs = [["", glyphs]]
    tokens = [[words[0]]]
    for previous, word in pairwise(words):
        gap = (word.upright.x0 - previous.upright.x1) / size
        least = WORD_SPACE if min(len(previous.text), len(word.text)) > 2 else SPACE
        space = " " if (word.spaced or gap > 2 * SPACE if word.order == previous.order + 1 else gap > least) else ""
        # Words of two elements that run into each other are still two words.
        starts_afresh = min(sum(len(x.text) for x in tokens[-1]), len(word.text) + word.text.isupper()) > 2 and not (
            word.text[0].islower() or previous.text[-1] in "-/"
        )
        space = " " if previous.id != word.id and starts_afresh else space
        drop = (_baseline(word) - _baseline(main)) / size
        least = SCRIPT_SHIFT / (1 + (word.size < PLAINLY_SCRIPT * size and not (space or word.text.isupper())))
        is_script = word.size < SCRIPT_SIZE * size and abs(drop) > least
        mark = ("_" if drop > 0 else "^") if is_script else ""
        if mark != runs[-1][0]:
            runs.append([mark, ""])
        runs[-1][1] += ("" if mark else space) + word.text
        glyphs += space + word.text
        tokens.append([word] if space else [*tokens.pop(), word])
    text = scripted(runs)
    can_be_cut = main.angle in CUT_ANGLES and text.count(" ") == glyphs.count(" ") == len(tokens) - 1
    return Line(
        text,
        glyphs,
        Box.union(word.box for word in words),
        main.size,
        main.colour,
        main.background,
        main.angle,
        bold=_mostly(words, lambda word: word.bold),
        italic=_mostly(words, lambda word: word.italic),
        font=main.font,
        obscured=max(word.obscured for word in words),
        cut_off=any(word.cut_off for word in words),
        ids=tuple(dict.fromkeys(word.id for word in words)),
        spans=_spans(tokens) if can_be_cut else (),
        inks=_inks(tokens),
    )


def _inks(tokens: Sequence[Sequence[Word]]) -> tuple[Colour, ...]:
    """A letter or two have too little ink to tell by."""
    inks = ([word.colour for word in token if len(word.text) > 2] for token in tokens)
    return tuple(ink for each in inks if len(set(each)) > 1 for ink in each)


def scripted(runs: Sequence[Sequence[str]]) -> str:
    """Each run of text comes after its mark, which is `_`, `^` or nothing."""
    return "".join(f"{mark}{{{run}}}" if mark and len(run) > 1 else mark + run for mark, run in runs)


def _mostly(words: Sequence[Word], has: Callable[[Word], bool]) -> bool:
    lengths = [sum(not unicodedata.combining(each) for each in word.text) for word in words]
    return 2 * sum(compress(lengths, map(has, words))) > sum(lengths)


def _spans(tokens: Sequence[Sequence[Word]]) -> tuple[Span, ...]:
    boxes = [Box.union(word.upright for word in token) for token in tokens]
    whole = Box.union(boxes)
    shares = (box.shifted(-whole.x0, 0).scaled(1 / whole.width, 1) for box in boxes)
    mains = (max(token, key=lambda word: len(word.text)) for token in tokens)
    return tuple(Span(at.x0, at.x1, x.colour, x.bold, x.italic) for at, x in zip(shares, mains, strict=True))


def _in_reading_order(words: list[Word]) -> list[Word]:
    """Left to right, but an element's own words keep their order, as stacked scripts have no left and right."""
    in_elements = sorted(words, key=lambda word: word.order)
    runs = [[word for _, word in run] for _, run in groupby(enumerate(in_elements), lambda at: at[1].order - at[0])]
    return [word for run in sorted(runs, key=lambda run: run[0].upright.x0) for word in run]
