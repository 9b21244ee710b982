"""Arrows that point at nothing."""

import math
from collections.abc import Iterator, Sequence
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.elements import Connector
from scidiagedit.scene.ink import commonest, contrast
from scidiagedit.scene.lint.page import Finding, Page
from scidiagedit.scene.read import Scene

Vector = NDArray[np.float64]

# Ems of the figure's usual text: how far short of its target an arrow may stop, and the shortest one that connects.
REACH, MIN_LENGTH = 2.5, 1.5
# Ems: how near a thing beside the tip must be to count, and the size above which a shape is a frame around others.
BESIDE, MAX_NODE = 1.0, 10
# The em, in pixels, of a figure with no text or with tiny text.
MIN_EM = 14
# Out of 255: the edge of a pale box on white.
FAINTEST = 8
# More arrows than this of which most are loose are a vector field.
FIELD = 12
# How far a head reaches from the end of its line, at most, in widths of that line.
HEAD = 8


def loose_arrows(page: Page) -> Iterator[Finding]:
    scene = page.scene
    em = max(MIN_EM, median([line.size for line in scene.lines] or [0]))
    arrows = [
        (connector, points)
        for connector in scene.connectors
        for head, points in (
            (connector.head_at_end, connector.points),
            (connector.head_at_start, connector.points[::-1]),
        )
        if head and math.dist(points[0], points[-1]) >= MIN_LENGTH * em
    ]
    loose = [(connector, points[-1]) for connector, points in arrows if _is_loose(scene, connector, points, em)]
    if len(loose) > max(FIELD, len(arrows) / 2):
        return
    for connector, tip in loose:
        message = (
            f"The arrow {connector.id} ends at {page.place(tip)}, where there is nothing. "
            "Extend it to its target, or remove it."
        )
        yield page.finding("loose_arrow", (connector.id,), message, Box(*tip, *tip).grown(em))


def _is_loose(scene: Scene, connector: Connector, points: Sequence[Point], em: float) -> bool:
    tail, tip = points[0], points[-1]
    if not scene.canvas.holds(tip):
        return scene.canvas.holds(tail) and scene.canvas.gap(Box(*tip, *tip)) > em
    behind = next(point for point in reversed(points) if math.dist(point, tip) > 2)
    heading = np.subtract(tip, behind) / math.dist(tip, behind)
    return not (
        any(_is_target(line.box, tip, heading, em) for line in scene.lines)
        or any(_is_entered(shape.box, tail, tip, em) for shape in scene.shapes)
        or any(panel.box.holds(tip) for panel in scene.panels)
        or not _points_at_blank(scene, connector, tip, heading, REACH * em)
        or _is_axis(scene, connector, heading, em)
    )


def _is_target(label: Box, tip: Point, heading: Vector, em: float) -> bool:
    """A label further back along the arrow is the arrow's own."""
    ahead = (np.subtract(label.corners, tip) @ heading).max() > 0
    return label.gap(Box(*tip, *tip)) < em * (REACH if ahead else BESIDE)


def _is_entered(shape: Box, tail: Point, tip: Point, em: float) -> bool:
    return shape.holds(tip) and not shape.grown(em / 2).holds(tail) and min(shape.width, shape.height) < MAX_NODE * em


def _points_at_blank(scene: Scene, connector: Connector, tip: Point, heading: Vector, reach: float) -> bool:
    """Whether an arrowhead is drawn at the tip, and nothing else before it or beside it."""
    window = Box(*tip, *tip).grown(reach).pixels()
    pixels = scene.picture[window]
    if not pixels.size:
        return False
    ink = contrast(pixels, commonest(pixels)) >= FAINTEST
    ys, xs = np.nonzero(ink)
    blots = cv2.connectedComponents(ink.astype(np.uint8))[1][ys, xs]
    dx, dy = xs + window[1].start + 0.5 - tip[0], ys + window[0].start + 0.5 - tip[1]
    along, aside, distance = dx * heading[0] + dy * heading[1], dy * heading[0] - dx * heading[1], np.hypot(dx, dy)
    if not ink.any() or distance.min() > 3:
        return False
    span = min(0.7 * reach, HEAD * (1 + connector.stroke_width))
    own = (blots == blots[distance.argmin()]) & (np.abs(along) < span) & (np.abs(aside) < span)
    ahead = (along > -2) & (distance < reach) & ((along > np.abs(aside)) | (distance < reach * BESIDE / REACH))
    return not (ahead & ~own).any() and _tapers(along[own], aside[own], connector.stroke_width)


def _tapers(along: Vector, aside: Vector, stroke_width: float) -> bool:
    """An arrowhead is alike on both sides, and narrows to the front. The dots and markers that end a line do not."""
    left, right = -aside.min(), aside.max()
    widest = along[np.abs(aside) > max(left, right) - 0.5].max()
    nose = np.abs(aside[along >= along.max() - 0.25 * (along.max() - widest)]).max()
    half_shaft = stroke_width / 2 + 1
    return bool(abs(left - right) < 1.5 + 0.1 * right and right > half_shaft and nose < max(0.55 * right, half_shaft))


def _is_axis(scene: Scene, connector: Connector, heading: Vector, em: float) -> bool:
    """A straight arrow with ticks, or one from which another sets out squarely."""
    if min(connector.box.width, connector.box.height) > 1:
        return False
    ticks = 0
    for other in scene.connectors:
        course = np.subtract(other.points[-1], other.points[0])
        if other.box.gap(connector.box) < 2 and abs(course @ heading) < 0.02 * (length := np.hypot(*course)):
            ticks += length < em
            if other.head_at_end and connector.box.gap(Box(*other.points[-1], *other.points[-1])) > em:
                return True
    return ticks >= 3
