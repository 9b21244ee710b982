"""A run's summary and its forecast, as lines of text."""

from collections.abc import Iterator
from pathlib import Path

from scidiagedit.core.phrases import counted
from scidiagedit.eval.dry_run import Forecast
from scidiagedit.eval.records import RANKING_SCORES, DatasetUsed, Repeats, Summary
from scidiagedit.eval.report import REPORT_FILE
from scidiagedit.eval.statistics import Estimate
from scidiagedit.llm.usage import Usage


def summary_lines(summary: Summary, folder: Path) -> Iterator[str]:
    yield _heading(summary.editor, summary.dataset, summary.tasks, summary.judge)
    rows = {**summary.scores, **{f"{name} (unranked)": score for name, score in summary.extra.items()}}
    parts = {
        f"{name}, tier {tier}": scores[name]
        for name in RANKING_SCORES
        for tier, scores in summary.by_tier.items()
        if name in scores
    }
    width = max(map(len, ["score", *rows, *parts]))
    yield f"\n{_header(width)}"
    for name, score in rows.items():
        ties = f"  ({summary.ties[name]:.0%} ties)" if name in summary.ties else ""
        yield _score_line(name, width, score) + ties
    if parts:
        yield ""
    for name, score in parts.items():
        yield _score_line(name, width, score, "too few papers" if score.bounds_nothing else None)
    yield ""
    if summary.failed:
        kinds = ", ".join(f"{count} {category}" for category, count in summary.failures.items())
        yield f"Failed: {summary.failed} ({kinds}). These score 0."
    yield from _cost_lines(summary, "Cost")
    if summary.partial:
        yield f"Partial, so it will not be ranked: {summary.partial}."
    if summary.repeats:
        yield from _repeats_lines(summary.repeats)
    yield f"Report: {folder / REPORT_FILE}"


def _repeats_lines(repeats: Repeats) -> Iterator[str]:
    passes = {f"pass@{k}": score for k, score in repeats.pass_at.items()}
    width = max(map(len, ["score", *repeats.scores, *passes]))
    yield f"That was the first repeat. Over all {repeats.count}:"
    yield f"\n{_header(width)}  {'sd':>6}  lowest  highest"
    for name, spread in repeats.scores.items():
        line = _score_line(name, width, spread.overall)
        yield f"{line}  {spread.sd:>6.3f}  {min(spread.means):>6.3f}  {max(spread.means):>7.3f}"
    yield from (_score_line(name, width, score) for name, score in passes.items())
    yield ""
    yield from _cost_lines(repeats, "Cost in all")
    if repeats.partial:
        yield f"Partial: {repeats.partial}."


def _cost_lines(spent: Summary | Repeats, title: str) -> Iterator[str]:
    costs = {"editor": spent.edit_cost, "judge": spent.judge_cost}
    if known := [f"{role} {_dollars(cost)}" for role, cost in costs.items() if cost is not None]:
        yield f"{title}: {', '.join(known)}."


def forecast_lines(forecast: Forecast) -> Iterator[str]:
    manifest = forecast.manifest
    judge = manifest.judge.model if manifest.judge else None
    yield _heading(manifest.editor.name, manifest.dataset, len(manifest.task_ids), judge)
    yield f"To edit: {counted(forecast.to_edit, 'task')}{usage_phrase(forecast.editor)}"
    if forecast.judge:
        yield f"To judge: {counted(forecast.to_judge, 'task')}{usage_phrase(forecast.judge)}"
    if forecast.editor and forecast.judge:
        yield f"In all{usage_phrase(forecast.editor + forecast.judge)}"
    if forecast.editor or forecast.judge:
        yield "These are estimates. Retries and a model's hidden reasoning add to them; cached replies are free."
    yield "This was a dry run: no model was called, and nothing was written."


def _header(width: int) -> str:
    return f"{'score':<{width}}  {'mean':>6}  {'95% interval':<16}  tasks"


def _score_line(name: str, width: int, score: Estimate, interval: str | None = None) -> str:
    interval = interval or f"{score.low:.3f} to {score.high:.3f}"
    return f"{name:<{width}}  {score.mean:>6.3f}  {interval:<16}  {score.tasks:>5}"


def _heading(editor: str, dataset: DatasetUsed, tasks: int, judge: str | None) -> str:
    where = f"{dataset.name} ({dataset.hash[:12]}; {dataset.origin_phrase})"
    judged = f", judged by {judge}" if judge else ""
    return f"{editor} on {where}, split {dataset.split}, {counted(tasks, 'task')}{judged}"


def usage_phrase(usage: Usage | None) -> str:
    if usage is None or not usage.calls:
        return "."
    cost = "cost unknown (give --price IN/OUT)" if usage.cost is None else f"about {_dollars(usage.cost)}"
    return f": {usage.calls:,} calls, {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out, {cost}."


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.4f}"
