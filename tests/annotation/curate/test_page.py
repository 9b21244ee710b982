import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from scidiagedit.annotation.curate.review import Review
from scidiagedit.annotation.curate.serve import serving
from scidiagedit.annotation.decisions import curated
from scidiagedit.annotation.decisions_file import read_decisions
from scidiagedit.annotation.export import exportable
from scidiagedit.core.parallel import Workers
from tests.support.browser import page  # noqa: F401
from tests.support.curation import ADD_CROSS, IDS, ONLY_THE_FIRST, add_held_pair, annotated_work, annotation
from tests.support.in_process import InProcess
from tests.support.model_server import ModelServer
from tests.support.plain_tasks import png

MARKUP = "<b id=odd>${1+1} {{value}}</b>"
# The command, with a hook that reports and stops any look-up or bind of an address that is not loopback.
WATCHED = """
import sys
def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect", "socket.bind"):
        address = arguments[0] if event == "socket.getaddrinfo" else arguments[1]
        host = address[0] if isinstance(address, tuple) else address
        if host not in ("127.0.0.1", "::1", "localhost"):
            print("OUTSIDE", event, host, file=sys.stderr)
            raise OSError("not loopback")
sys.addaudithook(watch)
from scidiagedit.cli.main import main
main()
"""


@contextmanager
def curate(*arguments, environment):
    command = [sys.executable, "-c", WATCHED, "curate", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        try:
            first = process.stdout.readline()
            assert first.startswith("Open http://127.0.0.1:"), process.communicate()[1]
            yield first.split()[1]
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=120)[1], process.returncode) == ("", 0)
        finally:
            process.kill()


class Tab:
    def __init__(self, opened, url):
        expect.set_options(timeout=60_000)
        self.page = opened
        self.first, self.note = opened.get_by_label("Sentence 1", exact=True), opened.get_by_label("Note")
        self.alert, self.outcome, self.task = map(opened.locator, ("#alerts", "#outcome", "#task"))
        opened.goto(url)
        expect(self.task).to_have_text(IDS[0])

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def saved(self):
        expect(self.page.locator("#saving")).to_have_text("Saved")


@pytest.fixture
def review(tmp_path, monkeypatch):
    """Two pairs that are ready, and one that is held back."""
    monkeypatch.setattr(Workers, "call", InProcess.call)
    work = annotated_work(tmp_path, pairs=2)
    add_held_pair(work, 3)
    return Review(work.folder)


@pytest.fixture
def tab(review, page):  # noqa: F811
    with serving(review, port=0) as url:
        yield Tab(page, url)
    assert (page.outside, page.errors) == ([], [])


def exported(review, task_id=IDS[0]):
    return curated(review.work.draft(task_id), review.decisions().get(task_id)).annotation


def test_a_second_tab_erases_nothing_that_the_first_saved(review, tab):
    second = Tab(tab.page.context.browser.new_page(), tab.page.url)
    # A tab that gets the focus looks for news. These have not had it yet.
    for each in (tab, second):
        each.page.evaluate("addEventListener('focus', (event) => event.stopImmediatePropagation(), true)")
    tab.first.fill(ONLY_THE_FIRST)
    tab.saved()
    second.note.fill("from the second")
    second.press("Keep")
    second.saved()
    expect(second.first).to_have_value(ONLY_THE_FIRST)
    expect(second.alert).to_contain_text("The instruction changed elsewhere")

    tab.note.fill("from the first")
    expect(tab.alert).to_contain_text("changed elsewhere to: from the second")
    assert review.decisions()[IDS[0]].note == "from the second"
    tab.press("Use mine")
    tab.saved()
    decision = review.decisions()[IDS[0]]
    assert (decision.decision, decision.note, decision.sentences[0].text) == ("keep", "from the first", ONLY_THE_FIRST)
    assert exported(review).checks == annotation().checks


def test_typing_outlives_a_reload_and_a_server_that_is_away(review, page):  # noqa: F811
    with serving(review, port=0) as url:
        tab = Tab(page, url)
        tab.first.fill(ONLY_THE_FIRST)
        page.reload()
        expect(tab.first).to_have_value(ONLY_THE_FIRST)
        tab.saved()
    tab.note.fill("typed alone")
    tab.press("Drop")
    expect(tab.alert).to_contain_text("Not saved: the server does not answer")
    page.goto("about:blank")
    with serving(review, port=urlsplit(url).port):
        page.goto(url + "#" + IDS[0])
        expect(tab.note).to_have_value("typed alone")
        tab.saved()
    tab.note.fill("and again")
    expect(tab.alert).to_contain_text("Not saved")
    with serving(review, port=urlsplit(url).port):
        tab.saved()
    decision = review.decisions()[IDS[0]]
    assert (decision.decision, decision.note, decision.sentences[0].text) == ("drop", "and again", ONLY_THE_FIRST)


def test_a_malformed_question_blocks_nothing_else_and_its_message_is_in_view(review, tab):
    tab.page.set_viewport_size({"width": 390, "height": 700})
    checklist = tab.page.get_by_label("Checklist")
    tab.first.fill(ONLY_THE_FIRST)
    checklist.fill("Is it blue?")
    expect(tab.alert).to_contain_text("Your checklist is not saved: question 1")
    expect(tab.alert).to_be_in_viewport(ratio=1)
    assert exported(review).instruction.startswith(ONLY_THE_FIRST)
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 390
    tab.press("Next")
    expect(tab.alert).to_contain_text(f"Your checklist for {IDS[0]} is not saved")
    tab.page.reload()
    tab.alert.get_by_role("link").click()
    expect(checklist).to_have_value("Is it blue?")
    checklist.fill("Is it blue?\n= yes")
    tab.saved()
    assert [(question.text, question.made_by) for question in exported(review).checklist] == [
        ("Is it blue?", "curator")
    ]


def test_going_back_to_the_draft_a_strike_and_a_verdict_can_be_undone(review, tab):
    tab.first.fill(ONLY_THE_FIRST)
    tab.press("Back to the draft")
    tab.note.click()
    expect(tab.first).to_have_value(annotation().claims[0].sentence)
    tab.page.reload()
    tab.press("Undo")
    expect(tab.first).to_have_value(ONLY_THE_FIRST)
    tab.press("Strike")
    tab.saved()
    assert {check.claim for check in exported(review).checks} == {"c2"}
    tab.press("Undo")
    expect(tab.first).to_have_value(ONLY_THE_FIRST)

    tab.press("Drop")
    tab.press("Next")
    expect(tab.task).to_have_text(IDS[1])
    tab.press("Undo")
    expect(tab.task).to_have_text(IDS[0])
    expect(tab.outcome).to_contain_text("Will be exported")
    tab.press("Redo")
    expect(tab.outcome).to_contain_text("dropped")
    tab.press("Undecided")
    tab.saved()
    assert (review.decisions()[IDS[0]].decision, exported(review).checks) == (None, annotation().checks)


def test_a_second_click_on_drop_drops_no_other_pair_and_keys_and_filters_lead_through_the_list(review, tab):
    for _ in range(2):
        tab.press("Drop")
        expect(tab.outcome).to_contain_text("dropped by a curator")
    tab.saved()
    assert list(review.decisions()) == IDS[:1]
    tab.page.get_by_label("State").select_option(label="2 undecided")
    tab.page.keyboard.press("Escape")
    for task_id in IDS[1:]:
        tab.page.keyboard.press("n")
        expect(tab.task).to_have_text(task_id)
        tab.page.keyboard.press("k")
    expect(tab.page.locator("#tally")).to_contain_text("1 kept · 1 kept but not exported · 1 dropped · 0 to go")
    tab.page.reload()
    expect(tab.task).to_have_text(IDS[2])

    before, after = (tab.page.get_by_alt_text(side, exact=True) for side in ("Before", "After"))
    for canvas in tab.page.locator(".canvas").all():
        expect(canvas).to_have_attribute("style", re.compile("--shape"))
    width = after.bounding_box()["width"]
    for key in "ff+":
        tab.page.keyboard.press(key)
    expect(before).to_be_hidden()
    assert after.bounding_box()["width"] > 1.4 * width


def test_a_held_back_pair_says_that_it_is_not_exported_until_it_is_completed(review, tab):
    tab.press("Previous")
    expect(tab.task).to_have_text(IDS[2])
    expect(tab.page.locator(".mark.left")).to_have_count(2)
    tab.press("Keep")
    expect(tab.outcome).to_contain_text("Kept, but not exported")
    tab.page.get_by_label("What becomes of x1").select_option("own")
    tab.page.keyboard.type(ADD_CROSS)
    tab.page.get_by_label("What becomes of x2").select_option("1")
    expect(tab.outcome).to_contain_text("Will be exported")
    tab.saved()
    assert [claim.sentence for claim in exported(review, IDS[2]).claims][1:] == [ADD_CROSS] * 2
    tab.press("Add a sentence")
    tab.page.keyboard.type("Add two arrows.")
    expect(tab.outcome).to_contain_text("Will be exported with no checks")


def test_the_command_serves_a_chat_keeps_text_as_text_and_stays_on_the_machine(tmp_path, page):  # noqa: F811
    work, path = annotated_work(tmp_path / "work", pairs=1, title=MARKUP), tmp_path / "annotation" / "mine.yaml"
    (work.pair_folder(IDS[0]) / "before.source.png").write_bytes(png("white"))
    proposal = {"sentences": [{"text": ONLY_THE_FIRST, "changes": ["c1"]}], "no_change": ["c2"]}
    with (
        ModelServer({"reply": MARKUP, "instruction": proposal}) as model,
        curate(work.folder, "--decisions", path, "--model", "scripted", environment=model.environment) as url,
    ):
        tab = Tab(page, url)
        expect(page.locator("#paper")).to_contain_text(MARKUP)
        expect(page.locator(".mark:visible")).to_have_count(4)
        tab.press("Marks")
        expect(page.locator(".mark:visible")).to_have_count(0)
        tab.press("SVG beside its source")
        expect(page.get_by_alt_text("Before: the author's file")).to_be_visible()
        page.get_by_label("Do both SVGs match").select_option("Yes")
        page.get_by_label("Ask the model").fill("Shorter, please.")
        tab.press("Send")
        expect(page.locator("#chat")).to_contain_text(MARKUP)
        tab.press("Use the proposal")
        expect(tab.first).to_have_value(ONLY_THE_FIRST)
        tab.saved()
        for headers in (
            {"Host": "elsewhere.example", "Content-Type": "application/json"},
            {"Content-Type": "text/plain"},
        ):
            connection = HTTPConnection(urlsplit(url).netloc)
            connection.request("POST", f"/pair?id={IDS[0]}", "{}", headers)
            assert connection.getresponse().status == 400
        assert (page.outside, page.errors) == ([], [])
        page.close()

    decision = read_decisions(path)[IDS[0]]
    assert (decision.faithful, decision.instruction_by, decision.checklist) == (True, "model:scripted", None)
    assert exportable(work.folder, IDS[:1]) == {IDS[0]: "labels"}
