"""A series of numbered labels that all go up or down by the same step."""

import re
from collections import defaultdict
from collections.abc import Iterator

from scidiagedit.edits.edit import Edit
from scidiagedit.edits.kinds.relabel import Rewording, relabelling, rewordings
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import quoted

FEWEST = 3
NUMBERED = re.compile(r"(\D*)(\d+)(.*)")


def detect(revision: Revision) -> Iterator[Edit]:
    series: dict[tuple[str, str, int], list[tuple[int, Rewording]]] = defaultdict(list)
    for old, new in rewordings(revision):
        was, now = NUMBERED.fullmatch(old.text), NUMBERED.fullmatch(new.text)
        if was and now and (was[1], was[3]) == (now[1], now[3]):
            series[was[1], was[3][:1], int(now[2]) - int(was[2])].append((int(was[2]), (old, new)))
    for (prefix, suffix, step), members in series.items():
        members.sort(key=lambda member: member[0])
        (low, first), (high, last) = members[0], members[-1]
        matches = (NUMBERED.fullmatch(label.text) for label in revision.before.labels if label in revision.found.pairs)
        in_range = [m for m in matches if m and (m[1], m[3][:1]) == (prefix, suffix) and low <= int(m[2]) <= high]
        if step and len({number for number, _ in members}) >= FEWEST and len(in_range) == len(members):
            sentence = (
                f"Renumber {quoted(first[0].text)} through {quoted(last[0].text)} {'up' if step > 0 else 'down'} by "
                f"{abs(step)}, so that they run from {quoted(first[1].text)} to {quoted(last[1].text)}."
            )
            group = [rewording for _, rewording in members]
            yield relabelling(sentence, group[::-1] if step > 0 else group, revision, "renumber")
