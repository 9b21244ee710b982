"""The room that a new step takes, and what is left alone."""

import re

import pytest

from tests.editors.agent.test_actions import Edited, box


def link(name, route):
    return f'<path id="{name}" d="{route}" fill="none" stroke="#333333" stroke-width="1.4" marker-end="url(#head)"/>'


def panel(name, x, y, width, height):
    return f'<rect id="{name}" x="{x}" y="{y}" width="{width}" height="{height}" fill="#f6f6f6" stroke="grey"/>'


COLUMN = box("a", 160, "Embed", y=20) + box("b", 160, "Attend", y=80) + link("ab", "M205 50V80")


def test_a_stack_beside_the_new_step_stays_whole():
    cells = "".join(box(f"h{n}", 20, f"cell {n}", y=5 + 30 * n) for n in range(4))
    edited = Edited(cells + COLUMN, "0 0 300 140").do("insert-between", first="a", second="b", text="Norm")
    tops = [edited.box(f"h{n}").y0 for n in range(4)]
    assert [top - tops[0] for top in tops] == pytest.approx([0, 30, 60, 90], abs=0.5)


def test_another_panel_is_left_alone_and_the_arrow_to_it_stays_square():
    upper = panel("top", 10, 10, 250, 50) + box("a", 20, "Load") + box("b", 160, "Clean") + link("ab", "M110 35H160")
    lower = panel("low", 10, 100, 250, 50) + box("c", 20, "Fit", y=110) + box("d", 160, "Test", y=110)
    edited = Edited(upper + lower + link("bc", "M205 50V80H65V110"), "0 0 270 160")
    edited.do("insert-between", first="a", second="b", text="Split")
    assert edited.box("top").x1 > edited.box("b").x1 > 380
    assert [edited.box(name).x1 for name in ("low", "d")] == pytest.approx([260, 250], abs=0.5)
    assert re.search(r"from=b to=c route=\[(\S+) 50\]\[\1 80\]\[65 80\]\[65 110\]", edited.line("bc"))


def test_the_captions_of_panels_stay_in_line_when_one_grows():
    captions = "".join(
        f'<text x="{x}" y="145" font-size="13">{words}</text>' for x, words in ((40, "(a) In"), (180, "(b) Net"))
    )
    edited = Edited(box("in", 20, "Text", y=20) + panel("net", 150, 10, 110, 110) + COLUMN + captions, "0 0 300 155")
    edited.do("insert-between", first="a", second="b", text="Norm")
    assert edited.label("(a) In").y0 == pytest.approx(edited.label("(b) Net").y0, abs=1)
    assert edited.label("(b) Net").y0 > edited.box("net").y1


def test_what_follows_a_lone_panel_shifts_whole():
    inner = panel("net", 10, 10, 250, 50) + box("a", 20, "Load") + box("b", 160, "Clean") + link("ab", "M110 35H160")
    outer = box("c", 300, "Fit") + box("d", 300, "Test", y=110) + link("bc", "M250 35H300") + link("cd", "M345 50V110")
    edited = Edited(inner + outer, "0 0 400 150").do("insert-between", first="a", second="b", text="Split")
    assert edited.box("c").x0 == pytest.approx(edited.box("d").x0, abs=0.5)


def test_a_free_line_that_leaves_the_span_goes_whole():
    edited = Edited(box("a", 20, "Load") + box("b", 160, "Clean") + link("axis", "M300 20V100"))
    edited.do("make-room", axis="x", at=135, amount=60, span=[10, 60])
    assert edited.box("axis").centre[0] == pytest.approx(360, abs=1)
