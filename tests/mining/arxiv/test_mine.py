"""From sources to pairs, over HTTP."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.mining.mine import mine
from scidiagedit.mining.rebuild import locate, rebuild_pairs
from tests.support.arxiv import ServedVersion, captcha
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
    arxiv.fail("src.*v3", captcha)
    with pytest.raises(StopRun):
        mine(sources, tmp_path, jobs=1)
    assert mine(sources, tmp_path, jobs=1).task_ids == ["2401.00001_figs_model_1_3"]
    assert arxiv.asked("src") == ["/src/2401.00001v1", "/src/2401.00001v3", "/src/2401.00001v3"]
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
