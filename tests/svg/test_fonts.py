import pytest

from scidiagedit.svg.fonts import FAMILIES, has_glyph, resolve_family, text_width
from scidiagedit.svg.render import render, render_warnings
from tests.support.drawing import drawn, figure, ink_box


@pytest.mark.parametrize(
    ("asked", "pinned"),
    [
        ("Arial", "Arimo"),
        ("'Helvetica Neue', serif", "Arimo"),
        ("ABCDEF+TimesNewRomanPSMT", "TeX Gyre Termes"),
        ("Calibri", "Carlito"),
        ("No Such Font, monospace", "DejaVu Sans Mono"),
        ("Georgia", "TeX Gyre Termes"),
        ("CMR10", "Computer Modern"),
        ("No Such Font", "Arimo"),
    ],
)
def test_a_family_name_finds_its_pinned_face(asked, pinned):
    assert resolve_family(asked) == pinned


@pytest.mark.parametrize(("family", "widths"), [("Helvetica", (722, 556, 222)), ("Times", (722, 444, 278))])
def test_stand_ins_have_the_published_widths_of_the_fonts_that_they_replace(family, widths):
    assert [text_width(letter, family, 1000) for letter in "Hel"] == pytest.approx(widths, abs=1)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_drawn_as_wide_as_it_is_measured(family):
    for bold, style in ((False, ""), (True, 'font-weight="bold"')):
        text = f'<text x="100" y="50" font-size="14" font-family="{family}" {style} text-anchor="end">Hamburg</text>'
        assert 100 - ink_box(drawn(text))[0] == pytest.approx(text_width("Hamburg", family, 14, bold), abs=2.5)


def test_mathematics_and_other_scripts_are_covered():
    assert all(map(has_glyph, "αΩϕ∑∫∂∇∈∉⊂⊕⊗≈≠≤→⇒↦ℝℒ𝒟𝔼𝐱𝜃⟨⟩‖√∞₂ᵀ✓✗①中か한Жאعहिকதก🔥"))


def test_a_symbol_from_another_font_leaves_the_rest_of_its_line_alone():
    plain, extended = (drawn(f'<text y="50" font-family="Arial">Encoder {end}</text>') for end in ("", "⊗"))
    left = (0, 0, ink_box(plain)[2], 100)
    assert extended.crop(left) == plain.crop(left)
    assert ink_box(extended)[2] > left[2] + 10


@pytest.mark.parametrize("character", ["\ue000", "\U00013000"])
def test_a_character_that_no_font_has_is_reported_and_leaves_a_mark(character):
    unknown = figure(f'<text id="title" y="50">{character}</text>')
    [warning] = render_warnings(unknown)
    assert "#title" in warning and f"U+{ord(character):04X}" in warning
    assert ink_box(render(unknown, 200))


def test_an_embedded_font_is_reported_as_not_loaded():
    sheet = "<style>@font-face { font-family: own; src: url(data:font/woff;base64,AAAA) }</style>"
    assert "@font-face" in render_warnings(figure(sheet))[0]
