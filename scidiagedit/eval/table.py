"""A run as a pandas table."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from scidiagedit.eval.findings import findings
from scidiagedit.eval.records import SCORES, Run, TaskResult
from scidiagedit.eval.stored_checks import StoredChecks

NOT_REACHED = "the run did not reach it"
COLUMNS = (
    "editor", "task_id", "repeat", "paper", "subject", "tier", "edit_types", "instruction", *SCORES,
    "findings", "failure", "failure_detail", "unscored", "unjudged", "seconds", "edit_cost", "judge_cost", "output",
)  # fmt: skip
NUMBERS = (*SCORES, "seconds", "edit_cost", "judge_cost")


def run_table(run: str | Path) -> pd.DataFrame:
    """One row for each task of each repeat, scored or not. A score that a task lacks is NaN."""
    repeats = Run.open(Path(run)).repeats()
    rows = [{"repeat": number, **row} for number, each in enumerate(repeats, start=1) for row in _rows(each)]
    extra = sorted({name for row in rows for name in row} - set(COLUMNS))
    return pd.DataFrame(rows, columns=[*COLUMNS, *extra]).astype(dict.fromkeys([*NUMBERS, *extra], float))


def what_went_wrong(run: Run, result: TaskResult) -> tuple[str, ...]:
    if result.unscored:
        return ()
    if result.failure:
        return (f"({result.failure.category}) {result.failure.detail}",)
    return tuple(map(str, findings(StoredChecks.load(run.task(result.task_id).checks).results)))


def _rows(run: Run) -> Iterator[dict[str, object]]:
    results = {result.task_id: result for result in run.results()}
    for task_id in run.manifest.task_ids:
        fields = _fields(run, results[task_id]) if task_id in results else {"unscored": NOT_REACHED, "findings": ()}
        yield {"editor": run.manifest.editor.name, "task_id": task_id, **fields}


def _fields(run: Run, result: TaskResult) -> dict[str, object]:
    output = run.output(result)
    return {
        **{f"extra_{name}": value for name, value in result.extra.items()},
        **result.scores,
        **result.model_dump(include=set(COLUMNS)),
        "paper": result.provenance.paper,
        "subject": result.provenance.subject,
        "findings": what_went_wrong(run, result),
        "failure": result.failure and result.failure.category,
        "failure_detail": result.failure and result.failure.detail,
        "output": output and str(output),
    }
