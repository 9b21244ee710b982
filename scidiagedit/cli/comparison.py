"""`diff`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from scidiagedit.cli.app import FIGURES, app


@app.command(rich_help_panel=FIGURES)
def diff(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="A PDF, SVG, EPS, PNG, JPEG or TikZ file.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="Its revision, in any of those formats.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict and the claims as JSON.")] = False,
    draw: Annotated[
        Path | None,
        typer.Option(metavar="PNG", help="Draw the objects that were read, and their matches, in this file."),
    ] = None,
) -> None:
    """Say what changed between two figures."""
    from scidiagedit.annotation.report import compare_files
    from scidiagedit.core.errors import UserError
    from scidiagedit.core.files import write_atomic
    from scidiagedit.core.parallel import Workers

    if draw and (draw.suffix.lower() != ".png" or draw.resolve() in (before.resolve(), after.resolve())):
        raise UserError(f"--draw {draw}: name a file that ends in .png, other than the two figures.")
    with Workers(1) as workers:
        report, picture = compare_files(before, after, workers, draw=draw is not None)
    if draw and picture:
        write_atomic(draw, picture)
    if as_json:
        print(json.dumps(report.model_dump(mode="json"), ensure_ascii=False))
        return
    print(
        f"{report.verdict} (the claims explain {report.explained:.0%} of the change)"
        if report.claims
        else report.verdict
    )
    for claim in report.claims:
        print(f"  {'left over' if claim.kind == 'leftover' else claim.type}: {claim.sentence}")
