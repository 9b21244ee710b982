"""An arrowhead fitted to the ink at the end of a line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from scidiagedit.geometry.box import turned
from scidiagedit.geometry.paths import Points, Vector, dilated, heading
from scidiagedit.scene.marks import Head

Cover = NDArray[np.float32]
"""How much of each pixel is ink. It is a half where that is not known, as on the outline of a box."""

# The heads that are tried: pixels of length, spread over length, and how far the flanks sag as a share of the spread.
LENGTHS = tuple(3.5 * 1.2**step for step in range(15))
RATIOS = (0.22, 0.3, 0.39, 0.5, 0.65, 0.85, 1.1, 1.35)
SAGS = (0.0, 0.2)
# Degrees by which a head may be turned from a line that curves into it.
TURNS = (0, 9, -9, 20, -20)
# How much more ink there must be on a head's flanks than around them, and what leaves no need to try another turn.
FITS, FITS_WELL = 0.52, 0.8
# The ink around a line's end is looked at this many times enlarged, and this many pixels behind, ahead and aside.
ZOOM, BEHIND, AHEAD, ASIDE = 2, 74, 50, 34
ON_FLANK = (0.3, 0.5, 0.7, 0.88)
BY_FLANK = (0.15, 0.45, 0.75, 0.97)


@dataclass(frozen=True)
class Fit:
    head: Head
    course: Vector
    score: float
    shaft: float

    @property
    def base(self) -> Vector:
        return self.head.tip - self.head.length * self.course

    @property
    def area(self) -> shapely.Polygon:
        barb = self.head.spread * self.course[::-1] * (1, -1)
        return shapely.Polygon([self.head.tip, self.base + barb, self.base - barb])

    @property
    def reach(self) -> shapely.Polygon:
        """All of its ink is in this."""
        return dilated(self.area, 1.5 + 0.08 * self.head.length, quad_segs=2)

    @property
    def surroundings(self) -> shapely.Polygon:
        return dilated(self.area, 4 + 0.4 * self.head.length, quad_segs=2)


def fit_head(route: Points, width: float, cover: Cover) -> Fit | None:
    """The head whose two flanks are inked and stand clear, be it solid, notched, hollow or open."""
    course, best = heading(route, 10 + 2 * width), None
    for turn in TURNS:
        way = np.array(turned((course[0], course[1]), turn))
        strip = _strip(cover, route[-1], way)
        if not turn and not _flares(strip, width):
            return None
        score, ahead, length, spread = _best_head(strip, round(width))
        score -= abs(turn) / 400
        if score > (best.score if best else FITS):
            best = Fit(Head(route[-1] + ahead * way, spread, length), way, score, width)
        if best and best.score > FITS_WELL:
            break
    return best


def _strip(cover: Cover, end: Vector, way: Vector) -> Cover:
    """The ink around a line's end, turned so that the line runs down the rows."""
    across = way[::-1] * (1, -1)
    matrix = np.column_stack((across / ZOOM, way / ZOOM, end - 0.5 - BEHIND * way - ASIDE * across))
    size = 2 * ZOOM * ASIDE + 1, ZOOM * (BEHIND + AHEAD) + 1
    return np.asarray(cv2.warpAffine(cover, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), np.float32)


def _flares(strip: Cover, width: float) -> bool:
    beside, reach = round(ZOOM * (width / 2 + 0.8)), round(ZOOM * (12 + 2 * width))
    near = strip[max(0, ZOOM * BEHIND - reach) : ZOOM * BEHIND + reach]
    sides = (near[:, ZOOM * ASIDE + way * beside :: way][:, : 3 * ZOOM].max(axis=1, initial=0) for way in (1, -1))
    return bool(np.count_nonzero(np.minimum(*sides) > 0.55) > ZOOM)


def _best_head(strip: Cover, width: int) -> tuple[float, float, float, float]:
    """Its score, how far ahead of the line's end its tip is, its length and its spread."""
    shapes, on, by = _trials(width)
    if not len(shapes):
        return 0.0, 0.0, 0.0, 0.0
    flat = strip.ravel()
    flanks, around = flat[on].min(axis=0), flat[by]
    # Another line may graze a head on one side. Ink on both sides is a junction.
    strays = 0.6 * around.mean(axis=(0, 1)) + 0.4 * around.min(axis=0)[1:].max(axis=0)
    scores = (flanks.mean(axis=0) + flanks[1:].min(axis=0)) / 2 - strays
    best = int((scores + 0.02 * np.sqrt(shapes[:, 1])).argmax())
    ahead, length, spread = shapes[best].tolist()
    return float(scores[best]), ahead, length, spread


@cache
def _trials(width: int) -> tuple[NDArray[np.float64], NDArray[np.intp], NDArray[np.intp]]:
    """Each head that a line of this width may have, with the places in a strip that it inks and leaves clear."""
    shapes, on, by = [], [], []
    for length, spread, sag in _forms(width):
        inked = [(u * length, max(0, spread * (u - 4 * sag * u * (1 - u)) - 0.7)) for u in ON_FLANK]
        margin = (1.3 + 0.04 * length) * math.hypot(1, spread / length)
        clear = [(u * length, max(spread * (u - 2 * sag * u * (1 - u)) + margin, width / 2 + 1)) for u in BY_FLANK]
        back = 1.1 * length + 2
        clear += [(back, max(share * spread, width / 2 + 1.5)) for share in (0.6, 0.95, back / length)]
        for ahead in np.arange(-3 - width, min(AHEAD, length + 3), max(1, length / 16)):
            shapes.append((ahead, length, spread))
            on.append(np.subtract(inked, (ahead, 0)))
            by.append(np.subtract(clear, (ahead, 0)))
    return np.array(shapes), _places(on), _places(by)


def _forms(width: int) -> Iterator[tuple[float, float, float]]:
    for length, ratio, sag in product(LENGTHS, RATIOS, SAGS):
        if max(2, 0.6 * width + 1.4) < length * ratio < min(25, 12 + 3 * width) and (
            ratio > 0.45 if sag else ratio < 1.2
        ):
            yield length, length * ratio, sag


def _places(points: Sequence[Points]) -> NDArray[np.intp]:
    """By side, point and trial. Each point is so far behind the line's end, and so far aside."""
    behind, aside = np.array(points).reshape(len(points), -1, 2).T if points else np.zeros((2, 1, 0))
    rows = np.round(ZOOM * (BEHIND - behind)).clip(0).astype(np.intp)
    columns = np.round(ZOOM * aside.clip(0, ASIDE)).astype(np.intp)
    return np.array([rows * (2 * ZOOM * ASIDE + 1) + ZOOM * ASIDE + way * columns for way in (1, -1)])
