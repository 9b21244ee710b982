"""Marks, from pixels: flat regions become patches, and the thin ink between them becomes strokes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.geometry.forms import form_of
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import area_of, resampled
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.ink import Pixels, as_colour, colours_at, paint_over, steepness
from scidiagedit.scene.marks import MAX_WIDTH, Patch, Stroke, lines_of
from scidiagedit.scene.sampling import Surroundings, is_ridge

# Out of 255. Within a flat region, neighbouring pixels differ by less than this.
FLAT = 9
# Pixels. A region with no point this far from its border is the inside of a line, unless it has the colour of a ground.
ROOMY = 4.5
# In CIE76, between two regions of one paint.
SAME_PAINT = 3.5
# Where more than this share of the pixels around is steep, ink is an icon or a photograph and not lines.
BUSY, BUSY_WINDOW = 0.62, 25
# Ink with more pieces of line than this, for each hundred pixels of their length, is a drawing.
TANGLED = 7
# Pixels. A convex blot that is shorter is a dash, a dot or a loose arrowhead.
DASH = 16
# Pixels. Ink that stays this near to a box is its shadow or its corner.
RIM = 6


@dataclass(frozen=True, eq=False)
class _Region:
    mask: Bits
    corner: tuple[int, int]
    colour: Colour

    @cached_property
    def area(self) -> shapely.Polygon:
        """With its holes filled, and with the pixel at its border that is not flat."""
        grown = cv2.dilate(np.pad(self.mask, 2), np.ones((3, 3), np.uint8))
        contours, _ = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        outline = max(contours, key=cv2.contourArea).reshape(-1, 2) + np.subtract(self.corner, 1.5)
        return area_of(outline).buffer(0.5, join_style="mitre")

    @cached_property
    def is_plain(self) -> bool:
        hull = self.area.convex_hull
        return self.area.area > 0.88 * hull.area and form_of(area_of(shapely.get_coordinates(hull))) != "irregular"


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
    strokes, patches = _trace(small, where, known, [box.scaled(*1 / scale) for box in text])
    inks = {id(outline): outline * scale for x in strokes for outline in x.ink}
    return (
        [replace(x, points=x.points * scale, width=x.width * coarseness, ink=(inks[id(x.ink[0])],)) for x in strokes],
        [replace(x, points=x.points * scale, width=x.width * coarseness) for x in patches],
    )


def _trace(backdrop: Pixels, where: Bits, known: Bits, text: Sequence[Box]) -> tuple[list[Stroke], list[Patch]]:
    steep = steepness(backdrop)
    flat = ((steep < FLAT) & (where > 0)).astype(np.uint8)
    busy = cv2.blur(((steep >= FLAT) & (known == 0)).astype(np.float32), (BUSY_WINDOW, BUSY_WINDOW)) > BUSY
    regions, ground = _regions(backdrop, flat)
    patches = [patch for region in _rejoined(regions, text) if (patch := _patch(region, backdrop, text))]
    patches = [patch for patch in patches if busy[patch.box.pixels()].mean() < 0.5 or _holds(patch.box, text)]
    ink = ((where > 0) & (cv2.dilate(ground, np.ones((3, 3), np.uint8)) == 0) & (known == 0)).astype(np.uint8)
    for patch in patches:
        paint_over(ink, patch.geometry.boundary, patch.width + 3, 0)
    busy = cv2.blur((ink * (steep >= FLAT)).astype(np.float32), (BUSY_WINDOW + 10,) * 2) > 0.85 * BUSY
    ink[cv2.dilate(busy.astype(np.uint8), np.ones((BUSY_WINDOW + 10,) * 2, np.uint8)) > 0] = 0
    rims = shapely.STRtree([patch.geometry.boundary for patch in patches])
    strokes: list[Stroke] = []
    for mark in _thin_ink(ink, backdrop):
        places = shapely.points(resampled(mark.ring if isinstance(mark, Patch) else mark.points, 5))
        if len(np.unique(rims.query(places, "dwithin", RIM)[0])) < 5:
            patches.append(mark) if isinstance(mark, Patch) else strokes.append(mark)
    return strokes, patches


def _blots(mask: Bits, connectivity: int, least: int) -> Iterator[tuple[Bits, tuple[slice, slice]]]:
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=connectivity)
    for number in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= least) + 1:
        x, y, width, height = stats[number, :4].tolist()
        window = slice(y, y + height), slice(x, x + width)
        yield (numbers[window] == number).astype(np.uint8), window


def _regions(backdrop: Pixels, flat: Bits) -> tuple[list[_Region], Bits]:
    """The regions that may be the insides of shapes, and all that is ground for lines to be drawn on."""
    depth = cv2.distanceTransform(flat, cv2.DIST_L2, 3)
    roomy: list[tuple[_Region, tuple[slice, slice]]] = []
    narrow = roomy.copy()
    for mask, window in _blots(flat, 4, 3):
        inside = backdrop[window][mask > 0]
        region = _Region(
            mask, (window[1].start, window[0].start), as_colour(np.median(inside[:: 1 + len(inside) // 300], 0))
        )
        room = (depth[window] * mask).max()
        is_head = room < 2.5 * ROOMY and max(mask.shape) < 3 * DASH and mask.mean() < 0.65
        (roomy if room >= ROOMY and not is_head else narrow).append((region, window))
    grounds = {region.colour for region, _ in sorted(roomy, key=lambda each: -each[0].mask.size)[:40]}
    ground = np.zeros(flat.shape, np.uint8)
    slivers = [each for each in narrow if any(distance(each[0].colour, colour) < SAME_PAINT for colour in grounds)]
    for region, window in roomy + slivers:
        ground[window] |= region.mask
    return [region for region, _ in roomy], ground


def _rejoined(regions: list[_Region], text: Sequence[Box]) -> Iterator[_Region]:
    """A line that crosses a coloured box cuts its inside in two. The cells of a table stay apart."""
    page = max(regions, key=lambda region: int(region.mask.sum()), default=None)
    areas = [region.area for region in regions]
    near = shapely.STRtree(areas).query(areas, "dwithin", 5).T.tolist() if areas else []
    links = [
        (i, j)
        for i, j in near
        if i < j
        and distance(regions[i].colour, regions[j].colour) < SAME_PAINT
        and page
        and distance(regions[i].colour, page.colour) > SAME_PAINT / 2
        and areas[i].intersection(areas[j]).area < 0.5 * min(areas[i].area, areas[j].area)
    ]
    for group in clusters(len(regions), links):
        parts = [regions[index] for index in group]
        sizes = [part.area.area for part in parts]
        are_cells = max(sizes) < 1.3 * min(sizes) or all(_holds(Box(*part.area.bounds), text) for part in parts)
        whole = None if len(parts) == 1 or (are_cells and all(part.is_plain for part in parts)) else _union(parts)
        yield from [whole] if whole and whole.is_plain else parts


def _union(parts: Sequence[_Region]) -> _Region:
    left, top = (min(part.corner[axis] for part in parts) - 8 for axis in (0, 1))
    box = Box.union(Box(*part.area.bounds) for part in parts)
    mask = np.zeros((round(box.y1) - top + 8, round(box.x1) - left + 8), np.uint8)
    for part in parts:
        x, y = part.corner[0] - left, part.corner[1] - top
        mask[y : y + part.mask.shape[0], x : x + part.mask.shape[1]] |= part.mask
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8))
    return _Region(np.asarray(closed, np.uint8), (left, top), parts[0].colour)


def _holds(box: Box, text: Sequence[Box]) -> bool:
    return any(box.holds(line.centre) for line in text)


def _patch(region: _Region, backdrop: Pixels, text: Sequence[Box]) -> Patch | None:
    area = area_of(shapely.get_coordinates(region.area.convex_hull)) if region.is_plain else region.area
    box, canvas = Box(*area.bounds), Box(0, 0, backdrop.shape[1], backdrop.shape[0])
    area = area_of(shapely.get_coordinates(area.simplify(0.7)))
    around = Surroundings(backdrop, area)
    stroke, width = around.outline(region.colour)
    if box.area > 0.97 * canvas.area:
        return Patch(shapely.get_coordinates(area)[:-1], region.colour, None, traced=True) if region.is_plain else None
    if distance(region.colour, around.ground(width)) < SAME_PAINT:
        # The lines between boxes enclose pieces of the page too. Arrowheads dent those.
        dent = shapely.hausdorff_distance(area.exterior, region.area.exterior)
        is_named = any(box.contains(line) and _is_centred(line, box) for line in text)
        is_gap = not _holds(box, text) and (not region.is_plain or box.area < 4 * DASH**2)
        at_the_rim = is_gap or not canvas.grown(-1).contains(box)
        if (
            stroke is None
            or at_the_rim
            or (not (region.is_plain and dent < 2.5) and not (is_named and area.area > 0.7 * area.convex_hull.area))
        ):
            return None
    outline = shapely.get_coordinates(area.buffer(width / 2, join_style="mitre").exterior)[:-1]
    return Patch(outline, region.colour, stroke, width, traced=True)


def _is_centred(line: Box, box: Box) -> bool:
    return (
        abs(line.centre[0] - box.centre[0]) < 0.1 * box.width and abs(line.centre[1] - box.centre[1]) < 0.3 * box.height
    )


def _thin_ink(ink: Bits, backdrop: Pixels) -> Iterator[Stroke | Patch]:
    for mask, window in _blots(ink, 8, 2):
        corner = window[1].start, window[0].start
        inside = backdrop[window][mask > 0]
        blot = _Region(mask, corner, as_colour(np.quantile(inside, 0.3, axis=0)))
        if (
            max(mask.shape) < DASH
            and (area := blot.area.buffer(-1, join_style="mitre")).area > 0.8 * area.convex_hull.area
        ):
            yield Patch(shapely.get_coordinates(area.convex_hull)[:-1], blot.colour, None, traced=True)
            continue
        lines = list(lines_of(mask, corner))
        total = sum(shapely.LineString(points).length for points, _, _ in lines)
        if len(lines) < 8 or 100 * len(lines) < TANGLED * total:
            for points, width, outline in lines:
                colour = as_colour(np.median(colours_at(backdrop, resampled(points, 15)), axis=0))
                stroke = Stroke(points, colour, width, traced=True, ink=(outline,))
                if width <= MAX_WIDTH and (stroke.length < 2 * MAX_WIDTH or is_ridge(stroke, backdrop)):
                    yield stroke
