import os
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from scidiagedit.core.errors import ItemError, StopRun, UserError
from tests.support.editing import edit_request, opened, write


def attempt(command, instruction="Rename it.", **settings):
    with opened(f"cmd:{command}", **settings) as editor:
        return editor.edit(edit_request(instruction))


def test_the_scratch_folder_holds_only_the_input_and_the_instruction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", str(tmp_path))
    instruction = "$(touch x); `touch y`"
    done = attempt('echo "$(cat instruction.txt)"; ls -A; echo "$PWD$OLDPWD"; cp input.png output.PNG', instruction)
    *lines, folder = done.trace.splitlines()
    assert lines == [instruction, "cat.png", "input.png", "input.svg", "instruction.txt"]
    assert not Path(folder).exists()
    assert done.outcome == edit_request().picture


def test_an_input_that_is_edited_in_place_is_the_output():
    assert "β 1" in attempt("sed s/α/β/ input.svg > new.svg && mv new.svg input.svg").outcome.decode()


@pytest.mark.parametrize(
    ("command", "category"), [("true", "no_output"), ("cp input.svg output.svg; exit 3", "exited")]
)
def test_a_failure_is_named(command, category):
    assert attempt(command).outcome.category == category


def test_a_full_disk_is_not_the_commands_failure(monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(StopRun, match="is full"):
        attempt("exit 1")


def test_a_command_that_hangs_is_ended_with_its_children():
    done = attempt("sleep 60 & echo $!; wait", timeout=2)
    assert done.outcome.category == "timed_out"
    with suppress(psutil.NoSuchProcess):
        child, deadline = psutil.Process(int(done.trace)), time.monotonic() + 10
        while child.status() != psutil.STATUS_ZOMBIE:  # a killed process takes a moment to end
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.mark.parametrize("command", ["exit 75", "no-such-program-here"])
def test_try_again_and_not_found_are_not_scored(command):
    with pytest.raises(ItemError, match="status"):
        attempt(command)


def test_a_script_is_found_from_where_it_was_named(tmp_path, monkeypatch):
    home = tmp_path / "my éditor"
    write(home / "run.sh", 'cd "$(dirname "$0")"; . ./lib/words.sh; cd -; echo >> "$1"; sed "s/α/$new/" input.svg')
    write(home / "lib" / "words.sh", "new=γ")
    for name in ("calls.log", "output.svg", "copy.svg"):
        os.utime(write(tmp_path / name, "mine"), (0, 0))
    monkeypatch.chdir(tmp_path)
    with opened("cmd:sh 'my éditor/run.sh' calls.log | tail -1 > output.svg; echo > copy.svg") as editor:
        assert "γ 1" in editor.edit(edit_request()).outcome.decode()
    assert editor.name == "run"
    assert (tmp_path / "output.svg").read_text() == (tmp_path / "copy.svg").read_text() == "mine"


def test_a_variable_that_the_command_names_is_one_of_its_settings(monkeypatch):
    before = opened("cmd:echo $SIZE").identity
    monkeypatch.setenv("SIZE", "large")
    assert opened("cmd:echo $SIZE").identity != before


@pytest.mark.parametrize("command", ["", "echo 'open"])
def test_a_malformed_command_is_refused(command):
    with pytest.raises(UserError):
        opened(f"cmd:{command}")
