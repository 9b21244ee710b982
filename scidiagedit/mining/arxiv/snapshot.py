"""arXiv's metadata snapshot (JSON Lines, several gigabytes), which finds papers with no request at all."""

import json
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pylatexenc.latex2text import LatexNodes2Text

from scidiagedit.benchmark.ids import parse_arxiv
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest
from scidiagedit.core.progress import track
from scidiagedit.mining.arxiv.abstract import submission_day
from scidiagedit.mining.arxiv.entry import ONE_VERSION, Entry, Scope

log = logging.getLogger(__name__)

# The longest real records, of collaborations with thousands of authors, are a tenth of this.
LONGEST_LINE = 4 * 2**20
# A place in the file and a sort key share one integer, so that a million candidates take tens of megabytes.
OFFSET_BITS = 40
UNREADABLE = "unreadable lines in the snapshot"


def sample_snapshot(path: Path, scopes: Sequence[Scope], seed: int, tally: Counter[str]) -> list[Iterator[Entry]]:
    """For each scope, its papers that have several versions, shuffled. The file is scanned once."""
    places: list[list[int]] = [[] for _ in scopes]
    for offset, entry in track(_scan(path, tally), "reading the snapshot"):
        scope = next((index for index, scope in enumerate(scopes) if scope.holds(entry)), None)
        if scope is not None and entry.versions == 1:
            tally[ONE_VERSION] += 1
        elif scope is not None:
            places[scope].append(int(digest(seed, entry.arxiv_id)[:10], 16) << OFFSET_BITS | offset)
    return [_entries(path, sorted(found)) for found in places]


def _scan(path: Path, tally: Counter[str]) -> Iterator[tuple[int, Entry]]:
    offset = readable = 0
    unreadable = []
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), start=1):
            if entry := _entry(line):
                readable += 1
                yield offset, entry
            elif line.strip():
                unreadable.append(number)
            if len(line) == LONGEST_LINE or (not readable and len(unreadable) > 100):
                readable = 0
                break
            offset += len(line)
    if not readable:
        raise UserError(f"{path} is not arXiv's metadata snapshot, which has one JSON record a line. Unpack it first.")
    if unreadable:
        log.warning("%s: skipped %d unreadable lines (first: line %d)", path, len(unreadable), unreadable[0])
        tally[UNREADABLE] += len(unreadable)


def _entries(path: Path, places: list[int]) -> Iterator[Entry]:
    for place in places:
        with path.open("rb") as file:
            file.seek(place % 2**OFFSET_BITS)
            entry = _entry(file.readline(LONGEST_LINE))
        if entry:
            yield replace(entry, authors=LatexNodes2Text().latex_to_text(entry.authors))


def _entry(line: bytes) -> Entry | None:
    try:
        record = json.loads(line)
        reference = parse_arxiv(record["id"])
        first, last = (submission_day(record["versions"][end]["created"]) for end in (0, -1))
        if not (reference and first and last):
            return None
        title, authors = (" ".join((record.get(name) or "").split()) for name in ("title", "authors"))
        subject = record["categories"].split()[0]
        return Entry(reference.arxiv_id, len(record["versions"]), title, authors, subject, first, last)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
