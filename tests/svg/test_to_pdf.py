import subprocess

import pymupdf
import pytest
from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.fidelity import compare
from scidiagedit.svg import cairo_page, to_pdf
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from scidiagedit.svg.to_pdf import export_pdf
from tests.support.diagrams import diagram, label, node
from tests.support.drawing import BLUE, embedded
from tests.support.programs import needs_tex

STRIP = "0 90 600 60"
"""The diagram's middle row, which is quick to draw."""


def page_of(export):
    return pymupdf.open(stream=export.pdf)[0]


def picture_of(export):
    page = page_of(export)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(2400 / page.rect.width, 2400 / page.rect.width))
    return Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples).reduce(2)


def with_cairo_drawing(monkeypatch, change):
    real = cairo_page.draw_page
    monkeypatch.setattr(cairo_page, "draw_page", lambda svg, *rest: real(change(svg), *rest))


@pytest.fixture(scope="module")
def plain():
    return export_pdf(diagram(STRIP))


def test_a_diagram_is_all_vectors_and_looks_like_its_render(plain):
    assert (plain.notes, plain.patched, page_of(plain).get_images()) == ((), 0, [])
    assert compare(render(diagram(STRIP)), picture_of(plain)).ink > 0.999


def text_of(export):
    """Each word, and whether the text itself is what is seen."""
    spans = page_of(export).get_texttrace()
    return {word: span["type"] == 0 for span in spans for word in "".join(chr(x[0]) for x in span["chars"]).split()}


def test_its_words_are_text_in_embedded_fonts_and_stand_where_they_are_drawn(plain):
    page = page_of(plain)
    assert "Encoder" in page.get_text().split() and all(text_of(plain).values())
    (place,) = page.search_for("Encoder")
    assert place.contains(pymupdf.Point(100, 30) * 0.75) and place.height < 15
    assert [bool(page.parent.extract_font(font[0])[3]) for font in page.get_fonts()] == [True]


@pytest.mark.parametrize(
    ("part", "word"),
    [
        ('<text x="160" y="105" font-family="Times" font-style="italic">office</text>', "office"),
        ('<text x="160" y="105" font-family="Arial" font-weight="bold" opacity=".4">Größe</text>', "Größe"),
        ('<text x="160" y="105" font-family="cmr10">α≤2中𝔼</text>', "α≤2中𝔼"),
        ('<text x="160" y="108">हिन्दी</text>', "हिन्दी"),
        ('<text transform="translate(200 148) rotate(-90)" font-size="9">up</text>', "up"),
        (
            '<defs><text id="t" font-size="6">again</text></defs><use href="#t" transform="matrix(2 0 0 2 160 105)"/>',
            "again",
        ),
        ('<text x="160" y="105" font-size="12" textLength="44">spread</text>', "spread"),
    ],
)
def test_any_word_is_found_and_needs_no_patch(part, word):
    export = export_pdf(diagram(STRIP, extra=part))
    assert word in page_of(export).get_text().split()
    assert export.notes == () and all(text_of(export).values())


def test_text_that_is_stroked_or_partly_covered_looks_right_and_hidden_text_is_not_written():
    figure = diagram(
        STRIP,
        extra='<text x="160" y="105">secret</text><rect x="158" y="91" width="60" height="18" fill="white"/>'
        '<text x="160" y="105">public</text><text x="160" y="145">halved</text>'
        '<rect x="185" y="130" width="40" height="19" fill="red"/><text x="360" y="105" stroke="blue">stroked</text>'
        '<text x="360" y="145" visibility="hidden">unseen</text><text x="360" y="145" fill="none">unpainted</text>'
        '<text x="360" y="400">outside</text>',
    )
    export = export_pdf(figure)
    words = page_of(export).get_text().split()
    assert {"public", "halved", "stroked"} <= set(words)
    assert not {"secret", "unseen", "unpainted", "outside"} & set(words)
    assert export.patched == 0 and compare(render(figure), picture_of(export)).ink > 0.999


def test_a_page_that_is_all_pixels_keeps_its_words(monkeypatch):
    monkeypatch.setattr(to_pdf, "MAX_PATCHED_SHARE", -1)
    export = export_pdf(diagram(STRIP))
    assert export.patched == 1 and page_of(export).search_for("Encoder")


def test_it_is_the_same_each_time(plain):
    assert export_pdf(diagram(STRIP)).pdf == plain.pdf


@pytest.mark.parametrize(
    ("size", "points"), [("", 450), ('width="85mm" height="8.5mm"', 240.9), ('width="1e6"', 14400)]
)
def test_the_page_has_the_size_that_the_svg_states(size, points):
    sized = Figure.from_svg(diagram(STRIP).svg.replace("<svg", f"<svg {size}"))
    assert tuple(page_of(export_pdf(sized)).rect)[2:] == pytest.approx((points, points / 10), rel=0.001)


@pytest.mark.parametrize(
    "part",
    [
        node("Encoder", 100, 120, fill="hsl(30, 80%, 70%)", stroke="#00f8"),
        '<path d="M10 100H90" stroke="black" marker-end="url(#absent)" marker-start="url(#head)"/>',
        f'<image x="160" y="95" width="40" height="20" href="{embedded(BLUE)}"/>',
        label("∑ αβ 中", 200, 110),
    ],
    ids=["newer colours", "markers", "a panel", "several fonts"],
)
def test_what_cairosvg_alone_draws_wrongly_needs_no_patch(part):
    assert export_pdf(diagram(STRIP, extra=part)).notes == ()


def test_a_shadow_is_a_picture_under_a_shape_that_stays_a_vector():
    effect = '<filter id="s" width="2" height="2"><feDropShadow dx="5" dy="5"/></filter>'
    box = '<rect x="-25" y="-10" width="50" height="18" fill="#0f0" filter="url(#s)"/>'
    export = export_pdf(diagram(STRIP, encoder=f'{effect}<g transform="translate(100 120) scale(2)">{box}</g>'))
    assert export.patched == 0 and "shadows" in export.notes[0]
    assert (0, 1, 0) in [drawing["fill"] for drawing in page_of(export).get_drawings()]
    assert max(picture_of(export).getpixel((220, 100))) < 100


@pytest.mark.parametrize(
    "part",
    [
        '<path id="p" d="M160 115Q200 90 240 115" fill="none"/><text><textPath href="#p">on a curve</textPath></text>',
        '<mask id="m"><circle cx="200" cy="105" r="9" fill="white"/></mask>'
        '<path d="M170 95h60v20h-60z" mask="url(#m)"/>',
    ],
    ids=["text on a path", "a mask"],
)
def test_what_cannot_be_vectors_is_patched_with_pixels_and_said(part):
    figure = diagram(STRIP, extra=part)
    export = export_pdf(figure)
    assert 0 < export.patched < 0.15 and "of the PDF is pixels" in export.notes[0]
    assert compare(render(figure), picture_of(export)).ink > 0.999


def test_even_a_pale_fill_that_cairosvg_loses_is_noticed(monkeypatch):
    with_cairo_drawing(monkeypatch, lambda svg: svg.replace(b"rgba(243,243,243,1)", b"none"))
    export = export_pdf(diagram(STRIP, encoder=node("", 100, 120, fill="#f3f3f3")))
    assert export.patched > 0
    assert picture_of(export).getpixel((200, 60)) == pytest.approx((243, 243, 243), abs=2)


def test_if_cairosvg_fails_the_whole_page_is_the_render_and_that_is_said(monkeypatch):
    with_cairo_drawing(monkeypatch, lambda svg: svg[:99])
    export = export_pdf(diagram(STRIP))
    assert "whole PDF is pixels" in export.notes[0]
    assert compare(render(diagram(STRIP)), picture_of(export)).ok


def test_a_pdf_that_still_looks_different_is_never_returned(monkeypatch):
    with_cairo_drawing(monkeypatch, lambda svg: svg[:99])
    monkeypatch.setattr(to_pdf, "_lay_over", lambda *_: None)
    with pytest.raises(ItemError, match="no PDF could be made"):
        export_pdf(diagram(STRIP))


@needs_tex
def test_pdflatex_includes_it_without_a_warning(plain, tmp_path):
    (tmp_path / "figure.pdf").write_bytes(plain.pdf)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{graphicx}\begin{document}\includegraphics[width=9cm]{figure}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "paper"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "pdfTeX warning" not in log
    assert len(pymupdf.open(tmp_path / "paper.pdf")[0].get_drawings()) >= 5
    assert pymupdf.open(tmp_path / "paper.pdf")[0].search_for("Encoder")
