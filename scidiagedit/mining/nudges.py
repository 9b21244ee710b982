"""Whether two vector figures have the same marks, of which some have slipped too little for a reader to notice. A new
release of a plotting program does that to a legend. The vectors tell it for a small part of the cost of a scene diff.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import dropwhile, zip_longest

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import strongest_channel
from scidiagedit.mining.artwork import PageArt

# Shares of the figure's long side: what rounding does to a point, and the furthest that a mark may slip.
STILL, NUDGE = 0.0002, 0.015
# A frame may also stretch by this share of its own size. One outlined letter differs from another by far more.
STRETCH = 0.05
# How far a point may go, in shares of the width and the height, when the type grows by a size or two.
REFITTED = 0.06
# The corners and handles of a frame with round corners. What has more is data or a picture, and may not stretch.
FRAME_POINTS = 30
# Pixels around a mark that its outline and anti-aliasing reach, and shades that cannot be told apart.
HALO, SAME_SHADE = 6, 8
_STYLE = ("type", "color", "fill", "width", "dashes", "stroke_opacity", "fill_opacity")


@dataclass(frozen=True)
class Mark:
    style: tuple[object, ...]
    """All about it but its place."""
    points: NDArray[np.float64]
    """In shares of the figure's long side."""


def is_only_nudged(old: PageArt, new: PageArt, pictures: tuple[Image.Image, Image.Image]) -> bool:
    if pictures[0].size != pictures[1].size:
        return False
    moved = []
    for before, after in zip_longest(_marks(old), _marks(new)):
        if not before or not after or before.style != after.style or before.points.shape != after.points.shape:
            return False
        steps = after.points - before.points
        stretch = STRETCH * np.ptp(before.points, axis=0).max() if len(steps) <= FRAME_POINTS else 0
        if np.abs(steps).max() > NUDGE or np.ptp(steps, axis=0).max() > max(STILL, stretch):
            return False
        if np.abs(steps).max() > STILL:
            moved.append(Box.around(np.vstack((before.points, after.points)).tolist()))
    if any(box.overlap(other) for art in (old, new) for other in _rasters(art) for box in moved):
        return False
    # Rasters, gradients and clips are not among the marks, so the rest has to look the same.
    differs = strongest_channel(np.abs(np.asarray(pictures[0], np.int16) - np.asarray(pictures[1]))) > SAME_SHADE
    side = max(pictures[0].size)
    for box in moved:
        differs[box.scaled(side, side).grown(HALO).pixels()] = False
    return bool(moved) and not differs.any()


def is_same_drawing(old: PageArt, new: PageArt) -> bool:
    """Whether the same paths stand in about the same places, as when TikZ fits its boxes to another type."""
    for before, after in zip_longest(_paths(old), _paths(new)):
        if not before or not after or before.style != after.style or before.points.shape != after.points.shape:
            return False
        shares = [
            mark.points * art.extent / (art.region.width, art.region.height)
            for mark, art in ((before, old), (after, new))
        ]
        if np.abs(shares[0] - shares[1]).max() > (REFITTED if len(shares[0]) <= FRAME_POINTS else NUDGE / 3):
            return False
    return True


def _marks(art: PageArt) -> Iterator[Mark]:
    """Its letters, then its paths, as they are painted."""
    for span in art.page.get_texttrace():
        style = span["font"].rpartition("+")[2], round(span["size"], 2), span["color"], span["dir"]
        for letter, _, _, box in span["chars"]:
            if _is_inside(points := _scaled(art, box), art):
                yield Mark((letter, *style), points)
    yield from _paths(art)


def _paths(art: PageArt) -> Iterator[Mark]:
    for path in dropwhile(_is_background, art.page.get_cdrawings()):
        if _is_inside(_scaled(art, path["rect"]), art):
            parts = [np.ravel(part) for item in path["items"] for part in item[1:] if isinstance(part, tuple)]
            points, kinds = _scaled(art, np.hstack(parts or path["rect"])), {item[0] for item in path["items"]}
            if kinds == {"l"} and len(points) <= FRAME_POINTS:  # a straight line may have a point half-way, or none
                points = shapely.get_coordinates(shapely.LineString(points).simplify(STILL, preserve_topology=False))
            yield Mark((*map(path.get, _STYLE), kinds), points)


def _is_inside(corners: NDArray[np.float64], art: PageArt) -> bool:
    return bool(
        (corners.max(axis=0) >= 0).all()
        and (corners.min(axis=0) * art.extent <= (art.region.width, art.region.height)).all()
    )


def _is_background(path: Mapping[str, object]) -> bool:
    return path["type"] == "f" and path["fill"] == (1, 1, 1)


def _rasters(art: PageArt) -> list[Box]:
    boxes = (box for kind, box in art.page.get_bboxlog() if kind in ("fill-image", "fill-imgmask", "fill-shade"))
    return [Box.around(_scaled(art, box).tolist()) for box in boxes]


def _scaled(art: PageArt, coordinates: ArrayLike) -> NDArray[np.float64]:
    """MuPDF reports places on the page as it is before it is turned."""
    shown = np.reshape(coordinates, (-1, 2))
    if art.page.rotation:
        turn = art.page.rotation_matrix
        shown = shown @ [[turn.a, turn.b], [turn.c, turn.d]] + (turn.e, turn.f)
    return np.asarray((shown - art.region[:2]) / art.extent, np.float64)
