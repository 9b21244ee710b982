"""The original's own picture and words, read without the conversion's help, to hold the conversion against."""

import io
import logging
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pdfplumber
import pymupdf
from pdfminer.layout import LTChar, LTContainer, LTItem
from pdfplumber.utils.text import extract_words
from PIL import Image
from pymupdf import mupdf

from scidiagedit.convert.drawing import Drawing, Glyph
from scidiagedit.convert.labels import Label
from scidiagedit.convert.paths import Affine
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import WINDOW, Fidelity, compare, wrong_pixels
from scidiagedit.geometry.masks import Mask
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import DEFAULT_SIZE, render

# MuPDF thickens fine lines to a whole pixel; at twice the size they keep their weight.
OVERSAMPLING = 2
# At this many pixels to the em, two fonts look alike, and a missing, moved or recoloured word does not.
LABEL_EM = 9
MIN_LABEL_INK = 0.8
# How far another font's ink may stray from the original's, in ems.
LABEL_MARGIN = 0.25

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it remarks on every oddity of every font


def page_picture(page: pymupdf.Page, region: Box, size: int = DEFAULT_SIZE, *, text: bool = True) -> Image.Image:
    zoom = size / max(region.width, region.height)
    width, height = max(1, round(region.width * zoom)), max(1, round(region.height * zoom))
    x, y = OVERSAMPLING * width / region.width, OVERSAMPLING * height / region.height
    matrix = mupdf.FzMatrix(x, 0, 0, y, -region.x0 * x, -region.y0 * y)
    area = mupdf.FzIrect(0, 0, OVERSAMPLING * width, OVERSAMPLING * height)
    pixels = mupdf.fz_new_pixmap_with_bbox(mupdf.fz_device_rgb(), area, mupdf.FzSeparations(), 0)
    mupdf.fz_clear_pixmap_with_value(pixels, 255)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixels)
    if not text:
        # Redacting the text instead would take minutes on a page with many marks.
        device.m_internal.fill_text = None
    mupdf.fz_run_display_list(page.get_displaylist().this, device, matrix, mupdf.FzRect(area), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return Image.frombytes("RGB", (area.x1, area.y1), pixels.fz_pixmap_samples_memoryview()).reduce(OVERSAMPLING)


def compare_closely(figure: Figure, labels: Iterable[Label], canvas: Box, wanted: Image.Image) -> Fidelity:
    """With the figure drawn large and reduced, as the original was. Fine lines are then shaded alike."""
    got = render(figure, OVERSAMPLING * DEFAULT_SIZE).resize(wanted.size, Image.Resampling.BOX)
    return compare(wanted, got, label_mask(labels, canvas, wanted))


def label_mask(labels: Iterable[Label], canvas: Box, picture: Image.Image) -> Mask:
    mask, zoom = np.zeros((picture.height, picture.width), bool), picture.width / canvas.width
    for line in (line for label in labels for line in label.lines):
        upright = min(abs(line.direction.real), abs(line.direction.imag)) < 0.01
        for box in [line.box] if upright else [glyph.box for glyph in line.glyphs]:
            mask[box.grown(LABEL_MARGIN * line.size).scaled(zoom, zoom).grown(2).pixels()] = True
    return mask


def drifted_labels(labels: Iterable[Label], canvas: Box, wanted: Image.Image, got: Image.Image) -> list[Label]:
    return [label for label in labels if not _looks_the_same(label, canvas, wanted, got)]


def strayed_labels(labels: Sequence[Label], canvas: Box, wanted: Image.Image, got: Image.Image) -> list[Label]:
    """Those with wrong ink just beside them, where a label that came out too long would put it."""
    wrong, zoom = wrong_pixels(wanted, got) & ~label_mask(labels, canvas, wanted), wanted.width / canvas.width

    def beside(label: Label) -> Box:
        turn, own = label.lines[0].direction, label.along(label.box)
        reach = label.size + own.width / 4
        return Affine(turn, 1j * turn).box(Box(own.x0 - reach, own.y0, own.x1 + reach, own.y1)).scaled(zoom, zoom)

    return [label for label in labels if wrong[beside(label).pixels()].sum() > WINDOW]


def _looks_the_same(label: Label, canvas: Box, wanted: Image.Image, got: Image.Image) -> bool:
    zoom = wanted.width / canvas.width
    rows, columns = label.box.grown(2 * LABEL_MARGIN * label.size).scaled(zoom, zoom).pixels()
    # The two may have been rounded to other sizes.
    right, bottom = min(columns.stop, wanted.width, got.width), min(rows.stop, wanted.height, got.height)
    window = columns.start, rows.start, right, bottom
    shrink = min(1.0, LABEL_EM / (label.size * zoom))
    size = round((window[2] - window[0]) * shrink), round((window[3] - window[1]) * shrink)
    if min(size) < 1:
        return True
    first, second = (picture.resize(size, Image.Resampling.BOX, window) for picture in (wanted, got))
    return compare(first, second).ink >= MIN_LABEL_INK


def words_kept(page: pymupdf.Page, region: Box, drawing: Drawing, texts: Sequence[str]) -> float | None:
    """The share of the words that pdfplumber finds where a glyph is visible, which are in one of `texts`."""
    origins = {
        (round(mark.matrix.origin.real + region.x0) + dx, round(mark.matrix.origin.imag + region.y0) + dy)
        for mark in drawing.marks
        if isinstance(mark, Glyph)
        for dx in (-1, 0, 1)
        for dy in (-1, 0, 1)
    }
    if not origins:
        return None
    with _copy_of(page) as single:
        single[0].set_rotation(0)
        corner = single[0].mediabox.top_left
        to_page = pymupdf.Matrix(1, 0, 0, 1, *corner) * single[0].transformation_matrix * page.rotation_matrix
        data = single.tobytes()
    a, b, c, d, e, f = to_page
    place = Affine(complex(a, b), complex(c, d), complex(e, f))

    def is_seen(character: LTChar) -> bool:
        at = place(complex(*character.matrix[4:]))
        return (round(at.real), round(at.imag)) in origins

    try:
        with pdfplumber.open(io.BytesIO(data)) as document:
            # Its `chars` would describe every object on the page, which takes as long as reading them.
            sheet = document.pages[0]
            seen = [sheet.process_object(one) for one in _characters(sheet.layout) if is_seen(one)]
    except (pdfplumber.utils.exceptions.PdfminerException, pdfplumber.utils.exceptions.MalformedPDFException):
        return None
    found = extract_words(seen, use_text_flow=True, x_tolerance_ratio=0.15, extra_attrs=["fontname"])
    words = [letters for word in found if "(cid:" not in word["text"] and len(letters := _letters(word["text"])) > 1]
    live = " ".join(map(_letters, texts))
    return sum(word in live or word[::-1] in live for word in words) / len(words) if words else None


def _characters(item: LTItem) -> Iterator[LTChar]:
    if isinstance(item, LTChar):
        yield item
    elif isinstance(item, LTContainer):
        for part in item:
            yield from _characters(part)


def _copy_of(page: pymupdf.Page) -> pymupdf.Document:
    single = pymupdf.open()
    single.insert_pdf(page.parent, from_page=page.number, to_page=page.number, links=False)
    return single


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))
