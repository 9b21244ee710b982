"""Things that are counted: how many there are, in what rows and groups, and on which side of each other."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from scidiagedit.core.files import Record
from scidiagedit.core.phrases import counted
from scidiagedit.draw.measure.regions import Part, box_of, own_box, read_wholes, rows_of
from scidiagedit.draw.measure.shapes import (
    ColourName,
    ShapeName,
    are_equal,
    closed_marks,
    colour_of,
    families_named,
    shape_of,
)
from scidiagedit.draw.measure.sketch import Count, Measure, Sketch, Text, Unreadable, Wrong, listed, require
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, family

# Things that differ in size by more than this factor may be of two sorts, as a ladybird and its spots are.
OTHER_SORT = 1.8
# A shape around this many others is a frame. One may be only a dot at its centre, or a right-angle sign.
FRAMED = 2


class Thing(NamedTuple):
    shape: str
    box: Box
    colour: Colour
    is_cell: bool = False

    @property
    def size(self) -> float:
        return max(self.box.width, self.box.height)

    def holds(self, other: "Thing") -> bool:
        return self.size > 1.2 * other.size and self.box.contains(other.box)


class Kind(Record):
    """Which things are meant. With neither field, the commonest shape."""

    shape: ShapeName | None = None
    colour: ColourName | None = None

    def noun(self, count: int) -> str:
        return counted(count, f"{self.colour or ''} {self.shape or 'shape'}".strip())

    def among(self, things: Sequence[Thing]) -> list[Thing]:
        """The things to count: frames and rings around others of them are left out."""
        matching = self.matching(things)
        bare = [thing for thing in matching if thing.is_cell or not any(map(thing.holds, matching))]
        found = [thing for thing in bare if thing.is_cell or sum(map(thing.holds, things)) < FRAMED] or bare
        if found and max(thing.size for thing in found) > OTHER_SORT * min(thing.size for thing in found):
            raise Unreadable("the shapes are of very different sizes, so some may be parts of others")
        return found

    def matching(self, things: Sequence[Thing]) -> list[Thing]:
        if not things:
            raise Unreadable("no closed shapes were found")
        inner = [thing for thing in things if not any(map(thing.holds, things))]
        loose = [thing for thing in inner if not thing.is_cell] or inner
        shape = self.shape or Counter(thing.shape for thing in loose).most_common(1)[0][0]
        if shape == "other" or (self.shape and any(thing.shape == "other" for thing in inner)):
            raise Unreadable("some things are not plain shapes")
        if self.colour == "white":
            raise Unreadable("white things cannot be told from outlines")
        found = [thing for thing in things if thing.shape == shape or (thing.shape, shape) == ("square", "rectangle")]
        names = families_named(self.colour, [thing.colour for thing in found]) if self.colour else None
        return [thing for thing in found if names is None or family(thing.colour) in names]


class Tally(Measure, Kind):
    measure: Literal["count"]
    shape: ShapeName
    equals: Count

    @property
    def wanted(self) -> str:
        return self.noun(self.equals)

    def check(self, sketch: Sketch) -> None:
        things = read_things(sketch)
        if len(found := self.among(things)) != self.equals:
            matching = self.matching(things)
            # A square is a rectangle, but a worksheet that shows both counts them apart.
            if self.equals in (len(matching) - len(found) or None, sum(each.shape == self.shape for each in found)):
                raise Unreadable(f"it is unclear which {self.shape}s are meant")
            named = (thing for thing in things if not thing.is_cell and thing.shape != "other")
            kinds = Counter(f"{family(thing.colour)} {thing.shape}" for thing in named)
            all_kinds = listed(counted(count, kind) for kind, count in kinds.items())
            others = f" (all shapes: {all_kinds})" if kinds.total() > len(found) else ""
            raise Wrong(f"the drawing has {self.noun(len(found))}{others}")


class Array(Measure, Kind):
    measure: Literal["array"]
    rows: Annotated[Count, Field(ge=1)]
    columns: Annotated[Count, Field(ge=1)]

    @property
    def wanted(self) -> str:
        return f"{counted(self.rows, 'row')} of {self.noun(self.columns)}"

    def check(self, sketch: Sketch) -> None:
        rows = rows_of(self.among(read_things(sketch)), own_box)
        sizes = [len(row) for row in rows]
        if sizes != [self.columns] * self.rows:
            raise Wrong(f"the array has {counted(len(rows), 'row')}{_holding(sizes, 'row', 'from the top')}")
        require(
            f"item {column} of row {number} is out of line with its column"
            for number, row in enumerate(rows, start=1)
            for column, (item, top) in enumerate(zip(row, rows[0], strict=True), start=1)
            if abs(item.box.centre[0] - top.box.centre[0]) > item.box.width / 3
        )


class Groups(Measure, Kind):
    measure: Literal["groups"]
    groups: Annotated[Count, Field(ge=1)]
    each: Annotated[Count, Field(ge=1)]

    @property
    def wanted(self) -> str:
        return f"{counted(self.groups, 'group')} of {self.noun(self.each)}"

    def check(self, sketch: Sketch) -> None:
        # Rings that touch enclose areas between them, which are not cells.
        things = read_things(sketch, cells=False)
        items = self.among(things)
        holders = [thing for thing in things if any(map(thing.holds, items))]
        rings = [ring for ring in holders if not any(map(ring.holds, holders))]
        if not rings or (len(rings) == 1 < self.groups):
            raise Unreadable("the groups have no rings or boxes around them")
        rows = rows_of(rings, own_box)
        sizes = [sum(ring.box.contains(item.box) for item in items) for row in rows for ring in row]
        if sizes != [self.each] * self.groups:
            raise Wrong(f"there are {counted(len(sizes), 'group')}{_holding(sizes, 'group', 'in reading order')}")


class Label(Measure):
    measure: Literal["label"]
    text: Text
    times: Count | None = None

    @property
    def wanted(self) -> str:
        if self.times == 0:
            return f'no label "{self.text}"'
        return f'the label "{self.text}"' + (f", {counted(self.times, 'time')}" if self.times else "")

    def check(self, sketch: Sketch) -> None:
        found = sketch.writing.find(self.text) if self.times == 0 else sketch.labels(self.text)
        if self.times not in (None, len(found)):
            raise Wrong(f'"{self.text}" is written {counted(len(found), "time")}')


class Named(Kind):
    label: Text | None = None

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if (self.label is None) == (self.shape is None):
            raise ValueError('give either "label" or "shape"')
        return self

    @property
    def name(self) -> str:
        return f'the label "{self.label}"' if self.label else f"every {self.noun(1).removeprefix('1 ')}"

    def boxes(self, sketch: Sketch, *, as_holder: bool = False) -> list[Box]:
        if self.label:
            if len(labels := sketch.labels(self.label)) > 1:
                raise Unreadable(f'"{self.label}" is written more than once')
            return [labels[0].box]
        things = read_things(sketch)
        if not (found := self.matching(things) if as_holder else self.among(things)):
            raise Wrong(f"the drawing has {self.noun(0)}")
        return [thing.box for thing in found]


class Position(Measure):
    measure: Literal["position"]
    first: Named
    relation: Literal["left_of", "right_of", "above", "below", "inside"]
    second: Named

    @property
    def wanted(self) -> str:
        return f"{self.first.name} {self.relation.replace('_', ' ')} {self.second.name}"

    def check(self, sketch: Sketch) -> None:
        firsts, seconds = self.first.boxes(sketch), self.second.boxes(sketch, as_holder=self.relation == "inside")
        for number, first in enumerate(sorted(firsts), start=1):
            if not (any if self.relation == "inside" else all)(self._holds(first, second) for second in seconds):
                name = self.first.name.replace("every", "the")
                which = f"{name} that is number {number} from the left" if firsts[1:] else name
                other = self.second.name.replace("every", "any") if self.relation == "inside" else self.second.name
                raise Wrong(f"{which} is not {self.relation.replace('_', ' ')} {other}")

    def _holds(self, first: Box, second: Box) -> bool:
        x, y = first.centre
        sides = {"left_of": x < second.x0, "right_of": x > second.x1, "above": y < second.y0, "below": y > second.y1}
        return sides.get(self.relation, second.contains(first))


def read_things(sketch: Sketch, *, cells: bool = True) -> list[Thing]:
    """The closed shapes. Where lines make a grid, its cells stand in for the rectangles that it is drawn with."""
    things = [Thing(shape_of(mark), mark.box, colour_of(mark)) for mark in closed_marks(sketch)]
    for whole in read_wholes(sketch) if cells else ():
        if len(whole) > 1 and all(part.is_rectangle for part in whole):
            inside, cell = box_of(whole).grown(4), min(part.box.area for part in whole)
            things = [
                thing
                for thing in things
                if not (thing.shape in ("square", "rectangle") and inside.contains(thing.box))
                or thing.box.area < 0.9 * cell
            ]
            things += map(_cell, whole)
    return things


def _cell(part: Part) -> Thing:
    shape = "square" if are_equal((part.box.width, part.box.height)) else "rectangle"
    return Thing(shape, part.box, part.colour, is_cell=True)


def _holding(sizes: Sequence[int], noun: str, order: str) -> str:
    if len(set(sizes)) < 2:
        return f", with {sizes[0]} in each" if sizes else ""
    return f", with {listed(f'{size} in {noun} {number}' for number, size in enumerate(sizes, start=1))} ({order})"
