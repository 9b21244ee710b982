"""The marks with which each drawing program would paint a diagram."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely
from shapely.ops import substring

from tests.support.planted import pictures
from tests.support.planted.model import CORNER, LID, SIDES

DASH, SPACE = 6, 4


@dataclass(frozen=True)
class Style:
    fonts: tuple  # its own, and another of the same kind
    width: float
    head: tuple  # its length, its half width, and how far along it the notch lies
    elements: bool = False  # <rect>, <ellipse> and centred text, as opposed to paths and text placed by its start
    two_paths: bool = False  # a fill, then a stroke


STYLES = {
    "plain": Style(("Arial", "Calibri"), 1.5, (9, 4, 1), elements=True),
    "drawio": Style(("Helvetica", "Calibri"), 1, (8, 3.6, 0.75), elements=True),
    "powerpoint": Style(("Calibri", "Arial"), 1.5, (8, 4, 1), two_paths=True),
    "keynote": Style(("Helvetica", "Calibri"), 1.8, (9, 4.5, 1), two_paths=True),
    "tikz": Style(("Computer Modern", "Times"), 0.7, (7, 2.8, 0.65)),
    "graphviz": Style(("Times", "Cambria"), 1, (10, 3.5, 1), elements=True),
    "matplotlib": Style(("DejaVu Sans", "Arial"), 1.2, (7, 3.5, 0)),
}


@dataclass(frozen=True)
class Shape:
    element: str  # an SVG element's name and geometry
    fill: str = "none"
    stroke: str = "none"
    width: float = 1
    dashed: bool = False
    opacity: float = 1
    markers: int = 0  # heads that SVG draws as markers
    is_marker: bool = False  # such a head, for the formats that have none


@dataclass(frozen=True)
class Raster:
    png: bytes
    box: tuple


def marks(diagram, name):
    """Shapes, rasters and the parts whose text is due, in the order of painting."""
    if name == "graphviz":
        yield Shape(_polygon(shapely.box(0, 0, *diagram.canvas).exterior.coords), "#ffffff")
    for kind in ("frame", "brace", "title", "caption", "label", "picture", "node", "edge"):
        for part in diagram.all(kind):
            if kind in ("frame", "node"):
                yield from _box(part, name)
            elif kind == "edge":
                yield from _arrow(part, name, diagram)
            elif kind == "brace":
                yield Shape(_brace(part), stroke=part.outline, width=STYLES[name].width)
            elif part.form == "photo":
                yield Raster(pictures.photo(part.seed), part.box)
            elif part.form == "icon":
                yield from (Shape(_area(area), colour) for area, colour in pictures.icon(part.seed, part.box))
            if part.text:
                yield part


def _box(item, name):
    style, filled = STYLES[name], item.fill != "none"
    shape = Shape(_form(item, name), item.fill, item.outline, style.width, item.dashed)
    if filled and item.kind == "node" and name == "powerpoint":
        yield Shape(_form(item.shifted(2.5, 2.5), name), "#000000", opacity=0.25)
    if filled and item.kind == "node" and name == "keynote":
        yield Raster(*pictures.shadow(item.shape))
    if name == "matplotlib" and not filled and item.form == "rectangle":
        corners = item.shape.exterior.coords
        yield from (replace(shape, element=_path(corners[i : i + 2])) for i in range(4))
    elif style.two_paths:
        yield from [Shape(shape.element, item.fill)] * filled
        yield from _stroke(replace(shape, fill="none"), shapely.LineString(item.shape.exterior.coords), name)
    else:
        yield shape
    if item.form == "cylinder":
        left, top, right, _ = item.box
        rim = f'path d="M{left:g} {top + LID:g}A{(right - left) / 2:g} {LID} 0 0 0 {right:g} {top + LID:g}"'
        yield replace(shape, element=rim, fill="none")


def _form(item, name):
    left, top, right, bottom = item.box
    width, height = right - left, bottom - top
    if item.form == "ellipse":
        return f'ellipse cx="{item.at[0]:g}" cy="{item.at[1]:g}" rx="{width / 2:g}" ry="{height / 2:g}"'
    if item.form == "cylinder":
        arc = f"A{width / 2:g} {LID} 0 0 1"
        high, low = top + LID, bottom - LID
        return f'path d="M{left:g} {high:g}{arc} {right:g} {high:g}V{low:g}{arc} {left:g} {low:g}Z"'
    if item.form == "rounded" or (item.form == "rectangle" and name != "graphviz"):
        corner = f' rx="{CORNER}"' * (item.form == "rounded")
        return f'rect x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}"{corner}'
    return _polygon(item.shape.exterior.coords[:-1])


def _arrow(edge, name, diagram):
    style, points = STYLES[name], np.array(edge.points)
    length, half, notch = style.head
    # TikZ's default head is two open hooks. A figure keeps to one kind, before and after.
    hooked = name == "tikz" and diagram.topic % 2
    heads, open_heads = [], []
    for end, inner in ((-1, -2), (0, 1))[: edge.heads]:
        tip = points[end].copy()
        back = (points[inner] - tip) / np.hypot(*(points[inner] - tip))
        wing = back[::-1] * (half, -half)
        if hooked:
            hook = [tip + 4 * back + 1.3 * wing, tip + 3 * back + 0.3 * wing, tip + back, tip]
            open_heads.append(
                _path([*hook, *(tip + 2 * back * ((p - tip) @ back) - (p - tip) for p in hook[-2::-1])], "C")
            )
        elif not notch:
            open_heads.append(_path([tip + length * back + wing, tip, tip + length * back - wing]))
        else:
            dent = [tip + length * notch * back] * (notch < 1)
            heads.append([tip, tip + length * back + wing, *dent, tip + length * back - wing])
            points[end] = tip + back * (length * notch - 1)
    line = replace(edge, points=tuple(map(tuple, points))).shape
    if name == "powerpoint":
        strokes = [piece.buffer(style.width / 2, cap_style="flat", join_style="mitre") for piece in _pieces(line, edge)]
        yield Shape(_area(shapely.union_all([*strokes, *map(shapely.Polygon, heads)])), edge.outline)
        return
    element = _path(points, "C" if edge.curved else "L")
    if name == "graphviz" and not edge.curved:
        thirds = [a + (b - a) * t / 3 for a, b in pairwise(points) for t in (1, 2, 3)]
        element = _path([points[0], *thirds], "C")
    shaft = Shape(element, "none", edge.outline, style.width, edge.dashed, markers=edge.heads * (name == "plain"))
    yield from _stroke(shaft, line, name)
    yield from (Shape(head, "none", edge.outline, style.width) for head in open_heads)
    stroke = edge.outline if name in ("drawio", "graphviz") else "none"
    for head in heads:
        element = _polygon(head) if name == "graphviz" else _area(shapely.Polygon(head))
        yield Shape(element, edge.outline, stroke, is_marker=name == "plain")


def _stroke(shape, line, name):
    if name == "keynote" and shape.dashed:
        return [replace(shape, element=_path(piece.coords), dashed=False) for piece in _pieces(line, shape)]
    return [shape]


def _pieces(line, drawn):
    return (
        [substring(line, at, at + DASH) for at in np.arange(0, line.length, DASH + SPACE)] if drawn.dashed else [line]
    )


def _brace(item):
    out, low, high = np.array(SIDES[item.side]), np.array(item.box[:2]), np.array(item.box[2:])
    along = np.abs(out[::-1])
    reach, depth = along @ (high - low) / 2, np.abs(out) @ (high - low) / 2
    half = [(reach, -depth), (reach, 0), (reach, 0), (reach - 9, 0), (reach - 9, 0), (9, 0), (9, 0), (0, 0), (0, 0)]
    steps = [*half, (0, depth), *((-a, b) for a, b in half[::-1])]
    return _path([(low + high) / 2 + a * along + b * out for a, b in steps], "C")


def _numbers(points):
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _path(points, command="L"):
    return f'path d="M{_numbers(points[:1])} {command}{_numbers(points[1:])}"'


def _polygon(points):
    return f'polygon points="{_numbers(points)}"'


def _area(area):
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    return f'path d="{"".join(f"M{_numbers(ring.coords[:-1])}Z" for ring in rings)}"'
