"""Tools that a model may call: how they are offered, and how a call's arguments are read."""

import json
from typing import Any

from pydantic import BaseModel, ValidationError

from scidiagedit.core.files import first_problem
from scidiagedit.llm.messages import ToolCall
from scidiagedit.llm.schemas import from_tool_schema, tool_schema
from scidiagedit.llm.structured import Shape


def offer(name: str, arguments: type[BaseModel]) -> dict[str, Any]:
    """An entry of `tools`. The docstring of `arguments` describes the tool."""
    parameters = tool_schema(arguments)
    description = " ".join(parameters.pop("description", name).split())
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def read_arguments(call: ToolCall, shape: type[Shape]) -> Shape:
    """Raises `ValueError`, in words that the model can act on."""
    try:
        fields = json.loads(call.arguments, strict=False)
        json.dumps(fields, ensure_ascii=False).encode()  # JSON can spell half of a surrogate pair
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the arguments are not valid JSON ({error})") from None
    try:
        return shape.model_validate(from_tool_schema(fields, shape))
    except ValidationError as error:
        raise ValueError(f"the arguments are not as the tool describes them ({first_problem(error)})") from None
