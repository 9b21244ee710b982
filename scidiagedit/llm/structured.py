"""JSON from a model: the schema that is asked for, and finding the object in a reply that ignored it."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from scidiagedit.core.files import first_problem

Shape = TypeVar("Shape", bound=BaseModel)

INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))
OBJECT_START = re.compile(r'\{\s*"')
# Each false start costs a pass over the reply, and no honest reply has this many.
MOST_FALSE_STARTS = 200


def strict_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The `response_format` for `shape`, in the strict form: every field required, and no others."""
    schema = _strict(shape.model_json_schema())
    return {"type": "json_schema", "json_schema": {"name": shape.__name__, "strict": True, "schema": schema}}


def final_text(reply: str) -> str:
    """The reply without invisible characters, or the thinking that some servers leave in front of it."""
    return reply.translate(INVISIBLE).rpartition("</think>")[2].strip()


def json_objects(reply: str) -> list[dict[str, Any]]:
    """The outermost JSON objects in a reply, whatever fences or prose surround them."""
    text, found, position, false_starts = final_text(reply), [], 0, 0
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_conflicts)
    while false_starts < MOST_FALSE_STARTS and (start := OBJECT_START.search(text, position)):
        try:
            value, position = decoder.raw_decode(text, start.start())
            found.append(value)
        except (json.JSONDecodeError, RecursionError):
            position, false_starts = start.end(), false_starts + 1
    return found


def read_json(reply: str, shape: type[Shape]) -> Shape:
    """The one object of this shape in the reply. Raises `ValueError`, in words that the model can act on."""
    valid, problems = [], []
    for candidate in json_objects(reply):
        try:
            valid.append(shape.model_validate(candidate))
        except ValidationError as error:
            problems.append(first_problem(error))
    if not valid:
        raise ValueError(f"its JSON is not as asked ({problems[0]})" if problems else "it holds no JSON object")
    if any(other != valid[0] for other in valid):
        raise ValueError("it holds two different answers")
    return valid[0]


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if any(fields[name] != value for name, value in pairs):
        raise ValueError("it gives one field two different values")
    return fields


def _strict(node: Any) -> Any:
    if isinstance(node, list):
        return [_strict(item) for item in node]
    if not isinstance(node, dict):
        return node
    strict = {key: _strict(value) for key, value in node.items() if key != "default"}
    if strict.get("type") == "object":
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict
