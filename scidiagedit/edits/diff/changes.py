"""What a diff finds. All geometry is on the canvas that the two figures share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.elements import Label

if TYPE_CHECKING:
    from scidiagedit.edits.diff.cells import Cell
    from scidiagedit.edits.diff.look import Points
    from scidiagedit.edits.diff.strokes import Stroke

EditType = Literal["relabel", "add_element", "remove_element", "move", "restyle", "layout", "connection", "other"]
EDIT_TYPES: tuple[EditType, ...] = get_args(EditType)

Verdict = Literal["unchanged", "cosmetic", "edited", "replaced"]

Aspect = Literal[
    "wording", "label", "shape", "line", "position", "size", "fill", "stroke", "stroke_width", "text_colour", "bold",
    "text_size", "unknown",
]  # fmt: skip
"""What changed about a thing; `label`, `shape` and `line` come or go whole. No instruction can ask for `unknown`."""


@dataclass(frozen=True, eq=False)
class Thing:
    """A label, a cell, a labelled cell or some ink, in one of the figures."""

    box: Box
    label: Label | None = None
    cell: "Cell | None" = None
    stroke: "Stroke | None" = None
    points: "Points | None" = None
    colour: Colour | None = None


@dataclass(frozen=True, eq=False)
class Instance:
    before: Thing | None
    after: Thing | None

    @property
    def things(self) -> list[Thing]:
        return [thing for thing in (self.before, self.after) if thing]


@dataclass(eq=False)
class Change:
    """One edit as a person would count it: the same thing done in several places is one change."""

    type: EditType
    aspect: Aspect
    instances: list[Instance]
    colours: tuple[Colour, Colour] | None = None
    """The old and the new colour."""
    amount: Point = (0.0, 0.0)
    """For `position`, the offset. For the sizes, `bold` and `stroke_width`, the ratios in width and height."""
    everywhere: bool = False
    """Whether everything of the old colour or style changed."""
    companions: list[Instance] = field(default_factory=list)
    """Ink that changes with it, such as the arrows that follow a box."""
    weight: float = 0.0
    """How many points of changed ink it accounts for."""
    vague: float = 0.0
    """The part of `weight` that a sentence only hints at, such as a tangle of rerouted lines."""

    @property
    def old_text(self) -> str | None:
        return self._text([instance.before for instance in self.instances])

    @property
    def new_text(self) -> str | None:
        is_new = self.aspect in ("wording", "label")
        return self._text([instance.after for instance in self.instances]) if is_new else None

    def boxes(self, side: Literal["before", "after"]) -> list[Box]:
        return [thing.box for instance in self.instances if (thing := getattr(instance, side))]

    def labels(self, side: Literal["before", "after"]) -> list[Label]:
        return [thing.label for instance in self.instances if (thing := getattr(instance, side)) and thing.label]

    def clears(self, other: "Change") -> bool:
        """Whether this removes a whole part of the figure, and `other` only removes labels in it."""
        areas = [each.before.box for each in self.instances if each.before and not each.before.cell]
        is_removal = self.aspect == "shape" and other.aspect == "label" and other.type == "remove_element"
        return is_removal and all(any(area.contains(x.box) for area in areas) for x in other.labels("before"))

    @staticmethod
    def _text(things: list[Thing | None]) -> str | None:
        texts = {thing.label.text if thing and thing.label else None for thing in things}
        return texts.pop() if len(texts) == 1 else None
