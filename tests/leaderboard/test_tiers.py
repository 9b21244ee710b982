"""`solved`, and scores by tier, from a run's summary to the site."""

import json
from dataclasses import replace

import pytest

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.eval.records import Run
from scidiagedit.eval.run import evaluate
from scidiagedit.eval.summary import summarize
from scidiagedit.eval.wording import summary_lines
from scidiagedit.leaderboard.site import build_leaderboard
from scidiagedit.leaderboard.submit import submit
from scidiagedit.leaderboard.verify import verify
from tests.support.in_process import InProcess
from tests.support.made_up_runs import made_up_run
from tests.support.submissions import CLOSED, FAILED, HALF, HALF_DONE, WHOLE, Altered, four_tasks

TIERS = {WHOLE: "labels", HALF: "labels", FAILED: "structural", CLOSED: None}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, quick):
    """A run in which one task is done, two are half done and one failed."""
    folder = tmp_path_factory.mktemp("tiers")
    tasks = [replace(t, annotation=t.annotation.model_copy(update={"tier": TIERS[t.task_id]})) for t in four_tasks()]
    write_dataset(tasks, folder / "dataset")
    (folder / "outputs").mkdir()
    for task_id, svg in {HALF: HALF_DONE, WHOLE: tasks[0].target.svg, CLOSED: HALF_DONE}.items():
        (folder / "outputs" / f"{task_id}.svg").write_text(svg, encoding="utf-8")
    evaluate(folder / "dataset", f"folder:{folder}/outputs", folder / "run", workers=InProcess())
    return folder


def summary_of(folder):
    run = Run.open(folder)
    return summarize(run.manifest, run.results())


def tiered(folder, scores):
    """The first eight tasks are of the tier `labels`."""
    return made_up_run(folder, scores, each=lambda number: {"tier": "labels" if number < 8 else "structural"})


def test_only_a_whole_edit_is_solved(folder):
    results = {path.parent.name: json.loads(path.read_text()) for path in folder.glob("run/tasks/*/result.json")}
    assert {name: each["scores"]["solved"] for name, each in results.items()} == {
        WHOLE: 1,
        HALF: 0,
        FAILED: 0,
        CLOSED: 0,
    }
    assert results[HALF]["scores"]["structural"] > 0
    assert {name: each["tier"] for name, each in results.items()} == TIERS
    summary = json.loads((folder / "run" / "summary.json").read_text())
    solved = {tier: (each["solved"]["mean"], each["solved"]["tasks"]) for tier, each in summary["by_tier"].items()}
    assert (summary["scores"]["solved"]["mean"], solved) == (0.25, {"labels": (0.5, 2), "structural": (0, 1)})
    assert "tier labels</th>" in (folder / "run" / "report.html").read_text()


def test_a_submissions_tiers_are_verified(folder, tmp_path):
    submission = submit(folder / "run", tmp_path / "results")
    altered = Altered.of(submission)
    assert altered.result["by_tier"] == json.loads((folder / "run" / "summary.json").read_text())["by_tier"]
    altered.result["by_tier"]["labels"]["solved"]["low"] = 0.4
    assert "`low` of solved in the tier labels is stated as 0.4" in verify(altered.save(tmp_path)).problems[0]
    altered.task(WHOLE)["tier"] = "structural"
    assert verify(altered.save(tmp_path, cover_up=True)).problems == [f"{WHOLE}: its tier is not the dataset's"]


def test_a_tier_has_an_interval_unless_it_has_too_few_papers(tmp_path):
    summary = summary_of(tiered(tmp_path / "run", [1, 1, 1, 0] * 2 + [0, 0]))
    labels = summary.by_tier["labels"]["solved"]
    assert 0 < labels.low < labels.mean == 0.75
    lines = [" ".join(line.split()) for line in "\n".join(summary_lines(summary, tmp_path)).splitlines()]
    assert f"solved, tier labels 0.750 {labels.low:.3f} to {labels.high:.3f} 8" in lines
    assert "solved, tier structural 0.000 too few papers 2" in lines


def test_solved_ranks_and_partial_credit_only_orders_a_tie(tmp_path):
    def run(name, solved, credit):
        return tiered(
            tmp_path / name,
            [{"solved": float(n < solved), "structural": 1 if n < solved else credit} for n in range(10)],
        )

    site = build_leaderboard([run("a", 2, 0.5), run("b", 2, 0.99), run("c", 9, 0)], tmp_path / "site")
    (board,) = json.loads((tmp_path / "site" / "leaderboard.json").read_text())["boards"]
    assert board["ranked_by"] == "solved"
    assert [(row["name"], row["rank"]) for row in board["rows"]] == [("c", [1, 1]), ("b", [2, 3]), ("a", [2, 3])]
    assert [scores["solved"]["mean"] for scores in board["rows"][0]["by_tier"].values()] == [1, 0.5]
    for page in (site.index, site.index.with_name("leaderboard.md"), site.index.parent / board["rows"][0]["page"]):
        assert all(words in page.read_text() for words in ("Solved, by tier", "labels (8)", "structural (2)"))


def test_a_result_without_solved_never_joins_one_with_it(tmp_path):
    runs = [made_up_run(tmp_path / "old", [{"structural": 1}]), made_up_run(tmp_path / "new", [1])]
    boards = build_leaderboard(runs, tmp_path / "site").leaderboard.boards
    assert {board.rows[0].name: board.ranked_by for board in boards} == {"old": "structural", "new": "solved"}


@pytest.mark.parametrize(("first", "status"), [(1, "ranked"), ({"preserved": 1}, "unranked")])
def test_tasks_that_have_only_preserved(tmp_path, first, status):
    run = tiered(tmp_path / "run", [first] * 8 + [{"preserved": 0.5}] * 2)
    summary = summary_of(run)
    assert list(summary.by_tier["structural"]) == ["preserved"]
    assert not any("tier structural" in line for line in summary_lines(summary, run))
    site = build_leaderboard([run], tmp_path / "site")
    assert site.leaderboard.boards[0].rows[0].status == status and "Preserved" in str(site)
    assert ("Only 8 of the 10 tasks have a solved score" in " ".join(str(site).split())) == (status == "ranked")
