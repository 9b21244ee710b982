"""Sentences about shapes, lines and colours."""

import math
from collections.abc import Sequence

from scidiagedit.annotation.describe.ground import Ground, flat
from scidiagedit.annotation.describe.naming import Namer, Terms, listed, quoted
from scidiagedit.annotation.describe.statement import (
    Demand,
    Statement,
    capitalised,
    colour_phrase,
    colour_question,
    colour_terms,
    with_article,
    yes_or_no,
)
from scidiagedit.benchmark import checks
from scidiagedit.edits.diff.changes import Change, Instance, Thing
from scidiagedit.edits.diff.look import NO_POINTS, Points, thinned
from scidiagedit.edits.diff.strokes import Stroke
from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.ink import VISIBLE

# A change in many places is checked in this many, so that it does not outweigh the others.
MAX_CHECKED = 6
# Pixels. A line that ends this near to a label, or to its cell, ends at it.
END_REACH = 30
MAX_POINTS = 150
LINE_WORDS = ("line", "lines", "arrow", "arrows", "edge", "connect", "connection", "connector", "link")


def refilled(change: Change, namer: Namer, ground: Ground) -> Statement:
    old, new = change.colours or ((0, 0, 0), (0, 0, 0))
    subject = (
        f"every {colours.name(old)} shape" if change.everywhere and len(change.instances) > 2 else _cells(change, namer)
    )
    demands = [
        Demand(
            f"{capitalised(namer.thing(thing))} is filled with {colour_phrase(new)}.",
            checks.Filled(
                mark=ground.mark(thing.label) if thing.label else None, region=ground.region_of(each), old=old, new=new
            ),
            (colour_terms(new), _subject_terms(change, each)),
        )
        for each in _sample(change.instances)
        if (thing := each.before)
    ]
    named = next((each for each in change.instances if each.after and each.after.label), None)
    question = None
    if named and named.before and named.before.label in namer.still:
        question = colour_question(f"What colour is the inside of {namer.thing(named.before)}?", old, new)
    return Statement(f"Fill {subject} with {colour_phrase(new)}.", demands, question)


def restroked(change: Change, namer: Namer, ground: Ground) -> Statement:
    old, new = change.colours or ((0, 0, 0), (0, 0, 0))
    weight = "thicker" if change.amount[0] > 1 else "thinner"
    wanted = listed([colour_phrase(new)] * bool(change.colours) + [weight] * (change.amount[0] != 1))
    names = {id(each): _stroke_name(each.things[0], namer, ground) for each in change.instances}
    outlined = change.labels("before") if len(change.labels("before")) > 1 else []
    parts = [f"the outlines around {namer.several(outlined)}"] if outlined else []
    parts += [names[id(each)] for each in change.instances if each.things[0].label not in outlined]
    subject = f"every {colours.name(old)} line and outline" if change.everywhere else listed(list(dict.fromkeys(parts)))
    aspects = [(colour_phrase(new), old, colour_terms(new))] if change.colours else []
    aspects += [(weight, new, (weight, weight[:-2]))] if change.amount[0] != 1 else []
    demands = []
    for each in _sample(change.instances):
        trace = ground.trace(_core(each.things[0], ground, after=False), _core(each.things[1], ground, after=True))
        demands += [
            Demand(
                f"{capitalised(names[id(each)])} is {phrase}.",
                checks.Stroked(trace=trace, old=was, new=new, ratio=round(change.amount[0], 2)),
                (terms, _subject_terms(change, each)),
            )
            for phrase, was, terms in aspects
        ]
    first = change.instances[0]
    is_named = first.things[0].label in namer.still
    question = colour_question(f"What colour is {names[id(first)]}?", old, new) if is_named else None
    return Statement(f"Make {subject} {wanted}.", demands, question)


def shape(change: Change, namer: Namer, ground: Ground) -> Statement:
    things = [instance.things[0] for instance in change.instances]
    if change.type == "remove_element":
        names = [_removed_shape(thing, namer, ground) for thing in things]
        demands = [
            demand
            for thing, name in zip(things, names, strict=True)
            for demand in erasure(thing, capitalised(name), ((name,),), ground)
        ]
        attached = any(each.before and each.before.stroke for each in change.companions)
        return Statement(f"Remove {listed(names)}{', with the lines attached' if attached else ''}.", demands)
    cell = things[0].cell
    what = with_article(f"{colours.name(cell.fill)} {cell.kind}" if cell else "shape")
    size = f"about {max(1, round(100 * things[0].box.width / namer.canvas.width))}% of the figure wide"
    places = [namer.place(thing.box, after=True) for thing in things]
    if len({place.phrase for place in places}) < len(places):
        places = [namer.place_by_position(thing.box) for thing in things]
    demands = [Demand(f"There is {what} {p.phrase}.", checks.Drawn(where=p.where), p.terms) for p in places]
    return Statement(f"Add {what}, {size}, {listed([place.phrase for place in places])}.", demands)


def line(change: Change, namer: Namer, ground: Ground) -> Statement:
    (instance,) = change.instances
    thing, is_new = instance.things[0], instance.after is not None
    stroke = thing.stroke or Stroke((0, 0), (0, 0), (0, 0), 0, 0, dashed=False, straight=True)
    if stroke.brace:
        return _brace(thing, stroke, namer, ground, is_new=is_new)
    ends = _ends(stroke, ground, after=is_new)
    route, terms = _route(thing, stroke, ends, namer, ground, after=is_new)
    noun = ("line", "arrow", "double-headed arrow")[stroke.heads]
    kind = ("dashed " if stroke.dashed else "") + noun
    question = yes_or_no(f"Is there {with_article(kind)} {route}?", is_new) if all(ends) else None
    if not is_new:
        return Statement(f"Remove the {kind} {route}.", erasure(thing, f"The {kind} {route}", terms, ground), question)
    if thing.colour and colours.name(thing.colour) not in ("black", "dark grey"):
        kind = f"{colours.name(thing.colour)} {kind}"
    test: checks.Test = checks.Drawn(where=namer.place(thing.box, after=True).where)
    if ends[0] or ends[1] or not stroke.straight:
        start, end = (
            ground.region(node.box if node else Box(*point, *point).grown(2 * END_REACH))
            for node, point in zip(ends, (stroke.start, stroke.end), strict=True)
        )
        test = checks.Linked(start=start, end=end, directed=stroke.heads == 1)
    demand = Demand(f"There is {with_article(noun)} {route}.", test, terms)
    return Statement(f"Add {with_article(kind)} {route}.", [demand], question)


def _brace(thing: Thing, stroke: Stroke, namer: Namer, ground: Ground, *, is_new: bool) -> Statement:
    ends = stroke.start, stroke.end
    span = f"curly brace from the point {namer.position(ends[0])} to the point {namer.position(ends[1])}"
    terms = ("brace", "braces", "bracket"), *((namer.position(end),) for end in ends)
    if not is_new:
        return Statement(f"Remove the {span}.", erasure(thing, f"The {span}", terms, ground))
    demand = Demand(f"There is a {span}.", checks.Drawn(where=namer.place_by_position(thing.box).where), terms)
    return Statement(f"Add a {span}.", [demand])


def erasure(thing: Thing, name: str, terms: Terms, ground: Ground) -> list[Demand]:
    """The check that some ink is gone, made of those of its points that the author's figure lacks."""
    points = _core(thing, ground, after=False)
    points = points[~ground.diff.before.look.found_in(ground.diff.after.look, points)]
    test = checks.Erased(points=flat(ground.to_input.points(points)))
    return [Demand(f"{name} is gone.", test, terms)] if len(points) >= 3 else []


def _core(thing: Thing, ground: Ground, *, after: bool) -> Points:
    """A sample of the thing's points that lie on its ink, and not beside it."""
    points = NO_POINTS if thing.points is None else thing.points
    strength = (ground.diff.after if after else ground.diff.before).inked[points[:, 1], points[:, 0]]
    points = thinned(points[strength > max(VISIBLE, strength.max(initial=0) / 2)], 3)
    return points[:: -(-len(points) // MAX_POINTS) or 1]


def _sample(instances: Sequence[Instance]) -> Sequence[Instance]:
    return instances[:: -(-len(instances) // MAX_CHECKED)]


def _subject_terms(change: Change, instance: Instance) -> tuple[str, ...]:
    own = tuple(thing.label.text for thing in instance.things if thing.label)
    everything = (*colour_terms(change.colours[0]), "all", "every") if change.colours and change.everywhere else ()
    return (*own, *everything) or ("%",)


def _cells(change: Change, namer: Namer) -> str:
    things = [instance.things[0] for instance in change.instances]
    labels = change.labels("before")
    named = (
        [namer.thing(things[0])]
        if len(things) == 1 and labels
        else [f"the shapes around {namer.several(labels)}"]
        if labels
        else []
    )
    return listed(named + [namer.thing(thing) for thing in things if not thing.label])


def _stroke_name(thing: Thing, namer: Namer, ground: Ground) -> str:
    if thing.cell:
        return f"the outline of {namer.thing(thing)}"
    if thing.stroke:
        route, _ = _route(thing, thing.stroke, _ends(thing.stroke, ground, after=False), namer, ground, after=False)
        return f"the {'arrow' if thing.stroke.heads else 'line'} {route}"
    return f"the lines {namer.area(thing.box)}"


def _removed_shape(thing: Thing, namer: Namer, ground: Ground) -> str:
    if thing.cell:
        return namer.thing(thing)
    inside = [label for label in ground.diff.pairing.removed if thing.box.grown(2).contains(label.box)]
    example = max(inside, key=lambda label: (namer.is_unique(label), label.size, len(label.text)), default=None)
    return f"everything that lies {namer.area(thing.box)}" + (f" (the part with {quoted(example)})" if example else "")


def _ends(stroke: Stroke, ground: Ground, *, after: bool) -> tuple[Thing | None, Thing | None]:
    side = ground.diff.after if after else ground.diff.before
    nodes = [side.thing(label) for pair in ground.pairs if (label := pair[after])]

    def at(point: Point) -> Thing | None:
        here = Box(*point, *point)
        node = min(nodes, key=lambda node: (node.box.gap(here), node.box.area), default=None)
        return node if node and node.box.gap(here) <= END_REACH else None

    start, end = at(stroke.start), at(stroke.end)
    return (None, None) if start is end else (start, end)


def _route(
    thing: Thing, stroke: Stroke, ends: tuple[Thing | None, Thing | None], namer: Namer, ground: Ground, *, after: bool
) -> tuple[str, Terms]:
    if not (ends[0] or ends[1]) and stroke.straight and after:
        place = namer.place(thing.box, after=after)
        return f"{place.phrase}, {_heading(stroke)}", (LINE_WORDS, *place.terms)
    names = []
    terms: list[tuple[str, ...]] = [LINE_WORDS]
    for node, point in zip(ends, (stroke.start, stroke.end), strict=True):
        if node and node.label:
            old, new = ground.pairs[ground.mark(node.label)]
            names.append(namer.label(old) if old else f"the new {quoted(node.label)}")
            terms.append(tuple(label.text for label in (old, new) if label))
        else:
            names.append(f"the point {namer.position(point)}")
            terms.append((namer.position(point),))
    return f"from {names[0]} to {names[1]}" if stroke.heads == 1 else f"between {names[0]} and {names[1]}", tuple(terms)


def _heading(stroke: Stroke) -> str:
    dx, dy = stroke.end[0] - stroke.start[0], stroke.end[1] - stroke.start[1]
    eighth = round(math.degrees(math.atan2(dy, dx)) / 45) % 8
    if stroke.heads != 1:
        return f"running {('across', 'down to the right', 'up and down', 'up to the right')[eighth % 4]}"
    return (
        "pointing "
        + ("right", "down and right", "down", "down and left", "left", "up and left", "up", "up and right")[eighth]
    )
