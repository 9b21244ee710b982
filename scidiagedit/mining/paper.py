"""What is given to be mined: a paper's version files, or a before/after folder."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Metadata:
    title: str | None = None
    authors: str | None = None
    subject: str | None = None
    year: int | None = None
    invented: bool = False


@dataclass(frozen=True)
class Version:
    number: int
    file: Path | None
    """Its source in any form, or else its PDF; the content tells which. None if it could not be had."""
    pdf: Path | None = None
    """Its PDF, if that is at hand as well as the source."""
    licence: str | None = None
    error: str | None = None
    """Why there is no file."""


@dataclass(frozen=True)
class Wanted:
    """One task to extract whatever its verdict."""

    task_id: str
    old_version: int
    new_version: int
    old_sha256: str | None = None
    new_sha256: str | None = None
    """If given, the figures must be read from files with these hashes."""


@dataclass(frozen=True)
class Paper:
    """Each version that has a file is compared with the next, unless `wanted` names the comparisons."""

    arxiv_id: str
    versions: tuple[Version, ...] = ()
    metadata: Metadata = Metadata()
    wanted: tuple[Wanted, ...] = ()
    error: str | None = None
    """Why the paper as a whole could not be had."""
    fetch_pdf: Callable[[int], Path] | None = field(default=None, compare=False)
    """Gets a version's PDF, or raises `ItemError`. Called from threads of the coordinator, never in a worker."""
    fetch_licence: Callable[[int], str | None] | None = field(default=None, compare=False)
    """Gets a version's licence, which costs a request, so it is called only for a pair that is kept."""


@dataclass(frozen=True)
class FolderPair:
    """`<name>/before.*` and `<name>/after.*`."""

    name: str
    before: Path | None
    after: Path | None
    metadata: Metadata = Metadata()
    old_licence: str | None = None
    new_licence: str | None = None
    error: str | None = None
    """Why the folder is not a pair."""


@dataclass(frozen=True)
class Selection:
    """Which of the edited, describable pairs are kept. By default, all."""

    per_paper: int | None = None
    distinct: bool = False
    """Drop a pair whose figure looks like one that is already kept."""
    kinds: frozenset[str] | None = None
    """Of diagram, plot, photo and mixed."""
