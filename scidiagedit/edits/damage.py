"""What an output has spoilt: things that should have stayed, stray things, and untidiness that is not the author's."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import shapely

from scidiagedit.edits.arrangement import Shift
from scidiagedit.edits.comparison import Comparison
from scidiagedit.edits.conditions.placing import is_in_line
from scidiagedit.edits.harm import Damage
from scidiagedit.edits.output import Output
from scidiagedit.edits.reference import Fact, Role
from scidiagedit.edits.traits import Trait, differing
from scidiagedit.edits.untidiness import untidiness
from scidiagedit.edits.words import WAYS, capital, mention, sign_of, state
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import clusters
from scidiagedit.scene.objects import Edge, Label, Thing
from scidiagedit.scene.scene import ON_A_LINE, Scene
from scidiagedit.scene.spelling import key

# If more than this share of the labels is in another font, the figure was typeset anew, which spoils nothing.
RETYPESET = 0.6


def damage(output: Output, asked: Collection[Fact], *, is_whole: bool = True) -> list[Damage]:
    """`asked` is what the checks answer for. If that is not the whole edit, only what the author kept counts."""
    pieces = [] if output.is_the_authors else [*_spoilt(output, asked, is_whole), *(_stray(output) if is_whole else ())]
    if is_whole:
        pieces += [*_miscaptioned(output, asked), *_out_of_order(output), *untidiness(output, asked)]
    owners: dict[object, int] = {}
    links = [(at, owners.setdefault(cause, at)) for at, piece in enumerate(pieces) for cause in piece.causes]
    return [pieces[group[0]] for group in sorted(clusters(len(pieces), links))]


def _spoilt(output: Output, asked: Collection[Fact], is_whole: bool) -> Iterator[Damage]:
    reference, views = output.reference, (output.with_before, output.with_after)
    fonts = [
        "font" in output.with_after.changed.get(x, ())
        for x in reference.after.labels
        if x.live and sum(map(str.isascii, x.glyphs)) > 2
    ]
    free = {"font"} if sum(fonts) > RETYPESET * len(fonts) else set()
    lost, together = {thing for view in views for thing in view.lost}, _run_together(output)
    for number, role in sorted(enumerate(reference.roles), key=lambda each: -each[1].thing.box.area):
        sides = [(view, thing) for view, thing in zip(views, (role.before, role.after), strict=True) if thing]
        if not role.stays or any(thing in view.misread for view, thing in sides):
            continue
        if not is_whole and role.before and role.after and differing(role.before, role.after, reference.scale):
            continue
        scene, thing = reference.scene_of(number), output.cast.get(number)
        name, causes = capital(mention(role.thing, scene)), _causes(role.thing, scene, lost)
        if thing is None:
            is_missed = any(each in lost for _, each in sides) or len(sides) == 2
            if is_missed and role.after not in together and not _keeps_its_ink(number, output):
                yield Damage("lost", f"{name} is still there.", "It is gone.", output.expected_box(number), causes)
            continue
        changes = [view.changed.get(each, set()) for view, each in sides if view.pairs.get(each) is thing]
        traits: set[Trait] = (
            set.intersection(*changes) if changes else differing(role.thing, thing, output.with_after.scale)
        )
        for trait in sorted(
            trait
            for trait in traits - free - ({"text"} if role.after in together else set())
            if (number, trait) not in asked and not _is_refit(role, trait, asked, number)
        ):
            now = state(thing, trait, output.scene)
            if trait == "bold" and now == state(role.thing, trait, scene):
                continue  # strokes that are only measured a little wider
            alike = frozenset(
                [thing] if trait in ("text", "look") else [thing, (type(thing), trait, now if trait != "size" else "")]
            )
            yield Damage(
                "changed",
                f"{name} {state(role.thing, trait, scene)}."
                if trait not in ("look", "route", "text")
                else f"{name} is as it was.",
                f"It {now}.",
                thing.box,
                alike,
            )
        seen = [(view, each) for view, each in sides if view.pairs.get(each) is thing]
        line = scene.lines_under.get(role.thing)
        is_free = (number, "place") in asked or (line and (reference.numbers[line], "route") in asked)
        if is_whole and not is_free and (shift := _plain_shift(seen)) and not _gives_way(number, output):
            way = WAYS[sign_of((0, 0), shift.offset)]
            yield Damage(
                "moved", f"{name} is where it was.", f"It has moved {way}.", thing.box, frozenset([thing, shift])
            )


def _keeps_its_ink(number: int, output: Output) -> bool:
    """A scrap that only one figure reads as an object is still there if the other figure's ink is, words aside."""
    role = output.reference.roles[number]
    other = output.with_before if role.after else output.with_after
    is_ink = role.steady and not isinstance(role.thing, Label)
    return is_ink and output.looks_the_same(output.expected_box(number), other, words=False)


def _gives_way(number: int, output: Output) -> bool:
    """The only label of an arrow may slide along it where another line passes near."""
    before, scene = output.reference.before, output.scene
    line = before.lines_under.get(label) if (label := output.reference.roles[number].before) else None
    own = line and output.cast.get(output.reference.numbers[line])
    near = [x for x in scene.edges if x.geometry.distance(output.cast[number].geometry) < ON_A_LINE * scene.em]
    return own in near and len(near) > 1 and sum(x is line for x in before.lines_under.values()) == 1


def _run_together(output: Output) -> set[Thing]:
    """The author's labels that are each in their place, but read as one: a word and its script, or two lines."""
    view, together = output.with_after, set[Thing]()
    for label in (x for x in view.lost if isinstance(x, Label)):
        place = output.expected_box(output.reference.numbers[label])
        for now in (x for x in output.scene.labels if x.live and x.box.gap(place) < x.size / 2):
            if isinstance(was := view.back.get(now), Label):
                is_in_line = was.box.y0 < label.box.y1 and label.box.y0 < was.box.y1
                parts = sorted((was, label), key=lambda x: x.box.x0 if is_in_line else x.box.y0)
                together |= {was, label} if key(now.glyphs) == key("".join(x.glyphs for x in parts)) else set()
    return together


def _plain_shift(seen: Sequence[tuple[Comparison, Thing]]) -> Shift | None:
    """How a thing has moved, if it has by each comparison. Of two that trade places, each may blame the other."""
    shifts = [next((s for s in view.shifts if each in s.things), None) for view, each in seen]
    if not (shifts and (first := shifts[0]) and (last := shifts[-1]) and all(shifts)) or last.slight:
        return None
    is_nearer_the_authors = math.hypot(*last.offset) < math.hypot(*first.offset) / 2
    has_traded = last.flips and any(s.flips for s in seen[0][0].shifts) and not is_nearer_the_authors
    return last if has_traded or not any(s and s.slight for s in shifts) else None


def _out_of_order(output: Output) -> Iterator[Damage]:
    """Neighbours that stand in the same order in both of the author's figures, however they moved or were renamed."""
    reference, after, scene = output.reference, output.reference.after, output.scene
    copies = Counter(key(label.text) for label in after.labels)
    boxes = {
        thing: (role.before.box, role.after.box, thing.box)
        for number, thing in output.cast.items()
        if (role := reference.roles[number]).before and role.after and after.whole(role.after) is role.after
        if any(isinstance(x, Label) and copies[key(x.text)] == 1 for x in (role.after, *after.captions(role.after)))
    }
    ems = reference.before.em, after.em, scene.em
    for along, across in ((0, 1), (1, 0)):
        places = {x: (round(box.centre[across] / after.em), box.centre[along]) for x, (_, box, _) in boxes.items()}
        for first, second in pairwise(sorted(places, key=places.__getitem__)):
            old, new, own = pairs = list(zip(boxes[first], boxes[second], strict=True))
            is_row = all(is_in_line(a, b, across, em / 2) for (a, b), em in zip(pairs, ems, strict=True))
            if is_row and all(a[along + 2] < b[along] for a, b in (old, new, own[::-1])):
                expected = f"{capital(mention(first, scene))} comes before {mention(second, scene)}."
                yield Damage("moved", expected, "They have changed places.", Box.union(own), frozenset([first, second]))


def _miscaptioned(output: Output, asked: Collection[Fact]) -> Iterator[Damage]:
    """Words in another's box. One comparison may have followed the words and the other the box, each to no fault."""
    reference, found = output.reference, output.with_after
    for label, traits in found.changed.items():
        number, box = reference.numbers[label], reference.after.whole(label)
        own, holder = output.cast.get(number), output.cast.get(reference.numbers[box])
        is_kept = reference.roles[number].before and (number, "text") not in asked and "text" in traits
        if is_kept and own and holder and box is not label and own is not found.pairs[label]:
            name = mention(label, reference.after)
            if output.scene.whole(own) is not holder:
                causes = frozenset([own, holder, found.pairs[label], output.scene.whole(own)])
                yield Damage("moved", f"{capital(name)} is in its box.", "It is in another.", own.box, causes)


def _is_refit(role: Role, trait: Trait, asked: Collection[Fact], number: int) -> bool:
    """The size of new words is judged with the other new text, and an outline that was asked for is free to be any."""
    return (trait == "size" and (number, "text") in asked) or (
        trait in ("width", "dashed") and (number, "stroke") in asked and getattr(role.before, "stroke", 0) is None
    )


def _causes(thing: Thing, scene: Scene, alike: Collection[Thing]) -> frozenset[object]:
    """A box takes its words and its arrows with it. `alike` are the things that have fared as this one has."""
    ends = [end.target for end in scene.ends[thing] if end.target in alike] if isinstance(thing, Edge) else []
    return frozenset([thing, scene.whole(thing), *ends[:1]])


def _stray(output: Output) -> Iterator[Damage]:
    scene, played = output.scene, output.roles
    strays = [x for x in output.with_after.new if x not in played and x not in output.with_before.misread]
    strays += [
        x
        for x in output.with_after.back
        if x not in played and x not in output.with_before.misread and x not in output.with_before.back
    ]
    strays = [x for x in strays if not _is_outline(x, scene) and x not in scene.junctions]
    unplayed = [at for at, role in enumerate(output.reference.roles) if role.stays and output.box(at) is None]
    for thing in sorted(strays, key=lambda x: -x.box.area):
        # What stands in the place of something lost is the same mistake.
        replaced = (
            output.reference.roles[at].thing
            for at in unplayed
            if type(output.reference.roles[at].thing) is type(thing)
            and output.expected_box(at).grown(2).overlap(thing.box)
        )
        causes = _causes(thing, scene, strays).union(
            replaced,
            (x for x in scene.labels if x.box.grown(2).overlap(thing.box.grown(1)) and not scene.children(thing)),
        )
        yield Damage(
            "stray",
            "Nothing is added that was not asked for.",
            f"There is {mention(thing, scene)}.",
            thing.box,
            causes,
        )


def _is_outline(thing: Thing, scene: Scene) -> bool:
    """Where shapes are drawn as loose strokes, a stroke may be read once more, as a line."""
    if not isinstance(thing, Edge) or thing.heads:
        return False
    near = [x for x in scene.nodes if x.stroke and x.box.grown(2 * x.width).overlap(thing.box.grown(1))]
    rims = [shapely.buffer(shapely.boundary(x.geometry), 1.5 * x.width + 1) for x in near]
    return (
        bool(rims) and shapely.difference(thing.geometry, shapely.union_all(rims)).length < 0.05 * thing.geometry.length
    )
