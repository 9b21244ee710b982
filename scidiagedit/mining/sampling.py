"""Which paper to mine next, and which tasks to keep, so that a benchmark follows its recipe's subjects and years."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor

from scidiagedit.mining.arxiv.entry import Entry, Scope
from scidiagedit.mining.recipe import Recipe

# A paper that gave no task still counts as this much of one, so that a barren subject does not take the whole run.
EFFORT = 0.02
# Small rounds keep the shares close and the progress current. Each rewrites the ledger, so they grow in a long run.
LARGEST_ROUND = 50
MOST_GROWTH = 0.1


@dataclass(frozen=True)
class Stratum:
    """One group of subjects in one period, and the shares of all tasks that the two should have."""

    scope: Scope
    subject_share: float
    period_share: float


def strata_of(recipe: Recipe) -> list[Stratum]:
    """Named categories come before whole archives, and a paper belongs to the first stratum that holds it."""
    groups = sorted(recipe.subjects.items(), key=lambda group: any("." not in name for name in group[0]))
    return [
        Stratum(Scope(subjects, first, last), subject_share, period_share)
        for subjects, subject_share in groups or [((), 1.0)]
        for first, last, period_share in recipe.periods()
    ]


class Sampler:
    """Hands out papers in rounds. A round depends only on the tasks of earlier rounds, never on timing, so the same
    papers are mined whatever the number of jobs and wherever a run was interrupted.
    """

    def __init__(self, candidates: Mapping[Stratum, Iterator[Entry]]) -> None:
        self._candidates = dict(candidates)
        self.drawn: dict[str, Stratum] = {}

    @property
    def exhausted(self) -> bool:
        return not self._candidates

    def next_round(self, tasks: Mapping[str, Sequence[str]], mined: int, recipe: Recipe) -> Iterator[Entry]:
        """Enough papers for about half of the missing tasks, given the `tasks` of the first `mined` that were drawn.

        Those drawn since are expected to give as many, which may leave none to draw. Nothing is drawn until the
        result is iterated, which one other thread may do.
        """
        unmined = set(list(self.drawn)[mined:])
        found = sum(map(len, tasks.values()))
        per_paper = (found + 1) / (mined + 1)
        balance = _Balance()
        for paper, stratum in self.drawn.items():
            balance.add(stratum, per_paper if paper in unmined else len(tasks.get(paper, ())) or EFFORT)
        left = min(recipe.max_papers - len(self.drawn), max(LARGEST_ROUND, ceil(len(self.drawn) * MOST_GROWTH)))
        if recipe.tasks:
            half = ((recipe.tasks - found) / per_paper - len(unmined)) / 2
            left = min(left, floor(half) if unmined else ceil(half))
        while left > 0 and self._candidates:
            stratum = balance.neediest(self._candidates)
            entry = next(self._candidates[stratum], None)
            if entry is None:
                del self._candidates[stratum]
            elif entry.arxiv_id not in self.drawn:
                self.drawn[entry.arxiv_id] = stratum
                balance.add(stratum, per_paper)
                left -= 1
                yield entry

    def capped(
        self, tasks: Mapping[str, Sequence[str]], labels_only: Container[str], recipe: Recipe
    ) -> Mapping[str, Sequence[str]]:
        """The tasks, within the recipe's limits for one paper and for the share that is among `labels_only`."""
        share, goal = recipe.max_labels_only, recipe.tasks
        if cap := recipe.per_paper:
            tasks = {paper: sorted(found, key=labels_only.__contains__)[:cap] for paper, found in tasks.items()}
        if share == 1:
            return tasks
        others = sum(task not in labels_only for found in tasks.values() for task in found)
        room = others * share / (1 - share)
        limited = {paper: [task for task in found if task in labels_only] for paper, found in tasks.items()}
        kept = set(self.choose(limited, floor(room if goal is None else min(room, goal * share))))
        return {paper: [t for t in found if t in kept or t not in labels_only] for paper, found in tasks.items()}

    def choose(self, tasks: Mapping[str, Sequence[str]], goal: int | None) -> list[str]:
        """`goal` of the tasks, or all of them. What is left over comes from the subjects and years with too many."""
        waiting: dict[Stratum, deque[str]] = {}
        for paper, stratum in self.drawn.copy().items():
            if tasks.get(paper):
                waiting.setdefault(stratum, deque()).extend(tasks[paper])
        balance = _Balance()
        chosen: list[str] = []
        while waiting and len(chosen) != goal:
            stratum = balance.neediest(waiting)
            chosen.append(waiting[stratum].popleft())
            balance.add(stratum, 1)
            if not waiting[stratum]:
                del waiting[stratum]
        return chosen


class _Balance:
    """Shares out tasks as Sainte-Laguë's method shares out seats: first among subjects, then among periods."""

    def __init__(self) -> None:
        self._held: defaultdict[object, float] = defaultdict(float)

    def add(self, stratum: Stratum, tasks: float) -> None:
        self._held[stratum.scope.subjects] += tasks
        self._held[stratum.scope.first] += tasks

    def neediest(self, strata: Iterable[Stratum]) -> Stratum:
        return min(
            strata,
            key=lambda stratum: (
                (self._held[stratum.scope.subjects] + 0.5) / stratum.subject_share,
                (self._held[stratum.scope.first] + 0.5) / stratum.period_share,
            ),
        )
