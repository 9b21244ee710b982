"""Known edits to invented diagrams come back exactly. `benchmarks/planted.py` does this at length."""

import pytest

from scidiagedit.benchmark.score import score_output
from tests.support.planted import KINDS, STYLES, plant, spoil, vary
from tests.support.planted.trial import drafted_task, figure_of, mismatch

STYLE_NAMES = list(STYLES)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS, start=1000)))
def test_each_kind_of_edit_comes_back_and_nothing_else(seed, kind):
    planted = plant(seed, [kind])
    _, made = drafted_task(planted, STYLE_NAMES[seed % len(STYLES)], ("svg", "pdf")[seed % 2])
    assert mismatch(planted, made) is None


def test_a_box_that_is_lined_up_is_told_though_others_make_room():
    planted = plant(6023, ["restyle_class", "add_frame", "align"])
    assert mismatch(planted, drafted_task(planted, "drawio", "svg")[1]) is None


@pytest.mark.parametrize("route", ["outlined", "png"])
def test_edits_come_back_from_outlines_and_from_pixels(route):
    planted = plant(1, ["relabel", "connect"])
    assert mismatch(planted, drafted_task(planted, "drawio", route)[1]) is None


@pytest.mark.parametrize("defect", ["wrong_form", "lost_head", "overflow", "stray_object", "typo"])
def test_a_planted_defect_is_not_solved(defect):
    planted = plant(2, ["insert"])
    task, _ = drafted_task(planted, "plain", "svg")
    assert score_output(task, figure_of(spoil(planted, 2, defect), "plain", "svg")).solved == 0


@pytest.mark.parametrize("variation", ["other_route", "wider_spacing", "other_font", "blank_margin"])
def test_a_fair_variation_is_solved(variation):
    planted = plant(2, ["insert"])
    task, _ = drafted_task(planted, "plain", "svg")
    assert score_output(task, figure_of(vary(planted, 2, variation), "plain", "svg")).solved == 1
