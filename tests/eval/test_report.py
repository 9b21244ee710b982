from dataclasses import replace

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.editors.base import Attempt, failed
from scidiagedit.editors.controls import Identity
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval import report
from scidiagedit.eval.run import evaluate
from tests.support.browser import page  # noqa: F401
from tests.support.diagrams import diagram, label, node
from tests.support.judges import fair
from tests.support.model_server import ModelServer
from tests.support.plain_tasks import png
from tests.support.runs import TASK_IDS, three_tasks

MARKUP = "<script>document.title = 'run'</script><b>bold</b>"


def test_the_report_shows_pictures_verdicts_and_traces_with_failures_first(run, out, page, monkeypatch):  # noqa: F811
    good, unedited, _ = three_tasks()
    attempts = [
        Attempt(good.target.svg.encode(), trace=f"looked\n[picture 1]\n{MARKUP}", pictures=(png("red"),)),
        Attempt(unedited.input.svg.encode()),
        Attempt(failed("raised", MARKUP)),
    ]
    monkeypatch.setattr(Identity, "edit", lambda self, request: attempts[TASK_IDS.index(request.task_id)])
    with ModelServer(fair(three_tasks())) as server:
        run(EditorSettings(editor="identity", name=MARKUP), judge=server.model())
    page.goto((out / "report.html").as_uri())
    assert page.locator("article h3").all_inner_texts() == list(reversed(TASK_IDS))
    broken, wrong, right = page.locator("article").all()
    assert f"(raised): {MARKUP}" in broken.inner_text() and page.locator("h1").inner_text() == MARKUP
    for task, article, verdict in ((unedited, wrong, "not made"), (good, right, "made")):
        heads = [" ".join(text.split()) for text in article.locator(".claim > p:first-child").all_text_contents()]
        assert heads == [f"{verdict} {claim.sentence}" for claim in task.annotation.claims]
        assert all(check.statement in article.text_content() for check in task.annotation.checks)
        assert "Damage: none" in article.inner_text()
    assert "Damage" not in broken.inner_text()
    assert all(question.text in wrong.inner_text() for question in unedited.annotation.checklist)
    assert right.locator(".trace > pre, .trace > a").all_text_contents() == ["looked", "", MARKUP]
    widths = "images => Promise.all(images.map(i => (i.loading = 'eager', i.decode().then(() => i.naturalWidth))))"
    assert len(page.locator("img").evaluate_all(widths)) == 8
    assert page.locator("article script, h1 script, main b").count() == 0
    assert (page.errors, page.outside) == ([], [])


def test_a_long_report_has_pages_and_a_shorter_one_leaves_none_behind(run, out, monkeypatch):
    monkeypatch.setattr(report, "TASKS_PER_PAGE", 1)
    run("identity", limit=2)
    assert 'href="report-2.html"' in (out / "report.html").read_text()
    assert TASK_IDS[1] in (out / "report-2.html").read_text()
    run("identity", limit=1)
    assert not (out / "report-2.html").exists()


def test_failures_are_numbered_on_the_output_and_each_has_its_words_and_a_zoom(run, out, page, monkeypatch):  # noqa: F811
    sloppy = diagram(encoder=node("Backbone", 100, 120), title=None, extra=label("Draft", 300, 260))
    monkeypatch.setattr(Identity, "edit", lambda self, request: Attempt(sloppy.svg.encode()))
    run("identity", limit=1)
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto((out / "report.html").as_uri())
    assert page.locator(".output g.tag text").all_text_contents() == ["1", "2", "3"]
    assert page.locator(".finding strong").all_inner_texts() == ["Not removed", "Something is lost", "Added unasked"]
    assert page.locator(".damage summary").inner_text() == "Damage: 2 pieces"
    note = page.locator(".claim .finding")
    expected = ["“frozen weights” is gone.", "“frozen weights” is still there.", "At the top."]
    assert note.locator("dd").all_inner_texts() == expected
    x, y, width, height = (
        float(note.locator(".outline").get_attribute(name)) for name in ("x", "y", "width", "height")
    )
    assert x < 600 < x + width < x + 200 and y < 160 < y + height < y + 50
    assert page.locator(".finding svg").count() == 3
    assert "composite: the run has no judge" in page.locator(".absence").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert (page.errors, page.outside) == ([], [])


def test_filters_reach_across_pages(tmp_path, out, workers, page, monkeypatch):  # noqa: F811
    tasks = [
        replace(task, annotation=task.annotation.model_copy(update={"tier": tier}))
        for task, tier in zip(three_tasks(), ("local", "local", "structural"), strict=True)
    ]
    write_dataset(tasks, tmp_path / "tiers")
    outcomes = dict(zip(TASK_IDS, (failed("raised", "No."), *[diagram().svg.encode()] * 2), strict=True))
    monkeypatch.setattr(Identity, "edit", lambda self, request: Attempt(outcomes[request.task_id]))
    monkeypatch.setattr(report, "TASKS_PER_PAGE", 1)
    evaluate(tmp_path / "tiers", "identity", out=out, workers=workers)

    def shown(text):
        page.locator("output", has_text=text).wait_for()
        return page.locator("article:visible h3").all_inner_texts()

    page.goto((out / "report.html").as_uri())
    page.select_option("[name=kind]", "Not removed")
    page.wait_for_url("**/report-2.html*")
    assert shown("2 of 3 tasks") == [TASK_IDS[1]]
    assert page.locator("nav").first.locator("a:visible").all_inner_texts() == ["2 (1)", "3 (1)"]
    page.locator("nav a", has_text="3").first.click()
    page.wait_for_url("**/report-3.html*")
    assert shown("2 of 3 tasks") == [TASK_IDS[2]]
    page.select_option("[name=tier]", "structural")
    assert shown("1 of 3 tasks") == [TASK_IDS[2]]
    page.select_option("[name=kind]", "The editor failed")
    assert shown("0 of 3 tasks") == []
    assert (page.errors, page.outside) == ([], [])


def test_a_task_says_why_it_lacks_a_score_that_others_have(tmp_path, out, workers):
    whole, task, _ = three_tasks()
    unchecked = replace(task, annotation=task.annotation.model_copy(update={"checks": ()}))
    write_dataset([whole, unchecked], tmp_path / "mixed")
    evaluate(tmp_path / "mixed", "oracle", out=out, workers=workers)
    assert (out / "report.html").read_text().count("<code>solved</code>: the task has no checks of the edit.") == 1
