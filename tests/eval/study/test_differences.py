import pytest
from PIL import Image

from scidiagedit.core.pictures import png_bytes
from scidiagedit.eval.study.differences import differences
from scidiagedit.geometry.box import Box

KEPT = [(50, 50, 150, 120), (300, 180, 420, 260)]


def figure(boxes, size=(600, 300)):
    """As the renderer gives it: with a fixed long side, whatever the canvas."""
    picture = Image.new("RGB", size, "white")
    for box in boxes:
        picture.paste("navy", box)
    picture.thumbnail((600, 600))
    return png_bytes(picture)


def centres(found, which):
    """As shares of one of the two pictures."""
    place = found.places[which]
    points = (Box.around(zip(outline[::2], outline[1::2], strict=True)).centre for outline in found.outlines)
    return [((x - place.x0) / place.width, (y - place.y0) / place.height) for x, y in points]


def test_equal_outputs_have_no_outline():
    assert differences(figure(KEPT), figure(KEPT)).outlines == []


@pytest.mark.parametrize(
    ("size", "shift", "added"),
    [((600, 300), 0, (500, 80)), ((800, 300), 0, (700, 80)), ((800, 300), 200, (80, 80)), ((600, 400), 0, (90, 340))],
)
def test_only_what_one_output_adds_is_outlined_though_its_canvas_grew(size, shift, added):
    x, y = added
    boxes = [(x0 + shift, y0, x1 + shift, y1) for x0, y0, x1, y1 in KEPT]
    plain, fuller = figure(KEPT), figure([*boxes, (x - 20, y - 20, x + 20, y + 20)], size)
    found, mirrored = differences(plain, fuller), differences(fuller, plain)
    assert centres(found, 1) == [pytest.approx((x / size[0], y / size[1]), abs=0.01)]
    assert (mirrored.outlines, mirrored.places) == (found.outlines, found.places[::-1])
