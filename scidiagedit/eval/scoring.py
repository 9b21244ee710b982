"""One output's scores. An editor's failure scores 0 on every score that applies to the task."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from scidiagedit.benchmark.score import CheckResult, Structural, claims_made, score_output
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.identity import code_id
from scidiagedit.editors.base import failed
from scidiagedit.editors.output import read_output
from scidiagedit.editors.protocol import Failure
from scidiagedit.edits.types import EditType
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png, render_warnings


@dataclass(frozen=True)
class Checked:
    """What can be said of an output with no model."""

    scores: dict[str, float]
    verified_by_type: dict[EditType, float]
    results: tuple[CheckResult, ...] = ()
    failure: Failure | None = None
    """Set if the output cannot be read or drawn, or is past a limit."""
    picture: bytes | None = None
    warnings: tuple[str, ...] = ()
    """What the output asks for that the render does not show."""


def checks_id() -> str:
    """The scorer's identity. Scores that need no model are comparable only if this and the renderer's are the same."""
    return f"checks {code_id('eval.scoring')}"


def check_output(task: Task, data: bytes | None, *, draw: bool = True) -> Checked:
    """Score an output file, or with None, an editor that failed. It runs native code: call it in a worker.

    An `ItemError` from here is a fault of the scoring, and not of the editor. Without `draw`, there is no picture and
    there are no warnings, which saves time and changes no score.
    """
    if data is None:
        return _zeros(task, None)
    try:
        output, picture = drawn(task, data) if draw else (read_output(data, task.input), None)
        structural = score_output(task, output)
    except ItemError as error:
        # This scores the input. If the fault is with the task, it fails too, and the editor is not blamed.
        return _zeros(task, failed("unreadable", str(error)))
    by_type = _by_type(task, structural.results)
    warnings = tuple(render_warnings(output)) if draw else ()
    return Checked(_scores(structural), by_type, structural.results, None, picture, warnings)


def drawn(task: Task, data: bytes) -> tuple[Figure, bytes]:
    output = read_output(data, task.input)
    return output, render_png(output)


def _zeros(task: Task, failure: Failure | None) -> Checked:
    # Which scores apply depends on the task alone, so any output shows it.
    unedited = score_output(task, task.input)
    scores = dict.fromkeys(_scores(unedited), 0.0)
    return Checked(scores, dict.fromkeys(_by_type(task, unedited.results), 0.0), failure=failure)


def _scores(structural: Structural) -> dict[str, float]:
    return structural.model_dump(exclude={"results"}, exclude_none=True)


def _by_type(task: Task, results: tuple[CheckResult, ...]) -> dict[EditType, float]:
    types = {claim.id: claim.type for claim in task.annotation.claims}
    passed = defaultdict(list)
    for claim, is_made in claims_made(results).items():
        if claim in types:
            passed[types[claim]].append(is_made)
    return {kind: fmean(passed[kind]) for kind in sorted(passed)}
