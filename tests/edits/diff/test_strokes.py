import cv2
import numpy as np
import pytest

from scidiagedit.edits.diff.look import points_of
from scidiagedit.edits.diff.strokes import trace


@pytest.mark.parametrize("tip", [(260, 150), (150, 30), (250, 60), (60, 260)])
def test_an_arrow_is_traced_to_its_head_in_any_direction(tip):
    ink, start = np.zeros((300, 300), np.uint8), np.array((150, 150))
    along = (tip - start) / np.hypot(*(tip - start))
    base, across = tip - 16 * along, 7 * along[::-1] * (1, -1)
    cv2.line(ink, tuple(start.tolist()), tip, 255, 2)
    cv2.fillPoly(ink, [np.rint([tip, base + across, base - across]).astype(np.int32)], 255)
    line = trace(points_of(ink > 0), ink)
    assert line.heads == 1 and line.end == pytest.approx(tip, abs=6)


def test_the_scrap_of_outline_at_the_foot_of_a_line_is_no_head():
    ink = np.zeros((100, 300), np.uint8)
    ink[49:52, 20:250] = ink[46:55, 250:253] = 255
    assert trace(points_of(ink > 0), ink).heads == 0
