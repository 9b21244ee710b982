"""Clips, which the scene leaves out. A plot is clipped to its axes, and shading is often clipped to a circle."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from scidiagedit.geometry.box import Box
from scidiagedit.scene.walk import length
from scidiagedit.svg.document import SVG
from scidiagedit.svg.figure import Figure

Clips = Mapping[str, Sequence[Box | None]]
"""By the id of the clipped element, in pixels. None stands for a clip that is no rectangle."""


def read_clips(figure: Figure, scale: float) -> Clips:
    """Of a figure from the vectorizer, which gives every clip in the page's own coordinates."""
    root = figure.tree()
    windows = {}
    for rect in root.iterfind(f".//{SVG}clipPath/{SVG}rect"):
        x, y, width, height = (length(rect.get(side)) * scale for side in ("x", "y", "width", "height"))
        windows[f"url(#{next(rect.iterancestors()).get('id')})"] = Box(x, y, x + width, y + height)
    clips: dict[str, list[Box | None]] = {}
    for clipped in root.iterfind(".//*[@clip-path]"):
        for element in clipped.iter():
            clips.setdefault(element.get("id", ""), []).append(windows.get(clipped.get("clip-path", "")))
    return clips


def cut(points: tuple[complex, ...], windows: Sequence[Box | None], slack: float) -> tuple[tuple[complex, ...], bool]:
    """The points, and whether a clip still hides some of them. Level and upright lines are cut to a rectangle."""
    for window in windows:
        if window and all(window.grown(slack).holds((point.real, point.imag)) for point in points):
            continue
        if not window or any(min(abs((b - a).real), abs((b - a).imag)) > 1 for a, b in pairwise(points)):
            return points, True
        x0, y0, x1, y1 = window
        points = tuple(complex(min(max(point.real, x0), x1), min(max(point.imag, y0), y1)) for point in points)
    return points, False
