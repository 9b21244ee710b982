"""Each time that an editor is set to work in a run folder is a round. A round's outputs are kept for good.

Nothing can see all that a user's program depends on, so its outputs are used again only to finish a round, or on
request. A built-in editor's settings say all, so it has one round for each.
"""

import logging
import uuid
from collections.abc import Sequence
from pathlib import Path

from scidiagedit.core.files import Document, digest, write_atomic
from scidiagedit.editors.base import Editor
from scidiagedit.editors.stamps import is_script, stamps
from scidiagedit.eval.records import EditorUsed, Run

log = logging.getLogger(__name__)

HISTORY = "history"


class Round(Document):
    """`history/<number>/round.json`. Beside it, each output is named after its task, as `folder:` takes them."""

    number: int
    fingerprint: str
    """What its edits are stored under."""
    settings: str
    files: str
    """Digests of the editor's settings, and of its own and its watched files."""
    task_ids: tuple[str, ...]
    replies: int
    """Names its models' cache. Rounds share one, so that a new time limit, say, does not pay for every reply again."""
    finished: bool = False
    """Whether every task has had its scores."""

    def folder(self, run: Path) -> Path:
        return run / HISTORY / str(self.number)

    def record(self, run: Path) -> None:
        self.save(self.folder(run) / "round.json")


def rounds_of(run: Path) -> list[Round]:
    """The newest first."""
    return sorted(map(Round.load, run.glob(f"{HISTORY}/*/round.json")), key=lambda each: -each.number)


def keep_outputs_of_no_round(folder: Path, successor: EditorUsed | None) -> None:
    """Only the results say which of these outputs is which task's, and they are about to go.

    Those of format 1, which had no rounds, become `history/0`. A folder's are kept since its files may be gone.
    """
    if not (folder / "run.json").is_file():
        return
    run, history = Run.open(folder), folder / HISTORY
    kind, _, source = (last := run.manifest.editor).spec.partition(":")
    if kind == "folder":
        if Path(source).parent != history.resolve() and (outputs := _outputs(run)):
            kept = history / f"folder-{digest([(name, path.name) for name, path in outputs.items()])[:8]}"
            _copy(outputs, kept)
            if successor and successor.spec != last.spec:
                log.warning("the last outputs from %s stay: --editor folder:%s scores them.", source, kept)
    elif successor and not (last.control or rounds_of(folder)) and (outputs := _outputs(run)):
        _copy(outputs, kept := history / "0")
        log.warning("an earlier release's outputs are not reused. They stay: --editor folder:%s scores them.", kept)


def _outputs(run: Run) -> dict[str, Path]:
    return {f"{x.task_id}{path.suffix}": path for x in run.results() if (path := run.output(x)) and path.is_file()}


def _copy(outputs: dict[str, Path], folder: Path) -> None:
    for name, path in outputs.items():
        write_atomic(folder / name, path.read_bytes())


def round_for(
    run: Path, editor: Editor, watched: Sequence[Path], task_ids: Sequence[str], *, reuse: bool | None, retry: bool
) -> Round:
    """The round to go on with, or a new one. With `retry`, a finished round is taken up again for its failures."""
    files = digest(stamps([*filter(is_script, editor.paths), *watched]))
    settings = digest(editor.identity) if editor.opaque else digest(editor.identity, stamps(watched))
    rounds, now = rounds_of(run), {"files": files, "task_ids": tuple(task_ids), "finished": False}
    last = next((each for each in rounds if each.settings == settings), None)
    if last and reuse is not False and (not editor.opaque or _may_go_on(last, run, files, task_ids, reuse, retry)):
        return last.model_copy(update=now)
    if reuse and rounds:
        log.warning("%s has no outputs that were made with these settings, so --reuse finds none.", run)
    is_first_of_its_kind = not (editor.opaque or last or reuse is False)
    number = rounds[0].number + 1 if rounds else 1
    return Round(
        number=number,
        fingerprint=settings if is_first_of_its_kind else digest(settings, uuid.uuid4().hex),
        settings=settings,
        files=files,
        task_ids=tuple(task_ids),
        replies=rounds[0].replies if rounds and reuse is not False else number,
    )


def _may_go_on(last: Round, run: Path, files: str, task_ids: Sequence[str], reuse: bool | None, retry: bool) -> bool:
    """Either way costs the user something, so it says which it is."""
    saved, changed = last.folder(run), last.files != files
    if reuse:
        if changed:
            log.warning("the editor's files have changed since it made the outputs in %s, which --reuse keeps.", saved)
        return True
    if not changed and (retry or (not last.finished and last.task_ids == tuple(task_ids))):
        log.warning("going on from the outputs in %s. If the editor has changed since, add --no-reuse.", saved)
        return True
    log.warning(
        "without --reuse, the editor runs afresh. Its last outputs stay: --editor folder:%s scores them.", saved
    )
    return False
