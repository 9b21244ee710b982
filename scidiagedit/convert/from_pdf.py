"""A PDF page to live SVG, falling back step by step until the picture is right."""

from dataclasses import replace

import pymupdf
from PIL import Image

from scidiagedit.convert import selfcheck
from scidiagedit.convert.conversion import Conversion, Form
from scidiagedit.convert.drafts import Checked, check, draft, with_recovered_text
from scidiagedit.convert.drawing import Drawing, Glyph, Picture
from scidiagedit.convert.formulas import mark_formulas
from scidiagedit.convert.gradients import restore_gradients
from scidiagedit.convert.labels import Label
from scidiagedit.convert.lines import is_live, restore_underscores
from scidiagedit.convert.panels import FAST_PNG, decode_jpegs
from scidiagedit.convert.paths import Affine
from scidiagedit.convert.read_page import read_page
from scidiagedit.convert.typefaces import choose_faces
from scidiagedit.convert.typeset import label_text
from scidiagedit.convert.visibility import drawn_once, drop_invisible
from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.svg.render import DEFAULT_SIZE

# The long side of a figure that has to become pixels: sharp in print at a page's width.
FALLBACK_SIZE = 2 * DEFAULT_SIZE


def visible_drawing(
    page: pymupdf.Page, region: Box, picture: Image.Image, *, only_text: bool = False, split_fractions: bool = False
) -> Drawing:
    drawing = read_page(page, region, only_text=only_text)
    choose_faces(dict.fromkeys(mark.letter for mark in drawing.marks if isinstance(mark, Glyph)))
    restore_gradients(drawing)
    drop_invisible(drawing, picture)
    restore_underscores(drawing.marks)
    mark_formulas(drawing, split=split_fractions)
    return drawing


def convert_page(page: pymupdf.Page, region: Box, *, ocr: bool, count_words: bool, split_fractions: bool) -> Conversion:
    wanted = selfcheck.page_picture(page, region)
    try:
        drawing, checked = _as_vectors(page, region, wanted, split_fractions)
    except ItemError as error:
        drawing, checked = _as_pixels(page, region, wanted)
        live = "; its labels are live" if checked.draft.live else ""
        notes: tuple[str, ...] = (f"kept as pixels, because {str(error).rstrip('.')}{live}",)
        form: Form = "pixels"
    else:
        checked = (with_recovered_text(drawing, wanted) if ocr else None) or checked
        form, notes = _form(drawing, checked), checked.notes
    texts = [label_text(label) for label in checked.draft.live]
    kept = selfcheck.words_kept(page, region, drawing, texts) if count_words else None
    return Conversion(checked.draft.figure, form, checked.fidelity, kept, notes)


def _form(drawing: Drawing, checked: Checked) -> Form:
    if drawing.marks and all(isinstance(mark, Picture) for mark in drawing.marks):
        return "pixels"
    return "outlines" if checked.draft.labels and not checked.draft.live else "live"


def _checked(drawing: Drawing, wanted: Image.Image) -> Checked:
    """Each label that looks wrong as text goes back to its outlines."""
    checked = check(draft(drawing), drawing, wanted)
    while checked.drifted:
        _set_live(checked.drifted, False)
        checked = check(draft(drawing), drawing, wanted)
    if checked.strayed:
        _set_live(checked.strayed, False)
        without = check(draft(drawing), drawing, wanted)
        if without.fidelity.ok and not without.drifted:
            return without
        _set_live(checked.strayed, True)
    return checked


def _set_live(labels: list[Label], live: bool) -> None:
    for glyph in (glyph for label in labels for line in label.lines for glyph in line.glyphs):
        glyph.live = live


def _as_vectors(page: pymupdf.Page, region: Box, wanted: Image.Image, split_fractions: bool) -> tuple[Drawing, Checked]:
    whole = visible_drawing(page, region, wanted, split_fractions=split_fractions)
    drawing = replace(whole, marks=drawn_once(whole.marks))
    checked = _checked(drawing, wanted)
    if not checked.fidelity.ok and decode_jpegs(drawing):
        checked = _checked(drawing, wanted)
    # A thin line looks darker for being drawn twice.
    if not checked.fidelity.ok and drawing != whole and (again := _checked(whole, wanted)).fidelity.ok:
        return whole, again
    if not checked.fidelity.ok:
        fidelity = selfcheck.compare_closely(checked.draft.figure, checked.draft.live, drawing.canvas, wanted)
        checked = replace(checked, fidelity=fidelity)
    if not checked.fidelity.ok:
        raise ItemError("its vector form looked different")
    return drawing, checked


def _as_pixels(page: pymupdf.Page, region: Box, wanted: Image.Image) -> tuple[Drawing, Checked]:
    """The page's text, and a picture of the page: under its live labels, if that looks right."""
    text = visible_drawing(page, region, wanted, only_text=True)
    glyphs = [mark for mark in text.marks if isinstance(mark, Glyph)]

    def picture(*, text: bool) -> Picture:
        pixels = selfcheck.page_picture(page, region, FALLBACK_SIZE, text=text)
        return Picture(png_bytes(pixels, FAST_PNG), Affine(region.width, region.height * 1j))

    if any(map(is_live, glyphs)):
        checked = _checked(Drawing(text.canvas, [picture(text=False), *glyphs]), wanted)
        if checked.fidelity.ok:
            return text, checked
    return text, _checked(Drawing(text.canvas, [picture(text=True)]), wanted)
