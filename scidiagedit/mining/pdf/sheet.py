"""Part what is on a page into the paper's own text, and the pieces that figures and tables are made of."""

from collections.abc import Sequence
from itertools import islice

from scidiagedit.geometry.box import Box
from scidiagedit.mining.pdf.captions import Caption
from scidiagedit.mining.pdf.embedded import Graphic
from scidiagedit.mining.pdf.furniture import Furniture
from scidiagedit.mining.pdf.ink import RULE, Piece
from scidiagedit.mining.pdf.layout import SLACK, Layout
from scidiagedit.mining.pdf.page import Page
from scidiagedit.mining.pdf.regions import Sheet

# Points: longer than a fraction's bar or an underlined word.
SHORTEST_RULE = 60


def sheet_of(
    page: Page, captions: Sequence[Caption], layout: Layout, furniture: Furniture, pages: Sequence[Page]
) -> Sheet:
    watermarks = [line for line in page.lines if line in furniture.watermarks]
    page.erase(watermarks)
    ink = page.ink
    captions = [caption for caption in captions if ink.shows(caption.lines[0].box)]
    in_captions = [line for caption in captions for line in caption.lines]
    rest = [line for line in page.lines if line not in in_captions and line not in furniture and ink.shows(line.box)]
    paragraphs = layout.prose(rest, page.number)
    graphics = _visible(page)
    for graphic, box in list(graphics.items()):
        if any(box.contains(caption.box) for caption in captions):  # a scanned page, or a background
            ink = page.whole_ink
            del graphics[graphic]

    ornaments = furniture.ornaments(page, pages)
    frames = [frame for frame in ink.frames(page.lines) if not any(frame.contains(each.box) for each in captions)]
    barriers = [line.box for line in (*in_captions, *layout.running_lines(rest, page.number))]
    ruled = _between_rules([box for box in ink.blots if box not in ornaments], barriers)
    frames += [*graphics.values(), *ruled]
    prose = [line for line in paragraphs if not any(frame.grown(1).contains(line.box) for frame in frames)]
    heads, marginal = ([line for line in page.lines if line in kind] for kind in (furniture.heads, furniture.marginal))
    walls = [*(line.box for line in (*prose, *heads)), *(caption.box for caption in captions)]
    pieces = ink.pieces([*walls, *ornaments, *(x.box for x in marginal)], [x for x in rest if x not in prose])
    pieces += [
        Piece(box, min(box.width, box.height) > RULE, graphic=graphic)
        for graphic, box in graphics.items()
        if not any(wall.grown(2 * SLACK).contains(box) for wall in walls)  # an icon or a formula in a line of text
    ]
    columns = {caption: layout.column_of(caption.box, page.number) for caption in captions}
    notes = [line.box for line in prose if layout.is_small(line)]
    return Sheet(
        pieces,
        walls,
        columns,
        layout.fonts,
        (layout.font, layout.size),
        notes,
        [*prose, *heads, *marginal, *in_captions, *watermarks],
        ruled,
        ink,
    )


def _between_rules(blots: Sequence[Box], barriers: Sequence[Box]) -> list[Box]:
    """The spaces from each rule down to the next of its length, where no caption or paragraph parts the two."""
    rules = sorted((box for box in blots if box.height <= RULE and box.width > SHORTEST_RULE), key=lambda box: box.y0)
    spaces = []
    for place, rule in enumerate(rules):
        alike = (other for other in rules[place + 1 :] if abs(other.x0 - rule.x0) + abs(other.x1 - rule.x1) < SLACK)
        spaces += [Box.union((rule, other)) for other in islice(alike, 1)]
    return [space for space in spaces if not any(space.holds(barrier.centre) for barrier in barriers)]


def _visible(page: Page) -> dict[Graphic, Box]:
    """Each graphic's box. It is drawn only if it reaches under something else, as its blank margins often do."""
    boxes = {
        each: page.whole_ink.beyond(page.ink, each.box) if page.ink.shows(each.box.grown(-1)) else each.box
        for each in page.graphics
    }
    return {graphic: box for graphic, box in boxes.items() if box}
