"""The arguments and options that several commands share, other than those about models."""

from pathlib import Path
from typing import Annotated

import typer

SourceList = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE",
        help="An arXiv id or link, a file of ids, a recipe, a folder of <id>v<N>.tar.gz|.gz|.pdf files, "
        "or a folder of <name>/before.* and <name>/after.* pairs.",
    ),
]
DatasetFolder = Annotated[Path, typer.Argument(metavar="DATASET", help="A folder that build, export or import wrote.")]
DatasetName = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="What cards and tables call the dataset.", show_default="its folder's"),
]
Split = Annotated[str, typer.Option("--split", metavar="SPLIT", help="train, validation, test or all.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Worker processes.", show_default="one per core")]
Concurrency = Annotated[int, typer.Option(min=1, max=512, metavar="N", help="Requests under way at once.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Read the papers on this Dask cluster. Downloads stay here.")
]
AgentOptions = Annotated[
    list[str] | None, typer.Option("--option", metavar="NAME=VALUE", help="An option of the agent, such as steps=60.")
]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="For one figure.", show_default="600")]
