import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.parse import urljoin

import pytest
import requests
from PIL import Image
from playwright.sync_api import expect

from scidiagedit.core.errors import UserError
from scidiagedit.editors.protocol import Failure
from scidiagedit.eval.records import Run
from scidiagedit.eval.study.plan import Study, Vote
from scidiagedit.eval.study.report import report_on
from scidiagedit.eval.study.server import study_server
from tests.support.browser import page  # noqa: F401
from tests.support.command import scidiagedit
from tests.support.made_up_runs import JUDGE, made_up_run

BOTH_LEFT = {"polish": "left", "faithfulness": "left"}


def study_of(root, first=(1,) * 6, second=(0,) * 6, tasks=None, **options):
    crimson = made_up_run(root / "crimson", first, colour="red", **options)
    navy = made_up_run(root / "navy", second, colour="blue", **options)
    return Study.of(Run.open(crimson), Run.open(navy), root / "study", tasks)


@contextmanager
def serving(study):
    with study_server(study) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def cast(study, name, polish, faithfulness):
    participant = study.enrol(name)
    for trial, *choices in zip(sorted(study.plan.trials, key=lambda t: t.task_id), polish, faithfulness, strict=True):
        preferred = dict(zip(("polish", "faithfulness"), choices, strict=True))
        vote = Vote(participant=participant, task_id=trial.task_id, left=0, preferred=preferred)
        vote.save(study.vote_file(participant, trial))


def test_votes_in_a_browser_count_for_the_figure_that_was_clicked(tmp_path, page):  # noqa: F811
    study = study_of(tmp_path, tasks=4, each=lambda _: {"instruction": "Write <b>x</b>."})
    is_red = """async (picture) => {
        await picture.decode();
        const pen = document.createElement("canvas").getContext("2d");
        pen.drawImage(picture, 0, 0);
        return pen.getImageData(0, 0, 1, 1).data[0] === 255;
    }"""
    with serving(study) as url:
        page.goto(url)
        page.get_by_role("textbox").fill("Ada")
        page.get_by_role("button", name="Start").click()
        for place in range(1, 5):
            page.get_by_text(f"Comparison {place} of 4").wait_for()
            assert len(study.votes()) == place - 1
            assert page.locator(".instruction").inner_text() == "Write <b>x</b>."
            red, blue = "AB" if page.get_by_alt_text("A", exact=True).evaluate(is_red) else "BA"
            page.get_by_role("group", name="polished").get_by_label(red).check()
            page.get_by_role("group", name="faithfully").get_by_label(blue).check()
            page.get_by_role("button", name="Save").click()
        page.get_by_text("Thank you").wait_for()
    report = report_on(study)
    assert report.editors == ("crimson", "navy")
    assert (report.findings["polish"].votes, report.findings["faithfulness"].votes) == ((4, 0), (0, 4))
    assert report.findings["polish"].left_preferred.mean == 0.5
    assert page.outside == page.errors == []


def choose(browser, **answers):
    for question, output in answers.items():
        browser.get_by_role("group", name=question).get_by_label(output).check()


def test_a_slip_is_corrected_with_nothing_lost_and_nothing_counted_twice(tmp_path, page):  # noqa: F811
    study = study_of(tmp_path, tasks=2)
    ada = study.enrol("Ada")
    (first, left), _ = study.schedule(ada)
    save, back = page.get_by_role("button", name="Save"), page.get_by_role("link", name="Back")

    def shows(place, *sides):
        page.wait_for_url(f"**/{place}")
        assert page.locator("[type=radio]:checked").evaluate_all("all => all.map(one => one.value)") == list(sides)

    def stored():
        return Vote.load(study.vote_file(ada, first)).preferred

    with serving(study) as url:
        page.goto(f"{url}{ada}/")
        choose(page, polished="A", faithfully="A")
        save.click()
        shows(2)
        choose(page, polished="B")
        page.reload()
        shows(2, "right")
        expect(page.get_by_role("status")).to_have_text("Not saved yet.")
        back.click()
        shows(1, "left", "left")
        choose(page, faithfully="B")
        warnings = []
        page.once("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
        page.reload()
        assert warnings == ["beforeunload"]
        shows(1, "left", "right")
        save.click()
        shows(2, "right")
        assert (len(study.votes()), stored()) == (1, {"polish": left, "faithfulness": 1 - left})

        choose(page, faithfully="A")
        back.click()  # saves the whole answer on its way
        shows(1, "left", "right")
        requests.post(page.url, {"polish": "right", "faithfulness": "right"})  # as from another tab
        page.get_by_role("link", name="2").click()
        shows(2, "right", "left")
        page.go_back()
        shows(1, "right", "right")
        save.click()
        page.get_by_text("Thank you").wait_for()
        page.get_by_role("link", name="2").click()
        shows(2, "right", "left")
    assert (report_on(study).answered, stored()) == (2, {"polish": 1 - left, "faithfulness": 1 - left})
    assert page.outside == page.errors == []


def test_on_a_phone_outputs_enlarge_flip_in_place_and_show_where_they_differ(tmp_path, page):  # noqa: F811
    runs = study_of(tmp_path, [1], [0], each=lambda _: {"instruction": "Move the box. " * 90}).runs
    for run, colour in zip(runs, ("red", "blue"), strict=True):
        picture = Image.new("RGB", (1200, 600), "white")
        picture.paste(colour, (850, 100, 950, 200))
        picture.save(run.task("task-000").picture("output"))
    study = Study.of(*runs, tmp_path / "study")
    page.set_viewport_size({"width": 360, "height": 740})
    with serving(study) as url:
        page.goto(f"{url}{study.enrol('Ada')}/")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator(".instruction").evaluate("text => text.scrollHeight === text.clientHeight")
        assert page.get_by_alt_text("B", exact=True).bounding_box()["width"] > 320
        expect(page.locator("polygon:visible")).to_have_count(0)
        page.get_by_role("button", name="Enlarge A").click()
        viewer = page.get_by_role("dialog")
        viewer.get_by_role("button", name="Zoom in").click()
        viewer.get_by_label("Outline").check()
        shown = viewer.locator("img:visible")
        place, outline = shown.bounding_box(), viewer.locator("polygon:visible").bounding_box()
        assert (shown.get_attribute("alt"), place["width"] > 720) == ("A", True)
        assert (outline["x"] + outline["width"] / 2 - place["x"]) / place["width"] == pytest.approx(0.75, abs=0.01)
        viewer.get_by_role("button", name="B", exact=True).click()
        assert (shown.get_attribute("alt"), shown.bounding_box()) == ("B", place)
        assert viewer.locator("polygon:visible").bounding_box() == outline
        page.keyboard.press("ArrowRight")
        assert shown.get_attribute("alt") == "Before"
        page.keyboard.press("Escape")
        expect(page.locator(".outputs polygon:visible")).to_have_count(2)
    assert page.outside == page.errors == []


def test_nothing_that_is_sent_gives_the_editor_or_the_revision_away(tmp_path):
    study = study_of(tmp_path)
    with serving(study) as url:
        replies = [requests.get(url), requests.post(url, {"name": "Ada"})]
        home = urljoin(replies[-1].url, ".")
        for place in range(1, 7):
            sources = re.findall(r'<img src="([^"]+)"', replies[-1].text)
            assert sources == [f"{place}/{name}.png" for name in ("input", "left", "right")]
            replies += [
                *(requests.get(home + source) for source in sources),
                requests.post(f"{home}{place}", BOTH_LEFT),
            ]
        for path in (f"{home}1/target.png", f"{home}7/left.png", f"{url}study.json", f"{url}{'0' * 32}/"):
            assert requests.get(path).status_code == 404
    sent = b"".join(f"{reply.url}{reply.headers}".encode() + reply.content for reply in replies)
    for secret in ("crimson", "navy", "task-0", "ETag", "Last-Modified", study.plan.secret):
        assert secret.encode() not in sent
    assert not [path for path in tmp_path.rglob("target.png") if path.read_bytes() in sent]


def test_each_person_has_an_order_of_their_own_with_each_run_on_the_left_for_half(tmp_path):
    study = study_of(tmp_path, [1] * 34, [0] * 34)
    ada, ben = (study.schedule(study.enrol(name)) for name in ("Ada", "Ben"))
    assert len(ada) == 30
    assert sum(left for _, left in ada) == sum(left for _, left in ben) == 15
    assert [trial for trial, _ in ada] != [trial for trial, _ in ben]
    assert dict(ada) != dict(ben)


def test_a_bad_request_stores_nothing_and_a_repeated_one_counts_once(tmp_path):
    study = study_of(tmp_path)
    with serving(study) as url:
        home = urljoin(requests.post(url, {"name": "Ada"}).url, ".")
        assert requests.post(url, {"name": " "}).status_code == 400
        assert requests.post(f"{home}1", {"polish": "left"}).status_code == 400
        assert requests.post(f"{home}1", BOTH_LEFT | {"more": "x" * 5000}).status_code == 413
        assert requests.post(f"{home}1", BOTH_LEFT, headers={"Host": "other.invalid"}).status_code == 403
        assert study.votes() == []
        for _ in range(2):
            assert "Comparison 2 of 6" in requests.post(f"{home}1", BOTH_LEFT).text
    assert len(study.votes()) == 1


def test_the_command_keeps_votes_through_a_kill_and_reports_on_ctrl_c(tmp_path):
    study_of(tmp_path)

    def vote_then(stop, name, place, *runs):
        command = [sys.executable, "-m", "scidiagedit", "study", *runs]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
            try:
                reply = requests.post(process.stdout.readline().split()[1], {"name": name})
                assert f"Comparison {place} of 6" in reply.text
                requests.post(reply.url, BOTH_LEFT)
            finally:
                process.send_signal(stop)
            return process.stdout.read()

    vote_then(signal.SIGKILL, "Ada L", 1, "crimson", "navy")
    printed = vote_then(signal.SIGINT, " ada  l", 2, "navy", "crimson")
    assert "Participants: 1. Answers: 2 of 6." in printed
    assert "hash abcdef012345" in printed
    assert scidiagedit("study", "crimson", "navy", "--report", cwd=tmp_path).stdout == printed
    assert json.loads((tmp_path / "study" / "report.json").read_text())["answered"] == 2


def test_the_report_gives_shares_intervals_and_agreement(tmp_path):
    first = [{"aesthetic_win": win, "instruction_win": 1} for win in (1, 1, 0, 1)]
    second = [{"aesthetic_win": win, "instruction_win": 1} for win in (0, 0.5, 1, 1)]
    study = study_of(tmp_path, first, second, judge=JUDGE)
    cast(study, "Ada", polish=(0, 0, 1, 0), faithfulness=(1, 1, 1, 1))
    cast(study, "Ben", polish=(0, 1, 1, 0), faithfulness=(1, 1, 1, 1))
    report = report_on(study)
    polish, faithfulness = report.findings["polish"], report.findings["faithfulness"]
    assert (polish.votes, polish.first_preferred.mean, polish.between_participants.mean) == ((5, 3), 5 / 8, 3 / 4)
    assert polish.first_preferred.low < 0.5 < polish.first_preferred.high
    agreement = polish.with_scores["aesthetic_win"]
    assert (agreement.share.mean, agreement.votes, agreement.undecided) == (pytest.approx(5 / 6), 6, 2)
    assert faithfulness.with_scores["instruction_win"].share is None
    assert any("0.833" in line and "aesthetic_win" in line for line in report.lines())


def test_scores_from_two_different_judges_are_not_compared(tmp_path):
    crimson = made_up_run(tmp_path / "crimson", [1], judge=JUDGE)
    navy = made_up_run(tmp_path / "navy", [0], judge=JUDGE.model_copy(update={"id": "other"}))
    study = Study.of(Run.open(crimson), Run.open(navy), tmp_path / "study")
    cast(study, "Ada", [0], [0])
    findings = report_on(study).findings
    assert (list(findings["polish"].with_scores), list(findings["faithfulness"].with_scores)) == ([], ["structural"])


def test_a_task_that_one_editor_failed_is_not_shown_but_is_reported(tmp_path):
    failed = {"failure": Failure(category="raised", detail=""), "output": None}
    crimson = made_up_run(tmp_path / "crimson", [1, 1])
    navy = made_up_run(tmp_path / "navy", [1, 0], each=lambda number: failed if number else {})
    study = Study.of(Run.open(crimson), Run.open(navy), tmp_path / "study")
    assert [trial.task_id for trial in study.plan.trials] == ["task-000"]
    assert any(line.startswith("navy failed on 1") for line in report_on(study).lines())


def test_votes_are_never_mixed_with_other_outputs_or_tasks(tmp_path):
    study = study_of(tmp_path, [1, 1], [0, 0])
    study.save()
    cast(study, "Ada", [0, 0], [0, 0])
    with pytest.raises(UserError, match="has votes on 2 tasks"):
        Study.of(*study.runs, study.folder, tasks=1)
    changed = Run.open(made_up_run(tmp_path / "navy", [0, 0], colour="green"))
    with pytest.raises(UserError, match="about other outputs"):
        Study.of(study.runs[0], changed, study.folder)


def test_mistakes_in_use_are_named(tmp_path):
    study = study_of(tmp_path)
    crimson = study.runs[0]
    with pytest.raises(UserError, match="two different runs"):
        Study.of(crimson, crimson, study.folder)
    with pytest.raises(UserError, match="differ in their dataset"):
        Study.of(crimson, Run.open(made_up_run(tmp_path / "other", [1], dataset={"hash": "x"})), study.folder)
    with pytest.raises(UserError, match="is not a study"):
        Study.of(*study.runs, tmp_path)
    with (
        study_server(study) as server,
        pytest.raises(UserError, match="is in use"),
        study_server(study, server.server_port),
    ):
        pass
