import base64
import io
import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard

from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.hub import fetch
from scidiagedit.benchmark.info import History
from scidiagedit.benchmark.push import push
from scidiagedit.core.errors import UserError
from scidiagedit.pipeline.importing import import_dataset
from scidiagedit.svg.figure import Figure
from tests.support.curation import annotation
from tests.support.hub import hub  # noqa: F401
from tests.support.in_process import command  # noqa: F401
from tests.support.plain_tasks import ARXIV_ONLY, plain_task, png, reworded, svg

# ruff: noqa: F811
REPO = "lab/figures"


def readable(files):
    """Everything that a downloader could read, with Parquet unpacked."""
    tables = [pq.read_table(io.BytesIO(data)) for data in files.values() if data.startswith(b"PAR1")]
    return repr([table.to_pylist() for table in tables]) + repr(list(files.values()))


def test_nothing_of_a_withheld_figure_is_uploaded(tmp_path, hub):
    real = annotation()
    panel, pictures = png("orange"), (png("pink"), png("gold"))
    source = {"old_caption": "SECRET caption", "new_caption": "SECRET too", "citing_sentences": ("SECRET sentence",)}
    closed = plain_task(2, old_licence=ARXIV_ONLY, old_sha256="a" * 64, **source)
    closed = replace(
        closed,
        input=Figure.from_svg(svg("SECRET label", "p.png"), {"p.png": panel}),
        target=Figure.from_svg(svg("SECRET after", "p.png"), {"p.png": panel}),
        input_image=pictures[0],
        target_image=pictures[1],
        annotation=closed.annotation.model_copy(update={"checks": real.checks, "landmarks": real.landmarks}),
    )
    local = write_dataset([plain_task(1), closed], tmp_path)
    (tmp_path / "notes.txt").write_text("SECRET notes")
    traces = ["SECRET", repr(panel)[2:-1], base64.b64encode(panel).decode(), *(repr(data)[2:-1] for data in pictures)]
    traces += ["Pooling", "The label that read"]  # only the landmarks hold the one, and only the checks the other
    everything = readable({path.name: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()})
    assert all(trace in everything for trace in traces)

    done = push(tmp_path, REPO)

    sent = readable(hub.repos[REPO].files) + repr(hub.received)
    assert [trace for trace in traces if trace in sent] == []
    public = Dataset.open(fetch(REPO))
    assert list(public.tasks()) == [plain_task(1)]
    assert (done.info.withheld, public.info.complete_hash) == (1, local.content_hash)
    listed = list(public.listings())[1]
    assert (listed.annotation.checks, listed.annotation.landmarks) == ((), None)
    assert (listed.annotation.instruction, len(listed.checks)) == ("Rename it.", len(real.checks))
    assert f"{closed.task_id},{closed.split},a.pdf,a.pdf,{'a' * 64}," in (public.folder / "task_ids.csv").read_text()


OTHER = plain_task(2, split="train")


def secret(number=1, **provenance):
    return plain_task(number, split="test", old_caption="SECRET", **provenance)


def pushed(folder, *tasks, agree=True, **options):
    write_dataset(tasks, folder)
    return push(folder, REPO, consent=lambda files: agree, **options)


def in_history(hub, text="SECRET"):
    return any(text in readable(files) for files in hub.repos[REPO].commits.values())


def data_file(hub, split="test"):
    return next(item for item in hub.repos[REPO].files.items() if item[0].startswith(f"data/{split}-"))


def edit_on_the_hub(hub, files):
    hub.host(REPO, hub.repos[REPO].files | files)


def parquet(table):
    data = io.BytesIO()
    pq.write_table(table, data)
    return data.getvalue()


def test_a_figure_that_is_now_withheld_leaves_the_history_even_if_the_first_try_fails(tmp_path, hub):
    assert pushed(tmp_path, secret(), OTHER).erased == 0
    hub.failing = "lfs-files/batch"
    with pytest.raises(UserError, match="run the command again"):
        pushed(tmp_path, secret(new_licence=None), OTHER)
    hub.failing = None
    assert in_history(hub) and "SECRET" not in readable(hub.repos[REPO].files)
    assert pushed(tmp_path, secret(new_licence=None), OTHER).erased == 1
    assert not in_history(hub)
    assert list(Dataset.open(fetch(REPO)).tasks()) == [OTHER]
    assert pushed(tmp_path, secret(new_licence=None), OTHER, agree=False).erased == 0


def test_the_command_shows_what_would_go_and_fails_unless_the_user_agrees(tmp_path, hub, command, monkeypatch):
    pushed(tmp_path, secret(), OTHER)
    name, _ = data_file(hub)
    write_dataset([secret(new_licence=None), OTHER], tmp_path)
    line = ("export", tmp_path, "--push", REPO)
    for terminal, typed in ((False, "y\n"), (True, "\n"), (True, "n\n")):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        monkeypatch.setattr("sys.stdin.isatty", lambda terminal=terminal: terminal)
        done = command(*line, check=False)
        assert (done.returncode, in_history(hub)) == (1, True)
        assert name in done.stdout and secret().task_id in done.stdout and "--rewrite-history" in done.stderr
    assert "erased from the history: 1" in command(*line, "--rewrite-history").stdout
    assert not in_history(hub)


def test_a_withheld_figure_is_found_under_any_name(tmp_path, hub):
    pushed(tmp_path, secret(), OTHER)
    hub.host(REPO, {"default/test/0000.parquet": data_file(hub)[1]}, "refs/convert/parquet")
    assert "default/test/0000.parquet" in hub.repos[REPO].large_files().values()
    assert pushed(tmp_path, secret(new_licence=None), OTHER).erased == 1
    assert not in_history(hub)


@pytest.mark.parametrize("instead", [[], [plain_task(1, split="test", old_sha256="b" * 64)]])
def test_a_removed_or_replaced_figure_is_erased_unless_the_user_keeps_it(tmp_path, hub, instead):
    pushed(tmp_path, secret(old_sha256="a" * 64), OTHER)
    with pytest.raises(UserError, match="can still be downloaded"):
        pushed(tmp_path, OTHER, *instead, agree=False)
    assert (pushed(tmp_path, OTHER, *instead, keep_removed=True).erased, in_history(hub)) == (0, True)
    assert (pushed(tmp_path, OTHER, *instead).erased, in_history(hub)) == (1, False)


def test_a_figure_that_was_withheld_under_another_id_and_then_removed_is_not_kept(tmp_path, hub):
    pushed(tmp_path, secret(old_sha256="a" * 64), OTHER)
    for tasks in ([secret(3, old_sha256="a" * 64, new_licence=None), OTHER], [OTHER]):
        with pytest.raises(UserError, match="can still be downloaded"):
            pushed(tmp_path, *tasks, agree=False, keep_removed=True)


def test_new_words_and_new_tasks_erase_nothing(tmp_path, hub):
    pushed(tmp_path, secret(), OTHER)
    closed = replace(secret(new_licence=None), task_id="another figure of that paper")
    assert pushed(tmp_path, reworded(secret(), "Call it β."), OTHER, closed).erased == 0
    assert len(hub.repos[REPO].large_files()) == 3


def test_a_users_file_in_place_of_ours_is_neither_erased_nor_deleted(tmp_path, hub):
    pushed(tmp_path, secret(), secret(3), OTHER)
    name, data = data_file(hub)
    theirs = {name: parquet(pq.read_table(io.BytesIO(data)).slice(1)), "notes.parquet": b"not a table"}
    theirs["scores.parquet"] = parquet(pq.read_table(io.BytesIO(data), columns=["task_id", "year"]))
    theirs["other.parquet"] = parquet(pa.table({"x": [1]}))
    edit_on_the_hub(hub, theirs)
    assert pushed(tmp_path, secret(new_licence=None), secret(3), OTHER).erased == 1
    assert theirs.items() <= hub.repos[REPO].files.items()


@pytest.mark.parametrize("ref", ["main", "refs/convert/parquet", "refs/pr/1"])
def test_a_withheld_figure_in_a_file_that_we_did_not_write_fails_the_push_and_stays(tmp_path, hub, ref):
    pushed(tmp_path, secret(), OTHER)
    copy = parquet(pq.read_table(io.BytesIO(data_file(hub)[1]), columns=["task_id", "input_svg"]))
    hub.host(REPO, hub.repos[REPO].files | {"copy.parquet": copy}, ref)
    for _ in range(2):
        with pytest.raises(UserError, match=rf"1 file: copy\.parquet .* holds {secret().task_id}\. Delete it"):
            pushed(tmp_path, secret(new_licence=None), OTHER)
    assert "copy.parquet" in hub.repos[REPO].large_files().values()


def test_an_erasure_that_the_hub_does_not_carry_out_fails_the_push(tmp_path, hub, monkeypatch):
    pushed(tmp_path, secret(), OTHER)
    monkeypatch.setattr(hub.RequestHandlerClass, "erase", lambda *_: (200, {}))
    with pytest.raises(UserError, match="can still be downloaded"):
        pushed(tmp_path, OTHER)


def test_files_that_a_record_of_names_lists_are_told_from_the_users_by_their_content(tmp_path, hub):
    pushed(tmp_path, secret(), OTHER)
    name, _ = data_file(hub)
    by_name = json.dumps({"format_version": 1, "tasks": {name: [secret().task_id]}}).encode()
    edit_on_the_hub(hub, {"pushes.json": by_name, name: b"the user's own"})
    assert (pushed(tmp_path, secret(new_licence=None), OTHER).erased, hub.repos[REPO].files[name]) == (
        1,
        b"the user's own",
    )


def test_a_card_that_was_edited_on_the_hub_is_kept_and_loads_the_new_tasks(tmp_path, hub):
    pushed(tmp_path / "local", OTHER)
    generated = hub.repos[REPO].files["README.md"]
    card = generated.replace(b"tags:\n", b"tags:\n- mine\n") + "\nThanks to Zoë.\n".encode()
    edit_on_the_hub(hub, {"README.md": card, "LICENSE.md": b"My terms."})
    for number in (3, 4):
        info = pushed(tmp_path / "local", OTHER, *(plain_task(n, split="test") for n in range(3, number + 1))).info
        files = hub.repos[REPO].files
        kept = DatasetCard(files["README.md"].decode())
        assert (kept.text, kept.data["tags"][0]) == (DatasetCard(card.decode()).text, "mine")
        assert {each["split"]: each["path"] for each in kept.data["configs"][0]["data_files"]} == info.data
        assert info.content_hash.encode() in files["README.generated.md"]
        assert [data for name, data in files.items() if ".edited-" in name] == [b"My terms."]
    assert Dataset.open(fetch(REPO)).count() == 3


def test_a_dataset_with_no_publishable_figure_is_pushed_as_annotations(tmp_path, hub):
    write_dataset([plain_task(1, new_licence=None)], tmp_path / "local")
    push(tmp_path / "local", REPO, private=True)
    assert hub.repos[REPO].private
    assert not [name for name in hub.repos[REPO].files if name.startswith("data/")]
    with pytest.raises(UserError, match=f"scidiagedit rebuild {REPO}"):
        import_dataset(REPO, tmp_path / "copy")
    with pytest.raises(UserError, match="lacks the figures"):
        push(fetch(REPO), "lab/second")


def test_a_pushed_dataset_is_imported_by_its_address_with_the_same_hash(tmp_path, hub, command):
    local = write_dataset([plain_task(1), plain_task(2)], tmp_path / "local")
    assert "is a dataset already" in command("export", tmp_path / "local", "--out", tmp_path / "x", check=False).stderr
    assert "2 tasks with figures, 0 withheld" in command("export", tmp_path / "local", "--push", REPO).stdout
    assert f"scidiagedit import {REPO} --out dataset" in hub.repos[REPO].files["README.md"].decode()
    copy = import_dataset(f"hf://datasets/{REPO}", tmp_path / "copy")
    assert (copy.content_hash, copy.name, copy.origin) == (local.content_hash, "local", "mined")


def test_files_that_we_did_not_push_are_never_replaced(tmp_path, hub):
    write_dataset([plain_task(1)], tmp_path)
    hub.host("lab/other", {"README.md": b"another project"})
    with pytest.raises(UserError, match=r"did not push \(README\.md\)"):
        push(tmp_path, "lab/other")
    assert hub.repos["lab/other"].files == {"README.md": b"another project"}

    push(tmp_path, REPO)
    hub.host(REPO, hub.repos[REPO].files | {"data/theirs.csv": b"a,b"})
    pushed(tmp_path, plain_task(2))
    assert hub.repos[REPO].files["data/theirs.csv"] == b"a,b"
    with pytest.raises(UserError, match="exists and is public"):
        push(tmp_path, REPO, private=True)


def test_a_refused_token_and_an_unknown_name_get_one_line(tmp_path, hub, monkeypatch):
    write_dataset([plain_task(1)], tmp_path)
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    with pytest.raises(UserError, match=r"^pushing .* \(HTTP 401\)\. Check the name, and that HF_TOKEN[^\n]*$"):
        push(tmp_path, REPO)
    with pytest.raises(UserError, match=r"lab/typo is not a folder.*HTTP 404"):
        fetch("lab/typo")


def test_annotations_that_others_made_are_published_only_if_their_licence_allows_it(tmp_path, hub):
    write_dataset([plain_task(1)], tmp_path, history=lambda: History(credit="Their Lab"))
    with pytest.raises(UserError, match=r"by Their Lab, and their licence \(unknown\)"):
        push(tmp_path, REPO)
    assert hub.received == []
    write_dataset([plain_task(1)], tmp_path, history=lambda: History(credit="Them", annotation_licence="cc-by-nc-4.0"))
    push(tmp_path, REPO)
    terms = " ".join(hub.repos[REPO].files["LICENSE.md"].decode().split())
    assert "the work of Them. The licence of the annotations is CC BY-NC 4.0." in terms
