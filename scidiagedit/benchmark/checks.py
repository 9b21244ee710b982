"""The stored form of the tests that need no model.

Geometry is in pixels of the task's input and target pictures. It is kept for both, because a fair output may be laid
out like either.
"""

from typing import Annotated, Literal

from pydantic import Field

from scidiagedit.core.files import Record
from scidiagedit.edits.diff.frame import Frame
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.elements import Label

Direction = tuple[int, int]
"""Each of x and y is -1, 0 or 1."""


class Mark(Record):
    """A label as it is in the input and in the target. One that comes or goes has only one of the two."""

    before: Label | None
    after: Label | None


class Region(Record):
    before: Box
    after: Box


class Trace(Record):
    """Points of ink, as x, y, x, y and so on."""

    before: tuple[int, ...]
    after: tuple[int, ...]


class Liveness(Record):
    """How much of a figure can be edited as text and as vectors."""

    characters: int
    vectors: float
    """The share of its graphics that no raster draws."""


class Landmarks(Record):
    """What an output is aligned by. Checks refer to `marks` by position."""

    marks: tuple[Mark, ...]
    zones: tuple[Region, ...]
    """Where the edits are: new ink here is not damage."""
    live: Liveness
    to_target: Frame
    """Lays the input's picture on the target's."""


class Where(Record):
    """A place as the instruction gives it: on one side of a label, or else by its position in the figure."""

    region: Region
    anchor: int | None = None
    side: Direction = (0, 0)


class Reworded(Record):
    kind: Literal["reworded"] = "reworded"
    mark: int


class Added(Record):
    kind: Literal["added"] = "added"
    mark: int
    where: Where
    enclosed: bool = False
    fill: Colour | None = None
    """Of its shape, if the instruction names one."""


class Removed(Record):
    kind: Literal["removed"] = "removed"
    mark: int


class Moved(Record):
    kind: Literal["moved"] = "moved"
    mark: int
    offset: Point
    still: tuple[int, ...]
    """Labels that stay, which the move is measured from."""


class Resized(Record):
    kind: Literal["resized"] = "resized"
    mark: int
    cell: Box
    ratios: Point


class Typeset(Record):
    """The label has the target's colour, weight or size."""

    kind: Literal["typeset"] = "typeset"
    mark: int
    aspect: Literal["text_colour", "bold", "text_size"]


class Filled(Record):
    kind: Literal["filled"] = "filled"
    mark: int | None
    region: Region
    old: Colour
    new: Colour


class Stroked(Record):
    """The lines have the new colour; if the colour stays, their width has changed by `ratio`."""

    kind: Literal["stroked"] = "stroked"
    trace: Trace
    old: Colour
    new: Colour
    ratio: float = 1.0


class Linked(Record):
    kind: Literal["linked"] = "linked"
    start: Region
    end: Region
    directed: bool


class Drawn(Record):
    kind: Literal["drawn"] = "drawn"
    where: Where


class Erased(Record):
    kind: Literal["erased"] = "erased"
    points: tuple[int, ...]


class LabelKept(Record):
    """The label is as it was, in every way in which the two figures agree."""

    kind: Literal["label_kept"] = "label_kept"
    mark: int


class ShapeKept(Record):
    """An edited label still stands in its shape."""

    kind: Literal["shape_kept"] = "shape_kept"
    mark: int


class InkKept(Record):
    kind: Literal["ink_kept"] = "ink_kept"
    trace: Trace


Test = (
    Reworded
    | Added
    | Removed
    | Moved
    | Resized
    | Typeset
    | Filled
    | Stroked
    | Linked
    | Drawn
    | Erased
    | LabelKept
    | ShapeKept
    | InkKept
)


class Check(Record):
    """A change check fails on the input and passes on the target. A preservation check passes on both."""

    id: str
    role: Literal["change", "preserve"]
    claim: str | None = None
    statement: str
    """What must be true of the output, in plain English."""
    test: Annotated[Test, Field(discriminator="kind")]
    terms: tuple[tuple[str, ...], ...] = ()
    """What a rewritten instruction must still say for this check to be fair: one word or phrase from each group."""
