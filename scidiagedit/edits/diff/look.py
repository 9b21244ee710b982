"""Pictures compared point by point, forgiving anti-aliasing and shifts of a pixel or two."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.ink import Mask, Picture, commonest

Points = NDArray[np.intp]
"""Rows of (x, y)."""

NO_POINTS: Points = np.zeros((0, 2), np.intp)

BLUR = 1.0
# Pixels by which a point may be out of place.
SLACK = 3
# Out of 255, after blurring: the faintest edge that is seen, and the smallest change of a flat colour.
EDGE = 16
FLAT_TOLERANCE = 10
# A hairline's darkness depends on how it falls on the pixels, so the tolerance grows with the contrast.
EDGE_TOLERANCE = 0.4
HUE_GAIN = 1.5


class Look:
    """A blurred picture, and the range of colours around each of its pixels."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.blurred = cv2.GaussianBlur(picture, (5, 5), BLUR)
        window = np.ones((2 * SLACK + 1,) * 2, np.uint8)
        self.low, self.high = cv2.erode(self.blurred, window), cv2.dilate(self.blurred, window)

    @cached_property
    def paper(self) -> Colour:
        return paper_of(self.picture)

    @cached_property
    def hues(self) -> "Look":
        """Of the colours without their lightness, in which a change between two of equal darkness stands out."""
        without_grey = np.column_stack([HUE_GAIN * (np.eye(3) - 1 / 3), np.full(3, 128)])
        return Look(np.asarray(cv2.transform(self.picture, without_grey), np.uint8))

    @cached_property
    def edges(self) -> Mask:
        return spread(self.blurred) > EDGE

    def edge_points(self, step: int = 1) -> Points:
        return points_of(self.edges[::step, ::step]) * step

    def fill_points(self, step: int) -> Points:
        """Points on a grid where the picture is flat and coloured."""
        low, high = (bound[::step, ::step].astype(np.int16) for bound in (self.low, self.high))
        flat = (high - low).max(axis=2) < EDGE
        return points_of(flat & (np.abs(low - self.paper).max(axis=2) > FLAT_TOLERANCE)) * step

    def found_in(self, other: "Look", points: Points, there: Points | None = None) -> Mask:
        """For each point, whether `other` has its colour nearby: around the same point, or the one in `there`."""
        here = self.index(points)
        at = other.index(points if there is None else there)
        colour = _take(self.blurred, here)
        tolerance = FLAT_TOLERANCE + EDGE_TOLERANCE * _largest(_take(self.high, here) - _take(self.low, here))
        outside = _largest(np.maximum(_take(other.low, at) - colour, colour - _take(other.high, at)))
        found: Mask = outside <= tolerance
        return found

    def index(self, points: Points) -> NDArray[np.intp]:
        height, width = self.picture.shape[:2]
        index: NDArray[np.intp] = points[:, 1].clip(0, height - 1) * width + points[:, 0].clip(0, width - 1)
        return index


def paper_of(picture: Picture) -> Colour:
    return commonest(np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]]))


def spread(picture: cv2.typing.MatLike) -> Picture:
    """The range of colour among each pixel's neighbours, in the channel where it is widest."""
    red, green, blue = cv2.split(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    return np.maximum(np.maximum(red, green), blue).astype(np.uint8, copy=False)


def points_of(mask: Mask) -> Points:
    ys, xs = np.divmod(np.flatnonzero(mask), mask.shape[1])
    return np.stack([xs, ys], axis=1)


def within(points: Points, boxes: Iterable[Box]) -> Mask:
    """Which points lie in any of the boxes."""
    if not len(points):
        return np.zeros(0, bool)
    points = points.clip(0)
    covered = np.zeros(points.max(axis=0)[::-1] + 1, bool)
    for box in boxes:
        covered[box.pixels()] = True
    return covered[points[:, 1], points[:, 0]]


def bounds(points: Points) -> Box:
    (x0, y0), (x1, y1) = points.min(axis=0), points.max(axis=0)
    return Box(int(x0), int(y0), int(x1) + 1, int(y1) + 1)


def thinned(points: Points, spacing: int) -> Points:
    """One point for each square of a grid."""
    _, first = np.unique((points // spacing) @ (1, 1 << 20), return_index=True)
    return points[np.sort(first)]


def pieces(points: Points, gap: int) -> list[Points]:
    """The points, grouped where they are less than about `gap` apart."""
    if not len(points):
        return []
    local = points - points.min(axis=0)
    mask = np.zeros(local.max(axis=0)[::-1] + 1, np.uint8)
    mask[local[:, 1], local[:, 0]] = 1
    _, parts = cv2.connectedComponents(cv2.dilate(mask, np.ones((gap, gap), np.uint8)))
    part = parts[local[:, 1], local[:, 0]]
    order = np.argsort(part, kind="stable")
    return np.split(points[order], np.flatnonzero(np.diff(part[order])) + 1)


def same_text_pixels(a: Picture, box: Box, b: Picture, place: Box, reach: float) -> Box | None:
    """Where, within `reach` of `place`, `b` shows just what `a` shows in `box`. One changed letter is a mismatch."""
    window = box.grown(1).pixels()
    search = place.grown(reach + 2).pixels()
    wanted, area = (cv2.cvtColor(part, cv2.COLOR_RGB2GRAY) if part.size else part for part in (a[window], b[search]))
    if min(wanted.shape[:2]) < 3 or area.shape[0] < wanted.shape[0] or area.shape[1] < wanted.shape[1]:
        return None
    wanted, area = (cv2.GaussianBlur(part, (3, 3), 0.7) for part in (wanted, area))
    _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(area, wanted, cv2.TM_CCOEFF_NORMED))
    height, width = wanted.shape
    got = area[y : y + height, x : x + width]
    if best < 0.75 or np.ptp(wanted) < EDGE or np.ptp(got) < EDGE:
        return None
    one, other = (cv2.normalize(part, part.copy(), 0, 255, cv2.NORM_MINMAX).astype(np.int16) for part in (wanted, got))
    near = np.ones((3, 3), np.uint8)
    wrong = np.zeros(one.shape, np.float32)
    for first, second in ((one, other), (other, one)):
        wrong += np.maximum(cv2.erode(second, near) - first, first - cv2.dilate(second, near)) > 64
    letter = max(3, min(height, width, 24))
    if cv2.blur(wrong, (letter, letter), borderType=cv2.BORDER_CONSTANT).max() > 0.012:
        return None
    return box.shifted(search[1].start + x - window[1].start, search[0].start + y - window[0].start)


def _take(picture: cv2.typing.MatLike, index: NDArray[np.intp]) -> NDArray[np.int16]:
    return picture.reshape(-1, 3).take(index, axis=0).astype(np.int16)


def _largest(rows: NDArray[np.int16]) -> NDArray[np.int16]:
    largest: NDArray[np.int16] = np.maximum(np.maximum(rows[:, 0], rows[:, 1]), rows[:, 2])
    return largest
