"""From ids and recipes to papers fetched from arXiv, with a count of those that were passed over."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from scidiagedit.benchmark.ids import why_impossible
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Document
from scidiagedit.mining.arxiv.connection import Connection
from scidiagedit.mining.arxiv.downloads import Downloads
from scidiagedit.mining.arxiv.entry import ONE_VERSION, Entry
from scidiagedit.mining.arxiv.papers import fetch_paper, versions_since
from scidiagedit.mining.arxiv.search import IDS_AT_ONCE, Search
from scidiagedit.mining.arxiv.settings import Settings
from scidiagedit.mining.arxiv.snapshot import sample_snapshot
from scidiagedit.mining.paper import Paper, Wanted
from scidiagedit.mining.recipe import Recipe
from scidiagedit.mining.sampling import Stratum, strata_of

DISCOVERY_FILE = "discovery.json"


class Discovery(Document):
    """What the last run's searches came to."""

    taken: int
    """Papers that were fetched."""
    passed_over: dict[str, int]
    """Results that were not, by reason. Those that were not needed are never looked at, and are not counted."""

    def lines(self) -> list[str]:
        reasons = sorted(self.passed_over.items(), key=lambda item: (-item[1], item[0]))
        return [f"search: {self.taken} papers taken", *(f"  {count} {reason}" for reason, count in reasons)]


class Arxiv:
    """One run's dealings with arXiv. Nothing is asked for before it is needed."""

    def __init__(self) -> None:
        connection = Connection(Settings.from_environment())
        self._passed_over: Counter[str] = Counter()
        self._taken = 0
        self._search = Search(connection, self._passed_over)
        self._downloads = Downloads(connection)

    @property
    def discovery(self) -> Discovery:
        return Discovery(taken=self._taken, passed_over=dict(+self._passed_over))

    @contextmanager
    def accounting(self, work: Path) -> Iterator[None]:
        """Save the account of the searches in `work`, however the block ends."""
        path = work / DISCOVERY_FILE
        if path.exists():
            Discovery.load(path)  # refuses a file that is not ours to replace
        try:
            yield
        finally:
            self.discovery.save(path)

    def whole_papers(self, named: Mapping[str, set[int | None]]) -> Iterator[Paper]:
        """Every version of each paper, unless it was named only by two or more particular ones.

        One version is not taken to narrow a paper, as a copied link usually has one.
        """
        for arxiv_id, entry in self._entries(list(named)):
            chosen = {number for number in named[arxiv_id] if number}
            if isinstance(entry, ItemError):
                yield Paper(arxiv_id, error=str(entry))
            elif entry.versions == 1:
                yield Paper(arxiv_id, metadata=entry.metadata)
            else:
                narrowed = len(chosen) > 1 and None not in named[arxiv_id]
                yield fetch_paper(self._downloads, entry, chosen if narrowed else range(1, entry.versions + 1))

    def wanted_papers(self, tasks: Mapping[str, Sequence[Wanted]]) -> Iterator[Paper]:
        """Only the versions that the tasks compare."""
        for arxiv_id, entry in self._entries(list(tasks)):
            wanted = tuple(tasks[arxiv_id])
            if isinstance(entry, ItemError):
                yield Paper(arxiv_id, wanted=wanted, error=str(entry))
            else:
                numbers = {number for task in wanted for number in (task.old_version, task.new_version)}
                yield fetch_paper(self._downloads, entry, numbers, wanted)

    def candidates(self, recipe: Recipe) -> dict[Stratum, Iterator[Entry]]:
        strata = strata_of(recipe)
        scopes = [stratum.scope for stratum in strata]
        if recipe.snapshot:
            hits = sample_snapshot(recipe.snapshot, scopes, recipe.seed, self._passed_over)
        else:
            hits = [self._search.find(scope, recipe.query, recipe.seed) for scope in scopes]
        return {
            stratum: self._suitable(found, stratum, strata, recipe) for stratum, found in zip(strata, hits, strict=True)
        }

    def found_paper(self, entry: Entry, recipe: Recipe) -> Paper:
        paper = fetch_paper(self._downloads, entry, versions_since(self._downloads, entry, recipe.revised_after))
        self._taken += 1
        return paper

    def _suitable(self, hits: Iterator[Entry], own: Stratum, strata: list[Stratum], recipe: Recipe) -> Iterator[Entry]:
        for entry in hits:
            if next((stratum for stratum in strata if stratum.scope.holds(entry)), None) != own:
                self._passed_over["with another primary subject or date than was searched for"] += 1
            elif entry.versions == 1:
                self._passed_over[ONE_VERSION] += 1
            elif recipe.revised_after and entry.revised <= recipe.revised_after:
                self._passed_over[f"not revised after {recipe.revised_after}"] += 1
            else:
                yield entry

    def _entries(self, arxiv_ids: list[str]) -> Iterator[tuple[str, Entry | ItemError]]:
        for start in range(0, len(arxiv_ids), IDS_AT_ONCE):
            batch = arxiv_ids[start : start + IDS_AT_ONCE]
            found = self._search.look_up([arxiv_id for arxiv_id in batch if not why_impossible(arxiv_id)])
            for arxiv_id in batch:
                yield arxiv_id, found.get(arxiv_id) or ItemError(why_impossible(arxiv_id))
