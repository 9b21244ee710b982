"""What the curator's page shows and saves, apart from how it looks."""

import threading
import uuid
from collections import Counter
from pathlib import Path
from typing import Literal

from scidiagedit.annotation.decisions import CURATOR, FINGERPRINT_LENGTH, Decision, revised, same_words
from scidiagedit.annotation.decisions_file import choose_decisions, decisions_path, read_decisions, save_decision
from scidiagedit.annotation.question_text import from_text, to_text
from scidiagedit.benchmark.task import Annotation, Question
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Record

Verdict = Literal["keep", "drop"]


class Form(Record):
    """The fields that a curator fills in."""

    instruction: str
    accurate: bool | None
    checklist: str
    faithful: bool | None
    note: str


class Shown(Record):
    """What a form was filled from. It travels with the form, so a late request cannot reach another pair's entry."""

    task_id: str
    visit: str
    """Differs each time that a form is filled."""
    form: Form
    basis: Decision
    """The figures and texts that were shown, and the checklist if it was not the draft's."""
    questions: tuple[Question, ...]
    """Those that were shown or proposed. One that is left as it is keeps its maker."""


class Review:
    def __init__(self, work: Path, decisions: Path | None = None) -> None:
        self.work = Work(work)
        self.task_ids = self.work.task_ids()
        if not any(self.work.draft(task_id) for task_id in self.task_ids):
            raise UserError(f"{work} has no annotated pair to review. Run `scidiagedit annotate {work}` first.")
        self.path = decisions_path(self.work, decisions)
        self.decisions()
        choose_decisions(self.work, self.path)
        self._figures = {task_id: self.work.pair_file(task_id).figures for task_id in self.task_ids}
        self._saving = threading.Lock()
        self._last_saved: dict[str, Form] = {}

    def decisions(self) -> dict[str, Decision]:
        """Read each time, since the file may be edited or merged while the page is open."""
        return read_decisions(self.path) if self.path.exists() else {}

    def verdicts(self) -> dict[str, Verdict | None]:
        """None for a pair that is undecided, or was decided for other figures."""
        decided = self.decisions()
        return {
            task_id: found.decision if (found := decided.get(task_id)) and found.fits(figures) else None
            for task_id, figures in self._figures.items()
        }

    def counts(self) -> Counter[Verdict | None]:
        return Counter(self.verdicts().values())

    def neighbour(self, task_id: str, step: int) -> str:
        return self.task_ids[(self.task_ids.index(task_id) + step) % len(self.task_ids)]

    def next_undecided(self, after: str | None = None) -> str:
        """The pair itself if every other one is decided."""
        start = self.task_ids.index(after) + 1 if after else 0
        verdicts = self.verdicts()
        order = self.task_ids[start:] + self.task_ids[:start]
        return next((task_id for task_id in order if verdicts[task_id] is None), after or order[0])

    def show(self, task_id: str, *, from_draft: bool = False) -> Shown:
        """The pair's form as it was last saved, or with `from_draft`, with the texts that `annotate` now has."""
        figures = self._figures[task_id] = self.work.pair_file(task_id).figures
        saved = self.decisions().get(task_id, Decision())
        if from_draft:
            saved = Decision(faithful=saved.faithful, note=saved.note, figures=saved.figures)
        if not saved.fits(figures):
            # The curator's own words are offered again. What was said of the old figures is not.
            saved = saved.model_copy(update=dict.fromkeys(("accurate", "faithful", "draft", "draft_by")))
        drafted = self._drafted(task_id)
        annotation, _ = revised(drafted, saved)
        basis = {"figures": figures[:FINGERPRINT_LENGTH]}
        if drafted and saved.draft is None:
            basis |= {"draft": drafted.instruction, "draft_by": drafted.instruction_by}
        questions = annotation.checklist if annotation else saved.checklist or ()
        form = Form(
            instruction=annotation.instruction if annotation else "",
            accurate=saved.accurate,
            checklist=to_text(questions),
            faithful=saved.faithful,
            note=saved.note or "",
        )
        visit = uuid.uuid4().hex
        if not from_draft:
            self._last_saved[visit] = form
        return Shown(task_id=task_id, visit=visit, form=form, basis=saved.model_copy(update=basis), questions=questions)

    def annotation(self, shown: Shown, form: Form) -> Annotation | None:
        """The task as the form now has it."""
        return revised(self._drafted(shown.task_id), _decision(shown, form))[0]

    def save(self, shown: Shown, form: Form, verdict: Verdict | None = None) -> None:
        """With no `verdict`, the earlier one stands, and so does the record of which figures it was for."""
        with self._saving:
            # Merely looking at a pair must not undo what another tab or an editor has saved meanwhile.
            if verdict is None and form == self._last_saved.get(shown.visit):
                return
            earlier = self.decisions().get(shown.task_id)
            decision = _decision(shown, form).model_copy(update={"decision": verdict})
            if earlier and verdict is None:
                decision = decision.model_copy(update={"decision": earlier.decision, "figures": earlier.figures})
            save_decision(self.path, shown.task_id, decision)
            self._last_saved[shown.visit] = form

    def _drafted(self, task_id: str) -> Annotation | None:
        draft = self.work.draft(task_id)
        return draft.annotation if draft else None


def _decision(shown: Shown, form: Form) -> Decision:
    basis, text = shown.basis, form.instruction.strip()
    if basis.draft and not text:
        raise UserError("the instruction is empty. Write one, or press “Back to the draft”.")
    checklist = basis.checklist
    if form.checklist.strip() != shown.form.checklist:
        try:
            checklist = from_text(form.checklist, shown.questions)
        except ValueError as error:
            raise UserError(f"in the checklist, {error}.") from None
    rewritten = not same_words(text, basis.draft or "")
    by = basis.instruction_by if same_words(text, basis.instruction or "") else None
    return basis.model_copy(
        update={
            "accurate": form.accurate,
            "instruction": text if rewritten else None,
            "instruction_by": by if rewritten and by != CURATOR else None,
            "checklist": checklist,
            "faithful": form.faithful,
            "note": form.note.strip() or None,
        }
    )
