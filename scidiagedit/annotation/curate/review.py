"""What the curator's page reads and saves, apart from how it looks."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import JsonValue

from scidiagedit.annotation.changes import FINGERPRINT_LENGTH, Changes
from scidiagedit.annotation.decisions import CURATOR, Decision, wording_of
from scidiagedit.annotation.decisions_file import choose_decisions, decisions_path, read_decisions, save_decision
from scidiagedit.annotation.question_text import from_text, to_text
from scidiagedit.benchmark.task import Provenance, Question
from scidiagedit.benchmark.work import Draft, Wording, Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Record

Name = Literal["decision", "wording", "checklist", "accurate", "faithful", "note"]


class Seen(Record):
    """What the curator had in view. It travels with each entry, which may arrive long after it was typed."""

    figures: str
    changes: str
    draft: str
    draft_by: str


class Entry(Record):
    """A new value for one field of one pair."""

    name: Name
    value: JsonValue
    was: JsonValue
    """The value that it is to replace."""
    seen: Seen


@dataclass(frozen=True)
class Item:
    """A pair as it stands."""

    task_id: str
    source: Provenance
    draft: Draft
    """Without its landmarks. An empty one, if the pair is not annotated."""
    saved: Decision

    @property
    def decision(self) -> Decision:
        """For new figures, the curator's own words are offered again. What was said of the old ones is not."""
        said = dict.fromkeys(("decision", "figures", "accurate", "faithful", "draft", "draft_by"))
        return self.saved if self.saved.fits(self.draft.figures) else self.saved.model_copy(update=said)

    @property
    def seen(self) -> Seen:
        changes, drafted = Changes.of(self.draft), self.draft.annotation
        return Seen(
            figures=self.draft.figures[:FINGERPRINT_LENGTH],
            changes=changes.fingerprint,
            draft=(drafted or changes.found).instruction,
            draft_by=(drafted or changes.found).instruction_by,
        )

    def fields(self) -> dict[str, JsonValue]:
        """A wording or a checklist of None follows the draft."""
        decision = self.decision
        wording = wording_of(self.draft, decision)
        return decision.model_dump(include={"decision", "accurate", "faithful", "note"}) | {
            "wording": wording.model_dump(mode="json") if wording else None,
            "checklist": None if decision.checklist is None else to_text(decision.checklist),
        }


@dataclass
class Saved:
    conflicts: list[Name] = field(default_factory=list)
    """The fields that were changed elsewhere since they were read."""
    mistakes: dict[Name, str] = field(default_factory=dict)


class Review:
    def __init__(self, work: Path, decisions: Path | None = None) -> None:
        self.work = Work(work)
        self.task_ids = self.work.task_ids()
        if not any(self.work.draft_path(task_id).exists() for task_id in self.task_ids):
            raise UserError(f"{work} has no annotated pair to review. Run `scidiagedit annotate {work}` first.")
        self.path = decisions_path(self.work, decisions)
        self.decisions()
        choose_decisions(self.work, self.path)
        self._saving = threading.Lock()
        self._read: dict[str, tuple[list[int], Provenance, Draft]] = {}

    def decisions(self) -> dict[str, Decision]:
        """Read each time, since the file may be edited or merged while the page is open."""
        return read_decisions(self.path) if self.path.exists() else {}

    def item(self, task_id: str, decided: dict[str, Decision] | None = None) -> Item:
        if task_id not in self.task_ids:
            raise UserError(f"{self.work.folder} has no pair {task_id[:80]!r}. Choose one from the list.")
        files = self.work.draft_path(task_id), self.work.pair_folder(task_id) / "pair.json"
        stamps = [path.stat().st_mtime_ns for path in files if path.exists()]
        if task_id not in self._read or self._read[task_id][0] != stamps:
            pair = self.work.pair_file(task_id)
            draft = self.work.draft(task_id) or Draft(figures=pair.figures, settings="", annotation=None)
            light = draft.annotation and draft.annotation.model_copy(update={"landmarks": None})
            self._read[task_id] = stamps, pair.provenance, draft.model_copy(update={"annotation": light})
        saved = (self.decisions() if decided is None else decided).get(task_id, Decision())
        return Item(task_id, *self._read[task_id][1:], saved)

    def save(self, task_id: str, entries: list[Entry], proposed: tuple[Question, ...] = ()) -> Saved:
        """Each field is saved by itself, and only over the value that its writer saw. `proposed` keep their makers."""
        result = Saved()
        with self._saving:
            item = first = self.item(task_id)
            for entry in entries:
                present = first.fields()[entry.name]
                if present not in (entry.was, entry.value):
                    result.conflicts.append(entry.name)
                    continue
                try:
                    saved = Decision.model_validate(dict(item.saved) | _changed(item, entry, proposed))
                    item = Item(task_id, item.source, item.draft, saved)
                except ValueError as error:
                    result.mistakes[entry.name] = str(error)
            if item.saved != first.saved:
                save_decision(self.path, task_id, item.saved)
        return result


def _changed(item: Item, entry: Entry, proposed: tuple[Question, ...]) -> dict[str, Any]:
    """The keys of the decision that an entry sets. Raises `ValueError`."""
    seen, saved, value = entry.seen, item.saved, entry.value
    shown = {"draft": seen.draft or None, "draft_by": seen.draft_by}
    keys: dict[str, Any] = {} if saved.draft else dict(shown)
    if saved.figures not in (None, seen.figures):
        # Only a new verdict carries a decision over to other figures.
        if entry.name in ("accurate", "faithful"):
            raise ValueError("the figures have changed since this pair was reviewed. Keep or drop it first")
        keys |= (
            {"figures": seen.figures, "accurate": None, "faithful": None, **shown} if entry.name == "decision" else {}
        )
    else:
        keys["figures"] = seen.figures
    if entry.name == "wording":
        wording = None if value is None else Wording.model_validate(value)
        keys |= shown | dict.fromkeys(("instruction", "instruction_by", "changes", "sentences", "set_aside"))
        if saved.draft not in (None, seen.draft):
            keys["accurate"] = None
        if wording:
            keys |= {"changes": seen.changes, "sentences": wording.sentences, "set_aside": wording.set_aside or None}
            keys["instruction_by"] = None if wording.by == CURATOR else wording.by
    elif entry.name == "checklist":
        drafted = item.draft.annotation.checklist if item.draft.annotation else ()
        known = (*(saved.checklist or ()), *drafted, *Changes.of(item.draft).questions, *proposed)
        keys["checklist"] = None if value is None else from_text(str(value), known)
    else:
        keys[entry.name] = None if value == "" else value
    return keys
