"""The crop and rescale that lays one figure over another."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from scidiagedit.edits.diff.frame import Frame
from scidiagedit.edits.diff.look import EDGE, Points, bounds, points_of, spread
from scidiagedit.edits.diff.spelling import loose_key
from scidiagedit.geometry.box import Box
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import Picture

Floats = NDArray[np.float64]

# Pixels: an edge further than this from any in the other figure has no partner.
EDGE_REACH = 3.0
EDGE_SAMPLE = 1500
MIN_SCALE, MAX_SCALE = 0.2, 5.0
# A frame that stretches must fit this much better than one that keeps proportions.
STRETCH_PENALTY = 0.12
GOOD_ENOUGH = 0.97


class Outline:
    """What a figure is aligned by: its labels, and the edges in its picture."""

    def __init__(self, picture: Picture, labels: Sequence[Label]) -> None:
        self.picture = picture
        self.canvas = Box(0, 0, picture.shape[1], picture.shape[0])
        counts = Counter(loose_key(label.glyphs) for label in labels)
        self.labels = labels
        self.unique = {name: label for label in labels if counts[name := loose_key(label.glyphs)] == 1}
        self._edges = spread(picture) > EDGE
        everywhere = points_of(self._edges)
        self.ink = bounds(everywhere) if len(everywhere) else self.canvas
        for label in labels:
            for line in label.lines:
                self._edges[line.box.grown(1).pixels()] = False
        graphics = everywhere[self._edges[everywhere[:, 1], everywhere[:, 0]]]
        self.sample = graphics[:: max(1, len(graphics) // EDGE_SAMPLE) | 1]

    @cached_property
    def distances(self) -> NDArray[np.float32]:
        return np.asarray(cv2.distanceTransform((~self._edges).astype(np.uint8), cv2.DIST_L2, 3), np.float32)

    def nearness(self, points: Points) -> float:
        """From 0 to 1: how closely these points lie on this figure's edges."""
        inside = ((points >= 0) & (points < self._edges.shape[::-1])).all(axis=1)
        gaps = self.distances[points[inside, 1], points[inside, 0]]
        return float(np.maximum(0, 1 - gaps / EDGE_REACH).sum() / max(1, len(points)))


class Fit:
    """From 0 to 1: how well a frame lays `a` on `b`."""

    def __init__(self, a: Outline, b: Outline) -> None:
        self._a, self._b = a, b
        self.shared = [(label, b.unique[name]) for name, label in a.unique.items() if name in b.unique]
        self.old, self.new = (np.array([pair[side].box for pair in self.shared]).reshape(-1, 4) for side in (0, 1))

    def __call__(self, frame: Frame) -> float:
        a, b = self._a, self._b
        edges = (b.nearness(frame.points(a.sample)) + a.nearness(frame.inverse.points(b.sample))) / 2
        weight = min(0.5, len(self.shared) / 8) if min(len(a.sample), len(b.sample)) > 50 else 1.0
        errors = _label_errors(frame, self.old, self.new)
        labels = float(np.maximum(0, 1 - errors / 8).mean()) if self.shared else 0.0
        return (1 - weight) * edges + weight * labels - (STRETCH_PENALTY if frame.stretch > 1.02 else 0)


def align(a: Outline, b: Outline, hints: Sequence[Frame] = ()) -> Frame:
    """The frame that lays as much as it can of `a` on `b`."""
    fit = Fit(a, b)
    best, best_fit = Frame(), -1.0
    for frame in chain(hints, _guesses(a, b, fit.shared, fit.old, fit.new)):
        if (
            MIN_SCALE < min(frame.sx, frame.sy) <= max(frame.sx, frame.sy) < MAX_SCALE
            and (got := fit(frame)) > best_fit
        ):
            best, best_fit = frame, got
            if got > GOOD_ENOUGH:
                return best
    if best_fit < 0.5 and (matched := _by_features(a, b)) and (got := fit(matched)) > best_fit:
        best, best_fit = matched, got
    for step in (2.0, 1.0, 1.0, 0.5):
        for nudge in _nudges(b.ink, step):
            if (got := fit(best.then(nudge))) > best_fit + 1e-4:
                best, best_fit = best.then(nudge), got
    return best


def _label_errors(frame: Frame, old: Floats, new: Floats) -> Floats:
    """How far each label is from its partner. Another font keeps a label's left end, centre or right end in place."""
    gaps = old * ((frame.sx, frame.sy) * 2) + ((frame.dx, frame.dy) * 2) - new
    across = np.abs([gaps[:, 0], gaps[:, 2], (gaps[:, 0] + gaps[:, 2]) / 2]).min(axis=0)
    errors: Floats = np.hypot(across, (gaps[:, 1] + gaps[:, 3]) / 2)
    return errors


def _guesses(
    a: Outline, b: Outline, shared: Sequence[tuple[Label, Label]], old: Floats, new: Floats
) -> Iterator[Frame]:
    yield Frame()
    for first, second in ((a.canvas, b.canvas), (a.ink, b.ink)):
        sx, sy = second.width / first.width, second.height / first.height
        for scale in (sx, sy):
            yield Frame.between(first, second, scale, scale)
            for corner, partner in zip(first.corners[::2], second.corners[::2], strict=True):
                yield Frame(scale, scale, partner[0] - scale * corner[0], partner[1] - scale * corner[1])
        yield Frame.between(first, second, sx, sy)
    spaced = shared[:: max(1, len(shared) // 14)]
    frames = [Frame.between(x.box, y.box, s, s) for x, y in spaced for s in (y.size / x.size, _diagonals(x.box, y.box))]
    for (x, y), (u, v) in combinations(spaced, 2):
        if (span := math.dist(x.box.centre, u.box.centre)) > 40:
            scale = math.dist(y.box.centre, v.box.centre) / span
            frames.append(Frame.between(x.box, y.box, scale, scale))
    frames.sort(key=lambda frame: float(np.minimum(_label_errors(frame, old, new), 8).sum()))
    yield from frames[:12]
    if len(shared) >= 4:
        centres_old, centres_new = ((boxes[:, :2] + boxes[:, 2:]) / 2 for boxes in (old, new))
        if np.ptp(centres_old, axis=0).min() > 40:
            (sx, dx), (sy, dy) = (np.polyfit(centres_old[:, axis], centres_new[:, axis], 1) for axis in (0, 1))
            yield Frame(float(sx), float(sy), float(dx), float(dy))


def _diagonals(a: Box, b: Box) -> float:
    return math.hypot(b.width, b.height) / math.hypot(a.width, a.height)


def _by_features(a: Outline, b: Outline) -> Frame | None:
    """For figures that share few labels: the frame that most matching corners agree on."""
    detector = cv2.ORB.create(800)
    (old, old_codes), (new, new_codes) = (detector.detectAndCompute(side.picture, None) for side in (a, b))
    if min(len(old), len(new)) < 8:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(old_codes, new_codes)
    if len(matches) < 8:
        return None
    matrix, _ = cv2.estimateAffinePartial2D(
        np.array([old[match.queryIdx].pt for match in matches]), np.array([new[match.trainIdx].pt for match in matches])
    )
    if matrix is None or not MIN_SCALE < matrix[0, 0] < MAX_SCALE:
        return None
    return Frame(float(matrix[0, 0]), float(matrix[0, 0]), float(matrix[0, 2]), float(matrix[1, 2]))


def _nudges(ink: Box, step: float) -> Iterator[Frame]:
    for sign in (step, -step):
        yield Frame(dx=sign)
        yield Frame(dy=sign)
        scale = 1 + 2 * sign / max(ink.width, ink.height, 20)
        yield Frame.between(ink, ink, scale, scale)
