import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from scidiagedit.annotation.decisions_file import read_decisions
from scidiagedit.annotation.export import exportable
from tests.support.browser import page  # noqa: F401
from tests.support.curation import IDS, ONLY_THE_FIRST, annotated_work
from tests.support.model_server import ModelServer
from tests.support.plain_tasks import png

pytest.importorskip("gradio")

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


def test_a_curator_reviews_three_pairs_and_nothing_leaves_the_machine(tmp_path, page):  # noqa: F811
    from playwright.sync_api import expect

    expect.set_options(timeout=120_000)
    work, path = annotated_work(tmp_path / "work", title=MARKUP), tmp_path / "annotation" / "mine.yaml"
    (work.pair_folder(IDS[0]) / "before.source.png").write_bytes(png("white"))
    task, instruction = page.get_by_label("Task", exact=True), page.get_by_label("Instruction", exact=True)
    checklist, status = page.get_by_role("textbox", name="Checklist"), page.locator(".standing")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    with (
        ModelServer({"reply": MARKUP, "instruction": ONLY_THE_FIRST}) as model,
        curate(
            *(work.folder, "--decisions", path, "--model", "scripted"),
            environment=model.environment | {"GRADIO_SERVER_NAME": "localhost", "GRADIO_TEMP_DIR": str(tmp_path)},
        ) as url,
    ):
        page.goto(url)
        expect(page.locator(".paper b")).to_have_text(MARKUP)
        expect(page.locator(".mark:visible")).to_have_count(4)
        page.get_by_label("Mark the changes").uncheck()
        expect(page.locator(".mark:visible")).to_have_count(0)
        page.get_by_role("tab", name="SVG beside its source").click()
        expect(page.get_by_alt_text("The source of the figure before")).to_be_visible()
        page.get_by_label("Yes").first.check()

        checklist.fill("Is it blue?")
        press("Keep")
        expect(page.get_by_role("alert")).to_contain_text("Not saved: in the checklist, question 1")
        checklist.fill("Is it blue?\n= yes")
        instruction.fill(f"{ONLY_THE_FIRST} Thanks.")
        page.get_by_label("No", exact=True).last.check()
        expect(page.locator(".banner")).to_contain_text("does not state change 2")
        press("Keep")

        expect(task).to_have_value(IDS[1])
        page.get_by_label("Ask the model").fill("Shorter, please.")
        press("Send")
        expect(page.locator("div.said")).to_contain_text(MARKUP)
        press("Use the proposal")
        expect(instruction).to_have_value(ONLY_THE_FIRST)
        press("Keep")

        expect(task).to_have_value(IDS[2])
        press("Drop")
        expect(status).to_contain_text("2 kept · 1 dropped · 0 to go")
        page.reload()
        expect(instruction).to_have_value(f"{ONLY_THE_FIRST} Thanks.")
        task.click()
        page.get_by_role("option", name=IDS[2]).click()
        expect(status).to_contain_text("Not exported: dropped by a curator")

        connection = HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", "/config", headers={"Host": "elsewhere.example"})
        assert connection.getresponse().status == 400
        assert (page.outside, page.errors) == ([], [])
        page.close()

    first, second, third = map(read_decisions(path).get, IDS)
    assert (first.decision, first.accurate, first.faithful, first.instruction_by) == ("keep", False, True, None)
    assert [(question.text, question.made_by) for question in first.checklist] == [("Is it blue?", "curator")]
    assert (second.instruction, second.instruction_by, second.checklist) == (ONLY_THE_FIRST, "model:scripted", None)
    assert (third.decision, third.instruction, third.faithful) == ("drop", None, None)
    assert list(exportable(work.folder, IDS)) == IDS[:2]
    assert len(model.requests[0].images) == 2
