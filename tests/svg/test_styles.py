import pytest
import tinycss2.color3

from scidiagedit.svg.render import prepare
from tests.support.drawing import BLUE, FULL, centre, drawn, figure, ink_box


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


@pytest.mark.parametrize(
    ("colour", "wanted"),
    [
        ("oklch(0.7 0.15 200)", (0, 185, 195)),
        ("lab(50% 40 30)", (187, 88, 70)),
        ("lch(60 50 300)", (157, 131, 222)),
        ("color(display-p3 1 0 .3)", (255, 0, 70)),
        ("color-mix(in oklch, red 30%, blue)", (136, 0, 236)),
        ("color-mix(in srgb, currentColor 20%, transparent)", (204, 230, 230)),
        ("hsl(120deg 50% 50% / .5)", (159, 223, 159)),
        ("#f008", (255, 119, 119)),
        ("rebeccapurple", (102, 51, 153)),
    ],
)
def test_a_modern_colour_is_drawn_as_chromium_draws_it_and_is_left_in_css_3(colour, wanted):
    body = f'<g color="teal"><rect {FULL} style="fill:{colour}"/></g>'
    assert centre(body) == wanted
    assert tinycss2.color3.parse_color(prepare(figure(body)).find(".//{*}rect").get("fill")) is not None


@pytest.mark.parametrize(
    ("style", "wanted"),
    [
        ("transform:translateY(45px) scaleX(2)", (40, 55, 120, 75)),
        ("transform:scaleY(200%)", (20, 20, 60, 60)),
        ("translate:10px 20px;scale:2", (50, 40, 130, 80)),
        ("transform:translate(50%,50%)", (120, 60, 160, 80)),
        ("transform-origin:center;transform:rotate(.5turn)", (140, 70, 180, 90)),
        ("transform-box:fill-box;transform-origin:center;rotate:90deg", (30, 0, 50, 40)),
        ("transform-box:fill-box;transform:translate(50%,100%) scale(2)", (40, 30, 120, 70)),
        ("transform-box:fill-box;transform-origin:bottom right;transform:scale(.5)", (40, 20, 60, 30)),
    ],
)
@pytest.mark.parametrize(
    "shape",
    ['<rect x="20" y="10" width="40" height="20" style="{}"/>', '<g style="{}"><path d="M20 10h40v20H20z"/></g>'],
)
def test_a_css_transform_places_a_shape_as_in_a_browser(shape, style, wanted):
    assert ink_box(drawn(shape.format(style))) == wanted
