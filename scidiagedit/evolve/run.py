"""The paper's skill evolution. Running it again resumes it."""

import math
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.core.files import locked, write_atomic
from scidiagedit.core.parallel import Workers
from scidiagedit.core.tabular import read_text
from scidiagedit.editors.agent.editor import tool_names
from scidiagedit.editors.agent.options import Options
from scidiagedit.editors.agent.skill import Skill, files_of
from scidiagedit.eval.records import Run, TaskResult
from scidiagedit.eval.run import evaluate
from scidiagedit.evolve import coach
from scidiagedit.evolve.feedback import case
from scidiagedit.evolve.frontier import Member
from scidiagedit.evolve.page import write_page
from scidiagedit.evolve.patch import difference
from scidiagedit.evolve.plan import Plan, Running, planned
from scidiagedit.evolve.records import Candidate, Evolution, Outcome, Proposal, Verdict, total
from scidiagedit.evolve.search import Search
from scidiagedit.llm.model import Model

# A judge may always refuse some figure, and that must not end the search. With more gaps, a verdict would be a guess.
MOST_UNSCORED = 0.1
# Sums of the same rewards in another order must tie.
DECIMALS = 9


def evolve(
    dataset: Path,
    out: Path,
    model: Model,
    coach: Model,
    *,
    start: Path | None = None,
    search: Search | None = None,
    running: Running | None = None,
    on_verdict: Callable[[Evolution], None] = lambda evolution: None,
) -> Evolution:
    """Evolve the skill `start` for the agent on `model`. After each step, `out` is the best skill so far."""
    plan = planned(dataset, out, model, coach, start, search or Search(), running or Running())
    with locked(out), Workers(plan.running.jobs) as workers:
        evolution = Evolution(plan.folder, plan.setup, plan.folder.candidates())
        plan.setup.save(plan.folder.setup)
        # The runs hold the dataset's figures, which are under their papers' licences.
        write_atomic(plan.folder.work / ".gitignore", "runs/\n")
        if evolution.candidates:
            _publish(evolution)
        steps = _Steps(plan, workers, evolution)
        for number in range(len(evolution.candidates), plan.setup.steps + 1):
            evolution.candidates.append(steps.take(number))
            _publish(evolution)
            on_verdict(evolution)
    return evolution


class _Steps:
    def __init__(self, plan: Plan, workers: Workers, evolution: Evolution) -> None:
        self._plan, self._workers, self._evolution = plan, workers, evolution

    def take(self, number: int) -> Candidate:
        folder = self._plan.folder
        if number == 0:
            shutil.rmtree(folder.candidate(0), ignore_errors=True)  # it may be of another starting skill
            Proposal(files=dict(self._plan.start.files)).save(folder.proposal(0))
        elif not folder.proposal(number).is_file():
            self._propose(number).save(folder.proposal(number))
        proposal, verdict = Proposal.load(folder.proposal(number)), Verdict(outcome="no_patch")
        if proposal.files:
            parent = None if proposal.parent is None else self._evolution.candidates[proposal.parent]
            Skill(proposal.files, self._plan.setup.origin).save(folder.candidate(number) / "skill")
            if parent:
                write_atomic(folder.candidate(number) / "patch.diff", difference(parent.skill.files, proposal.files))
            verdict = self._validate(number, Skill(proposal.files), parent)
        verdict.save(folder.verdict(number))
        return Candidate(number, proposal, verdict)

    def _propose(self, number: int) -> Proposal:
        plan, history = self._plan, self._evolution.candidates
        parent, batch = history[self._evolution.frontier.parent(number).number], plan.batches[number - 1]
        run, results, cost = self._run(parent.skill, parent.number, plan.folder.run(number, "train"), "train", batch)
        shown = plan.setup.search.demonstrations
        cases = [
            case(task, run, results[task.task_id], self._workers, parent.skill.files, demonstrations=shown)
            for task in plan.dataset.tasks("train")
            if task.task_id in results
        ]
        model = plan.coach.metered()
        system = coach.briefing(plan.setup, tool_names(Options.of(plan.running.options)))
        advice = coach.advise(model, system, coach.request(parent, history, cases), plan.setup, parent.skill, history)
        rewards = [each.scores[plan.setup.reward] for each in results.values() if plan.setup.reward in each.scores]
        return Proposal(
            files=dict(advice.skill.files) if advice.skill else None,
            parent=parent.number,
            batch=batch,
            batch_score=_mean(rewards) if rewards else None,
            patch=advice.patch,
            refusals=advice.refusals,
            cost=total(cost, model.usage.cost),
        )

    def _validate(self, number: int, skill: Skill, parent: Candidate | None) -> Verdict:
        """Every candidate is scored on the tasks that the starting skill has a reward for."""
        plan, reward = self._plan, self._plan.setup.reward
        task_ids = tuple(parent.verdict.rewards) if parent else plan.validation
        run, results, cost = self._run(skill, number, plan.folder.run(number, "validation"), "validation", task_ids)
        rewards = {task_id: each.scores[reward] for task_id, each in results.items() if reward in each.scores}
        unscored = tuple(task_id for task_id in task_ids if task_id not in rewards)
        if len(unscored) > MOST_UNSCORED * len(task_ids):
            raise StopRun(
                f"{len(unscored)} of {len(task_ids)} validation tasks have no {reward} score, which is too many for a "
                f"verdict. See why in {run.folder}, and run this again to retry them."
            )
        if parent is None:
            if all(each.failure for each in results.values()):
                raise StopRun(
                    f"the agent failed every validation task with the starting skill. See its traces in {run.folder}, "
                    f"and check that {plan.model.name} can call tools."
                )
            return Verdict(
                outcome="start", score=_mean([*rewards.values()]), rewards=rewards, unscored=unscored, cost=cost
            )
        rewards = parent.verdict.rewards | rewards
        score, before = _mean([*rewards.values()]), self._evolution.frontier
        outcome: Outcome = "admitted" if before.admits(score) else "rejected"
        left = set(before.members) - set(before.offered(Member(number, score)).members)
        evicted = left.pop().number if left else None
        return Verdict(outcome=outcome, score=score, rewards=rewards, unscored=unscored, evicted=evicted, cost=cost)

    def _run(
        self, skill: Skill, number: int, out: Path, split: str, task_ids: Sequence[str]
    ) -> tuple[Run, dict[str, TaskResult], float | None]:
        """The results of the tasks that could be scored, and what they cost."""
        plan = self._plan
        settings = {
            **plan.running.arguments(plan.model),
            "split": split,
            "task_ids": task_ids,
            "workers": self._workers,
        }
        with plan.editor(skill, number) as editor:
            summary = evaluate(plan.dataset.folder, editor, out, **settings)
            if summary.unscored or summary.unjudged:
                summary = evaluate(plan.dataset.folder, editor, out, **settings)
        run = Run.open(out)
        cost = total(summary.edit_cost, summary.judge_cost if plan.running.judge else 0.0)
        return run, {each.task_id: each for each in run.results() if each.unscored is None}, cost


def _mean(rewards: Sequence[float]) -> float:
    return round(math.fsum(rewards) / len(rewards), DECIMALS)


def _publish(evolution: Evolution) -> None:
    """Make the folder itself the best skill so far. A file that no candidate has is the user's, and is not lost."""
    out, best = evolution.folder.out, evolution.best.skill
    known = {file for each in evolution.candidates for file in (each.proposal.files or {}).items()}
    present = dict(files_of(out))
    if foreign := [path for name, path in present.items() if (name, read_text(path)) not in known]:
        raise UserError(f"{foreign[0]} was added or changed by hand. Move it elsewhere, and run this again to go on.")
    Skill(best.files, evolution.setup.origin).save(out)
    for name in present.keys() - best.files.keys():
        present[name].unlink()
    write_page(evolution)
