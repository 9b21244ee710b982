"""`calibrate` and `study`, which test a judge against known answers and against people."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scidiagedit.cli.app import SCORE, app
from scidiagedit.cli.models import (
    Evidence,
    MaxCost,
    Models,
    Parameters,
    Prices,
    model_name,
)
from scidiagedit.cli.options import (
    Concurrency,
    DatasetFolder,
    Jobs,
    Split,
)
from scidiagedit.core.errors import UserError
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY

if TYPE_CHECKING:
    from scidiagedit.eval.calibration.findings import Calibration


@app.command(rich_help_panel=SCORE)
def calibrate(
    dataset: DatasetFolder,
    judge: Annotated[str, model_name("The vision model to test.")],
    split: Split = "test",
    evidence: Evidence = "image",
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many tasks to use. Each takes up to 12 calls.")
    ] = 30,
    run: Annotated[
        list[Path] | None, typer.Option("--run", metavar="RUN", help="A run whose outputs are judged too. Repeatable.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of people's answers, to measure agreement with.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the pictures, every verdict, and a sheet for people to fill in."),
    ] = None,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    jobs: Jobs = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
) -> None:
    """Test a judge on cases with known answers: its accuracy, position bias and agreement."""
    model = Models(price, model_option, max_cost).model("judge", judge)
    from scidiagedit.core.parallel import Workers
    from scidiagedit.eval.calibration.run import calibrate as test_judge

    with Workers(jobs) as workers:
        found = test_judge(
            dataset,
            model,
            split=split.strip().lower(),
            evidence=evidence,
            limit=limit,
            runs=run or (),
            labels=labels,
            out=out,
            concurrency=concurrency,
            workers=workers,
        )
    print(found.model_dump_json(indent=1, exclude={"trials"}) if as_json else "\n".join(_lines(found)))


@app.command(rich_help_panel=SCORE)
def study(
    runs: Annotated[tuple[Path, Path], typer.Argument(metavar="RUN", help="Two runs on one dataset.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the votes. Running this again resumes it.")] = Path(
        "study"
    ),
    tasks: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many tasks each person sees.", show_default="30")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1.", show_default="any free one")
    ] = 0,
    report: Annotated[bool, typer.Option("--report", help="Report the votes so far, and serve nothing.")] = False,
) -> None:
    """Let people compare two runs' outputs blind, and see how far the judge agrees."""
    from scidiagedit.eval.records import Run
    from scidiagedit.eval.study.plan import Study
    from scidiagedit.eval.study.report import REPORT_FILE, report_on
    from scidiagedit.eval.study.server import HOST, study_server

    opened = Study.of(Run.open(runs[0]), Run.open(runs[1]), out, tasks)
    if not report:
        with study_server(opened, port) as server, suppress(KeyboardInterrupt):
            print(f"Open http://{HOST}:{server.server_port}/ to vote. Ctrl-C stops and reports.", flush=True)
            server.serve_forever()
    found = report_on(opened)
    if report and not found.answered:
        raise UserError(f"there are no votes in {out}. Run `study` without --report to gather some.")
    found.save(out / REPORT_FILE)
    print("\n".join(found.lines()))


def _lines(found: "Calibration") -> Iterator[str]:
    yield f"Judge {found.judge}, evidence {found.evidence}, on {found.tasks} tasks of {found.dataset}"
    yield f"\n{'case':<10}{'asked':<13}accuracy"
    for row in found.accuracy:
        yield f"{row.case:<10}{row.part:<13}{row.right / row.total:.2f}  ({row.right} of {row.total})"
    bias, usage = found.position, found.usage
    yield ""
    yield f"Same position in both orders: first {bias.always_first}, second {bias.always_second}, of {bias.pairs}"
    yield f"Agreement with the model-free checks: {found.with_checks}"
    if found.with_people:
        yield f"Agreement with people: {found.with_people}"
    if found.not_made:
        yield "Cases that could not be made: " + ", ".join(f"{case} {count}" for case, count in found.not_made.items())
    yield f"Unjudged: {found.unjudged} of {len(found.trials)} trials"
    cost = "" if usage.cost is None else f", worth ${usage.cost:.2f}"
    yield f"Replies: {usage.calls} new and {usage.cached} from the cache{cost}\n"
    yield from [f"FLAGGED {flag}" for flag in found.flags] or ["Nothing is flagged."]
