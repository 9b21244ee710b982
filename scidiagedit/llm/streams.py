"""From a stream of server-sent events to the body that the server would have sent whole.

The SDK's own accumulator raises on a cut-off, and on tool calls that are numbered otherwise than OpenAI's.
"""

import json
import re
from typing import Any

from scidiagedit.llm.failures import Lost
from scidiagedit.llm.messages import is_json_object
from scidiagedit.llm.replies import find

_FIRST_LINE = re.compile(r"\s*(?:data|event|id|retry|):")
_DATA = re.compile(r"^data:[ \t]*(\S.*?)\r?$", re.MULTILINE)
# These come in pieces. Any other field comes whole, and may be repeated.
_TEXTS = ("content", "refusal", "reasoning", "reasoning_content", "arguments", "text", "summary")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def is_stream(text: str) -> bool:
    return bool(_FIRST_LINE.match(text))


def has_ended(received: bytearray) -> bool:
    """Some servers leave the connection open."""
    return received[-20:].rstrip().endswith((b"\ndata: [DONE]", b"\ndata:[DONE]"))


def assemble(text: str) -> Any:
    """Raises `Lost` if the stream stops before its end."""
    message: dict[str, Any] = {}
    finish = usage = None
    for data in _DATA.findall(text):
        if data.startswith("[DONE]"):
            break
        try:
            event = json.loads(data)
        except (ValueError, RecursionError):
            raise Lost("the reply was incomplete") from None
        if find(event, "type") in _LAST_EVENTS:
            return find(event, "response")
        if error := find(event, "error") or find(event, "choices", 0, "error"):
            return {"error": error}
        if find(event, "type") == "error":
            return {"error": event}
        _merge(message, find(event, "choices", 0, "delta"))
        finish = find(event, "choices", 0, "finish_reason") or finish
        usage = find(event, "usage") or usage
    else:
        if not finish:
            raise Lost("the reply was incomplete")
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


def _merge(whole: dict[str, Any], piece: Any) -> None:
    for name, value in piece.items() if isinstance(piece, dict) else ():
        known = whole.get(name)
        if name == "content" and isinstance(value, list):
            value = "".join(text for part in value if isinstance(text := find(part, "text"), str))
        if name in _TEXTS and isinstance(known, str) and isinstance(value, str):
            whole[name] = known + value
        elif isinstance(known, dict) and isinstance(value, dict):
            _merge(known, value)
        elif name in ("tool_calls", "reasoning_details") and isinstance(value, list):
            items = whole[name] = known if isinstance(known, list) else []
            for item in value:
                _merge(_continued(items, item), item)
        elif value or known is None:
            whole[name] = value


def _continued(items: list[dict[str, Any]], piece: Any) -> dict[str, Any]:
    """The item that `piece` adds to, which may be a new one. Some servers give every item the same index, or none."""
    last = next((item for item in reversed(items) if find(piece, "index") in (None, item.get("index"))), None)
    if last is None or _starts_another(piece, last):
        items.append(last := {})
    return last


def _starts_another(piece: Any, last: dict[str, Any]) -> bool:
    differ = any(last.get(name) and find(piece, name) not in (None, "", last[name]) for name in ("id", "type"))
    if "function" not in last:
        return differ
    if not find(piece, "function", "name"):
        return False
    arguments = (str(find(call, "function", "arguments")) for call in (last, piece))
    return differ or all(map(is_json_object, arguments))
