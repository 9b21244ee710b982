"""The transfer table, as it is stored and as Markdown."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from scidiagedit.core.files import Document, Record
from scidiagedit.core.tables import aligned_table
from scidiagedit.eval.records import DatasetUsed
from scidiagedit.eval.statistics import DIFFERENCE, MIN_PAPERS, Estimate

Kind = Literal["none", "starting", "own", "transferred"]


class Row(Record):
    backbone: str
    kind: Kind
    skill: str
    run: str
    """Its folder, within the table's."""
    failed: int
    partial: str | None
    scores: dict[str, Estimate]
    over_none: dict[str, Estimate]
    over_starting: dict[str, Estimate]
    """Paired differences from the same backbone's other runs, over the tasks that both have a score for."""


class Table(Document):
    """`transfer.json`."""

    dataset: DatasetUsed
    judge: str | None
    scores: tuple[str, ...]
    rows: tuple[Row, ...]


def markdown(table: Table) -> str:
    dataset, names = table.dataset, table.scores
    judged = f", judged by {_text(table.judge)}" if table.judge else ""
    lines = [
        f"Skills on {_text(dataset.name)} ({dataset.hash[:12]}; {dataset.origin_phrase}), split {dataset.split}, "
        f"{dataset.tasks} tasks{judged}.",
        "Brackets hold 95% intervals, from a bootstrap over papers. A difference is paired by task, and is reliable "
        f"only if its interval leaves out 0. It has none with fewer than {MIN_PAPERS} papers, or if all differ alike.",
        *_section("Scores", names, [(row, row.scores) for row in table.rows], ""),
        *_section("Difference from no skill", names, [(row, row.over_none) for row in table.rows], "+"),
        *_section("Difference from the starting skill", names, [(row, row.over_starting) for row in table.rows], "+"),
    ]
    for row in table.rows:
        notes = [f"Failed tasks, which score 0: {row.failed}."] if row.failed else []
        notes += [f"Partial: {row.partial}. Run the command again to complete it."] if row.partial else []
        lines += ["", f"{_text(row.backbone)}, {_text(row.skill)}. {' '.join(notes)}"] if notes else []
    return "\n".join(lines) + "\n"


def _section(
    heading: str, names: Sequence[str], rows: Sequence[tuple[Row, dict[str, Estimate]]], sign: str
) -> Iterator[str]:
    cells = [
        [_text(row.backbone), _text(row.skill), *(_estimate(values.get(name), sign) for name in names)]
        for row, values in rows
        if values
    ]
    if cells:
        yield from ("", f"## {heading}", "", aligned_table(["Backbone", "Skill", *names], cells))


def _estimate(value: Estimate | None, sign: str) -> str:
    if value and (value.low, value.high) == DIFFERENCE:
        return f"{value.mean:{sign}z.3f} (no interval)"
    return f"{value.mean:{sign}z.3f} [{value.low:{sign}z.3f}, {value.high:{sign}z.3f}]" if value else ""


def _text(name: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(name.split()))
