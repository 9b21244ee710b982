"""Ink that differs only because of another change, in it or under it. Each function strikes such ink from the rest."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import ndimage

from scidiagedit.edits.correspondence import Correspondence
from scidiagedit.edits.reliability import is_anothers, joins_boxes
from scidiagedit.edits.traits import Trait
from scidiagedit.scene.ink import contrast, paint_over
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.witness import SAME_FILL, shows, shows_in_parts

# A tangle of more than this many ems may have moved in parts, with this many neighbours.
LARGE, PARTS = 3.0, 12
# Among more differences than this, none is looked into.
MAX_TANGLES = 120

Changed = dict[Thing, set[Trait]]


def excuse_the_regrounded(found: Correspondence, changed: Changed) -> None:
    """What lies on a box that got another fill has not changed with it."""
    pairs = ((x, found.pairs[x]) for x, traits in changed.items() if "fill" in traits)
    refilled = {x: y for x, y in pairs if isinstance(x, Node) and isinstance(y, Node)}
    inside = {x for old, new in refilled.items() for x in (*found.a.contents(old), *found.b.contents(new))}
    odd: list[Thing] = [x for x in (*found.lost, *found.new) if x in inside and not isinstance(x, Node)]
    odd += [x for x, traits in changed.items() if x in inside and traits == {"look"}]
    repainted = _repainted(found.a, refilled) if odd else found.a
    for thing in odd:
        is_new = thing in found.new
        scene, other = (found.b, repainted) if is_new else (repainted, found.b)
        if not shows(thing, scene, other, found.matching.frames_at(thing, backwards=is_new)):
            # An icon that has kept its very outline is more likely to be the same than to have been redrawn.
            is_alike = thing in changed and np.abs(found.matching.placed([thing]) - found.pairs[thing].box).max() < 2
            found.doubtful |= {thing, found.pairs[thing]} if is_alike and not thing.ids else set()
            continue
        if thing in changed:
            del changed[thing]
        else:
            found.misread.add(thing)
    found.recount()


def _repainted(scene: Scene, refilled: Mapping[Node, Node]) -> Scene:
    """With the fill that each of these nodes has in the other figure, wherever its own shows."""
    picture = scene.picture.copy()
    for node, twin in refilled.items():
        inside, window = np.zeros(picture.shape[:2], np.uint8), node.box.pixels()
        paint_over(inside, node.geometry, 0)
        ink = contrast(scene.picture[window], node.fill)
        # The fill shows through the rim of what lies on it.
        shown = np.where(ink < SAME_FILL, 1, 1 - ink / ndimage.maximum_filter(ink, 5).clip(1)) * inside[window]
        picture[window] = (picture[window] + shown[..., None] * np.subtract(twin.fill, node.fill)).clip(0, 255)
    return replace(scene, picture=picture)


def excuse_tangles(found: Correspondence, changed: Changed) -> None:
    """Ink that was not understood has not changed if all that differs in it is some plainer object's."""
    olds, news = [*found.lost, *changed], [*found.new, *(found.pairs[x] for x in changed)]
    if len(olds) + len(news) > MAX_TANGLES:
        return
    plain = [x for x in olds if not _is_tangle(x, found)], [y for y in news if not _is_tangle(y, found)]

    def is_same(thing: Thing, *, backwards: bool) -> bool:
        is_large = max(thing.box.width, thing.box.height) > LARGE * found.b.em
        frames = found.matching.frames_at(thing, backwards=backwards, count=PARTS if is_large else 1)
        scene, other, explained = (found.b, found.a, plain[::-1]) if backwards else (found.a, found.b, plain)
        if not _is_tangle(thing, found):
            # A line that came or went may have run into a picture.
            is_grazed = isinstance(thing, Picture) and changed.get(found.back.get(thing, thing)) == {"look"}
            lines = [[x for x in side if not isinstance(x, Picture)] for side in explained]
            return is_grazed and shows_in_parts(thing, scene, other, frames[:2], (lines[0], lines[1]))
        if thing not in found.pairs and thing not in found.back:
            frames = [x for x in frames if not is_anothers(thing, x, other, found.pairs if backwards else found.back)]
        return shows_in_parts(thing, scene, other, frames, (explained[0], explained[1]))

    found.misread |= {x for x in found.lost if is_same(x, backwards=False)}
    found.misread |= {y for y in found.new if is_same(y, backwards=True)}
    found.recount()
    for x in [x for x in changed if is_same(x, backwards=False) and is_same(found.pairs[x], backwards=True)]:
        del changed[x]


def _is_tangle(thing: Thing, found: Correspondence) -> bool:
    if isinstance(thing, Picture):
        return not thing.ids and (not thing.pictorial or thing.geometry.area < 0.7 * thing.box.area)
    if (
        isinstance(thing, Edge)
        and not thing.traced
        and joins_boxes(thing, found.a if thing in found.a.ends else found.b)
    ):
        return False
    return thing in found.doubtful and thing not in found.dashed_anew and not isinstance(thing, Label)
