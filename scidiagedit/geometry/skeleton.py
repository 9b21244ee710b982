"""The centre lines of thin ink."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.paths import Points

Bits = NDArray[np.uint8]
Pixel = tuple[int, int]

# A pixel's neighbours, clockwise from the one above.
_AROUND = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
_WEIGHTS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
# Each round peels one pixel from each side. Ink that needs more is not a line.
MAX_ROUNDS = 14
# The longest bridge at a crossing, in half widths of the ink there.
BRIDGE = 5


def centre_lines(mask: Bits, depth: "cv2.typing.MatLike") -> list[Points]:
    """The skeleton of a mask of 0 and 1, cut at its junctions, without the spurs that corners give it.

    `depth` is how far each pixel is from the border.
    """
    rows, columns = np.nonzero(_thinned(np.pad(mask, 1)))
    branches = list(_branches(set(zip((columns - 1).tolist(), (rows - 1).tolist(), strict=True))))
    branches = _with_crossings(branches, depth)
    meetings = Counter(end for branch in branches for end in (branch[0], branch[-1]))
    lines = []
    for branch in branches:
        is_spur = (meetings[branch[0]] == 1) != (meetings[branch[-1]] == 1)
        root = max(depth[y, x] for x, y in (branch[0], branch[-1]))
        if not (is_spur and len(branch) < 2 + 1.3 * root):
            points = cv2.approxPolyDP(np.array(branch, np.int32), 1.0, closed=False).reshape(-1, 2)
            points = np.array(branch)[[0, len(branch) // 2, -1]] if len(points) < 2 else points
            lines.append(np.asarray(points + 0.5, float))
    return lines


def _with_crossings(branches: list[list[Pixel]], depth: "cv2.typing.MatLike") -> list[list[Pixel]]:
    """Thinning makes two forks and a short bridge of two lines that cross at a slant. They get one junction."""
    arms: dict[Pixel, list[list[Pixel]]] = defaultdict(list)
    for branch in branches:
        arms[branch[0]].append(branch)
        arms[branch[-1]].append(branch)
    crossings: dict[Pixel, Pixel] = {}
    for bridge in branches:
        x, y = middle = bridge[len(bridge) // 2]
        others = [arm for end in (bridge[0], bridge[-1]) for arm in arms[end] if arm is not bridge]
        longest = 2 + BRIDGE * depth[y, x]
        if len(others) == 4 and len(bridge) < longest < min(map(len, others)) / 2:
            crossings |= dict.fromkeys((bridge[0], bridge[-1]), middle)
    joined = ([crossings.get(x[0], x[0]), *x[1:-1], crossings.get(x[-1], x[-1])] for x in branches)
    return [x for x in joined if x[0] != x[-1] or x[0] not in crossings.values()]


@cache
def _tables() -> list[Bits]:
    """For each pattern of neighbours, whether a pixel stays, in the two passes of Guo and Hall's thinning."""
    tables = [np.ones(256, np.uint8), np.ones(256, np.uint8)]
    for code in range(256):
        p = [bool(code >> bit & 1) for bit in range(8)]
        crossings = sum(not p[i] and (p[i + 1] or p[(i + 2) % 8]) for i in (0, 2, 4, 6))
        pairs = min(sum(p[i - 1] or p[i] for i in (0, 2, 4, 6)), sum(p[i] or p[i + 1] for i in (0, 2, 4, 6)))
        if crossings == 1 and 2 <= pairs <= 3:
            tables[0][code] = (p[4] or p[5] or not p[7]) and p[6]
            tables[1][code] = (p[0] or p[1] or not p[3]) and p[2]
    return tables


def _thinned(mask: Bits) -> Bits:
    left = cv2.countNonZero(mask)
    for _ in range(MAX_ROUNDS):
        for table in _tables():
            codes = cv2.filter2D(mask, -1, _WEIGHTS, borderType=cv2.BORDER_CONSTANT)
            mask = np.asarray(cv2.bitwise_and(mask, cv2.LUT(codes, table)), np.uint8)
        if left == (left := cv2.countNonZero(mask)):
            break
    return mask


def _branches(pixels: set[Pixel]) -> Iterator[list[Pixel]]:
    def neighbours(x: int, y: int) -> list[Pixel]:
        """A diagonal step is not taken where two straight ones lead to the same pixel."""
        return [
            (x + dx, y + dy)
            for dx, dy in _AROUND
            if (x + dx, y + dy) in pixels and not (dx and dy and ((x + dx, y) in pixels or (x, y + dy) in pixels))
        ]

    around = {pixel: neighbours(*pixel) for pixel in sorted(pixels)}
    walked: set[tuple[Pixel, Pixel]] = set()
    # Ends and junctions first: what is left after them is closed loops.
    for start in sorted(around, key=lambda pixel: len(around[pixel]) == 2):
        for step in around[start]:
            if (start, step) in walked:
                continue
            branch = [start, step]
            while len(onward := around[branch[-1]]) == 2 and branch[-1] != start:
                branch.append(onward[onward[0] == branch[-2]])
            walked.update(pairwise(branch), pairwise(branch[::-1]))
            yield branch
