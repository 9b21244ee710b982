import pytest

from scidiagedit.core.errors import UserError
from tests.support.editing import edit_request, opened, write

FIRST, SECOND = edit_request(number=1), edit_request(number=2)
ID = FIRST.task_id


def folder_editor(folder):
    return opened(f"folder:{folder}", task_ids=[ID, SECOND.task_id])


@pytest.mark.parametrize("name", [f"{ID}.svg", f"{ID}.SVG", f"{ID}.svg.svg", f"{ID.upper()}.svg", f"{ID} .svg"])
def test_names_are_read_as_people_save_them(tmp_path, name):
    write(tmp_path / name, FIRST.svg)
    for stray in (".DS_Store", f"._{ID}.svg", "notes.txt", f"{ID}.svg~", f"{ID}.png", "other.svg"):
        write(tmp_path / stray, "stray")
    assert folder_editor(tmp_path).edit(FIRST).outcome == FIRST.svg.encode()


def test_missing_outputs_are_reported_and_fail(tmp_path, caplog):
    write(tmp_path / f"{ID}.svg", FIRST.svg)
    write(tmp_path / f"{SECOND.task_id} (1).svg", SECOND.svg)
    assert folder_editor(tmp_path).edit(SECOND).outcome.category == "no_output"
    assert f"no output for 1 of 2 tasks in {tmp_path} (first: {SECOND.task_id})" in caplog.text
    assert "(1).svg, which is not read" in caplog.text


def test_outputs_one_folder_down_are_pointed_out(tmp_path):
    write(tmp_path / "svg" / f"{ID}.svg", FIRST.svg)
    with pytest.raises(UserError, match=r"did you mean folder:.*svg\?"):
        folder_editor(tmp_path)


def test_a_folder_with_no_output_at_all_is_the_wrong_folder(tmp_path):
    write(tmp_path / "svg" / f"{ID}.svg", FIRST.svg)
    with pytest.raises(UserError, match=f"It has svg/{ID}.svg"):
        folder_editor(tmp_path)


def test_two_outputs_for_one_task_are_refused(tmp_path):
    for suffix in ("png", "jpg"):
        write(tmp_path / f"{ID}.{suffix}", "")
    with pytest.raises(UserError, match="Keep one"):
        folder_editor(tmp_path)


def test_ids_that_differ_only_in_case_do_not_share_a_file(tmp_path, caplog):
    write(tmp_path / f"{ID.upper()}.svg", FIRST.svg)
    assert opened(f"folder:{tmp_path}", task_ids=[ID, ID.upper()]).edit(FIRST).outcome.category == "no_output"
