"""A label as one `<text>`.

The pinned font's widths differ from the author's. Spacing takes up the difference, and past a limit the size does.
Unlike a list of positions or a `textLength`, both still hold when the words are changed.
"""

import cmath
import math
from collections import Counter
from dataclasses import dataclass, replace

from lxml import etree

from scidiagedit.convert.drawing import Glyph
from scidiagedit.convert.labels import ANCHORS, Label
from scidiagedit.convert.lines import SAME_BASELINE, SPACE, Line
from scidiagedit.convert.paths import Affine, short
from scidiagedit.svg import fonts
from scidiagedit.svg.document import SVG, Element
from scidiagedit.svg.fonts import Face

Style = dict[str, str]

# All in ems. A gap much wider than a space, or a negative one, is placed by itself.
WIDE_GAP = 0.95
STEP_BACK = 0.2
# Tighter than this, letters touch, so the text is set smaller instead.
TIGHTEST = -0.04
SIZE_STEP = 0.04
SMALLEST = 0.8
# An error in a whole line's width that nobody sees, and the least difference that earns spaces their own setting.
CLOSE_ENOUGH = 0.06
WORD_SPACING = 0.05

# For viewers that lack the pinned fonts.
_LOOKALIKES = {
    fonts.SANS: "Arial,Helvetica,sans-serif",
    fonts.SERIF: "'Times New Roman',Times,serif",
    fonts.MONO: "'Courier New',monospace",
    "TeX Gyre Pagella": "Palatino,serif",
    "Carlito": "Calibri,sans-serif",
    "Caladea": "Cambria,serif",
    "DejaVu Sans": "Verdana,sans-serif",
    "DejaVu Sans Mono": "monospace",
    "Computer Modern Typewriter": "monospace",
    "Computer Modern Sans": "sans-serif",
    "Noto Sans CJK JP": "sans-serif",
}


@dataclass(frozen=True)
class _TextStyle:
    face: Face
    size: float
    fill: str
    opacity: float

    def width(self, text: str) -> float:
        return fonts.text_width(text, self.face.family, self.size, self.face.bold, self.face.italic)

    def css(self, scale: float) -> Style:
        family = f"'{self.face.family}'" if " " in self.face.family else self.face.family
        size = self.size * scale
        return {
            "font-family": f"{family},{_LOOKALIKES.get(self.face.family, 'serif')}",
            "font-size": short(size, 1 if size >= 8 else 2) + "px",
            "font-weight": "bold" if self.face.bold else "normal",
            "font-style": "italic" if self.face.italic else "normal",
            "fill": self.fill,
            "fill-opacity": short(self.opacity, 2),
        }


@dataclass
class _Run:
    text: str
    style: _TextStyle
    drop: float
    """Below the baseline."""
    shift: float = 0.0
    """From the end of the run before."""
    behind: int = 0
    """How many characters of that run it goes back over."""


_PLAIN = {"font-weight": "normal", "font-style": "normal", "fill": "#000000", "fill-opacity": "1"}


class _SetLine:
    """One line's runs, with lengths as they are before the label is stretched."""

    def __init__(self, line: Line, stretch: float) -> None:
        self.line, self.runs = line, list[_Run]()
        self.gaps = 0.0
        """The width of all its spaces in the original."""
        end = previous_end = run_start = line.start
        for glyph in line.glyphs:
            at, style = line.place(glyph), _style_of(glyph)
            gap = (at.real - end) / stretch
            drop = at.imag - line.baseline if abs(at.imag - line.baseline) > SAME_BASELINE * line.size else 0.0
            last = self.runs[-1] if self.runs else None
            same = last is not None and last.style == style and abs(last.drop - drop) < 0.05 * line.size
            shift, behind = 0.0, 0
            if last and not same and gap < -STEP_BACK * line.size:
                share = (previous_end - at.real) / max(previous_end - run_start, STEP_BACK * line.size)
                shift, behind = -share * last.style.width(last.text), round(min(1, share) * len(last.text))
            elif last and (gap > SPACE * line.size or (glyph in line.spaced and gap > 0.05 * line.size)):
                last.text += " "
                shift = (end - previous_end) / stretch
                if gap > WIDE_GAP * line.size:
                    shift += gap - last.style.width(" ")
                    gap = last.style.width(" ")
                self.gaps += gap
            elif last and not same:
                shift = (end - previous_end) / stretch
            if last and same and abs(shift) < 0.01 * line.size:
                last.text += glyph.letter.text
            else:
                self.runs.append(_Run(glyph.letter.text, style, drop, shift, behind))
                run_start = at.real
            previous_end = line.end_of(glyph)
            end = max(end, previous_end) if shift or gap < -STEP_BACK * line.size else previous_end
        self.width = (previous_end - line.start) / stretch
        self.extent = (line.end - line.start) / stretch
        """More than its width if it ends in a subscript under a longer superscript."""
        self.natural = sum(run.style.width(run.text) + run.shift for run in self.runs)
        self.spaces = sum(run.text.count(" ") for run in self.runs)
        self.joints = sum(len(run.text) - run.behind for run in self.runs) - 1

    def spacing(self, scale: float) -> tuple[float, float]:
        """The spacing of letters and of words that gives the line its original width."""
        em, missing = self.line.size, self.width - scale * self.natural
        letters = self.joints - self.spaces
        if self.spaces and letters:
            for_spaces = self.gaps - scale * sum(run.style.width(" ") * run.text.count(" ") for run in self.runs)
            letter = (missing - for_spaces) / letters
            word = for_spaces / self.spaces - letter
            if abs(word) > WORD_SPACING * em:
                return letter if abs(letter) * letters > CLOSE_ENOUGH * em else 0.0, word
        return missing / self.joints if self.joints and abs(missing) > CLOSE_ENOUGH * em else 0.0, 0.0


def label_text(label: Label) -> str:
    return " ".join("".join(run.text for run in _SetLine(line, 1).runs) for line in label.lines)


def typeset(label: Label, digits: int) -> tuple[Element, dict[Element, Style]]:
    """The element, and the style of it and of its spans."""
    first = label.lines[0]
    stretch = abs(first.glyphs[0].matrix.x) / first.glyphs[0].size
    stretch = 1.0 if abs(stretch - 1) < 0.06 else stretch
    lines = [_SetLine(line, stretch) for line in label.lines]
    scale = _scale(lines)
    if scale < SMALLEST:  # a condensed font
        stretch, scale = stretch * scale, 1.0
        lines = [_SetLine(line, stretch) for line in label.lines]
    uses = Counter(run.style for line in lines for run in line.runs if not run.drop for _ in run.text)
    base = max(uses, key=lambda style: uses[style], default=lines[0].runs[0].style).css(scale)

    share = ANCHORS[label.anchor]
    origin = complex(first.start + share * lines[0].extent * stretch, first.baseline)
    at = origin * first.direction
    text = etree.Element(f"{SVG}text", x=short(at.real, digits), y=short(at.imag, digits))
    if label.anchor != "start":
        text.set("text-anchor", label.anchor)
    if transform := _transform(at, first.direction, stretch, digits):
        text.set("transform", transform)
    styles = {text: {name: value for name, value in base.items() if _PLAIN.get(name) != value}}
    pen_y = first.baseline
    for line in lines:
        letter, word = line.spacing(scale)
        parent, last = text, line.runs[-1]
        if len(lines) > 1:
            # The space that keeps two lines' words apart counts towards the width of the first.
            space = 0 if line is lines[-1] else scale * last.style.width(" ") + letter + word
            x = at.real + (line.line.start - origin.real) / stretch + share * max(line.extent, line.width + space)
            parent = etree.SubElement(text, f"{SVG}tspan", x=short(x, digits))
            last.text += "" if line is lines[-1] else " "
        for name, value in (("letter-spacing", letter), ("word-spacing", word)):
            if short(value, digits + 1) != "0":
                parent.set(name, short(value, digits + 1))
        for run in line.runs:
            step, pen_y = line.line.baseline + run.drop - pen_y, line.line.baseline + run.drop
            shift = scale * run.shift - letter * run.behind
            moves = {name: short(value, digits) for name, value in (("dx", shift), ("dy", step))}
            moves = {name: value for name, value in moves.items() if value != "0"}
            own = {name: value for name, value in run.style.css(scale).items() if base[name] != value}
            if parent is not text and run is line.runs[0]:
                parent.attrib.update(list(moves.items()))
                moves = {}
            if own or moves:
                span = etree.SubElement(parent, f"{SVG}tspan", moves)
                span.text, styles[span] = run.text, own
            elif len(parent):
                parent[-1].tail = (parent[-1].tail or "") + run.text
            else:
                parent.text = (parent.text or "") + run.text
    return text, styles


def _style_of(glyph: Glyph) -> _TextStyle:
    face = glyph.letter.face or Face(fonts.SANS)
    slant = (glyph.matrix.y * glyph.direction.conjugate()).real / glyph.size
    if glyph.heavy or slant > 0.1:
        face = replace(face, bold=face.bold or glyph.heavy, italic=face.italic or slant > 0.1)
    return _TextStyle(face, float(f"{glyph.size:.3g}"), glyph.fill, glyph.opacity)


def _scale(lines: list[_SetLine]) -> float:
    joints = sum(line.joints for line in lines)
    room = sum(line.width - TIGHTEST * line.line.size * line.joints for line in lines)
    natural = sum(line.natural for line in lines)
    if not joints or natural <= room or room <= 0:
        return 1.0
    return max(0.4, 1 - SIZE_STEP * math.ceil((1 - room / natural) / SIZE_STEP))


def _transform(at: complex, direction: complex, stretch: float, digits: int) -> str:
    """About the anchor, so that `x` and `y` still say where the label is."""
    if stretch != 1:
        linear = Affine(direction * stretch, direction * 1j)
        return Affine(linear.x, linear.y, at - linear(at)).svg(digits)
    angle = short(math.degrees(cmath.phase(direction)), 1)
    return "" if angle == "0" else f"rotate({angle} {short(at.real, digits)} {short(at.imag, digits)})"
