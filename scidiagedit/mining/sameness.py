"""Whether two pictures are the same but for size, margins and sharpness. It takes a small part of the time of a scene
diff and settles most pairs. Any doubt is left to the diff.
"""

from itertools import pairwise

import cv2
import numpy as np
from cv2.typing import MatLike

from scidiagedit.geometry.fidelity import excess
from scidiagedit.geometry.masks import extent_of
from scidiagedit.mining.appearance import Pixels

# Lengths are pixels at the size `appearance.CLOSE`. Ink this dark marks its extent, however faint its anti-aliasing.
FIRM_INK = 24
# Proportions that differ by more than this belong to another picture.
MAX_STRETCH = 0.04
# Blurs, each with the most that a shade may then differ. Rescaling and rasterising stay well below these, and one
# changed digit goes well above.
BLURS = ((1, 60), (2, 40))
# What can be seen as another hue, even in a line, and as another tint in a fill.
HUE, TINT = 6, 7
# Rasterising often passes greys through a colour profile.
TINT_IF_RASTERISED = 20
# White this wide may part two panels. Setting them anew moves it by less than this share of the figure.
GUTTER, MAX_DRIFT = 10, 0.04
# Cuts within cuts: rows, their panels, and a panel's subcaption.
MAX_CUTS = 3
# A plotted line is about half as wide as this.
JITTER = 4
WHITE = (255, 255, 255)


def enlargement(old: Pixels, new: Pixels, *, rasterised: bool = False) -> float | None:
    """How much larger `new` is, or None if they may differ in more than that."""
    if np.array_equal(old, new):
        return 1.0
    before, after = (cv2.copyMakeBorder(each, 8, 8, 8, 8, cv2.BORDER_CONSTANT, value=WHITE) for each in (old, new))
    onto = _registration(_darkness(before), _darkness(after))
    if onto is None:
        return None
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(after, onto, before.shape[1::-1], flags=flags, borderValue=WHITE)
    for blur, tolerance in BLURS:
        first, second = (cv2.GaussianBlur(each, (0, 0), blur) for each in (before, moved))
        if _excess(first, second) > tolerance:
            return None
    hues = (cv2.cvtColor(each, cv2.COLOR_RGB2YCrCb)[..., 1:] for each in (first, second))
    if _gap(first, second, 7) > (TINT_IF_RASTERISED if rasterised else TINT) or _gap(next(hues), next(hues), 3) > HUE:
        return None
    return float(onto[0, 0] + onto[1, 1]) / 2


def only_jitters(old: Pixels, new: Pixels) -> bool:
    """Whether every shade of each lies within a line's width or two of the same place in the other."""
    scaled = cv2.resize(new, old.shape[1::-1], interpolation=cv2.INTER_AREA)
    blur, tolerance = BLURS[0]
    first, second = (cv2.GaussianBlur(each, (0, 0), blur) for each in (old, scaled))
    return _excess(first, second, JITTER) <= tolerance


def same_panels(old: Pixels, new: Pixels, cuts: int = MAX_CUTS) -> bool:
    """Whether they are the same panels in the same order, as when TeX sets a figure in another width."""
    old, new = _cropped(old), _cropped(new)
    for axis in (0, 1) if cuts else ():
        gutters, others = _gutters(old, axis), _gutters(new, axis)
        shared = [
            (place, nearest)
            for place in gutters
            for nearest in sorted(others, key=lambda other: abs(other - place))[:1]
            if abs(nearest - place) < MAX_DRIFT and place == min(gutters, key=lambda own: abs(own - nearest))
        ]
        if shared:
            before, after = (
                np.split(each, [round(pair[side] * each.shape[axis]) for pair in shared], axis)
                for side, each in enumerate((old, new))
            )
            return all(
                enlargement(*parts) or same_panels(*parts, cuts - 1) for parts in zip(before, after, strict=True)
            )
    return False


def _darkness(pixels: MatLike) -> MatLike:
    return cv2.bitwise_not(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def _cropped(pixels: Pixels) -> Pixels:
    ink = extent_of(_darkness(pixels))
    return pixels[ink.pixels()] if ink.width else pixels


def _gutters(pixels: Pixels, axis: int) -> list[float]:
    """The middles of the wider white bands that cut `axis`, as shares of its length."""
    inked = np.flatnonzero(_darkness(pixels).max(axis=1 - axis) > FIRM_INK).tolist()
    least = max(GUTTER, np.diff(inked).max(initial=0) / 3)
    return [(start + end) / 2 / pixels.shape[axis] for start, end in pairwise(inked) if end - start > least]


def _registration(old: MatLike, new: MatLike) -> MatLike | None:
    """The map from the old ink to the new, to a fraction of a pixel."""
    before, after = extent_of(old > FIRM_INK), extent_of(new > FIRM_INK)
    if not before.width or not after.width:
        return None
    across, down = after.width / before.width, after.height / before.height
    if abs(across / down - 1) > MAX_STRETCH + 2 / min(before.width, before.height):
        return None
    # Refined at half the size, which is four times as quick.
    halves = np.array([1, 1, 2], np.float32)
    dx, dy = after.x0 - across * before.x0, after.y0 - down * before.y0
    guess = np.array([[across, 0, dx], [0, down, dy]], np.float32) / halves
    small, new_small = (cv2.pyrDown(ink).astype(np.float32) for ink in (old, new))
    steps = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-4)
    try:
        return np.asarray(cv2.findTransformECC(small, new_small, guess, cv2.MOTION_AFFINE, steps)[1] * halves)
    except cv2.error:  # raised when they have too little in common
        return None


def _excess(one: MatLike, other: MatLike, reach: int = 1) -> int:
    return int(max(excess(one, other, reach).max(), excess(other, one, reach).max()))


def _gap(old: MatLike, new: MatLike, width: int) -> int:
    """The most by which all the shades in some square of one lie apart from all those in the other's."""
    square = np.ones((width, width), np.uint8)
    return max(
        int(cv2.subtract(cv2.erode(a, square), cv2.dilate(b, square)).max()) for a, b in ((old, new), (new, old))
    )
