"""What a reader would call an outline."""

import math
from typing import Literal

import cv2
import numpy as np
import shapely
import shapely.affinity
from shapely.geometry.base import BaseGeometry

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import (
    Points,
    along_and_aside,
    area_of,
    dilated,
    hull_of,
    overlap_share,
    resampled,
    unit,
)

Form = Literal[
    "rectangle", "rounded", "ellipse", "diamond", "triangle", "parallelogram", "trapezoid", "hexagon", "polygon",
    "cylinder", "cuboid", "brace", "irregular",
]  # fmt: skip

# How much of an outline and of its ideal form must coincide.
FIT = 0.94
# Pixels. A corner of a smaller radius reads as sharp.
SHARP = 3.0
# What rounding four corners of radius 1 takes from a rectangle's area.
CORNERS = 4 - math.pi
# The fewest that a cloud has.
LOBES = 5

_CIRCLE = np.array([(math.cos(a), math.sin(a)) for a in np.linspace(0, 2 * math.pi, 32, endpoint=False)])


def form_of(polygon: shapely.Polygon) -> Form:
    box = Box(*polygon.bounds)
    short, share = min(box.width, box.height), polygon.area / (box.area or 1)
    if share > 0.995:
        return "rounded" if share < 0.9999 and corner_radius(polygon) > SHARP else "rectangle"
    # Pixels place an outline to half a pixel, which is a large share of a small one.
    fit = FIT - 1 / max(short, 8)
    hull = polygon.convex_hull
    if polygon.area < fit * hull.area:
        return "irregular"
    ellipse = (
        overlap_share(hull, area_of(_CIRCLE * (box.width / 2, box.height / 2) + box.centre)) if share < 0.86 else 0
    )
    radius = min(corner_radius(polygon), short / 2)
    rounded = overlap_share(hull, _rounded(box, radius)) if share > 0.75 else 0
    corners = _corners(hull, short)
    straight = overlap_share(hull, area_of(corners)) if len(corners) <= 6 else 0
    if ellipse > fit and ellipse > max(rounded - 0.015, straight):
        # A cloud has about the hull of an ellipse.
        is_lobed = polygon.area < (0.985 - 2 / max(short, 8)) * hull.area and polygon.length > 1.02 * hull.length
        return "irregular" if is_lobed else "ellipse"
    if _is_cylinder(polygon, box):
        return "cylinder"
    if rounded > fit and (rounded > straight - 0.004 or share > 0.97):
        return "rounded" if radius > SHARP else "rectangle"
    return _polygon_form(corners, box) if straight > fit - 0.03 else "irregular"


def ideal(area: shapely.Polygon, form: Form) -> shapely.Polygon:
    """The exact box or ellipse that an outline stands for. Any other stays as it is."""
    box = Box(*area.bounds)
    if form == "ellipse":
        circle = dilated(shapely.Point(box.centre), 1, quad_segs=24)
        return shapely.affinity.scale(circle, box.width / 2, box.height / 2)
    if form == "rounded":
        return _rounded(box, min(corner_radius(area), box.width / 2, box.height / 2), steps=12)
    return shapely.box(*box) if form == "rectangle" and area.area > 0.9 * box.area else area


def is_cloud(area: BaseGeometry) -> bool:
    """Whether it is nearly convex, with shallow dents all around."""
    hull = area.convex_hull
    dents = [x for x in shapely.get_parts(hull.difference(area)) if x.area > hull.area / 800]
    return bool(len(dents) >= LOBES and area.area > 0.85 * hull.area and len(_corners(hull, hull.length / 15)) > 8)


def corner_radius(polygon: shapely.Polygon) -> float:
    """From how far the outline stays from the corners of its box."""
    gaps = shapely.distance(polygon, shapely.points(Box(*polygon.bounds).corners))
    return float(np.median(gaps)) / (math.sqrt(2) - 1)


def narrowing(polygon: BaseGeometry) -> tuple[int, int]:
    """The way in which a trapezoid or a triangle does, as the signs of x and y."""
    box = Box(*polygon.bounds)
    lean = np.subtract(box.centre, polygon.centroid.coords[0]) / (box.width, box.height)
    x, y = np.sign(lean) * (np.abs(lean) > 0.6 * np.abs(lean).max())
    return int(x), int(y)


def is_brace(route: Points) -> bool:
    """Whether an open line runs level on each side of a point in its middle, and bends back at both ends."""
    span = math.dist(route[0], route[-1])
    if len(route) < 5 or span < 15:
        return False
    along, aside = along_and_aside(resampled(route, 101), route[0], unit(route[-1] - route[0]))
    aside *= np.sign(aside.sum())
    peak, depth = along[aside.argmax()] / span, aside.max()
    if not (0.2 < peak < 0.8 and 2.5 < depth < 1.5 * span) or aside.min() < -1.5 or np.ptp(along) > 1.05 * span:
        return False
    shares = (0.35 * peak, 0.6 * peak, peak + 0.4 * (1 - peak), peak + 0.65 * (1 - peak))
    arms = aside[[np.abs(along - share * span).argmin() for share in shares]]
    return bool(np.ptp(arms) < 0.17 * depth and 0.2 * depth < arms.mean() < 0.8 * depth)


def _rounded(box: Box, radius: float, steps: int = 5) -> shapely.Polygon:
    inner = box.grown(-0.999 * radius)
    return dilated(shapely.box(*inner), radius, quad_segs=steps)


def _corners(hull: BaseGeometry, short: float) -> Points:
    outline = shapely.get_coordinates(hull).astype(np.float32)
    return cv2.approxPolyDP(outline[:-1], max(1.5, 0.05 * short), closed=True).reshape(-1, 2).astype(float)


def _is_cylinder(polygon: shapely.Polygon, box: Box) -> bool:
    """Straight sides, and a top and a bottom that bulge like flat ellipses."""
    bulge = (box.area - polygon.area) / (box.width * (2 - math.pi / 2))
    if not 2 < bulge < min(0.35 * box.height, 0.33 * box.width):
        return False
    cap = _CIRCLE * (box.width / 2, bulge)
    caps = np.vstack([cap + np.array((box.centre[0], y)) for y in (box.y0 + bulge, box.y1 - bulge)])
    rival = _rounded(box, min(math.sqrt((box.area - polygon.area) / CORNERS), box.width / 2, box.height / 2))
    misfit = 1 - overlap_share(polygon, hull_of(caps))
    return misfit < min(1 - FIT, 0.6 * (1 - overlap_share(polygon, rival)))


def _polygon_form(corners: Points, box: Box) -> Form:
    if len(corners) == 6:
        is_symmetric = np.abs((corners[:3] + corners[3:]) / 2 - box.centre).max() < 0.12 * min(box.width, box.height)
        return "hexagon" if is_symmetric else "polygon"
    if len(corners) != 4:
        return "triangle" if len(corners) == 3 else "polygon"
    off_centre = np.abs(corners - box.centre) / (box.width, box.height)
    if off_centre.min(axis=1).max() < 0.12:
        return "diamond"
    a, b, c, d = (unit(side) for side in np.roll(corners, -1, axis=0) - corners)
    parallel = int(abs(a @ c) > 0.997) + int(abs(b @ d) > 0.997)
    if parallel == 2:
        return "rectangle" if abs(a @ b) < 0.07 else "parallelogram"
    return "trapezoid" if parallel else "polygon"


def is_a_star(area: BaseGeometry) -> bool:
    """Whether it has five or more sharp points, all as far from its middle, and a deep notch between each two."""
    tips, corners = (shapely.get_coordinates(x.simplify(1))[:-1] for x in (area.convex_hull, area))
    if len(tips) < 5 or len(corners) != 2 * len(tips):
        return False
    radii = np.linalg.norm(tips - area.centroid.coords[0], axis=1)
    return bool(radii.min() > 0.8 * radii.max() and area.area < 0.75 * area.convex_hull.area)
