"""The two blind comparisons with the author's revision, each asked in both orders."""

import re
from typing import Literal

from pydantic import BaseModel

from scidiagedit.judge.answers import answers_in, said_in
from scidiagedit.judge.choices import Choices
from scidiagedit.judge.evidence import PROMPTS, Views
from scidiagedit.judge.judgement import Choice, Comparison, Criterion
from scidiagedit.llm.messages import Part
from scidiagedit.llm.model import Model
from scidiagedit.llm.structured import final_text

ORDERS = (True, False)
"""Whether the output is shown first."""
SIDES: tuple[tuple[str, Choice], ...] = (("A", "first"), ("B", "second"))
NOUNS = ("", " candidate", " figure", " image", " one")
PRAISE = ("", " is better", " is more polished", " carries out the instruction better")
CHOICES: Choices[Choice] = Choices(
    {"tie": "tie", **{f"{noun} {letter}".strip(): side for letter, side in SIDES for noun in NOUNS}},
    # "First, the labels overlap" does not choose the first.
    only_alone={
        f"{name}{praise}": side
        for letter, side in SIDES
        for noun in NOUNS
        for name in (f"{side}{noun}", f"the {side}{noun}", f"{noun} {letter}")
        for praise in PRAISE
    },
)
# "A: its labels overlap" describes a candidate, and does not choose it.
REMARK = re.compile(r"^\s*(?=(?:candidate\s+)?[AB]:\s*\S)", re.IGNORECASE | re.MULTILINE)


class Preference(BaseModel):
    reasoning: str
    choice: Literal["A", "B", "tie"]


def compare(model: Model, instruction: str, views: Views, criterion: Criterion, *, output_first: bool) -> Comparison:
    """One of the two `ORDERS`. Raises `ModelFailure`."""
    first, second = (views.output, views.target) if output_first else (views.target, views.output)
    parts = comparison_request(criterion, instruction, views.input, first, second)
    choice, reasoning = model.ask(parts, read=read_preference, schema=Preference)
    return Comparison(output_first=output_first, choice=choice, reasoning=reasoning)


def comparison_request(
    criterion: Criterion, instruction: str, before: bytes, first: bytes, second: bytes
) -> list[Part]:
    """Pictures only, whatever the evidence: a figure's structure would show which candidate a program made."""
    candidates: list[Part] = ["The first candidate, A:", first, "The second candidate, B:", second]
    if criterion == "aesthetic":
        return [*candidates, PROMPTS.fill("aesthetic")]
    return ["The original figure:", before, *candidates, PROMPTS.fill("instruction", instruction=instruction)]


def read_preference(reply: str) -> tuple[Choice, str]:
    """The choice and the reasoning. Raises `ValueError`."""
    text = final_text(reply)
    stated = [said for fields in answers_in(reply) if (said := said_in(fields)).answer]
    choices = {CHOICES.read(answer) for answer in [said.answer for said in stated] or [REMARK.sub("on ", text)]}
    if len(choices) > 1:
        raise ValueError("it gives more than one answer")
    return choices.pop(), stated[0].reasoning if stated else reply.strip()
