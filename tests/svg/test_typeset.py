"""Text is laid out as in a browser."""

import base64
import io

import pytest
from PIL import Image

from scidiagedit.scene.read import read_scene
from scidiagedit.svg.document import serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.fonts import Face
from scidiagedit.svg.render import prepare, render
from tests.support.browser import page  # noqa: F401
from tests.support.drawing import document, drawn, figure, ink_box

SHIFTED = [
    '<text x="100" y="50" text-anchor="middle" dominant-baseline="hanging">H<tspan dx="9">H</tspan></text>',
    '<text x="150" y="50" text-anchor="end">H<tspan dx="20">H</tspan></text>',
    '<text x="100" y="50" dx="7" text-anchor="middle">H<tspan dx="1em">H</tspan>H</text>',
    '<text x="150" y="50" text-anchor="end">H<tspan dy="5">HHH</tspan><tspan dx="-34" dy="-12">H</tspan></text>',
    '<text y="30" text-anchor="middle"><tspan x="100">H</tspan><tspan x="100" dy="20" dx="0 30 9">HHH</tspan></text>',
    '<text x="150" y="50" text-anchor="end">\n  <tspan>H<tspan> </tspan></tspan>H\n  <tspan> H </tspan>\n</text>',
    '<text x="20" y="50">H <tspan display="none">H </tspan> <tspan style="white-space: pre">H   H</tspan></text>',
]


@pytest.mark.parametrize(
    ("inner", "settled"),
    [
        ("\n  a \t b\n", "a b"),
        ("a <tspan> b </tspan> <tspan> </tspan>", "a b"),
        ("<tspan>a<tspan> </tspan></tspan>b", "a b"),
        ('<tspan xml:space="preserve"> a  b </tspan>', " a  b "),
        ("a\xa0\xa0b", "a\xa0\xa0b"),
    ],
)
def test_white_space_collapses_across_spans(inner, settled):
    assert "".join(prepare(figure(f"<text>{inner}</text>"))[0].itertext()) == settled


def test_a_variable_before_a_space_is_read_into_the_scene():
    variable = '<tspan font-family="cmmi10" font-style="italic">r </tspan>'
    scene = read_scene(figure(f'<text x="150" y="50" text-anchor="end">{variable}= 5 cm</text>'), ocr=False)
    assert "".join(label.text for label in scene.labels).replace(" ", "") == "r=5cm"


@pytest.mark.parametrize("text", SHIFTED)
def test_preparing_twice_changes_nothing(text):
    assert render(Figure(serialize(prepare(figure(text)))), 200) == drawn(text)


def test_a_shifted_span_is_read_into_the_scene():
    scene = read_scene(
        figure('<text x="150" y="50" text-anchor="end">wide <tspan dx="9">gap</tspan></text>'), ocr=False
    )
    assert [label.text for label in scene.labels] == ["wide gap"]


def test_a_letter_does_not_join_its_subscript():
    assert ink_box(drawn('<text y="50">f<tspan baseline-shift="-9">i</tspan></text>'))[3] == 59


def test_shifted_and_spaced_text_lies_where_chromium_puts_it(page):  # noqa: F811
    font = base64.b64encode(Face("DejaVu Sans").path.read_bytes()).decode()
    bodies = [f'<g font-family="DejaVu Sans" text-rendering="geometricPrecision">{text}</g>' for text in SHIFTED]
    page.set_content(
        f"<style>@font-face {{ font-family: 'DejaVu Sans'; src: url(data:font/ttf;base64,{font}) }}"
        "body { margin: 0 } svg { display: block; width: 200px }</style>" + "".join(map(document, bodies))
    )
    page.evaluate("document.fonts.ready.then(() => true)")
    shown = Image.open(io.BytesIO(page.screenshot()))
    for row, body in enumerate(bodies):
        assert ink_box(drawn(body)) == pytest.approx(ink_box(shown.crop((0, 100 * row, 200, 100 * row + 100))), abs=1)
