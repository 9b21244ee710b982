"""The agent's tools as the model is told of them. Each docstring and description here is part of its prompt."""

from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from scidiagedit.core.files import Record
from scidiagedit.editors.agent.elements import Change
from scidiagedit.editors.agent.workspace import OUTPUT

Region = Annotated[
    list[FiniteFloat] | None, Field(min_length=4, max_length=4, description="[x0, y0, x1, y1] in canvas units.")
]
FigurePath = Annotated[str, Field(description=f"{OUTPUT} by default.")]


class ReadFile(Record):
    """Read a text file, or list a folder. A long file comes in parts."""

    path: str
    offset: int = Field(0, ge=0, description="The character to start at.")


class WriteFile(Record):
    """Write a whole text file in the workspace."""

    path: str
    content: str


class ListElements(Record):
    """List what the figure draws, back to front: each element's id, tag, box [x0 y0 x1 y1] in canvas units, wording,
    style and group. With `ids`, show the source of those elements instead."""

    kind: Literal["text", "shape", "image"] | None = None
    containing: str | None = Field(None, description="Only labels with these words.")
    region: Region = None
    ids: list[str] | None = None
    offset: int = Field(0, ge=0, description="How many to skip.")
    path: FigurePath = OUTPUT


class EditElements(Record):
    """Change elements of output.svg by id, in order. If one edit cannot be made, none is."""

    edits: list[Change] = Field(min_length=1)


class RunPython(Record):
    """Run a Python script in the workspace and get what it prints. It has lxml, numpy and PIL, and no network.
    Only files last from one script to the next."""

    code: str


class RenderSvg(Record):
    """See the figure as it will be drawn. Give a region to enlarge it."""

    region: Region = None
    path: FigurePath = OUTPUT


class LayoutLint(Record):
    """Find faults of layout, such as labels that overlap, overflow their box or leave the canvas, and loose arrows."""

    path: FigurePath = OUTPUT


class GenIcon(Record):
    """Have an image model draw a small icon with a clear background, as a PNG for an <image>. It cannot draw text."""

    description: str = Field(min_length=1, max_length=2000)
    name: str = Field(pattern=r"^[\w-]{1,60}(\.png)?$", description="For its file: letters, digits and hyphens.")


TOOLS: dict[str, type[Record]] = {
    "read-file": ReadFile,
    "write-file": WriteFile,
    "list-elements": ListElements,
    "edit-elements": EditElements,
    "run-python": RunPython,
    "render-svg": RenderSvg,
    "layout-lint": LayoutLint,
    "gen-icon": GenIcon,
}
