"""Figures that show data, in which a change of ink is rarely an edit that an instruction could ask for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import log

import numpy as np

from scidiagedit.edits.diff import spelling
from scidiagedit.edits.diff.changes import Change
from scidiagedit.edits.diff.grouping import grouped
from scidiagedit.scene.elements import Label, Line
from scidiagedit.scene.ink import VISIBLE
from scidiagedit.scene.read import Scene

# The share of two steps by which the tick between them may be out of place.
TICK_SLACK = 0.025


def shows_data(scene: Scene) -> bool:
    """Whether the figure is a plot, or mostly photographs."""
    if has_axis(scene.lines):
        return True
    if sum(panel.box.overlap(scene.canvas) for panel in scene.panels) < 0.4 * scene.canvas.area:
        return False
    steps = np.abs(np.diff(scene.backdrop[::4].astype(np.int16), axis=1)).max(axis=2)
    return bool(((steps > 1) & (steps < VISIBLE)).mean() > 0.25)


def without_data(changes: Sequence[Change], labels: Sequence[Sequence[Label]]) -> list[Change]:
    """New ticks, and new colours on some bars and curves, come with new data. They become `unknown`."""
    ticks = {label for side in labels for label in _ticks(side)}
    cleared = [change for change in changes if change.aspect == "shape"]

    def is_data(change: Change) -> bool:
        things = [thing for instance in change.instances for thing in instance.things]
        if change.aspect in ("wording", "label"):
            return any(thing.label in ticks for thing in things) and not any(x.clears(change) for x in cleared)
        is_paint = change.aspect in ("fill", "stroke", "stroke_width")
        return is_paint and not change.everywhere and not all(thing.label for thing in things)

    return [replace(change, aspect="unknown") if is_data(change) else change for change in changes]


def _ticks(labels: Sequence[Label]) -> list[Label]:
    """The numbers along the axes."""
    numbers = [label for label in labels if spelling.is_number(label.glyphs)]
    rows = grouped(numbers, lambda a, b: abs(a.box.centre[1] - b.box.centre[1]) < a.size / 2)
    columns = grouped(numbers, lambda a, b: abs(a.box.x1 - b.box.x1) < a.size / 2)
    scales = [sorted((x.box.centre[0], _value(x.text)) for x in row) for row in rows]
    scales += [sorted((-x.box.centre[1], _value(x.text)) for x in column) for column in columns]
    return [x for group, scale in zip(rows + columns, scales, strict=True) if any(_scale_steps(scale)) for x in group]


def has_axis(lines: Sequence[Line]) -> bool:
    """Whether numbers stand along a line at distances that go with their values, as ticks do."""
    numbers = [line for line in lines if spelling.is_number(line.glyphs)]
    columns = [
        sorted((-n.box.centre[1], _value(n.text)) for n in group)
        for group in grouped(numbers, lambda a, b: abs(a.box.x1 - b.box.x1) < a.size / 3)
    ]
    rows = [
        sorted((n.box.centre[0], _value(n.text)) for n in group)
        for group in grouped(numbers, lambda a, b: abs(a.box.y1 - b.box.y1) < a.size / 3)
    ]
    upright, level = ([step for ticks in groups for step in _scale_steps(ticks)] for groups in (columns, rows))
    titled = any(line.angle % 180 == 90 for line in lines)
    rising = any(low < high for ticks in columns for (_, low), (_, high) in pairwise(ticks))
    # Diagrams number their layers and their inputs too, but in steps of one, and along one axis only.
    return (
        any(step != 1 for step in upright) or bool(upright and (level or titled)) or bool(level and rising and titled)
    )


def _scale_steps(ticks: Sequence[tuple[float, float]]) -> Iterator[float]:
    """The first step in value of each three neighbours that fit a linear or a logarithmic scale."""
    for (start, low), (middle, between), (end, high) in zip(ticks, ticks[1:], ticks[2:], strict=False):
        if low < between < high and start < middle < end:
            shares = [(between - low) / (high - low), *([log(between / low, high / low)] if low > 0 else [])]
            if any(abs(share - (middle - start) / (end - start)) < TICK_SLACK for share in shares):
                yield between - low


def _value(text: str) -> float:
    """Of a power of ten, its exponent."""
    digits = re.match(r"-?\d+(\.\d+)?", re.sub(r"^10\^|[,+{}]", "", text.strip().replace("−", "-")))
    return float(digits[0]) if digits else 0.0
