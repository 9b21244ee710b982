"""Noticing that an editor's own file, or one that the user watches, has changed."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

# Model weights take too long to read through, so larger files go by size and date.
LARGEST_HASHED = 32 * 2**20
SCRIPT_SUFFIXES = {".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".r", ".jl", ".lua"}


def stamps(paths: Iterable[Path]) -> list[tuple[str, str]]:
    """The name and a digest of each file, and of each file below each folder."""
    return [(file.name, _stamp(file)) for path in paths for file in (_below(path) if path.is_dir() else [path])]


def is_script(path: Path) -> bool:
    return path.is_file() and (path.suffix.lower() in SCRIPT_SUFFIXES or (not path.suffix and os.access(path, os.X_OK)))


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
        if status.st_size > LARGEST_HASHED or not path.is_file():
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "absent"


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))
