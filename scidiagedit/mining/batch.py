"""Mine many papers into a work folder."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from scidiagedit.benchmark.funnel import FUNNEL_FILE, Funnel
from scidiagedit.core.errors import StopRun
from scidiagedit.core.files import locked
from scidiagedit.core.parallel import Crashed, TimedOut
from scidiagedit.core.progress import track
from scidiagedit.mining.contact_sheet import write_contact_sheet
from scidiagedit.mining.job import Job, Outcome, Sequel
from scidiagedit.mining.keep import Keeper
from scidiagedit.mining.ledger import count, read_ledger, write_ledger
from scidiagedit.mining.paper import FolderPair, Paper, Selection
from scidiagedit.mining.runners import open_runner
from scidiagedit.mining.steps import Progress, Runner, mine_paper
from scidiagedit.mining.store import Store

log = logging.getLogger(__name__)

# Papers in hand for each job, so that one slow paper does not leave the other workers idle.
AHEAD = 6


def mine_papers(
    papers: Iterable[Paper | FolderPair],
    work: Path,
    *,
    selection: Selection = Selection(),  # noqa: B008 (frozen)
    jobs: int | None = None,
    scheduler: str | None = None,
    total: int | None = None,
    sequel: Sequel | None = None,
) -> Funnel:
    """Add `papers` to what `work` holds, and return the funnel of all of it.

    Results are stored in the order of `papers`, so they do not depend on `jobs` or on interruptions.
    """
    with locked(work), open_runner(jobs, scheduler) as (runner, at_once):
        run = partial(_with_sequel, runner, sequel) if sequel else runner
        store = Store.open(work)
        keeper = Keeper(store, selection)
        results = _in_order(lambda paper: mine_paper(paper, store, selection, run), papers, at_once)
        try:
            for progress in track(results, "mining", total):
                keeper.commit(progress)
                _warn(progress)
        finally:
            funnel = _write_accounts(store)
        return funnel


def _with_sequel(run: Runner, sequel: Sequel, job: Job) -> Outcome:
    try:
        return run(replace(job, sequel=sequel))
    except (Crashed, TimedOut):  # if the sequel was to blame, it must not cost the paper
        return run(job)


def _in_order(
    mine: Callable[[Paper | FolderPair], Progress], papers: Iterable[Paper | FolderPair], at_once: int
) -> Iterator[Progress]:
    running: deque[Future[Progress]] = deque()
    threads = ThreadPoolExecutor(at_once)
    waiting, stop = iter(papers), None
    try:
        while True:
            try:
                running.append(threads.submit(mine, next(waiting)))
            except StopIteration:
                break
            except StopRun as error:  # what has been downloaded is still worth finishing
                stop = error
                break
            while running and (running[0].done() or len(running) >= AHEAD * at_once):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
        if stop:
            raise stop
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _warn(progress: Progress) -> None:
    rows = [*progress.record.problems, *(row for step in progress.steps if step.outcome for row in step.outcome.rows)]
    for row in rows:
        if row.reason and row.reason.startswith(("unreadable", "not available", "name already")) and not row.kept:
            log.warning("%s: %s", " ".join(filter(None, (row.paper, row.new))), row.reason)


def _write_accounts(store: Store) -> Funnel:
    folder = store.work.folder
    write_ledger(folder, (row for record in store.records() for row in record.rows()))
    store.remove_pairs_except({row.task_id for row in read_ledger(folder) if row.kept and row.task_id})
    funnel = count(read_ledger(folder))
    funnel.save(folder / FUNNEL_FILE)
    write_contact_sheet(store, funnel)
    return funnel
