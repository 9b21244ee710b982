"""Which of a stratum's papers to try first. Only their metadata counts, so the order repeats."""

import heapq
import re
from collections.abc import Iterator
from itertools import islice, pairwise

from scidiagedit.mining.arxiv.entry import Entry

# Listing a paper costs about a fiftieth of trying it. So many are looked at before the first is tried, and for each.
FIRST_LOOK = 100
LOOKED_AT_FOR_EACH = 4

# An edited figure is a new file, which changes a submission's size. A corrected word hardly does.
SIZE_CHANGE = 0.01
# Reviews, which ask for changes to figures, take at least this many days.
REVIEW_DAYS = 30
_CHANGE = r"(?:updat|fix|correct|revis|improv|chang|replac|modif|redr[ae]w)\w*"
_FIGURE = r"(?:fig(?:ure)?s?|diagrams?|illustrations?)\b"
# What authors' comments say, and the points for it. These are judgements, not measurements.
HINTS = (
    (re.compile(rf"\b{_CHANGE}(?: [a-z]+){{0,3}} {_FIGURE}|(?<!\d )\b{_FIGURE}[. \d]*(?:[a-z]+ )?{_CHANGE}"), 2),
    (re.compile(r"camera.?ready|accepted|to appear|published|major revision|final version|extended version"), 1),
    (re.compile(r"typos?\b|affiliation|acknowledg|metadata|author (?:list|name)|references? (?:add|updat)"), -1),
    (re.compile(r"withdraw"), -4),
)


def promise(entry: Entry) -> int:
    """Higher for a paper that is likelier to have an edited figure."""
    points = sum(worth for hint, worth in HINTS if hint.search(entry.comment.lower()))
    points += (entry.revised - entry.submitted).days >= REVIEW_DAYS
    sizes = [each.kilobytes for each in entry.history if each.kilobytes and not each.withdrawn]
    if len(sizes) > 1:
        points += 2 if any(abs(new - old) >= SIZE_CHANGE * old for old, new in pairwise(sizes)) else -2
    return points


def likeliest_first(entries: Iterator[Entry]) -> Iterator[Entry]:
    """All of `entries`, reading only a little ahead. Equals keep their order."""
    numbered = enumerate(entries)
    waiting: list[tuple[int, int, Entry]] = []
    more = FIRST_LOOK
    while True:
        for place, entry in islice(numbered, more):
            heapq.heappush(waiting, (-promise(entry), place, entry))
        if not waiting:
            return
        yield heapq.heappop(waiting)[2]
        more = LOOKED_AT_FOR_EACH
