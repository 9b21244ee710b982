"""The checklist: every question in one call, answered from one figure, with nothing that gives the answers away."""

import string
from collections.abc import Sequence
from functools import partial
from itertools import product

from scidiagedit.benchmark.task import Question
from scidiagedit.judge.answers import Answers, read_answers
from scidiagedit.judge.choices import Choices
from scidiagedit.judge.evidence import PROMPTS
from scidiagedit.judge.judgement import Answer
from scidiagedit.judge.verifier import verify
from scidiagedit.llm.failures import BadReply, CappedByServer
from scidiagedit.llm.messages import Part
from scidiagedit.llm.model import Model

CANNOT_TELL = "cannot tell"
LETTERS = [*string.ascii_uppercase, *map("".join, product(string.ascii_uppercase, repeat=2))]


def answer_checklist(model: Model, questions: Sequence[Question], figure: Sequence[Part]) -> tuple[Answer, ...]:
    """One call, and one to the verifier if a question is open-ended. Raises `ModelFailure`."""
    if not questions:
        return ()

    def ask_alone(question: Question) -> Answer:
        prompt = PROMPTS.fill("question", question=wording(question))
        [answer] = model.ask([*figure, prompt], read=partial(_read, [question]))
        return answer.model_copy(update={"asked_alone": True})

    try:
        answers = model.ask([*figure, checklist_prompt(questions)], read=partial(_read, questions), schema=Answers)
    except (BadReply, CappedByServer) as failure:
        if isinstance(failure, BadReply) and failure.refused:
            raise
        # Small models cannot keep to a list or to JSON, however often they are told, but do answer a short question.
        answers = list(map(ask_alone, questions))
    return verify(model, answers)


def checklist_prompt(questions: Sequence[Question]) -> str:
    listed = (f"{number}. {wording(question)}" for number, question in enumerate(questions, start=1))
    return PROMPTS.fill("checklist", questions="\n".join(listed))


def wording(question: Question) -> str:
    """The question with its options, as it is put."""
    text = " ".join(question.text.split())
    if question.kind == "multiple_choice":
        return "\n".join([text, *(f"   {letter}) {' '.join(o.split())}" for letter, o in _lettered(question).items())])
    return f"{text} ({' or '.join(question.options)})" if question.kind == "yes_no" else text


def choices_of(question: Question) -> Choices[str | None]:
    """Reads an answer to a closed question as one of its options, or as None for "cannot tell"."""
    letters = _lettered(question) if question.kind == "multiple_choice" else {}
    options = {option: option for option in question.options}
    escape = {} if CANNOT_TELL in map(str.casefold, options) else {CANNOT_TELL: None}
    as_listed = {f"{letter}) {option}": option for letter, option in letters.items()}
    return Choices({**escape, **as_listed, **options, **letters})


def _lettered(question: Question) -> dict[str, str]:
    # Panels are often called A and B. Such letters are not used for options, or the answer "B" could mean either.
    taken = {option.strip("(). ").upper() for option in question.options}
    return dict(zip((letter for letter in LETTERS if letter not in taken), question.options, strict=False))


def _read(questions: Sequence[Question], reply: str) -> list[Answer]:
    answers = []
    for number, (question, said) in enumerate(zip(questions, read_answers(reply, len(questions)), strict=True), 1):
        if question.kind == "open_ended":
            given = None if said.answer.casefold().strip(". ") == CANNOT_TELL else said.answer
        else:
            try:
                given = choices_of(question).read(said.answer)
            except ValueError as problem:
                raise ValueError(f"for question {number}, {problem}") from None
        answers.append(
            Answer(
                question_id=question.id,
                kind=question.kind,
                question=question.text,
                expected=question.answer,
                given=given,
                reasoning=said.reasoning,
            )
        )
    return answers
