"""The broad arrows in a raster. Each is found by its silhouette, before its ink can be taken for shapes and lines."""

from collections.abc import Iterator

import cv2
import numpy as np
import shapely

from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.paths import Points, along_and_aside, area_of, dilated, hull_of, unit
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.heads import block_arrow
from scidiagedit.scene.ink import Pixels, as_colour, contrast
from scidiagedit.scene.marks import Patch
from scidiagedit.scene.regions import blots
from scidiagedit.scene.sampling import Surroundings

# Pixels: the least length, and the least breadth of a shaft. A thinner one is traced as a line.
SHORTEST, THINNEST = 12, 5
# Of an arrow with one head, and with two.
CORNERS = (7, 10)
# Pixels, and shares of a silhouette's breadth, by which its sides may be uneven.
UNEVEN = ((1.0, 0.0), (1.5, 0.0), (1.5, 0.03), (2.0, 0.05))
# A flat region with a larger share of the picture is a ground.
LARGEST = 0.1
# The share of an arrow, and of its head, that is paint.
SOLID = 0.75
NEXT = np.ones((3, 3), np.uint8)


def broad_arrows(backdrop: Pixels, flat: Bits) -> list[Patch]:
    return [arrow for area, fill in _silhouettes(backdrop, flat) if (arrow := _as_arrow(area, fill, backdrop))]


def _silhouettes(backdrop: Pixels, flat: Bits) -> Iterator[tuple[shapely.Polygon, Colour]]:
    """Each flat region with all that is of its paint, up to half of the way to the colour around it."""
    taken = np.zeros(np.add(flat.shape, 2), np.uint8)
    for mask, (rows, columns) in blots(flat, 4, 3):
        y, x = np.argwhere(mask)[mask.sum() // 2] + (rows.start, columns.start)
        if taken[y + 1, x + 1] or mask.size > LARGEST * flat.size or min(rows.start, columns.start) < 3:
            continue
        fill = as_colour(backdrop[y, x])
        around = contrast(backdrop[rows.start - 3 : rows.stop + 3, columns.start - 3 : columns.stop + 3], fill)
        rim = cv2.dilate(np.pad(mask, 3), NEXT)[: len(around), : around.shape[1]]
        peaks = cv2.dilate(around, np.ones((5, 5), np.uint8))[(rim > 0) & (cv2.erode(rim, NEXT) == 0)]
        reach = (float(np.median(peaks)) / 2,) * 3 if len(peaks) else (0, 0, 0)
        flags = 4 | 2 << 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
        *_, (left, top, width, height) = cv2.floodFill(backdrop, taken, (int(x), int(y)), (0,), reach, reach, flags)
        window = taken[top + 1 : top + height + 1, left + 1 : left + width + 1]
        if max(width, height) >= SHORTEST and width * height < LARGEST * flat.size:
            contours, _ = cv2.findContours((window == 2).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            area = area_of(contours[0].reshape(-1, 2) + np.add((left, top), 0.5))
            if np.count_nonzero(window == 2) > SOLID * area.area:
                yield area, fill
        window[window == 2] = 1


def _as_arrow(area: shapely.Polygon, fill: Colour, backdrop: Pixels) -> Patch | None:
    if not 0.3 * area.convex_hull.area < area.area < 0.93 * area.convex_hull.area:
        return None
    ring, breadth = shapely.get_coordinates(area)[:-1].astype(np.float32), 4 * area.area / area.length
    outlines = (cv2.approxPolyDP(ring, least + share * breadth, closed=True)[:, 0] for least, share in UNEVEN)
    for corners in (x for x in outlines if len(x) in CORNERS):
        stroke, width = Surroundings(backdrop, area_of(corners)).outline(fill)
        whole = dilated(area_of(corners), 0.5 + width / 2, join_style="mitre", mitre_limit=3)
        arrow = Patch(shapely.get_coordinates(whole)[:-1], fill, stroke, width, traced=True)
        if found := block_arrow(arrow):
            route, heads, shaft, _ = found
            if len(corners) == CORNERS[heads - 1] and shaft + width > THINNEST and _has_a_solid_head(whole, route):
                return arrow
    return None


def _has_a_solid_head(arrow: shapely.Polygon, route: Points) -> bool:
    """One of two thick strokes is traced as they are."""
    corners = shapely.get_coordinates(arrow)
    along, aside = along_and_aside(corners, route[0], unit(route[1] - route[0]))
    aside = np.where(along > 0.15 * along.max(), aside, 0)
    head = hull_of(np.array([route[1], corners[aside.argmin()], corners[aside.argmax()]]))
    return bool(head.intersection(arrow).area > SOLID * head.area)
