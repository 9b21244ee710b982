"""`submit` and `verify`."""

from pathlib import Path

from pydantic import validate_call

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.core.errors import UserError
from scidiagedit.leaderboard import submit as submitting
from scidiagedit.leaderboard import verify as verifying
from scidiagedit.pipeline.api.arguments import AnyModel, AnyPath, budget_of, folder_of, model_in_role, path_of


@validate_call
def submit(
    run: AnyPath,
    out: AnyPath | None = None,
    *,
    dataset: AnyPath | Dataset | None = None,
    name: str | None = None,
    by: str | None = None,
    url: str | None = None,
    note: str | None = None,
) -> submitting.Submission:
    """Write a finished run's result file, and the archive that backs it."""
    folder = None if dataset is None else folder_of(dataset)
    return submitting.submit(Path(run), path_of(out), dataset=folder, name=name, by=by, url=url, note=note)


@validate_call
def verify(
    result: AnyPath,
    *,
    dataset: AnyPath | Dataset | None = None,
    judge: AnyModel | None = None,
    max_cost: float | None = None,
) -> verifying.Verification:
    """Work out a submission's scores again. Raises `UserError` unless it is accepted."""
    path, *others = verifying.submissions_in(Path(result))
    if others:
        raise UserError(f"{result} holds several submissions. Verify one result file at a time.")
    afresh = None if judge is None else model_in_role(judge, "judge", budget_of(max_cost), cache="verify")
    found = verifying.verify(path, dataset=None if dataset is None else folder_of(dataset), judge=afresh)
    if found.problems:
        raise UserError(f"{path} is rejected: {'; '.join(found.problems)}.")
    return found
