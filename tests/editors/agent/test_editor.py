import time
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.core.pictures import decode, png_bytes
from scidiagedit.editors.agent import editor
from scidiagedit.editors.agent.skill import STARTING_SKILL
from scidiagedit.editors.output import read_output
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.llm.budget import Budget, BudgetSpent
from scidiagedit.llm.failures import Unavailable
from scidiagedit.llm.settings import Price
from tests.support.agents import edits, in_turn, needs_bubblewrap, renames, request_of, write_skill
from tests.support.diagrams import diagram
from tests.support.in_process import InProcess
from tests.support.model_server import FAULTS, ModelServer, calls, completion, error

LOOK = calls(("read-file", {"path": "instruction.txt"}))
DRAW = edits({"id": "svg", "append": '<circle r="9"/>'})


def opened(server, *, timeout=None, budget=None, price=None, **options):
    settings = EditorSettings.of("agent", options=options, timeout=timeout)
    return editor.open_agent(settings, server.model(budget=budget, price=price), InProcess())


def attempt(*replies, **settings):
    with ModelServer(in_turn(*replies)) as server, opened(server, **settings) as agent:
        return agent.edit(request_of()), server


def test_the_agent_reads_edits_looks_and_leaves_a_whole_trace():
    reading = calls(("read-file", {"path": "workflows/labels.md"}), text="First the workflow.")
    done, server = attempt(reading, *renames(), calls(("render-svg", {}), ("layout-lint", {})), "Renamed it.")
    first, last = server.requests[0], server.requests[-1]
    workflow = (STARTING_SKILL / "workflows" / "labels.md").read_text()
    assert (STARTING_SKILL / "SKILL.md").read_text() in first.body["messages"][0]["content"]
    assert workflow not in first.text
    assert workflow in last.results
    assert b">Backbone</text>" in done.outcome
    assert last.images[1:] == list(done.pictures)
    assert decode(done.pictures[0]).size == (1200, 600)
    for part in (
        "Rename Encoder",
        "First the workflow.",
        "## Mathematics",
        "[picture 1]",
        "faults: none",
        "Renamed it.",
    ):
        assert part in done.trace


def test_doing_a_task_again_asks_nothing():
    with ModelServer(in_turn(*renames(), calls(("render-svg", {})), "Done.")) as server:
        first, second = (opened(server).edit(request_of()) for _ in range(2))
    assert (first.outcome, first.trace, server.calls) == (second.outcome, second.trace, 4)


def test_bad_calls_are_explained_and_the_work_goes_on():
    bad = calls(("shell", {}), ("read-file", '{"path": '), ("read-file", {"file": "a"}), ("read_file", {"path": "."}))
    done, server = attempt(bad, DRAW, "Done.")
    unknown, broken, misnamed, misspelt = server.requests[1].results
    assert ("no tool shell" in unknown, "not valid JSON" in broken, "path: Field required" in misnamed) == (True,) * 3
    assert "output.svg" in misspelt
    assert b"<circle" in done.outcome


@needs_bubblewrap
def test_python_can_make_the_edit():
    code = "text = open('input.svg').read()\nopen('output.svg', 'w').write(text.replace('Encoder', 'Backbone'))"
    done, _ = attempt(calls(("run-python", {"code": code})), "Done.")
    assert b"Backbone" in done.outcome
    assert "\n  | text = open" in done.trace


def test_without_bubblewrap_no_code_runs_and_the_other_tools_work(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(editor, "can_confine", lambda: False)
    monkeypatch.setattr(editor, "_can_run_code", editor._can_run_code.__wrapped__)
    done, server = attempt(calls(("run-python", {"code": f"open({str(tmp_path / 'ran')!r}, 'w')"})), DRAW, "Done.")
    assert "run-python" not in server.requests[0].tools
    assert "no tool run-python" in server.requests[1].results[0]
    assert not (tmp_path / "ran").exists()
    assert b"<circle" in done.outcome
    assert "bubblewrap" in caplog.text


def test_a_model_that_cannot_see_is_sent_no_picture():
    _, server = attempt(calls(("render-svg", {})), DRAW, "Done.", pictures=False)
    assert not server.requests[-1].images


def test_an_icon_is_drawn_only_if_an_image_model_is_named(monkeypatch):
    drawn = Image.new("RGB", (1024, 1024), "white")
    ImageDraw.Draw(drawn).ellipse((200, 300, 800, 600), outline="blue", width=40)
    place = edits({"id": "svg", "append": '<image href="icon-ring.png" width="40" height="20"/>'})
    with ModelServer(png_bytes(drawn)) as images:
        monkeypatch.setenv("SCIDIAGEDIT_ICON_BASE_URL", images.url)
        replies = calls(("gen-icon", {"description": "a ring", "name": "ring"})), place, "Done."
        done, _ = attempt(*replies, price=Price(1, 0), icon_model="painter", icon_price="0/100")
        assert "gen-icon" not in attempt(*replies)[1].requests[0].tools
    [icon] = map(decode, read_output(done.outcome, diagram()).panels.values())
    assert (icon.size, icon.getpixel((0, 0))[3], icon.getpixel((128, 64))) == ((256, 128), 0, (255, 255, 255, 255))
    assert images.calls == 1
    assert (done.icon_cost, done.cost) == pytest.approx((0.01, 0.013))


def test_a_model_that_only_talks_is_reminded_and_then_fails():
    done, server = attempt("<svg/>")
    assert (done.outcome.category, server.calls) == ("no_output", 3)


def test_a_broken_output_goes_back_to_the_model():
    write = lambda content: calls(("write-file", {"path": "output.svg", "content": content}))  # noqa: E731
    done, server = attempt(write("<svg"), "Done.", write(diagram(note=None).svg), "Mended.")
    assert "not well-formed" in server.requests[2].parts[-1]
    assert b"frozen" not in done.outcome


def test_at_the_limit_of_steps_the_work_so_far_is_the_output():
    done, server = attempt(DRAW, LOOK, steps=5)
    assert (server.calls, b"<circle" in done.outcome) == (5, True)
    assert "3 replies left" in server.requests[2].parts[-1]
    assert "limit of 5 steps" in done.trace
    assert attempt(LOOK, steps=2)[0].outcome.category == "cut_off"


@pytest.mark.parametrize("before", [(), (DRAW,)])
def test_a_server_that_goes_silent_is_no_failure_of_the_agent(before):
    with pytest.raises(Unavailable, match="gave no reply"):
        attempt(*before, lambda request: time.sleep(15) or DRAW, timeout=5 if before else 0.5)


def test_a_model_that_is_slow_throughout_is_left_at_the_time_limit():
    done, server = attempt(lambda request: time.sleep(1) or LOOK, timeout=4)
    assert (done.outcome.category, done.seconds) == ("timed_out", 4) and server.calls > 1


@needs_bubblewrap
def test_code_gets_only_the_time_that_is_left():
    done, server = attempt(calls(("run-python", {"code": "import time\ntime.sleep(50)"})), DRAW, timeout=4)
    assert (done.outcome.category, server.calls) == ("timed_out", 1)


def test_a_task_stops_at_its_own_limit_on_cost():
    done, server = attempt(LOOK, price=Price(0, 1000), task_cost=0.25)
    assert (done.outcome.category, server.calls) == ("cut_off", 3)
    assert b"<circle" in attempt(DRAW, price=Price(0, 1000), task_cost=0.05)[0].outcome


def test_the_runs_budget_stops_the_run_and_is_no_failure_of_the_agent():
    budget = Budget(0.5)
    with pytest.raises(BudgetSpent):
        attempt(LOOK, price=Price(0, 1000), budget=budget)
    assert 0 < budget.spent <= 0.5


def test_a_full_context_keeps_the_work_but_a_failing_server_is_no_score():
    assert b"<circle" in attempt(DRAW, error(400, "maximum context length exceeded"))[0].outcome
    assert attempt(completion(None, refusal="No."))[0].outcome.category == "refused"
    with pytest.raises(Unavailable):
        attempt(DRAW, FAULTS["500"])


def test_closing_the_editor_ends_a_task_that_is_under_way():
    with ModelServer(lambda request: agent.close() or LOOK) as server, pytest.raises(StopRun):
        (agent := opened(server)).edit(request_of())
    assert server.calls == 1


def test_its_identity_follows_the_skills_text_and_the_limits_but_not_the_skills_place(tmp_path):
    one, same, other = (str(write_skill(tmp_path / name, name[0])) for name in ("a1", "a2", "b"))
    with ModelServer() as server:
        assert opened(server, skill=one).identity == opened(server, skill=same).identity
        variants = [{}, {"skill": one}, {"skill": other}, {"skill": "None"}, {"steps": 9}, {"timeout": 9}]
        assert len({str(opened(server, **each).identity) for each in variants}) == len(variants)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"step": 3}, "Did you mean steps"),
        ({"steps": 0}, "steps: Input should be greater"),
        ({"skill": "nowhere"}, "is not a skill"),
        ({"task_cost": 1}, "needs the price"),
        ({"icon_model": "m", "price": Price(1, 1), "budget": Budget(1)}, "icon_price"),
    ],
)
def test_a_bad_option_is_refused_before_any_call(options, problem):
    with ModelServer() as server, pytest.raises(UserError, match=problem):
        opened(server, **options)


def test_the_trace_has_the_instruction_and_no_bytes_when_a_picture_is_supplied():
    request = request_of()
    figure = replace(request.figure, panels={"picture-1.png": png_bytes(Image.new("RGB", (9, 9), "red"))})
    request = replace(request, figure=figure, supplied=("picture-1.png",))
    with ModelServer(in_turn(DRAW, "Done.")) as server, opened(server) as agent:
        trace = agent.edit(request).trace
    assert request.instruction in trace
    assert "PNG" not in trace
