"""The `mine` and `rebuild` commands."""

from pathlib import Path
from typing import Annotated

import typer

from scidiagedit.cli.app import BENCHMARK, app
from scidiagedit.cli.options import (
    Jobs,
    Scheduler,
    SourceList,
)

WorkFolder = Annotated[Path, typer.Option(metavar="WORK", help="The work folder. Running this again resumes it.")]


@app.command(rich_help_panel=BENCHMARK)
def mine(sources: SourceList, out: WorkFolder, jobs: Jobs = None, scheduler: Scheduler = None) -> None:
    """Find the figures that changed between versions of papers."""
    from scidiagedit.mining.mine import mine

    print(*mine(sources, out, jobs=jobs, scheduler=scheduler).lines(), sep="\n")
    print(f"Ledger: {out / 'ledger.jsonl'}\nPairs: {out / 'contact-sheet.html'}")


@app.command(rich_help_panel=BENCHMARK)
def rebuild(
    task_ids: Annotated[
        str,
        typer.Argument(
            metavar="TASK_IDS", help="A text or CSV file of task ids, or a dataset: a folder, or its name on the Hub."
        ),
    ],
    out: WorkFolder,
    local: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="FOLDER", help="Take the papers from this folder, and not from arXiv."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Extract exactly the listed figures, or put back those that a dataset withholds."""
    from scidiagedit.pipeline.rebuild import rebuild

    rebuilt = rebuild(task_ids, out, local=local or (), jobs=jobs, scheduler=scheduler)
    mined, dataset = rebuilt.mined, rebuilt.dataset
    print(*mined.lines(), sep="\n")
    print(f"Rebuilt {len(mined.task_ids)} of {len(mined.task_ids) + len(mined.missing)} pairs in {out}")
    if dataset:
        print(*dataset.info.lines(), f"Written to {dataset.folder}", sep="\n")
    if rebuilt.identical:
        print("Verified: it has the content hash of the published dataset.")
    elif rebuilt.upgraded:
        print("Upgraded: it was published with checks of format 1, so it has new checks and a new content hash.")
    rebuilt.require_whole()
