import numpy as np
import pytest
from PIL import Image

from scidiagedit.ocr import read as ocr
from scidiagedit.ocr import regions
from scidiagedit.ocr.blots import letter_like
from scidiagedit.ocr.read import read_text
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.support.diagrams import arrow, label, node, svg

PARTS = [
    node("Encoder", 100, 40),
    node("Softmax 0.5", 280, 40, fill="#203050", extra='fill="white"'),
    arrow((155, 40), (224, 40)),
    label("Accuracy", 0, 0, extra='transform="translate(400 60) rotate(-90)"'),
    label("Attention", 0, 0, extra='transform="translate(440 60) rotate(90)"'),
    label("slanted tick", 0, 0, extra='transform="translate(520 60) rotate(-35)"'),
    '<circle cx="190" cy="95" r="16" fill="none" stroke="black"/>' + label("B", 190, 100),
    '<rect x="60" y="85" width="14" height="14" fill="none" stroke="black"/>',
]


@pytest.fixture(scope="module")
def picture():
    return render(Figure.from_svg(svg(PARTS, "0 0 600 120")))


@pytest.fixture(scope="module")
def lines(picture):
    return {line.text: line for line in ocr._read(picture)}


def test_every_label_is_read_and_no_shape_is_taken_for_one(lines):
    assert set(lines) == {"Encoder", "Softmax 0.5", "Accuracy", "Attention", "slanted tick", "B"}


def test_turned_text_has_its_direction(lines):
    angles = [lines[text].angle for text in ("Encoder", "Accuracy", "Attention", "slanted tick")]
    assert angles == pytest.approx([0, -90, 90, -35], abs=3)


def test_a_box_fits_the_ink(lines):
    assert lines["Encoder"].box == pytest.approx((150, 70, 252, 90), abs=2)


def test_a_picture_is_read_once_unless_its_stored_reading_is_damaged(picture, lines, monkeypatch):
    reads = []
    monkeypatch.setattr(ocr, "_read", lambda *_: reads.append(1) or list(lines.values()))
    assert read_text(picture) == read_text(picture) == list(lines.values())
    assert len(reads) == 1
    [stored] = ocr.cache_folder("ocr").iterdir()
    stored.write_text("{")
    assert read_text(picture) == list(lines.values())
    assert len(reads) == 2


@pytest.mark.parametrize("size", [(1, 1), (400, 300)])
def test_a_blank_picture_has_no_text(size):
    assert read_text(Image.new("RGB", size, "grey")) == []


@pytest.mark.parametrize("size", [(2, 2), (3000, 1), (1, 40)])
def test_a_sliver_of_noise_has_no_text(size):
    assert read_text(Image.linear_gradient("L").rotate(45).resize(size)) == []


@pytest.mark.parametrize(
    ("read", "wanted"),
    [
        ("Few-shot Leaming", "Few-shot Learning"),
        ("Kemel pattems", "Kernel patterns"),
        ("gleaming Streaming item",) * 2,
        ("lnput APls", "Input APIs"),
        ("lstm in HCl",) * 2,
    ],
)
def test_letters_of_one_shape_are_corrected_only_where_they_make_no_word(picture, monkeypatch, tmp_path, read, wanted):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    read_line = ocr.read_line
    monkeypatch.setattr(ocr, "read_line", lambda *given: read_line(*given)._replace(text=read))
    assert wanted in {line.text for line in read_text(picture)}


def test_a_vertical_line_is_looked_for_only_where_its_blots_are(monkeypatch):
    parts = [node("Encoder", 100, 40), label("Accuracy", 0, 0, extra='transform="translate(500 300) rotate(-90)"')]
    pixels, areas = np.asarray(render(Figure.from_svg(svg(parts, "0 0 600 400")))), []
    detect = regions.text_probability
    monkeypatch.setattr(regions, "text_probability", lambda part: areas.append(part.size) or detect(part))
    [core] = regions.find_vertical_lines(pixels, [blot for blot in letter_like(pixels) if blot.x0 > 900])
    assert (core.x, core.y) == pytest.approx((992, 600), abs=8)
    assert sum(areas) < pixels.size / 10


def test_only_the_lines_that_hold_one_of_the_given_letters_are_read(picture, lines):
    first_letter = lines["Encoder"].box._replace(x1=lines["Encoder"].box.x0 + 14)
    assert read_text(picture, [first_letter]) == [lines["Encoder"]]
    assert read_text(picture, [lines["B"].box]) == [lines["B"]]
