from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from scidiagedit.eval.marks import marked
from scidiagedit.geometry.box import Box
from scidiagedit.svg.render import render
from tests.support.diagrams import diagram

PLACES = [
    (0.07, 0.33, 0.26, 0.47),
    (0, 0, 1, 1),
    (1, 1, 1, 1),
    (0.4, 0.05, 0.6, 0.14),
    *[(0.45, 0.38, 0.55, 0.42)] * 30,
]


def noise():
    return Image.fromarray(np.random.default_rng(0).integers(0, 255, (41, 1200), np.uint8))


@pytest.mark.parametrize("make", [lambda: render(diagram()), noise])
def test_numbers_cover_no_ink_and_no_other_number_and_each_zoom_holds_its_place(tmp_path, make):
    picture = make()
    picture.save(tmp_path / "output.png")
    found = marked(tmp_path / "output.png", {number: Box(*place) for number, place in enumerate(PLACES)})
    grey = np.asarray(picture.convert("L"))
    assert len(found.marks) == len(PLACES)
    for mark in found.marks.values():
        covered = grey[mark.tag.pixels()]
        assert not covered.size or np.ptp(covered) < 50
        assert found.whole.contains(mark.tag) and mark.zoom.contains(mark.outline)
    assert not any(one.tag.overlap(other.tag) for one, other in combinations(found.marks.values(), 2))
