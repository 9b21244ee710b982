"""Files that release 0.1 made of invented figures. tools/make_release_0_1_files.py writes the archive."""

import json
import tarfile
import zipfile
from pathlib import Path

import pytest

import scidiagedit as sde
from scidiagedit.annotation import upgrade
from scidiagedit.annotation.annotate import annotate
from scidiagedit.annotation.curate.review import Review
from scidiagedit.annotation.export import export
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.push import push
from scidiagedit.benchmark.rows import content_hash, task_digest
from scidiagedit.benchmark.splits import split_of
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.parallel import Workers
from scidiagedit.eval.records import Run, Summary
from scidiagedit.eval.run import evaluate
from scidiagedit.leaderboard.archive import reading
from scidiagedit.leaderboard.result import Result
from tests.support.hub import hub  # noqa: F401
from tests.support.in_process import InProcess, command  # noqa: F401
from tests.support.judges import fair
from tests.support.model_server import ModelServer

# ruff: noqa: F811
IDS = ["closed", "curated", "plain"]
CURATED = "Please call the “Encoder” block “Tokenizer”."
UPGRADE = "scidiagedit import dataset --out NEW"


@pytest.fixture(autouse=True)
def in_the_old_files(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("release-0.1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Workers, "call", InProcess.call)


def kept(task):
    """What an upgrade must not change, of a task or a listing."""
    annotation = task.annotation
    questions = [question.model_dump(exclude={"claim"}) for question in annotation.checklist]
    return task.task_id, task.split, annotation.instruction, annotation.instruction_by, questions, task.provenance


def submission():
    return next(Path("submission").glob("*.json"))


@pytest.mark.parametrize("name", ["dataset", "public", "imported"])
def test_a_dataset_has_the_digests_and_the_hash_that_it_had(name):
    old = Dataset.open(name)
    digests = {task.task_id: task_digest(task) for task in old.tasks()}
    assert digests.items() <= {listing.task_id: listing.digest for listing in old.listings()}.items()
    assert content_hash(digests.values()) == old.info.content_hash
    assert write_dataset(old.tasks(), Path("copy")).content_hash == old.info.content_hash
    assert sorted(map(task_digest, Dataset.open("copy").tasks())) == sorted(digests.values())


def test_a_work_folder_is_reviewed_and_once_annotated_again_is_exported_with_its_decisions():
    work = Work(Path("work"))
    assert [work.draft(task_id).annotation.instruction_by for task_id in work.task_ids()] == ["diff"] * 3
    assert [each["text"] for each in Review(work.folder).item("curated").fields()["wording"]["sentences"]] == [CURATED]
    with pytest.raises(UserError, match="Run `scidiagedit annotate` again"):
        export(work.folder, Path("new"), jobs=1)
    annotate(work.folder, jobs=1)
    export(work.folder, Path("new"), jobs=1)
    instructions = {task.task_id: task.annotation.instruction for task in Dataset.open("new").tasks()}
    assert (sorted(instructions), instructions["curated"]) == (IDS, CURATED)


def test_a_run_and_its_submission_open_whole():
    run, result = Run.open(Path("run")), Result.load(submission())
    summary = Summary.load(run.folder / "summary.json")
    assert [each.task_id for each in run.results()] == IDS
    assert summary.scores["structural"].mean == result.scores["structural"] == pytest.approx(2 / 3)
    evidence = {task.task_id: task.evidence for task in result.tasks}
    with reading(submission().with_suffix(".zip")) as files:
        assert files.backs(result.checksum)
        for task in Dataset.open("dataset").tasks():
            assert files.evidence(task, evidence[task.task_id]).digest(task.task_id) == evidence[task.task_id]
    with pytest.raises(UserError, match=r"Verify it with scidiagedit 0\.1"):
        sde.verify(submission(), dataset="dataset")


def test_a_sealed_archive_is_unpacked_to_be_scored_again_and_ranked_only_then(command):
    assert "outputs/closed.svg.sealed" in zipfile.ZipFile(submission().with_suffix(".zip")).namelist()
    done = command("verify", submission(), "--dataset", "dataset", "--outputs", "outputs", check=False)
    (outputs,) = Path("outputs").iterdir()
    assert (done.returncode, sorted(path.stem for path in outputs.iterdir())) == (1, IDS)
    (board,) = sde.build_leaderboard(submission(), "site", dataset="dataset").leaderboard.boards
    assert board.rows[0].why_unranked == "not verified, as another release scored it"
    sde.import_dataset("dataset", "new", jobs=1)
    again = evaluate("new", f"folder:{outputs}", "again", split="all", jobs=1, report=False)
    assert again.scores["solved"].mean == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "line",
    [
        "eval dataset --editor identity --out new",
        "eval dataset --editor identity --out new --dry-run",
        "eval dataset --out run",
        "evolve dataset --model scripted --out new",
        "calibrate dataset --judge scripted",
    ],
)
def test_whatever_scores_stops_at_old_checks_and_gives_the_step(line, command, monkeypatch):
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        done = command(*line.split(), check=False)
    assert (done.returncode, server.calls) == (1, 0) and UPGRADE in done.stderr
    assert not Path("new").exists() and Path("run/summary.json").exists()


def test_a_dataset_with_no_checks_is_judged_and_copied_as_it_is():
    old = Dataset.open("imported")
    with ModelServer(fair(list(old.tasks()))) as server:
        summary = evaluate("imported", "oracle", "new", judge=server.model(), jobs=1)
    assert (summary.partial, summary.scores["composite"].tasks, "solved" in summary.scores) == (None, 1, False)
    copy = sde.import_dataset("imported", "copy", jobs=1).info
    assert (copy.content_hash, copy.history) == (old.info.content_hash, old.info.history)


def test_an_upgraded_dataset_keeps_its_tasks_and_is_scored_again(command):
    old = Dataset.open("dataset")
    history = old.info.history.model_copy(update={"credit": "D. Sample"})
    old.info.model_copy(update={"history": history}).save(Path("dataset/benchmark.json"))
    assert "3  Tasks upgraded" in command("import", "dataset", "--out", "new", "--jobs", 1).stdout
    new = Dataset.open("new")
    assert list(map(kept, new.tasks())) == list(map(kept, old.tasks()))
    assert [(task.input, task.target) for task in new.tasks()] == [(task.input, task.target) for task in old.tasks()]
    assert (new.info.name, new.info.origin, new.info.format_version) == ("sample", "invented", 2)
    assert (new.info.history.credit, new.info.history.annotation_licence) == ("D. Sample", "CC0")
    for editor, solved in (("oracle", 1), ("identity", 0)):
        score = evaluate("new", editor, editor, split="all", jobs=1).scores["solved"]
        assert (score.mean, score.tasks) == (solved, 3)


def test_a_runs_outputs_are_scored_again_and_old_and_new_scores_share_no_table():
    sde.import_dataset("dataset", "new", jobs=1)
    (old,) = sde.build_leaderboard(["run", submission()], "site").leaderboard.boards
    assert (old.ranked_by, [row.status for row in old.rows]) == ("structural", ["ranked"])

    assert sde.evaluate("new", None, "run", jobs=1).scores["solved"].mean == pytest.approx(2 / 3)
    boards = sde.build_leaderboard(["run", submission()], "site").leaderboard.boards
    assert sorted((board.ranked_by, len(board.rows)) for board in boards) == [("solved", 1), ("structural", 1)]


def test_a_task_that_cannot_be_checked_keeps_all_else_and_is_counted(monkeypatch, caplog):
    real = upgrade.recheck

    def recheck(pair, old):
        if pair.task_id == "curated":
            raise ItemError("too dense")
        return real(pair, old)

    monkeypatch.setattr(upgrade, "recheck", recheck)
    new = sde.import_dataset("dataset", "new", jobs=1)
    was, now = ({task.task_id: task for task in each.tasks()}["curated"] for each in (Dataset.open("dataset"), new))
    assert now.annotation == was.annotation.model_copy(update={"checks": (), "landmarks": None})
    assert (new.info.total, new.info.with_checks, new.info.history.notes[upgrade.FAILED]) == (3, 2, 1)
    assert "curated is kept without checks" in caplog.text
    summary = evaluate("new", "oracle", "oracle", split="all", jobs=1)
    assert (summary.partial, summary.scores["solved"].tasks) == (None, 2)


def test_withheld_tasks_stay_listed_and_every_way_to_the_whole_gives_one_hash(command):
    old, new = Dataset.open("public"), sde.import_dataset("public", "new", jobs=1)
    assert (new.info.total, new.info.withheld, new.info.complete_hash) == (2, 1, None)
    assert list(map(kept, new.listings())) == list(map(kept, old.listings()))
    assert next(new.listings()) == next(old.listings())
    assert "1 more whose figures are withheld.**\n" in Path("new/README.md").read_text()

    whole = sde.import_dataset("dataset", "whole", jobs=1).info.content_hash
    for name in ("public", "new"):
        assert "Upgraded" in command("rebuild", name, "--from", "papers", "--out", f"{name}.work", "--jobs", 1).stdout
        assert Dataset.open(f"{name}.work/dataset").info.content_hash == whole


def test_an_upgrade_can_split_anew():
    new = sde.import_dataset("public", "new", resplit=True, jobs=1)
    assert {each.task_id: each.split for each in new.listings()} == {name: split_of(name) for name in IDS}


def test_a_dataset_that_is_pushed_stays_in_its_format(hub):
    pushed = push(Path("dataset"), "lab/figures").info
    assert pushed.content_hash == Dataset.open("public").info.content_hash
    files = hub.repos["lab/figures"].files
    assert json.loads(files["benchmark.json"])["format_version"] == 1
    assert files["annotations.jsonl"] == Path("public/annotations.jsonl").read_bytes()


def test_a_run_is_scored_again_before_it_is_submitted_and_keeps_its_outputs_under_a_new_editor():
    with pytest.raises(UserError, match="Score it again first"):
        sde.submit("run", dataset="dataset")
    sde.import_dataset("dataset", "new", jobs=1)
    evaluate("new", "identity", "run", split="all", jobs=1, report=False)
    again = evaluate("new", "folder:run/history/0", "again", split="all", jobs=1, report=False)
    assert again.scores["solved"].mean == pytest.approx(2 / 3)
