"""Where objects stand from each other."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal

import shapely

from scidiagedit.edits.conditions.base import Condition, Finding, missing, named
from scidiagedit.edits.output import Output
from scidiagedit.edits.reference import Fact, Reference
from scidiagedit.edits.words import PARTS, SIDES, WAYS, Side, capital, listed, part_of, side_of
from scidiagedit.geometry.box import Box
from scidiagedit.scene.scene import INSIDE

# Ems by which a thing may stand further from its landmark than the author's does, and aside from it.
FURTHER, ASIDE = 4.0, 1.0
# Ems by which things in a line may be out of it.
IN_LINE = 0.35
# A move is made if it goes the right way by between these shares of the author's.
LEAST_MOVE, MOST_MOVE = 0.3, 3.0


class Placing(Condition):
    anchors: tuple[int, ...] = ()

    @abstractmethod
    def relation(self, reference: Reference) -> str: ...

    @abstractmethod
    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        """`box` is around all of the objects."""

    def effect(self) -> Iterable[Fact]:
        return [(role, "place") for role in self.roles]

    def expected(self, reference: Reference) -> str:
        return f"{self.subject(reference)} is {self.relation(reference)}."

    def failures(self, output: Output) -> Iterator[Finding]:
        if absent := [role for role in self.roles if output.box(role) is None]:
            yield missing(absent[0], output)
            return
        # A landmark that was lost is damage, and is not counted against this edit too.
        box, anchors = Box.union(map(output.place, self.roles)), list(map(output.place, self.anchors))
        if any(map(output.is_left_behind, self.roles)):
            yield Finding("It is also still in its old place.", box)
        elif not self.holds(box, anchors, output):
            side = (
                SIDES.get(side_of(box, anchors[0]), "on")
                if anchors
                else f"at the {PARTS[part_of(box, output.scene.extent)]}"
            )
            far = "far " if anchors and box.gap(anchors[0]) > FURTHER * output.scene.em else ""
            where = " ".join([far + side, *(named(anchor, output.reference) for anchor in self.anchors[:1])])
            yield Finding(f"{capital(named(self.roles[0], output.reference))} is {where}.", box)

    def _names(self, reference: Reference) -> str:
        return listed([named(anchor, reference) for anchor in self.anchors])

    def _authors(self, numbers: Iterable[int], reference: Reference) -> Box:
        return Box.union(reference.roles[number].thing.box for number in numbers)


class Beside(Placing):
    kind: Literal["beside"] = "beside"
    side: Side
    towards: int = 0
    """-1 or 1 for one end of a long landmark."""

    def relation(self, reference: Reference) -> str:
        return f"{SIDES[self.side]} {self._names(reference)}"

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        anchor, em = Box.union(anchors), output.scene.em
        gap = self._authors(self.roles, output.reference).gap(self._authors(self.anchors, output.reference))
        for axis, sign in enumerate(self.side):
            (low, high), (start, end) = box[axis::2], anchor[axis::2]
            beyond = sign * (box.centre[axis] - anchor.centre[axis])
            if sign and beyond < (0 if 0 not in self.side else max(high - low, end - start) / 2 - 0.1 * em):
                return False
            if not sign and (
                max(low - end, start - high) > ASIDE * em or self.towards * (low + high - start - end) < 0
            ):
                return False
        # A group needs a lane of its own, which may be further off.
        lane = max(box.width * abs(self.side[0]), box.height * abs(self.side[1])) / 2 if self.roles[2:] else 0
        return box.gap(anchor) < 1.5 * gap * output.with_after.scale + FURTHER * em + lane


class Between(Placing):
    kind: Literal["between"] = "between"

    def relation(self, reference: Reference) -> str:
        return f"between {self._names(reference)}"

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        first, second = anchors
        # The one on which there is most room between them. A long one may reach far past the other.
        axis = max((0, 1), key=lambda at: max(first[at], second[at]) - min(first[at + 2], second[at + 2]))
        is_between = (first.centre[axis] - box.centre[axis]) * (second.centre[axis] - box.centre[axis]) < 0
        return is_between and box.gap(Box.union(anchors)) < ASIDE * output.scene.em


class Inside(Placing):
    """With no anchor, it is the whole figure that `part` is a part of."""

    kind: Literal["inside"] = "inside"
    part: Side | None = None
    outside: bool = False

    def relation(self, reference: Reference) -> str:
        whole = self._names(reference) if self.anchors else "the figure"
        return (
            f"outside {whole}"
            if self.outside
            else f"at the {PARTS[self.part]} of {whole}"
            if self.part
            else f"inside {whole}"
        )

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        whole = anchors[0] if anchors else output.scene.extent
        if self.outside or not whole.holds(box.centre):
            return self.outside != whole.holds(box.centre)
        offsets = [
            (box.centre[axis] - whole.centre[axis]) / (size or 1)
            for axis, size in enumerate((whole.width, whole.height))
        ]
        return self.part is None or all(
            sign * offset > 0.05 if sign else abs(offset) < 0.3 for sign, offset in zip(self.part, offsets, strict=True)
        )


class Around(Placing):
    """It holds these, and none of the others that stay."""

    kind: Literal["around"] = "around"

    def relation(self, reference: Reference) -> str:
        return f"around {self._names(reference)}"

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        roles, authors = (
            output.reference.roles,
            self._authors(self.roles, output.reference).grown(output.reference.after.em),
        )
        others = (
            thing
            for at, thing in output.cast.items()
            if roles[at].before and roles[at].after and not authors.overlap(roles[at].thing.box)
        )
        return all(box.overlap(anchor) >= INSIDE * anchor.area for anchor in anchors) and not any(
            box.contains(other.box) for other in others
        )


class Spans(Placing):
    """It reaches from the one to the other, as a brace does."""

    kind: Literal["spans"] = "spans"
    axis: int

    def relation(self, reference: Reference) -> str:
        return f"as long as {self._names(reference)} together"

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        (low, high), (start, end) = box[self.axis :: 2], Box.union(anchors)[self.axis :: 2]
        # It must not pass with a whole landmark more or less.
        spare = min(0.2 * (end - start), *(0.1 * (x[self.axis + 2] - x[self.axis]) for x in anchors))
        return max(abs(low - start), abs(high - end)) < spare + 1.5 * output.scene.em


class Along(Placing):
    """A label stands by a line."""

    kind: Literal["along"] = "along"

    def relation(self, reference: Reference) -> str:
        return f"on {self._names(reference)}"

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        line = output.cast.get(self.anchors[0])
        return bool(
            shapely.distance(line.geometry if line else shapely.box(*anchors[0]), shapely.box(*box))
            < 2 * output.scene.em
        )


class InLine(Placing):
    kind: Literal["in_line"] = "in_line"
    axis: int
    """The coordinate that they share."""

    def relation(self, reference: Reference) -> str:
        return f"in line with {self._names(reference)}"

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        """The first of the objects is lined up, and the others go with it."""
        return is_in_line(output.place(self.roles[0]), anchors[0], self.axis, IN_LINE * output.scene.em)


class InOrder(Placing):
    """The anchors are the whole row, in its new order."""

    kind: Literal["in_order"] = "in_order"
    axis: int

    def relation(self, reference: Reference) -> str:
        return f"in the order {self._names(reference)}"

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        return all(a.centre[self.axis] < b.centre[self.axis] for a, b in pairwise(anchors))


class Shifted(Placing):
    """It has gone some way in a direction, as measured from things that stay."""

    kind: Literal["shifted"] = "shifted"
    way: Side

    def relation(self, reference: Reference) -> str:
        return f"further {WAYS[self.way]} than it was"

    def holds(self, box: Box, anchors: list[Box], output: Output) -> bool:
        reference, roles = output.reference, output.reference.roles

        def position(own: Box, landmarks: Iterable[Box], scale: float) -> float:
            centres = [landmark.centre for landmark in landmarks]
            return (
                sum(
                    sign * (own.centre[axis] - sum(c[axis] for c in centres) / len(centres))
                    for axis, sign in enumerate(self.way)
                )
                / scale
            )

        old = {at: (roles[at].before or roles[at].thing).box for at in (*self.roles, *self.anchors)}
        was = position(Box.union(old[at] for at in self.roles), (old[at] for at in self.anchors), 1)
        asked = (
            position(
                self._authors(self.roles, reference), (roles[at].thing.box for at in self.anchors), reference.scale
            )
            - was
        )
        return LEAST_MOVE < (position(box, anchors, output.with_before.scale) - was) / (asked or 1) < MOST_MOVE


def is_in_line(one: Box, other: Box, axis: int, slack: float) -> bool:
    """By their middles, or by either side."""
    offsets = one.centre[axis] - other.centre[axis], one[axis] - other[axis], one[axis + 2] - other[axis + 2]
    return min(map(abs, offsets)) < slack
