"""One run's line of a leaderboard: its scores, intervals and breakdowns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Literal

from scidiagedit.core.files import Record
from scidiagedit.edits.tiers import Tier
from scidiagedit.edits.types import EDIT_TYPES
from scidiagedit.eval.records import SCORES
from scidiagedit.eval.statistics import Estimate, Sample, estimate, estimate_of_part
from scidiagedit.eval.summary import EXTRA_LIMITS
from scidiagedit.leaderboard.receipts import Verified
from scidiagedit.leaderboard.result import Entrant, Result, TaskScores
from scidiagedit.leaderboard.verifier import Standing

UNKNOWN_SUBJECT = "unknown"
OTHER_SUBJECTS = "others"
# As many as fit across a page. The paper has 23, most of them with a task or two.
SUBJECT_COLUMNS = 8


class Row(Record):
    name: str
    """The editor's name, made unique on its board."""
    page: str
    """Its page in the site."""
    editor: Entrant
    status: Literal["ranked", "control", "unranked"]
    verification: Verified | None = None
    """None if its scores are only the submitter's word. It is then unranked."""
    why_unranked: str | None
    rank: tuple[int, int] | None
    """The best and the worst that the paired comparisons allow."""
    tasks: int
    raster_outputs: int
    failures: dict[str, int]
    scores: dict[str, Estimate]
    ties: dict[str, float]
    extra: dict[str, Estimate]
    by_tier: dict[Tier, dict[str, Estimate]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """`scores`, over the tasks of each tier."""
    by_edit_type: dict[str, Estimate]
    """The ranking score, over the tasks that ask for an edit of each type."""
    verified_by_edit_type: dict[str, Estimate]
    """`verified`, over the checks of each type."""
    by_subject: dict[str, Estimate]
    against: dict[str, Estimate]
    """Its lead in the ranking score over each other ranked run and control, task by task."""
    cost_per_task: float | None
    judge_cost_per_task: float | None
    seconds_per_task: float | None

    @property
    def failed(self) -> int:
        return sum(self.failures.values())


def _why_unranked(result: Result, standing: Standing) -> str | None:
    if result.partial:
        return f"partial: {result.partial}"
    if result.ranked_by not in result.scores:
        return f"these tasks give no {result.ranked_by} score"
    return None if standing.verified else f"not verified, as {standing.why_not}"


def row_of(result: Result, standing: Standing) -> Row:
    """What can be said of a run alone. Its board gives it a name, a page, a rank and rivals."""
    tasks, score, reason = result.tasks, result.ranked_by, _why_unranked(result, standing)
    scored = [(task, task.scores[score]) for task in tasks if score in task.scores]
    by_type = _grouped((kind, task, value) for task, value in scored for kind in task.edit_types)
    verified = _grouped((kind, task, value) for task in tasks for kind, value in task.verified_by_type.items())
    by_subject = _largest(_grouped((task.subject or UNKNOWN_SUBJECT, task, value) for task, value in scored))
    extra = _grouped((kind, task, value) for task in tasks for kind, value in task.extra.items())
    ties = _grouped((kind, task, value) for task in tasks for kind, value in task.ties.items())
    return Row(
        name=result.editor.name,
        page="",
        editor=result.editor,
        status="unranked" if reason else "control" if result.editor.control else "ranked",
        verification=standing.verified,
        why_unranked=reason,
        rank=None,
        tasks=len(tasks),
        raster_outputs=sum(task.raster for task in tasks),
        failures=dict(sorted(Counter(task.failure for task in tasks if task.failure).items())),
        scores={kind: estimate(result.samples(kind)) for kind in SCORES if kind in result.scores},
        ties={kind: fmean(sample.value for sample in ties[kind]) for kind in SCORES if kind in ties},
        extra={kind: estimate(extra[kind], EXTRA_LIMITS) for kind in sorted(extra)},
        by_tier=result.tiers_from_tasks(),
        by_edit_type={kind: estimate_of_part(by_type[kind]) for kind in EDIT_TYPES if kind in by_type},
        verified_by_edit_type={kind: estimate_of_part(verified[kind]) for kind in EDIT_TYPES if kind in verified},
        by_subject={subject: estimate_of_part(samples) for subject, samples in by_subject.items()},
        against={},
        cost_per_task=_mean_of_known(task.edit_cost for task in tasks),
        judge_cost_per_task=_mean_of_known(task.judge_cost for task in tasks),
        seconds_per_task=_mean_of_known(task.seconds for task in tasks),
    )


def _grouped(values: Iterable[tuple[str, TaskScores, float]]) -> dict[str, list[Sample]]:
    groups = defaultdict(list)
    for group, task, value in values:
        groups[group].append(Sample(task.task_id, task.paper, value))
    return groups


def _largest(subjects: Mapping[str, list[Sample]]) -> dict[str, list[Sample]]:
    """By size, with the smallest pooled if there are too many."""
    names = sorted(subjects, key=lambda name: (-len(subjects[name]), name))
    apart = names if len(names) <= SUBJECT_COLUMNS else names[: SUBJECT_COLUMNS - 1]
    pooled: dict[str, list[Sample]] = defaultdict(list)
    for name in names:
        pooled[name if name in apart else OTHER_SUBJECTS] += subjects[name]
    return pooled


def _mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
