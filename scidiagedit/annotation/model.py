"""The annotator: a model turns the diff's instruction into a natural one, and writes questions that are then proved."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from scidiagedit.annotation.draft import UNEXPLAINED, UNPROVED
from scidiagedit.annotation.model_context import PROMPTS, RULES, Context, claim_line, is_whole
from scidiagedit.annotation.model_questions import Proposed, made_by, prove
from scidiagedit.annotation.stated import keep_stated
from scidiagedit.benchmark.task import Annotation, Question
from scidiagedit.benchmark.work import Draft, Work
from scidiagedit.core.files import digest
from scidiagedit.core.parallel import Workers
from scidiagedit.judge.verdict import judge_id
from scidiagedit.llm.failures import BadReply
from scidiagedit.llm.messages import Message
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import ModelSettings

log = logging.getLogger(__name__)

# Raise it when a change outside the prompt files alters the annotations.
REVISION = 1

NO_REPLY = "instruction: the model gave no usable reply"
STATES_NOTHING = "instruction: states none of the changes"
INVENTS = "instruction: quotes a label that neither figure has"
UNSTATED = "check: no longer stated by the instruction"

_QUOTED = re.compile(r'“([^“”]*)”|"([^"]*)"')


class Instruction(BaseModel):
    instruction: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w")]


class Written(Instruction):
    questions: list[Proposed]


@dataclass(frozen=True)
class Instructed:
    """An annotation under a model's instruction."""

    annotation: Annotation
    unstated: int
    """How many checks the instruction lost."""
    invented: list[str]

    @property
    def faults(self) -> tuple[bool, int]:
        return bool(self.invented), self.unstated


def annotator_id(settings: ModelSettings) -> str:
    """Changes with the model, its settings and the prompts, those that put the questions included."""
    return digest(judge_id(settings, "image"), PROMPTS.fingerprint, REVISION)[:16]


def rewritten(model: Model, work: Work, task_id: str, made: Draft, workers: Workers) -> Draft:
    """The diff's draft as the model completes it. Raises `ItemError` or `StopRun` if a later try may do better."""
    if made.annotation is None:
        return made
    annotation, dropped = rewrite(model, Context.of(work, task_id, workers), made.annotation)
    return made.model_copy(
        update={
            "annotation": annotation,
            "held_back": None if _completes(annotation, made.held_back) else made.held_back,
            "dropped": dict(Counter(made.dropped) + dropped),
        }
    )


def rewrite(model: Model, context: Context, annotation: Annotation) -> tuple[Annotation, Counter[str]]:
    """The model's annotation, and how much was dropped, by reason. If its instruction is unfit, the diff's stays."""

    def refused(reason: str) -> tuple[Annotation, Counter[str]]:
        log.warning("%s keeps the diff's annotation (%s).", context.pair.task_id, reason)
        return annotation, Counter([reason])

    request = Message("user", [*context.briefing(annotation), PROMPTS.fill("write", **RULES)])
    try:
        written = model.ask_json(request.parts, Written)
    except BadReply:
        return refused(NO_REPLY)
    instructed = _instructed(model, annotation, request, written)
    stated = instructed.annotation
    if instructed.invented:
        return refused(INVENTS)
    if instructed.unstated and not any(check.role == "change" for check in stated.checks):
        return refused(STATES_NOTHING)
    questions, dropped = prove(model, context, stated, written.questions, listed_only=is_whole(annotation))
    checklist = (*questions, *_still_needed(stated.checklist, questions))
    return stated.model_copy(update={"checklist": checklist}), dropped + Counter({UNSTATED: instructed.unstated})


def _instructed(model: Model, annotation: Annotation, request: Message, written: Written) -> Instructed:
    """If the new instruction loses a check or invents a label, the model has one try at mending it."""

    def under(text: str) -> Instructed:
        return Instructed(*keep_stated(annotation, text, made_by(model)), _invented_labels(text, annotation))

    first = under(written.instruction)
    kept = {check.id for check in first.annotation.checks}
    lost = {check.claim for check in annotation.checks if check.id not in kept}
    faults = [
        f"It does not state this change: {claim_line(claim, annotation)}"
        for claim in annotation.claims
        if claim.id in lost
    ]
    faults += (f"It quotes “{label}”, which neither figure has." for label in first.invented)
    if not faults:
        return first
    history = [request, Message("assistant", [written.model_dump_json()])]
    try:
        again = model.ask_json([PROMPTS.fill("restate", faults="\n".join(faults))], Instruction, history=history)
    except BadReply:
        return first
    return min(first, under(again.instruction), key=lambda each: each.faults)


def _invented_labels(instruction: str, annotation: Annotation) -> list[str]:
    """Where the diff explains the whole revision, an editor that obeyed such a quotation would lose `preserved`."""
    if not is_whole(annotation) or annotation.landmarks is None:
        return []
    labels = (label for mark in annotation.landmarks.marks for label in (mark.before, mark.after) if label)
    known = _words(" ".join([annotation.instruction, *(f"{label.text} {label.glyphs}" for label in labels)]))
    quotations = (curly or straight for curly, straight in _QUOTED.findall(instruction))
    return [text for text in quotations if not _words(text) <= known]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _completes(annotation: Annotation, held_back: str | None) -> bool:
    """It takes a question that counts in the ranking, and that was proved on what the diff could not show."""
    proved = [
        question
        for question in annotation.checklist
        if question.made_by.startswith("model:") and question.about == "change" and question.kind != "open_ended"
    ]
    if held_back == UNEXPLAINED:
        return any(question.claim is None for question in proved)
    return held_back == UNPROVED and bool(proved)


def _still_needed(from_diff: Sequence[Question], from_model: Sequence[Question]) -> list[Question]:
    """The diff's questions on what the model's leave untested. Open-ended ones are outside the ranking."""
    covered = {(question.about, question.claim) for question in from_model if question.kind != "open_ended"}
    return [question for question in from_diff if (question.about, question.claim) not in covered]
