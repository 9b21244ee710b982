"""Train, validation and test, 2:1:3 by paper."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from scidiagedit.benchmark.task import Split, Task

LOTS: tuple[Split, ...] = ("train", "train", "validation", "test", "test", "test")


def split_of(paper: str) -> Split:
    """A paper's split depends on its name alone, so it stays put as a dataset grows, and between datasets.

    The price is that 2:1:3 holds on average: a handful of papers may leave a split empty.
    """
    return LOTS[int.from_bytes(hashlib.sha256(paper.encode()).digest()) % len(LOTS)]


def resplit_tasks(tasks: Iterable[Task]) -> Iterator[Task]:
    return (replace(task, split=split_of(task.provenance.paper)) for task in tasks)
