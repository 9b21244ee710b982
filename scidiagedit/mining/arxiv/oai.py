"""arXiv's OAI-PMH service: every version's date, size and state, for one paper or for whole subjects."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any
from urllib.parse import urlencode

from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest
from scidiagedit.mining.arxiv.connection import Connection, Damaged, Reply, read_xml
from scidiagedit.mining.arxiv.entry import Entry, Scope, Submission, calendar_parts, entry_of, submission_day

NAMES = {"oai": "http://www.openarchives.org/OAI/2.0/", "raw": "http://arxiv.org/OAI/arXivRaw/"}
FORMAT = {"metadataPrefix": "arXivRaw"}
EARLIEST = date(2005, 9, 16)
# Every other archive is in the group `physics`.
GROUPS = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")
# A listing that goes on past this, which is less than one full page, is taken month by month.
MOST_RECORDS = 2000
WITHDRAWN = "I"
# Hidden, PostScript, HTML and Word.
NO_TEX = frozenset("SPHX")


class _Expired(ItemError):
    """The token of a listing, which lasts until midnight."""


class Oai:
    lane = "oai"

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._listed: dict[tuple[str, date, date | None], list[Entry] | None] = {}

    def look_up(self, arxiv_id: str) -> Entry | None:
        page = self._get(verb="GetRecord", identifier=f"oai:arXiv.org:{arxiv_id}", **FORMAT)
        return next((entry for entry in _entries(page) if entry.arxiv_id == arxiv_id), None)

    def find(self, scope: Scope, since: date, seed: int) -> Iterator[Entry]:
        """The papers of `scope` whose records have changed `since` a day, fetched as they are needed.

        Records are listed by their last change, so a month's listing serves every scope with that subject.
        """
        since, today = max(since, EARLIEST), date.today()
        months: list[tuple[str, date, date]] = []
        for name in [*map(_set_of, scope.subjects)] or [""] if since <= today else ():
            if (whole := self._list(name, since, None)) is None:
                months += [(name, *days) for days in calendar_parts(since, today, "%Y%m") if days[1] >= scope.first]
            yield from filter(scope.holds, whole or ())
        # Most records last change within a year of the paper's first version.
        months.sort(key=lambda month: (month[1].year > scope.last.year + 1, digest(seed, month[0], str(month[1]))))
        for month in months:
            yield from filter(scope.holds, self._list(*month) or ())

    def _list(self, name: str, first: date, last: date | None) -> list[Entry] | None:
        """With no `last` day, None if there are too many."""
        if (key := (name, first, last)) not in self._listed:
            # Our today can be arXiv's tomorrow, which it refuses.
            until = {"until": str(last)} if last and last < date.today() else {}
            asked = {**FORMAT, **({"set": name} if name else {}), "from": str(first), **until}
            try:
                self._listed[key] = self._pages(asked, whole=last is not None)
            except _Expired:
                self._listed[key] = self._pages(asked, whole=last is not None)
        return self._listed[key]

    def _pages(self, asked: dict[str, str], *, whole: bool) -> list[Entry] | None:
        entries: list[Entry] = []
        while whole or len(entries) < MOST_RECORDS:
            page = self._get(verb="ListRecords", **asked)
            # Most papers have one version. They are only counted, so their text need not fill memory.
            entries += (e if e.versions > 1 else replace(e, title="", authors="", comment="") for e in _entries(page))
            token = page.findtext("*/oai:resumptionToken", "", NAMES).strip()
            if not token:
                return entries
            if token == asked.get("resumptionToken"):
                raise ItemError("OAI-PMH repeats one page")
            asked = {"resumptionToken": token}
        return None

    def _get(self, **parameters: str) -> Any:
        page = self._connection.get(f"{self._connection.settings.oai_url}?{urlencode(parameters)}", _whole, self.lane)
        error = page.find("oai:error", NAMES)
        if error is None or (code := error.get("code")) in ("noRecordsMatch", "idDoesNotExist"):
            return page
        raise (_Expired if code == "badResumptionToken" else ItemError)(f"OAI-PMH answered {code}: {error.text}")


def _whole(reply: Reply) -> Any:
    page = read_xml(reply, "OAI-PMH")
    if all(page.find(f"oai:{name}", NAMES) is None for name in ("GetRecord", "ListRecords", "error")):
        raise Damaged("the records arrived empty")
    return page


def _set_of(subject: str) -> str:
    archive = subject.partition(".")[0]
    return ":".join((archive if archive in GROUPS else "physics", *subject.split(".")))


def _entries(page: Any) -> Iterator[Entry]:
    for record in page.iterfind("*/oai:record/oai:metadata/raw:arXivRaw", NAMES):
        fields = {str(child.tag).rpartition("}")[2]: child.text for child in record}
        if entry := entry_of(fields, [*map(_submission, record.iterfind("raw:version", NAMES))]):
            yield entry


def _submission(version: Any) -> Submission:
    day, size, flags = (version.findtext(f"raw:{name}", "", NAMES).strip() for name in ("date", "size", "source_type"))
    kilobytes = size.lower().removesuffix("kb")
    return Submission(
        submission_day(day),
        int(kilobytes) if kilobytes.isdecimal() else None,
        withdrawn=WITHDRAWN in flags,
        no_tex=not NO_TEX.isdisjoint(flags),
    )
