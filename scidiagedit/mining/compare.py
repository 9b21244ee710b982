"""Compare two versions of a paper: find, match, judge and filter their figures."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import pymupdf
from PIL import Image

from scidiagedit.benchmark.ids import TaskId, safe_name
from scidiagedit.benchmark.task import Pair, Provenance
from scidiagedit.core.errors import ItemError, StopRun, is_disk_full
from scidiagedit.core.pictures import png_bytes
from scidiagedit.mining import appearance
from scidiagedit.mining.archive import Archive, is_pdf
from scidiagedit.mining.job import Candidate, Job, NeedsPdfs, Outcome
from scidiagedit.mining.latex.figures import read_source
from scidiagedit.mining.ledger import Row
from scidiagedit.mining.match import Match, match
from scidiagedit.mining.naming import locate, slugs_of, task_slugs
from scidiagedit.mining.paper import Wanted
from scidiagedit.mining.paper_figure import PaperFigure, Reading
from scidiagedit.mining.pdf.figures import read_pdf
from scidiagedit.mining.printed import Printed, needs_print
from scidiagedit.mining.verdict import Finding, by_file, examine

THUMBNAIL = 700


def compare(job: Job) -> Outcome:
    try:
        return _compare(job)
    finally:
        pymupdf.TOOLS.store_shrink(100)  # MuPDF would keep this paper's decoded images and fonts


def _compare(job: Job) -> Outcome:
    heading, outcome = job.heading, Outcome()
    if heading.old and heading.new:
        row = heading.model_copy(update={"task_id": safe_name(heading.paper)})
        _judge(
            row,
            PaperFigure.of_file(heading.old, job.old),
            PaperFigure.of_file(heading.new, job.new),
            job,
            None,
            outcome,
        )
        return outcome
    old, new = _read_both(job)
    for number, reading in ((heading.old_version, old), (heading.new_version, new)):
        outcome.rows += [heading.dropped(f"passed over: v{number}, {problem}") for problem in reading.problems]
    if not old.figures and not new.figures:
        outcome.rows.append(heading.dropped("no figures"))
    printed = Printed(job)
    # The PDFs are asked for before any work is done that would have to be done again.
    pairs = [(name, task, _as_seen(pair, task, printed, outcome)) for name, task, pair in _to_judge(job, old, new)]
    for task_id, task, (before, after) in pairs:
        row = heading.model_copy(update={"old": before and before.name, "new": after and after.name})
        if before and after:
            _judge(row.model_copy(update={"task_id": task_id}), before, after, job, task, outcome)
        elif before or after:
            verdict = "added" if after else "removed"
            lone = row.model_copy(update={"verdict": verdict, "task_id": task and task.task_id})
            outcome.rows.append(lone.dropped(f"no partner: it was {verdict}" if task else verdict))
    return outcome


def _as_seen(pair: Match, task: Wanted | None, printed: Printed, outcome: Outcome) -> Match:
    old, new = pair
    if not old or not new or (by_file(old, new) and not task) or not (needs_print(old) or needs_print(new)):
        return pair
    try:
        return printed.stand_ins(old, new)
    except NeedsPdfs:
        raise
    except ItemError as error:
        outcome.complete = False
        unfit = old.unfit or new.unfit
        return (old, replace(new, unfit=f"{unfit}, and {error}")) if unfit else pair


def _to_judge(job: Job, old: Reading, new: Reading) -> Iterator[tuple[str | None, Wanted | None, Match]]:
    """Each pair with its task id: the wanted ones, and unless only those are asked for, all the others."""
    heading, matches = job.heading, match(old.figures, new.figures)
    wanted = {task: locate(task, old, new, matches) for task in job.wanted}
    slugs, numbered = task_slugs(new.figures), slugs_of(figure.name for figure in new.figures)
    versions = heading.old_version or 0, heading.new_version or 0
    for pair in matches if job.selection else ():
        ids = [str(TaskId(heading.paper, each[pair[1].name], *versions)) for each in (numbered, slugs) if pair[1]]
        task_id = (ids[0] if ids[0] in job.known_ids else ids[1]) if ids else None
        if pair not in wanted.values() and all(task.task_id != task_id for task in wanted):
            yield task_id, None, pair
    yield from ((task.task_id, task, pair) for task, pair in wanted.items())


def _read_both(job: Job) -> tuple[Reading, Reading]:
    if is_pdf(job.old) != is_pdf(job.new):
        number = job.heading.old_version if is_pdf(job.old) else job.heading.new_version
        raise NeedsPdfs(f"v{number} is a PDF, and the other version a source")
    return _read(job.old, job.heading.old_version), _read(job.new, job.heading.new_version)


def _read(data: bytes, number: int | None) -> Reading:
    try:
        return read_pdf(data) if is_pdf(data) else read_source(Archive.read(data))
    except ItemError as error:
        raise (ItemError if is_pdf(data) else NeedsPdfs)(f"v{number}, {error}") from None


def _judge(row: Row, old: PaperFigure, new: PaperFigure, job: Job, task: Wanted | None, outcome: Outcome) -> None:
    assert row.task_id
    if task and (mismatch := _hash_mismatch(task, old, new)):
        outcome.rows.append(row.dropped(mismatch))
        return
    try:
        finding = examine(old, new, thorough=task is not None)
    except Exception as error:  # whatever a native library makes of one figure, the others go on
        if isinstance(error, StopRun) or is_disk_full(error):
            raise
        outcome.rows.append(row.dropped(f"unreadable figure: {error}"))
        outcome.complete = False
        return
    reason = None if task else _reason_to_drop(finding, job)
    if (unfit := new.unfit or old.unfit) and not task:
        # What is laid over the same picture may still have changed.
        if finding.verdict != "edited" and "roughly" in (old.by_tex, new.by_tex) and not by_file(old, new):
            outcome.rows.append(row.dropped(f"passed over: {unfit}"))
            return
        reason = reason or f"passed over: {unfit}"
    judged = row.model_copy(update={"verdict": finding.verdict, "kind": finding.kind, "kept": True})
    outcome.rows.append(judged.dropped(reason) if reason else judged)
    if finding.pictures and (finding.verdict != "unchanged" or not reason):
        before, after = finding.pictures
        outcome.thumbnails[row.task_id] = _thumbnail(before), _thumbnail(after)
        if finding.figures and not reason:
            pair, files = Pair(row.task_id, *finding.figures, _provenance(judged, old, new)), {}
            if job.sequel and finding.readings:
                with suppress(Exception):  # the next stage will try for itself, and report the failure
                    files = job.sequel(pair, finding.readings)
            outcome.candidates[row.task_id] = Candidate(
                pair,
                (png_bytes(before, 1), png_bytes(after, 1)),
                (
                    appearance.ink_map(appearance.trimmed(before)).tobytes(),
                    appearance.ink_map(appearance.trimmed(after)).tobytes(),
                ),
                files,
            )


def _hash_mismatch(task: Wanted, old: PaperFigure, new: PaperFigure) -> str | None:
    for number, listed, figure in ((task.old_version, task.old_sha256, old), (task.new_version, task.new_sha256, new)):
        if listed and listed.lower() != figure.sha256:
            return f"different file: the file in v{number} is not the one that was listed (its SHA-256 differs)"
    return None


def _reason_to_drop(finding: Finding, job: Job) -> str | None:
    if finding.verdict != "edited":
        return finding.verdict
    if not finding.describable:
        return "no instruction could describe it: new data or a new photo"
    if job.selection and job.selection.kinds and finding.kind not in job.selection.kinds:
        return f"not a wanted kind: {finding.kind}"
    return None


def _provenance(row: Row, old: PaperFigure, new: PaperFigure) -> Provenance:
    return Provenance(
        **row.model_dump(include={"paper", "arxiv_id", "old_version", "new_version", "old", "new", "kind"}),
        old_sha256=old.sha256,
        new_sha256=new.sha256,
        old_caption=old.caption,
        new_caption=new.caption,
        citing_sentences=new.citing or old.citing,
    )


def _thumbnail(picture: Image.Image) -> bytes:
    small, encoded = picture.copy(), io.BytesIO()
    small.thumbnail((THUMBNAIL, THUMBNAIL))
    small.save(encoded, "JPEG", quality=88, subsampling=0)
    return encoded.getvalue()
