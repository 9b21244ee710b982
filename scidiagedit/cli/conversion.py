"""The `vectorize` command."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from scidiagedit.cli.app import FIGURES, app
from scidiagedit.cli.batches import successes
from scidiagedit.cli.models import (
    MaxCost,
    Models,
    Parameters,
    Prices,
    model_name,
)
from scidiagedit.cli.options import (
    Jobs,
)

log = logging.getLogger(__name__)


@app.command(rich_help_panel=FIGURES)
def vectorize(
    figures: Annotated[list[Path], typer.Argument(metavar="FIGURE", help="PDF, EPS, SVG, PNG, JPEG or TikZ files.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where each <stem>.svg is written.")],
    ocr: Annotated[bool, typer.Option(help="Recover text that is only outlines or pixels.")] = True,
    jobs: Jobs = None,
    model: Annotated[str | None, model_name("A vision model that redraws raster diagrams.")] = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
) -> None:
    """Turn figures into self-contained SVGs with editable labels, boxes and arrows."""
    from scidiagedit.convert.batch import vectorize_files

    redrawer = Models(price, model_option, max_cost).model("editor", model) if model else None
    for path, result in successes(vectorize_files(figures, out, ocr=ocr, model=redrawer, jobs=jobs), "converted"):
        words = "" if result.words_kept is None else f", {result.words_kept:.0%} of words live"
        print(f"{out / path.stem}.svg: {result.form}, {result.ink:.1%} of ink agrees{words}")
        for note in result.notes:
            log.warning("%s: %s", path, note)
