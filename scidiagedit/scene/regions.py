"""The shapes in a raster: flat regions, with the outlines around them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.geometry.forms import form_of
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import area_of, dilated, resampled
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.ink import Pixels, as_colour
from scidiagedit.scene.marks import Patch
from scidiagedit.scene.sampling import Surroundings

# Out of 255. Within a flat region, neighbouring pixels differ by less than this.
FLAT = 9
# Pixels. A region with no point this far from its border is the inside of a line, unless it has the colour of a ground.
ROOMY = 4.5
# In CIE76, between two regions of one paint.
SAME_PAINT = 3.5
# Pixels. A convex blot that is shorter is a dash, a dot or a loose arrowhead.
DASH = 16
# Pixels: half the widest slit that a line cuts into the inside of a shape.
SLIT = 7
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
        return shapely.Polygon(dilated(area_of(outline), 0.5, join_style="mitre").exterior)

    @cached_property
    def is_plain(self) -> bool:
        hull = self.area.convex_hull
        if self.area.area <= 0.88 * hull.area:
            rim = shapely.points(resampled(shapely.get_coordinates(hull), 60))
            if shapely.dwithin(self.area, rim, 1.5).mean() < ALONG_THE_HULL:
                return False
        return form_of(area_of(shapely.get_coordinates(hull))) != "irregular"


def read_regions(backdrop: Pixels, flat: Bits, text: Sequence[Box], page: Colour) -> tuple[list[Patch], Bits]:
    """The shapes, and all that is ground for lines to be drawn on. `page` is the colour around the drawing."""
    regions, ground = _regions(backdrop, flat)
    regions = list(_rejoined(regions, text))
    grounds = zip(regions, _surrounding(regions, page), strict=True)
    return [patch for region, around in grounds if (patch := _patch(region, backdrop, text, around))], ground


def _surrounding(regions: Sequence[_Region], page: Colour) -> list[Colour]:
    """For each, the colour of the smallest region around it. To what is in a panel, the panel is the page."""
    areas, colours = [x.area.convex_hull if x.is_plain else x.area for x in regions], [page] * len(regions)
    inside = shapely.STRtree(areas).query(areas, "within").T.tolist() if areas else []
    for inner, outer in sorted(inside, key=lambda pair: -areas[pair[1]].area):
        if areas[outer].area > areas[inner].area:
            colours[inner] = regions[outer].colour
    return colours


def blots(mask: Bits, connectivity: int, least: int) -> Iterator[tuple[Bits, tuple[slice, slice]]]:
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
    for mask, window in blots(flat, 4, 3):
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
        are_cells = max(sizes) < 1.3 * min(sizes) or all(holds_text(Box(*part.area.bounds), text) for part in parts)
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


def holds_text(box: Box, text: Sequence[Box]) -> bool:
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
    is_regular = region.is_plain and (holds_text(box, text) or _has_a_form(region, area))
    is_page = distance(region.colour, page) < SAME_PAINT / 2
    if is_page and not is_regular and not holds_text(box, text):
        return None
    is_unfilled = is_page or distance(region.colour, around.ground(width)) < SAME_PAINT
    if is_unfilled and (not stroke or not canvas.grown(-1).contains(box) or _is_gap(region, area, around.shown, text)):
        return None
    outline = shapely.get_coordinates(dilated(area, width / 2, join_style="mitre").exterior)[:-1]
    return Patch(outline, region.colour, stroke, width, traced=True)


def _has_a_form(region: _Region, area: shapely.Polygon) -> bool:
    """Whether it is a shape of its own, and not what lines and the sides of boxes leave of the page."""
    return form_of(area) != "polygon" and region.area.area > 0.88 * area.area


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
