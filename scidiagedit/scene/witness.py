"""Whether an object's ink is in another picture. Two readings of the same ink may differ, and that is no edit."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from fontTools.misc.transform import Transform

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import changed_pixels
from scidiagedit.geometry.masks import Mask
from scidiagedit.geometry.paths import transformed, transformed_box
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.alignment import onto
from scidiagedit.scene.ink import Pixels, colours_at, steepness
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.pictures import footprint
from scidiagedit.scene.sampling import ink_across
from scidiagedit.scene.scene import Scene

# Pixels by which a frame may be off.
SLACK = 4
# The most changed pixels in any window of that side: less than a letter's stem, and less than a small arrowhead.
WINDOW, MOST_IN_LABEL, MOST = 14, 4, 9
# And the share of a small thing that may differ.
FEW = 0.2
# Out of 255, the most by which a pixel differs from a fill that it shows.
SAME_FILL = 12
# Pixels on the long side at which pictures of different sizes are compared, and the share of ink that must agree there.
REDUCED, LEAST_KEPT = 56, 0.95


def shows(thing: Thing, scene: Scene, other: Scene, frames: Iterable[Transform]) -> bool:
    """Whether `other` has the ink that `scene` has at `thing`, and no more, under one of the frames."""
    most = MOST_IN_LABEL if isinstance(thing, Label) else MOST
    return any(x.worst <= most * scene.grain and x.share < FEW for x in _changes(thing, scene, other, frames))


def shows_in_parts(
    thing: Thing,
    scene: Scene,
    other: Scene,
    frames: Iterable[Transform],
    explained: tuple[Sequence[Thing], Sequence[Thing]],
) -> bool:
    """Whether each part of its ink is in `other` under some frame, or is that of a thing known to differ.

    Ink that was not understood may be several things, which need not move as one. `explained` has each scene's.
    """
    unseen: Bits | None = None
    theirs = np.ones(other.picture.shape[:2], np.uint8)
    footprint(explained[1], theirs, 3, value=0)
    for change in _changes(thing, scene, other, frames):
        free = _seen_through(theirs, change.frame, change.corner, change.wrong.shape)[SLACK:-SLACK, SLACK:-SLACK].copy()
        footprint(explained[0], free, 3, change.corner, 0)
        own = np.zeros_like(free)
        footprint([thing], own, 1, change.corner)
        if 2 * np.count_nonzero(own & free) < np.count_nonzero(own):
            continue  # what is mostly written over may be gone
        wrong = change.wrong.astype(np.uint8) & free
        spots = cv2.boxFilter(wrong, -1, (WINDOW, WINDOW), normalize=False) > MOST * scene.grain
        around = np.asarray(cv2.dilate(spots.astype(np.uint8), np.ones((2 * WINDOW,) * 2, np.uint8)), np.uint8)
        unseen = around if unseen is None else unseen & around
        if not unseen.any():
            return True
    return False


def share_changed(thing: Thing, scene: Scene, other: Scene, frames: Iterable[Transform]) -> float:
    """How much of its ink is otherwise in `other`, under the frame that suits it best."""
    least = 1.0
    for change in _changes(thing, scene, other, frames):
        if (least := min(least, change.share)) < 0.02:
            break
    return least


@dataclass(frozen=True)
class _Change:
    """How a thing's pixels differ from those that a frame lays on them."""

    frame: Transform
    corner: tuple[int, int]
    wrong: Mask
    share: float
    """Their number against that of the thing's own."""

    @property
    def worst(self) -> int:
        """The most of them in any window."""
        return int(cv2.boxFilter(self.wrong.astype(np.uint8), -1, (WINDOW, WINDOW), normalize=False).max())


def _changes(thing: Thing, scene: Scene, other: Scene, frames: Iterable[Transform]) -> Iterator[_Change]:
    rows, columns = thing.box.grown(SLACK + 4 + getattr(thing, "spread", 0)).pixels()
    own = scene.picture[rows, columns]
    corner, is_text = (columns.start, rows.start), isinstance(thing, Label)
    mask = np.zeros(own.shape[:2], np.uint8)
    if own.size:
        footprint([thing], mask, 1 if isinstance(thing, Label | Picture) else 3, corner)
        # The outermost pixels of a canvas may be only partly covered.
        inner = np.zeros_like(mask)
        inner[scene.canvas.grown(-1).shifted(-corner[0], -corner[1]).pixels()] = 1
        mask &= inner
    inked, tried = steepness(own) > 20 if own.size else mask > 0, list[tuple[float, float]]()
    for frame in frames if mask.any() else ():
        # The search for the best offset makes frames that are nearly the same give the same answer.
        place = frame.transformPoint(thing.box[:2])
        if any(math.dist(place, other_place) < SLACK / 2 for other_place in tried):
            continue
        tried.append(place)
        seen = _seen_through(other.picture, frame, corner, own.shape)
        dx, dy = _best_offset(own, seen, mask)
        counted = (
            mask
            if is_text
            else _without_words(mask, scene, other, frame.translate(dx - SLACK, dy - SLACK), corner, thing)
        )
        # The sharper picture is blurred to match the other.
        ours, theirs = scene.grain**2, (other.grain / frame.xx) ** 2
        blurs = math.sqrt(max(0, theirs - ours)) / 2, math.sqrt(max(0, ours - theirs)) / 2
        wrong = changed_pixels(
            own, seen[dy : dy + own.shape[0], dx : dx + own.shape[1]], 1 if is_text else 2, blurs
        ) & (counted > 0)
        share = np.count_nonzero(wrong) / (np.count_nonzero((inked & (counted > 0)) | wrong) + 4)
        yield _Change(frame.translate(dx - SLACK, dy - SLACK), corner, wrong, float(share))


def sought(thing: Thing, scene: Scene, other: Scene, frame: Transform, reach: int) -> Transform:
    """The frame, shifted by up to `reach` pixels to where `other` has the ink that is most like the thing's."""
    rows, columns = thing.box.grown(3).pixels()
    own = scene.picture[rows, columns]
    if not own.size:
        return frame
    shape = own.shape[0] + 2 * (reach - SLACK), own.shape[1] + 2 * (reach - SLACK)
    seen = _seen_through(other.picture, frame, (columns.start - reach + SLACK, rows.start - reach + SLACK), shape)
    blurred = [cv2.GaussianBlur(steepness(pixels), (0, 0), 1.5) for pixels in (seen, own)]
    _, _, (dx, dy), _ = cv2.minMaxLoc(cv2.matchTemplate(blurred[0], blurred[1], cv2.TM_SQDIFF))
    return frame.translate(dx - reach, dy - reach)


def keeps_its_fill(node: Node, scene: Scene, twin: Node, other: Scene) -> bool:
    """Whether the places in it that show either fill have one colour in both pictures, as where shapes overlap."""
    if sum(x.geometry.area for x in scene.children(node) if isinstance(x, Node)) > 0.97 * node.geometry.area:
        return True  # a table is all cells
    steps = np.linspace(node.box[:2], node.box[2:], 60)[1:-1]
    grid = np.stack(np.meshgrid(*steps.T), axis=2).reshape(-1, 2)
    covered = shapely.union_all([x.geometry for x in scene.children(node) if isinstance(x, Node) and x.filled])
    places = grid[shapely.contains_xy(node.geometry.buffer(-1 - node.width / 2).difference(covered), grid)]
    theirs = transformed(places, onto(node.box, twin.box))
    was, now = colours_at(scene.picture, places), colours_at(other.picture, theirs)
    least = min(SAME_FILL, np.abs(np.subtract(node.fill, twin.fill)).max() / 3)
    was_fill, is_fill = (np.abs(seen - x.fill).max(axis=1) < least for seen, x in ((was, node), (now, twin)))
    # Of a card in a stack, only a strip shows.
    around = (colours_at(other.picture, theirs + step) for step in ((2, 2), (-2, -2)))
    refilled = np.logical_and.reduce([was_fill, *(np.abs(seen - twin.fill).max(axis=1) < least for seen in around)])
    if refilled.sum() * node.box.area / len(grid) > scene.em**2:
        return False
    shown = was_fill | is_fill
    return bool(shown.any() and (np.abs(was - now).max(axis=1) < least)[shown].mean() > 0.7)


def keeps_its_pen(thing: Node | Edge, scene: Scene, twin: Node | Edge, other: Scene, frame: Transform) -> bool:
    """Whether both pictures have as much ink along it, whichever of two lines on each other was read."""
    line = shapely.get_coordinates(thing.geometry)
    reach = max(thing.width, twin.width / frame.xx) / 2 + 3
    was, now = (
        ink_across(scene.picture, line, reach),
        ink_across(other.picture, transformed(line, frame), reach, frame.xx),
    )
    ground = getattr(thing, "fill", (255, 255, 255))
    inks = [x.width / scale * np.subtract(x.stroke or ground, ground) for x, scale in ((thing, 1), (twin, frame.xx))]
    return bool(np.abs((was - now).mean(axis=0)).max() < np.abs(inks[0] - inks[1]).max() / 5)


def look_alike(one: Thing, scene: Scene, other: Thing, other_scene: Scene) -> bool:
    """Whether two pictures show the same, whatever their sizes."""
    stretch = onto(one.box, other.box)
    return 0.7 < stretch.xx / stretch.yy < 1.4 and share_kept(one, scene, other, other_scene) > LEAST_KEPT


def share_kept(one: Thing, scene: Scene, other: Thing, other_scene: Scene) -> float:
    """The share of their ink that two pictures have in common, when both are reduced to one small size."""
    scale = min(1, REDUCED / max(one.box.width, one.box.height), other.box.width / one.box.width)
    size = max(1, round(scale * one.box.width)), max(1, round(scale * one.box.height))
    crops = scene.picture[one.box.pixels()], other_scene.picture[other.box.pixels()]
    if not (crops[0].size and crops[1].size):
        return 0.0
    first, second = (np.asarray(cv2.resize(crop, size, interpolation=cv2.INTER_AREA), np.uint8) for crop in crops)
    wrong = changed_pixels(first, second, 1)
    inked = wrong | (steepness(first) > 20) | (steepness(second) > 20)
    return 1 - int(np.count_nonzero(wrong)) / max(1, int(np.count_nonzero(inked)))


def laid_on(picture: Pixels, frame: Transform, shape: tuple[int, ...]) -> Pixels:
    """The picture as it shows on a canvas of that shape, which the frame maps onto it."""
    sx, _, _, sy, dx, dy = frame.translate(0.5, 0.5)
    matrix, flags = np.array(((sx, 0, dx - 0.5), (0, sy, dy - 0.5))), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(picture, matrix, shape[1::-1], flags=flags, borderValue=(255, 255, 255)), np.uint8)


def _seen_through(picture: Pixels, frame: Transform, corner: tuple[int, int], shape: tuple[int, ...]) -> Pixels:
    """The part of `picture` that the frame lays on a window, with a margin of `SLACK`."""
    window = frame.translate(corner[0] - SLACK, corner[1] - SLACK)
    return laid_on(picture, window, (shape[0] + 2 * SLACK, shape[1] + 2 * SLACK))


def _best_offset(own: Pixels, seen: Pixels, mask: Bits) -> tuple[int, int]:
    inside = np.flatnonzero(mask > 0)
    ys, xs = np.divmod(inside[:: 1 + len(inside) // 700], mask.shape[1])
    down, across = np.divmod(np.arange((2 * SLACK + 1) ** 2), 2 * SLACK + 1)
    around = np.lib.stride_tricks.sliding_window_view(cv2.extractChannel(seen, 1), (2 * SLACK + 1,) * 2)[ys, xs]
    errors = np.abs(around.reshape(len(ys), -1) - own[ys, xs, 1, None].astype(np.int16)).sum(axis=0, dtype=np.int32)
    best = np.argmin(errors + 0.05 * len(ys) * np.hypot(down - SLACK, across - SLACK))
    return int(across[best]), int(down[best])


def _without_words(
    mask: Bits, scene: Scene, other: Scene, frame: Transform, corner: tuple[int, int], thing: Thing
) -> Bits:
    """Labels answer for themselves. But what one scene reads as a label, the other may have left as a picture."""
    theirs = [] if isinstance(thing, Picture) and not thing.pictorial else other.lines
    back, window = frame.inverse(), Box(0, 0, *mask.shape[::-1]).shifted(*corner)
    seen, rest = transformed_box(window.grown(1), frame), mask.copy()
    theirs = [line for line in theirs if not line.box.gap(seen)]
    for box in (*(line.box for line in scene.lines), *(transformed_box(line.box, back) for line in theirs)):
        if box.overlap(window):
            rest[box.grown(2).shifted(-corner[0], -corner[1]).pixels()] = 0
    if isinstance(thing, Picture) and thing.pictorial:
        crossing = np.zeros_like(mask)
        footprint(
            (x for x in scene.things if isinstance(x, Node | Edge) and x.box.overlap(window) and not x.traced),
            crossing,
            3,
            corner,
        )
        rest[crossing > 0] = 0
    return rest if 2 * np.count_nonzero(rest) > np.count_nonzero(mask) else mask
