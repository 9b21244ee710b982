"""One output's scores. An editor's failure scores 0 on every score that applies to the task."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.editors.base import failed
from scidiagedit.editors.output import read_output
from scidiagedit.editors.protocol import Failure
from scidiagedit.edits.diff.changes import EditType
from scidiagedit.eval.records import CHECK_SCORES
from scidiagedit.judge.checks.score import CheckResult, score_output
from scidiagedit.judge.judgement import Judgement
from scidiagedit.judge.verdict import score_names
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


def check_output(task: Task, data: bytes | None) -> Checked:
    """Score an output file, or with None, an editor that failed. It runs native code: call it in a worker.

    An `ItemError` from here is a fault of the scoring, and not of the editor.
    """
    if data is None:
        return _zeros(task, None)
    try:
        output, picture = drawn(task, data)
        structural = score_output(task, output)
    except ItemError as error:
        # This scores the input. If the fault is with the task, it fails too, and the editor is not blamed.
        return _zeros(task, failed("unreadable", str(error)))
    scores = {name: value for name in CHECK_SCORES if (value := getattr(structural, name)) is not None}
    by_type = _by_type(task, structural.results)
    return Checked(scores, by_type, structural.results, None, picture, tuple(render_warnings(output)))


def drawn(task: Task, data: bytes) -> tuple[Figure, bytes]:
    output = read_output(data, task.input)
    return output, render_png(output)


def judged_scores(task: Task, judgement: Judgement | None) -> dict[str, float]:
    """The judge's scores, or with None, those of an editor that failed."""
    return judgement.scores() if judgement else dict.fromkeys(score_names(task), 0.0)


def _zeros(task: Task, failure: Failure | None) -> Checked:
    # Which scores apply depends on the task alone, so any output shows it.
    unedited = score_output(task, task.input)
    scores = {name: 0.0 for name in CHECK_SCORES if getattr(unedited, name) is not None}
    return Checked(scores, dict.fromkeys(_by_type(task, unedited.results), 0.0), failure=failure)


def _by_type(task: Task, results: tuple[CheckResult, ...]) -> dict[EditType, float]:
    types = {claim.id: claim.type for claim in task.annotation.claims}
    passed = defaultdict(list)
    for result in results:
        if result.role == "change" and result.claim in types:
            passed[types[result.claim]].append(result.passed)
    return {kind: fmean(passed[kind]) for kind in sorted(passed)}
