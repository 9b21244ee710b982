"""Marks, from pixels: flat regions become patches, and the thin ink between them becomes strokes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.geometry.fidelity import strongest_channel
from scidiagedit.geometry.forms import form_of
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import area_of, hull_of, resampled
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.ink import Pixels, as_colour, colours_at, commonest, paint_over, steepness
from scidiagedit.scene.marks import MAX_WIDTH, Head, Mark, Patch, Stroke
from scidiagedit.scene.sampling import Surroundings, is_ridge
from scidiagedit.scene.thin_ink import Cover, lines_in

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
# The share of its hull that a loose head with a notch fills.
NOTCHED = 0.66
# In CIE76 from the page. Ink that is paler may be a shadow, which reaches twice as far.
PALE = 30
# Pixels: half the widest slit that a line cuts into the inside of a shape.
SLIT = 7
SQUARE = np.ones((5, 5), np.uint8)
# Out of 255: the faintest line. A pixel is ink if it has this share of the strongest contrast around it.
FAINTEST_INK, OF_THE_PEAK = 24, 0.4
# The share of its hull's outline that the inside of a plain shape runs along. Lines and boxes in it take the rest.
ALONG_THE_HULL = 0.8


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
        return shapely.Polygon(area_of(outline).buffer(0.5, join_style="mitre").exterior)

    @cached_property
    def is_plain(self) -> bool:
        hull = self.area.convex_hull
        if self.area.area <= 0.88 * hull.area:
            rim = shapely.points(resampled(shapely.get_coordinates(hull), 60))
            if shapely.dwithin(self.area, rim, 1.5).mean() < ALONG_THE_HULL:
                return False
        return form_of(area_of(shapely.get_coordinates(hull))) != "irregular"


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

    def enlarged(head: Head) -> Head:
        return Head(head.tip * scale, head.spread * coarseness, head.length * coarseness)

    strokes = [replace(x, heads=tuple(map(enlarged, x.heads))) for x in strokes]
    return (
        [replace(x, points=x.points * scale, width=x.width * coarseness) for x in strokes],
        [replace(x, points=x.points * scale, width=x.width * coarseness) for x in patches],
    )


def _trace(backdrop: Pixels, where: Bits, known: Bits, text: Sequence[Box]) -> tuple[list[Stroke], list[Patch]]:
    steep = steepness(backdrop)
    flat = ((steep < FLAT) & (where > 0)).astype(np.uint8)
    busy = cv2.blur(((steep >= FLAT) & (known == 0)).astype(np.float32), (BUSY_WINDOW, BUSY_WINDOW)) > BUSY
    regions, ground = _regions(backdrop, flat)
    page = commonest(np.vstack((backdrop[0], backdrop[-1], backdrop[:, 0], backdrop[:, -1])))
    patches = [patch for region in _rejoined(regions, text) if (patch := _patch(region, backdrop, text, page))]
    patches = [patch for patch in patches if busy[patch.box.pixels()].mean() < 0.5 or _holds(patch.box, text)]
    cover = _cover(backdrop, ground) * (where > 0)
    ink = ((cover > OF_THE_PEAK) & (known == 0)).astype(np.uint8)
    outlines, whole = np.zeros_like(ink), ink.copy()
    for patch in patches:
        paint_over(ink, patch.geometry.boundary, patch.width + 3, 0)
        paint_over(outlines, patch.geometry.boundary, patch.width + 1)
    ink |= whole & _bridges(ink)
    cover[(outlines > 0) & (cover > 0.5)] = 0.5
    busy = (
        cv2.blur(
            ((ground == 0) & (steep >= FLAT) & (cv2.dilate(outlines, SQUARE) == 0) & (known == 0)).astype(np.float32),
            (BUSY_WINDOW + 10,) * 2,
        )
        > BUSY
    )
    ink[cv2.dilate(busy.astype(np.uint8), np.ones((BUSY_WINDOW + 10,) * 2, np.uint8)) > 0] = 0
    rims = shapely.STRtree([patch.geometry.boundary for patch in patches])
    strokes: list[Stroke] = []
    for mark in _without_barbs(list(_thin_ink(ink, cover, backdrop))):
        places = shapely.points(resampled(mark.ring if isinstance(mark, Patch) else mark.points, 5))
        paint = mark.colour if isinstance(mark, Stroke) else mark.fill or page
        reach = 2 * RIM if distance(paint, page) < PALE else RIM
        if len(np.unique(rims.query(places, "dwithin", reach)[0])) < 5 or (
            isinstance(mark, Stroke) and mark.heads and mark.length < 2 * DASH
        ):
            patches.append(mark) if isinstance(mark, Patch) else strokes.append(mark)
    return strokes, patches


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
    grounds = {
        region.colour
        for region, _ in sorted(roomy, key=lambda each: -each[0].mask.size)[:40]
        if max(region.colour) > 90 or region.mask.size > flat.size / 4
    }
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


def _patch(region: _Region, backdrop: Pixels, text: Sequence[Box], page: Colour) -> Patch | None:
    closed = (
        region.area.convex_hull
        if region.is_plain
        else region.area.buffer(SLIT, join_style="mitre").buffer(-SLIT, join_style="mitre")
    )
    area = area_of(shapely.get_coordinates(max(shapely.get_parts(closed), key=shapely.area).exterior))
    box, canvas = Box(*area.bounds), Box(0, 0, backdrop.shape[1], backdrop.shape[0])
    area = area_of(shapely.get_coordinates(area.simplify(0.7)))
    around = Surroundings(backdrop, area)
    stroke, width = around.outline(region.colour)
    if box.area > 0.97 * canvas.area:
        return Patch(shapely.get_coordinates(area)[:-1], region.colour, None, traced=True) if region.is_plain else None
    is_page = not region.is_plain and distance(region.colour, page) < SAME_PAINT / 2
    is_unfilled = is_page or distance(region.colour, around.ground(width)) < SAME_PAINT
    if is_unfilled and (not stroke or not canvas.grown(-1).contains(box) or _is_gap(region, area, around.shown, text)):
        return None
    outline = shapely.get_coordinates(area.buffer(width / 2, join_style="mitre").exterior)[:-1]
    return Patch(outline, region.colour, stroke, width, traced=True)


def _is_gap(region: _Region, area: shapely.Polygon, outlined: float, text: Sequence[Box]) -> bool:
    """The lines between boxes enclose pieces of the page too. Arrowheads dent those."""
    box = Box(*area.bounds)
    held = [line for line in text if box.holds(line.centre)]
    if region.is_plain and shapely.hausdorff_distance(area.exterior, region.area.exterior) < 2.5:
        return not held and box.area < DASH**2
    if region.is_plain and held and outlined > 0.95 and area.area > 0.9 * box.area:
        return False
    is_snug = sum(line.area for line in held) > 0.06 * box.area and area.area > 0.7 * area.convex_hull.area
    return not (is_snug and box.contains(words := Box.union(held)) and _is_centred(words, box))


def _is_centred(line: Box, box: Box) -> bool:
    return (
        abs(line.centre[0] - box.centre[0]) < 0.1 * box.width and abs(line.centre[1] - box.centre[1]) < 0.3 * box.height
    )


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


def _thin_ink(ink: Bits, cover: Cover, backdrop: Pixels) -> Iterator[Stroke | Patch]:
    for mask, window in _blots(ink, 8, 2):
        corner = window[1].start, window[0].start
        if max(mask.shape) < 2 * DASH:
            rows, columns = np.nonzero(mask)
            hull = hull_of(np.column_stack((columns, rows)) + np.add(corner, 0.5)).buffer(0.5, quad_segs=1)
            is_fat = len(rows) > 5 * max(mask.shape)
            if len(rows) > (NOTCHED if is_fat else 0.85) * hull.area and (is_fat or max(mask.shape) < DASH):
                own = backdrop[window][(mask > 0) & (cover[window] >= np.median(cover[window][mask > 0]))]
                yield Patch(shapely.get_coordinates(hull)[:-1], as_colour(np.median(own, axis=0)), None, traced=True)
                continue
        lines = lines_in(mask, corner, cover)
        total = sum(shapely.LineString(line.points).length for line in lines)
        for line in lines if len(lines) < 8 or 100 * len(lines) < TANGLED * total else ():
            colour = as_colour(np.median(colours_at(backdrop, resampled(line.points, 15)), axis=0))
            stroke = Stroke(line.points, colour, line.width, traced=True, heads=line.heads)
            if line.width <= MAX_WIDTH and (stroke.length < 2 * MAX_WIDTH or line.heads or is_ridge(stroke, backdrop)):
                yield stroke
