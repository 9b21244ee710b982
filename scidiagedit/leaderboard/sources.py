"""Finding and reading what a leaderboard is made from: run folders and submitted result files."""

import logging
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.core.files import digest
from scidiagedit.core.pages import one_line
from scidiagedit.eval.records import Run
from scidiagedit.eval.statistics import Sample
from scidiagedit.leaderboard.result import RESULTS_FOLDER, Result, result_files
from scidiagedit.leaderboard.row import Row, row_of
from scidiagedit.leaderboard.verifier import Standing, Verifier

log = logging.getLogger(__name__)

DATASETS_FILE = "datasets.txt"
"""Marks the folder of a public leaderboard."""


@dataclass(frozen=True)
class Source:
    """As much of a result as a leaderboard needs, so that only one run's tasks are in memory at a time."""

    path: Path
    """A run's folder, or a result file."""
    run: Run | None
    """Where its pictures are. A result file has none."""
    head: Result
    """The result without its tasks."""
    partial: bool
    conditions: dict[str, str]
    outcome: str
    """A digest that is the same for a run and for its submission, whatever that calls the editor."""
    row: Row
    samples: list[Sample]
    """Of the ranking score."""

    @classmethod
    def read(cls, path: Path, verifier: Verifier, own_outcomes: Container[str]) -> Self:
        run = Run.open(path) if path.is_dir() else None
        result = Result.of(run) if run else Result.load(path)
        measured = result.model_dump_json(exclude={"editor": True, "tasks": {"__all__": {"evidence"}}})
        outcome = digest(measured.encode(), result.editor.control)
        standing = Standing("own run") if run or outcome in own_outcomes else verifier.standing(path, result)
        return cls(
            path=path,
            run=run,
            head=result.model_copy(update={"tasks": ()}),
            partial=result.partial is not None,
            conditions=result.conditions(),
            outcome=outcome,
            row=row_of(result, standing),
            samples=result.samples(result.ranked_by),
        )

    @property
    def verified(self) -> bool:
        return self.row.verification is not None

    @property
    def stem(self) -> str:
        return one_line(self.path.resolve().name.removesuffix(".json"))


def read_sources(paths: Sequence[Path], verifier: Verifier) -> tuple[list[Source], list[Path]]:
    """The distinct results, and the paths that could not be read."""
    runs: dict[tuple[str, str, bool], Source] = {}
    files: dict[tuple[str, str, bool], Source] = {}
    pictured: dict[str, Run] = {}
    unreadable = []
    # Runs come first, as they vouch for their submissions.
    found = sorted((path for named in paths for path in _expand(named)), key=lambda path: (path.is_file(), path))
    for path in found:
        try:
            source = Source.read(path, verifier, pictured)
        except StopRun:
            raise
        except UserError as error:
            log.warning("left out: %s", one_line(str(error)))
            unreadable.append(path)
            continue
        (runs if source.run else files).setdefault((source.row.name, source.outcome, source.verified), source)
        if source.run:
            pictured[source.outcome] = source.run
    # A run and its submission make one row: the file says more about the editor, and the run has the pictures.
    submitted = {source.outcome for source in files.values()}
    return [
        *(replace(source, run=pictured.get(source.outcome)) for source in files.values()),
        *(source for source in runs.values() if source.outcome not in submitted),
    ], unreadable


def _expand(path: Path) -> list[Path]:
    if not path.exists():
        raise UserError(f"{path} does not exist. Name run folders, result files, or folders of them.")
    if not path.is_dir() or (path / "run.json").is_file():
        return [path]
    # A run folder counts as verified, so none is taken from among strangers' files.
    runs = [] if (path / DATASETS_FILE).exists() else sorted(found.parent for found in path.glob("*/run.json"))
    found = runs + result_files(path)
    if not found and not (path / RESULTS_FOLDER).is_dir():
        raise UserError(f"{path} holds no run and no result file. Make a run with `scidiagedit eval`.")
    return found
