import pytest

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import compare
from scidiagedit.svg.glyphs import glyphs_of, outline_text
from scidiagedit.svg.render import prepare, rasterize
from tests.support.drawing import figure

TEXTS = [
    '<text x="9" y="50" font-family="Arial">Café 👩\u200d🔧 ✅ 👍🏽 🇩🇪 end</text>',
    '<text x="100" y="50" text-anchor="middle" font-family="cmr10">x\u0302 θ\u0302 → office</text>',
    '<text x="9" y="50" font-family="Arial">the <tspan font-family="Calibri">office fit</tspan> हिंदी</text>',
    '<text x="9" y="50" font-family="Times" letter-spacing="0.3">θ\u0302 = 1</text>',
    '<text x="150" y="50" text-anchor="end">wide<tspan dx="20">gap</tspan></text>',
    '<text x="100" y="50" text-anchor="middle" font-family="Arial" font-weight="bold">AVATAR office</text>',
    '<text x="190" y="50" text-anchor="end" letter-spacing="2">spaced  out </text>',
    '<text x="9" y="30">f<tspan baseline-shift="sub" font-size="70%">i</tspan>'
    '<tspan x="9" dy="1.2em">∑ 中</tspan></text>',
    '<text x="9 40 90" y="50" dominant-baseline="central" font-family="cmr10">abcd</text>',
]


@pytest.mark.parametrize("text", TEXTS)
def test_glyphs_are_placed_where_the_renderer_draws_them(text):
    root = prepare(figure(text))
    live = rasterize(root, 600)
    box = Box.union(glyph.box for glyph in glyphs_of(root[0]) if glyph.box)
    assert box.scaled(3, 3) == pytest.approx(live.getbbox(), abs=1.5)
    outline_text(root)
    assert root.find(".//{*}text") is None
    assert compare(live, rasterize(root, 600)).ink > 0.999


@pytest.mark.parametrize("family", ["Times", "cmr10", "Palatino", "Arial", "monospace"])
@pytest.mark.parametrize("letter", ["θ\u0302", "X\u0304", "d\u0303", "x\u0302"])
def test_an_accent_stands_over_its_letter(family, letter):
    root = prepare(
        figure(f'<text x="50" y="70" font-size="40" font-style="italic" font-family="{family}">{letter}</text>')
    )
    under, over = glyphs_of(root[0])
    assert under.face.italic
    assert over.box.y1 < under.box.y0
    assert under.box.x0 < over.box.centre[0] < under.box.x1 + 4
    assert Box.union([under.box, over.box]).scaled(3, 3) == pytest.approx(rasterize(root, 600).getbbox(), abs=3)
