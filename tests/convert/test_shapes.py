"""From a PDF's paths and pictures to plain elements."""

import io
import re

import numpy as np
import pytest
from PIL import Image

from scidiagedit.svg.render import render
from tests.support.pdfs import box, convert, found, image_entries, labels, pixels_of, text

NOISE = np.random.default_rng(0).integers(0, 255, (8, 12, 3), np.uint8)


def oval(x, y, rx, ry):
    a, b = 0.5523 * rx, 0.5523 * ry
    quarters = ((rx, b, a, ry, 0, ry), (-a, ry, -rx, b, -rx, 0), (-rx, -b, -a, -ry, 0, -ry), (a, -ry, rx, -b, rx, 0))
    return f"q 1 0 0 1 {x} {y} cm {rx} 0 m " + "".join(" ".join(map(str, part)) + " c " for part in quarters) + "s Q "


def tags(conversion):
    return [element.tag.rpartition("}")[2] for element in found(conversion, "*") if element.get("class")]


def test_rectangles_ellipses_and_lines_are_those_elements_with_one_style_and_short_numbers():
    conversion = convert(
        "10.12345 10 50 30 re S " + oval(110, 60, 30, 15) + oval(180, 60, 15, 15) + "220 9 m 280 99 l S"
    )
    assert tags(conversion) == ["rect", "ellipse", "circle", "line"]
    assert len({element.get("class") for element in found(conversion, "*")} - {None}) == 1
    assert not re.search(r"\.\d{3}", conversion.figure.svg)


def test_a_box_is_grouped_with_its_label_and_an_arrow_with_its_head():
    arrow = "120 60 m 172 60 l S 180 60 m 171 64 l 171 56 l f "
    groups = found(convert(box("Encoder", 20, 40) + arrow + box("Decoder", 180, 40)), "g")
    assert {group.get("id"): [part.tag.rpartition("}")[2] for part in group] for group in groups} == {
        "node-encoder": ["rect", "text"],
        "arrow-1": ["line", "polygon"],
        "node-decoder": ["rect", "text"],
    }


@pytest.mark.parametrize(
    "hidden",
    [
        text("Secret", 20, 20, before="1 g"),
        text("Secret", 20, 20, before="3 Tr"),
        text("Secret", 320, 20),
        "q 200 0 50 50 re W n " + text("Secret", 20, 20) + "20 40 9 9 re f Q ",
        text("Secret", 20, 20) + "q 1 g 10 10 80 30 re f Q ",
    ],
    ids=["white on white", "not painted", "off the page", "clipped away", "covered"],
)
def test_what_cannot_be_seen_is_dropped(hidden):
    conversion = convert(hidden + text("Shown", 150, 80))
    assert labels(conversion) == ["Shown"]
    assert "use" not in tags(conversion)
    assert not found(conversion, "clipPath")


def test_an_axis_that_is_drawn_again_is_written_once():
    assert tags(convert("20 20 m 280 20 l S 20 20 m 20 99 l S " * 3)) == ["line", "line"]


def test_a_translucent_band_shows_no_darker_rim():
    conversion = convert("/A gs 0 0 1 rg 0 0 1 RG 8 w 50 30 200 60 re B", "/ExtGState <</A <</ca .3 /CA .3>>>>")
    picture = render(conversion.figure, 300)
    assert (conversion.form, tags(conversion)) == ("live", ["rect"])
    assert picture.getpixel((52, 60)) == picture.getpixel((150, 60)) != (255, 255, 255)


def test_hatching_stays_a_pattern_inside_its_clip_and_is_defined_once():
    tile = "/PatternType 1 /PaintType 1 /TilingType 1 /BBox [-1 -1 5 5] /XStep 3.6 /YStep 3.6 /Resources <<>>"
    bars = "0 40 300 80 re W n /Pattern cs /P scn 20 0 110 90 re f 170 0 110 110 re f"
    conversion = convert(bars, "/Pattern <</P #1>>", [(tile, b"1 w 0 0 m 3.7 3.7 l S")])
    assert conversion.form == "live"
    assert len(found(conversion, "pattern")) == 1
    assert render(conversion.figure, 300).crop((0, 82, 300, 120)).getcolors() == [(300 * 38, (255, 255, 255))]


def test_a_shading_becomes_a_gradient():
    fade = "<</FunctionType 2 /Domain [0 1] /C0 [1 0 0] /C1 [0 0 1] /N 1>>"
    shading = f"/Shading <</F <</ShadingType 2 /ColorSpace/DeviceRGB /Coords [50 0 250 0] /Function {fade}>>>>"
    conversion = convert("50 30 200 60 re W n /F sh", shading)
    assert (len(found(conversion, "linearGradient")), conversion.figure.panels) == (1, {})


def test_a_panel_keeps_its_pixels_and_is_named_never_embedded():
    content = "q 120 0 0 80 20 20 cm /X Do Q " + text("Input", 200, 60)
    figure = convert(content, "/XObject <</X #1>>", [(image_entries(12, 8), NOISE.tobytes())]).figure
    assert np.array_equal(pixels_of(figure.panels["panel-1.png"]), NOISE)
    assert 'href="panel-1.png"' in figure.svg
    assert "base64" not in figure.svg
    assert "data:image/png;base64" in figure.self_contained()


def test_a_jpeg_panel_is_not_compressed_again():
    Image.linear_gradient("L").convert("RGB").save(jpeg := io.BytesIO(), "JPEG")
    streams = [(image_entries(256, 256) + " /Filter/DCTDecode", jpeg.getvalue())]
    conversion = convert("q 80 0 0 80 20 20 cm /X Do Q", "/XObject <</X #1>>", streams)
    assert list(conversion.figure.panels.values()) == [jpeg.getvalue()]


def test_the_part_of_a_panel_that_is_clipped_away_is_not_kept():
    content = "q 20 20 59 80 re W n 120 0 0 80 20 20 cm /X Do Q"
    (panel,) = convert(content, "/XObject <</X #1>>", [(image_entries(12, 8), NOISE.tobytes())]).figure.panels.values()
    assert np.array_equal(pixels_of(panel), NOISE[:, :6])


@pytest.mark.parametrize("matrix", ["120 0 0 0", "0 0 0 0", "60 30 120 60"])
def test_marks_that_are_squashed_flat_do_not_stop_a_conversion(matrix):
    flat = f"q {matrix} 20 20 cm /X Do 0 0 1 1 re B {text('a', 0, 0)} Q "
    conversion = convert(flat + text("Kept", 200, 90), "/XObject <</X #1>>", [(image_entries(12, 8), NOISE.tobytes())])
    assert labels(conversion) == ["Kept"]
    assert conversion.fidelity.ok


def test_a_clip_that_cuts_only_the_corner_of_a_square_cap_is_kept():
    conversion = convert("40 0 260 120 re W n 20 w 2 J 50 30 m 110 90 l S")
    assert (conversion.form, len(found(conversion, "clipPath"))) == ("live", 1)
