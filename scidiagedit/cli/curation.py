"""`curate`."""

import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from scidiagedit.cli.app import BENCHMARK, app
from scidiagedit.cli.models import (
    MaxCost,
    Models,
    Parameters,
    Prices,
    model_name,
)
from scidiagedit.core.errors import UserError


@app.command(rich_help_panel=BENCHMARK)
def curate(
    work: Annotated[Path, typer.Argument(metavar="WORK", help="An annotated work folder.")],
    decisions: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Where decisions are saved, such as annotation/NAME.yaml. The work folder remembers it.",
            show_default="WORK/decisions.yaml",
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="On 127.0.0.1.", show_default="the first free one from 7860"),
    ] = None,
    model: Annotated[str | None, model_name("A vision model to chat with.")] = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
) -> None:
    """Review each pair, its instruction and its checklist in a browser on this machine."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise UserError("curate needs the extra `curate`. Install it, as with pip install '.[curate]' in a clone.")
    from scidiagedit.annotation.curate.review import Review

    annotator = Models(price, model_option, max_cost).model("annotator", model) if model else None
    review = Review(work, decisions)
    from scidiagedit.annotation.curate.serve import serving

    with serving(review, model=annotator, port=port) as url, suppress(KeyboardInterrupt):
        print(f"Open {url}\nDecisions are saved at once in {review.path}. Stop with Ctrl-C.", flush=True)
        threading.Event().wait()
