"""A figure as a PDF for LaTeX, checked against the scoring render."""

import copy
import re
from dataclasses import dataclass

import numpy as np
import pymupdf
from lxml import etree
from PIL import Image
from scipy import ndimage

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.core.pictures import on_white, png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import WINDOW, compare, wrong_pixels
from scidiagedit.svg.colours import as_rgba
from scidiagedit.svg.document import SVG, Element, elements, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.glyphs import outline_text
from scidiagedit.svg.markers import expand_markers
from scidiagedit.svg.render import DEFAULT_SIZE, prepare, rasterize
from scidiagedit.svg.shadows import bake_shadows
from scidiagedit.svg.styles import COLOURS
from scidiagedit.svg.units import length, view_box

POINTS_PER_PIXEL = 0.75
# TeX cannot place anything larger than 16,383 points.
MAX_POINTS = 14_400
# Pixels that stand in for vectors are this much finer than the scoring render: 550 dpi across a page.
PATCH_DETAIL = 3
# Fewer wrong pixels in one place than this are anti-aliasing. An arrowhead or a small letter has more.
MIN_PATCH_PIXELS = 12
MAX_PATCHED_SHARE = 0.6
# Over an area this many pixels wide, a far smaller difference shows than along an edge: a pale box on white.
TINT_SIDE, TINT_TOLERANCE = 7, 6


@dataclass(frozen=True)
class Export:
    pdf: bytes
    patched: float
    """The share of the page that the render's pixels cover."""
    notes: tuple[str, ...]
    """Where it is not plain vectors."""


def export_pdf(figure: Figure, producer: str = "scidiagedit") -> Export:
    """Vectors, with text as outlines. Wherever those look otherwise than the render, its pixels are laid over them."""
    root = prepare(figure)
    wanted, page_size = on_white(rasterize(root)), _page_size(root)
    plain = copy.deepcopy(root)
    notes = ["its shadows are pixels, as PDF has no blur"] if bake_shadows(plain) else []
    if (document := _vectors(plain, page_size)) is not None:
        wrong = _wrong_areas(wanted, _picture(document[0], wanted.size))
        share = sum(area.area for area in wrong) / (wanted.width * wanted.height)
        if share <= MAX_PATCHED_SHARE:
            _lay_over(document[0], root, wrong, wanted.size)
            if compare(wanted, _picture(document[0], wanted.size)).ok:
                patched = f"{max(share, 0.01):.0%} of the PDF is pixels, where CairoSVG drew something else"
                return Export(_saved(document, producer), share, (*notes, patched) if wrong else tuple(notes))
    document = pymupdf.open()
    _lay_over(document.new_page(-1, *page_size), root, [Box(0, 0, *wanted.size)], wanted.size)
    if not compare(wanted, _picture(document[0], wanted.size)).ok:
        raise ItemError("no PDF could be made that looks like the figure. Render it as a PNG instead.")
    return Export(_saved(document, producer), 1.0, ("the whole PDF is pixels, since CairoSVG drew another picture",))


def _page_size(root: Element) -> tuple[float, float]:
    *_, width, height = view_box(root) or (1, 1)
    stated = length(root.get("width")) or 0
    scale = min(POINTS_PER_PIXEL * (stated / width if stated > 0 else 1), MAX_POINTS / max(width, height))
    return width * scale, height * scale


def _vectors(root: Element, page_size: tuple[float, float]) -> pymupdf.Document | None:
    try:
        import cairosvg
    except OSError:
        raise StopRun("PDF export needs the Cairo library. Install it (libcairo2, or `brew install cairo`).") from None
    outline_text(root)
    expand_markers(root)
    _simplify_paint(root)
    root.attrib.update({"width": f"{page_size[0]}pt", "height": f"{page_size[1]}pt", "preserveAspectRatio": "none"})
    try:
        pdf = cairosvg.svg2pdf(serialize(root).encode(), background_color=root.get("background-color"))
    except Exception:  # whatever it cannot draw, the render stands in for
        return None
    return pymupdf.open(stream=pdf)


def _simplify_paint(root: Element) -> None:
    """CairoSVG paints `hsl()` black, and draws a mask's own shapes. What a mask did is patched in afterwards."""
    etree.strip_elements(root, f"{SVG}mask")
    etree.strip_attributes(root, "mask")
    for element in elements(root):
        for name in COLOURS:
            if value := element.get(name):
                element.set(name, as_rgba(value) or value)


def _picture(page: pymupdf.Page, size: tuple[int, int]) -> Image.Image:
    """Drawn at twice the size and reduced, since MuPDF thickens hairlines and snaps pictures to its pixels."""
    matrix = pymupdf.Matrix(2 * size[0] / page.rect.width, 2 * size[1] / page.rect.height)
    pixmap = page.get_pixmap(matrix=matrix)
    return Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples).resize(size, Image.Resampling.BOX)


def _wrong_areas(wanted: Image.Image, got: Image.Image) -> list[Box]:
    tinted = ndimage.minimum_filter(wrong_pixels(wanted, got, TINT_TOLERANCE), TINT_SIDE)
    wrong = wrong_pixels(wanted, got) | ndimage.maximum_filter(tinted, TINT_SIDE)
    labels, _ = ndimage.label(ndimage.maximum_filter(wrong, WINDOW))
    return [
        Box(columns.start, rows.start, columns.stop, rows.stop)
        for rows, columns in ndimage.find_objects(labels)
        if np.count_nonzero(wrong[rows, columns]) >= MIN_PATCH_PIXELS
    ]


def _lay_over(page: pymupdf.Page, root: Element, areas: list[Box], size: tuple[int, int]) -> None:
    if not areas:
        return
    fine = on_white(rasterize(root, PATCH_DETAIL * DEFAULT_SIZE))
    for area in areas:
        x0, y0, x1, y1 = map(round, area.scaled(fine.width / size[0], fine.height / size[1]))
        place = Box(x0, y0, x1, y1).scaled(page.rect.width / fine.width, page.rect.height / fine.height)
        page.insert_image(pymupdf.Rect(place), stream=png_bytes(fine.crop((x0, y0, x1, y1)), 1), keep_proportion=False)


def _saved(document: pymupdf.Document, producer: str) -> bytes:
    document.set_metadata({})
    document.set_metadata({"producer": producer})
    pdf = document.tobytes(garbage=3, deflate=True, no_new_id=True)
    # It uses nothing newer, and pdflatex warns of any version above 1.5.
    return re.sub(rb"^%PDF-1\.\d", b"%PDF-1.5", pdf)
