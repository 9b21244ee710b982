"""What the votes say: preferences with intervals, and how far scores and people agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from scidiagedit.core.files import Document, Record
from scidiagedit.eval.records import JUDGE_SCORES, DatasetUsed
from scidiagedit.eval.statistics import Estimate, Sample, estimate
from scidiagedit.eval.study.plan import CRITERIA, Criterion, Study, Vote, Which

REPORT_FILE = "report.json"
# The scores that set out to measure what each question asks.
COUNTERPARTS: dict[Criterion, tuple[str, ...]] = {
    "polish": ("aesthetic_win",),
    "faithfulness": ("instruction_win", "semantic", "structural"),
}


class Agreement(Record):
    share: Estimate | None
    """Of the votes on tasks where the score prefers one output, the share that prefer the same one."""
    votes: int
    undecided: int
    """Votes on tasks where the two outputs score alike, or where one has no score."""


class Finding(Record):
    votes: tuple[int, int]
    first_preferred: Estimate
    left_preferred: Estimate
    between_participants: Estimate | None
    """How often two people who saw the same task chose the same output."""
    with_scores: dict[str, Agreement]


class Report(Document):
    editors: tuple[str, str]
    dataset: DatasetUsed
    judge: str | None
    """The judge of both runs, if they had the same one."""
    participants: int
    trials: int
    answered: int
    failed: tuple[int, int]
    findings: dict[Criterion, Finding]

    def lines(self) -> Iterator[str]:
        (first, second), dataset = self.editors, self.dataset
        yield f"{first} against {second}, on {self.trials} tasks"
        yield f"Dataset {dataset.name}, hash {dataset.hash[:12]}, split {dataset.split}, {dataset.tasks} tasks"
        yield f"These are {dataset.origin_phrase}."
        yield f"Participants: {self.participants}. Answers: {self.answered} of {self.participants * self.trials}."
        for editor, failed in zip(self.editors, self.failed, strict=True):
            if failed:
                yield f"{editor} failed on {failed} of the split's tasks, which could not be shown."
        for criterion, finding in self.findings.items():
            yield f"\n{criterion.capitalize()}: {finding.votes[0]} votes for {first}, {finding.votes[1]} for {second}"
            yield _line(f"prefer {first}", finding.first_preferred)
            yield _line("prefer the left side", finding.left_preferred)
            if finding.between_participants:
                yield _line("agree with each other", finding.between_participants)
            for score, found in finding.with_scores.items():
                counts = f"over {found.votes} votes; it prefers neither output for {found.undecided}"
                yield f"{_line(f'agree with {score}', found.share)}  {counts}"
        if self.findings:
            yield "\nBrackets are 95% intervals from a bootstrap over papers, for these participants."
            unjudged = "Agreement with the judge needs both runs to be judged, by the same judge."
            yield f"The judge is {self.judge}." if self.judge else unjudged


def report_on(study: Study) -> Report:
    votes = study.votes()
    first, second = (run.manifest.judge for run in study.runs)
    judge = first.model if first and first == second else None
    preferences = {
        score: preferred
        for score, preferred in _preferences(study).items()
        if judge is not None or score not in JUDGE_SCORES
    }
    papers = {trial.task_id: trial.paper for trial in study.plan.trials}
    return Report(
        editors=study.plan.editors,
        dataset=study.plan.dataset,
        judge=judge,
        participants=len({vote.participant for vote in votes}),
        trials=len(papers),
        answered=len(votes),
        failed=study.plan.failed,
        findings={criterion: _finding(criterion, votes, papers, preferences) for criterion in CRITERIA if votes},
    )


def _preferences(study: Study) -> dict[str, dict[str, Which]]:
    """For each score that both runs have, the run that it prefers on each task where it prefers one."""
    first, second = ({result.task_id: result.scores for result in run.results()} for run in study.runs)
    preferences: dict[str, dict[str, Which]] = {}
    for task_id in first.keys() & second.keys():
        for score in first[task_id].keys() & second[task_id].keys():
            by_task = preferences.setdefault(score, {})
            if lead := first[task_id][score] - second[task_id][score]:
                by_task[task_id] = 0 if lead > 0 else 1
    return preferences


def _finding(
    criterion: Criterion, votes: list[Vote], papers: Mapping[str, str], preferences: Mapping[str, Mapping[str, Which]]
) -> Finding:
    def share(outcomes: Iterable[tuple[str, bool]]) -> Estimate:
        return estimate(Sample(task_id, papers[task_id], float(outcome)) for task_id, outcome in outcomes)

    choices = [(vote.task_id, vote.preferred[criterion]) for vote in votes]
    by_task = defaultdict(list)
    for task_id, choice in choices:
        by_task[task_id].append(choice)
    pairs = [(task_id, a == b) for task_id, made in by_task.items() for a, b in combinations(made, 2)]
    with_scores = {}
    for score in (score for score in COUNTERPARTS[criterion] if score in preferences):
        decided = [(t, choice == preferences[score][t]) for t, choice in choices if t in preferences[score]]
        with_scores[score] = Agreement(
            share=share(decided) if decided else None, votes=len(decided), undecided=len(choices) - len(decided)
        )
    for_second = sum(choice for _, choice in choices)
    return Finding(
        votes=(len(choices) - for_second, for_second),
        first_preferred=share((task_id, choice == 0) for task_id, choice in choices),
        left_preferred=share((vote.task_id, vote.preferred[criterion] == vote.left) for vote in votes),
        between_participants=share(pairs) if pairs else None,
        with_scores=with_scores,
    )


def _line(label: str, share: Estimate | None) -> str:
    value = f"{share.mean:.3f} [{share.low:.3f}, {share.high:.3f}]" if share else "–"
    return f"  {value:<20}  {label}"
