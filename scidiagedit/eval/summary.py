"""From a run's results to its means, intervals and counts."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from statistics import fmean, stdev

from scidiagedit.edits.tiers import TIERS, Tier
from scidiagedit.eval.records import CHECK_SCORES, SCORES, Manifest, Repeats, Spread, Summary, TaskResult, samples
from scidiagedit.eval.statistics import Estimate, Sample, estimate, estimate_of_part, pass_at

EXTRA_LIMITS = (0.0, 100.0)


def summarize(manifest: Manifest, results: Sequence[TaskResult]) -> Summary:
    scored = [result for result in results if result.unscored is None]
    failures = Counter(result.failure.category for result in scored if result.failure)
    unjudged = sum(result.unjudged is not None for result in scored)
    unscored = len(manifest.task_ids) - len(scored)
    times = [result.seconds for result in scored if result.seconds is not None]
    # Until the judge has given a verdict, its scores would be made of the failures' zeros alone.
    names = CHECK_SCORES if unjudged and unjudged + failures.total() == len(scored) else SCORES
    return Summary(
        editor=manifest.editor.name,
        dataset=manifest.dataset,
        judge=manifest.judge.model if manifest.judge else None,
        tasks=len(manifest.task_ids),
        failed=failures.total(),
        unjudged=unjudged,
        unscored=unscored,
        partial=_why_partial(manifest, unscored, unjudged),
        failures=dict(sorted(failures.items())),
        scores={name: estimate(values) for name in names if (values := samples(scored, name))},
        by_tier=by_tier({r.task_id: r.tier for r in scored}, names, partial(samples, scored)),
        ties={
            name: fmean(result.ties[name] for result in scored if name in result.ties)
            for name in sorted({name for result in scored for name in result.ties})
        },
        extra={
            name: estimate(
                (Sample(r.task_id, r.provenance.paper, r.extra[name]) for r in scored if name in r.extra), EXTRA_LIMITS
            )
            for name in sorted({name for result in scored for name in result.extra})
        },
        seconds_per_task=fmean(times) if times else None,
        edit_cost=_total(result.edit_cost for result in results),
        judge_cost=_total(result.judge_cost for result in results),
    )


def summarize_repeats(manifest: Manifest, repeats: Sequence[Sequence[TaskResult]]) -> Repeats:
    count, results = len(repeats), [result for repeat in repeats for result in repeat]
    tries = {name: _tries(repeats, name) for name in SCORES}
    whole = Counter(result.task_id for result in results if not (result.unscored or result.unjudged))
    lacking = sum(whole[task_id] < count for task_id in manifest.task_ids)
    return Repeats(
        count=count,
        partial=f"{lacking} of {len(manifest.task_ids)} tasks lack scores in some repeat" if lacking else None,
        scores={name: _spread(tasks) for name, tasks in tries.items() if tasks},
        pass_at={
            k: estimate(
                task[0]._replace(value=pass_at(k, count, sum(each.value == 1 for each in task)))
                for task in tries["solved"]
            )
            for k in range(1, count + 1)
            if tries["solved"]
        },
        edit_cost=_total(result.edit_cost for result in results),
        judge_cost=_total(result.judge_cost for result in results),
    )


def task_means(repeats: Sequence[Sequence[TaskResult]], score: str) -> list[Sample]:
    """Each task's mean over the repeats, if all of them have the score."""
    return list(map(_mean_of, _tries(repeats, score)))


def _tries(repeats: Sequence[Sequence[TaskResult]], score: str) -> list[list[Sample]]:
    """For each task that has the score in every repeat, its values in order."""
    by_task = defaultdict(list)
    for sample in (sample for repeat in repeats for sample in samples(repeat, score)):
        by_task[sample.task_id].append(sample)
    return [task for task in by_task.values() if len(task) == len(repeats)]


def _mean_of(task: Sequence[Sample]) -> Sample:
    return task[0]._replace(value=fmean(each.value for each in task))


def _spread(tasks: Sequence[Sequence[Sample]]) -> Spread:
    means = tuple(fmean(each.value for each in repeat) for repeat in zip(*tasks, strict=True))
    return Spread(means=means, sd=stdev(means), overall=estimate(map(_mean_of, tasks)))


def by_tier(
    tiers: Mapping[str, Tier | None], names: Sequence[str], samples_of: Callable[[str], list[Sample]]
) -> dict[Tier, dict[str, Estimate]]:
    """Each named score over the tasks of each tier, where there are any. `tiers` is by task id."""
    found: dict[Tier, dict[str, Estimate]] = {}
    for tier, name in product(TIERS, names):
        if part := [sample for sample in samples_of(name) if tiers[sample.task_id] == tier]:
            found.setdefault(tier, {})[name] = estimate_of_part(part)
    return found


def _why_partial(manifest: Manifest, unscored: int, unjudged: int) -> str | None:
    asked, in_split = len(manifest.task_ids), manifest.dataset.tasks
    reasons = (
        asked < in_split and f"it covers {asked} of the split's {in_split} tasks",
        unscored and f"{unscored} of {asked} tasks are not scored yet",
        unjudged and f"{unjudged} of {asked} tasks are not judged yet",
    )
    return "; ".join(reason for reason in reasons if reason) or None


def _total(costs: Iterable[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return math.fsum(known) if known else None
