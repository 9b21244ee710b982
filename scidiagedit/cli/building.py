"""The `build` command."""

from pathlib import Path
from typing import Annotated

import typer

from scidiagedit.cli.app import BENCHMARK, app
from scidiagedit.cli.models import (
    Annotator,
    MaxCost,
    Models,
    Parameters,
    Prices,
)
from scidiagedit.cli.options import (
    DatasetName,
    Jobs,
    Scheduler,
    SourceList,
)


@app.command(rich_help_panel=BENCHMARK)
def build(
    sources: SourceList,
    out: Annotated[Path, typer.Option(metavar="DATASET", help="A new or empty folder, or a dataset to replace.")],
    work: Annotated[
        Path | None,
        typer.Option("--work", metavar="WORK", help="The work folder, kept for resuming.", show_default="DATASET.work"),
    ] = None,
    name: DatasetName = None,
    model: Annotator = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Estimate requests and hours, and stop.")] = False,
) -> None:
    """Make a dataset from papers: mine, annotate and export."""
    if dry_run:
        from scidiagedit.mining.forecast import forecast
        from scidiagedit.mining.sources import read_sources

        print(*forecast(read_sources(sources), jobs).lines(), sep="\n")
        return
    from scidiagedit.pipeline.build import build

    annotator = Models(price, model_option, max_cost).model("annotator", model) if model else None
    built = build(sources, out, work=work, name=name, model=annotator, jobs=jobs, scheduler=scheduler)
    print(*built.lines(), f"Written to {out}. The work folder is {built.work}", sep="\n")
