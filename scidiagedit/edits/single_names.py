"""A name that picks out exactly one object: by label, by look, by rank and by neighbour."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from scidiagedit.edits.parts import parts_of
from scidiagedit.edits.words import SIDES, listed, main_colour, noun, opening, quoted, side_of, title_of
from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import grouped
from scidiagedit.scene.ends import End
from scidiagedit.scene.ink import is_coloured, is_tinted, thickest
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import key

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
# For each axis: the words for the ends of two things and of more, and the side that is counted from.
RANKS = ((("left", "right"), ("leftmost", "rightmost"), "left"), (("upper", "lower"), ("topmost", "lowest"), "top"))
OUTERMOST = (("leftmost", "rightmost"), ("top", "bottom"))
# Ems by which a rank must be clear, and within which a neighbour tells which one is meant.
CLEAR, NEARBY = 1.0, 5.0
# A sentence names at most this many things one by one.
MAX_LISTED = 6
# Of more odd shapes than this, none is singled out by its look; and of more like things than this, none by its row.
MAX_SHAPES, MAX_IN_ROWS = 8, 64
# Ems, with its scripts and brackets.
LINE_OF_TYPE = 1.8
# Ems. No stroke of a letter is this wide.
STOUT = 0.3
# A rank up to this is seen at a glance.
EASILY_COUNTED = 4
# The neighbours that are tried as a landmark. The name of one may have a rank and a colour, but no landmark of its own.
NEIGHBOURS, RANKED = 8, re.compile(r"(the( \w+){0,3} ?)?(“[^”]*”( \w+)?)?")
# The words for ink that was not read, if it is taller than a line of type and if it is not.
UNREAD = ("drawing", "symbol")

Description = tuple[Thing, str, Sequence[Thing]]
"""A thing or its label, words for it, and all that those words fit."""


class SingleNames:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._known: dict[tuple[Thing, bool], str | None] = {}
        self.roundabout: set[str] = set()
        """The names given so far that send a reader searching."""
        self._pictures = {x for x in scene.pictures if is_plainly_a_picture(x, scene)}
        self._kin: dict[str, list[Thing]] = defaultdict(list)
        for thing in scene.things:
            self._kin[_kin(noun(thing, scene))].append(thing)

    @cached_property
    def parts(self) -> dict[str, list[Thing]]:
        return parts_of(self.scene)

    def whole_part(self, things: Collection[Thing]) -> str | None:
        """The name of the part that has all these, and no other shape or picture."""
        solid = {x for x in things if isinstance(x, Node | Picture)}
        parts = ((name, {x for x in part if isinstance(x, Node | Picture)}) for name, part in self.parts.items())
        return next((name for name, own in parts if solid and own == solid), None)

    def of(self, thing: Thing) -> str | None:
        """As a subject: “X” for a label, and the “X” box for its box. None if nothing singles it out."""
        return self._name(thing, short=False)

    def short(self, thing: Thing) -> str | None:
        """As a landmark, for which a box's label is enough."""
        return self._name(thing, short=True)

    def among(self, thing: Thing, others: Collection[Thing], quality: str) -> str | None:
        """Its name among those that share a quality, such as being new."""
        looks = [(f"{quality} {words}", [x for x in alike if x in others]) for words, alike in self._looks(thing)]
        names = [f"the {words}" for words, alike in looks if len(alike) == 1]
        words, alike = looks[-1] if len(looks[-1][1]) < len(looks[0][1]) else looks[0]
        return next(iter(names or (self._ranked(thing, words, alike) if len(alike) <= MAX_LISTED else ())), None)

    def of_symbols(self, mark: Picture) -> str | None:
        """For ink in a line of type that was not read."""
        alike = [x for x in self.scene.pictures if x not in self._pictures]
        is_type = mark.box.height < LINE_OF_TYPE * self.scene.em and mark.geometry.area > 0.4 * mark.box.area
        holder = self.scene.parents.get(mark)
        if is_type and holder and not self.scene.is_frame(holder):
            is_alone = sum(self.scene.parents.get(x) is holder for x in alike) == 1
            return f"the small mark in {self.of(holder)}" if is_alone and self._is_plain(holder) else None
        return next(self._beside(mark, "symbols", alike), None) if is_type else None

    def twins(self, label: Label) -> list[Label]:
        return [other for other in self.scene.labels if key(opening(other.text)) == key(opening(label.text))]

    def _name(self, thing: Thing, *, short: bool) -> str | None:
        if name := self._direct(thing, short=short):
            return name
        ways = (self._led_to, self._by_neighbour, self._in_a_part, self._counted)
        further = (name for way in ways for each in self._descriptions(thing, short) for name in way(*each))
        by_ends = self._edge_names(thing, self.short) if isinstance(thing, Edge) else ()
        name = min((*further, *by_ends), key=_effort, default=None)
        self.roundabout.update(filter(None, [name]))
        return name

    def _direct(self, thing: Thing, *, short: bool = True) -> str | None:
        """A name that leans on no other but a label's own words."""
        if (thing, short) not in self._known:
            self._known[thing, short] = next(self._candidates(thing, short=short), None)
        return self._known[thing, short]

    def _is_plain(self, thing: Thing) -> bool:
        """Whether its words alone name it."""
        label = thing if isinstance(thing, Label) else title_of(thing, self.scene)
        return label is not None and is_legible(label) and len(self.twins(label)) == 1

    def _candidates(self, thing: Thing, *, short: bool) -> Iterator[str]:
        scene = self.scene
        if isinstance(thing, Edge):
            yield from self._edge_names(thing, self._direct)
        label = thing if isinstance(thing, Label) else title_of(thing, scene)
        if label and is_legible(label):
            _, words, twins = self._by_words(thing, label, short)
            if len(twins) == 1:
                yield words if words.endswith("”") else f"the {words}"
            yield from self._singled_out(label, words, twins)
        elif label is thing and not short:
            yield from self._beside(thing, "formula", [x for x in scene.labels if not is_legible(x)])
        if not self._has_a_look(thing):
            return
        looks = list(self._looks(thing))
        if isinstance(thing, Picture) and scene.rasters:  # which may have other pictures, read as lines or words
            yield from (name for name in self._singled_out(thing, *looks[0]) if "“" in name)
        yield from (f"the {words}" for words, alike in looks if len(alike) == 1)
        held = [x for x in scene.children(thing) if not isinstance(x, Edge) and self._is_plain(x)]
        if held and scene.is_frame(thing):
            ends = dict.fromkeys(self.short(x) or "" for x in (held[0], held[-1]))
            yield f"the {looks[-1][0]} around {listed(list(ends))}"
        for name in (name for description in self._by_look(thing) for name in self._singled_out(*description)):
            # Among many solids a reader sees other faces and other colours, and counts otherwise.
            if isinstance(thing, Node) and thing.form == "cuboid" and len(looks[0][1]) > MAX_SHAPES and "“" not in name:
                self.roundabout.add(name)
            yield name

    def _descriptions(self, thing: Thing, short: bool) -> Iterator[Description]:
        scene = self.scene
        label = thing if isinstance(thing, Label) else title_of(thing, scene)
        if label and is_legible(label):
            yield self._by_words(thing, label, short)
        elif self._has_a_look(thing):
            yield self._by_look(thing)[0]
        elif short and isinstance(thing, Picture | Label):
            unread = [x for x in scene.things if not self._has_a_look(x) and not self._is_worded(x)]
            is_small = isinstance(thing, Label) or thing.box.height < LINE_OF_TYPE * scene.em
            yield thing, UNREAD[is_small], unread

    def _by_words(self, thing: Thing, label: Label, short: bool) -> Description:
        is_bare = label is thing or (short and not self.scene.is_frame(thing))
        return label, quoted(opening(label.text)) + f" {noun(thing, self.scene)}" * (not is_bare), self.twins(label)

    def _by_look(self, thing: Thing) -> list[Description]:
        looks = [(thing, words, alike) for words, alike in self._looks(thing)]
        return [*looks[::-1]] if len(looks[-1][2]) < len(looks[0][2]) else [*looks[:1]]

    def _has_a_look(self, thing: Thing) -> bool:
        """Many odd shapes are the faces of a solid or the parts of a drawing, which a reader does not tell apart.

        One that was traced may be an arrowhead, or a gap between lines.
        """
        if isinstance(thing, Node) and _kin(noun(thing, self.scene)) == "shape":
            return len(self._kin["shape"]) <= MAX_SHAPES and not (thing.traced and not self.scene.children(thing))
        return thing in self._pictures if isinstance(thing, Picture) else not isinstance(thing, Label)

    def _is_worded(self, thing: Thing) -> bool:
        return isinstance(thing, Label) and is_legible(thing)

    def _looks(self, thing: Thing) -> Iterator[tuple[str, list[Thing]]]:
        """Ever narrower descriptions, each with all that a reader might take it for."""
        word = noun(thing, self.scene)
        alike = self._kin[_kin(word)]
        yield word, alike
        if getattr(thing, "dashed", False):
            word, alike = f"dashed {word}", [x for x in alike if getattr(x, "dashed", False)]
            yield word, alike
        if colour := main_colour(thing):
            kin = [
                x
                for x in alike
                if (other := main_colour(x))
                and (colours.family(other) == colours.family(colour) or colours.distance(other, colour) < 12)
            ]
            if len(kin) < len(alike):
                yield f"{colours.family(colour)} {word}", kin
            shade = [
                x
                for x in kin
                if (other := main_colour(x))
                and (colours.name(other) == colours.name(colour) or colours.distance(other, colour) < 12)
            ]
            if len(shade) < len(kin) and colours.name(colour) != colours.family(colour):
                yield f"{colours.name(colour)} {word}", shade

    def _singled_out(self, thing: Thing, words: str, alike: Sequence[Thing]) -> Iterator[str]:
        scene = self.scene
        if len(alike) == 2:
            yield from self._ranked(thing, words, alike)
        for frame in scene.ancestors(thing):
            if (
                self._is_plain(frame)
                and title_of(frame, scene) is not thing
                and sum(frame in scene.ancestors(x) for x in alike) == 1
            ):
                yield f"the {words} in {self.short(frame)}"
        if not isinstance(thing, Edge) or thing.geometry.length < 2 * NEARBY * scene.em:  # a long line is beside much
            yield from self._beside(thing, words, alike)
        yield from self._ranked(thing, words, alike, ORDINALS[:EASILY_COUNTED])

    def _led_to(self, thing: Thing, words: str, alike: Sequence[Thing]) -> Iterator[str]:
        """By an arrow that it has, and none of its like, from or to something that its words name."""
        scene = self.scene
        wholes = {scene.whole(x) for x in alike}
        for edge in scene.edges_at(scene.whole(thing)):
            at = int(scene.ends[edge][0].target is scene.whole(thing))
            other = scene.ends[edge][at].target
            # A tip on the border between two cells points at neither.
            tip = Box(*scene.ends[edge][1 - at].point * 2)
            is_clear = sum(x.box.gap(tip) < CLEAR * scene.em / 2 for x in scene.nodes if not scene.is_frame(x)) < 2
            if other and edge.heads == 1 and is_clear and self._is_plain(other):
                pairs = (scene.ends[x] for x in scene.edges_at(other))
                if sum(ends[1 - at].target in wholes for ends in pairs) == 1:
                    name = self._direct(other)
                    yield f"the {words} that leads into {name}" if at else f"the {words} fed by {name}"

    def _by_neighbour(self, thing: Thing, words: str, alike: Sequence[Thing]) -> Iterator[str]:
        """By a neighbour that has a short name of any kind, and is plainly nearer to it than to its like."""
        scene = self.scene
        if isinstance(thing, Edge) and thing.geometry.length > 2 * NEARBY * scene.em:
            return
        box, rivals = scene.whole(thing).box, [scene.whole(x).box for x in alike if x is not thing]
        others = (x for x in scene.things if not isinstance(x, Edge) and scene.whole(x) is x and not x.box.overlap(box))
        for other in sorted(others, key=lambda x: x.box.gap(box))[:NEIGHBOURS]:
            side, gap, name = side_of(box, other.box), other.box.gap(box), self._direct(other)
            near = (x for x in rivals if other.box.gap(x) < 1.5 * gap + CLEAR * scene.em / 2)
            is_alone = not any(_leans(side_of(x, other.box), side) for x in near)
            if name and RANKED.fullmatch(name) and side in SIDES and gap < NEARBY * scene.em and is_alone:
                yield f"the {words} just {SIDES[side]} {name}"

    def _in_a_part(self, thing: Thing, words: str, alike: Sequence[Thing]) -> Iterator[str]:
        for name, part in self.parts.items() if words not in UNREAD else ():
            own = [x for x in alike if x in part]
            if thing in own and len(own) < len(alike):
                ranks = self._ranked(thing, words, own, ORDINALS[:EASILY_COUNTED]) if own[1:] else [f"the {words}"]
                yield from (f"{rank} in {name}" for rank in ranks)

    def _counted(self, thing: Thing, words: str, alike: Sequence[Thing]) -> Iterator[str]:
        scene = self.scene
        if words in UNREAD:
            return
        yield from self._ranked(thing, words, alike)
        if len(alike) > MAX_IN_ROWS or isinstance(thing, Edge):
            return
        for axis, word in ((1, "row"), (0, "column")):
            lines = lines_of(alike, axis, CLEAR * scene.em / 2)
            at, line = next((at, line) for at, line in enumerate(lines) if thing in line)
            which = {0: OUTERMOST[axis][0], len(lines) - 1: OUTERMOST[axis][1]}.get(at)
            which = which or (ORDINALS[at] if len(lines) <= EASILY_COUNTED else None)
            if which and len(lines) > 1 and len(line) > 1:
                yield from (f"{name} in the {which} {word} of them" for name in self._ranked(thing, words, line))

    def _ranked(
        self, thing: Thing, words: str, alike: Sequence[Thing], ordinals: Sequence[str] = ORDINALS
    ) -> Iterator[str]:
        def spread(axis: int) -> float:
            return min(abs(x.box.centre[axis] - thing.box.centre[axis]) for x in alike if x is not thing)

        axes = [axis for axis in (0, 1) if len(alike) > 1 and spread(axis) > CLEAR * self.scene.em]
        ranks = {axis: sorted(alike, key=lambda x: x.box.centre[axis]).index(thing) for axis in axes}
        for axis in sorted(axes, key=lambda axis: (0 < ranks[axis] < len(alike) - 1, -spread(axis))):
            pair, ends, start = RANKS[axis]
            is_in_line = all(
                abs(x.box.centre[1 - axis] - thing.box.centre[1 - axis]) < 3 * self.scene.em for x in alike
            )
            if ranks[axis] in (0, len(alike) - 1):
                yield f"the {(pair if len(alike) == 2 else ends)[bool(ranks[axis])]} {words}"
            elif ranks[axis] < len(ordinals) and (is_in_line or len(alike) <= 4):
                yield f"the {ordinals[ranks[axis]]} {words} from the {start}"

    def _beside(self, thing: Thing, words: str, alike: Sequence[Thing]) -> Iterator[str]:
        scene, whole = self.scene, self.scene.whole
        box = whole(thing).box
        for label in sorted(scene.labels, key=lambda x: whole(x).box.gap(box))[:8]:
            anchor = whole(label).box
            side, gap = side_of(box, anchor), anchor.gap(box)
            if side.count(0) == 1 and gap < NEARBY * scene.em and self._is_plain(label):
                rivals = (whole(x).box for x in alike if x is not thing and _leans(side_of(whole(x).box, anchor), side))
                if all(anchor.gap(rival) > 1.5 * gap + CLEAR * scene.em for rival in rivals):
                    yield f"the {words} {SIDES[side]} {self.short(label)}"

    def _edge_names(self, edge: Edge, name: Callable[[Thing], str | None]) -> Iterator[str]:
        ends = self.scene.ends
        start, end = (each.target and name(each.target) for each in ends[edge])
        source, target = (each.target for each in ends[edge])
        ways: list[tuple[str, Thing | None, Thing | None]] = []
        if start and end and start != end:
            ways.append((f"from {start} to {end}" if edge.heads == 1 else f"between {start} and {end}", source, target))
        ways += [(f"{'from' if edge.heads == 1 else 'at'} {start}", source, None)] * bool(start)
        ways += [(f"{'into' if edge.heads == 1 else 'at'} {end}", None, target)] * bool(end)
        # Among shapes that have no words, a reader cannot tell which a line is said to join.
        if not any(
            x and (isinstance(x, Label) or x in self._pictures or title_of(x, self.scene)) for x in (source, target)
        ):
            return
        for way, *wanted in ways:
            for words, alike in list(self._looks(edge))[edge.dashed :]:
                parallel = [
                    x for x in alike if isinstance(x, Edge) and _joins(ends[x], wanted, either_way=edge.heads != 1)
                ]
                if len(parallel) == 1:
                    yield f"the {words} {way}"
            short, *others = sorted(parallel or [edge], key=lambda x: x.geometry.length)
            if len(others) == 1 and others[0].geometry.length > 3 * short.geometry.length:
                # "The left arrow" could be the one that starts further left, or the one that comes in at the left.
                yield f"the {'short' if edge is short else 'long'} {words} {way}"
            elif len(parallel) == 2 and not parallel[0].geometry.intersects(parallel[1].geometry):
                yield from (f"{name} {way}" for name in self._ranked(edge, words, parallel))


def is_plainly_a_picture(picture: Picture, scene: Scene) -> bool:
    """Loose ink with little colour may be words if it is as low as a line of type, and arrows if it joins two boxes."""
    if not picture.pictorial or picture.ids or is_coloured(scene.picture[picture.box.pixels()]):
        return picture.pictorial
    boxes = (x for x in scene.nodes if scene.captions(x) and x not in scene.ancestors(picture))
    joined = sum(x.geometry.distance(picture.geometry) < scene.em / 4 for x in boxes)
    is_stout = not scene.rasters and thickest(scene.picture[picture.box.grown(2).pixels()]) > STOUT * scene.em
    # No coloured letter is both this tall and this wide.
    pixels = scene.picture[picture.box.pixels()]
    is_stout |= min(picture.box.width, picture.box.height) > 1.2 * scene.em and is_tinted(pixels)
    return (is_stout or picture.box.height > LINE_OF_TYPE * scene.em) and joined < 2


def lines_of(things: Sequence[Thing], axis: int, slack: float) -> list[list[Thing]]:
    lines = grouped(things, lambda a, b: abs(a.box.centre[axis] - b.box.centre[axis]) < slack)
    return sorted(lines, key=lambda line: line[0].box.centre[axis])


def _effort(name: str) -> int:
    """A reader miscounts, and sees things that the scene has as parts of a picture."""
    return len(name) + 25 * bool(re.search("|".join(["of them", *ORDINALS[EASILY_COUNTED:]]), name))


def _joins(ends: Sequence[End], wanted: Sequence[Thing | None], *, either_way: bool) -> bool:
    """None in `wanted` stands for anything."""
    ways = (ends, ends[::-1])[: 1 + either_way]
    return any(all(thing in (None, end.target) for thing, end in zip(wanted, way, strict=True)) for way in ways)


def _kin(word: str) -> str:
    """A reader may take a frame for a box, but not for a circle."""
    return {"panel": "frame", "circle": "ellipse", "parallelogram": "shape", "trapezoid": "shape"}.get(word, word)


def _leans(side: tuple[int, int], towards: tuple[int, int]) -> bool:
    return side[0] * towards[0] + side[1] * towards[1] > 0


def is_legible(label: Label) -> bool:
    return label.sure or (label.glyphs.isalnum() and len(label.glyphs) == 1)
