"""The checklist that a diff alone can write."""

from collections.abc import Iterator, Sequence
from typing import Literal

from scidiagedit.benchmark.task import Question
from scidiagedit.core.files import digest
from scidiagedit.edits.edit import Asked, denied
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import quoted

MAX_LOGIC_QUESTIONS = 2


def checklist(asked: Sequence[tuple[str, Asked]], revision: Revision) -> tuple[Question, ...]:
    """A question for each claim, then some on what must stay, which even out yes and no."""
    changes = list({question: (claim, question) for claim, question in asked}.values())
    questions = [
        question_from(f"q{number}", each, "change", claim) for number, (claim, each) in enumerate(changes, start=1)
    ]
    for first, second in list(_neighbours(revision))[: min(MAX_LOGIC_QUESTIONS, len(changes))]:
        surplus = sum({"yes": 1, "no": -1}.get(question.answer, 0) for question in questions)
        is_yes = surplus < 0 if surplus else digest(first, second)[0] < "8"
        text = (
            f"Is {first} higher in the figure than {second}?"
            if is_yes
            else f"Is {second} higher in the figure than {first}?"
        )
        logic = Asked(text) if is_yes else denied(text)
        questions.append(question_from(f"q{len(questions) + 1}", logic, "logic", None))
    return tuple(questions)


def _neighbours(revision: Revision) -> Iterator[tuple[str, str]]:
    """Pairs of labels that stay, the first clearly above the second."""
    found = revision.found
    moved = {
        x
        for shift in found.shifts
        if not shift.slight
        for thing in shift.things
        for x in (thing, *revision.before.contents(thing))
    }
    still = (x for x in revision.before.labels if x in found.pairs and x not in found.changed and x not in moved)
    plain = [
        x
        for x in still
        if revision.landmark(found.pairs[x]) == quoted(x.glyphs) and 3 <= len(x.text) <= 40 and not x.main.angle
    ]
    free = sorted(plain, key=lambda label: (label.box.y0, label.box.x0))
    while free:
        upper = free.pop(0)
        below = [label for label in free if label.box.y0 > upper.box.y1 + upper.size]
        if lower := min(below, key=lambda label: label.box.gap(upper.box), default=None):
            free.remove(lower)
            yield quoted(upper.text), quoted(lower.text)


def question_from(name: str, asked: Asked, about: Literal["change", "logic"], claim: str | None) -> Question:
    is_yes_no = asked.answer in ("yes", "no")
    shuffled = sorted((asked.answer, *asked.wrong), key=lambda option: digest(asked.text, option))
    return Question(
        id=name,
        kind="yes_no" if is_yes_no else "multiple_choice",
        text=asked.text,
        options=("yes", "no") if is_yes_no else tuple(shuffled),
        answer=asked.answer,
        about=about,
        claim=claim,
        made_by="diff",
    )
