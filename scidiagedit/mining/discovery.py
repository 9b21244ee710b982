"""From ids and recipes to papers fetched from arXiv, with a count of those that were passed over."""

import queue
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from scidiagedit.benchmark.ids import why_impossible
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Document, digest
from scidiagedit.mining.arxiv.catalogue import Catalogue
from scidiagedit.mining.arxiv.connection import Connection
from scidiagedit.mining.arxiv.downloads import Downloads
from scidiagedit.mining.arxiv.entry import ONE_VERSION, Entry
from scidiagedit.mining.arxiv.papers import fetch_paper, versions_since
from scidiagedit.mining.arxiv.settings import Settings
from scidiagedit.mining.arxiv.snapshot import sample_snapshot
from scidiagedit.mining.paper import Paper, Wanted
from scidiagedit.mining.ranking import likeliest_first
from scidiagedit.mining.recipe import Recipe
from scidiagedit.mining.sampling import Stratum, strata_of

DISCOVERY_FILE = "discovery.json"
FOUND_FOLDER = ".found"
ENTRY = TypeAdapter(Entry)


class Discovery(Document):
    """What the last run's searches came to."""

    taken: int
    """Papers that were fetched and mined."""
    passed_over: dict[str, int]
    """Results that were not, by reason. Those that were not needed are never looked at, and are not counted."""

    def lines(self) -> list[str]:
        reasons = sorted(self.passed_over.items(), key=lambda item: (-item[1], item[0]))
        return [f"search: {self.taken} papers taken", *(f"  {count} {reason}" for reason, count in reasons)]


class Arxiv:
    """One run's dealings with arXiv. Nothing is asked for before it is needed."""

    def __init__(self) -> None:
        self._connection = Connection(Settings.from_environment())
        self._passed_over: Counter[str] = Counter()
        self._taken = 0
        self._downloads = Downloads(self._connection)
        self._catalogue = Catalogue(self._connection, self._downloads, self._passed_over)
        self._to_fetch: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()

    @property
    def discovery(self) -> Discovery:
        return Discovery(taken=self._taken, passed_over=dict(+self._passed_over.copy()))

    @contextmanager
    def searching(self, work: Path) -> Iterator[None]:
        """Fetch found papers in the background, and save the account of the searches however the block ends."""
        path = work / DISCOVERY_FILE
        if path.exists():
            Discovery.load(path)  # refuses a file that is not ours to replace
        # Not an executor, whose thread would hold the program up at its exit for as long as a back-off lasts.
        threading.Thread(target=self._fetch_in_turn, daemon=True).start()
        try:
            yield
        finally:
            self._connection.close()
            self._to_fetch.put(None)
            self.discovery.save(path)

    def whole_papers(self, named: Mapping[str, set[int | None]]) -> Iterator[Paper]:
        """Every version of each paper, unless it was named only by two or more particular ones.

        One version is not taken to narrow a paper, as a copied link usually has one.
        """
        for arxiv_id, entry in self._entries(named):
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
        for arxiv_id, entry in self._entries(tasks):
            wanted = tuple(tasks[arxiv_id])
            if isinstance(entry, ItemError):
                yield Paper(arxiv_id, wanted=wanted, error=str(entry))
            else:
                numbers = {number for task in wanted for number in (task.old_version, task.new_version)}
                yield fetch_paper(self._downloads, entry, numbers, wanted)

    def candidates(self, recipe: Recipe, work: Path) -> dict[Stratum, Iterator[Entry]]:
        """Each stratum's papers, in the order to try them."""
        strata = strata_of(recipe)
        scopes = [stratum.scope for stratum in strata]
        if recipe.snapshot:
            hits = sample_snapshot(recipe.snapshot, scopes, recipe.seed, self._passed_over)
        else:
            since = max(min(scope.first for scope in scopes), recipe.revised_after or date.min)
            hits = [self._catalogue.find(scope, recipe.query, since, recipe.seed) for scope in scopes]
        search = (self._connection.settings.url, str(scopes), recipe.query, recipe.seed, str(recipe.revised_after))
        candidates = {}
        for place, (stratum, found) in enumerate(zip(strata, hits, strict=True)):
            entries = self._suitable(found, stratum, strata, recipe)
            # With no goal every paper is mined, and a later run should see the newest versions.
            if recipe.tasks and not recipe.snapshot:
                entries = _recorded(entries, work / FOUND_FOLDER / f"{digest(search, place)[:16]}.jsonl")
            candidates[stratum] = likeliest_first(entries)
        return candidates

    def found_papers(self, entries: Iterator[Entry], recipe: Recipe) -> Iterator[Paper]:
        """Within `searching`, start to draw `entries` and fetch their papers, once those of earlier calls are done."""
        fetched: queue.SimpleQueue[Paper | Exception | None] = queue.SimpleQueue()

        def fetch() -> None:
            try:
                for entry in entries:
                    numbers = versions_since(self._downloads, entry, recipe.revised_after)
                    fetched.put(fetch_paper(self._downloads, entry, numbers))
            except Exception as error:
                fetched.put(error)
            fetched.put(None)

        def take() -> Iterator[Paper]:
            while paper := fetched.get():
                if isinstance(paper, Exception):
                    raise paper
                self._taken += 1
                yield paper

        self._to_fetch.put(fetch)
        return take()

    def _fetch_in_turn(self) -> None:
        while fetch := self._to_fetch.get():
            fetch()

    def _suitable(self, hits: Iterator[Entry], own: Stratum, strata: list[Stratum], recipe: Recipe) -> Iterator[Entry]:
        for entry in hits:
            if next((stratum for stratum in strata if stratum.scope.holds(entry)), None) != own:
                self._passed_over["with another primary subject or date than was searched for"] += 1
            elif entry.versions == 1:
                self._passed_over[ONE_VERSION] += 1
            elif entry.versions - sum(each.withdrawn for each in entry.history) < 2:
                self._passed_over["with no two versions that are not withdrawn"] += 1
            elif recipe.revised_after and entry.revised <= recipe.revised_after:
                self._passed_over[f"not revised after {recipe.revised_after}"] += 1
            else:
                yield entry

    def _entries(self, arxiv_ids: Iterable[str]) -> Iterator[tuple[str, Entry | ItemError]]:
        for arxiv_id in arxiv_ids:
            entry: Entry | ItemError
            try:
                entry = ItemError(why) if (why := why_impossible(arxiv_id)) else self._catalogue.look_up(arxiv_id)
            except ItemError as error:
                entry = error
            yield arxiv_id, entry


def _recorded(entries: Iterator[Entry], path: Path) -> Iterator[Entry]:
    """What earlier runs found, then the rest. So a resumed run tries the same papers, whichever service answers it."""
    known = set()
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValidationError):  # a run was killed as it wrote this line
            known.add((entry := ENTRY.validate_json(line)).arxiv_id)
            yield entry
    path.parent.mkdir(exist_ok=True)
    for entry in entries:
        if entry.arxiv_id not in known:
            with path.open("ab") as file:
                file.write(b"\n" + ENTRY.dump_json(entry))
            yield entry
