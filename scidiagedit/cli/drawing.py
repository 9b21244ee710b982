"""`draw`."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scidiagedit.cli.app import FIGURES, app
from scidiagedit.cli.models import (
    DryRun,
    MaxCost,
    Models,
    Parameters,
    Prices,
    model_name,
)
from scidiagedit.cli.options import (
    Concurrency,
    Jobs,
)
from scidiagedit.core.errors import UserError
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY

if TYPE_CHECKING:
    from scidiagedit.draw.descriptions import Description
    from scidiagedit.draw.dry_run import Forecast
    from scidiagedit.draw.summary import Summary

FILE_NAME = re.compile(r"\S+\.[a-z]{2,4}|.*\.(?:txt|csv|tsv|md|xlsx)", re.I)


@app.command(rich_help_panel=FIGURES)
def draw(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the diagrams go. Running this again resumes it.")],
    model: Annotated[str, model_name("Writes the TikZ, in the editor's role.")],
    description: Annotated[
        str | None, typer.Argument(metavar="DESCRIPTION", help="What to draw, or a .txt or .csv file of descriptions.")
    ] = None,
    examples: Annotated[bool, typer.Option("--examples", help="Draw the built-in K-12 descriptions.")] = False,
    rounds: Annotated[int, typer.Option(min=1, max=20, metavar="N", help="The most drawings of each description.")] = 4,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="DIR/labels.csv as people filled it in, to measure agreement.")
    ] = None,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    jobs: Jobs = None,
    judge: Annotated[
        str | None,
        model_name("A vision model that asks and answers.", "--model"),
    ] = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
    dry_run: DryRun = False,
) -> None:
    """Draw diagrams in TikZ from descriptions, and redraw them until they answer their questions."""
    descriptions = _descriptions(description, examples)
    models = Models(price, model_option, max_cost)
    arguments = descriptions, out, models.model("editor", model), models.model("judge", judge or model)

    from scidiagedit.draw import batch
    from scidiagedit.draw.dry_run import forecast

    if dry_run:
        print("\n".join(_forecast_lines(forecast(*arguments, rounds=rounds, labels=labels))))
        return
    summary = batch.draw(*arguments, rounds=rounds, labels=labels, concurrency=concurrency, jobs=jobs)
    print("\n".join(_summary_lines(summary, out)))
    for result in summary.results:
        if result.best_round is None:
            print(f"error: {result.id}: {result.problem or result.faults[0]}", file=sys.stderr)
    raise typer.Exit(int(any(result.best_round is None for result in summary.results)))


def _descriptions(given: str | None, examples: bool) -> "list[Description]":
    from scidiagedit.draw.descriptions import EXAMPLES, Description, read_descriptions

    if (given is None) != examples:
        raise UserError("give one of a description, a file of descriptions, or --examples.")
    if given is None:
        return read_descriptions(EXAMPLES)
    # Unlike pathlib, this does not raise on text that is too long to be a name.
    if os.path.exists(given):  # noqa: PTH110
        return read_descriptions(Path(given))
    if FILE_NAME.fullmatch(given):
        raise UserError(f"there is no file {given}. Check its name, or describe a diagram in a sentence.")
    return [Description.of(given)]


def _forecast_lines(forecast: "Forecast") -> Iterator[str]:
    from scidiagedit.eval.wording import usage_phrase

    yield from (f"{each.id} cannot be drawn: {each.problem}" for each in forecast.descriptions if each.problem)
    yield f"To draw: {forecast.to_draw} of {len(forecast.descriptions)} descriptions."
    if forecast.most.calls:
        yield f"If each is accepted at once{usage_phrase(forecast.least)}"
        yield f"If each takes every round{usage_phrase(forecast.most)}"
        yield "These are estimates. Repairs, retries and hidden reasoning add to them; cached replies are free."
    yield "This was a dry run: no model was called, and nothing was written."


def _summary_lines(summary: "Summary", out: Path) -> Iterator[str]:
    for result in summary.results:
        if result.best_round is not None:
            ending = "accepted" if result.ending == "accepted" else f"NOT ACCEPTED ({result.ending.replace('_', ' ')})"
            yield f"{out / result.id / 'diagram.png'}: {ending}, round {result.best_round} of {result.rounds}"
            yield from (f"  {fault}" for fault in result.faults)
    if len(summary.results) > 1 and summary.rounds:
        yield f"\nOf {len(summary.results) - summary.count('failed')} finished descriptions:"
        yield "round  accepted  questions unsatisfied"
        yield from (f"{row.round:>5}  {row.accepted:>8.0%}  {row.unsatisfied:>21.1%}" for row in summary.rounds)
    if summary.agreement:
        yield "\nAgreement with people:"
        yield from (f"  {shown}: {found}" for shown, found in summary.agreement.by_evidence.items())
    yield f"\nReport: {out / 'report.html'}"
