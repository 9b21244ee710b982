import json
from typing import Annotated, Any, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from scidiagedit.editors.agent.arguments import TOOLS
from scidiagedit.llm.messages import ToolCall
from scidiagedit.llm.schemas import strict_schema
from scidiagedit.llm.tools import offer, read_arguments


class Nothing(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Paint(BaseModel):
    do: Literal["paint"]
    styles: dict[str, str] | None = None


class Move(BaseModel):
    do: Literal["move"]
    by: tuple[float, float]


class Named(BaseModel):
    pattern: str = Field(pattern=r"\w")
    default: int = 0


class Awkward(Named):
    steps: list[Annotated[Paint | Move, Field(discriminator="do")]]
    level: Literal[1, 2] = 1
    anything: Any = None


def assert_portable(node):
    assert node.keys() <= {"type", "description", "enum", "required", "items", "properties"}
    assert node["type"] == "string" or "enum" not in node
    children = {"object": lambda: list(node["properties"].values()), "array": lambda: [node["items"]]}
    if node["type"] in children:
        assert children[node["type"]]()
        for child in children[node["type"]]():
            assert_portable(child)


@pytest.mark.parametrize("shape", [Nothing, Awkward, *TOOLS.values()])
def test_every_tool_is_offered_in_a_form_that_servers_take(shape):
    assert_portable(offer("tool", shape)["function"]["parameters"])


def test_each_member_of_a_union_is_described():
    step = offer("tool", Awkward)["function"]["parameters"]["properties"]["steps"]["items"]
    assert (list(step["properties"]), step["required"]) == (["do", "styles", "by"], ["do"])
    assert step["properties"]["do"]["enum"] == ["paint", "move"]


def read(shape, **arguments):
    return read_arguments(ToolCall(id="1", name="tool", arguments=json.dumps(arguments), echo={}), shape)


@pytest.mark.parametrize("styles", [[{"name": "fill", "value": "red"}], {"fill": "red"}])
def test_a_mapping_is_read_from_pairs_or_as_it_is(styles):
    steps = [{"do": "move", "by": [1, 2], "styles": None}, {"do": "paint", "styles": styles}]
    assert read(Awkward, pattern="ab", steps=steps).steps[1].styles == {"fill": "red"}


def test_the_filler_of_a_tool_with_no_arguments_is_ignored():
    assert read(Nothing, note="Looking.") == Nothing()


def test_a_reply_schema_has_no_pattern_and_keeps_fields_that_are_named_like_keywords():
    fields = strict_schema(Named)["json_schema"]["schema"]["properties"]
    assert {name: set(field) for name, field in fields.items()} == {
        name: {"title", "type"} for name in Named.model_fields
    }
    assert strict_schema(Paint) is None
