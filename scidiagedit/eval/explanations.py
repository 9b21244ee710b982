"""What each score means, and why a run or a task may lack it."""

from collections.abc import Iterable

from scidiagedit.eval.records import JUDGE_SCORES, SCORES, Summary, TaskResult

MEANINGS = {
    "verified": "The share of the task's edits that were made, with everything that their sentences state.",
    "preserved": "1, halved for each piece of damage: something lost, changed, moved or added unasked, or left untidy.",
    "structural": "verified × preserved. It gives partial credit.",
    "solved": "1 if every edit is made and nothing is damaged, else 0. It ranks runs that have no judge.",
    "editable": "How much of the figure's live text and vector content is still live. A raster gets 0.",
    "semantic": "The share of the checklist's closed questions that the judge answered right from the output.",
    "open_ended": "The same for its open-ended questions. It is outside the ranking.",
    "instruction_win": "How often the judge found that the output follows the instruction as well as the author did.",
    "aesthetic_win": "How often the judge found the output as polished as the author's revision.",
    "composite": "aesthetic_win × semantic. It ranks judged runs.",
}
_NEEDS = {
    "checks of the edit": ("verified", "structural", "solved"),
    "record of the objects that the author left alone": ("preserved",),
    "live text or vectors to keep": ("editable",),
    "closed questions": ("semantic", "composite"),
    "open-ended questions": ("open_ended",),
}


def absent_from_run(summary: Summary) -> dict[str, list[str]]:
    """The scores that no task has, by the reason."""
    names = [name for name in SCORES if name not in summary.scores]
    if summary.unscored == summary.tasks:
        return {"no task is scored yet": names}
    no_verdict = "the judge has given no verdict yet" if summary.judge else "the run has no judge (--judge)"
    return _by_reason(names, "the tasks have", None if "aesthetic_win" in summary.scores else no_verdict)


def absent_from_task(result: TaskResult, summary: Summary) -> dict[str, list[str]]:
    """The scores that other tasks of the run have and this one lacks, by the reason."""
    names = [name for name in summary.scores if name not in result.scores and not result.unscored]
    return _by_reason(names, "the task has", "the judge gave no verdict" if result.unjudged else None)


def _by_reason(names: Iterable[str], subject: str, no_verdict: str | None) -> dict[str, list[str]]:
    lacks = {name: f"{subject} no {need}" for need, needing in _NEEDS.items() for name in needing}
    reasons: dict[str, list[str]] = {}
    for name in names:
        reason = no_verdict if no_verdict and name in JUDGE_SCORES else lacks.get(name, "the judge gave no verdict")
        reasons.setdefault(reason, []).append(name)
    return reasons
