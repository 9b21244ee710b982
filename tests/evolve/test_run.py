import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.core.files import locked
from scidiagedit.core.pictures import decode
from scidiagedit.editors.agent.skill import Skill
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval.run import evaluate
from scidiagedit.evolve import run
from scidiagedit.evolve.dry_run import outlook
from scidiagedit.llm.budget import Budget, BudgetSpent
from scidiagedit.llm.settings import Price
from tests.evolve.conftest import AGENT, PAPERS, tasks
from tests.support.agents import appends, by_step
from tests.support.judges import always_first, fair
from tests.support.model_server import FAULTS, ModelServer
from tests.support.tasks import sample_task

HELPFUL, HARMFUL = appends("Remove notes.", "<b>Notes</b> stayed."), appends("Remove titles.")
BAD = {"rationale": "", "edits": [*HELPFUL["edits"], HELPFUL["edits"][0] | {"path": "../start/SKILL.md"}]}
NOTHING = {"rationale": "Nothing to learn.", "edits": []}


def story(evolution):
    return [(c.proposal.parent, c.verdict.outcome, c.verdict.evicted) for c in evolution.candidates]


def test_a_helpful_patch_is_admitted_and_a_harmful_one_is_not_returned(evolve, coach, tmp_path):
    mend = HARMFUL["edits"][0] | {"operator": "replace", "anchor": "Remove titles.", "content": "Keep titles."}
    coach.answer = by_step(HELPFUL, HARMFUL, HARMFUL | {"edits": [mend]}, appends("Be kind."), NOTHING, NOTHING)
    evolution = evolve(epochs=3)
    assert story(evolution)[:5] == [
        (None, "start", None),
        (0, "admitted", None),
        (1, "admitted", None),  # there was room
        (2, "admitted", 2),  # of two that tie, the newer leaves
        (0, "rejected", None),  # it only ties with the worst
    ]
    start, helped, harmed = (each.verdict.score for each in evolution.candidates[:3])
    assert helped > max(start, harmed)
    assert Skill.load(tmp_path / "skill").files["SKILL.md"].endswith("Follow the instruction.\nRemove notes.\n")
    assert "+Remove titles." in (evolution.folder.candidate(2) / "patch.diff").read_text()
    assert "Remove titles." in Skill.load(evolution.folder.candidate(2) / "skill").files["SKILL.md"]
    assert f"- 2: a patch to 1, admitted. Validation score {harmed:.3f}." in coach.requests[-1].text
    page = evolution.folder.page.read_text()
    assert (page.count("<circle"), page.count('<article class="card"')) == (5, 7)
    assert "&lt;b&gt;Notes" in page
    assert "<b>Notes" not in page


def test_a_better_skill_takes_the_place_of_the_worst(evolve, coach):
    coach.answer = by_step(HARMFUL, HELPFUL)
    assert story(evolve(frontier=2))[1:] == [(0, "admitted", None), (1, "admitted", 1)]


def test_when_no_patch_helps_the_starting_skill_is_returned(evolve, coach, tmp_path):
    coach.answer = by_step(HARMFUL, NOTHING)
    evolve()
    assert Skill.load(tmp_path / "skill").files == Skill.load(evolve.start).files


def test_the_test_split_is_never_read_and_the_coach_never_sees_validation(evolve, agent, coach, dataset, tmp_path):
    shutil.copytree(dataset, tmp_path / "data")
    for file in [*(tmp_path / "data").glob("data/test-*"), tmp_path / "data" / "annotations.jsonl"]:
        file.unlink()
    coach.answer = by_step(HELPFUL, HARMFUL)
    evolve(data=tmp_path / "data")
    for server, splits in ((agent, ("train", "validation")), (coach, ("train",))):
        told = "".join(request.text for request in server.requests)
        assert {paper for papers in PAPERS.values() for paper in papers if paper in told} == {
            paper for split in splits for paper in PAPERS[split]
        }


@pytest.mark.parametrize("shown", [True, False])
def test_the_coach_sees_the_evidence_and_the_authors_figure_unless_it_is_withheld(evolve, coach, shown):
    (evolve.start / "SKILL.md").write_text((evolve.start / "SKILL.md").read_text() + "Be wordy.\n")
    coach.answer, task = NOTHING, sample_task()
    evolve(batch_size=2, demonstrations=shown)
    [request] = coach.requests
    for part in ("> edit-elements", "structural 0.", "# Task 2 of 2"):
        assert part in request.text
    assert request.text.count("Be wordy.") == 1
    assert "- make-room: Shift all that lies past a line" in request.body["messages"][0]["content"]
    # Each of the two tasks has three mistakes. The overflow comes of the last.
    mistakes = re.findall(r"^- (\d)\. \((.+?)\) Expected: .+ Found: .+ At \[(\d+)", request.text, re.M)
    assert (
        mistakes
        == [("1", "Not removed", "264"), ("2", "Wrong words or style", "445"), ("3", "Changed unasked", "431")] * 2
    )
    assert "Not scored" not in request.text
    agents, *authors = request.text.split("# Task 2")[0].split("The author's edits, on the canvas [0 0 600 300]")
    assert "“A far too long decoder”" in agents.partition("The agent's edits")[2]
    assert ["Remove the label “frozen weights”." in each for each in authors] == [True] * shown
    assert (len(request.images), request.images[0]) == (6 if shown else 4, task.input_image)
    assert (task.target_image in request.images) == shown
    assert (0xD8, 0x1B, 0x60) in {colour for _, colour in decode(request.images[1]).convert("RGB").getcolors(10**6)}


def test_a_bad_patch_goes_back_with_the_reason_for_three_rounds_at_most(evolve, coach):
    coach.answer = by_step([BAD, "No JSON.", HELPFUL], [BAD, BAD, BAD, HARMFUL])
    evolution = evolve()
    assert [outcome for _, outcome, _ in story(evolution)] == ["start", "admitted", "no_patch"]
    assert "edit 2 (append in ../start/SKILL.md): the skill has no such file" in coach.requests[1].parts[-1]
    assert (coach.calls, len(evolution.candidates[1].proposal.refusals)) == (6, 2)
    assert evolution.best.skill.files["SKILL.md"].count("Remove notes.") == 1
    assert "Remove notes." not in (evolve.start / "SKILL.md").read_text()


def test_a_skill_that_was_tried_is_not_scored_again(evolve, coach):
    coach.answer = by_step(HARMFUL, [HARMFUL, NOTHING])
    assert evolve(frontier=1).candidates[2].proposal.refusals == ("it makes the same skill as candidate 1",)


def test_with_a_judge_the_reward_is_composite(evolve, coach):
    coach.answer = NOTHING
    with ModelServer(fair(list(tasks()))) as judge:
        evolution = evolve(judge=judge.model("judge"), batch_size=2, demonstrations=False)
    assert (evolution.setup.reward, evolution.best.verdict.score) == ("composite", 0)
    assert "against the author's revision: loss and loss" in coach.requests[0].text
    assert "Its reasons" not in coach.requests[0].text


def test_a_judge_or_a_coach_that_is_down_gives_no_verdict(evolve, coach):
    with ModelServer(FAULTS["refusal"]) as judge:
        with pytest.raises(StopRun, match="1 of 1 validation tasks have no composite"):
            evolve(judge=judge.model("judge"), batch_size=2)
        judge.answer, coach.answer = always_first, FAULTS["500"]
        with pytest.raises(StopRun, match="the Coach failed"):
            evolve(judge=judge.model("judge"), batch_size=2)
        coach.answer = HELPFUL
        assert story(evolve(judge=judge.model("judge"), batch_size=2))[1] == (0, "admitted", None)


def test_a_task_that_cannot_be_scored_counts_neither_for_nor_against(evolve, agent, coach, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "MOST_UNSCORED", 0.5)
    write_dataset((replace(t, split="validation") if "3333.00001" in t.task_id else t for t in tasks()), tmp_path / "d")
    agent.answer = lambda r: FAULTS["500"] if "3333.00001" in r.text and "Remove notes." in r.text else AGENT(r)
    coach.answer = HELPFUL
    start, child = (each.verdict for each in evolve(data=tmp_path / "d", batch_size=2).candidates)
    [lost] = child.unscored
    assert child.rewards[lost] == start.rewards[lost] < child.score


class Killed(BaseException):
    pass


def test_it_resumes_after_a_kill_before_any_write_and_pays_for_nothing_twice(
    evolve, agent, coach, tmp_path, monkeypatch
):
    coach.answer = by_step([BAD, HELPFUL], HARMFUL)
    whole, calls = evolve(out=tmp_path / "whole"), (agent.calls, coach.calls)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "new cache"))
    met, rename = set(), Path.replace

    def dies_once(path, target):
        # Within a run, which has tests of its own, only before each edit is stored.
        wanted = "runs" not in target.parts or target.parent.name == "edits"
        if target.is_relative_to(tmp_path / "skill") and wanted and target not in met:
            met.add(target)
            raise Killed
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", dies_once)
    resumed = None
    while resumed is None:
        try:
            resumed = evolve()
        except Killed:
            continue
    assert len(met) > 20
    assert resumed.candidates == whole.candidates
    assert Skill.load(tmp_path / "skill") == Skill.load(tmp_path / "whole")
    assert (agent.calls, coach.calls) == (2 * calls[0], 2 * calls[1])


def test_one_budget_holds_for_every_role_and_a_higher_one_goes_on(evolve, agent, coach):
    coach.answer, price = by_step(HELPFUL, HARMFUL), Price(0, 1000)
    with pytest.raises(BudgetSpent):
        evolve(paying={"price": price, "budget": Budget(1.0)})
    assert coach.calls == 1
    assert (agent.calls + coach.calls) * 0.1 <= 1.0
    evolution = evolve(paying={"price": price, "budget": Budget(50)})
    assert evolution.cost == pytest.approx((agent.calls + coach.calls) * 0.1)


def test_a_dry_run_counts_what_is_left_and_neither_calls_nor_writes(evolve, agent, coach, tmp_path):
    paying = {"price": Price(1, 1)}
    ahead = evolve.through(outlook, epochs=2, paying=paying)
    assert (ahead.steps, ahead.tasks, ahead.usage["Coach"].calls) == (4, 9, 4)
    assert ahead.usage["editor"].cost > 0
    assert (agent.calls, coach.calls, (tmp_path / "skill").exists()) == (0, 0, False)
    coach.answer = NOTHING
    evolve()
    assert (evolve.through(outlook, epochs=2).tasks, evolve.through(outlook).tasks) == (4, 0)


def test_eval_refuses_the_skill_on_the_papers_that_it_was_evolved_on(evolve, agent, coach, dataset, tmp_path):
    coach.answer = HELPFUL
    evolution = evolve(batch_size=2)
    assert Skill.load(tmp_path / "skill").papers == {*PAPERS["train"], *PAPERS["validation"]}
    for skill in (tmp_path / "skill", evolution.folder.candidate(1) / "skill"):
        for split in ("train", "validation", "all"):
            editor = EditorSettings.of("agent", options={"skill": str(skill)})
            with pytest.raises(UserError, match="was evolved on"):
                evaluate(dataset, editor, tmp_path / "run", split=split, editor_model=agent.model())
    with pytest.raises(UserError, match="was evolved on"):
        evaluate(dataset, f"cmd:cat {tmp_path}/skill/SKILL.md", tmp_path / "run", split="train")


def test_nothing_of_the_users_is_replaced_and_no_two_searches_are_mixed(evolve, coach, tmp_path):
    coach.answer = NOTHING
    with pytest.raises(UserError, match="Choose a new or empty folder"):
        evolve(out=evolve.start)
    evolve()
    for settings, problem in (({"name": "other"}, "another agent"), ({"batch_size": 2}, "another batch size")):
        with pytest.raises(UserError, match=problem):
            evolve(**settings)
    (main := tmp_path / "skill" / "SKILL.md").write_text("mine")
    with pytest.raises(UserError, match="changed by hand"):
        evolve(epochs=2)
    assert main.read_text() == "mine"


def test_a_folder_in_use_is_left_alone(evolve, agent, tmp_path):
    with locked(tmp_path / "skill"), ThreadPoolExecutor() as other, pytest.raises(UserError, match="another command"):
        other.submit(evolve).result()
    assert agent.calls == 0


def test_an_agent_that_can_do_nothing_is_not_coached_until_its_server_is_mended(evolve, agent, coach):
    agent.answer = "I have no tools."
    with pytest.raises(StopRun, match="failed every validation task"):
        evolve()
    assert coach.calls == 0
    agent.answer, coach.answer = AGENT, NOTHING
    assert evolve(batch_size=2).best.verdict.score > 0


def test_a_mistyped_coach_can_be_corrected_in_the_same_folder(evolve, agent, coach):
    coach.answer = lambda request: NOTHING if request.body["model"] == "coach" else FAULTS["no-model"]
    with pytest.raises(StopRun, match="was not found"):
        evolve(batch_size=2, coached_by="caoch")
    calls = agent.calls
    assert (evolve(batch_size=2).setup.coach, agent.calls) == ("coach", calls)
    with pytest.raises(UserError, match="another Coach"):
        evolve(batch_size=2, coached_by="other")


def test_a_dataset_without_validation_tasks_is_refused(evolve, tmp_path):
    write_dataset((task for task in tasks() if task.split != "validation"), tmp_path / "data")
    with pytest.raises(UserError, match=r"validation split of .* has no tasks"):
        evolve(data=tmp_path / "data")
