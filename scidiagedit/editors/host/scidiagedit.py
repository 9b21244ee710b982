"""The names that a plugin imports from `scidiagedit`. Where that is not installed, this file stands in for it."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image

    from scidiagedit.svg.figure import Figure
else:

    @dataclass(frozen=True)
    class Figure:
        """The fields of the real one, without its methods."""

        svg: str
        panels: Mapping[str, bytes] = field(default_factory=dict)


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
        from PIL import Image

        return Image.open(io.BytesIO(self.picture))


@dataclass(frozen=True)
class Edit:
    """An output together with how it was made, for an editor that has more to report."""

    output: str | bytes | Figure | Image.Image | Path | None
    """SVG text, the bytes or the path of an SVG, PNG, JPEG or WebP file, a figure, or a Pillow image."""
    cost: float | None = None
    """In US dollars."""
    trace: str = ""
    """What the editor did. The run's report shows it."""


class Unavailable(Exception):
    """A service that the editor relies on is down or busy. The task is not scored, and the next run tries again."""
