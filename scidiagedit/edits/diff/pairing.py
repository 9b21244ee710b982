"""Which label of the figure before is which label of the figure after."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from scidiagedit.edits.diff import doubts, spelling
from scidiagedit.edits.diff.grouping import grouped
from scidiagedit.edits.diff.matches import NO_MATCH, Match, Pairing, assign, displacement, distance, say_the_same
from scidiagedit.edits.diff.overlay import View
from scidiagedit.edits.diff.regroup import regrouped
from scidiagedit.geometry.box import Point
from scidiagedit.scene.elements import Label

# Pixels. A short label further from its twin than this is another label: figures are full of 1s and xs.
SHORT_LABEL_REACH = 160


def pair_labels(before: View, after: View, *, read_by_ocr: tuple[bool, bool]) -> Pairing:
    pairing = Pairing(removed=list(before.labels), added=list(after.labels))
    _pair_line_numbers(pairing)
    _pair_twins(pairing, lambda old, new, gap, alone: gap < old.size / 2)
    pairing.removed, pairing.added = regrouped(pairing.removed, pairing.added)
    _pair_twins(pairing, lambda old, new, gap, alone: gap < old.size / 2 or (alone and _is_wordy(old)))
    for _ in range(2):
        _pair_twins(pairing, lambda old, new, gap, alone: gap < 1.2 * old.size)
    if any(read_by_ocr):
        doubts.forgive_misreadings(pairing, before, after)
    _pair_twins(pairing, lambda old, new, gap, alone: _is_wordy(old) and gap < SHORT_LABEL_REACH / 2)
    _pair_reworded(pairing, [])
    if shift := _shared_shift(pairing):
        _pair_reworded(pairing, [shift])
    _pair_twins(pairing, lambda old, new, gap, alone: _is_wordy(old) or gap < SHORT_LABEL_REACH)
    doubts.forgive_obscured(pairing, before, after)
    if any(read_by_ocr):
        doubts.forgive_missed(pairing, before, after, read_by_ocr)
    return pairing


def _is_wordy(label: Label) -> bool:
    return sum(map(str.isalpha, label.glyphs)) >= 3 or len(label.glyphs) >= 6


def _take(pairing: Pairing, matches: Sequence[Match], into: list[Match]) -> None:
    into += matches
    taken = {id(label) for match in matches for label in match}
    pairing.removed = [label for label in pairing.removed if id(label) not in taken]
    pairing.added = [label for label in pairing.added if id(label) not in taken]


def _pair_twins(pairing: Pairing, accept: Callable[[Label, Label, float, bool], bool]) -> None:
    """Pair labels with the same text. `accept` gets the two, their distance, and whether they have no rivals."""
    groups: dict[str, tuple[list[Label], list[Label]]] = defaultdict(lambda: ([], []))
    for side, labels in enumerate((pairing.removed, pairing.added)):
        for label in labels:
            groups[spelling.loose_key(label.glyphs)][side].append(label)
    matches: list[Match] = []
    for olds, news in groups.values():
        alone = len(olds) == len(news) == 1
        costs = []
        for old in olds if news else ():
            shifts = pairing.shifts_near(old.box)
            gaps = ((new, distance(old.box, new.box, shifts)) for new in news)
            costs.append(
                [
                    gap + 0.05 * math.dist(old.box.centre, new.box.centre)
                    if say_the_same(old, new) and accept(old, new, gap, alone)
                    else NO_MATCH
                    for new, gap in gaps
                ]
            )
        matches += [(olds[row], news[column]) for row, column in assign(costs)]
    _take(pairing, matches, pairing.same)


def _pair_line_numbers(pairing: Pairing) -> None:
    """A listing's line numbers shift when an earlier listing grows. Nobody edited the figure."""
    olds, news = _line_numbers(pairing.removed), _line_numbers(pairing.added)
    level = [(old, new) for old in olds for new in news if abs(old.box.y0 - new.box.y0) < old.size / 2]
    if level and (len(olds) == len(news) or level[0][0].text == level[0][1].text):
        _take(pairing, level, pairing.same)


def _line_numbers(labels: Sequence[Label]) -> list[Label]:
    """Consecutive numbers down the left edge."""
    left = min((label.box.x0 for label in labels), default=0)
    column = sorted((label for label in labels if label.box.x0 < left + label.size), key=lambda label: label.box.y0)
    if len(column) < 2 or not all(label.text.isdecimal() and len(label.text) < 6 for label in column):
        return []
    steps = pairwise(column)
    return column * all(int(b.text) == int(a.text) + 1 and a.box.gap(b.box) < 1.5 * a.size for a, b in steps)


def _shared_shift(pairing: Pairing) -> Point | None:
    """The offset of a row of labels that were all reworded as they moved."""
    alike = [
        (displacement(old.box, new.box), old.size, likeness)
        for old in pairing.removed
        for new in pairing.added
        if old.box.gap(new.box) < 8 * old.size and (likeness := spelling.similarity(old.glyphs, new.glyphs)) >= 0.5
    ]
    rows = [row for row in grouped(alike, lambda a, b: math.dist(a[0], b[0]) < 0.6 * a[1]) if len(row) > 1]
    return max(rows, key=lambda row: sum(likeness for _, _, likeness in row))[0][0] if rows else None


def _pair_reworded(pairing: Pairing, further_shifts: Sequence[Point]) -> None:
    costs = []
    for old in pairing.removed:
        shifts = [*pairing.shifts_near(old.box), *further_shifts]
        costs.append([_rewording_cost(old, new, shifts) for new in pairing.added])
    matches = [(pairing.removed[row], pairing.added[column]) for row, column in assign(costs)]
    cited = [match for match in matches if spelling.differs_only_in_citations(match[0].glyphs, match[1].glyphs)]
    _take(pairing, [match for match in matches if match not in cited], pairing.reworded)
    _take(pairing, cited, pairing.same)


def _rewording_cost(old: Label, new: Label, shifts: Sequence[Point]) -> float:
    em = max(old.size, new.size)
    if old.box.gap(new.box) > 20 * em or em > 2 * min(old.size, new.size) or say_the_same(old, new):
        return NO_MATCH
    gap = distance(old.box, new.box, shifts) / em
    alike = spelling.similarity(old.glyphs, new.glyphs)
    shares = max(old.box.shifted(*shift).overlap(new.box) for shift in shifts) / min(old.box.area, new.box.area)
    in_place = (gap < 0.9 or shares > 0.5) and old.main.angle == new.main.angle
    if not (in_place or (alike >= 0.5 and gap < 4) or (alike >= 0.7 and gap < 8 and _is_wordy(old))):
        return NO_MATCH
    return gap + 2 * (1 - alike) + 0.1 * distance(old.box, new.box, [(0, 0)]) / em
