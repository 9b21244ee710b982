"""arXiv's search API, through the `arxiv` package.

On its own that package has a pace of its own, no timeout and no back-off, retries a ban, and takes a web page for
a search with no results. So it only writes the addresses and reads the pages, and our `Connection` fetches them.
It has no public way to do that, which is why pyproject.toml holds it to the releases that were tried.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import arxiv
from arxiv._feed import parse as parse_feed

from scidiagedit.benchmark.ids import parse_arxiv
from scidiagedit.core.errors import ItemError, StopRun, UserError
from scidiagedit.core.files import digest
from scidiagedit.mining.arxiv.connection import Blocked, Connection, Damaged, Refused, Reply, read_xml
from scidiagedit.mining.arxiv.entry import DIVIDED_ARCHIVES, Entry, Scope, calendar_parts

log = logging.getLogger(__name__)

PAGE_SIZE = 200
# arXiv advises narrowing a search with more hits than this, and deep pages are known to fail.
MOST_HITS = 1000
# A page in the middle of the results sometimes comes back empty. After so many in a row, the rest is given up.
MOST_EMPTY_PAGES = 6
NOT_DELIVERED = "listed by the search but never delivered"
SEARCHES_FAILED = "searches that failed"

ATOM = "{http://www.w3.org/2005/Atom}"
TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"


class Search:
    lane = "search"

    def __init__(self, connection: Connection, tally: Counter[str]) -> None:
        """What arXiv fails to deliver is counted in `tally`."""
        self._connection = connection
        self._tally = tally

    def find(self, scope: Scope, query: str, seed: int) -> Iterator[Entry]:
        """Every hit, fetched as it is needed. A search with many hits goes by shuffled years, months and days."""
        text = _query(scope, query)
        search = arxiv.Search(
            text, max_results=None, sort_by=arxiv.SortCriterion.SubmittedDate, sort_order=arxiv.SortOrder.Ascending
        )
        pages = _Pages(self._connection, search)
        seen: set[str] = set()
        try:
            for entry in pages:
                if pages.total > MOST_HITS and scope.first < scope.last:
                    break
                if entry.arxiv_id not in seen:
                    seen.add(entry.arxiv_id)
                    yield entry
        except Refused as refusal:
            if refusal.reply.status not in (200, 400):
                address = self._connection.settings.api_url
                raise StopRun(f"{address} answered {refusal.reply.status}. Check SCIDIAGEDIT_ARXIV_API_URL.") from None
            if not pages.total:
                raise UserError(f"arXiv rejects the search `{text}`: {_reason(refusal)}. Correct the recipe.") from None
        except ItemError as error:
            if not pages.total:
                log.warning("the search `%s` failed (%s). Run the command again later.", text, error)
                self._tally[SEARCHES_FAILED] += 1
        if pages.total > MOST_HITS and scope.first < scope.last and not seen:
            for part in sorted(_parts(scope), key=lambda part: digest(seed, part.subjects, str(part.first))):
                yield from self.find(part, query, seed)
        elif len(seen) < pages.total:
            log.warning("the search `%s` has %d results, but arXiv delivered only %d", text, pages.total, len(seen))
            self._tally[NOT_DELIVERED] += pages.total - len(seen)


class _Pages:
    """One search's entries."""

    def __init__(self, connection: Connection, search: arxiv.Search) -> None:
        self._connection = connection
        self._search = search
        self.total = 0

    def __iter__(self) -> Iterator[Entry]:
        client = arxiv.Client()
        client.query_url_format = f"{self._connection.settings.api_url}?{{}}"
        received = empty = 0
        while empty < MOST_EMPTY_PAGES:
            url = client._format_url(self._search, received, PAGE_SIZE)
            results = parse_feed(self._connection.get(url, self._whole_feed, Search.lane)).results
            yield from filter(None, map(_entry, results))
            received += len(results)
            if received >= self.total:
                return
            empty = 0 if results else empty + 1

    def _whole_feed(self, reply: Reply) -> bytes:
        feed = read_xml(reply, "feed")
        if not (total := (feed.findtext(TOTAL) or "").strip()).isdecimal():
            raise Damaged("the feed arrived damaged")
        if "/api/errors" in (feed.findtext(f"{ATOM}entry/{ATOM}id") or ""):
            raise Refused(reply)
        # A page that comes back empty by mistake may also say that there are no results.
        self.total = max(self.total, int(total))
        return reply.body


def _entry(result: arxiv.Result) -> Entry | None:
    reference = parse_arxiv(result.entry_id)
    if reference is None:
        return None
    return Entry(
        arxiv_id=reference.arxiv_id,
        versions=reference.version or 1,
        title=result.title.strip(),
        authors=", ".join(author.name for author in result.authors),
        subject=result.primary_category,
        submitted=result.published.date(),
        revised=result.updated.date(),
        comment=" ".join((result.comment or "").split()),
    )


def _query(scope: Scope, query: str) -> str:
    # Before an archive was divided, its papers had its bare name as their category.
    names = [*scope.subjects, *(f"{name}.*" for name in scope.subjects if name in DIVIDED_ARCHIVES)]
    subjects = " OR ".join(f"cat:{name}" for name in names)
    terms = [f"({term})" for term in (query, subjects) if term]
    return " AND ".join([*terms, f"submittedDate:[{scope.first:%Y%m%d}0000 TO {scope.last:%Y%m%d}2359]"])


def _parts(scope: Scope) -> list[Scope]:
    """By the calendar, not by the number of hits, so that a later run takes them in the same order."""
    unit = next(unit for unit in ("%Y", "%m", "%d") if scope.first.strftime(unit) != scope.last.strftime(unit))
    return [Scope(scope.subjects, *days) for days in calendar_parts(scope.first, scope.last, unit)]


def _reason(refusal: Refused) -> str:
    with suppress(Blocked, Damaged):
        if summary := read_xml(refusal.reply, "feed").findtext(f"{ATOM}entry/{ATOM}summary"):
            return " ".join(summary.split())
    return str(refusal)
