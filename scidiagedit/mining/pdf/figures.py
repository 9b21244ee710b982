"""The figures of a paper's PDF."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pymupdf

from scidiagedit.convert.pdf import open_pdf
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest
from scidiagedit.geometry.box import Box
from scidiagedit.mining.artwork import PageArt, draw
from scidiagedit.mining.found import MAX_FIGURES, PRINTED, Found, Reading, named_apart
from scidiagedit.mining.pdf.captions import NUMBER, Caption, find_captions, opens_figure_caption
from scidiagedit.mining.pdf.ink import RULE, Ink
from scidiagedit.mining.pdf.layout import Layout
from scidiagedit.mining.pdf.regions import Sheet, Side
from scidiagedit.mining.pdf.text import Line, read_lines, running_text
from scidiagedit.mining.sentences import MAX_CITING, sentences

MAX_PAGES = 2000
# Points: a poster is about 3,400 on its long side.
MAX_PAGE_SIDE = 5000
MARGIN = 2
_MENTION = re.compile(rf"\b(?:Fig(?:ure)?s?|FIGS?)\.?\s*({NUMBER})", re.IGNORECASE)


@dataclass(frozen=True)
class Page:
    page: pymupdf.Page
    lines: list[Line]
    display: pymupdf.DisplayList | None
    """Kept only where there may be a figure."""


def read_pdf(data: bytes) -> Reading:
    document = open_pdf(data)
    if document.page_count > MAX_PAGES:
        raise ItemError(f"the PDF has more than {MAX_PAGES} pages")
    pages = [_read_page(page) for page in document.pages()]
    layout = Layout.of([page.lines for page in pages], pages[0].page.rect.height)
    captions = find_captions([page.lines for page in pages])
    if sum(caption.is_figure for page in captions for caption in page) > MAX_FIGURES:
        raise ItemError(f"the PDF has more than {MAX_FIGURES} figures")
    sheets, shades = {}, {}
    for number, page in enumerate(pages):
        if page.display and any(caption.is_figure for caption in captions[number]):
            ink = Ink(draw(page.display, 1, Box(*page.page.rect)))
            sheets[number], shades[number] = _sheet(page, ink, captions[number], layout), ink.shades
    usual = _usual_side(list(sheets.values()))
    citing = _citing(pages, captions, layout)
    sha256 = hashlib.sha256(data).hexdigest()
    figures, missed = [], []
    for number, sheet in sheets.items():
        regions = sheet.regions(usual)
        page = pages[number]
        for caption in filter(lambda caption: caption.is_figure, sheet.columns):
            if caption not in regions:
                missed.append(caption.number)
                continue
            region = _padded(regions[caption], sheet.walls)
            opener = partial(PageArt, page.page, region, page.display)
            # Any visible change alters some pixel's shade, however coarse the picture.
            identity = digest(shades[number][region.pixels()].tobytes())
            cited = tuple(citing[caption.number][:MAX_CITING])
            figures.append(Found(PRINTED + caption.number, sha256, identity, opener, caption.text, (), cited))
    names = {figure.name for figure in figures}
    problems = [f"no drawing was found for the caption of figure {n}" for n in missed if PRINTED + n not in names]
    return Reading(named_apart(figures), tuple(dict.fromkeys(problems)))


def _read_page(page: pymupdf.Page) -> Page:
    if max(page.rect.width, page.rect.height) > MAX_PAGE_SIDE:
        raise ItemError(f"a page of the PDF is larger than {MAX_PAGE_SIDE} points")
    display = page.get_displaylist(annots=False)
    lines = read_lines(display)
    directions = {line.direction for line in lines if opens_figure_caption(line)}
    if directions in ({(0, -1)}, {(0, 1)}):  # a sideways figure
        page.set_rotation((page.rotation + (90 if directions == {(0, -1)} else 270)) % 360)
        display = page.get_displaylist(annots=False)
        lines = read_lines(display)
    may_have_figures = any(line.text.lower().startswith(("fig", "supp", "ext", "app")) for line in lines)
    return Page(page, lines, display if may_have_figures else None)


def _sheet(page: Page, ink: Ink, captions: Sequence[Caption], layout: Layout) -> Sheet:
    number = page.page.number or 0
    captions = [caption for caption in captions if ink.shows(caption.lines[0].box)]
    in_captions = {line for caption in captions for line in caption.lines}
    furniture = [line for line in page.lines if layout.is_furniture(line)]
    rest = [line for line in page.lines if line not in in_captions and line not in furniture and ink.shows(line.box)]
    frames = [frame for frame in ink.frames(page.lines) if not any(frame.contains(each.box) for each in captions)]
    prose = [
        line for line in layout.prose(rest, number) if not any(frame.grown(1).contains(line.box) for frame in frames)
    ]
    walls = [*(line.box for line in (*prose, *furniture)), *(caption.box for caption in captions)]
    pieces = ink.pieces(walls, [line for line in rest if line not in prose])
    heads = [line.box.grown(8) for line in furniture if line.level]
    pieces = [
        piece for piece in pieces if piece.box.height > RULE or not any(head.overlap(piece.box) for head in heads)
    ]
    columns = {caption: layout.column_of(caption.box, number) for caption in captions}
    return Sheet(pieces, walls, columns, layout.fonts, [line.box for line in prose if layout.is_small(line)])


def _usual_side(sheets: Sequence[Sheet]) -> Side:
    votes = Counter(tuple(sheet.sides(caption)) for sheet in sheets for caption in sheet.columns if caption.is_figure)
    return "below" if votes["below",] > votes["above",] else "above"


def _padded(box: Box, walls: Sequence[Box]) -> Box:
    """With a margin on each side where that takes in none of the paper's text."""
    for side, step in enumerate((-MARGIN, -MARGIN, MARGIN, MARGIN)):
        wider = Box(*(edge + step * (n == side) for n, edge in enumerate(box)))
        if all(wall.overlap(wider) <= wall.overlap(box) for wall in walls):
            box = wider
    return box


def _citing(pages: Sequence[Page], captions: Sequence[Sequence[Caption]], layout: Layout) -> dict[str, list[str]]:
    in_captions = {line for page in captions for caption in page for line in caption.lines}
    body = [line for page in pages for line in page.lines if layout.is_body(line) and line not in in_captions]
    citing = defaultdict(list)
    for sentence in sentences(running_text(body)):
        for number in dict.fromkeys(_MENTION.findall(sentence)):
            citing[number].append(sentence)
    return citing
