"""OCR's readings beside the ink of invented lines."""

import numpy as np
import pytest

from scidiagedit.geometry.masks import extent_of
from scidiagedit.scene.letters import is_borne_out, with_scripts, without_rims
from scidiagedit.scene.objects import Line
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import prepare, rasterize
from tests.support.diagrams import svg


def picture(words):
    words = words.replace("[", '<tspan dy="6" font-size="21">').replace("{", '<tspan dy="-12" font-size="21">')
    words = words.replace("]", '</tspan><tspan dy="-6">').replace("}", '</tspan><tspan dy="12">')
    text = f'<text x="20" y="60" font-size="30" letter-spacing="2">{words}{"</tspan>" * words.count("</tspan>")}</text>'
    return np.asarray(rasterize(prepare(Figure.from_svg(svg([text], "0 0 600 100"))), 600, "white"))


@pytest.mark.parametrize(
    ("drawn", "read", "text"),
    [
        ("H[in] = K", "Hin = K", "H_{in} = K"),
        ("x{t+1}", "xt+1", "x^{t+1}"),
        ("Memory bank B[2]", "Memory bank B2", "Memory bank B_2"),
        ("Input matrix X[k]", "Input matrix X", None),
        ("query, gap; jump", "query, gap; jump", "query, gap; jump"),
        ('Bob\'s "best" guess*', 'Bob\'s "best" guess*', 'Bob\'s "best" guess*'),
        ("H2O", "H2O", "H2O"),
    ],
)
def test_scripts_are_marked_or_missed_aloud(drawn, read, text):
    assert with_scripts(read, picture(drawn).min(axis=2) < 190) == text


@pytest.mark.parametrize(
    ("drawn", "read", "holds"),
    [("R-W--", "R-W--", True), ("R-W--", "R-W-.", False), ("C[d](k)", "C,(k)", False), ("L(w)|b", "L(w)b", False)],
)
def test_a_reading_that_is_not_plain_words_must_fit_its_ink(drawn, read, holds):
    pixels = picture(drawn)
    line = Line(read, read, extent_of(pixels.min(axis=2) < 190), 30, (0, 0, 0), (255, 255, 255), live=False)
    assert is_borne_out(line, pixels) == holds


def test_the_rim_of_a_circle_is_no_bracket_and_a_true_bracket_stays():
    def read(text, blots, rims):
        ink = np.zeros((26, 90), bool)
        for left, right in blots:
            ink[4:22, left:right] = True
        strength = 255 * ink.astype(np.int16)
        strength[:, rims] = 255
        return without_rims(text, ink, strength)

    letters = [(20, 32), (36, 48), (52, 64)]
    assert read("(RUN)", letters, [12, 72]) == "RUN"
    assert read("(RUN)", [(12, 16), *letters, (68, 72)], [2, 86]) == "(RUN)"
