"""The tools on figures that are pixels, or that hold photographs."""

import re

import pytest
from PIL import Image, ImageDraw

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import decode, on_white, png_bytes
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.editors.agent.test_actions import BOXES, VIEW, Edited, box
from tests.editors.agent.test_changes import reported
from tests.support.diagrams import arrow, node, svg

ELBOW = [node("Encoder", 70, 40), node("Decoder", 320, 150), arrow((70, 60), (70, 150), (264, 150))]


def on(figure):
    sheet = Edited("")
    sheet.figure = figure
    return sheet


@pytest.fixture(scope="module")
def raster():
    """Three pixels to each unit of `ELBOW`."""
    return Figure.from_image(png_bytes(on_white(render(Figure.from_svg(svg(ELBOW, "0 0 400 200"))))))


@pytest.mark.parametrize(("reach", "told"), [(791, "Painted over"), (500, "Partly painted over")])
def test_a_patch_along_a_bent_arrow_is_told_by_what_it_hides(raster, reach, told):
    patch = f'<path id="patch" d="M195 185h30V432H{reach}v36H195z" fill="white"/>'
    report = reported(raster, {"id": "svg", "append": patch})
    assert re.findall(r"^- (.*) by patch: \S+ (\w+)", report, re.M) == [(told, "arrow")]


def test_what_a_recoloured_crop_shows_again_is_not_said_to_be_gone(raster):
    crop = decode(next(iter(raster.panels.values()))).convert("RGB").crop((30, 45, 390, 195))
    figure = Figure(raster.svg, {**raster.panels, "crop.png": png_bytes(crop.point(lambda level: level * 0.9))})
    report = reported(
        figure, {"id": "svg", "append": '<image id="crop" href="crop.png" x="30" y="45" width="360" height="150"/>'}
    )
    assert re.search(r'Now under the picture crop: \S+ label "Encoder"', report)
    assert not re.search("No longer|Painted", report)


def test_another_fill_behind_words_that_were_set_anew_is_told(raster):
    sheet = on(raster).do("relabel", object="label-at-210-120", text="Tokens")
    assert "patch behind it, fill #cfe2f7 → #ffd700" in reported(
        sheet.figure, {"id": "patch", "attributes": {"fill": "#ffd700"}}
    )


def test_a_box_in_pixels_is_refused_for_that_and_not_for_where_it_would_go(raster):
    with pytest.raises(ItemError, match="is pixels in a raster"):
        on(raster).do("move", objects=["node-at-210-120"], to=[960, 450])


def test_a_line_reaches_a_slanted_photograph_and_not_the_corner_of_its_file():
    photo = Image.new("RGBA", (100, 100))
    ImageDraw.Draw(photo).polygon([(0, 0), (100, 0), (30, 100), (0, 100)], fill="#207040")
    body = '<image id="photo" href="photo.png" x="10" y="5" width="100" height="100"/>' + box("b", 260, "Decoder", y=40)
    report = (
        on(Figure.from_svg(svg([body], VIEW), {"photo.png": png_bytes(photo)}))
        .do("connect", source="b", target="photo")
        .report
    )
    assert float(re.search(r"\]\[([\d.]+) 55\] heads", report)[1]) == pytest.approx(75, abs=3)


def test_short_new_words_go_where_the_copied_label_would_have_no_room():
    long = '<text id="long" x="20" y="95" font-size="13">twofold downsampling of the input</text>'
    sheet = Edited(BOXES + long).do("duplicate", objects=["long"], text="2x", to=[135, 35], name="short")
    assert sheet.label("2x").centre == pytest.approx((135, 35), abs=3)
    assert "Faults" not in sheet.report


def test_a_line_that_ran_through_a_box_already_does_not_do_so_because_of_its_new_colour():
    line = '<path id="line" d="M140 10L185 70" stroke="#dddddd" stroke-width="0.8"/>'
    assert "Faults" not in Edited(BOXES + line).do("restyle", objects=["line"], stroke="red", width=2).report
