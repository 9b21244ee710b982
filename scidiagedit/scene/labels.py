"""Lines joined into labels: a wrapped phrase is one label, and the entries of a list are several."""

from collections.abc import Sequence

import numpy as np

from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box
from scidiagedit.scene.elements import Label, Line
from scidiagedit.scene.ink import Picture, is_divided
from scidiagedit.scene.lines import baseline, clusters

# Ems from one baseline to the next.
MIN_LEADING, MAX_LEADING = 0.7, 1.55
ALIGNED = 0.45
# A longer stack is a list, a table or a listing, whose lines are edited one by one.
MAX_LINES = 4


def join_lines(lines: Sequence[Line], picture: Picture) -> tuple[Label, ...]:
    centres = np.array([line.box.centre for line in lines]).reshape(-1, 2)
    links = [
        (i, j)
        for i, line in enumerate(lines)
        for j in np.flatnonzero(np.abs(centres - centres[i]).min(axis=1) < 2 * line.size).tolist()
        if line.box.gap(lines[j].box) < line.size and _wraps_to(line, lines[j], picture)
    ]
    labels = []
    for group in clusters(len(lines), links):
        stack = sorted((lines[i] for i in group), key=lambda line: line.upright.centre[1])
        labels += [Label(tuple(stack))] if len(stack) <= MAX_LINES else [Label((line,)) for line in stack]
    return tuple(sorted(labels, key=lambda label: (round(label.box.y0), label.box.x0)))


def _wraps_to(upper: Line, lower: Line, picture: Picture) -> bool:
    if upper.angle != lower.angle or 5 < upper.angle % 90 < 85 or not (_has_word(upper) and _has_word(lower)):
        return False
    tolerance = 1.15 if upper.live and lower.live else 1.35
    if max(upper.size, lower.size) > tolerance * min(upper.size, lower.size):
        return False
    if colours.distance(upper.colour, lower.colour) > 30 or colours.distance(upper.background, lower.background) > 8:
        return False
    a, b, em = upper.upright, lower.upright, (upper.size + lower.size) / 2
    if not MIN_LEADING < (baseline(lower.glyphs, b, em) - baseline(upper.glyphs, a, em)) / em < MAX_LEADING:
        return False
    centred = abs(a.centre[0] - b.centre[0]) < ALIGNED * em
    flush = min(abs(a.x0 - b.x0), abs(a.x1 - b.x1)) < ALIGNED * em
    runs_on = lower.text[0].islower() or lower.text[0] in "(&+" or upper.text[-1] in ",-:&+/"
    # Lines that are only flush, each starting afresh, are a legend or a list.
    if not (centred or (runs_on and (flush or (a.x0 < b.centre[0] < a.x1 or b.x0 < a.centre[0] < b.x1)))):
        return False
    first, second = sorted((upper.box, lower.box), key=lambda box: box.x0 if upper.angle % 180 else box.y0)
    both = Box.union((first, second))
    if upper.angle % 180:
        return not is_divided(picture, both._replace(x0=first.x1, x1=second.x0), upper.background, along_rows=False)
    return not is_divided(picture, both._replace(y0=first.y1, y1=second.y0), upper.background, along_rows=True)


def _has_word(line: Line) -> bool:
    """Stacked numbers and symbols are ticks, cells or fractions, not a phrase."""
    letters = sum(character.isalpha() for character in line.glyphs)
    return letters >= 2 and (letters >= 3 or line.text == line.glyphs)
