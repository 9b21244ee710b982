"""A curator's decision about one pair, and what it makes of the pair's draft."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from scidiagedit.annotation.changes import FINGERPRINT_LENGTH, Changes, Worded
from scidiagedit.annotation.draft import proved_with
from scidiagedit.annotation.stated import read_instruction
from scidiagedit.benchmark.task import Annotation, Question
from scidiagedit.benchmark.work import Draft, Reason, Sentence, Wording
from scidiagedit.core.files import Record

CURATOR = "curator"

NOT_ANNOTATED = "not annotated"
OUTDATED = "annotated by another release"
OTHER_FIGURES = "the curator's decision was made for other figures"
OTHER_CHANGES = "the curator's decision sets aside changes that the draft does not have"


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
    changes: str | None = None
    """`Changes.fingerprint` of the draft whose ids the next two use."""
    sentences: tuple[Sentence, ...] | None = None
    set_aside: dict[str, Reason] | None = None
    checklist: tuple[Question, ...] | None = None
    """The questions to use instead of the draft's."""
    faithful: bool | None = None
    """Whether both SVGs match their sources."""
    note: str | None = None

    def fits(self, figures: str) -> bool:
        return self.figures is None or figures[:FINGERPRINT_LENGTH] == self.figures.lower()


@dataclass(frozen=True)
class Curated:
    annotation: Annotation | None
    """What would be exported, were it not `left_out`."""
    left_out: str | None = None
    notes: Counter[str] = field(default_factory=Counter)
    """What the card counts."""
    doubts: tuple[str, ...] = ()
    """What a curator has to settle before it can have its checks."""


def curated(draft: Draft | None, decision: Decision | None) -> Curated:
    if draft is None:
        return Curated(None, NOT_ANNOTATED)
    if draft.proved_with != proved_with():
        return Curated(draft.annotation, OUTDATED)
    decision = decision or Decision()
    if not decision.fits(draft.figures):
        # Neither the decision nor the draft that it may have corrected can be trusted.
        return Curated(draft.annotation, OTHER_FIGURES)
    worded, changes = revised(draft, decision), Changes.of(draft)
    annotation = worded.annotation
    shown = decision.draft or (draft.annotation.instruction if draft.annotation else "")
    rewritten = not same_words(annotation.instruction, shown)
    held_back, doubts = draft.held_back, tuple[str, ...]()
    if _is_by_sentence(changes, decision):
        held_back = worded.held_back or (None if decision.decision == "keep" else draft.held_back)
    elif decision.set_aside and not (decision.sentences or decision.instruction):
        held_back = OTHER_CHANGES
    elif _whole_text(draft, decision) is not None:
        held_back = None if rewritten and decision.decision == "keep" else draft.held_back
        if worded.held_back or worded.unchecked:
            doubts = (*(changes.claims[name].sentence for name in worded.open), *worded.unchecked)
            doubts = doubts or (str(worded.held_back),)
            annotation = annotation.model_copy(update={"checks": (), "tier": None})
    notes = Counter({f"dropped while annotating, {reason}": count for reason, count in draft.dropped.items()})
    drafted = {claim.id for claim in draft.annotation.claims} if draft.annotation else set()
    notes["claims that a curator struck"] = len(drafted - {claim.id for claim in annotation.claims} - {*worded.open})
    notes["tasks that a curator kept"] = int(decision.decision == "keep")
    notes["tasks whose instruction was rewritten in curation"] = int(rewritten)
    notes["tasks that a curator completed"] = int(bool(draft.held_back))
    notes["tasks that ask for something with no check"] = int(not annotation.checks)
    return Curated(annotation, _why_left_out(decision, annotation, held_back, rewritten), notes, doubts)


def wording_of(draft: Draft, decision: Decision) -> Wording | None:
    """The decision's wording, in the draft's ids. None if it leaves the draft's as it is."""
    changes = Changes.of(draft)
    wording = None
    if _has_ids_of(changes, decision):
        by = decision.instruction_by or CURATOR
        sentences = drafted_wording(draft).sentences if decision.sentences is None else decision.sentences
        aside = decision.set_aside or {}
        # To set a change aside is enough to strike the sentence that asks for nothing else.
        sentences = tuple(
            each.model_copy(update={"changes": tuple(name for name in each.changes if name not in aside)})
            for each in sentences
            if not (each.changes and aside.keys() >= set(each.changes))
        )
        inherited = drafted_wording(draft).set_aside if decision.sentences is None else {}
        wording = Wording(sentences=sentences, set_aside=inherited | aside, by=by)
    if _is_by_sentence(changes, decision):
        return wording
    if (text := _whole_text(draft, decision)) is None:
        return None
    is_own = not same_words(text, decision.draft or "")
    by = (decision.instruction_by if is_own else decision.draft_by) or CURATOR
    return read_instruction(text, by, wording or drafted_wording(draft), changes.claims, changes.checks)


def drafted_wording(draft: Draft) -> Wording:
    return draft.wording or Changes.of(draft).as_found()


def revised(draft: Draft, decision: Decision) -> Worded:
    """The draft under the decision's wording and checklist."""
    changes, wording = Changes.of(draft), wording_of(draft, decision)
    drafted = draft.annotation or changes.found
    written = [question for question in drafted.checklist if question.made_by != "diff"]
    worded = changes.worded(wording or drafted_wording(draft), written)
    annotation = worded.annotation if wording else drafted
    if same_words(annotation.instruction, drafted.instruction):
        annotation = annotation.model_copy(update={"instruction_by": drafted.instruction_by})
    elif wording and not _is_by_sentence(changes, decision):
        unfair = changes.unstated_looks(wording)
        checks = tuple(check for check in annotation.checks if check not in unfair)
        annotation = annotation.model_copy(update={"instruction": _whole_text(draft, decision), "checks": checks})
    if decision.checklist is not None:
        asked = {None, *(claim.id for claim in annotation.claims)}
        linked = _linked(decision.checklist, (*changes.questions, *written))
        annotation = annotation.model_copy(update={"checklist": tuple(q for q in linked if q.claim in asked)})
    return replace(worded, annotation=annotation)


def _has_ids_of(changes: Changes, decision: Decision) -> bool:
    named = {*(decision.set_aside or ()), *(name for each in decision.sentences or () for name in each.changes)}
    is_given = decision.sentences is not None or decision.set_aside is not None
    return is_given and decision.changes in (None, changes.fingerprint) and named <= changes.claims.keys()


def _is_by_sentence(changes: Changes, decision: Decision) -> bool:
    return decision.instruction is None and _has_ids_of(changes, decision)


def _whole_text(draft: Draft, decision: Decision) -> str | None:
    """The text that has to be read for its claims: one that was typed whole, or written for another draft."""
    own = Wording(sentences=decision.sentences, by=CURATOR).text if decision.sentences else None
    text = decision.instruction or own or decision.draft
    drafted = draft.annotation.instruction if draft.annotation else ""
    return None if text is None or same_words(text, drafted) else text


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


def _why_left_out(decision: Decision, annotation: Annotation, held_back: str | None, rewritten: bool) -> str | None:
    if decision.decision == "drop":
        return "dropped by a curator"
    if decision.faithful is False:
        return "a curator found the SVG unlike its source"
    if decision.accurate is False and not rewritten:
        return "a curator found the instruction inaccurate, and it was not rewritten"
    if held_back or not annotation.instruction:
        return held_back or "no instruction"
    if not annotation.checklist and not any(check.role == "change" for check in annotation.checks):
        return "no check or question to score it by"
    return None
