"""Commands that compare and publish runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scidiagedit.cli.app import PUBLISH, app
from scidiagedit.cli.models import (
    MaxCost,
    Models,
    Parameters,
    Prices,
    model_name,
)
from scidiagedit.core.errors import ItemError, StopRun, UserError

if TYPE_CHECKING:
    from scidiagedit.leaderboard.site import Site
    from scidiagedit.llm.model import Model

Out = Annotated[Path, typer.Option(metavar="SITE", help="Where to write the site and the tables.")]
ReceiptsFolder = Annotated[
    Path | None,
    typer.Option("--receipts", metavar="DIR", help="Where verified results are recorded.", show_default="your cache"),
]
ItsDataset = Annotated[
    Path | None,
    typer.Option("--dataset", metavar="DATASET", help="The dataset's folder.", show_default="where it was last seen"),
]


@app.command(rich_help_panel=PUBLISH)
def leaderboard(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN", help="Run folders, submitted result files, or folders of them.")
    ],
    out: Out,
    dataset: ItsDataset = None,
) -> None:
    """Rank verified runs, with intervals, as a static site and as Markdown, CSV, JSON and LaTeX."""
    from scidiagedit.leaderboard.site import build_leaderboard
    from scidiagedit.leaderboard.verifier import Verifier

    _show(build_leaderboard(runs, out, Verifier(lambda _: dataset)))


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
        print(f"Sealed outputs: {made.sealed}. Their figures' licences are unknown or forbid sharing.")
        print("Anyone who has the dataset can open and verify them.")
    print("To enter the public leaderboard, add both to leaderboard/results/ in a pull request.")


@app.command(rich_help_panel=PUBLISH)
def verify(
    submission: Annotated[
        Path,
        typer.Argument(metavar="SUBMISSION", help="A result file with its archive beside it, or a folder of them."),
    ],
    dataset: ItsDataset = None,
    judge: Annotated[str | None, model_name("The submission's judge, to judge its outputs afresh.")] = None,
    outputs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Unpack the outputs to DIR/<submission>/<task_id>.svg.")
    ] = None,
    receipts: ReceiptsFolder = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
) -> None:
    """Work out a submission's scores again, and reject it if anything was altered."""
    from scidiagedit.core.pages import one_line
    from scidiagedit.leaderboard.receipts import Receipts
    from scidiagedit.leaderboard.verify import OtherScorer, submissions_in, unpack
    from scidiagedit.leaderboard.verify import verify as verify_file

    model = _afresh(judge, Models(price, model_option, max_cost))
    paths, refused = submissions_in(submission), []
    for path in paths:
        try:
            found = verify_file(path, dataset=dataset, judge=model, receipts=Receipts(receipts))
        except StopRun:
            raise
        except UserError as error:
            verdict, lines = "not verified", [str(error).replace(str(path), "it")]
            sound = isinstance(error, OtherScorer)
        else:
            verdict, lines = ("rejected", found.problems) if found.problems else ("accepted", list(found.lines()))
            sound = not found.problems
        print(f"{path}: {verdict}", *(f"  {one_line(line)}" for line in lines), sep="\n")
        if verdict != "accepted":
            refused.append(f"{path} is {verdict}.")
        if outputs and sound:
            try:
                print(f"  Outputs: {unpack(path, outputs / path.stem, dataset=dataset)}")
            except ItemError as error:
                print(f"  No outputs: {one_line(str(error))}")
    if refused:
        raise UserError(
            refused[0] if len(paths) == 1 else f"{len(refused)} of {len(paths)} were not accepted. {refused[0]}"
        )


@app.command(rich_help_panel=PUBLISH)
def admit(
    commit: Annotated[str, typer.Argument(metavar="COMMIT", help="A pull request's commit, fetched into this clone.")],
) -> None:
    """Verify the submissions that a pull request adds, without checking out or running any of it. Prints Markdown."""
    from scidiagedit.pipeline.hosting import admit as admit_commit

    admission = admit_commit(Path(), commit)
    print(admission.report)
    if not admission.accepted:
        raise UserError("the pull request is not accepted. Correct what is listed above.")


@app.command(rich_help_panel=PUBLISH)
def publish(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="It holds results/ and datasets.txt.")],
    out: Out,
    receipts: ReceiptsFolder = None,
    judge: Annotated[str | None, model_name("Judges afresh the new results that name this judge.")] = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
) -> None:
    """Build a public leaderboard's site, verifying each new result against the datasets that it lists."""
    from scidiagedit.leaderboard.receipts import Receipts
    from scidiagedit.pipeline.hosting import publish as publish_site

    _show(publish_site(folder, out, Receipts(receipts), _afresh(judge, Models(price, model_option, max_cost))))


def _afresh(judge: str | None, models: Models) -> "Model | None":
    """With a cache of its own, the judge is not served the very replies that it is to test."""
    return models.model("judge", judge, cache="verify") if judge else None


def _show(site: "Site") -> None:
    print(f"{site}\n\nSite: {site.index}")
    if site.unreadable:
        raise UserError(f"the site lacks {', '.join(map(str, site.unreadable))}, which could not be read.")
