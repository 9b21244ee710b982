import numpy as np
import pytest

from scidiagedit.ocr.blots import letter_like, stacked
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.support.diagrams import label, svg


def blots(*body):
    return letter_like(np.asarray(render(Figure.from_svg(svg(body)))))


def test_boxes_and_lines_are_not_like_letters():
    assert not len(
        blots('<rect x="40" y="40" width="200" height="90" fill="#cfe2f7"/><path d="M300 50H500" stroke="red"/>')
    )


@pytest.mark.parametrize("size", [5, 14, 60])
def test_a_line_that_runs_upwards_is_looked_for(size):
    assert stacked(blots(label("Accuracy", 300, 150, size, 'transform="rotate(-90 300 150)"')), [])
