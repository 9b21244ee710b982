"""Whole runs on local folders."""

import errno
import gzip
import json
import shutil
import signal
import subprocess
import sys

import pymupdf
import pytest

from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.core.parallel import Workers
from scidiagedit.mining import archive, compare, runners, store
from scidiagedit.mining.batch import mine_papers
from scidiagedit.mining.ledger import read_ledger
from scidiagedit.mining.mine import mine
from scidiagedit.mining.paper import Selection
from scidiagedit.mining.sources import read_sources
from tests.support.in_process import InProcess
from tests.support.papers import chain_pdf, document, pdf_with, source_with, tar_of

OLD, NEW, STEADY = ["Tokens", "Encoder", "Decoder"], ["Tokens", "Encoder", "Planner"], ["Camera", "Motors"]
GOOD = {
    "2401.00001v1.tar.gz": source_with({"figs/<b>.pdf": OLD, "same.pdf": STEADY}),
    "2401.00001v2.tar.gz": source_with({"figs/<b>.pdf": NEW, "same.pdf": STEADY, "more.pdf": ["Extra"]}),
    "hep-th_9901001v1.pdf": pdf_with(OLD),
    "hep-th_9901001v3.pdf": pdf_with(NEW),
}
TASKS = ["2401.00001_figs_-b-_1_2", "hep-th_9901001_figure-1_1_3"]


def folder_of(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def results(work):
    return {path.relative_to(work): path.read_bytes() for path in work.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    return folder_of(tmp_path_factory.mktemp("mes données"), GOOD | {"2401.00002v1.gz": b"", "2401.00002v2.gz": b""})


@pytest.fixture(scope="module")
def finished(papers, tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "call", InProcess.call)
        assert mine([papers], work, jobs=1).task_ids == TASKS
    return work


@pytest.fixture
def work(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "work")


def test_the_ledger_and_the_funnel_account_for_every_figure(finished):
    rows = [json.loads(line) for line in (finished / "ledger.jsonl").read_text().splitlines()]
    assert [(row["arxiv_id"], row["old"], row["new"], row["verdict"], row["kept"]) for row in rows] == [
        ("2401.00001", "figs/<b>.pdf", "figs/<b>.pdf", "edited", True),
        ("2401.00001", "same.pdf", "same.pdf", "unchanged", False),
        ("2401.00001", None, "more.pdf", "added", False),
        ("2401.00002", None, None, None, False),
        ("hep-th/9901001", "figure:1", "figure:1", "edited", True),
    ]
    funnel = json.loads((finished / "funnel.json").read_text())
    assert [funnel[name] for name in ("papers", "figures", "matches", "kept")] == [3, 7, 3, 2]
    assert (funnel["dropped"], funnel["problems"]) == ({"unchanged": 1}, {"unreadable": 1})
    assert Work(finished).pair(TASKS[1]).provenance.new_caption == "From the Tokens to the result."


def test_the_contact_sheet_shows_each_pair_and_keeps_names_as_text(finished):
    page = (finished / "contact-sheet.html").read_text()
    assert "figs/&lt;b&gt;.pdf" in page
    assert "<b>" not in page
    for picture in (f"thumbnails/{task_id}.{side}.jpg" for task_id in TASKS for side in ("before", "after")):
        assert picture in page
        assert (finished / picture).is_file()


def test_each_bad_input_costs_one_row_and_the_run_goes_on(tmp_path, no_workers, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 2_000_000)
    monkeypatch.setattr("scidiagedit.convert.pdf.MAX_UNPACKED", 2_000_000)
    source, pdf = GOOD["2401.00001v1.tar.gz"], GOOD["hep-th_9901001v1.pdf"]
    locked = pymupdf.open(stream=pdf).tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x", owner_pw="y")
    bomb = pymupdf.open(stream=pdf)
    bomb.update_stream(bomb[0].get_contents()[0], b" " * 3_000_000)
    bad = {
        "truncated or corrupt": source[:-50],
        "encrypted": locked,
        "leave the archive": tar_of({"../main.tex": document("")}),
        "unpacks to more than": gzip.compress(bytes(3_000_000)),
        "PDF unpacks to more than": bomb.tobytes(),
        "\\input cycle": document(r"\input{main}").encode(),
        "without end": document(r"\def\x{\x\x}\x").encode(),
        "unreadable figure": tar_of({"main.tex": document(r"\includegraphics{same}"), "same.pdf": "%PDF-1.4"}),
    }
    files = {"z/before.pdf": chain_pdf(OLD), "z/after.pdf": chain_pdf(OLD)}
    for number, data in enumerate(bad.values()):
        files |= {f"2402.0000{number}v1.gz": pdf if archive.is_pdf(data) else source, f"2402.0000{number}v2.gz": data}
    mine([folder_of(tmp_path / "papers", files)], tmp_path / "work", jobs=1)
    rows = list(read_ledger(tmp_path / "work"))
    for reason, row in zip(bad, (row for row in rows if row.verdict is None), strict=True):
        assert reason in row.reason
    assert (rows[-1].paper, rows[-1].verdict) == ("z", "unchanged")


def test_the_pdfs_serve_where_a_source_cannot_be_read(tmp_path, no_workers):
    files = dict.fromkeys(("2401.00003v1.pdf", "2401.00003v2.pdf"), pdf_with(OLD))
    files |= {"2401.00003v1.tar.gz": GOOD["2401.00001v1.tar.gz"], "2401.00003v2.tar.gz": tar_of({"a.html": "<p>"})}
    mine([folder_of(tmp_path / "papers", files)], tmp_path / "work", jobs=1)
    assert [(row.new, row.verdict) for row in read_ledger(tmp_path / "work")] == [("figure:1", "unchanged")]


def test_a_second_run_repeats_only_what_was_lost(papers, finished, work, no_workers, monkeypatch):
    judged, examine = [], compare.examine
    monkeypatch.setattr(compare, "examine", lambda old, new, **how: judged.append(new.name) or examine(old, new, **how))
    (Work(work).pair_folder(TASKS[1]) / "after.svg").unlink()
    (work / "thumbnails" / ".left.partial").touch()
    mine([papers], work, jobs=1)
    assert judged == ["figure:1"]
    assert results(work) == results(finished)


def test_a_changed_file_takes_its_stale_pair_away(work, tmp_path, no_workers):
    files = dict.fromkeys(("hep-th_9901001v1.pdf", "hep-th_9901001v3.pdf"), pdf_with(OLD))
    mine([folder_of(tmp_path / "papers", files)], work, jobs=1)
    assert Work(work).task_ids() == TASKS[:1]


KILLED_MID_PAIR = """
import signal
from scidiagedit.benchmark import work
from scidiagedit.cli.main import main

write = work.write_atomic
work.write_atomic = lambda *arguments: (write(*arguments), signal.raise_signal(signal.SIGKILL))
main()
"""


def test_a_run_that_was_killed_finishes_with_the_same_files(papers, finished, tmp_path, no_workers):
    command = [sys.executable, "-c", KILLED_MID_PAIR, "mine", papers, "--out", tmp_path, "--jobs", "1"]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert any(tmp_path.glob("pairs/*/before.svg"))
    mine([papers], tmp_path, jobs=1)
    assert results(tmp_path) == results(finished)


@pytest.mark.parametrize("failing", [1, 3, 5])
def test_a_full_disk_stops_the_run_and_corrupts_nothing(papers, finished, tmp_path, no_workers, monkeypatch, failing):
    written, write = [], store.write_atomic

    def filling(path, content):
        written.append(path)
        if len(written) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(store, "write_atomic", filling)
    with pytest.raises(OSError, match="No space"):
        mine([papers], tmp_path, jobs=1)
    assert Work(tmp_path).task_ids() == [row.task_id for row in read_ledger(tmp_path) if row.kept]
    mine([papers], tmp_path, jobs=1)
    assert results(tmp_path) == results(finished)


def test_a_folder_of_a_newer_release_or_of_someone_else_is_refused(papers, work, tmp_path, no_workers):
    record = work / ".mined" / "2401.00001.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 99}))
    with pytest.raises(UserError, match="format version 99"):
        mine([papers], work, jobs=1)
    assert Work(work).task_ids() == TASKS
    with pytest.raises(UserError, match="not a folder that `mine` wrote"):
        mine([papers], folder_of(tmp_path / "other", {"pairs/mine.txt": b"precious"}))


def test_a_selection_caps_a_paper_and_drops_near_duplicates(tmp_path, no_workers):
    files = {name: GOOD[name] for name in list(GOOD)[2:]} | {
        "2401.00004v1.gz": source_with({"a.pdf": OLD, "b.pdf": [*STEADY, "Arm", "Hand"]}),
        "2401.00004v2.gz": source_with({"a.pdf": NEW, "b.pdf": [*STEADY, "Leg", "Hand"]}),
    }
    local = read_sources([folder_of(tmp_path / "papers", files)]).local
    mine_papers(local, tmp_path / "work", selection=Selection(per_paper=1, distinct=True), jobs=1)
    reasons = [row.reason for row in read_ledger(tmp_path / "work")]
    assert reasons == [None, "over the cap per paper: 1", "near-duplicate: of 2401.00004_a_1_2"]
    funnel = mine_papers(local[1:], tmp_path / "plots", selection=Selection(kinds=frozenset({"plot"})), jobs=1)
    assert funnel.dropped == {"not a wanted kind": 1}


def test_a_dask_cluster_gives_the_same_files(papers, finished, tmp_path):
    distributed = pytest.importorskip("distributed")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=True, **loopback) as cluster:
        mine([papers], tmp_path / "work", scheduler=cluster.scheduler_address)
        assert results(tmp_path / "work") == results(finished)
        with pytest.MonkeyPatch.context() as patch, pytest.raises(StopRun, match="another release"):
            patch.setattr(runners, "code_digest", lambda: "newer")
            mine([papers], tmp_path / "other", scheduler=cluster.scheduler_address)
