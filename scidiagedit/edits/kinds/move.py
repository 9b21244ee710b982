"""An object, or a group that keeps together, that goes elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from scidiagedit.edits.arrangement import Shift
from scidiagedit.edits.conditions.placing import Inside, Shifted
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.legend import key_of
from scidiagedit.edits.places import Place, place_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import SIDES, WAYS, listed, noun, quoted, side_of, sign_of, title_of
from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.scene import Scene

# A group is named by at most this many of its members.
MAX_NAMED = 4
# Ems. A shorter slide is "a little".
LITTLE = 3.0
# A slide is measured from this many things that stay.
LANDMARKS = 3


def detect(revision: Revision) -> Iterator[Edit]:
    # What is in a frame is placed by it, and so after it.
    for shift in sorted(revision.shifts(), key=lambda x: min(len(revision.before.ancestors(y)) for y in x.things)):
        for each in _apart(shift, revision):
            yield from moving(each, revision)


def _apart(shift: Shift, revision: Revision) -> list[Shift]:
    """Labels that stand apart, and go the same way, each go to a place of their own."""
    things, reach = shift.things, LITTLE * revision.before.em
    are_apart = all(isinstance(x, Label) for x in things) and all(
        x.box.gap(y.box) > reach for x, y in combinations(things, 2)
    )
    return (
        [replace(shift, things=(x,)) for x in things]
        if shift.flips and are_apart and len(things) <= MAX_NAMED
        else [shift]
    )


def moving(shift: Shift, revision: Revision) -> Iterator[Edit]:
    name, pairs = subject_of(shift, revision, alone=shift.flips), revision.found.pairs
    if not name:
        return
    was, now = Box.union(x.box for x in shift.things), [pairs[x] for x in shift.things]
    now.sort(key=lambda thing: -thing.box.area)
    kind = "move_label" if all(isinstance(thing, Label) for thing in now) else "move"
    text = now[0].text if isinstance(now[0], Label) and not now[1:] else None
    # What has yet to move is no landmark, or two things might each be placed by the other.
    lines = {edge for x in shift.things for edge in revision.before.edges_at(x)}
    following = {pairs.get(x) for x, line in revision.before.lines_under.items() if line in lines}
    waiting = (y for y in revision.found.back if revision.is_open(y, "place") or y in following)
    unsettled = {(y, side) for y in waiting for side in SIDES}
    if shift.flips:
        place = place_of(now, revision, avoid=unsettled | {(y, side_of(was, x.box)) for x, y in pairs.items()})
        if place:
            place = _with_frame(place, shift.things, now, revision)
            question = Asked(f"Is {revision.shown(now[0])} {place.shown}?")
            are_several = members_of(shift, revision)[1:] and not name.startswith(("the legend", "the whole"))
            sentence = f"Move {name} so that {'they are' if are_several else 'it is'} {place.words}."
            yield Edit(kind, "move", sentence, place.conditions, question, text)
        return
    moved = {x for each in revision.found.shifts for x in each.things}
    still = [
        x
        for x in pairs
        if x not in moved
        and not isinstance(x, Edge)
        and not revision.before.is_frame(x)
        and revision.before.parents.get(x) not in moved
    ]
    if anchors := sorted(still, key=lambda x: x.box.gap(was))[:LANDMARKS]:
        way = sign_of((0, 0), shift.offset)
        little = "a little " if max(map(abs, shift.offset)) < LITTLE * revision.after.em else ""
        place = place_of(now, revision, avoid=unsettled)
        shifted = Shifted(roles=revision.roles(now), anchors=revision.roles(anchors), way=way)
        is_placed = place and not (little or members_of(shift, revision)[1:])
        sentence = f"Move {name} {little}further {WAYS[way]}" + (f", {place.words}." if place and is_placed else ".")
        question = Asked(f"Is {revision.shown(now[0])} {place.shown if place else 'in the figure'}?")
        yield Edit(kind, "move", sentence, [shifted], question, text)


def _with_frame(place: Place, olds: Sequence[Thing], news: Sequence[Thing], revision: Revision) -> Place:
    """That it goes into another frame is the point of a move."""
    frame = revision.after.parents.get(news[0])
    is_said = any(isinstance(x, Inside) for x in place.conditions)
    is_another = frame and not any(revision.found.back.get(frame) in revision.before.ancestors(x) for x in olds)
    if not (frame and is_another and not is_said and frame not in news and (name := revision.landmark(frame))):
        return place
    return place + Place(f"inside {name}", "", (Inside(roles=revision.roles(news), anchors=(revision.role(frame),)),))


def members_of(shift: Shift, revision: Revision) -> list[Thing]:
    """Its things, without those that another of them carries."""
    scene = revision.before
    outer = [x for x in shift.things if not any(node in shift.things for node in scene.ancestors(x))]
    # The fold of a note lies on its rim.
    small = (x for x in outer if not isinstance(x, Label) and not scene.children(x) and x.box.area < scene.em**2)
    folds = {
        x for x in small if any(y is not x and y.box.grown(2).contains(x.box) and scene.children(y) for y in outer)
    }
    return [x for x in outer if x not in folds]


def subject_of(shift: Shift, revision: Revision, *, alone: bool = False) -> str | None:
    """With `alone`, words that leave their box are said to."""
    members, scene = members_of(shift, revision), revision.before
    if len(members) == 1:
        if _leaves_something(members[0], revision):
            return None
        name = revision.names.of(members[0]) if scene.is_frame(members[0]) else revision.names.short(members[0])
        if name and (holder := scene.whole(members[0])) is not members[0]:
            has_left = revision.after.whole(revision.found.pairs[members[0]]) is not revision.found.pairs.get(holder)
            return f"the text {name}, without its {noun(holder, scene)}," if alone and has_left else name
        return name and name + " with everything in it" * (len(shift.things) > 1)
    if whole := _legend(members, scene) or _part(shift, revision):
        return whole
    box = Box.union(x.box for x in members)
    # What was read otherwise in its new place has gone with them, and no list would have it.
    unread = (x for x in scene.things if x in revision.found.misread and x.box.area > scene.em**2)
    is_all = all(not box.holds(x.box.centre) or set(members) & set(scene.ancestors(x)) for x in unread)
    names = [revision.names.short(x) for x in members] if len(members) <= MAX_NAMED and is_all else [None]
    if all(names):
        return listed([str(name) for name in names])
    is_block = not any(
        box.holds(x.box.centre) and box.area > x.box.area and x not in shift.things
        for x in revision.found.pairs
        if not isinstance(x, Edge) and scene.whole(x) is x and scene.parents.get(x) not in shift.things
    )
    axis = int(box.height > box.width)
    worded = sorted(
        (x for x in members if (isinstance(x, Label) or title_of(x, scene)) and revision.names.short(x)),
        key=lambda x: x.box.centre[axis],
    )
    if not (is_block and worded):
        return None
    ends = dict.fromkeys(str(revision.names.short(x)) for x in (worded[0], worded[-1]))
    return f"the whole group with {listed(list(ends))}"


def _part(shift: Shift, revision: Revision) -> str | None:
    """The part of the figure that moves with all its boxes and words."""
    going = {x for thing in shift.things for x in (thing, *revision.before.contents(thing))}
    for name, part in revision.names.parts.items():
        known = {x for x in part if isinstance(x, Label | Node) and x in revision.found.pairs}
        if set(shift.things) <= set(part) and known <= going:
            return f"the whole of {name}"
    return None


def _leaves_something(frame: Thing, revision: Revision) -> bool:
    """Whether a thing in it stays behind, which no sentence would say."""
    found = revision.found
    moved = {x for shift in found.shifts for x in shift.things}
    inner = (x for x in revision.before.children(frame) if isinstance(x, Label | Node) and x in found.pairs)
    return any(x not in moved and not found.pairs[x].box.overlap(found.pairs[frame].box) for x in inner)


def _legend(members: Sequence[Thing], scene: Scene) -> str | None:
    """Labels that each have a swatch before them, and nothing else."""
    labels = [x for x in members if isinstance(x, Label)]
    keys = {key_of(label, scene) for label in labels}
    is_legend = len(labels) > 1 and None not in keys and set(members) <= {*labels, *keys}
    return f"the legend with {quoted(labels[0].text)}" if is_legend and labels[0].sure else None
