import csv
import json
import shutil
from pathlib import Path

import pytest
from lxml import html

from scidiagedit.core.files import cache_folder
from scidiagedit.eval.records import Run
from scidiagedit.eval.run import evaluate
from scidiagedit.leaderboard.receipts import Receipts
from scidiagedit.leaderboard.result import Result
from scidiagedit.leaderboard.site import build_leaderboard
from scidiagedit.leaderboard.submit import submit
from scidiagedit.leaderboard.verifier import Verifier
from scidiagedit.leaderboard.verify import verify
from tests.support.in_process import InProcess, command  # noqa: F401
from tests.support.judges import always_first, scripted_judge
from tests.support.made_up_runs import JUDGE, made_up_run
from tests.support.model_server import ModelServer
from tests.support.submissions import typed_up


def rows(*sources, site, dataset=None):
    boards = build_leaderboard(sources, site, Verifier(lambda _: dataset)).leaderboard.boards
    return {row.name: row for board in boards for row in board.rows}


def saved(run, path):
    Result.of(Run.open(run)).save(path)
    return path


@pytest.mark.parametrize(("archive", "why"), [(True, "does not bear it out"), (False, "has no archive")])
def test_a_typed_up_result_is_listed_and_never_ranked(unjudged, tmp_path, command, archive, why):  # noqa: F811
    forged = typed_up(unjudged.submission).save(tmp_path, cover_up=True)
    if not archive:
        forged.with_suffix(".zip").unlink()
    site = tmp_path / "site"
    done = command("leaderboard", forged, unjudged.submission.result, "--out", site, "--dataset", unjudged.dataset)
    assert why in done.stderr
    lines = csv.DictReader((site / "leaderboard.csv").read_text().splitlines())
    assert [(line["editor"], line["rank_best"], line["verification"]) for line in lines] == [
        ("Honest", "1", "recomputed"),
        ("Forged", "", ""),
    ]
    ranking, others, *_ = (table.text_content() for table in html.parse(site / "index.html").iter("table"))
    assert ("recomputed" in ranking, "Forged" in ranking, why in others) == (True, False, True)


def test_no_mark_that_comes_with_a_result_counts(unjudged, tmp_path):
    forged = typed_up(unjudged.submission).save(tmp_path, cover_up=True)
    for folder in ("receipts", ".scidiagedit/receipts", "site/receipts"):
        Receipts(tmp_path / folder).add(Result.load(forged), "recomputed")
    # Nor does the receipt of the result that it was made from.
    verify(unjudged.submission.result, dataset=unjudged.dataset)
    assert rows(tmp_path, site=tmp_path / "site")["Forged"].status == "unranked"

    for mark in ({"verified": True}, {"verification": "recomputed"}):
        (tmp_path / "marked.json").write_text(json.dumps(json.loads(forged.read_text()) | mark))
        site = build_leaderboard([tmp_path / "marked.json", unjudged.run], tmp_path / "site")
        assert site.unreadable == (tmp_path / "marked.json",)


def test_a_result_that_was_verified_once_needs_neither_archive_nor_dataset(unjudged, tmp_path):
    assert "could not be checked" in rows(unjudged.submission.result, site=tmp_path / "site")["Honest"].why_unranked
    verify(unjudged.submission.result, dataset=unjudged.dataset)
    shutil.rmtree(cache_folder("datasets"))
    alone = Path(shutil.copy(unjudged.submission.result, tmp_path))
    assert rows(alone, site=tmp_path / "site")["Honest"].rank == (1, 1)


def test_anothers_verdicts_are_ranked_only_once_they_are_judged_again(judged, tmp_path):
    result = judged.submission.result
    assert verify(result, dataset=judged.dataset).problems == []
    assert "not judged again" in rows(result, site=tmp_path)["My editor"].why_unranked
    verify(result, judge=judged.server.model())
    assert (row := rows(result, site=tmp_path)["My editor"]).rank == (1, 1)
    assert row.verification == "judged again"


def test_ones_own_judged_submission_is_ranked_until_a_judge_disagrees(judged, tmp_path):
    run = shutil.copytree(judged.run, tmp_path / "run")
    with ModelServer(scripted_judge(lambda *_: "cannot tell", lambda *_: "tie"), record=False) as kind:
        evaluate(judged.dataset, None, run, judge=kind.model(), workers=InProcess(), report=False)
    result = submit(run, dataset=judged.dataset, name="Mine").result
    assert rows(result, site=tmp_path / "site")["Mine"].verification == "own run"
    with ModelServer(always_first, record=False) as other:
        assert verify(result, judge=other.model()).problems
    assert rows(result, site=tmp_path / "site")["Mine"].status == "unranked"


def test_a_controls_scores_under_another_name_take_no_rank(tmp_path):
    oracle = made_up_run(tmp_path / "oracle", [1] * 6, control=True)
    copy = saved(made_up_run(tmp_path / "copy", [1] * 6), tmp_path / "copy.json")
    found = rows(oracle, copy, site=tmp_path / "site")
    assert {name: row.status for name, row in found.items()} == {"oracle": "control", "copy": "unranked"}


def test_unverified_results_change_nothing_that_is_said_of_the_verified(tmp_path):
    mine = made_up_run(tmp_path / "mine", [0.5] * 6, name="editor")
    (alone,) = build_leaderboard([mine], tmp_path / "site").leaderboard.boards
    claims = {"name": "editor", "dataset": {"name": "renamed", "origin": "published"}}
    others = [made_up_run(tmp_path / f"a{n}", [n / 2] * 5 + [0], **claims) for n in range(2)]
    others.append(made_up_run(tmp_path / "judged", [1] * 6, judge=JUDGE))
    files = [saved(run, run.with_suffix(".json")) for run in others]
    first, _ = build_leaderboard([*files, mine], tmp_path / "site").leaderboard.boards
    assert (first.dataset, first.compared, len(first.unranked)) == (alone.dataset, alone.compared, 2)


def test_a_run_folder_among_a_public_leaderboards_files_is_not_the_users_own(tmp_path):
    made_up_run(tmp_path / "public" / "planted", [1] * 6)
    (tmp_path / "public" / "results").mkdir()
    (tmp_path / "public" / "datasets.txt").touch()
    assert rows(tmp_path / "public", site=tmp_path / "site") == {}
