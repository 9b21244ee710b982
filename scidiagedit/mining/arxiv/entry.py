"""What is known of a paper before anything is downloaded, and which papers a search is for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from email.utils import parsedate
from itertools import groupby

from pylatexenc.latex2text import LatexNodes2Text

from scidiagedit.benchmark.ids import parse_arxiv
from scidiagedit.mining.paper import Metadata

DIVIDED_ARCHIVES = ("astro-ph", "cond-mat", "cs", "econ", "eess", "math", "nlin", "physics", "q-bio", "q-fin", "stat")
ARCHIVES = (
    *DIVIDED_ARCHIVES, "gr-qc", "hep-ex", "hep-lat", "hep-ph", "hep-th", "math-ph", "nucl-ex", "nucl-th", "quant-ph",
)  # fmt: skip
ONE_VERSION = "with only one version"


@dataclass(frozen=True, slots=True)
class Submission:
    """One version, as far as the metadata describes it."""

    day: date | None = None
    kilobytes: int | None = None
    withdrawn: bool = False
    no_tex: bool = False
    """Its source is hidden, or is not TeX."""


@dataclass(frozen=True, slots=True)
class Entry:
    arxiv_id: str
    versions: int
    title: str
    authors: str
    subject: str
    """The primary category."""
    submitted: date
    """Of the first version."""
    revised: date
    """Of the newest version."""
    comment: str = ""
    licence: str | None = None
    """Both are the newest version's."""
    history: tuple[Submission, ...] = ()
    """Empty if it came from the search."""

    def submission(self, number: int) -> Submission:
        return self.history[number - 1] if 0 < number <= len(self.history) else Submission()

    @property
    def metadata(self) -> Metadata:
        # Only the search gives names as plain text, with commas alone between them.
        authors = LatexNodes2Text().latex_to_text(self.authors) if "\\" in self.authors else self.authors
        authors = re.sub(r",? and ", ", ", authors) if self.history else authors
        return Metadata(self.title or None, authors or None, self.subject or None, self.submitted.year)


@dataclass(frozen=True)
class Scope:
    """Papers by primary subject and by the day of their first version, both ends included."""

    subjects: tuple[str, ...]
    """Categories such as `cs.LG`, or whole archives such as `cs`. With none, every subject."""
    first: date
    last: date

    def holds(self, entry: Entry) -> bool:
        return self.first <= entry.submitted <= self.last and (
            not self.subjects or not {entry.subject, entry.subject.partition(".")[0]}.isdisjoint(self.subjects)
        )


def entry_of(fields: Mapping[str, str | None], history: Sequence[Submission]) -> Entry | None:
    """From a record whose fields are named as in OAI-PMH and the snapshot. None if it lacks its id or its dates."""
    names = ("id", "title", "authors", "categories", "comments", "license")
    name, title, authors, categories, comment, licence = (" ".join((fields.get(n) or "").split()) for n in names)
    reference = parse_arxiv(name)
    if not (reference and history and (first := history[0].day) and (last := history[-1].day)):
        return None
    subject = categories.partition(" ")[0]
    return Entry(
        reference.arxiv_id, len(history), title, authors, subject, first, last, comment, licence or None, tuple(history)
    )


def submission_day(text: str) -> date | None:
    """The day of a time such as `Mon, 2 Apr 2007 19:18:42 GMT`."""
    parts = parsedate(text)
    try:
        return date(*parts[:3]) if parts else None
    except ValueError:
        return None


def calendar_parts(first: date, last: date, unit: str) -> list[tuple[date, date]]:
    """The first and last of each run of days that `strftime` writes alike in the format `unit`."""
    days = (first + timedelta(offset) for offset in range((last - first).days + 1))
    runs = (list(run) for _, run in groupby(days, lambda day: day.strftime(unit)))
    return [(run[0], run[-1]) for run in runs]
