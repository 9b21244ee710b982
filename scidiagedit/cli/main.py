"""The entry point: runs a command, and turns mistakes in use into one line."""

import logging
import sys
from importlib import import_module

import typer

from scidiagedit.cli.app import app
from scidiagedit.core.errors import UserError

# In the order that --help lists them.
COMMAND_MODULES = (
    "demo", "building", "mining", "annotation", "curation", "datasets", "evaluation", "calibration", "leaderboard",
    "editing", "drawing", "conversion", "rendering", "comparison", "evolution",
)  # fmt: skip
BAD_USAGE = 2


def commands() -> typer.Typer:
    for name in COMMAND_MODULES:
        import_module(f"scidiagedit.cli.{name}")
    return app


def main() -> None:
    logging.basicConfig(format="warning: %(message)s")
    try:
        sys.exit(commands()(prog_name="scidiagedit", standalone_mode=False) or 0)
    except typer.TyperException as error:
        print(f"error: {_misuse(error)}", file=sys.stderr)
        sys.exit(BAD_USAGE)
    except UserError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")


def _misuse(error: typer.TyperException) -> str:
    message = " ".join(error.format_message().split())
    context = getattr(error, "ctx", None)
    stop = "" if message.endswith((".", "?")) else "."
    return f"{message}{stop} See `{context.command_path if context else 'scidiagedit'} --help`."
