"""The figures that an editor's page shows: only those whose licence allows it, each with its credit."""

import io
from dataclasses import dataclass
from itertools import islice

from PIL import Image

from scidiagedit.benchmark.licences import licence_name, may_publish
from scidiagedit.benchmark.task import Provenance
from scidiagedit.core.files import digest
from scidiagedit.eval.records import Run, TaskResult
from scidiagedit.leaderboard.result import scored_results

# Enough to show an editor's habits, in a page of about a megabyte.
EXAMPLES = 6


@dataclass(frozen=True)
class Example:
    task: TaskResult
    input: bytes
    output: bytes | None
    target: bytes
    """The pictures are WebP. A failed task has no output."""

    @property
    def credit(self) -> str:
        return credit(self.task.provenance)


def credit(provenance: Provenance) -> str:
    """What a Creative Commons licence asks of whoever passes on an altered figure."""
    if provenance.invented:
        source = "invented sample"
    elif provenance.arxiv_id:
        source = f"arxiv.org/abs/{provenance.arxiv_id}, v{provenance.old_version} and v{provenance.new_version}"
    else:
        source = provenance.paper
    work = ", ".join(filter(None, (provenance.authors, provenance.title and f"“{provenance.title}”", source)))
    licences = dict.fromkeys(licence_name(licence) for licence in (provenance.old_licence, provenance.new_licence))
    return f"Source: {work}. Licence: {' and '.join(licences)}. Converted and edited."


def examples_of_run(run: Run) -> list[Example]:
    """Chosen by a hash of the id, so that every editor shows the same tasks, whatever it scored on them."""
    results = scored_results(run, sorted(run.manifest.task_ids, key=digest))
    examples = []
    for result in islice((result for result in results if may_publish(result.provenance)), EXAMPLES):
        folder = run.task(result.task_id)
        before, output, after = folder.picture("input"), folder.picture("output"), folder.picture("target")
        if before.is_file() and after.is_file() and (result.failure or output.is_file()):
            edited = None if result.failure else as_webp(output.read_bytes())
            examples.append(Example(result, as_webp(before.read_bytes()), edited, as_webp(after.read_bytes())))
    return examples


def as_webp(png: bytes) -> bytes:
    """At the size at which it was scored, so that small labels can be read when it is enlarged."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    small = io.BytesIO()
    picture.save(small, "WEBP", quality=88, method=2)
    return small.getvalue()
