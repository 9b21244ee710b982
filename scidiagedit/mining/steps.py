"""Which comparisons a paper calls for, and running those that are not already done. This runs on the coordinator."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from scidiagedit.benchmark.ids import parse_task_id
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest
from scidiagedit.mining.archive import MAX_BYTES, is_pdf
from scidiagedit.mining.job import Job, NeedsPdfs, NeedsPdfsToo, Outcome, code_digest
from scidiagedit.mining.ledger import Row
from scidiagedit.mining.paper import FolderPair, Paper, Selection, Version, Wanted
from scidiagedit.mining.store import Comparison, PaperRecord, Store

Runner = Callable[[Job], Outcome]


@dataclass(frozen=True)
class Step:
    """A comparison and, unless it was already done, its outcome."""

    comparison: Comparison
    details: Callable[[], dict[str, object]]
    """Gets the parts of its pairs' provenance that do not come from the files."""
    outcome: Outcome | None = None


@dataclass
class Progress:
    """What this run has to say about one paper."""

    record: PaperRecord
    steps: list[Step] = field(default_factory=list)


def mine_paper(paper: Paper | FolderPair, store: Store, selection: Selection, run: Runner) -> Progress:
    if isinstance(paper, FolderPair):
        return _mine_folder(paper, store, selection, run)
    heading = Row(paper=paper.arxiv_id, arxiv_id=paper.arxiv_id)
    earlier = store.record(paper.arxiv_id)
    versions = {version.number: version for version in paper.versions}
    usable = sorted(number for number, version in versions.items() if version.file)
    if paper.wanted:
        spans, problems = sorted({(task.old_version, task.new_version) for task in paper.wanted}), []
    else:
        spans = list(pairwise(usable))
        problems = [f"not available: v{n}, {versions[n].error}" for n in sorted(versions) if n not in usable]
        if not spans and not problems:
            problems = [f"not available: {paper.error}" if paper.error else "only one version"]
    progress = Progress(PaperRecord(paper=paper.arxiv_id, problems=tuple(map(heading.dropped, problems))))
    for span in spans:
        old, new = (versions.get(number) or Version(number, None, error=paper.error) for number in span)
        done = next((c for c in earlier.comparisons if (c.old_version, c.new_version) == span), None)
        # What an earlier run was asked for stays.
        wanted = {task.task_id: task for task in (done.wanted if done else ()) if done and task.task_id in done.kept}
        wanted |= {task.task_id: task for task in paper.wanted if (task.old_version, task.new_version) == span}
        job = Job(
            heading.model_copy(update={"old_version": old.number, "new_version": new.number}),
            b"",
            b"",
            (done.selection if done else None) if paper.wanted else selection,
            tuple(task for _, task in sorted(wanted.items())),
            known_ids=frozenset(done.kept if done else ()),
        )
        stopgap = not job.wanted and any(number in versions for number in range(old.number + 1, new.number))
        details = partial(_details, paper, old, new)
        compare = _with_pdf_fallback(run, paper, old, new)
        comparison, outcome = _step(job, (old, new), done, store, compare)
        progress.steps.append(Step(comparison.model_copy(update={"stopgap": stopgap}), details, outcome))
    return progress


def _details(paper: Paper, *versions: Version) -> dict[str, object]:
    old, new = (paper.fetch_licence(each.number) if paper.fetch_licence else each.licence for each in versions)
    return asdict(paper.metadata) | {"old_licence": old, "new_licence": new}


def _mine_folder(pair: FolderPair, store: Store, selection: Selection, run: Runner) -> Progress:
    heading, earlier = Row(paper=pair.name), store.record(pair.name)
    if not pair.before or not pair.after:
        return Progress(PaperRecord(paper=pair.name, problems=(heading.dropped(f"not available: {pair.error}"),)))
    origin = pair.before.parent.resolve()
    job = Job(heading.model_copy(update={"old": pair.before.name, "new": pair.after.name}), b"", b"", selection)
    done = next(iter(earlier.comparisons), None)
    comparison, outcome = _step(job, (Version(0, pair.before), Version(0, pair.after)), done, store, run)
    elsewhere = earlier.origin and Path(earlier.origin).is_dir() and not origin.samefile(earlier.origin)
    if done and done.files != comparison.files and (elsewhere or earlier.paper != pair.name):
        taken = heading.dropped(f"name already taken: by the pair in {earlier.origin}. Rename {origin}")
        return Progress(PaperRecord(paper=earlier.paper, origin=earlier.origin, problems=(taken,)))
    details = asdict(pair.metadata) | {"old_licence": pair.old_licence, "new_licence": pair.new_licence}
    return Progress(PaperRecord(paper=pair.name, origin=str(origin)), [Step(comparison, details.copy, outcome)])


def _step(
    job: Job, versions: tuple[Version, Version], done: Comparison | None, store: Store, run: Runner
) -> tuple[Comparison, Outcome | None]:
    done = done if done and store.is_intact(done) else None
    files = ""
    settings = digest(code_digest(), job.heading.model_dump(), _stable(job.selection), list(map(asdict, job.wanted)))
    try:
        job = replace(job, old=_read(versions[0]), new=_read(versions[1]))
        files = digest(job.old, job.new)
        if done and (done.files, done.settings) == (files, settings):
            return done, None
        outcome = run(job)
    except ItemError as error:
        outcome = _failure(job, f"{'unreadable' if files else 'not available'}: {error}")
        # A failed download or a crash is no reason to give up what the same files gave before.
        if done and done.kept and files in ("", done.files):
            rows = [row for row in done.rows if row.verdict or not row.task_id]
            known = {row.task_id for row in rows}
            rows += [row for row in outcome.rows if row.task_id and row.task_id not in known]
            return done.model_copy(
                update={"rows": tuple(rows), "settings": None if files or job.wanted else done.settings}
            ), None
    outcome.rows += [_missing(job, task, f"no such figure: {_why_unfound(job)}") for task in _unfound(job, outcome)]
    comparison = Comparison(
        old_version=job.heading.old_version,
        new_version=job.heading.new_version,
        files=files,
        settings=settings if outcome.complete else None,
        selection=job.selection,
        wanted=job.wanted,
        stopgap=False,
        rows=(),
        kept={},
    )
    return comparison, outcome


def _failure(job: Job, reason: str) -> Outcome:
    rows = [job.heading.dropped(reason)] * bool(job.selection) + [_missing(job, task, reason) for task in job.wanted]
    return Outcome(rows, complete=False)


def _missing(job: Job, task: Wanted, reason: str) -> Row:
    return job.heading.model_copy(update={"task_id": task.task_id}).dropped(reason)


def _why_unfound(job: Job) -> str:
    if is_pdf(job.old) or is_pdf(job.new):
        return "a version has only a PDF, whose figures go by their printed numbers"
    return "neither version has a figure of that name"


def _unfound(job: Job, outcome: Outcome) -> list[Wanted]:
    named = {row.task_id for row in outcome.rows}
    return [task for task in job.wanted if task.task_id not in named]


def _with_pdf_fallback(run: Runner, paper: Paper, old: Version, new: Version) -> Runner:
    def pdf(version: Version, data: bytes) -> bytes:
        if is_pdf(data):
            return data
        if not version.pdf and not paper.fetch_pdf:
            raise ItemError(f"there is no PDF of v{version.number} to use instead")
        return _read(replace(version, file=version.pdf or (paper.fetch_pdf and paper.fetch_pdf(version.number))))

    def from_pdfs(job: Job) -> Outcome:
        return run(replace(job, old=pdf(old, job.old), new=pdf(new, job.new)))

    def pdfs_beside(job: Job) -> tuple[bytes, bytes] | str:
        try:
            return pdf(old, job.old), pdf(new, job.new)
        except ItemError as error:
            return str(error)

    def compare(job: Job) -> Outcome:
        try:
            outcome = run(job)
        except NeedsPdfsToo:
            outcome = run(replace(job, pdfs=pdfs_beside(job)))
        except NeedsPdfs as first:
            try:
                return from_pdfs(job)
            except ItemError as second:
                raise ItemError(f"{first}; {second}") from None
        printed = tuple(task for task in _unfound(job, outcome) if _names_a_printed_number(task))
        # A pair that was mined from the PDFs may be named by its file, and is then listed with their hashes.
        differing = {row.task_id for row in outcome.rows if str(row.reason).startswith("different file")}
        listed = tuple(task for task in job.wanted if task.task_id in differing)
        if listed and not is_pdf(job.old):
            with suppress(ItemError):
                more = from_pdfs(replace(job, selection=None, wanted=listed))
                more.rows = [row for row in more.rows if row.kept]
                outcome.rows = [row for row in outcome.rows if row.task_id not in more.candidates]
                outcome.add(more)
        if printed and not is_pdf(job.old):
            rest = replace(job, selection=None, wanted=printed)
            try:
                more = from_pdfs(rest)
            except ItemError as error:
                more = _failure(rest, f"not available: {error}")
            outcome.add(more)
        return outcome

    return compare


def _names_a_printed_number(task: Wanted) -> bool:
    return bool((parsed := parse_task_id(task.task_id)) and parsed.figure.startswith("figure-"))


def _read(version: Version) -> bytes:
    if not version.file:
        raise ItemError(f"v{version.number}, {version.error or 'there is no such version'}")
    try:
        if version.file.stat().st_size > MAX_BYTES:
            raise ItemError(f"{version.file.name} is larger than {MAX_BYTES // 1_000_000} MB")
        return version.file.read_bytes()
    except OSError as error:
        raise ItemError(f"{version.file.name}, {error.strerror}") from None


def _stable(selection: Selection | None) -> object:
    return selection and (selection.per_paper, selection.distinct, sorted(selection.kinds or ()))
