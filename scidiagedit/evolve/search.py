"""The settings of the search, with the paper's defaults, and the order of its batches."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from scidiagedit.core.files import Record, digest

Count = Annotated[int, Field(ge=1)]


class Search(Record):
    frontier: Count = 3
    batch_size: Count = 8
    epochs: Count = 2
    max_edits: Count = 8
    coach_rounds: Count = 3
    demonstrations: bool = True
    """Whether the Coach sees the author's revision."""
    seed: int = 0

    def batches(self, task_ids: Iterable[str]) -> list[tuple[str, ...]]:
        """One for each step. Each epoch has every task once, in an order of its own that later epochs do not alter."""
        task_ids, batches = list(task_ids), []
        for epoch in range(self.epochs):
            order = [task_id for _, task_id in sorted((digest(self.seed, epoch, each), each) for each in task_ids)]
            batches += [tuple(order[at : at + self.batch_size]) for at in range(0, len(order), self.batch_size)]
        return batches
