"""Runs as tables, and two of them compared."""

import math
import shutil

import pytest

import scidiagedit as sde
from scidiagedit.eval.records import Run
from scidiagedit.eval.run import evaluate
from tests.support.editing import write
from tests.support.in_process import command  # noqa: F401
from tests.support.runs import TASK_IDS, three_tasks

FIRST, SECOND, THIRD = TASK_IDS


@pytest.fixture(scope="module")
def runs(dataset, workers, tmp_path_factory):
    """Each solves the third task and one other. `ours` has no output for the second."""
    folder, (one, two, three) = tmp_path_factory.mktemp("runs"), three_tasks()
    outputs = {"ours": (one.target, None, three.target), "theirs": (one.input, two.target, three.target)}
    for name, figures in outputs.items():
        for task_id, figure in zip(TASK_IDS, figures, strict=True):
            write(folder / "made" / name / f"{task_id}.svg", figure.svg if figure else "")
        evaluate(dataset, f"folder:{folder}/made/{name}", folder / name, workers=workers)
    return folder / "ours", folder / "theirs"


def test_a_run_is_a_table_with_a_row_for_every_task(runs, tmp_path):
    copy = shutil.copytree(runs[0], tmp_path / "copy")
    Run.open(copy).task(THIRD).result.unlink()
    solved, failed, unreached = sde.run_table(copy).to_dict("records")
    assert (solved["task_id"], solved["solved"], solved["findings"], solved["editor"]) == (FIRST, 1, (), "ours")
    assert (failed["solved"], failed["failure"]) == (0, "no_output") and math.isnan(failed["composite"])
    assert math.isnan(unreached["solved"]) and unreached["unscored"]


def test_a_leaderboard_is_a_table_with_a_row_for_every_editor(runs, tmp_path):
    table = sde.build_leaderboard(runs, tmp_path).table.set_index("editor")
    assert table["solved"].to_dict() == pytest.approx({"ours": 2 / 3, "theirs": 2 / 3})
    assert table["failed"].to_dict() == {"ours": 1, "theirs": 0}


def test_a_comparison_shows_where_each_wins_and_why(runs, command):  # noqa: F811
    comparison = sde.compare(*runs)
    assert comparison.table.set_index("task_id")["winner"].to_dict() == {FIRST: "first", THIRD: "tie", SECOND: "second"}
    assert (comparison.score, comparison.difference.mean, comparison.left_out) == ("solved", 0, ())
    head, first, second = command("compare", *runs).stdout.split(" wins 1 task:")
    assert "too few papers" in head
    assert FIRST in first and "Backbone" in first
    assert SECOND in second and "no_output" in second
    assert sde.compare(*runs, score="preserved").table["winner"].tolist() == ["tie", "tie", "second"]


def test_a_task_that_one_run_lacks_is_left_out_by_name(runs, tmp_path):
    copy = shutil.copytree(runs[0], tmp_path / "copy")
    Run.open(copy).task(SECOND).result.unlink()
    assert sde.compare(copy, runs[1]).left_out == (SECOND,)
    assert SECOND in str(sde.compare(copy, runs[1]))


def test_scores_that_mean_different_things_are_not_compared(runs, tmp_path):
    Run.open(runs[0]).manifest.model_copy(update={"checks_version": "other"}).save(tmp_path / "run.json")
    with pytest.raises(sde.UserError, match="differ in their checks"):
        sde.compare(tmp_path, runs[1])
    with pytest.raises(sde.UserError, match="no task has a composite score"):
        sde.compare(*runs, score="composite")
    with pytest.raises(sde.UserError, match="Did you mean solved"):
        sde.compare(*runs, score="solve")
