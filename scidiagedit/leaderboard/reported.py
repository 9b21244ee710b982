"""The results that the SciDiagramEdit paper reports. They are quoted, and never ranked with measured ones."""

import csv
from importlib.resources import files

from scidiagedit.core.files import Record

SOURCE = "Sun et al., SciDiagramEdit, arXiv 2607.15272"
CAVEAT = (
    "Reported by the authors, not measured here. The tasks are the test split of their own benchmark (364 pairs, "
    "split 2:1:3; no hash is published), the judge is Claude Opus 4.7 with their prompts, and the renderer is "
    "Chromium. These numbers cannot be compared with those of any other table."
)


class ReportedRow(Record):
    editor: str
    scores: dict[str, float]


class Reported(Record):
    source: str
    caveat: str
    rows: tuple[ReportedRow, ...]


def read_reported() -> Reported:
    lines = files("scidiagedit.leaderboard").joinpath("reported.csv").read_text(encoding="utf-8").splitlines()
    rows = (
        ReportedRow(editor=cells.pop("editor"), scores={name: float(cell) for name, cell in cells.items() if cell})
        for cells in csv.DictReader(lines)
    )
    return Reported(source=SOURCE, caveat=CAVEAT, rows=tuple(rows))
