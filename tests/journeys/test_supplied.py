"""A supplied picture's way from a draft to a submission, and where it must not go."""

import base64
import zipfile
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import scidiagedit as sde
from scidiagedit.annotation import annotate as annotating
from scidiagedit.annotation.curate.review import Review
from scidiagedit.annotation.curate.views import view
from scidiagedit.annotation.draft import Drafted
from scidiagedit.annotation.export import export
from scidiagedit.annotation.join import join
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.info import History
from scidiagedit.benchmark.licences import may_publish
from scidiagedit.benchmark.rows import task_digest
from scidiagedit.benchmark.task import Claim, Pair
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.pages import data_uri
from scidiagedit.core.parallel import Workers
from scidiagedit.eval.inputs import export_inputs
from scidiagedit.eval.run import evaluate
from scidiagedit.svg.figure import Figure
from tests.support.in_process import InProcess
from tests.support.model_server import ModelServer
from tests.support.plain_tasks import ARXIV_ONLY, png
from tests.support.supplied import NAME, PICTURE, placed, supplied_task

SECRET = png("#123456", (31, 17))
OPEN, CLOSED = TASKS = supplied_task(1), supplied_task(2, SECRET, new_licence=ARXIV_ONLY)
LEFTOVER = Claim(id="x1", type="other", sentence="A new <b>shape</b>.", kind="insert")


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(Workers, "call", InProcess.call)


@pytest.fixture
def work(tmp_path, monkeypatch):
    """Annotated by a stand-in, which supplies each task's picture."""
    by_id = {task.task_id: task for task in TASKS}

    def draft(pair):
        task = by_id[pair.task_id]
        annotation = task.annotation.model_copy(update={"tier": "local"})
        return Drafted(annotation, None, {}, {NAME: task.input.panels[NAME]}, (LEFTOVER,))

    monkeypatch.setattr(annotating, "draft", draft)
    work = Work(tmp_path / "work")
    for task in TASKS:
        work.save_pair(Pair(task.task_id, task.input, task.target, task.provenance))
    work.ledger.touch()
    annotating.annotate(work.folder, jobs=1)
    return work


@pytest.fixture
def dataset(work, tmp_path):
    export(work.folder, tmp_path / "dataset", jobs=1)
    return Dataset.open(tmp_path / "dataset")


def holds(data, picture):
    return picture in data or base64.b64encode(picture) in data


def test_the_draft_keeps_it_and_the_review_page_shows_it(work):
    draft = work.draft(OPEN.task_id)
    assert (draft.supplied, draft.leftovers) == ({NAME: PICTURE}, (LEFTOVER,))
    review = Review(work.folder)
    shown = view(review, review.item(OPEN.task_id))
    assert (shown["supplied"], shown["changes"][-1]["sentence"]) == ({NAME: data_uri(PICTURE)}, LEFTOVER.sentence)


def test_the_dataset_holds_it_beside_the_placed_panels(dataset):
    task = next(task for task in dataset.tasks() if task.task_id == OPEN.task_id)
    assert (task.input.panels, task.annotation.supplied) == (OPEN.input.panels, (NAME,))
    assert NAME not in task.input.svg
    rows = pq.read_table(dataset.folder / "data", columns=["supplied", "tier"]).to_pylist()
    assert rows == [{"supplied": [NAME], "tier": "local"}] * 2
    card = (dataset.folder / "README.md").read_text()
    assert "| Tasks with a supplied picture | 2 |" in card and "| Tasks of the tier `local` | 2 (100.0%) |" in card


def test_the_digest_covers_it():
    other = replace(OPEN, input=Figure(OPEN.input.svg, {**OPEN.input.panels, NAME: SECRET}))
    unnamed = replace(OPEN, annotation=OPEN.annotation.model_copy(update={"supplied": ()}))
    assert len({task_digest(task) for task in (OPEN, other, unnamed)}) == 3


def test_a_draft_that_lacks_its_picture_costs_only_its_own_task(work, tmp_path, caplog):
    work.save_draft(OPEN.task_id, work.draft(OPEN.task_id).model_copy(update={"supplied": {}}))
    assert export(work.folder, tmp_path / "dataset", jobs=1).total == 1
    assert f"the supplied picture '{NAME}' of {OPEN.task_id} is missing" in caplog.text


@pytest.mark.parametrize("name", ["../picture.png", "page.html"])
def test_a_dataset_cannot_choose_where_it_is_written(tmp_path, name):
    write_dataset([supplied_task(name=name)], tmp_path / "dataset")
    with pytest.raises(UserError, match="is not named as a PNG or JPEG file"):
        export_inputs(tmp_path / "dataset", tmp_path / "inputs")


def test_it_is_withheld_with_the_newer_version_and_rebuilt_to_the_same_hash(work, dataset, tmp_path):
    write_dataset(dataset.tasks(), tmp_path / "public", withhold=lambda task: not may_publish(task.provenance))
    public = Dataset.open(tmp_path / "public")
    files = b"".join(path.read_bytes() for path in public.folder.glob("*.*"))
    rows = repr(pq.read_table(public.folder / "data").to_pylist())
    assert repr(PICTURE) in rows and repr(SECRET) not in rows and not holds(files, SECRET)
    assert [(each.annotation.supplied, each.annotation.tier) for each in public.listings()] == [((NAME,), "local")] * 2
    whole = join(work.folder, public.listings(), tmp_path / "whole", name=None, history=History(), held=public, jobs=1)
    assert whole.content_hash == dataset.info.content_hash


def test_from_inputs_to_a_verified_submission(dataset, tmp_path):
    export_inputs(dataset.folder, tmp_path / "inputs", "all")
    for task in TASKS:
        picture = (tmp_path / "inputs" / "supplied" / task.task_id / NAME).read_bytes()
        assert picture == task.input.panels[NAME]
        file = tmp_path / "inputs" / "svg" / f"{task.task_id}.svg"
        file.write_text(placed(file.read_text(), NAME if task is OPEN else data_uri(picture)))
    run = tmp_path / "run"
    evaluate(dataset.folder, f"folder:{tmp_path}/inputs/svg", run, split="all", jobs=1)
    assert f'src="tasks/{CLOSED.task_id}/supplied/{NAME}"' in (run / "report.html").read_text()
    assert (run / "tasks" / CLOSED.task_id / "supplied" / NAME).read_bytes() == SECRET

    submission = sde.submit(run)
    assert len(sde.verify(submission.result).like_target) == 2
    with zipfile.ZipFile(submission.archive) as archive:
        assert not any(holds(archive.read(name), SECRET) for name in archive.namelist())
    site = sde.build_leaderboard([run, submission.result], tmp_path / "site")
    page = (tmp_path / "site" / site.leaderboard.boards[0].rows[0].page).read_text()
    assert OPEN.task_id in page and CLOSED.task_id not in page


def test_a_run_edits_again_when_the_picture_changes(tmp_path):
    with ModelServer(placed(OPEN.input.svg)) as server:
        for number, picture in enumerate((PICTURE, PICTURE, SECRET)):
            write_dataset([supplied_task(picture=picture)], tmp_path / str(number))
            evaluate(tmp_path / str(number), "single-pass", tmp_path / "run", editor_model=server.model(), jobs=1)
    assert (server.calls, len(list(tmp_path.glob("run/tasks/*/edits/*")))) == (2, 2)
