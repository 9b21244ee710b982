"""What a run needs of an editor, whatever form the editor takes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scidiagedit.editors.protocol import EditRequest, Failure, FailureCategory
from scidiagedit.llm.usage import Usage


@dataclass(frozen=True)
class Attempt:
    """What came of one request: the bytes of an SVG or a raster file, or a failure."""

    outcome: bytes | Failure
    seconds: float | None = None
    cost: float | None = None
    trace: str = ""
    usage: Usage | None = None
    """Of the run's own editor model."""
    icon_cost: float | None = 0.0
    """The part of `cost` that went to a second model, which draws icons."""
    pictures: tuple[bytes, ...] = ()
    """PNGs that belong in the trace, each where it has a line `[picture N]`, counting from 1."""
    excuse: str | None = None
    """Why a service may be to blame for a poor outcome, though the editor did not say so."""
    is_online: bool = False
    """Whether a plugin has used the network, so that its giving up may be an outage."""


def failed(category: FailureCategory, detail: str) -> Failure:
    return Failure(category=category, detail=detail)


class Editor(ABC):
    """An editor that is ready for requests, from any thread."""

    name: str
    """What tables call it, unless the user gives a name."""
    identity: object
    """A JSON value that changes with every setting that can change an answer."""
    repeatable = False
    """True if asking again costs nothing, so that a stored answer is never used."""
    opaque = False
    """True for the user's own program. Its answers may depend on anything, so `identity` cannot vouch for them."""
    paths: tuple[Path, ...] = ()
    """Such a program's own file, and the files and folders that its command or its options name."""
    evolved_on: frozenset[str] = frozenset()
    """The papers that it learned from, on which it must not be scored."""

    @abstractmethod
    def edit(self, request: EditRequest) -> Attempt:
        """An `ItemError` means that the editor had no fair chance, and `StopRun` that no other task will have one."""

    def estimate(self, request: EditRequest) -> Usage | None:
        """What `edit` is likely to ask of a model, where that can be known."""
        return None

    def keep_replies_in(self, folder: Path) -> None:  # noqa: B027 (most editors ask no model of ours)
        """From now on, cache its models' replies in a run's own folder. Another run must draw its own sample."""

    def close(self) -> None:  # noqa: B027 (most editors hold nothing)
        """End the processes that it started, even in the middle of a request."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
