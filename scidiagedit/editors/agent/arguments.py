"""The agent's tools as the model is told of them. Each docstring and description here is part of its prompt."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, FiniteFloat

from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Record
from scidiagedit.editors.agent.elements import Change
from scidiagedit.editors.agent.workspace import OUTPUT
from scidiagedit.editors.sheet.routes import Shape, Side
from scidiagedit.geometry.box import Box

Region = Annotated[
    list[FiniteFloat] | None, Field(min_length=4, max_length=4, description="[x0, y0, x1, y1] in canvas units.")
]
FigurePath = Annotated[str, Field(description=f"{OUTPUT} by default.")]
Pair = Annotated[list[FiniteFloat], Field(min_length=2, max_length=2)]
Objects = Annotated[list[str], Field(min_length=1, description="Names from list-objects.")]
Words = Annotated[str, Field(pattern=r"\S", description="A newline starts a line; write x_{sub} and x^{sup}.")]
NewName = Annotated[
    str | None, Field(pattern=r"^[A-Za-z][\w-]{0,59}$", description="A name for it, for later calls in this reply.")
]
Length = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Span = Annotated[Pair | None, Field(description="[from, to] on the other axis, to shift only that strip.")]


def box_of(region: Sequence[float]) -> Box:
    if not (region[0] < region[2] and region[1] < region[3]):
        raise ItemError("a box is [x0, y0, x1, y1], with x0 < x1 and y0 < y1.")
    return Box(*region)


class ReadFile(Record):
    """Read a text file, or list a folder. A long file comes in parts."""

    path: str
    offset: int = Field(0, ge=0, description="The character to start at.")


class WriteFile(Record):
    """Write a whole text file in the workspace."""

    path: str
    content: str


class ListObjects(Record):
    """List the labels, shapes, arrows and pictures that can be seen: each one's name, words, box [x0 y0 x1 y1] in
    canvas units and style, what it is in, and what an arrow joins."""

    kind: Literal["label", "shape", "arrow", "picture"] | None = None
    containing: str | None = Field(None, description="Only labels and shapes with these words.")
    region: Region = None
    offset: int = Field(0, ge=0, description="How many to skip.")
    path: FigurePath = OUTPUT


class Action(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Relabel(Action):
    """Give a label or a box new words. A label keeps its style, and its centre or its flush edge."""

    object: str
    text: Words
    align: Literal["start", "middle", "end"] | None = Field(None, description="What stays in place, if not that.")


class Restyle(Action):
    """Change colours, lines or type. A colour is #rrggbb, a CSS name or none. Type applies to the labels in a box."""

    objects: Objects
    fill: str | None = Field(None, description="Inside a shape.")
    stroke: str | None = Field(None, description="Of a shape's outline, or of an arrow with its heads.")
    width: Length | None = Field(None, description="Of the outline or the arrow, in canvas units.")
    dashed: bool | None = None
    text_colour: str | None = None
    font_size: Length | None = Field(None, description="In canvas units.")
    bold: bool | None = None
    italic: bool | None = None
    font: str | None = Field(None, pattern=r"^[\w -]+$", description="A family, such as Arial, Times or monospace.")


class Placing(Action):
    objects: Objects
    by: Pair | None = Field(None, description="[dx, dy] in canvas units.")
    to: Pair | None = Field(None, description="Or else [x, y] for their centre.")


class Move(Placing):
    """Move objects with all that is in them. Their arrows follow, and the canvas grows if it must. Words cannot be put
    on other words: to exchange places, first move one aside."""


class Duplicate(Placing):
    """Add a copy of objects, with all that is in them and the arrows between them. So add boxes and labels."""

    text: Words | None = Field(None, description="New words for the first one. Its box grows to fit them.")
    name: NewName = None


class Resize(Action):
    """Give a shape or a picture another box. Its label keeps its place in it, and its arrows follow."""

    object: str = Field(description='Its name, or "canvas" to extend or crop the figure.')
    box: list[FiniteFloat] = Field(min_length=4, max_length=4, description="[x0, y0, x1, y1] in canvas units.")


class Remove(Action):
    """Remove objects. A shape or a picture goes with all that is in it and the arrows that end on it."""

    objects: Objects
    keep_contents: bool = Field(False, description="Remove only the frame or the box itself.")
    keep_arrows: bool = False


class Course(Action):
    source: str | None = Field(None, description="The object that it starts at.")
    target: str | None = Field(None, description="The object that it points at.")
    source_point: Pair | None = Field(None, description="[x, y], in place of an object.")
    target_point: Pair | None = None
    source_side: Side | None = None
    target_side: Side | None = None
    shape: Shape | None = Field(None, description="By default, the simplest that is clear of boxes and labels.")
    via: list[Pair] | None = Field(None, description="Corners [x, y] to pass through, or points on a curve.")
    heads: int | None = Field(None, ge=0, le=2, description="0 for a plain line, 1 at the target, 2 at both ends.")


class Connect(Course):
    """Add an arrow or a line from the edge of one object to that of another, drawn like the figure's own."""

    like: str | None = Field(None, description="The arrow to copy the style of. The commonest kind by default.")
    dashed: bool | None = None
    name: NewName = None


class Reroute(Course):
    """Give an arrow other ends, another course or other heads, or turn it round. Its look stays."""

    arrow: str
    reverse: bool | None = None


class InsertBetween(Action):
    """Put a new box between two neighbours: make room, copy a box, and lead any arrow between them through it."""

    first: str
    second: str
    text: Words
    like: str | None = Field(None, description="The box to copy. `first` by default.")
    span: Span = None
    name: NewName = None


class MakeRoom(Action):
    """Shift all that lies past a line to the right or down. Frames and arrows that cross the line stretch, and the
    canvas grows. A negative amount closes a gap."""

    axis: Literal["x", "y"]
    at: FiniteFloat = Field(description="The line's x or y, in a gap between objects.")
    amount: FiniteFloat = Field(description="In canvas units.")
    span: Span = None


class Undo(Record):
    """Take back the last call that changed output.svg."""


class ListElements(Record):
    """For what the object tools cannot reach, list the SVG's elements, back to front: each one's id, tag, box in canvas
    units, wording, style and group. With `ids`, show the source of those elements instead."""

    kind: Literal["text", "shape", "image"] | None = None
    containing: str | None = Field(None, description="Only labels with these words.")
    region: Region = None
    ids: list[str] | None = None
    offset: int = Field(0, ge=0, description="How many to skip.")
    path: FigurePath = OUTPUT


class EditElements(Record):
    """For what the object tools cannot do, change SVG elements by id, in order. If one edit fails or changes nothing
    that can be seen, none is made."""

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
    """Find faults of layout, such as labels that overflow or are crossed, shapes that collide and loose arrows, and
    list all that now differs from the input."""

    path: FigurePath = OUTPUT


class GenIcon(Record):
    """Have an image model draw a small icon with a clear background, as a PNG for an <image>. It cannot draw text."""

    description: str = Field(min_length=1, max_length=2000)
    name: str = Field(pattern=r"^[\w-]{1,60}(\.png)?$", description="For its file: letters, digits and hyphens.")


TOOLS: dict[str, type[Record]] = {
    "read-file": ReadFile,
    "write-file": WriteFile,
    "list-objects": ListObjects,
    "relabel": Relabel,
    "restyle": Restyle,
    "move": Move,
    "resize": Resize,
    "duplicate": Duplicate,
    "remove": Remove,
    "connect": Connect,
    "reroute": Reroute,
    "insert-between": InsertBetween,
    "make-room": MakeRoom,
    "undo": Undo,
    "list-elements": ListElements,
    "edit-elements": EditElements,
    "run-python": RunPython,
    "render-svg": RenderSvg,
    "layout-lint": LayoutLint,
    "gen-icon": GenIcon,
}
