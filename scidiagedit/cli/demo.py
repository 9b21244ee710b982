"""The `demo` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from scidiagedit.cli.app import START, app


@app.command(rich_help_panel=START)
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the dataset, the runs and the site.")] = Path(
        "demo-output"
    ),
) -> None:
    """Do the whole job on a few invented papers: no network, no key."""
    from scidiagedit.pipeline.demo import demo

    site = demo(out)
    print(f"{site}\n\nOpen {site.index}")
    print(f"What the sloppy editor spoilt is marked in {out / 'runs' / 'sloppy' / 'report.html'}")
    dataset = shlex.quote(str(out / "dataset"))
    print(f"To score an editor of your own: scidiagedit eval {dataset} --editor FILE.py --split all --out RUN")
