"""A published dataset as a dataset of ours."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.benchmark.importing.figures import Job, convert
from scidiagedit.benchmark.importing.mapping import Mapping
from scidiagedit.benchmark.importing.read import FIGURE_ROLES, REQUIRED, Published, read_published
from scidiagedit.benchmark.importing.rows import SourceRow
from scidiagedit.benchmark.info import History, Info, Step
from scidiagedit.benchmark.pictures import SECONDS_PER_TASK
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.parallel import process_map
from scidiagedit.core.progress import track

log = logging.getLogger(__name__)

WITH_FIGURES = (*REQUIRED, ("input_svg", "input_image"), ("target_image", "target_svg"))


def convert_published(
    source: str, folder: Path, out: Path, settings: Mapping, *, resplit: bool, jobs: int | None
) -> Info:
    """`folder` holds the dataset that the user named as `source`."""
    published = read_published(source, folder, settings, resplit=resplit, required=WITH_FIGURES)
    notes: Counter[str] = Counter()
    failed: list[str] = []

    def tasks() -> Iterator[Task]:
        results = process_map(convert, _jobs(published), jobs=jobs, timeout=SECONDS_PER_TASK)
        for job, result in track(results, "importing", len(published.listings)):
            if isinstance(result, ItemError):
                log.warning("%s is left out: %s", job.listing.task_id, result)
                failed.append(job.listing.task_id)
                continue
            if result.why:
                log.warning("%s: its picture stands in for its SVG, because %s", job.listing.task_id, result.why)
            notes.update([result.note] if result.note else [])
            yield result.task

    def history() -> History:
        left_out = {"a figure is missing or unreadable": len(failed)} if failed else {}
        last = Step(name="Tasks imported", count=len(published.listings) - len(failed), left_out=left_out)
        return published.history.then(last, notes=notes)

    return write_dataset(tasks(), out, name=str(published.history.source).rpartition("/")[2], history=history)


def _jobs(published: Published) -> Iterator[Job]:
    columns = {role: column for role, column in published.columns.items() if role in FIGURE_ROLES}
    for row in published.source.rows(list(columns.values())):
        if isinstance(row, SourceRow) and row.place in published.listings:
            cells = {role: row.cells.get(column) for role, column in columns.items()}
            yield Job(published.listings[row.place], row.folder, cells)
