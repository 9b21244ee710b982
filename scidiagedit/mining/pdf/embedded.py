"""The graphics files that a PDF embeds whole. pdfTeX and LuaTeX keep each as one object, with its box and its path."""

import hashlib
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, replace

import pymupdf
from pymupdf import Matrix, Rect, mupdf

from scidiagedit.geometry.box import Box

# A file that covers more of the page than this may be a page of another document, with captions of its own.
WHOLE_PAGE = 0.6
# Forms within forms: a clip around a saved box around a file.
MAX_NESTING = 6
_EMPTY_PICTURE = "<</Type/XObject/Subtype/Form/BBox[0 0 1 1]/Picture true>>"
_REFERENCE = re.compile(r"(\d+) 0 R\b")
# What an object says of its origin and its storage, and links that lead away from its drawing.
_UNSEEN = re.compile(
    r"/(?:PTEX\.\w+|Length|Metadata|PieceInfo|Parent|LastModified)\b ?(?:\d+ 0 R|\d+|\((?:\\.|[^\\)])*\))"
)


@dataclass(frozen=True, eq=False)
class Graphic:
    xref: int
    box: Box
    """What shows of it on the page."""
    matrix: Matrix
    """From its own coordinates to the page's."""
    window: tuple[float, ...]
    """The same part in shares of its own sides, and whether it is mirrored."""
    path: str | None
    """The author's file. Rasters have none."""

    def transformed(self, matrix: Matrix) -> "Graphic":
        return replace(self, box=Box(*Rect(self.box) * matrix), matrix=self.matrix * matrix)

    def alone(self, document: pymupdf.Document) -> pymupdf.Page:
        """A page of its size that holds nothing else."""
        holder = pymupdf.open()
        page = holder.new_page(width=self.box.width, height=self.box.height)
        source, target = (mupdf.pdf_specifics(each.this) for each in (document, holder))
        copy = mupdf.pdf_graft_object(target, mupdf.pdf_new_indirect(source, self.xref, 0))
        placed = self.matrix * Matrix(1, 0, 0, -1, -self.box.x0, self.box.y1)
        holder.xref_set_key(page.xref, "Resources", f"<</XObject<</Graphic {copy.pdf_to_num()} 0 R>>>>")
        holder.update_object(contents := holder.get_new_xref(), "<<>>")
        holder.update_stream(contents, f"{' '.join(f'{term:f}' for term in placed)} cm /Graphic Do".encode())
        page.set_contents(contents)
        return page


def take_out_graphics(document: pymupdf.Document) -> list[list[Graphic]]:
    """Each page's graphics, in PDF coordinates and in the order of typesetting. They are blank in `document` after it,
    which leaves the text and the drawings that TeX made itself.
    """
    pages = []
    for page in document.pages():
        own = mupdf.pdf_page_from_fz_page(page.this)
        finder = _Finder(document, abs(page.rect), Matrix(1, 1), page.mediabox, [], 0)
        finder.read(mupdf.pdf_page_resources(own), mupdf.pdf_page_contents(own))
        pages.append(finder.found)
    for xref in {graphic.xref for page in pages for graphic in page}:
        blank(document, xref)
    return pages


def blank(document: pymupdf.Document, xref: int) -> None:
    document.update_object(xref, _EMPTY_PICTURE)
    document.update_stream(xref, b"", compress=False)


def content_hash(document: pymupdf.Document, xref: int) -> str:
    """Of an object and all that it uses, wherever they lie in the file."""
    total, order, waiting = hashlib.sha256(), {xref: 0}, [xref]

    def renumbered(reference: re.Match[str]) -> str:
        if (number := int(reference[1])) not in order:
            order[number] = len(order)
            waiting.append(number)
        return f"{order[number]} R"

    for number in waiting:
        with suppress(mupdf.FzErrorBase, RuntimeError, ValueError):  # a link to nothing draws nothing
            source = _UNSEEN.sub("", document.xref_object(number, compressed=True, ascii=True))
            total.update(_REFERENCE.sub(renumbered, source).encode())
            total.update(document.xref_stream_raw(number) or b"")
    return total.hexdigest()


class _Finder(mupdf.PdfProcessor2):  # type: ignore[misc]
    """Follows the transforms and the clips of a content stream. MuPDF calls `op_<name>` for each operator."""

    def __init__(
        self, document: pymupdf.Document, page_area: float, matrix: Matrix, clip: Rect, found: list[Graphic], depth: int
    ) -> None:
        super().__init__()
        self.found, self._document, self._page_area, self._depth = found, document, page_area, depth
        self._matrix, self._clip = matrix, clip
        self._saved: list[tuple[Matrix, Rect]] = []
        self._path: list[tuple[float, float]] = []
        for name in ("q", "Q", "cm", "m", "l", "c", "re", "W", "Wstar", "n", "S", "f", "B", "Do_form"):
            getattr(self, f"use_virtual_op_{name}")()

    def read(self, resources: mupdf.PdfObj, contents: mupdf.PdfObj) -> None:
        objects = resources.pdf_dict_gets("XObject")
        if not objects.pdf_dict_len():
            return
        with suppress(mupdf.FzErrorBase):  # as in drawing, a damaged stream counts as far as it goes
            # As empty forms, pictures are met like any other graphic, and are never decoded.
            for each in map(objects.pdf_dict_get_val, range(objects.pdf_dict_len())):
                if each.pdf_is_stream() and each.pdf_dict_gets("Subtype").pdf_to_name() == "Image":
                    blank(self._document, each.pdf_to_num())
            pdf = mupdf.pdf_specifics(self._document.this)
            mupdf.pdf_process_contents(self, pdf, resources, contents, mupdf.FzCookie())
            mupdf.pdf_close_processor(self)

    def op_q(self, _: object) -> None:
        self._saved.append((self._matrix, self._clip))

    def op_Q(self, _: object) -> None:
        if self._saved:
            self._matrix, self._clip = self._saved.pop()

    def op_cm(self, _: object, *terms: float) -> None:
        self._matrix = Matrix(*terms) * self._matrix

    def op_m(self, _: object, *numbers: float) -> None:
        self._path += zip(numbers[::2], numbers[1::2], strict=True)

    def op_re(self, _: object, x: float, y: float, width: float, height: float) -> None:
        self._path += [(x, y), (x + width, y + height)]

    def op_W(self, _: object) -> None:
        if self._path:
            self._clip = self._clip & (Rect(Box.around(self._path)) * self._matrix)

    def op_n(self, _: object) -> None:
        self._path = []

    op_l = op_c = op_m
    op_Wstar = op_W
    op_S = op_f = op_B = op_n

    def op_Do_form(self, _: object, __: str, pointer: object) -> None:
        form = mupdf.PdfObj(mupdf.ll_pdf_keep_obj(pointer))
        path = form.pdf_dict_gets("PTEX.FileName").pdf_to_text_string()
        is_picture = form.pdf_dict_gets("Picture").pdf_to_bool()
        resources = form.pdf_dict_gets("Resources")
        if not path and not is_picture and not resources.pdf_dict_gets("XObject").pdf_dict_len():
            return
        own, matrix = Rect(mupdf.pdf_xobject_bbox(form)), Matrix(mupdf.pdf_xobject_matrix(form)) * self._matrix
        shown, turn = own * matrix & self._clip, matrix.a * matrix.d - matrix.b * matrix.c
        if shown.is_empty or own.is_empty or not turn:
            return
        if is_picture or (path and abs(shown) < WHOLE_PAGE * self._page_area):
            part = Box(*shown * ~matrix).scaled(1 / own.width, 1 / own.height)
            window = (*(round(share, 2) + 0 for share in part), turn < 0)  # adding 0 turns -0 into 0
            name = _as_in_source(path) if path else None
            self.found.append(Graphic(form.pdf_to_num(), Box(*shown), self._matrix, window, name))
        elif self._depth < MAX_NESTING:
            _Finder(self._document, self._page_area, matrix, shown, self.found, self._depth + 1).read(resources, form)


def _as_in_source(path: str) -> str:
    return re.sub(r"-eps-converted-to\.pdf$", ".eps", posixpath.normpath(path.replace("\\", "/")))
