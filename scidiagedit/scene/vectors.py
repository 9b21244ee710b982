"""Marks, from the elements that an SVG draws."""

import math
from base64 import b64decode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest
from scidiagedit.core.pictures import open_picture
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.forms import is_a_star
from scidiagedit.geometry.groups import clusters, grouped
from scidiagedit.geometry.paths import Points, area_of, bounds, distances_along, transformed, unit, wiggles
from scidiagedit.scene.heads import shaft_and_heads, solid_heads
from scidiagedit.scene.marks import MAX_WIDTH, Patch, Stroke
from scidiagedit.scene.thin_ink import lines_in
from scidiagedit.scene.walk import Drawn, length, outlines, paint
from scidiagedit.svg.document import href_of
from scidiagedit.svg.units import numbers

# A figure with more marks than this shows data. Its smallest are left as pixels, and so become pictures.
MAX_MARKS = 2500
# Pixels. Filled ink that is smaller than this, and is no bar, may be a letter.
LETTER = 36
# A line is at least this many times as long as it is wide.
SLENDER = 4
# The cosine of a turn so sharp that the pen has gone back, as it does to draw a barb.
REVERSAL = -0.6
# The pieces of one path that may be one bent line.
FEWEST_PIECES, MOST_PIECES = 3, 24


@dataclass(frozen=True, eq=False)
class Panel:
    """A raster, as far as it is not clipped away."""

    id: str
    area: shapely.Polygon
    order: int
    source: str
    enlarged: float
    """The size at which one of its pixels is drawn."""

    @property
    def box(self) -> Box:
        return Box(*self.area.bounds)


@dataclass
class Vectors:
    strokes: list[Stroke] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    letters: list[Box] = field(default_factory=list)
    """Where a filled path is as small and intricate as a letter."""


def read_vectors(elements: Sequence[Drawn], canvas: Box) -> Vectors:
    found, windows = Vectors(), _Windows(canvas)
    painted = []
    for order, drawn in enumerate(elements):
        fill = None if drawn.tag == "line" else paint(drawn.style, "fill")
        stroke = paint(drawn.style, "stroke") if length(drawn.style["stroke-width"]) > 0 else None
        if (fill or stroke or drawn.tag == "image") and (parts := _parts(drawn, canvas)):
            box = Box.union(bounds(points) for points, _ in parts)
            if math.isfinite(box.area) and not box.gap(canvas.grown(2)):
                painted.append((order, drawn, fill, stroke, parts, box))
    sizes = sorted((box.width + box.height for *_, parts, box in painted for _ in parts), reverse=True)
    least = sizes[MAX_MARKS] if len(sizes) > MAX_MARKS else 0
    for order, drawn, fill, stroke, parts, box in painted:
        window = windows.of(drawn, box)
        if drawn.tag == "image":
            shown = _within(area_of(parts[0][0]), window or shapely.box(*canvas))
            source = digest(href_of(drawn.element), np.sign(drawn.transform[:4]).tolist(), drawn.style["opacity"])[:12]
            found.panels += [
                Panel(drawn.id, area, order, source * (area.area > 0.98 * box.area), _enlarged(drawn, box))
                for area in shown
            ]
        elif box.width + box.height > least:
            _Element(drawn, order, fill, stroke, window, found).read(parts[:MAX_MARKS])
        elif fill and len(parts) > 2:
            found.letters.append(box)  # a word, perhaps
    return found


def rows_of_letters(letters: Sequence[Box]) -> list[Box]:
    """Where outlined letters stand side by side, with room for the plain ones among them. No letter is an arrow."""
    reaches = [Box(box.x0 - box.height, box.centre[1], box.x1 + box.height, box.centre[1] + 1) for box in letters]
    tree = shapely.STRtree([shapely.box(*box) for box in letters])
    pairs = tree.query([shapely.box(*box) for box in reaches]).T.tolist() if letters else []
    links = [(i, j) for i, j in pairs if 0.5 < letters[i].height / letters[j].height < 2]
    rows = (Box.union(letters[at] for at in group) for group in clusters(len(letters), links) if len(group) > 1)
    return [
        row.grown(0.3 * min(row.height, LETTER))._replace(x0=row.x0 - LETTER / 2, x1=row.x1 + LETTER / 2)
        for row in rows
    ]


def _enlarged(image: Drawn, box: Box) -> float:
    try:
        return math.sqrt(box.area / math.prod(open_picture(b64decode(href_of(image.element).partition(",")[2])).size))
    except (ItemError, ValueError):
        return 1.0


def _parts(drawn: Drawn, canvas: Box) -> list[tuple[Points, bool]]:
    return [(transformed(points, drawn.transform), closed) for points, closed in outlines(drawn, canvas)]


def _within(area: BaseGeometry, window: BaseGeometry | None) -> list[shapely.Polygon]:
    parts = shapely.get_parts(area if window is None else shapely.intersection(area, window))
    return [part for part in parts if isinstance(part, shapely.Polygon) and part.area > 0.3]


class _Windows:
    """What the clipping paths leave of the canvas."""

    def __init__(self, canvas: Box) -> None:
        self._canvas = canvas
        self._known: dict[tuple[object, ...], BaseGeometry] = {}

    def of(self, drawn: Drawn, box: Box) -> BaseGeometry | None:
        """None if nothing of `box` is cut off."""
        if not drawn.clips and self._canvas.grown(4).contains(box):
            return None
        key = tuple((shape.element, tuple(shape.transform)) for clip in drawn.clips for shape in clip)
        if key not in self._known:
            areas = (
                shapely.union_all([area_of(points) for shape in clip for points, _ in _parts(shape, self._canvas)])
                for clip in drawn.clips
            )
            self._known[key] = shapely.intersection_all([shapely.box(*self._canvas.grown(4)), *areas])
        window = self._known[key]
        return None if shapely.covers(window, shapely.box(*box.grown(-1))) else window


@dataclass
class _Element:
    drawn: Drawn
    order: int
    fill: Colour | None
    stroke: Colour | None
    window: BaseGeometry | None
    found: Vectors

    def read(self, parts: Sequence[tuple[Points, bool]]) -> None:
        width = length(self.drawn.style["stroke-width"]) * self.drawn.scale if self.stroke else 0.0
        dashes = numbers(self.drawn.style.get("stroke-dasharray", ""))
        dashed = bool(self.stroke) and any(dashes[1::2] or dashes)
        areas, ids = [], (self.drawn.id,)
        for points, closed in parts:
            ends_meet = len(points) > 3 and math.dist(points[0], points[-1]) < 1 + width / 2
            area = area_of(points) if closed or ends_meet or self.fill else None
            if area is not None and self._is_an_arc(area):
                self._line(Stroke(np.vstack((points, points[:1])), self.stroke or (0, 0, 0), width, dashed, ids))
            elif area is not None and area.area > 0.3 and (self.fill or area.area > width * area.length / 8):
                areas.append(area)
                if self.stroke and self.fill:
                    for tail in _tails(points, area):
                        self._line(Stroke(tail, self.stroke, width, dashed, ids))
            elif self.stroke:
                line = np.vstack((points, points[:1])) if closed else points
                self._line(Stroke(line, self.stroke, width, dashed, ids))
        for area in _welded(self._with_holes(areas)) if self.fill and not self.stroke else areas:
            for shown in _within(area, self.window):
                outline = shapely.get_coordinates(shown.exterior)[:-1]
                patch = Patch(outline, self.fill, self.stroke, width, dashed, ids, order=self.order)
                self._patch(patch, shown)

    def _is_an_arc(self, area: shapely.Polygon) -> bool:
        """Whether it is an empty shape of which a clip leaves only a part."""
        window = self.window if self.drawn.clips and not self.fill else None
        return window is not None and window.intersection(area).area < 0.7 * area.area

    def _with_holes(self, areas: list[shapely.Polygon]) -> list[shapely.Polygon]:
        if len(areas) < 2:
            return areas
        even_odd = self.drawn.style.get("fill-rule") == "evenodd"
        whole, holes = dict(enumerate(areas)), set()
        inside = shapely.STRtree(areas).query(areas, "contains_properly").T.tolist()
        for outer, inner in sorted(inside, key=lambda pair: -areas[pair[0]].area):
            turns_back = areas[outer].exterior.is_ccw != areas[inner].exterior.is_ccw
            if outer not in holes and (even_odd or turns_back) and whole[outer].contains(areas[inner]):
                whole[outer] = shapely.Polygon(whole[outer].exterior, [*whole[outer].interiors, areas[inner].exterior])
                holes.add(inner)
        return [area if area.is_valid else areas[index] for index, area in whole.items() if index not in holes]

    def _line(self, stroke: Stroke) -> None:
        shown = stroke.geometry if self.window is None else shapely.intersection(stroke.geometry, self.window)
        for part in [shown] if self.window is None else shapely.get_parts(shapely.line_merge(shown)):
            points = shapely.get_coordinates(shapely.remove_repeated_points(part))
            if len(points) > 1:
                self.found.strokes += [replace(stroke, points=piece) for piece in _without_barbs(points)]

    def _patch(self, patch: Patch, area: shapely.Polygon) -> None:
        """A filled outline may be how a program wrote a line."""
        thickness = 2 * area.area / area.length
        is_plain = patch.fill is not None and patch.stroke in (None, patch.fill)
        is_intricate = len(patch.points) > 7 and area.area < 0.85 * area.convex_hull.area
        if is_plain and is_intricate and patch.length < 3 * LETTER:
            self.found.letters.append(patch.box)
        colour, width = patch.fill or (0, 0, 0), thickness + patch.width
        if is_plain and (arrow := shaft_and_heads(patch)):
            self.found.strokes.append(arrow[0])
            self.found.patches += arrow[1]
        elif not is_plain or width > MAX_WIDTH or area.length < 2 * (SLENDER + 1) * thickness:
            self.found.patches.append(patch)
        elif len(area.interiors) == 1 and area.area < 0.45 * patch.geometry.area and not _is_letter(patch, area):
            middle = shapely.get_coordinates(patch.geometry.buffer(-thickness / 2, join_style="mitre"))
            self.found.patches += [replace(patch, points=middle[:-1], fill=None, stroke=colour, width=width)] * (
                len(middle) > 3
            )
        elif (axis := _axis_of_bar(area)) is not None:
            self.found.strokes.append(Stroke(axis[0], colour, axis[1] + patch.width, ids=patch.ids))
        elif patch.length < LETTER or area.area > 0.6 * area.convex_hull.area or is_a_star(area):
            self.found.patches.append(patch)
        else:
            heads = solid_heads(area, thickness)
            self.found.patches += [replace(patch, points=shapely.get_coordinates(x)[:-1]) for x in heads]
            for shaft in _within(area.difference(shapely.MultiPolygon(heads).buffer(0.3)), None) if heads else [area]:
                self.found.strokes += _centre_lines(shaft, colour, width, patch.ids)


def _welded(areas: list[shapely.Polygon]) -> list[shapely.Polygon]:
    """Figma writes a bent line as one filled piece for each straight, bend and cap. Its head lies over them."""
    if not FEWEST_PIECES <= len(areas) <= MOST_PIECES:
        return areas
    welded = []
    for pieces in grouped(areas, lambda a, b: a.dwithin(b, 0.1) and a.intersection(b).area < 0.5):
        whole = shapely.union_all(shapely.buffer(pieces, 0.1, join_style="mitre"))
        is_bent = len(pieces) >= FEWEST_PIECES and any(_axis_of_bar(x) is None and x.length > LETTER for x in pieces)
        is_slender = 2 * whole.area < MAX_WIDTH * whole.length
        welded += [whole] if is_bent and is_slender and isinstance(whole, shapely.Polygon) else pieces
    return welded


def _tails(points: Points, area: shapely.Polygon) -> list[Points]:
    """Where a filled path encloses nothing, only its pen shows. A line and its head may be one such path."""
    if len(points) > 12 or area.envelope.buffer(LETTER / 4).contains(shapely.MultiPoint(points)):
        return []
    outside = shapely.line_merge(shapely.LineString(points).difference(area.buffer(0.1)))
    return [shapely.get_coordinates(part) for part in shapely.get_parts(outside) if part.length > LETTER / 4]


def _is_letter(patch: Patch, area: shapely.Polygon) -> bool:
    """The ring of an O is thick for its size, or of uneven width."""
    hole = shapely.Polygon(area.interiors[0])
    return patch.length < LETTER and (area.area > 0.3 * patch.geometry.area or hole.distance(area.exterior) < 0.3)


def _axis_of_bar(area: shapely.Polygon) -> tuple[Points, float] | None:
    (x, y), (across, along), degrees = cv2.minAreaRect(shapely.get_coordinates(area).astype(np.float32))
    if area.area < 0.85 * across * along:
        return None
    angle = math.radians(degrees + 90 * (along > across))
    half = max(across, along) / 2 * np.array((math.cos(angle), math.sin(angle)))
    return np.array((-half, half)) + np.array((x, y)), min(across, along)


def _centre_lines(area: shapely.Polygon, colour: Colour, width: float, ids: tuple[str, ...]) -> Iterator[Stroke]:
    box = Box(*area.bounds)
    corner = math.floor(box.x0), math.floor(box.y0)
    mask = np.zeros((math.ceil(box.height) + 2, math.ceil(box.width) + 2), np.uint8)
    rings = [shapely.get_coordinates(ring) - corner - 0.5 for ring in (area.exterior, *area.interiors)]
    cv2.fillPoly(mask, [np.round(16 * ring).astype(np.int32) for ring in rings], (1,), shift=4)
    for line in lines_in(mask, (0, 0), mask.astype(np.float32)):
        heads = tuple(replace(head, tip=head.tip + corner) for head in line.heads)
        yield Stroke(line.points + corner, colour, min(width, line.width), ids=ids, thinned=True, heads=heads)


def _without_barbs(points: Points) -> list[Points]:
    """A line is cut where it doubles back near an end, since what follows is its head."""
    if not 3 < len(points) < 200 or (len(points) > 12 and wiggles(points, 0.6) > 4):
        return [points]
    along = distances_along(points)
    near_an_end = np.flatnonzero(np.minimum(along, along[-1] - along) < min(3 * LETTER, 0.45 * along[-1]))
    cuts = [
        at
        for at in near_an_end.tolist()
        if 0 < at < len(points) - 1 and unit(points[at] - points[at - 1]) @ unit(points[at + 1] - points[at]) < REVERSAL
    ]
    return [points[start : end + 1] for start, end in zip([0, *cuts], [*cuts, len(points) - 1], strict=True)]
