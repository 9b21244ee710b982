"""`score`, and the Inspect example that is built on it."""

from dataclasses import asdict, replace
from importlib import import_module

import pytest

import scidiagedit as sde
from tests.support.diagrams import diagram, node
from tests.support.editing import write
from tests.support.manual import ROOT
from tests.support.plain_tasks import png
from tests.support.runs import TASK_IDS, results_in, three_tasks

EXAMPLE = ROOT / "eval" / "inspect_task"


def replies():
    """To the three tasks: right, half right, and no figure."""
    half = diagram(encoder=node("Embedder", 100, 120))
    return dict(zip(TASK_IDS, [f"```svg\n{three_tasks()[0].target.svg}\n```\nDone.", half.svg, "No."], strict=True))


def test_it_gives_what_a_run_gives_and_writes_nothing(run, out, tmp_path, monkeypatch):
    for task_id, reply in replies().items():
        write(tmp_path / "made" / f"{task_id}.svg", reply)
    run(f"folder:{tmp_path}/made")
    (empty := tmp_path / "empty").mkdir()
    monkeypatch.chdir(empty)
    scores = [sde.score(task, replies()[task.task_id]) for task in three_tasks()]
    assert [score.structural for score in scores] == [1, 0.5, 0] and not list(empty.iterdir())
    for score, result in zip(scores, results_in(out), strict=True):
        assert asdict(score).items() >= {**result.scores, "failure": result.failure}.items()
    (finding,) = scores[1].findings
    assert finding.kind == "Not removed" and "frozen weights" in finding.expected and finding.found in str(finding)


def test_it_takes_whatever_a_plugin_may_return():
    task = three_tasks()[0]
    assert sde.score(task, sde.Edit(task.target, cost=1)).solved == 1
    nothing = sde.score(task, None)
    assert (nothing.solved, nothing.preserved, nothing.failure.category) == (0, 0, "no_output")


def test_a_task_that_another_renderer_drew_is_refused():
    task = three_tasks()[0]
    with pytest.raises(sde.UserError, match="another renderer"):
        sde.score(replace(task, input_image=png("white")), task.target)
    with pytest.raises(ValueError, match="task is a str"):
        sde.score(task.input.svg, task)


def test_the_inspect_examples_prompts_and_grades(dataset, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    items = import_module("scidiagedit_items")
    right, half, none = items.scorable_tasks(dataset, "test").values()
    assert right.input.svg in items.prompt(right) and right.annotation.instruction in items.prompt(right)
    grades = [items.grade(task, replies()[task.task_id]) for task in (right, half, none)]
    assert [scores["structural"] for scores, _ in grades] == [1, 0.5, 0]
    assert not grades[0][1] and "frozen weights" in grades[1][1] and "not well-formed" in grades[2][1]


def test_the_inspect_example_runs_in_inspect(dataset, tmp_path, monkeypatch):
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def scripted(messages, *_):
        task = next(task for task in three_tasks() if task.annotation.instruction in messages[-1].text)
        output = ModelOutput.from_content("scripted", replies()[task.task_id])
        return output.model_copy(update={"usage": ModelUsage()})

    monkeypatch.chdir(EXAMPLE)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    model = get_model("mockllm/model", custom_outputs=scripted)
    (log,) = inspect_ai.eval("task.py", model=model, task_args={"dataset": str(dataset)}, log_dir=str(tmp_path))
    means = {score.name: score.metrics["mean"].value for score in log.results.scores}
    assert (means["solved"], means["structural"]) == pytest.approx((1 / 3, 0.5))
