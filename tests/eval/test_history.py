"""When a plugin's or a command's saved outputs are used, and that none is lost."""

import json
import shutil
from functools import partial

import pytest

from scidiagedit.core.errors import StopRun
from scidiagedit.editors.settings import EditorSettings
from tests.support.editing import write
from tests.support.runs import TASK_IDS, results_in

FIRST, SECOND, _ = TASK_IDS
PLUGIN = """
    from pathlib import Path

    HERE = Path(__file__).parent

    def edit(request):
        with (HERE / "calls.log").open("a") as log:
            print(request.task_id, file=log)
        if "Embedder" in request.instruction and (HERE / "down").exists():
            raise ConnectionError((HERE / "down").read_text())
        words = [path.read_text() for path in HERE.glob("skills/*.txt")]
        return request.svg.replace("Encoder", words[0]) if words else request.svg
"""


@pytest.fixture
def plugin(tmp_path):
    return write(tmp_path / "plugin.py", PLUGIN)


@pytest.fixture
def asked(run, plugin):
    """Runs it on two tasks, and returns those that it was asked for."""

    def ask(watch=(), **settings):
        log = write(plugin.with_name("calls.log"), "")
        run(EditorSettings.of(str(plugin), watch=watch), **{"limit": 2, "report": False, **settings})
        return sorted(log.read_text().split())

    return ask


def verified(out):
    return results_in(out)[0].scores["verified"]


def test_naming_a_plugin_runs_it_and_its_earlier_outputs_can_still_be_scored(asked, run, out, plugin, tmp_path):
    skill = write(tmp_path / "skills" / "rename.txt", "Backbone")
    assert (asked(limit=1), verified(out)) == ([FIRST], 0.5)
    skill.unlink()
    assert (asked(limit=1), verified(out)) == ([FIRST], 0)
    plugin.unlink()
    assert run(None).scores["verified"].mean == 0
    assert json.loads((out / "history/1/summary.json").read_text())["scores"]["verified"]["mean"] == 0.5
    assert run(f"folder:{out}/history/1", limit=1).scores["verified"].mean == 0.5


def test_naming_a_command_runs_it(run, tmp_path):
    for _ in range(2):
        run(f"cmd:echo asked >> {tmp_path}/calls.log; cp input.svg output.svg", limit=1)
    assert (tmp_path / "calls.log").read_text().split() == ["asked"] * 2


def test_reuse_keeps_the_newest_outputs_whatever_has_changed(asked, out, plugin, tmp_path, caplog):
    asked(limit=1)
    write(tmp_path / "skills" / "rename.txt", "Backbone")
    asked(limit=1)
    write(plugin, PLUGIN.replace("words[0]", "'Other'"))
    assert (asked(reuse=True), verified(out)) == ([SECOND], 0.5)
    assert "files have changed" in caplog.text


@pytest.mark.parametrize("fault", ["refused", "HTTP 401"])
def test_a_run_that_was_stopped_or_left_a_task_unscored_is_resumed_once(asked, tmp_path, fault, caplog):
    down = write(tmp_path / "down", fault)
    with pytest.raises(StopRun) if "401" in fault else caplog.at_level("WARNING"):
        asked()
    down.unlink()
    assert asked() == [SECOND]
    assert "--no-reuse" in caplog.text
    assert asked() == [FIRST, SECOND]


@pytest.mark.parametrize("change", ["its file", "a watched folder", "the tasks", "--no-reuse"])
def test_but_not_after_a_change(asked, plugin, tmp_path, change):
    write(tmp_path / "down", "refused")
    (tmp_path / "skills").mkdir()
    again = partial(asked, watch=[tmp_path / "skills"])
    again()
    if change == "its file":
        write(plugin, PLUGIN.replace("Encoder", "Decoder"))
    if change == "a watched folder":
        write(tmp_path / "skills" / "rename.txt", "Backbone")
    assert FIRST in again(**{"the tasks": {"limit": 1}, "--no-reuse": {"reuse": False}}.get(change, {}))


def test_scoring_one_task_again_does_not_shrink_what_the_run_holds(asked, run):
    asked()
    assert [run(None, task_ids=[SECOND]).tasks, run(None).tasks] == [1, 2]


@pytest.mark.parametrize("narrowed", [False, True])
def test_a_folders_outputs_can_be_scored_after_another_editor_has_taken_its_run(run, out, tmp_path, caplog, narrowed):
    run("oracle", limit=2, report=False)
    for result in results_in(out):
        write(tmp_path / "made" / f"{result.task_id}.svg", (out / "tasks" / result.task_id / "output.svg").read_text())
    run(f"folder:{tmp_path / 'made'}", limit=2, report=False)
    shutil.rmtree(tmp_path / "made")
    if narrowed:
        run(None, task_ids=[result.task_id], report=False)
    run("identity", limit=2, report=False)
    (kept,) = (x for x in (out / "history").iterdir() if len(list(x.iterdir())) == 2)
    assert f"--editor folder:{out / 'history'}" in caplog.text and verified(out) == 0
    run(f"folder:{kept}", limit=2, report=False)
    assert verified(out) == 1
