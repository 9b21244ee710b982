"""Figures that show data, and the numbers that follow from what they count. No instruction asks for those."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import log

import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import clusters
from scidiagedit.scene.ink import is_photograph
from scidiagedit.scene.objects import Label, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import is_number

# The share of two steps by which the tick between them may be out of place.
TICK_SLACK = 0.025
# A figure with this share of its canvas in photographs shows data.
MOSTLY_PHOTOGRAPHS = 0.55

# In a diagram, plots take up less than this share, and at least this many arrows lie beside them.
INSET, FEWEST_ARROWS = 0.45, 2

Scale = list[tuple[float, float]]
"""The place and the value of each number in a row or a column."""


def shows_data(scene: Scene) -> bool:
    """Whether the figure is a plot, or mostly photographs."""
    return is_a_plot(scene) or photographic_area(scene) > MOSTLY_PHOTOGRAPHS * scene.extent.area


def is_a_plot(scene: Scene) -> bool:
    """A diagram may have a small plot in it, and then has arrows that lead from one thing to another beside that."""
    if not _has_axis(scene):
        return False
    areas = _plot_areas(scene)
    arrows = [x for x, ends in scene.ends.items() if x.heads and all(end.target for end in ends)]
    arrows = [x for x in arrows if not x.traced or any(scene.captions(end.target or x) for end in scene.ends[x])]
    beside = sum(not any(area.overlap(x.box) for area in areas) for x in arrows)
    covered = shapely.union_all([shapely.box(*x) for x in areas]).area
    return beside < FEWEST_ARROWS or covered > INSET * scene.extent.area


def plotted(scene: Scene) -> set[Thing]:
    """The ticks of its plots, and all that lies between their axes and has no words."""
    areas = _plot_areas(scene) if _has_axis(scene) else []
    inside = (x for x in scene.things if any(area.holds(x.box.centre) for area in areas))
    return {x for x in inside if (is_number(x.glyphs) if isinstance(x, Label) else not scene.captions(x))}


def _plot_areas(scene: Scene) -> list[Box]:
    """Generously: to the right of each column of ticks, and above each row of them."""
    columns, rows = (
        [Box.union(x.box for x in group).grown(2 * scene.em) for group, scale in lines if any(_scale_steps(scale))]
        for lines in (_columns(scene), _rows(scene))
    )
    return [*(x._replace(x1=x.x1 + 1.5 * x.height) for x in columns), *(x._replace(y0=x.y0 - x.width) for x in rows)]


def photographic_area(scene: Scene) -> float:
    kinds = ([picture.box for picture in scene.pictures if picture.pictorial], scene.rasters)
    return max(sum(box.area for box in boxes if is_photograph(scene.picture[box.pixels()])) for boxes in kinds)


def ticks(scene: Scene) -> set[Label]:
    """The numbers along the axes."""
    return {x for group, scale in (*_columns(scene), *_rows(scene)) if any(_scale_steps(scale)) for x in group}


def line_numbers(scene: Scene) -> set[Label]:
    """A column of numbers that count up by one, with code to the right of it."""
    code = [label.box for label in scene.labels if label.main.font == "monospaced" and not is_number(label.glyphs)]
    return {
        label
        for group, scale in _columns(scene)
        if len(group) > 1 and all(low - high == 1 for (_, low), (_, high) in pairwise(scale))
        if 2 * sum(any(box.x0 > x.box.x1 and box.y0 < x.box.centre[1] < box.y1 for box in code) for x in group)
        > len(group)
        for label in group
    }


def _has_axis(scene: Scene) -> bool:
    """Whether numbers stand along a line at distances that go with their values, as ticks do."""
    columns, rows = ([scale for _, scale in lines] for lines in (_columns(scene), _rows(scene)))
    upright, level = ([step for scale in scales for step in _scale_steps(scale)] for scales in (columns, rows))
    titled = any(line.angle % 180 == 90 for line in scene.lines)
    rising = any(low < high for scale in columns for (_, low), (_, high) in pairwise(scale))
    # Diagrams number their layers and their inputs too, but in steps of one, and along one axis only.
    return (
        any(step != 1 for step in upright) or bool(upright and (level or titled)) or bool(level and rising and titled)
    )


def _columns(scene: Scene) -> list[tuple[list[Label], Scale]]:
    return _lined_up(scene, lambda label: label.box.x1, lambda label: -label.box.centre[1])


def _rows(scene: Scene) -> list[tuple[list[Label], Scale]]:
    return _lined_up(scene, lambda label: label.box.y1, lambda label: label.box.centre[0])


def _lined_up(
    scene: Scene, across: Callable[[Label], float], along: Callable[[Label], float]
) -> list[tuple[list[Label], Scale]]:
    numbers = sorted((x for x in scene.labels if is_number(x.glyphs) and not _is_in_a_cell(x, scene)), key=across)
    links = ((i, i + 1) for i, (a, b) in enumerate(pairwise(numbers)) if across(b) - across(a) < a.size / 3)
    groups = ([numbers[index] for index in group] for group in clusters(len(numbers), links))
    return [(group, sorted((along(x), _value(x.text)) for x in group)) for group in groups]


def _is_in_a_cell(label: Label, scene: Scene) -> bool:
    return scene.whole(label) is not label and scene.whole(label).box.area < 30 * label.size**2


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
