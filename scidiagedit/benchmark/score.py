"""The scores that need no model."""

from collections.abc import Iterator
from typing import Literal

import cv2
import numpy as np
from pydantic import ValidationError

from scidiagedit.benchmark.landmarks import Landmarks
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import StopRun
from scidiagedit.core.files import Record, first_problem
from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.stored import load_condition
from scidiagedit.edits.damage import damage
from scidiagedit.edits.liveness import Liveness, editable, liveness
from scidiagedit.edits.output import Output
from scidiagedit.geometry.box import Box
from scidiagedit.scene.ink import Pixels
from scidiagedit.scene.read import Reading
from scidiagedit.svg.figure import Figure


class CheckResult(Record):
    id: str
    role: Literal["change", "preserve"]
    claim: str | None = None
    statement: str
    """What was expected."""
    passed: bool
    kind: str | None = None
    """The kind of condition, or of damage."""
    found: str | None = None
    box: Box | None = None
    """Where it failed, as fractions of the output's canvas."""


class Structural(Record):
    """A score is None where it does not apply to the task."""

    verified: float | None = None
    preserved: float | None = None
    structural: float | None = None
    solved: float | None = None
    editable: float | None = None
    results: tuple[CheckResult, ...] = ()
    """The task's checks, then a failed one for each piece of damage."""


def score_output(task: Task, figure: Figure) -> Structural:
    reading = Reading(figure)
    if task.annotation.landmarks is None:
        return Structural(editable=editable(liveness(figure, reading), liveness(task.input, Reading(task.input))))
    try:
        landmarks = Landmarks.model_validate(task.annotation.landmarks)
        conditions = [load_condition(check.test) for check in task.annotation.checks]
    except ValidationError as error:
        raise StopRun(f"the checks of {task.task_id} are damaged ({first_problem(error)}). Export it again.") from None
    output = Output(landmarks.reference(_pixels(task.input_image), _pixels(task.target_image)), reading.scene)
    results = tuple(_results(task, conditions, output))
    preserved = 0.5 ** sum(result.role == "preserve" for result in results)
    live = editable(liveness(figure, reading), Liveness(*landmarks.live))
    if not conditions:
        return Structural(preserved=preserved, editable=live, results=results)
    made = claims_made(results)
    verified = sum(made.values()) / len(made)
    structural = verified * preserved
    return Structural(
        verified=verified,
        preserved=preserved,
        structural=structural,
        solved=float(structural == 1),
        editable=live,
        results=results,
    )


def claims_made(results: tuple[CheckResult, ...]) -> dict[str, bool]:
    """An edit is made if all of its checks pass."""
    made: dict[str, bool] = {}
    for result in results:
        if result.role == "change":
            made[result.claim or result.id] = made.get(result.claim or result.id, True) and result.passed
    return made


def _results(task: Task, conditions: list[Condition], output: Output) -> Iterator[CheckResult]:
    def place(box: Box) -> Box:
        shares = box.scaled(1 / output.scene.width, 1 / output.scene.height)
        return Box(*(round(min(1.0, max(0.0, share)), 4) for share in shares))

    for check, condition in zip(task.annotation.checks, conditions, strict=True):
        finding = condition.check(output)
        yield CheckResult(
            **check.model_dump(include={"id", "role", "claim", "statement"}),
            passed=finding is None,
            kind=str(check.test["kind"]),
            found=finding.found if finding else None,
            box=place(finding.box) if finding else None,
        )
    asked = {fact for condition in conditions for fact in condition.effect()}
    for number, piece in enumerate(damage(output, asked, is_whole=bool(conditions)), start=1):
        yield CheckResult(
            id=f"damage-{number}",
            role="preserve",
            statement=piece.expected,
            passed=False,
            kind=piece.kind,
            found=piece.found,
            box=place(piece.box),
        )


def _pixels(png: bytes) -> Pixels:
    picture = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)
    if picture is None:
        raise StopRun("a task's picture is damaged. Export or download the dataset again.")
    return np.asarray(picture, np.uint8)
