"""From a finished run to a submission: a result file for a pull request, and an archive that backs it."""

import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.info import INFO_FILE
from scidiagedit.benchmark.licences import may_publish
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import first_problem, locked
from scidiagedit.core.parallel import Workers
from scidiagedit.core.progress import track
from scidiagedit.editors.secrets import Secrets
from scidiagedit.eval.records import Run, TaskResult
from scidiagedit.eval.scoring import drawn
from scidiagedit.eval.stored_checks import CHECK_SECONDS
from scidiagedit.eval.verdicts import stored_judgement
from scidiagedit.judge.evidence import subject_of
from scidiagedit.judge.judgement import Judgement
from scidiagedit.judge.verdict import rescore
from scidiagedit.leaderboard.archive import ArchiveWriter, Evidence
from scidiagedit.leaderboard.escaping import slug
from scidiagedit.leaderboard.locate import dataset_for
from scidiagedit.leaderboard.privacy import leak_in, stripped
from scidiagedit.leaderboard.receipts import Receipts
from scidiagedit.leaderboard.result import Entrant, Result
from scidiagedit.leaderboard.verify import has_this_scorer, verify


@dataclass(frozen=True)
class Submission:
    result: Path
    archive: Path
    sealed: int
    """How many outputs are sealed, as their figures may not be passed on."""


def submit(run: Path, out: Path | None = None, *, dataset: Path | None = None, **about: str | None) -> Submission:
    """Write a submission to `out`, or to `submission` in the run, once it has passed `verify`.

    `about` may give the `name`, `by`, `url` and `note` of an `Entrant`.
    """
    opened, out = Run.open(run), out or run / "submission"
    with locked(run):
        result = _described(Result.of(opened), about)
        if result.partial:
            is_limited = len(opened.manifest.task_ids) < result.dataset.tasks
            how = ", with no --limit or --task" if is_limited else ", and correct what that reports"
            raise UserError(f"{run} is partial: {result.partial}. Run its `eval` command again{how}.")
        if not has_this_scorer(result):
            raise UserError(f"another release scored {run}. Score it again first: scidiagedit eval DATASET --out {run}")
        data = dataset_for(result.dataset, dataset or _where_it_was(opened))
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".") as staging, Workers(None) as workers:
            draft = Path(staging) / "draft.json"
            result, sealed = _pack(opened, result, data, draft.with_suffix(".zip"), workers)
            result.save(draft)
            if problems := verify(draft, dataset=data.folder, workers=workers).problems:
                raise UserError(f"{run} does not bear out its scores ({problems[0]}). Run its `eval` command again.")
            if Receipts().of(result) is None:
                Receipts().add(result, "own run")
            # Named by its content, so that it replaces nothing but an earlier copy of itself.
            final = out / f"{slug(result.editor.name)}-{result.checksum[:8]}.json"
            draft.with_suffix(".zip").replace(final.with_suffix(".zip"))
            draft.replace(final)
    return Submission(final, final.with_suffix(".zip"), sealed)


def _described(result: Result, about: dict[str, str | None]) -> Result:
    given = {field: " ".join(text.split()) for field, text in about.items() if text and text.strip()}
    try:
        return result.model_copy(update={"editor": Entrant.model_validate(result.editor.model_dump() | given)})
    except ValidationError as error:
        raise UserError(f"--{first_problem(error)}. Correct it, and submit again.") from None


def _where_it_was(run: Run) -> Path | None:
    folder = run.manifest.dataset_folder
    return Path(folder) if folder and (Path(folder) / INFO_FILE).is_file() else None


def _pack(run: Run, result: Result, dataset: Dataset, archive: Path, workers: Workers) -> tuple[Result, int]:
    """Write the archive. Returns the result with its tasks' digests, and the number of sealed outputs."""
    secrets, folders = Secrets("", {}), (run.folder, dataset.folder, Path.home())
    results = {found.task_id: found for found in run.results()}
    digests, sealed = {}, 0
    with zipfile.ZipFile(archive, "w") as file:
        writer = ArchiveWriter(file, dataset.info.history)
        for task in track(dataset.tasks(result.dataset.split), "packing", len(results)):
            try:
                evidence = _evidence(run, task, results[task.task_id], workers)
                # What the dataset itself holds is not the submitter's to hide.
                _refuse_leak(
                    evidence.output, secrets, [f for f in folders if str(f) not in task.input.svg + task.target.svg]
                )
                _refuse_leak(evidence.verdicts, secrets, folders)
            except ItemError as error:
                raise UserError(
                    f"{task.task_id} cannot be submitted: {error}. Correct it, and run `eval` again."
                ) from None
            writer.add(task, evidence)
            digests[task.task_id] = evidence.digest(task.task_id)
            sealed += evidence.output is not None and not may_publish(task.provenance)
        tasks = tuple(task.model_copy(update={"evidence": digests[task.task_id]}) for task in result.tasks)
        result = result.model_copy(update={"tasks": tasks})
        if leak := leak_in(result.model_dump_json().encode(), secrets, folders):
            raise UserError(
                f"the editor's name or description holds {leak}. Change it with --name, --by, --url or --note."
            )
        writer.finish(result.checksum)
    return result, sealed


def _refuse_leak(data: bytes | None, secrets: Secrets, folders: Sequence[Path]) -> None:
    if data and (leak := leak_in(data, secrets, folders)):
        raise ItemError(f"it would publish {leak}")


def _evidence(run: Run, task: Task, result: TaskResult, workers: Workers) -> Evidence:
    path = run.output(result)
    if path is None:
        return Evidence(None, None)
    if not path.is_file():
        raise ItemError("its output is missing from the run")
    judgement = stored_judgement(run.task(task.task_id))
    return workers.call(_stripped_evidence, task, path.read_bytes(), judgement, timeout=CHECK_SECONDS)


def _stripped_evidence(task: Task, output: bytes, judgement: Judgement | None) -> Evidence:
    """Verdicts pass to the stripped output, as the judge would be shown the same picture."""
    bare = stripped(output, task.input)
    (figure, picture), (bare_figure, bare_picture) = drawn(task, output), drawn(task, bare)
    if bare_picture != picture:
        raise ItemError("it is drawn otherwise without its metadata, so it must be saved as a plain SVG or PNG")
    if judgement is None:
        return Evidence(bare, None)
    rescore(judgement, task, figure)
    judgement = judgement.model_copy(update={"subject": subject_of(task, bare_figure)})
    return Evidence(bare, judgement.model_dump_json(indent=1).encode())
