"""The model's route for a raster diagram, against a scripted server."""

from operator import call

import numpy as np
import pytest
from PIL import Image

from scidiagedit.convert import redraw
from scidiagedit.convert.convert import vectorize_bytes, with_model
from scidiagedit.core.pictures import png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.ocr.read import OcrLine
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.support.model_server import ModelServer
from tests.support.pdfs import box, document, labels, pixels_of

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1200 320">{}</svg>'
BOX = '<rect x="80" y="80" width="400" height="160" fill="#cde" stroke="#000" stroke-width="4"/>'
LABEL = '<text x="280" y="175" font-family="Arial" font-size="48" text-anchor="middle">Encoder</text>'
CROP = '<image href="crop" x="800" y="64" width="240" height="192"/>'
GOOD = SVG.format(BOX + LABEL + CROP)
PHOTO = np.random.default_rng(0).integers(0, 255, (192, 240, 3), np.uint8)


@pytest.fixture(scope="module")
def diagram():
    picture = render(Figure.from_svg(SVG.format(BOX + LABEL)))
    picture.paste(Image.fromarray(PHOTO), (800, 64))
    return png_bytes(picture, 1)


@pytest.fixture
def quick_ocr(monkeypatch):
    line = OcrLine(text="Encoder", box=Box(192, 138, 368, 176), angle=0, confidence=0.99, height=38)
    monkeypatch.setattr(redraw, "read_text", lambda picture: [line])


def redrawn(data, *replies):
    with ModelServer(replies[-1], first=replies[:-1]) as server:
        return with_model(lambda ocr: vectorize_bytes(data, ocr=ocr), False, server.model(), call), server.requests


def test_panels_are_found_and_their_own_pixels_are_put_back(diagram, quick_ocr):
    conversion, (request,) = redrawn(diagram, f"Here it is:\n```svg\n{GOOD}\n```")
    assert CROP in request.text
    assert "'Encoder' at" in request.text
    assert (conversion.form, labels(conversion), conversion.words_kept) == ("redrawn", ["Encoder"], 1)
    assert np.array_equal(pixels_of(conversion.figure.panels["panel-1.png"]), PHOTO)


def test_a_misspelt_label_is_named_in_the_repair_round(diagram):
    conversion, (_, repair) = redrawn(diagram, GOOD.replace("Encoder", "Encoded"), GOOD)
    assert "'Encoded'" in repair.text
    assert len(repair.images) == 2
    assert (conversion.form, labels(conversion)) == ("redrawn", ["Encoder"])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (SVG.format(LABEL + CROP), "differs at"),
        (SVG.format('<image href="crop" width="1200" height="320"/>'), "cropped instead of drawn"),
        (GOOD.replace("1200 320", "600 160"), "viewBox"),
    ],
    ids=["a box is missing", "it is all one crop", "another canvas"],
)
def test_after_one_repair_a_wrong_drawing_is_refused_and_the_pixels_stay(diagram, quick_ocr, reply, reason):
    conversion, requests = redrawn(diagram, reply)
    assert (len(requests), conversion.form, list(conversion.figure.panels.values())) == (2, "pixels", [diagram])
    assert reason in conversion.notes[0]


def test_a_reply_with_no_svg_leaves_the_pixels(diagram, quick_ocr):
    conversion, _ = redrawn(diagram, "I cannot draw that.")
    assert conversion.form == "pixels"
    assert "refused" in conversion.notes[0]


def test_a_vector_figure_is_never_sent_to_the_model():
    conversion, requests = redrawn(document(box("Encoder", 20, 40)).tobytes(), GOOD)
    assert (conversion.form, requests) == ("live", [])
