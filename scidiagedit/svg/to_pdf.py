"""A figure as a PDF for LaTeX, checked against the scoring render."""

import copy
import re
from collections.abc import Mapping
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
from scidiagedit.svg.glyphs import RUN, outline_text
from scidiagedit.svg.markers import expand_markers
from scidiagedit.svg.pdf_text import Run, write_text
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
# Each layer of words that lie on each other takes a render. Deeper ones cannot be read.
MOST_LAYERS = 6


@dataclass(frozen=True)
class Export:
    pdf: bytes
    patched: float
    """The share of the page that the render's pixels cover."""
    notes: tuple[str, ...]
    """Where it is not plain vectors."""


def export_pdf(figure: Figure, producer: str = "scidiagedit") -> Export:
    """Vectors and text. Wherever those look otherwise than the render, its pixels are laid over them."""
    root = prepare(figure)
    wanted, page_size = on_white(rasterize(root)), _page_size(root)
    plain = copy.deepcopy(root)
    notes = ["its shadows are pixels, as PDF has no blur"] if bake_shadows(plain) else []
    document, runs, wrong = _vectors(plain, page_size, wanted)
    share = sum(area.area for area in wrong) / (wanted.width * wanted.height)
    if document and share <= MAX_PATCHED_SHARE:
        _lay_over(document[0], root, wrong, wanted.size)
        if compare(wanted, _picture(document[0], wanted.size)).ok:
            patched = f"{max(share, 0.01):.0%} of the PDF is pixels, where CairoSVG drew something else"
            return Export(_saved(document, producer), share, (*notes, patched) if wrong else tuple(notes))
    document = pymupdf.open()
    _lay_over(document.new_page(-1, *page_size), root, [Box(0, 0, *wanted.size)], wanted.size)
    write_text(document[0], [(run, False) for run in runs])
    if not compare(wanted, _picture(document[0], wanted.size)).ok:
        raise ItemError("no PDF could be made that looks like the figure. Render it as a PNG instead.")
    return Export(_saved(document, producer), 1.0, ("the whole PDF is pixels, since CairoSVG drew another picture",))


def _page_size(root: Element) -> tuple[float, float]:
    *_, width, height = view_box(root) or (1, 1)
    stated = length(root.get("width")) or 0
    scale = min(POINTS_PER_PIXEL * (stated / width if stated > 0 else 1), MAX_POINTS / max(width, height))
    return width * scale, height * scale


def _vectors(
    root: Element, page_size: tuple[float, float], wanted: Image.Image
) -> tuple[pymupdf.Document | None, list[Run], list[Box]]:
    """The PDF, its text, and the pixels of `wanted` where it looks wrong.

    Text is written over all else. Where that looks wrong, as under a shape or in a clip, the text is drawn in its
    turn as outlines, and is written unseen.
    """
    try:
        from scidiagedit.svg.cairo_page import draw_page
    except OSError:
        raise StopRun("PDF export needs the Cairo library. Install it (libcairo2, or `brew install cairo`).") from None
    glyphs = outline_text(root)
    probe = copy.deepcopy(root)
    expand_markers(root)
    _simplify_paint(root)
    root.attrib.update({"width": f"{page_size[0]}pt", "height": f"{page_size[1]}pt", "preserveAspectRatio": "none"})
    scale, outlined = wanted.width / page_size[0], set[int]()

    def as_outlines(run: Run) -> bool:
        return run.paint is None or run.number in outlined

    for is_last in (False, True):
        try:
            document, runs = draw_page(serialize(root).encode(), glyphs, as_outlines)
        except Exception:  # whatever it cannot draw, the render stands in for
            return None, [], []
        boxes = {run: run.box.scaled(scale, scale) for run in runs}
        hidden = _hidden(probe, {run: box for run, box in boxes.items() if as_outlines(run)})
        on_page = (run for run in runs if not boxes[run].gap(Box(0, 0, *wanted.size)))
        runs = [run for run in on_page if run not in hidden and (run.paint is None or run.paint[3])]
        write_text(document[0], [(run, not as_outlines(run)) for run in runs])
        wrong = _wrong_areas(wanted, _picture(document[0], wanted.size))
        outlined |= {run.number for run in runs if any(boxes[run].overlap(area) for area in wrong)}
        if is_last or not outlined:
            break
    return document, runs, wrong


def _hidden(root: Element, boxes: Mapping[Run, Box]) -> set[Run]:
    """The runs without which the picture is the same. A search must not find words that were covered."""
    hidden, waiting = set[Run](), list(boxes)
    whole = np.asarray(rasterize(root)) if waiting else np.empty(0)
    for _ in range(MOST_LAYERS):
        apart: list[Run] = []
        for run in waiting:
            if not any(boxes[run].overlap(boxes[other]) for other in apart):
                apart.append(run)
        if not apart:
            break
        without, numbers = copy.deepcopy(root), {str(run.number) for run in apart}
        for path in without.iterfind(f".//*[@{RUN}]"):
            if path.get(RUN) in numbers:
                path.set("d", "")
        changed = whole != np.asarray(rasterize(without))
        hidden |= {run for run in apart if not changed[boxes[run].pixels()].any()}
        waiting = [run for run in waiting if run not in apart]
    return hidden | set(waiting)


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
