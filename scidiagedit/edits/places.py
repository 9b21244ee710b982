"""Where a thing is to go, in words: by its neighbours and by the frame that it is in."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import shapely

from scidiagedit.edits.conditions.placing import Along, Beside, Between, Inside, Placing, Spans
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import PARTS, SIDES, Side, part_of, side_of, title_of
from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import ON_A_LINE, Scene
from scidiagedit.scene.spelling import BULLETS

# Ems: how far a landmark may be, and how near both must be to say "between".
FURTHEST, BETWEEN = 9.0, 2.5
# What counts against a landmark, in ems of distance.
DIAGONAL, ELSEWHERE, HIDDEN, ROUNDABOUT, PER_LETTER = 3.0, 1.5, 4.0, 2.0, 0.05
# A landmark this many times as long as the thing needs one of its ends named.
LONG = 2.5
# A landmark that costs more than this gives only a rough place, and an instruction may give this many of those.
VAGUE, MAX_VAGUE = 4.5, 2
# Ems within which two sides are level with each other.
FLUSH = 0.7
# Square ems.
LARGEST_BADGE = 12.0


@dataclass(frozen=True)
class Place:
    words: str
    shown: str
    """The same, as a question about the figure after puts it."""
    conditions: tuple[Placing, ...]
    vague: bool = False
    """Whether it leaves open which of several things it is to go with."""

    def __add__(self, other: "Place") -> "Place":
        return Place(f"{self.words}, {other.words}", self.shown, self.conditions + other.conditions, self.vague)


@dataclass(frozen=True)
class _Landmark:
    thing: Thing
    name: str
    side: Side
    gap: float
    cost: float


def place_of(things: Sequence[Thing], revision: Revision, avoid: Collection[tuple[Thing, Side]] = ()) -> Place | None:
    """For things of the figure after. `avoid` lists the landmarks and sides that would tell nothing new."""
    place = _place(things, revision, avoid)
    if place and place.vague:
        revision.roughly_placed.add(things[0])
    return place if len(revision.roughly_placed) <= MAX_VAGUE or not (place and place.vague) else None


def _place(things: Sequence[Thing], revision: Revision, avoid: Collection[tuple[Thing, Side]]) -> Place | None:
    scene, roles = revision.after, revision.roles(things)
    box, frame = Box.union(thing.box for thing in things), scene.parents.get(things[0])
    frame = None if frame in things else frame
    marks = sorted(
        (x for x in _landmarks(things, box, revision) if (x.thing, x.side) not in avoid), key=lambda x: x.cost
    )
    best = marks[0] if marks else None
    if not things[1:] and (spot := _on_a_corner(things[0], revision) or _on_a_picture(things[0], revision)):
        return spot
    if not things[1:] and (line := _on_a_line(things[0], revision)):
        if isinstance(things[0], Label) and (not best or best.gap > ON_A_LINE):
            return line
        if not isinstance(things[0], Label):
            return line + _beside(best, box, roles, revision) if best else line
    if frame and best and scene.parents.get(best.thing) is frame and _is_next_item(things[0], best):
        return _between(best, marks, roles, revision) or _beside(best, box, roles, revision)
    frame_name = revision.landmark(frame)
    if (
        frame
        and frame_name
        and (not best or best.cost > FURTHEST / 2 or not scene.is_frame(frame) or best.name == frame_name)
    ):
        part = part_of(box, frame.box)
        words = "inside" if part == (0, 0) else f"at the {PARTS[part]} inside"
        inside = Inside(roles=roles, anchors=(revision.role(frame),), part=None if part == (0, 0) else part)
        return Place(f"{words} {frame_name}", f"inside {revision.shown(frame)}", (inside,))
    if frame and not scene.is_frame(frame) and isinstance(things[0], Label):
        return None  # it would seem to go beside its box
    if not best:
        part = part_of(box, scene.extent)
        words = f"at the {PARTS[part]} of the figure"
        return Place(words, words, (Inside(roles=roles, part=part),)) if part != (0, 0) and not frame else None
    place = _between(best, marks, roles, revision) or _alongside(best, marks, things, revision)
    place = place or _beside(best, box, roles, revision)
    other = scene.parents.get(best.thing)
    for whole, is_out in ((frame, False), (other, True)):
        if (
            whole
            and whole is not best.thing
            and (name := revision.landmark(whole))
            and whole not in scene.ancestors(things[0] if is_out else best.thing)
        ):
            inside = Inside(roles=roles, anchors=(revision.role(whole),), outside=is_out)
            return place + Place(f"{'outside' if is_out else 'inside'} {name}", "", (inside,))
    return place


def _landmarks(things: Sequence[Thing], box: Box, revision: Revision) -> Iterator[_Landmark]:
    scene = revision.after
    own = {each for thing in things for each in (thing, *scene.contents(thing), *scene.ancestors(thing))}
    others = [
        x
        for x in scene.things
        if not isinstance(x, Edge) and x not in own and (scene.whole(x) is x or scene.whole(x) in own)
    ]
    others = [x for x in others if not (isinstance(x, Picture) and not x.pictorial) and not scene.is_page(x)]
    if revision.shows_data:  # a bend in a curve may be read as any shape
        others = [x for x in others if isinstance(x, Label) or title_of(x, scene) or (isinstance(x, Picture) and x.ids)]
    near = sorted(others, key=lambda other: other.box.gap(box))[:16]
    for other in near:
        side, gap = side_of(box, other.box), other.box.gap(box) / scene.em
        if (
            side != (0, 0)
            and gap < FURTHEST
            and other not in revision.ticks
            and other not in revision.line_numbers
            and (name := revision.landmark(other))
            and "of them" not in name
        ):
            is_hidden = any(
                side_of(box, x.box) == side == side_of(x.box, other.box) and not revision.is_open(x, "new")
                for x in near
            )
            cost = gap + DIAGONAL * (0 not in side) + HIDDEN * is_hidden + PER_LETTER * len(name)
            cost += ROUNDABOUT * (name in revision.names.roundabout or scene.hosts.get(other) in near)
            yield _Landmark(
                other,
                name,
                side,
                gap,
                cost + ELSEWHERE * (scene.parents.get(other) is not scene.parents.get(things[0])),
            )


def _beside(mark: _Landmark, box: Box, roles: tuple[int, ...], revision: Revision) -> Place:
    axis, anchor = int(mark.side[1] == 0), mark.thing.box
    is_long = (
        0 in mark.side and anchor[axis + 2] - anchor[axis] > LONG * (box[axis + 2] - box[axis]) + revision.after.em
    )
    towards = part_of(box, anchor)[axis] * is_long
    end = f", at its {PARTS[(0, towards) if axis else (towards, 0)]} end" if towards else ""
    beside = Beside(roles=roles, anchors=(revision.role(mark.thing),), side=mark.side, towards=towards)
    return Place(
        f"{SIDES[mark.side]} {mark.name}{end}",
        f"{SIDES[mark.side]} {revision.shown(mark.thing)}",
        (beside,),
        mark.cost > VAGUE,
    )


def _is_next_item(thing: Thing, mark: _Landmark) -> bool:
    return isinstance(thing, Label) and isinstance(mark.thing, Label) and not mark.side[0] and mark.gap < BETWEEN / 2


def _alongside(
    best: _Landmark, marks: Sequence[_Landmark], things: Sequence[Thing], revision: Revision
) -> Place | None:
    """For a box that is as long as several others together."""
    box, axis = things[0].box, int(best.side[1] == 0)
    if things[1:] or not isinstance(things[0], Node) or 0 not in best.side:
        return None
    row = [x for x in marks if x.side == best.side and isinstance(x.thing, Node) and abs(x.gap - best.gap) < FLUSH]
    first = min(row, key=lambda x: abs(x.thing.box[axis] - box[axis]), default=best)
    last = min(row, key=lambda x: abs(x.thing.box[axis + 2] - box[axis + 2]), default=best)
    misses = abs(first.thing.box[axis] - box[axis]), abs(last.thing.box[axis + 2] - box[axis + 2])
    if first is last or max(misses) > FLUSH * revision.after.em:
        return None
    roles, anchors = revision.roles(things), revision.roles((first.thing, last.thing))
    conditions = Beside(roles=roles, anchors=anchors, side=best.side), Spans(roles=roles, anchors=anchors, axis=axis)
    words = f"{SIDES[best.side]} {first.name}, and reaching from there to {last.name}"
    return Place(words, f"{SIDES[best.side]} {revision.shown(first.thing)}", conditions)


def _on_a_picture(thing: Thing, revision: Revision) -> Place | None:
    photos = (x for x in revision.after.pictures if x.ids and x is not thing and x.box.area > thing.box.area)
    photo = next((x for x in photos if x.box.overlap(thing.box) > 0.8 * thing.box.area), None)
    if not (photo and (name := revision.landmark(photo))):
        return None
    part = part_of(thing.box, photo.box)
    inside = Inside(roles=(revision.role(thing),), anchors=(revision.role(photo),), part=part)
    return Place(f"on {name}, at its {PARTS[part]}", f"on {revision.shown(photo)}", (inside,))


def _between(best: _Landmark, marks: Sequence[_Landmark], roles: tuple[int, ...], revision: Revision) -> Place | None:
    """Only between two that stood side by side before, so that it is plain that room must be made."""
    facing = (x for x in marks if 0 in x.side and x.side == (-best.side[0], -best.side[1]) and x.gap < BETWEEN)
    other = next(facing, None)
    if other is None or best.gap > BETWEEN or type(other.thing) is not type(best.thing) or other.cost > best.cost + 2:
        return None
    first, second = sorted((best, other), key=lambda mark: -sum(mark.side))
    between = Between(roles=roles, anchors=revision.roles((first.thing, second.thing)))
    shown = f"between {revision.shown(first.thing)} and {revision.shown(second.thing)}"
    return Place(f"between {first.name} and {second.name}", shown, (between,))


def _on_a_corner(badge: Thing, revision: Revision) -> Place | None:
    """For a small thing that lies across the rim of one labelled box or frame."""
    if isinstance(badge, Edge) or (isinstance(badge, Label) and any(x.isalnum() or x in BULLETS for x in badge.glyphs)):
        return None
    scene, box = revision.after, badge.box
    if box.area > LARGEST_BADGE * scene.em**2:
        return None
    boxes = (x for x in scene.nodes if scene.children(x) and x.box.area > 2.5 * box.area)
    most = 1.01 if isinstance(badge, Label) else 0.7
    under = [x for x in boxes if 0.02 < shapely.intersection(x.geometry, badge.geometry).area / (box.area or 1) < most]
    under = [x for x in under if x.geometry.boundary.distance(badge.geometry) < scene.em / 2]
    if len(under) != 1 or 0 in (part := part_of(box, under[0].box)):
        return None
    name, words = revision.landmark(under[0]), f"on the {PARTS[part]} corner of"
    beside = Beside(roles=(revision.role(badge),), anchors=(revision.role(under[0]),), side=part)
    return Place(f"{words} {name}", f"{words} {revision.shown(under[0])}", (beside,)) if name else None


def _on_a_line(thing: Thing, revision: Revision) -> Place | None:
    edge = revision.after.lines_under.get(thing) if isinstance(thing, Label) else _line_through(thing, revision.after)
    old = revision.found.back.get(edge) if edge else None
    name = old and revision.names.of(old)
    if not (edge and name):
        return None
    return Place(
        f"on {name}",
        f"on {revision.shown(edge)}",
        (Along(roles=(revision.role(thing),), anchors=(revision.role(edge),)),),
    )


def _line_through(thing: Thing, scene: Scene) -> Edge | None:
    """The one line that passes behind its middle."""
    if isinstance(thing, Edge) or scene.is_frame(thing):
        return None
    middle, reach = shapely.Point(thing.box.centre), min(thing.box.width, thing.box.height) / 4
    passing = (x for x in scene.edges if not any(map(thing.box.holds, (x.route[0], x.route[-1]))))
    lines = [x for x in passing if x.geometry.distance(middle) < reach]
    return lines[0] if len(lines) == 1 else None
