"""The checklist that a diff alone can write."""

from collections.abc import Iterator, Sequence
from typing import Literal

from scidiagedit.annotation.describe.naming import Namer, quoted
from scidiagedit.annotation.describe.statement import Asked, yes_or_no
from scidiagedit.benchmark.task import Question
from scidiagedit.core.files import digest

# The paper's checklists have 7.2 questions on average.
MAX_CHANGE_QUESTIONS = 8
MAX_LOGIC_QUESTIONS = 2


def checklist(asked: Sequence[tuple[str, Asked]], namer: Namer) -> tuple[Question, ...]:
    """A question for each claim that has one, then some on what must stay, which even out yes and no."""
    changes = list({question.text: (claim, question) for claim, question in asked}.values())[:MAX_CHANGE_QUESTIONS]
    questions = [_question(number, each, "change", claim) for number, (claim, each) in enumerate(changes, start=1)]
    for first, second in list(_neighbours(namer))[: min(MAX_LOGIC_QUESTIONS, len(changes))]:
        surplus = sum({"yes": 1, "no": -1}.get(question.answer, 0) for question in questions)
        is_yes = surplus < 0 if surplus else digest(first, second)[0] < "8"
        text = (
            f"Is {first} higher in the figure than {second}?"
            if is_yes
            else f"Is {second} higher in the figure than {first}?"
        )
        questions.append(_question(len(questions) + 1, yes_or_no(text, is_yes), "logic", None))
    return tuple(questions)


def _neighbours(namer: Namer) -> Iterator[tuple[str, str]]:
    """Pairs of labels that stay, the first clearly above the second."""
    plain = [
        x
        for x in namer.still
        if namer.is_unique(x) and 3 <= len(x.text) <= 40 and x.text == x.glyphs and not x.main.angle
    ]
    free = sorted(plain, key=lambda label: (label.box.y0, label.box.x0))
    while free:
        upper = free.pop(0)
        below = [label for label in free if label.box.y0 > upper.box.y1 + upper.size]
        if lower := min(below, key=lambda label: label.box.gap(upper.box), default=None):
            free.remove(lower)
            yield quoted(upper), quoted(lower)


def _question(number: int, asked: Asked, about: Literal["change", "logic"], claim: str | None) -> Question:
    is_yes_no = asked.answer in ("yes", "no")
    shuffled = sorted((asked.answer, *asked.wrong), key=lambda option: digest(asked.text, option))
    return Question(
        id=f"q{number}",
        kind="yes_no" if is_yes_no else "multiple_choice",
        text=asked.text,
        options=("yes", "no") if is_yes_no else tuple(shuffled),
        answer=asked.answer,
        about=about,
        claim=claim,
        made_by="diff",
    )
