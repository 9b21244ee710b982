"""The figures of a paper's PDF."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import pymupdf
from pymupdf import mupdf

from scidiagedit.convert.pdf import open_pdf
from scidiagedit.core.errors import ItemError
from scidiagedit.mining.paper_figure import MAX_FIGURES, PRINTED, PaperFigure, Reading, named_apart
from scidiagedit.mining.pdf.captions import NUMBER, Caption, find_captions
from scidiagedit.mining.pdf.crop import Crop
from scidiagedit.mining.pdf.embedded import Graphic, blank, take_out_graphics
from scidiagedit.mining.pdf.furniture import Furniture
from scidiagedit.mining.pdf.layout import Layout
from scidiagedit.mining.pdf.page import Page
from scidiagedit.mining.pdf.regions import Sheet, Side
from scidiagedit.mining.pdf.sheet import sheet_of
from scidiagedit.mining.pdf.text import Line, running_text
from scidiagedit.mining.sentences import MAX_CITING, sentences

MAX_PAGES = 2000
# Points on the shorter side. A graphic with no caption that is smaller is a logo, an icon or an author's portrait.
UNCAPTIONED = 75
# A page with no more lines than this has only its heads and its number.
HEAD_LINES = 4
_MENTION = re.compile(rf"\b(?:Fig(?:ure)?s?|FIGS?)\.?\s*({NUMBER})", re.IGNORECASE)


def read_pdf(data: bytes) -> Reading:
    pages = _read_pages(data)
    layout = Layout.of([page.lines for page in pages])
    furniture = Furniture.of(pages, layout)
    for page in pages:
        page.graphics = [each for each in page.graphics if each not in furniture.logos]
    for xref in {logo.xref for logo in furniture.logos} - {each.xref for page in pages for each in page.graphics}:
        blank(pages[0].whole.parent, xref)
    text = [[line for line in page.lines if line not in furniture] for page in pages]
    captions = find_captions(text, [[each.box for each in page.graphics] for page in pages], layout.pitch)
    if sum(caption.is_figure for page in captions for caption in page) > MAX_FIGURES:
        raise ItemError(f"the PDF has more than {MAX_FIGURES} figures")
    sheets = {
        page: sheet_of(page, own, layout, furniture, pages)
        for page, own in zip(pages, captions, strict=True)
        if any(caption.is_figure for caption in own) or any(map(_is_large, page.graphics))
    }
    crops, missed = _share_out(sheets)
    citing, sha256 = _citing(text, captions, layout), hashlib.sha256(data).hexdigest()
    figures = [_figure(caption, crop, sha256, citing[caption.number]) for caption, crop in crops.items()]
    numbers = {caption.number for caption in crops}
    problems = [f"no drawing was found for the caption of figure {x.number}" for x in missed if x.number not in numbers]
    problems += [
        f"{graphic.path or 'a picture'} on page {page.number + 1} has no caption"
        for page, sheet in sheets.items()
        for graphic in _unclaimed(sheet)
    ]
    return Reading(named_apart(figures), tuple(dict.fromkeys(problems)))


def _read_pages(data: bytes) -> list[Page]:
    whole = open_pdf(data)
    if whole.page_count > MAX_PAGES:
        raise ItemError(f"the PDF has more than {MAX_PAGES} pages")
    bare = pymupdf.open(stream=data, filetype="pdf")
    try:
        for document, number in product((whole, bare), range(whole.page_count)):
            with suppress(mupdf.FzErrorBase):  # a damaged page is drawn as far as it goes
                document.xref_set_key(document.page_xref(number), "Annots", "null")  # links' frames, readers' notes
        usual_turn = Counter(page.rotation for page in bare.pages()).most_common(1)[0][0]
        return [Page(bare[n], whole[n], graphics, usual_turn) for n, graphics in enumerate(take_out_graphics(bare))]
    except (mupdf.FzErrorBase, RuntimeError, IndexError):
        raise ItemError("the PDF is truncated or corrupt") from None


def _share_out(sheets: dict[Page, Sheet]) -> tuple[dict[Caption, Crop], list[Caption]]:
    """Each figure's crop, and the captions that have none."""
    usual = _usual_side(list(sheets.values()))
    claims = {page: sheet.share_out(usual) for page, sheet in sheets.items()}
    plates = {page.number: page for page, sheet in sheets.items() if _is_plate(sheet)}
    crops, missed = {}, []
    for page, sheet in sheets.items():
        for caption in (caption for caption in sheet.columns if caption.is_figure):
            if pieces := claims[page].get(caption):
                crops[caption] = Crop.of(page, sheet, pieces)
            # A figure that fills a page leaves its caption to the next one, or follows it.
            elif plate := plates.pop(page.number - 1, None) or plates.pop(page.number + 1, None):
                crops[caption] = Crop.of(plate, sheets[plate], sheets[plate].pieces)
                sheets[plate].pieces = []
            else:
                missed.append(caption)
    return crops, missed


def _figure(caption: Caption, crop: Crop, sha256: str, citing: Sequence[str]) -> PaperFigure:
    name, cited = PRINTED + caption.number, tuple(citing[:MAX_CITING])
    return PaperFigure(name, sha256, crop.identity, crop.open, caption.text, citing=cited, setting=crop.setting)


def _is_plate(sheet: Sheet) -> bool:
    return not sheet.columns and len(sheet.walls) <= HEAD_LINES and bool(_unclaimed(sheet))


def _is_large(graphic: Graphic) -> bool:
    return min(graphic.box.width, graphic.box.height) > UNCAPTIONED


def _unclaimed(sheet: Sheet) -> list[Graphic]:
    return [piece.graphic for piece in sheet.pieces if piece.graphic and _is_large(piece.graphic)]


def _usual_side(sheets: Sequence[Sheet]) -> Side:
    votes = Counter(tuple(sheet.sides(caption)) for sheet in sheets for caption in sheet.columns if caption.is_figure)
    return "below" if votes["below",] > votes["above",] else "above"


def _citing(
    text: Sequence[Sequence[Line]], captions: Sequence[Sequence[Caption]], layout: Layout
) -> dict[str, list[str]]:
    in_captions = {line for page in captions for caption in page for line in caption.lines}
    body = [line for page in text for line in page if layout.is_body(line) and line not in in_captions]
    citing = defaultdict(list)
    for sentence in sentences(running_text(body)):
        for number in dict.fromkeys(_MENTION.findall(sentence)):
            citing[number].append(sentence)
    return citing
