"""Moving, resizing, copying and removing objects, with what is in them and the lines that join them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import shapely
from fontTools.misc.transform import Identity

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.sheet.arrows import joined, redraw
from scidiagedit.editors.sheet.erasing import erase
from scidiagedit.editors.sheet.following import follow
from scidiagedit.editors.sheet.labels import set_anew, words_of
from scidiagedit.editors.sheet.markup import fresh
from scidiagedit.editors.sheet.restyle import draw_node
from scidiagedit.editors.sheet.sheet import Sheet, Warp
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.forms import ideal
from scidiagedit.geometry.paths import Points, Vector, area_of, as_points, transformed
from scidiagedit.scene.alignment import onto
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.rims import SLACK
from scidiagedit.scene.scene import BADGE

# Pixels. A smaller shift is the rounding of a box that the listing gave.
STILL = 0.5
# A label lies on another if they share this much of the smaller.
ON_TOP = 0.1


def move(sheet: Sheet, things: Sequence[Thing], offset: Point) -> None:
    going = sheet.survey.with_contents(things)
    # Words in a raster are covered and set anew, unless they may have been misread.
    words = [x for x in things if isinstance(x, Label) and x.sure and sheet.survey.is_pixels(x)]
    sheet.parts(*(x for x in going if x not in words))
    _refuse_burial(sheet.survey, going, offset)
    for label in words:
        erase(sheet, label)
    for label in words:
        set_anew(sheet, label, words_of(label), offset, sheet.survey.names[label])
    # A line that shares an element with a shape cannot bend, and goes as the shape does.
    lines = [x for x in going if isinstance(x, Edge) and all(isinstance(y, Edge) for y in sheet.survey.sharers(x))]
    # A line that is named itself is taken off what it joins.
    loose = [x for x in lines if x in things and set(going).isdisjoint(joined(sheet.survey, x))]
    if loose:
        sheet.transform(sheet.parts(*loose), Identity.translate(*offset))
    shifts: dict[Thing, Vector] = {thing: np.array(offset) for thing in going if thing not in lines}
    arrange(sheet, shifts, {}, {x: shifting(offset) for x in lines if x not in loose})


def _refuse_burial(survey: Survey, going: Sequence[Thing], offset: Point) -> None:
    """Words under other words could no longer be named, and the next move would take both."""
    staying = [x for x in survey.scene.labels if x not in going]
    for label, other in product((x for x in going if isinstance(x, Label)), staying):
        most, pairs = ON_TOP * min(label.box.area, other.box.area), list(product(label.lines, other.lines))
        was, now = (sum(x.box.shifted(*shift).overlap(y.box) for x, y in pairs) for shift in ((0, 0), offset))
        if was < most < now:
            advice = "Remove that first, or relabel it" if survey.is_pixels(other) else "Move that aside first"
            raise ItemError(f"{survey.names[label]} would lie on {survey.names[other]}. {advice}.")


def resize(sheet: Sheet, thing: Thing, box: Box, *, refit: bool = False) -> None:
    """A box's words keep their place in it. What a frame holds stays where it is, but for its title.

    With `refit`, a copy grows around words that are about to be longer, and no line follows.
    """
    if isinstance(thing, Label | Edge):
        raise ItemError(f"{sheet.survey.names[thing]} is no shape or picture. Use restyle or reroute.")
    sheet.parts(thing)
    scene, old = sheet.scene, thing.box
    corners, shifts = _by_corners(old, box), dict[Thing, Vector]()
    for each in scene.captions(thing) if scene.is_frame(thing) else sheet.survey.with_contents([thing])[1:]:
        centre = np.array([each.box.centre])
        is_at_rim = min(np.abs(np.subtract(each.box, old))) < 2 * scene.em
        # The caption of what the frame holds is no title, and a title takes its badge along.
        beside = [x for x in scene.children(thing) if isinstance(x, Node | Picture) and x.box.gap(each.box) < scene.em]
        is_title = is_at_rim and all(max(x.box.width, x.box.height) < BADGE * scene.em for x in beside)
        if not isinstance(each, Edge) and (is_title or not scene.is_frame(thing)):
            was, now = centre[0] - old.centre, corners(centre)[0] - box.centre
            # Its corner would take it past the middle of a box that shrinks, and out on the other side.
            now = np.where(was * now > 0, now, 0)
            is_kept = (np.abs(was) < scene.em / 2) | (refit and isinstance(each, Label))
            shifts[each] = box.centre + np.where(is_kept, was, now) - centre[0]
            going = sheet.survey.with_contents(beside) if scene.is_frame(thing) else []
            shifts |= {x: shifts[each] for x in going if not isinstance(x, Edge)}
    details = [x for x, on in sheet.survey.details.items() if on is thing and not sheet.survey.sharers(x)]
    for name in sheet.survey.parts(*details):
        sheet.warp(name, _stretch(thing, box))
    arrange(sheet, shifts, {thing: box}, {}, None if refit else _on_rim(thing, box))


def duplicate(sheet: Sheet, things: Sequence[Thing], offset: Point, name: str) -> dict[Thing, str]:
    """With their contents and the lines between them. Returns the copies' names, of which the first one's is `name`."""
    survey = sheet.survey
    copied = survey.with_contents(things)
    copied += [x for x in sheet.scene.edges if x not in copied and all(end in copied for end in joined(survey, x))]
    if strays := [x for x in copied if survey.is_pixels(x) and x not in things and isinstance(x, Edge | Picture)]:
        raise ItemError(
            f"{survey.names[things[0]]} is pixels, and has other ink in it than words ({survey.names[strays[0]]}). "
            "Copy a plainer box, or draw one with edit-elements."
        )
    drawn = [x for x in copied if survey.is_pixels(x) or not set(survey.sharers(x)) <= set(copied)]
    names = {x: name if x is things[0] else fresh(f"{name}-{type(x).__name__.lower()}", sheet.taken) for x in copied}
    for thing, own in ((x, names[x]) for x in drawn):
        if isinstance(thing, Node):
            draw_node(sheet, replace(thing, outline=as_points(np.add(_true_outline(thing), offset))), own)
        elif isinstance(thing, Label):
            set_anew(sheet, thing, words_of(thing), offset, own)
        else:
            sheet.parts(thing)
    if parts := survey.parts(*(x for x in copied if x not in drawn)):
        copies = sheet.copy(parts, Identity.translate(*offset), name)
        for thing in (x for x in reversed(copied) if x not in drawn):
            copies[survey.names[thing] if survey.names[thing] in copies else survey.parts(thing)[0]].set(
                "id", names[thing]
            )
    return names


def _true_outline(node: Node) -> Points:
    """Tracing leaves facets on a curve."""
    area = area_of(node.outline)
    return shapely.get_coordinates(ideal(area, node.form) if node.traced else area)[:-1]


def remove(sheet: Sheet, things: Sequence[Thing], *, contents: bool = True, lines_at: Sequence[Thing] = ()) -> None:
    """Also the lines that end on `lines_at` or on its contents, and the labels that are written on those lines."""
    scene, survey = sheet.scene, sheet.survey
    going = survey.with_contents(things) if contents else list(things)
    for cell in (x for x in things if isinstance(x, Node) and not set(survey.sharers(x)) <= set(going)):
        raise ItemError(
            f"{survey.names[cell]} shares its lines with its neighbours. Remove its label, and then close it up with "
            "make-room: at its middle, by minus its size."
        )
    if lines_at:
        shapes = [x for x in survey.with_contents(lines_at) if x in going]
        edges = [
            x
            for x in scene.edges
            if x not in going and any(end in shapes and not isinstance(end, Edge) for end in joined(survey, x))
        ]
        edges = [
            x
            for x in edges
            if not survey.is_pixels(x) and all(isinstance(y, Edge) or y in going for y in survey.sharers(x))
        ]
        going += [
            *edges,
            *(label for label, edge in survey.lines_under.items() if edge in edges and label not in going),
        ]
    patched = [x for x in going if isinstance(x, Label) and survey.is_pixels(x)]
    for label in patched:
        erase(sheet, label)
    tangled = {x: None for x in going if isinstance(x, Edge) and not set(survey.sharers(x)) <= set(going)}
    redraw(sheet, tangled)
    sheet.remove(sheet.parts(*(x for x in going if x not in patched and x not in tangled)))


def arrange(
    sheet: Sheet,
    shifts: Mapping[Thing, Vector],
    boxes: Mapping[Thing, Box],
    lines: Mapping[Thing, Warp],
    on_rims: Warp | None = None,
    done: Sequence[Thing] = (),
) -> None:
    """Things shift or take new boxes, and lines follow. `on_rims` takes the ends of lines on those that are resized."""
    survey = sheet.survey
    rigid = {thing: shifting(shift) for thing, shift in shifts.items()}
    stretched = {thing: _stretch(thing, box) for thing, box in boxes.items()}
    ends = rigid | (dict.fromkeys(boxes, on_rims) if on_rims else {})
    routes, shifts = follow(sheet, {**rigid, **stretched, **lines}, ends), dict(shifts)
    for label, edge in survey.lines_under.items():
        if edge in routes:
            # A label that is written on a line goes with it, unless the line still passes there.
            centre, route = shapely.Point(label.box.centre), shapely.LineString(routes[edge])
            gap = route.distance(shapely.Point(label.box.centre + shifts.get(label, np.zeros(2))))
            if abs(gap - edge.geometry.distance(centre)) > SLACK:
                share = edge.geometry.project(centre, normalized=True)
                was, now = (x.interpolate(share, normalized=True).coords[0] for x in (edge.geometry, route))
                shifts[label] = np.subtract(now, was)
    groups: dict[tuple[float, ...], list[Thing]] = {}
    for thing, shift in shifts.items():
        if thing not in done and np.abs(shift).max() > STILL and not survey.is_pixels(thing):
            groups.setdefault(tuple(shift), []).append(thing)
    for offset, things in groups.items():
        sheet.transform(survey.parts(*things), Identity.translate(*offset))
    for thing, warp in stretched.items():
        if not isinstance(thing, Node):
            sheet.transform(survey.parts(thing), onto(thing.box, boxes[thing]))
        for name in survey.parts(thing) if isinstance(thing, Node) and thing not in done else ():
            sheet.warp(name, warp)


def shifting(offset: Point | Vector) -> Warp:
    return lambda points: np.asarray(points + offset)


def _stretch(thing: Thing, box: Box) -> Warp:
    if isinstance(thing, Node) and thing.form in ("rectangle", "rounded"):
        return _by_corners(thing.box, box)
    return lambda points: transformed(points, onto(thing.box, box))


def _on_rim(thing: Thing, new: Box) -> Warp:
    """A line's end goes with its side. Along that side it stays where it is, as long as the side still passes there."""
    old = thing.box

    def warp(points: Points) -> Points:
        scaled = transformed(points, onto(old, new))
        if isinstance(thing, Node) and thing.form not in ("rectangle", "rounded"):
            return scaled
        was_along, is_along = ((points > x.grown(-SLACK)[:2]) & (points < x.grown(-SLACK)[2:]) for x in (old, new))
        return np.where(was_along, np.where(is_along, points, scaled), _by_corners(old, new)(points))

    return warp


def _by_corners(old: Box, new: Box) -> Warp:
    """Each quarter goes with its corner, so that round corners stay as round."""
    near, far = np.subtract(new, old).reshape(2, 2)

    def warp(points: Points) -> Points:
        aside = points - old.centre
        return np.asarray(points + np.where(aside < -1, near, np.where(aside > 1, far, (near + far) / 2)))

    return warp
