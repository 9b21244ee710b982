"""A figure's objects as the agent reads of them, and how they differ after an edit. All is in canvas units."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import shapely

from scidiagedit.editors.sheet.arrows import joined
from scidiagedit.editors.sheet.labels import words_of
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.edits.words import noun, title_of
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import to_hex
from scidiagedit.geometry.paths import Vector, transformed, transformed_box
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.svg.document import Element, serialize
from scidiagedit.svg.units import numbers

# A route with more corners is a curve, of which a few points are enough.
MOST_CORNERS = 8
MOST_NAMED = 25
# Pixels by which two readings of one box differ, once the canvas has another size.
JITTER = 2.5
# Ems. A smaller shape or line in a raster may be a piece of a word that could not be read.
SPECK = 2.5


def written(values: Iterable[float]) -> str:
    return "[" + " ".join(f"{round(value, 1 if abs(value) >= 10 else 2):zg}" for value in values) + "]"


def canvas_of(root: Element) -> Box:
    """Of a prepared tree."""
    left, top, width, height = numbers(root.get("viewBox"))
    return Box(left, top, left + width, top + height)


def place_of(thing: Thing, survey: Survey) -> Box:
    return transformed_box(thing.box, survey.to_units)


def words_in(thing: Thing, survey: Survey) -> str:
    label = thing if isinstance(thing, Label) else title_of(thing, survey.scene)
    return words_of(label) if label else ""


def heading(thing: Thing, survey: Survey) -> str:
    words = words_in(thing, survey)
    kind = "block arrow" if isinstance(thing, Edge) and thing.block else noun(thing, survey.scene)
    return f"{survey.names[thing]} {kind}" + f" {json.dumps(words, ensure_ascii=False)}" * bool(words)


def line_of(thing: Thing, survey: Survey) -> str:
    facts = (f"{key}={value}" for key, value in _facts(thing, survey).items() if value not in ("", "no"))
    place = [] if isinstance(thing, Edge) else [written(place_of(thing, survey))]
    notes = ["(pixels)"] if survey.is_pixels(thing) else ["(outlines)"] * (not getattr(thing, "live", True))
    return " ".join([heading(thing, survey), *place, *facts, *notes])


def differences(before: Survey, after: Survey) -> list[str]:
    """What the elements say has changed, as objects. So a thing that is merely read in another way is not listed."""
    touched, specks = touched_by(before, after), list[Box]()
    fresh = {name: transformed_box(after.boxes[name], after.to_units).grown(1) for name in touched & set(after.boxes)}
    twins, lines, moved = twins_of(before, after), list[str](), defaultdict[str, list[str]](list)
    told, read_anew = set(before.leaves), list[Thing]()
    for thing in before.things:
        parts, twin, name = before.parts(thing), twins.get(thing), heading(thing, before)
        is_touched = not touched.isdisjoint([*parts, *(after.own(twin) if twin else ())])
        told.update(after.parts(twin) if twin and is_touched else ())
        if twin and not (is_touched or before.sharers(thing) or _is_cut(thing, twin)):
            continue
        if pieces := _pieces(thing, before, after):
            told.update(after.parts(*pieces))
            read_anew += pieces
            continue
        offset = None if before.sharers(thing) else _offset(parts, before, after)
        has_moved = offset is not None and bool(offset.any())
        if offset is not None and has_moved:
            moved[written(offset)].append(before.names[thing])
        covers = [name for name, box in fresh.items() if box.contains(place_of(thing, before))]
        is_covered = bool(covers)
        # A patch over pixels is told of by what it hides.
        told.update(covers if not parts else ())
        if twin and (changes := list(_changes(thing, before, twin, after, is_rigid=has_moved))):
            lines.append(f"Changed {name}: {'; '.join(changes)}")
        elif not twin and parts and after.leaves.keys().isdisjoint(parts):
            lines.append(f"Removed {name}")
        elif not twin and _is_hidden(thing, before, after, is_covered=is_covered):
            is_speck = (
                not parts
                and not isinstance(thing, Label)
                and max(thing.box.width, thing.box.height) < SPECK * before.scene.em
            )
            specks.append(place_of(thing, before)) if is_speck else lines.append(f"No longer seen: {name}")
        elif is_touched and not has_moved and (not before.sharers(thing) or touched.isdisjoint(parts)):
            lines.append(f"Changed {name}: it is drawn otherwise")
    if specks:
        lines.append(
            f"No longer seen: small marks in the pixels, which may be letters, in {written(Box.union(specks))}"
        )
    for thing in (x for x in after.things if x not in twins.values() and x not in read_anew):
        if any(part not in before.leaves for part in after.own(thing) or after.parts(thing)):
            told.update(after.parts(thing))
            lines.append(f"Added {line_of(thing, after)}")
        elif isinstance(thing, Label) and thing.live and not any(map(before.owners.get, thing.ids)):
            # Tiny text may be made out at one scale and not at another.
            was_there = touched.isdisjoint(thing.ids) and canvas_of(before.root).contains(place_of(thing, after))
            if not was_there or before.reading.scale == after.reading.scale:
                lines.append(f"Now seen: {line_of(thing, after)}")
    if unread := [name for name in after.leaves if name not in told]:
        lines.append(f"Drew {_few(unread)}, which cannot be seen as an object of its own. Look at the picture")
    lines += [f"Moved by {offset}: {_few(names)}" for offset, names in moved.items()]
    if canvas_of(before.root) != canvas_of(after.root):
        lines.append(f"The canvas was {written(canvas_of(before.root))}, and is {written(canvas_of(after.root))}")
    return lines


def touched_by(before: Survey, after: Survey) -> set[str]:
    """The elements that came, went or changed."""
    states = [{name: _state(name, survey) for name in survey.leaves} for survey in (before, after)]
    return {name for name in (*before.leaves, *after.leaves) if states[0].get(name) != states[1].get(name)}


def twins_of(before: Survey, after: Survey) -> dict[Thing, Thing]:
    """What each object has become: the one of its name, or else one that has an element of its."""
    named = {(after.names[x], type(x)): x for x in after.things}
    twins = {x: named.pop(key) for x in before.things if (key := (before.names[x], type(x))) in named}
    for thing in (x for x in before.things if x not in twins and not before.sharers(x)):
        heirs = (x for part in before.own(thing) for x in after.owners.get(part, ()) if type(x) is type(thing))
        if heir := next((x for x in heirs if x not in twins.values()), None):
            twins[thing] = heir
    # Labels that one element draws are named by their places, which change.
    for label in (x for x in before.scene.labels if x not in twins and before.sharers(x)):
        same = (x for x in after.scene.labels if (x.ids, x.text) == (label.ids, label.text))
        if heir := next((x for x in same if x not in twins.values()), None):
            twins[label] = heir
    return twins


def _facts(thing: Thing, survey: Survey) -> dict[str, str]:
    scale, parent = survey.reading.scale, survey.scene.parents.get(thing)
    facts: dict[str, object] = {}
    match thing:
        case Label(main=line):
            facts = {"size": f"{line.size / scale:.3g}", "colour": to_hex(line.colour), "font": line.font or ""}
            facts |= {"bold": line.bold, "italic": line.italic, "angle": round(line.angle) or ""}
        case Node():
            # The scene takes a small radius for none. The outline of a round box runs slantwise at its corners.
            steps = (np.abs(np.diff(survey.points[name], axis=0)) for name in survey.own(thing))
            is_round = any(np.count_nonzero(each.min(axis=1) > 0.2 * each.max(axis=1)) >= 8 for each in steps)
            corners_are = {"rectangle": "round" if is_round else "square", "rounded": "round"}
            facts = {"corners": corners_are.get(thing.form, "")}
            facts |= {"fill": to_hex(thing.fill) if thing.filled else "none"}
        case Edge():
            start, end = (survey.names[x] if x else "nothing" for x in _targets(thing, survey))
            slacks = (1 + thing.width / 2, 6, 12, 24, thing.geometry.length)
            routes = (shapely.get_coordinates(thing.geometry.simplify(slack)) for slack in slacks)
            corners = next(each for each in routes if len(each) <= MOST_CORNERS)
            facts = {"from": start, "to": end, "route": "".join(map(written, transformed(corners, survey.to_units)))}
            facts |= {"heads": thing.heads, "head_colour": to_hex(thing.head_colour) if thing.head_colour else ""}
    if isinstance(thing, Node | Edge):
        facts |= {
            "fill" if getattr(thing, "block", False) else "stroke": to_hex(thing.stroke) if thing.stroke else "none",
            "dashed": thing.dashed,
            "shadow": survey.shadow_of(thing) is not None,
        }
        facts |= {"width": f"{thing.width / scale:.2g}" if thing.stroke else ""}
    facts["in"] = survey.names[parent] if parent and not isinstance(thing, Edge) else ""
    return {key: ("yes" if value else "no") if isinstance(value, bool) else str(value) for key, value in facts.items()}


def _targets(edge: Edge, survey: Survey) -> list[Thing | None]:
    return [
        end.target if end.target in survey.things else touched
        for end, touched in zip(survey.scene.ends[edge], joined(survey, edge), strict=True)
    ]


def _changes(old: Thing, before: Survey, new: Thing, after: Survey, *, is_rigid: bool) -> Iterator[str]:
    if after.names[new] != before.names[old]:
        yield f"it is now named {after.names[new]}"
    # OCR may spell the same outlines otherwise in another place.
    if isinstance(old, Label) and isinstance(new, Label) and (old.live or new.live) and words_of(old) != words_of(new):
        yield f"it reads {json.dumps(words_of(new), ensure_ascii=False)}"
    were, are, scale = _facts(old, before), _facts(new, after), before.reading.scale
    if isinstance(old, Label) and isinstance(new, Label) and new.live and not old.live:
        yield f"it is set anew as {are.pop('font')} text, in the nearest font that there is"
    if isinstance(old, Edge) and isinstance(new, Edge):
        routes = [transformed(x.points, y.to_units) for x, y in ((old, before), (new, after))]
        gap = shapely.LineString(routes[0]).hausdorff_distance(shapely.LineString(routes[1]))
        is_same = max(gap, math.dist(routes[0][0], routes[1][0]) * (old.heads == new.heads == 1)) * scale < JITTER
        were["route"] = are["route"] if is_same or is_rigid else were["route"]
    elif not is_rigid and np.abs(np.subtract(place_of(old, before), place_of(new, after))).max() * scale > JITTER:
        yield f"its box is {written(place_of(new, after))}"
    if (
        isinstance(old, Node | Edge)
        and isinstance(new, Node | Edge)
        and abs(old.width - new.width * scale / after.reading.scale) < 0.25
    ):
        were["width"] = are["width"]
    if isinstance(old, Node) and _fills(old, before) == _fills(new, after) != []:
        # A gradient is sampled at other places once its shape has another size.
        were["fill"] = are["fill"]
    # What was only moved looks as it did, however it is read in its new place.
    parent = before.scene.parents.get(old)
    is_carried = is_rigid and parent is not None and _has_moved(parent, before, after)
    are = {key: now for key, now in are.items() if not is_rigid or key in ("from", "to", *["in"] * (not is_carried))}
    yield from (
        f"{key} {were.get(key) or 'none'} → {now or 'none'}" for key, now in are.items() if were.get(key, now) != now
    )


def _fills(thing: Thing, survey: Survey) -> list[object]:
    styles = (survey.leaves[name][0].style for name in survey.parts(thing))
    return [(x["fill"], x.get("fill-opacity"), x["opacity"]) for x in styles if "url(" in x["fill"]]


def _pieces(thing: Thing, before: Survey, after: Survey) -> list[Label]:
    """The labels that it is now read as, if a line has come between its words and they are all still there."""
    if not isinstance(thing, Label) or len(thing.lines) < 2:
        return []
    place = transformed_box(place_of(thing, before), after.to_pixels).grown(JITTER)
    pieces = sorted((x for x in after.scene.labels if place.contains(x.box)), key=lambda x: x.box.y0)
    is_alike = all(x.main.colour == thing.main.colour for x in pieces)
    return pieces if pieces[1:] and is_alike and " ".join(x.text for x in pieces) == thing.text else []


def _is_cut(old: Thing, new: Thing) -> bool:
    return isinstance(old, Label) and isinstance(new, Label) and old.live and len(new.glyphs) < len(old.glyphs) - 1


def _is_hidden(thing: Thing, before: Survey, after: Survey, *, is_covered: bool) -> bool:
    """Whether it is gone from view, and not just read as a part of something else."""
    parts = [part for part in before.parts(thing) if part in after.boxes]
    if not parts or any(map(after.owners.get, parts)):
        return is_covered and not parts
    box = Box.union(after.boxes[part] for part in parts).grown(1)
    is_in_icon = any(x.box.grown(JITTER + 1).contains(box) for x in after.scene.pictures)
    return not after.scene.canvas.overlap(box) or (not is_in_icon and (is_covered or bool(before.own(thing))))


def _state(name: str, survey: Survey) -> list[object]:
    """All that its look depends on, but for clips and definitions."""
    return [
        (
            serialize(x.element),
            dict(x.style),
            [f"{value:z.5g}" for value in np.round(survey.to_units.transform(x.transform), 6)],
        )
        for x in survey.leaves[name]
    ]


def _offset(parts: Sequence[str], before: Survey, after: Survey) -> Vector | None:
    """By how much they have all moved, if they have kept their shapes."""
    if not parts or any(len(after.points.get(x, ())) == 0 for x in parts):
        return None
    were, are = (np.array([transformed_box(y.boxes[x], y.to_units) for x in parts]) for y in (before, after))
    steps = (are - were).reshape(-1, 2)
    tolerance = 0.5 / before.reading.scale
    return (
        np.where(np.abs(steps.mean(axis=0)) > tolerance, np.median(steps, axis=0), 0)
        if np.ptp(steps, axis=0).max() < tolerance
        else None
    )


def _has_moved(thing: Thing, before: Survey, after: Survey) -> bool:
    offset = _offset(before.parts(thing), before, after)
    return offset is not None and bool(offset.any())


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
