"""JSON schemas in the forms that common servers accept. Replies are validated here, so a schema may say less.

A `pattern` is never sent: some decoders take it for a full match, and others refuse one that has no anchors.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

Schema = Mapping[str, Any]

# Gemini refuses an object with no properties. A mapping goes as a list of pairs, and an empty object gets this.
FILLER = "note"
_UNSENT = ("default", "pattern", "format")
_BY_NAME = ("properties", "$defs")


def strict_schema(shape: type[BaseModel]) -> dict[str, Any] | None:
    """The `response_format` for `shape`: every field required, and no others. None if that cannot describe it."""
    schema = shape.model_json_schema()
    if any(node.get("type") == "object" and not node.get("properties") for node in _nodes(schema)):
        return None
    for node in _nodes(schema):
        for key in _UNSENT:
            node.pop(key, None)
        if node.get("type") == "object":
            node |= {"required": list(node["properties"]), "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": shape.__name__, "strict": True, "schema": schema}}


def tool_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """With no references, unions, defaults or bare objects, since each of them is refused by some server."""
    schema = shape.model_json_schema()
    return _plain(schema, schema.get("$defs", {}))


def from_tool_schema(value: Any, shape: type[BaseModel]) -> Any:
    """Arguments that follow `tool_schema`, as `shape` takes them."""
    schema = shape.model_json_schema()
    return _restored(value, schema, schema.get("$defs", {}))


def _nodes(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    named = [child for key in _BY_NAME for child in node.get(key, {}).values()]
    listed = [child for key in ("anyOf", "oneOf", "prefixItems") for child in node.get(key, ())]
    for child in (*named, *listed, node.get("items")):
        if isinstance(child, dict):
            yield from _nodes(child)


def _resolved(node: Schema, definitions: Schema) -> dict[str, Any]:
    """One type for `node`. Of a union, the first; objects' properties and strings' values are pooled."""
    own = {"enum": [node["const"]], **node} if "const" in node else dict(node)
    if "$ref" in node:
        return _resolved(definitions[own.pop("$ref").rpartition("/")[2]], definitions) | own
    choices = [_resolved(each, definitions) for key in ("anyOf", "oneOf") for each in own.pop(key, ())]
    choices = [each for each in choices if each.get("type") != "null"]
    alike = [each for each in choices if each.get("type") == choices[0].get("type")]
    pooled = dict(alike[0]) if alike else {}
    if pooled.pop("enum", None) and all("enum" in each for each in alike):
        pooled["enum"] = list(dict.fromkeys(value for each in alike for value in each["enum"]))
    if len(alike) > 1 and all("properties" in each for each in alike):
        names = dict.fromkeys(name for each in alike for name in each["properties"])
        pooled["properties"] = {
            n: {"anyOf": [e["properties"][n] for e in alike if n in e["properties"]]} for n in names
        }
        pooled["required"] = [name for name in names if all(name in each.get("required", ()) for each in alike)]
    return pooled | own


def _values_of(node: Schema) -> Schema | None:
    """The schema of a mapping's values, or None if `node` is not a mapping."""
    if node.get("type") != "object" or "properties" in node:
        return None
    values = next(iter(node.get("patternProperties", {}).values()), node.get("additionalProperties"))
    return values if isinstance(values, dict) else {}


def _plain(node: Schema, definitions: Schema) -> dict[str, Any]:
    node = _resolved(node, definitions)
    plain = {"type": "string"} | {key: node[key] for key in ("type", "description", "required") if node.get(key)}
    if (values := _values_of(node)) is not None:
        pair = {"type": "object", "required": ["name", "value"], "properties": {"name": {}, "value": values}}
        return plain | {"type": "array", "items": _plain(pair, definitions)}
    if plain["type"] == "string" and "enum" in node:
        return plain | {"enum": node["enum"]}
    if plain["type"] == "array":
        return plain | {"items": _plain(node.get("items") or node.get("prefixItems", [{}])[0], definitions)}
    if plain["type"] == "object":
        fields = node["properties"] or {FILLER: {"description": "Not needed."}}
        return plain | {"properties": {name: _plain(field, definitions) for name, field in fields.items()}}
    return plain


def _restored(value: Any, node: Schema, definitions: Schema) -> Any:
    node = _resolved(node, definitions)
    if (values := _values_of(node)) is not None:
        if isinstance(value, list) and all(_is_pair(each) for each in value):
            value = {pair["name"]: pair["value"] for pair in value}
        return {k: _restored(v, values, definitions) for k, v in value.items()} if isinstance(value, dict) else value
    if isinstance(value, list):
        return [_restored(item, node.get("items") or {}, definitions) for item in value]
    if not (isinstance(value, dict) and "properties" in node):
        return value
    fields = node["properties"]
    # Some models write null for every argument that they do not use.
    given = {name: each for name, each in value.items() if each is not None and (fields or name != FILLER)}
    return {name: _restored(each, fields.get(name, {}), definitions) for name, each in given.items()}


def _is_pair(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"name", "value"} and isinstance(value["name"], str)
