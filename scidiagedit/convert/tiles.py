"""Lay out the tiles of a pattern, such as hatching, so that it keeps its pitch.

resvg rounds a pattern's cell to whole pixels, and over a row of small cells the error adds up. So one cell of the SVG
holds several tiles: as many as come to a nearly whole number of pixels.
"""

import math
from dataclasses import dataclass

from scidiagedit.convert.drawing import Drawing, Pattern
from scidiagedit.convert.paths import Affine
from scidiagedit.geometry.box import Box

MAX_DRIFT = 0.7  # pixels, from one side of the canvas to the other
MAX_REPEATS = 24
# A tile may reach into the cells around its own, but not further than this many.
MAX_REACH = 3


@dataclass(frozen=True)
class Tiles:
    cell: Box
    columns: list[float]
    rows: list[float]
    """Where a tile is drawn, inside the cell or reaching into it."""
    matrix: Affine


def lay_out(pattern: Pattern, drawing: Drawing) -> Tiles:
    cell, reach, matrix = pattern.cell, pattern.reach, pattern.matrix
    side = max(drawing.canvas.width, drawing.canvas.height) / drawing.pixel
    across = _repeats(abs(matrix.x) * cell.width / drawing.pixel, side)
    down = _repeats(abs(matrix.y) * cell.height / drawing.pixel, side)
    # The error grows with the distance from the pattern's origin, so that is moved to the middle of the canvas.
    middle = matrix.inverse()(complex(*drawing.canvas.centre))
    origin = complex(middle.real // cell.width * cell.width, middle.imag // cell.height * cell.height)
    return Tiles(
        cell.scaled(across, down),
        _places(reach.x0, reach.x1, cell.width, across),
        _places(reach.y0, reach.y1, cell.height, down),
        matrix.after(Affine(origin=origin)),
    )


def _repeats(pitch: float, side: float) -> int:
    """Both in pixels."""

    def drift(count: int) -> float:
        return max(MAX_DRIFT, abs(1 - round(count * pitch) / (count * pitch)) * side)

    return min(range(1, min(MAX_REPEATS, math.ceil(side / pitch)) + 1), key=drift)


def _places(start: float, end: float, step: float, count: int) -> list[float]:
    first, last = math.floor(start / step + 1e-3), math.ceil(end / step - 1e-3)
    return [step * n for n in range(1 - min(last, first + MAX_REACH), count - first)]
