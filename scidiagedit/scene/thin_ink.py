"""The lines in a blot of thin ink, and the arrowheads on them. The ink may be a raster's, or a filled outline's."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from scidiagedit.geometry.box import turned
from scidiagedit.geometry.forms import is_brace
from scidiagedit.geometry.paths import Points, Vector, along_and_aside, distances_along, heading, resampled
from scidiagedit.geometry.skeleton import Bits, centre_lines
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
# What a line into its base adds to that, and what each other line that touches it takes away, times its length.
WITH_A_SHAFT, PER_STRAY_LINE = 0.12, 1.5
# The ink around a line's end is looked at this many times enlarged, and this many pixels behind, ahead and aside.
ZOOM, BEHIND, AHEAD, ASIDE = 2, 74, 50, 34
ON_FLANK = (0.3, 0.5, 0.7, 0.88)
BY_FLANK = (0.15, 0.45, 0.75, 0.97)


@dataclass(frozen=True)
class InkLine:
    points: Points
    width: float
    heads: tuple[Head, ...] = ()


@dataclass(frozen=True)
class _Fit:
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
        return self.area.buffer(1.5 + 0.08 * self.head.length, quad_segs=2)

    @property
    def surroundings(self) -> shapely.Polygon:
        return self.area.buffer(4 + 0.4 * self.head.length, quad_segs=2)


def lines_in(blot: Bits, corner: tuple[int, int], cover: Cover) -> list[InkLine]:
    """`blot` is one connected piece of ink, which lies in `cover` at `corner`."""
    depth = cv2.distanceTransform(np.pad(blot, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]

    def measured(points: Points, share: float) -> InkLine:
        places = resampled(points, 11)
        columns, rows = (places[1:-1] - corner).astype(int).T
        normals = (places[2:] - places[:-2])[:, ::-1] * (1, -1)
        normals /= np.maximum(np.hypot(*normals.T), 1e-6)[:, None]
        reach = depth[rows, columns].astype(float) + 1.5
        across = places[1:-1, None] - 0.5 + (normals * reach[:, None])[:, None] * np.linspace(-1, 1, 15)[:, None]
        x, y = np.ascontiguousarray(across.transpose(2, 0, 1), np.float32)
        widths = 2 * reach * cv2.remap(cover, x, y, cv2.INTER_LINEAR).mean(axis=1)
        return InkLine(points, max(1.0, 1.07 * float(np.sort(widths)[int(share * len(widths))])))

    branches = [measured(points + corner, 0.25) for points in centre_lines(blot, depth)]
    if brace := _as_brace(branches):
        return [brace]
    routes = shapely.line_merge(shapely.MultiLineString([line.points for line in branches]))
    tried = (_head_at(route, width, cover) for line in branches for route, width in _ends(line))
    fits = _apart([judged for fit in tried if fit and (judged := _among_lines(fit, routes))])
    if not fits:
        return [measured(line.points, 0.5) for line in branches]
    taken = shapely.union_all([fit.reach for fit in fits])
    rests = (part for line in branches for part in shapely.get_parts(shapely.LineString(line.points).difference(taken)))
    lines = [measured(shapely.get_coordinates(part), 0.5) for part in rests if part.length > 1]
    lines = [line for line in lines if any(_entry(line, fit) for fit in fits) or not _is_scrap(line, fits)]
    for fit in fits:
        _attach(fit, lines)
    return lines


def _length(line: InkLine) -> float:
    return float(distances_along(line.points)[-1])


def _is_scrap(line: InkLine, fits: Sequence[_Fit]) -> bool:
    """A barb may reach a little beyond the head that was fitted to it."""
    route = shapely.LineString(line.points)
    return route.length < 3 + line.width or any(fit.surroundings.contains(route) for fit in fits)


def _as_brace(branches: Sequence[InkLine]) -> InkLine | None:
    """The point of a brace is a third branch, which its line runs out along and back."""
    if len(branches) != 3:
        return None
    point, *arms = sorted(branches, key=_length)
    for stub in (point.points, point.points[::-1]):
        first, second = (min(x.points, x.points[::-1], key=lambda way: math.dist(way[0], stub[0])) for x in arms)
        if is_brace(route := np.vstack((first[::-1], stub[-1:], second))):
            return InkLine(route, arms[0].width)
    return None


def _ends(line: InkLine) -> Iterator[tuple[Points, float]]:
    """Each with the width of its shaft. A short line may be mostly head, and then its shaft is thinner."""
    length = _length(line)
    widths = (line.width, line.width / 2)[: 1 + (line.width > 2.5 and length < 6 * line.width)]
    return product((line.points, line.points[::-1]), widths) if length > 2.5 else iter(())


def _among_lines(fit: _Fit, routes: BaseGeometry) -> _Fit | None:
    """A junction may look like a head. But one line leads into a head, and no other goes on from its barbs."""
    near, score = fit.surroundings, fit.score
    ring = near.difference(fit.reach)
    for part in shapely.get_parts(routes.intersection(ring)):
        if (
            isinstance(part, shapely.LineString)
            and part.length
            and shapely.dwithin(part, near.exterior, 0.1)
            and shapely.dwithin(part, fit.reach, 0.1)
        ):
            ends = shapely.get_coordinates(part)[[0, -1]]
            if _entry(InkLine(ends, 0), fit):
                score += WITH_A_SHAFT
            else:
                score -= PER_STRAY_LINE / fit.head.length
    return replace(fit, score=score) if score > FITS + WITH_A_SHAFT else None


def _entry(line: InkLine, fit: _Fit, slack: float = 0.35) -> int:
    """1 if the line ends at the head's base, -1 if it starts there, and else 0. `slack` is a share of the spread."""
    along, aside = along_and_aside(line.points[[-1, 0]], fit.base, fit.course)
    near = (np.abs(aside) < 1.5 + slack * fit.head.spread) & (np.abs(along) < 4 + slack * fit.head.length / 2)
    return int((1, -1)[int(np.where(near, along, -np.inf).argmax())] * near.any())


def _attach(fit: _Fit, lines: list[InkLine]) -> None:
    """A head with no line, as after a gap between dashes, gets a stub."""
    middle = (fit.base + fit.head.tip) / 2
    longest = sorted(enumerate(lines), key=lambda each: -_length(each[1]))
    # A line that curves into its head meets the base off its middle.
    for slack, (at, line) in product((0.35, 1), longest):
        if way := _entry(line, fit, slack):
            lines[at] = replace(line, points=np.vstack((line.points[::way], middle)), heads=(*line.heads, fit.head))
            return
    lines.append(InkLine(np.array((fit.base - fit.course, middle)), min(fit.shaft, fit.head.spread / 2), (fit.head,)))


def _apart(fits: Sequence[_Fit]) -> list[_Fit]:
    """Of several readings of the same ink, the best."""
    kept: list[_Fit] = []
    for fit in sorted(fits, key=lambda fit: -fit.score):
        if all(fit.area.intersection(x.area).area < 0.3 * min(fit.area.area, x.area.area) for x in kept):
            kept.append(fit)
    return kept


def _head_at(route: Points, width: float, cover: Cover) -> _Fit | None:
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
            best = _Fit(Head(route[-1] + ahead * way, spread, length), way, score, width)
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
