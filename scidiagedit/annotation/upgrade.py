"""Tasks whose checks another release made, with this release's checks in their place."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from scidiagedit.annotation.annotate import TIME_LIMIT
from scidiagedit.annotation.recheck import recheck
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.info import Info, Step
from scidiagedit.benchmark.pictures import redrawn
from scidiagedit.benchmark.splits import resplit_tasks, split_of
from scidiagedit.benchmark.task import Pair, Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.parallel import process_map
from scidiagedit.core.progress import track
from scidiagedit.svg.figure import Figure

log = logging.getLogger(__name__)

NO_CHANGE_CHECK = "tasks that got no change check when their checks were made again"
FAILED = "tasks that lost their checks, as they could not be made again"


def upgrade(old: Dataset, out: Path, *, resplit: bool = False, jobs: int | None = None) -> Info:
    """Write `old` with new checks, and so with a new hash. Its withheld tasks stay listed as they are."""
    notes: Counter[str] = Counter()
    tasks = rechecked(old.tasks(), notes, total=old.count(), jobs=jobs)
    held = set(old.task_ids())
    withheld = (listing for listing in old.listings() if listing.task_id not in held)
    if resplit:
        tasks = resplit_tasks(tasks)
        withheld = (each.model_copy(update={"split": split_of(each.provenance.paper)}) for each in withheld)
    continued = partial(old.info.history.then, Step(name="Tasks upgraded from format 1", count=len(held)), notes=notes)
    return write_dataset(tasks, out, name=old.info.name, history=continued, listed=withheld)


def rechecked(tasks: Iterable[Task], notes: Counter[str], *, total: int, jobs: int | None) -> Iterator[Task]:
    """Every task, drawn and checked afresh. One on which that fails keeps all but its checks. `notes` counts them."""
    for task, result in track(process_map(_rechecked, tasks, jobs=jobs, timeout=TIME_LIMIT), "checking", total):
        if isinstance(result, ItemError):
            log.warning("%s is kept without checks, so only a judge can score it: %s", task.task_id, result)
            notes[FAILED] += 1
            yield replace(task, annotation=task.annotation.model_copy(update={"checks": (), "landmarks": None}))
        else:
            if task.annotation.claims and not result.annotation.checks:
                notes[NO_CHANGE_CHECK] += 1
            yield result


def _rechecked(task: Task) -> Task:
    supplied = task.annotation.supplied
    before = Figure(task.input.svg, {name: data for name, data in task.input.panels.items() if name not in supplied})
    annotation = recheck(Pair(task.task_id, before, task.target, task.provenance), task.annotation)
    # An instruction that was written earlier names no other pictures.
    return replace(redrawn(task), annotation=annotation.model_copy(update={"supplied": supplied}))
