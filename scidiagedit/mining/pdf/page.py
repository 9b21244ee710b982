"""One page of a paper, read without its embedded graphics, which are slow to draw and are never the paper's text."""

from collections.abc import Sequence
from functools import cached_property

import pymupdf
from pymupdf import mupdf

from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.box import Box
from scidiagedit.mining.artwork import draw
from scidiagedit.mining.pdf.captions import opens_figure_caption
from scidiagedit.mining.pdf.embedded import Graphic
from scidiagedit.mining.pdf.ink import Ink
from scidiagedit.mining.pdf.text import Line, direction_of, read_lines

# Points: a poster is about 3,400 on its long side.
MAX_SIDE = 5000
_TURNS = {(0, -1): 90, (0, 1): 270}


class Page:
    """Boxes are those of the page turned so that its captions are level."""

    def __init__(self, bare: pymupdf.Page, whole: pymupdf.Page, graphics: Sequence[Graphic], usual_turn: int) -> None:
        if max(bare.rect.width, bare.rect.height) > MAX_SIDE:
            raise ItemError(f"a page of the PDF is larger than {MAX_SIDE} points")
        self.bare, self.whole, self.number = bare, whole, bare.number or 0
        self.lines = read_lines(bare.get_displaylist())
        directions = {line.direction for line in self.lines if opens_figure_caption(line)}
        if len(directions) == 1 and (turn := _TURNS.get(directions.pop())):
            for page in (bare, whole):
                page.set_rotation((page.rotation + turn) % 360)
            self.lines = read_lines(bare.get_displaylist())
        self.box = Box(*bare.rect)
        self._erased: set[Line] = set()
        self._to_upright = None if bare.rotation == usual_turn else bare.derotation_matrix
        matrix = _from_pdf(bare)
        self.graphics = [each.transformed(matrix) for each in graphics]

    def upright(self, box: Box) -> Box:
        """Where `box` lies on the sheet as it is bound. Heads and page numbers do not turn with a sideways figure."""
        return Box(*pymupdf.Rect(box) * self._to_upright) if self._to_upright else box

    @cached_property
    def ink(self) -> Ink:
        return Ink(draw(self.bare.get_displaylist(), 1, self.box))

    @cached_property
    def whole_ink(self) -> Ink:
        return Ink(draw(self.display, 1, self.box))

    @cached_property
    def display(self) -> pymupdf.DisplayList:
        """With the graphics."""
        display: pymupdf.DisplayList = self.whole.get_displaylist()
        return display

    def erase(self, lines: Sequence[Line]) -> None:
        """Take these lines off the page. What an embedded graphic writes in the same place stays."""
        lines = [line for line in lines if line not in self._erased]
        if not lines:
            return
        self._erased.update(lines)
        for page in (self.bare, self.whole):
            own, eraser = mupdf.pdf_page_from_fz_page(page.this), _Eraser(lines, _from_pdf(page))
            mupdf.pdf_filter_page_contents(own.doc(), own, pymupdf._make_PdfFilterOptions(sanitize=1, sopts=eraser))
        for drawn in ("ink", "whole_ink", "display"):
            vars(self).pop(drawn, None)


class _Eraser(mupdf.PdfSanitizeFilterOptions2):  # type: ignore[misc]
    def __init__(self, lines: Sequence[Line], to_page: pymupdf.Matrix) -> None:
        super().__init__()
        self._lines, self._to_page = [(line.box.grown(0.1), line.direction) for line in lines], to_page
        self.use_virtual_text_filter()

    def text_filter(
        self, _: object, __: object, ___: int, glyph: mupdf.FzMatrix, ctm: mupdf.FzMatrix, *____: object
    ) -> bool:
        """MuPDF drops each glyph for which this is true."""
        own, outer = (pymupdf.Matrix(m.a, m.b, m.c, m.d, m.e, m.f) for m in (glyph, ctm))
        placed = own * outer * self._to_page
        direction = direction_of(placed.a, placed.b)
        return any(direction == along and box.holds((placed.e, placed.f)) for box, along in self._lines)


def _from_pdf(page: pymupdf.Page) -> pymupdf.Matrix:
    matrix = mupdf.FzMatrix()
    mupdf.pdf_page_transform(mupdf.pdf_page_from_fz_page(page.this), mupdf.FzRect(), matrix)
    return pymupdf.Matrix(matrix)
