"""Differences that no object has a trait for, such as a shadow, an underline or another kind of arrowhead.

Where an object has kept its place and its traits, the two pictures must be the same.
"""

from itertools import compress

import cv2
import numpy as np
import shapely

from scidiagedit.edits.comparison import Comparison
from scidiagedit.edits.traits import is_rough
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import changed_pixels
from scidiagedit.geometry.masks import blots_in
from scidiagedit.geometry.paths import transformed
from scidiagedit.scene.ink import paint_over
from scidiagedit.scene.match import NEIGHBOURS, gaps_between
from scidiagedit.scene.nodes import SHADOW
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.pictures import footprint
from scidiagedit.scene.sampling import FAINTEST, shade_of
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.witness import laid_on

# Pixels by which a thing that has kept its place may be off.
EXACTLY = 1.0
# Square ems of ink that differs: in one blot, and in all.
BLOT, NOTICED = 0.04, 0.3
# Pixels. Ink that is this near is one blot, as the dashes of a line are.
DASH_GAP = 9
# Ems from a change within which a line may have followed it.
DISTURBED = 2.0


def otherwise_drawn(found: Comparison) -> set[Thing]:
    """Things of the figure after."""
    return _reshadowed(found) or _differing_in_place(found)


def _reshadowed(found: Comparison) -> set[Thing]:
    """The boxes with shadows, if only one figure has any. They are seen wherever the boxes have gone."""
    boxes = [(x, y) for x in found.a.nodes if isinstance(y := found.pairs.get(x), Node) and found.a.captions(x)]
    were, are = {y: shade_of(x, found.a.picture) for x, y in boxes}, {y: shade_of(y, found.b.picture) for _, y in boxes}
    for own, other in ((were, are), (are, were)):
        shaded: set[Thing] = {y for y in own if own[y] > 3 * FAINTEST and other[y] < own[y] / 3}
        if len(shaded) > 1 and max(other.values()) <= 3 * FAINTEST:
            return shaded
    return set()


def _differing_in_place(found: Comparison) -> set[Thing]:
    still = {x: y for x, y in found.pairs.items() if x not in found.changed and _is_in_place(x, y, found)}
    if not still or abs(found.matching.frame.xx / found.matching.frame.yy - 1) > 0.01:
        return set()
    frame, after = found.matching.frame.inverse(), found.b
    olds, news = _among_the_still(found)
    theirs = laid_on(_excused(found.a, {*still, *olds}, found), frame, after.picture.shape)
    # Two rasters can be compared only if they are about as sharp.
    rasters = bool(found.a.rasters or after.rasters)
    if rasters and abs(after.grain * frame.xx / found.a.grain - 1) > 0.25:
        return set()
    wrong = changed_pixels(laid_on(found.a.picture, frame, after.picture.shape), after.picture, 1 + rasters)
    wrong &= (theirs == 0) & (_excused(after, {*still.values(), *news}, found) == 0)
    numbers, groups = blots_in(cv2.dilate(wrong.astype(np.uint8), np.ones((DASH_GAP,) * 2, np.uint8)))
    areas = np.bincount(numbers[wrong], minlength=len(groups) + 1)
    blots = [(box, areas[number]) for number, box, _ in groups if areas[number] > BLOT * after.em**2]
    if sum(area for _, area in blots) < NOTICED * after.em**2:
        return set()
    return {min(still.values(), key=lambda y, box=box: _gap(y, box)) for box, _ in blots}  # type: ignore[misc]


def _among_the_still(found: Comparison) -> tuple[list[Thing], list[Thing]]:
    """Of each figure, the lines and the misread shapes that pass for the same, and that nothing has disturbed."""
    pairs = {x: y for x, y in found.pairs.items() if isinstance(x, Label | Node)}
    was, now = found.matching.placed(list(pairs)), np.array([y.box for y in pairs.values()]).reshape(-1, 4)
    has_stayed = np.abs((was - now).reshape(-1, 2, 2).mean(axis=1)).max(axis=1, initial=0) < 2 * EXACTLY
    upsets = np.vstack(
        [
            was[~has_stayed],
            now[~has_stayed],
            found.matching.placed([*found.lost, *found.changed]),
            *(y.box for y in found.new),
        ]
    )

    lines = ((x, y) for x, y in found.pairs.items() if isinstance(x, Edge) and isinstance(y, Edge))
    nudged = {each for pair in lines if _apart(*pair, found) < found.b.em for each in pair}

    def undisturbed(scene: Scene) -> list[Thing]:
        loose = [x for x in scene.things if isinstance(x, Edge) or (isinstance(x, Node) and x in found.misread)]
        # Dashes fall elsewhere in each export.
        loose = [x for x in loose if not (x.dashed or x in nudged)]
        boxes = found.matching.placed(loose) if scene is found.a else np.reshape([x.box for x in loose], (-1, 4))
        is_clear = gaps_between(boxes, upsets).min(axis=1, initial=np.inf) > DISTURBED * found.b.em
        is_moored = has_stayed[gaps_between(boxes, now).argsort(axis=1)[:, :NEIGHBOURS]].all(axis=1)
        return list(compress(loose, is_clear & is_moored))

    return undisturbed(found.a), undisturbed(found.b)


def _apart(old: Edge, new: Edge, found: Comparison) -> float:
    return float(shapely.LineString(transformed(old.points, found.matching.frame)).hausdorff_distance(new.geometry))


def _is_in_place(old: Thing, new: Thing, found: Comparison) -> bool:
    slack = EXACTLY * (2 if is_rough(old) or is_rough(new) else 1)
    if isinstance(old, Edge) and isinstance(new, Edge):
        return _apart(old, new, found) < 1.5 * slack
    # Words on a raster may be our conversion's in one figure alone.
    is_exact = all(isinstance(x, Node) or (isinstance(x, Label) and x.live and not x.main.stem) for x in (old, new))
    return is_exact and bool(np.abs(found.matching.placed([old]) - new.box).max() < slack)


def _excused(scene: Scene, still: set[Thing], found: Comparison) -> np.ndarray:
    """Where its picture may differ: around all the other things, and at its edge."""
    mask = np.ones(scene.picture.shape[:2], np.uint8)
    mask[scene.canvas.grown(-3).pixels()] = 0
    others = [x for x in scene.things if x not in still]
    footprint(others, mask, 1)
    for node in (x for x in others if isinstance(x, Node)):
        if node.filled or "fill" in found.changed.get(found.back.get(node, node), ()) or not scene.is_frame(node):
            paint_over(mask, node.geometry, 0)
    return np.asarray(cv2.dilate(mask, np.ones((2 * int(SHADOW),) * 2, np.uint8)))


def _gap(thing: Thing, box: Box) -> float:
    outline = thing.geometry.boundary if isinstance(thing, Node) and thing.form != "brace" else thing.geometry
    return float(outline.distance(shapely.Point(box.centre)))
