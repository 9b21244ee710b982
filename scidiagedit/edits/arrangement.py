"""What has moved against its neighbours. Making room is no move: it leaves each thing on its side of the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from scidiagedit.edits.words import part_of, title_of
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.groups import clusters
from scidiagedit.scene.match import Floats, Matching, gaps_between
from scidiagedit.scene.objects import Edge, Label, Picture, Thing
from scidiagedit.scene.scene import Scene

# Ems: a shift that nobody sees, and the least that is worth a sentence where nothing changes sides.
STILL, PLAIN = 0.6, 2.0
NEIGHBOURS = 5
# More groups than this that only slide are a figure that was spaced anew.
MAX_SLIDES = 3
# Something that came or went makes room for a slide of up to this many times its size.
ROOM = 2.5
# Ems. It makes none for what slides past it further aside than this.
ASIDE = 16.0


@dataclass(frozen=True)
class Shift:
    """Things of the first scene that moved together."""

    things: tuple[Thing, ...]
    offset: Point
    """In pixels of the second scene."""
    flips: bool
    """Whether they are now on another side of a neighbour, or in another frame."""
    slight: bool
    """Whether it needs no saying: it is small, or it makes room."""
    makes_room: bool


class Room(NamedTuple):
    """The width and height that a thing has taken or given up by coming, going or growing, and where."""

    place: Box
    size: Point


def shifts(matching: Matching, pairs: Mapping[Thing, Thing], causes: Sequence[Room]) -> list[Shift]:
    a, b, em = matching.a, matching.b, matching.b.em
    units = [x for x, y in pairs.items() if _is_unit(x, y, matching, pairs)]
    was, now = matching.placed(units), np.array([pairs[x].box for x in units]).reshape(-1, 4)
    offsets = _offsets(was, now)
    is_still = np.hypot(*offsets.T) < STILL * em
    if is_still.all():
        return []
    index = {thing: at for at, thing in enumerate(units)}
    nested = np.eye(len(units), dtype=bool)
    for at, x in enumerate(units):
        outer = [*a.ancestors(x), *(matching.back.get(node) for node in b.ancestors(pairs[x]))]
        nested[at, [index[node] for node in outer if node in index]] = True
    nested |= nested.T
    near = _nearest(was, nested) | _nearest(now, nested)
    apart = np.linalg.norm(offsets[:, None] - offsets[None], axis=2)
    together = (near | nested) & (apart < STILL * em) & ~is_still & ~is_still[:, None]
    groups = [g for g in clusters(len(units), np.argwhere(together).tolist()) if not is_still[g[0]]]
    flipped = near & (apart > PLAIN * em / 2) & _have_changed_sides(was, now, em)
    strayed = [_has_changed_frames(x, matching, pairs) and not is_still[at] for at, x in enumerate(units)]
    movers = [g for g in groups if any(strayed[at] for at in g)]
    for group in movers:
        flipped[group], flipped[:, group] = False, False
    movers += _to_blame(groups, flipped, offsets)
    passing = [now[at, 2:] - now[at, :2] for group in movers for at in group]

    def slide(group: list[int]) -> float:
        """How far it went against the neighbour that it kept closest to, of those that are not said to move."""
        outside = near[group] & ~np.isin(np.arange(len(units)), [*group, *chain(*movers)])
        return float(apart[group][outside].min()) if outside.any() else 0.0

    def makes_room(group: list[int]) -> bool:
        """To let something pass, a group steps along its row or its column."""
        offset = np.abs(offsets[group].mean(axis=0))
        axis, fellows = int(offset.argmax()), (apart[group] < STILL * em).any(axis=0)
        low, high = now[fellows, 1 - axis].min() - ASIDE * em, now[fellows, 3 - axis].max() + ASIDE * em
        # A title follows the figure's width, whatever has changed that.
        is_text = all(isinstance(units[at], Label) for at in group)
        sizes = [x.size for x in causes if is_text or (x.place[1 - axis] < high and low < x.place[3 - axis])]
        sizes += passing if is_text or offset.min() < PLAIN * em else []
        return group not in movers and slide(group) < ROOM * sum(size[axis] for size in sizes)

    slides = [group for group in groups if group not in movers and slide(group) > PLAIN * em and not makes_room(group)]
    plain = movers + (slides if len(slides) <= MAX_SLIDES else [])
    return [
        Shift(
            tuple(units[at] for at in g),
            tuple(offsets[g].mean(axis=0).tolist()),
            g in movers,
            g not in plain,
            makes_room(g),
        )
        for g in groups
    ]


def _is_unit(x: Thing, y: Thing, matching: Matching, pairs: Mapping[Thing, Thing]) -> bool:
    """Lines follow what they join, and what is in a box goes with the box."""
    parent = matching.a.parents.get(x)
    is_carried = (
        parent is not None and pairs.get(parent, x) is matching.b.parents.get(y) and not matching.a.is_frame(parent)
    ) and not _is_reordered(x, matching.a, pairs)
    is_carried |= _is_its_title(x, y, matching, pairs)
    is_small = max(x.box.width, x.box.height) < 2 * matching.a.em and not matching.a.children(x)
    is_speck = (isinstance(x, Picture) and not x.pictorial) or (is_small and getattr(x, "traced", False))
    line = matching.a.lines_under.get(x)
    if line in pairs and line and not _is_as_before(line, matching, pairs):
        is_carried |= matching.b.line_by(y) is pairs[line]
    return not (isinstance(x, Edge) or is_carried or is_speck or matching.a.is_page(x))


def _is_its_title(x: Thing, y: Thing, matching: Matching, pairs: Mapping[Thing, Thing]) -> bool:
    """Whether it has kept its place in a frame that it is the title of."""
    was, now = matching.a.parents.get(x), matching.b.parents.get(y)
    if not (was and now and pairs.get(was) is now and title_of(was, matching.a) is x):
        return False
    return title_of(now, matching.b) is y and part_of(x.box, was.box) == part_of(y.box, now.box)


def _is_reordered(item: Thing, scene: Scene, pairs: Mapping[Thing, Thing]) -> bool:
    """Whether it has passed another line of the list in its box."""
    others = (x for x in scene.captions(scene.whole(item)) if x in pairs and isinstance(item, Label))
    steps = ((x.box.centre[1] - item.box.centre[1], pairs[x].box.centre[1] - pairs[item].box.centre[1]) for x in others)
    return any(was * now < -(scene.em**2) / 2 for was, now in steps)


def _is_as_before(line: Edge, matching: Matching, pairs: Mapping[Thing, Thing]) -> bool:
    return bool(np.abs(matching.placed([line]) - pairs[line].box).max() < STILL * matching.b.em)


def _offsets(was: Floats, now: Floats) -> Floats:
    """A box that grew from one side or from its middle has not moved."""
    low, high = (now - was)[:, :2], (now - was)[:, 2:]
    return np.asarray(np.where(low * high <= 0, 0, np.where(np.abs(low) < np.abs(high), low, high)))


def _nearest(boxes: Floats, nested: np.ndarray) -> np.ndarray:
    gaps = np.where(nested, np.inf, gaps_between(boxes, boxes))
    near = (gaps <= np.sort(gaps, axis=1)[:, : NEIGHBOURS + 1][:, -1:]) & ~nested
    return np.asarray(near | near.T)


def _have_changed_sides(was: Floats, now: Floats, em: float) -> np.ndarray:
    """Whether two things were apart and are apart, but in no direction that is the same."""

    def sides(boxes: Floats, slack: float) -> np.ndarray:
        beyond = boxes[:, None, :2] > boxes[None, :, 2:] - slack
        return np.concatenate((beyond, beyond.transpose(1, 0, 2)), axis=2)

    def leans(boxes: Floats) -> np.ndarray:
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        beyond = (centres[:, None] > boxes[None, :, 2:]) & (boxes[:, None, :2] > centres[None])
        return np.concatenate((beyond, beyond.transpose(1, 0, 2)), axis=2)

    before, after = sides(was, 0.2 * em), sides(now, 0.2 * em)
    kept = ((before | leans(was)) & (after | leans(now))).any(axis=2)
    return np.asarray(before.any(axis=2) & after.any(axis=2) & ~kept)


def _has_changed_frames(x: Thing, matching: Matching, pairs: Mapping[Thing, Thing]) -> bool:
    was = {pairs[node] for node in matching.a.ancestors(x) if node in pairs}
    now = {node for node in matching.b.ancestors(pairs[x]) if node in matching.back}

    def share(thing: Thing, frame: Thing) -> float:
        return frame.box.overlap(thing.box) / (thing.box.area or 1)

    # What lies on the rim of a shape is read as inside it by chance.
    frames = (node for node in was ^ now if not (matching.b.is_page(node) or matching.a.is_page(matching.back[node])))
    shares = ((share(x, matching.back[node]), share(pairs[x], node)) for node in frames)
    return any(not 0.1 < new < 0.95 and (abs(new - old) > 0.1 or isinstance(x, Label)) for old, new in shares)


def _to_blame(groups: list[list[int]], flipped: np.ndarray, offsets: Floats) -> list[list[int]]:
    """The fewest groups whose moving accounts for every change of sides."""
    flipped, blamed = flipped.copy(), []
    while flipped.any() and groups:
        group = max(groups, key=lambda g: flipped[g].any(axis=0).sum() ** 0.5 * np.hypot(*offsets[g].mean(axis=0)))
        if not flipped[group].any():
            break
        blamed.append(group)
        flipped[group], flipped[:, group] = False, False
    return blamed
