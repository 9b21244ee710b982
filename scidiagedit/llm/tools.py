"""Tools that a model may call: how they are offered, and how a call's arguments are read."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from scidiagedit.core.files import first_problem
from scidiagedit.llm.messages import ToolCall
from scidiagedit.llm.structured import Shape


def offer(name: str, arguments: type[BaseModel]) -> dict[str, Any]:
    """An entry of `tools`. The docstring of `arguments` describes the tool."""
    schema = arguments.model_json_schema()
    parameters = _plain(schema, schema.get("$defs", {}))
    description = " ".join(parameters.pop("description").split())
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def read_arguments(call: ToolCall, shape: type[Shape]) -> Shape:
    """Raises `ValueError`, in words that the model can act on."""
    try:
        fields = json.loads(call.arguments, strict=False)
        json.dumps(fields, ensure_ascii=False).encode()  # JSON can spell half of a surrogate pair
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the arguments are not valid JSON ({error})") from None
    try:
        # Some models write null for every argument that they do not use.
        return shape.model_validate(_without_nulls(fields))
    except ValidationError as error:
        raise ValueError(f"the arguments are not as the tool describes them ({first_problem(error)})") from None


def _without_nulls(fields: Any) -> Any:
    return {name: value for name, value in fields.items() if value is not None} if isinstance(fields, dict) else fields


def _plain(node: Mapping[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    """A schema with no references, unions or defaults, since each of them is refused by some server."""
    meant = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node.get("anyOf", [None])[0]
    plain = _plain(meant, definitions) if meant else {}
    plain |= {key: node[key] for key in ("type", "description", "enum", "required") if key in node}
    if "items" in node:
        plain["items"] = _plain(node["items"], definitions)
    if "properties" in node:
        plain["properties"] = {name: _plain(field, definitions) for name, field in node["properties"].items()}
    return plain
