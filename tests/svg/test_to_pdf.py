import subprocess

import pymupdf
import pytest
from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.fidelity import compare
from scidiagedit.svg import to_pdf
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
    import cairosvg

    real = cairosvg.svg2pdf
    monkeypatch.setattr(cairosvg, "svg2pdf", lambda svg, **options: real(change(svg), **options))


@pytest.fixture(scope="module")
def plain():
    return export_pdf(diagram(STRIP))


def test_a_diagram_is_all_vectors_and_looks_like_its_render(plain):
    assert (plain.notes, plain.patched, page_of(plain).get_images()) == ((), 0, [])
    assert compare(render(diagram(STRIP)), picture_of(plain)).ink > 0.999


def test_it_needs_no_font_and_is_the_same_each_time(plain):
    assert page_of(plain).get_fonts() == []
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
    assert len(pymupdf.open(tmp_path / "paper.pdf")[0].get_drawings()) >= 8
