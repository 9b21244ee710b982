"""From a paper's entry to its files. Nothing is fetched that cannot take part in a comparison."""

import logging
from collections.abc import Collection, Sequence
from datetime import date
from functools import cache, partial

from scidiagedit.core.errors import ItemError
from scidiagedit.mining.archive import is_pdf
from scidiagedit.mining.arxiv.downloads import NO_VERSION, PDF_MARGIN, WITHDRAWN, Downloads
from scidiagedit.mining.arxiv.entry import Entry
from scidiagedit.mining.paper import Paper, Version, Wanted

log = logging.getLogger(__name__)


def fetch_paper(downloads: Downloads, entry: Entry, numbers: Collection[int], wanted: Sequence[Wanted] = ()) -> Paper:
    """Newest first, as that is the likeliest to be withdrawn, which can leave the rest with no partner."""
    versions = {n: Version(n, None, error=reason) for n in numbers if (reason := _why_absent(entry, n))}
    waiting = sorted(set(numbers) - versions.keys())
    newer_is_pdf: list[bool] = []
    while waiting:
        number = waiting.pop()
        partners_are_pdfs = [*newer_is_pdf, *(entry.submission(older).no_tex for older in waiting[-1:])]
        if not (partners_are_pdfs or wanted):
            versions[number] = Version(number, None, error="no other version can be had to compare it with")
            break
        # A source cannot be compared with a PDF.
        as_pdf = entry.submission(number).no_tex or (not wanted and all(partners_are_pdfs))
        version = versions[number] = _version(downloads, entry.arxiv_id, number, as_pdf=as_pdf)
        if version.file:
            with version.file.open("rb") as file:
                newer_is_pdf = [is_pdf(file.read(PDF_MARGIN))]
    return Paper(
        entry.arxiv_id,
        tuple(version for _, version in sorted(versions.items())),
        entry.metadata,
        tuple(wanted),
        fetch_pdf=partial(downloads.pdf, entry.arxiv_id),
        fetch_licence=cache(partial(_licence, downloads, entry)),
    )


def versions_since(downloads: Downloads, entry: Entry, cut_off: date | None) -> range:
    """The versions submitted after `cut_off`, and the one before them, which they revise."""
    first = entry.versions - 1
    if cut_off is None or entry.submitted > cut_off:
        first = 1
    elif first > 1:
        try:
            history = entry.history or downloads.abstract_page(entry.arxiv_id, entry.versions).history
        except ItemError:
            history = ()
        # A version whose date is not known counts as old.
        while 1 < first <= len(history) and (history[first - 1].day or cut_off) > cut_off:
            first -= 1
    return range(first, entry.versions + 1)


def _why_absent(entry: Entry, number: int) -> str | None:
    return NO_VERSION if number > entry.versions else WITHDRAWN if entry.submission(number).withdrawn else None


def _version(downloads: Downloads, arxiv_id: str, number: int, *, as_pdf: bool) -> Version:
    problems = []
    for fetch in (downloads.pdf,) if as_pdf else (downloads.source, downloads.pdf):
        try:
            return Version(number, fetch(arxiv_id, number))
        except ItemError as error:
            if str(error) in (WITHDRAWN, NO_VERSION):
                return Version(number, None, error=str(error))
            problems.append(str(error))
    both = len(set(problems)) > 1
    return Version(number, None, error="no source ({}) or PDF ({})".format(*problems) if both else problems[0])


def _licence(downloads: Downloads, entry: Entry, number: int) -> str | None:
    if entry.licence and number == entry.versions:
        return entry.licence
    try:
        return downloads.abstract_page(entry.arxiv_id, number).licence
    except ItemError as error:
        log.warning("%sv%d: its licence is unknown, as its abstract page failed (%s)", entry.arxiv_id, number, error)
        return None
