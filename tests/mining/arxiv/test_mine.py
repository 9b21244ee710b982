"""From sources to pairs, over HTTP."""

import json
import threading

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.mining.mine import mine, mine_sources
from scidiagedit.mining.rebuild import locate, rebuild_pairs
from scidiagedit.mining.sources import read_sources
from tests.support.arxiv import CC_BY, ServedVersion, captcha
from tests.support.papers import source_with

OLD, MIDDLE, NEW = (["Tokens", "Encoder", name, "Answer"] for name in ("Decoder", "Generator", "Planner"))
STEADY = ["Camera", "Tracker"]


@pytest.fixture(autouse=True)
def served(arxiv, no_workers):
    figures = ({"old/arch.pdf": OLD}, {"arch.pdf": MIDDLE}, {"figs/model.pdf": NEW})
    arxiv.add("2401.00001", *(ServedVersion(source_with(each | {"same.pdf": STEADY})) for each in figures))
    arxiv.add("2401.00002", ServedVersion())


def test_a_blocked_run_resumes_and_accounts_for_every_id(arxiv, tmp_path):
    sources = ["2401.00002", "2401.09999", "2401.0001", "2401.00001v1", "https://arxiv.org/abs/2401.00001v3"]
    arxiv.fail("src.*v1$", captcha)
    with pytest.raises(StopRun):
        mine(sources, tmp_path, jobs=1)
    assert mine(sources, tmp_path, jobs=1).task_ids == ["2401.00001_figs_model_1_3"]
    assert arxiv.asked("src") == ["/src/2401.00001v3", "/src/2401.00001v1", "/src/2401.00001v1"]
    assert not arxiv.asked("query")
    reasons = {row["arxiv_id"]: row["reason"] for row in map(json.loads, (tmp_path / "ledger.jsonl").open())}
    assert "one version" in reasons["2401.00002"]
    assert "no such paper" in reasons["2401.09999"]
    assert "5 digits" in reasons["2401.0001"]


def test_a_date_filter_takes_only_later_revisions_whatever_the_folder_holds(arxiv, tmp_path):
    recipe = tmp_path / "fresh.toml"
    recipe.write_text(f'subjects = "cs"\ndistinct = false\nrevised_after = {arxiv.papers["2401.00001"].day(2)}')
    arxiv.add("2301.00003", ServedVersion(), ServedVersion())
    arxiv.add("2401.00004", ServedVersion(), ServedVersion(), ServedVersion(), categories=("stat.ML", "cs.LG"))
    assert mine(["2401.00001v1", "2401.00001v2"], tmp_path / "work", jobs=1).task_ids == ["2401.00001_arch_1_2"]
    mined = mine([recipe], tmp_path / "work", jobs=1)
    assert mined.task_ids == ["2401.00001_figs_model_2_3"]
    assert (mined.discovery.taken, list(mined.discovery.passed_over.values())) == (1, [1, 1, 1])
    assert not arxiv.asked("2301.00003|2401.00004")


def test_licences_are_read_only_for_kept_pairs_and_the_newest_comes_with_the_record(arxiv, tmp_path):
    same, changed = (source_with({"a.pdf": labels}) for labels in (OLD, MIDDLE))
    arxiv.add("2401.00005", ServedVersion(same), ServedVersion(same, licence=CC_BY), ServedVersion(changed))
    [task_id] = mine(["2401.00005"], tmp_path, jobs=1).task_ids
    provenance = Work(tmp_path).pair_file(task_id).provenance
    assert (provenance.old_licence, provenance.new_licence) == (CC_BY, ServedVersion.licence)
    assert arxiv.asked("abs") == ["/abs/2401.00005v2"]


def test_a_block_while_reading_a_licence_stores_no_pair_without_it(arxiv, tmp_path):
    arxiv.fail("abs", captcha)
    with pytest.raises(StopRun):
        mine(["2401.00001_arch_1_2"], tmp_path, jobs=1)
    assert not Work(tmp_path).ledger.read_text()
    [task_id] = mine(["2401.00001_arch_1_2"], tmp_path, jobs=1).task_ids
    assert Work(tmp_path).pair_file(task_id).provenance.old_licence == ServedVersion.licence


def unchanging(arxiv, count, **details):
    for _ in range(count):
        same = ServedVersion(source_with({}))
        arxiv.add(f"2301.{len(arxiv.papers):05}", same, same, **details)


def test_the_likeliest_paper_is_tried_first_and_a_second_run_repeats_it(arxiv, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("scidiagedit.mining.ranking.FIRST_LOOK", 6)
    unchanging(arxiv, 5, comment="Typos corrected")
    (recipe := tmp_path / "recipe.toml").write_text("tasks = 1")
    first = mine([recipe], tmp_path / "work", jobs=1)
    assert (first.task_ids, arxiv.asked("src/2301")) == (["2401.00001_arch_1_2"], [])
    assert "1 of 1 tasks, from 1 papers" in capsys.readouterr().err
    arxiv.add("2201.00001", ServedVersion(), ServedVersion(), comment="Updated Figure 2")
    arxiv.requests.clear()
    assert (mine([recipe], tmp_path / "work", jobs=1).task_ids, arxiv.requests) == (first.task_ids, [])


def test_the_next_round_is_downloaded_while_this_one_is_annotated(arxiv, tmp_path, monkeypatch):
    monkeypatch.setattr("scidiagedit.mining.sampling.LARGEST_ROUND", 1)
    unchanging(arxiv, 1, comment="Typos corrected")
    annotating, fetched = threading.Event(), threading.Event()

    def held_until_annotating(answer):
        if annotating.wait(60):
            fetched.set()
        return answer

    def usable(pairs):
        annotating.set()
        assert fetched.wait(60)
        return dict.fromkeys(pairs)

    arxiv.fail("src/2301", held_until_annotating)
    (recipe := tmp_path / "recipe.toml").write_text('subjects = "cs.LG"')
    # The held request would keep the licences waiting.
    monkeypatch.setattr("scidiagedit.mining.arxiv.papers._licence", lambda *_: None)
    assert mine_sources(read_sources([recipe]), tmp_path / "work", jobs=1, usable=usable).discovery.taken == 2


def test_rebuild_extracts_exactly_the_listed_pairs_and_reports_the_rest(arxiv, tmp_path):
    good = ["2401.00001_old_arch_1_3", "2401.00001_same_1_3"]
    bad = {
        "2401.00001_absent_1_3": "no such figure",
        "2401.00001_same_3_7": "no such version",
        "2401.09999_a_1_2": "no such paper",
        "nonsense": "does not name an arXiv paper",
        "2401.00001_figs_model_1_3": "SHA-256",
    }
    lines = ["task_id;new_sha256", *good, *bad]
    (tmp_path / "ids.csv").write_text("\n".join(lines) + ";" + "0" * 64)
    mined = rebuild_pairs(locate(tmp_path / "ids.csv"), tmp_path / "work", jobs=1)
    assert mined.task_ids == good == Work(tmp_path / "work").task_ids()
    assert mined.missing.keys() == bad.keys()
    for task_id, reason in bad.items():
        assert reason in mined.missing[task_id]
    assert "Planner" in Work(tmp_path / "work").pair(good[0]).after.svg
    assert not arxiv.asked("v2")


def test_rebuilding_from_a_folder_never_asks_arxiv(arxiv, tmp_path):
    (tmp_path / "papers" / "drawing").mkdir(parents=True)
    for side in ("before", "after"):
        (tmp_path / "papers" / "drawing" / f"{side}.svg").write_text("<svg/>")
    tasks = {"2401.00001_arch_1_2": (None, None), "drawing": ("0" * 64, None)}
    missing = rebuild_pairs(tasks, tmp_path / "work", local=[tmp_path / "papers"]).missing
    assert "not in the local folders" in missing["2401.00001_arch_1_2"]
    assert "SHA-256" in missing["drawing"]
    assert not arxiv.requests


def test_task_ids_come_from_any_datasets_column(tmp_path):
    pq.write_table(pa.table({"task_id": ["2401.00001_a_1_2"], "other": [1]}), tmp_path / "test.parquet")
    assert list(locate(tmp_path)) == list(locate(tmp_path / "test.parquet")) == ["2401.00001_a_1_2"]
    with pytest.raises(UserError, match="is not a file"):
        locate("mining/mistyped.txt")
