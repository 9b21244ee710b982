import io
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from PIL import Image
from pydantic import BaseModel

from scidiagedit.core.errors import StopRun
from scidiagedit.core.files import cache_folder
from scidiagedit.llm.budget import Budget
from scidiagedit.llm.failures import BadReply, Rejected, Unavailable
from scidiagedit.llm.messages import Message
from scidiagedit.llm.server import _within
from scidiagedit.llm.settings import Price
from tests.support.model_server import FAULTS, ModelServer, Raw, completion, delta, error, events


class Count(BaseModel):
    boxes: int


def png(colour="red"):
    Image.new("RGB", (64, 48), colour).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def test_no_sampling_field_or_cap_is_sent_by_default():
    with ModelServer(" Yes.") as server:
        assert server.model().ask(["Is it red?", png()]) == "Yes."
    assert set(server.requests[0].body) == {"model", "messages", "stream", "stream_options"}
    assert server.requests[0].parts == ["Is it red?", png()]


@pytest.mark.parametrize(
    "fault", ["429", "500", "cut-off", "html", "truncated", "error-in-200", "dropped", "refusal", "empty"]
)
def test_a_passing_fault_is_never_the_answer(fault):
    with ModelServer("right", first=[FAULTS[fault]] * 2) as server:
        assert server.model().ask(["?"]) == "right"
        assert server.model().ask(["?"]) == "right"
    assert server.calls == 3


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (FAULTS["500"], Unavailable),
        (Raw(200, {"choices": []}), Unavailable),
        (error(413, "Request too large on tokens per minute (TPM): Limit 6000", "rate_limit_exceeded"), Unavailable),
        (error(429, "Quota exceeded per minute; check your plan and billing details."), Unavailable),
        (FAULTS["refusal"], BadReply),
        (FAULTS["cut-off"], Unavailable),
        (completion("Partly", finish="content_filter"), BadReply),
        (error(400, "This model's maximum context length is 8192 tokens"), Rejected),
        (error(403, "Your input was flagged by moderation"), Rejected),
    ],
)
def test_a_lasting_fault_fails_one_call_and_is_not_cached(reply, failure):
    with ModelServer(reply) as server:
        model = server.model()
        with pytest.raises(failure):
            model.ask(["?"])
        server.answer = "right"
        assert model.ask(["?"]) == "right"


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (FAULTS["bad-key"], "refused the key"),
        (Raw(400, [{"error": {"code": 400, "message": "API key not valid."}}]), "refused the key"),
        (FAULTS["no-credit"], "no credit"),
        (error(400, "Your credit balance is too low"), "no credit"),
        (Raw(200, {"error": {"code": 402, "message": "Pay up"}}), "no credit"),
        *(
            (error(429, "Sorry.", code), "no credit")
            for code in (
                "credit_balance_exhausted",
                "organization_spend_limit_exceeded",
                "project_spend_limit_exceeded",
                "organization_usage_limit_exceeded",
            )
        ),
        (Raw(429, {"error": {"message": "Sorry.", "code": None, "type": "insufficient_quota"}}), "no credit"),
        (error(400, "You have reached your specified workspace API usage limits."), "no credit"),
        (events(delta(content="So"), {"error": {"message": "Sorry.", "code": 402}}), "no credit"),
        (FAULTS["no-model"], "was not found"),
        (error(400, "scripted is not a valid model ID"), "was not found"),
        (error(400, "image_url is only supported by certain models"), "vision model"),
        (error(400, "Only the default is supported", "unsupported_value", "temperature"), "option temperature"),
        (error(403, "Region not supported"), "forbidden"),
    ],
)
def test_a_hopeless_error_stops_every_caller_after_one_request(reply, advice):
    with ModelServer(reply) as server:
        model = server.model(parameters={"temperature": 0})
        for question in "ab":
            with pytest.raises(StopRun, match=advice):
                model.ask_json([question], Count)
    assert server.calls == 1


def test_an_address_that_only_serves_web_pages_stops_the_run():
    with ModelServer(FAULTS["html"]) as server, pytest.raises(StopRun, match="Check the address"):
        server.model().ask(["?"])


def test_a_server_that_stays_down_stops_the_run():
    with ModelServer(FAULTS["500"]) as server:
        model = server.model()
        for _ in range(9):
            with pytest.raises(Unavailable):
                model.ask(["?"])
        with pytest.raises(StopRun):
            model.ask(["?"])


@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [
        (lambda: {"Retry-After": "7"}, 7, 7),
        (lambda: {"Retry-After": "7", "Retry-After-Ms": "6500"}, 6.5, 6.5),
        (lambda: {"Retry-After": formatdate(time.time() + 60, usegmt=True)}, 30, 60),
        (lambda: {"Retry-After": "86400"}, 120, 120),
        (lambda: {"Retry-After": "0"}, 0.75, 1.25),
        (lambda: {"Retry-After": "soon"}, 0.75, 1.25),
    ],
)
def test_a_throttled_call_waits_as_long_as_it_is_told_but_always_waits(headers, least, most, monkeypatch):
    pauses = []
    with ModelServer(first=[Raw(429, "Slow down", headers())]) as server:
        model = server.model()
        monkeypatch.setattr(model._caller._server._stopped, "wait", pauses.append)
        assert model.ask(["?"]) == "ok"
    assert least <= pauses[-1] <= most


def test_a_link_in_place_of_a_picture_is_not_blamed_on_the_model():
    with ModelServer(Raw(200, {"data": [{"url": "picture.png"}]})) as server, pytest.raises(StopRun, match="b64_json"):
        server.model().edit_image(png(), "Edit it", size=(1024, 1024))


def test_a_reply_that_is_too_slow_is_asked_for_again(monkeypatch):
    asked, released = threading.Event(), threading.Event()

    def late(request):
        asked.set()
        released.wait(120)
        return "late"

    def first_try(seconds, send):
        """Only this one is short of time, and the next starts once the server holds it."""
        monkeypatch.setattr("scidiagedit.llm.server._within", lambda _, send: _within(120, send))
        try:
            return _within(seconds, send)
        finally:
            assert asked.wait(120)

    monkeypatch.setattr("scidiagedit.llm.server._within", first_try)
    with ModelServer("right", first=[late]) as server:
        assert server.model(timeout=0.5).ask(["?"]) == "right"
        released.set()


def test_an_invalid_reply_is_shown_to_the_model_with_the_reason():
    with ModelServer({"boxes": 3}, first=[{"boxes": "many"}]) as server:
        assert server.model().ask_json(["Count."], Count) == Count(boxes=3)
    assert "many" in server.requests[1].text
    assert "boxes: Input should be a valid integer" in server.requests[1].text


def test_a_refused_schema_is_dropped_for_good():
    def answer(request):
        return error(400, "Unknown field") if "response_format" in request.body else '```json\n{"boxes": 3}\n```'

    with ModelServer(answer) as server:
        model = server.model()
        assert [model.ask_json([question], Count).boxes for question in "ab"] == [3, 3]
    assert ["response_format" in request.body for request in server.requests] == [True, True, False, False]


def test_no_answer_is_shared_between_models_endpoints_settings_or_questions():
    with ModelServer() as server, ModelServer() as other:
        for _ in range(2):
            server.model().ask(["?", png()])
            server.model().ask(["?", png("blue")])
            server.model().ask(["?", png()], system="Be brief.")
            server.model().ask(["?", png()], history=[Message("assistant", ["Be brief."])])
            server.model("another").ask(["?", png()])
            server.model(parameters={"temperature": 0}).ask(["?", png()])
            other.model().ask(["?", png()])
    assert (server.calls, other.calls) == (6, 1)


def test_one_question_from_many_threads_is_paid_for_once():
    with ModelServer(latency=0.05) as server, ThreadPoolExecutor(8) as threads:
        assert set(threads.map(server.model().ask, [["?"]] * 8)) == {"ok"}
    assert server.calls == 1


def test_a_damaged_cache_entry_is_asked_again_and_no_cache_always_asks():
    with ModelServer() as server:
        server.model().ask(["?"])
        next(cache_folder("replies").rglob("*.json")).write_text("{")
        assert server.model().ask(["?"]) == server.model(cache=False).ask(["?"]) == "ok"
    assert server.calls == 3


def test_no_finished_call_is_repeated_after_a_kill():
    script = """
from scidiagedit.llm.model import Model, ModelSettings
model = Model(ModelSettings.for_role("judge", "scripted"))
for question in "abcd":
    model.ask([question])
"""

    def kill(request):
        child.send_signal(signal.SIGKILL)
        return Raw(None)

    with ModelServer(first=["ok", "ok", kill]) as server:
        child = subprocess.Popen([sys.executable, "-c", script], env=os.environ | server.environment)
        assert child.wait() == -signal.SIGKILL
        for question in "abcd":
            server.model().ask([question])
    assert [request.text for request in server.requests] == list("abccd")


def test_usage_counts_wasted_replies_and_is_the_same_from_the_cache():
    with ModelServer(first=[FAULTS["empty"]]) as server:
        model = server.model(price=Price(10, 100))
        fresh, again = model.metered(), model.metered()
        fresh.ask(["?"])
        again.ask(["?"])
    assert (fresh.usage.calls, fresh.usage.cached, again.usage.calls, again.usage.cached) == (2, 0, 0, 1)
    assert fresh.usage.cost == again.usage.cost == pytest.approx(0.04)
    assert model.usage.input_tokens == 4000


@pytest.mark.parametrize(
    ("price", "cost", "against_limit"),
    [("10/100", 0.0142, 0.0205), ("10/100/5", 0.017, 0.017), ("$10 / $100 / 0 / 10", 0.013, 0.013)],
)
def test_cached_tokens_are_priced_as_cached_and_a_limit_counts_only_on_a_stated_discount(price, cost, against_limit):
    reply, budget = completion("ok"), Budget(10)
    reply.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 700, "cache_write_tokens": 200}
    with ModelServer(reply) as server:
        for model in (server.model(price=Price.read(price, "--price"), budget=budget) for _ in range(2)):
            model.ask(["?"])
            assert (model.usage.cost, model.usage.cache_read_tokens) == (pytest.approx(cost), 700)
    assert budget.spent == pytest.approx(against_limit)


def test_tokens_are_estimated_if_the_server_counts_none_and_an_unknown_price_is_not_zero():
    with ModelServer(completion([{"type": "text", "text": "x" * 300}], usage=None)) as server:
        model = server.model()
        model.ask(["y" * 30])
    assert (model.usage.input_tokens, model.usage.output_tokens, model.usage.cost) == (10, 100, None)


def test_an_image_edit_is_sent_as_a_png_file_and_cached_once_it_is_a_picture():
    with ModelServer(png("blue"), first=[Raw(200, {"data": None}), b"not a picture"]) as server:
        model = server.model(parameters={"quality": "low"})
        assert [model.edit_image(png(), "Make it blue.", size=(1024, 1024)) for _ in range(2)] == [png("blue")] * 2
    assert server.calls == 3
    assert server.requests[0].path == "/v1/images/edits"
    assert server.requests[0].body == {
        "model": "scripted", "prompt": "Make it blue.", "image": png(), "size": "1024x1024", "quality": "low",
    }  # fmt: skip
