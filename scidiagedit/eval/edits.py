"""An editor's answers in a run folder, kept by their round and by all that the editor was given."""

from dataclasses import dataclass
from pathlib import Path

from scidiagedit.benchmark.task import Task
from scidiagedit.core.files import Document, digest, write_atomic
from scidiagedit.core.phrases import storable
from scidiagedit.editors.base import Attempt
from scidiagedit.editors.output import suffix_of
from scidiagedit.editors.protocol import Failure
from scidiagedit.editors.secrets import Secrets
from scidiagedit.editors.supplied import PROMPTS
from scidiagedit.eval.records import Run
from scidiagedit.llm.usage import Usage

KEY_LENGTH = 20
LONGEST_DETAIL = 500
LONGEST_TRACE = 2_000_000


class StoredEdit(Document):
    """`tasks/<task_id>/edits/<key>.json`."""

    FORMAT_VERSION = 2

    output: str | None
    failure: Failure | None
    set_aside: bool = False
    """True for a failure that may not be the editor's. It is kept only for its trace."""
    sources: str | None = None
    """Format 1 names a list in `sources/`, which was removed when the answer went out of date."""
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
    def __init__(self, run: Run, copies: Path | None) -> None:
        """Each output is also put in `copies`, under its task's name."""
        self._run, self._copies = run, copies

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
        lists = self._run.folder / "sources" / self._run.manifest.editor.fingerprint[:KEY_LENGTH]
        if record.set_aside or (record.sources and not (lists / f"{record.sources}.json").is_file()):
            return None
        if record.output is None:
            return Edited(record, None)
        file = folder / record.output
        intact = file.is_file() and output_name(data := file.read_bytes()) == record.output
        return Edited(record, data) if intact else None

    def put(self, task: Task, attempt: Attempt, secrets: Secrets) -> Edited:
        folder = self._run.task(task.task_id).path
        data, output, failure = None, None, None
        if isinstance(attempt.outcome, Failure):
            detail = _for_the_record(attempt.outcome.detail, secrets, LONGEST_DETAIL)
            failure = Failure(category=attempt.outcome.category, detail=detail)
        else:
            data, output = attempt.outcome, output_name(attempt.outcome)
            write_atomic(folder / output, data)
            if self._copies:
                write_atomic(self._copies / f"{task.task_id}{suffix_of(data)}", data)
        pictures = [(f"traces/{digest(picture)[:KEY_LENGTH]}.png", picture) for picture in attempt.pictures]
        for name, picture in pictures:
            write_atomic(folder / name, picture)
        record = StoredEdit(
            output=output,
            failure=failure,
            seconds=attempt.seconds,
            cost=attempt.cost,
            usage=attempt.usage,
            icon_cost=attempt.icon_cost,
            trace=_for_the_record(attempt.trace, secrets, LONGEST_TRACE),
            pictures=tuple(name for name, _ in pictures),
        )
        record.save(folder / self.name(task))
        return Edited(record, data)

    def set_aside(self, task_id: str, name: str) -> None:
        path = self._run.task(task_id).path / name
        StoredEdit.load(path).model_copy(update={"set_aside": True}).save(path)


def output_name(data: bytes) -> str:
    return f"outputs/{digest(data)[:KEY_LENGTH]}{suffix_of(data)}"


def _for_the_record(text: str, secrets: Secrets, longest: int) -> str:
    text = storable(secrets.masked(text))
    return text if len(text) <= longest else f"{text[: longest // 2]} [...] {text[-longest // 2 :]}"
