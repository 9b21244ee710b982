"""`eval`, `compare` and `inputs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scidiagedit.cli.app import SCORE, app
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
    Concurrency,
    DatasetFolder,
    Jobs,
    Split,
)
from scidiagedit.core.errors import UserError
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY

if TYPE_CHECKING:
    from scidiagedit.editors.settings import EditorSettings
    from scidiagedit.llm.model import Model


def _editor_option(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Editor")


EDITORS = (
    "identity, oracle, rules, single-pass, image, agent, an installed plugin's name, file.py:function, "
    "module:function, cmd:COMMAND, folder:PATH, or a .toml file of settings. Leave it out to score the run's "
    "outputs again."
)
KEEP_GOING = "Score what may be an outage: like failures in a row, a caught error, or a wait past --timeout."
REUSE = (
    "Use the editor's and the scorer's saved answers, or never use them. By default, those of a plugin or a command "
    "serve only to finish a run."
)


@app.command("eval", rich_help_panel=SCORE)
def evaluate(
    dataset: DatasetFolder,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. A stopped run is resumed.")],
    editor: Annotated[str | None, _editor_option(EDITORS, "EDITOR", "--editor")] = None,
    option: Annotated[
        list[str] | None, _editor_option("A keyword argument for the editor. Repeatable.", "NAME=VALUE")
    ] = None,
    name: Annotated[str | None, _editor_option("What tables call the editor.", "TEXT")] = None,
    timeout: Annotated[float | None, _editor_option("For one task; 600 by default.", "SECONDS")] = None,
    python: Annotated[
        str | None, _editor_option("Run a plugin on this Python or environment, which needs no scidiagedit.", "PATH")
    ] = None,
    watch: Annotated[
        list[Path] | None, _editor_option("Do not resume once this file or folder has changed. Repeatable.", "PATH")
    ] = None,
    reuse: Annotated[bool | None, _editor_option(REUSE, None, "--reuse/--no-reuse")] = None,
    retry_failed: Annotated[
        bool, _editor_option("Keep its outputs, and ask again where it failed.", None, "--retry-failed")
    ] = False,
    keep_going: Annotated[bool, _editor_option(KEEP_GOING, None, "--keep-going")] = False,
    split: Annotated[
        str | None,
        typer.Option("--split", metavar="SPLIT", help="train, validation, test or all.", show_default="test"),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Try only this many tasks. The run is not ranked.")
    ] = None,
    task: Annotated[
        list[str] | None,
        typer.Option("--task", metavar="ID", help="Try only this task, or those that a file lists. Repeatable."),
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Edit each task N times, for the spread and pass@k.")
    ] = None,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    jobs: Jobs = None,
    scorer: Annotated[str | None, typer.Option(metavar="COMMAND", help="A scorer plugin, outside the ranking.")] = None,
    model: Annotated[str | None, model_name("The model of single-pass, image or agent.")] = None,
    judge: Judge = None,
    evidence: Evidence = "image",
    price: Prices = None,
    model_option: Parameters = None,
    max_cost: MaxCost = None,
    dry_run: DryRun = False,
) -> None:
    """Run an editor on a dataset's tasks, and score it."""
    from scidiagedit.editors.settings import EditorSettings

    given = {"name": name, "model": model, "timeout": timeout, "watch": watch, "python": python}
    if editor is None and (option or retry_failed or any(given.values())):
        raise UserError("the editor's options need --editor. Name it, or leave them out.")
    chosen = None if editor is None else EditorSettings.of(editor, options=editor_options(option), **given)
    models = Models(price, model_option, max_cost)
    settings = {
        "split": split,
        "limit": limit,
        "task_ids": task or None,
        "repeats": repeats,
        "reuse": reuse,
        "keep_going": keep_going,
        "editor_model": _editor_model(chosen, models),
        "judge": models.model("judge", judge) if judge is not None else None,
        "evidence": evidence,
        "scorer": scorer,
        "retry_failed": retry_failed,
        "concurrency": concurrency,
        "jobs": jobs,
    }
    if max_cost is not None and chosen:
        from scidiagedit.editors.registry import require_known_cost

        require_known_cost(chosen, judged=judge is not None)

    from scidiagedit.eval import run, wording
    from scidiagedit.eval.dry_run import forecast

    if dry_run:
        print("\n".join(wording.forecast_lines(forecast(dataset, chosen, out, **settings))))
        return
    summary = run.evaluate(dataset, chosen, out, **settings)
    print("\n".join(wording.summary_lines(summary, out)))


@app.command(rich_help_panel=SCORE)
def compare(
    first: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    second: Annotated[Path, typer.Argument(metavar="OTHER", help="Another run on the same dataset.")],
    score: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The score to compare.", show_default="composite if judged, else solved"),
    ] = None,
) -> None:
    """Show, task by task, where each of two runs wins."""
    from scidiagedit.eval import comparison

    print(comparison.compare(first, second, score=score))


@app.command(rich_help_panel=SCORE)
def inputs(
    dataset: DatasetFolder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write them. No file there is replaced.")],
    split: Split = "test",
) -> None:
    """Write the tasks' figures and instructions as files, to edit elsewhere."""
    from scidiagedit.eval.inputs import export_inputs

    count = export_inputs(dataset, out, split.strip().lower())
    print(f"Wrote {count} tasks to {out}: svg/, png/ and instructions/.")
    print("Save each edited figure as <task_id>.svg or .png in one folder, and score it with --editor folder:PATH.")


def _editor_model(editor: "EditorSettings | None", models: Models) -> "Model | None":
    if editor is None or editor.model is None:
        return None
    from scidiagedit.pipeline.models import editor_model

    return editor_model(editor, models.settings("editor", editor.model), models.budget)
