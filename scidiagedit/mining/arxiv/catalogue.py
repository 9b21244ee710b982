"""Papers' entries, from whichever of arXiv's services is answering."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.mining.arxiv.connection import Busy, Connection
from scidiagedit.mining.arxiv.downloads import Downloads
from scidiagedit.mining.arxiv.entry import Entry, Scope
from scidiagedit.mining.arxiv.oai import Oai
from scidiagedit.mining.arxiv.search import Search

log = logging.getLogger(__name__)

NAMES = {Search.lane: "the search", Oai.lane: "OAI-PMH"}


class Catalogue:
    def __init__(self, connection: Connection, downloads: Downloads, tally: Counter[str]) -> None:
        self._connection = connection
        self._downloads = downloads
        self._search, self._oai = Search(connection, tally), Oai(connection)
        # The first is in use. One that an earlier run found throttled comes last.
        self._lanes = sorted(NAMES, key=connection.is_paused)
        self._oai_answers = not connection.is_paused(Oai.lane)

    def look_up(self, arxiv_id: str) -> Entry:
        """From OAI-PMH, or else the abstract page. Raises `ItemError`."""
        if self._oai_answers:
            try:
                with self._connection.impatient(Oai.lane):
                    entry = self._oai.look_up(arxiv_id)
            except (Busy, ItemError) as problem:
                log.warning("OAI-PMH is not answering (%s), so abstract pages are read in its place", problem)
                self._oai_answers = False
            else:
                if entry:
                    return entry
        # OAI-PMH may not have a paper yet that was announced today.
        return self._downloads.entry(arxiv_id)

    def find(self, scope: Scope, query: str, since: date, seed: int) -> Iterator[Entry]:
        """The papers of `scope`, each once. Only the search can answer a `query`, so then it is waited for."""
        if query:
            yield from self._search.find(scope, query, seed)
            return
        seen: set[str] = set()
        while True:
            lane = self._lanes[0]
            hits = self._search.find(scope, "", seed) if lane == Search.lane else self._oai.find(scope, since, seed)
            with suppress(Busy):
                while lane == self._lanes[0]:
                    if (entry := self._next(hits, lane)) is None:
                        return
                    if entry.arxiv_id not in seen:
                        seen.add(entry.arxiv_id)
                        yield entry

    def _next(self, hits: Iterator[Entry], lane: str) -> Entry | None:
        """Raises `Busy` after turning to the other service."""
        if len(self._lanes) == 1:
            try:
                return next(hits, None)
            except ItemError as error:
                raise StopRun(f"the search and OAI-PMH have both failed ({error}). Run this again later.") from None
        try:
            with self._connection.impatient(lane):
                return next(hits, None)
        except (Busy, ItemError) as problem:
            self._lanes = [self._lanes[1], lane] if isinstance(problem, Busy) and problem.passing else self._lanes[1:]
            log.warning("%s is not answering (%s); turning to %s", NAMES[lane], problem, NAMES[self._lanes[0]])
            raise Busy(str(problem)) from None
