"""A batch in figures: how each description ended, and the share accepted and unsatisfied after each round."""

from collections.abc import Sequence
from typing import Literal

from scidiagedit.core.files import Document, Record
from scidiagedit.draw.labels import HumanAgreement
from scidiagedit.draw.records import Drawing, Ending, Round, Setup
from scidiagedit.llm.usage import Usage


class Result(Record):
    id: str
    description: str
    ending: Ending | Literal["failed"]
    """`failed` is for a bad description, or a judge or a server that failed. Running again tries it again."""
    problem: str | None = None
    rounds: int = 0
    best_round: int | None = None
    """None if no round was drawn."""
    faults: tuple[str, ...] = ()
    """What is still wrong in the best round."""


class RoundFigures(Record):
    """Over the descriptions that did not fail. One that has stopped counts with its last round."""

    round: int
    tried: int
    """Descriptions that had this round."""
    accepted: float
    """The share of descriptions that are accepted by now."""
    unsatisfied: float
    """The share of questions that the latest drawings leave unsatisfied. Code that does not compile satisfies none."""
    unsatisfied_in_best: float
    """The same for the best drawings so far."""


class Summary(Document):
    """`summary.json`."""

    setup: Setup
    results: tuple[Result, ...]
    rounds: tuple[RoundFigures, ...]
    agreement: HumanAgreement | None
    usage: Usage
    """Of the drawings, including earlier runs and replies from the cache."""

    def count(self, ending: str) -> int:
        return sum(result.ending == ending for result in self.results)


def result_of(name: str, drawing: Drawing, most_rounds: int) -> Result:
    best, ending = drawing.best, drawing.ending(most_rounds)
    if best is None or ending is None:
        raise ValueError("the drawing is not finished")
    return Result(
        id=name,
        description=drawing.description,
        ending=ending,
        rounds=len(drawing.rounds),
        best_round=best.number if best.drawn else None,
        faults=tuple(best.feedback),
    )


def round_figures(drawings: Sequence[Drawing]) -> tuple[RoundFigures, ...]:
    questions = sum(len(drawing.quiz.questions) for drawing in drawings)

    def unsatisfied(rounds: Sequence[Round]) -> float:
        pairs = zip(drawings, rounds, strict=True)
        return sum(len(made.unsatisfied if made.drawn else each.quiz.questions) for each, made in pairs) / questions

    figures = []
    for number in range(1, max((len(drawing.rounds) for drawing in drawings), default=0) + 1):
        latest = [drawing.rounds[:number][-1] for drawing in drawings]
        best = [min(drawing.rounds[:number], key=lambda made: made.badness) for drawing in drawings]
        figures.append(
            RoundFigures(
                round=number,
                tried=sum(made.number == number for made in latest),
                accepted=sum(made.accepted for made in latest) / len(drawings),
                unsatisfied=unsatisfied(latest),
                unsatisfied_in_best=unsatisfied(best),
            )
        )
    return tuple(figures)
