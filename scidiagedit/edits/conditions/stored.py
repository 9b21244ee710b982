"""Conditions as JSON."""

from typing import Annotated

from pydantic import Field, JsonValue, TypeAdapter

from scidiagedit.edits.conditions import being, joining, placing, reading
from scidiagedit.edits.conditions.base import Condition

_ANY: TypeAdapter[Condition] = TypeAdapter(
    Annotated[
        being.Present
        | being.Gone
        | being.Has
        | joining.Joins
        | joining.Runs
        | placing.Beside
        | placing.Between
        | placing.Inside
        | placing.Around
        | placing.Spans
        | placing.Along
        | placing.InLine
        | placing.InOrder
        | placing.Shifted
        | reading.Reads,
        Field(discriminator="kind"),
    ]
)


def load_condition(fields: dict[str, JsonValue]) -> Condition:
    return _ANY.validate_python(fields)
