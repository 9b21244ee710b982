"""Two runs, task by task: where each wins, and whether either leads."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from scidiagedit.core.errors import UserError
from scidiagedit.core.pages import one_line
from scidiagedit.core.phrases import counted, did_you_mean
from scidiagedit.eval.records import JUDGE_SCORES, SCORES, Run, TaskResult
from scidiagedit.eval.statistics import MIN_PAPERS, Estimate, paired_difference
from scidiagedit.eval.summary import task_means
from scidiagedit.eval.table import what_went_wrong

SIDES = ("first", "second")
# Means of the same values in another order must tie.
DECIMALS = 9
LONGEST_REASON = 200


@dataclass(frozen=True)
class Comparison:
    names: tuple[str, str]
    score: str
    difference: Estimate
    """The first run's lead."""
    table: pd.DataFrame
    """One row for each task that both have the score for, from the first's greatest lead to the second's."""
    left_out: tuple[str, ...]
    """The tasks that only one run has the score for."""

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        table, lead = self.table, self.difference
        yield f"{self.score}, on {counted(lead.tasks, 'task')}"
        for side, name in zip(SIDES, self.names, strict=True):
            yield f"  {side:<6}  {table[side].mean():.3f}  {name}"
        if lead.papers < MIN_PAPERS:
            verdict = "too few papers to tell"
        else:
            ahead = "the first leads" if lead.low > 0 else "the second leads" if lead.high < 0 else "neither leads"
            verdict = f"95% interval {lead.low:+.3f} to {lead.high:+.3f}: {ahead}"
        yield f"First minus second: {lead.mean:+.3f} ({verdict})."
        if self.left_out:
            yield f"Left out, as only one run has the score: {len(self.left_out)} (first: {self.left_out[0]})."
        yield f"\n{self._wins().to_string()}"
        for side, other in (SIDES, SIDES[::-1]):
            won = table[table["winner"] == side].sort_values("difference", ascending=side == "second", kind="stable")
            yield f"\nThe {side} wins {counted(len(won), 'task')}{':' if len(won) else '.'}"
            for row in won.to_dict("records"):
                yield f"  {one_line(row['task_id'])}  {row[side]:.3g} to {row[other]:.3g}"
                for reason in row[f"{other}_findings"][:1]:
                    yield f"      the {other}: {textwrap.shorten(one_line(reason), LONGEST_REASON)}"

    def _wins(self) -> pd.DataFrame:
        table = self.table
        groups = {"all": table, **{f"tier {tier}": part for tier, part in table.groupby("tier")}}
        groups |= {f"type {kind}": part for kind, part in table.explode("edit_types").groupby("edit_types")}
        counts = {name: part["winner"].value_counts() for name, part in groups.items()}
        wins = pd.DataFrame(counts, index=[*SIDES, "tie"]).T.fillna(0).astype(int)
        return wins.rename(columns={side: f"{side} wins" for side in SIDES})


def compare(first: str | Path, second: str | Path, *, score: str | None = None) -> Comparison:
    """By `composite` if the runs have one judge, and else by `solved`. A task's repeats are averaged."""
    runs = Run.open(Path(first)), Run.open(Path(second))
    score = _shared_score(*runs, score)
    results = [[repeat.results() for repeat in run.repeats()] for run in runs]
    ours, theirs = ({sample.task_id: sample for sample in task_means(each, score)} for each in results)
    if not (both := sorted(ours.keys() & theirs.keys())):
        raise UserError(f"no task has a {score} score in both {first} and {second}. Choose other runs, or a --score.")
    first_tries = [{result.task_id: result for result in each[0]} for each in results]
    rows = [
        _row(runs, [each[task_id] for each in first_tries], ours[task_id].value, theirs[task_id].value)
        for task_id in both
    ]
    return Comparison(
        names=(_name(runs[0]), _name(runs[1])),
        score=score,
        difference=paired_difference([ours[task_id] for task_id in both], [theirs[task_id] for task_id in both]),
        table=pd.DataFrame(rows).sort_values("difference", ascending=False, kind="stable", ignore_index=True),
        left_out=tuple(sorted(ours.keys() ^ theirs.keys())),
    )


def _shared_score(first: Run, second: Run, score: str | None) -> str:
    ours, theirs = first.manifest.conditions(), second.manifest.conditions()
    differing = [name for name in ours if ours[name] != theirs[name] and name != "tasks"]
    judged = first.manifest.judge and "judge or prompts" not in differing
    score = score.strip().lower() if score else "composite" if judged else "solved"
    if score not in SCORES:
        raise UserError(f"there is no score named {score}. {did_you_mean(score, SCORES)}")
    if matters := [name for name in differing if name != "judge or prompts" or score in JUDGE_SCORES]:
        raise UserError(
            f"{first.folder} and {second.folder} differ in their {', '.join(matters)}, so their {score} scores cannot "
            "be compared. Score both in the same way: `eval` with no --editor scores a run's outputs again."
        )
    return score


def _name(run: Run) -> str:
    repeats = f", mean of {run.manifest.repeats} repeats" if run.manifest.repeats > 1 else ""
    return one_line(f"{run.manifest.editor.name} ({run.folder}{repeats})")


def _row(runs: tuple[Run, Run], results: list[TaskResult], first: float, second: float) -> dict[str, object]:
    task, difference = results[0], round(first - second, DECIMALS)
    return {
        "task_id": task.task_id,
        "first": first,
        "second": second,
        "difference": difference,
        "winner": "first" if difference > 0 else "second" if difference < 0 else "tie",
        "paper": task.provenance.paper,
        "tier": task.tier,
        "edit_types": task.edit_types,
        "instruction": task.instruction,
        "first_findings": what_went_wrong(runs[0], results[0]),
        "second_findings": what_went_wrong(runs[1], results[1]),
    }
