"""`render` and `lint`."""

import json
import logging
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal

import typer

from scidiagedit.cli.app import FIGURES, app
from scidiagedit.cli.batches import successes
from scidiagedit.cli.options import (
    Jobs,
)

log = logging.getLogger(__name__)

# Findings of one kind that are printed. A plot may have hundreds of small labels.
SHOWN = 10


@app.command(rich_help_panel=FIGURES)
def render(
    figures: Annotated[list[Path], typer.Argument(metavar="FIGURE", help="SVGs, or any file that vectorize reads.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where each <stem>.png or <stem>.pdf is written.")],
    size: Annotated[int, typer.Option(metavar="PIXELS", help="Of a PNG's long side.")] = 1200,
    to: Annotated[
        Literal["png", "pdf"], typer.Option("--format", case_sensitive=False, help="A PDF is vectors, for LaTeX.")
    ] = "png",
    jobs: Jobs = None,
) -> None:
    """Draw figures as the scores see them, the same on every machine."""
    from scidiagedit.convert.render_files import render_files

    for path, result in successes(render_files(figures, out, size=size, to=to, jobs=jobs), "rendered"):
        print(result.path)
        for warning in result.warnings:
            log.warning("%s: %s", path, warning)


@app.command(rich_help_panel=FIGURES)
def lint(
    figure: Annotated[Path, typer.Argument(metavar="FIGURE", help="An SVG, or any file that vectorize reads.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every finding as JSON.")] = False,
) -> None:
    """Find text that overlaps, overflows or is crossed, shapes that collide, loose arrows and blank bands.

    The exit status is 1 if there are any.
    """
    from scidiagedit.pipeline.lint_files import lint_file

    findings, warnings = lint_file(figure)
    for warning in warnings:
        log.warning("%s: %s", figure, warning)
    if as_json:
        print(json.dumps({"findings": [asdict(finding) for finding in findings]}, ensure_ascii=False))
    elif not findings:
        print("no faults found")
    else:
        for kind, group in groupby(findings, lambda finding: finding.kind):
            messages = [finding.message for finding in group]
            if len(messages) > SHOWN:
                messages[SHOWN:] = [f"and {len(messages) - SHOWN} more, which --json lists."]
            print(*(f"{kind}: {message}" for message in messages), sep="\n")
    raise typer.Exit(1 if findings else 0)
