"""A change of scale and of origin, from one picture's pixels to another's."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.elements import Label, Line


@dataclass(frozen=True)
class Frame:
    """A change of scale, then of origin."""

    sx: float = 1.0
    sy: float = 1.0
    dx: float = 0.0
    dy: float = 0.0

    @classmethod
    def between(cls, a: Box, b: Box, sx: float, sy: float) -> "Frame":
        """The frame of this scale that puts the centre of `a` on that of `b`."""
        return cls(sx, sy, b.centre[0] - sx * a.centre[0], b.centre[1] - sy * a.centre[1])

    @property
    def scale(self) -> float:
        return math.sqrt(self.sx * self.sy)

    @property
    def stretch(self) -> float:
        return max(self.sx / self.sy, self.sy / self.sx)

    @property
    def inverse(self) -> "Frame":
        return Frame(1 / self.sx, 1 / self.sy, -self.dx / self.sx, -self.dy / self.sy)

    def then(self, other: "Frame") -> "Frame":
        return Frame(self.sx * other.sx, self.sy * other.sy, *other.point((self.dx, self.dy)))

    def point(self, point: Point) -> Point:
        return point[0] * self.sx + self.dx, point[1] * self.sy + self.dy

    def points(self, points: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.rint((points + 0.5) * (self.sx, self.sy) + (self.dx - 0.5, self.dy - 0.5)).astype(np.intp)

    def box(self, box: Box) -> Box:
        return box.scaled(self.sx, self.sy).shifted(self.dx, self.dy)

    def line(self, line: Line) -> Line:
        return replace(line, box=self.box(line.box), size=line.size * self.scale)

    def label(self, label: Label) -> Label:
        return Label(tuple(map(self.line, label.lines)))
