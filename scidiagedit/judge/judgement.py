"""What the judge said about one output. Only verdicts are stored; every score is worked out from them."""

from collections.abc import Iterable
from statistics import fmean
from typing import Literal

from scidiagedit.core.files import Record

Evidence = Literal["image", "code", "both"]
Criterion = Literal["instruction", "aesthetic"]
Choice = Literal["first", "second", "tie"]
Outcome = Literal["win", "tie", "loss"]


class Answer(Record):
    question_id: str
    kind: Literal["yes_no", "multiple_choice", "open_ended"]
    question: str
    expected: str
    given: str | None
    """An option's text or a free answer. None if the judge could not tell from the figure, which is wrong."""
    reasoning: str
    asked_alone: bool = False
    """True if the judge gave no usable reply to the whole checklist, so that each question took a call."""
    accepted: bool | None = None
    verifier_reasoning: str | None = None
    """`accepted` and this are the verifier's verdict on an open-ended answer."""

    @property
    def correct(self) -> bool:
        return bool(self.accepted) if self.kind == "open_ended" else self.given == self.expected


class Comparison(Record):
    """The output against the author's revision, in one order."""

    output_first: bool
    choice: Choice
    reasoning: str

    @property
    def outcome(self) -> Outcome:
        """For the output."""
        if self.choice == "tie":
            return "tie"
        return "win" if (self.choice == "first") == self.output_first else "loss"


class Judgement(Record):
    judge: str
    """`judge_id` of the judge."""
    subject: str
    """`subject_of` the task and the output."""
    answers: tuple[Answer, ...]
    instruction: tuple[Comparison, Comparison]
    aesthetic: tuple[Comparison, Comparison]

    @property
    def semantic(self) -> float | None:
        return _share(answer.correct for answer in self.answers if answer.kind != "open_ended")

    @property
    def open_ended(self) -> float | None:
        return _share(answer.correct for answer in self.answers if answer.kind == "open_ended")

    @property
    def instruction_win(self) -> float:
        return _at_least_as_good(self.instruction)

    @property
    def aesthetic_win(self) -> float:
        return _at_least_as_good(self.aesthetic)

    @property
    def composite(self) -> float | None:
        return None if self.semantic is None else self.aesthetic_win * self.semantic

    def scores(self) -> dict[str, float]:
        """The scores that apply, by name."""
        scores = {
            "semantic": self.semantic,
            "open_ended": self.open_ended,
            "instruction_win": self.instruction_win,
            "aesthetic_win": self.aesthetic_win,
            "composite": self.composite,
        }
        return {name: score for name, score in scores.items() if score is not None}

    def ties(self) -> dict[str, float]:
        """For each win rate, the share of its comparisons that were ties."""
        pairs = {"instruction_win": self.instruction, "aesthetic_win": self.aesthetic}
        return {name: fmean(each.choice == "tie" for each in pair) for name, pair in pairs.items()}


def _at_least_as_good(comparisons: Iterable[Comparison]) -> float:
    return fmean(comparison.outcome != "loss" for comparison in comparisons)


def _share(verdicts: Iterable[bool]) -> float | None:
    counted = list(verdicts)
    return fmean(counted) if counted else None
