"""What an editor is given, what it may return, and how it can fail.

The smallest editor is one function:

    def edit(request):
        return request.svg.replace("Encoder", "Decoder")
"""

import io
from collections.abc import Awaitable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Record
from scidiagedit.svg.figure import Figure


@dataclass(frozen=True)
class EditRequest:
    """All that an editor sees of a task: never the author's revision, the claims or the checks."""

    task_id: str
    figure: Figure
    instruction: str
    picture: bytes
    """The figure as the scoring renderer draws it, as a PNG."""
    supplied: tuple[str, ...] = ()
    """The names of the pictures that come with the task: those of `figure.panels` that the SVG does not place yet."""

    @property
    def svg(self) -> str:
        """The figure's source. Its `<image>` elements name `figure.panels`, and an output may keep those names."""
        return self.figure.svg

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.picture))


Output: TypeAlias = str | bytes | Figure | Image.Image | Path
"""SVG text, the bytes or the path of an SVG, PNG, JPEG or WebP file, a figure, or a Pillow image."""


@dataclass(frozen=True)
class Edit:
    """An output together with how it was made, for an editor that has more to report."""

    output: Output | None
    cost: float | None = None
    """In US dollars."""
    trace: str = ""
    """What the editor did. The run's report shows it."""


class EditFunction(Protocol):
    """A plugin. It may be `async`, and takes its options, if it has any, as keyword arguments."""

    def __call__(self, request: EditRequest, /) -> Output | Edit | Awaitable[Output | Edit]: ...


class Unavailable(ItemError):
    """A service that the editor relies on is down or busy. The task is not scored, and the next run tries again."""


FailureCategory = Literal["raised", "timed_out", "exited", "no_output", "unreadable", "refused", "cut_off"]


class Failure(Record):
    """Why an editor has no output for a task. The task scores 0."""

    category: FailureCategory
    detail: str
