"""The points of shapes, in their own units."""

from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path

from scidiagedit.geometry.box import Box, Point
from scidiagedit.svg.document import Element, name_of
from scidiagedit.svg.units import length, numbers


def recorded(outline: str) -> RecordingPen:
    """A path's `d` as pen strokes. Empty if it is malformed."""
    recording = RecordingPen()
    try:
        parse_path(outline, recording)
    except (ValueError, IndexError, TypeError, ArithmeticError, AssertionError):
        return RecordingPen()
    return recording


def points_of(shape: Element) -> list[Point]:
    """Its corners and curve handles, in order. A rectangle or an ellipse gives two corners of its box."""

    def value(name: str) -> float:
        return length(shape.get(name)) or 0

    match name_of(shape):
        case "path":
            return [point for _, points in recorded(shape.get("d", "")).value for point in points]
        case "line":
            return [(value("x1"), value("y1")), (value("x2"), value("y2"))]
        case "rect":
            return [(value("x"), value("y")), (value("x") + value("width"), value("y") + value("height"))]
        case "circle" | "ellipse":
            x, y, across, down = value("cx"), value("cy"), value("r") or value("rx"), value("r") or value("ry")
            return [(x - across, y - down), (x + across, y + down)]
    values = numbers(shape.get("points"))
    return list(zip(values[::2], values[1::2], strict=False))


def bounds(shape: Element) -> Box | None:
    return Box.around(points) if (points := points_of(shape)) else None
