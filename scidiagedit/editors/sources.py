"""The files and variables that an editor's answers depend on. When one changes, the answers are out of date."""

import hashlib
import logging
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from scidiagedit.core.files import digest
from scidiagedit.editors.secrets import is_secret

log = logging.getLogger(__name__)

ABSENT = "absent"
# Model weights take too long to read through, so larger files go by size and date.
LARGEST_HASHED = 32 * 2**20
# Anything longer is data or a binary, and is not searched for the names of other files.
LARGEST_SCRIPT = 2**20
SCRIPT_SUFFIXES = {".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".r", ".jl", ".lua"}
# As in `environ["NAME"]`, `$NAME` and `process.env.NAME`.
VARIABLE = re.compile(r"""(?:["']|\$\{?|env\.)([A-Z][A-Z0-9_]{2,})\b""")
# These libraries take their endpoint from a variable that the script need not name.
CLIENTS = {"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}
# These differ from one terminal or cluster job to the next, and a run must resume in any.
OF_THE_SESSION = re.compile(
    r"(OLD)?PWD|SHLVL|PATH|TERM|TMPDIR|DISPLAY|HOSTNAME|COLUMNS|LINES|CUDA_VISIBLE_DEVICES|(SSH|SLURM|XDG|PYTEST)_.*"
)


def stamp(path: Path) -> str:
    try:
        status = path.stat()
        if status.st_size > LARGEST_HASHED or not path.is_file():
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ABSENT


def first_changed(stamps: Mapping[str, str]) -> str | None:
    """`stamps` are of absolute paths, and of variables as `$NAME`."""
    now = (_variable_stamp(name[1:]) if name.startswith("$") else stamp(Path(name)) for name in stamps)
    return next((name for name, found in zip(stamps, now, strict=True) if found != stamps[name]), None)


def variables_in(script: Path) -> dict[str, str]:
    """The stamps of the environment variables that a script may read, set or not. A key decides no answer."""
    text = _script_text(script)
    names = {*VARIABLE.findall(text), *(name for client, name in CLIENTS.items() if client in text)}
    kept = (name for name in sorted(names) if not (is_secret(name) or OF_THE_SESSION.fullmatch(name)))
    return {f"${name}": _variable_stamp(name) for name in kept}


def _variable_stamp(name: str) -> str:
    return digest(os.environ[name]) if name in os.environ else ABSENT


def _script_text(file: Path) -> str:
    if not (is_script(file) and file.is_file() and file.stat().st_size <= LARGEST_SCRIPT):
        return ""
    text = file.read_text(encoding="utf-8", errors="replace")
    return "" if "\0" in text else text


def is_scratch(path: Path, started: float) -> bool:
    """Whether this is data that was written since the run `started`: the editor's log or cache, and not its input."""
    if is_script(path):
        return False
    try:
        return started <= path.stat().st_mtime <= time.time()
    except OSError:
        return False


def is_script(path: Path) -> bool:
    return path.suffix.lower() in SCRIPT_SUFFIXES or (not path.suffix and os.access(path, os.X_OK))


def files_in(paths: Iterable[Path], most: int | None = None) -> Iterator[Path]:
    """Each file, and the files below each folder that has no more than `most`."""
    for path in paths:
        files = list(islice(_below(path), most and most + 1)) if path.is_dir() else [path]
        if most and len(files) > most:
            log.warning("%s has too many files to watch. Name those that the editor depends on with --watch.", path)
        else:
            yield from files


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))


def with_helpers(files: Iterable[Path]) -> set[Path]:
    """`files`, and those that a script among them names, in its own folder or below, and so on.

    Another program's reads cannot be observed, but in any language a script spells out what it imports or opens.
    """
    found: set[Path] = set()
    waiting = [(file, file.parent) for file in files]
    while waiting:
        file, home = waiting.pop()
        if file in found:
            continue
        found.add(file)
        if text := _script_text(file):
            words = {*re.findall(r"\w+", text), *re.findall(r"[\w-]+", text), *re.findall(r"[\w.-]+", text)}
            waiting += [(named, home) for folder in {home, file.parent} for named in _named(folder, words)]
    return found


def _named(folder: Path, words: set[str]) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.is_dir():
            if entry.name in words and not entry.is_symlink():
                yield from _named(entry, words | {"__init__", "index"})
        elif entry.name in words or (entry.stem in words and entry.suffix.lower() in SCRIPT_SUFFIXES):
            yield entry
