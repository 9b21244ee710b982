"""Paired comparisons, and the ranks that they leave open."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal

from scidiagedit.eval.statistics import CONFIDENCE, MIN_PAPERS, Estimate, Sample, paired_difference

# No table shows a lead this small, however steady it is. It is also more than `verify` lets a score be misstated by.
NEGLIGIBLE = 1e-4

Outcome = Literal["better", "worse", "tied"]
Differences = dict[str, dict[str, Estimate]]


def confidence_among(ranked: int) -> float:
    """The level at which all of one editor's comparisons hold together at 95%, and with them its range of ranks.

    This is Bonferroni's correction. Without it, the luckiest of many equal editors would seem to beat some.
    """
    return 1 - (1 - CONFIDENCE) / max(1, ranked - 1)


def compare_all(samples: Mapping[str, Sequence[Sample]], confidence: float = CONFIDENCE) -> Differences:
    """`[a][b]` is `a - b`, task by task, for every two of the named runs."""
    differences: Differences = {name: {} for name in samples}
    for first, second in combinations(samples, 2):
        lead = differences[first][second] = paired_difference(samples[first], samples[second], confidence=confidence)
        # Subtracting from 0 gives 0.0 where negating would give -0.0.
        differences[second][first] = lead.model_copy(
            update={"mean": 0 - lead.mean, "low": 0 - lead.high, "high": 0 - lead.low}
        )
    return differences


def outcome(difference: Estimate) -> Outcome:
    if difference.papers < MIN_PAPERS:
        return "tied"
    return "better" if difference.low > NEGLIGIBLE else "worse" if difference.high < -NEGLIGIBLE else "tied"


def rank_range(against_rivals: Sequence[Estimate]) -> tuple[int, int]:
    """The best and worst rank of a run: behind all that clearly beat it, and ahead of all that it clearly beats."""
    outcomes = [outcome(difference) for difference in against_rivals]
    return 1 + outcomes.count("worse"), 1 + len(outcomes) - outcomes.count("better")
