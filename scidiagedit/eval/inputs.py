"""A split's inputs as plain files, for people who edit elsewhere and come back with `folder:`."""

import logging
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.core.files import locked, write_atomic
from scidiagedit.core.progress import track
from scidiagedit.editors.controls import request_for
from scidiagedit.eval.selection import task_ids_of

log = logging.getLogger(__name__)


def export_inputs(dataset: Path, out: Path, split: str = "test") -> int:
    """Write `svg/<task_id>.svg`, `png/<task_id>.png` and `instructions/<task_id>.txt`, and return how many tasks.

    A task's supplied pictures go in `supplied/<task_id>/`. A file that is there already may have been edited, so it
    is never replaced.
    """
    data = Dataset.open(dataset)
    count = len(task_ids_of(data, split))
    kept = []
    with locked(out):
        for request in track(map(request_for, data.tasks(split)), "writing inputs", count):
            for path, content in (
                (out / "svg" / f"{request.task_id}.svg", request.figure.self_contained().encode()),
                (out / "png" / f"{request.task_id}.png", request.picture),
                (out / "instructions" / f"{request.task_id}.txt", f"{request.instruction}\n".encode()),
                *(
                    (out / "supplied" / request.task_id / name, request.figure.panels[name])
                    for name in request.supplied
                ),
            ):
                if not path.exists():
                    write_atomic(path, content)
                elif path.read_bytes() != content:
                    kept.append(path)
    if kept:
        log.warning("left %d files as they are, since they differ from the inputs (first: %s).", len(kept), kept[0])
    return count
