"""A paper's page design, and by it, which lines are the paper's own text rather than part of a figure."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.box import Box
from scidiagedit.mining.pdf.text import Line

# Points by which protruding punctuation and rounding move the edge of a line.
SLACK = 3
# The deepest indent of a paragraph or a list item.
INDENT = 38
# Two lines of this many words that end together are justified text.
LONG_LINE = 8
_SUBCAPTION = re.compile(r"\(?[a-z]\)")
_SECTION = re.compile(r"(\d+|[A-Z]|[IVX]+)(\.\d+)*\.?(\s|$)")
_SMALL_CAPITALS = re.compile(rf"{_SECTION.pattern}\s*[A-Z]{{3}}[^a-z]*")
_AFFILIATION = re.compile(r"[\w}]@\w+\.\w|https?://|github\.|Universit|Institut|Laborator|Department|College|Academy")
_EQUATION_NUMBER = re.compile(r"\([A-Z]?\.?\d+(\.\d+)?[a-z]?\)$")

Span = tuple[float, float]


@dataclass(frozen=True)
class Layout:
    font: str
    size: float
    columns: tuple[tuple[Span, ...], tuple[Span, ...]]
    """On even and odd pages, whose margins differ in a book."""
    pitch: float
    """From one line of a paragraph to the next."""
    fonts: frozenset[str]
    """Those of the running text and its headings."""

    @classmethod
    def of(cls, pages: Sequence[Sequence[Line]]) -> "Layout":
        styles: Counter[tuple[str, float]] = Counter()
        for line in (line for page in pages for line in page if line.level and line.has_words()):
            styles[line.font, line.size] += len(line.text)
        if not styles:
            raise ItemError("the PDF has no text to find captions in")
        font = styles.most_common(1)[0][0][0]
        # A long bibliography in small type can outweigh a short paper.
        size = max(size for (face, size), n in styles.items() if face == font and n > 0.4 * max(styles.values()))
        body = [
            [line for line in page if line.level and abs(line.size - size) < 0.4 and line.has_words()] for page in pages
        ]
        overall = _columns([line for page in body for line in page])
        even, odd = (_columns([line for page in body[side::2] for line in page]) for side in (0, 1))
        steps = Counter(round(b.box.y1 - a.box.y1) for page in body for a, b in pairwise(page))
        pitch = max((step for step in steps if size <= step < 3 * size), key=steps.__getitem__, default=1.2 * size)
        spread = Counter(face for page in pages for face in {line.font for line in page if line.size > size - 1.5})
        fonts = frozenset(face for face, count in spread.items() if count >= max(2, len(pages) / 4)) | {font}
        # Too few lines on one side give other widths.
        widths = [[right - left for left, right in each] for each in (even, odd, overall)]
        is_alike = all(len(each) == len(overall) and math.dist(each, widths[2]) < INDENT for each in widths)
        return cls(font, size, (even, odd) if is_alike else (overall, overall), pitch, fonts)

    def column_of(self, box: Box, page: int) -> Span:
        """The column that holds `box`, or the whole width if none does."""
        columns = self.columns[page % 2]
        holding = (span for span in columns if span[0] - 2 * SLACK < box.x0 and box.x1 < span[1] + 2 * SLACK)
        return next(holding, (min(columns[0][0], box.x0), max(columns[-1][1], box.x1)))

    def running_lines(self, lines: Sequence[Line], page: int) -> list[Line]:
        """Full lines of body text that have another just above or below them, as no running head has."""
        full = [line for line in lines if line.level and self._body_sized(line) and self._full(line, page)]
        pairs = (pair for pair in pairwise(full) if 0 < pair[1].box.y0 - pair[0].box.y0 < self.pitch + 1)
        return [line for pair in pairs for line in pair]

    def is_body(self, line: Line) -> bool:
        return line.level and self._body_sized(line) and line.font in self.fonts

    def is_small(self, line: Line) -> bool:
        return line.size < self.size - 0.5

    def prose(self, lines: Sequence[Line], page: int) -> list[Line]:
        """Paragraphs, headings and numbered equations."""
        blocks = defaultdict(list)
        for line in lines:
            if line.level:
                blocks[line.block].append(line)
        found = [line for line in lines if page == 0 and self._is_front_matter(line)]
        for block in blocks.values():
            for _, alike in groupby(block, self.is_small):
                run = list(alike)
                if self._is_paragraph(run, page):
                    found += run
                else:
                    found += [
                        one for one in run if self._stands_alone(one, page) and not self._is_cell(one, lines, page)
                    ]
        return found

    def _is_front_matter(self, line: Line) -> bool:
        """The title and the authors often stand close above a figure."""
        return line.level and (
            (line.size > self.size + 1.5 and line.has_words(2)) or bool(_AFFILIATION.search(line.text))
        )

    def _is_paragraph(self, lines: list[Line], page: int) -> bool:
        # An abstract, a quotation or a supplement may have a type and a measure of its own.
        ends = Counter(round(x.box.x1) for x in lines if x.has_words(LONG_LINE) and not self.is_small(x))
        if max(ends.values(), default=0) >= 2 and not _SUBCAPTION.match(lines[0].text):
            return True
        worded = [line for line in lines if line.has_words(3) and line.font in self.fonts | {self.font}]
        if not worded or (_SUBCAPTION.match(lines[0].text) and not self._full(worded[0], page, exactly=True)):
            return False
        if any(self._full(line, page) for line in worded):
            return True
        # Text that wraps around a figure: justified, and against one edge of the column.
        edges = Counter((round(line.box.x0), round(line.box.x1 / 2)) for line in worded if self._body_sized(line))
        left, right = self.column_of(Box.union(line.box for line in lines), page)
        return any(n >= 2 and (abs(x0 - left) < SLACK or abs(x1 * 2 - right) < SLACK) for (x0, x1), n in edges.items())

    def _full(self, line: Line, page: int, exactly: bool = False) -> bool:
        left, right = self.column_of(line.box, page)
        if not line.has_words() or (exactly and not self._body_sized(line)):
            return False
        if self._body_sized(line) and line.font == self.font and not exactly:
            return line.box.x0 < left + INDENT + SLACK and line.box.width > 0.75 * (right - left)
        return line.size > self.size - 2.5 and line.box.x0 < left + INDENT and abs(line.box.x1 - right) < SLACK

    def _stands_alone(self, line: Line, page: int) -> bool:
        left, right = self.column_of(line.box, page)
        if abs(line.box.x0 - left) < 1.5 and line.font in self.fonts and _SMALL_CAPITALS.fullmatch(line.text):
            return True
        if line.size < self.size - 1.1 or _SUBCAPTION.match(line.text):
            return False
        if _EQUATION_NUMBER.search(line.text) and abs(line.box.x1 - right) < SLACK:
            return True
        flush = abs(line.box.x0 - left) < 1.5
        if line.font not in self.fonts:
            return flush and line.bold and line.size > self.size and bool(_SECTION.match(line.text))
        if (
            re.match(r"(\d+(\.\d+)*|[A-Z](\.\d+)*|[IVX]+)\.?\s+[A-Z][A-Za-z]{2}", line.text)
            and line.size > self.size - 0.5
        ):
            return flush or line.bold or line.text.isupper()
        indented = line.box.x0 < left + INDENT / 2 and self._body_sized(line) and line.has_words()
        return indented or (flush and line.size > self.size - 0.5)

    def _is_cell(self, line: Line, lines: Sequence[Line], page: int) -> bool:
        """Plain words at the margin with more to their right begin a table's row, or label a row of panels."""
        left, right = self.column_of(line.box, page)
        if line.bold or line.size > self.size + 0.5 or line.box.x0 > left + SLACK or line.has_words():
            return False
        beside = (other for other in lines if other.level and other.beside(line))
        return not _SECTION.match(line.text) and any(line.box.x1 < other.box.x0 < right for other in beside)

    def _body_sized(self, line: Line) -> bool:
        return abs(line.size - self.size) < 0.4


def _columns(lines: Sequence[Line]) -> tuple[Span, ...]:
    """The commonest left edge of a line and, if there is one, a second that lies beyond where those lines end."""
    columns: list[Span] = []
    rest = list(lines)
    while len(rest) > len(lines) / 5:
        left = Counter(round(line.box.x0) for line in rest).most_common(1)[0][0]
        ends = sorted(line.box.x1 for line in rest if abs(line.box.x0 - left) < 1)
        right = ends[len(ends) * 2 // 3]
        columns.append((left, right))
        rest = [line for line in rest if line.box.x0 > right or line.box.x1 < left]
    return tuple(sorted(columns))
