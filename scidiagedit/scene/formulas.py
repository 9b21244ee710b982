"""Formulas that are not one line of type, put together again: fractions, accents and stacked scripts."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.masks import Mask
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.ink import VISIBLE, Pixels, colours_at, commonest, strongest
from scidiagedit.scene.marks import Stroke
from scidiagedit.scene.objects import Line
from scidiagedit.scene.scene import USUAL_EM
from scidiagedit.scene.spelling import ACCENTS, accented

# Ems: from a fraction's bar to its terms, and by how much it may be longer than the longer one.
CLOSE, OVERHANG = 0.55, 0.7
# Ems between the parts of a formula, side by side and one above the other.
BESIDE, STACKED = 0.8, 0.12
# Ems. A longer line between two rows of text is the rule of a table.
LONGEST_BAR = 14
# Pixels: the largest dot of an ellipsis. Its dots are at most this many of their widths apart.
LARGEST_DOT, DOTS_APART = 18, 4.5
# More dots than this are data or a texture.
MAX_DOTS = 1500
OVER_LETTERS = {*ACCENTS, *"→′'−-"}


def join_formulas(lines: Sequence[Line], strokes: Sequence[Stroke]) -> tuple[list[Line], list[Stroke]]:
    """The lines with each formula as one, and the strokes without the fractions' bars."""
    rest, fractions, bars = list(lines), [], set()
    for bar in sorted((s for s in strokes if s.box.height < 1 and not s.dashed), key=lambda stroke: stroke.length):
        terms = [x for x in rest if not x.angle and bar.box.grown(1).gap(x.box) < CLOSE * x.size and _spans(bar.box, x)]
        above = [term for term in terms if term.box.centre[1] < bar.box.y0]
        below = [term for term in terms if term not in above]
        is_rule = (
            bar.length > LONGEST_BAR * max((term.size for term in terms), default=0)
            or sum(len(x.glyphs) > 4 for x in terms) > 2
        )
        if (
            above
            and below
            and not is_rule
            and Box.union(x.box for x in terms).width > bar.length - OVERHANG * above[0].size
        ):
            text = "/".join(_bracketed(_side_by_side(part).text) for part in (above, below))
            box = Box.union([bar.box, *(term.box for term in terms)])
            fraction = replace(_side_by_side(terms), text=text, box=box)
            rest = [*(line for line in rest if line not in terms), fraction]
            fractions.append(fraction)
            bars.add(bar)
    odd = [i for i, line in enumerate(rest) if line in fractions or _is_shred(line)]
    links = [
        (i, j) for i in odd for j, other in enumerate(rest) if i != j and _touch(rest[i], other, rest[i] in fractions)
    ]
    formulas = [
        _side_by_side([rest[i] for i in group]) if group[1:] else rest[group[0]] for group in clusters(len(rest), links)
    ]
    return formulas, [stroke for stroke in strokes if stroke not in bars]


def ellipses(backdrop: Pixels, steep: Bits, text: Sequence[Line]) -> list[Line]:
    """Three lone dots in a line, however they are drawn, as the label that they stand for."""
    _, numbers, stats, centres = cv2.connectedComponentsWithStats((steep > VISIBLE).astype(np.uint8))
    sides = stats[:, 2:4]
    is_dot = (sides.max(axis=1) < LARGEST_DOT) & (sides.min(axis=1) > np.maximum(2, 0.68 * sides.max(axis=1)))
    is_dot &= stats[:, 4] > 0.55 * sides.prod(axis=1)
    for at in np.flatnonzero(is_dot) if is_dot.sum() < MAX_DOTS else ():
        x, y, width, height = stats[at, :4]
        is_dot[at] = _is_round(numbers[y : y + height, x : x + width] == at)
    dots = [Box(x, y, x + width, y + height).grown(-1) for x, y, width, height, _ in stats[is_dot].tolist()]
    near = KDTree(centres[is_dot]).query_pairs(DOTS_APART * LARGEST_DOT) if len(dots) < MAX_DOTS else ()
    lines = []
    for group in clusters(len(dots), [(i, j) for i, j in near if _are_next_dots(dots[i], dots[j])]):
        row = sorted((dots[index] for index in group), key=lambda dot: dot.centre[0] + 1.1 * dot.centre[1])
        box = Box.union(row)
        are_bullets = len(row) == 3 and all(
            any(
                0 < x.box.x0 - dot.x1 < 2.5 * x.size and abs(x.box.centre[1] - dot.centre[1]) < x.size / 3 for x in text
            )
            for dot in row
        )
        is_even = len(row) == 3 and math.dist(box.centre, row[1].centre) < 1.5 + 0.25 * row[1].width
        is_double = (
            len(row) == 6 and box.height < 1.5 * row[0].height and row[3].x0 - row[2].x1 > 1.3 * (row[1].x0 - row[0].x1)
        )
        inks = colours_at(backdrop, np.array([dot.centre for dot in row])).astype(int)
        are_markers = np.ptp(inks - inks.mean(axis=1, keepdims=True), axis=0).max() > VISIBLE
        if not are_markers and ((is_even and not (are_bullets and box.height > box.width)) or is_double):
            sign, ground = _dots(row) * (len(row) // 3), commonest(backdrop[box.grown(4).pixels()])
            colour = strongest(backdrop[row[1].pixels()], ground)
            lines += [Line(sign, sign, box, USUAL_EM, colour, ground, live=False)] * (colour != ground)
    return lines


def _is_round(blot: Mask) -> bool:
    """A slanted dash has a square box too."""
    moments = cv2.moments(blot.astype(np.uint8))
    return bool(abs(moments["mu11"]) < 0.15 * (moments["mu20"] + moments["mu02"]))


def _dots(row: Sequence[Box]) -> str:
    across, down = np.subtract(row[-1].centre, row[0].centre)
    return "…⋱⋮⋰"[round(math.atan2(down, across) / (math.pi / 4)) % 4]


def _are_next_dots(one: Box, other: Box) -> bool:
    return abs(one.width - other.width) < 2.1 and math.dist(one.centre, other.centre) < DOTS_APART * (one.width + 1)


def _spans(bar: Box, line: Line) -> bool:
    return bar.x0 - 0.2 * line.size < line.box.x0 and line.box.x1 < bar.x1 + 0.2 * line.size


def _bracketed(text: str) -> str:
    return text if text.isalnum() or len(text) < 3 else f"({text})"


def _is_shred(line: Line) -> bool:
    return line.live and not line.angle and len(line.glyphs) < 5 and sum(map(str.isalpha, line.glyphs)) < 4


def _touch(part: Line, other: Line, is_fraction: bool) -> bool:
    a, b, em = part.box, other.box, max(part.size, other.size)
    if other.angle or a.gap(b) > BESIDE * em or part.colour != other.colour:
        return False
    if is_fraction:
        return a.y0 < b.centre[1] < a.y1 or b.y0 < a.centre[1] < b.y1
    is_accent = set(part.glyphs) <= OVER_LETTERS and b.x0 < a.centre[0] < b.x1 and a.y1 < b.centre[1]
    return a.gap(b) < (0.3 * em if is_accent else STACKED * em) and (is_accent or part.size < 0.85 * other.size)


def _side_by_side(parts: Sequence[Line]) -> Line:
    if len(parts) == 1:
        return parts[0]
    parts = sorted(parts, key=lambda part: (part.box.x0, part.box.y0))
    box, ids = Box.union(x.box for x in parts), tuple(dict.fromkeys(name for x in parts for name in x.ids))
    top, letter, *others = sorted(parts, key=lambda part: part.box.y1)
    if top.glyphs in ACCENTS and len(letter.glyphs) == 1 and letter.glyphs.isalpha() and not others:
        text = accented(letter.glyphs, top.glyphs)
        return replace(letter, text=text, glyphs=text, box=box, ids=ids)
    text, glyphs = " ".join(x.text for x in parts), " ".join(x.glyphs for x in parts)
    main = max(parts, key=lambda part: (part.size, len(part.text)))
    return replace(main, text=text, glyphs=glyphs, box=box, ids=ids, spans=(), sure=False)
