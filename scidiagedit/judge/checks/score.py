"""The scores that need no model."""

from collections.abc import Callable
from typing import Any, Literal

import cv2
import numpy as np

from scidiagedit.benchmark import checks
from scidiagedit.benchmark.checks import Check, Liveness
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import StopRun
from scidiagedit.core.files import Record
from scidiagedit.judge.checks import graphics, intact, labels
from scidiagedit.judge.checks.editable import editable, liveness
from scidiagedit.judge.checks.foreign import foreign_content
from scidiagedit.judge.checks.inspection import Inspection
from scidiagedit.ocr.read import ocr_id
from scidiagedit.scene.ink import Picture
from scidiagedit.scene.read import Scene, read_scene
from scidiagedit.svg.figure import Figure

# Raise it when a change to the scene or to the checks can alter a score. Runs are comparable only if it is the same.
VERSION = 2

TESTS: dict[type[Record], Callable[[Any, Inspection], bool]] = {
    checks.Reworded: labels.reworded,
    checks.Added: labels.added,
    checks.Removed: labels.removed,
    checks.Moved: labels.moved,
    checks.Resized: labels.resized,
    checks.Typeset: labels.typeset,
    checks.Filled: graphics.filled,
    checks.Stroked: graphics.stroked,
    checks.Linked: graphics.linked,
    checks.Drawn: graphics.drawn,
    checks.Erased: graphics.erased,
    checks.LabelKept: intact.label_kept,
    checks.ShapeKept: intact.shape_kept,
    checks.InkKept: intact.ink_kept,
}


class CheckResult(Record):
    id: str
    role: Literal["change", "preserve"]
    claim: str | None = None
    statement: str
    passed: bool


class Structural(Record):
    """A score is None where it does not apply to the task."""

    verified: float | None = None
    preserved: float | None = None
    structural: float | None = None
    solved: float | None = None
    """1 if `structural` is 1, else 0."""
    editable: float | None = None
    results: tuple[CheckResult, ...] = ()
    """The task's checks, then a failed preservation check for each piece of foreign content."""


def checks_id() -> str:
    """Changes with whatever can alter these scores, other than the renderer."""
    return f"checks {VERSION}, {ocr_id()}"


def passes(check: Check, seen: Inspection) -> bool:
    return bool(TESTS[type(check.test)](check.test, seen))


def score_output(task: Task, output: Figure) -> Structural:
    landmarks = task.annotation.landmarks
    has_checks = any(check.role == "change" for check in task.annotation.checks)
    scene = read_scene(output, ocr=has_checks)
    live = editable(liveness(output, scene), _wanted_liveness(task))
    if landmarks is None or not has_checks:
        return Structural(editable=live)
    results = _results(task, landmarks, scene)
    verified, preserved = (_share(results, role) for role in ("change", "preserve"))
    structural = verified * preserved
    return Structural(
        verified=verified,
        preserved=preserved,
        structural=structural,
        solved=float(structural == 1),
        editable=live,
        results=results,
    )


def _results(task: Task, landmarks: checks.Landmarks, scene: Scene) -> tuple[CheckResult, ...]:
    pictures = [_pixels(png) for png in (task.input_image, task.target_image)]
    seen = Inspection(pictures, landmarks, scene)
    own = (
        CheckResult(
            id=check.id, role=check.role, claim=check.claim, statement=check.statement, passed=passes(check, seen)
        )
        for check in task.annotation.checks
    )
    stray = (
        CheckResult(id=f"stray-{number}", role="preserve", statement=statement, passed=False)
        for number, statement in enumerate(foreign_content(seen), start=1)
    )
    return (*own, *stray)


def _pixels(png: bytes) -> Picture:
    picture = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)
    if picture is None:
        raise StopRun("a task's picture is damaged. Export or download the dataset again.")
    return np.asarray(picture, np.uint8)


def _share(results: tuple[CheckResult, ...], role: str) -> float:
    passed = [result.passed for result in results if result.role == role]
    return sum(passed) / len(passed) if passed else 1.0


def _wanted_liveness(task: Task) -> Liveness:
    landmarks = task.annotation.landmarks
    return landmarks.live if landmarks else liveness(task.input, read_scene(task.input, ocr=False))
