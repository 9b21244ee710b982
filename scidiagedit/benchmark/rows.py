"""A task as a Parquet row that the `datasets` library understands."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import pyarrow as pa

from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.task import Annotation, Claim, Provenance, Question, Split, Task
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import Record, digest
from scidiagedit.geometry.box import Box
from scidiagedit.svg.figure import Figure

Row = dict[str, Any]

# File systems allow 255 bytes, and a suffix is added.
LONGEST_ID = 200
SUPPLIED_NAME = re.compile(r"\w[\w.-]{0,90}\.(png|jpe?g)", re.ASCII)

_IMAGE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
_PANELS = pa.list_(pa.struct({"file_name": pa.string(), "image": _IMAGE}))
_PLAIN = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_(), Box: pa.list_(pa.float64())}
_LISTS: dict[str, type[Record]] = {"claims": Claim, "checks": Check, "checklist": Question}


def schema() -> pa.Schema:
    """`datasets` takes the types that Parquet cannot express, here the images, from the metadata."""
    columns = {
        "task_id": pa.string(),
        "instruction": pa.string(),
        "input_image": _IMAGE,
        "target_image": _IMAGE,
        "input_svg": pa.string(),
        "panels": _PANELS,
        "target_svg": pa.string(),
        "target_named_svg": pa.string(),
        "target_panels": _PANELS,
        **_columns(Annotation),
        **{name: pa.list_(pa.struct(_columns(model))) for name, model in _LISTS.items()},
        **_columns(Provenance),
    }
    image = {"_type": "Image"}
    panels = {"_type": "List", "feature": {"file_name": {"_type": "Value", "dtype": "string"}, "image": image}}
    features = {"input_image": image, "target_image": image, "panels": panels, "target_panels": panels}
    return pa.schema(columns, metadata={"huggingface": json.dumps({"info": {"features": features}})})


def to_row(task: Task) -> Row:
    target = task.target.self_contained()
    return {
        "task_id": task.task_id,
        "input_image": _image(task.input_image),
        "target_image": _image(task.target_image),
        "input_svg": task.input.svg,
        "panels": _panel_cells(task.input.panels),
        "target_svg": target,
        "target_named_svg": None if target == task.target.svg else task.target.svg,
        "target_panels": _panel_cells(task.target.panels),
        **_flatten(Annotation, task.annotation.model_dump(mode="json")),
        **_flatten(Provenance, task.provenance.model_dump(mode="json")),
    }


def from_row(row: Row, split: Split) -> Task:
    task = Task(
        task_id=require_file_name(row["task_id"]),
        split=split,
        input=Figure(row["input_svg"], _panels(row["panels"])),
        target=Figure(row["target_named_svg"] or row["target_svg"], _panels(row["target_panels"])),
        input_image=row["input_image"]["bytes"],
        target_image=row["target_image"]["bytes"],
        annotation=Annotation.model_validate_json(json.dumps(_unflatten(Annotation, row))),
        provenance=Provenance.model_validate_json(json.dumps(_unflatten(Provenance, row))),
    )
    return require_supplied(task)


def require_supplied(task: Task) -> Task:
    """Runs and `inputs` write these pictures under their names, and a dataset may come from anyone."""
    for name in task.annotation.supplied:
        if name not in task.input.panels or not SUPPLIED_NAME.fullmatch(name):
            raise ItemError(
                f"the supplied picture {name[:80]!r} of {task.task_id} is missing, or is not named as a PNG or JPEG "
                "file. Annotate and export the task again."
            )
    return task


def require_file_name(task_id: str) -> str:
    """Runs and archives name files by it, and a dataset may come from anyone."""
    if not re.fullmatch(r"[^./\\\0-\x1f][^/\\\0-\x1f]*", task_id) or len(task_id.encode()) > LONGEST_ID:
        raise UserError(f"the task id {task_id[:80]!r} cannot be a file's name. Give the task another.")
    return task_id


def task_digest(task: Task) -> str:
    """Covers all but the two pictures, which follow from the figures and whose PNG bytes vary between machines."""
    figures = [
        (figure.svg, {name: digest(data) for name, data in figure.panels.items()})
        for figure in (task.input, task.target)
    ]
    records = (record.model_dump(mode="json") for record in (task.annotation, task.provenance))
    return digest(task.task_id, task.split, figures, *records)


def content_hash(task_digests: Iterable[str]) -> str:
    return digest(sorted(task_digests))


def _image(data: bytes) -> Row:
    # With a path, `datasets` would prefer a file of that name in the working directory.
    return {"bytes": data, "path": None}


def _panel_cells(panels: Mapping[str, bytes]) -> list[Row]:
    return [{"file_name": name, "image": _image(data)} for name, data in panels.items()]


def _panels(cells: list[Row]) -> dict[str, bytes]:
    return {cell["file_name"]: cell["image"]["bytes"] for cell in cells}


def _arrow_type(hint: Any) -> pa.DataType | None:
    """None for a type with no plain column form, such as a union of records. It is stored as JSON text."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return _PLAIN[type(arguments[0])]
    if origin in (Union, UnionType):
        kinds = [argument for argument in arguments if argument is not NoneType]
        return _arrow_type(kinds[0]) if len(kinds) == 1 else None
    if origin is tuple and arguments[-1] is Ellipsis:
        item = _arrow_type(arguments[0])
        return None if item is None else pa.list_(item)
    return _PLAIN.get(hint) if origin is None else None


@cache
def _types(model: type[Record]) -> dict[str, pa.DataType | None]:
    return {name: _arrow_type(field.annotation) for name, field in model.model_fields.items()}


def _columns(model: type[Record]) -> dict[str, pa.DataType]:
    return {name: pa.string() if kind is None else kind for name, kind in _types(model).items()}


def _flatten(model: type[Record], fields: Row) -> Row:
    def cell(name: str, value: Any) -> Any:
        if model is Annotation and name in _LISTS:
            return [_flatten(_LISTS[name], item) for item in value]
        return json.dumps(value, ensure_ascii=False) if _types(model)[name] is None else value

    return {name: cell(name, fields.get(name, field.default)) for name, field in model.model_fields.items()}


def _unflatten(model: type[Record], row: Row) -> Row:
    def value(name: str, cell: Any) -> Any:
        if model is Annotation and name in _LISTS:
            return [_unflatten(_LISTS[name], item) for item in cell]
        return json.loads(cell) if _types(model)[name] is None else cell

    return {name: value(name, row[name]) for name in _types(model) if name in row}
