"""Paths and affine maps. A point is a complex number, with y growing downwards."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box
from scidiagedit.svg.units import numbers

Points = NDArray[np.complex128]

_COMMAND = re.compile(r"([MLHVCZ])([^MLHVCZ]*)")
_POINTS_OF = {"M": 1, "L": 1, "C": 3, "Z": 0}
_CURVE_STEPS = [((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3) for t in (0.25, 0.5, 0.75, 1.0)]


def short(value: float, digits: int) -> str:
    """A number with no needless digits."""
    text = f"{value:.{digits}f}"
    text = text.rstrip("0").rstrip(".") if digits > 0 else text
    return "0" if text == "-0" else text


def meet(first: Box, second: Box) -> Box | None:
    """What two boxes share, if they touch."""
    x0, y0 = max(first.x0, second.x0), max(first.y0, second.y0)
    x1, y1 = min(first.x1, second.x1), min(first.y1, second.y1)
    return Box(x0, y0, x1, y1) if x0 <= x1 and y0 <= y1 else None


def box_of(points: Iterable[complex]) -> Box:
    listed = list(points)
    xs, ys = [point.real for point in listed], [point.imag for point in listed]
    return Box(min(xs), min(ys), max(xs), max(ys))


class Affine(NamedTuple):
    """Where the unit vectors and the origin go."""

    x: complex = 1
    y: complex = 1j
    origin: complex = 0

    def __call__(self, point: complex) -> complex:
        return point.real * self.x + point.imag * self.y + self.origin

    def after(self, first: "Affine") -> "Affine":
        linear = Affine(self.x, self.y)
        return Affine(linear(first.x), linear(first.y), self(first.origin))

    @property
    def determinant(self) -> float:
        return (self.x.conjugate() * self.y).imag

    @property
    def scale(self) -> float:
        return float(abs(self.determinant) ** 0.5)

    @property
    def keeps_shapes(self) -> bool:
        """Whether circles stay round, near enough for the width of a line."""
        return min(abs(self.y - 1j * self.x), abs(self.y + 1j * self.x)) <= 0.06 * abs(self.x)

    @property
    def upright(self) -> bool:
        return abs(self.x.imag) <= 1e-4 * self.x.real and abs(self.y.real) <= 1e-4 * self.y.imag

    def inverse(self) -> "Affine":
        d = self.determinant
        linear = Affine(complex(self.y.imag, -self.x.imag) / d, complex(-self.y.real, self.x.real) / d)
        return Affine(linear.x, linear.y, -linear(self.origin))

    def box(self, box: Box) -> Box:
        return box_of(self(complex(*corner)) for corner in box.corners)

    def svg(self, digits: int, significant: int = 4) -> str:
        largest = max(abs(self.x), abs(self.y))
        linear = (part if abs(part) > 1e-5 * largest else 0 for v in (self.x, self.y) for part in (v.real, v.imag))
        shift = (short(part, digits) for part in (self.origin.real, self.origin.imag))
        return f"matrix({' '.join([*(f'{part:.{significant}g}' for part in linear), *shift])})"


@dataclass(frozen=True)
class Path:
    """Moves, lines, cubic curves and closes, as a string of `MLCZ` with their points."""

    steps: str
    points: tuple[complex, ...]

    @classmethod
    def parse(cls, data: str) -> "Path":
        """Path data with only the absolute commands that MuPDF writes."""
        steps: list[str] = []
        points: list[complex] = []
        start = here = 0j
        for command, rest in _COMMAND.findall(data):
            if command == "Z":
                steps.append("Z")
                here = start
                continue
            if command != "M" and steps[-1:] == ["Z"]:
                steps.append("M")
                points.append(start)
            values = numbers(rest)
            if command == "H":
                new = [complex(x, here.imag) for x in values]
            elif command == "V":
                new = [complex(here.real, y) for y in values]
            else:
                new = list(map(complex, values[::2], values[1::2]))
            if command == "M":
                start = new[0]
                steps.append("M" + "L" * (len(new) - 1))
            else:
                steps.append("C" * (len(new) // 3) if command == "C" else "L" * len(new))
            points += new
            here = new[-1]
        # A move that leads nowhere would only spoil the bounds.
        drawn = "".join(steps).rstrip("M")
        return cls(drawn, tuple(points[: len(drawn) + 2 * drawn.count("C") - drawn.count("Z")]))

    @classmethod
    def rectangle(cls, box: Box) -> "Path":
        return cls("MLLLZ", tuple(complex(*corner) for corner in box.corners))

    @classmethod
    def joined(cls, paths: Iterable["Path"]) -> "Path":
        listed = list(paths)
        return cls("".join(path.steps for path in listed), tuple(point for path in listed for point in path.points))

    def mapped(self, matrix: Affine) -> "Path":
        x, y, origin = matrix
        return Path(self.steps, tuple([point.real * x + point.imag * y + origin for point in self.points]))

    def segments(self) -> Iterator[tuple[str, tuple[complex, ...]]]:
        at = 0
        for step in self.steps:
            yield step, self.points[at : at + _POINTS_OF[step]]
            at += _POINTS_OF[step]

    def parts(self) -> list["Path"]:
        """The subpaths that draw something."""
        found, at = [], 0
        for steps in self.steps.split("M")[1:]:
            count = 1 + steps.count("L") + 3 * steps.count("C")
            if steps:
                found.append(Path("M" + steps, self.points[at : at + count]))
            at += count
        return found

    @cached_property
    def box(self) -> Box:
        """Holds the control points, so it may be a little larger than the ink."""
        return box_of(self.points)

    @property
    def closed(self) -> bool:
        size = self.box.width + self.box.height
        return self.steps.endswith("Z") or (len(self.points) > 3 and abs(self.points[0] - self.points[-1]) < size / 500)

    @cached_property
    def contours(self) -> list[Points]:
        """Each subpath as a polyline."""
        found: list[list[complex]] = []
        for step, points in self.segments():
            if step == "M":
                found.append([points[0]])
            elif step == "C":
                p, (q, r, s) = found[-1][-1], points
                found[-1] += [a * p + b * q + c * r + d * s for a, b, c, d in _CURVE_STEPS]
            else:
                found[-1].append(points[0] if points else found[-1][0])
        return [np.array(contour) for contour in found]

    @cached_property
    def _edges(self) -> tuple[Points, Points]:
        ends = [np.concatenate((contour[1:], contour[:1])) for contour in self.contours]
        return np.concatenate(self.contours), np.concatenate(ends)

    @cached_property
    def as_rectangle(self) -> Box | None:
        """The box, if the path is one upright rectangle."""
        if self.steps not in ("MLLLZ", "MLLLLZ", "MLLLL") or not self.closed:
            return None
        slack = 1e-4 * (self.box.width + self.box.height)
        a, b, c, d = self.points[:4]
        level = all(min(abs(side.real), abs(side.imag)) <= slack for side in (b - a, c - b, d - c, a - d))
        return self.box if level and abs(a + c - b - d) <= 2 * slack and self.points[-1] != b else None

    def crosses(self, box: Box, *, filled: bool = True) -> bool:
        """Whether the outline passes through `box`. Filling closes an open subpath."""
        start, end = self._edges
        a, along = start - complex(*box.centre), end - start
        w, h = box.width / 2, box.height / 2
        dx, dy = np.abs(along.real), np.abs(along.imag)
        middle = a + along / 2
        hits = (np.abs(middle.real) <= w + dx / 2) & (np.abs(middle.imag) <= h + dy / 2)
        hits &= np.abs((a.conjugate() * along).imag) <= w * dy + h * dx
        if not filled:
            hits[np.cumsum([len(contour) for contour in self.contours]) - 1] = False
        return bool(hits.any())

    def fills(self, point: complex, even_odd: bool = False) -> bool:
        a, b = (ends - point for ends in self._edges)
        side = (a.conjugate() * b).imag
        up, down = (a.imag <= 0) & (b.imag > 0) & (side > 0), (a.imag > 0) & (b.imag <= 0) & (side < 0)
        winding = int(up.sum()) - int(down.sum())
        return bool(winding % 2 if even_odd else winding)

    def surrounds(self, box: Box, even_odd: bool = False) -> bool:
        if not self.box.contains(box):
            return False
        return bool(self.as_rectangle) or (not self.crosses(box) and self.fills(complex(*box.centre), even_odd))

    def svg(self, digits: int) -> str:
        """Path data in relative commands. Points are rounded first, so errors do not add up."""
        unit = 10**digits
        words: list[str] = []
        start = here = 0j
        last = ""
        for step, exact in self.segments():
            points = [complex(round(point.real * unit), round(point.imag * unit)) for point in exact]
            values = [part for point in points for part in ((point - here).real, (point - here).imag)]
            command = step.lower()
            if step == "M":
                start = points[0]
                command = "m" if words else "M"
            elif step == "L" and not all(values):
                command, values = ("h", values[:1]) if values[0] else ("v", values[1:])
            here = points[-1] if points else start
            text = " ".join([f"{value / unit:.7g}" for value in values])
            words.append((" " if command == last and command in "lc" else command) + text)
            last = command
        return re.sub(r"(?<![\d.])0(?=\.)| (?=-)", "", "".join(words))
