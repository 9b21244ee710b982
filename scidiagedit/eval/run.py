"""Running an editor over a dataset. Running it again resumes it."""

import logging
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.core.files import locked
from scidiagedit.core.parallel import thread_map
from scidiagedit.core.progress import track
from scidiagedit.editors.folder import MISSING
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval.plan import Plan, RunSettings, planned
from scidiagedit.eval.records import Summary, TaskResult
from scidiagedit.eval.report import remove_report, write_report
from scidiagedit.eval.requests import Requests
from scidiagedit.eval.scorer import Scorer
from scidiagedit.eval.stages import Stages
from scidiagedit.eval.summary import summarize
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
        spent = _work(plan)
        if plan.editor:
            plan.editor.close()  # a scorer may need the memory that the editor holds
        try:
            if scorer and not spent:
                scorer.add_scores(plan.run)
        finally:
            summary = _conclude(plan, spent)
    return summary


def _begin(plan: Plan) -> None:
    """Remove what an earlier run concluded. It is quick to make again from the stages' own records, if they hold."""
    folder = plan.run.folder
    (folder / "summary.json").unlink(missing_ok=True)
    remove_report(folder)
    for result in folder.glob("tasks/*/result.json"):
        result.unlink()
    plan.edits.forget_ignored()
    plan.run.manifest.save(folder / "run.json")


def _work(plan: Plan) -> StopRun | None:
    """Returns the reason if the budget ran out. The tasks that were under way by then are seen through."""
    run, settings = plan.run, plan.settings
    # Tasks wait for the workers between their edit and their verdicts. Others must be at hand to ask meanwhile.
    under_way = 2 * settings.concurrency + settings.jobs
    with Requests(settings.concurrency) as requests:
        tasks = takewhile(lambda _: requests.stopped is None, plan.tasks())
        finished = thread_map(Stages(plan, requests).result, tasks, under_way)
        for task, result in track(finished, "evaluating", len(run.manifest.task_ids)):
            assert not isinstance(result, ItemError)
            result.save(run.task(task.task_id).result)
        if requests.stopped and not isinstance(requests.stopped, BudgetSpent):
            raise StopRun(plan.secrets.masked(str(requests.stopped)))
        return requests.stopped


def _conclude(plan: Plan, spent: StopRun | None) -> Summary:
    run = plan.run
    results = run.results()
    summary = summarize(run.manifest, results)
    if summary.unscored == summary.tasks:
        task_id, why = results[0].task_id, str(results[0].unscored).rstrip(".")
        raise spent or StopRun(f"no task could be scored. The first, {task_id}: {why}.")
    if plan.settings.report:
        write_report(run, results, summary)
    summary.save(run.folder / "summary.json")
    if spent:
        raise spent
    _warn(results)
    return summary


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
