import io

import pytest
from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.output import read_output, returned, suffix_of
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.replies import svg_in
from tests.support.editing import edit_request, opened, write
from tests.support.model_server import ModelServer
from tests.support.plain_tasks import png, svg

ORIGINAL = Figure.from_svg(svg("α", "cat.png"), {"cat.png": png("red")})
EDITED = svg("β", "cat.png")


def as_figure(output):
    return read_output(returned(output, ORIGINAL), ORIGINAL)


@pytest.mark.parametrize(
    "output",
    [
        EDITED,
        EDITED.encode(),
        EDITED.encode("utf-16"),
        EDITED.encode("utf-8-sig"),
        f'<?xml version="1.0" encoding="ISO-8859-1"?>\n{EDITED}',
        f"Here it is:\n```xml\n{EDITED}\n```\nDone.",
        Figure(EDITED, ORIGINAL.panels),
    ],
)
def test_every_form_of_an_svg_keeps_its_text_and_the_inputs_panel(output):
    assert as_figure(output) == Figure.from_svg(EDITED, ORIGINAL.panels)


PREFIXED = EDITED.replace("xmlns=", "xmlns:s=").replace("<", "<s:").replace("<s:/", "</s:")
WITH_ENTITY = '<!DOCTYPE svg [<!ENTITY word "β">]>\n' + EDITED.replace("β", "&word;")


@pytest.mark.parametrize(
    "reply",
    [
        f"{EDITED}\n\nI changed α to β in the <text> element.",
        f"{EDITED}\n```",
        f'```xml\r\n<?xml version="1.0"?>\r\n{EDITED}\r\n```',
        f"<!-- edited -->\n{EDITED} Done.",
        f"<think>{ORIGINAL.svg} is the input.</think>{EDITED}",
        f"{PREFIXED} Done.",
        f"Here:\n{WITH_ENTITY} Done.",
        WITH_ENTITY,
    ],
)
def test_every_kind_of_editor_has_its_reply_read_alike(reply, tmp_path):
    request = edit_request()
    file = write(tmp_path / f"{request.task_id}.svg", reply)
    with ModelServer(reply) as server:
        editors = opened("single-pass", model=server.model()), opened(f"folder:{tmp_path}", task_ids=[request.task_id])
        outcomes = [editor.edit(request).outcome for editor in editors]
    outcomes += [returned(output, ORIGINAL) for output in (reply, reply.encode(), file, Figure(reply))]
    (figure,) = {read_output(outcome, ORIGINAL).svg for outcome in outcomes}
    assert ">β<" in figure


def test_and_so_has_a_command():
    with opened("cmd:(cat input.svg; echo; echo '```'; echo Done.) > output.svg") as editor:
        assert editor.edit(edit_request()).outcome == edit_request().svg.encode()


def test_a_replaced_panel_travels_with_the_output():
    assert list(as_figure(Figure(EDITED, {"cat.png": png("green")})).panels.values()) == [png("green")]


def test_a_file_brings_the_pictures_beside_it_and_no_others(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "my icon.png").write_bytes(png("green"))
    (tmp_path / "elsewhere.png").write_bytes(png("blue"))
    file = tmp_path / "out" / "a.svg"
    file.write_text(svg("a", "my%20icon.png"))
    assert list(as_figure(file).panels.values()) == [png("green")]
    file.write_text(svg("a", "../elsewhere.png"))
    assert not as_figure(file).panels


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "CMYK"])
def test_an_image_is_stored_as_a_png(mode):
    data = returned(Image.new(mode, (30, 20)), ORIGINAL)
    assert suffix_of(data) == ".png"
    assert Image.open(io.BytesIO(data)).size == (30, 20)


@pytest.mark.parametrize(("output", "category"), [(None, "no_output"), (" \n", "no_output"), ({}, "unreadable")])
def test_nothing_and_nonsense_are_named_failures(output, category):
    assert returned(output, ORIGINAL).category == category


@pytest.mark.parametrize("output", ["I cannot do that.", EDITED[:-9], png("red")[:30]])
def test_a_broken_file_is_kept_but_cannot_be_read(output):
    with pytest.raises(ItemError):
        as_figure(output)


def test_the_last_whole_svg_of_a_reply_is_taken():
    nested = '<svg viewBox="0 0 9 9"><!-- </svg> --><svg x="1"><g/></svg><svg><g/></svg><svg x="2"/></svg>'
    assert svg_in(f"I changed the <svg> element. A draft: {EDITED} Final:\n{nested}\nIt ends in </svg>.") == nested
    assert svg_in('<svg width="1"><svg x="1"></svg>') is None
