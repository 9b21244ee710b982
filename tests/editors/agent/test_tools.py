import os

import pytest
from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import decode, png_bytes
from scidiagedit.editors.agent.skill import STARTING_SKILL, Skill
from scidiagedit.editors.agent.tools import MOST_CHARACTERS, MOST_LISTED
from scidiagedit.svg.figure import Figure
from tests.support.agents import id_of, needs_bubblewrap, tools_in
from tests.support.diagrams import diagram, label, svg
from tests.support.plain_tasks import png

PRIVATE = svg([label("private", 50, 50)])


@pytest.fixture
def call(tmp_path):
    (tmp_path / "private.svg").write_text(PRIVATE)
    return tools_in(tmp_path / "work", skill=Skill.load(STARTING_SKILL))


def test_files_are_written_and_read_in_parts(call):
    call("write-file", path="/workspace/notes/é.txt", content="x" * MOST_CHARACTERS + "end")
    assert call("read-file", path="notes/é.txt").text.endswith(f"give offset {MOST_CHARACTERS}.]")
    assert call("read-file", path="notes/é.txt", offset=MOST_CHARACTERS).text == "end"
    assert call("read-file", path="notes").text == "é.txt"


def test_a_skills_file_is_found_by_the_path_that_the_skill_gives(call):
    assert call("read-file", path="workflows/labels.md").text == (STARTING_SKILL / "workflows/labels.md").read_text()


@pytest.mark.parametrize("path", ["../private.svg", "{}/private.svg", "link.svg", "up/private.svg", "skill/../../x"])
def test_no_tool_leaves_the_workspace(call, tmp_path, path):
    (tmp_path / "work" / "link.svg").symlink_to(tmp_path / "private.svg")
    (tmp_path / "work" / "up").symlink_to(tmp_path)
    path = path.format(tmp_path)
    results = [call(tool, path=path) for tool in ("read-file", "list-elements", "render-svg", "layout-lint")]
    results += [call("list-elements", path=path, ids=["svg"]), call("write-file", path=path, content="lost")]
    assert all("is outside the workspace" in result.text for result in results)
    assert (tmp_path / "private.svg").read_text() == PRIVATE
    assert sorted(path.name for path in tmp_path.iterdir()) == ["private.svg", "work"]


def test_an_output_that_is_a_link_to_another_file_is_no_output(call, tmp_path):
    (tmp_path / "work" / "output.svg").unlink()
    (tmp_path / "work" / "output.svg").symlink_to(tmp_path / "private.svg")
    with pytest.raises(ItemError, match="outside the workspace"):
        call.workspace.packed()


def test_a_picture_outside_the_workspace_is_not_drawn_or_packed(call, tmp_path):
    (tmp_path / "private.png").write_bytes(png("red"))
    (tmp_path / "work" / "link.png").symlink_to(tmp_path / "private.png")
    (tmp_path / "work" / "own.png").write_bytes(png("blue"))
    names = ("../private.png", tmp_path / "private.png", "link.png", "own.png")
    call("write-file", path="output.svg", content=svg(f'<image href="{n}" width="9" height="9"/>' for n in names))
    assert list(call.workspace.figure().panels.values()) == [png("blue")]


@pytest.mark.parametrize("path", ["pipe", "input.png", "none.txt", "a\0b", "x" * 300])
def test_what_cannot_be_read_is_explained(call, tmp_path, path):
    os.mkfifo(tmp_path / "work" / "pipe")
    assert call("read-file", path=path).text.startswith("Error: ")


def test_elements_are_found_by_kind_words_and_region(call):
    assert "[45 100 155 140] fill=#cfe2f7" in call("list-elements", kind="shape", region=[90, 110, 95, 115]).text
    found = call("list-elements", containing="ENCODER").text
    assert "1 of 16 elements match" in found
    assert call("list-elements", ids=[id_of("Encoder", found)]).text.endswith(">Encoder</text>")


def test_a_long_listing_comes_in_parts(tmp_path):
    call = tools_in(tmp_path / "work", Figure.from_svg(svg(['<circle r="1"/>'] * (MOST_LISTED + 5))))
    assert call("list-elements").text.endswith(f"5 more: narrow the search, or give offset {MOST_LISTED}.")
    assert len(call("list-elements", offset=MOST_LISTED).text.splitlines()) == 6


def test_a_batch_of_edits_with_a_bad_one_leaves_the_file_alone(call):
    name = id_of("Encoder", call.workspace.read("output.svg"))
    assert "edit 2" in call("edit-elements", edits=[{"id": name, "remove": True}, {"id": "?", "remove": True}]).text
    assert call.workspace.figure() == call.workspace.unedited


def test_objects_are_listed_changed_and_the_change_is_taken_back(call):
    listed = call("list-objects", kind="shape", containing="encoder").text.splitlines()[1]
    assert 'box "Encoder" [45 100 155 140] corners=round fill=#cfe2f7' in listed
    assert 'it reads "Backbone"' in call("relabel", object=listed.split()[0], text="Backbone").text
    assert ">Backbone<" in call.workspace.read("output.svg")
    assert "Changes from the input: none." in call("undo").text
    assert call.workspace.figure() == call.workspace.unedited
    assert "nothing to undo" in call("undo").text


def test_a_picture_in_the_workspace_is_placed_and_stays_through_later_edits(call):
    picture = Image.linear_gradient("L").convert("RGB")
    call.workspace.write("robot.png", png_bytes(picture))
    image = '<image id="robot" href="robot.png" x="270" y="200" width="60" height="60"/>'
    assert "Added robot picture" in call("edit-elements", edits=[{"id": "svg", "append": image}]).text
    assert "Moved by [20 0]: robot" in call("move", objects=["robot"], by=[20, 0]).text
    assert list(call.workspace.figure().panels.values()) == [png_bytes(picture)]


def test_a_region_is_enlarged(call):
    picture = decode(call("render-svg", region=[50, 105, 70, 115]).picture)
    assert (picture.size, picture.getcolors()) == ((1200, 600), [(720_000, (0xCF, 0xE2, 0xF7))])


def test_lint_tells_the_edits_faults_from_the_inputs(tmp_path):
    call = tools_in(tmp_path / "work", diagram(note=label("half off the page", 0, 60)))
    name = id_of("Decoder", call.workspace.read("output.svg"))
    call("edit-elements", edits=[{"id": name, "text": "A far too long decoder"}])
    new, old = call("layout-lint").text.split("The input has these too")
    assert f"overflow ({name}" in new
    assert "off_canvas" in old
    assert "off_canvas" not in new


@needs_bubblewrap
def test_the_skills_script_measures_ink_in_canvas_units(call):
    panel = Image.new("RGB", (200, 100), "#eeeeee")
    panel.paste("#102030", (40, 20, 80, 30))
    call.workspace.write("panel.png", png_bytes(panel))
    code = "import sys\nsys.path.insert(0, 'skill/tools')\nfrom ink import measure\n"
    result = call("run-python", code=code + "print(measure('panel.png', [10, 10, 110, 60], [20, 12, 70, 40]))")
    assert result.text == "background #eeeeee, ink #102030, box [30.0, 20.0, 50.0, 25.0]"
