"""What the picture shows along a mark. The source says what was painted, and only the pixels say what can be seen."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from fontTools.misc.transform import Identity, Transform
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.masks import Mask
from scidiagedit.geometry.paths import Points, distances_along, points_at, transformed
from scidiagedit.scene.ink import Pixels, as_colour, colours_at, contrast
from scidiagedit.scene.marks import Stroke
from scidiagedit.scene.objects import Edge, Line, Node, Thing

# Out of 255: the edge of a pale box on white.
FAINTEST = 5
# A mark of which a smaller share shows is hidden. Dots may be a quarter of their line.
SHOWN = 0.15
# Pixels. A line's end that is hidden for longer than this has gone under something.
HIDDEN_END = 14
# Pixels across an outline, from inside to outside.
OFFSETS = np.arange(-5.5, 10)
_BORDER = 6
# Pixels by which the smallest head widens its line.
LEAST_FLARE = 1.5
# Pixels. A shorter line has too few dashes to tell.
SHORTEST_DASHED = 20
# In a dashed outline.
FEWEST_GAPS = 8


def _across(
    picture: Pixels, line: Points, distances: NDArray[np.float64], offsets: NDArray[np.float64]
) -> NDArray[np.int16]:
    """Colours by distance along the line, and by offset to its side."""
    behind, at, ahead = points_at(line, np.concatenate((distances - 0.5, distances, distances + 0.5))).reshape(3, -1, 2)
    normals = (ahead - behind)[:, ::-1] * (1, -1)
    normals /= np.maximum(np.hypot(normals[:, :1], normals[:, 1:]), 1e-9)
    return colours_at(picture, at[:, None] + offsets[None, :, None] * normals[:, None])


def shown_part(stroke: Stroke, picture: Pixels) -> Stroke | None:
    """The stroke without the ends that are hidden. None if it cannot be seen."""
    along = np.linspace(0, stroke.length, max(3, min(400, round(stroke.length / 2.3))))
    side = stroke.width / 2 + 2
    colours = _across(picture, stroke.points, along, np.array((-side, -0.6, 0, 0.6, side)))
    gaps = np.abs(colours - stroke.colour).max(axis=2)
    # It shows where its middle is nearer to its own colour than one of its sides is.
    shows = gaps[:, 1:4].min(axis=1) <= gaps[:, ::4].max(axis=1) - FAINTEST
    if shows.mean() < SHOWN and np.count_nonzero(shows) < HIDDEN_END:
        return stroke if stroke.length < HIDDEN_END and gaps[:, 2].min() < FAINTEST < 255 - min(stroke.colour) else None
    start, end = along[shows][[0, -1]]
    start, end = start * (start > HIDDEN_END), end if end < stroke.length - HIDDEN_END else stroke.length
    if end - start == stroke.length or end <= start:
        return stroke
    corners = distances_along(stroke.points)
    return replace(stroke, points=points_at(stroke.points, [start, *corners[(corners > start) & (corners < end)], end]))


def is_ridge(stroke: Stroke, picture: Pixels) -> bool:
    """Whether it stands out on both sides, as a line does, and not on one, as the rim of a shadow does."""
    side = stroke.width / 2 + 2
    colours = _across(
        picture, stroke.points, np.linspace(0, stroke.length, 17)[1:-1], np.array((-side, side, -0.5, 0.5))
    )
    low, high = colours[:, :2].min(axis=1, keepdims=True), colours[:, :2].max(axis=1, keepdims=True)
    return bool(np.median(np.maximum(low - colours[:, 2:], colours[:, 2:] - high).max(axis=(1, 2))) >= 2 * FAINTEST)


def flare(edge: Edge, side: int, picture: Pixels) -> float:
    """Pixels by which its ink widens on both sides near its start or its end, as at a head."""
    route, width = edge.points[:: -1 if side else 1], edge.width
    along = np.arange(1 + width / 2, min(edge.geometry.length / 2 + 3, 12 + 6 * width))
    beside = np.arange(0.25, 4 + 1.5 * width, 0.5)
    if len(along) < 3:
        return 0.0
    offsets = np.append(beside, (12 + 3 * width, 16 + 4 * width))
    colours = _across(picture, route, along, np.concatenate((offsets, -offsets)))
    gaps = np.abs(colours - edge.stroke).max(axis=2).reshape(len(along), 2, -1)
    cover = np.clip(1.15 - 1.3 * gaps / max(1, np.quantile(gaps[..., :-2], 0.9)), 0, 1)
    # The outline of a box goes on further than any head, or if it is round, crosses the line for a pixel or two.
    is_outline = cover.min(axis=(1, 2)) > 0.5
    return max(0.0, float(np.sort(cover[..., :-2].sum(axis=2).min(axis=1) * ~is_outline)[-3]) - width)


def bare_flare(edge: Edge, picture: Pixels) -> float:
    """The most that it flares at an end where no head was read."""
    return max((flare(edge, side, picture) for side in range(2 - edge.heads)), default=0)


def is_broken(line: Edge | Node, picture: Pixels, frame: Transform = Identity) -> bool | None:
    """Whether the ink along its route or outline, as the frame lays that on the picture, is in dashes.

    None if that is not plain.
    """
    is_inked = inked_along(line, picture, frame) if isinstance(line, Edge) else _inked_around(line, picture, frame)
    if len(is_inked) < SHORTEST_DASHED:
        return None
    gaps = np.flatnonzero(is_inked[:-1] & ~is_inked[1:])
    if isinstance(line, Edge):
        return None if len(gaps) == 1 or is_inked.mean() < 0.4 else bool(len(gaps))
    # Whatever lies on a side of a box makes gaps there, but not all around it.
    is_all_around = len(np.unique(6 * gaps // len(is_inked))) == 6 and len(gaps) >= FEWEST_GAPS
    return True if is_all_around and 0.25 < is_inked.mean() < 0.9 else False if is_inked.mean() > 0.95 else None


def _inked_around(node: Node, picture: Pixels, frame: Transform) -> Mask:
    strength = _ridge(node, picture, frame)[1].max(axis=1, initial=0)
    usual = np.quantile(strength, 0.8) if 2 * len(strength) > node.geometry.length else 0
    return np.asarray(strength > 0.4 * usual) if usual > 6 * FAINTEST else np.zeros(0, bool)


def colour_of_dashes(node: Node, picture: Pixels) -> Colour:
    colours, strength = _ridge(node, picture, Identity)
    peaks = colours[np.arange(len(colours)), strength.argmax(axis=1)]
    return as_colour(peaks[np.argsort(strength.max(axis=1), kind="stable")[int(0.85 * len(peaks))]])


def _ridge(node: Node, picture: Pixels, frame: Transform) -> tuple[NDArray[np.int16], NDArray[np.float64]]:
    """The colours across its outline, and how far each stands out, wherever both sides have their usual ground."""
    ring, side = transformed(shapely.get_coordinates(node.geometry), frame), node.width / 2 + 4
    offsets = np.array((-side, side, *np.arange(2 - side, side - 1.9)))
    colours = _across(picture, ring, np.arange(distances_along(ring)[-1]), offsets)
    grounds = np.median(colours[:, :2], axis=0)
    across = colours[np.abs(colours[:, :2] - grounds).max(axis=(1, 2)) < 4 * FAINTEST, 2:]
    return across, np.maximum(grounds.min(axis=0) - across, across - grounds.max(axis=0)).max(axis=2)


def share_missing(edge: Edge, picture: Pixels, other: Pixels, frame: Transform) -> float:
    """How much of the ink along its route is not where the frame lays that on the other picture."""
    own, theirs = inked_along(edge, picture), inked_along(edge, other, frame)
    if not (len(own) and len(theirs)):
        return 0.0
    own = own[np.linspace(0, len(own) - 1, len(theirs)).round().astype(int)]
    return float((own & ~theirs).sum() / max(1, own.sum()))


def inked_along(edge: Edge, picture: Pixels, frame: Transform = Identity) -> Mask:
    """For each pixel of its route, less its heads."""
    margin, side, route = 3 + 2 * edge.spread, edge.width / 2 + 5, transformed(edge.points, frame)
    along = np.arange(margin, distances_along(route)[-1] - margin)
    if not len(along):
        return np.zeros(0, bool)
    colours = _across(picture, route, along, np.array((-side, -2, -1, 0, 1, 2)))
    strength = np.abs(colours[:, 1:] - colours[:, :1]).max(axis=(1, 2))
    return np.asarray(strength > 0.5 * np.quantile(strength, 0.8))


def is_doubled(thing: Thing, picture: Pixels) -> bool:
    """Whether it is drawn with two lines close together, as an accepting state is."""
    if not isinstance(thing, Node | Edge) or thing.traced or thing.dashed or getattr(thing, "block", False):
        return False
    line = shapely.get_coordinates(thing.geometry)
    along = (np.arange(15) + 0.37) * distances_along(line)[-1] / 15
    darkness = 255 - np.median(_across(picture, line, along, np.arange(-7.0, 8)).max(axis=2), axis=0)
    return bool(min(darkness[:7].max(), darkness[8:].max()) > darkness[7] + 20 * FAINTEST + max(darkness[[0, -1]]))


def shade_of(node: Node, picture: Pixels) -> float:
    """Out of 255, how much darker the ground is just below it and to its right than just above it and to its left."""
    box, steps = node.box.grown(node.width / 2 + 2.5 + node.traced), np.linspace(0.3, 0.7, 9)
    xs, ys = box.x0 + steps * box.width, box.y0 + steps * box.height
    sides = ([(x, y) for x in xs] for y in (box.y0, box.y1)), ([(x, y) for y in ys] for x in (box.x0, box.x1))
    lights = (np.median(colours_at(picture, np.array(list(pair))).mean(axis=2), axis=1) for pair in sides)
    return min(float(first - second) for first, second in lights)


def has_ink_between_words(line: Line, picture: Pixels) -> bool:
    """Ink in its own colour, that is, which no line that crosses it accounts for."""
    box, size = line.box, line.size
    for left, right in pairwise(line.spans if line.live and not line.angle else ()):
        start, end = (box.x0 + share * box.width for share in (left.end, right.start))
        pixels = picture[Box(start + 1.5, box.y0 - 0.1 * size, end - 1.5, box.y1 + 0.3 * size).pixels()]
        ink = contrast(pixels, line.colour) < contrast(pixels, line.background)
        if ink.sum() > 0.02 * size**2 and not (ink[0].any() and ink[-1].any()) and not ink.all(axis=1).any():
            return True
    return False


def ink_across(picture: Pixels, line: Points, reach: float, scale: float = 1.0) -> NDArray[np.float64]:
    """By place and channel, how much darker than white a band along the line is, in levels times pixels of its width.

    It does not depend on just where in the band a stroke lies. `scale` is the size at which the picture has the line.
    """
    along = (np.arange(61) + 0.37) * distances_along(line)[-1] / 61
    colours = _across(picture, line, along, scale * np.arange(-reach, reach, 0.25))
    return np.asarray((255 - colours).sum(axis=1) / 4)


def amount_across(edge: Edge, picture: Pixels) -> float:
    """Its ink against the ground on both sides, in levels times pixels, at a usual place along it."""
    length, reach = edge.geometry.length, edge.width / 2 + 4
    colours = _across(picture, edge.points, np.linspace(0.2, 0.8, 31) * length, np.arange(-reach, reach, 0.5))
    grounds = colours[:, [0, -1]]
    excess = np.maximum(grounds.min(axis=1, keepdims=True) - colours, colours - grounds.max(axis=1, keepdims=True))
    return float(np.median(excess.max(axis=2).clip(0).sum(axis=1))) / 2


def seen_width(edge: Edge, picture: Pixels) -> float | None:
    """How wide its ink is, however many elements draw it. None if it is too faint or too short to measure."""
    length, reach = edge.geometry.length, edge.width / 2 + 4
    along = np.linspace(0.25 * length, 0.75 * length, 41)
    gaps = np.abs(_across(picture, edge.points, along, np.arange(-reach, reach, 0.25)) - edge.stroke).max(axis=2)
    grounds = gaps[:, [0, -1]].min(axis=1, keepdims=True)
    if edge.block or length < 4 * reach or np.median(grounds) < 8 * FAINTEST:
        return None
    widths = np.clip(1 - gaps / np.maximum(grounds, 1), 0, 1).sum(axis=1) / 4
    return float(np.quantile(widths, 0.8 if edge.dashed else 0.4))


class Surroundings:
    """The colours across an outline, at places all around it."""

    def __init__(self, picture: Pixels, area: shapely.Polygon, width: float = 0.0) -> None:
        """`width` is that of a line that is known to be drawn on the outline."""
        ring = shapely.get_coordinates(area.exterior)
        # Even steps might all fall between the dashes of an outline.
        along = (np.arange(37) + np.arange(1, 38) * 0.618 % 1) * area.exterior.length / 37
        offsets = OFFSETS + np.sign(OFFSETS) * (np.abs(OFFSETS) > 1) * width / 2
        self._colours = _across(picture, ring if area.exterior.is_ccw else ring[::-1], along, offsets)

    def _median(self, index: int) -> Colour:
        return as_colour(np.sort(self._colours[:, index], axis=0)[len(self._colours) // 2])

    def inside(self, depth: float) -> Colour:
        """A gradient has its two ends along two sides, and is known by its mean."""
        index = max(0, _BORDER - 1 - round(depth))
        ring, usual = self._colours[:, index], self._median(index)
        is_graded = (np.abs(ring - usual).max(axis=1) < FAINTEST).mean() < 0.6
        are_steps = np.abs(np.diff(ring, axis=0)).max(axis=1) > 0.55 * np.ptp(ring, axis=0).max()
        if is_graded and not are_steps.any():
            return as_colour(ring.mean(axis=0))
        return as_colour(ring[np.abs(ring - usual).sum(axis=1).argmin()])

    @property
    def is_even(self) -> bool:
        """Whether the inside is paint, and not a picture."""
        return bool(np.median(np.abs(np.diff(self._colours[:, 2], axis=0)).max(axis=1)) < FAINTEST)

    def share_with(self, colour: Colour) -> float:
        """The share of the outline just inside which that colour shows."""
        return float((np.abs(self._colours[:, :_BORDER] - colour).max(axis=2).min(axis=1) < FAINTEST).mean())

    def ground(self, beyond: float = 0.0) -> Colour:
        return self._median(min(len(OFFSETS) - 1, _BORDER + 3 + round(beyond)))

    @property
    def shown(self) -> float:
        """The share of the outline at which the colour changes."""
        near = self._colours[:, _BORDER - 3 : _BORDER + 3]
        return float((np.ptp(near, axis=1).max(axis=1) >= FAINTEST).mean())

    def shows(self, stroke: Colour) -> bool:
        """Whether a line of that colour can be seen on the outline."""
        gaps = np.abs(self._colours[:, _BORDER - 3 : _BORDER + 3] - stroke).max(axis=2)
        return bool((gaps[:, 2:4].min(axis=1) <= gaps[:, ::5].min(axis=1) - FAINTEST).mean() >= SHOWN)

    def outline(self, fill: Colour) -> tuple[Colour | None, float]:
        """The colour and width of the line just outside an area of that fill, if there is one."""
        profile = np.median(self._colours[:, _BORDER - 1 :], axis=0)
        # Where the line ends, the colours settle.
        settled = np.flatnonzero(np.abs(np.diff(profile, axis=0)).max(axis=1) < FAINTEST)
        outside = (
            min(profile[-1], profile[-3], key=lambda colour: np.abs(colour - fill).max())
            if len(settled)
            else profile[-1]
        )
        low, high = np.minimum(fill, outside), np.maximum(fill, outside)
        excess = np.maximum(low - profile, profile - high).max(axis=1)
        peak = int(excess[:4].argmax())
        if excess[peak] < 3 * FAINTEST:
            return None, 0.0
        end = peak + int(np.append(excess[peak:] < 0.15 * excess[peak], True).argmax())
        return as_colour(profile[peak]), float(np.minimum(1, excess[:end].clip(0) / excess[peak]).sum())
