"""Pairs and their annotations as tasks, drawn in worker processes, with a count of what is left out."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from scidiagedit.benchmark.info import Step
from scidiagedit.benchmark.pictures import SECONDS_PER_TASK, cache_of, pictured
from scidiagedit.benchmark.rows import require_supplied
from scidiagedit.benchmark.splits import split_of
from scidiagedit.benchmark.task import Annotation, Split, Task
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import ItemError
from scidiagedit.core.parallel import process_map
from scidiagedit.core.progress import track
from scidiagedit.svg.figure import Figure

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """A task that is to be made from a pair in the work folder."""

    work: Work
    task_id: str
    annotation: Annotation
    split: Split | None = None
    """None for its paper's."""
    notes: Counter[str] = field(default_factory=Counter)


@dataclass
class Tally:
    made: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)

    def step(self, name: str) -> Step:
        return Step(name=name, count=self.made, left_out=dict(sorted(self.left_out.items())))

    def reasons(self) -> str:
        return "; ".join(f"{count}: {reason}" for reason, count in self.left_out.most_common())


def assemble(orders: Iterable[Order], tally: Tally, *, total: int, jobs: int | None) -> Iterator[Task]:
    results = process_map(_make, orders, jobs=jobs, timeout=SECONDS_PER_TASK)
    for order, result in track(results, "drawing", total):
        if isinstance(result, ItemError):
            log.warning("%s is left out: %s", order.task_id, result)
            tally.left_out["a figure could not be read or drawn"] += 1
        else:
            tally.made += 1
            tally.notes += order.notes
            yield result


def _make(order: Order) -> Task:
    pair = order.work.pair(order.task_id)
    split = order.split or split_of(pair.provenance.paper)
    task = pictured(pair, order.annotation, split, cache_of(order.work))
    names = order.annotation.supplied
    draft = order.work.draft(order.task_id) if names else None
    supplied = {name: data for name, data in draft.supplied.items() if name in names} if draft else {}
    return require_supplied(replace(task, input=Figure(task.input.svg, {**task.input.panels, **supplied})))
