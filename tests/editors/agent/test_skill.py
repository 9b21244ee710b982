import re
import shlex
import sys

import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.editors.agent.arguments import TOOLS
from scidiagedit.editors.agent.skill import MAX_MAIN_CHARACTERS, STARTING_SKILL, Origin, Skill, papers_under
from tests.support.agents import FRONT_MATTER, write_skill
from tests.support.editing import edit_request, opened

ORIGIN = Origin(papers=("0000.00001",), model="m", dataset="d")


def test_the_starting_skill_is_in_the_agent_skills_format_and_its_links_lead_somewhere():
    files = Skill.load(STARTING_SKILL).files
    assert f"\nname: {STARTING_SKILL.name}\n" in files["SKILL.md"]
    linked = {
        (STARTING_SKILL / name).parent.joinpath(link).resolve().relative_to(STARTING_SKILL.resolve()).as_posix()
        for name, text in files.items()
        for link in re.findall(r"\]\((.+?)\)", text)
    }
    assert linked == files.keys() - {"SKILL.md"}
    assert all(f"`{tool}`" in "".join(files.values()) for tool in TOOLS if not tool.endswith("-file"))


def test_the_starting_skill_fits_the_folder_that_a_command_is_given():
    measure = shlex.join([sys.executable, str(STARTING_SKILL / "tools" / "ink.py"), "cat.png", *"00420042"])
    with opened(f"cmd:test -f instruction.txt -a -f input.png && cp input.svg output.svg && {measure}") as editor:
        attempt = editor.edit(edit_request())
    assert isinstance(attempt.outcome, bytes)
    assert attempt.trace == "background #ff0000, and no ink\n"


def test_a_skill_comes_back_as_it_was_saved_without_what_lies_beside_it(tmp_path):
    skill = Skill({"SKILL.md": FRONT_MATTER, "workflows/a.md": "é\n"}, ORIGIN)
    skill.save(tmp_path)
    write_skill(tmp_path / "evolution" / "candidate")
    (tmp_path / ".DS_Store").write_bytes(b"\xff")
    assert Skill.load(tmp_path) == Skill.load(tmp_path / "SKILL.md") == skill


def test_a_skill_saved_on_windows_is_the_same_skill(tmp_path):
    (tmp_path / "Skill.md").write_bytes((FRONT_MATTER + "Rule.\n").replace("\n", "\r\n").encode("utf-8-sig"))
    assert Skill.load(tmp_path).files == {"SKILL.md": FRONT_MATTER + "Rule.\n"}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("# Rules", "must start with a name"),
        ("---\nname: My Skill\ndescription: d\n---\n", "lower-case"),
        ("---\nname: a\n---\n", "description"),
        ("---\nname: a\ndescription: use: always\n---\n", "needs quotes"),
        (FRONT_MATTER + "x" * MAX_MAIN_CHARACTERS, "the limit is 20,000"),
    ],
    ids=range(5),
)
def test_a_bad_skill_is_refused_with_the_cause(tmp_path, text, problem):
    (tmp_path / "SKILL.md").write_text(text)
    with pytest.raises(UserError, match=problem):
        Skill.load(tmp_path)


def test_a_link_cannot_bring_another_file_into_a_skill(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (write_skill(tmp_path / "skill") / "notes.md").symlink_to(tmp_path / "private.txt")
    with pytest.raises(UserError, match="leads outside"):
        Skill.load(tmp_path / "skill")


def test_the_papers_of_a_skill_are_found_from_the_paths_that_a_command_may_name(tmp_path):
    Skill({"SKILL.md": FRONT_MATTER}, ORIGIN).save(folder := tmp_path / ".agents" / "skills" / "small")
    for path in (folder / "SKILL.md", folder, folder.parent, tmp_path):
        assert papers_under([path]) == {"0000.00001"}
    assert not papers_under([STARTING_SKILL])
