import base64
import io
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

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
from tests.support.plain_tasks import ARXIV_ONLY, plain_task, png, svg

# ruff: noqa: F811
REPO = "lab/figures"


def readable(files):
    """Everything that a downloader could read, with Parquet unpacked."""
    tables = [pq.read_table(io.BytesIO(data)) for name, data in files.items() if name.endswith(".parquet")]
    return repr([table.to_pylist() for table in tables]) + repr(list(files.values()))


def test_nothing_of_a_withheld_figure_is_uploaded(tmp_path, hub):
    real = annotation()
    panel, pictures = png("orange"), (png("pink"), png("gold"))
    source = {"old_caption": "SECRET caption", "new_caption": "SECRET too", "citing_sentences": ("SECRET sentence",)}
    secret = plain_task(2, old_licence=ARXIV_ONLY, old_sha256="a" * 64, **source)
    secret = replace(
        secret,
        input=Figure.from_svg(svg("SECRET label", "p.png"), {"p.png": panel}),
        target=Figure.from_svg(svg("SECRET after", "p.png"), {"p.png": panel}),
        input_image=pictures[0],
        target_image=pictures[1],
        annotation=secret.annotation.model_copy(update={"checks": real.checks, "landmarks": real.landmarks}),
    )
    local = write_dataset([plain_task(1), secret], tmp_path)
    (tmp_path / "notes.txt").write_text("SECRET notes")
    traces = ["SECRET", repr(panel)[2:-1], base64.b64encode(panel).decode(), *(repr(data)[2:-1] for data in pictures)]
    traces += ["Pooling", "The label that read"]  # only the landmarks hold the one, and only the checks the other
    everything = readable({path.name: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()})
    assert all(trace in everything for trace in traces)

    pushed = push(tmp_path, REPO)

    sent = readable(hub.repos[REPO].files) + repr(hub.received)
    assert [trace for trace in traces if trace in sent] == []
    public = Dataset.open(fetch(REPO))
    assert list(public.tasks()) == [plain_task(1)]
    assert (pushed.info.withheld, public.info.complete_hash) == (1, local.content_hash)
    listed = list(public.listings())[1]
    assert (listed.annotation.checks, listed.annotation.landmarks) == ((), None)
    assert (listed.annotation.instruction, len(listed.checks)) == ("Rename it.", len(real.checks))
    assert f"{secret.task_id},{secret.split},a.pdf,a.pdf,{'a' * 64}," in (public.folder / "task_ids.csv").read_text()


def test_a_figure_that_is_now_withheld_leaves_the_history_even_if_the_first_try_fails(tmp_path, hub):
    other = plain_task(2, split="train")
    for tasks in ([plain_task(1, split="test", old_caption="SECRET"), other], [other]):
        write_dataset(tasks, tmp_path)
        assert push(tmp_path, REPO).erased == 0
    repo = hub.repos[REPO]
    assert "SECRET" not in readable(repo.files)
    assert any("SECRET" in readable(files) for files in repo.commits.values())

    write_dataset([plain_task(1, split="test", new_licence=None), other], tmp_path)
    hub.failing = "lfs-files/batch"
    with pytest.raises(UserError, match="run the command again"):
        push(tmp_path, REPO)
    hub.failing = None
    assert push(tmp_path, REPO).erased == 1
    assert not any("SECRET" in readable(files) for files in repo.commits.values())
    assert list(Dataset.open(fetch(REPO)).tasks()) == [other]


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
    write_dataset([plain_task(2)], tmp_path)
    push(tmp_path, REPO)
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
