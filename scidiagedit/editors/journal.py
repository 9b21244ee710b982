"""A record of the files that a plugin's processes read: its modules, however late they are imported, and its data.

Each process appends to one file as it goes, so the record outlives a plugin that hangs or crashes.
"""

import json
import os
import sys
import sysconfig
import threading
import time
from dataclasses import dataclass, field
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from scidiagedit.core.files import cache_folder
from scidiagedit.editors.sources import is_scratch, stamp, variables_in, with_helpers

_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/run", sysconfig.get_path("stdlib"))
_INSTALLED = {"site-packages", "dist-packages"}
_OURS = Path(__file__).parents[1]


@dataclass(frozen=True)
class Journal:
    path: Path
    started: float = field(default_factory=time.time)

    def record_this_process(self) -> None:
        sys.addaudithook(_Recorder(self).heard)


class JournalReader:
    def __init__(self, journal: Journal, origin: Path) -> None:
        """`origin` is the plugin's own file."""
        self._home = origin if origin.parent.name in _INSTALLED else origin.parent
        self._path = journal.path
        self._position = 0
        self._stamps: dict[str, str | None] = {}
        self._lock = threading.Lock()

    def sources(self) -> dict[str, str]:
        """Each file as it was when it was first read. Files that the plugin also writes are its own business."""
        with self._lock, self._path.open("rb") as lines:
            lines.seek(self._position)
            while (line := lines.readline()).endswith(b"\n"):
                self._position += len(line)
                path, found = json.loads(line)
                if found and path not in self._stamps and self._is_own(Path(path)):
                    self._stamps |= variables_in(Path(path))
                self._stamps[path] = found and self._stamps.get(path, found)
            return {path: found for path, found in self._stamps.items() if found}

    def _is_own(self, file: Path) -> bool:
        """Libraries name many variables, few of which decide an answer."""
        return file.is_relative_to(self._home) or (_INSTALLED.isdisjoint(file.parts) and not file.is_relative_to(_OURS))


class _Recorder:
    def __init__(self, journal: Journal) -> None:
        self._started = journal.started
        self._file = os.open(journal.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self._ignored = (*_SYSTEM, cache_folder(""))
        self._seen: set[tuple[Path, bool]] = set()
        self._thread = threading.local()

    def heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        # Stamping a file opens it, which is an event too.
        if event not in ("open", "import", "os.rename", "subprocess.Popen") or getattr(self._thread, "busy", False):
            return
        self._thread.busy = True
        try:
            if event == "open":
                self._note(arguments[0], written=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
            elif event == "subprocess.Popen":
                words = (Path(arguments[2] or "", os.fsdecode(word)) for word in arguments[1])
                for file in with_helpers(word for word in words if os.path.isfile(word)):  # noqa: PTH113 (never raises)
                    self._note(file, written=False)
            else:
                # A renamed file's new name, or a compiled module, which is loaded without being opened.
                self._note(arguments[1], written=event == "os.rename")
        except (OSError, ValueError, TypeError):
            pass  # an impossible name: the plugin's own call reports it
        finally:
            self._thread.busy = False

    def _note(self, name: object, *, written: bool) -> None:
        if not isinstance(name, str | bytes | os.PathLike):
            return
        path = Path(os.fsdecode(name)).absolute()
        installed = not _INSTALLED.isdisjoint(path.parts)
        if not installed and any(path.is_relative_to(folder) for folder in self._ignored):
            return
        if path.parent.name == "__pycache__":
            if written:
                return
            path = Path(source_from_cache(path))
            # Python would take a cached module for current if its source changed within the second and kept its size.
            sys.dont_write_bytecode = not installed
        if (path, written) in self._seen or path.is_dir():
            return
        self._seen.add((path, written))
        if written:
            # A script that the plugin writes and then runs is no source either.
            self._append(path, None)
        elif not is_scratch(path, self._started):
            self._append(path, stamp(path))

    def _append(self, path: Path, found: str | None) -> None:
        os.write(self._file, f"{json.dumps([str(path), found])}\n".encode())
