"""`export` and `import`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from scidiagedit.cli.app import BENCHMARK, app
from scidiagedit.cli.options import (
    DatasetName,
    Jobs,
)
from scidiagedit.core.errors import UserError

OUT = typer.Option(metavar="DATASET", help="A new or empty folder, or a dataset to replace.")


@app.command(rich_help_panel=BENCHMARK)
def export(
    work: Annotated[
        Path, typer.Argument(metavar="WORK", help="An annotated work folder, or with --push, a finished dataset.")
    ],
    out: Annotated[Path | None, OUT] = None,
    decisions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Curation decisions.", show_default="the file that curate used")
    ] = None,
    reviewed_only: Annotated[bool, typer.Option("--reviewed-only", help="Only tasks that a curator kept.")] = False,
    name: DatasetName = None,
    licence: Annotated[str | None, typer.Option(metavar="NAME", help="Of your annotations, such as CC-BY-4.0.")] = None,
    push: Annotated[
        str | None,
        typer.Option(metavar="REPO", help="Publish on the Hub as owner/name, without figures that may not be shared."),
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="With --push, make the repository private.")] = False,
    rewrite_history: Annotated[
        bool,
        typer.Option("--rewrite-history", help="With --push, erase withheld and removed figures without asking."),
    ] = False,
    keep_removed: Annotated[
        bool, typer.Option("--keep-removed", help="With --push, leave removed tasks in the history, unless withheld.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Write a work folder's tasks as a Hugging Face dataset, or publish one."""
    from scidiagedit.annotation import export as exporting
    from scidiagedit.benchmark import push as pushing
    from scidiagedit.benchmark.info import INFO_FILE

    if push is None and (private or rewrite_history or keep_removed):
        raise UserError("--private, --rewrite-history and --keep-removed go with --push REPO.")
    repo = None if push is None else pushing.require_repo(push)
    if (work / INFO_FILE).exists():
        if repo is None or any((out, decisions, reviewed_only, name, licence)):
            raise UserError(f"{work} is a dataset already. Publish it with --push REPO alone, or name its work folder.")
    elif out is None:
        raise UserError("name the dataset's folder with --out.")
    else:
        info = exporting.export(
            work, out, decisions=decisions, reviewed_only=reviewed_only, name=name, licence=licence, jobs=jobs
        )
        print(*info.lines(), f"Written to {out}", sep="\n")
    if repo:
        consent = partial(_consent, repo, rewrite_history)
        pushed = pushing.push(out or work, repo, private=private, keep_removed=keep_removed, consent=consent)
        print(f"Pushed to {pushed.url}: {pushed.info.total} tasks with figures, {pushed.info.withheld} withheld.")
        if pushed.erased:
            print(f"Data files erased from the history: {pushed.erased}.")


def _consent(repo: str, given: bool, files: list[str]) -> bool:
    print(f"Earlier pushes to {repo} hold figures that are now withheld or removed:", *files, sep="\n  ")
    print("Erasing these files, under all their names, cannot be undone. Old revisions will no longer load.")
    return given or (sys.stdin.isatty() and typer.confirm("Erase them, and rewrite the history?"))


@app.command("import", rich_help_panel=BENCHMARK)
def import_(
    source: Annotated[
        str,
        typer.Argument(
            metavar="REPO_OR_FOLDER", help="yashengsun/SciDiagramRevision, a copy of it, or a dataset of ours."
        ),
    ],
    out: Annotated[Path, OUT],
    mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help='TOML that names columns and keys: target_image = "after".')
    ] = None,
    resplit: Annotated[bool, typer.Option("--resplit", help="Split the tasks 2:1:3 by paper.")] = False,
    jobs: Jobs = None,
) -> None:
    """Make a dataset from the SciDiagramEdit paper's published tasks, or upgrade an older dataset."""
    from scidiagedit.pipeline.importing import import_dataset

    info = import_dataset(source, out, mapping=mapping, resplit=resplit, jobs=jobs)
    print(*info.lines(), f"Written to {out}", sep="\n")
