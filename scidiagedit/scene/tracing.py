"""Marks, from pixels: flat regions become patches, and the thin ink between them becomes strokes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.geometry.fidelity import strongest_channel
from scidiagedit.geometry.masks import Mask, with_margin
from scidiagedit.geometry.paths import along_and_aside, hull_of, resampled, unit
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.broad_arrows import broad_arrows
from scidiagedit.scene.head_fitting import Cover
from scidiagedit.scene.ink import Pixels, as_colour, colours_at, commonest, paint_over, steepness
from scidiagedit.scene.marks import MAX_WIDTH, Head, Mark, Patch, Stroke
from scidiagedit.scene.regions import DASH, FLAT, blots, holds_text, read_regions
from scidiagedit.scene.sampling import is_ridge
from scidiagedit.scene.thin_ink import lines_in

# Where more than this share of the pixels around is steep, ink is an icon or a photograph and not lines.
BUSY, BUSY_WINDOW = 0.62, 25
# Ink with more pieces of line than this, for each hundred pixels of their length, is a drawing.
TANGLED = 7
# Pixels. Ink that stays this near to a box is its shadow or its corner.
RIM = 6
# The share of its hull that a loose head with a notch fills.
NOTCHED = 0.66
# Pixels by which a shaft sticks out behind its head.
SHAFT = 3
# In CIE76 from the page. Ink that is paler may be a shadow, which reaches twice as far.
PALE = 30
SQUARE = np.ones((5, 5), np.uint8)
# Out of 255: the faintest line. A pixel is ink if it has this share of the strongest contrast around it.
FAINTEST_INK, OF_THE_PEAK = 24, 0.4


def trace(
    backdrop: Pixels, where: Bits, known: Bits, text: Sequence[Box], coarseness: float
) -> tuple[list[Stroke], list[Patch]]:
    """The marks within the mask `where`. `known` is the ink that vectors or letters have drawn.

    A drawing with thick or blurred lines is traced at a size that is smaller by its `coarseness`.
    """
    size = [max(1, round(side / coarseness)) for side in backdrop.shape[1::-1]]
    small, where, known = (
        np.asarray(cv2.resize(x, size, interpolation=cv2.INTER_AREA), np.uint8) for x in (backdrop, where, known)
    )
    scale = np.divide(backdrop.shape[1::-1], size)
    small, margin = with_margin(small)
    where, known = np.pad(where, margin, "edge"), np.pad(known, margin)
    strokes, patches = _trace(small, where, known, [box.scaled(*1 / scale).shifted(margin, margin) for box in text])

    def enlarged(head: Head) -> Head:
        return Head((head.tip - margin) * scale, head.spread * coarseness, head.length * coarseness)

    strokes = [replace(x, heads=tuple(map(enlarged, x.heads))) for x in strokes]
    return (
        [replace(x, points=(x.points - margin) * scale, width=x.width * coarseness) for x in strokes],
        [replace(x, points=(x.points - margin) * scale, width=x.width * coarseness) for x in patches],
    )


def _trace(backdrop: Pixels, where: Bits, known: Bits, text: Sequence[Box]) -> tuple[list[Stroke], list[Patch]]:
    is_steep = steepness(backdrop) >= FLAT
    page = commonest(np.vstack((backdrop[0], backdrop[-1], backdrop[:, 0], backdrop[:, -1])))
    flat = (~is_steep & (where > 0)).astype(np.uint8)
    arrows = [x for x in broad_arrows(backdrop, flat) if not known[x.box.pixels()].all()]
    for arrow in arrows:
        paint_over(flat, arrow.geometry, 0, 0)
        paint_over(known, arrow.geometry, arrow.width + 4)
    patches, ground = read_regions(backdrop, flat, text, page)
    is_steep &= known == 0
    busy = _is_busy(is_steep, BUSY_WINDOW)
    patches = [patch for patch in patches if busy[patch.box.pixels()].mean() < 0.5 or holds_text(patch.box, text)]

    cover = _cover(backdrop, ground) * (where > 0)
    ink = ((cover > OF_THE_PEAK) & (known == 0)).astype(np.uint8)
    outlines, whole = np.zeros_like(ink), ink.copy()
    for patch in patches:
        paint_over(ink, patch.geometry.boundary, patch.width + 3, 0)
        paint_over(outlines, patch.geometry.boundary, patch.width + 1)
    ink |= whole & _bridges(ink)
    cover[(outlines > 0) & (cover > 0.5)] = 0.5
    busy = _is_busy(is_steep & (ground == 0) & (cv2.dilate(outlines, SQUARE) == 0), BUSY_WINDOW + 10)
    ink[cv2.dilate(busy.astype(np.uint8), np.ones((BUSY_WINDOW + 10,) * 2, np.uint8)) > 0] = 0

    rims = shapely.STRtree([patch.geometry.boundary for patch in patches])
    marks = [x for x in _without_barbs(list(_thin_ink(ink, cover, backdrop))) if not _hugs(x, rims, page)]
    return [x for x in marks if isinstance(x, Stroke)], [*patches, *(x for x in marks if isinstance(x, Patch)), *arrows]


def _is_busy(is_steep: Mask, window: int) -> Mask:
    return np.asarray(cv2.blur(is_steep.astype(np.float32), (window, window)) > BUSY)


def _hugs(mark: Mark, rims: shapely.STRtree, page: Colour) -> bool:
    """Whether it is only a box's shadow or corner. A short arrow between two boxes is near them too."""
    if isinstance(mark, Stroke) and mark.heads and mark.length < 2 * DASH:
        return False
    places = resampled(mark.ring if isinstance(mark, Patch) else mark.points, 5)
    paint = mark.colour if isinstance(mark, Stroke) else mark.fill or page
    reach = 2 * RIM if distance(paint, page) < PALE else RIM
    return len(np.unique(rims.query(shapely.points(places), "dwithin", reach)[0])) == len(places)


def _bridges(ink: Bits) -> Bits:
    """The short gaps between ink on both sides, as where a line crossed an outline that was taken out."""
    across = np.ones((1, 2 * RIM + 1), np.uint8)
    slanted = np.eye(2 * RIM - 1, dtype=np.uint8)
    closed = [cv2.morphologyEx(ink, cv2.MORPH_CLOSE, way) for way in (across, across.T, slanted, slanted[::-1].copy())]
    return np.asarray(np.bitwise_or.reduce(closed), np.uint8)


def _cover(backdrop: Pixels, ground: Bits) -> Cover:
    """How much each pixel differs from the nearest ground, as a share of the most that any pixel around it does."""
    if not ground.any():
        return np.zeros(ground.shape, np.float32)
    _, nearest = cv2.distanceTransformWithLabels(1 - ground, cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL)
    strength = strongest_channel(cv2.absdiff(backdrop, backdrop[ground > 0][np.asarray(nearest, np.intp) - 1]))
    peak = cv2.dilate(strength, SQUARE)
    return np.asarray(strength * (peak >= FAINTEST_INK) / np.maximum(peak, 1, dtype=np.float32), np.float32)


def _without_barbs(marks: Sequence[Mark]) -> list[Mark]:
    """A head that does not quite touch its line is found from the line, and again as a blot of its own."""
    heads = [(mark, head) for mark in marks if isinstance(mark, Stroke) for head in mark.heads]
    tree = shapely.STRtree([shapely.Point(x.tip).buffer(math.hypot(x.length, x.spread) + 3, 3) for _, x in heads])
    return [
        mark
        for mark in marks
        if mark.length > 4 * DASH
        or not any(heads[at][0].length > mark.length for at in tree.query(mark.geometry, "within"))
    ]


def _as_short_arrow(blot: Patch, mask: Bits, corner: tuple[int, int], cover: Cover) -> Stroke | None:
    """One that is mostly head is nearly as convex as a loose head is, but its shaft sticks out behind."""
    places = np.argwhere(mask)[:, ::-1].astype(float) + np.add(corner, 0.5)
    for line in (x for x in lines_in(mask, corner, cover) if len(x.heads) == 1):
        head, tail = line.heads[0], max(line.points[[0, -1]], key=lambda end: math.dist(end, line.heads[0].tip))
        along, aside = along_and_aside(places, tail, unit(head.tip - tail))
        # Its flanks lie ahead of its barbs.
        flanks, barbs = (along[np.abs(aside) > share * np.abs(aside).max()].mean() for share in (0.5, 0.85))
        if math.dist(tail, head.tip) > head.length + SHAFT and line.width < head.spread and flanks > barbs:
            width = min(line.width, head.spread / 2)
            return Stroke(line.points, blot.fill or (0, 0, 0), width, traced=True, heads=line.heads)
    return None


def _thin_ink(ink: Bits, cover: Cover, backdrop: Pixels) -> Iterator[Stroke | Patch]:
    for mask, window in blots(ink, 8, 2):
        corner = window[1].start, window[0].start
        if max(mask.shape) < 2 * DASH:
            rows, columns = np.nonzero(mask)
            hull = hull_of(np.column_stack((columns, rows)) + np.add(corner, 0.5)).buffer(0.5, quad_segs=1)
            is_fat = len(rows) > 5 * max(mask.shape)
            if len(rows) > (NOTCHED if is_fat else 0.85) * hull.area and (is_fat or max(mask.shape) < DASH):
                own = backdrop[window][(mask > 0) & (cover[window] >= np.median(cover[window][mask > 0]))]
                blot = Patch(shapely.get_coordinates(hull)[:-1], as_colour(np.median(own, axis=0)), None, traced=True)
                yield (is_fat and _as_short_arrow(blot, mask, corner, cover)) or blot
                continue
        lines = lines_in(mask, corner, cover)
        total = sum(shapely.LineString(line.points).length for line in lines)
        for line in lines if len(lines) < 8 or 100 * len(lines) < TANGLED * total else ():
            colour = as_colour(np.median(colours_at(backdrop, resampled(line.points, 15)), axis=0))
            stroke = Stroke(line.points, colour, line.width, traced=True, heads=line.heads)
            if line.width <= MAX_WIDTH and (stroke.length < 2 * MAX_WIDTH or line.heads or is_ridge(stroke, backdrop)):
                yield stroke
