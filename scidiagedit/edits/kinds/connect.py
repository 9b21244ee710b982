"""A new arrow or line."""

import math
from collections.abc import Iterator, Sequence

import shapely

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Has, Present
from scidiagedit.edits.conditions.joining import Joins
from scidiagedit.edits.conditions.placing import Along, InOrder, Shifted
from scidiagedit.edits.courses import is_message
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.looks import look_of_label, look_of_line
from scidiagedit.edits.places import place_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import OTHER_INK
from scidiagedit.edits.words import PARTS, SIDES, WAYS, all_quoted, an, counted, listed, noun, plural, sign_of
from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Point
from scidiagedit.geometry.paths import wiggles
from scidiagedit.scene.objects import Edge, Label, Thing
from scidiagedit.scene.sampling import LEAST_FLARE, bare_flare
from scidiagedit.scene.scene import Scene

# Ems. A line with a loose end is described only if it is this straight; one from pixels, only if it is this long.
STRAIGHT, SHORTEST_TRACED = 0.5, 2.0
# A sentence lists at most this many ends.
MAX_FAN = 5
# Ems from its head at which an arrow is met by another, and not its target.
MIDWAY = 2.0
# A line that turns from side to side more often than this is a wave.
WAVY = 3


def detect(revision: Revision) -> Iterator[Edit]:
    ends = revision.after.ends
    for edge in revision.new(Edge) if not revision.shows_data else ():
        source, target = (revision.landmark(end.target) for end in ends[edge])
        is_short = edge.traced and edge.geometry.length < SHORTEST_TRACED * revision.after.em
        is_speck = is_short and not (edge.heads and source and target and _leads_across(edge, revision))
        hides_a_head = edge.traced and bare_flare(edge, revision.after.picture) > LEAST_FLARE
        is_unsure = (
            is_speck
            or hides_a_head
            or _is_more_than_a_line(edge, revision.after)
            or _has_a_misread_twin(edge, revision)
        )
        if not revision.is_open(edge, "new") or is_unsure or _is_a_bar(edge, revision):
            continue
        if source and target and ends[edge][0].target is not ends[edge][1].target:
            yield _between(_fan(edge, revision), revision)
        elif source and target and _is_a_loop(edge, revision):
            yield _between([edge], revision)
        elif edge.detour < STRAIGHT * revision.after.em and _has_its_ends(edge, revision):
            yield from _loose(edge, source, target, revision)


def joins(edge: Edge, revision: Revision, *, onto: bool = False) -> Joins:
    source, target = (None if end.target is None else revision.role(end.target) for end in revision.after.ends[edge])
    way = sign_of(edge.route[0], edge.route[-1]) if source is None or target is None else None
    return Joins(roles=(revision.role(edge),), source=source, target=target, heads=edge.heads, way=way, onto=onto)


def _arrow_met(edge: Edge, revision: Revision) -> str | None:
    """The name of the old arrow that its head is on."""
    host = revision.after.ends[edge][1].host
    old = revision.found.back.get(host) if host and host.heads == edge.heads == 1 else None
    is_midway = host and math.dist(host.route[-1], edge.route[-1]) > MIDWAY * revision.after.em
    return revision.names.of(old) if old and is_midway else None


def _is_more_than_a_line(edge: Edge, scene: Scene) -> bool:
    """A wavy one, or the bar over a letter."""
    letters = (x.box for x in scene.labels if not edge.heads and edge.box.height < scene.em / 3)
    is_accent = any(x.grown(scene.em / 2).contains(edge.box) and edge.box.y1 < x.centre[1] for x in letters)
    return is_accent or (not edge.traced and wiggles(edge.points, 1.5) > WAVY)


def _has_a_misread_twin(edge: Edge, revision: Revision) -> bool:
    """Then it is not known how many lines lead to a new box."""
    ends = revision.after.ends
    joined = {end.target for end in ends[edge]}
    twins = (x for x in revision.after.edges if x is not edge and {end.target for end in ends[x]} == joined)
    return not joined.isdisjoint(revision.found.new) and not revision.found.misread.isdisjoint(twins)


def _is_a_stub(thing: Thing, em: float) -> bool:
    return isinstance(thing, Edge) and not thing.heads and thing.geometry.length < 1.5 * em


def _bars(edge: Edge, revision: Revision) -> list[Thing]:
    """The new stroke across its end, as a pathway draws an inhibition."""
    em, tip = revision.after.em, edge.route[-1]
    short = (x for x in revision.found.new if _is_a_stub(x, em))
    return [x for x in short if x is not edge and not edge.heads and math.dist(x.box.centre, tip) < em / 4][:1]


def _ticks(edge: Edge, revision: Revision) -> list[Thing]:
    """The new strokes across it, if there are several, as on a time axis."""
    stubs = (x for x in revision.found.new if _is_a_stub(x, revision.after.em) and x is not edge and not edge.traced)
    ticks = [
        x for x in stubs if x.geometry.distance(edge.geometry) < 1 and x.geometry.length < edge.geometry.length / 4
    ]
    return ticks if ticks[1:] else []


def _is_a_bar(edge: Edge, revision: Revision) -> bool:
    """Or a tick."""
    lines = (x for x in revision.found.new if isinstance(x, Edge) and x.geometry.length > 2 * edge.geometry.length)
    return _is_a_stub(edge, revision.after.em) and any(
        edge in (*_bars(x, revision), *_ticks(x, revision)) for x in lines
    )


def _leads_across(edge: Edge, revision: Revision) -> bool:
    """A “1” between two boxes looks like an arrow, but does not reach from the one to the other."""
    source, target = (end.target.box if end.target else edge.box for end in revision.after.ends[edge])
    return bool(edge.geometry.length > 0.6 * source.gap(target))


def _captions(edge: Edge, revision: Revision) -> list[Label]:
    return [label for label in revision.new(Label) if label.sure and revision.after.lines_under.get(label) is edge]


def _inherited(edge: Edge, revision: Revision) -> dict[Label, Point]:
    """The labels that have come to it from a line that is gone, each with its offset."""
    found = revision.found
    moved = {found.pairs[x]: shift.offset for shift in found.shifts for x in shift.things if isinstance(x, Label)}
    near = (y for y in revision.after.labels if y in moved and y.sure and revision.after.line_by(y) is edge)
    return {y: moved[y] for y in near if revision.before.line_by(found.back[y]) in found.lost}


def _labelled(edge: Edge, revision: Revision) -> tuple[str, list[Condition]]:
    """The clause for its labels. That of a message also tells its turn."""
    captions, conditions = _captions(edge, revision), list[Condition]()
    clause = ""
    for label in captions:
        role, anchors = (revision.role(label),), (revision.role(edge),)
        text, *styles = look_of_label(label, revision).conditions
        inks = [x for x in styles if isinstance(x, Has) and x.trait == "colour" and not captions[1:]]
        inks *= colours.distance(label.main.colour, edge.stroke) > OTHER_INK
        conditions += [Present(roles=role), text, *inks, Along(roles=role, anchors=anchors)]
        clause = f", labelled {all_quoted(captions)}" + f" in {colours.name(label.main.colour)}" * len(inks)
    for label, offset in _inherited(edge, revision).items():
        role, ends = (revision.role(label),), [x.target for x in revision.after.ends[edge] if x.target]
        # Where there is no new line yet, the old one may pass for it.
        if old_ends := revision.roles(x for x in ends if x in revision.found.back):
            conditions.append(Shifted(roles=role, anchors=old_ends, way=sign_of((0, 0), offset)))
        conditions.append(Along(roles=role, anchors=(revision.role(edge),)))
        clause += f", and move the label {all_quoted([label])} to it"
    if captions and is_message(edge, revision.after):
        turns = [x for x, on in revision.after.lines_under.items() if is_message(on, revision.after) and on is not edge]
        earlier = [x for x in turns if revision.after.lines_under[x].box.y1 < edge.box.y0]
        last = max(earlier, key=lambda x: x.box.y1, default=None)
        later = sorted((x for x in turns if x not in earlier and x in revision.found.back), key=lambda x: x.box.y1)
        if last and (name := revision.landmark(last)):
            order = InOrder(
                roles=(revision.role(edge),), anchors=revision.roles((last, captions[0], *later[:1])), axis=1
            )
            return f"{clause}, as the next message after {name}", [*conditions, order]
    return clause, conditions


def _fan(edge: Edge, revision: Revision) -> list[Edge]:
    """The new lines of its look that share one of its ends."""
    ends, phrase = revision.after.ends, look_of_line(edge, revision).phrase
    alike = [x for x in revision.new(Edge) if look_of_line(x, revision).phrase == phrase and not _captions(x, revision)]
    alike = [
        x
        for x in alike
        if not (_bars(x, revision) or _is_a_bar(x, revision)) and all(revision.landmark(end.target) for end in ends[x])
    ]
    fans = (
        list({ends[x][1 - at].target: x for x in alike[::-1] if ends[x][at].target is ends[edge][at].target}.values())[
            ::-1
        ]
        for at in (0, 1)
    )
    parallel = [x for x in alike if all(p.target is q.target for p, q in zip(ends[x], ends[edge], strict=True))]
    return max((fan for fan in (parallel, *(fan[:MAX_FAN] for fan in fans)) if edge in fan), key=len, default=[edge])


def _between(fan: Sequence[Edge], revision: Revision) -> Edit:
    edge, ends = fan[0], revision.after.ends
    sources, targets = (
        listed(list(dict.fromkeys(str(revision.landmark(ends[x][at].target)) for x in fan))) for at in (0, 1)
    )
    phrase, met = look_of_line(edge, revision).phrase, None if fan[1:] else _arrow_met(edge, revision)
    targets = met or targets
    conditions: list[Condition] = [
        each for x in fan for each in (joins(x, revision, onto=bool(met)), *look_of_line(x, revision).conditions)
    ]
    captions = _captions(edge, revision)
    labelled, of_labels = _labelled(edge, revision)
    conditions += of_labels
    ways = [[end.target for end in way] for way in (ends[edge], ends[edge][::-1])[: 1 + (edge.heads != 1)]]
    alike = (x for x in ends if not revision.is_open(x, "new") and (x.dashed, x.heads) == (edge.dashed, edge.heads))
    is_second = not met and any([end.target for end in ends[x]] in ways for x in alike)
    are_parallel = len({end.target for x in fan for end in ends[x]}) <= 2
    several = counted(len(fan), "more " * is_second + phrase) if are_parallel else plural(phrase)
    what = several if fan[1:] else f"another {phrase}" if is_second else an(phrase)
    is_loop = ends[edge][0].target is ends[edge][1].target
    if bars := revision.roles(_bars(edge, revision)):
        conditions += [Present(roles=bars), Along(roles=bars, anchors=(revision.role(edge),))]
        labelled = f", ending in a bar{labelled}"
    start, end = (revision.shown(each.target) for each in ends[edge] if each.target)
    question = Asked(f"Is there {an(phrase)} from {start} to {'the arrow into ' * bool(met)}{end}?")
    is_directed = edge.heads == 1 or not are_parallel or bars
    joining = f"from {sources} to {targets}" if is_directed else f"between {sources} and {targets}"
    joining = f"that loops from {sources} back to itself" if is_loop else joining
    text = captions[0].text if captions else None
    return Edit("connect", "connection", f"Add {what} {joining}{labelled}.", conditions, question, None, text)


def _is_a_loop(edge: Edge, revision: Revision) -> bool:
    """One that goes out from a box, and not a frame that something cuts open."""
    scene, box = revision.after, revision.after.ends[edge][0].target
    is_outside = box and not box.geometry.intersects(edge.geometry.interpolate(0.5, normalized=True))
    is_curled = edge.geometry.length > 1.5 * math.dist(edge.route[0], edge.route[-1]) + scene.em
    is_empty = not any(edge.box.contains(x.box) for x in scene.nodes)
    return bool(edge.heads == 1 and not edge.traced and is_outside and is_curled and is_empty)


def _is_fragment(edge: Edge, revision: Revision) -> bool:
    """Whether a loose end of it is next to another new line, of which it may be a part."""
    loose = [shapely.Point(end.point) for end in revision.after.ends[edge] if end.target is None]
    own = [edge, *_ticks(edge, revision)]
    others = (x for x in revision.found.new if isinstance(x, Edge) and x not in own)
    return any(other.geometry.distance(end) < revision.after.em for other in others for end in loose)


def _has_its_ends(edge: Edge, revision: Revision) -> bool:
    """Whether all that it joins is there by now. A straight line finds even what has no name."""
    targets = (end.target for end in revision.after.ends[edge] if end.target)
    return all(revision.landmark(x) or not (edge.traced or (revision.role(x), "new") in revision.open) for x in targets)


def _loose(edge: Edge, source: str | None, target: str | None, revision: Revision) -> Iterator[Edit]:
    look, way = look_of_line(edge, revision), sign_of(edge.route[0], edge.route[-1])
    conditions: list[Condition] = [joins(edge, revision), *look.conditions]
    if (source and target) or _is_fragment(edge, revision):
        return
    labelled, of_labels = _labelled(edge, revision)
    conditions += of_labels
    if ticks := revision.roles(_ticks(edge, revision)):
        conditions += [Present(roles=ticks), *(Along(roles=(x,), anchors=(revision.role(edge),)) for x in ticks)]
        labelled += f", with {counted(len(ticks), 'tick')}"
    if source or target:
        other = revision.after.ends[edge][bool(source)].target
        what = other and noun(other, revision.after).replace("mark", "drawing")
        words = (
            f"that leads from {source} {WAYS[way]}" + f", as far as the next {what}" * bool(what)
            if source
            else f"that comes to {target} from the "
            + (f"{what} {SIDES[-way[0], -way[1]]} it" if what else PARTS[-way[0], -way[1]])
        )
        yield Edit(
            "connect",
            "connection",
            f"Add {an(look.phrase)} {words}{labelled}.",
            conditions,
            Asked(f"Is there {an(look.phrase)} {words}?"),
        )
    elif 0 in way and (place := place_of([edge], revision)):
        what = (
            f"{look.phrase} pointing {WAYS[way]}"
            if edge.heads == 1
            else f"{'vertical' if way[1] else 'horizontal'} {look.phrase}"
        )
        question = Asked(f"Is there {an(what)} {place.shown}?")
        revision.introduce(edge)
        yield Edit(
            "add_line",
            "add_element",
            f"Add {an(what)} {place.words}{labelled}.",
            [*conditions, *place.conditions],
            question,
        )
