import random
from collections import Counter
from pathlib import Path

import pytest

from scidiagedit.mining.arxiv.entry import Entry
from scidiagedit.mining.recipe import Recipe, load_recipe
from scidiagedit.mining.sampling import Sampler, strata_of

RECIPE = load_recipe(Path(__file__).parents[2] / "mining" / "benchmark.toml")


def simulate(chance, supply=lambda subject: 10_000, labels=0.0):
    """Follow the recipe where a paper gives one to three tasks with its subject's `chance`.

    A share `labels` of those change only labels, and their names end in that word.
    """

    def papers(scope):
        for number in range(supply(scope.subjects[0])):
            name = f"{scope.subjects[0]} {scope.first.year} {number}"
            yield Entry(name, 2, "", "", scope.subjects[0], scope.first, scope.last)

    sampler = Sampler({stratum: papers(stratum.scope) for stratum in strata_of(RECIPE)})
    mined, tasks, rounds = {}, {}, 0
    while sum(map(len, tasks.values())) < RECIPE.tasks and not sampler.exhausted:
        rounds += 1
        for entry in sampler.next_round(tasks, len(sampler.drawn), RECIPE):
            luck = random.Random(entry.arxiv_id)
            if luck.random() < chance(entry.subject):
                names = [f"{entry.arxiv_id} {n}" for n in range(luck.randint(1, 3))]
                mined[entry.arxiv_id] = [name + " labels" * (luck.random() < labels) for name in names]
        labels_only = {task for found in mined.values() for task in found if task.endswith("labels")}
        tasks = sampler.capped(mined, labels_only, RECIPE)
    return sampler.choose(tasks, RECIPE.tasks), sum(map(len, tasks.values())), len(sampler.drawn), rounds


def test_the_profile_is_met_although_subjects_yield_unequally():
    chosen, found, _, rounds = simulate(lambda subject: 0.05 if subject == "cs.LG" else 0.3)
    assert len(set(chosen)) == 364 <= found < 375
    assert rounds < 40
    subjects, years = (Counter(task.split()[part] for task in chosen) for part in (0, 1))
    for group, share in RECIPE.subjects.items():
        assert subjects[group[0]] / 3.64 == pytest.approx(share, abs=3)
    for year, share in RECIPE.years.items():
        assert years[str(year)] / 3.64 == pytest.approx(share, abs=1.5)


def test_other_subjects_make_up_for_one_that_runs_out_or_gives_nothing():
    chosen, _, papers, _ = simulate(lambda name: 0.3 * (name != "cs.CV"), lambda name: 1 if name == "cs.LG" else 10_000)
    assert len(chosen) == 364
    assert papers < 6000


def test_the_count_and_the_profile_are_met_with_a_fifth_of_labels_only():
    chosen, *_ = simulate(lambda subject: 0.3, labels=0.6)
    assert len(set(chosen)) == 364 and 68 <= sum(task.endswith("labels") for task in chosen) <= 72
    subjects = Counter(task.split()[0] for task in chosen)
    for group, share in RECIPE.subjects.items():
        assert subjects[group[0]] / 3.64 == pytest.approx(share, abs=3)
    assert simulate(lambda subject: 0.3, labels=0.6)[0] == chosen


def test_the_cap_holds_when_the_papers_run_out():
    chosen, *_ = simulate(lambda subject: 0.5, lambda subject: 4, labels=0.6)
    assert 0 < sum(task.endswith("labels") for task in chosen) == len(chosen) // 5 < 72


def test_a_papers_cap_goes_first_to_tasks_that_change_more_than_labels():
    recipe = Recipe(tasks=9, per_paper=2)
    assert Sampler({}).capped({"paper": ["a", "b", "c"]}, {"a", "b"}, recipe) == {"paper": ["c", "a"]}


def test_papers_that_are_still_to_be_mined_count_towards_the_goal():
    [stratum] = strata_of(Recipe(tasks=4))
    day = stratum.scope.first
    sampler = Sampler({stratum: (Entry(str(number), 2, "", "", "cs.LG", day, day) for number in range(99))})
    for expected in (2, 1, 0):
        assert len(list(sampler.next_round({}, 0, Recipe(tasks=4)))) == expected


def test_it_ends_with_what_there_is():
    chosen, found, papers, _ = simulate(lambda subject: 0.3, lambda subject: 2)
    assert (len(chosen), papers) == (found, 60)
