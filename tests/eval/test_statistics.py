import random
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from scidiagedit.eval.statistics import Sample, estimate, paired_difference, papers_to_separate, pass_at


def samples(values, per_paper=1):
    return [Sample(f"task-{n}", f"paper-{n // per_paper}", float(value)) for n, value in enumerate(values)]


VALUES = np.random.default_rng(1).uniform(size=120)


def test_with_one_task_a_paper_it_agrees_with_students_t():
    found = estimate(samples(VALUES))
    expected = stats.ttest_1samp(VALUES, 0).confidence_interval()
    assert (found.mean, found.low, found.high) == pytest.approx((VALUES.mean(), *expected), abs=0.003)


def test_more_figures_from_the_same_papers_do_not_narrow_the_interval():
    once, repeated = estimate(samples(VALUES[:20])), estimate(samples(VALUES[:20].repeat(5), per_paper=5))
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert (repeated.tasks, repeated.papers) == (100, 20)


def test_the_mean_is_over_tasks_and_not_over_papers():
    assert estimate(samples([1, 1, 1, 0], per_paper=3)).mean == 0.75


def test_order_changes_nothing():
    ordered = samples(VALUES, per_paper=3)
    assert estimate(random.Random(0).sample(ordered, len(ordered))) == estimate(ordered)


def test_one_paper_gives_no_false_certainty():
    found = estimate(samples([0.4, 0.6], per_paper=2))
    assert (found.low, found.mean, found.high) == (0, 0.5, 1)


@pytest.mark.parametrize("solved", [0, 1])
def test_solving_every_task_or_none_gives_the_exact_binomial_interval_over_papers(solved):
    found = estimate(samples([solved] * 36, per_paper=3))
    assert (found.low, found.high) == pytest.approx(tuple(stats.binomtest(12 * solved, 12).proportion_ci()))


def test_solving_one_task_more_never_lowers_an_end_and_rare_successes_are_covered():
    papers = 30
    found = [estimate(samples([1] * solved + [0] * (papers - solved))) for solved in range(papers + 1)]
    for ends in ([each.low for each in found], [each.high for each in found]):
        assert ends == sorted(ends)
    for rate in (0.01, 0.03, 0.1, 0.97):
        chances = stats.binom.pmf(range(papers + 1), papers, rate)
        assert chances @ [each.low <= rate <= each.high for each in found] >= 0.95


def test_partial_credit_near_the_top_claims_no_more_than_a_perfect_score():
    assert estimate(samples([1] * 11 + [0.9])).low < estimate(samples([1] * 12)).low


def test_two_editors_that_solve_the_same_tasks_are_not_certainly_equal():
    found = paired_difference(samples([1, 0] * 6), samples([1, 0] * 6))
    assert (found.low, found.mean, found.high) == pytest.approx((-0.265, 0, 0.265), abs=0.001)


def test_pairing_finds_a_small_steady_gain_that_separate_intervals_hide():
    better, worse = samples(VALUES + 0.02 * VALUES[::-1]), samples(VALUES)
    assert estimate(better).low < estimate(worse).mean
    assert paired_difference(better, reversed(worse)).low > 0


def test_pairing_needs_the_same_tasks():
    with pytest.raises(ValueError, match="same tasks"):
        paired_difference(samples([1, 0]), samples([1]))


@pytest.mark.parametrize(("k", "passes"), [(1, 2), (2, 2), (3, 1), (4, 2), (5, 0)])
def test_pass_at_k_is_the_share_of_all_draws_of_k_tries_that_hold_a_pass(k, passes):
    draws = list(combinations([True] * passes + [False] * (5 - passes), k))
    assert pass_at(k, 5, passes) == pytest.approx(sum(map(any, draws)) / len(draws))


@pytest.mark.parametrize("confidence", [0.95, 1 - 0.05 / 7, 1 - 0.05 / 30])
def test_the_papers_said_to_separate_two_editors_do_and_one_fewer_does_not(confidence):
    def lead(papers):
        wins, losses = ([Sample(str(at), str(at), value) for at in range(papers)] for value in (1, 0))
        return paired_difference(wins, losses, confidence=confidence)

    needed = papers_to_separate(confidence)
    assert lead(needed - 1).low < 0 < lead(needed).low
