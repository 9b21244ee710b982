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
    r"\s*(?P<mark>[:|—]|[.–](?!\d)|-\s|$|(?<=\s)(?=[A-Z(])|(?P<runs_on>(?<=\s)))"
)
# In ems: lines of one paragraph lie closer than this, and its columns closer than that.
PARAGRAPH_GAP, GUTTER = 0.45, 5
# In ems: a caption is nearer than this to its graphic, and the text after a float is further.
UNDER = 1.5


@dataclass(frozen=True, eq=False)
class Caption:
    lines: tuple[Line, ...]
    number: str
    is_figure: bool
    """False for a table, an algorithm or a listing."""
    style: tuple[str, str]
    text: str
    runs_on: bool
    """Whether a small letter follows the number, as in a sentence of the body and in a few captions."""

    @property
    def box(self) -> Box:
        return Box.union(line.box for line in self.lines)


def opens_caption(line: Line) -> bool:
    return bool((match := _OPENING.match(line.text)) and match["runs_on"] is None)


def opens_figure_caption(line: Line) -> bool:
    match = _OPENING.match(line.text)
    return bool(match and match["runs_on"] is None and match["word"].lower().startswith("fig"))


def find_captions(
    pages: Sequence[Sequence[Line]], graphics: Sequence[Sequence[Box]], pitch: float
) -> list[list[Caption]]:
    """Each page's captions. Where a number opens several paragraphs, those in the paper's usual style win, and those
    right under one of the page's `graphics`: a supplement may start again at 1, in a style of its own.

    `pitch` is the distance between the lines of the body text.
    """
    found = [[caption for n in range(len(lines)) if (caption := _caption_at(lines, n, pitch))] for lines in pages]
    figures = [caption for page in found for caption in page if caption.is_figure and not caption.runs_on]
    styles = Counter(style for style, _ in dict.fromkeys((caption.style, caption.number) for caption in figures))
    usual = max(styles, key=lambda style: (styles[style], bool(style[1])), default=None)
    settled = {caption.number for caption in figures if caption.style == usual}

    def is_genuine(caption: Caption, boxes: Sequence[Box]) -> bool:
        word, mark = caption.style
        top, is_new = caption.lines[0], caption.number not in settled
        is_under = any(box.y1 < top.box.y1 and box.gap(top.box) < UNDER * top.size for box in boxes)
        if caption.runs_on:
            return caption.is_figure and is_new and (is_under or caption.style == usual)
        return not caption.is_figure or caption.style == usual or is_new or is_under or mark == ":" or word.isupper()

    return [[each for each in page if is_genuine(each, boxes)] for page, boxes in zip(found, graphics, strict=True)]


def _caption_at(lines: Sequence[Line], index: int, pitch: float) -> Caption | None:
    first = lines[index]
    if not first.level or first.text[0] not in "FTALSE":
        return None
    row = _row(lines, index)
    match = _OPENING.match(" ".join(line.text for line in row))
    if not match or _ends_a_paragraph(first, lines, match["mark"], pitch):
        return None
    members = _paragraph(row, lines[index + len(row) :], pitch)
    while more := _next_column(members, lines[index + len(members) :], pitch):
        members += more
    text = running_text(members)
    number = ("S" if match["prefix"] and match["number"][0].isdigit() else "") + match["number"]
    word = match["word"]
    is_figure, runs_on = word.lower().startswith("fig"), match["runs_on"] is not None
    return Caption(tuple(members), number, is_figure, (word, match["mark"]), text[match.end() :].strip(), runs_on)


def _row(lines: Sequence[Line], index: int) -> list[Line]:
    """A line, and what follows it at the same height in its block: a narrow caption spreads its words far apart."""
    row = [lines[index]]
    for line in lines[index + 1 :]:
        last = row[-1]
        if line.block != last.block or not line.beside(last) or line.box.x0 < last.box.x0 or opens_caption(line):
            break
        row.append(line)
    return row


def _ends_a_paragraph(line: Line, lines: Sequence[Line], mark: str, pitch: float) -> bool:
    """As in "... is shown in / Figure 3. We then ..."."""
    reach = (PARAGRAPH_GAP if mark == ":" else 2 * PARAGRAPH_GAP) * line.size

    def follows(other: Line) -> bool:
        if other.block == line.block and -line.size / 2 < line.box.y0 - other.box.y1 < reach:
            return True
        # Double-spaced lines are blocks of their own.
        return mark != ":" and abs(line.box.y1 - other.box.y1 - pitch) < 1 and _is_unfinished(other)

    return any(
        other.level
        and other is not line
        and follows(other)
        and abs(other.size - line.size) < 0.3
        and -2 < other.box.x0 - line.box.x0 < 3 * line.size
        and other.box.x1 > line.box.x1 - line.size
        and len(other.text.split()) > 3
        and not re.match(r"\(?[a-z]\)", other.text)
        for other in lines
    )


def _is_unfinished(line: Line) -> bool:
    return line.has_words() and not line.text.endswith((".", "?", "!"))


def _next_column(members: Sequence[Line], following: Sequence[Line], pitch: float) -> list[Line]:
    """Journals set the caption of a wide figure in columns, which start level and of which the first is the longest."""
    if not following or len(members) < 2:
        return []
    box, first, line = Box.union(member.box for member in members), members[0], following[0]
    if (
        not line.level
        or not line.beside(first)
        or not 0 < line.box.x0 - box.x1 < GUTTER * line.size
        or abs(line.size - members[-1].size) > 0.3
        or not line.has_words(3)
        or opens_caption(line)
    ):
        return []
    column = _paragraph([line], following[1:], pitch)
    return column if column[-1].box.y1 < box.y1 + pitch * 1.5 else []


def _paragraph(row: list[Line], following: Sequence[Line], pitch: float) -> list[Line]:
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
        # In a double-spaced paper, a line that fills its measure runs on, a body line's distance further down.
        if leading is None and line.box.y1 - last.box.y1 < pitch + 1 and abs(line.size - last.size) < 0.3:
            runs_on = last.has_words() and line.box.width < box.width + size and not opens_caption(line)
            reach = max(reach, gap) if runs_on else reach
        if (
            not line.level
            or not within
            or gap > reach
            or line.box.y1 < box.y0
            or (opens_caption(line) and line.beside(last))
        ):
            break
        if line.beside(last) and line.block != last.block and line.box.gap(last.box) > size:
            break
        if not line.beside(last):
            leading = max(gap, leading or 0)
        members.append(line)
    return members
