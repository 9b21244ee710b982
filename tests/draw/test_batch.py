"""End to end over HTTP against the scripted server, with real pdflatex."""

import csv
import os
import shutil
import subprocess
import sys
import threading
from types import SimpleNamespace

import pymupdf
import pytest

from scidiagedit.cli import drawing as command
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import locked
from scidiagedit.draw.batch import draw
from scidiagedit.draw.descriptions import Description
from scidiagedit.draw.dry_run import forecast
from scidiagedit.draw.summary import Summary
from scidiagedit.llm.budget import Budget, BudgetSpent
from scidiagedit.llm.settings import Price
from tests.support.browser import page  # noqa: F401
from tests.support.classroom import Classroom, Script, kind_of, quiz
from tests.support.command import scidiagedit
from tests.support.manual import ROOT
from tests.support.model_server import ModelServer
from tests.support.programs import needs_tex
from tests.support.tikz import fraction_bar, number_line, picture

pytestmark = needs_tex

LINE, BAR = "A number line from 0 to 10 with a dot at 7.", "A bar that shows 3/8, <script>alert(1)</script>."
NO_QUIZ, NO_PICTURE = "Something that the judge cannot question.", "Something that never compiles."
BROKEN = picture(r"\draw (0,0) -- (1,0) \nosuchcommand;")
SCRIPTS = {
    LINE: Script(quiz(LINE), [(BROKEN, number_line(7.2).replace(";", "; % SECRET\n", 1)), number_line(7)]),
    BAR: Script(quiz(BAR), [fraction_bar(6.2)]),
    NO_QUIZ: Script("I would rather not.", []),
    NO_PICTURE: Script(quiz(NO_PICTURE), ["no code here"]),
}
TABLE = {"line": LINE, "empty": "", "no quiz": NO_QUIZ, "bar": BAR, "no picture": NO_PICTURE}
DESCRIPTIONS = [Description.of(text, name) for name, text in TABLE.items()]


def misses(question, text, saw_picture):
    """Only with the measurements does this judge see that the dot or the cut is out of place."""
    if question == "What quantity does the diagram show?":
        return "Shapes and lines:" in text and ("(7.2,0)" in text or "5,6.2,7" in text)
    return question == "Which parts are hard to read?" and not saw_picture


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    """One run of the command, killed when it first asks for a second round, and then run again."""
    home = tmp_path_factory.mktemp("draw") / "mes leçons"
    home.mkdir()
    with (home / "descriptions.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "description"), *TABLE.items()])
    classroom, reached, killed = Classroom(SCRIPTS, misses), threading.Event(), threading.Event()

    def answer(request):
        if "This is round 2" in request.text and not killed.is_set():
            reached.set()
            killed.wait()
        return classroom(request)

    with ModelServer(answer) as server:
        environment = {"PATH": os.environ["PATH"], "XDG_CACHE_HOME": str(home / "cache"), **server.environment}
        environment["PYTHONPATH"] = str(ROOT)
        arguments = ["draw", "descriptions.csv", "--out", "out", "--model", "artist", "--judge", "critic"]
        arguments += ["--concurrency", "1", "--jobs", "1"]
        with subprocess.Popen([sys.executable, "-m", "scidiagedit", *arguments], cwd=home, env=environment) as first:
            while not reached.wait(0.2) and first.poll() is None:
                pass
            first.kill()
        killed.set()
        before = len(server.requests)
        shutil.rmtree(home / "cache")
        done = scidiagedit(*arguments, cwd=home, env=environment, check=False)
        yield SimpleNamespace(out=home / "out", server=server, done=done, before=before, requests=list(server.requests))


@pytest.fixture
def again(batch, tmp_path):
    """Runs the same batch from Python, on a copy of its folder."""
    out = shutil.copytree(batch.out, tmp_path / "out")
    models = batch.server.model("artist"), batch.server.model("critic")
    sound = [each for each in DESCRIPTIONS if each.text != NO_QUIZ]

    def run(action=draw, descriptions=sound, **options):
        return action(descriptions, out, *models, **options)

    run.out = out
    return run


def requests_of(batch, kind, about=""):
    return [request for request in batch.requests if kind_of(request) == kind and about in request.text]


def test_no_bad_description_ends_the_batch(batch):
    summary = Summary.load(batch.out / "summary.json")
    assert [(each.id, each.ending, each.best_round) for each in summary.results] == [
        ("line", "accepted", 2),
        ("empty", "failed", None),
        ("no-quiz", "failed", None),
        ("bar", "stalled", 1),
        ("no-picture", "stalled", None),
    ]
    assert [(row.accepted, row.unsatisfied) for row in summary.rounds] == [(0, 7 / 15), (1 / 3, 6 / 15)]
    assert batch.done.returncode == 1
    assert "out/line/diagram.png: accepted, round 2 of 2" in batch.done.stdout
    assert "out/bar/diagram.png: NOT ACCEPTED (stalled)" in batch.done.stdout
    assert [line.split(": ")[1] for line in batch.done.stderr.splitlines() if line.startswith("error")] == [
        "empty", "no-quiz", "no-picture"
    ]  # fmt: skip


def test_a_killed_batch_goes_on_from_its_last_round_even_with_no_reply_cache(batch):
    assert [kind_of(request) for request in batch.requests[: batch.before]] == [
        "enrich", "quiz", "generate", "generate", "answer", "verify", "generate"
    ]  # fmt: skip
    assert batch.requests[batch.before].body == batch.requests[batch.before - 1].body


def test_a_compile_error_goes_back_to_the_generator(batch):
    assert r"\nosuchcommand" in requests_of(batch, "generate", LINE)[1].parts[-1]


def test_the_judge_is_given_the_measurements_and_its_reasoning_goes_to_the_generator(batch):
    assert "1 × rectangle 8.00 wide and 1.00 high" in requests_of(batch, "answer", "5,6.2,7")[0].text
    feedback = requests_of(batch, "generate", LINE)[-1].parts[-1]
    assert 'should be "as described". The reader saw: Scripted reasoning.' in feedback


def test_a_folder_of_release_0_1_is_drawn_in_again_and_keeps_its_rounds(batch, tmp_path):
    old, record = ROOT / "tests/draw/release-0.1", tmp_path / "line/0123456789/drawing.json"
    record.parent.mkdir(parents=True)
    shutil.copy(old / "drawing.json", record)
    shutil.copy(old / "summary.json", tmp_path)
    model = batch.server.model()
    assert draw([Description.of(BAR, "line")], tmp_path, model, model, rounds=1, jobs=1).results[0].best_round == 1
    assert record.read_bytes() == (old / "drawing.json").read_bytes()


def test_gold_answers_come_from_the_description_alone_and_never_reach_the_evaluator(batch):
    for request in requests_of(batch, "quiz"):
        assert request.body["model"] == "critic"
        assert not (request.images or "tikzpicture" in request.text or "BRIEF" in request.text)
    answered = requests_of(batch, "answer")
    assert len(answered) == 3
    for request in answered:
        assert len(request.images) == 1 and "tikzpicture" in request.text
        assert not any(hint in request.text for hint in ("as described", LINE, BAR, "BRIEF", "SECRET"))


def test_the_best_round_is_there_in_four_forms_and_its_tex_compiles_alone(batch, tmp_path):
    folder = batch.out / "line"
    assert (folder / "diagram.png").read_bytes() == next(folder.glob("*/round-2.png")).read_bytes()
    assert ">10</text>" in (folder / "diagram.svg").read_text()
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", shutil.copy(folder / "diagram.tex", tmp_path)]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for path in (folder / "diagram.pdf", tmp_path / "diagram.pdf"):
        with pymupdf.open(path) as document:
            assert len(document) == 1 and 310 < document[0].rect.width < 325 and document[0].rect.height < 30
            assert document[0].get_text().split() == [str(number) for number in range(11)]


def test_models_and_prompts_are_recorded_without_the_key(batch):
    setup = Summary.load(batch.out / "summary.json").setup
    assert (setup.generator.name, setup.judge.name, setup.judge.server) == ("artist", "critic", batch.server.url)
    assert {"enrich", "generate", "questions", "checklist", "verifier"} <= set(setup.prompts)
    key = batch.server.environment["OPENAI_API_KEY"].encode()
    assert not any(key in path.read_bytes() for path in batch.out.rglob("*") if path.is_file())


def test_a_finished_batch_asks_nothing_and_keeps_what_was_edited(batch, again):
    (again.out / "line/diagram.tex").write_text("mine")
    (again.out / "line/diagram.png").unlink()
    calls = batch.server.calls
    assert again().count("accepted") == 1
    assert batch.server.calls == calls
    assert (again.out / "line/diagram.tex").read_text() == "mine"
    assert (again.out / "line/diagram.png").exists()


def test_a_changed_description_starts_afresh_and_leaves_no_stale_diagram(again):
    again(descriptions=[Description.of(NO_PICTURE, "line")])
    assert not list((again.out / "line").glob("diagram.*"))
    assert len(list((again.out / "line").glob("*/round-*.png"))) == 2


def test_more_rounds_go_on_from_the_last(batch, again):
    new = [Description.of(NO_PICTURE, "new")]
    assert again(descriptions=new, rounds=1).results[0].ending == "out_of_rounds"
    seen = len(batch.server.requests)
    assert again(descriptions=new, rounds=2).results[0].ending == "stalled"
    assert {kind_of(request) for request in batch.server.requests[seen:]} == {"generate"}


def test_a_record_from_a_newer_release_fails_only_its_own_description(again):
    record = next((again.out / "bar").glob("*/drawing.json"))
    record.write_text(record.read_text().replace('"format_version": 2', '"format_version": 3'))
    results = {each.id: each for each in again().results}
    assert "format version 3" in results["bar"].problem
    assert results["line"].ending == "accepted"


def test_two_commands_cannot_share_a_folder(again):
    errors = []

    def second():
        with pytest.raises(UserError, match="another command") as raised:
            again()
        errors.append(raised)

    with locked(again.out):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join()
    assert errors


def fill_sheet(out, change=lambda row: row):
    """As a person would: the dot at 7.2 and the unequal bar fail their first question."""
    with (out / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["satisfied"] = "N" if (row["round"], row["question"]) == ("1", "1") else "Yes"
    with (out / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(map(change, rows))
    return out / "labels.csv"


def test_labels_give_agreement_for_image_code_and_both_and_the_sheet_is_kept(batch, again):
    sheet, seen = fill_sheet(again.out), len(batch.server.requests)
    filled = sheet.read_bytes()
    found = again(labels=sheet).agreement
    assert [(each.agreed, each.items) for each in found.by_evidence.values()] == [
        (13, 15),
        (10, 15),
        (13, 15),
        (15, 15),
    ]
    assert (found.both.kappa, found.measured.kappa) == (0, 1)
    asked = [request for request in batch.server.requests[seen:] if kind_of(request) == "answer"]
    shown = sorted((len(each.images), "tikzpicture" in each.text) for each in asked)
    assert shown == [(0, True)] * 3 + [(1, False)] * 3 + [(1, True)] * 3
    assert not any("Shapes and lines:" in each.text for each in asked)
    assert sheet.read_bytes() == filled


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"id": "clock"}, "nothing with the id 'clock'"),
        ({"round": "3"}, "no round '3'. Use one of 1, 2"),
        ({"question": "0"}, "no question '0'"),
        ({"question": "2"}, "another verdict"),
        ({"satisfied": "maybe"}, "not a verdict"),
        ({"satisfied": ""}, "has no verdicts"),
        ({"picture": "line/0123456789/round-1.png"}, "another picture"),
    ],
)
def test_a_wrong_label_is_named_before_anything_is_asked(batch, again, cells, cause):
    calls = batch.server.calls
    with pytest.raises(UserError, match=cause):
        again(descriptions=DESCRIPTIONS, labels=fill_sheet(again.out, lambda row: row | cells))
    assert batch.server.calls == calls


def test_a_dry_run_counts_only_what_is_left_and_asks_nothing(batch, again, tmp_path):
    calls = batch.server.calls
    found = again(forecast, DESCRIPTIONS, rounds=3)
    assert (found.to_draw, found.least.calls, found.most.calls) == (1, 5, 11)
    arguments = ("draw", "--examples", "--out", tmp_path / "new", "--model", "artist", "--price", "5/25", "--dry-run")
    printed = scidiagedit(*arguments, env=os.environ | batch.server.environment).stdout
    assert "To draw: 22 of 22" in printed and "110 calls" in printed and "$" in printed
    assert batch.server.calls == calls and not (tmp_path / "new").exists()


def test_the_budget_stops_the_batch(tmp_path):
    budget = Budget(0.003)
    with ModelServer(Classroom(SCRIPTS)) as server, pytest.raises(BudgetSpent):
        model = server.model(budget=budget, price=Price(1, 1))
        draw([LINE], tmp_path, model, model)
    assert 0 < budget.spent <= 0.003


def test_a_mistyped_file_name_is_not_drawn_as_a_description(tmp_path):
    with pytest.raises(UserError, match=r"there is no file week 1\.csv"):
        command.draw(tmp_path, "artist", "week 1.csv")


def test_without_tex_one_line_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with ModelServer() as server, pytest.raises(UserError, match=r"^[^\n]*texlive-latex-base texlive-pictures$"):
        draw([LINE], tmp_path / "out", server.model(), server.model())
    assert server.calls == 0


def test_the_report_shows_each_round_and_keeps_text_as_text(batch, page):  # noqa: F811
    page.goto((batch.out / "report.html").as_uri())
    page.locator("#line > details > summary").first.click()
    pictures = page.locator("#line .round img")
    assert pictures.count() == 2
    for each in pictures.all():
        each.scroll_into_view_if_needed()
        assert each.evaluate("image => image.decode().then(() => image.naturalWidth)") == 1200
    assert "something else" in page.locator("#line").inner_text()
    assert "1 × circle of radius 0.11" in page.locator("#line").text_content()
    assert page.locator("#rounds tbody tr").nth(1).inner_text().split()[:4] == ["2", "1", "33.3%", "40.0%"]
    assert BAR in page.locator("#bar").inner_text()
    assert page.locator("script").count() == 0 and not page.outside


def test_an_edited_diagram_is_set_aside_when_another_takes_its_place(again):
    (again.out / "line/diagram.tex").write_text("mine")
    again(descriptions=[Description.of(NO_PICTURE, "line")])
    assert [path.read_text() for path in (again.out / "line").glob("diagram.*")] == ["mine"]


@pytest.mark.parametrize("name", ["summary.json", "report.html", "line/diagram.tex"])
def test_files_that_draw_did_not_write_are_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"format_version": 1, "tasks": 3}')
    with ModelServer(Classroom(SCRIPTS)) as server, pytest.raises(UserError, match=name):
        draw([Description.of(LINE, "line")], tmp_path, server.model("artist"), server.model("critic"))
    assert "tasks" in (tmp_path / name).read_text()
    assert not server.requests
