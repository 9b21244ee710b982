"""Where the lines of text are."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.masks import blots_in
from scidiagedit.ocr.networks import DETECTOR_STRIDE, Pixels, text_probability

# The detector finds text from about 7 to 100 pixels high, and its cost grows with the area.
SHORTEST_SIDE, LONGEST_SIDE, MAX_ENLARGEMENT = 1000, 1600, 3
# Pixels that the detector is shown around a blot.
CONTEXT = 32
# RapidOCR's settings: what counts as a line's core, and how far the line reaches beyond it.
CORE_PIXEL, CORE_MEAN, REACH = 0.3, 0.5, 1.6
# A core's slope is noise if it moves its ends by less than this share of its height.
SLOPE_NOISE = 0.6
MIN_SLANTED_ASPECT = 2.2


@dataclass(frozen=True)
class Region:
    """A rectangle by its centre, turned clockwise by `angle` degrees."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0

    @property
    def box(self) -> Box:
        return Box.around((x, y) for x, y in cv2.boxPoints(((self.x, self.y), (self.width, self.height), self.angle)))

    @property
    def upright(self) -> "Region":
        return Region(self.x, self.y, self.box.width, self.box.height)

    def grown(self, along: float, across: float) -> "Region":
        return replace(self, width=self.width + 2 * along, height=self.height + 2 * across)

    def turned(self, degrees: int) -> "Region":
        """The same rectangle, read in a direction that is a multiple of 90 degrees further on."""
        width, height = (self.height, self.width) if degrees % 180 else (self.width, self.height)
        return Region(self.x, self.y, width, height, (self.angle + degrees + 180) % 360 - 180)

    def part(self, box: Box) -> "Region":
        """The region of a box that is measured from this one's top left corner."""
        along, across = box.centre[0] - self.width / 2, box.centre[1] - self.height / 2
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        x, y = self.x + along * cos - across * sin, self.y + along * sin + across * cos
        return Region(x, y, box.width, box.height, self.angle)

    def cut(self, picture: Pixels) -> Pixels:
        """Its pixels, upright."""
        width, height = max(1, round(self.width)), max(1, round(self.height))
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        first = self.part(Box(0, 0, 1, 1))
        matrix = np.array([[cos, -sin, first.x - 0.5], [sin, cos, first.y - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _resized(picture: Pixels, scale: float) -> Pixels:
    size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def reach_of(core: Region) -> float:
    """How far a line's letters may reach beyond its core."""
    return REACH * (core.width + 1) * (core.height + 1) / (2 * (core.width + core.height + 2)) + 0.5


def find_vertical_lines(picture: Pixels, blots: Sequence[Box]) -> Iterator[Region]:
    """The cores of lines that run up or down among the blots. The detector misses half unless the picture is turned."""
    turned = [Box(len(picture) - y1, x0, len(picture) - y0, x1) for x0, y0, x1, y1 in blots]
    for core in find_lines(cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE), turned) if blots else ():
        if core.angle == 0 and core.width > core.height:
            yield Region(core.y, picture.shape[0] - core.x, core.height, core.width)


def find_lines(picture: Pixels, near: Sequence[Box] = ()) -> Iterator[Region]:
    """The core of each line, or only of those `near` some boxes: a strip along its middle."""
    side = max(picture.shape[:2])
    scale = min(min(max(side, SHORTEST_SIDE), LONGEST_SIDE) / side, MAX_ENLARGEMENT)
    picture = _resized(picture, scale)
    probability = np.zeros(picture.shape[:2], np.float32)
    boxes = [box.scaled(scale, scale).grown(CONTEXT) for box in near] or [Box(0, 0, *probability.shape[::-1])]
    for window in _windows(boxes, probability.shape):
        probability[window] = text_probability(picture[window])
    labels, cores = blots_in(probability > CORE_PIXEL)
    for label, box, _ in cores:
        inside = labels[box.pixels()] == label
        if min(box.width, box.height) < 2 or probability[box.pixels()][inside].mean() < CORE_MEAN:
            continue
        (across, down), (long, short), angle = cv2.minAreaRect(np.argwhere(inside)[:, ::-1].astype(np.float32))
        if long < short:
            long, short, angle = short, long, angle + 90
        angle = (angle + 90) % 180 - 90
        slope = math.radians(min(abs(angle), 90 - abs(angle)))
        if long >= MIN_SLANTED_ASPECT * short and long * math.sin(slope) > SLOPE_NOISE * (short + 1):
            core = Region(box.x0 + across + 0.5, box.y0 + down + 0.5, long + 1, short + 1, angle)
        else:
            core = Region(*box.centre, box.width, box.height)
        yield Region(core.x / scale, core.y / scale, core.width / scale, core.height / scale, core.angle)


def _windows(boxes: Sequence[Box], shape: tuple[int, ...]) -> list[tuple[slice, slice]]:
    """Parts of a picture that hold the boxes and do not touch, on the detector's grid."""
    cells = np.zeros([math.ceil(side / DETECTOR_STRIDE) for side in shape], np.uint8)
    parts, count = [box.scaled(1 / DETECTOR_STRIDE, 1 / DETECTOR_STRIDE) for box in boxes], -1
    while count != len(parts):
        count = len(parts)
        for part in parts:
            cells[part.pixels()] = 1
        stats = cv2.connectedComponentsWithStats(cells, connectivity=4)[2]
        parts = [Box(x, y, x + width, y + height) for x, y, width, height, _ in stats[1:].tolist()]
    return [part.scaled(DETECTOR_STRIDE, DETECTOR_STRIDE).pixels() for part in parts]
