"""Scores, failures and stored results, with no model."""

import errno
import json
import pickle
import shutil
import sys
from dataclasses import replace

import pytest

from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.core.errors import ItemError, StopRun, UserError
from scidiagedit.core.files import locked
from scidiagedit.editors.agent.skill import ORIGIN, Origin
from scidiagedit.editors.controls import Identity, request_for
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval import edits, plan, scoring
from scidiagedit.eval.inputs import export_inputs
from scidiagedit.eval.records import Run
from scidiagedit.eval.run import evaluate
from scidiagedit.eval.selection import named_tasks
from tests.support.command import scidiagedit
from tests.support.editing import write
from tests.support.plain_tasks import reworded
from tests.support.runs import TASK_IDS, results_in, three_tasks

FIRST, SECOND, THIRD = TASK_IDS


def means(summary):
    return {name: score.mean for name, score in summary.scores.items()}


def outputs(folder, **figures):
    for number, task in enumerate(three_tasks()):
        write(folder / f"{task.task_id}.svg", figures.get(f"task{number + 1}", task.target.svg))
    return f"folder:{folder}"


def test_the_oracle_scores_one_and_the_identity_nothing(run, out):
    assert means(run("oracle")) == {"verified": 1, "preserved": 1, "structural": 1, "solved": 1, "editable": 1}
    assert means(run("identity")) == {"verified": 0, "preserved": 1, "structural": 0, "solved": 0, "editable": 1}
    stored = json.loads((out / "summary.json").read_text())
    assert (stored["tasks"], stored["failed"], stored["unjudged"], stored["partial"]) == (3, 0, 0, None)
    assert (
        stored["scores"]["preserved"].items() >= {"mean": 1, "low": pytest.approx(0.025 ** (1 / 3)), "high": 1}.items()
    )


def test_a_request_holds_nothing_of_the_target_the_claims_or_the_checks():
    task = reworded(three_tasks()[0], "Improve it.")
    sent = pickle.dumps(request_for(task, Identity()))
    assert task.input_image in sent
    assert task.target_image not in sent
    assert not any(word in sent for word in (b"Backbone", b"Claim", b"Check", b"Question"))


def test_a_missing_or_broken_output_scores_nothing_and_stays_in_the_denominator(run, tmp_path):
    editor = outputs(tmp_path / "made", task2="<svg><g>")
    (tmp_path / "made" / f"{THIRD}.svg").unlink()
    summary = run(editor)
    assert (summary.failures, summary.partial) == ({"no_output": 1, "unreadable": 1}, None)
    assert means(summary) == pytest.approx(
        dict.fromkeys(("verified", "preserved", "structural", "solved", "editable"), 1 / 3)
    )


def test_an_output_past_a_limit_is_the_editors_failure_but_a_task_past_one_is_not(monkeypatch):
    task, real = three_tasks()[0], scoring.score_output

    def refusing(word):
        def score(task, figure):
            if word in figure.svg:
                raise ItemError("too many words")
            return real(task, figure)

        return score

    monkeypatch.setattr(scoring, "score_output", refusing("Backbone"))
    checked = scoring.check_output(task, task.target.svg.encode())
    assert (checked.failure.category, set(checked.scores.values())) == ("unreadable", {0})
    monkeypatch.setattr(scoring, "score_output", refusing("Decoder"))
    with pytest.raises(ItemError):
        scoring.check_output(task, task.target.svg.encode())


def test_a_raster_output_is_scored_but_is_not_editable(run, tmp_path):
    (tmp_path / f"{FIRST}.png").write_bytes(three_tasks()[0].target_image)
    scores = means(run(f"folder:{tmp_path}", limit=1))
    assert (scores["verified"], scores["editable"]) == (1, 0)
    assert scores["preserved"] > 0.9


def test_a_changed_output_file_is_scored_afresh_even_with_no_editor_named(run, tmp_path):
    editor = EditorSettings.of(outputs(tmp_path / "made"), name="Mine")
    assert means(run(editor, limit=1))["verified"] == 1
    outputs(tmp_path / "made", task1=three_tasks()[0].input.svg)
    again = run(None)
    assert (again.editor, again.tasks, means(again)["verified"]) == ("Mine", 1, 0)
    shutil.rmtree(tmp_path / "made")
    assert run(None) == again


def test_a_changed_instruction_is_edited_again_and_a_changed_scorer_checks_again(out, workers, tmp_path, monkeypatch):
    log, task = tmp_path / "calls.log", three_tasks()[0]
    editor = f"cmd:cat instruction.txt >> {log}; cp input.svg output.svg"
    for instruction in ("One.", "One.", "Two."):
        write_dataset([reworded(task, instruction)], tmp_path / "data")
        evaluate(tmp_path / "data", editor, out, workers=workers, reuse=True)
    assert log.read_text().split() == ["One.", "Two."]
    checks = Run.open(out).task(FIRST).checks
    before = checks.read_text()
    monkeypatch.setattr(plan, "checks_id", lambda: "another OCR model")
    evaluate(tmp_path / "data", None, out, workers=workers)
    assert checks.read_text() != before
    assert Run.open(out).manifest.conditions()["checks"] == "another OCR model"


@pytest.mark.parametrize("fault", ["exit 1", "echo nonsense > output.svg; exit"])
def test_a_failure_is_kept_until_a_retry_is_asked_for(run, tmp_path, fault):
    editor = f"cmd:if grep -q Backbone instruction.txt && (cd / && mkdir {str(tmp_path)[1:]}/once); then {fault}; fi; "
    editor += "cp input.svg output.svg"
    again = ({}, {"reuse": True}, {"retry_failed": True})
    assert [run(editor, limit=2, **settings).failed for settings in again] == [1, 1, 0]


def test_an_outage_leaves_a_task_unscored_and_the_run_partial(run, out):
    summary = run("cmd:grep -q Backbone instruction.txt && exit 75; cp input.svg output.svg", limit=2)
    assert (summary.failed, summary.unscored, summary.scores["preserved"].tasks) == (0, 1, 1)
    assert "1 of 2 tasks are not scored" in summary.partial
    with pytest.raises(StopRun, match=r"no task could be scored.*127"):
        run("cmd:no-such-program", limit=1)
    assert not (out / "summary.json").exists()


def test_a_damaged_stored_output_is_made_again(run, out):
    editor = "cmd:sed s/Encoder/Backbone/ input.svg > output.svg"
    first = run(editor, limit=1)
    Run.open(out).output(results_in(out)[0]).write_text(three_tasks()[0].target.svg)
    assert means(run(editor, limit=1, reuse=True)) == means(first)


def test_a_full_disk_stops_the_run_and_is_nobodys_score(run, out, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
        patched.setattr(edits, "write_atomic", full)
        run("oracle", limit=1)
    assert results_in(out) == [] and not (out / "summary.json").exists()
    assert means(run("oracle", limit=1))["structural"] == 1


def test_chosen_tasks_make_a_partial_run(run, out):
    summary = run("identity", task_ids=[THIRD, FIRST], report=False)
    assert [result.task_id for result in results_in(out)] == [FIRST, THIRD]
    assert summary.partial == "it covers 2 of the split's 3 tasks"
    assert not (out / "report.html").exists()
    with pytest.raises(UserError, match="has no task other"):
        run("identity", task_ids=["other"])


@pytest.mark.parametrize(
    "listing",
    [
        f"{THIRD}\n{FIRST}\n{THIRD}",
        f"\ufeffHard ones\r\n\r\n{FIRST}  # the worst\r\n {THIRD} \r\n",
        f"editor;Task ID;solved\nmine;{FIRST};0\nmine;{THIRD};0\n",
        f'task_id\n"{FIRST}"\n"{THIRD}"\n',
    ],
)
def test_tasks_are_named_in_a_list_or_a_table(dataset, tmp_path, listing):
    file = write(tmp_path / "tasks.csv", listing)
    assert set(named_tasks(Dataset.open(dataset), "all", [str(file)])) == {FIRST, THIRD}


def test_a_mistyped_task_is_named_even_at_the_top_of_a_list(run, tmp_path):
    file = write(tmp_path / "tasks.txt", f"x{SECOND}\n{FIRST}")
    with pytest.raises(UserError, match=rf"line 1: .* has no task x{SECOND}. Did you mean {SECOND}"):
        run("identity", task_ids=[str(file)])
    with pytest.raises(UserError, match="no task is chosen"):
        run("identity", task_ids=[str(write(file, "\n"))])


def test_a_named_task_is_found_in_its_own_split(out, workers, tmp_path):
    write_dataset([replace(three_tasks()[0], split="train"), three_tasks()[1]], tmp_path / "data")
    assert evaluate(tmp_path / "data", "identity", out, task_ids=[FIRST], workers=workers).dataset.split == "train"
    with pytest.raises(UserError, match=r"the test split of .* has no task"):
        evaluate(tmp_path / "data", "identity", out, task_ids=[f"{FIRST}, {SECOND}"], split="test")


def test_an_editor_is_not_scored_on_papers_that_it_learned_from(run, out, monkeypatch):
    monkeypatch.setattr(Identity, "evolved_on", frozenset({SECOND[:10], "another"}))
    with pytest.raises(UserError, match=rf"evolved on 1 of .*{SECOND[:10]}"):
        run("identity")
    assert not out.exists()
    assert run("identity", limit=1).tasks == 1


def test_nor_is_a_command_or_a_plugin_that_is_given_an_evolved_skill(run, tmp_path):
    Origin(papers=(FIRST[:10],), model="scripted", dataset="sample").save(tmp_path / "skill" / ORIGIN)
    with pytest.raises(UserError, match="evolved on 1 of"):
        run(f"cmd:cp -r {tmp_path}/skill .")
    plugin = write(tmp_path / "plugin.py", "def edit(request, skill): pass")
    with pytest.raises(UserError, match="evolved on 1 of"):
        run(EditorSettings.of(str(plugin), options={"skill": str(tmp_path / "skill")}))


def test_keys_reach_no_file_of_a_run(run, out, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-from-the-environment")
    editor = "cmd:echo $MY_API_KEY --token sk-on-the-command-line; exit 3"
    assert run(editor, limit=1).failed == 1
    stored = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert b"*** --token ***" in stored
    assert b"sk-from" not in stored and b"sk-on" not in stored


def test_a_key_is_not_repeated_when_it_stops_a_run(run, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-from-the-environment")
    code = """
        import os

        class Refused(Exception):
            status_code = 401

        def edit(request):
            raise Refused(os.environ["MY_API_KEY"])
    """
    with pytest.raises(StopRun, match=r"Refused.*: \*\*\*"):
        run(str(write(tmp_path / "plugin.py", code)))


def test_mistakes_in_use_are_named_and_nothing_is_replaced(run, out, dataset):
    with pytest.raises(UserError, match="name an editor"):
        run(None)
    with pytest.raises(UserError, match=r"train split .* has no tasks \(test has 3\)"):
        run("identity", split=" Train")
    notes = write(out / "tasks" / "notes.txt", "mine")
    with pytest.raises(UserError, match="is not a run"):
        run("identity")
    assert notes.read_text() == "mine"
    write(out / "run.json", '{"format_version": 99}')
    with pytest.raises(UserError, match="format version 99"):
        run("identity")


def test_a_dataset_that_another_renderer_drew_is_refused(run, out, monkeypatch):
    monkeypatch.setattr("scidiagedit.benchmark.dataset.renderer_id", lambda: "another")
    with pytest.raises(UserError, match="another renderer"):
        run("oracle")
    assert not out.exists()


def test_a_second_command_on_one_folder_is_refused(run, out, dataset):
    summary = run("identity", limit=1)
    with locked(out):
        done = scidiagedit("eval", dataset, "--editor", "oracle", "--out", out, check=False)
    assert done.returncode == 1 and "another command is writing" in done.stderr
    assert type(summary).load(out / "summary.json") == summary


def test_a_task_with_no_checks_has_no_score_that_needs_them(out, workers, tmp_path):
    task = three_tasks()[0]
    bare = replace(task, annotation=task.annotation.model_copy(update={"checks": (), "landmarks": None}))
    write_dataset([bare], tmp_path / "data")
    assert means(evaluate(tmp_path / "data", "cmd:exit 1", out, workers=workers)) == {"editable": 0}


def test_exported_inputs_come_back_as_a_folder_and_edits_to_them_are_kept(run, dataset, tmp_path, caplog):
    assert export_inputs(dataset, tmp_path / "in") == 3
    assert "Backbone" in (tmp_path / "in" / "instructions" / f"{FIRST}.txt").read_text()
    figure = tmp_path / "in" / "svg" / f"{FIRST}.svg"
    assert "Backbone" not in figure.read_text()
    figure.write_text(figure.read_text().replace("Encoder", "Backbone"))
    export_inputs(dataset, tmp_path / "in")
    assert "left 1 files as they are" in caplog.text
    assert means(run(f"folder:{figure.parent}"))["verified"] == pytest.approx(0.5 / 3)


STAND_IN = """
    class UniPerceptRewardInferencer:
        def __init__(self, model_path, device):
            print("loading")

        def reward(self, paths):
            print("asked", file=open(__file__ + ".log", "a"))
            return [{"iaa": 40.0, "iqa": 1.0, "ista": 60.0} if open(path, "rb").read(1) else None for path in paths]
"""


def test_a_scorer_adds_unranked_scores_afresh_unless_told_to_reuse_them(run, tmp_path, monkeypatch, pytestconfig):
    write(tmp_path / "stand-in" / "unipercept_reward.py", STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "stand-in"))
    scorer = f"{sys.executable} '{pytestconfig.rootpath}/eval/unipercept/score.py'"
    editor = outputs(tmp_path / "made", task2=" ")
    for reuse in (None, True, None):
        summary = run(editor, limit=2, scorer=scorer, reuse=reuse)
        assert {name: score.mean for name, score in summary.extra.items()} == {"iaa": 20, "ista": 30}
    assert "iaa" not in summary.scores
    assert (tmp_path / "stand-in" / "unipercept_reward.py.log").read_text() == "asked\n" * 2


@pytest.mark.parametrize(
    ("scorer", "message"),
    [
        ("false", "ended with status 1 after 0 of 1"),
        ("echo loading", "printed 'loading'"),
        ("""echo '{"iaa": 101}'""", "scores from 0 to 100"),
        ("""echo '{"verified": 1}'""", "cannot call a score verified"),
    ],
)
def test_a_scorer_that_goes_wrong_costs_no_other_score(run, out, scorer, message):
    with pytest.raises(UserError, match=message):
        run("oracle", limit=1, scorer=scorer)
    assert json.loads((out / "summary.json").read_text())["scores"]["verified"]["mean"] == 1
