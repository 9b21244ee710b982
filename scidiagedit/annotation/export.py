"""`export`: a work folder's drafts, as curated, as a dataset."""

import logging
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from scidiagedit.annotation.assemble import Order, Tally, assemble
from scidiagedit.annotation.decisions import (
    NOT_ANNOTATED,
    OTHER_CHANGES,
    OTHER_FIGURES,
    OUTDATED,
    Curated,
    Decision,
    curated,
)
from scidiagedit.annotation.decisions_file import decisions_path, read_decisions
from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.benchmark.funnel import FUNNEL_FILE, Funnel
from scidiagedit.benchmark.info import History, Info, Step
from scidiagedit.benchmark.task import Task
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import locked
from scidiagedit.edits.tiers import Tier

log = logging.getLogger(__name__)

# Reasons for leaving a task out that the user should act on.
ADVICE = {
    NOT_ANNOTATED: "Run `scidiagedit annotate`.",
    OUTDATED: "Run `scidiagedit annotate` again.",
    OTHER_CHANGES: "Review them again in `scidiagedit curate`.",
    OTHER_FIGURES: "Review them again in `scidiagedit curate`.",
}
DOUBTFUL = (
    "%s gets no checks: its instruction leaves %d things in doubt (first: %s). Settle them in `scidiagedit curate`."
)


def export(
    work: Path,
    out: Path,
    *,
    only: Collection[str] | None = None,
    decisions: Path | None = None,
    reviewed_only: bool = False,
    name: str | None = None,
    licence: str | None = None,
    jobs: int | None = None,
) -> Info:
    """Write the dataset. `only` limits it to some task ids, and `reviewed_only` to the tasks that a curator kept.

    `licence` is that of the annotations.
    """
    folder = Work(work)
    folder.task_ids()  # refuses what is no work folder, before a lock is put in it
    with locked(work):
        task_ids = folder.task_ids()
        decided = _decisions(folder, decisions)
        _warn_of_loose_decisions(decided, task_ids)
        chosen = set(task_ids) - _over_quota(folder, decided, reviewed_only) if only is None else set(only)
        tally = Tally()

        def orders() -> Iterator[Order]:
            for task_id in task_ids:
                decision = decided.get(task_id)
                result = _curated(folder, task_id, decision)
                if result.left_out or result.annotation is None:
                    tally.left_out[str(result.left_out)] += 1
                    if result.left_out in (OTHER_FIGURES, OTHER_CHANGES):
                        log.warning("%s is left out: %s.", task_id, result.left_out)
                elif reviewed_only and not _is_kept(decision):
                    tally.left_out["not reviewed by a curator"] += 1
                elif task_id not in chosen:
                    tally.left_out["more than were asked for"] += 1
                else:
                    if result.doubts:
                        log.warning(DOUBTFUL, task_id, len(result.doubts), result.doubts[0])
                    yield Order(folder, task_id, result.annotation, notes=result.notes)

        def tasks() -> Iterator[Task]:
            yield from assemble(orders(), tally, total=len(task_ids), jobs=jobs)
            advice = {reason: text for reason, text in ADVICE.items() if tally.left_out[reason]}
            if not tally.made:
                why = tally.reasons() or "mining kept no pair; its ledger says why"
                raise UserError(" ".join([f"{work} has no task to export ({why}).", *advice.values()]))
            for reason, text in advice.items():
                log.warning("%d of %d pairs are left out (%s). %s", tally.left_out[reason], len(task_ids), reason, text)

        def history() -> History:
            return History(annotation_licence=licence).then(
                *_mining_steps(folder, len(task_ids)), tally.step("Tasks exported"), notes=tally.notes
            )

        return write_dataset(tasks(), out, name=name, history=history)


def exportable(work: Path, task_ids: Iterable[str]) -> dict[str, Tier | None]:
    """Those of `task_ids` that `export` would not leave out, each with its tier."""
    folder = Work(work)
    decided = _decisions(folder, None)
    results = ((task_id, _curated(folder, task_id, decided.get(task_id))) for task_id in task_ids)
    return {task_id: each.annotation.tier for task_id, each in results if each.annotation and not each.left_out}


def _over_quota(work: Work, decided: dict[str, Decision], reviewed_only: bool) -> set[str]:
    """The pairs that `build` passed over, unless a curator kept them and their paper has room."""
    present, over = set(work.task_ids()), set()
    for quota in work.quotas().values():
        wanted = (
            task_id
            for task_id in quota.pairs
            if task_id in present and (_is_kept(decided.get(task_id)) or not (reviewed_only or task_id in quota.spare))
        )
        ready = (task_id for task_id in wanted if not _curated(work, task_id, decided.get(task_id)).left_out)
        over |= set(quota.pairs) - set(islice(ready, quota.most))
    return over


def _is_kept(decision: Decision | None) -> bool:
    return decision is not None and decision.decision == "keep"


def _decisions(work: Work, given: Path | None) -> dict[str, Decision]:
    path = decisions_path(work, given)
    decided = read_decisions(path) if given or path.exists() else {}
    if given and not decided:
        log.warning("%s holds no decisions, so no pair is dropped or corrected.", path)
    return decided


def _curated(work: Work, task_id: str, decision: Decision | None) -> Curated:
    try:
        draft = work.draft(task_id)
    except UserError as error:
        log.warning("%s is left out: %s", task_id, error)
        return Curated(None, "its files are unreadable")
    return curated(draft, decision)


def _warn_of_loose_decisions(decided: dict[str, Decision], task_ids: list[str]) -> None:
    if unknown := sorted(decided.keys() - set(task_ids)):
        log.warning("%d decisions name no pair of this work folder (first: %s).", len(unknown), unknown[0])
    if blind := [task_id for task_id in task_ids if task_id in decided and decided[task_id].figures is None]:
        log.warning(
            "%d decisions do not say which figures they were made for, and are applied as they are (first: %s).",
            len(blind),
            blind[0],
        )


def _mining_steps(work: Work, pairs: int) -> list[Step]:
    if not (work.folder / FUNNEL_FILE).exists():
        return [Step(name="Pairs kept", count=pairs)]
    funnel = Funnel.load(work.folder / FUNNEL_FILE)
    alone = {f"{verdict} figure, with no partner": funnel.verdicts.get(verdict, 0) for verdict in ("added", "removed")}
    return [
        Step(name="Papers", count=funnel.papers),
        Step(name="Papers with figures to compare", count=funnel.papers_compared, left_out=funnel.problems),
        Step(name="Figures, counted in each version", count=funnel.figures),
        Step(name="Pairs matched", count=funnel.matches, left_out={why: n for why, n in alone.items() if n}),
        Step(name="Pairs kept", count=pairs, left_out=funnel.dropped),
    ]
