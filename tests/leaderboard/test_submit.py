import io
import json
import shutil
import zipfile
from dataclasses import replace

import pytest

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.eval.records import Run, Summary, TaskResult
from scidiagedit.eval.run import evaluate
from scidiagedit.leaderboard import submit as submitting
from scidiagedit.leaderboard.archive import ArchiveReader
from scidiagedit.leaderboard.privacy import stripped
from scidiagedit.leaderboard.result import Result
from scidiagedit.leaderboard.site import build_leaderboard
from scidiagedit.leaderboard.submit import submit
from scidiagedit.leaderboard.verify import unpack, verify
from tests.support.in_process import InProcess
from tests.support.plain_tasks import plain_task, png
from tests.support.submissions import CLOSED, HALF, HALF_DONE, WHOLE, Altered, four_tasks

KEY = "sk-invented-key-for-a-test"


@pytest.fixture
def run(judged, tmp_path):
    return shutil.copytree(judged.run, tmp_path / "run")


def test_a_submission_states_the_runs_scores_and_is_the_same_each_time(judged, run):
    result, summary = Result.load(judged.submission.result), Summary.load(run / "summary.json")
    assert result.scores == pytest.approx({name: found.mean for name, found in summary.scores.items()})
    assert (result.editor.name, result.editor.by, result.scores["composite"]) == ("My editor", "My lab", 0.25)
    again = submit(run, name=" My  editor", by="My lab")
    assert again.result == run / "submission" / judged.submission.result.name
    assert again.archive.read_bytes() == judged.submission.archive.read_bytes()
    assert sorted(path.suffix for path in again.result.parent.iterdir()) == [".json", ".zip"]


def test_nothing_of_a_withheld_figure_can_be_read_without_the_dataset(judged, tmp_path):
    files = Altered.of(judged.submission).files
    sealed = {name: data for name, data in files.items() if CLOSED in name}
    assert sorted(sealed) == [f"outputs/{CLOSED}.svg.sealed", f"verdicts/{CLOSED}.json.sealed"]
    assert b"Backbone" in files[f"outputs/{HALF}.svg"]
    assert b"Backbone" not in b"".join([*sealed.values(), judged.submission.result.read_bytes()])
    assert judged.submission.sealed == 1
    opened = unpack(judged.submission.result, tmp_path / "opened", dataset=judged.dataset)
    assert sorted(path.stem for path in opened.iterdir()) == [CLOSED, HALF, WHOLE]
    assert "Backbone" in (opened / f"{CLOSED}.svg").read_text()


def test_the_archive_credits_the_figures_and_the_questions_that_it_passes_on(judged):
    credits = Altered.of(judged.submission).files["CREDITS.txt"].decode()
    assert "are by Their Lab. Licence: CC BY-NC 4.0" in credits
    assert "Source: halfer, invented sample. Licence: CC BY 4.0" in credits
    assert "@misc{invented}" in credits
    assert CLOSED not in credits


def test_no_folder_endpoint_or_error_text_is_published(judged):
    opened = Altered.of(judged.submission)
    published = b"".join(opened.files.values()).decode(errors="replace") + json.dumps(opened.result, ensure_ascii=False)
    failure = TaskResult.load(Run.open(judged.run).task("failed").result).failure
    for private in (judged.run.parent.name, judged.server.url, failure.detail):
        assert private not in published
    assert "half.svg" not in published


def test_a_key_that_is_drawn_in_an_output_stops_the_submission(tmp_path, monkeypatch, quick):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    write_dataset(four_tasks()[:1], tmp_path / "dataset")
    (tmp_path / f"{HALF}.svg").write_text(HALF_DONE.replace("frozen weights", KEY))
    evaluate(tmp_path / "dataset", f"folder:{tmp_path}", tmp_path / "run", workers=InProcess(), report=False)
    with pytest.raises(UserError, match=f"{HALF} cannot be submitted: it would publish a key") as raised:
        submit(tmp_path / "run")
    assert KEY not in str(raised.value)
    assert list((tmp_path / "run" / "submission").iterdir()) == []


def test_a_sealed_file_opens_only_whole_and_with_its_own_figures(judged):
    sealed = Altered.of(judged.submission).files[name := f"outputs/{CLOSED}.svg.sealed"]
    task = four_tasks()[-1]

    def opened(data, task=task):
        with zipfile.ZipFile(io.BytesIO(), "w") as file:
            file.writestr(name, data)
            return ArchiveReader(file).evidence(task, None).output

    assert opened(sealed) == stripped(HALF_DONE.encode(), task.input)
    for wrong in ((sealed[:-1] + bytes([sealed[-1] ^ 1]),), (sealed, replace(task, target=task.input))):
        with pytest.raises(ItemError, match="not the file that was sealed"):
            opened(*wrong)


def test_an_output_that_stripping_would_change_is_not_published_as_it_was(run, monkeypatch):
    monkeypatch.setattr(submitting, "stripped", lambda *_: png("red"))
    with pytest.raises(UserError, match="cannot be submitted: it is drawn otherwise"):
        submit(run)


def test_a_control_is_accepted_as_one(tmp_path, quick):
    write_dataset(four_tasks()[:1], tmp_path / "dataset")
    evaluate(tmp_path / "dataset", "oracle", tmp_path / "run", workers=InProcess(), report=False)
    made = submit(tmp_path / "run")
    found = verify(made.result)
    assert (found.problems, found.result.editor.control, found.result.scores["structural"]) == ([], True, 1)
    assert not [name for name in zipfile.ZipFile(made.archive).namelist() if name.startswith("verdicts/")]


def test_a_run_whose_scores_were_edited_is_refused(run):
    path = Run.open(run).task(HALF).result
    result = TaskResult.load(path)
    result.model_copy(update={"scores": result.scores | {"verified": 1}}).save(path)
    with pytest.raises(UserError, match=f"does not bear out its scores .{HALF}: verified is stated as 1"):
        submit(run)
    assert list((run / "submission").iterdir()) == []


def test_a_partial_run_a_moved_dataset_and_a_bad_link_are_named(run, tmp_path):
    with pytest.raises(UserError, match="--url"):
        submit(run, url="javascript:alert(1)")
    manifest = Run.open(run).manifest
    manifest.model_copy(update={"dataset_folder": str(tmp_path / "gone")}).save(run / "run.json")
    with pytest.raises(UserError, match="Name its folder with --dataset"):
        submit(run)
    Run.open(run).task(HALF).result.unlink()
    with pytest.raises(UserError, match="is partial: scored on 3 of 4 tasks"):
        submit(run)


def test_a_run_and_its_renamed_submission_make_one_row_with_examples(judged, tmp_path):
    site = build_leaderboard([judged.run, judged.submission.result.parent], tmp_path)
    ((row,),) = (board.rows for board in site.leaderboard.boards)
    page = (tmp_path / row.page).read_text()
    assert (row.name, row.editor.by, page.count("<article")) == ("My editor", "My lab", 3)


def test_a_raster_output_is_submitted_as_one_and_cannot_pass_for_an_svg(tmp_path, quick):
    task = plain_task(split="test")
    write_dataset([task], tmp_path / "dataset")
    (tmp_path / f"{task.task_id}.png").write_bytes(png("green"))
    evaluate(tmp_path / "dataset", f"folder:{tmp_path}", tmp_path / "run", workers=InProcess(), report=False)
    altered = Altered.of(submit(tmp_path / "run"))
    assert altered.files[f"outputs/{task.task_id}.png"] == png("green")
    assert altered.task(task.task_id).pop("raster") is True
    assert "raster is wrongly stated" in verify(altered.save(tmp_path)).problems[0]
