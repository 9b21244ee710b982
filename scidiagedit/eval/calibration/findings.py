"""What a judge's verdicts on test cases say about it: accuracy, position bias and agreement."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from scidiagedit.core.files import Document, Record
from scidiagedit.judge.agreement import Agreement, agreement
from scidiagedit.judge.judgement import Answer, Comparison, Criterion, Evidence, Outcome
from scidiagedit.llm.usage import Usage

Part = Literal["checklist"] | Criterion
LabelKey = tuple[str, str, str]
"""A task, a case, and a question's id or a criterion."""

# The known cases are plain ones. A judge that misses more than one in five will do worse on real outputs.
LEAST_ACCURACY = 0.8
# Tossing a coin picks the same position in both orders half the time, and a sound judge hardly ever does.
MOST_SAME_POSITION = 0.25
# The usual lower bound of "substantial" agreement.
LEAST_KAPPA = 0.6
MOST_UNJUDGED = 0.05


class Trial(Record):
    """One part of the judge on one case: what it should say, and what it said."""

    task_id: str
    case: str
    part: Part
    should_be_right: Mapping[str, bool] = {}
    should_end: Outcome | None = None
    by_checks: tuple[tuple[tuple[str, ...], bool], ...] = ()
    """For each claim, its questions and whether its model-free checks pass."""
    answers: tuple[Answer, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    unjudged: str | None = None

    def marks(self) -> list[bool]:
        """For each verdict that is known in advance, whether the judge gave it."""
        known = self.should_be_right
        marks = [answer.correct == known[answer.question_id] for answer in self.answers if answer.question_id in known]
        return marks + [each.outcome == self.should_end for each in self.comparisons if self.should_end]


class Accuracy(Record):
    case: str
    part: Part
    right: int
    total: int


class PositionBias(Record):
    """Of the comparisons of two different figures, how many went to the same position in both orders."""

    pairs: int
    always_first: int
    always_second: int


class Calibration(Document):
    """`calibration.json`."""

    judge: str
    judge_id: str
    evidence: Evidence
    dataset: str
    """Its name, hash, split and origin."""
    tasks: int
    not_made: dict[str, int]
    """For each known case, the tasks where it could not be made, or the checks did not confirm it."""
    accuracy: tuple[Accuracy, ...]
    position: PositionBias
    with_checks: Agreement
    with_people: Agreement | None
    unjudged: int
    flags: tuple[str, ...]
    usage: Usage
    trials: tuple[Trial, ...]


def accuracy(trials: Iterable[Trial]) -> tuple[Accuracy, ...]:
    marks: dict[tuple[str, Part], list[bool]] = defaultdict(list)
    for trial in trials:
        marks[trial.case, trial.part] += trial.marks()
    rows = ((case, part, each) for (case, part), each in sorted(marks.items()) if each)
    return tuple(Accuracy(case=case, part=part, right=sum(each), total=len(each)) for case, part, each in rows)


def position_bias(trials: Iterable[Trial]) -> PositionBias:
    # Only where one figure is plainly better: between equals, a choice has nothing else to go by.
    pairs = [{each.choice for each in t.comparisons} for t in trials if t.comparisons and t.should_end == "loss"]
    return PositionBias(pairs=len(pairs), always_first=pairs.count({"first"}), always_second=pairs.count({"second"}))


def with_checks(trials: Iterable[Trial]) -> Agreement:
    """Claim by claim: whether all its questions were answered right, against whether all its checks pass."""
    return agreement(
        (all(answer.correct for answer in trial.answers if answer.question_id in questions), passed)
        for trial in trials
        if trial.answers
        for questions, passed in trial.by_checks
    )


def with_people(trials: Iterable[Trial], labels: Mapping[LabelKey, bool]) -> Agreement:
    """Verdict by verdict: whether it counts for the output. A comparison's label meets the verdict of each order."""
    return agreement((verdict, labels[key]) for key, verdict in verdicts(trials) if key in labels)


def verdicts(trials: Iterable[Trial]) -> Iterator[tuple[LabelKey, bool]]:
    for trial in trials:
        yield from (((trial.task_id, trial.case, answer.question_id), answer.correct) for answer in trial.answers)
        yield from (((trial.task_id, trial.case, trial.part), each.outcome != "loss") for each in trial.comparisons)


def flags(trials: Sequence[Trial], people: Agreement | None) -> Iterator[str]:
    """The reasons not to trust this judge."""
    bias = position_bias(trials)
    if bias.always_first + bias.always_second > MOST_SAME_POSITION * bias.pairs:
        yield (
            f"position bias: of {bias.pairs} comparisons, it chose the first figure in both orders in "
            f"{bias.always_first}, and the second in {bias.always_second}"
        )
    for row in accuracy(trials):
        if row.right < LEAST_ACCURACY * row.total:
            yield f"low accuracy: {row.right} of {row.total} {row.part} verdicts right on the {row.case} case"
    for other, found in (("the model-free checks", with_checks(trials)), ("people", people)):
        if found and found.kappa is not None and found.kappa < LEAST_KAPPA:
            yield f"low agreement with {other}: kappa {found.kappa:.2f}"
    if alone := sum(any(answer.asked_alone for answer in trial.answers) for trial in trials):
        yield f"it could not answer a whole checklist in {alone} trials, so each question took a call of its own"
    reasons = [trial.unjudged for trial in trials if trial.unjudged]
    if len(reasons) > MOST_UNJUDGED * len(trials):
        yield f"no usable verdict in {len(reasons)} of {len(trials)} trials (first: {reasons[0]})"
