"""Means and paired differences, with 95% intervals from a bootstrap over papers.

One paper's figures share authors, tools and style, so papers are resampled and tasks are not.
A bootstrap only repeats the papers that it has, so it would call a score exact if they all agree. The interval of a
share therefore also leaves room for papers unlike any of them. Nothing here depends on the order of the samples.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from scidiagedit.core.files import Record

CONFIDENCE = 0.95
# Enough that another seed moves an end by about 1% of the interval's width.
RESAMPLES = 10_000
# Resamples are drawn in batches, so that memory does not grow with their number.
BATCH = 100
SEED = 0
# Of two equal editors, one leads on all of five papers once in 16 trials: more often than a 95% interval may err.
MIN_PAPERS = 6
SHARE, DIFFERENCE = (0.0, 1.0), (-1.0, 1.0)


class Sample(NamedTuple):
    """One task's value of one score."""

    task_id: str
    paper: str
    value: float


class Estimate(Record):
    """A mean over tasks, and its interval."""

    mean: float
    low: float
    high: float
    tasks: int
    papers: int

    @property
    def bounds_nothing(self) -> bool:
        return self.papers < MIN_PAPERS and (self.low, self.high) == (0, 1)


def estimate(
    samples: Iterable[Sample], limits: tuple[float, float] = SHARE, *, confidence: float = CONFIDENCE
) -> Estimate:
    """`limits` are the least and greatest possible values: one paper says nothing narrower about other papers."""
    by_paper: dict[str, list[float]] = defaultdict(list)
    for sample in samples:
        by_paper[sample.paper].append(sample.value)
    if not by_paper:
        raise ValueError("a mean needs at least one sample")
    papers = [by_paper[paper] for paper in sorted(by_paper)]
    values = [value for paper in papers for value in paper]
    mean = math.fsum(values) / len(values)
    low, high = limits if len(papers) == 1 else _interval(papers, confidence)
    found = Estimate(mean=mean, low=min(low, mean), high=max(high, mean), tasks=len(values), papers=len(papers))
    return _with_unseen_papers(found, limits, confidence) if limits == SHARE else found


def estimate_of_part(samples: Iterable[Sample]) -> Estimate:
    """A bootstrap over two or three papers is too narrow, so they bound nothing."""
    found = estimate(samples)
    return found if found.papers >= MIN_PAPERS else found.model_copy(update={"low": 0.0, "high": 1.0})


def paired_difference(first: Iterable[Sample], second: Iterable[Sample], *, confidence: float = CONFIDENCE) -> Estimate:
    """The mean of `first - second`, task by task. The two differ reliably if the interval leaves out 0."""
    ours = {sample.task_id: sample for sample in first}
    theirs = {sample.task_id: sample.value for sample in second}
    if ours.keys() != theirs.keys():
        raise ValueError("a paired comparison needs the same tasks on both sides")
    differences = (sample._replace(value=sample.value - theirs[sample.task_id]) for sample in ours.values())
    found = estimate(differences, DIFFERENCE, confidence=confidence)
    # Passes and failures differ by a whole point or not at all. A graded score can lead by a little, and steadily.
    pass_or_fail = {*theirs.values(), *(sample.value for sample in ours.values())} <= {0, 1}
    return _with_unseen_papers(found, DIFFERENCE, confidence) if pass_or_fail else found


def papers_to_separate(confidence: float) -> int:
    """The fewest on which passing every task is reliably better than passing none."""
    return math.floor(math.log2(2 / (1 - confidence))) + 1


def pass_at(k: int, tries: int, passes: int) -> float:
    """The chance that k of the tries, drawn at random, include a pass: the unbiased estimate of pass@k."""
    return 1 - math.comb(tries - passes, k) / math.comb(tries, k)


def _with_unseen_papers(found: Estimate, limits: tuple[float, float], confidence: float) -> Estimate:
    """Wide enough for the largest share of papers that the sample could well have missed to lie at either limit.

    Where every task passes, or none, this is Clopper and Pearson's exact interval, with a paper as one trial.
    """
    unseen = 1 - ((1 - confidence) / 2) ** (1 / found.papers)
    low, high = (found.mean + unseen * (limit - found.mean) for limit in limits)
    return found.model_copy(update={"low": min(found.low, low), "high": max(found.high, high)})


def _interval(papers: list[list[float]], confidence: float) -> tuple[float, float]:
    totals = np.array([math.fsum(values) for values in papers])
    counts = np.array([len(values) for values in papers])
    random = np.random.default_rng(SEED)
    batches = (random.integers(len(papers), size=(BATCH, len(papers))) for _ in range(RESAMPLES // BATCH))
    means = np.concatenate([totals[drawn].sum(axis=1) / counts[drawn].sum(axis=1) for drawn in batches])
    tail = _tail(len(papers), confidence)
    low, high = np.quantile(means, [tail, 1 - tail])
    return float(low), float(high)


def _tail(papers: int, confidence: float) -> float:
    """The share of resamples to leave out at each end.

    Plain percentiles are too narrow for few papers. This is the expanded percentile interval, which widens them by as
    much as Student's t is wider than the normal distribution. It tends to 2.5% as papers are added.
    """
    quantile = float(stdtrit(papers - 1, (1 - confidence) / 2))
    return NormalDist().cdf(quantile * math.sqrt(papers / (papers - 1)))
