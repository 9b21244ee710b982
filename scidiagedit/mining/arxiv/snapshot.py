"""arXiv's metadata snapshot (JSON Lines, several gigabytes), which finds papers with no request at all."""

import json
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest
from scidiagedit.core.progress import track
from scidiagedit.mining.arxiv.entry import ONE_VERSION, Entry, Scope, Submission, entry_of, submission_day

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
            yield entry


def _entry(line: bytes) -> Entry | None:
    try:
        record = json.loads(line)
        return entry_of(record, [Submission(submission_day(version["created"])) for version in record["versions"]])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
