import numpy as np
import pytest

from scidiagedit.svg.fonts import text_width
from scidiagedit.svg.render import prepare, render_warnings
from tests.support.drawing import BLUE, FULL, centre, drawn, figure, ink_box


def html(inner, style=""):
    div = f'<div xmlns="http://www.w3.org/1999/xhtml" style="font: 16px Arial; {style}">{inner}</div>'
    return f'<foreignObject id="note" {FULL}>{div}</foreignObject>'


def rows(body):
    return ["".join(row.itertext()) for text in prepare(figure(body)).iter("{*}text") for row in text]


def test_a_draw_io_label_is_centred_in_its_box_and_its_fallback_is_not_drawn():
    flex = "display: flex; align-items: unsafe center; justify-content: unsafe center; width: 98px; height: 1px"
    label = html(
        '<div><div style="display: inline-block">HEH</div></div>', f"{flex}; padding-top: 50px; margin-left: 51px"
    )
    body = f"<switch>{label}<text y='20'>fallback</text></switch>"
    x0, y0, x1, y1 = ink_box(drawn(body))
    assert ((x0 + x1) / 2, (y0 + y1) / 2) == pytest.approx((100, 50), abs=1.5)
    assert render_warnings(figure(body)) == []


def test_text_wraps_at_the_width_of_its_block():
    width = text_width("alpha beta", "Arial", 16)
    assert rows(html("alpha beta gamma<br/>delta", f"width: {width + 1}px")) == ["alpha beta", "gamma", "delta"]
    assert rows(html("alpha beta", f"width: {width - 1}px")) == ["alpha", "beta"]
    assert rows(html("alpha beta", "width: 9px; white-space: nowrap")) == ["alpha beta"]


def test_inline_markup_keeps_its_look():
    root = prepare(figure(html("plain words <b>b</b><sub>i</sub>")))
    assert root.xpath("//*[@font-weight='bold']/text()") == ["b"]
    assert root.xpath("//*[@baseline-shift < 0]/text()") == ["i"]


def test_a_background_is_painted():
    assert centre(html("", "background: blue; height: 100%")) == BLUE


@pytest.mark.parametrize(
    ("inner", "cause"),
    [
        ("<table><tr><td>1</td></tr></table>", "<table>"),
        ("<math><mi>x</mi></math>", "<math>"),
        ('<div style="display: grid">a</div>', "a CSS grid"),
        ("<div>" * 40 + "a" + "</div>" * 40, "nested too deeply"),
    ],
)
def test_html_that_is_dropped_is_reported(inner, cause):
    [warning] = render_warnings(figure(html(inner)))
    assert "#note" in warning and cause in warning and "not drawn" in warning


def test_the_fallback_stands_in_for_dropped_html_and_that_is_reported():
    body = f'<switch>{html("<table/>")}<rect {FULL} fill="blue"/></switch>'
    assert centre(body) == BLUE
    assert "fallback is drawn" in render_warnings(figure(body))[0]


def test_a_switch_takes_its_first_choice_that_applies():
    choices = f'<rect {FULL} systemLanguage="de"/><rect {FULL} fill="blue" systemLanguage="en-GB"/><rect {FULL}/>'
    assert centre(f"<switch>{choices}</switch>") == BLUE


def test_an_svg_in_a_label_stands_in_its_line_as_mathjax_needs():
    formula = (
        '<mjx-container><svg xmlns="http://www.w3.org/2000/svg" width="30" height="2ex" viewBox="0 0 1 1" '
        'preserveAspectRatio="none"><rect width="1" height="1" fill="currentColor"/></svg>'
        "<mjx-assistive-mml><math>unseen</math></mjx-assistive-mml></mjx-container>"
    )
    body = (
        '<foreignObject width="200" height="100"><div xmlns="http://www.w3.org/1999/xhtml" style="font:20px Arial">'
        f'HH <span style="color:red">{formula}</span> HH</div></foreignObject>'
    )
    pixels = np.asarray(drawn(body))
    red, black = (np.nonzero((pixels == colour).all(axis=2)) for colour in ((255, 0, 0), (0, 0, 0)))
    assert not render_warnings(figure(body))
    assert (red[1].min(), red[1].max(), red[0].max()) == pytest.approx((35, 63, black[0].max()), abs=1)
    assert 95 < black[1].max() < 100
