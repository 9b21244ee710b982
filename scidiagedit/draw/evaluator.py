"""The evaluator and the verifier are the judge's. The evaluator sees neither the description nor the gold answers."""

import re
from collections.abc import Sequence

from scidiagedit.benchmark import task
from scidiagedit.draw.questions import PROMPTS, Question
from scidiagedit.judge.checklist import answer_checklist
from scidiagedit.judge.evidence import REVIEWED
from scidiagedit.judge.judgement import Answer, Evidence
from scidiagedit.llm.messages import Part
from scidiagedit.llm.model import Model

# A comment says what the generator meant to draw, which is not evidence of what it drew.
COMMENT = re.compile(r"(\\.)|%.*")


def answer_questions(
    model: Model, questions: Sequence[Question], code: str, png: bytes, evidence: Evidence, measurements: str = ""
) -> tuple[Answer, ...]:
    """One call to answer with reasoning, and one to verify. Raises `ModelFailure`."""
    shown: list[Part] = [] if evidence == "code" else [f"This is {REVIEWED}:", png]
    if evidence != "image":
        shown.append(PROMPTS.fill("code", code=COMMENT.sub(r"\1", code)))
    if measurements:
        shown.append(PROMPTS.fill("measurements", measurements=measurements))
    return answer_checklist(model, as_checklist(questions, model.name), shown)


def as_checklist(questions: Sequence[Question], writer: str) -> list[task.Question]:
    return [
        task.Question(id=str(number), kind="open_ended", text=each.text, answer=each.answer, made_by=f"model:{writer}")
        for number, each in enumerate(questions, start=1)
    ]
