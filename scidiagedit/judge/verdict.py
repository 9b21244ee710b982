"""Judging one output: five calls, and a sixth where there are open-ended questions."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Protocol, TypeVar

from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest
from scidiagedit.core.identity import code_id
from scidiagedit.judge.checklist import answer_checklist, checklist_prompt
from scidiagedit.judge.evidence import PROMPTS, Views, shows_input, subject_of
from scidiagedit.judge.judgement import Evidence, Judgement
from scidiagedit.judge.pairwise import ORDERS, compare, comparison_request
from scidiagedit.llm.failures import ModelFailure
from scidiagedit.llm.messages import likely_tokens
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import ModelSettings, Price, likely_usage
from scidiagedit.llm.usage import Usage
from scidiagedit.svg.figure import Figure

T = TypeVar("T")

# For estimates only. A model's hidden reasoning comes on top.
TOKENS_PER_ANSWER = 80
TOKENS_PER_COMPARISON = 300
TOKENS_OF_STRUCTURE = 4000


class Unjudged(ItemError):
    """The judge gave no usable verdict. This never becomes a score."""


class Start(Protocol):
    """Starts a request, as an executor's `submit` does."""

    def __call__(self, request: Callable[[], T], /) -> Future[T]: ...


def _at_once(request: Callable[[], T]) -> Future[T]:
    done: Future[T] = Future()
    done.set_result(request())
    return done


def judge_views(model: Model, task: Task, views: Views, start: Start = _at_once) -> Judgement:
    """Draws nothing. Its calls follow one another, unless `start` spreads them. Raises `Unjudged` or `StopRun`."""
    ask = partial(compare, model, task.annotation.instruction, views)
    try:
        answers = start(partial(answer_checklist, model, task.annotation.checklist, views.for_questions))
        instruction = [start(partial(ask, "instruction", output_first=first)) for first in ORDERS]
        aesthetic = [start(partial(ask, "aesthetic", output_first=first)) for first in ORDERS]
        # Whatever fails, every call that was paid for is counted.
        wait([answers])
        wait([*instruction, *aesthetic])
        return Judgement(
            judge=judge_id(model.settings, views.evidence),
            subject=views.subject,
            answers=answers.result(),
            instruction=(instruction[0].result(), instruction[1].result()),
            aesthetic=(aesthetic[0].result(), aesthetic[1].result()),
        )
    except ModelFailure as failure:
        raise Unjudged(str(failure)) from None


def judged_scores(task: Task, judgement: Judgement | None) -> dict[str, float]:
    """The judge's scores, or with None, those of an editor that failed."""
    return judgement.scores() if judgement else dict.fromkeys(score_names(task), 0.0)


def judge_id(settings: ModelSettings, evidence: Evidence) -> str:
    """Judged scores are comparable only if this is the same."""
    return digest(settings.fingerprint, evidence, code_id("judge.verdict"))[:16]


def score_names(task: Task) -> tuple[str, ...]:
    """The judged scores that apply to a task."""
    kinds = {question.kind for question in task.annotation.checklist}
    closed = ("semantic", "composite") if kinds - {"open_ended"} else ()
    return ("instruction_win", "aesthetic_win", *closed, *(("open_ended",) if "open_ended" in kinds else ()))


def rescore(judgement: Judgement, task: Task, output: Figure) -> dict[str, float]:
    """The scores of stored verdicts. Raises `ItemError` unless all are there, and are about this task and output."""
    if judgement.subject != subject_of(task, output):
        raise ItemError("its verdicts are about another output or task")
    questions = task.annotation.checklist
    answered = [(a.question_id, a.kind, a.question, a.expected) for a in judgement.answers]
    if answered != [(q.id, q.kind, q.text, q.answer) for q in questions]:
        raise ItemError("its answers are not to the task's checklist")
    for answer, question in zip(judgement.answers, questions, strict=True):
        is_open = question.kind == "open_ended"
        was_verified = is_open and answer.given is not None
        if was_verified != (answer.accepted is not None) or not (is_open or answer.given in (*question.options, None)):
            raise ItemError(f"its answer to {question.id} is not one that the judge can give")
    if any(a.output_first == b.output_first for a, b in (judgement.instruction, judgement.aesthetic)):
        raise ItemError("a comparison was not asked in both orders")
    return judgement.scores()


def estimate(task: Task, evidence: Evidence, price: Price | None) -> Usage:
    """About what judging one output takes, if nothing is cached and no call has to be made again."""
    questions, picture = task.annotation.checklist, task.target_image
    calls = [
        (likely_tokens(request), TOKENS_PER_COMPARISON)
        for request in (
            comparison_request("instruction", task.annotation.instruction, task.input_image, picture, picture),
            comparison_request("aesthetic", "", task.input_image, picture, picture),
        )
    ] * 2
    if questions:
        figure = likely_tokens([picture]) * (evidence != "code") + TOKENS_OF_STRUCTURE * (evidence != "image")
        figures = 2 if shows_input(task) else 1
        asked = likely_tokens([checklist_prompt(questions)])
        calls.append((figures * figure + asked, TOKENS_PER_ANSWER * len(questions)))
    if to_verify := TOKENS_PER_ANSWER * sum(question.kind == "open_ended" for question in questions):
        calls.append((likely_tokens([PROMPTS.fill("verifier", items="")]) + to_verify, to_verify))
    sent, received = map(sum, zip(*calls, strict=True))
    return likely_usage(price, sent, received, len(calls))
