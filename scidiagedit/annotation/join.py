"""Published annotations, joined to figures that were fetched again."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from scidiagedit.annotation.assemble import Order, Tally, assemble
from scidiagedit.annotation.stated import keep_stated
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.info import History, Info
from scidiagedit.benchmark.listing import OPEN_PROVENANCE, Listing, fingerprint
from scidiagedit.benchmark.pictures import current_tasks
from scidiagedit.benchmark.rows import task_digest
from scidiagedit.benchmark.task import Annotation, Task
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError

log = logging.getLogger(__name__)

OTHER_CHECKS = "rebuilt tasks whose checks are not the published ones"
DIFFERENT = "rebuilt tasks that are not identical to the published ones"


def join(
    work: Path,
    listings: Iterable[Listing],
    out: Path,
    *,
    name: str | None,
    history: History,
    held: Dataset | None = None,
    jobs: int | None = None,
) -> Info:
    """Write the listed tasks, with their figures from `held` where it has them, and otherwise from `work`.

    A listing has no checks, only their fingerprints. They come from the pair's draft, so annotate `work` first.
    """
    folder = Work(work)
    present = set(held.task_ids() if held else ())
    wanted = {listing.task_id: listing for listing in listings if listing.task_id not in present}
    pairs = set(folder.task_ids() if wanted else ())
    tally = Tally(made=len(present))

    def orders() -> Iterator[Order]:
        for task_id, listing in wanted.items():
            if task_id not in pairs:
                tally.left_out["its figures could not be rebuilt"] += 1
                continue
            draft = folder.draft(task_id) if listing.digest else None
            annotation, same = _with_checks(listing, draft.annotation if draft else None)
            yield Order(folder, task_id, annotation, listing.split, Counter({OTHER_CHECKS: int(not same)}))

    def tasks() -> Iterator[Task]:
        yield from current_tasks(held, jobs) if held else ()
        for task in assemble(orders(), tally, total=len(wanted), jobs=jobs):
            listing = wanted[task.task_id]
            if listing.digest:
                published = {field: getattr(listing.provenance, field) for field in OPEN_PROVENANCE}
                task = replace(task, provenance=task.provenance.model_copy(update=published))
                if task_digest(task) != listing.digest:
                    log.warning("%s is not identical to the published task.", task.task_id)
                    tally.notes[DIFFERENT] += 1
            yield task
        if not tally.made:
            raise UserError(f"none of the listed tasks could be rebuilt. {folder.ledger} says why.")

    def continued() -> History:
        joined = history.then(tally.step("Tasks with their figures, after rebuilding"), notes=tally.notes)
        return joined.model_copy(
            update={"rebuilt": history.rebuilt or any(not each.digest for each in wanted.values())}
        )

    return write_dataset(tasks(), out, name=name, history=continued)


def _with_checks(listing: Listing, drafted: Annotation | None) -> tuple[Annotation, bool]:
    """The published annotation with its checks put back, and whether they are the very same."""
    published = listing.annotation
    if drafted is None:
        return published, not listing.checks
    made = {fingerprint(check): check for check in drafted.checks}
    if made.keys() >= set(listing.checks):
        checks = tuple(made[key] for key in listing.checks)
        return published.model_copy(update={"checks": checks, "landmarks": drafted.landmarks}), True
    stated, _ = keep_stated(drafted, published.instruction, published.instruction_by)
    # The published questions name the published claims, and the claims here are new ones.
    checklist = tuple(question.model_copy(update={"claim": None}) for question in published.checklist)
    return stated.model_copy(update={"checklist": checklist}), False
