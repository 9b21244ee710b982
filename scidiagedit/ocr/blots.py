"""A quick look for ink that may be letters. The networks are slow, and are spared a picture that has none."""

from collections.abc import Sequence
from itertools import compress

import cv2
import numpy as np

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import strongest_channel
from scidiagedit.geometry.masks import blots_in
from scidiagedit.ocr.networks import Pixels

# Out of 255: the edge of the faintest letter.
EDGE = 24
# Pixels, with the edges on both sides. A thinner blot is a dash or a line.
THINNEST = 6
# A blot whose edges fill less of its box than this is an outline or a bent line.
DENSE = 0.25
# Among more blots than this, some are bound to be stacked.
MANY = 300


def letter_like(picture: Pixels) -> list[Box]:
    """Each blot that may be a letter, or several that have run together."""
    edges = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    _, blots = blots_in(strongest_channel(edges) > EDGE)
    return [box for _, box, area in blots if min(box.width, box.height) >= THINNEST and area > DENSE * box.area]


def stacked(blots: Sequence[Box], read: Sequence[Box]) -> list[Box]:
    """Those that were not read yet, and may be in a line that runs up or down."""
    rest = [box for box in blots if not any(line.holds(box.centre) for line in read)]
    if len(rest) > MANY:
        return rest
    x0, y0, x1, y1 = np.array(rest).reshape(-1, 4).T
    gaps = y0[:, None] - y1
    is_under = (np.minimum.outer(x1, x1) > np.maximum.outer(x0, x0)) & (gaps > -2) & (gaps < (x1 - x0) / 2)
    return list(compress(rest, (y1 - y0 > 1.3 * (x1 - x0)) | is_under.any(axis=0) | is_under.any(axis=1)))
