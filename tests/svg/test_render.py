import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
import resvg_py
from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import png_bytes
from scidiagedit.scene.lint import lint
from scidiagedit.svg import fonts
from scidiagedit.svg import render as rendering
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render, render_png, render_warnings, renderer_id
from scidiagedit.svg.to_pdf import export_pdf
from tests.support.drawing import BLACK, BLUE, FULL, WHITE, centre, document, drawn, embedded, figure, ink_box


@pytest.mark.parametrize(
    ("root", "size"),
    [
        ('viewBox="10 10 200 100"', (300, 150)),
        ('width="2in" height="288pt"', (150, 300)),
        ('width="100%" height="100%" viewBox="0,0,30,10"', (300, 100)),
        ('viewBox="0 0 100000 1"', (300, 1)),
    ],
)
def test_the_long_side_has_the_size_asked_for(root, size):
    assert render(Figure.from_svg(document("", root)), 300).size == size


def test_an_svg_with_no_size_is_cut_to_its_drawing():
    picture = render(Figure.from_svg('<svg><rect width="900" height="300" fill="blue"/></svg>'), 300)
    assert picture.height == pytest.approx(100, abs=2)
    assert picture.getpixel((290, 90)) == BLUE


def test_the_machines_fonts_change_nothing(tmp_path):
    """The renderer looks for fonts once in a process. The control shows that, left to itself, it finds this one."""
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/STIXSizTwoSymReg.ttf"), tmp_path)
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    text = document('<text y="60" font-size="20" font-family="STIXSizeTwoSym">(∑)</text>')
    script = (
        "import sys, resvg_py; from scidiagedit.svg.render import Figure, render_png;"
        "print(resvg_py.svg_to_bytes(sys.argv[1]).hex(), render_png(Figure.from_svg(sys.argv[1]), 200).hex())"
    )
    elsewhere = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    control, ours = subprocess.check_output([sys.executable, "-c", script, text], env=elsewhere, text=True).split()
    if control == resvg_py.svg_to_bytes(text).hex():
        pytest.skip("fontconfig does not choose this system's fonts")
    assert ours == render_png(Figure.from_svg(text), 200).hex()


def test_the_identity_follows_the_renderer_the_fonts_and_our_code(monkeypatch):
    identities = {renderer_id.__wrapped__()}
    for name, other in (("code_id", str), ("font_files", lambda: fonts.font_files()[1:]), ("version", lambda _: "9")):
        monkeypatch.setattr(rendering, name, other)
        identities.add(renderer_id.__wrapped__())
    assert len(identities) == 4


@pytest.mark.parametrize("attribute", ["marker-end", "filter", "clip-path"])
def test_a_reference_to_a_missing_id_is_ignored_as_in_a_browser(attribute):
    assert centre(f'<path d="M0 0H200V100H0z" fill="blue" {attribute}="url(#absent)"/>') == BLUE


def test_a_colour_that_cannot_be_read_is_reported():
    body = f'<g fill="blue"><rect id="box" {FULL} fill="lightpurple"/></g>'
    assert centre(body) == BLUE
    assert "#box: the fill 'lightpurple' is ignored" in render_warnings(figure(body))[0]


def test_inkscapes_flowed_text_is_reported():
    assert "convert it to text" in render_warnings(figure("<flowRoot><flowPara>lost</flowPara></flowRoot>"))[0]


def test_a_non_scaling_stroke_keeps_its_width():
    line = (
        '<path d="M0 5H20" transform="scale(10)" stroke="black" stroke-width="2" vector-effect="non-scaling-stroke"/>'
    )
    assert ink_box(drawn(line)) == (0, 49, 200, 51)


def test_a_head_follows_a_curve_whose_handles_lie_on_its_end():
    head = '<marker id="h" orient="auto" overflow="visible"><path d="M0 -5L20 0L0 5z"/></marker>'
    curve, line = (f'{head}<path d="M100 10{rest}" marker-end="url(#h)"/>' for rest in ("C100 60 100 60 100 60", "V60"))
    assert drawn(curve) == drawn(line)


def test_a_shadow_as_large_as_the_canvas_looks_the_same_when_it_is_confined():
    def shadowed(region):
        effect = f'<filter id="s" filterUnits="userSpaceOnUse" {region}><feDropShadow stdDeviation="2"/></filter>'
        return np.asarray(drawn(f'{effect}<path d="M80 40h30v20z" fill="blue" filter="url(#s)"/>'), int)

    assert np.abs(shadowed("") - shadowed(f'x="0" y="0" {FULL}')).max() <= 2


@pytest.mark.parametrize("matrix", ["scale(0)", "scale(1 0)", "matrix(1 2 2 4 0 0)"])
def test_a_transform_that_flattens_everything_is_no_failure(matrix):
    parts = (
        '<text y="9">gone</text><path d="M0 0L9 9" stroke="red" vector-effect="non-scaling-stroke" filter="url(#s)"/>'
        f'<image {FULL} href="{embedded(BLUE)}"/>'
    )
    body = f'<filter id="s"><feDropShadow/></filter><g transform="{matrix}">{parts}</g>'
    flat = Figure.from_svg(document(body, 'viewBox="0 0 200 20"'))
    assert BLUE not in dict(map(reversed, render(flat, 200).getcolors()))
    assert "overlap" not in {finding.kind for finding in lint(flat)}
    assert export_pdf(flat).pdf.startswith(b"%PDF")


def test_thin_lines_in_a_large_panel_are_averaged_and_not_skipped():
    stripes = np.full((1000, 2000), 255, np.uint8)
    stripes[:, ::10] = 0
    row = np.asarray(render(Figure.from_image(png_bytes(Image.fromarray(stripes))), 200))[50, 5:-5]
    assert np.abs(row - 229.5).max() < 10


def test_a_panic_in_the_renderer_is_an_error_of_that_figure(monkeypatch):
    def panic(*_, **__):
        raise type("PanicException", (BaseException,), {})("index out of range")

    monkeypatch.setattr(resvg_py, "svg_to_bytes", panic)
    with pytest.raises(ItemError, match="cannot be drawn: index out of range"):
        render(figure(""))


def test_the_ground_is_white():
    picture = Image.open(io.BytesIO(render_png(figure('<rect width="100" height="100"/>'), 20))).convert("RGBA")
    assert (picture.getpixel((2, 5)), picture.getpixel((18, 5))) == ((*BLACK, 255), (*WHITE, 255))
