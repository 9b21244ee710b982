import pytest

from tests.support.drawing import BLUE, FULL, centre, drawn, ink_box


@pytest.mark.parametrize(
    ("sheet", "attributes"),
    [
        ("rect { fill: blue }", 'fill="red"'),
        ("rect { fill: red }", 'style="fill: blue"'),
        ("rect { fill: blue !important }", 'style="fill: red"'),
        ("#r { fill: blue } .box { fill: red }", ""),
        ("g > rect:not(.other):first-child { fill: blue }", ""),
        (":root { --main: blue } rect { fill: var(--main) }", ""),
        ("", 'fill="var(--absent, blue)"'),
        ("", 'style="fill: light-dark(blue, var(--dark, red))"'),
        ("rect { fill: blue } @media (prefers-color-scheme: dark) { rect { fill: red } }", ""),
        ("@media screen { rect { fill: blue } }", ""),
        ("rect:unknown( { fill: red } ) {} rect { FILL: blue /* note */ }", ""),
        ("g { color: blue }", 'fill="currentcolor"'),
        ("", 'fill="rgb(0 0 255 / 100%)"'),
        ("", 'fill="hwb(240 0% 0%)"'),
    ],
)
def test_css_is_applied_as_a_browser_applies_it(sheet, attributes):
    assert centre(f'<style>{sheet}</style><g><rect id="r" class="box" {FULL} {attributes}/></g>') == BLUE


def test_the_font_shorthand_equals_its_longhands():
    long = drawn('<text y="50" font-family="Times" font-size="30" font-weight="bold" font-style="italic">Loss</text>')
    assert drawn('<text y="50" style="font: italic 700 30px/1.2 Times, serif">Loss</text>') == long
    assert drawn('<text y="50">Loss</text>') != long


def test_a_css_transform_moves_an_element():
    moved = drawn('<rect width="10" height="10" style="transform: translateX(20px) translateY(30px)"/>')
    assert ink_box(moved) == (20, 30, 30, 40)
