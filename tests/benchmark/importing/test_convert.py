import base64
import errno
import io
import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.hub import hub_errors
from scidiagedit.benchmark.importing.figures import BAD_SVG, NO_SVG
from scidiagedit.benchmark.importing.mapping import read_mapping
from scidiagedit.benchmark.importing.read import published_listings
from scidiagedit.benchmark.splits import split_of
from scidiagedit.core.errors import UserError
from scidiagedit.pipeline.importing import import_dataset
from tests.support.hub import hub  # noqa: F401
from tests.support.in_process import command  # noqa: F401
from tests.support.plain_tasks import png, svg
from tests.support.tasks import sample_task

# ruff: noqa: F811
AUTHORS = "yashengsun/SciDiagramRevision"
CHECKLIST = [{"question": "Which colour?", "options": ["red", "green"], "answer": "B"}]
RED, BLUE, GREY = (255, 0, 0), (0, 0, 255), (128, 128, 128)


def image(colour):
    return {"bytes": png(colour), "path": None}


def row(number, href="panels/a b.png", **changes):
    """An invented row, with the columns that are known of the published dataset."""
    cells = {
        "task_id": f"2004.{number:05}_fig_arch_1_3",
        "instruction": "Paint it green.",
        "input_svg": svg("x", href),
        "input_image": image(GREY),
        "panels": [{"file_name": "panels/a b.png", "image": image(RED)}],
        "checklist": json.dumps(CHECKLIST),
        "target_image": image(BLUE),
    }
    return cells | changes


def renamed(cells, **names):
    return {names.get(name, name): cell for name, cell in cells.items()}


def parquet(rows):
    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), data)
    return data.getvalue()


def published(tmp_path, rows, name="test-00000-of-00001.parquet"):
    (tmp_path / "theirs" / "data").mkdir(parents=True, exist_ok=True)
    (tmp_path / "theirs" / "data" / name).write_bytes(parquet(rows))
    return str(tmp_path / "theirs")


def colour_of(picture):
    opened = Image.open(io.BytesIO(picture)).convert("RGB")
    return opened.getpixel((opened.width * 5 // 6, opened.height // 2))


def test_the_authors_dataset_is_imported_by_name_with_its_credit(tmp_path, hub, command):
    rows = [row(1), row(2, input_svg=None, panels=None)]
    hub.host(AUTHORS, {"data/test-00000-of-00001.parquet": parquet(rows)})
    done = command("import", AUTHORS, "--out", tmp_path / "ours", "--jobs", 1)
    assert f"1  {NO_SVG}" in done.stdout
    assert "needs --judge" in done.stdout

    dataset = Dataset.open(tmp_path / "ours")
    first, second = dataset.tasks("test")
    assert (dataset.info.name, dataset.info.origin, dataset.info.has_checks) == (
        "SciDiagramRevision",
        "published",
        False,
    )
    assert [colour_of(each) for each in (first.input_image, second.input_image, first.target_image)] == [
        RED,
        GREY,
        BLUE,
    ]
    source = first.provenance
    assert (source.paper, source.old_version, source.new_version, source.year) == ("2004.00001", 1, 3, 2020)
    assert [(q.answer, q.made_by) for q in first.annotation.checklist] == [("green", f"import:{AUTHORS}")]
    card = (dataset.folder / "README.md").read_text()
    assert "the work of Sun et al." in card
    assert "CC BY-NC 4.0" in card
    from_folder = import_dataset(published(tmp_path, rows), tmp_path / "again", jobs=1)
    assert from_folder.content_hash == dataset.info.content_hash


def test_every_spelling_of_a_panel_resolves_and_bad_rows_are_counted(tmp_path, caplog):
    (tmp_path / "outside.png").write_bytes(png(RED))
    inline = "data:image/png;base64," + base64.b64encode(png(RED)).decode()
    hrefs = ["a b.png", "./panels/a%20b.png?v=1#top", "other/a b.png", inline, "gone.png", "../outside.png"]
    rows = [row(number, href) for number, href in enumerate(hrefs)]
    rows += [row(6, input_svg="<svg"), row(7, target_image=None), row(8, checklist="[]"), row(9, instruction=" ")]
    info = import_dataset(published(tmp_path, rows), tmp_path / "ours", jobs=1)
    assert [colour_of(task.input_image) for task in Dataset.open(tmp_path / "ours").tasks()] == [RED] * 4 + [GREY] * 3
    assert info.history.notes == {BAD_SVG: 3}
    assert [(step.count, sum(step.left_out.values())) for step in info.history.funnel] == [(10, 0), (8, 2), (7, 1)]
    assert "row 9 is left out: the checklist is empty" in caplog.text


def test_one_folder_a_task_is_read_too(tmp_path):
    task = tmp_path / "theirs" / "2004.00001_train_1_2"
    (task / "panels").mkdir(parents=True)
    (task / "sample.json").write_text(json.dumps({"instruction": "Do.", "checklist": CHECKLIST}))
    (task / "input.svg").write_text(svg("x", "panels/p.png"))
    for name, colour in {"panels/p.png": RED, "input.png": GREY, "target.png": BLUE}.items():
        (task / name).write_bytes(png(colour))
    import_dataset(str(tmp_path / "theirs"), tmp_path / "ours", jobs=1)
    (found,) = Dataset.open(tmp_path / "ours").tasks("test")
    assert (found.task_id, colour_of(found.input_image), colour_of(found.target_image)) == (task.name, RED, BLUE)


def test_a_mismatch_shows_what_was_found_and_a_mapping_mends_it(tmp_path):
    odd = json.dumps([{"ask": "Which?", "options": ["a cat", "a dog"], "answer": 1}])
    source = published(tmp_path, [renamed(row(1, checklist=odd, thumb=image(GREY)), target_image="final")])
    mapping = tmp_path / "mapping.toml"
    mapping.write_text("")
    for shown, setting in [
        ('target_image = "COLUMN".*\n  final: image\n.*Paint it green', 'Target-Image = "final"'),
        (r'keys \(ask, options, answer\).*question = "KEY".*--mapping.*a dog', 'question = "ask"'),
        ("more than one way", 'answers = "index0"'),
    ]:
        with pytest.raises(UserError, match=f"(?s){shown}"):
            import_dataset(source, tmp_path / "ours", mapping=mapping)
        assert not (tmp_path / "ours").exists()
        mapping.write_text(f"{mapping.read_text()}{setting}\n")
    import_dataset(source, tmp_path / "ours", mapping=mapping, jobs=1)
    (task,) = Dataset.open(tmp_path / "ours").tasks()
    assert (task.annotation.checklist[0].answer, colour_of(task.target_image)) == ("a dog", BLUE)


def test_the_only_other_column_of_pictures_is_the_figure_after(tmp_path, caplog):
    import_dataset(published(tmp_path, [renamed(row(1), target_image="final")]), tmp_path / "ours", jobs=1)
    assert colour_of(next(Dataset.open(tmp_path / "ours").tasks()).target_image) == BLUE
    assert "taken from final" in caplog.text


def test_splits_are_the_published_ones_unless_made_again_by_paper(tmp_path):
    published(tmp_path, [row(0)], "train-0.parquet")
    source = published(tmp_path, [row(number) for number in range(1, 12)])
    assert sorted(listing.split for listing in published_listings(source)[0]) == ["test"] * 11 + ["train"]
    listings, _ = published_listings(source, resplit=True)
    assert [listing.split for listing in listings] == [split_of(listing.task_id[:10]) for listing in listings]


def test_a_task_that_is_there_twice_asks_for_a_choice_of_files(tmp_path):
    published(tmp_path, [row(1)], "sample.parquet")
    source = published(tmp_path, [row(1), row(2)])
    with pytest.raises(UserError, match=r"in both data/sample\.parquet, row 1 and"):
        published_listings(source)
    (tmp_path / "mapping.toml").write_text('files = "data/test-*"')
    assert len(published_listings(source, mapping=tmp_path / "mapping.toml")[0]) == 2


def test_another_dataset_keeps_its_own_licence_and_may_be_the_hubs_conversion(hub):
    hub.host("lab/set", {"README.md": b"---\nlicense: cc-by-4.0\n---\n", "set.zip": b"zip"})
    hub.host("lab/set", {"default/test/0000.parquet": parquet([row(1)])}, "refs/convert/parquet")
    listings, history = published_listings("lab/set")
    assert (len(listings), history.annotation_licence, history.credit) == (1, "cc-by-4.0", "the makers of lab/set")


def test_a_dataset_that_the_hub_has_not_converted_is_not_taken_for_a_lost_connection(hub):
    hub.host("lab/set", {"set.zip": b"zip"})
    with pytest.raises(UserError, match="has no Parquet"):
        published_listings("lab/set")


def test_a_refusal_by_the_hub_is_reported_with_its_status(hub):
    hub.host("lab/set", {"set.zip": b"zip"})
    hub.failing = "revision/main"
    with pytest.raises(UserError, match="HTTP 400"):
        published_listings("lab/set")


def test_a_full_disk_is_not_taken_for_a_lost_connection():
    with pytest.raises(OSError, match="No space"), hub_errors("downloading"):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_a_pointer_in_place_of_the_data_names_the_fix(tmp_path):
    (tmp_path / "test.parquet").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(UserError, match="git lfs pull"):
        published_listings(str(tmp_path))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target_image = after", "line 1.*like target_image"),
        ('taget_image = "a"', "Did you mean target_image"),
        ("answers = 0", "as text in quotes"),
        ('answers = "number"', "'index0' or 'index1'"),
    ],
)
def test_a_mistake_in_the_mapping_is_named(tmp_path, text, message):
    (tmp_path / "mapping.toml").write_text(text + "\n")
    with pytest.raises(UserError, match=message):
        read_mapping(tmp_path / "mapping.toml")


def test_pictures_from_another_renderer_are_refused_and_import_draws_them_again(tmp_path):
    task = sample_task()
    old = write_dataset([replace(task, input_image=png("red"))], tmp_path / "old")
    old.model_copy(update={"renderer": "an older one"}).save(tmp_path / "old" / "benchmark.json")
    with pytest.raises(UserError, match=r"another renderer.*scidiagedit import"):
        Dataset.open(tmp_path / "old").require_scorable()
    assert import_dataset(str(tmp_path / "old"), tmp_path / "new", jobs=1).content_hash == old.content_hash
    Dataset.open(tmp_path / "new").require_scorable()
    assert [new.input_image for new in Dataset.open(tmp_path / "new").tasks()] == [task.input_image]
