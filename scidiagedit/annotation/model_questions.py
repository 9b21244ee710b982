"""A model's questions: balanced, then put to both figures, repaired once if they fail, and otherwise dropped."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import count
from typing import Literal

from pydantic import BaseModel, ConfigDict

from scidiagedit.annotation.model_context import PROMPTS, RULES, Context, as_line
from scidiagedit.annotation.model_instruction import Fault
from scidiagedit.annotation.question_text import YES_NO
from scidiagedit.benchmark.local_paths import without_folders
from scidiagedit.benchmark.task import Annotation, Question
from scidiagedit.core.files import digest
from scidiagedit.judge.checklist import CANNOT_TELL, answer_checklist
from scidiagedit.judge.judgement import Answer
from scidiagedit.llm.failures import BadReply
from scidiagedit.llm.model import Model

# About seven are asked for. Far more would be a model that has run away.
MOST_QUESTIONS = 16
MOST_WRONG_OPTIONS = 5


class Proposed(BaseModel):
    """A question as a model wrote it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: Literal["yes_no", "multiple_choice", "open_ended"]
    about: Literal["change", "logic"]
    claim: str | None = None
    question: str
    answer: str
    wrong_options: list[str] | None = None
    opposite: str | None = None


class Repairs(BaseModel):
    questions: list[Proposed]


@dataclass(frozen=True)
class Slot:
    """A place in the checklist. The right answer's position is `turn` modulo the number of options."""

    id: str
    turn: int
    draft: Proposed


def made_by(model: Model) -> str:
    return f"model:{without_folders(model.name)}"


def prove(
    model: Model, context: Context, annotation: Annotation, drafts: Sequence[Proposed]
) -> tuple[list[Question], Counter[str]]:
    """The drafts that tell the figures apart as they should, and why the others were dropped.

    A question about a change must be about one of the claims, unless the instruction asks for more than is checked.
    """
    claims = {claim.id for claim in annotation.claims} | (set() if annotation.checks else {None})
    distinct = list({draft.question.strip().casefold(): draft for draft in drafts}.values())[:MOST_QUESTIONS]
    slots = list(_slots(context.pair.task_id, annotation, distinct))
    results = _try(model, context, claims, slots)
    if failed := [(slot, result) for slot in slots if isinstance(result := results[slot.id], Fault)]:
        results |= _try(model, context, claims, _repaired(model, context, annotation, failed))
    kept: dict[str, Question] = {}
    dropped = Counter(result.reason for result in results.values() if isinstance(result, Fault))
    for result in results.values():
        if isinstance(result, Question):
            kept.setdefault(result.text.casefold(), result)
    dropped["question: repeated or surplus"] = len(drafts) - len(kept) - dropped.total()
    return list(kept.values()), +dropped


def _slots(task_id: str, annotation: Annotation, drafts: Sequence[Proposed]) -> Iterator[Slot]:
    """Right answers take turns within each kind, from a start that differs by task, so no guess beats chance."""
    taken = {question.id for question in annotation.checklist}
    ids = (name for number in count(1) if (name := f"m{number}") not in taken)
    turns = {kind: count(int(digest(task_id, kind), 16)) for kind in {draft.kind for draft in drafts}}
    return (Slot(next(ids), next(turns[draft.kind]), draft) for draft in drafts)


def _question(slot: Slot, claims: Set[str | None], by: str) -> Question | Fault:
    draft = slot.draft
    text, answer = draft.question.strip(), draft.answer.strip()
    options: tuple[str, ...] = ()
    claim = (draft.claim or None) if draft.about == "change" else None
    if draft.about == "change" and claim not in claims:
        return Fault(
            "question: not asked for by the instruction", '"claim" must be the id of a change that is asked for'
        )
    if draft.kind == "yes_no":
        stated, opposite = answer.casefold().rstrip("."), (draft.opposite or "").strip()
        if stated not in YES_NO or opposite in ("", text):
            return Fault("question: malformed", 'it needs "yes" or "no" as its answer, and an "opposite"')
        options, answer = YES_NO, YES_NO[slot.turn % 2]
        text = text if stated == answer else opposite
    if draft.kind == "multiple_choice":
        distinct = {option.strip().casefold(): option.strip() for option in draft.wrong_options or ()}
        wrong = [option for key, option in distinct.items() if key not in ("", answer.casefold())][:MOST_WRONG_OPTIONS]
        if not wrong:
            return Fault("question: malformed", "it needs wrong options that differ in more than letter case")
        # A model tends to list the old state first.
        wrong.sort(key=lambda option: digest(text, option))
        place = slot.turn % (len(wrong) + 1)
        options = (*wrong[:place], answer, *wrong[place:])
    if not (text and answer):
        return Fault("question: malformed", "its text or its answer is empty")
    return Question(
        id=slot.id,
        kind=draft.kind,
        text=text,
        options=options,
        answer=answer,
        about=draft.about,
        claim=claim,
        made_by=by,
    )


def _try(model: Model, context: Context, claims: Set[str | None], slots: Sequence[Slot]) -> dict[str, Question | Fault]:
    results = {slot.id: _question(slot, claims, made_by(model)) for slot in slots}
    questions = [result for result in results.values() if isinstance(result, Question)]
    try:
        before, after = (answer_checklist(model, questions, figure) for figure in context.as_judged())
    except BadReply:
        if len(questions) == 1:
            return results | {questions[0].id: Fault("question: no usable answer", "none of its options was chosen")}
        # One question whose options are all wrong must not take the others with it.
        return {name: found for slot in slots for name, found in _try(model, context, claims, [slot]).items()}
    for question, old, new in zip(questions, before, after, strict=True):
        results[question.id] = _fault(question, old, new) or question
    return results


def _fault(question: Question, before: Answer, after: Answer) -> Fault | None:
    seen = (
        f"asked {question.text!r}, expecting {question.answer!r}, the reader answered "
        f"{before.given or CANNOT_TELL!r} of the figure before and {after.given or CANNOT_TELL!r} of the figure after"
    )
    if not after.correct:
        return Fault("question: wrong on the figure after", seen)
    if question.about == "change" and before.correct:
        return Fault("question: already right on the figure before", seen)
    if question.about == "logic" and not before.correct:
        return Fault("question: about logic, but wrong on the figure before", seen)
    return None


def _repaired(
    model: Model, context: Context, annotation: Annotation, failed: Sequence[tuple[Slot, Fault]]
) -> list[Slot]:
    listed = (as_line({**slot.draft.model_dump(), "fault": f"{f.reason}: {f.detail}"}) for slot, f in failed)
    prompt = PROMPTS.fill("repair", failures="\n".join(listed), **RULES)
    try:
        drafts = model.ask_json([*context.briefing(annotation.instruction), prompt], Repairs).questions
    except BadReply:
        return []
    return [Slot(slot.id, slot.turn, draft) for (slot, _), draft in zip(failed, drafts, strict=False)]
