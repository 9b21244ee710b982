"""Differences that no object has a trait for, such as a shadow, an underline or another kind of arrowhead.

Where an object has kept its place and its traits, the two pictures must be the same.
"""

import cv2
import numpy as np
import shapely

from scidiagedit.edits.comparison import Comparison
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import changed_pixels
from scidiagedit.geometry.masks import blots_in
from scidiagedit.geometry.paths import transformed
from scidiagedit.scene.ink import paint_over
from scidiagedit.scene.nodes import SHADOW
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.pictures import footprint
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.witness import laid_on

# Pixels by which a thing that has kept its place may be off.
EXACTLY = 1.0
# Square ems of ink that differs: in one blot, and in all.
BLOT, NOTICED = 0.04, 0.3


def otherwise_drawn(found: Comparison) -> set[Thing]:
    """Things of the figure after."""
    still = {x: y for x, y in found.pairs.items() if x not in found.changed and _is_in_place(x, y, found)}
    if not still or abs(found.matching.frame.xx / found.matching.frame.yy - 1) > 0.01:
        return set()
    frame, after = found.matching.frame.inverse(), found.b
    theirs = laid_on(_excused(found.a, set(still), found), frame, after.picture.shape)
    wrong = changed_pixels(laid_on(found.a.picture, frame, after.picture.shape), after.picture, 1)
    wrong &= (theirs == 0) & (_excused(after, set(still.values()), found) == 0)
    blots = [(box, area) for _, box, area in blots_in(wrong)[1] if area > BLOT * after.em**2]
    if sum(area for _, area in blots) < NOTICED * after.em**2:
        return set()
    return {min(still.values(), key=lambda y, box=box: _gap(y, box)) for box, _ in blots}  # type: ignore[misc]


def _is_in_place(old: Thing, new: Thing, found: Comparison) -> bool:
    if isinstance(old, Edge) and isinstance(new, Edge):
        route = shapely.LineString(transformed(old.points, found.matching.frame))
        return not (old.traced or new.traced) and bool(route.hausdorff_distance(new.geometry) < 1.5 * EXACTLY)
    are_exact = (
        x.live if isinstance(x, Label) else not (isinstance(x, Picture) or getattr(x, "traced", False))
        for x in (old, new)
    )
    return all(are_exact) and bool(np.abs(found.matching.placed([old]) - new.box).max() < EXACTLY)


def _excused(scene: Scene, still: set[Thing], found: Comparison) -> np.ndarray:
    """Where its picture may differ: around all the other things, and at its edge."""
    mask = np.ones(scene.picture.shape[:2], np.uint8)
    mask[scene.canvas.grown(-3).pixels()] = 0
    others = [x for x in scene.things if x not in still]
    footprint(others, mask, 1)
    for node in (x for x in others if isinstance(x, Node)):
        if node.filled or "fill" in found.changed.get(found.back.get(node, node), ()) or not scene.is_frame(node):
            paint_over(mask, node.geometry, 0)
    for raster in scene.rasters:
        mask[raster.pixels()] = 1
    return np.asarray(cv2.dilate(mask, np.ones((2 * int(SHADOW),) * 2, np.uint8)))


def _gap(thing: Thing, box: Box) -> float:
    outline = thing.geometry.boundary if isinstance(thing, Node) and thing.form != "brace" else thing.geometry
    return float(outline.distance(shapely.Point(box.centre)))
