"""The crop and scale that lay one scene on another."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
from fontTools.misc.transform import Identity, Transform
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import loose_key

Floats = NDArray[np.float64]

# Pixels by which a thing that stayed may miss its place.
MISS = 5.0
# The most objects of a scene, and the most labels, that the fit is tried on.
SAMPLE, SEEDS = 90, 12
# A figure is not drawn at less than this share of its earlier size, or at more than its inverse.
LEAST_SCALE = 0.15


def align(a: Scene, b: Scene) -> Transform:
    """The scale and shift under which the most objects of `a` fall on their like in `b`."""
    ours = sorted(a.things, key=lambda thing: (not isinstance(thing, Label), -thing.box.area))
    ours = ours[: SAMPLE // 2] + ours[SAMPLE // 2 :][:: 1 + len(ours) // SAMPLE * 2]
    theirs: dict[object, list[Thing]] = {}
    for thing in b.things:
        theirs.setdefault(_sort(thing), []).append(thing)
    pairs = [(number, x, y) for number, x in enumerate(ours) for y in theirs.get(_sort(x), ())]
    guesses = list(_guesses(a, b))
    if not pairs:
        return guesses[0]
    owner = np.array([number for number, _, _ in pairs])
    first, second = np.array([x.box for _, x, _ in pairs], float), np.array([y.box for _, _, y in pairs], float)
    is_label = np.array([isinstance(x, Label) for _, x, _ in pairs])
    for boxes in (first, second):  # another font changes a label's width
        boxes[is_label] = np.tile((boxes[is_label, :2] + boxes[is_label, 2:]) / 2, 2)

    def misses(frame: Transform) -> Floats:
        placed = first * ((frame.xx, frame.yy) * 2) + (frame.dx, frame.dy) * 2
        return np.asarray(np.abs(placed - second).max(axis=1))

    def support(frame: Transform) -> float:
        best = np.zeros(len(ours))
        np.maximum.at(best, owner, 1 / (1 + (misses(frame) / MISS) ** 2))
        return float(best.sum())

    frame = max(guesses, key=support)
    for slack in (2 * MISS, MISS / 2):
        near = misses(frame) < slack
        frame = max(frame, _fitted(first[near].reshape(-1, 2), second[near].reshape(-1, 2), frame), key=support)
    return frame


def onto(box: Box, target: Box) -> Transform:
    """What stretches one box over another."""
    sx, sy = max(target.width, 1) / max(box.width, 1), max(target.height, 1) / max(box.height, 1)
    return Identity.translate(*target.centre).scale(sx, sy).translate(-box.centre[0], -box.centre[1])


def _sort(thing: Thing) -> object:
    if isinstance(thing, Label):
        return loose_key(thing.text)
    return (Edge, thing.heads) if isinstance(thing, Edge) else Node if isinstance(thing, Node) else None


def _guesses(a: Scene, b: Scene) -> Iterator[Transform]:
    def pinned(scale: float, source: tuple[float, float], target: tuple[float, float]) -> Transform:
        return Transform(scale, 0, 0, scale, target[0] - scale * source[0], target[1] - scale * source[1])

    wide, tall = b.extent.width / max(a.extent.width, 1), b.extent.height / max(a.extent.height, 1)
    yield pinned(max(LEAST_SCALE, min(wide, tall)), a.extent.centre, b.extent.centre)
    yield Identity
    for scale in (wide, tall) if min(wide, tall) > LEAST_SCALE else ():
        yield from (pinned(scale, *corners) for corners in zip(a.extent.corners, b.extent.corners, strict=True))
    counts = Counter(_sort(label) for label in (*a.labels, *b.labels))
    named = {_sort(label): label for label in b.labels}
    seeds = [(x, named[_sort(x)]) for x in a.labels if counts[_sort(x)] == 2 and _sort(x) in named]
    seeds = seeds[:: 1 + len(seeds) // SEEDS]
    yield from (pinned(y.size / x.size, x.box.centre, y.box.centre) for x, y in seeds)
    for (x, y), (u, v) in islice(combinations(seeds, 2), 5 * SEEDS):
        was, now = np.subtract(x.box.centre, u.box.centre), np.subtract(y.box.centre, v.box.centre)
        if was @ was > 400 and LEAST_SCALE < (scale := float(was @ now / (was @ was))) < 1 / LEAST_SCALE:
            yield pinned(scale, x.box.centre, y.box.centre)


def _fitted(source: Floats, target: Floats, guess: Transform) -> Transform:
    """By least squares. Along an axis on which the points hardly spread, the guess keeps its scale."""
    if len(source) < 4:
        return guess
    offsets = source - source.mean(axis=0)
    spread = (offsets**2).mean(axis=0)
    slopes = (offsets * (target - target.mean(axis=0))).mean(axis=0) / np.maximum(spread, 1)
    sx, sy = np.where((spread > 40**2) & (slopes > LEAST_SCALE), slopes, (guess.xx, guess.yy)).tolist()
    dx, dy = (target.mean(axis=0) - source.mean(axis=0) * (sx, sy)).tolist()
    return Transform(sx, 0, 0, sy, dx, dy)
