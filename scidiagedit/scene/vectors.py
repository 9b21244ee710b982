"""Shapes, connectors and panels, from the elements that an SVG draws."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import numpy as np
from fontTools.misc.bezierTools import cubicPointAtT, quadraticPointAtT
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path
from scipy.spatial import KDTree

from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.elements import Connector, Shape
from scidiagedit.scene.walk import Drawn, length, paint
from scidiagedit.svg.units import numbers

Outline = tuple[tuple[Point, ...], bool]
"""The points of one subpath, and whether it is closed."""

# An arrowhead drawn as its own element is at most this many pixels long.
MAX_HEAD = 32
CURVE_STEPS = (0.25, 0.5, 0.75, 1.0)


def read_vectors(elements: Sequence[Drawn], canvas: Box) -> tuple[tuple[Shape, ...], tuple[Connector, ...]]:
    """What is painted on the canvas. Small shapes at the end of a line count as its heads."""
    shapes: list[Shape] = []
    lines: list[tuple[Drawn, tuple[Point, ...]]] = []
    for drawn in elements:
        fill = None if drawn.tag == "line" else paint(drawn.style, "fill")
        stroke = paint(drawn.style, "stroke")
        parts = [(tuple(drawn.transform.transformPoints(points)), closed) for points, closed in outlines(drawn, canvas)]
        if not parts or not (fill or stroke):
            continue
        box = Box.around(point for points, _ in parts for point in points)
        if not math.isfinite(box.area) or box.gap(canvas) > 0:
            continue
        if stroke and not any(closed for _, closed in parts) and (not fill or all(len(p) == 2 for p, _ in parts)):
            lines += [(drawn, points) for points, _ in parts]
        else:
            kind = _kind(parts[0][0], box) if len(parts) == 1 else "other"
            shapes.append(Shape(drawn.id, kind, box, fill, stroke, _stroke_width(drawn) if stroke else 0.0))
    heads = [shape for shape in shapes if shape.kind == "other" and max(shape.box.width, shape.box.height) < MAX_HEAD]
    index = KDTree(np.array([head.box.centre for head in heads]).reshape(-1, 2))
    used: set[Shape] = set()

    def has_head(drawn: Drawn, marker: str, end: Point) -> bool:
        near = [heads[i] for i in index.query_ball_point(end, MAX_HEAD) if heads[i].box.grown(2).holds(end)]
        used.update(near)
        return bool(near) or drawn.style.get(marker, "none") != "none"

    connectors = tuple(
        Connector(
            drawn.id,
            points,
            paint(drawn.style, "stroke") or (0, 0, 0),
            _stroke_width(drawn),
            dashed=any(numbers(drawn.style.get("stroke-dasharray", ""))),
            head_at_start=has_head(drawn, "marker-start", points[0]),
            head_at_end=has_head(drawn, "marker-end", points[-1]),
        )
        for drawn, points in lines
    )
    return tuple(shape for shape in shapes if shape not in used), connectors


def outlines(drawn: Drawn, canvas: Box) -> Sequence[Outline]:
    """The element's subpaths, in its own coordinates, with curves flattened."""
    element = drawn.element

    def value(name: str) -> float:
        whole = canvas.height if name in ("y", "y1", "y2", "cy", "ry", "height") else canvas.width
        return length(element.get(name, "0"), whole / (drawn.scale or 1))

    match drawn.tag:
        case "rect" | "image":
            box = Box(0, 0, value("width"), value("height")).shifted(value("x"), value("y"))
            return [(box.corners, True)] if box.area > 0 else []
        case "circle" | "ellipse":
            x, y, rx, ry = value("cx"), value("cy"), value("r") or value("rx"), value("r") or value("ry")
            angles = (step * math.pi / 12 for step in range(24))
            return [(tuple((x + rx * math.cos(a), y + ry * math.sin(a)) for a in angles), True)]
        case "line":
            return [(((value("x1"), value("y1")), (value("x2"), value("y2"))), False)]
        case "polyline" | "polygon":
            values = numbers(element.get("points", ""))
            points = tuple(zip(values[::2], values[1::2], strict=False))
            return [(points, drawn.tag == "polygon")] if len(points) > 1 else []
        case "path":
            return _flatten(element.get("d", ""))
    return []


@lru_cache(maxsize=512)
def _flatten(data: str) -> tuple[Outline, ...]:
    pen = RecordingPen()
    # As in a renderer, a malformed path is drawn up to its first error.
    with suppress(ValueError, IndexError, TypeError, ArithmeticError, AssertionError):
        parse_path(data, pen)
    parts: list[list[Point]] = []
    for command, points in pen.value:
        if command == "moveTo":
            parts.append([points[0]])
        elif not parts:
            break
        elif command == "curveTo":
            parts[-1] += [cubicPointAtT(parts[-1][-1], *points, t) for t in CURVE_STEPS]
        elif command == "qCurveTo":
            parts[-1] += [quadraticPointAtT(parts[-1][-1], *points, t) for t in CURVE_STEPS]
        else:
            parts[-1] += points
    return tuple(
        (tuple(part), len(part) > 2 and math.dist(part[0], part[-1]) < 1e-3) for part in parts if len(part) > 1
    )


def _kind(points: Sequence[Point], box: Box) -> Literal["rectangle", "ellipse", "other"]:
    area = abs(sum(a[0] * b[1] - b[0] * a[1] for a, b in zip(points, [*points[1:], points[0]], strict=True))) / 2
    share = area / box.area if box.area else 0
    return "rectangle" if share > 0.86 else "ellipse" if len(points) > 8 and 0.75 < share < 0.8 else "other"


def _stroke_width(drawn: Drawn) -> float:
    return length(drawn.style["stroke-width"]) * drawn.scale
