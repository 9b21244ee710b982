"""The ledger: one row for each figure that was matched, added or removed, and for whatever could not be read."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from scidiagedit.benchmark.funnel import Funnel
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Record, replacing, require_format
from scidiagedit.edits.types import Verdict

FORMAT_VERSION = 1

Kind = Literal["diagram", "plot", "photo", "mixed"]


class Row(Record):
    paper: str
    """The arXiv id, or the name of a before/after folder."""
    arxiv_id: str | None = None
    old_version: int | None = None
    new_version: int | None = None
    old: str | None = None
    new: str | None = None
    verdict: Verdict | Literal["added", "removed"] | None = None
    kept: bool = False
    reason: str | None = None
    """Why it is not kept: a category, then perhaps a colon and the particulars."""
    task_id: str | None = None
    kind: Kind | None = None

    def dropped(self, reason: str) -> "Row":
        return self.model_copy(update={"kept": False, "reason": reason})


def write_ledger(work: Path, rows: Iterable[Row]) -> None:
    with replacing(Work(work).ledger) as path, path.open("w", encoding="utf-8") as ledger:
        for row in rows:
            print(json.dumps({**row.model_dump(), "format_version": FORMAT_VERSION}), file=ledger)


def read_ledger(work: Path) -> Iterator[Row]:
    path = Work(work).ledger
    with path.open("rb") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                fields = json.loads(line)
                require_format(path, fields.pop("format_version"), FORMAT_VERSION)
                yield Row.model_validate(fields)
            except (ValueError, KeyError, TypeError, AttributeError):
                raise UserError(f"{path}, line {number}, is damaged. Run `mine` again to rewrite it.") from None


def count(rows: Iterable[Row]) -> Funnel:
    papers, compared = set(), set()
    verdicts: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    dropped: Counter[str] = Counter()
    problems: Counter[str] = Counter()
    figures = matches = kept = 0
    for row in rows:
        papers.add(row.paper)
        figures += (row.old is not None) + (row.new is not None)
        matches += row.old is not None and row.new is not None
        kept += row.kept
        if row.verdict:
            compared.add(row.paper)
            verdicts[row.verdict] += 1
        if row.kept and row.kind:
            kinds[row.kind] += 1
        if row.reason and row.old and row.new:
            dropped[row.reason.partition(":")[0]] += 1
        elif row.reason and not row.verdict:
            problems[row.reason.partition(":")[0]] += 1
    return Funnel(
        papers=len(papers),
        papers_compared=len(compared),
        figures=figures,
        matches=matches,
        kept=kept,
        verdicts=_ranked(verdicts),
        kinds=_ranked(kinds),
        dropped=_ranked(dropped),
        problems=_ranked(problems),
    )


def _ranked(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
