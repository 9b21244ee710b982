"""Commands that compare and publish runs."""

from pathlib import Path
from typing import Annotated

import typer

from scidiagedit.cli.app import PUBLISH, app
from scidiagedit.cli.models import (
    MaxCost,
    Models,
    Parameters,
    Prices,
    model_name,
)
from scidiagedit.core.errors import StopRun, UserError

ItsDataset = Annotated[
    Path | None,
    typer.Option("--dataset", metavar="DATASET", help="The dataset's folder.", show_default="where it was last seen"),
]


@app.command(rich_help_panel=PUBLISH)
def leaderboard(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN", help="Run folders, submitted result files, or folders of them.")
    ],
    out: Annotated[Path, typer.Option(metavar="SITE", help="Where to write the site and the tables.")],
) -> None:
    """Rank runs, with intervals, as a static site and as Markdown, CSV, JSON and LaTeX."""
    from scidiagedit.leaderboard.site import build_leaderboard

    site = build_leaderboard(runs, out)
    print(f"{site}\n\nSite: {site.index}")
    if site.unreadable:
        raise UserError(f"the site lacks {', '.join(map(str, site.unreadable))}, which could not be read.")


@app.command(rich_help_panel=PUBLISH)
def submit(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A finished run.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write them.", show_default="RUN/submission")
    ] = None,
    dataset: ItsDataset = None,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What tables call the editor.", show_default="as in the run")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="TEXT", help="Who submits it.")] = None,
    url: Annotated[str | None, typer.Option(metavar="LINK", help="The editor's paper or code.")] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="A sentence on how the editor works.")] = None,
) -> None:
    """Write a run's result file for a pull request, and an archive of its outputs and verdicts."""
    from scidiagedit.leaderboard.submit import submit as submit_run

    made = submit_run(run, out, dataset=dataset, name=name, by=by, url=url, note=note)
    print(f"Result:  {made.result}\nArchive: {made.archive}")
    if made.sealed:
        print(f"Outputs sealed because of their figures' licences: {made.sealed}. Only the dataset opens them.")
    print("Add the result to leaderboard/results/ in a pull request, and attach the archive to it.")


@app.command(rich_help_panel=PUBLISH)
def verify(
    submission: Annotated[
        Path,
        typer.Argument(metavar="SUBMISSION", help="A result file with its archive beside it, or a folder of them."),
    ],
    dataset: ItsDataset = None,
    judge: Annotated[str | None, model_name("The submission's judge, to judge its outputs afresh.")] = None,
    outputs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Unpack what is accepted, to DIR/<submission>/<task_id>.svg.")
    ] = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
) -> None:
    """Work out a submission's scores again, and reject it if anything was altered."""
    from scidiagedit.core.pages import one_line
    from scidiagedit.leaderboard.verify import submissions_in, unpack
    from scidiagedit.leaderboard.verify import verify as verify_file

    # With a cache of its own, the judge is not served the very replies that it is to test.
    model = Models(price, model_option, max_cost).model("judge", judge, cache="verify") if judge else None
    paths, refused = submissions_in(submission), []
    for path in paths:
        try:
            found = verify_file(path, dataset=dataset, judge=model)
        except StopRun:
            raise
        except UserError as error:
            verdict, lines = "not verified", [str(error)]
        else:
            verdict, lines = ("rejected", found.problems) if found.problems else ("accepted", list(found.lines()))
        print(f"{path}: {verdict}", *(f"  {one_line(line)}" for line in lines), sep="\n")
        if verdict != "accepted":
            refused.append(f"{path} is {verdict}: {one_line(lines[0]).rstrip('.')}.")
        elif outputs:
            print(f"  Outputs: {unpack(path, outputs / path.stem, dataset=dataset)}")
    if refused:
        raise UserError(
            refused[0] if len(paths) == 1 else f"{len(refused)} of {len(paths)} were not accepted. {refused[0]}"
        )
