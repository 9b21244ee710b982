"""Lines as arrays of points."""

import math
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, cast

import numpy as np
import shapely
from fontTools.misc.transform import Transform
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

from scidiagedit.geometry.box import Box, Point

Points = NDArray[np.float64]
"""One row for each point."""
Vector = NDArray[np.float64]
Subpath = tuple[tuple[Point, ...], bool]
"""Its points, and whether it is closed."""

# The fewest and the most lines that a curve becomes.
FEWEST_STEPS, MOST_STEPS = 2, 32


class _Flattener(BasePen):  # type: ignore[misc]
    def __init__(self, scale: float) -> None:
        super().__init__()
        self._scale = scale
        self.parts: list[list[Point]] = []

    def _moveTo(self, point: Point) -> None:
        self.parts.append([point])

    def _lineTo(self, point: Point) -> None:
        self.parts[-1].append(point)

    def _curveToOne(self, first: Point, second: Point, end: Point) -> None:
        (x0, y0), (x1, y1), (x2, y2), (x3, y3) = self.parts[-1][-1], first, second, end
        bend = max(math.hypot(x0 - 2 * x1 + x2, y0 - 2 * y1 + y2), math.hypot(x1 - 2 * x2 + x3, y1 - 2 * y2 + y3))
        steps = _weights(math.ceil(min(MOST_STEPS, FEWEST_STEPS + math.sqrt(2.5 * bend * self._scale))))
        self.parts[-1] += [
            (a * x0 + b * x1 + c * x2 + d * x3, a * y0 + b * y1 + c * y2 + d * y3) for a, b, c, d in steps
        ]


@cache
def _weights(steps: int) -> list[tuple[float, float, float, float]]:
    """Those of a cubic curve's four points, at even steps along it."""
    return [
        ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
        for t in (n / steps for n in range(1, steps + 1))
    ]


@lru_cache(maxsize=2048)
def flatten(data: str, scale: float) -> tuple[Subpath, ...]:
    """An SVG path's `d`, as lines that keep within a third of a pixel of its curves at `scale` pixels to the unit.

    As in a renderer, it is read up to its first error.
    """
    pen = _Flattener(scale)
    with suppress(ValueError, IndexError, TypeError, ArithmeticError, AssertionError):
        parse_path(data, pen)
    parts = (part for part in pen.parts if len(part) > 1)
    return tuple((tuple(part), len(part) > 2 and math.dist(part[0], part[-1]) < 1e-3) for part in parts)


def transformed(points: ArrayLike, transform: Transform) -> Points:
    xx, xy, yx, yy, dx, dy = transform
    moved: Points = np.asarray(points, float) @ np.array(((xx, xy), (yx, yy))) + (dx, dy)
    return moved


def transformed_box(box: Box, transform: Transform) -> Box:
    return Box.around(transform.transformPoints(box.corners))


def bounds(points: Points) -> Box:
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def distances_along(points: Points) -> Vector:
    """How far each point is from the first, along the line."""
    steps = points[1:] - points[:-1]
    return np.concatenate(([0.0], np.cumsum(np.hypot(steps[:, 0], steps[:, 1]))))


def points_at(points: Points, distances: ArrayLike) -> Points:
    along, at = distances_along(points), np.asarray(distances, float)
    return np.column_stack((np.interp(at, along, points[:, 0]), np.interp(at, along, points[:, 1])))


def resampled(points: Points, count: int) -> Points:
    """`count` evenly spaced points from one end of the line to the other."""
    return points_at(points, np.linspace(0, distances_along(points)[-1], count))


def unit(vector: ArrayLike) -> Vector:
    values = np.asarray(vector, float)
    return np.asarray(values / (math.hypot(*values) or 1.0))


def heading(points: Points, over: float) -> Vector:
    """The direction in which the line arrives at its last point, taken `over` that much of its length."""
    if len(points) == 2 or math.dist(points[-1], points[-2]) >= over:
        return unit(points[-1] - points[-2])
    return unit(points[-1] - points_at(points[::-1], [over])[0])


def along_and_aside(points: Points, origin: Vector, direction: Vector) -> tuple[Vector, Vector]:
    """The points' coordinates in a frame that looks along `direction`."""
    offsets = points - origin
    return offsets @ direction, offsets @ np.array((-direction[1], direction[0]))


def wiggles(points: Points, slack: float) -> int:
    """How often the line turns from one side to the other, other than at right angles."""
    steps = np.diff(shapely.get_coordinates(shapely.LineString(points).simplify(slack)), axis=0)
    turns = np.sign(steps[:-1, 0] * steps[1:, 1] - steps[:-1, 1] * steps[1:, 0])
    is_square = np.abs(steps).min(axis=1).sum() < 0.1 * np.abs(steps).sum()
    return 0 if is_square else int(np.count_nonzero(turns[:-1] != turns[1:]))


def area_of(points: ArrayLike) -> shapely.Polygon:
    """What the points enclose. Of an outline that crosses itself, its largest part."""
    corners = np.asarray(points, float)
    polygon = shapely.Polygon(corners if len(corners) > 2 else None)
    if polygon.is_valid:
        return polygon
    parts = shapely.get_parts(shapely.make_valid(polygon, method="structure", keep_collapsed=False))
    largest: shapely.Polygon = max(parts, key=lambda part: part.area, default=shapely.Polygon())
    return largest


def dilated(shape: BaseGeometry, margin: float, **style: Any) -> shapely.Polygon:
    """The buffer around a connected shape, which is of one piece too."""
    return cast("shapely.Polygon", shape.buffer(margin, **style))


def hull_of(points: ArrayLike) -> BaseGeometry:
    corners = np.asarray(points, float)
    # A line is made at once, and a MultiPoint point by point.
    return (shapely.LineString if len(corners) > 1 else shapely.MultiPoint)(corners).convex_hull


def overlap_share(one: BaseGeometry, other: BaseGeometry) -> float:
    """Intersection over union."""
    shared = float(shapely.area(shapely.intersection(one, other)))
    return shared / (float(shapely.area(one) + shapely.area(other)) - shared or 1.0)


def as_points(points: Points) -> tuple[Point, ...]:
    """To a tenth of a pixel, which is all that is worth storing."""
    return tuple((x, y) for x, y in np.round(points, 1).tolist())
