import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import png_bytes
from scidiagedit.editors.image import legal_size
from scidiagedit.llm.caps import LARGEST_CAP
from scidiagedit.llm.settings import Price
from tests.support.editing import edit_request, opened
from tests.support.model_server import FAULTS, ModelServer, completion, error

REQUEST = edit_request()


def single_pass(reply, **settings):
    with ModelServer(reply) as server:
        return opened("single-pass", model=server.model(price=Price(1, 10)), **settings).edit(REQUEST), server


def test_single_pass_sends_the_source_without_pixels_and_takes_the_svg_from_the_reply():
    attempt, server = single_pass(f"Sure.\n```svg\n{REQUEST.svg}\n```")
    [sent] = server.requests
    assert REQUEST.svg in sent.text and REQUEST.instruction in sent.text
    assert not sent.images and "base64" not in sent.text
    assert attempt.outcome == REQUEST.svg.encode()
    assert attempt.cost == pytest.approx(0.002)


def test_single_pass_can_also_be_shown_the_picture():
    assert single_pass(REQUEST.svg, options={"picture": True})[1].requests[0].images == [REQUEST.picture]


def test_a_broken_svg_gets_no_second_pass():
    attempt, server = single_pass(REQUEST.svg[:-9])
    assert (attempt.outcome.category, server.calls) == ("cut_off", 1)


@pytest.mark.parametrize(
    ("reply", "category"),
    [
        (FAULTS["refusal"], "refused"),
        (completion("<svg", "length", (10, LARGEST_CAP)), "cut_off"),
        (FAULTS["empty"], "no_output"),
        ("I would rather describe it.", "no_output"),
        (error(400, "This model's maximum context length is 8192 tokens"), "refused"),
    ],
)
def test_the_models_own_failures_are_named(reply, category):
    assert single_pass(reply)[0].outcome.category == category


@pytest.mark.parametrize("reply", [FAULTS["429"], FAULTS["500"], error(400, "System messages are not allowed")])
def test_the_servers_failures_are_not_the_editors(reply):
    with pytest.raises(ItemError):
        single_pass(reply)


@given(st.integers(1, 8000), st.integers(1, 8000))
def test_every_picture_has_a_legal_canvas(width, height):
    across, down = legal_size((width, height))
    assert across % 16 == down % 16 == 0
    assert max(across, down) <= min(3840, 3 * min(across, down))
    assert 655_360 <= across * down <= 8_294_400


@pytest.mark.parametrize(("parameters", "asked"), [({}, "1408x480"), ({"size": "1024x1024"}, "1024x1024")])
def test_a_wide_figure_is_padded_and_cropped_back_whatever_size_comes_back(parameters, asked):
    picture = Image.new("RGB", (1200, 150), "red")
    picture.paste("blue", (600, 0, 1200, 75))

    def halved(request):
        return png_bytes(Image.open(io.BytesIO(request.images[0])).reduce(2))

    with ModelServer(halved) as server:
        editor = opened("image", model=server.model(parameters=parameters))
        output = Image.open(io.BytesIO(editor.edit(replace(REQUEST, picture=png_bytes(picture))).outcome))
    [sent] = server.requests
    assert sent.body["size"] == asked == "{}x{}".format(*Image.open(io.BytesIO(sent.images[0])).size)
    assert output.width / output.height == pytest.approx(8, rel=0.01)
    assert np.abs(np.asarray(output.resize(picture.size), int) - np.asarray(picture, int)).mean() < 4
