"""Fitting a line to its letters. The detector's edges move with whatever is near, and the ink does not."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import strongest_channel
from scidiagedit.geometry.masks import Blot, blots_in, extent_of, spread
from scidiagedit.ocr.networks import Pixels
from scidiagedit.ocr.regions import Region, reach_of

# Fainter differences from the ground are compression noise.
MIN_CONTRAST = 30
# The share of the letters' contrast at which their edge lies.
EDGE = 0.45
# How much is cut out around a core, in reaches: enough that whatever leaves the cut is no letter of this line.
SURROUND = 1.3


@dataclass(frozen=True)
class Ink:
    """The letters of one line."""

    region: Region
    pixels: Pixels
    """Upright."""
    ground: tuple[float, ...] | None
    """The plain colour around `pixels`, which are cut to the letters. None if they come with their own margin."""


def ink_of(picture: Pixels, core: Region) -> Ink:
    margin = SURROUND * reach_of(core)
    around = _on_whole_pixels(core.grown(margin, margin))
    pixels = around.cut(picture)
    ground = commonest_colour(_inner(pixels, 0.6 * margin))
    contrast = strongest_channel(np.abs(pixels.astype(np.int16) - ground))
    level = max(MIN_CONTRAST, EDGE * float(np.percentile(_inner(contrast, margin), 97)))
    labels, blots = blots_in(contrast > level)
    letters = np.isin(labels, _letters(labels, blots, margin))
    others = (labels > 0) & ~letters
    if np.count_nonzero(_inner(others, margin)) > 2 or not letters.any():
        # Some letters touch a frame or an arrow, or lie on a photograph.
        _inner(letters, 0.65 * margin)[...] |= _inner(others, 0.65 * margin)
        region = around.part(extent_of(letters)) if letters.any() else core
        side = min(region.width, region.height)
        return Ink(region, region.grown(0.25 * side, 0.2 * side).cut(picture), None)
    pixels[(spread(others, 1) & ~letters) | (~spread(letters, 2) & (contrast < MIN_CONTRAST))] = ground
    box = extent_of(letters)
    return Ink(around.part(box), pixels[box.grown(1).pixels()], tuple(map(float, ground)))


def commonest_colour(pixels: Pixels) -> Pixels:
    colours = pixels.reshape(-1, 3)
    bins = (colours // 32).astype(np.int32) @ np.array([64, 8, 1])
    return np.asarray(np.median(colours[bins == np.bincount(bins).argmax()], axis=0), np.int16)


def _letters(labels: Pixels, found: list[Blot], margin: float) -> list[int]:
    """The blots that stay inside the cut, and either touch the core or are dots, accents and brackets beside it."""
    inside = Box(1, 1, labels.shape[1] - 1, labels.shape[0] - 1)
    blots = {label: box for label, box, _ in found if inside.contains(box)}
    core = blots.keys() & set(np.unique(_inner(labels, margin)).tolist())
    if not core:
        return []
    line = Box.union(blots[label] for label in core)
    size = min(line.width, line.height)
    along, across = (1.2 * size, 0.5 * size) if line.width > line.height else (0.5 * size, 1.2 * size)
    near = Box(line.x0 - along, line.y0 - across, line.x1 + along, line.y1 + across)
    return [
        label
        for label, box in blots.items()
        if label in core or (near.contains(box) and line.gap(box) < 0.35 * size and not box.contains(line))
    ]


def _inner(pixels: NDArray[Any], margin: float) -> NDArray[Any]:
    rows, columns = (min(round(margin), (side - 1) // 2) for side in pixels.shape[:2])
    return pixels[rows : pixels.shape[0] - rows, columns : pixels.shape[1] - columns]


def _on_whole_pixels(region: Region) -> Region:
    if region.angle:
        return replace(region, width=max(1, round(region.width)), height=max(1, round(region.height)))
    x0, y0, x1, y1 = map(round, region.grown(0.5, 0.5).box)
    return Region((x0 + x1) / 2, (y0 + y1) / 2, max(1, x1 - x0), max(1, y1 - y0))
