from datetime import date
from pathlib import Path

import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.mining.recipe import load_recipe

SHIPPED = Path(__file__).parents[2] / "mining"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "recipe.toml").write_bytes(text.encode())
        return load_recipe(tmp_path / "recipe.toml")

    return load


def test_the_shipped_profile_is_the_papers():
    recipe = load_recipe(SHIPPED / "benchmark.toml")
    assert (recipe.tasks, recipe.subjects["cs.LG",], recipe.distinct) == (364, 19.9, True)
    assert sum(map(len, recipe.subjects)) == 23
    assert sum(recipe.subjects.values()) == pytest.approx(100) == sum(recipe.years.values())
    assert recipe.years[2023] + recipe.years[2024] == 47
    assert load_recipe(SHIPPED / "fresh.toml").revised_after
    assert load_recipe(SHIPPED / "published.toml").published == "yashengsun/SciDiagramRevision"


def test_a_recipe_reads_the_same_however_it_was_typed(load):
    tidy = load('tasks = 5\nrevised_after = 2025-03-04\n[subjects]\n"cs.LG" = 2\n"cs.CV hep-th" = 1')
    typed = '\ufeffTasks = "5"\r\nrevised-after = "4 March 2025"\r\n[subjects]\r\nCS.lg = 2\r\n"cs.cv, HEP-TH" = 1'
    assert load(typed) == tidy
    assert tidy.subjects == {("cs.LG",): 2, ("cs.CV", "hep-th"): 1}


def test_years_are_cut_to_the_date_range(load):
    recipe = load("years = [2022, 2023, 2024]\nsubmitted_from = 2023-07-01")
    assert recipe.periods() == [(date(2023, 7, 1), date(2023, 12, 31), 1), (date(2024, 1, 1), date(2024, 12, 31), 1)]


def test_paths_are_relative_to_the_recipe(load, tmp_path):
    (tmp_path / "snapshot.json").touch()
    assert load('snapshot = "snapshot.json"').snapshot == tmp_path / "snapshot.json"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "all of arXiv"),
        ("tasks = ", "not valid TOML"),
        ("task = 5", "Did you mean tasks"),
        ("tasks = 0", "tasks: .* greater than 0"),
        ("[years]\n2024 = 1\ntasks = 5", "Move it to the top"),
        ('subjects = ["machine-learning"]', "not an arXiv category"),
        ('revised_after = "03/04/2025"', "year-month-day"),
        ("years = 2020\nsubmitted_from = 2021-01-01", "no day fits"),
        ('snapshot = "absent.json"', "no `snapshot` file"),
        ('published = "a/b"\ntasks = 3', "remove `tasks`"),
        ("format_version = 2\nlater = 1", "Upgrade"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(UserError, match=message):
        load(text)


@pytest.mark.parametrize("share", ["0.29", '"29%"', '" 29 % "', '"29/100"'])
def test_the_cap_on_labels_only_tasks_is_exact(load, share):
    assert load(f"tasks = 100\nmax_labels_only = {share}").max_labels_only * 100 == 29


@pytest.mark.parametrize("share", ["20", "-0.1", "nan", "true", '"a fifth"', '"1/0"'])
def test_a_cap_that_is_no_share_is_refused(load, share):
    with pytest.raises(UserError, match=r"max_labels_only: write the share .* like 0\.2"):
        load(f"tasks = 100\nmax_labels_only = {share}")
