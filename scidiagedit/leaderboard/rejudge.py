"""Judging a submission afresh, and telling inflated scores from a judge's own noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import get_args

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.parallel import Workers, thread_map
from scidiagedit.core.progress import track
from scidiagedit.eval.records import JUDGE_SCORES
from scidiagedit.eval.stored_checks import CHECK_SECONDS
from scidiagedit.eval.verdicts import views_of
from scidiagedit.judge.judgement import Evidence as Shown
from scidiagedit.judge.verdict import judge_views
from scidiagedit.leaderboard.archive import reading
from scidiagedit.leaderboard.result import TOLERANCE, Result
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY
from scidiagedit.llm.model import Model

# With five scores to compare, an honest result of a few hundred tasks passes this more than 99 times in 100.
MAX_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Rejudged:
    """One score, over all the tasks that it applies to."""

    fresh: float
    changed: int
    """On how many tasks the two differ."""
    inflated: bool


def rejudge(result: Result, archive: Path, dataset: Dataset, judge: Model, workers: Workers) -> dict[str, Rejudged]:
    """For a submission whose stored evidence has been confirmed. Raises `ItemError` if a task gets no verdict."""
    stated = {task.task_id: task for task in result.tasks}
    shown = next((kind for kind in get_args(Shown) if result.judge and kind == result.judge.evidence), None)
    if shown is None:
        raise ItemError("it does not say what its judge was shown, so it cannot be judged again.")

    def judged(item: tuple[Task, bytes]) -> dict[str, float]:
        return judge_views(judge, item[0], workers.call(views_of, *item, shown, timeout=CHECK_SECONDS)).scores()

    failed = {task.task_id for task in result.tasks if task.failure}
    fresh = {}
    with reading(archive) as files:
        outputs = (
            (task, output)
            for task in dataset.tasks(result.dataset.split)
            if (output := files.evidence(task, stated[task.task_id].evidence).output) is not None
        )
        finished = thread_map(judged, outputs, DEFAULT_CONCURRENCY)
        unjudged = []
        for (task, _), scores in track(finished, "judging", len(stated) - len(failed)):
            if isinstance(scores, ItemError):
                unjudged.append(f"{task.task_id}: {scores}")
            else:
                fresh[task.task_id] = scores
    if unjudged:
        raise ItemError(
            f"the judge gave no verdict on {len(unjudged)} of {len(stated)} tasks "
            f"(first: {min(unjudged).rstrip('.')}). Run this again to retry them."
        )
    compared = {}
    for score in (score for score in JUDGE_SCORES if score in result.scores):
        samples = result.samples(score)
        pairs = [(sample.value, fresh[sample.task_id][score]) for sample in samples if sample.task_id not in failed]
        compared[score] = compare_scores(pairs, failed=len(samples) - len(pairs))
    return compared


def compare_scores(pairs: Sequence[tuple[float, float]], failed: int = 0) -> Rejudged:
    """`pairs` are each output's stated and fresh score. A judge's noise goes both ways; forgery goes one.

    A failed task scores 0 with any judge. It counts in the mean, and says nothing about the verdicts.
    """
    gains = [stated - fresh for stated, fresh in pairs]
    return Rejudged(
        fresh=math.fsum(fresh for _, fresh in pairs) / (len(pairs) + failed),
        changed=sum(abs(gain) > TOLERANCE for gain in gains),
        inflated=len(gains) > 1
        and fmean(gains) > MAX_STANDARD_ERRORS * stdev(gains) / math.sqrt(len(gains)) + TOLERANCE,
    )
