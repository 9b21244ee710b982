"""The ways in which an output's lines can be read as labels."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scidiagedit.edits.diff import spelling
from scidiagedit.scene.elements import Label, Line

# A label may be wrapped over this many lines.
MAX_LINES = 8
DRAWN = re.compile(r"\s*[-=<>→←⟶⟵•·|]{1,3}\s*")


def following_lines(lines: Sequence[Line]) -> dict[Line, list[Line]]:
    """For each line, those that could carry on from it: the next on its row, or below it."""
    boxes = {line: line.upright for line in lines}
    by_row = sorted(lines, key=lambda line: boxes[line].y0)
    following: dict[Line, list[Line]] = defaultdict(list)
    for index, line in enumerate(by_row):
        for other in by_row[index + 1 :]:
            a, b = boxes[line], boxes[other]
            if b.y0 > a.y1 + 1.3 * line.size:
                break
            if other.angle != line.angle or a.gap(b) > 1.5 * line.size:
                continue
            if b.centre[1] > a.y1 or b.centre[0] > a.x1:
                following[line].append(other)
            if b.centre[1] < a.y1 + line.size / 2 and a.centre[0] > b.x1:
                following[other].append(line)
    return following


def chains(chain: tuple[Line, ...], wording: str, following: dict[Line, list[Line]]) -> Iterator[tuple[Line, ...]]:
    so_far = spelling.loose_key("".join(line.glyphs for line in chain))
    if so_far == wording:
        yield chain
    elif wording.startswith(so_far) and len(chain) < MAX_LINES:
        for line in following.get(chain[-1], ()):
            if line not in chain:
                yield from chains((*chain, line), wording, following)


def split_run_ons(lines: Sequence[Line], labels: Sequence[Label]) -> list[Line]:
    """In a wider font, or to OCR, neighbouring labels can run together into one line."""
    known = {spelling.loose_key(line.glyphs) for label in labels for line in label.lines}
    whole = {spelling.loose_key(label.glyphs) for label in labels}
    split = []
    for line in lines:
        is_part = any(spelling.loose_key(line.glyphs) in wording for wording in whole)
        parts = None if is_part or line.angle else _partition(line.glyphs, known | whole, anywhere=not line.live)
        split += [_slice(line, start, end) for start, end in parts] if parts else [line]
    return split


def _partition(text: str, known: set[str], *, anywhere: bool) -> list[tuple[int, int]] | None:
    """The fewest known pieces that make up `text`. Live text is cut only at its spaces.

    OCR reads an arrow between two labels as a sign or two, which are left out.
    """
    cuts = [at for at in range(1, len(text)) if text[at] == " " or (anywhere and len(text) < 80)]
    best: dict[int, list[tuple[int, int]]] = {0: []}
    for end in (*cuts[:200], len(text)):
        ways = [
            [*way, (start, end)]
            for start, way in best.items()
            if spelling.loose_key(text[start:end]) in known
            and (end - start > 2 or " " in text[max(0, start - 1) : end + 1])
        ]
        ways += [way for start, way in best.items() if anywhere and way and DRAWN.fullmatch(text[start:end])]
        if ways:
            best[end] = min(ways, key=len)
    return best.get(len(text))


def _slice(line: Line, start: int, end: int) -> Line:
    step = line.box.width / len(line.glyphs)
    text = line.glyphs[start:end].strip()
    return replace(
        line, text=text, glyphs=text, box=line.box._replace(x0=line.box.x0 + start * step, x1=line.box.x0 + end * step)
    )
