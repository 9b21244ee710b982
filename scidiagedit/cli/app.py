"""The application that each module of commands registers with."""

import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

INTERRUPTED = 130

# The headings under which --help lists the commands.
START = "Start here"
BENCHMARK = "Get a benchmark"
SCORE = "Score editors"
PUBLISH = "Publish results"
AGENT = "Improve the agent"
FIGURES = "Work with figures"
HELP = ["--help", "-h"]


def _options(command: Any) -> list[Any]:
    """Also --help, which is made when it is first asked for."""
    return list(command.get_params(typer.Context(command, help_option_names=HELP)))


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for option in (option for command in (self, *self.commands.values()) for option in _options(command)):
            if isinstance(option, TyperOption) and option.is_flag:
                option.metavar = ""  # --help would show <bool>, as if it took a value

    def invoke(self, ctx: Any) -> Any:
        """End at once on Ctrl-C. An ordinary exit would wait for every thread that is waiting for a server."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.stdout.flush()
            print("\nStopped. Finished work is kept: run this again to go on.", file=sys.stderr, flush=True)
            os._exit(INTERRUPTED)


app = typer.Typer(
    cls=_Commands,
    help="Build a benchmark of real figure revisions, score editors on it, and publish the results.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": HELP},
)


@app.callback(invoke_without_command=True)
def _with_no_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(f"scidiagedit {metadata.version('scidiagedit')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
