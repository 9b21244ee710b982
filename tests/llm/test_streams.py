import json
import threading

import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.llm.failures import OutOfTime, Unavailable
from scidiagedit.llm.messages import Message
from tests.support.model_server import ModelServer, Raw, completion, delta, error, events

START = [Message("user", ["Go."])]
USAGE = {"choices": [], "usage": {"prompt_tokens": 5, "completion_tokens": 2}}


@pytest.mark.parametrize("start", [b"X-Slow: ", b"\r\n", b"Content-Type: text/event-stream\r\n\r\n: "])
def test_a_trickle_of_headers_or_body_is_given_up_at_the_deadline(start):
    over = threading.Event()

    def trickle():
        yield start
        while not over.wait(0.01):
            yield b" "

    with ModelServer(lambda request: Raw(200, trickle())) as server:
        with pytest.raises(Unavailable, match="no whole reply"):
            server.model(timeout=0.3).ask(["?"])
        with pytest.raises(OutOfTime):
            server.model().converse(START, [], seconds=0.3)
        over.set()
    assert server.calls <= 3


def test_the_deadline_comes_from_the_environment(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("SCIDIAGEDIT_MODEL_TIMEOUT", "1800")
        assert server.model().settings.timeout == 1800
        monkeypatch.setenv("SCIDIAGEDIT_MODEL_TIMEOUT", "soon")
        with pytest.raises(UserError, match="number of seconds"):
            server.model()


def test_a_server_may_answer_whole_though_a_stream_was_asked_for():
    with ModelServer(streams=False) as server:
        assert server.model().ask(["?"]) == "ok"
    assert server.calls == 1


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Your organization must be verified for that.", "unsupported_value", "stream"),
        Raw(422, {"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]}),
        error(500, "Cannot use tools with stream"),
        error(400, "Tools are not supported in streaming mode"),
        error(400, "Bad request"),
    ],
)
def test_a_server_that_refuses_streams_is_asked_for_one_only_once(refusal):
    with ModelServer(lambda request: refusal if request.body.get("stream") else "ok") as server:
        model = server.model()
        assert [model.ask([question]) for question in "ab"] == ["ok", "ok"]
    assert server.calls == 3


@pytest.mark.parametrize(
    "broken",
    [
        events(delta(content="wro"), done=False),
        events(delta(content="wro")),
        events(delta(content="wro"), {"error": {"message": "The upstream went away"}}),
        events(delta(content="wro"), delta("error"), USAGE),
        Raw(200, 'data: {"choices": [{"delta": {"content": "wro'),
        Raw(200, ": still working\n\n"),
        lambda request: Raw(200, iter([b"Transfer-Encoding: chunked\r\n\r\n50\r\ndata: {"])),
    ],
)
def test_part_of_a_stream_is_never_the_answer(broken):
    with ModelServer("right", first=[broken]) as server:
        assert server.model().ask(["?"]) == "right"


def test_comments_line_ends_and_unicode_separators_do_not_change_the_text():
    chunks = [delta(content="a\u2028data: b"), delta(content=None), delta("stop", content="é"), USAGE]
    body = ": waiting\r\n\r\n" + "".join(f"data:{json.dumps(each, ensure_ascii=False)}\r\n\r\n" for each in chunks)
    with ModelServer(Raw(200, body)) as server:
        model = server.model()
        assert (model.ask(["?"]), model.usage.input_tokens) == ("a\u2028data: bé", 5)


def test_a_server_that_counts_no_tokens_in_streams_is_then_asked_for_whole_replies():
    with ModelServer(first=[completion("ok", usage=None)]) as server:
        model = server.model()
        assert [model.ask([question]) for question in "ab"] == ["ok", "ok"]
    assert ["stream" in request.body for request in server.requests] == [True, False]


def piece(name, arguments, **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("a", '{"x"', index=0, id="1"), piece("b", "{}", index=1, id="2"), piece(None, ": 1}", index=0)],
        [piece("a", '{"x": 1}', index=0, id="1"), piece("b", "", index=0, id="2"), piece("", "{}", index=0, id="")],
        [piece("a", '{"x": 1}', id=""), piece("b", "{}", id="")],
        [piece("a", '{"x"', index=0, id="1"), piece("a", ": 1}", index=0, id="1"), piece("b", "{}", index=1)],
    ],
)
def test_tool_calls_are_put_together_however_they_are_numbered(pieces):
    with ModelServer(events(*pieces, delta("tool_calls"), USAGE)) as server:
        turn = server.model().converse(START, [])
    assert [(call.name, call.arguments) for call in turn.calls] == [("a", '{"x": 1}'), ("b", "{}")]


def test_streamed_reasoning_is_kept_whole_with_its_signature():
    kind = {"type": "reasoning.text", "index": 0}
    thoughts = [delta(reasoning_details=[kind | part]) for part in ({"text": "H"}, {"text": "m"}, {"signature": "s"})]
    with ModelServer(events(*thoughts, delta("stop", content="Done."), USAGE)) as server:
        turn = server.model().converse(START, [])
    assert turn.echo == {"reasoning_details": [kind | {"text": "Hm", "signature": "s"}]}
