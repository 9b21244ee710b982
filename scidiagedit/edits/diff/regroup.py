"""Words that are one label in one figure and several in the other, cut so that both figures group them alike."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from scidiagedit.edits.diff import spelling
from scidiagedit.scene.elements import Label, Line
from scidiagedit.scene.lines import clusters

# Ems. A word this near to its twin has stayed where it was.
IN_PLACE = 1.5


def regrouped(olds: Sequence[Label], news: Sequence[Label]) -> tuple[list[Label], list[Label]]:
    olds = _split_like(olds, news)
    news = _split_like(news, olds)
    labels = [*olds, *news]
    links = [(i, len(olds) + j) for i, old in enumerate(olds) for j, new in enumerate(news) if _share_words(old, new)]
    result: tuple[list[Label], list[Label]] = [], []
    for group in clusters(len(labels), links):
        sides = [labels[i] for i in group if i < len(olds)], [labels[i] for i in group if i >= len(olds)]
        for side, into in enumerate(result):
            others = [line for label in sides[1 - side] for line in label.lines]
            lines = (line for label in sides[side] for line in label.lines)
            into += [Label((part,)) for line in lines for part in _cut(line, others)] if len(group) > 2 else sides[side]
    return result


def _split_like(labels: Sequence[Label], others: Sequence[Label]) -> list[Label]:
    """Lines that are one label here and several there are compared as lines, also if they have moved."""
    owners = defaultdict(list)
    for other in others:
        for line in other.lines:
            owners[spelling.loose_key(line.glyphs)].append(other)
    split: list[Label] = []
    for label in labels:
        twins = (owners[spelling.loose_key(line.glyphs)] for line in label.lines)
        nearest = {min(found, key=lambda other: other.box.gap(label.box)) for found in twins if found}
        is_regrouped = sum(other.box.gap(label.box) < 3 * label.size for other in nearest) > 1
        split += [Label((line,)) for line in label.lines] if is_regrouped else [label]
    return split


def _share_words(old: Label, new: Label) -> bool:
    if old.box.gap(new.box) > old.size:
        return False
    words = [word for line in new.lines for word in line.words]
    return any(_are_twins(word, other) for line in old.lines for word in line.words for other in words)


def _are_twins(a: Line, b: Line) -> bool:
    (x0, y0), (x1, y1) = a.upright.centre, b.upright.centre
    is_near = math.hypot(x1 - x0, 2 * (y1 - y0)) < IN_PLACE * a.size
    return is_near and spelling.loose_key(a.glyphs) == spelling.loose_key(b.glyphs)


def _cut(line: Line, others: Sequence[Line]) -> Iterator[Line]:
    """Each word goes with the other figure's line that has its twin, or else with the one that is in its place."""

    def partner(word: Line) -> Line:
        with_twin = [other for other in others if any(_are_twins(word, each) for each in other.words)]
        return min(with_twin or others, key=lambda other: other.box.gap(word.box) - other.box.overlap(word.box))

    start = 0
    for _, run in groupby(line.words, partner):
        end = start + len(list(run))
        yield line.part(start, end)
        start = end
