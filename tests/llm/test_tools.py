import json
import threading

import pytest
from pydantic import BaseModel, Field

from scidiagedit.core.errors import StopRun
from scidiagedit.llm.budget import Budget
from scidiagedit.llm.failures import BadReply, OutOfTime
from scidiagedit.llm.messages import Message, ToolCall, ToolResult
from scidiagedit.llm.settings import Price
from scidiagedit.llm.tools import offer, read_arguments
from tests.support.model_server import ModelServer, calls, completion, error, events
from tests.support.plain_tasks import png


class Step(BaseModel):
    title: str | None = Field(None, description="A name.")


class Walk(BaseModel):
    """Go for
    a walk."""

    steps: list[Step]
    fast: bool = False


TOOLS = [offer("walk", Walk)]
START = [Message("user", ["Go."])]


def call(arguments):
    return ToolCall(id="1", name="walk", arguments=arguments, echo={})


def test_a_tool_is_offered_without_references_unions_or_defaults():
    step = {"type": "object", "properties": {"title": {"type": "string", "description": "A name."}}}
    properties = {"steps": {"type": "array", "items": step}, "fast": {"type": "boolean"}}
    parameters = {"type": "object", "required": ["steps"], "properties": properties}
    assert TOOLS[0]["function"] == {"name": "walk", "description": "Go for a walk.", "parameters": parameters}


def test_null_stands_for_an_argument_that_is_left_out():
    assert read_arguments(call('{"steps": [], "fast": null}'), Walk) == Walk(steps=[])


@pytest.mark.parametrize("arguments", ['{"steps": [', "[]", "{}", '{"steps": [{"title": "\\ud800"}]}'])
def test_bad_arguments_are_explained(arguments):
    with pytest.raises(ValueError, match="the arguments are not"):
        read_arguments(call(arguments), Walk)


def test_a_conversation_is_paid_for_once():
    with ModelServer(lambda request: "Done." if request.turns else calls(("walk", {"steps": []}))) as server:
        for model in (server.model(), server.model()):
            turn = model.converse(START, TOOLS)
            last = model.converse([*START, turn, ToolResult(turn.calls[0], "Walked.")], TOOLS)
            assert (turn.calls[0].name, last.text, last.calls) == ("walk", "Done.", ())
    assert (server.calls, model.usage.cached, server.requests[1].results) == (2, 2, ["Walked."])


def test_reasoning_goes_back_to_the_server_and_odd_calls_are_mended():
    signature = {"google": {"thought_signature": "abc"}}
    odd = [
        {"function": {"name": "walk", "arguments": {"steps": []}}, "extra_content": signature},
        {"id": "b", "function": {"name": "walk", "arguments": '{"steps": ['}},
    ]
    with ModelServer("Done.", first=[completion(None, tool_calls=odd, reasoning_content="Hm.")]) as server:
        turn = server.model().converse(START, TOOLS)
        server.model().converse([*START, turn, *(ToolResult(each, "No.") for each in turn.calls)], TOOLS)
    sent = server.requests[1].body["messages"][1]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]) == ("Hm.", signature)
    assert [json.loads(each["function"]["arguments"]) for each in sent["tool_calls"]] == [{"steps": []}, {}]


def test_a_turn_that_is_cut_off_or_empty_is_asked_for_again():
    cut = completion(None, "length", tool_calls=[{"id": "a", "function": {"name": "walk", "arguments": '{"st'}}])
    with ModelServer("Done.", first=[cut, completion("")]) as server:
        assert server.model().converse(START, TOOLS).text == "Done."


def test_a_late_reply_is_not_waited_for_or_retried_and_counts_against_the_budget():
    budget, asked, released = Budget(1), threading.Event(), threading.Event()

    def late(request):
        asked.set()
        released.wait(120)
        return "late"

    with ModelServer(late) as server:
        with pytest.raises(OutOfTime):
            server.model(budget=budget, price=Price(1, 1)).converse(START, TOOLS, seconds=0.5)
        assert asked.wait(120)
        released.set()
    assert server.calls == 1
    assert budget.spent > 0


def test_a_server_without_tool_calls_stops_the_run():
    with ModelServer(error(400, "tiny does not support tools")) as server, pytest.raises(StopRun, match="call tools"):
        server.model().converse(START, TOOLS)


def test_a_picture_is_generated_once():
    with ModelServer(png("red")) as server:
        assert {server.model().generate_image("A cat.", size=(1024, 1024)) for _ in range(2)} == {png("red")}
    [request] = server.requests
    assert (request.path, request.body["size"], request.text) == ("/v1/images/generations", "1024x1024", "A cat.")


def test_a_model_that_takes_tools_only_on_the_responses_api_is_asked_there():
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"},
        {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "walk", "arguments": "{}"},
    ]
    done = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]

    def reasoning_model(request):
        if request.path != "/v1/responses":
            return error(400, "Function tools need /v1/responses for this model.", param="reasoning_effort")
        usage = {"input_tokens": 7, "output_tokens": 3}
        response = {"error": None, "output": done if request.body["input"][1:] else output, "usage": usage}
        return events({"type": "response.created"}, {"type": "response.completed", "response": response}, done=False)

    start = [Message("user", ["Go.", png("red")])]
    with ModelServer(reasoning_model) as server:
        settings = {"parameters": {"reasoning_effort": "high"}, "price": Price(1, 1), "budget": Budget(1)}
        turn = server.model(**settings).converse(start, TOOLS)
        resumed = server.model(**settings)
        assert resumed.converse([*start, turn, ToolResult(turn.calls[0], "Walked.")], TOOLS).text == "Done."
    assert (server.calls, turn.calls[0].name, resumed.usage.input_tokens) == (3, "walk", 7)
    body = server.requests[-1].body
    assert body["input"][1:] == [*output, {"type": "function_call_output", "call_id": "call_1", "output": "Walked."}]
    assert [part["type"] for part in body["input"][0]["content"]] == ["input_text", "input_image"]
    assert (body["store"], body["reasoning"], body["tools"][0]["name"]) == (False, {"effort": "high"}, "walk")
    assert body.keys() == {"model", "input", "tools", "store", "include", "reasoning", "max_output_tokens", "stream"}


def test_a_reply_that_fills_the_users_cap_is_asked_for_more_briefly_and_the_cap_is_named():
    with (
        ModelServer(completion("and so on", "length", (10, 120))) as server,
        pytest.raises(BadReply, match="max_tokens"),
    ):
        server.model(parameters={"max_tokens": 120}).ask(["Go."])
    assert ["briefly" in request.text for request in server.requests] == [False, True, True]
