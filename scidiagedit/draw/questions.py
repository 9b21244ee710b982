"""The questions that a drawing is tested with. They are written before it exists, from the description alone."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue, StringConstraints

from scidiagedit.core.files import Record
from scidiagedit.llm.messages import Message
from scidiagedit.llm.model import Model
from scidiagedit.llm.prompts import Prompts
from scidiagedit.llm.structured import read_json

PROMPTS = Prompts("scidiagedit.draw")
# The paper's four questions: this many on accuracy, and as many on clarity.
OF_EACH = 2
MOST_QUESTIONS = 40
CLOSED = re.compile(r"(?:is|are|was|were|do|does|did|has|have|can|could|would|will|should)\b", re.I)
# A full stop ends a sentence unless it is in a number or an abbreviation such as "p.m.".
SENTENCE = re.compile(r".*?(?:(?<!\.\w)[.!?](?= [A-Z0-9])|$)")

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Retired = Annotated[tuple[JsonValue, ...], Field(exclude_if=lambda stored: not stored)]
"""A field of format version 1. It is kept where it was stored, and decides nothing."""


class Fact(Record):
    statement: Words
    quote: Words
    """The words of the description that state it."""


class Question(Record):
    about: Literal["accuracy", "clarity"]
    text: Words
    answer: Words
    """The gold answer."""
    facts: tuple[int, ...] = ()
    """The facts that it tests, counting from 1."""
    measures: Retired = ()


# No description states this, so no question of the judge's need test it.
LEGIBLE = Question(
    about="clarity",
    text="Which labels, if any, would a pupil find hard to read, as they overlap, are struck through, hidden or tiny?",
    answer="None: every label can be read.",
)


class Quiz(Record):
    facts: Annotated[tuple[Fact, ...], Field(min_length=1)]
    asides: tuple[Words, ...] = ()
    """Words of the description that state nothing about the diagram."""
    questions: tuple[Question, ...]

    @property
    def untested(self) -> list[int]:
        tested = {number for question in self.questions for number in question.facts}
        return [number for number in range(1, len(self.facts) + 1) if number not in tested]

    def with_more(self, questions: Sequence[Question]) -> "Quiz":
        return self.model_copy(update={"questions": (*self.questions, *questions)})


class More(BaseModel):
    questions: tuple[Question, ...]


def quiz_prompt(description: str) -> str:
    return PROMPTS.fill("questions", description=description)


def write_quiz(model: Model, description: str) -> Quiz:
    """Four questions, as many more as it takes to test every fact, and `LEGIBLE`. Raises `ModelFailure`."""
    prompt = quiz_prompt(description)
    quiz = model.ask([prompt], read=partial(_read_quiz, description))
    if quiz.untested:
        facts = "\n".join(f"{number}. {quiz.facts[number - 1].statement}" for number in quiz.untested)
        history = [Message("user", [prompt]), Message("assistant", [quiz.model_dump_json(exclude_defaults=True)])]
        quiz = model.ask([PROMPTS.fill("more_questions", facts=facts)], read=partial(_read_more, quiz), history=history)
    return quiz.with_more([LEGIBLE])


def _read_quiz(description: str, reply: str) -> Quiz:
    quiz = read_json(reply, Quiz)
    _require_whole_description(description, [*(fact.quote for fact in quiz.facts), *quiz.asides])
    for about in ("accuracy", "clarity"):
        if sum(question.about == about for question in quiz.questions) < OF_EACH:
            raise ValueError(f"it has fewer than {OF_EACH} questions on {about}")
    _require_sound_questions(quiz)
    return quiz


def _read_more(quiz: Quiz, reply: str) -> Quiz:
    quiz = quiz.with_more(read_json(reply, More).questions)
    _require_sound_questions(quiz)
    if quiz.untested:
        raise ValueError(f"no question tests fact {', '.join(map(str, quiz.untested))}")
    return quiz


def _require_sound_questions(quiz: Quiz) -> None:
    if len(quiz.questions) > MOST_QUESTIONS:
        raise ValueError(f"it has more than {MOST_QUESTIONS} questions. Test several facts with one")
    for question in quiz.questions:
        if CLOSED.match(question.text) or question.answer.casefold().strip(".") in ("yes", "no"):
            raise ValueError(f'"{question.text}" is a yes/no question. Ask what, which, where or how many')
        if unknown := [number for number in question.facts if not 1 <= number <= len(quiz.facts)]:
            raise ValueError(f"there is no fact {unknown[0]}")


def _require_whole_description(description: str, quotes: Sequence[str]) -> None:
    """A fact that is never listed is never tested, so no sentence and no number may go unquoted."""
    quoted = [False] * len(description)
    for quote in quotes:
        words = re.findall(r"\w+", quote)
        places = list(re.finditer(r"(?<!\d)" + r"\W+".join(words) + r"(?!\d)", description, re.I)) if words else []
        if not places:
            raise ValueError(f'"{quote}" is not in the description. Copy its words exactly, with no gaps')
        # Words that stand twice state two facts, and each needs a quote of its own.
        place = next((place for place in places if not all(quoted[place.start() : place.end()])), places[0])
        quoted[place.start() : place.end()] = [True] * len(place[0])
    for piece in (*SENTENCE.finditer(description), *re.finditer(r"\d+", description)):
        if re.search(r"\w", piece[0]) and not any(quoted[piece.start() : piece.end()]):
            around = description[max(0, piece.start() - 20) : piece.end() + 20]
            raise ValueError(f'no fact quotes "{piece[0].strip()}" (in "{around}"). List that fact, and test it')
