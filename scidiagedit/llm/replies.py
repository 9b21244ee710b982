"""From the JSON that a server sent to a `Reply`, whatever is missing from it or has the wrong type."""

import json
from typing import Any

from scidiagedit.core.errors import StopRun
from scidiagedit.core.phrases import storable
from scidiagedit.llm.failures import Transient
from scidiagedit.llm.messages import Reply, ToolCall, Turn

OUTPUT_ITEMS = "output_items"
"""Holds a turn as the Responses API gave it."""
# Servers that return a model's reasoning in one of these refuse the next turn of a tool loop without it.
ECHOED = ("extra_content", "reasoning_content", "reasoning_details", OUTPUT_ITEMS)
CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")


def read_chat(body: Any, seconds: float) -> Reply:
    message, finish = find(body, "choices", 0, "message"), find(body, "choices", 0, "finish_reason")
    if not isinstance(message, dict) or finish == "error":
        raise Transient("the reply held no message")
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(text for part in content if isinstance(text := find(part, "text"), str))
    return Reply(
        content=storable(content) if isinstance(content, str) else "",
        input_tokens=_tokens(body, "prompt_tokens"),
        output_tokens=_output_tokens(body),
        cache_read_tokens=_tokens(body, "prompt_tokens_details", "cached_tokens")
        or _tokens(body, "prompt_cache_hit_tokens"),
        cache_write_tokens=_tokens(body, "prompt_tokens_details", "cache_write_tokens")
        or _tokens(body, "cache_creation_input_tokens"),
        seconds=seconds,
        cut_off=str(finish).lower() in CUT_OFF,
        refused=bool(message.get("refusal")) or finish == "content_filter",
    )


def read_turn(body: Any, seconds: float, position: int) -> Reply:
    reply = read_chat(body, seconds)
    message = json.loads(storable(json.dumps(body["choices"][0]["message"], ensure_ascii=False)))
    listed = message.get("tool_calls")
    calls = tuple(
        # Some servers give no ids. Others take only nine letters or digits.
        _read_call(call, f"c{position:04}{number:04}")
        for number, call in enumerate(listed if isinstance(listed, list) else ())
        if isinstance(call, dict)
    )
    turn = Turn(text=reply.content.strip(), calls=calls, echo=_echo(message))
    return reply.model_copy(update={"content": turn.model_dump_json() if turn.text or calls else ""})


def _read_call(call: dict[str, Any], spare_id: str) -> ToolCall:
    arguments = find(call, "function", "arguments") or "{}"
    return ToolCall(
        id=str(call.get("id") or spare_id),
        name=str(find(call, "function", "name") or "unnamed"),
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments),
        echo=_echo(call),
    )


def _echo(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: fields[name] for name in ECHOED if fields.get(name) is not None}


def read_image(body: Any, seconds: float) -> Reply:
    content = find(body, "data", 0, "b64_json")
    if not content and find(body, "data", 0, "url"):
        raise StopRun("the server gave a link in place of the picture. Set it to return b64_json, or use another.")
    return Reply(
        content=storable(str(content or "")),
        input_tokens=_tokens(body, "input_tokens"),
        output_tokens=_tokens(body, "output_tokens"),
        cache_read_tokens=_tokens(body, "input_tokens_details", "cached_tokens"),
        seconds=seconds,
    )


def _output_tokens(body: Any) -> int:
    # Some servers bill reasoning but count it only in the total.
    shown, total, prompt = (_tokens(body, f"{name}_tokens") for name in ("completion", "total", "prompt"))
    return max(shown, total - prompt) if total and prompt else shown


def _tokens(body: Any, *path: str) -> int:
    count = find(body, "usage", *path)
    return count if isinstance(count, int) and count > 0 else 0


def find(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
