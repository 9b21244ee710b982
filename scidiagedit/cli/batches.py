"""Reporting on a batch of figure files, of which any may fail."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import typer

from scidiagedit.core.errors import ItemError, UserError

T = TypeVar("T")


def successes(results: Iterable[tuple[Path, T | ItemError]], done: str) -> Iterator[tuple[Path, T]]:
    """Print each failure as it comes. If there was one, end the command with an error after the last file."""
    failed = total = 0
    for path, result in results:
        total += 1
        if isinstance(result, ItemError):
            failed += 1
            print(f"error: {path}: {result}", file=sys.stderr)
        else:
            yield path, result
    if failed and total > 1:
        raise UserError(f"{failed} of {total} figures were not {done}.")
    if failed:
        raise typer.Exit(1)
