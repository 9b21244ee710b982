"""Lines and arrows, read from points of ink."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial import KDTree

from scidiagedit.edits.diff.look import Look, Points, bounds, pieces, thinned
from scidiagedit.geometry.box import Point
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.ink import VISIBLE, Picture, as_colour, commonest

# Pixels. The gaps in a dashed line, and where a line crosses another, are no wider.
GAP = 16
MIN_LENGTH, MAX_WIDTH = 24, 11
MAX_POINTS = 1500
# Pixels. An arrowhead is wider than its shaft for at least this far.
MIN_HEAD = 5
# Length over width. Anything stouter is a shape or a band.
MIN_SLENDERNESS = 9


@dataclass(frozen=True)
class Stroke:
    """A line from `start` to `end`. If it has one head, that is at `end`."""

    start: Point
    end: Point
    middle: Point
    length: float
    heads: int
    dashed: bool
    straight: bool
    brace: bool = False


def ground(look: Look) -> Picture:
    """The picture without its lines."""
    return np.asarray(cv2.medianBlur(look.picture, 17), np.uint8)


def strength(look: Look, behind: Picture) -> Picture:
    """How far each pixel stands out from what is behind it."""
    red, green, blue = cv2.split(cv2.absdiff(look.picture, behind))
    return np.asarray(cv2.max(cv2.max(red, green), blue), np.uint8)


def ink_colours(picture: Picture, inked: Picture, points: Points, reach: int) -> tuple[Picture, Picture]:
    """The colour and the strength of the strongest ink within `reach` of each point."""
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    xs = (points[:, :1] + offsets[0]).clip(0, picture.shape[1] - 1)
    ys = (points[:, 1:] + offsets[1]).clip(0, picture.shape[0] - 1)
    rows = np.arange(len(points))
    best = inked[ys, xs].argmax(axis=1)
    return picture[ys[rows, best], xs[rows, best]], inked[ys[rows, best], xs[rows, best]]


def line_colour(picture: Picture, inked: Picture, points: Points) -> Colour:
    colours, strengths = ink_colours(picture, inked, thinned(points, 3), 2)
    return commonest(colours[strengths >= np.percentile(strengths, 60)])


def is_one_colour(picture: Picture, inked: Picture, points: Points) -> bool:
    shown, strengths = ink_colours(picture, inked, thinned(points, 3), 1)
    tints = shown[strengths > 2 * VISIBLE].astype(float)
    tints -= tints.mean(axis=1, keepdims=True)
    return not len(tints) or bool(np.mean(np.abs(tints - np.median(tints, axis=0)).max(axis=1) < 50) > 0.7)


def width(inked: Picture, points: Points) -> float:
    """The typical width of the lines at these points."""
    window = bounds(points).grown(8).pixels()
    local = thinned(points, 3) - (window[1].start, window[0].start)
    ink = inked[window].astype(np.float32)
    mass = cv2.blur(ink, (13, 13)) * 13 / np.maximum(VISIBLE, cv2.dilate(ink, np.ones((9, 9), np.uint8)))
    return max(0.8, float(np.median(mass[local[:, 1], local[:, 0]])))


def unblended(seen: Colour, behind: Colour, palette: set[Colour]) -> Colour:
    """The figure's own colour that `seen` is a paled form of. A hairline never reaches its full colour in pixels."""
    shown = np.subtract(seen, behind).astype(float)
    fits = []
    for colour in palette:
        full = np.subtract(colour, behind).astype(float)
        share = min(1.0, float(shown @ full) / max(1.0, float(full @ full)))
        if share > 0.25 and (error := float(np.abs(shown - share * full).max())) < 14:
            fits.append((error + 20 * (1 - share), colour))
    return min(fits)[1] if fits else as_colour(seen)


def trace(points: Points, inked: Picture) -> Stroke | None:
    """The one line that these points make, or None if they make something else."""
    nodes = thinned(points, 4)
    if not 4 <= len(nodes) <= MAX_POINTS:
        return None
    tree = KDTree(nodes)
    # The spanning tree bridges gaps. Without the short links, it could run up one edge of a line and down the other.
    bridges: Any = minimum_spanning_tree(tree.sparse_distance_matrix(tree, 2 * GAP).tocsr())
    graph = bridges.maximum(tree.sparse_distance_matrix(tree, MAX_WIDTH).tocsr())
    first = int(np.nan_to_num(dijkstra(graph, directed=False, indices=[0])[0], posinf=0).argmax())
    (reach,), (previous,) = dijkstra(graph, directed=False, indices=[first], return_predecessors=True)
    route = [int(np.nan_to_num(reach, posinf=0).argmax())]
    while route[-1] != first:
        route.append(int(previous[route[-1]]))
    path = nodes[route]
    length = float(cv2.arcLength(cv2.approxPolyDP(path.astype(np.int32), 5, False), False))
    span = float(np.hypot(*(path[0] - path[-1])))
    thickness = width(inked, points)
    off_path, _ = KDTree(path).query(nodes)
    if (
        length < max(MIN_LENGTH, MIN_SLENDERNESS * thickness)
        or span < 0.25 * length
        or np.mean(off_path > max(14, 4 * thickness)) > 0.08
    ):
        return None
    strengths = inked[points[:, 1], points[:, 0]]
    ink = points[strengths > max(VISIBLE, 0.35 * np.percentile(strengths, 95))]
    longest = min(max(26.0, 10 * thickness), 0.45 * length)
    # A corner just behind the head would be taken for a wide shaft, so a shorter head is tried too.
    heads = [any(_is_head(ink, path[::step], share * longest) for share in (1, 0.7)) for step in (1, -1)]
    start, end = (path[-1], path[0]) if heads == [True, False] else (path[0], path[-1])
    return Stroke(
        (float(start[0]), float(start[1])),
        (float(end[0]), float(end[1])),
        (float(path[len(path) // 2, 0]), float(path[len(path) // 2, 1])),
        length,
        sum(heads),
        dashed=len(pieces(ink, 2)) >= max(5, length / 40),
        straight=span > 0.95 * length,
    )


def brace(points: Points) -> Stroke | None:
    """The curly brace that these points make: its ends curl to one side, and its middle points to the other."""
    box = bounds(points)
    along, across = points.T if box.width > box.height else points.T[::-1]
    length, depth = np.ptp(along), np.ptp(across)
    if depth < 8 or length < 3 * depth:
        return None
    place, height = (along - along.min()) / length, (across - across.min()) / depth
    tip = max(0.02, 3 / length)
    parts = place < tip, place > 1 - tip, abs(place - 0.5) < tip, abs(abs(place - 0.5) - 0.25) < 0.08
    if not all(part.any() for part in parts):
        return None
    first, last, middle, arms = (height[part] for part in parts)
    if first.mean() > 0.5:
        first, last, middle, arms = 1 - first, 1 - last, 1 - middle, 1 - arms
    if max(first.min(), last.min()) > 0.15 or middle.max() < 0.9 or not 0.3 < arms.mean() < 0.7 or arms.max() > 0.85:
        return None
    if abs(arms[abs(place[parts[3]] - 0.5) < 0.25].mean() - arms[abs(place[parts[3]] - 0.5) >= 0.25].mean()) > 0.08:
        return None  # a brace's arms are level, and those of a V are not
    x, y = box.centre
    ends = ((box.x0, y), (box.x1, y)) if box.width > box.height else ((x, box.y0), (x, box.y1))
    return Stroke(*ends, box.centre, float(length), 0, dashed=False, straight=True, brace=True)


def _is_head(ink: Points, path: Points, reach: float) -> bool:
    """Whether the ink within `reach` of the start of `path` spreads wider than the shaft."""
    along = np.hypot(*(path - path[0]).T)
    shaft = path[min(len(path) - 1, int(np.argmax(along > reach)) + 1)]
    direction = (shaft - path[0]) / max(1.0, float(np.hypot(*(shaft - path[0]))))
    normal = np.array([-direction[1], direction[0]])

    def breadth(centre: Points, low: float, high: float) -> float:
        offsets = ink - centre
        across = (offsets @ normal)[(offsets @ direction >= low) & (offsets @ direction < high)]
        across = across[np.abs(across) < 20]
        return float(np.ptp(across)) + 1 if len(across) else 0.0

    tip = max(breadth(path[0], step, step + 3) for step in range(-3, round(reach), 2))
    stem = max(breadth(shaft, step, step + 3) for step in (0, 3, 6))
    # Where a line meets an outline there is a bar across it too, but only as thick as that outline.
    depth = sum(breadth(path[0], step, step + 1) >= stem + 1 for step in range(-3, round(reach)))
    return tip >= max(6.0, 1.8 * stem + 1) and depth >= MIN_HEAD
