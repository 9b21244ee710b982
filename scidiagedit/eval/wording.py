"""A run's summary and its forecast, as lines of text."""

from collections.abc import Iterator
from pathlib import Path

from scidiagedit.core.phrases import counted
from scidiagedit.core.tables import aligned_table
from scidiagedit.eval.dry_run import Forecast
from scidiagedit.eval.records import RANKING_SCORES, DatasetUsed, Repeats, Summary
from scidiagedit.eval.report import REPORT_FILE
from scidiagedit.eval.statistics import Estimate
from scidiagedit.llm.usage import Usage


def summary_lines(summary: Summary, folder: Path) -> Iterator[str]:
    yield _heading(summary.editor, summary.dataset, summary.tasks, summary.judge)
    rows = [
        _row(f"{name} ({summary.ties[name]:.0%} ties)" if name in summary.ties else name, score)
        for name, score in summary.scores.items()
    ]
    rows += (_row(f"{name} (unranked)", score) for name, score in summary.extra.items())
    rows += (
        _row(f"{name}, tier {tier}", scores[name], "too few papers" if scores[name].bounds_nothing else None)
        for name in RANKING_SCORES
        for tier, scores in summary.by_tier.items()
        if name in scores
    )
    yield _table(rows)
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
    yield f"That was the first repeat. Over all {repeats.count}:"
    rows = [
        [*_row(name, spread.overall), *(f"{value:.3f}" for value in (spread.sd, min(spread.means), max(spread.means)))]
        for name, spread in repeats.scores.items()
    ]
    rows += (_row(f"pass@{k}", score) for k, score in repeats.pass_at.items())
    yield _table(rows, "sd", "lowest", "highest")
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


def _table(rows: list[list[str]], *more: str) -> str:
    return f"\n{aligned_table(['score', 'mean', '95% interval', 'tasks', *more], rows, style='simple')}\n"


def _row(name: str, score: Estimate, interval: str | None = None) -> list[str]:
    return [name, f"{score.mean:.3f}", interval or f"{score.low:.3f} to {score.high:.3f}", str(score.tasks)]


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
