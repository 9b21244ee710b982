import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from scidiagedit.benchmark import dataset as storage
from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.rows import features, from_row, to_row
from scidiagedit.benchmark.splits import split_of
from scidiagedit.benchmark.task import Annotation, Claim, Provenance, Question
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.svg.figure import Figure
from tests.support.plain_tasks import plain_task, png, reworded, svg


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    return lambda folder: datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))


def test_tasks_come_back_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "GROUP_ROWS", 2)
    tasks = [plain_task(n, split="test", citing_sentences=("See\r\nthis.", "")) for n in range(3)]
    tasks.append(replace(plain_task(3, split="test"), target=Figure(svg("no panels"))))
    tasks.append(replace(plain_task(4, split="test", year=None), input=Figure.from_image(png("green"))))
    write_dataset(reversed(tasks), tmp_path)
    assert list(Dataset.open(tmp_path).tasks()) == tasks


def test_every_field_of_a_task_has_a_column():
    columns = features()
    assert columns.keys() >= {*Annotation.model_fields, *Provenance.model_fields}
    for name, record in {"claims": Claim, "checks": Check, "checklist": Question}.items():
        assert list(columns[name].feature) == list(record.model_fields)


def test_a_split_is_read_alone_and_may_be_empty(tmp_path):
    write_dataset([plain_task(1, split="train"), plain_task(2, split="test")], tmp_path)
    dataset = Dataset.open(tmp_path)
    assert [task.split for task in dataset.tasks("test")] == ["test"]
    assert dataset.task_ids("train") == ["0000.00001_a_1_2"]
    assert (list(dataset.tasks("validation")), dataset.count("validation"), dataset.count()) == ([], 0, 2)
    with pytest.raises(UserError, match="no split named 'dev'"):
        dataset.tasks("dev")


def test_load_dataset_sees_the_rows_of_the_latest_export(tmp_path, load_dataset):
    folder = tmp_path / "my tâches"
    write_dataset([plain_task(1, split="train"), plain_task(2, split="test")], folder)
    loaded = load_dataset(folder)
    assert set(loaded) == {"train", "test"}
    row = loaded["test"][0]
    assert row["input_image"].size == (40, 20)
    assert row["panels"][0]["image"].getpixel((0, 0)) == (255, 0, 0)
    assert row["panels"][0]["file_name"] in row["input_svg"]
    assert "data:image/png;base64," in row["target_svg"]
    assert (row["claims"][0]["new_text"], row["checklist"][0]["answer"], row["year"]) == ("β", "yes", 2023)

    write_dataset([plain_task(1, split="train"), reworded(plain_task(2, split="test"), "Other.")], folder)
    assert load_dataset(folder)["test"][0]["instruction"] == "Other."
    write_dataset([plain_task(3, split="validation")], folder)
    assert {name: len(rows) for name, rows in load_dataset(folder).items()} == {"validation": 1}
    assert len(list(folder.glob("data/*"))) == 1


def test_load_dataset_opens_the_annotations_when_every_figure_is_withheld(tmp_path, load_dataset):
    write_dataset([plain_task(1), plain_task(2, year=None)], tmp_path / "public", withhold=lambda task: True)
    assert load_dataset(tmp_path / "public")["withheld"][1]["task_id"] == "0000.00002_a_1_2"


def test_the_same_tasks_in_any_order_give_the_same_files(tmp_path):
    tasks = [plain_task(n) for n in range(8)]
    write_dataset(tasks, tmp_path / "a", name="same")
    write_dataset(reversed(tasks), tmp_path / "b", name="same")
    assert files_of(tmp_path / "a") == files_of(tmp_path / "b")


def test_the_hash_follows_the_tasks_and_not_the_name_or_the_png_encoder(tmp_path):
    task = plain_task(split="test")
    others = [
        reworded(task, "Other."),
        replace(task, split="train"),
        replace(task, target=Figure(task.target.svg, dict.fromkeys(task.target.panels, png("green")))),
        plain_task(split="test", new_licence=None),
    ]
    hashes = [write_dataset([each], tmp_path).content_hash for each in (task, *others)]
    assert len(set(hashes)) == 5
    assert write_dataset([replace(task, input_image=png("grey"))], tmp_path, name="x").content_hash == hashes[0]


def test_splits_are_two_to_one_to_three_and_never_move():
    counts = Counter(split_of(f"2401.{n:05}") for n in range(6000))
    assert [counts["train"], counts["validation"], counts["test"]] == pytest.approx([2000, 1000, 3000], abs=100)
    assert [split_of(paper) for paper in ("2004.11145", "hep-th/9901001", "2001.09326")] == [
        "validation",
        "test",
        "train",
    ]


@pytest.mark.parametrize(("tasks", "message"), [([], "no tasks"), ([1, 1], "two tasks have the id")])
def test_a_failed_write_leaves_the_old_dataset(tmp_path, tasks, message):
    write_dataset([plain_task(7)], tmp_path)
    before = files_of(tmp_path)
    with pytest.raises(UserError, match=message):
        write_dataset(map(plain_task, tasks), tmp_path)
    assert files_of(tmp_path) == before


def test_an_interruption_at_any_step_leaves_a_whole_dataset_or_is_detected(tmp_path, monkeypatch):
    old, new = [plain_task(1)], [plain_task(2), plain_task(3)]
    outcomes = []
    while "new" not in outcomes:
        folder = tmp_path / str(len(outcomes))
        write_dataset(old, folder)
        allowed = iter(range(len(outcomes)))

        def interrupted(source, target, allowed=allowed):
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            os.replace(source, target)  # noqa: PTH105

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", interrupted)
            try:
                write_dataset(new, folder)
                outcomes.append("new")
            except KeyboardInterrupt:
                try:
                    assert list(Dataset.open(folder).tasks()) == old
                    outcomes.append("old")
                except UserError as error:
                    assert "interrupted" in str(error)
                    outcomes.append("detected")
        info = write_dataset([plain_task(4)], folder)
        assert {str(path) for path in files_of(folder)} == {"benchmark.json", *info.files}
    assert set(outcomes) == {"old", "detected", "new"}


@pytest.mark.parametrize("name", ["README.md", "benchmark.json"])
def test_a_folder_that_is_not_ours_is_left_untouched(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(UserError, match="not a scidiagedit"):
        write_dataset([plain_task()], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_what_a_user_added_to_a_dataset_survives_the_next_export(tmp_path):
    write_dataset([plain_task(1)], tmp_path)
    (tmp_path / "data" / "mine.parquet").write_text("mine")
    (tmp_path / "README.md").write_text("my own card")
    write_dataset([plain_task(2)], tmp_path)
    assert (tmp_path / "data" / "mine.parquet").read_text() == "mine"
    assert [path.read_text() for path in tmp_path.glob("README.edited-*.md")] == ["my own card"]


def test_data_that_no_longer_fits_the_hash_is_refused(tmp_path):
    ours = write_dataset([plain_task(1, split="test")], tmp_path / "a")
    other = write_dataset([plain_task(2, split="test")], tmp_path / "b")
    (tmp_path / "b" / other.data["test"]).replace(tmp_path / "a" / ours.data["test"])
    with pytest.raises(UserError, match="has changed since"):
        Dataset.open(tmp_path / "a").tasks()


def test_a_work_folder_is_told_from_a_dataset(tmp_path):
    Work(tmp_path).ledger.touch()
    with pytest.raises(UserError, match="is a work folder"):
        Dataset.open(tmp_path)


def test_a_newer_format_is_refused_by_name(tmp_path):
    write_dataset([plain_task()], tmp_path)
    path = tmp_path / "benchmark.json"
    path.write_text(path.read_text().replace('"format_version": 2', '"format_version": 9'))
    with pytest.raises(UserError, match="format version 9"):
        Dataset.open(tmp_path)


@pytest.mark.parametrize(("invented", "origin"), [([0, 0], "mined"), ([1, 1], "invented"), ([0, 1], "mixed")])
def test_the_origin_follows_from_the_tasks(tmp_path, invented, origin):
    tasks = [plain_task(n, invented=flag) for n, flag in enumerate(invented)]
    assert write_dataset(tasks, tmp_path).origin == origin


@pytest.mark.parametrize("task_id", ["../outside", "a/b", "a\\b", ".hidden", "", "x" * 300])
def test_an_id_that_cannot_name_a_file_is_neither_written_nor_read(tmp_path, task_id):
    task = replace(plain_task(), task_id=task_id)
    with pytest.raises(UserError, match="cannot be a file's name"):
        write_dataset([task], tmp_path)
    with pytest.raises(UserError, match="cannot be a file's name"):
        from_row(to_row(task), "test")
