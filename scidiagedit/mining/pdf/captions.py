"""Captions, told from sentences that merely begin with "Figure 3"."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scidiagedit.geometry.box import Box
from scidiagedit.mining.pdf.text import Line, running_text, shared

NUMBER = r"(?:[A-Z]{1,2}[.-]?)?\d+(?:[.-]\d+)*|[IVX]+\b|[A-Z]\b"
_OPENING = re.compile(
    r"(?P<prefix>(?:Supplementary|Supplemental|Extended Data|Appendix)\s+)?"
    rf"(?P<word>Fig(?:ure)?|FIG(?:URE)?|Tab(?:le)?|TABLE|Algorithm|Listing)(?:\.\s*|\s+|(?=\d))(?P<number>{NUMBER})"
    r"\s*(?P<mark>[:.|—–]|-\s|$|(?<=\s)(?=[A-Z(]))"
)
# In ems: lines of one paragraph lie closer than this, even when double-spaced lines are the rule.
PARAGRAPH_GAP = 0.45


@dataclass(frozen=True, eq=False)
class Caption:
    lines: tuple[Line, ...]
    number: str
    is_figure: bool
    """False for a table, an algorithm or a listing."""
    style: tuple[str, str]
    text: str

    @property
    def box(self) -> Box:
        return Box.union(line.box for line in self.lines)


def opens_figure_caption(line: Line) -> bool:
    return bool((match := _OPENING.match(line.text)) and match["word"].lower().startswith("fig"))


def find_captions(pages: Sequence[Sequence[Line]]) -> list[list[Caption]]:
    """Each page's captions. Where a number opens several paragraphs, those in the paper's usual style win."""
    found = [[caption for n in range(len(lines)) if (caption := _caption_at(lines, n))] for lines in pages]
    figures = [caption for page in found for caption in page if caption.is_figure]
    styles = Counter(style for style, _ in dict.fromkeys((caption.style, caption.number) for caption in figures))
    usual = max(styles, key=lambda style: (styles[style], bool(style[1])), default=None)
    settled = {caption.number for caption in figures if caption.style == usual}

    def genuine(caption: Caption) -> bool:
        return (
            not caption.is_figure or caption.style == usual or caption.style[1] == ":" or caption.number not in settled
        )

    return [list(filter(genuine, page)) for page in found]


def _caption_at(lines: Sequence[Line], index: int) -> Caption | None:
    first = lines[index]
    if not first.level or first.text[0] not in "FTALSE":
        return None
    row = _row(lines, index)
    match = _OPENING.match(" ".join(line.text for line in row))
    if not match or _ends_a_paragraph(first, lines, match["mark"]):
        return None
    members = _paragraph(row, lines[index + len(row) :])
    text = running_text(members)
    number = ("S" if match["prefix"] and match["number"][0].isdigit() else "") + match["number"]
    word = match["word"]
    return Caption(
        tuple(members), number, word.lower().startswith("fig"), (word, match["mark"]), text[match.end() :].strip()
    )


def _row(lines: Sequence[Line], index: int) -> list[Line]:
    """A line, and what follows it at the same height in its block: a narrow caption spreads its words far apart."""
    row = [lines[index]]
    for line in lines[index + 1 :]:
        last = row[-1]
        if line.block != last.block or not line.beside(last) or line.box.x0 < last.box.x0 or _OPENING.match(line.text):
            break
        row.append(line)
    return row


def _ends_a_paragraph(line: Line, lines: Sequence[Line], mark: str) -> bool:
    """As in "... is shown in / Figure 3. We then ..."."""
    return any(
        other.level
        and other is not line
        and -line.size / 2
        < line.box.y0 - other.box.y1
        < (PARAGRAPH_GAP if mark == ":" else 2 * PARAGRAPH_GAP) * line.size
        and abs(other.size - line.size) < 0.3
        and -2 < other.box.x0 - line.box.x0 < 3 * line.size
        and other.box.x1 > line.box.x1 - line.size
        and other.block == line.block
        and len(other.text.split()) > 3
        and not re.match(r"\(?[a-z]\)", other.text)
        for other in lines
    )


def _paragraph(row: list[Line], following: Sequence[Line]) -> list[Line]:
    members = list(row)
    leading = None
    for line in following:
        box, last = Box.union(member.box for member in members), members[-1]
        gap = line.box.y0 - box.y1
        within = shared(box.x0, box.x1, line.box.x0, line.box.x1) > 0 or line.beside(last)
        size = max(member.size for member in members)
        reach = (
            (PARAGRAPH_GAP * size if line.block != last.block else size) if leading is None else leading + 0.3 * size
        )
        if (
            not line.level
            or not within
            or gap > reach
            or line.box.y1 < box.y0
            or (_OPENING.match(line.text) and line.beside(last))
        ):
            break
        if line.beside(last) and line.block != last.block and line.box.gap(last.box) > size:
            break
        if not line.beside(last):
            leading = max(gap, leading or 0)
        members.append(line)
    return members
