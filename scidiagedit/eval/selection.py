"""Which tasks a run takes, and which it must not."""

from collections.abc import Sequence
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.task import SPLITS
from scidiagedit.core.errors import UserError
from scidiagedit.eval.records import Manifest


def task_ids_of(data: Dataset, split: str) -> list[str]:
    """Sorted. There is at least one, and each can name a file."""
    task_ids = sorted(data.task_ids(split))
    if not task_ids:
        others = ", ".join(f"{name} has {data.count(name)}" for name in SPLITS if data.count(name))
        raise UserError(f"the {split} split of {data.folder} has no tasks ({others}). Try --split all.")
    if unsafe := [task_id for task_id in task_ids if Path(task_id).name != task_id or task_id in ("", "..")]:
        raise UserError(f"the task id {unsafe[0]!r} cannot name a file. Export or import the dataset again.")
    return task_ids


def chosen_tasks(
    data: Dataset, split: str, wanted: Sequence[str] | None, limit: int | None, stored: Manifest | None
) -> list[str]:
    """`stored` is the run whose outputs are scored again, which keeps to its own tasks."""
    task_ids = task_ids_of(data, split)
    if wanted is None and stored and (stored.dataset.hash, stored.dataset.split) == (data.info.content_hash, split):
        wanted = stored.task_ids
    if wanted is not None:
        if unknown := sorted(set(wanted) - set(task_ids)):
            raise UserError(f"the {split} split of {data.folder} has no task {unknown[0]}. Check its id and the split.")
        task_ids = sorted(set(wanted))
    if not (task_ids := task_ids[:limit]):
        raise UserError("no task is chosen. Choose at least one.")
    return task_ids


def require_unseen(papers: frozenset[str], data: Dataset, task_ids: list[str]) -> None:
    wanted = set(task_ids)
    listed = data.listings() if papers else ()
    if seen := sorted(papers & {task.provenance.paper for task in listed if task.task_id in wanted}):
        raise UserError(
            f"the editor's skill was evolved on {len(seen)} of these tasks' papers (first: {seen[0]}), so its scores "
            "would be inflated. Score it on a split or a dataset that it has not seen, such as --split test."
        )
