"""One output's model-free scores, in this process and with no run folder."""

from dataclasses import dataclass

from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest
from scidiagedit.editors.output import returned
from scidiagedit.editors.protocol import Edit, Failure
from scidiagedit.eval.findings import Finding, findings
from scidiagedit.eval.scoring import check_output
from scidiagedit.svg.render import render_png

_drawn_as_now: set[str] = set()


@dataclass(frozen=True)
class Score:
    """A score is None where it does not apply to the task."""

    verified: float | None = None
    preserved: float | None = None
    structural: float | None = None
    solved: float | None = None
    editable: float | None = None
    findings: tuple[Finding, ...] = ()
    """What was left undone or spoilt."""
    failure: Failure | None = None
    """Set if there is no output, or it cannot be read or drawn. Every score that applies is then 0."""


def score(task: Task, output: object) -> Score:
    """The scores that `evaluate` would give `output`, which is anything that a plugin may return.

    No worker process shields the caller, so there is no limit on time, beyond the limits on a figure's size.
    """
    if not isinstance(task, Task):
        raise ValueError(f"task is a {type(task).__name__}. Take one from Dataset.open(folder).tasks().")
    _require_drawn_as_now(task)
    outcome = returned(output.output if isinstance(output, Edit) else output, task.input)
    data, failure = (None, outcome) if isinstance(outcome, Failure) else (outcome, None)
    checked = check_output(task, data, draw=False)
    return Score(**checked.scores, findings=tuple(findings(checked.results)), failure=failure or checked.failure)


def _require_drawn_as_now(task: Task) -> None:
    """Checks compare an output with the task's pictures, and a task does not say which renderer drew those."""
    if task.annotation.landmarks is None or (key := digest(task.input_image)) in _drawn_as_now:
        return
    if render_png(task.input) != task.input_image:
        raise UserError(
            f"the pictures of {task.task_id} are from another renderer, which would shift its scores. Draw them "
            "again: scidiagedit import DATASET --out NEW"
        )
    _drawn_as_now.add(key)
