"""The lines in a blot of thin ink, and the arrowheads on them. The ink may be a raster's, or a filled outline's."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from scidiagedit.geometry.forms import is_brace
from scidiagedit.geometry.paths import Points, along_and_aside, distances_along, resampled
from scidiagedit.geometry.skeleton import Bits, centre_lines
from scidiagedit.scene.head_fitting import FITS, Cover, Fit, fit_head
from scidiagedit.scene.marks import Head

# A blot with more branches than this is a drawing or data.
MAX_BRANCHES = 400
# What a line into a head's base adds to its score, and what each other line that touches it takes, times its length.
WITH_A_SHAFT, PER_STRAY_LINE = 0.12, 1.5
# Pixels. A brace with a longer point is the fork of a tree.
LONGEST_POINT = 24
# Pixels. The two heads of one arrow have more shaft between them.
BACK_TO_BACK = 3


@dataclass(frozen=True)
class InkLine:
    points: Points
    width: float
    heads: tuple[Head, ...] = ()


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

    if len(skeleton := centre_lines(blot, depth)) > MAX_BRANCHES:
        return []
    branches = [measured(points + corner, 0.25) for points in skeleton]
    if brace := _as_brace(branches):
        return [brace]
    routes = shapely.line_merge(shapely.MultiLineString([line.points for line in branches]))
    tried = (fit_head(route, width, cover) for line in branches for route, width in _ends(line))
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


def _is_scrap(line: InkLine, fits: Sequence[Fit]) -> bool:
    """A barb may reach a little beyond the head that was fitted to it."""
    route = shapely.LineString(line.points)
    return route.length < 3 + line.width or any(fit.surroundings.contains(route) for fit in fits)


def _as_brace(branches: Sequence[InkLine]) -> InkLine | None:
    """The point of a brace is a third branch, which its line runs out along and back."""
    if len(branches) != 3:
        return None
    point, *arms = sorted(branches, key=_length)
    for stub in (point.points, point.points[::-1]) if _length(point) < LONGEST_POINT else ():
        first, second = (min(x.points, x.points[::-1], key=lambda way: math.dist(way[0], stub[0])) for x in arms)
        if is_brace(route := np.vstack((first[::-1], stub[-1:], second))):
            return InkLine(route, arms[0].width)
    return None


def _ends(line: InkLine) -> Iterator[tuple[Points, float]]:
    """Each with the width of its shaft. A short line may be mostly head, and then its shaft is thinner."""
    length = _length(line)
    widths = (line.width, line.width / 2)[: 1 + (line.width > 2.5 and length < 6 * line.width)]
    return product((line.points, line.points[::-1]), widths) if length > 2.5 else iter(())


def _among_lines(fit: Fit, routes: BaseGeometry) -> Fit | None:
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


def _entry(line: InkLine, fit: Fit, slack: float = 0.35) -> int:
    """1 if the line ends at the head's base, -1 if it starts there, and else 0. `slack` is a share of the spread."""
    along, aside = along_and_aside(line.points[[-1, 0]], fit.base, fit.course)
    near = (np.abs(aside) < 1.5 + slack * fit.head.spread) & (np.abs(along) < 4 + slack * fit.head.length / 2)
    return int((1, -1)[int(np.where(near, along, -np.inf).argmax())] * near.any())


def _attach(fit: Fit, lines: list[InkLine]) -> None:
    """A head with no line, as after a gap between dashes, gets a stub."""
    middle = (fit.base + fit.head.tip) / 2
    longest = sorted(enumerate(lines), key=lambda each: -_length(each[1]))
    # A line that curves into its head meets the base off its middle.
    for slack, (at, line) in product((0.35, 1), longest):
        if way := _entry(line, fit, slack):
            lines[at] = replace(line, points=np.vstack((line.points[::way], middle)), heads=(*line.heads, fit.head))
            return
    lines.append(InkLine(np.array((fit.base - fit.course, middle)), min(fit.shaft, fit.head.spread / 2), (fit.head,)))


def _apart(fits: Sequence[Fit]) -> list[Fit]:
    """Of several readings of the same ink, the best."""
    kept: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: -fit.score):
        if not any(_share_ink(fit, other) for other in kept):
            kept.append(fit)
    return kept


def _share_ink(one: Fit, other: Fit) -> bool:
    """From behind, the barbs of a notched head and its shaft look like another head."""
    are_back_to_back = one.course @ other.course < -0.9 and (one.base - other.base) @ one.course < BACK_TO_BACK
    if are_back_to_back and math.dist(one.base, other.base) < one.head.length:
        return True
    return bool(one.area.intersection(other.area).area >= 0.3 * min(one.area.area, other.area.area))
