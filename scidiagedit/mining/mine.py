"""The mining stage: from sources to a work folder of figure pairs."""

import logging
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from scidiagedit.benchmark.funnel import Funnel
from scidiagedit.benchmark.work import Quota, Work
from scidiagedit.core.files import locked
from scidiagedit.edits.tiers import Tier
from scidiagedit.mining.batch import mine_papers
from scidiagedit.mining.forecast import Headway
from scidiagedit.mining.job import Sequel
from scidiagedit.mining.ledger import Row, read_ledger
from scidiagedit.mining.paper import FolderPair, Paper, Selection
from scidiagedit.mining.recipe import Recipe
from scidiagedit.mining.sampling import Sampler
from scidiagedit.mining.sources import Sources, read_sources

if TYPE_CHECKING:
    from scidiagedit.mining.discovery import Arxiv, Discovery

log = logging.getLogger(__name__)

Usable = Callable[[list[str]], Mapping[str, Tier | None]]
"""Given the ids of kept pairs, those that count as tasks, each with its tier if that is known."""


@dataclass(frozen=True)
class Mined:
    funnel: Funnel
    """Of the whole work folder, which also holds what earlier runs mined."""
    task_ids: list[str]
    """What these sources gave, and no more than a recipe asks for."""
    missing: dict[str, str]
    """Each listed entry that could not be read, and each named task that could not be extracted, with the reason."""
    discovery: "Discovery | None"

    def lines(self) -> list[str]:
        missing = [f"left out: {task_id}: {reason}" for task_id, reason in self.missing.items()]
        return [*(self.discovery.lines() if self.discovery else ()), *self.funnel.lines(), *missing]


def mine(sources: Sequence[str | Path], work: Path, *, jobs: int | None = None, scheduler: str | None = None) -> Mined:
    """Mine ids, links, lists, recipes and local folders into `work`. A recipe's `tasks` counts kept pairs here."""
    return mine_sources(read_sources(sources), work, jobs=jobs, scheduler=scheduler)


def mine_sources(
    sources: Sources,
    work: Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    usable: Usable | None = None,
    sequel: Sequel | None = None,
) -> Mined:
    wanted = {arxiv_id: tuple(tasks.values()) for arxiv_id, tasks in sources.wanted.items()}
    local = {p.arxiv_id: replace(p, wanted=wanted.get(p.arxiv_id, ())) for p in sources.local}
    whole = {arxiv_id: named for arxiv_id, named in sources.papers.items() if arxiv_id not in local}
    parts = {arxiv_id: tasks for arxiv_id, tasks in wanted.items() if arxiv_id not in local}
    papers: Iterable[Paper | FolderPair] = [*local.values(), *sources.pairs]
    arxiv = None
    if whole or parts or sources.recipes:
        from scidiagedit.mining.discovery import Arxiv  # local sources load no network code

        arxiv = Arxiv()
        papers = chain(papers, arxiv.whole_papers(whole), arxiv.wanted_papers(parts))

    with locked(work):
        run = _Run(work, jobs, scheduler, usable, sequel)
        task_ids = list(chain(*run.mine(papers, len(local) + len(sources.pairs) + len(whole) + len(parts)).values()))
        discovery = None
        if arxiv and sources.recipes:
            with arxiv.searching(work):
                for recipe in sources.recipes:
                    task_ids += run.follow(recipe, arxiv)
            discovery = arxiv.discovery
        run.save_quotas()
        return Mined(run.funnel, sorted(task_ids), _missing(sources, work), discovery)


class _Run:
    """One command's batches of papers, in one work folder."""

    funnel: Funnel

    def __init__(
        self, work: Path, jobs: int | None, scheduler: str | None, usable: Usable | None, sequel: Sequel | None
    ) -> None:
        self._work = work
        self._mine_papers = partial(mine_papers, work=work, jobs=jobs, scheduler=scheduler, sequel=sequel)
        self._usable = usable
        self._names: set[str] = set()
        self._labels_only: set[str] = set()
        self._pairs: defaultdict[str, list[str]] = defaultdict(list)
        self._quotas: dict[str, Quota] = {}

    def mine(
        self, papers: Iterable[Paper | FolderPair], total: int | None = None, selection: Selection | None = None
    ) -> dict[str, list[str]]:
        """The tasks of each of these papers that has any."""
        given: dict[str, Paper | FolderPair] = {}

        def noted(paper: Paper | FolderPair) -> Paper | FolderPair:
            given[paper.arxiv_id if isinstance(paper, Paper) else paper.name] = paper
            return paper

        self.funnel = self._mine_papers(map(noted, papers), total=total, selection=selection or Selection())
        self._names |= given.keys()
        kept = {
            str(row.task_id): row.paper
            for row in read_ledger(self._work)
            if row.kept and row.paper in given and _asked_for(row, given[row.paper])
        }
        for task_id, paper in kept.items():
            self._pairs[paper].append(task_id)
        tasks = defaultdict(list)
        tiers = self._usable(list(kept)) if kept and self._usable else dict.fromkeys(kept)
        self._labels_only.update(task_id for task_id, tier in tiers.items() if tier == "labels")
        for task_id in sorted(tiers):
            tasks[kept[task_id]].append(task_id)
        return tasks

    def follow(self, recipe: Recipe, arxiv: "Arxiv") -> list[str]:
        """Mine round after round, until the recipe has its tasks or runs out of papers."""
        candidates = arxiv.candidates(recipe, self._work).items()
        sampler = Sampler(
            {stratum: (e for e in entries if e.arxiv_id not in self._names) for stratum, entries in candidates}
        )
        mined: dict[str, list[str]] = {}
        tasks: Mapping[str, Sequence[str]] = {}
        found = tried = 0
        headway = Headway(recipe)
        # A pair that gives no task must not use up its paper's cap.
        selection = replace(recipe.selection, per_paper=None) if self._usable else recipe.selection
        upcoming, is_current = arxiv.found_papers(sampler.next_round(tasks, tried, recipe), recipe), True
        while found < (recipe.tasks or inf):
            # The round after this one is downloaded meanwhile, so it is drawn without this one's results.
            papers, upcoming = upcoming, arxiv.found_papers(sampler.next_round(tasks, tried, recipe), recipe)
            if first := next(papers, None):
                known = len(self._names)
                mined |= self.mine(chain([first], papers), selection=selection)
                tasks = sampler.capped(mined, self._labels_only, recipe)
                found, tried = sum(map(len, tasks.values())), tried + len(self._names) - known
                print(headway.line(found, tried), file=sys.stderr)
                if self._usable:
                    self._note_quotas(sampler.drawn.copy(), mined, set(sampler.choose(tasks, recipe.tasks)), recipe)
            elif is_current:
                break
            is_current = not first
        if found < (recipe.tasks or inf) and not sampler.exhausted:
            log.warning(
                "stopped at %d papers, with %d tasks. Raise `max_papers` in a recipe to go on.",
                recipe.max_papers,
                found,
            )
        elif found < (recipe.tasks or 0):
            log.warning("the papers ran out at %d of %d tasks. Widen the recipe for more.", found, recipe.tasks)
        over = sum(len(each[: recipe.per_paper]) for each in mined.values()) - found
        if found < (recipe.tasks or inf) and over:
            log.warning("%d more tasks change only labels, and are left out by `max_labels_only`.", over)
        return sampler.choose(tasks, recipe.tasks)

    def _note_quotas(
        self, papers: Iterable[str], tasks: dict[str, list[str]], chosen: set[str], recipe: Recipe
    ) -> None:
        for paper in filter(self._pairs.__contains__, papers):
            pairs = sorted(self._pairs[paper], key=lambda task_id: (task_id not in chosen, task_id))
            spare = (task_id for task_id in tasks.get(paper, ()) if task_id not in chosen)
            self._quotas[paper] = Quota(pairs=tuple(pairs), spare=tuple(spare), most=recipe.per_paper)
        self.save_quotas()

    def save_quotas(self) -> None:
        """A paper that was asked for in another way is free of its earlier one."""
        work = Work(self._work)
        earlier = {paper: quota for paper, quota in work.quotas().items() if paper not in self._names}
        work.save_quotas(earlier | self._quotas)


def _asked_for(row: Row, paper: Paper | FolderPair) -> bool:
    """The ledger also has the paper's rows from runs that named other versions or tasks."""
    if isinstance(paper, FolderPair):
        return True
    if paper.wanted:
        return any(task.task_id == row.task_id for task in paper.wanted)
    return bool(paper.error) or {row.old_version, row.new_version} <= {version.number for version in paper.versions}


def _missing(sources: Sources, work: Path) -> dict[str, str]:
    rows = [row for row in read_ledger(work) if row.task_id in sources.wanted.get(row.paper, ())]
    kept = {row.task_id for row in rows if row.kept}
    return {str(row.task_id): str(row.reason) for row in rows if row.task_id not in kept} | sources.unreadable
