"""One comparison as it is sent to a worker, and what comes back. Workers need not share a file system."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import TYPE_CHECKING

from scidiagedit.benchmark.task import Pair
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest
from scidiagedit.core.identity import code_id
from scidiagedit.mining.ledger import Row
from scidiagedit.mining.paper import Selection, Wanted

if TYPE_CHECKING:
    from scidiagedit.edits.readings import Readings

# Seconds for one comparison. A thesis with two hundred redrawn rasters takes about ten minutes.
TIME_LIMIT = 1800

Sequel = Callable[[Pair, "Readings"], dict[Path, bytes]]
"""The next stage's work on a pair, done while its figures are still read. It gives files for the work folder."""


@dataclass(frozen=True)
class Job:
    heading: Row
    """What all its rows share. That of a before/after folder also names the two files."""
    old: bytes
    new: bytes
    selection: Selection | None
    """None if only `wanted` is asked for."""
    wanted: tuple[Wanted, ...] = ()
    pdfs: tuple[bytes, bytes] | str | None = None
    """Beside two sources, once they have been asked for: the versions' PDFs, or why they cannot be had."""
    known_ids: frozenset[str] = frozenset()
    """The pairs that the work folder holds. They keep their ids, to which drafts and decisions are tied."""
    sequel: Sequel | None = None


@dataclass(frozen=True)
class Candidate:
    """A pair that passed the keep filters."""

    pair: Pair
    sources: tuple[bytes, bytes]
    """PNGs of the author's own files."""
    ink_maps: tuple[bytes, bytes]
    files: dict[Path, bytes] = field(default_factory=dict)
    """What the job's sequel made."""


@dataclass
class Outcome:
    rows: list[Row] = field(default_factory=list)
    candidates: dict[str, Candidate] = field(default_factory=dict)
    thumbnails: dict[str, tuple[bytes, bytes]] = field(default_factory=dict)
    """JPEGs of each changed pair, by task id."""
    complete: bool = True
    """False if something failed that may work another time, such as a figure that needs a missing program."""

    def add(self, other: "Outcome") -> None:
        self.rows += other.rows
        self.candidates |= other.candidates
        self.thumbnails |= other.thumbnails
        self.complete &= other.complete


class NeedsPdfs(ItemError):
    """The two sources cannot be compared, but the versions' PDFs might."""


class NeedsPdfsToo(NeedsPdfs):
    """The sources can be compared, but only the PDFs show some of their figures as the reader sees them."""


@cache
def code_digest() -> str:
    """Of the code that finds, converts and compares figures, so that an upgrade never serves older verdicts."""
    return digest(code_id("mining.compare", "mining.keep"), installed_version("pymupdf"))
