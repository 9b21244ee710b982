"""A turn of a tool loop on the Responses API, where OpenAI's reasoning models insist on having it.

Requests and replies are translated from and to the chat-completions form, the only one that the client knows.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scidiagedit.llm.replies import OUTPUT_ITEMS, find
from scidiagedit.llm.settings import CAP_FIELDS

_NESTED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}
_USAGE = {
    "prompt_tokens": "input_tokens",
    "completion_tokens": "output_tokens",
    "prompt_tokens_details": "input_tokens_details",
}
_FINISH = {"max_output_tokens": "length", "content_filter": "content_filter"}


def request(messages: Sequence[Mapping[str, Any]], fields: Mapping[str, Any]) -> dict[str, Any]:
    """The server is asked to store nothing, so it returns the model's reasoning, encrypted, for the next turn."""
    body: dict[str, Any] = {"store": False, "include": ["reasoning.encrypted_content"]}
    for name, value in fields.items():
        if name == "tools":
            body[name] = [{"type": "function", **tool["function"], "strict": False} for tool in value]
        elif name in _NESTED:
            body[_NESTED[name][0]] = {_NESTED[name][1]: value}
        else:
            body["max_output_tokens" if name in CAP_FIELDS else name] = value
    return body | {"input": [item for message in messages for item in _items(message)]}


def as_completion(body: Any) -> dict[str, Any]:
    if not isinstance(output := find(body, "output"), list):
        return {}
    parts = [part for item in output if find(item, "type") == "message" for part in find(item, "content") or ()]
    message = {
        "content": parts,
        "refusal": any(find(part, "refusal") for part in parts),
        "tool_calls": [{"id": i.get("call_id"), "function": i} for i in output if find(i, "type") == "function_call"],
        OUTPUT_ITEMS: output,
    }
    finish = _FINISH.get(str(find(body, "incomplete_details", "reason")), "stop")
    usage = {name: find(body, "usage", theirs) for name, theirs in _USAGE.items()}
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


def _items(message: Mapping[str, Any]) -> Iterator[Any]:
    if OUTPUT_ITEMS in message:
        yield from message[OUTPUT_ITEMS]
    elif message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
    else:
        if content := message["content"]:
            yield {"role": message["role"], "content": content if isinstance(content, str) else [*map(_part, content)]}
        for call in message.get("tool_calls", ()):
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _part(part: Mapping[str, Any]) -> dict[str, str]:
    if "text" in part:
        return {"type": "input_text", "text": part["text"]}
    return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
