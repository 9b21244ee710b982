"""What is untidy in an output, and is not so in the author's figure."""

import math
from collections.abc import Collection, Iterator
from statistics import median, mode

import numpy as np
import shapely
from numpy.typing import NDArray

from scidiagedit.edits.comparison import Comparison
from scidiagedit.edits.conditions.placing import is_in_line
from scidiagedit.edits.harm import Damage
from scidiagedit.edits.looks import BLACK, NEARLY_BLACK
from scidiagedit.edits.output import Output
from scidiagedit.edits.reference import Fact, Role
from scidiagedit.edits.reliability import LOOSER, TOUCHING, gap_at
from scidiagedit.edits.traits import growth, is_rough, other_ink
from scidiagedit.edits.words import capital, main_colour, mention, side_of, state
from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box
from scidiagedit.scene.ends import End
from scidiagedit.scene.faults import Fault, Kind, faults
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene

# What is expected of the things at fault, and what is found instead.
UNTIDY: dict[Kind, tuple[str, str]] = {
    "overflow": ("{0} fits in its box", "It runs over the outline"),
    "overlap": ("{0} is clear of other text", "It overlaps {1}"),
    "obscured": ("{0} can be read whole", "Something crosses or covers it"),
    "collision": ("{0} is clear of other shapes", "It collides with {1}"),
    "run_through": ("{0} keeps clear of other boxes", "It runs through {1}"),
    "loose_arrow": ("{0} leads to something", "It points at nothing"),
    "cut_off": ("{0} is on the canvas", "The edge cuts it off"),
}
# Ems: how exactly the author's boxes are in a row, how far one must be out of it, and how long its gaps may be.
IN_ROW, OUT_OF_ROW, ROW_GAP = 0.1, 0.4, 8.0
# New text may be this many times as large as the author's, and a new wording may be shrunk to this share.
LARGEST, SMALLEST = 1.4, 0.6
# A drawing that fills less than this of what the author's fills of its canvas has more than a margin around it.
EMPTIEST = 0.6
# The ratio by which all shapes may be stretched one way.
STRETCH = 1.15
# Ems. The author's arrow was not aimed at a thing this far beyond its tip.
BY_CHANCE = 1.5
# The amount by which two shapes may collide more than the author's, which merely meet.
DEEPER = 1.0


def untidiness(output: Output, asked: Collection[Fact]) -> Iterator[Damage]:
    yield from _faulty(output)
    yield from _come_loose(output)
    yield from _out_of_line(output, asked)
    yield from _odd_type(output, asked)
    yield from _odd_ink(output, asked)
    yield from _misshapen(output)


def _faulty(output: Output) -> Iterator[Damage]:
    reference = output.reference
    found = [fault for fault in faults(output.scene) if fault.amount >= 1 and not any(map(is_rough, fault.things))]
    excused = {
        (fault.kind, frozenset(reference.numbers[thing] for thing in _parties(fault))): (
            # Boxes that touch, or lie within each other, do not excuse one that lies across the other.
            fault.amount + DEEPER if fault.kind == "collision" and fault.amount < 1 else math.inf
        )
        for fault in sorted(faults(reference.before) + faults(reference.after) if found else (), key=lambda x: x.amount)
        if fault.amount > 0.3
    }
    excused |= {
        ("loose_arrow", frozenset([reference.numbers[edge]])): math.inf
        for edge, ends in reference.after.ends.items()
        if any(end.headed and _points_into_space(edge, end, reference.after) for end in ends)
    }
    for fault in found:
        numbers = frozenset(output.roles.get(thing, -1) for thing in _parties(fault))
        is_known = -1 not in numbers and all(_has_an_outline(reference.roles[at]) for at in numbers)
        if (
            is_known
            and fault.amount > excused.get((fault.kind, numbers), 0)
            and not _looks_as_the_authors(fault, output)
        ):
            expected, instead = (
                text.format(*(mention(x, output.scene) for x in fault.things)) for text in UNTIDY[fault.kind]
            )
            causes = frozenset([*fault.things, output.scene.whole(fault.things[0])])
            yield Damage(fault.kind, f"{capital(expected)}.", f"{instead}.", fault.box, causes)


def _has_an_outline(role: Role) -> bool:
    """Traced ink has none to go by. Nor have strokes that pass for an icon in one of the figures alone."""
    is_doubted = any(isinstance(x, Picture) and not x.pictorial for x in (role.before, role.after))
    return isinstance(role.thing, Label) or not (is_rough(role.thing) or is_doubted)


def _come_loose(output: Output) -> Iterator[Damage]:
    """An arrow that ends on a box in the author's figures, and stops well short of it or runs deep into it."""
    reference, scene = output.reference, output.scene
    for number, edge in output.cast.items():
        role = reference.roles[number]
        if not (isinstance(edge, Edge) and isinstance(role.after, Edge) and edge.heads) or edge.traced:
            continue
        old = reference.before.ends[role.before] if isinstance(role.before, Edge) else ()
        for end in reference.after.ends[role.after] if not role.after.traced else ():
            box = output.cast.get(reference.numbers[end.target]) if isinstance(end.target, Node) else None
            own = [each for each in scene.ends[edge] if box and each.target is box and not each.host]
            authors = max(_short_of(end) / reference.after.em, *(_short_of(x) / reference.before.em for x in old), 0)
            if box and own and authors < TOUCHING and min(map(_short_of, own)) / scene.em > authors + LOOSER:
                expected = f"{capital(mention(edge, scene))} reaches {mention(box, scene)}."
                yield Damage(
                    "loose_arrow", expected, "It stops short, or runs into it.", edge.box, frozenset([edge, box])
                )


def _short_of(end: End) -> float:
    return gap_at(end.target, end) if end.target else 0.0


def _points_into_space(edge: Edge, end: End, scene: Scene) -> bool:
    """An axis has something ahead of it only by chance, such as the frame that it is in."""
    if end.target is None or (end.target in scene.ancestors(edge)):
        return True
    return bool(end.target.geometry.distance(shapely.Point(end.point)) > BY_CHANCE * scene.em)


def _looks_as_the_authors(fault: Fault, output: Output) -> bool:
    """In a tangle, the same ink may be read as a fault in one figure alone."""
    if any(isinstance(x, Label) for x in fault.things) or fault.kind == "run_through":
        return False
    return output.looks_the_same(fault.box, output.with_after, words=True)


def _parties(fault: Fault) -> tuple[Thing, ...]:
    return fault.things[:1] if fault.kind == "overflow" else fault.things


def _out_of_line(output: Output, asked: Collection[Fact]) -> Iterator[Damage]:
    """A box that the author has in line with two others, or with one on each side if it is new."""
    roles, after, em = output.reference.roles, output.reference.after, output.scene.em
    boxes = {
        at: roles[at].thing.box
        for at, x in output.cast.items()
        if isinstance(x, Node)
        and roles[at].after
        and after.captions(roles[at].thing)
        and not after.is_frame(roles[at].thing)
    }
    for number, box in boxes.items():
        for axis in (0, 1):
            own = output.cast[number].box
            row = [
                at
                for at, other in boxes.items()
                if at != number
                and abs(other.centre[axis] - box.centre[axis]) < IN_ROW * after.em
                and _were_in_line(roles[at], roles[number], axis, output.reference.before.em)
            ]
            row = sorted(
                (at for at in row if boxes[at].gap(box) < 2 * ROW_GAP * after.em), key=lambda at: boxes[at].gap(box)
            )[:2]
            others = [output.cast[at].box for at in row]
            is_bound = (
                len(row) == 2
                and boxes[row[0]].gap(box) < ROW_GAP * after.em
                and is_in_line(others[0], others[1], axis, 2 * IN_ROW * em)
            )
            is_free = (number, "place") in asked and len({side_of(box, boxes[at]) for at in row}) == 1
            if is_bound and not is_free and not any(is_in_line(own, other, axis, OUT_OF_ROW * em) for other in others):
                name, peer = (mention(output.cast[at], output.scene) for at in (number, row[0]))
                yield Damage(
                    "out_of_line",
                    f"{capital(name)} is in line with {peer}.",
                    "It is out of line.",
                    own,
                    frozenset([output.cast[number]]),
                )


def _were_in_line(one: Role, other: Role, axis: int, em: float) -> bool:
    return not (one.before and other.before) or is_in_line(one.before.box, other.before.box, axis, IN_ROW * em)


def _misshapen(output: Output) -> Iterator[Damage]:
    scene, reference = output.scene, output.reference

    def filled(each: Scene, *more: Box) -> NDArray[np.float64]:
        extent = Box.union([each.extent, *more])
        return np.array((extent.width / each.width, extent.height / each.height))

    def stretch(view: Comparison) -> float:
        shapes = ((x, y) for x, y in view.pairs.items() if isinstance(x, Node | Picture) and not view.a.is_frame(x))
        # A small shape that was traced has lost or gained too much of its rim to tell.
        ratios = (growth(x, y, 1) for x, y in shapes if not scene.rasters or min(y.box.width, y.box.height) > scene.em)
        return abs(median([math.log(wide / tall) for wide, tall in ratios] or [0]))

    # The blank that a missing thing leaves is not a second fault.
    places = (output.place(at) for at, role in enumerate(reference.roles) if role.after)
    if (filled(scene, *places) < EMPTIEST * np.minimum(filled(reference.before), filled(reference.after))).any():
        yield Damage("canvas", "The canvas fits the drawing.", "Much of it is blank.", scene.canvas, frozenset())
    # Boxes that were made wider or flatter around words that were not have only made room.
    same = [
        (x, y)
        for x, y in output.with_after.pairs.items()
        if isinstance(x, Label) and x.glyphs == getattr(y, "glyphs", "")
    ]
    squeezed = [math.log(y.box.width * x.box.height / (x.box.width * y.box.height)) for x, y in same]
    are_words_whole = bool(same[1:]) and abs(median(squeezed)) < math.log(STRETCH) / 2
    if not are_words_whole and min(stretch(output.with_after), stretch(output.with_before)) > math.log(STRETCH):
        yield Damage("canvas", "The figure keeps its proportions.", "It is stretched.", scene.canvas, frozenset())


def _odd_type(output: Output, asked: Collection[Fact]) -> Iterator[Damage]:
    """New words in a size or a font that neither the author nor the words around them have."""
    for number in sorted({number for number, aspect in asked if aspect == "text"}):
        role, label = output.reference.roles[number], output.cast.get(number)
        if not (isinstance(label, Label) and label.live and isinstance(role.after, Label)):
            continue
        if not (role.after.live or any(map(str.isalnum, label.glyphs))):
            continue  # the author drew the sign, and it has no size of type
        peers = sorted((x for x in output.scene.labels if x is not label), key=lambda x: x.box.gap(label.box))[:4]
        models = [(role.after, output.with_after.scale)] + (
            [(role.before, output.with_before.scale)] if isinstance(role.before, Label) else []
        )
        sizes = [model.size * scale for model, scale in models] + [
            peer.size
            for peer in peers
            if not role.before and _is_boxed(peer, output.scene) == _is_boxed(label, output.scene)
        ]
        fonts = _fonts_in_place_of(role.after.main.font, output) | {model.main.font for model, _ in models}
        fonts.add(mode(peer.main.font for peer in peers or [label]))
        name, causes = capital(mention(label, output.scene)), frozenset([label, output.scene.whole(label)])
        if (number, "size") not in asked and not any(
            (SMALLEST if role.before else 1 / LARGEST) < label.size / size < LARGEST for size in sizes
        ):
            yield Damage(
                "odd_type",
                f"{name} is as large as the text around it.",
                f"It is {label.size / sizes[0]:.1f} times that size.",
                label.box,
                causes,
            )
        elif None not in fonts and label.main.font not in fonts and len(label.glyphs) > 2 and label.glyphs.isascii():
            yield Damage(
                "odd_type",
                f"{name} is in the figure's font.",
                f"It {state(label, 'font', output.scene)}.",
                label.box,
                causes,
            )


def _fonts_in_place_of(font: str | None, output: Output) -> set[str | None]:
    """What most of the old words in that font are now set in, if there are any."""
    olds = (output.with_before.pairs.get(x) for x in output.reference.before.labels if x.main.font == font)
    fonts = [x.main.font for x in olds if isinstance(x, Label) and x.live]
    return {mode(fonts)} if fonts[2:] else set()


def _odd_ink(output: Output, asked: Collection[Fact]) -> Iterator[Damage]:
    """A new line or label in a colour that was not asked for, and that neither the author's nor any other has."""
    after = output.reference.after
    for number, thing in output.cast.items():
        role, trait = output.reference.roles[number], "stroke" if isinstance(thing, Edge) else "colour"
        if role.before or not isinstance(thing, Edge | Label) or is_rough(thing) or (number, trait) in asked:
            continue
        inks = [main_colour(x) for x in (after.edges if isinstance(thing, Edge) else after.labels)]
        # A label may take the colour of its arrow.
        inks += [line.stroke] if (line := output.scene.lines_under.get(thing)) else []
        own = main_colour(thing) or BLACK
        is_plain = max(own) < NEARLY_BLACK or (isinstance(thing, Label) and min(own) > 255 - NEARLY_BLACK)
        if not is_plain and not role.steady and all(other_ink(own, ink, rough=False) for ink in inks if ink):
            name = capital(mention(thing, output.scene))
            found = f"It is {colours.name(own)}."
            yield Damage("odd_ink", f"{name} is in one of the figure's colours.", found, thing.box, frozenset([thing]))


def _is_boxed(label: Label, scene: Scene) -> bool:
    return scene.whole(label) is not label
