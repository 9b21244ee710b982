"""A page's text, as lines."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import pymupdf

from scidiagedit.geometry.box import Box

# Ligatures are spelled out, and text that a clip hides is left out.
_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.mupdf.FZ_STEXT_CLIP
# In ems. Justifying a narrow column stretches spaces this far; table cells and columns lie further apart.
WIDEST_SPACE = 1.4
# Fewer words than this may be a label or a row of ticks.
SENTENCE_WORDS = 5
_WORD = re.compile(r"[^\W\d_]{2,}")
_BOLD = re.compile(r"bold|medi|bx|black|demi", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    box: Box
    font: str
    size: float
    """`font` and `size` are those of most of its characters."""
    direction: tuple[int, int]
    block: int

    @property
    def level(self) -> bool:
        return self.direction == (1, 0)

    @property
    def bold(self) -> bool:
        return bool(_BOLD.search(self.font))

    def has_words(self, least: int = SENTENCE_WORDS) -> bool:
        return self._word_count >= least

    @cached_property
    def _word_count(self) -> int:
        return len(_WORD.findall(self.text))

    def beside(self, other: "Line") -> bool:
        return shared(self.box.y0, self.box.y1, other.box.y0, other.box.y1) > min(self.size, other.size) / 2


def shared(start: float, end: float, other_start: float, other_end: float) -> float:
    """The length that two intervals share; negative for a gap."""
    return min(end, other_end) - max(start, other_start)


def direction_of(dx: float, dy: float) -> tuple[int, int]:
    """The nearest of the eight ways in which text may run."""
    length = math.hypot(dx, dy) or 1
    return round(dx / length), round(dy / length)


def read_lines(display: pymupdf.DisplayList) -> list[Line]:
    """In the order that they were typeset."""
    lines: list[Line] = []
    for number, block in enumerate(pymupdf.TextPage(display.get_textpage(_FLAGS)).extractDICT()["blocks"]):
        for raw in block.get("lines", ()):
            spans = raw["spans"]
            if not (text := "".join([span["text"] for span in spans]).strip()):
                continue
            styles: dict[tuple[str, float], int] = {}
            for span in spans:
                style = span["font"], round(span["size"], 1)
                styles[style] = styles.get(style, 0) + len(span["text"])
            font, size = max(styles, key=styles.__getitem__)
            line = Line(text, Box(*raw["bbox"]), font, size, direction_of(*raw["dir"]), number)
            if lines and _continues(lines[-1], line):
                line = _joined(lines.pop(), line)
            lines.append(line)
    return lines


def _continues(left: Line, right: Line) -> bool:
    gap = right.box.x0 - left.box.x1
    if right.text.isdigit() and right.size < 0.9 * left.size and gap > left.size / 2:  # a line's number
        return False
    return (
        left.block == right.block
        and left.level
        and right.level
        and left.beside(right)
        and (-left.size < gap < WIDEST_SPACE * left.size)
    )


def _joined(left: Line, right: Line) -> Line:
    main = max(left, right, key=lambda line: len(line.text))
    box = Box.union((left.box, right.box))
    return Line(f"{left.text} {right.text}", box, main.font, main.size, left.direction, left.block)


def running_text(lines: list[Line]) -> str:
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(line.text for line in lines)).replace("\n", " ")
