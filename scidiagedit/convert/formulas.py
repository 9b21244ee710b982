"""Formulas that are built up in two dimensions. No line of text can hold one, so each stays whole, as outlines."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from scidiagedit.convert.drawing import Drawing, Glyph, Letter, Mark, Shape
from scidiagedit.convert.labels import Surroundings
from scidiagedit.convert.lines import Line, join_lines
from scidiagedit.convert.paths import Affine, Path
from scidiagedit.geometry.box import Box

# All in ems. A bar is this thin, and the nearest ink above and below it this near.
THIN, CLEARANCE = 0.15, 0.6
# Scripts take a numerator or a denominator this far from its bar.
STOREY = 1.3
# The wider of the two spans the bar, and both are centred on it, to within this much.
SNUG = 0.6
# The rest of a formula goes on after no wider a gap.
BESIDE = 0.8
# Office draws a bar with points along its sides, as well as its corners.
BAR_POINTS = 12

# Drawing programs have no fractions, so authors type a dash for the bar.
_DASHES = ("—", "–", "―", "─")
# Alone, such a word over a rule is an underlined heading.
_WORD = re.compile(r"[^\W\d]{4}")


def mark_formulas(drawing: Drawing, *, split: bool) -> None:
    """Give the glyphs and bars of each formula that has a fraction one `formula`, and keep them from being live.

    With `split`, each numerator and denominator is a live formula of its own. Set in one line, 1¼ would read as 114.
    """
    marks = drawing.marks
    glyphs = [mark for mark in marks if isinstance(mark, Glyph) and not mark.blank]
    bars = [mark for mark in marks if _may_be_bar(mark)]
    for direction in dict.fromkeys(complex(np.round(glyph.direction, 2)) for glyph in glyphs if bars):
        level = Affine(direction.conjugate(), 1j * direction.conjugate())
        along = [glyph for glyph in glyphs if abs(glyph.direction - direction) < 0.01]
        fractions = dict(_fractions(bars, along, level))
        if split:
            for bar, parts in fractions.items():
                for part in parts:
                    part.formula = bar, level.box(part.box).centre[1] < level.box(bar.box).y0
        elif fractions:
            stacked = {part for bar, parts in fractions.items() for part in (bar, *parts)}
            lines = [line for line in join_lines([m for m in marks if m not in stacked]) if line.runs_with(direction)]
            around = Surroundings(drawing)
            holders = {line: around.holder(line.box, line.size) for line in lines}
            for bar, parts in fractions.items():
                holder = around.holder(Box.union(part.box for part in parts), parts[0].size)
                rest = _rest_of(level.box(bar.box), parts, [line for line in lines if holders[line] is holder], level)
                if rest or not _WORD.search("".join(part.letter.text for part in parts)):
                    _join(glyphs, [*parts, *rest, _as_glyph(bar, parts[0], marks, glyphs)])


def _may_be_bar(mark: Mark) -> bool:
    if isinstance(mark, Glyph):
        return mark.letter.text in _DASHES
    return isinstance(mark, Shape) and len(mark.path.points) <= BAR_POINTS and isinstance(_colour(mark), str)


def _colour(mark: Mark) -> object:
    if isinstance(mark, Shape) and mark.stroke:
        return None if mark.stroke.dashes else mark.stroke.colour
    return mark.fill if isinstance(mark, Shape | Glyph) else None


def _fractions(bars: Sequence[Mark], glyphs: Sequence[Glyph], level: Affine) -> Iterator[tuple[Mark, list[Glyph]]]:
    """Each bar with its numerator and denominator. `level` turns the glyphs to read from left to right."""
    x0, y0, x1, y1 = np.array([level.box(glyph.box) for glyph in glyphs]).T
    x, y, em = (x0 + x1) / 2, (y0 + y1) / 2, np.array([glyph.size for glyph in glyphs])
    largest = em.max()
    for bar in bars:
        rule = level.box(bar.box)
        if rule.height > min(THIN * largest, rule.width / 2):
            continue
        middle, height = rule.centre
        near = (rule.x0 < x) & (x < rule.x1) & (rule.height < THIN * em)
        over = near & (y < rule.y0) & (y > height - STOREY * em)
        under = near & (y > rule.y1) & (y < height + STOREY * em)
        if not ((over & (y1 > height - CLEARANCE * em)).any() and (under & (y0 < height + CLEARANCE * em)).any()):
            continue
        both = over | under
        slack = SNUG * em[both].max()
        centred = all(abs(x0[side].min() + x1[side].max() - 2 * middle) < slack for side in (over, under))
        if centred and abs(x1[both].max() - x0[both].min() - rule.width) < slack:
            parts = [glyphs[index] for index in np.flatnonzero(both).tolist()]
            if not _is_cut_from_text(parts, glyphs, bars, level) and any(_colour(p) == _colour(bar) for p in parts):
                yield bar, parts


def _is_cut_from_text(parts: list[Glyph], glyphs: Sequence[Glyph], bars: Sequence[Mark], level: Affine) -> bool:
    """Whether a line runs on past the rule's end, as it does past an underlined word or a dash in a paragraph."""
    own = set(parts)
    area = Box.union(part.box for part in parts).grown(BESIDE * parts[0].size)
    around = [glyph for glyph in glyphs if glyph not in own and glyph.box.overlap(area)]
    # The next fraction's parts stand on the same baselines, but have a bar of their own.
    rules = [level.box(bar.box) for bar in bars if bar.box.overlap(area)]
    free = [glyph for glyph in around if not any(r.x0 < level.box(glyph.box).centre[0] < r.x1 for r in rules)]
    return any(
        abs((level(glyph.matrix.origin) - level(part.matrix.origin)).imag) < 0.05 * part.size
        and glyph.box.gap(part.box) < SNUG * part.size
        for glyph in free
        for part in parts
    )


def _rest_of(rule: Box, parts: list[Glyph], lines: Sequence[Line], level: Affine) -> list[Glyph]:
    """What stands in a row with a bar, from one piece to the next, and whatever lies among those pieces."""
    boxes = {line: level.box(line.box) for line in lines}
    row = {line: box for line, box in boxes.items() if box.y0 <= rule.y1 and box.y1 >= rule.y0}
    whole = Box.union([rule, *(level.box(part.box) for part in parts)])
    while near := [line for line, box in row.items() if box.gap(whole) < BESIDE * line.size]:
        whole = Box.union([whole, *(row.pop(line) for line in near)])
    return [glyph for line, box in boxes.items() if whole.holds(box.centre) for glyph in line.glyphs]


def _as_glyph(bar: Mark, like: Glyph, marks: list[Mark], glyphs: list[Glyph]) -> Glyph:
    """A bar that is a shape becomes a glyph in `marks`, so that it is written with its formula."""
    if isinstance(bar, Glyph):
        return bar
    bounds = Letter(Path.rectangle(like.matrix.inverse().box(bar.box)), plain=False)
    glyph = Glyph(bounds, like.matrix, like.fill, parts=[bar], effects=bar.effects)
    marks[marks.index(bar)], bar.effects = glyph, ()
    glyphs.append(glyph)
    return glyph


def _join(glyphs: Sequence[Glyph], members: list[Glyph]) -> None:
    """Make one formula of `members` and of the formulas that they are already in."""
    earlier, formula = {member.formula for member in members} - {None}, object()
    for glyph in (*members, *(glyph for glyph in glyphs if glyph.formula in earlier)):
        glyph.formula, glyph.live = formula, False
