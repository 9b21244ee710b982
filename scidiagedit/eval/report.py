"""A run's local report: each task's three pictures and every verdict, worst first."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from urllib.parse import quote

from scidiagedit.benchmark.score import CheckResult
from scidiagedit.core.files import write_atomic
from scidiagedit.core.pages import render_page
from scidiagedit.edits.tiers import TIERS
from scidiagedit.eval.edits import StoredEdit
from scidiagedit.eval.explanations import MEANINGS, absent_from_run, absent_from_task
from scidiagedit.eval.findings import Finding, findings
from scidiagedit.eval.marks import Marked, marked
from scidiagedit.eval.records import SCORES, Run, Summary, TaskFolder, TaskResult
from scidiagedit.eval.stored_checks import StoredChecks
from scidiagedit.eval.verdicts import stored_judgement
from scidiagedit.judge.judgement import Judgement

REPORT_FILE = "report.html"
# A browser slows down with many more pictures on one page.
TASKS_PER_PAGE = 50
# A page ends early once its editor's traces are this long.
TRACE_BYTES_PER_PAGE = 2_000_000
# Pieces of damage to one output. The rest are a click away.
DAMAGE_IN_VIEW = 8


@dataclass(frozen=True)
class Asked:
    """One of a task's edits, and how its checks went."""

    sentence: str
    passed: list[CheckResult]
    findings: list[Finding]


@dataclass(frozen=True)
class Entry:
    result: TaskResult
    folder: TaskFolder
    address: str
    """Of the task's folder, from the page."""
    checks: StoredChecks | None
    judgement: Judgement | None

    @cached_property
    def edit(self) -> StoredEdit | None:
        return StoredEdit.load(self.folder.path / self.result.edit) if self.result.edit else None

    @cached_property
    def findings(self) -> list[Finding]:
        return findings(self.checks.results) if self.checks else []

    @cached_property
    def marked(self) -> Marked | None:
        boxes = {finding.number: finding.first.box for finding in self.findings if finding.first.box}
        return marked(self.folder.picture("output"), boxes) if boxes and self.result.output else None

    def asked(self) -> Iterator[Asked]:
        changes = [check for check in self.checks.results if check.role == "change"] if self.checks else []
        sentences = self.checks.claims if self.checks else {}
        for claim in dict.fromkeys(check.claim or check.id for check in changes):
            own = [check for check in changes if (check.claim or check.id) == claim]
            failed = [part for finding in self.findings if (part := finding.among(own))]
            yield Asked(sentences.get(claim, own[0].statement), [check for check in own if check.passed], failed)

    def kinds(self) -> list[str]:
        """What went wrong, as the filter names it."""
        answers = self.judgement.answers if self.judgement else ()
        others = {
            "The editor failed": self.result.failure,
            "Not scored or not judged": self.result.unscored or self.result.unjudged,
            "Wrong answer to the checklist": not all(answer.correct for answer in answers),
        }
        return sorted({finding.kind for finding in self.findings} | {kind for kind, holds in others.items() if holds})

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
    counts = {name: _counts(run, group) for name, group in zip(pages, groups, strict=True)}
    in_all = sum(counts.values(), Counter[tuple[str, str]]())
    for name, group in zip(pages, groups, strict=True):
        page = render_page(
            "scidiagedit.eval",
            "report.html",
            manifest=run.manifest,
            summary=summary,
            score_names=SCORES,
            meanings=MEANINGS,
            absent_from_run=absent_from_run(summary),
            absent_from_task=partial(absent_from_task, summary=summary),
            damage_in_view=DAMAGE_IN_VIEW,
            kinds=[(kind, count) for (kind, tier), count in in_all.most_common() if kind and not tier],
            tiers=[(tier, in_all["", tier]) for tier in TIERS if in_all["", tier]],
            counts={page: {"|".join(key): count for key, count in each.items()} for page, each in counts.items()},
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


def _counts(run: Run, results: Sequence[TaskResult]) -> Counter[tuple[str, str]]:
    """How many tasks have each kind of failure and tier, where an empty one stands for any."""
    choices = (product(["", *_entry(run, result).kinds()], sorted({"", result.tier or ""})) for result in results)
    return Counter(choice for each in choices for choice in each)


def _worst_first(result: TaskResult) -> tuple[object, ...]:
    scores = (result.scores.get(name, 1.0) for name in ("composite", "structural", "semantic", "preserved"))
    return (not result.failure, not result.unscored, not result.unjudged, *scores, result.task_id)


def _entry(run: Run, result: TaskResult) -> Entry:
    folder = run.task(result.task_id)
    return Entry(
        result=result,
        folder=folder,
        address=quote(folder.path.relative_to(run.folder).as_posix()),
        checks=None if result.unscored else StoredChecks.load(folder.checks),
        judgement=stored_judgement(folder),
    )
