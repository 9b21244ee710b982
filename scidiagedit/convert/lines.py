"""Glyphs joined into lines of text. Distances are in ems, along and across the line's own direction."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from scidiagedit.convert.drawing import Glyph, Mark, Shape
from scidiagedit.convert.paths import Affine, Path
from scidiagedit.geometry.box import Box
from scidiagedit.scene.spelling import ACCENTS, accented
from scidiagedit.svg import fonts

# A wider gap between letters is a space.
SPACE = 0.16
# TeX stretches a space this far. Across a typed space, authors line up words further apart.
MAX_GAP = 0.72
MAX_TYPED_GAP = 1.5
# Something else was drawn in between, such as the next cell of a row, or the text returns to an earlier line.
MAX_INTERRUPTED_GAP = 0.42
SAME_BASELINE = 0.09
# A script is smaller than its line, and at most this far above or below it.
SCRIPT_SIZE = 0.92
MAX_RISE, MAX_DROP = 0.8, 0.55
MAX_SCRIPT_GAP = 0.32
# How many lines apart in the order of painting the pieces of one line may be.
EARLIER_LINES, NEAR_IN_TURN = 6, 12

_WORD = re.compile(r"[^\W_]{2}")


@dataclass(eq=False)
class Line:
    glyphs: list[Glyph]
    """Only those with ink."""
    direction: complex
    size: float
    baseline: float
    end: float
    spaced: set[Glyph] = field(default_factory=set)
    """The glyphs that follow a typed space."""

    @classmethod
    def of(cls, glyph: Glyph) -> "Line":
        line = cls([glyph], glyph.direction, glyph.size, 0, 0)
        line.baseline, line.end = line.place(glyph).imag, line.end_of(glyph)
        return line

    def place(self, glyph: Glyph) -> complex:
        return glyph.matrix.origin * self.direction.conjugate()

    def end_of(self, glyph: Glyph) -> float:
        return self.place(glyph).real + glyph.letter.advance * abs(glyph.matrix.x)

    @property
    def start(self) -> float:
        return self.place(self.glyphs[0]).real

    @property
    def box(self) -> Box:
        return Box.union(glyph.box for glyph in self.glyphs)

    @property
    def is_accent(self) -> bool:
        return len(self.glyphs) == 1 and self.glyphs[0].letter.text in ACCENTS

    def runs_with(self, direction: complex) -> bool:
        return abs(direction - self.direction) < 0.01

    def takes(self, glyph: Glyph, max_gap: float) -> bool:
        if not self.runs_with(glyph.direction) or glyph.effects != self.glyphs[0].effects:
            return False
        if self.is_accent and not self.glyphs[0].letter.text.isascii():
            return False
        em = max(self.size, glyph.size)
        at = self.place(glyph)
        gap, drop = (at.real - self.end) / em, (at.imag - self.baseline) / em
        if abs(drop) <= SAME_BASELINE:
            return -0.35 < gap < max_gap and min(self.size, glyph.size) > 0.45 * em
        if self.size < SCRIPT_SIZE * glyph.size:  # the line so far is a script that comes first, as in ¹⁴C
            return len(self.glyphs) <= 3 and -MAX_DROP < drop < MAX_RISE and -0.1 < gap < 0.12
        if not (0.35 * em < glyph.size < SCRIPT_SIZE * em and -MAX_RISE < drop < MAX_DROP):
            return False
        last = self.glyphs[-1]
        if abs(at.imag - self.place(last).imag) <= SAME_BASELINE * em and at.real < self.place(last).real:
            return False
        # A subscript goes back to stand under a superscript.
        base = next((other for other in reversed(self.glyphs) if other.size >= SCRIPT_SIZE * em), self.glyphs[0])
        return gap < MAX_SCRIPT_GAP and at.real > self.end_of(base) - 0.35 * em

    def add(self, glyph: Glyph) -> None:
        if self.size < SCRIPT_SIZE * glyph.size:
            self.size, self.baseline = glyph.size, self.place(glyph).imag
        self.glyphs.append(glyph)
        self.end = max(self.end, self.end_of(glyph))


def is_live(glyph: Glyph) -> bool:
    """Mirrored text is a picture of text."""
    return glyph.live and glyph.letter.face is not None and glyph.matrix.determinant < 0


def restore_underscores(marks: list[Mark]) -> None:
    """TeX draws `\\_` as a short rule on the baseline."""
    for index, (glyph, rule) in enumerate(pairwise(marks), start=1):
        if not (isinstance(glyph, Glyph) and is_live(glyph) and isinstance(rule, Shape) and len(rule.path.points) <= 5):
            continue
        box = glyph.matrix.inverse().box(rule.path.box).shifted(-glyph.letter.advance, 0)
        colour = rule.stroke.colour if rule.stroke else rule.fill
        if Box(0, -0.05, 0.65, 0.08).contains(box) and box.x0 < 0.15 and box.width > 0.25 and colour == glyph.fill:
            letter = replace(
                glyph.letter, text="_", outline=Path.rectangle(box.grown(0.02)), advance=box.x1, plain=True
            )
            marks[index] = replace(glyph, letter=letter, matrix=glyph.matrix.after(Affine(origin=glyph.letter.advance)))


def join_lines(marks: Sequence[Mark]) -> list[Line]:
    """Lines in paint order, and then each formula as one line. In each, either every glyph is live or none is."""
    lines: list[Line] = []
    current: Line | None = None
    typed_space = interrupted = False
    formulas: dict[object, Line] = {}
    for mark in marks:
        if not isinstance(mark, Glyph):
            interrupted = True
        elif mark.formula:
            if (key := (mark.formula, mark.effects)) in formulas:
                formulas[key].add(mark)
            else:
                formulas[key] = Line.of(mark)
        elif mark.blank:
            if current and abs(current.place(mark) - complex(current.end, current.baseline)) < 0.5 * current.size:
                typed_space = True
        else:
            gap = MAX_INTERRUPTED_GAP if interrupted else MAX_TYPED_GAP if typed_space else MAX_GAP
            if current and _put_accent_together(current, mark):
                pass
            elif current and current.takes(mark, gap):
                current.add(mark)
                current.spaced |= {mark} if typed_space else set()
            elif current := next((old for old in lines[-EARLIER_LINES:] if old.takes(mark, MAX_SCRIPT_GAP)), None):
                current.add(mark)
            else:
                lines.append(current := Line.of(mark))
            typed_space = interrupted = False
    return [piece for line in (*_in_place(lines), *formulas.values()) for piece in _pieces(line)]


def _in_place(lines: list[Line]) -> list[Line]:
    """Join the pieces of a line that were drawn out of turn, as equation editors draw them: font by font, backwards."""
    joined: dict[int, Line] = {}
    for index in sorted(range(len(lines)), key=lambda index: lines[index].start):
        line, first = lines[index], lines[index].glyphs[0]
        near = [joined[other] for other in range(index - NEAR_IN_TURN, index + NEAR_IN_TURN + 1) if other in joined]
        if line.is_accent and (under := next((old for old in near if _put_accent_together(old, first)), None)):
            joined[index] = under
            continue
        before = next((old for old in near if old.takes(first, MAX_SCRIPT_GAP)), line)
        joined[index] = before
        if before is not line:
            before.spaced |= line.spaced
            for glyph in line.glyphs:
                before.add(glyph)
    return list(dict.fromkeys(joined[index] for index in range(len(lines))))


def _put_accent_together(line: Line, glyph: Glyph) -> bool:
    """TeX draws an accent and its letter apart. Make them one glyph, if one font can draw the two."""
    last = line.glyphs[-1]
    accent, base = (last, glyph) if last.letter.text in ACCENTS else (glyph, last)
    if base.accent is not accent and not _take_accent(base, accent):
        return False
    if accent is last:
        line.glyphs[-1] = base
        line.spaced |= {base} if accent in line.spaced else set()
        line.end = line.end_of(base)
        line.baseline = line.place(base).imag if len(line.glyphs) == 1 else line.baseline
    return True


def _take_accent(base: Glyph, accent: Glyph) -> bool:
    if accent.letter.text not in ACCENTS or not (is_live(accent) and is_live(base)) or base.letter.face is None:
        return False
    over = accent.letter.outline.mapped(base.matrix.inverse().after(accent.matrix))
    middle, own = over.box.centre, base.letter.outline.box
    if base.accent or not (own.x0 < middle[0] < own.x1 + 0.1 and own.y1 - 0.1 < middle[1] < own.y1 + 0.4):
        return False
    text = accented(base.letter.text, accent.letter.text)
    face = base.letter.face
    if len(fonts.runs(text, face)) > 1:
        face = replace(face, family="STIXGeneral" if face.italic else "DejaVu Sans")
    base.letter = replace(base.letter, text=text, outline=Path.joined([base.letter.outline, over]), face=face)
    base.parts, base.accent = [*base.parts, *accent.parts], accent
    base.__dict__.pop("box", None)
    return True


def _words(line: Line) -> list[list[Glyph]]:
    words = [[line.glyphs[0]]]
    for before, glyph in pairwise(line.glyphs):
        if glyph in line.spaced or line.place(glyph).real - line.end_of(before) > SPACE * line.size:
            words.append([])
        words[-1].append(glyph)
    return words


def _pieces(line: Line) -> Iterator[Line]:
    """Split a line where it passes between live glyphs and outlines."""
    for word in _words(line):
        # Half a word would be another word. A symbol at either end can stand apart.
        if not all(is_live(glyph) for glyph in word if glyph.letter.face or glyph not in (word[0], word[-1])):
            for glyph in word:
                glyph.live = False
    runs = [list(run) for _, run in groupby(line.glyphs, is_live)]
    if len(runs) > 1 or line.is_accent:
        for run in runs:
            # A stray accent, or what lies between the outlines of a formula, is of no use as a label of its own.
            if not _WORD.search("".join(glyph.letter.text for glyph in run)):
                for glyph in run:
                    glyph.live = False
        runs = [list(run) for _, run in groupby(line.glyphs, is_live)]
    if len(runs) == 1:
        yield line
        return
    for first, *rest in runs:
        piece = Line.of(first)
        piece.spaced = line.spaced
        for glyph in rest:
            piece.add(glyph)
        yield piece
