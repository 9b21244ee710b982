"""One task's scores, worked out again from a submission's evidence. It runs native code: call it in a worker."""

from dataclasses import dataclass

from pydantic import ValidationError

from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import first_problem
from scidiagedit.editors.output import read_output, suffix_of
from scidiagedit.eval.records import JudgeUsed
from scidiagedit.eval.scoring import check_output
from scidiagedit.judge.judgement import Judgement
from scidiagedit.judge.verdict import judged_scores, rescore
from scidiagedit.leaderboard.archive import Evidence
from scidiagedit.leaderboard.result import TaskScores, first_difference
from scidiagedit.svg.render import render_png


@dataclass(frozen=True)
class Likeness:
    """Whether an output draws exactly as the task's own figures do."""

    to_input: bool
    to_target: bool


def confirm(task: Task, stated: TaskScores, evidence: Evidence, judge: JudgeUsed | None) -> Likeness:
    """Raises `ItemError`, with the first thing that is not as stated."""
    _confirm_facts(task, stated, evidence)
    checked = check_output(task, evidence.output)
    if checked.failure:
        raise ItemError(f"its output cannot be read ({checked.failure.detail})")
    judged, ties = _judged(task, evidence, judge)
    if difference := first_difference(stated.scores, checked.scores | judged):
        raise ItemError(difference)
    if difference := first_difference(stated.verified_by_type, checked.verified_by_type):
        raise ItemError(f"verified for {difference}")
    if difference := first_difference(stated.ties, ties):
        raise ItemError(f"the tie rate of {difference}")
    if evidence.digest(task.task_id) != stated.evidence:
        raise ItemError("its output or verdicts are not the ones that were submitted")
    return Likeness(*(checked.picture == render_png(figure) for figure in (task.input, task.target)))


def _confirm_facts(task: Task, stated: TaskScores, evidence: Evidence) -> None:
    types = sorted({claim.type for claim in task.annotation.claims})
    if (stated.paper, stated.subject, list(stated.edit_types)) != (
        task.provenance.paper,
        task.provenance.subject,
        types,
    ):
        raise ItemError("its paper, subject or edit types are not the dataset's")
    if stated.tier != task.annotation.tier:
        raise ItemError("its tier is not the dataset's")
    if evidence.output is None and stated.failure is None:
        raise ItemError("its output is missing from the archive")
    if evidence.output is not None and stated.failure is not None:
        raise ItemError("it is stated as failed, but has an output")
    if stated.raster != (evidence.output is not None and suffix_of(evidence.output) != ".svg"):
        raise ItemError("whether its output is a raster is wrongly stated")


def _judged(task: Task, evidence: Evidence, judge: JudgeUsed | None) -> tuple[dict[str, float], dict[str, float]]:
    """The judge's scores and tie rates."""
    if judge is None or evidence.output is None:
        if evidence.verdicts is not None:
            raise ItemError("it has verdicts, but no judge or no output")
        return judged_scores(task, None) if judge else {}, {}
    if evidence.verdicts is None:
        raise ItemError("its verdicts are missing from the archive")
    try:
        judgement = Judgement.model_validate_json(evidence.verdicts)
    except ValidationError as error:
        raise ItemError(f"its verdicts are damaged ({first_problem(error)})") from None
    if judgement.judge != judge.id:
        raise ItemError("its verdicts are from another judge")
    return rescore(judgement, task, read_output(evidence.output, task.input)), judgement.ties()
