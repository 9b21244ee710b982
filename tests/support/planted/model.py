"""What a diagram is made of. `layout.arrange` fills in `at`, `box`, `points` and the canvas."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import shapely
import shapely.affinity
from fontTools.misc.bezierTools import cubicPointAtT

from scidiagedit.svg.fonts import SANS, text_width

FORMS = ("rectangle", "rounded", "ellipse", "diamond", "hexagon", "cylinder")
SIDES = {"left": (-1, 0), "above": (0, -1), "right": (1, 0), "below": (0, 1)}
LEADING, CORNER, LID = 1.2, 8, 7
width_of = lru_cache(maxsize=4096)(text_width)


@dataclass(frozen=True, kw_only=True)
class Part:
    id: str
    panel: int = 0
    text: str = ""  # lines are parted by "\n"
    size: float = 14
    bold: bool = False
    ink: str = "#000000"
    odd_font: bool = False  # of another kind than the rest
    outline: str = "#333333"  # an edge's colour too
    dashed: bool = False
    at: tuple = (0, 0)  # the centre of the text

    @property
    def label(self):
        return self.text.replace("\n", " ")

    @cached_property
    def text_size(self):
        lines = self.text.splitlines()
        width = max((width_of(line, SANS, self.size, self.bold) for line in lines), default=0)
        return width, len(lines) * self.size * LEADING

    @cached_property
    def text_area(self):
        return shapely.box(*around(self.at, self.text_size)) if self.text else shapely.Polygon()


@dataclass(frozen=True, kw_only=True)
class Item(Part):
    kind: str = "node"  # or label, picture, frame, brace, caption, title
    form: str = "rectangle"  # a picture is a "photo" or an "icon"
    fill: str = "none"
    cell: tuple | None = None  # (column, row). Only their order counts, so a half lies between two
    of: tuple = ()  # the nodes that it stands beside, holds or spans
    side: str = "above"
    seed: int = 0  # of a picture
    stretch: tuple = (1, 1)
    nudge: tuple = (0, 0)
    box: tuple = (0, 0, 0, 0)  # left, top, right, bottom

    @cached_property
    def shape(self):
        left, top, right, bottom = self.box
        (x, y), slant, box = self.at, (bottom - top) * 0.3, shapely.box(*self.box)
        if self.form == "ellipse":
            return shapely.affinity.scale(shapely.Point(x, y).buffer(1), right - x, bottom - y)
        if self.form == "diamond":
            return shapely.Polygon([(left, y), (x, top), (right, y), (x, bottom)])
        if self.form == "hexagon":
            a, b = left + slant, right - slant
            return shapely.Polygon([(left, y), (a, top), (b, top), (right, y), (b, bottom), (a, bottom)])
        if self.form == "cylinder":
            lids = (shapely.Point(x, level).buffer(LID) for level in (top + LID, bottom - LID))
            return shapely.union_all([shapely.affinity.scale(lid, (right - x) / LID) for lid in lids]).convex_hull
        return box.buffer(-CORNER).buffer(CORNER) if self.form == "rounded" else box

    def shifted(self, x, y):
        return replace(self, at=moved(self.at, x, y), box=(*moved(self.box[:2], x, y), *moved(self.box[2:], x, y)))


@dataclass(frozen=True, kw_only=True)
class Edge(Part):
    source: str
    target: str
    heads: int = 1  # at neither end, at the target, or at both
    route: str = "straight"  # or elbow, curved: wished for where the ends are not in line or the way is blocked
    course: str = ""  # the way that was taken
    points: tuple = ()  # corners from source to target, or a Bézier's four points
    kind = "edge"

    @property
    def of(self):
        return self.source, self.target

    @property
    def curved(self):
        return self.route == "curved" and len(self.points) == 4

    @cached_property
    def shape(self):
        points = [cubicPointAtT(*self.points, t) for t in np.linspace(0, 1, 25)] if self.curved else self.points
        return shapely.LineString(points)

    def shifted(self, x, y):
        return replace(self, at=moved(self.at, x, y), points=tuple(moved(point, x, y) for point in self.points))


@dataclass(frozen=True)
class Diagram:
    parts: tuple
    topic: int = 0
    spare: tuple = ()  # (fill, outline) pairs of its palette that it does not use
    flow: int = 0  # along x or y
    least: tuple = (90, 40)  # a node's size
    gap: float = 44
    margin: float = 12
    scale: float = 1
    font: int = 0  # a style's own, or another of its kind
    canvas: tuple = (0, 0)

    def __getitem__(self, id):
        return next(part for part in self.parts if part.id == id)

    def all(self, *kinds):
        return [part for part in self.parts if part.kind in kinds]

    def edges_at(self, node):
        return [edge for edge in self.all("edge") if node.id in edge.of]

    def joined(self, a, b):
        return any(b.id in edge.of for edge in self.edges_at(a))

    def put(self, *parts):
        """With these parts added, or in place of those of the same id."""
        return replace(self, parts=tuple({part.id: part for part in (*self.parts, *parts)}.values()))

    def change(self, part, **fields):
        return self.put(replace(part, **fields))

    def without(self, *parts):
        """Less these parts and whatever hangs on them."""
        gone = {part.id for part in parts}
        return replace(self, parts=tuple(part for part in self.parts if gone.isdisjoint((part.id, *part.of))))


def moved(point, x, y):
    return point[0] + x, point[1] + y


def around(centre, size):
    return *moved(centre, -size[0] / 2, -size[1] / 2), *moved(centre, size[0] / 2, size[1] / 2)


def bounds(parts):
    return tuple(shapely.total_bounds([area for part in parts for area in (part.shape, part.text_area)]).tolist())
