"""A curator's decision about one pair, and what it makes of the pair's draft."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from scidiagedit.annotation.draft import proved_with
from scidiagedit.annotation.stated import keep_stated
from scidiagedit.benchmark.task import Annotation, Question
from scidiagedit.benchmark.work import Draft
from scidiagedit.core.files import Record

CURATOR = "curator"
FINGERPRINT_LENGTH = 12

NOT_ANNOTATED = "not annotated"
OUTDATED = "annotated by another release"
OTHER_FIGURES = "the curator's decision was made for other figures"


class Decision(Record):
    """What was not looked at is None. A text that was looked at is kept whole, since a new `annotate` may change it."""

    decision: Literal["keep", "drop"] | None = None
    figures: str | None = None
    """The start of `PairFile.figures`, for the figures that were shown."""
    accurate: bool | None = None
    """Whether `draft` is accurate."""
    draft: str | None = None
    """The instruction that was shown."""
    draft_by: str | None = None
    instruction: str | None = None
    """The instruction to use instead."""
    instruction_by: str | None = None
    checklist: tuple[Question, ...] | None = None
    """The questions to use instead of the draft's."""
    faithful: bool | None = None
    """Whether both SVGs match their sources."""
    note: str | None = None

    def fits(self, figures: str) -> bool:
        return self.figures is None or figures[:FINGERPRINT_LENGTH] == self.figures.lower()

    @property
    def rewritten(self) -> bool:
        return self.instruction is not None and not same_words(self.instruction, self.draft or "")


@dataclass(frozen=True)
class Curated:
    annotation: Annotation | None
    """What would be exported, were it not `left_out`."""
    left_out: str | None = None
    notes: Counter[str] = field(default_factory=Counter)
    """What the card counts."""


def curated(draft: Draft | None, decision: Decision | None) -> Curated:
    if draft is None:
        return Curated(None, NOT_ANNOTATED)
    if draft.proved_with != proved_with():
        return Curated(draft.annotation, OUTDATED)
    decision = decision or Decision()
    if not decision.fits(draft.figures):
        # Neither the decision nor the draft that it may have corrected can be trusted.
        return Curated(draft.annotation, OTHER_FIGURES)
    annotation, dropped = revised(draft.annotation, decision)
    completed = decision.instruction is not None and not same_words(
        decision.instruction, decision.draft or (draft.annotation.instruction if draft.annotation else "")
    )
    notes = Counter({f"dropped while annotating, {reason}": count for reason, count in draft.dropped.items()})
    notes["checks and questions dropped because the curated instruction does not state them"] = dropped
    notes["tasks that a curator kept"] = int(decision.decision == "keep")
    notes["tasks whose instruction was rewritten in curation"] = int(completed)
    return Curated(annotation, _why_left_out(draft, decision, annotation, completed), notes)


def revised(annotation: Annotation | None, decision: Decision) -> tuple[Annotation | None, int]:
    """The annotation with the decision's texts, and how many of its checks and questions those no longer state."""
    if decision.rewritten:
        text, by = decision.instruction, decision.instruction_by or CURATOR
    else:
        text, by = decision.draft, decision.draft_by or CURATOR
    if annotation is None:
        if text is None:
            return None, 0
        annotation = Annotation(instruction=text, instruction_by=by)
    if decision.checklist is not None:
        annotation = annotation.model_copy(update={"checklist": _linked(decision.checklist, annotation.checklist)})
    if text is None or same_words(text, annotation.instruction):
        return annotation, 0
    return keep_stated(annotation, text, by)


def same_words(one: str, other: str) -> bool:
    return one.split() == other.split()


def content(question: Question) -> tuple[str, ...]:
    """What makes two questions the same one."""
    return tuple(" ".join(part.split()) for part in (question.text, question.answer, *question.options))


def _linked(checklist: tuple[Question, ...], drafted: tuple[Question, ...]) -> tuple[Question, ...]:
    """A question that the draft also has stays tied to its claim. Claim ids of other drafts mean nothing here."""
    known = {content(question): question for question in drafted}
    return tuple(
        known.get(content(question), question).model_copy(update={"id": f"q{number}"})
        for number, question in enumerate(checklist, start=1)
    )


def _why_left_out(draft: Draft, decision: Decision, annotation: Annotation | None, completed: bool) -> str | None:
    if decision.decision == "drop":
        return "dropped by a curator"
    if decision.faithful is False:
        return "a curator found the SVG unlike its source"
    if decision.accurate is False and not completed:
        return "a curator found the instruction inaccurate, and it was not rewritten"
    if annotation is None or (draft.held_back and not (completed and decision.decision == "keep")):
        return draft.held_back or "no instruction"
    if not annotation.checklist and not any(check.role == "change" for check in annotation.checks):
        return "no check or question to score it by"
    return None
