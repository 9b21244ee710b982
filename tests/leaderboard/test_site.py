import base64
import io
import json
from pathlib import Path

import pytest
from lxml import html
from PIL import Image
from playwright.sync_api import expect

from scidiagedit.core.errors import UserError
from scidiagedit.editors.protocol import Failure
from scidiagedit.edits.tiers import TIERS
from scidiagedit.edits.types import EDIT_TYPES
from scidiagedit.eval.records import SCORES, Run
from scidiagedit.leaderboard import meanings
from scidiagedit.leaderboard.examples import EXAMPLES
from scidiagedit.leaderboard.receipts import Receipts
from scidiagedit.leaderboard.result import Result
from scidiagedit.leaderboard.site import WRITTEN_FILE, build_leaderboard
from tests.support.browser import page  # noqa: F401
from tests.support.in_process import command  # noqa: F401
from tests.support.made_up_runs import JUDGE, made_up_run
from tests.support.plain_tasks import ARXIV_ONLY


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tasks_pictured(site):
    """A made-up picture's width tells its task."""
    sources = (src for path in site.rglob("*.html") for src in html.parse(path).xpath("//img/@src"))
    return {Image.open(io.BytesIO(base64.b64decode(src.partition(",")[2]))).width - 40 for src in sources}


def test_the_command_prints_the_table_and_writes_every_format(tmp_path, command):  # noqa: F811
    runs = made_up_run(tmp_path / "good", [0.75] * 6), made_up_run(tmp_path / "poor", [0.25] * 6)
    printed = command("leaderboard", *runs, "--out", tmp_path / "site").stdout
    assert "1 good 0.750 [0.406, 0.865]" in " ".join(printed.split())
    assert str(tmp_path / "site" / "index.html") in printed
    assert (tmp_path / "site" / ".nojekyll").exists()
    tables = {f"leaderboard.{suffix}" for suffix in ("md", "csv", "json", "tex")}
    assert {path.name for path in (tmp_path / "site").glob("[!.]*")} == {"index.html", "editors", *tables}


def test_the_order_of_the_runs_changes_no_byte(tmp_path):
    runs = [made_up_run(tmp_path / name, [0.5, 0.25], renderer=name[0]) for name in ("a1", "a2", "b1", "b2")]
    build_leaderboard(runs, tmp_path / "one")
    build_leaderboard(runs[::-1], tmp_path / "other")
    assert contents(tmp_path / "one") == contents(tmp_path / "other")


def test_only_figures_whose_licence_allows_it_are_shown_and_with_credit(tmp_path):
    details = [
        {"authors": "A. Author", "title": "On <Things>", "arxiv_id": "0000.00001", "old_version": 1, "new_version": 2},
        {"old_licence": ARXIV_ONLY},
        {"new_licence": None},
        {"new_licence": "http://creativecommons.org/licenses/by-nc-nd/4.0/"},
        {"failure": Failure(category="timed_out", detail=""), "output": None},
    ]
    site = build_leaderboard([made_up_run(tmp_path / "a", [0] * 5, each=details.__getitem__)], tmp_path / "site")
    assert tasks_pictured(tmp_path / "site") == {0, 4}
    text = html.parse(tmp_path / "site" / site.leaderboard.boards[0].rows[0].page).getroot().text_content()
    assert "A. Author, “On <Things>”, arxiv.org/abs/0000.00001, v1 and v2. Licence: CC BY 4.0" in text
    assert "Failed: timed out" in text
    assert "Instruction 1." not in text


def test_every_editor_shows_the_same_tasks_whatever_it_scored(tmp_path):
    runs = made_up_run(tmp_path / "a", [0] * 6 + [1] * 6), made_up_run(tmp_path / "b", [1] * 6 + [0] * 6)
    build_leaderboard(runs, tmp_path / "site")
    assert len(tasks_pictured(tmp_path / "site")) == EXAMPLES


def test_a_later_build_leaves_no_figure_of_an_earlier_one_and_keeps_the_users_files(tmp_path):
    site = tmp_path / "site"
    build_leaderboard([made_up_run(tmp_path / "a", [1, 1]), made_up_run(tmp_path / "b", [0, 1])], site)
    assert tasks_pictured(site) == {0, 1}
    own = {"CNAME": b"example.org", "editors/about.html": b"<p>mine"}
    for name, content in own.items():
        (site / name).write_bytes(content)
    build_leaderboard([made_up_run(tmp_path / "a", [1, 1], each=lambda _: {"old_licence": None})], site)
    assert tasks_pictured(site) == set()
    assert own.items() <= contents(site).items()
    assert len(list((site / "editors").iterdir())) == 2


@pytest.mark.parametrize("name", ["index.html", "leaderboard.md"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UserError, match=f"{name} could be lost"):
        build_leaderboard([made_up_run(tmp_path / "a", [1])], tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_the_list_of_written_pages_cannot_name_other_files(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "thesis.html").write_text("mine")
    (tmp_path / "site" / WRITTEN_FILE).write_text(json.dumps({"format_version": 1, "pages": ["../thesis.html"]}))
    with pytest.raises(UserError, match="damaged"):
        build_leaderboard([made_up_run(tmp_path / "a", [1])], tmp_path / "site")
    assert (tmp_path / "thesis.html").exists()


def test_no_path_option_or_error_text_reaches_the_site(tmp_path):
    run = made_up_run(
        tmp_path / "a",
        [0],
        name=f"single-pass ({tmp_path}/my models/small)",
        judge=JUDGE.model_copy(update={"model": f"{tmp_path}/large"}),
        each=lambda _: {"failure": Failure(category="raised", detail=f"{tmp_path}/plugin.py: hunter2"), "output": None},
    )
    (board,) = build_leaderboard([run], tmp_path / "site").leaderboard.boards
    assert (board.rows[0].name, board.judge.model) == ("single-pass (small)", "large")
    published = b"".join(contents(tmp_path / "site").values()).decode()
    assert tmp_path.name not in published
    assert "hunter2" not in published


@pytest.mark.parametrize("name", ["org/model-7b", "ours w/o lint", "a / b", "https://example.org/a/b"])
def test_a_slash_that_starts_no_path_is_kept(tmp_path, name):
    assert Result.of(Run.open(made_up_run(tmp_path / "a", [1], name=name))).editor.name == name


def test_result_files_give_the_same_tables_as_their_runs(tmp_path):
    runs = made_up_run(tmp_path / "a", [0.1, 0.7, 1 / 3]), made_up_run(tmp_path / "b", [0.2, 0.9, 0.4])
    for run in runs:
        Result.of(Run.open(run)).save(tmp_path / "leaderboard" / "results" / f"{run.name}.json")
        Receipts().add(Result.of(Run.open(run)), "own run")
    from_runs = build_leaderboard(runs, tmp_path / "one").leaderboard
    assert build_leaderboard([tmp_path / "leaderboard"], tmp_path / "two").leaderboard == from_runs
    assert build_leaderboard([tmp_path / "leaderboard", *runs], tmp_path / "three").leaderboard == from_runs
    assert tasks_pictured(tmp_path / "three") == {0, 1, 2}


def test_the_repositorys_own_results_can_be_read(tmp_path):
    folder = Path(__file__).parents[2] / "leaderboard"
    site = build_leaderboard([folder], tmp_path)
    assert site.unreadable == ()
    assert "Reported in the paper" in site.index.read_text()


def test_one_unreadable_result_is_left_out_and_fails_the_command(tmp_path, command):  # noqa: F811
    (tmp_path / "broken.json").write_text("{")
    run = made_up_run(tmp_path / "sound", [1])
    done = command("leaderboard", tmp_path / "broken.json", run, "--out", tmp_path / "site", check=False)
    assert done.returncode == 1
    assert "broken.json is damaged" in done.stderr
    assert "sound" in (tmp_path / "site" / "leaderboard.md").read_text()


@pytest.mark.parametrize(("name", "message"), [("missing", "does not exist"), (".", "holds no run")])
def test_a_wrong_path_is_named_and_nothing_is_written(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        build_leaderboard([tmp_path / name], tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_every_column_is_defined_and_a_board_of_0_1_keeps_its_meanings(tmp_path):
    now = {"judge": JUDGE, "checks_version": "checks 2, ocr", "each": lambda _: {"tier": "local", "seconds": 1}}
    runs = [made_up_run(tmp_path / name, [dict.fromkeys(SCORES, 1)], **now) for name in "ab"]
    runs.append(made_up_run(tmp_path / "old", [{"structural": 1, "preserved": 1}], checks_version="checks 1, ocr"))
    index = html.parse(build_leaderboard(runs, tmp_path / "site").index)
    for table in index.xpath("//table"):
        (terms,) = table.xpath("following::dl[1]")
        assert table.xpath("thead//button/text()") == terms.xpath("div[dd/text()]/dt/text()")
    new, old = index.xpath("//div[dt='Preserved']/dd/text()")
    assert "halved for each piece of damage" in new
    assert "the share of what the author left alone" in old
    assert (tuple(meanings.TIERS), tuple(meanings.EDIT_TYPES)) == (TIERS, EDIT_TYPES)


def test_in_a_browser_wide_tables_say_that_they_scroll_and_examples_are_linked_and_enlarge(tmp_path, page):  # noqa: F811
    closed = made_up_run(tmp_path / "closed", [0] * 2, each=lambda _: {"old_licence": None})
    page.goto(build_leaderboard([made_up_run(tmp_path / "open", [1] * 2), closed], tmp_path / "site").index.as_uri())
    hint, frame = page.get_by_text("Scroll sideways").first, page.locator(".scroll").first
    expect(hint).to_be_hidden()
    page.set_viewport_size({"width": 360, "height": 740})
    expect(hint).to_be_visible()
    expect(frame).not_to_have_css("mask-image", "none")
    frame.evaluate("frame => frame.scrollTo(frame.scrollWidth, 0)")
    expect(frame).to_have_css("mask-image", "none")

    links = page.get_by_role("navigation", name="Examples").get_by_role("link")
    assert links.all_inner_texts() == ["open"]
    links.click()
    expect(page.get_by_role("heading", name="Examples")).to_be_in_viewport()
    page.get_by_role("button", name="Enlarge Output").last.click()
    viewer = page.get_by_role("dialog")
    shown = viewer.locator("img:visible")
    assert shown.bounding_box()["width"] > 360
    viewer.get_by_role("button", name="Author's revision").click()
    assert shown.get_attribute("src") == page.locator("article img").last.get_attribute("src")
    viewer.get_by_role("button", name="Close").click()
    expect(viewer).to_be_hidden()
    assert page.outside == page.errors == []


def test_in_a_browser_it_sorts_links_fits_a_phone_and_asks_for_nothing_outside(tmp_path, page):  # noqa: F811
    hostile = "<img src=x onerror=boom()>"
    runs = [
        made_up_run(tmp_path / "1", [0.9] * 6, name="zeta", each=lambda _: {"seconds": 10}),
        made_up_run(tmp_path / "2", [0.6] * 6, name=hostile),
        made_up_run(tmp_path / "3", [0.3] * 6, name="m" * 90, each=lambda _: {"seconds": 9}),
    ]
    page.goto(build_leaderboard(runs, tmp_path / "site").index.as_uri())
    table = page.get_by_role("table", name="Ranking")

    def ranks_after_clicking(title):
        table.get_by_role("button", name=title).click()
        return "".join(table.locator("td.rank").all_inner_texts())

    assert ranks_after_clicking("Seconds a task") == "312"
    assert ranks_after_clicking("Seconds a task") == "132"
    assert ranks_after_clicking("Editor") == "231"
    assert ranks_after_clicking("Structural") == "123"
    assert ranks_after_clicking("Structural") == "321"

    track, dot = page.locator(".track").first.bounding_box(), page.locator(".track b").first.bounding_box()
    assert (dot["x"] + dot["width"] / 2 - track["x"]) / track["width"] == pytest.approx(0.9, abs=0.01)

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    table.get_by_role("link", name="m" * 90).click()
    page.get_by_role("link", name=hostile).click()
    assert page.locator("h1").inner_text() == hostile
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("Promise.all([...document.images].map(i => i.decode())).then(all => all.length)") == 18
    page.get_by_role("link", name="Leaderboard").click()
    assert page.url.endswith("/site/index.html")
    assert page.outside == page.errors == []
