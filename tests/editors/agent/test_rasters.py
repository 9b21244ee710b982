"""The tools on figures that are pixels, or that hold photographs."""

import re

import numpy as np
import pytest
from PIL import Image, ImageDraw

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import decode, on_white, png_bytes
from scidiagedit.editors.agent.elements import Change
from scidiagedit.editors.agent.reports import edited, review
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.editors.agent.test_actions import BOXES, VIEW, Edited, box
from tests.editors.agent.test_changes import reported
from tests.support.diagrams import arrow, label, node, svg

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


def pixels(*body):
    return on(Figure.from_image(png_bytes(on_white(render(Figure.from_svg(svg(body, "0 0 400 200")))))))


def test_covering_words_spares_the_line_under_them():
    sheet = pixels(label("Examination", 200, 100, 16), '<path d="M100 103.5H300" stroke="black" stroke-width="0.6"/>')
    picture = on_white(render(sheet.do("remove", objects=["label-at-600-283"]).figure)).convert("L")
    assert picture.crop((400, 250, 800, 305)).getextrema()[0] > 240
    assert picture.crop((400, 310, 800, 311)).getextrema()[1] < 100


def test_a_copy_of_a_traced_circle_is_round():
    sheet = pixels('<circle cx="100" cy="100" r="25" fill="#d5e8d4" stroke="#333"/>', label("a node", 100, 150))
    sheet.do("duplicate", objects=["node-at-300-300"], by=[400, 0], name="copy")
    points = survey_of(sheet.figure, ocr=True).points["copy"]
    assert np.ptp(np.hypot(*(points - np.mean(points, axis=0)).T)) < 2
    assert len(points) > 60


def test_a_new_arrow_is_told_that_it_crosses_one_in_pixels(raster):
    report = on(raster).do("connect", source_point=[500, 300], target_point=[500, 580], shape="straight").report
    assert "crosses the arrow" in report


def test_a_canvas_is_cropped_though_a_patch_reaches_past_its_new_edge(raster):
    patch = '<rect id="cover" x="700" width="500" height="600" fill="white"/>'
    sheet = on(edited(raster, [Change(id="svg", append=patch)], raster.panels)[0])
    assert "and is [0 0 700 600]" in sheet.do("resize", object="canvas", box=[0, 0, 700, 600]).report


def test_a_photograph_takes_its_border_and_its_marks_along():
    noise = Image.fromarray(np.random.default_rng(0).integers(60, 200, (40, 60, 3), np.uint8))
    marks = '<rect id="border" x="20" y="20" width="90" height="60" fill="none" stroke="red" stroke-width="2"/>'
    marks += '<circle id="dot" cx="50" cy="50" r="6" fill="yellow"/>'
    body = '<image id="photo" href="photo.png" x="20" y="20" width="90" height="60"/>' + marks + box("b", 280, "Head")
    sheet = on(Figure.from_svg(svg([body], VIEW), {"photo.png": png_bytes(noise)}))
    moved = re.search(r"Moved by \[60 0\]: (.*)", sheet.do("move", objects=["photo"], by=[60, 0]).report)[1]
    assert sorted(moved.split(", ")) == ["border", "dot", "photo"]
    assert "Faults" not in sheet.report


def test_new_words_that_are_made_smaller_leave_the_old_ones_covered(raster):
    sheet = on(raster).do("relabel", object="label-at-210-120", text="Tokens")
    covered = survey_of(sheet.figure, ocr=True).boxes["patch"]
    sheet.do("restyle", objects=["label-at-210-120"], font_size=24)
    assert survey_of(sheet.figure, ocr=True).boxes["patch"] == covered


def test_a_line_through_words_that_were_pixels_is_not_blamed_on_the_input(raster):
    sheet = on(raster).do("relabel", object="label-at-210-120", text="Tokens")
    bar = Change(id="svg", append='<path d="M150 120H165" stroke="black" stroke-width="2"/>')
    new, _, old = review(raster, edited(sheet.figure, [bar], sheet.figure.panels)[0]).partition("The input has")
    assert "obscured" in new
    assert "obscured" not in old
