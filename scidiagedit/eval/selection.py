"""Which tasks a run takes, and which it must not."""

import os
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.task import SPLITS
from scidiagedit.core.errors import UserError
from scidiagedit.core.phrases import did_you_mean
from scidiagedit.core.tabular import read_list

# A word that is this like an id was meant as one.
MISTYPED = 0.8


def task_ids_of(data: Dataset, split: str) -> list[str]:
    """Sorted. There is at least one, and each can name a file."""
    task_ids = sorted(data.task_ids(split))
    if not task_ids:
        others = ", ".join(f"{name} has {data.count(name)}" for name in SPLITS if data.count(name))
        raise UserError(f"the {split} split of {data.folder} has no tasks ({others}). Try --split all.")
    return task_ids


def named_tasks(data: Dataset, split: str, written: Iterable[str]) -> list[str]:
    """Each of `written` is an id, several with commas between them, or a list or a table of them in a file."""
    known = set(data.task_ids(split))
    task_ids = []
    for place, task_id in (entry for text in written for entry in _entries(text.strip(), known)):
        if task_id not in known:
            hint = did_you_mean(task_id, sorted(known), "Give an id from its task_ids.csv, or a file of ids.")
            where = data.folder if split == "all" else f"the {split} split of {data.folder}"
            raise UserError(f"{place}{where} has no task {task_id}. {hint}")
        task_ids.append(task_id)
    return task_ids


def _entries(text: str, known: set[str]) -> Iterator[tuple[str, str]]:
    """Each id, after the place that it is written in."""
    if text in known:
        yield "", text
    elif os.path.isfile(text):  # noqa: PTH113 (it accepts any text)
        for _, row in read_list(Path(text), "task_id", lambda word: word if _may_be_an_id(word, known) else None):
            yield f"{text}, line {row.line}: ", row.cells["task_id"]
    else:
        yield from (("", part.strip()) for part in text.split(",") if part.strip())


def _may_be_an_id(word: str, known: set[str]) -> bool:
    """A mistyped id at the top of a list must not pass for its title."""
    return word in known or (" " not in word and bool(get_close_matches(word, known, n=1, cutoff=MISTYPED)))


def split_holding(data: Dataset, task_ids: Sequence[str]) -> str:
    return next((name for name in SPLITS if set(task_ids) <= set(data.task_ids(name))), "all")


def chosen_tasks(data: Dataset, split: str, wanted: Sequence[str] | None, limit: int | None) -> list[str]:
    task_ids = task_ids_of(data, split)
    if wanted is not None:
        task_ids = sorted(set(wanted) & set(task_ids))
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
