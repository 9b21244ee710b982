"""The tools that change objects, from their arguments in canvas units to the changed figure."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.agent import arguments as given
from scidiagedit.editors.sheet import arrows, layout
from scidiagedit.editors.sheet.labels import icon_of, is_centred, relabel, set_anew, words_of
from scidiagedit.editors.sheet.markup import fresh
from scidiagedit.editors.sheet.restyle import Look, restyle
from scidiagedit.editors.sheet.room import make_room
from scidiagedit.editors.sheet.routes import is_deep_in, is_square
from scidiagedit.editors.sheet.sheet import Sheet
from scidiagedit.editors.sheet.slots import lane_of, slot_between, stacks_without
from scidiagedit.editors.sheet.terminals import terminal
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.colours import distance, to_hex
from scidiagedit.geometry.paths import resampled, transformed_box
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.walk import INITIAL, paint
from scidiagedit.svg.colours import as_rgba
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.fonts import text_width
from scidiagedit.svg.typeset import face_at

# Ems that a new box leaves on each side of its words.
PADDING = 0.5
# In CIE76, between words and their ground.
LEGIBLE = 45
CANVAS = "canvas"


def carry_out(figure: Figure, action: given.Action) -> Figure:
    """Raises `ItemError`."""
    sheet = Sheet(figure, ocr=True)
    find, scale = sheet.survey.find, sheet.survey.reading.scale
    match action:
        case given.Relabel():
            _write(sheet, find(action.object), action.text, action.align)
        case given.Restyle():
            restyle(sheet, sheet.survey.find_all(action.objects), _look(action, scale))
        case given.Move():
            things = sheet.survey.find_all(action.objects)
            layout.move(sheet, things, _offset(sheet, things, action))
        case given.Resize():
            box = transformed_box(given.box_of(action.box), sheet.survey.to_pixels)
            if action.object == CANVAS:
                sheet.set_canvas(box, crop=True)
            else:
                layout.resize(sheet, find(action.object), box)
        case given.Remove():
            things = sheet.survey.find_all(action.objects)
            # An axis or a rule may end at a label, and is no part of it.
            joined = [x for x in things if not (action.keep_arrows or isinstance(x, Label))]
            layout.remove(sheet, things, contents=not action.keep_contents, lines_at=joined)
        case given.MakeRoom():
            axis = "xy".index(action.axis)
            at = _point(sheet, (action.at, action.at))[axis]
            make_room(sheet, axis, at, action.amount * scale, _span(sheet, axis, action.span), {})
        case given.Duplicate():
            things = sheet.survey.find_all(action.objects)
            # Of a swatch and its caption, it is the caption that takes the words.
            things.sort(key=lambda x: bool(action.text) and sheet.survey.title(x) is None)
            offset, label = _offset(sheet, things, action), sheet.survey.title(things[0])
            if action.text and label and [label] == things and _is_crowded(label, offset, sheet.scene):
                name = sheet.new_name(action.name, "new-label")
                set_anew(sheet, label, action.text, offset, name, "middle" if action.to else None)
                return sheet.finished()
            sheet, _, words = _duplicate(sheet, things, offset, action.text, action.name)
            if action.text:
                sheet = _reworded(sheet, words, label, action.text, centred=bool(action.to) and [label] == things)
        case given.Reroute():
            _reroute(sheet, action)
        case given.Connect():
            _connect(sheet, action)
        case given.InsertBetween():
            sheet = _insert(sheet, action)
    return sheet.finished()


def _label(sheet: Sheet, thing: Thing) -> Label:
    """Its own, or for a shape that has none, the nearest in a box that could be read on its fill."""
    scene = sheet.scene
    if label := sheet.survey.title(thing):
        return label
    if not isinstance(thing, Node) or scene.captions(thing) or scene.is_frame(thing) or not scene.labels:
        raise ItemError(f"{sheet.survey.names[thing]} has no label of its own. Name a label, or duplicate one into it.")
    legible = [x for x in scene.labels if distance(x.main.colour, thing.fill) > LEGIBLE] or scene.labels
    return min(legible, key=lambda x: (not x.live, bool(x.main.angle), scene.whole(x) is x, x.box.gap(thing.box)))


def _write(sheet: Sheet, thing: Thing, text: str, anchor: str | None) -> None:
    label, captions = _label(sheet, thing), sheet.scene.captions(thing)
    if captions[1:] and not sheet.scene.is_frame(thing) and not all(x.live for x in captions):
        names = ", ".join(sheet.survey.names[x] for x in captions)
        raise ItemError(f"the words in {sheet.survey.names[thing]} are several labels. Name one of {names}.")
    if label is sheet.survey.title(thing):
        relabel(sheet, label, text, anchor)
    else:
        offset = thing.box.centre[0] - label.box.centre[0], thing.box.centre[1] - label.box.centre[1]
        set_anew(sheet, label, text, offset, fresh(f"{sheet.survey.names[thing]}-label", sheet.taken), "middle")


def _look(action: given.Restyle, scale: float) -> Look:
    def colour(stated: str | None) -> str | None:
        if stated is None or stated == "none":
            return stated
        if (rgba := as_rgba(stated)) is None:
            raise ItemError(f"{stated!r} is no colour. Write it as #rrggbb.")
        return to_hex(shown) if (shown := paint(INITIAL | {"fill": rgba}, "fill")) else "none"

    if not action.model_dump(exclude={"objects"}, exclude_none=True):
        raise ItemError("it asks for nothing.")
    return Look(
        fill=colour(action.fill),
        stroke=colour(action.stroke),
        width=action.width and action.width * scale,
        dashed=action.dashed,
        text_colour=colour(action.text_colour),
        font_size=action.font_size and action.font_size * scale,
        bold=action.bold,
        italic=action.italic,
        font=action.font,
    )


def _point(sheet: Sheet, stated: Sequence[float]) -> Point:
    x, y = sheet.survey.to_pixels.transformPoint(stated)
    return x, y


def _offset(sheet: Sheet, things: Sequence[Thing], action: given.Placing) -> Point:
    if action.by and not action.to:
        return action.by[0] * sheet.survey.reading.scale, action.by[1] * sheet.survey.reading.scale
    if action.to and not action.by:
        (x, y), centre = _point(sheet, action.to), Box.union(thing.box for thing in things).centre
        return x - centre[0], y - centre[1]
    raise ItemError("give either `by` or `to`.")


def _span(sheet: Sheet, axis: int, stated: Sequence[float] | None) -> tuple[float, float] | None:
    low, high = sorted(_point(sheet, (each, each))[1 - axis] for each in stated or (0, 0))
    return (low, high) if stated else None


def _duplicate(
    sheet: Sheet, things: Sequence[Thing], offset: Point, text: str | None, wanted: str | None
) -> tuple[Sheet, str, str]:
    """The sheet to go on with, the copy's name, and that of what takes the new words. A box is widened for them."""
    name, first = sheet.new_name(wanted, f"new-{type(things[0]).__name__.lower()}"), things[0]
    label = sheet.survey.title(first)
    grown = _fitted(sheet, first, text) if text else first.box
    box = transformed_box(grown.shifted(*offset), sheet.survey.to_units)
    names = layout.duplicate(sheet, things, offset, name)
    if grown != first.box:
        sheet = sheet.next()
        layout.resize(sheet, sheet.survey.find(name), transformed_box(box, sheet.survey.to_pixels), refit=True)
    return sheet, name, names.get(label or first, name)


def _is_crowded(label: Label, offset: Point, scene: Scene) -> bool:
    """Whether a copy with its old words could not be told from what is there, though one with the new words may."""
    place = shapely.box(*label.box.shifted(*offset).grown(label.size / 2))
    others = (x.geometry.boundary if isinstance(x, Node) else x.geometry for x in scene.things)
    return any(place.intersects(x) for x in others)


def _reworded(sheet: Sheet, name: str, label: Label | None, text: str, *, centred: bool) -> Sheet:
    """With new words in the copy of that label, which keep its centre if `centred`, and else its flush edge."""
    sheet = sheet.next()
    try:
        copy = sheet.survey.find(name)
    except ItemError as error:
        raise ItemError(
            "the copy could not be read there. It may have its ground's colour, or lie on other words. "
            "Copy another label, or put it elsewhere."
        ) from error
    if label and not (isinstance(copy, Label) and copy.text.split() == label.text.split()):
        raise ItemError("the copy's words would run into other words, or be crossed. Put it where there is room.")
    _write(sheet, copy, text, "middle" if centred or (label and icon_of(copy, sheet.scene)) else None)
    return sheet


def _fitted(sheet: Sheet, thing: Thing, text: str) -> Box:
    """Its box, once that holds these words in place of its own."""
    label, box = _label(sheet, thing), thing.box
    own, is_bare = sheet.survey.own(label), sheet.survey.title(thing) is None
    has_an_icon = icon_of(label, sheet.scene) is not None
    if (
        not (isinstance(thing, Node) and own and (is_bare or has_an_icon or is_centred(label, sheet.scene, 0)))
        or label.main.angle
        or sheet.scene.is_frame(thing)
    ):
        return box
    face, lines = face_at(sheet.survey.prepared[own[0]]), text.split("\n")

    def length(words: str) -> float:
        """Scripts count at full size."""
        bare = words.translate(dict.fromkeys(b"_^{}")).split("\n")
        return max(text_width(line, face.family, label.size, face.bold, face.italic) for line in bare)

    longest = length(text)
    was, rows = (0, 0) if is_bare else (label.box.width, len(label.lines))
    spare = box.width - was if has_an_icon else min(box.width - was, 2 * PADDING * label.size)
    # Words have less room in a shape that is not a box.
    share = 1 if thing.form in ("rectangle", "rounded") else 1.3
    width = max(box.width, share * longest + spare) if is_bare or longest > length(words_of(label)) else box.width
    height = max(box.height, share * (1.2 * len(lines) + 0.3) * label.size) if lines[rows:] else box.height
    if thing.form == "ellipse" and abs(box.width - box.height) < 1 and (width, height) != (box.width, box.height):
        width = height = max(width, height)
    return box if (width, height) == (box.width, box.height) else Box(0, 0, width, height).centred_on(box.centre)


def _end(sheet: Sheet, name: str | None, point: Sequence[float] | None) -> Thing | Point | None:
    return _point(sheet, point) if point else sheet.survey.find(name) if name else None


def _edge(sheet: Sheet, name: str) -> Edge:
    if not isinstance(edge := sheet.survey.find(name), Edge):
        raise ItemError(f"{name} is no arrow or line.")
    return edge


def _routed(
    sheet: Sheet,
    action: given.Course,
    like: Edge,
    ends: Sequence[Thing | Point],
    kept: Sequence[Point | None],
    old: Edge | None,
) -> Edge:
    """`kept` are the places at which the ends would rather stay."""
    if ends[0] == ends[1] and not action.via:
        raise ItemError("a line from a thing to itself needs points to pass through (`via`).")
    sides = (action.source_side, action.target_side)
    terminals = [replace(terminal(sheet.survey, ends[at], like, at, kept[at]), side=sides[at]) for at in (0, 1)]
    via = [_point(sheet, each) for each in action.via or ()]
    if like.block and action.shape not in (None, "straight"):
        raise ItemError("a broad arrow can only be straight. Draw another with edit-elements.")
    shape = "straight" if like.block else action.shape
    if old and arrows.is_curved(old) and not (shape or via or any(sides)):
        stays = zip(terminals, kept, (like.route[0], like.route[-1]), strict=True)
        shifts = [np.subtract(end.area.centroid.coords[0], was) for end, point, was in stays if not point]
        shape, via = "curve", [tuple(resampled(old.points, 3)[1] + np.sum(shifts, axis=0) / 2)]
    points = arrows.course(sheet.survey, terminals, like, [*ends, old], shape, via)
    if len(points) < 2 or shapely.LineString(points).length < 1:
        raise ItemError("the line would have no length.")
    if any(sides) and not via and any(is_deep_in(points, x.area, sheet.scene.em) for x in terminals if x.side):
        raise ItemError("from that side, such a line would run through the box itself. Name another side.")
    return replace(arrows.along(like, points), heads=like.heads if action.heads is None else action.heads)


def _connect(sheet: Sheet, action: given.Connect) -> None:
    start, end = _end(sheet, action.source, action.source_point), _end(sheet, action.target, action.target_point)
    if start is None or end is None:
        raise ItemError("give a source or a source_point, and a target or a target_point.")
    near = start if isinstance(start, tuple) else start.box.centre
    like = _edge(sheet, action.like) if action.like else arrows.usual_arrow(sheet.survey, near)
    look = _routed(sheet, action, like, (start, end), (None, None), None)
    if not action.like:
        look = replace(look, heads=1 if action.heads is None else action.heads, dashed=False)
    look = look if action.dashed is None else replace(look, dashed=action.dashed)
    arrows.connect(sheet, like, look, sheet.new_name(action.name, "new-arrow"))


def _reroute(sheet: Sheet, action: given.Reroute) -> None:
    edge, way = _edge(sheet, action.arrow), -1 if action.reverse else 1
    look = arrows.along(edge, edge.points[::way])
    if action.model_dump(exclude={"arrow", "heads", "reverse"}, exclude_none=True):
        stated = (_end(sheet, action.source, action.source_point), _end(sheet, action.target, action.target_point))
        points, were = (look.route[0], look.route[-1]), arrows.joined(sheet.survey, edge)[::way]
        ends = [
            new or (point if old is None or isinstance(old, Edge) else old)
            for new, old, point in zip(stated, were, points, strict=True)
        ]
        look = _routed(
            sheet, action, edge, ends, [None if new else point for new, point in zip(stated, points, strict=True)], edge
        )
    heads = edge.heads if action.heads is None else action.heads
    if (look.route, heads) == (arrows.along(edge, edge.points).route, edge.heads):
        raise ItemError(f"{action.arrow} is like that already.")
    arrows.redraw(sheet, {edge: replace(look, heads=heads)})


def _insert(sheet: Sheet, action: given.InsertBetween) -> Sheet:
    """Each line between the two becomes two."""
    survey, scene = sheet.survey, sheet.scene
    one, other, like = (scene.whole(survey.find(x)) for x in (action.first, action.second, action.like or action.first))
    if one is other or any(isinstance(x, Edge) for x in (one, other, like)):
        raise ItemError("name two boxes or labels, and a third or one of them as `like`.")
    sheet.refuse_pixels(one, other)
    links = {
        survey.names[edge]: [survey.names[end.target] for end in ends if end.target]
        for edge, ends in scene.ends.items()
        if {end.target for end in ends} == {one, other}
    }
    slot = slot_between(scene, one, other, _fitted(sheet, like, action.text))
    centre, name = survey.to_units.transformPoint(slot.centre), survey.names[like]
    if slot.room:
        span = _span(sheet, slot.axis, action.span) or lane_of(scene, one, other, slot.axis)
        make_room(sheet, slot.axis, slot.at, slot.room, span, stacks_without(scene, one, other))
        sheet = sheet.next()
    like = sheet.survey.find(name)
    x, y = _point(sheet, centre)
    offset = x - like.box.centre[0], y - like.box.centre[1]
    label = sheet.survey.title(like)
    sheet, name, words = _duplicate(sheet, [like], offset, action.text, action.name)
    for link, (source, target) in links.items():
        sheet = sheet.next()
        _lead_through(sheet, _edge(sheet, link), [sheet.survey.find(each) for each in (source, name, target)])
    return _reworded(sheet, words, label, action.text, centred=label is like)


def _lead_through(sheet: Sheet, edge: Edge, steps: Sequence[Thing]) -> None:
    """A line that passes through the new step is cut there, and any other is routed anew."""
    halves = []
    for at, ends in enumerate(pairwise(steps)):
        area = terminal(sheet.survey, steps[1], edge, 1 - at).area
        pieces = shapely.get_parts(edge.geometry.difference(area))
        if len(pieces) == 2 and is_square(edge.points):
            halves.append(arrows.along(edge, shapely.get_coordinates(pieces[at])))
        else:
            kept = (None, edge.route[-1]) if at else (edge.route[0], None)
            halves.append(_routed(sheet, given.Course.model_validate({}), edge, ends, kept, edge))
    arrows.connect(sheet, edge, halves[1], sheet.new_name(None, f"{sheet.survey.names[steps[1]]}-arrow"))
    arrows.redraw(sheet, {edge: halves[0]})
