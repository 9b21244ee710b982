"""Checking a submission: every score is worked out again from the archive and the verifier's own dataset."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.local_paths import without_folders
from scidiagedit.benchmark.task import SPLITS, Task
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import write_atomic
from scidiagedit.core.parallel import Workers, thread_map
from scidiagedit.core.phrases import counted
from scidiagedit.core.progress import track
from scidiagedit.editors.output import read_output, suffix_of
from scidiagedit.edits.tiers import Tier
from scidiagedit.eval.scoring import checks_id
from scidiagedit.eval.statistics import Estimate
from scidiagedit.eval.stored_checks import CHECK_SECONDS
from scidiagedit.leaderboard.archive import ArchiveReader, reading
from scidiagedit.leaderboard.locate import dataset_for
from scidiagedit.leaderboard.receipts import Receipts
from scidiagedit.leaderboard.recompute import Likeness, confirm
from scidiagedit.leaderboard.rejudge import Rejudged, rejudge
from scidiagedit.leaderboard.result import Result, first_difference, result_files
from scidiagedit.llm.model import Model
from scidiagedit.svg.render import renderer_id


class OtherScorer(ItemError):
    """The submission may be sound, but this release cannot work out its scores."""


@dataclass
class Verification:
    result: Result
    dataset_name: str
    """What the verifier's own copy is called."""
    problems: list[str] = field(default_factory=list)
    """Why the submission is rejected. With none, it is accepted."""
    like_target: list[str] = field(default_factory=list)
    """The tasks whose outputs draw exactly as the author's revision."""
    rejudged: dict[str, Rejudged] = field(default_factory=dict)

    def lines(self) -> Iterator[str]:
        """What was confirmed of an accepted submission, and what was not."""
        result, dataset = self.result, self.result.dataset
        yield f"Editor {result.editor.name}, on {self.dataset_name} (hash {dataset.hash[:12]}, {dataset.origin} tasks)"
        if dataset.name != self.dataset_name:
            yield f"The result file calls this dataset {dataset.name}, and a leaderboard will show that name."
        yield f"Split {dataset.split}: the scores of all {dataset.tasks} tasks follow from the archive."
        for score, mean in result.scores.items():
            fresh = self.rejudged.get(score)
            yield f"{score}: {mean:.3f}" + (
                f"; afresh {fresh.fresh:.3f}, {fresh.changed} tasks differ" if fresh else ""
            )
        if result.judge and not self.rejudged:
            yield f"That {result.judge.model} gave these verdicts is the submitter's word."
            yield "A leaderboard ranks someone else's judged result only once --judge has tested that."
        if self.like_target and not result.editor.control:
            alike, first = counted(len(self.like_target), "task"), min(self.like_target)
            yield f"In {alike} (first: {first}), the output is the author's revision, pixel for pixel."
            yield "A simple edit can give that; otherwise the editor may have seen the answer."


def submissions_in(path: Path) -> list[Path]:
    """The result files that a user means by a result file, its archive, or a folder."""
    if (path / "run.json").is_file():
        path = path / "submission"
    found = result_files(path) if path.is_dir() else [path.with_suffix(".json") if path.suffix == ".zip" else path]
    if not found or not found[0].is_file():
        raise UserError(
            f"there is no result file at {found[0] if found else path}. Make one with `scidiagedit submit RUN`."
        )
    return found


def verify(
    submission: Path,
    *,
    dataset: Path | None = None,
    judge: Model | None = None,
    receipts: Receipts | None = None,
    workers: Workers | None = None,
) -> Verification:
    """Check a result file and the archive beside it. With a `judge`, also judge its outputs afresh.

    One that is borne out in full gets a receipt. Raises `UserError` if it cannot be checked at all.
    """
    result, archive = Result.load(submission), submission.with_suffix(".zip")
    if not archive.is_file():
        raise ItemError(f"its archive is missing. Put it at {archive}.")
    _require_same_scoring(result, judge)
    data = dataset_for(result.dataset, dataset)
    data.require_scorable()
    found = Verification(result, data.info.name, list(_coverage_problems(result, data)))
    if found.problems:
        return found
    with nullcontext(workers) if workers else Workers(None) as workers:
        with reading(archive) as files:
            _confirm_tasks(found, files, data, workers)
            found.problems += (f"the archive's {name!r} belongs to no task" for name in files.leftovers())
            if difference := first_difference(_flat(result.by_tier), _flat(result.tiers_from_tasks())):
                found.problems.append(difference)
            if not files.backs(result.checksum):
                found.problems.append("the result file and the archive are not as they were written together")
        if judge and not found.problems:
            found.rejudged = rejudge(result, archive, data, judge, workers)
            found.problems += (
                f"{score} is stated as {result.scores[score]:.3f}, but judged afresh it is {again.fresh:.3f}"
                for score, again in found.rejudged.items()
                if again.inflated
            )
    receipts = receipts or Receipts()
    if found.problems and found.rejudged:
        receipts.remove(result)
    elif not found.problems and (judge or not result.judge):
        receipts.add(result, "judged again" if judge else "recomputed")
    return found


def unpack(submission: Path, folder: Path, *, dataset: Path | None = None) -> Path:
    """Write a submission's outputs to a new folder, as `--editor folder:` reads them."""
    if folder.exists():
        raise UserError(f"{folder} exists already. Remove it, or choose another --outputs.")
    result = Result.load(submission)
    stated = {task.task_id: task.evidence for task in result.tasks}
    with reading(submission.with_suffix(".zip")) as files:
        for task in dataset_for(result.dataset, dataset).tasks(result.dataset.split):
            evidence = files.evidence(task, stated.get(task.task_id))
            if evidence.digest(task.task_id) != stated.get(task.task_id):
                raise ItemError(f"{task.task_id}: its output is not the one that was submitted. Ask for it again.")
            if (output := evidence.output) is not None:
                suffix = suffix_of(output)
                # As it was read for scoring: with its panels, and with no script or link for a viewer to follow.
                content = read_output(output, task.input).self_contained() if suffix == ".svg" else output
                write_atomic(folder / f"{task.task_id}{suffix}", content)
    return folder


def has_this_scorer(result: Result) -> bool:
    return (result.renderer, result.checks_version) == (renderer_id(), checks_id())


def has_judge(result: Result, judge: Model) -> bool:
    return result.judge is not None and without_folders(judge.name) == result.judge.model


def _require_same_scoring(result: Result, judge: Model | None) -> None:
    if not has_this_scorer(result):
        raise OtherScorer(
            f"it was scored with another renderer or other checks than this release has. Verify it with scidiagedit "
            f"{result.release}, or unpack it with --outputs and score those again."
        )
    if judge and result.judge is None:
        raise ItemError("it has no judged scores to test. Leave out --judge.")
    if judge and result.judge and not has_judge(result, judge):
        raise ItemError(
            f"it was judged by {result.judge.model}, and another judge cannot test that. Name the same one."
        )


def _coverage_problems(result: Result, dataset: Dataset) -> Iterator[str]:
    used = result.dataset
    if used.split not in (*SPLITS, "all"):
        yield f"there is no split named {used.split!r}"
        return
    wanted, listed = set(dataset.task_ids(used.split)), {task.task_id for task in result.tasks}
    yield from (f"{task_id}: it is left out of the result" for task_id in sorted(wanted - listed))
    yield from (f"{task_id}: it is not in the {used.split} split" for task_id in sorted(listed - wanted))
    if (used.origin, used.tasks) != (dataset.info.origin, len(wanted)):
        yield f"the split has {len(wanted)} {dataset.info.origin} tasks, and not {used.tasks} {used.origin} ones"
    if not listed or result.unjudged:
        yield "it is not the result of a finished run"


def _flat(by_tier: Mapping[Tier, Mapping[str, Estimate]]) -> dict[str, float]:
    estimates = ((tier, name, found) for tier, scores in by_tier.items() for name, found in scores.items())
    return {f"`{part}` of {name} in the tier {tier}": value for tier, name, found in estimates for part, value in found}


def _confirm_tasks(found: Verification, files: ArchiveReader, dataset: Dataset, workers: Workers) -> None:
    result = found.result
    stated = {task.task_id: task for task in result.tasks}

    def confirmed(task: Task) -> Likeness:
        evidence = files.evidence(task, stated[task.task_id].evidence)
        return workers.call(confirm, task, stated[task.task_id], evidence, result.judge, timeout=CHECK_SECONDS)

    like_input = 0
    for task, likeness in track(
        thread_map(confirmed, dataset.tasks(result.dataset.split), workers.jobs), "verifying", len(stated)
    ):
        if isinstance(likeness, ItemError):
            found.problems.append(f"{task.task_id}: {likeness}")
        else:
            like_input += likeness.to_input
            found.like_target += [task.task_id] * likeness.to_target
    found.problems.sort()
    if result.editor.control and not found.problems and len(stated) not in (like_input, len(found.like_target)):
        found.problems.append("it is marked as a control, but its outputs are neither the inputs nor the revisions")
