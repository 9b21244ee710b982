"""What the page design puts on a page: running heads, page and line numbers, rules, bands, logos and watermarks."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scidiagedit.geometry.box import Box
from scidiagedit.mining.pdf.captions import opens_caption
from scidiagedit.mining.pdf.embedded import Graphic
from scidiagedit.mining.pdf.ink import RULE
from scidiagedit.mining.pdf.layout import SLACK, Layout
from scidiagedit.mining.pdf.page import Page
from scidiagedit.mining.pdf.text import Line

# Running heads and page numbers lie within this share of the page's top or bottom.
MARGIN_SHARE = 0.2
# Points. A running head is nearer than this to its rule, and further from the text.
HEAD_RULE = 8
# More numbers in the margins of a page than the ticks of a plot that sticks out.
NUMBERED_LINES = 10
# Times the size of the body text.
WATERMARK_SIZE = 3
_STAMP = re.compile(r"arXiv:\S+v\d+\s")


@dataclass(frozen=True)
class Furniture:
    heads: set[Line]
    """Above and below the text. No figure reaches across one."""
    marginal: set[Line]
    """Line numbers and arXiv's stamp, which a wide figure may pass."""
    watermarks: set[Line]
    logos: set[Graphic]
    area: Box
    """Where the text is set."""

    @classmethod
    def of(cls, pages: Sequence[Page], layout: Layout) -> "Furniture":
        area = _type_area(pages, layout)
        stamps = {line for page in pages for line in page.lines if _STAMP.match(line.text)}
        marginal = stamps | _line_numbers(pages, layout)
        return cls(_heads(pages, area, marginal), marginal, _watermarks(pages, layout), _logos(pages, area), area)

    def __contains__(self, line: Line) -> bool:
        return line in self.heads or line in self.marginal or line in self.watermarks

    def ornaments(self, page: Page, pages: Sequence[Page]) -> list[Box]:
        """Drawings outside the text's area that go with a head, run off the sheet or recur on the pages nearby."""
        heads = [line.box for line in page.lines if line in self.heads]
        nearby = [other for other in pages[max(0, page.number - 2) : page.number + 3] if other is not page]

        def is_ornament(box: Box) -> bool:
            is_rule = min(box.width, box.height) <= RULE
            return (
                not page.box.grown(-1).contains(box)
                or any(head.gap(box) < HEAD_RULE if is_rule else box.holds(head.centre) for head in heads)
                or any(_alike(page.upright(box), other.upright(x)) for other in nearby for x in self._outside(other))
            )

        return list(filter(is_ornament, self._outside(page)))

    def _outside(self, page: Page) -> list[Box]:
        outside = (box for box in page.ink.blots if not self.area.overlap(page.upright(box)))
        return [box for box in outside if not any(line.box.grown(1).contains(box) for line in page.lines)]


def _type_area(pages: Sequence[Page], layout: Layout) -> Box:
    level = (page for page in pages if page.upright(page.box) == page.box)
    boxes = [line.box for page in level for line in layout.running_lines(page.lines, page.number)]
    return Box.union(boxes or [pages[0].box.grown(-MARGIN_SHARE * pages[0].box.width)])


def _heads(pages: Sequence[Page], area: Box, known: set[Line]) -> set[Line]:
    """Lines that recur above or below the text, but for their numbers, and what stands apart in the same rows."""
    places: dict[Line, tuple[str, int]] = {}
    recurring: Counter[tuple[str, int]] = Counter()
    outermost, numbers = set(), set()
    for page in pages:
        height, own = page.upright(page.box).height, {}
        boxes = {line: page.upright(line.box) for line in page.lines if line not in known}
        for line, box in boxes.items():
            in_margin = min(box.y1, height - box.y0) < MARGIN_SHARE * height and not area.y0 < box.centre[1] < area.y1
            if in_margin and not opens_caption(line):
                own[line] = re.sub(r"\d+", "0", line.text), round(box.y0)
        recurring.update(set(own.values()))
        outermost |= {line for line in own if _stands_apart(boxes[line], boxes.values())}
        numbers |= {line for line in own if line.text == str(page.number + 1)}
        places |= own
    heads = {line for line, place in places.items() if recurring[place] >= max(3, len(pages) / 3)}
    heads |= {line for line in outermost if line in numbers or recurring[places[line]] >= max(2, len(pages) / 10)}
    rows = {places[line][1] + step for line in heads for step in (-1, 0, 1)}
    return heads | {line for line in outermost if places[line][1] in rows}


def _stands_apart(box: Box, lines: Collection[Box]) -> bool:
    """Whether its row is the page's first or last, with white between it and the next."""
    others = [other for other in lines if not box.y0 < other.centre[1] < box.y1]
    return all(x.y0 > box.y1 + HEAD_RULE for x in others) or all(x.y1 < box.y0 - HEAD_RULE for x in others)


def _line_numbers(pages: Sequence[Page], layout: Layout) -> set[Line]:
    """Numbers that stand in line beside the columns of most pages."""
    edges: dict[Line, set[tuple[str, int]]] = {}
    numbered = 0
    for page in pages:
        columns = layout.columns[page.number % 2]
        own = {
            line: {("left", round(box.x0)), ("right", round(box.x1))}
            for line in page.lines
            if re.fullmatch(r"[\d ]+", line.text) and (box := page.upright(line.box))
            if not any(left < box.centre[0] < right for left, right in columns)
        }
        numbered += len(own) >= NUMBERED_LINES
        edges |= own
    if 2 * numbered < len(pages):
        return set()
    counts = Counter(edge for own in edges.values() for edge in own)
    return {line for line, own in edges.items() if any(counts[edge] >= NUMBERED_LINES for edge in own)}


def _watermarks(pages: Sequence[Page], layout: Layout) -> set[Line]:
    odd = [[x for x in page.lines if all(x.direction) or x.size > WATERMARK_SIZE * layout.size] for page in pages]
    counts = Counter(text for lines in odd for text in {line.text for line in lines})
    return {line for lines in odd for line in lines if counts[line.text] >= max(2, 0.75 * len(pages))}


def _logos(pages: Sequence[Page], area: Box) -> set[Graphic]:
    """Graphics in one place on several pages: outside the text, or behind that of nearly every page."""
    places = {each: (each.xref, page.upright(each.box)) for page in pages for each in page.graphics}
    counts = Counter((xref, *map(round, box)) for xref, box in places.values())
    return {
        graphic
        for graphic, (xref, box) in places.items()
        if counts[xref, *map(round, box)] >= (max(3, 0.75 * len(pages)) if area.overlap(box) else 2)
    }


def _alike(box: Box, other: Box) -> bool:
    return box.grown(SLACK).contains(other) and other.grown(SLACK).contains(box)
