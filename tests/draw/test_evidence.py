"""The measurements say what is drawn, on real pdflatex output of invented drawings."""

import re

import pytest

from scidiagedit.draw.evidence import measure
from tests.support.programs import needs_tex
from tests.support.tikz import figures, fraction_bar, picture

pytestmark = needs_tex

# Each is a drawing, patterns that its measurements must hold, and patterns that they must not.
CASES = {
    "a unit that is longer than the others": (
        r"\draw (0,2) rectangle ++(1.7,1); \foreach \i in {0,...,3} \draw (1.375*\i,0) rectangle ++(1.375,1);",
        [r"1 × rectangle 1.70 wide", r"4 × rectangle 1.3[78] wide", r"#3 .* touches or overlaps #2 #4"],
        [],
    ),
    "a number in two circles that overlap": (
        r"\draw (-2,-2) rectangle (4,2) (0,0) circle (1.5) (2,0) circle (1.5); \node at (1,0) {7};",
        [r'"7" .*in #\d #\d$'],
        [],
    ),
    "a dot on a line and one beside it": (
        r"\draw (0,0) -- (4,2); \fill (1,0.5) circle (2pt) (3,1.6) circle (2pt);",
        [r"4.47 long", r"heading 27°", r"2 × circle of radius 0.07", r"#2 .*middle is on the line of #1"],
        [r"#3 .*middle"],
    ),
    "cells, whatever draws them": (
        r"\fill[red] (0,0) rectangle (2,3) (2,0) rectangle (3,1); \draw[very thick] (0,0) grid (5,3);"
        r"\node at (3.5,0.5) {\Huge 80};",
        [r"across:\n- 8 white\n- 7 rgb\(255,0,0\)\n\n"],
        [],
    ),
    "cuts that a later fill hides": (
        r"\draw (0,0) grid (4,1); \fill[blue] (0,0) rectangle (3,1);",
        [r"2 × straight line, 1.00 long.*wholly painted over", r"- 1 rgb\(0,0,255\)\n- 1 white"],
        [],
    ),
    "a fill that lets them show": (
        r"\draw (0,0) grid (4,1); \fill[blue,opacity=0.3] (0,0) rectangle (3,1);",
        [r"5 × straight line, 1.00 long", r"- 3 rgb"],
        ["painted over"],
    ),
    "a shape that is filled and then outlined": (
        r"\fill[red] (0,0) -- (4,0) -- (0,3) -- cycle; \draw (4,0) -- (0,0) -- (0,3) -- cycle;",
        [r"1 × polygon with 3 sides; filled rgb\(255,0,0\), outline black", "4.00 5.00 3.00, angles 90° 37° 53°"],
        ["#2"],
    ),
    "rings of things": (
        r"\draw (0,0) ellipse (2 and 1); \foreach \x in {-1,0,1,2} \fill (\x,0) circle (0.2);",
        [r"1 × closed outline.*\n.*area 6.2[78], holds 3 shapes, touches or overlaps #5"],
        [],
    ),
    "hands with tips, which are no double arrow": (
        r"\draw[->] (0,0) -- (90:2); \draw[->] (0,0) -- (-90:1);",
        ["heading 90°", "heading 270°"],
        ["arrow"],
    ),
    "a clipped shape, which touches nothing": (
        r"\draw (1,-1) rectangle (2,1); \clip (-1,-1) rectangle (0,1); \fill (0,0) circle (1);",
        ["50% of it clipped"],
        ["touches"],
    ),
    "a fill with a hole, which is no disc": (
        r"\fill (0,0) circle (2pt); \fill[red,even odd rule] (0,0) circle (2) circle (1);",
        [r"along an area filled rgb\(255,0,0\)"],
        ["painted over", "circle of radius [12]"],
    ),
    "an outline that crosses itself, which has no area": (
        r"\draw (0,0) -- (2,1) -- (2,0) -- (0,1) -- cycle;",
        ["line of 4 straight pieces"],
        ["polygon"],
    ),
    "a shaded ball, which is no square": (
        r"\draw (0,0) -- (3,0); \shade[ball color=green] (1,1) circle (0.5);",
        [r"not measured or counted above:\n- x "],
        ["rectangle"],
    ),
    "a double line, which is not just white": (r"\draw[double] (0,0) -- (2,0);", ["; black 1.4 pt", "; white"], []),
    "labels": (
        r"\draw (0,0) -- (3,0) (0,1) rectangle (2,2); \node at (1,0) {struck}; \node at (1,1.5) {$2.5$};"
        r"\node[fill=white] at (2.5,0) {clear}; \node at (4,1) {one}; \node at (4.1,1.1) {TWO};",
        [r'"struck".*other ink', r'"2\.5" .* in #\d\n', r'"one".*overlaps "TWO"'],
        [r'"clear".*other ink'],
    ),
}


@pytest.fixture(scope="module")
def drawn():
    return dict(zip(CASES, figures([picture(body) for body, _, _ in CASES.values()]), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_only_what_is_drawn_is_said(name, drawn):
    said, (_, wanted, unwanted) = measure(drawn[name]), CASES[name]
    assert [pattern for pattern in wanted if not re.search(pattern, said)] == [], said
    assert [pattern for pattern in unwanted if re.search(pattern, said)] == [], said


def test_a_long_list_is_cut_and_its_count_stays_whole(monkeypatch):
    (figure,) = figures([fraction_bar()])
    monkeypatch.setattr("scidiagedit.draw.evidence.MOST_PLACES", 2)
    assert re.search(r"7 × straight line.*\n.*\n.*\n +and more, not listed", measure(figure))
    monkeypatch.setattr("scidiagedit.draw.marks.MOST_MARKS", 8)
    assert measure(figure) == "It has too many lines and shapes to be measured."
