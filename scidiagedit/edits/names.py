"""Names that pick out exactly the objects meant: by label, by look, by rank and by neighbour."""

from collections.abc import Callable, Collection, Iterator, Sequence

from scidiagedit.edits.words import SIDES, listed, main_colour, noun, opening, plural, quoted, side_of, title_of
from scidiagedit.geometry import colours
from scidiagedit.geometry.groups import grouped
from scidiagedit.scene.ends import End
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import key

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
# For each axis: the words for the ends of two things and of more, and the side that is counted from.
RANKS = ((("left", "right"), ("leftmost", "rightmost"), "left"), (("upper", "lower"), ("topmost", "lowest"), "top"))
# Ems by which a rank must be clear, and within which a neighbour tells which one is meant.
CLEAR, NEARBY = 1.0, 5.0
# A sentence names at most this many things one by one.
MAX_LISTED = 6
# Of more odd shapes than this, none is singled out by its look; and of more like things than this, none by its row.
MAX_SHAPES, MAX_IN_ROWS = 8, 24
# Ems, with its scripts and brackets.
LINE_OF_TYPE = 1.8


class Names:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._known: dict[tuple[Thing, bool], str | None] = {}

    def of(self, thing: Thing) -> str | None:
        """As a subject: “X” for a label, and the “X” box for its box. None if nothing singles it out."""
        return self._name(thing, short=False)

    def short(self, thing: Thing) -> str | None:
        """As a landmark, for which a box's label is enough."""
        return self._name(thing, short=True)

    def all(self, things: Sequence[Thing], harmless: Callable[[Thing], bool] = lambda _: False) -> str | None:
        """Several things of one kind, as a class if they are one. The class may also take in `harmless` things."""
        if len(things) == 1:
            return self.of(things[0])
        meant = set(things)
        classes = [
            (words, meant & set(members))
            for words, members in self._classes(things)
            if all(x in meant or harmless(x) for x in members)
        ]
        parts: list[str | None] = []
        while (
            meant
            and (best := max(classes, key=lambda each: len(each[1] & meant), default=None))
            and len(best[1] & meant) > 1
        ):
            if (
                len(best[1] & meant) == 2
                and not best[0].startswith(("both", "every"))
                and all(map(self._is_plain, meant))
            ):
                break
            parts.append(best[0])
            meant -= best[1]
        rest = [thing for thing in things if thing in meant]
        if len(parts) + len(rest) > MAX_LISTED:
            return None
        nouns = {noun(thing, self.scene) for thing in rest}
        if len(rest) > 1 and len(nouns) == 1 and isinstance(rest[0], Node) and all(map(self._is_plain, rest)):
            parts.append(f"the {listed([str(self.short(thing)) for thing in rest])} {plural(nouns.pop())}")
        else:
            parts += map(self.of, rest)
        return listed([part for part in parts if part]) if all(parts) else None

    def among(self, thing: Thing, others: Collection[Thing], quality: str) -> str | None:
        """Its name among those that share a quality, such as being new."""
        looks = [(f"{quality} {words}", [x for x in alike if x in others]) for words, alike in self._looks(thing)]
        names = [f"the {words}" for words, alike in looks if len(alike) == 1]
        words, alike = looks[-1] if len(looks[-1][1]) < len(looks[0][1]) else looks[0]
        return next(iter(names or (self._ranked(thing, words, alike) if len(alike) <= MAX_LISTED else ())), None)

    def of_symbols(self, mark: Picture) -> str | None:
        """For ink in a line of type that was not read."""
        alike = [x for x in self.scene.pictures if not self._is_plainly_a_picture(x)]
        is_type = mark.box.height < LINE_OF_TYPE * self.scene.em and mark.geometry.area > 0.4 * mark.box.area
        return next(self._beside(mark, "symbols", alike), None) if is_type else None

    def twins(self, label: Label) -> list[Label]:
        return [other for other in self.scene.labels if key(opening(other.text)) == key(opening(label.text))]

    def _name(self, thing: Thing, *, short: bool) -> str | None:
        if (thing, short) not in self._known:
            self._known[thing, short] = None  # a name may not lean on itself
            self._known[thing, short] = next(self._candidates(thing, short=short), None)
        return self._known[thing, short]

    def _is_plain(self, thing: Thing) -> bool:
        """Whether its words alone name it."""
        label = thing if isinstance(thing, Label) else title_of(thing, self.scene)
        return label is not None and _is_legible(label) and len(self.twins(label)) == 1

    def _candidates(self, thing: Thing, *, short: bool) -> Iterator[str]:
        scene = self.scene
        if isinstance(thing, Edge):
            yield from self._edge_names(thing)
        label = thing if isinstance(thing, Label) else title_of(thing, scene)
        if label and _is_legible(label):
            is_bare = label is thing or (short and not scene.is_frame(thing))
            words = quoted(opening(label.text)) + ("" if is_bare else f" {noun(thing, scene)}")
            twins = self.twins(label)
            if len(twins) == 1:
                yield words if is_bare else f"the {words}"
            yield from self._singled_out(label, words, twins)
        elif label is thing and not short:
            yield from self._beside(thing, "formula", [x for x in scene.labels if not _is_legible(x)])
        if isinstance(thing, Label) or (isinstance(thing, Picture) and not self._is_plainly_a_picture(thing)):
            return
        if (
            isinstance(thing, Node)
            and _kin(noun(thing, scene)) == "shape"
            and len(next(self._looks(thing))[1]) > MAX_SHAPES
        ):
            return  # the faces of a solid or the parts of a drawing, which a reader does not count
        looks = list(self._looks(thing))
        yield from (f"the {words}" for words, alike in looks if len(alike) == 1)
        held = [x for x in scene.children(thing) if not isinstance(x, Edge) and self._is_plain(x)]
        if held and scene.is_frame(thing):
            ends = dict.fromkeys(self.short(x) or "" for x in (held[0], held[-1]))
            yield f"the {looks[-1][0]} around {listed(list(ends))}"
        for words, alike in looks[::-1] if len(looks[-1][1]) < len(looks[0][1]) else looks[:1]:
            yield from self._singled_out(thing, words, alike)

    def _is_plainly_a_picture(self, picture: Picture) -> bool:
        """Loose ink no taller than a line of type may be words that were not read."""
        return picture.pictorial and bool(picture.ids or picture.box.height > LINE_OF_TYPE * self.scene.em)

    def _looks(self, thing: Thing) -> Iterator[tuple[str, list[Thing]]]:
        """Ever narrower descriptions, each with all that a reader might take it for."""
        word = noun(thing, self.scene)
        alike = [x for x in self.scene.things if _kin(noun(x, self.scene)) == _kin(word)]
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
        yield from self._ranked(thing, words, alike)
        rows = (
            grouped(alike, lambda a, b: abs(a.box.centre[1] - b.box.centre[1]) < CLEAR * scene.em / 2)
            if len(alike) <= MAX_IN_ROWS
            else []
        )
        rows.sort(key=lambda row: row[0].box.centre[1])
        for at, row in enumerate(rows):
            if thing in row and 1 < len(rows) <= 4 and len(row) > 1:
                which = "top" if at == 0 else "bottom" if at == len(rows) - 1 else ORDINALS[at]
                yield from (f"{name} in the {which} row of them" for name in self._ranked(thing, words, row))

    def _ranked(self, thing: Thing, words: str, alike: Sequence[Thing]) -> Iterator[str]:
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
            elif ranks[axis] < len(ORDINALS) and (is_in_line or len(alike) <= 4):
                yield f"the {ORDINALS[ranks[axis]]} {words} from the {start}"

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

    def _edge_names(self, edge: Edge) -> Iterator[str]:
        ends = self.scene.ends
        start, end = (each.target and self.short(each.target) for each in ends[edge])
        source, target = (each.target for each in ends[edge])
        ways: list[tuple[str, Thing | None, Thing | None]] = []
        if start and end and start != end:
            ways.append((f"from {start} to {end}" if edge.heads == 1 else f"between {start} and {end}", source, target))
        ways += [(f"{'from' if edge.heads == 1 else 'at'} {start}", source, None)] * bool(start)
        ways += [(f"{'into' if edge.heads == 1 else 'at'} {end}", None, target)] * bool(end)
        # Among shapes that have no words, a reader cannot tell which a line is said to join.
        if not any(isinstance(x, Label) or (x and title_of(x, self.scene)) for x in (source, target)):
            return
        for way, *wanted in ways:
            for words, alike in list(self._looks(edge))[edge.dashed :]:
                parallel = [
                    x for x in alike if isinstance(x, Edge) and _joins(ends[x], wanted, either_way=edge.heads != 1)
                ]
                if len(parallel) == 1:
                    yield f"the {words} {way}"
            if len(parallel) == 2 and not parallel[0].geometry.intersects(parallel[1].geometry):
                yield from (f"{name} {way}" for name in self._ranked(edge, words, parallel))

    def _classes(self, things: Sequence[Thing]) -> Iterator[tuple[str, Collection[Thing]]]:
        """Phrases for classes that some of the things belong to, the broadest first."""
        scene, classes = self.scene, dict[str, Sequence[Thing]]()
        for thing in things:
            label = thing if isinstance(thing, Label) else title_of(thing, scene)
            if label and _is_legible(label) and len(twins := self.twins(label)) > 1:
                members = twins if label is thing else [scene.parents.get(x, x) for x in twins]
                words = quoted(opening(label.text))
                word = "label" if label is thing else noun(thing, scene)
                classes[
                    f"both {words} {plural(word)}"
                    if len(twins) == 2
                    else f"every {words}" + f" {word}" * (label is not thing)
                ] = members
        kinds = dict(self._kinds(things))
        yield from classes.items()
        yield from ((f"all the {words}", members) for words, members in kinds.items())
        for frame in dict.fromkeys(
            frame for thing in things for frame in scene.ancestors(thing) if scene.is_frame(frame)
        ):
            if name := self.of(frame):
                inside = set(scene.contents(frame))
                yield from (
                    (f"all the {words} in {name}", inside.intersection(members)) for words, members in kinds.items()
                )

    def _kinds(self, things: Sequence[Thing]) -> Iterator[tuple[str, Sequence[Thing]]]:
        scene = self.scene
        if isinstance(things[0], Label):
            text = [x for x in scene.labels if any(map(str.isalnum, x.glyphs)) or x in things]
            yield "text", text
            yield "text in the boxes", [x for x in text if scene.whole(x) is not x]
            yield "text outside the boxes", [x for x in text if scene.whole(x) is x]
            yield "labels on the arrows", [x for x in text if getattr(scene.lines_under.get(x), "heads", 0)]
            yield "bold text", [x for x in text if x.main.bold]
            yield "italic text", [x for x in text if x.main.italic]
            for family in dict.fromkeys(colours.family(x.main.colour) for x in things if isinstance(x, Label)):
                yield f"{family} text", [x for x in text if colours.family(x.main.colour) == family]
            return
        for thing in {(noun(x, scene), main_colour(x), getattr(x, "dashed", False)): x for x in things}.values():
            for words, alike in self._looks(thing):
                yield plural(words), alike
        if isinstance(things[0], Edge | Node):
            yield (
                ("arrows and lines", scene.edges)
                if isinstance(things[0], Edge)
                else ("shapes", [x for x in scene.nodes if not scene.is_page(x)])
            )
        if isinstance(things[0], Node):
            yield "labelled boxes", [x for x in scene.nodes if scene.captions(x) and noun(x, scene) == "box"]
        for target in dict.fromkeys(end.target for x in things if isinstance(x, Edge) for end in scene.ends[x]):
            if target and (name := self.short(target)):
                for at, word in enumerate(("from", "into")):
                    yield (
                        f"arrows {word} {name}",
                        [x for x in scene.edges if x.heads and scene.ends[x][at].target is target],
                    )


def _joins(ends: Sequence[End], wanted: Sequence[Thing | None], *, either_way: bool) -> bool:
    """None in `wanted` stands for anything."""
    ways = (ends, ends[::-1])[: 1 + either_way]
    return any(all(thing in (None, end.target) for thing, end in zip(wanted, way, strict=True)) for way in ways)


def _kin(word: str) -> str:
    """A reader may take a frame for a box, but not for a circle."""
    return {"panel": "frame", "circle": "ellipse", "parallelogram": "shape", "trapezoid": "shape"}.get(word, word)


def _leans(side: tuple[int, int], towards: tuple[int, int]) -> bool:
    return side[0] * towards[0] + side[1] * towards[1] > 0


def _is_legible(label: Label) -> bool:
    return label.sure or (label.glyphs.isalnum() and len(label.glyphs) == 1)
