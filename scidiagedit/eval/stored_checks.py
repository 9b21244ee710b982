"""Drawing and checking an output in a worker process, and keeping what came of it."""

from pathlib import Path

from scidiagedit.benchmark.rows import task_digest
from scidiagedit.benchmark.score import CheckResult
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Document, digest, write_atomic
from scidiagedit.core.parallel import Crashed, TimedOut, Workers
from scidiagedit.editors.base import failed
from scidiagedit.editors.output import read_output, suffix_of
from scidiagedit.editors.protocol import Failure
from scidiagedit.edits.types import EditType
from scidiagedit.eval.records import Run, TaskFolder
from scidiagedit.eval.scoring import check_output, drawn

# Drawing takes about a second and reading a large raster a few, so a busy machine comes nowhere near these.
CHECK_SECONDS = 300
DRAW_SECONDS = 120


class StoredChecks(Document):
    """`tasks/<task_id>/checks.json`. It is written after the pictures, and vouches for them."""

    key: str
    scores: dict[str, float]
    verified_by_type: dict[EditType, float]
    results: tuple[CheckResult, ...]
    failure: Failure | None
    warnings: tuple[str, ...]
    claims: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The sentence of each claim, by its id."""


def stored_checks(run: Run, task: Task, data: bytes | None) -> StoredChecks | None:
    folder = run.task(task.task_id)
    stored = StoredChecks.load(folder.checks) if folder.checks.is_file() else None
    if stored is None or stored.key != _key(run, task, data):
        return None
    pictures = [folder.picture("input"), folder.picture("target")]
    pictures += map(folder.supplied, task.annotation.supplied)
    pictures += [folder.picture("output")] if data and not stored.failure else []
    return stored if all(map(Path.is_file, pictures)) else None


def check(run: Run, task: Task, data: bytes | None, workers: Workers) -> StoredChecks:
    """Raises `ItemError` if the fault is the scoring's own."""
    folder, key = run.task(task.task_id), _key(run, task, data)
    try:
        return workers.call(_check_and_store, task, data, None, folder, key, timeout=CHECK_SECONDS)
    except (TimedOut, Crashed):
        if data is None or (failure := _cannot_be_drawn(task, data, workers)) is None:
            raise
    # This draws the input. If that fails too, the error stands, and the editor is not blamed.
    return workers.call(_check_and_store, task, None, failure, folder, key, timeout=CHECK_SECONDS)


def _cannot_be_drawn(task: Task, data: bytes, workers: Workers) -> Failure | None:
    try:
        workers.call(drawn, task, data, timeout=DRAW_SECONDS)
    except ItemError as error:
        return failed("unreadable", f"the output cannot be drawn: {error}")
    return None


def _key(run: Run, task: Task, data: bytes | None) -> str:
    pictures = (task.input_image, task.target_image)
    return digest(task_digest(task), *pictures, data, run.manifest.renderer, run.manifest.checks_version)


def _check_and_store(
    task: Task, data: bytes | None, failure: Failure | None, folder: TaskFolder, key: str
) -> StoredChecks:
    for stale in (folder.checks, folder.picture("output"), folder.svg):
        stale.unlink(missing_ok=True)
    write_atomic(folder.picture("input"), task.input_image)
    write_atomic(folder.picture("target"), task.target_image)
    for name in task.annotation.supplied:
        write_atomic(folder.supplied(name), task.input.panels[name])
    checked = check_output(task, data)
    if data and checked.picture:
        write_atomic(folder.picture("output"), checked.picture)
        if suffix_of(data) == ".svg":
            write_atomic(folder.svg, read_output(data, task.input).self_contained())
    stored = StoredChecks(
        key=key,
        scores=checked.scores,
        verified_by_type=checked.verified_by_type,
        results=checked.results,
        failure=failure or checked.failure,
        warnings=checked.warnings,
        claims={claim.id: claim.sentence for claim in task.annotation.claims},
    )
    stored.save(folder.checks)
    return stored
