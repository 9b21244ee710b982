"""`build`, `rebuild` and `import_dataset`."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import PositiveInt, validate_call

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.pipeline import build as building
from scidiagedit.pipeline import importing
from scidiagedit.pipeline import rebuild as rebuilding
from scidiagedit.pipeline.api.arguments import AnyModel, AnyPath, budget_of, model_in_role, path_of, several


@validate_call
def build(
    sources: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    work: AnyPath | None = None,
    name: str | None = None,
    model: AnyModel | None = None,
    max_cost: float | None = None,
    jobs: PositiveInt | None = None,
) -> Dataset:
    """Make a dataset from arXiv ids, lists of them, recipes or local folders."""
    annotator = None if model is None else model_in_role(model, "annotator", budget_of(max_cost))
    built = building.build(several(sources), Path(out), work=path_of(work), name=name, model=annotator, jobs=jobs)
    return Dataset(Path(out), built.info)


@validate_call
def rebuild(
    task_ids: AnyPath, out: AnyPath, *, papers: AnyPath | Iterable[AnyPath] = (), jobs: PositiveInt | None = None
) -> rebuilding.Rebuilt:
    """Extract exactly the listed figures, from arXiv or from the folders `papers`, into the work folder `out`.

    Raises `UserError`, after doing the rest, if a task is missing or a dataset does not come out identical.
    """
    rebuilt = rebuilding.rebuild(task_ids, Path(out), local=[Path(each) for each in several(papers)], jobs=jobs)
    rebuilt.require_whole()
    return rebuilt


@validate_call
def import_dataset(
    source: AnyPath,
    out: AnyPath,
    *,
    mapping: AnyPath | None = None,
    resplit: bool = False,
    jobs: PositiveInt | None = None,
) -> Dataset:
    """Read the authors' published dataset, or copy or upgrade one of ours, from the Hub or from a folder."""
    info = importing.import_dataset(str(source), Path(out), mapping=path_of(mapping), resplit=resplit, jobs=jobs)
    return Dataset(Path(out), info)
