"""A task's two pictures, drawn once and kept, so that an export that is run again only writes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.task import Annotation, Pair, Split, Task
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest, write_atomic
from scidiagedit.core.parallel import process_map
from scidiagedit.core.progress import track
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import DEFAULT_SIZE, render_png, renderer_id

# A figure takes about a second to draw. One that takes this long would also stall every evaluation.
SECONDS_PER_TASK = 120


def picture_path(figure: Figure, cache: Path) -> Path:
    return (
        cache / f"{digest(renderer_id(), DEFAULT_SIZE, figure.svg, list(figure.panels), *figure.panels.values())}.png"
    )


def picture(figure: Figure, cache: Path) -> bytes:
    path = picture_path(figure, cache)
    if not path.exists():
        write_atomic(path, render_png(figure))
    return path.read_bytes()


def pictures_of(work: Work, task_id: str) -> tuple[bytes, bytes]:
    """A pair before and after. It runs native code: call it in a worker."""
    pair = work.pair(task_id)
    return picture(pair.before, cache_of(work)), picture(pair.after, cache_of(work))


def cache_of(work: Work) -> Path:
    return work.folder / "pictures"


def pictured(pair: Pair, annotation: Annotation, split: Split, cache: Path) -> Task:
    before, after = picture(pair.before, cache), picture(pair.after, cache)
    return Task(pair.task_id, split, pair.before, pair.after, before, after, annotation, pair.provenance)


def current_tasks(dataset: Dataset, jobs: int | None) -> Iterator[Task]:
    """All of a dataset's tasks, with their pictures drawn again if another renderer drew them."""
    if dataset.info.renderer == renderer_id():
        yield from dataset.tasks()
        return
    results = process_map(redrawn, dataset.tasks(), jobs=jobs, timeout=SECONDS_PER_TASK)
    for task, result in track(results, "drawing", dataset.count()):
        # Leaving it out would make another benchmark.
        if isinstance(result, ItemError):
            raise ItemError(f"{task.task_id} cannot be drawn by this release ({result}). Use the one that made it.")
        yield result


def redrawn(task: Task) -> Task:
    """It runs native code: call it in a worker."""
    return replace(task, input_image=render_png(task.input), target_image=render_png(task.target))
