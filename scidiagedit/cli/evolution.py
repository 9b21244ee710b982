"""`evolve`, `transfer` and `skill`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scidiagedit.cli.app import AGENT, app
from scidiagedit.cli.models import (
    DryRun,
    Evidence,
    Judge,
    MaxCost,
    Models,
    Parameters,
    Prices,
    editor_options,
    model_name,
)
from scidiagedit.cli.options import (
    AgentOptions,
    Concurrency,
    DatasetFolder,
    Jobs,
    Timeout,
)
from scidiagedit.core.errors import UserError
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY

if TYPE_CHECKING:
    from scidiagedit.evolve.plan import Running


def _search(help: str, least: int | None = 1) -> Any:
    return typer.Option(help=help, min=least, metavar=None if least is None else "N", rich_help_panel="Search")


@app.command(rich_help_panel=AGENT)
def evolve(
    dataset: DatasetFolder,
    out: Annotated[Path, typer.Option(metavar="SKILL", help="The best skill. Running this again resumes it.")],
    model: Annotated[str, model_name("The agent's model.")],
    coach: Annotated[
        str | None,
        model_name("A vision model that patches the skill.", "--model"),
    ] = None,
    judge: Judge = None,
    evidence: Evidence = "image",
    skill: Annotated[Path | None, typer.Option(metavar="DIR", help="Start from this, not the built-in skill.")] = None,
    frontier: Annotated[int, _search("Skills that are kept.")] = 3,
    batch_size: Annotated[int, _search("Training tasks in a step.")] = 8,
    epochs: Annotated[int, _search("Passes over the training tasks. It can be raised later.")] = 2,
    max_edits: Annotated[int, _search("Edits in a patch.")] = 8,
    coach_rounds: Annotated[int, _search("The Coach's tries at a usable patch.")] = 3,
    demonstrations: Annotated[bool, _search("Show the Coach the authors' revisions.", None)] = True,
    seed: Annotated[int, _search("For the order of the training tasks.", 0)] = 0,
    option: AgentOptions = None,
    timeout: Timeout = None,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    jobs: Jobs = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
    dry_run: DryRun = False,
) -> None:
    """Evolve the agent's skill on a dataset's train and validation splits."""
    models = Models(price, model_option, max_cost)
    given = (dataset, out, models.model("editor", model), models.model("coach", coach or model))
    running = _running(models, judge, evidence, option, timeout, concurrency, jobs)
    from scidiagedit.evolve import run, wording
    from scidiagedit.evolve.dry_run import outlook
    from scidiagedit.evolve.search import Search

    search = Search(
        frontier=frontier,
        batch_size=batch_size,
        epochs=epochs,
        max_edits=max_edits,
        coach_rounds=coach_rounds,
        demonstrations=demonstrations,
        seed=seed,
    )
    if dry_run:
        print(*wording.outlook_lines(outlook(*given, start=skill, search=search, running=running)), sep="\n")
        return
    evolution = run.evolve(
        *given,
        start=skill,
        search=search,
        running=running,
        on_verdict=lambda so_far: print(wording.verdict_line(so_far), file=sys.stderr),
    )
    print(*wording.result_lines(evolution, dataset), sep="\n")


@app.command(rich_help_panel=AGENT)
def transfer(
    dataset: DatasetFolder,
    skills: Annotated[list[Path], typer.Argument(metavar="SKILL", help="Folders that evolve wrote.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the runs and table. Running this again resumes it.")],
    model: Annotated[list[str] | None, model_name("A model besides the skills' own. Repeatable.")] = None,
    judge: Judge = None,
    evidence: Evidence = "image",
    starting_skill: Annotated[bool, typer.Option(help="Run the built-in skill too.")] = True,
    option: AgentOptions = None,
    timeout: Timeout = None,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    jobs: Jobs = None,
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
    dry_run: DryRun = False,
) -> None:
    """Score each model on the test split with no skill, its own and the others'."""
    from scidiagedit.evolve import transfer, transfer_table, wording

    names = list(dict.fromkeys([*transfer.backbones_of(skills), *(model or ())]))
    models = Models(price, model_option, max_cost, names)
    running = _running(models, judge, evidence, option, timeout, concurrency, jobs)
    given = (dataset, skills, [models.model("editor", name) for name in names], out, running)
    if dry_run:
        print(*wording.transfer_outlook_lines(transfer.foresee(*given, starting=starting_skill)), sep="\n")
        return
    table = transfer.transfer(*given, starting=starting_skill)
    print(transfer_table.markdown(table), f"Wrote {out / transfer.TABLE}.md and .json.", sep="\n")


@app.command(rich_help_panel=AGENT)
def skill(out: Annotated[Path, typer.Option(metavar="DIR", help="A folder of skills.")]) -> None:
    """Copy the starting skill into DIR, to change it or to use it in another agent."""
    from scidiagedit.editors.agent.skill import STARTING_SKILL, Skill

    if (folder := out / STARTING_SKILL.name).exists():
        raise UserError(f"{folder} exists. Remove it, or choose another folder.")
    Skill.load(STARTING_SKILL).save(folder)
    print(f"Wrote {folder}.")


def _running(
    models: Models,
    judge: str | None,
    evidence: Evidence,
    option: list[str] | None,
    timeout: float | None,
    concurrency: int,
    jobs: int | None,
) -> "Running":
    from scidiagedit.evolve.plan import Running

    return Running(
        judge=None if judge is None else models.model("judge", judge),
        evidence=evidence,
        options=editor_options(option),
        timeout=timeout,
        concurrency=concurrency,
        jobs=jobs,
    )
