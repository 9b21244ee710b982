"""Marks: the strokes and patches of paint from which objects are put together, whether vectors or pixels gave them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.geometry.paths import Points, Vector, area_of, bounds, distances_along

# Pixels. Broader paint is a shape, not a line.
MAX_WIDTH = 14
# In CIE76. The parts of one line, and its head, are no further apart than this.
SAME_INK = 28


@dataclass(frozen=True, eq=False)
class Head:
    """An arrowhead."""

    tip: Vector
    spread: float
    length: float
    parts: "tuple[Mark, ...]" = ()


@dataclass(frozen=True, eq=False)
class Stroke:
    """An open line."""

    points: Points
    colour: Colour
    width: float
    dashed: bool = False
    ids: tuple[str, ...] = ()
    traced: bool = False
    thinned: bool = False
    """Whether it is the centre line of a filled outline."""
    heads: tuple[Head, ...] = ()
    """Those that its own paint flares into."""
    pieced: bool = False
    """Whether its dashes are drawn one by one, so that it may go on beyond its last."""

    @cached_property
    def box(self) -> Box:
        return bounds(self.points)

    @cached_property
    def length(self) -> float:
        return float(distances_along(self.points)[-1])

    @cached_property
    def geometry(self) -> shapely.LineString:
        return shapely.LineString(self.points)

    def is_like(self, other: "Stroke") -> bool:
        """Pixels show a thin line paler or darker by where it falls on them."""
        slack = 2 if self.traced or other.traced else 1
        thin, thick = sorted((self.width, other.width))
        return distance(self.colour, other.colour) < slack * SAME_INK and thick < slack * (1.3 * thin + 0.6)


@dataclass(frozen=True, eq=False)
class Patch:
    """A closed outline, filled or stroked or both."""

    points: Points
    fill: Colour | None
    stroke: Colour | None
    width: float = 0.0
    dashed: bool = False
    ids: tuple[str, ...] = ()
    traced: bool = False
    order: int = 0
    """Its place in the order of painting."""

    @cached_property
    def box(self) -> Box:
        return bounds(self.points)

    @cached_property
    def geometry(self) -> shapely.Polygon:
        return area_of(self.points)

    @property
    def length(self) -> float:
        return max(self.box.width, self.box.height)

    @property
    def ring(self) -> Points:
        return np.vstack((self.points, self.points[:1]))


Mark = Stroke | Patch


def joined(strokes: Iterable[Stroke], points: Points, *, dashed: bool = False) -> Stroke:
    """One stroke along `points`, in the paint of the longest of `strokes`."""
    parts = list(strokes)
    return replace(
        max(parts, key=lambda part: part.length),
        points=points,
        dashed=dashed or any(part.dashed for part in parts),
        pieced=dashed or any(part.pieced for part in parts),
        ids=ids_of(parts),
        heads=tuple(head for part in parts for head in part.heads),
    )


def ids_of(marks: Iterable[Mark]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for mark in marks for name in mark.ids))
