"""What an edit visibly did, in canvas units.

Two readings of a figure differ also where the figure does not, so they do not decide what changed. Each element that
changed is told of under the object that it drew, by its own paint, and only if a pixel of its own has changed.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from scidiagedit.editors.agent.listing import (
    canvas_of,
    course_of,
    heading,
    line_of,
    paints_of,
    place_of,
    stated,
    words_in,
    written,
)
from scidiagedit.editors.agent.overlay import PLAIN, Overlay
from scidiagedit.editors.sheet.labels import words_of
from scidiagedit.editors.sheet.lettering import wording
from scidiagedit.editors.sheet.markup import owner_of
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.groups import grouped
from scidiagedit.geometry.paths import transformed, transformed_box
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.svg.typeset import face_at, pieces

MOST_NAMED = 25
# Pixels by which two readings of one place differ.
JITTER = 2.5
# The share by which two readings of one width differ.
ROUNDED = 0.09
# Ems. A smaller shape or line in a raster may be a piece of a word that could not be read.
SPECK = 2.5
# The shares of a thing's ink at which it is partly covered, and wholly.
PARTLY, WHOLLY = 0.12, 0.9


def differences(overlay: Overlay) -> list[str]:
    before, after = overlay.before, overlay.after
    known, born = set(before.names.values()), defaultdict[str, list[str]](list)
    for name in (name for name in after.leaves if name not in before.leaves):
        born[name if name in known else owner_of(name)].append(name)
    loose = overlay.touched.intersection(before.leaves).difference(before.parts(*before.things))
    olds: list[tuple[Thing | None, str, list[str]]] = [(x, before.names[x], before.parts(x)) for x in before.things]
    lines, moved = list[str](), defaultdict[str, list[str]](list)
    for thing, name, old in [*olds, *((None, name, [name]) for name in before.in_order(loose))]:
        new = [*(x for x in old if x in after.leaves), *(x for owner in (name, *old) for x in born.pop(owner, ()))]
        title = heading(thing, before) if thing else f"{name} {before.leaves[name][0].tag}"
        if overlay.touched.isdisjoint([*old, *new]):
            lines += _covered_pixels(thing, overlay) if thing and not old else []
            continue
        place = Box.union(survey.place_of(parts) for survey, parts in ((before, old), (after, new)) if parts)
        place = place.grown(before.scene.em / before.reading.scale)
        if not overlay.shows([*old, *new], place) or _is_only_near_a_change(thing, old, new, overlay):
            continue
        lines += _hidden_words(thing, overlay) if thing else ()
        # What lay hidden under it may stay.
        is_removed = set(new) <= set(old).difference(before.own(thing) or old if thing else old)
        if is_removed or overlay.has_vanished(new):
            lines.append(f"{'Removed' if is_removed else 'No longer seen:'} {title}")
            continue
        offset = overlay.offset(old) if old == new else None
        changes = list(_restyled(thing, old, new, overlay))
        changes += _reshaped(thing, old, new, overlay) if offset is None else ()
        if offset is not None and offset.any():
            moved[written(offset)].append(name)
        elif not changes and overlay.shows([*old, *new], place_of(thing, before) if thing else place, PLAIN):
            spot = written(overlay.spot([*old, *new]))
            changes = [f"it keeps its place and its paint, but its ink differs in {spot}. Enlarge that to see how"]
            # It was drawn anew as it was, without a line that it shared its head with.
            changes *= not (
                isinstance(thing, Edge) and overlay.touched.intersection(before.parts(*before.sharers(thing)))
            )
        lines += [f"Changed {title}: {'; '.join(changes)}"] * bool(changes)
    # What concerns the whole comes first, as a long list is cut short.
    first = [f"Moved by {offset}: {few(names)}" for offset, names in moved.items()]
    if canvas_of(before.root) != canvas_of(after.root):
        first.append(f"The canvas was {written(canvas_of(before.root))}, and is {written(canvas_of(after.root))}")
    if stray := overlay.unexplained():
        held = [before.names[x] for x in before.things if stray.holds(place_of(x, before).centre)]
        first.append(f"The picture differs in {written(stray)}" + f", at {few(held)}" * bool(held))
    return [*first, *_left_behind(overlay), *_added([x for names in born.values() for x in names], overlay), *lines]


def _is_only_near_a_change(thing: Thing | None, old: Sequence[str], new: Sequence[str], overlay: Overlay) -> bool:
    """A line that has lost only what it shared or was taken to have, or a white sheet under everything."""
    before = overlay.before
    if thing is None:
        return old == new and all(
            paints_of(old, x) == {"fill": ["#ffffff"], "dashed": ["no"]} for x in (before, overlay.after)
        )
    own = [x for x in before.own(thing) if not before.owners[x][1:]] or old
    return isinstance(thing, Edge) and set(new) < set(old) and overlay.touched.isdisjoint(own)


def few(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)


def _added(born: Sequence[str], overlay: Overlay) -> Iterator[str]:
    """New elements that are no object of their own are told of as they are, and so never as a change to a neighbour."""
    before, after = overlay.before, overlay.after
    seen = {name for x in before.things for name in before.own(x) or before.parts(x)}
    left, fresh = dict.fromkeys(born, "which is not listed as an object"), set(born)
    for thing in after.things:
        parts, place = after.parts(thing), place_of(thing, after)
        own = after.own(thing) or parts
        left |= dict.fromkeys(left.keys() & parts, f"which is listed together with other ink, as {after.names[thing]}")
        if isinstance(thing, Label) and not thing.live and any(x.overlap(thing.box) for x in after.scene.rasters):
            continue  # it is read from pixels, whatever lies on them
        # A copy may stand just where its model stood, and change no pixel.
        # An arrow may share an old head.
        if own and fresh.issuperset(own[:1] if isinstance(thing, Edge) and after.sharers(thing) else own):
            yield f"Added {line_of(thing, after)}"
            # Two new arrows may be read as one, but each has a head that is named after it.
            others = {owner_of(x) for x in parts if x != owner_of(x)} - {after.names[thing]}
            left = {name: note for name, note in left.items() if name not in parts or owner_of(name) in others}
        elif seen.isdisjoint(own) and overlay.touched.isdisjoint(own) and overlay.shows(own, place, PLAIN):
            yield f"Now seen: {line_of(thing, after)}"
    left = {name: note for name, note in left.items() if overlay.shows([name], after.place_of([name]))}
    for name in [x for x in left if _is_a_patch(x, after)]:
        where, paints = written(after.place_of([name])), stated(paints_of([name], after))
        yield f"Added {name}, a patch on the raster in {where} {paints}"
        del left[name]
    for note in dict.fromkeys(left.values()):
        names = [x for x in left if left[x] == note]
        where, paints = written(after.place_of(names)), stated(paints_of(names, after))
        yield f"Added {few(names)} in {where} {paints}, {note}. Look at the picture"


def _is_a_patch(name: str, survey: Survey) -> bool:
    is_paint = survey.leaves[name][0].tag not in ("text", "image") and not survey.paint(name, "stroke")
    return is_paint and not survey.owners.get(name) and any(x.overlap(survey.boxes[name]) for x in survey.scene.rasters)


def _left_behind(overlay: Overlay) -> Iterator[str]:
    """A badge, a junction or a line's label that stayed, when what it sat on has gone or moved."""
    before, after, em = overlay.before, overlay.after, overlay.before.scene.em
    hosts = [x for x in before.things if isinstance(x, Node | Edge) and not overlay.touched.isdisjoint(before.own(x))]
    seats: list[tuple[Thing, Thing]] = [(x, edge) for x, edge in before.lines_under.items() if edge in hosts]
    aside = (x for x in before.scene.labels if x not in before.scene.lines_under and hosts)
    seats += [
        (x, edge) for x in aside if (edge := before.scene.line_by(x)) and edge in hosts and not _is_a_title(x, before)
    ]
    for shape in (x for x in before.things if isinstance(x, Node | Picture) and not before.scene.is_frame(x)):
        core, is_small = shape.geometry.buffer(-JITTER), max(shape.box.width, shape.box.height) < SPECK * em
        for seat in (x for x in hosts if core.intersects(x.geometry)):
            # The boundary of a line is its ends.
            is_at_rim = core.intersects(seat.geometry.boundary)
            is_threaded = (
                shape.box.width < 2 * SPECK * em and not is_at_rim and seat.geometry.distance(core.centroid) < JITTER
            )
            seats += [(shape, seat)] * bool(is_threaded if isinstance(seat, Edge) else is_small and is_at_rim)
    for thing, host in seats:
        place = shapely.box(*transformed_box(place_of(thing, before), after.to_pixels))
        reach = thing.geometry.distance(host.geometry) + em if isinstance(thing, Label) else 0
        is_still_on = any(x.geometry.distance(place) <= reach for x in _heirs(before.own(host), after))
        if not is_still_on and (parts := before.parts(thing)) and overlay.touched.isdisjoint(parts):
            yield f"Left behind: {heading(thing, before)}, which sat on {before.names[host]}"


def _is_a_title(label: Label, survey: Survey) -> bool:
    """Of its frame, or of a picture."""
    frame = survey.scene.parents.get(label)
    return bool(frame and survey.title(frame) is label) or survey.is_by_a_picture(label)


def _hidden_words(thing: Thing, overlay: Overlay) -> Iterator[str]:
    """They go with what covers them, and may be words that an earlier edit hid by mistake."""
    before, parts = overlay.before, overlay.before.parts(thing)
    for name in parts if overlay.touched.issuperset(parts) else ():
        drawn = before.leaves[name][0]
        words = wording(drawn.element) if drawn.tag == "text" and name not in before.own(thing) else ""
        # A halo or a shadow has its label's words.
        if words not in words_in(thing, before):
            yield f"Went with {before.names[thing]}, which hid it: {name} text {json.dumps(words, ensure_ascii=False)}"


def _covered_pixels(thing: Thing, overlay: Overlay) -> Iterator[str]:
    """A patch over a raster is told of by what it hides. A picture may show the same things again."""
    before, is_round = overlay.before, isinstance(thing, Node) and thing.form == "ellipse" and thing.stroke is not None
    is_plain = is_round or isinstance(thing, Label) or bool(getattr(thing, "heads", None))
    is_plain = is_plain or (isinstance(thing, Picture) and thing.pictorial)
    if not is_plain and max(thing.box.width, thing.box.height) < SPECK * before.scene.em:
        return
    is_shape = isinstance(thing, Node) and thing.form != "brace"
    share, covers = overlay.patches(thing.geometry.boundary if is_shape else thing.geometry)
    if share <= PARTLY:
        return
    how = "Painted over" if share > WHOLLY else "Partly painted over"
    if any(overlay.after.leaves[name][0].tag == "image" for name in covers):
        yield f"Now {'partly ' * (share <= WHOLLY)}under the picture {few(covers)}: {heading(thing, before)}"
    else:
        yield f"{how} by {few(covers)}: {heading(thing, before)}"


def _restyled(thing: Thing | None, old: Sequence[str], new: Sequence[str], overlay: Overlay) -> Iterator[str]:
    """Its words and paint. Those of a shadow, or of marks that merely lie in it, are not its own."""
    before, after = overlay.before, overlay.after
    others = set(old).difference(before.own(thing) or old) if thing else set()
    for name in before.in_order(others.intersection(new, overlay.touched).difference(after.shadows)):
        had, has = (paints_of([name], survey)["fill"] for survey in (before, after))
        if had != has and isinstance(thing, Label) and thing.live:
            yield f"{name} behind it, fill {few(had) or 'none'} → {few(has) or 'none'}"
    old, new = ([x for x in y if x not in others and x not in after.shadows] for y in (old, new))
    was, now = _words(old, before), _words(new, after)
    were, are = paints_of(old, before, thing), paints_of(new, after, thing)
    is_set_anew = isinstance(thing, Label) and bool(now) and not was
    if now != (words_of(thing) if isinstance(thing, Label) and is_set_anew else was):
        yield f"it reads {json.dumps(now, ensure_ascii=False)}"
    if is_set_anew:
        yield f"it is set anew as text of one style, in the nearest font that there is: {stated(are)}"
        return
    slanted = [_italics(names, survey) for names, survey in ((old, before), (new, after))]
    if all(slanted) and set(were["italic"]) == set(are["italic"]) == {"yes", "no"} and slanted[0] != slanted[1]:
        yield f"its italic letters {slanted[0]} → {slanted[1]}"
    # Dashes may be loose pieces, and a line a filled outline. The elements then state no pen.
    if getattr(thing, "dashed", False):
        were["dashed"] = ["yes"]
        are["dashed"] = ["yes"] if any(getattr(x, "dashed", False) for x in _heirs(new, after)) else are["dashed"]
    pen = [f"{thing.width / before.reading.scale:.2g}"] if isinstance(thing, Edge) else []
    # A head that is drawn anew may be made in another way, and look the same.
    shaft = [x for x in new if x in old or not x.startswith(f"{owner_of(x)}.head")]
    were["width"], are["width"] = _unmatched(_widths(old, before) or pen, _widths(shaft, after))
    for key in (key for key in {**were, **are} if set(were[key]) != set(are[key])):
        # A head that keeps its colour must be told of, unlike a coat of paint that lies under a box's fill.
        kept = set() if isinstance(thing, Edge) else set(were[key]) & set(are[key])
        kept = set() if kept in (set(were[key]), set(are[key])) else kept
        left = ([x for x in values if x not in kept] for values in (were[key], are[key]))
        gone, came = ("in part" if set(values) == {"yes", "no"} else few(values) for values in left)
        if key in ("fill", "stroke") or (gone and came):
            yield f"{key} {gone or 'none'} → {came or 'none'}"


def _words(names: Sequence[str], survey: Survey) -> str:
    """Several elements may draw one line, in any order."""
    texts = [(survey.boxes[name], x.element) for name in names for x in survey.leaves[name] if x.tag == "text"]
    rows = grouped(texts, lambda a, b: a[0].y0 < b[0].centre[1] < a[0].y1 or b[0].y0 < a[0].centre[1] < b[0].y1)
    return "\n".join(" ".join(wording(x) for _, x in sorted(row, key=lambda each: each[0].x0)) for row in rows)


def _italics(names: Sequence[str], survey: Survey) -> str:
    texts = (x.element for name in names for x in survey.leaves[name] if x.tag == "text")
    return "".join(words.strip() for text in texts for span, _, words in pieces(text) if face_at(span).italic)


def _widths(names: Sequence[str], survey: Survey) -> list[str]:
    """Of each element, the largest first. A line's head and its halo have their own, which may equal the line's."""
    ranked = sorted(names, key=lambda x: -survey.boxes[x].width - survey.boxes[x].height)
    return [width for name in ranked for width in paints_of([name], survey)["width"]]


def _unmatched(were: Sequence[str], are: Sequence[str]) -> tuple[list[str], list[str]]:
    """The first width that went and the first that came. One that is drawn anew is rounded."""
    gone, came = list[str](), list(are)
    for width in were:
        twin = next((x for x in came if math.isclose(float(x), float(width), rel_tol=ROUNDED)), None)
        came.remove(twin) if twin else gone.append(width)
    return gone[:1], came[:1]


def _reshaped(thing: Thing | None, old: Sequence[str], new: Sequence[str], overlay: Overlay) -> Iterator[str]:
    """The new reading speaks only if it finds one object in just these elements."""
    before, after = overlay.before, overlay.after
    heirs, is_shared = _heirs(new, after), any(before.owners.get(name, [])[1:] for name in new)
    heirs = [x for x in heirs if not (thing and is_shared) or after.names[x] == before.names[thing]]
    # Arrows whose heads lie on each other are each read with both.
    if isinstance(thing, Edge) and all(getattr(x, "heads", None) == thing.heads for x in heirs):
        heirs = [x for x in heirs if after.names[x] in old or after.names[x] not in before.leaves] or heirs
    drawn = [x for x in after.own(heirs[0]) if not after.owners[x][1:]] if len(heirs) == 1 else None
    twin = heirs[0] if drawn is not None and set(drawn) <= set(new) else None
    if thing and twin and after.names[twin] != before.names[thing]:
        yield f"it is now named {after.names[twin]}"
    reach = JITTER / before.reading.scale
    if isinstance(thing, Edge) and isinstance(twin, Edge):
        were, are = course_of(thing, before), course_of(twin, after)
        one, other = transformed(thing.points, before.to_units), transformed(twin.points, after.to_units)
        is_turned = math.dist(one[0], other[0]) > reach and thing.heads == twin.heads == 1
        is_bent = shapely.LineString(one).hausdorff_distance(shapely.LineString(other)) > reach
        is_new = is_bent or is_turned
        keys = [key for at, key in enumerate(("from", "to")) if _has_left(thing, twin, at, overlay, is_new=is_new)]
        # A head may be there, and yet not be read as one.
        is_read = twin.heads > thing.heads or set(new) <= {*after.own(twin), *after.shadows, *old}
        keys += ["route"] * is_new + ["heads"] * is_read
        yield from (f"{key} {were[key]} → {are[key]}" for key in keys if were[key] != are[key])
    elif thing and twin:
        if isinstance(thing, Node) and isinstance(twin, Node) and thing.form != twin.form:
            yield f"its form {thing.form} → {twin.form}"
        if np.abs(np.subtract(place_of(thing, before), place_of(twin, after))).max() > reach:
            yield f"its box is {written(place_of(twin, after))}"
    elif not is_shared and (isinstance(thing, Edge) or not old or before.place_of(old) != after.place_of(new)):
        yield f"it is drawn in {written(after.place_of(new))}"
        if thing and heirs:
            yield f"list-objects now has it under {few([after.names[x] for x in heirs])}"


def _has_left(old: Edge, new: Edge, at: int, overlay: Overlay, *, is_new: bool) -> bool:
    """An end that is as near to its object as it was is still on it, though another may be read as its target."""
    before, after = overlay.before, overlay.after
    target = before.scene.ends[old][at].target
    named = [x for x in after.things if target and after.names[x] == before.names[target]]
    twin = next(iter(named or _heirs(before.own(target) if target else [], after)), None)
    if target is None or twin is None:
        was, now = before.to_units.transformPoint(old.route[-at]), after.to_units.transformPoint(new.route[-at])
        return is_new and math.dist(was, now) > JITTER / before.reading.scale
    return gap_to(twin, new.route[-at], after) > gap_to(target, old.route[-at], before) + JITTER / before.scene.em


def gap_to(target: Thing | None, end: Point, survey: Survey) -> float:
    """In ems. A line ends on the rim of a shape, and not just somewhere in it."""
    if target is None:
        return math.inf
    outline = target.geometry.boundary if isinstance(target, Node) and target.form != "brace" else target.geometry
    return float(outline.distance(shapely.Point(end))) / survey.scene.em


def _heirs(names: Sequence[str], survey: Survey) -> list[Thing]:
    return list(dict.fromkeys(x for name in names for x in survey.owners.get(name, ())))
