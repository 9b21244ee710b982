"""Published annotations, joined to figures that were fetched again."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from scidiagedit.annotation.assemble import Order, Tally, assemble
from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.upgrade import rechecked
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.info import History, Info
from scidiagedit.benchmark.listing import OPEN_PROVENANCE, Listing, fingerprint
from scidiagedit.benchmark.pictures import current_tasks
from scidiagedit.benchmark.rows import task_digest
from scidiagedit.benchmark.task import Annotation, Task
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError

log = logging.getLogger(__name__)

DIFFERENT = "rebuilt tasks that are not identical to the published ones"


def join(
    work: Path,
    listings: Iterable[Listing],
    out: Path,
    *,
    name: str | None,
    history: History,
    held: Dataset | None = None,
    outdated: bool = False,
    jobs: int | None = None,
) -> Info:
    """Write the listed tasks, with their figures from `held` where it has them, and otherwise from `work`.

    A listing has no checks, only their fingerprints. They come from the pair's draft, so annotate `work` first.
    Where the draft has others, or the listings are `outdated`, the task gets new ones for its instruction.
    The authors' own listings have no claims, so they get no checks, but the landmarks that `preserved` needs.
    """
    folder = Work(work)
    present = set(held.task_ids() if held else ())
    wanted = {listing.task_id: listing for listing in listings if listing.task_id not in present}
    pairs = sorted(wanted.keys() & set(folder.task_ids() if wanted else ()))
    tally = Tally(made=len(present))
    tally.left_out += Counter({"its figures could not be rebuilt": len(wanted) - len(pairs)})
    unmatched: list[str] = []

    def order(task_id: str, annotation: Annotation) -> Order:
        return Order(folder, task_id, annotation, wanted[task_id].split)

    def matched_orders() -> Iterator[Order]:
        for task_id in pairs:
            if annotation := None if outdated else _with_checks(wanted[task_id], folder):
                yield order(task_id, annotation)
            else:
                unmatched.append(task_id)

    def rebuilt() -> Iterator[Task]:
        yield from assemble(matched_orders(), tally, total=len(pairs), jobs=jobs)
        if unmatched:
            orders = (order(task_id, wanted[task_id].annotation) for task_id in unmatched)
            unchecked = assemble(orders, tally, total=len(unmatched), jobs=jobs)
            yield from rechecked(unchecked, tally.notes, total=len(unmatched), jobs=jobs)

    def tasks() -> Iterator[Task]:
        if held and held.has_old_checks():
            yield from rechecked(held.tasks(), tally.notes, total=held.count(), jobs=jobs)
        elif held:
            yield from current_tasks(held, jobs)
        for task in rebuilt():
            listing = wanted[task.task_id]
            if listing.digest:
                published = {field: getattr(listing.provenance, field) for field in OPEN_PROVENANCE}
                task = replace(task, provenance=task.provenance.model_copy(update=published))
                if not outdated and task_digest(task) != listing.digest:
                    log.warning("%s is not identical to the published task.", task.task_id)
                    tally.notes[DIFFERENT] += 1
            yield task
        if not tally.made:
            raise UserError(f"none of the listed tasks could be rebuilt. {folder.ledger} says why.")

    def continued() -> History:
        # An upgrade has counted the tasks that were held then, and this adds the others.
        notes = tally.notes + Counter(history.notes if outdated else {})
        joined = history.then(tally.step("Tasks with their figures, after rebuilding"), notes=notes)
        return joined.model_copy(
            update={"rebuilt": history.rebuilt or any(not each.digest for each in wanted.values())}
        )

    return write_dataset(tasks(), out, name=name, history=continued)


def _with_checks(listing: Listing, work: Work) -> Annotation | None:
    """The published annotation with its very own checks put back, if the pair's draft has them."""
    if not listing.digest:
        return None
    draft = work.draft(listing.task_id)
    if draft is None or draft.annotation is None:
        return None if listing.checks else listing.annotation
    changes = Changes.of(draft)
    worded = changes.checks_for({claim.id: claim.sentence for claim in listing.annotation.claims})
    made = {fingerprint(check): check for check in (*changes.checks, *worded)}
    if not made.keys() >= set(listing.checks):
        return None
    checks = tuple(made[key] for key in listing.checks)
    return listing.annotation.model_copy(update={"checks": checks, "landmarks": draft.annotation.landmarks})
