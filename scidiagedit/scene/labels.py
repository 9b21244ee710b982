"""Lines joined into labels: a wrapped phrase is one label, and the entries of a list are several."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cmp_to_key
from itertools import permutations
from typing import Literal

import numpy as np

from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import clusters
from scidiagedit.scene.ink import VISIBLE, Pixels, contrast, glyph_ink, is_divided
from scidiagedit.scene.lines import baseline
from scidiagedit.scene.objects import Edge, Label, Line, Node, Picture
from scidiagedit.scene.spelling import BULLETS

# Ems from one baseline to the next. Lines that have a box to themselves may stand further apart.
MIN_LEADING, MAX_LEADING, MAX_LEADING_IN_BOX = 0.7, 1.55, 2.1
TIGHT = 1.45
ALIGNED = 0.45
# Ems between two words of one line in a box.
WIDE_SPACE = 1.2
# A longer stack is a list, a table or a listing, whose lines are edited one by one.
MAX_LINES = 5
ITEM = re.compile(r"\d{1,2}[.)] ")


def join_lines(lines: Sequence[Line], picture: Pixels, nodes: Sequence[Node]) -> tuple[Label, ...]:
    centres = np.array([line.box.centre for line in lines]).reshape(-1, 2)
    boxes = _boxes(lines, nodes)
    links = {
        (i, j): strength
        for i, line in enumerate(lines)
        for j in np.flatnonzero(np.abs(centres - centres[i]).min(axis=1) < 2.5 * line.size).tolist()
        if line.box.gap(lines[j].box) < 1.6 * line.size
        and (strength := _wrapping(line, lines[j], picture, boxed=boxes[i] is not None and boxes[i] is boxes[j]))
    }
    sharing: dict[Node, list[int]] = defaultdict(list)
    for at, box in enumerate(boxes):
        if box:
            sharing[box].append(at)
    links |= {
        (i, j): "plain" for own in sharing.values() for i, j in permutations(own, 2) if _runs_on(lines[i], lines[j])
    }
    # Lines that are only flush, each starting afresh, are one label if they are two, and else a list.
    pairs = [group for group in clusters(len(lines), links) if len(group) == 2]
    labels = []
    for group in clusters(len(lines), [link for link, strength in links.items() if strength == "plain"] + pairs):
        stack = sorted((lines[i] for i in group), key=cmp_to_key(_reading_order))
        labels += [Label(tuple(stack))] if len(stack) <= MAX_LINES else [Label((line,)) for line in stack]
    return tuple(sorted(labels, key=lambda label: (round(label.box.y0), label.box.x0)))


def _runs_on(left: Line, right: Line) -> bool:
    """A font that is narrower than the author's leaves a wide space between two parts of a line."""
    is_alike = not (left.angle or right.angle) and abs(left.size - right.size) < 0.1 * left.size
    is_next = _is_level(left, right) and 0 < right.box.x0 - left.box.x1 < WIDE_SPACE * left.size
    return is_alike and is_next and _has_word(left) and right.text[0].islower() and left.colour == right.colour


def _is_level(one: Line, other: Line) -> bool:
    return abs(one.upright.centre[1] - other.upright.centre[1]) < 0.3 * one.size


def _reading_order(one: Line, other: Line) -> int:
    axis = int(not _is_level(one, other))
    return 1 if one.upright.centre[axis] > other.upright.centre[axis] else -1


def _boxes(lines: Sequence[Line], nodes: Sequence[Node]) -> list[Node | None]:
    """The node that each line stands in, if that holds no more than a few lines that fill it."""
    by_size = sorted(nodes, key=lambda node: node.box.area)
    around = [next((node for node in by_size if node.box.grown(2).contains(line.box)), None) for line in lines]
    own: dict[Node | None, list[Line]] = {}
    for line, node in zip(lines, around, strict=True):
        own.setdefault(node, []).append(line)
    snug = {
        n for n, held in own.items() if n and len(held) <= 4 and Box.union(x.box for x in held).area > 0.15 * n.box.area
    }
    return [node if node in snug else None for node in around]


def _wrapping(upper: Line, lower: Line, picture: Pixels, *, boxed: bool) -> Literal["plain", "flush"] | None:
    """How sure it is that the one line wraps to the other."""
    if upper.angle != lower.angle or 5 < upper.angle % 90 < 85 or lower.text[0] in BULLETS or ITEM.match(lower.text):
        return None
    if not (_has_word(upper) and _has_word(lower)) and not (boxed and (_has_word(upper) or _has_word(lower))):
        return None
    are_live = upper.live and lower.live
    if max(upper.size, lower.size) > (1.15 if are_live else 1.35) * min(upper.size, lower.size):
        return None
    if colours.distance(upper.colour, lower.colour) > 30 or colours.distance(upper.background, lower.background) > (
        20 if boxed else 8
    ):
        return None
    a, b, em = upper.upright, lower.upright, (upper.size + lower.size) / 2
    leading = (baseline(lower.glyphs, b, em) - baseline(upper.glyphs, a, em)) / em
    runs_on = lower.text[0].islower() or lower.text[0] in "(&+" or upper.text[-1] in ",-:&+/"
    if not MIN_LEADING < leading < (MAX_LEADING_IN_BOX if boxed else MAX_LEADING) or (
        are_live and upper.bold > lower.bold
    ):
        return None
    centred = abs(a.centre[0] - b.centre[0]) < ALIGNED * em
    flush = min(abs(a.x0 - b.x0), abs(a.x1 - b.x1)) < ALIGNED * em
    overlapping = a.x0 < b.centre[0] < a.x1 or b.x0 < a.centre[0] < b.x1
    if abs(a.x0 - b.x0) < 0.15 * em and not runs_on and _are_entries(upper, lower, picture):
        return None
    is_plain = centred or (boxed and flush) or (runs_on and (flush or overlapping))
    is_flush = abs(a.x0 - b.x0) < 0.15 * em and leading < TIGHT and upper.font != "monospaced"
    first, second = sorted((upper.box, lower.box), key=lambda box: box.x0 if upper.angle % 180 else box.y0)
    both, is_level = Box.union((first, second)), not upper.angle % 180
    gap = both._replace(y0=first.y1, y1=second.y0) if is_level else both._replace(x0=first.x1, x1=second.x0)
    if not (is_plain or is_flush) or is_divided(picture, gap, upper.background, along_rows=is_level):
        return None
    return "plain" if is_plain else "flush"


def _are_entries(upper: Line, lower: Line, picture: Pixels) -> bool:
    """Whether each has a bullet or a key of its own. An icon or a frame beside both leaves no blank between them."""
    top, bottom = upper.box.centre[1] - upper.size / 4, lower.box.centre[1] + lower.size / 4
    before = picture[Box(upper.box.x0 - 1.2 * upper.size, top, upper.box.x0 - 4, bottom).pixels()]
    inked, third = (contrast(before, upper.background) > VISIBLE).sum(axis=1) > 0.3 * upper.size, len(before) // 3
    has_keys = not upper.angle and inked[:third].any() and inked[-third:].any() and not inked[third:-third].all()
    return bool(has_keys) or (_has_bullet(lower, picture) and _has_bullet(upper, picture))


def _has_bullet(line: Line, picture: Pixels) -> bool:
    """Whether a mark of its own stands before the line, as in a list or a legend."""
    before = Box(line.box.x0 - 2 * line.size, line.box.y0 - 0.2 * line.size, line.box.x0 - 4, line.box.y1)
    rows, columns = np.nonzero(glyph_ink(picture, before, line.background)[1])
    # The dashes of a frame beside the lines are upright.
    return not line.angle and len(rows) > 5 and bool(np.ptp(rows) < 2 * np.ptp(columns) + 2)


def _has_word(line: Line) -> bool:
    """Stacked numbers and symbols are ticks, cells or fractions, not a phrase."""
    letters = sum(character.isalpha() for character in line.glyphs)
    return letters >= 2 and (letters >= 3 or line.text == line.glyphs)


def is_attached(piece: Picture | Label | Edge, label: Label) -> bool:
    """Whether it goes on a line of the label at either end, as a prime, a symbol, a script or an underscore does."""
    box = piece.box
    return not getattr(piece, "pictorial", False) and any(
        box.height < 1.5 * line.size
        and box.gap(line.box) < line.size / 4
        and line.box.y0 - line.size / 4 < box.centre[1] < line.box.y1 + line.size / 4
        and (not isinstance(piece, Edge) or (box.y0 > line.box.y1 - line.size / 8 and box.width < 2 * line.size))
        and not line.box.x0 < box.centre[0] < line.box.x1
        for line in label.lines
        if not line.angle
    )
