"""A task as a Parquet row that the `datasets` library understands."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from scidiagedit.benchmark.task import Annotation, Provenance, Split, Task
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import Record, digest
from scidiagedit.svg.figure import Figure

if TYPE_CHECKING:
    from datasets import Features

Row = dict[str, Any]

# File systems allow 255 bytes, and a suffix is added.
LONGEST_ID = 200
SUPPLIED_NAME = re.compile(r"\w[\w.-]{0,90}\.(png|jpe?g)", re.ASCII)


def features() -> "Features":
    """The columns. Only writing needs them, so reading a dataset does not import `datasets`."""
    from datasets import Features, Image, List, Value

    text, number, share = Value("string"), Value("int64"), Value("float64")
    panels, boxes = List({"file_name": text, "image": Image()}), List(List(share))

    def texts(*names: str) -> dict[str, Value]:
        return dict.fromkeys(names, text)

    claim = {**texts("id", "type", "sentence", "old_text", "new_text"), "before": boxes, "after": boxes, "kind": text}
    check = {**texts("id", "role", "claim", "statement", "test"), "terms": List(List(text))}
    question = {**texts("id", "kind", "text"), "options": List(text), **texts("answer", "about", "claim", "made_by")}
    return Features(
        **texts("task_id", "instruction"),
        input_image=Image(),
        target_image=Image(),
        input_svg=text,
        panels=panels,
        **texts("target_svg", "target_named_svg"),
        target_panels=panels,
        instruction_by=text,
        claims=List(claim),
        checks=List(check),
        checklist=List(question),
        explained=share,
        **texts("landmarks", "tier"),
        supplied=List(text),
        **texts("paper", "arxiv_id"),
        old_version=number,
        new_version=number,
        **texts("old", "new", "old_sha256", "new_sha256", "old_licence", "new_licence", "title", "authors", "subject"),
        year=number,
        **texts("old_caption", "new_caption"),
        citing_sentences=List(text),
        kind=text,
        invented=Value("bool"),
    )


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
        "supplied": [],
        **_with_json(task.annotation.model_dump(mode="json"), partial(json.dumps, ensure_ascii=False)),
        **task.provenance.model_dump(mode="json"),
    }


def from_row(row: Row, split: Split) -> Task:
    task = Task(
        task_id=require_file_name(row["task_id"]),
        split=split,
        input=Figure(row["input_svg"], _panels(row["panels"])),
        target=Figure(row["target_named_svg"] or row["target_svg"], _panels(row["target_panels"])),
        input_image=row["input_image"]["bytes"],
        target_image=row["target_image"]["bytes"],
        annotation=Annotation.model_validate_json(json.dumps(_with_json(_cells(Annotation, row), json.loads))),
        provenance=Provenance.model_validate_json(json.dumps(_cells(Provenance, row))),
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


def _cells(record: type[Record], row: Row) -> Row:
    """A dataset of format 1 lacks some columns."""
    return {name: row[name] for name in record.model_fields if name in row}


def _with_json(annotation: Row, convert: Callable[[Any], Any]) -> Row:
    """Landmarks and a check's test have no fixed columns, so they are stored as JSON text."""
    checks = [check | {"test": convert(check["test"])} for check in annotation["checks"]]
    return annotation | {"checks": checks, "landmarks": convert(annotation["landmarks"])}
