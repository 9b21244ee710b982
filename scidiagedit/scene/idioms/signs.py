"""A plus, a cross, a tick or a minus that is drawn with strokes, as in ⊕ and ⊗, is a label like the typed one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import grouped
from scidiagedit.geometry.paths import unit
from scidiagedit.scene.ink import commonest
from scidiagedit.scene.objects import Edge, Label, Line, Node
from scidiagedit.scene.scene import Scene

# Ems: the longest stroke of a sign.
LONGEST = 3.5
# The share of a stroke's length by which two middles may miss each other.
CENTRED = 0.12
# More bare signs than this are the points of a plot; more strokes than this, hatching.
MOST_BARE, MOST_STROKES = 6, 200


def with_signs(scene: Scene) -> Scene:
    strokes = [x for x in scene.edges if _may_be_a_stroke(x, scene.em)]
    signs = list(_signs(strokes)) if len(strokes) < MOST_STROKES else []
    ticks = [("✓", [x]) for x in scene.edges if _is_a_tick(x, scene.em)]
    ringed = [sign for sign in signs if _ring_of(sign[1], scene)]
    bare = [sign for sign in signs if sign not in ringed and sign[1][1:]]
    bare += ticks
    signs = ringed + bare * (len(bare) <= MOST_BARE)
    if not signs:
        return scene
    labels = (*scene.labels, *(_label(*sign, scene) for sign in signs))
    return replace(scene, labels=labels, edges=tuple(x for x in scene.edges if all(x not in own for _, own in signs)))


def _may_be_a_stroke(line: Edge, em: float) -> bool:
    return not (line.heads or line.traced or line.dashed) and line.detour < 1 and line.geometry.length < LONGEST * em


def _is_a_tick(line: Edge, em: float) -> bool:
    corners = shapely.get_coordinates(line.geometry.simplify(1))
    if line.heads or line.traced or len(corners) != 3 or line.geometry.length > LONGEST * em:
        return False
    down, up = np.diff(corners[corners[:, 0].argsort()], axis=0)
    return bool(min(down) > 0.4 * max(down) and up[0] > 0 and up[1] < -1.4 * down[1])


def _signs(strokes: Sequence[Edge]) -> Iterator[tuple[str, list[Edge]]]:
    for own in grouped(strokes, lambda a, b: math.dist(a.box.centre, b.box.centre) < CENTRED * a.geometry.length):
        ways = np.array([unit(x.points[-1] - x.points[0]) for x in own])
        lengths = [x.geometry.length for x in own]
        is_square, is_slanted = (np.abs(ways).min(axis=1) < 0.1).all(), (np.abs(ways) > 0.5).all()
        if len(own) == 2 and abs(ways[0] @ ways[1]) < 0.4 and max(lengths) < 1.25 * min(lengths):
            yield from [("+" if is_square else "×", own)] * bool(is_square or is_slanted)
        elif len(own) == 1 and abs(ways[0, 1]) < 0.1:
            yield "-", own


def _ring_of(strokes: Sequence[Edge], scene: Scene) -> Node | None:
    """The circle that holds nothing else."""
    box, length = Box.union(x.box for x in strokes), strokes[0].geometry.length
    around = (x for x in scene.nodes if x.form == "ellipse" and math.dist(x.box.centre, box.centre) < CENTRED * length)
    return next((x for x in around if 0.9 < x.box.width / length < 3 and set(scene.children(x)) <= set(strokes)), None)


def _label(text: str, strokes: Sequence[Edge], scene: Scene) -> Label:
    box = Box(*shapely.total_bounds([x.geometry for x in strokes])).grown(strokes[0].width / 2)
    ids, ground = tuple(name for x in strokes for name in x.ids), commonest(scene.picture[box.grown(2).pixels()])
    return Label((Line(text, text, box, box.width, strokes[0].stroke, ground, live=False, ids=ids),))
