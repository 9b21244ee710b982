"""From a paper's entry to its files: sources first, and the PDF where a source cannot be had."""

import logging
from collections.abc import Collection, Sequence
from datetime import date
from functools import partial

from scidiagedit.core.errors import ItemError
from scidiagedit.mining.arxiv.downloads import Downloads
from scidiagedit.mining.arxiv.entry import Entry
from scidiagedit.mining.paper import Paper, Version, Wanted

log = logging.getLogger(__name__)


def fetch_paper(downloads: Downloads, entry: Entry, numbers: Collection[int], wanted: Sequence[Wanted] = ()) -> Paper:
    versions = tuple(_version(downloads, entry.arxiv_id, number) for number in sorted(numbers))
    fetch_pdf = partial(downloads.pdf, entry.arxiv_id)
    return Paper(entry.arxiv_id, versions, entry.metadata, tuple(wanted), fetch_pdf=fetch_pdf)


def versions_since(downloads: Downloads, entry: Entry, cut_off: date | None) -> range:
    """The versions submitted after `cut_off`, and the one before them, which they revise."""
    first = entry.versions - 1
    if cut_off is None or entry.submitted > cut_off:
        first = 1
    elif first > 1:
        try:
            dates = downloads.abstract_page(entry.arxiv_id, entry.versions).dates
        except ItemError:
            dates = {}
        # A version whose date is not known counts as old.
        while first > 1 and dates.get(first, cut_off) > cut_off:
            first -= 1
    return range(first, entry.versions + 1)


def _version(downloads: Downloads, arxiv_id: str, number: int) -> Version:
    licence = None
    try:
        page = downloads.abstract_page(arxiv_id, number)
        if page.withdrawn:
            return Version(number, None, error="this version was withdrawn")
        licence = page.licence
    except ItemError as error:
        log.warning("%sv%d: its licence is unknown, as its abstract page failed (%s)", arxiv_id, number, error)
    try:
        return Version(number, downloads.source(arxiv_id, number), licence=licence)
    except ItemError as no_source:
        try:
            return Version(number, downloads.pdf(arxiv_id, number), licence=licence)
        except ItemError as no_pdf:
            same = str(no_source) == str(no_pdf)
            return Version(number, None, error=str(no_pdf) if same else f"no source ({no_source}) or PDF ({no_pdf})")
