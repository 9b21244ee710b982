"""An editor's answers in a run folder, kept by everything that they depend on.

Changing a setting and changing it back loses nothing, as each setting has records of its own.
"""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scidiagedit.benchmark.task import Task
from scidiagedit.core.files import Document, digest, write_atomic
from scidiagedit.editors.base import Attempt
from scidiagedit.editors.output import suffix_of
from scidiagedit.editors.protocol import Failure
from scidiagedit.editors.secrets import Secrets
from scidiagedit.editors.sources import first_changed
from scidiagedit.editors.supplied import PROMPTS
from scidiagedit.eval.records import Run
from scidiagedit.llm.usage import Usage

log = logging.getLogger(__name__)

KEY_LENGTH = 20
LONGEST_DETAIL = 500
LONGEST_TRACE = 2_000_000


class Sources(Document):
    """`sources/<editor>/<digest>.json`: files that answers depend on. Many answers share one list."""

    stamps: dict[str, str]
    extends: str | None = None
    """The list that this one adds to. A plugin may read another file for every task."""


class StoredEdit(Document):
    """`tasks/<task_id>/edits/<key>.json`."""

    output: str | None
    failure: Failure | None
    sources: str
    seconds: float | None
    cost: float | None
    usage: Usage | None
    icon_cost: float | None = 0.0
    trace: str
    pictures: tuple[str, ...] = ()
    """The trace's pictures. These and `output` are paths within the task's folder."""


@dataclass(frozen=True)
class Edited:
    record: StoredEdit
    data: bytes | None


class EditStore:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._folder = run.folder / "sources" / run.manifest.editor.fingerprint[:KEY_LENGTH]
        self._current = {path.stem for path in self._folder.glob("*.json")}
        self._latest: tuple[str | None, dict[str, str]] = None, {}
        self._lock = threading.Lock()

    def notice_changes(self) -> None:
        """From now on, ignore the answers that depend on a file which has changed."""
        changed, extensions = [], defaultdict(list)
        for name in sorted(self._current):
            sources = Sources.load(self._list(name))
            if file := first_changed(sources.stamps):
                changed.append(file)
            else:
                extensions[sources.extends].append(name)
        self._current, waiting = set(), extensions[None]
        while waiting:
            self._current.add(name := waiting.pop())
            waiting += extensions[name]
        if changed:
            log.warning("%s has changed, so the outputs that depend on it are out of date.", changed[0])

    def forget_ignored(self) -> None:
        """Make that last, so that judging the stored outputs never mixes two versions of an editor."""
        for path in self._folder.glob("*.json"):
            if path.stem not in self._current:
                path.unlink()

    def name(self, task: Task) -> str:
        """Of the task's record, within the task's folder."""
        figure, editor = task.input, self._run.manifest.editor
        asked = (task.annotation.instruction, figure.svg, task.input_image, *figure.panels.values())
        supplied = [task.annotation.supplied, PROMPTS.fingerprint] if task.annotation.supplied else []
        return f"edits/{digest(editor.fingerprint, *asked, *supplied)[:KEY_LENGTH]}.json"

    def get(self, task: Task) -> Edited | None:
        folder = self._run.task(task.task_id).path
        if not (path := folder / self.name(task)).is_file():
            return None
        record = StoredEdit.load(path)
        if record.sources not in self._current:
            return None
        if record.output is None:
            return Edited(record, None)
        file = folder / record.output
        intact = file.is_file() and output_name(data := file.read_bytes()) == record.output
        return Edited(record, data) if intact else None

    def put(self, task: Task, attempt: Attempt, sources: Callable[[], dict[str, str]], secrets: Secrets) -> Edited:
        folder = self._run.task(task.task_id).path
        data, output, failure = None, None, None
        if isinstance(attempt.outcome, Failure):
            detail = _storable(attempt.outcome.detail, secrets, LONGEST_DETAIL)
            failure = Failure(category=attempt.outcome.category, detail=detail)
        else:
            data, output = attempt.outcome, output_name(attempt.outcome)
            write_atomic(folder / output, data)
        pictures = [(f"traces/{digest(picture)[:KEY_LENGTH]}.png", picture) for picture in attempt.pictures]
        for name, picture in pictures:
            write_atomic(folder / name, picture)
        record = StoredEdit(
            output=output,
            failure=failure,
            sources=self._store(sources),
            seconds=attempt.seconds,
            cost=attempt.cost,
            usage=attempt.usage,
            icon_cost=attempt.icon_cost,
            trace=_storable(attempt.trace, secrets, LONGEST_TRACE),
            pictures=tuple(name for name, _ in pictures),
        )
        record.save(folder / self.name(task))
        return Edited(record, data)

    def _store(self, sources: Callable[[], dict[str, str]]) -> str:
        """The name of a stored list of the editor's sources as they are now."""
        with self._lock:
            stamps, (latest, known) = sources(), self._latest
            if not known.items() <= stamps.items():
                latest, known = None, {}
            added = {file: found for file, found in stamps.items() if file not in known}
            if latest and not added:
                return latest
            name = digest(latest, added)[:KEY_LENGTH]
            Sources(stamps=added, extends=latest).save(self._list(name))
            self._current.add(name)
            self._latest = name, stamps
            return name

    def _list(self, name: str) -> Path:
        return self._folder / f"{name}.json"


def output_name(data: bytes) -> str:
    return f"outputs/{digest(data)[:KEY_LENGTH]}{suffix_of(data)}"


def _storable(text: str, secrets: Secrets, longest: int) -> str:
    text = secrets.masked(text).encode(errors="replace").decode()
    return text if len(text) <= longest else f"{text[: longest // 2]} [...] {text[-longest // 2 :]}"
