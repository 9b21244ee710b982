"""Running an editor over a dataset. Running it again resumes it."""

import logging
from collections.abc import Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.core.files import locked
from scidiagedit.core.parallel import thread_map
from scidiagedit.core.progress import track
from scidiagedit.editors.folder import MISSING
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval.history import keep_outputs_of_no_round
from scidiagedit.eval.plan import Plan, RunSettings, planned
from scidiagedit.eval.records import Run, Summary, TaskResult
from scidiagedit.eval.report import remove_report, write_report
from scidiagedit.eval.requests import Requests
from scidiagedit.eval.scorer_plugin import Scorer
from scidiagedit.eval.stages import Stages
from scidiagedit.eval.streak import Streak
from scidiagedit.eval.summary import summarize, summarize_repeats
from scidiagedit.llm.budget import BudgetSpent

log = logging.getLogger(__name__)


def evaluate(dataset: Path | str, editor: str | EditorSettings | None, out: Path | str, **settings: Any) -> Summary:
    """Edit and score each task, and write the run to `out`. `settings` are the fields of `RunSettings`.

    With no `editor`, the outputs that `out` already holds are scored again, as by another judge.
    """
    chosen = RunSettings(**settings)
    scorer = Scorer(chosen.scorer) if chosen.scorer else None
    with planned(Path(dataset), editor, Path(out), chosen) as plan, locked(plan.run.folder):
        _begin(plan)
        stop = next(filter(None, map(_work, plan.repeats())), None)
        if plan.editor:
            plan.editor.close()  # a scorer may need the memory that the editor holds
        try:
            if scorer and not stop:
                for run in plan.run.repeats():
                    scorer.add_scores(run, reuse=plan.goes_on if chosen.reuse is None else chosen.reuse)
        finally:
            summary = _conclude(plan, stop)
        _close_round(plan, summary)
    return summary


def _begin(plan: Plan) -> None:
    """Remove what an earlier run concluded. It is quick to make again from the stages' own records, if they hold."""
    keep_outputs_of_no_round(plan.run.folder, plan.run.manifest.editor if plan.editor else None)
    for run in plan.run.repeats():
        (run.folder / "summary.json").unlink(missing_ok=True)
        remove_report(run.folder)
        for result in run.folder.glob("tasks/*/result.json"):
            result.unlink()
        run.manifest.save(run.folder / "run.json")
    if plan.round:
        plan.round.record(plan.run.folder)


def _work(plan: Plan) -> StopRun | None:
    """Returns the reason if the budget or a streak of failures ended it. The tasks under way are then seen through."""
    run, settings = plan.run, plan.settings
    if plan.editor and plan.round:
        plan.editor.keep_replies_in(run.folder / "replies" / str(plan.round.replies))
    # Tasks wait for the workers between their edit and their verdicts. Others must be at hand to ask meanwhile.
    under_way = 2 * settings.concurrency + plan.workers.jobs
    with Requests(settings.concurrency) as requests:
        stages = Stages(plan, requests)
        tasks = takewhile(lambda _: not (requests.stopped or stages.streak.members()), zip(plan.tasks(), count()))
        finished = thread_map(lambda placed: stages.result(*placed), tasks, under_way)
        try:
            for (task, _), result in track(finished, "evaluating", len(run.manifest.task_ids)):
                assert not isinstance(result, ItemError)
                result.save(run.task(task.task_id).result)
        finally:
            _withdraw_zeros(run, stages.streak)
        if requests.stopped and not isinstance(requests.stopped, BudgetSpent):
            raise StopRun(plan.secrets.masked(str(requests.stopped)))
        return requests.stopped or stages.streak.stop


def _withdraw_zeros(run: Run, streak: Streak) -> None:
    for member in streak.members():
        if member.edit and (path := run.task(member.task_id).result).is_file():
            why = f"it is one of several in a row that failed alike ({member.detail})"
            blank: dict[str, object] = {"unscored": why, "failure": None, "scores": {}, "verified_by_type": {}}
            TaskResult.load(path).model_copy(update=blank).save(path)


def _conclude(plan: Plan, stop: StopRun | None) -> Summary:
    runs = plan.run.repeats()
    results = [run.results() for run in runs]
    summaries = [summarize(run.manifest, found) for run, found in zip(runs, results, strict=True)]
    if len(runs) > 1:
        summaries[0] = summaries[0].model_copy(update={"repeats": summarize_repeats(plan.run.manifest, results)})
    for run, found, summary in zip(runs, results, summaries, strict=True):
        if plan.settings.report and found:
            write_report(run, found, summary)
        if summary.unscored < summary.tasks:
            summary.save(run.folder / "summary.json")
    if stop:
        raise stop
    if summaries[0].unscored == summaries[0].tasks:
        first = results[0][0]
        raise StopRun(f"no task could be scored. The first, {first.task_id}: {str(first.unscored).rstrip('.')}.")
    _warn([result for found in results for result in found])
    return summaries[0]


def _close_round(plan: Plan, summary: Summary) -> None:
    if plan.round is None or plan.round.task_ids != plan.run.manifest.task_ids:
        return
    summary.save(plan.round.folder(plan.run.folder) / "summary.json")
    if not (summary.unscored or summary.unjudged or (summary.repeats and summary.repeats.partial)):
        plan.round.model_copy(update={"finished": True}).record(plan.run.folder)


def _warn(results: Sequence[TaskResult]) -> None:
    # A missing file has had its own warning.
    failed = [(r.task_id, r.failure.detail) for r in results if r.failure and r.failure.detail != MISSING]
    unscored = [(r.task_id, r.unscored) for r in results if r.unscored]
    unjudged = [(r.task_id, r.unjudged) for r in results if r.unjudged]
    for problem, found, advice in (
        ("the editor failed on", failed, "They score 0."),
        ("no scores for", unscored, "They do not count against the editor. Run this again to retry them."),
        ("no verdict on", unjudged, "They have no judged scores. Run this again to retry them."),
    ):
        if found:
            task_id, why = found[0]
            log.warning(
                "%s %d of %d tasks (first: %s: %s). %s",
                problem,
                len(found),
                len(results),
                task_id,
                why.rstrip("."),
                advice,
            )
