"""Every form of editor gets a task's supplied pictures, and can place them."""

import io
import shlex
import sys

import pytest
from PIL import Image

from scidiagedit.core.pictures import decode
from scidiagedit.editors.controls import request_for
from scidiagedit.editors.output import read_output
from scidiagedit.svg.render import render_png
from tests.support.agents import edits, in_turn
from tests.support.editing import opened, write
from tests.support.model_server import ModelServer
from tests.support.plain_tasks import png
from tests.support.supplied import NAME, PICTURE, placed, supplied_task

TASK = supplied_task()
REQUEST = request_for(TASK)
TOLD = f"{NAME} is 64 by 48 pixels"


def shows_it(attempt):
    return render_png(read_output(attempt.outcome, TASK.input)) == render_png(TASK.target) != render_png(TASK.input)


def pixels(picture):
    return decode(picture).tobytes()


def test_a_plugin(tmp_path):
    source = """
        def edit(request):
            (name,) = request.supplied
            assert request.figure.panels[name].startswith(b"\\x89PNG") and name not in request.svg
            return request.svg.replace("</svg>", f'<image href="{name}" x="100" y="0" width="80" height="60"/></svg>')
    """
    with opened(write(tmp_path / "plugin.py", source)) as editor:
        assert shows_it(editor.edit(REQUEST))


def test_a_command(tmp_path):
    script = write(
        tmp_path / "edit.py", f"assert open({NAME!r}, 'rb').read() == {PICTURE!r}\nprint({placed(TASK.input.svg)!a})"
    )
    with opened(f"cmd:{shlex.quote(sys.executable)} -X utf8 {script} > output.svg") as editor:
        assert shows_it(editor.edit(REQUEST))


@pytest.mark.parametrize("href", [NAME, f"./{NAME}", f"../supplied/{TASK.task_id}/{NAME}"])
def test_a_folder_even_if_it_holds_another_tasks_picture_of_that_name(tmp_path, href):
    write(tmp_path / f"{TASK.task_id}.svg", placed(TASK.input.svg, href))
    (tmp_path / NAME).write_bytes(png("purple"))
    assert shows_it(opened(f"folder:{tmp_path}", task_ids=[TASK.task_id]).edit(REQUEST))


@pytest.mark.parametrize(("options", "seen"), [({}, 1), ({"show_supplied": False}, 0)])
def test_single_pass(options, seen):
    with ModelServer(placed(TASK.input.svg)) as server:
        assert shows_it(opened("single-pass", model=server.model(), options=options).edit(REQUEST))
    (sent,) = server.requests
    assert TOLD in sent.text and list(map(pixels, sent.images)) == [pixels(PICTURE)] * seen


def test_a_large_jpeg_is_shown_as_a_small_png_with_its_true_size():
    Image.new("RGB", (3000, 1500), "red").save(jpeg := io.BytesIO(), "JPEG")
    with ModelServer(TASK.input.svg) as server:
        request = request_for(supplied_task(picture=jpeg.getvalue(), name="picture-1.jpeg"))
        opened("single-pass", model=server.model()).edit(request)
    (sent,) = server.requests
    shown = Image.open(io.BytesIO(sent.images[0]))
    assert (shown.format, shown.size) == ("PNG", (768, 384)) and "3000 by 1500 pixels" in sent.text


def test_the_image_editor_is_asked_again_for_another_picture():
    with ModelServer(lambda request: request.images[0]) as server:
        editor = opened("image", model=server.model())
        for picture in (PICTURE, PICTURE, png("purple")):
            editor.edit(request_for(supplied_task(picture=picture)))
    assert [pixels(sent.images[1]) for sent in server.requests] == [pixels(PICTURE), pixels(png("purple"))]
    assert f"Image 2 is not the figure, but the supplied picture {NAME}" in server.requests[0].text


@pytest.mark.parametrize("pictures", [True, False])
def test_the_agent(pictures):
    place = edits({"id": "svg", "append": f'<image href="{NAME}" x="100" y="0" width="80" height="60"/>'})
    with (
        ModelServer(in_turn(place, "Done.")) as server,
        opened("agent", model=server.model(), options={"pictures": pictures}) as agent,
    ):
        assert shows_it(agent.edit(REQUEST))
    first = server.requests[0]
    assert TOLD in first.text and (pixels(PICTURE) in map(pixels, first.images)) == pictures
