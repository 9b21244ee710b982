"""What goes to a model and comes back, and about how many tokens it is."""

import io
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from PIL import Image
from pydantic import JsonValue

from scidiagedit.core.files import Record
from scidiagedit.core.pages import data_uri
from scidiagedit.llm.usage import Tokens

Part = str | bytes
"""Text, or the bytes of a PNG."""

# Prose has about four characters a token and SVG under three.
CHARACTERS_PER_TOKEN = 3
# Recent models count a picture in squares of this side, at about 1.2 tokens each. None is known to count 4.
PATCH = 32
TOKENS_PER_PATCH = 1.2
MOST_TOKENS_PER_PATCH = 4
# Roles, separators and the server's own preamble.
MOST_OVERHEAD_TOKENS = 500


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    parts: Sequence[Part]

    def wire(self) -> dict[str, Any]:
        """The chat-completions form. Text alone goes as a string, which every server takes."""
        texts = [part for part in self.parts if isinstance(part, str)]
        if len(texts) == len(self.parts):
            return {"role": self.role, "content": "\n\n".join(texts)}
        return {"role": self.role, "content": [_wire_part(part) for part in self.parts]}


class ToolCall(Record):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    echo: dict[str, JsonValue]
    """Fields that the server wants back, such as a signature of the model's reasoning."""

    def wire(self) -> dict[str, Any]:
        # Servers that parse the history refuse all of it if one call's arguments are broken.
        function = {"name": self.name, "arguments": self.arguments if is_json_object(self.arguments) else "{}"}
        return {"id": self.id, "type": "function", "function": function, **self.echo}


class Turn(Record):
    """What a model that has tools said, and the calls that it asks for."""

    text: str
    calls: tuple[ToolCall, ...]
    echo: dict[str, JsonValue]

    @property
    def parts(self) -> Sequence[Part]:
        return [self.model_dump_json()]

    def wire(self) -> dict[str, Any]:
        calls = {"tool_calls": [call.wire() for call in self.calls]} if self.calls else {}
        return {"role": "assistant", "content": self.text or None, **calls, **self.echo}


@dataclass(frozen=True)
class ToolResult:
    """It holds only text. A picture has to follow in a user's message."""

    call: ToolCall
    text: str

    @property
    def parts(self) -> Sequence[Part]:
        return [self.text]

    def wire(self) -> dict[str, Any]:
        return {"role": "tool", "tool_call_id": self.call.id, "content": self.text}


Entry = Message | Turn | ToolResult
"""Of a conversation."""


class Reply(Tokens):
    """A count of tokens is 0 if the server gave none."""

    content: str
    """Text, a picture in base64, or a `Turn` as JSON."""
    seconds: float
    cut_off: bool = False
    refused: bool = False


def is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def likely_tokens(parts: Iterable[Part]) -> int:
    return math.ceil(
        sum(len(p) / CHARACTERS_PER_TOKEN if isinstance(p, str) else _patches(p) * TOKENS_PER_PATCH for p in parts)
    )


def most_tokens(parts: Iterable[Part]) -> int:
    """An upper bound: a token of text is at least one byte."""
    sizes = (len(p.encode()) if isinstance(p, str) else _patches(p) * MOST_TOKENS_PER_PATCH for p in parts)
    return MOST_OVERHEAD_TOKENS + sum(sizes)


def _patches(png: bytes) -> int:
    width, height = Image.open(io.BytesIO(png)).size
    return math.ceil(width / PATCH) * math.ceil(height / PATCH)


def _wire_part(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": data_uri(part)}}
