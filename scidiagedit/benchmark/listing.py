"""The part of a task that may always be passed on: its id, its file hashes and what was written about it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.rows import task_digest
from scidiagedit.benchmark.task import Annotation, Provenance, Split, Task
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Record, digest, first_problem, write_atomic
from scidiagedit.core.tabular import write_table

IDS_FILE = "task_ids.csv"
LISTINGS_FILE = "annotations.jsonl"

# Named one by one, so that a field added later stays private until someone decides otherwise. Captions and citing
# sentences are the paper's text. Checks and landmarks hold every label and shape, which would redraw the figure.
# Of the supplied pictures there are only the names, which the instruction has too.
OPEN_ANNOTATION = {"instruction", "instruction_by", "claims", "checklist", "explained", "tier", "supplied"}
OPEN_PROVENANCE = {
    "paper", "arxiv_id", "old_version", "new_version", "old", "new", "old_sha256", "new_sha256", "old_licence",
    "new_licence", "title", "authors", "subject", "year", "kind", "invented",
}  # fmt: skip


class Listing(Record):
    """A task without its figures."""

    task_id: str
    split: Split
    annotation: Annotation
    provenance: Provenance
    checks: tuple[str, ...] = ()
    """A fingerprint of each check. `annotate` makes the checks again from the rebuilt figures."""
    digest: str | None = None
    """The whole task's part of the content hash."""


def listing_of(task: Task) -> Listing:
    return Listing(
        task_id=task.task_id,
        split=task.split,
        annotation=Annotation(**{name: getattr(task.annotation, name) for name in OPEN_ANNOTATION}),
        provenance=Provenance(**{name: getattr(task.provenance, name) for name in OPEN_PROVENANCE}),
        checks=tuple(map(fingerprint, task.annotation.checks)),
        digest=task_digest(task),
    )


def fingerprint(check: Check) -> str:
    return digest(check.model_dump(mode="json"))[:12]


def read_listings(path: Path) -> Iterator[Listing]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                yield Listing.model_validate_json(line)
            except ValidationError as error:
                raise UserError(f"{path}, line {number} is damaged ({first_problem(error)}). Restore it.") from None


def write_ids(listings: Iterable[Listing], path: Path) -> None:
    """The list that `rebuild` takes."""
    sources = ((listing, listing.provenance) for listing in listings)
    rows = ((each.task_id, each.split, s.old, s.new, s.old_sha256, s.new_sha256) for each, s in sources)
    write_atomic(path, write_table(("task_id", "split", "old", "new", "old_sha256", "new_sha256"), rows))
