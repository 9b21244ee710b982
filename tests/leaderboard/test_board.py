import pytest

from scidiagedit.editors.protocol import Failure
from scidiagedit.leaderboard.site import build_leaderboard
from tests.support.made_up_runs import JUDGE, made_up_run

HIGH, LOW = [0.8, 0.9] * 4, [0.2, 0.3] * 4


def boards_of(*runs):
    return build_leaderboard(runs, runs[0].parent / "site").leaderboard.boards


def places(board):
    return [(row.name, row.rank or row.status) for row in board.rows]


def test_controls_stand_in_the_table_but_take_no_rank(tmp_path):
    (board,) = boards_of(
        made_up_run(tmp_path / "identity", [0] * 8, control=True),
        made_up_run(tmp_path / "weak", LOW),
        made_up_run(tmp_path / "oracle", [1] * 8, control=True),
        made_up_run(tmp_path / "strong", HIGH),
    )
    assert places(board) == [("oracle", "control"), ("strong", (1, 1)), ("weak", (2, 2)), ("identity", "control")]
    assert board.rows[2].against["identity"].mean == pytest.approx(0.25)


def test_judged_runs_are_ranked_by_composite(tmp_path):
    (board,) = boards_of(
        made_up_run(tmp_path / "exact", [{"structural": 1, "composite": 0.2}] * 8, judge=JUDGE),
        made_up_run(tmp_path / "pretty", [{"structural": 0.1, "composite": 0.7}] * 8, judge=JUDGE),
    )
    assert (board.ranked_by, places(board)) == ("composite", [("pretty", (1, 1)), ("exact", (2, 2))])


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"judge": None}, "judge or prompts"),
        ({"judge": JUDGE.model_copy(update={"id": "other prompts"})}, "judge or prompts"),
        ({"renderer": "resvg 2"}, "renderer"),
        ({"checks_version": "2"}, "checks"),
        ({"dataset": {"hash": "another"}}, "dataset"),
        ({"each": lambda number: {"paper": "all one"}}, "tasks"),
    ],
)
def test_incomparable_runs_never_share_a_ranking(tmp_path, change, difference):
    first, second = boards_of(
        made_up_run(tmp_path / "a", LOW, judge=JUDGE), made_up_run(tmp_path / "b", HIGH, **{"judge": JUDGE} | change)
    )
    assert (places(first), places(second)) == ([("a", (1, 1))], [("b", (1, 1))])
    assert difference in second.differs_in
    assert ("tasks" in second.differs_in) == (difference == "tasks")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"scores": [1] * 3, "dataset": {"tasks": 8}}, "scored on 3 of 8 tasks"),
        ({"each": lambda number: {"unscored": "down"} if number else {}}, "scored on 1 of 8 tasks"),
        ({"each": lambda number: {"unscored": "down"}}, "scored on 0 of 8 tasks"),
        ({"each": lambda number: {} if number else {"unjudged": "refused"}}, "1 of 8 tasks not judged"),
    ],
)
def test_a_partial_run_is_listed_apart_with_the_reason(tmp_path, change, reason):
    partial = made_up_run(tmp_path / "a", **{"scores": HIGH, "judge": JUDGE} | change)
    (board,) = boards_of(partial, made_up_run(tmp_path / "b", LOW, judge=JUDGE))
    assert places(board) == [("b", (1, 1)), ("a", "unranked")]
    assert reason in board.rows[1].why_unranked
    assert board.rows[0].against == board.rows[1].against == {}


def test_raster_outputs_are_ranked_and_counted(tmp_path):
    (board,) = boards_of(made_up_run(tmp_path / "painter", HIGH, each=lambda _: {"output": "output.png"}))
    assert (places(board), board.rows[0].raster_outputs) == ([("painter", (1, 1))], len(HIGH))


def test_tasks_with_no_checks_and_no_judge_give_no_ranking(tmp_path):
    (board,) = boards_of(made_up_run(tmp_path / "a", [{"editable": 1}] * 3))
    assert (board.rows[0].why_unranked, list(board.rows[0].scores)) == (
        "these tasks give no solved score",
        ["editable"],
    )


def test_breakdowns_failures_cost_and_time(tmp_path):
    details = [
        {
            "edit_types": ("relabel", "move"),
            "verified_by_type": {"relabel": 1, "move": 0},
            "edit_cost": 0.1,
            "seconds": 2,
        },
        {"edit_types": ("relabel",), "verified_by_type": {"relabel": 1}, "edit_cost": 0.3, "seconds": 4},
        {"edit_types": ("move",), "subject": None, "failure": Failure(category="raised", detail="x"), "output": None},
    ]
    (board,) = boards_of(made_up_run(tmp_path / "a", [0.5, 1, 0], each=details.__getitem__))
    (row,) = board.rows

    def means(groups):
        return {group: (found.mean, found.tasks) for group, found in groups.items()}

    assert row.scores["structural"].mean == 0.5
    assert means(row.by_edit_type) == {"relabel": (0.75, 2), "move": (0.25, 2)}
    assert means(row.verified_by_edit_type) == {"relabel": (1, 2), "move": (0, 1)}
    assert means(row.by_subject) == {"cs.LG": (0.75, 2), "unknown": (0, 1)}
    assert (row.failures, row.cost_per_task, row.seconds_per_task) == ({"raised": 1}, pytest.approx(0.2), 3)


def test_editors_with_one_name_are_told_apart_and_a_run_named_twice_is_listed_once(tmp_path):
    first = made_up_run(tmp_path / "monday", HIGH, name="mine")
    second = made_up_run(tmp_path / "friday", LOW, name="mine")
    third = made_up_run(tmp_path / "old" / "friday", [0] * 8, name="mine")
    (board,) = boards_of(first, second, third, first)
    assert sorted(row.name for row in board.rows) == ["mine (friday)", "mine (friday) 2", "mine (monday)"]
    assert len({row.page for row in board.rows}) == 3


def test_a_narrow_lead_that_is_clear_between_two_is_a_tie_among_many(tmp_path):
    ahead, level = [0.7, 0.36] * 30, [0.5, 0.47] * 30
    runs = [made_up_run(tmp_path / "ahead", ahead), *(made_up_run(tmp_path / f"level{n}", level) for n in range(4))]
    assert boards_of(*runs[:2])[0].rows[0].rank == (1, 1)
    (board,) = boards_of(*runs)
    assert (board.rows[0].rank, board.paired_confidence) == ((1, 5), pytest.approx(0.9875))
    assert "its 98.75% interval" in (tmp_path / "site" / "leaderboard.md").read_text()


def test_one_entry_cannot_rename_the_dataset_or_the_judge_of_the_others(tmp_path):
    first, second = boards_of(
        made_up_run(tmp_path / "a", LOW, judge=JUDGE, dataset={"name": "renamed"}),
        made_up_run(tmp_path / "b", LOW, judge=JUDGE),
        made_up_run(tmp_path / "c", LOW, judge=JUDGE),
        made_up_run(tmp_path / "0", LOW, judge=JUDGE.model_copy(update={"model": "renamed"})),
    )
    assert (first.dataset.name, first.judge, len(second.rows)) == ("made-up", JUDGE, 1)


def test_a_table_says_if_some_tasks_have_no_ranking_score(tmp_path):
    boards_of(made_up_run(tmp_path / "a", [1, 0, {"editable": 1}]))
    assert "Only 2 of the 3 tasks have a solved score" in (tmp_path / "site" / "leaderboard.md").read_text()


def test_rare_subjects_are_pooled_and_a_group_of_few_papers_claims_no_interval(tmp_path):
    subjects = ["cs.CV"] * 6 + ["cs.CL"] * 2 + [f"math.{letter}" for letter in "ABCDEFGH"]
    (board,) = boards_of(made_up_run(tmp_path / "a", [0.5] * 16, each=lambda number: {"subject": subjects[number]}))
    found = {name: (part.tasks, part.low, part.high) for name, part in board.rows[0].by_subject.items()}
    assert (len(found), found["cs.CV"][0], found["cs.CL"], found["others"]) == (8, 6, (2, 0, 1), (3, 0, 1))
    words = " ".join((tmp_path / "site" / "leaderboard.md").read_text().split())
    assert "| a | 0.500 [0.270, 0.730] | 0.500 | 0.500 |" in words
