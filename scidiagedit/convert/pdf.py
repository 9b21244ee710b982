"""Opening a stranger's PDF."""

from contextlib import suppress

import pymupdf
from pymupdf import mupdf

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import MAX_PIXELS, TOO_LARGE
from scidiagedit.geometry.box import Box

# Bytes of drawing commands and fonts: ten times what arXiv accepts for a whole submission.
MAX_UNPACKED = 500_000_000
# The end marker is looked for in this many last bytes.
TAIL = 2048


def open_pdf(data: bytes, *, whole: bool = True) -> pymupdf.Document:
    """Unless it must be `whole`, a file that has lost its end is read as far as it goes."""
    pymupdf.TOOLS.mupdf_display_errors(False)  # it would print them on standard output
    try:
        document = pymupdf.open(stream=data, filetype="pdf")
    except pymupdf.FileDataError:
        raise ItemError("the PDF is truncated or corrupt") from None
    if document.needs_pass:
        raise ItemError("the PDF is encrypted")
    if not document.page_count or (whole and document.is_repaired and b"%%EOF" not in data[-TAIL:]):
        raise ItemError("the PDF is truncated or corrupt")
    _refuse_bomb(document)
    return document


def refuse_huge_pictures(page: pymupdf.Page, region: Box) -> None:
    """A conversion decodes each picture in `region` in full, so their sizes are read first."""
    if any(width * height > MAX_PIXELS for _, _, width, height, *_ in page.get_images()):
        for placed in page.get_image_info():
            shown = Box(*pymupdf.Rect(placed["bbox"]) * page.rotation_matrix)
            if placed["width"] * placed["height"] > MAX_PIXELS and shown.overlap(region):
                raise ItemError(TOO_LARGE)


def _refuse_bomb(document: pymupdf.Document) -> None:
    """MuPDF would unpack a page's streams to any length. Images are left out: it decodes them at the size shown."""
    left, pdf = MAX_UNPACKED, mupdf.pdf_specifics(document.this)
    for number in range(1, document.xref_length()):
        with suppress(mupdf.FzErrorBase, RuntimeError):  # a damaged object is passed over in drawing too
            if document.xref_is_stream(number) and not document.xref_is_image(number):
                left -= mupdf.fz_skip(mupdf.pdf_open_stream_number(pdf, number), left + 1)
        if left < 0:
            raise ItemError(f"the PDF unpacks to more than {MAX_UNPACKED // 1_000_000} MB")
