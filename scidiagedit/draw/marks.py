"""The lines and shapes that a drawing paints, in centimetres from its lower left corner.

These are the scene's elements before they are put together into objects. That step is made for block diagrams, and
would take a clock's two hands for one arrow.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import shapely
from fontTools.misc.transform import Transform
from shapely.geometry.base import BaseGeometry

from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.paths import Points, area_of, transformed
from scidiagedit.scene.read import Reading
from scidiagedit.scene.walk import Drawn, length, outlines, paint

POINTS_PER_CM = 72 / 2.54
# Centimetres. Places nearer than this are one place: a figure's coordinates are rounded to a tenth of it.
SAME = 0.004
# Curves are followed this much more finely than they are drawn, so that none passes for a few straight lines.
FINE = 1000
# A hundred chart with a counter in each cell has 300 marks. A drawing with far more is a texture or a scatter of data.
MOST_MARKS = 2000
# A mark of which a smaller share shows cannot be seen.
HIDDEN = 0.02
NOTHING = shapely.Polygon()


class TooMany(Exception):
    """The drawing has more than `MOST_MARKS`."""


@dataclass(frozen=True, eq=False)
class Mark:
    points: Points
    closed: bool
    """Whether it goes once around an area."""
    fill: str | None
    stroke: str | None
    opaque: bool
    """Whether it hides what is under that area."""
    window: BaseGeometry | None
    """What its clipping paths leave, if they cut it."""
    shown: float = 1.0
    """The share of its fill, or else of its line, that is neither clipped away nor under a later fill."""

    @cached_property
    def outline(self) -> BaseGeometry:
        return shapely.LinearRing(self.points) if self.closed else shapely.LineString(self.points)

    @cached_property
    def geometry(self) -> BaseGeometry:
        return shapely.Polygon(self.points) if self.closed else self.outline

    @cached_property
    def painted(self) -> BaseGeometry:
        ink = self.geometry if self.fill else self.outline
        return ink if self.window is None else ink.intersection(self.window)


def to_centimetres(reading: Reading) -> Transform:
    """From the pixels of a PDF page's reading, with y upwards as in TikZ."""
    unit = 1 / (reading.scale * POINTS_PER_CM)
    return Transform(unit, 0, 0, -unit, 0, reading.canvas.height * unit)


def written(colour: Colour) -> str:
    """Not by name: what xcolor calls purple, others call crimson."""
    return {(0, 0, 0): "black", (255, 255, 255): "white"}.get(colour) or "rgb({},{},{})".format(*colour)


def read_marks(reading: Reading) -> list[Mark]:
    """In the order of painting. Raises `TooMany`."""
    elements = (drawn for drawn in reading.elements if drawn.tag != "image")
    marks = list(islice((mark for drawn in elements for mark in _marks_of(drawn, reading)), MOST_MARKS + 1))
    if len(marks) > MOST_MARKS:
        raise TooMany
    return _merged(list(_with_shares(marks)))


def _with_shares(marks: Sequence[Mark]) -> Iterator[Mark]:
    covers = shapely.STRtree([mark.painted.buffer(SAME) if mark.opaque else NOTHING for mark in marks])
    for at, mark in enumerate(marks):
        over = [covers.geometries[other] for other in covers.query(mark.painted, "intersects") if other > at]
        cover = shapely.union_all(over or [NOTHING])
        if mark.fill:
            yield replace(mark, shown=mark.painted.difference(cover).area / mark.geometry.area)
        else:
            # A fill hides only half of a line along its edge.
            yield replace(mark, shown=mark.painted.difference(cover.buffer(-2 * SAME)).length / mark.outline.length)


def _merged(marks: Sequence[Mark]) -> list[Mark]:
    """An outline that is painted twice, as to fill it and then to stroke it, is one mark."""
    tree = shapely.STRtree([mark.outline if mark.shown > HIDDEN and mark.window is None else NOTHING for mark in marks])
    kept: dict[int, Mark] = {}
    for at, mark in enumerate(marks):
        along = tree.query(mark.outline.buffer(SAME), "covers") if tree.geometries[at] else ()
        twins = (x for x in along if x in kept and kept[x].outline.buffer(SAME).covers(mark.outline))
        twin = next((x for x in twins if _completes(kept[x], mark)), at)
        earlier = kept.get(twin, mark)
        kept[twin] = replace(earlier if earlier.fill else mark, stroke=mark.stroke or earlier.stroke)
    return list(kept.values())


def _completes(earlier: Mark, mark: Mark) -> bool:
    strokes = {earlier.stroke, mark.stroke} - {None}
    return earlier.closed == mark.closed and not (earlier.fill and mark.fill) and len(strokes) < 2


def _marks_of(drawn: Drawn, reading: Reading) -> Iterator[Mark]:
    fill = None if drawn.tag == "line" else _paint(drawn, "fill")
    stroke = _paint(drawn, "stroke")
    if stroke:
        dashes = " dashed" if drawn.style.get("stroke-dasharray", "none") != "none" else ""
        stroke = f"{stroke}{dashes} {length(drawn.style['stroke-width']) * drawn.scale / reading.scale:.1f} pt"
    is_solid = length(drawn.style["opacity"], 1) * length(drawn.style.get("fill-opacity", "1"), 1) == 1
    opaque = bool(fill) and is_solid and "url(" not in drawn.style["fill"]
    clips = [
        shapely.union_all([area_of(points) for shape in clip for points, _ in _parts(shape, reading)])
        for clip in drawn.clips
    ]
    parts = _parts(drawn, reading)
    areas = [area_of(points) for points, _ in parts]
    # Which side of such outlines is filled depends on their direction, and the picture shows it better.
    overlapping = (
        shapely.STRtree(areas).query(shapely.buffer(areas, -SAME), "intersects") if fill and areas else ((), ())
    )
    tangled = {at for pair in zip(*overlapping, strict=True) if pair[0] != pair[1] for at in pair}
    for at, (points, closed) in enumerate(parts):
        cutting = [clip for clip in clips if not clip.buffer(SAME).covers(shapely.LineString(points))]
        window = shapely.intersection_all(cutting) if cutting else None
        is_area = len(points) > 2 and shapely.Polygon(points).is_valid and areas[at].area > SAME**2
        if is_area and (closed or (fill and not stroke)) and at not in tangled:
            yield from [Mark(points, True, fill, stroke, opaque, window)] * bool(fill or stroke)
        elif stroke or (fill and not areas[at].is_empty):
            edge = f"{stroke or 'no line'}, along an area filled {fill}" if fill and len(points) > 2 else stroke
            yield Mark(np.vstack((points, points[:1])) if closed else points, False, None, edge, False, window)


def _parts(drawn: Drawn, reading: Reading) -> list[tuple[Points, bool]]:
    """Each subpath with no point twice, and whether it ends where it starts."""
    placed, parts = to_centimetres(reading).transform(drawn.transform), []
    for points, closed in outlines(replace(drawn, transform=drawn.transform.scale(FINE)), reading.canvas):
        line = shapely.LineString(transformed(points, placed))
        if line.length > 2 * SAME:
            distinct = shapely.get_coordinates(shapely.remove_repeated_points(line, SAME / 4))
            returns = math.dist(distinct[0], distinct[-1]) < SAME and len(distinct) > 2
            parts.append((distinct[:-1] if returns else distinct, closed or returns))
    return parts


def _paint(drawn: Drawn, part: str) -> str | None:
    colour = paint(drawn.style, part)
    return colour and ("a pattern" if "url(" in drawn.style[part] else written(colour))
