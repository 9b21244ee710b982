"""Marks: the strokes and patches of paint from which objects are put together, whether vectors or pixels gave them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.geometry.paths import Points, area_of, bounds, distances_along
from scidiagedit.geometry.skeleton import Bits, centre_lines

# Pixels. Broader paint is a shape, not a line.
MAX_WIDTH = 14
# In CIE76. The parts of one line, and its head, are no further apart than this.
SAME_INK = 28


@dataclass(frozen=True, eq=False)
class Stroke:
    """An open line."""

    points: Points
    colour: Colour
    width: float
    dashed: bool = False
    ids: tuple[str, ...] = ()
    traced: bool = False
    ink: tuple[Points, ...] = ()
    """Outlines of the paint that it is the centre line of, which may flare into a head."""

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
        ids=ids_of(parts),
        ink=tuple({id(outline): outline for part in parts for outline in part.ink}.values()),
    )


def ids_of(marks: Iterable[Mark]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for mark in marks for name in mark.ids))


def lines_of(mask: Bits, corner: tuple[int, int]) -> Iterator[tuple[Points, float, Points]]:
    """The centre lines of one connected blot of thin ink, each with its width and the blot's outline."""
    padded = np.pad(mask, 1)
    depth = cv2.distanceTransform(padded, cv2.DIST_L2, 3)
    contours, _ = cv2.findContours(padded, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    outline: Points = np.vstack([contour.reshape(-1, 2) for contour in contours]).astype(float) + np.subtract(
        corner, 0.5
    )
    for line in centre_lines(mask, spur=3 + 2.2 * float(depth.max())):
        along = shapely.get_coordinates(shapely.LineString(line).segmentize(2)).astype(int) + 1
        yield line + corner, max(1.0, 2 * float(np.median(depth[along[:, 1], along[:, 0]])) - 1), outline
