"""The parts of a figure that blank space divides. What several of them repeat is named by the one that it is in."""

import re
from collections.abc import Sequence
from itertools import pairwise

from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Label, Thing
from scidiagedit.scene.scene import Scene

# Ems of blank space between two parts.
APART = 0.75
# Fewer shapes, pictures and lines than this are a legend or a note, and no part.
FEWEST = 6
PLACES = {
    (0, 2): ("left-hand", "right-hand"), (0, 3): ("left-hand", "middle", "right-hand"),
    (1, 2): ("top", "bottom"), (1, 3): ("top", "middle", "bottom"),
}  # fmt: skip
LETTERED = re.compile(r"\(([a-h])\)(?: |$)")


def parts_of(scene: Scene) -> dict[str, list[Thing]]:
    """By name, as “panel (b)” or “the middle part of the figure”. There are none unless a reader would see the same."""
    things = [x for x in scene.things if not (scene.is_page(x) or _is_a_divider(x, scene))]
    found = (_named(_cut(things, axis, scene.em), axis) for axis in (0, 1))
    return max(found, key=lambda parts: (any(name.startswith("panel") for name in parts), len(parts)))


def _is_a_divider(thing: Thing, scene: Scene) -> bool:
    return isinstance(thing, Edge) and not thing.heads and not any(end.target for end in scene.ends[thing])


def _cut(things: Sequence[Thing], axis: int, em: float) -> list[list[Thing]]:
    """Labels go with the nearest part, since a title may span several."""
    runs: list[list[Thing]] = []
    end = -APART * em
    for thing in sorted((x for x in things if not isinstance(x, Label)), key=lambda x: x.box[axis]):
        runs += [[]] if not runs or thing.box[axis] - end > APART * em else []
        runs[-1].append(thing)
        end = max(end, thing.box[axis + 2])
    boxes = [Box.union(x.box for x in run) for run in runs if len(run) >= FEWEST]
    borders = [(one[axis + 2] + other[axis]) / 2 for one, other in pairwise(boxes)]
    parts: list[list[Thing]] = [[] for _ in range(len(borders) + 1)]
    for each in things:
        parts[sum(each.box.centre[axis] > border for border in borders)].append(each)
    return parts


def _named(parts: Sequence[list[Thing]], axis: int) -> dict[str, list[Thing]]:
    letters = [[m[1] for x in part if isinstance(x, Label) and (m := LETTERED.match(x.text))] for part in parts]
    if parts[1:] and all(len(own) == 1 for own in letters) and len({own[0] for own in letters}) == len(parts):
        return {f"panel ({own[0]})": part for own, part in zip(letters, parts, strict=True)}
    places = PLACES.get((axis, len(parts)), ())
    return {f"the {place} part of the figure": part for place, part in zip(places, parts, strict=False)}
