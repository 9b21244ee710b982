"""That a line joins two objects."""

import math
from collections.abc import Iterable, Iterator
from typing import Literal

import shapely

from scidiagedit.edits.conditions.base import Condition, Finding, missing, named
from scidiagedit.edits.courses import Manner, manner_of, side_met
from scidiagedit.edits.output import Output
from scidiagedit.edits.reference import Fact, Reference
from scidiagedit.edits.words import PARTS, WAYS, Side, capital, listed, mention, sign_of, state
from scidiagedit.scene.ends import End
from scidiagedit.scene.objects import Edge

# Ems from its target within which an end has reached it, though something else is nearer.
REACHED = 1.0


class Joins(Condition):
    """By any route. An end that is None is loose, and then the line runs the `way` that is given."""

    kind: Literal["joins"] = "joins"
    source: int | None
    target: int | None
    heads: int
    way: Side | None = None
    onto: bool = False
    """Whether its head is on an arrow into the target, and not on the target."""

    def effect(self) -> Iterable[Fact]:
        return [(self.roles[0], aspect) for aspect in ("new", "place", "direction", "heads")]

    def expected(self, reference: Reference) -> str:
        words = [
            f"{word} {named(end, reference)}"
            for word, end in (("from", self.source), ("to" + " the arrow into" * self.onto, self.target))
            if end is not None
        ]
        way = [WAYS[self.way]] if self.way else []
        return " ".join([("A line", "An arrow", "A two-headed arrow")[self.heads], "runs", *way, *words]) + "."

    def failures(self, output: Output) -> Iterator[Finding]:
        number = self.roles[0]
        edge, wanted = output.cast.get(number), output.reference.roles[number].thing
        if not isinstance(edge, Edge):
            yield from [] if output.is_inked(number) else [Finding("No line does.", output.expected_box(number))]
            return
        start, end = output.scene.ends[edge]
        if self.onto and not end.host and not edge.traced and self._is_off_all_lines(edge, output):
            yield Finding(f"There is {mention(edge, output.scene)} instead.", edge.box)
            return
        differences = output.with_after.changed.get(wanted, set()) & {"heads", "direction"}
        if output.with_after.pairs.get(wanted) is edge and not differences:
            return
        ways = [(start, end)] if edge.heads == 1 else [(start, end), (end, start)]
        if not any(self._runs(*way, output) for way in ways):
            yield Finding(f"There is {mention(edge, output.scene)} instead.", edge.box)
        elif edge.heads != self.heads:
            yield Finding(f"{capital(mention(edge, output.scene))} {state(edge, 'heads', output.scene)}.", edge.box)

    @staticmethod
    def _is_off_all_lines(edge: Edge, output: Output) -> bool:
        """A head that shares its place with another's is at their target."""
        tip, reach = shapely.Point(edge.route[-1]), REACHED * output.scene.em
        others = (x for x in output.scene.edges if x is not edge and math.dist(x.route[-1], edge.route[-1]) > reach)
        return all(x.geometry.distance(tip) > reach for x in others)

    def _runs(self, start: End, end: End, output: Output) -> bool:
        way = sign_of(start.point, end.point)
        is_onward = self.way is None or way[0] * self.way[0] + way[1] * self.way[1] > 0
        return is_onward and _reaches(start, self.source, output) and _reaches(end, self.target, output)


class Runs(Condition):
    """The course of a line, and the sides of its two boxes that it meets. What is None is free."""

    kind: Literal["runs"] = "runs"
    manner: Manner | None
    sides: tuple[Side | None, Side | None]

    def effect(self) -> Iterable[Fact]:
        return [(self.roles[0], "route")]

    def course(self) -> str:
        ends = zip(("starts", "ends"), self.sides, strict=True)
        deeds = [f"{verb} at the {PARTS[side]} of its box" for verb, side in ends if side]
        return listed([f"is {self.manner}"] * bool(self.manner) + deeds)

    def expected(self, reference: Reference) -> str:
        return f"{self.subject(reference)} {self.course()}."

    def failures(self, output: Output) -> Iterator[Finding]:
        number, scene = self.roles[0], output.scene
        edge, wanted = output.cast.get(number), output.reference.roles[number].thing
        if not (isinstance(edge, Edge) and isinstance(wanted, Edge)):
            yield from [] if output.is_inked(number) else [missing(number, output)]
            return
        start, end = (
            side_met(x, scene.em) for x in scene.ends[edge][:: -1 if output.with_after.is_turned(wanted, edge) else 1]
        )
        own = Runs(roles=self.roles, manner=manner_of(edge, scene.em), sides=(start, end))
        asked, made = (self.manner, *self.sides), (own.manner, *own.sides)
        if any(x not in (None, y) for x, y in zip(asked, made, strict=True)):
            yield Finding(f"It {own.course()}.", edge.box)


def _reaches(end: End, number: int | None, output: Output) -> bool:
    if number is None:
        return True
    thing, box = output.cast.get(number), output.box(number)
    if thing and end.target and output.scene.whole(thing) is output.scene.whole(end.target):
        return True
    return box is not None and shapely.box(*box).exterior.distance(shapely.Point(end.point)) < REACHED * output.scene.em
