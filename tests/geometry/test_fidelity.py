import numpy as np
import pytest

from scidiagedit.geometry.fidelity import compare
from scidiagedit.svg.render import render
from tests.support.diagrams import diagram, label, node


@pytest.fixture(scope="module")
def whole():
    return render(diagram())


def test_other_anti_aliasing_and_a_shift_of_a_pixel_are_the_same_drawing(whole):
    assert compare(whole, render(diagram(view="0.5 0.5 600 300"), 1700)).ok


@pytest.mark.parametrize(
    "change",
    [{"note": label("frozen", 300, 84, 11)}, {"up": None}, {"loss": node("Loss", 500, 240, fill="#9fdc9f")}],
    ids=["a word", "an arrow", "a colour"],
)
def test_one_small_change_is_another_drawing(whole, change):
    assert not compare(whole, render(diagram(**change))).ok


def test_an_ignored_area_does_not_count(whole):
    ignore = np.zeros((600, 1200), bool)
    ignore[140:180] = True
    assert compare(whole, render(diagram(note=None)), ignore).ok
