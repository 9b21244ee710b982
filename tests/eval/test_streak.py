"""A run of like failures stops early, and spares no editor a zero."""

from dataclasses import replace
from functools import partial

import pytest

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.editors.base import failed
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval.records import Run, Summary
from scidiagedit.eval.run import evaluate
from scidiagedit.eval.streak import LIKE_FAILURES, Streak, crash
from scidiagedit.leaderboard.submit import submit
from tests.support.editing import write
from tests.support.model_server import ModelServer, error
from tests.support.runs import three_tasks

TASKS = LIKE_FAILURES + 3
PLUGIN = """
    from pathlib import Path

    def edit(request):
        fault = Path(__file__).with_name("fault.txt").read_text()
        with Path(__file__).with_name("calls.log").open("a") as log:
            print(request.task_id, file=log)
        if fault and request.task_id != "task-0":
            raise RuntimeError(f"{fault} for {request.task_id}")
        return request.svg
"""


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    write_dataset((replace(three_tasks()[0], task_id=f"task-{number}") for number in range(TASKS)), folder)
    return folder


@pytest.fixture
def again(many, out, workers, tmp_path):
    editor = EditorSettings.of(str(write(tmp_path / "plugin.py", PLUGIN)))
    return partial(evaluate, many, out=out, workers=workers, concurrency=1, editor=editor)


@pytest.mark.parametrize("fault", ["HTTP 503", "the gateway sulks"])
def test_an_outage_stops_the_run_with_its_cause_and_leaves_no_zero(again, out, tmp_path, fault):
    write(tmp_path / "fault.txt", fault)
    with pytest.raises(StopRun, match=f"in a row failed alike.*{fault}"):
        again()
    stopped = Summary.load(out / "summary.json")
    assert (stopped.failed, stopped.unscored) == (0, TASKS - 1)
    assert len((tmp_path / "calls.log").read_text().split()) == 1 + LIKE_FAILURES
    assert again(editor=None).unscored == TASKS - 1
    with pytest.raises(UserError, match="is partial"):
        submit(out)
    write(tmp_path / "fault.txt", "")
    summary = again()
    assert (summary.failed, summary.partial) == (0, None)
    assert (tmp_path / "calls.log").read_text().split().count("task-0") == 1


def test_an_editor_that_does_crash_on_those_tasks_gets_a_whole_run_only_with_its_zeros(again, out, tmp_path):
    write(tmp_path / "fault.txt", "too hard")
    for _ in range(2):
        with pytest.raises(StopRun, match="--keep-going"):
            again()
    assert "Traceback" in (out / "report.html").read_text()
    summary = again(keep_going=True)
    assert (summary.failures, summary.partial) == ({"raised": TASKS - 1}, None)
    assert summary.scores["preserved"].mean == 1 / TASKS


def stops(failures):
    streak = Streak()
    for position, category, detail in failures:
        if noted := crash(f"task-{position}", failed(category, detail), "edit"):
            streak.note(position, noted)
    return streak.stop is not None


def test_a_streak_is_of_neighbouring_tasks_that_crash_alike_in_whatever_order_they_end():
    row = range(LIKE_FAILURES)
    assert stops((at, "raised", f"KeyError: '{'x' * at}' in req_a{at}") for at in sorted(row, key=lambda at: at % 2))
    assert not stops((2 * at, "raised", "KeyError") for at in row)
    assert not stops((at, "raised", "KeyError" if at else "TypeError") for at in row)
    assert not stops((at, "no_output", "the editor returned None") for at in row)


ONLINE = """
    import urllib.request

    def edit(request, url):
        try:
            urllib.request.urlopen(urllib.request.Request(url, b"{}", {"Content-Type": "application/json"}))
        except OSError:
            return None
        return request.svg
"""


@pytest.fixture
def online(again, tmp_path):
    with ModelServer() as server:
        editor = EditorSettings.of(str(write(tmp_path / "online.py", ONLINE)), options={"url": server.url})
        yield server, partial(again, editor=editor)


def test_a_short_outage_that_a_plugin_swallows_leaves_no_zero(online):
    server, run = online
    server.first = [error(503, "Down")]
    summary = run(limit=2)
    assert (summary.failed, summary.unscored) == (0, 1)
    server.first = [error(503, "Down")]
    assert (run(limit=2, keep_going=True).failures, server.calls) == ({"no_output": 1}, 3)


def test_a_plugin_that_is_online_and_gives_up_on_task_after_task_stops_the_run(online, out):
    server, run = online
    server.answer = error(418, "The gateway sulks")
    with pytest.raises(StopRun, match="returned None"):
        run()
    assert all(result.unscored for result in Run.open(out).results())
