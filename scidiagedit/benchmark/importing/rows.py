"""The rows of someone else's dataset, from Parquet or Arrow files or from one folder a task."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from scidiagedit.benchmark.task import Split
from scidiagedit.core.errors import ItemError, UserError

SAMPLE_FILE = "sample.json"
# Rows hold pictures, so few are decoded at once.
ROWS_AT_ONCE = 4
# A sample file holds an instruction and a few questions.
LARGEST_SAMPLE = 20 * 2**20

_SPLIT_WORDS: dict[str, Split] = {
    "train": "train", "validation": "validation", "valid": "validation", "val": "validation", "dev": "validation",
    "test": "test",
}  # fmt: skip
_FIGURE_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".webp")


@dataclass(frozen=True)
class SourceRow:
    place: str
    """Where it is, for messages."""
    folder: Path
    """What its relative paths start from."""
    split: Split
    cells: dict[str, Any]


@dataclass(frozen=True)
class Source:
    folder: Path
    files: tuple[Path, ...]

    @classmethod
    def find(cls, folder: Path, pattern: str | None) -> "Source | None":
        visible = [
            path
            for path in sorted(folder.rglob("*"))
            if not any(part.startswith((".", "cache-", "__MACOSX")) for part in path.relative_to(folder).parts)
            and (pattern is None or path.relative_to(folder).match(pattern))
        ]
        for kind in ("*.parquet", "*.arrow", SAMPLE_FILE):
            if files := tuple(path for path in visible if path.match(kind) and path.is_file()):
                return cls(folder, files)
        return None

    def columns(self) -> dict[str, str]:
        """Each column's type, in words."""
        found: dict[str, str] = {}
        for path in self.files:
            if path.name != SAMPLE_FILE:
                found |= {field.name: _kind(field.type) for field in _schema(path)}
            elif not isinstance(cells := _sample(path), ItemError):
                found |= {
                    name: "file" if isinstance(cell, Path) else type(cell).__name__ for name, cell in cells.items()
                }
        return found

    def rows(self, columns: Collection[str]) -> Iterator[SourceRow | ItemError]:
        for path in self.files:
            name = path.relative_to(self.folder)
            if path.name == SAMPLE_FILE:
                cells = _sample(path)
                split = _split(name.parent.parent.parts)
                yield cells if isinstance(cells, ItemError) else SourceRow(str(name), path.parent, split, cells)
                continue
            split = _split(re.split(r"[\W_\d]+", str(name)))
            for number, cells in enumerate(_table_rows(path, columns), start=1):
                yield SourceRow(f"{name}, row {number}", self.folder, split, cells)


def _split(words: Collection[str]) -> Split:
    return next((_SPLIT_WORDS[word.lower()] for word in words if word.lower() in _SPLIT_WORDS), "test")


def _kind(kind: pa.DataType) -> str:
    return "image" if pa.types.is_struct(kind) and "bytes" in kind.names else str(kind)


def _unreadable(path: Path, error: Exception) -> UserError:
    reason = " ".join(str(error).split())[:120]
    return UserError(f"{path} cannot be read ({reason}). Download it again; a git clone needs `git lfs pull`.")


def _schema(path: Path) -> pa.Schema:
    try:
        return pq.read_schema(path) if path.suffix == ".parquet" else pa.ipc.open_stream(path).schema
    except (pa.ArrowException, OSError) as error:
        raise _unreadable(path, error) from None


def _table_rows(path: Path, columns: Collection[str]) -> Iterator[dict[str, Any]]:
    wanted = [name for name in _schema(path).names if name in columns]
    try:
        if path.suffix == ".parquet":
            batches = pq.ParquetFile(path, pre_buffer=False).iter_batches(ROWS_AT_ONCE, columns=wanted)
        else:
            batches = (batch.select(wanted) for batch in pa.ipc.open_stream(pa.memory_map(str(path))))
        for batch in batches:
            for start in range(0, len(batch), ROWS_AT_ONCE):
                yield from batch.slice(start, ROWS_AT_ONCE).to_pylist(maps_as_pydicts="strict")
    except (pa.ArrowException, OSError) as error:
        raise _unreadable(path, error) from None


def _sample(path: Path) -> dict[str, Any] | ItemError:
    """A task's folder as a row: the keys of its sample file, and `input.svg` as `input_svg` and so on."""
    try:
        cells = json.loads(path.read_bytes()) if path.stat().st_size <= LARGEST_SAMPLE else None
    except (ValueError, RecursionError):
        cells = None
    if not isinstance(cells, dict):
        return ItemError(f"{path} is not a JSON object of at most {LARGEST_SAMPLE >> 20} MiB")
    figures = (file for file in sorted(path.parent.iterdir()) if file.suffix.lower() in _FIGURE_SUFFIXES)
    files = {f"{file.stem}_{'svg' if file.suffix.lower() == '.svg' else 'image'}": file for file in figures}
    return {"task_id": path.parent.name} | cells | files
