import io

import numpy as np
import pytest
from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import decode
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.support.drawing import BLUE, FULL, RED, WHITE, document, embedded, figure, swatch


def saved(picture, kind, **options):
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def test_an_embedded_picture_becomes_one_named_panel_with_its_own_bytes():
    twice = figure(f'<image {FULL} href="{embedded(BLUE)}"/><image {FULL} xlink:href="{embedded(BLUE)}"/>')
    [(name, data)] = twice.panels.items()
    assert data == swatch(BLUE)
    assert twice.svg.count(name) == 2 and "base64" not in twice.svg


def test_a_self_contained_file_reads_back_as_the_same_figure():
    original = figure(f'<image {FULL} href="./photo"/>', photo=swatch(BLUE), unused=swatch(RED))
    assert list(original.panels) == ["photo"]
    assert Figure.from_svg(original.self_contained()) == original


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbf" + document("<text>é</text>").encode(),
        ('<?xml version="1.0" encoding="UTF-16"?>' + document("<text>é</text>")).encode("utf-16"),
        ('\r\n<?xml version="1.0" encoding="ISO-8859-1"?>\r\n' + document("<text>é</text>")).encode("latin-1"),
        '<?xml version="1.0" encoding="ISO-8859-1"?>' + document("<text>é</text>"),
        "<svg><text>é</text></svg>",
    ],
    ids=["byte order mark", "utf-16", "latin-1 after a blank line", "text with a declaration", "no namespace"],
)
def test_an_svg_is_read_however_it_was_saved(source):
    assert Figure.from_svg(source).tree().findtext("{http://www.w3.org/2000/svg}text") == "é"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "not well-formed"),
        ('<svg>\n<rect x="1" x="2"/></svg>', "redefined, line 2"),
        ("<html/>", "its root is <html>"),
        (document('<image id="a" href="data:image/png;base64,AAAA"/>'), "#a: .*not a readable"),
        (document('<image id="a" href="data:image/png;base64,AAAAA"/>'), "#a: .*cut short"),
    ],
)
def test_a_broken_svg_is_refused_with_its_cause(source, cause):
    with pytest.raises(ItemError, match=cause):
        Figure.from_svg(source)


@pytest.mark.parametrize(
    ("picture", "kind", "colour"),
    [
        (Image.new("RGB", (8, 4), BLUE), "BMP", BLUE),
        (Image.new("CMYK", (8, 4), (255, 255, 0, 0)), "JPEG", BLUE),
        (Image.new("RGBA", (8, 4)), "PNG", WHITE),
        (Image.fromarray(np.full((4, 8), 32896, np.uint16)), "TIFF", (128, 128, 128)),
    ],
    ids=["bmp", "cmyk", "transparent", "16 bits"],
)
def test_a_raster_file_is_drawn_in_its_own_colours(picture, kind, colour):
    assert render(Figure.from_image(saved(picture, kind)), 8).getpixel((4, 2)) == pytest.approx(colour, abs=3)


def test_a_photograph_is_turned_upright():
    (exif := Image.Exif())[0x0112] = 6
    assert render(Figure.from_image(saved(Image.new("RGB", (8, 4)), "JPEG", exif=exif)), 8).size == (4, 8)


def test_a_picture_that_is_cut_short_is_refused():
    with pytest.raises(ItemError, match="damaged"):
        decode(saved(Image.effect_noise((64, 64), 50), "PNG")[:900])
