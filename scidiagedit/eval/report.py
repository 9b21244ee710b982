"""A run's local report: each task's three pictures and every verdict, worst first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from scidiagedit.core.files import write_atomic
from scidiagedit.core.pages import render_page
from scidiagedit.eval.checking import StoredChecks
from scidiagedit.eval.edits import StoredEdit
from scidiagedit.eval.records import SCORES, Run, Summary, TaskResult
from scidiagedit.eval.verdicts import stored_judgement
from scidiagedit.judge.judgement import Judgement

REPORT_FILE = "report.html"
# A task can have hundreds of checks, and a browser slows down with many more on one page.
TASKS_PER_PAGE = 50
# A page ends early once its editor's traces are this long.
TRACE_BYTES_PER_PAGE = 2_000_000
# Of one kind, failed ones first. The rest are a click away.
CHECKS_IN_VIEW = 8


@dataclass(frozen=True)
class Entry:
    result: TaskResult
    address: str
    """Of the task's folder, from the page."""
    edit: StoredEdit | None
    checks: StoredChecks | None
    judgement: Judgement | None

    def trace(self) -> Iterator[tuple[str, str | None]]:
        """Each stretch of the editor's trace, with the picture that follows it. Those with no place come last."""
        text, pictures = (self.edit.trace, self.edit.pictures) if self.edit else ("", ())
        left = {str(number): picture for number, picture in enumerate(pictures, start=1)}
        start = 0
        for mark in re.finditer(r"^\[picture (\d+)\]$\n?", text, re.MULTILINE):
            if picture := left.pop(mark[1], None):
                yield text[start : mark.start()], picture
                start = mark.end()
        yield text[start:], None
        yield from (("", picture) for picture in left.values())


def write_report(run: Run, results: Sequence[TaskResult], summary: Summary) -> None:
    groups = _paged(run, sorted(results, key=_worst_first))
    pages = [REPORT_FILE, *(f"report-{number}.html" for number in range(2, len(groups) + 1))]
    for name, group in zip(pages, groups, strict=True):
        page = render_page(
            "scidiagedit.eval",
            "report.html",
            manifest=run.manifest,
            summary=summary,
            score_names=SCORES,
            checks_in_view=CHECKS_IN_VIEW,
            entries=[_entry(run, result) for result in group],
            pages=pages,
            this_page=name,
        )
        write_atomic(run.folder / name, page)


def remove_report(folder: Path) -> None:
    path, number = folder / REPORT_FILE, 1
    while path.is_file():
        path.unlink()
        number += 1
        path = folder / f"report-{number}.html"


def _paged(run: Run, results: Sequence[TaskResult]) -> list[list[TaskResult]]:
    pages: list[list[TaskResult]] = [[]]
    size = 0
    for result in results:
        if len(pages[-1]) == TASKS_PER_PAGE or size >= TRACE_BYTES_PER_PAGE:
            pages.append([])
            size = 0
        pages[-1].append(result)
        size += (run.task(result.task_id).path / result.edit).stat().st_size if result.edit else 0
    return pages


def _worst_first(result: TaskResult) -> tuple[object, ...]:
    scores = (result.scores.get(name, 1.0) for name in ("composite", "structural", "semantic", "preserved"))
    return (not result.failure, not result.unscored, not result.unjudged, *scores, result.task_id)


def _entry(run: Run, result: TaskResult) -> Entry:
    folder = run.task(result.task_id)
    return Entry(
        result=result,
        address=quote(folder.path.relative_to(run.folder).as_posix()),
        edit=StoredEdit.load(folder.path / result.edit) if result.edit else None,
        checks=None if result.unscored else StoredChecks.load(folder.checks),
        judgement=stored_judgement(folder),
    )
