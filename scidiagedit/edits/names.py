"""Names for several objects at once: as a class where they are one, and else one by one."""

from collections.abc import Callable, Collection, Iterator, Sequence

from scidiagedit.edits.single_names import CLEAR, MAX_LISTED, OUTERMOST, SingleNames, is_legible, lines_of
from scidiagedit.edits.words import listed, main_colour, noun, opening, plural, quoted, title_of
from scidiagedit.geometry import colours
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene


class Names(SingleNames):
    def all(self, things: Sequence[Thing], harmless: Callable[[Thing], bool] = lambda _: False) -> str | None:
        """Several things of one kind, as a class if they are one. The class may also take in `harmless` things."""
        if len(things) == 1:
            return self.of(things[0])
        meant = set(things)
        classes = [
            (words, meant & set(members))
            for words, members in sorted(self._classes(things), key=lambda each: len(each[1]) > 2 * len(meant))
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

    def _classes(self, things: Sequence[Thing]) -> Iterator[tuple[str, Collection[Thing]]]:
        """Phrases for classes that some of the things belong to, the broadest first."""
        scene, classes = self.scene, dict[str, Sequence[Thing]]()
        for thing in things:
            label = thing if isinstance(thing, Label) else title_of(thing, scene)
            if label and is_legible(label) and len(twins := self.twins(label)) > 1:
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
        yield from self._in_lines(things, classes)
        for frame in dict.fromkeys(
            frame for thing in things for frame in scene.ancestors(thing) if scene.is_frame(frame)
        ):
            if name := self.of(frame):
                inside = set(scene.contents(frame))
                yield from (
                    (f"all the {words} in {name}", inside.intersection(members)) for words, members in kinds.items()
                )
        for name, part in self.parts.items():
            repeated = ((words, members) for words, members in classes.items() if words.startswith("every"))
            for words, some in (*repeated, *((f"all the {words}", members) for words, members in kinds.items())):
                yield f"{words} in {name}", [x for x in some if x in part]
        for words, alike in kinds.items() if len(things) > MAX_LISTED / 2 else ():
            yield from ((f"all the {words} in the {half} half", own) for half, own in _halves(alike, scene))

    def _in_lines(
        self, things: Sequence[Thing], twins: dict[str, Sequence[Thing]]
    ) -> Iterator[tuple[str, list[Thing]]]:
        """The first or the last row or column of things that read alike."""
        for words, members in twins.items():
            for axis, word in ((1, "row"), (0, "column")) if len(things) > 2 else ():
                lines = lines_of(members, axis, CLEAR * self.scene.em / 2)
                if len(lines) > 1 and min(map(len, lines)) > 1:
                    ends = zip(OUTERMOST[axis], (lines[0], lines[-1]), strict=True)
                    yield from ((f"{words} in the {which} {word} of them", line) for which, line in ends)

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
        if not self._pictures.issuperset(x for x in things if isinstance(x, Picture)):
            return
        # A reader takes a frame with nothing but words in it for a box.
        worded = [x for x in scene.nodes if scene.is_frame(x) and scene.captions(x) == scene.children(x)]
        for thing in {(noun(x, scene), main_colour(x), getattr(x, "dashed", False)): x for x in things}.values():
            for words, alike in self._looks(thing):
                yield plural(words), [*alike, *worded * (words == "box")]
        if isinstance(things[0], Edge | Node):
            yield (
                ("arrows and lines", scene.edges)
                if isinstance(things[0], Edge)
                else ("shapes", [x for x in scene.nodes if not scene.is_page(x)])
            )
        if isinstance(things[0], Node):
            yield "labelled boxes", [x for x in scene.nodes if scene.captions(x) and noun(x, scene) == "box"] + worded
        for target in dict.fromkeys(end.target for x in things if isinstance(x, Edge) for end in scene.ends[x]):
            if target and (name := self.short(target)):
                for at, word in enumerate(("from", "into")):
                    yield (
                        f"arrows {word} {name}",
                        [x for x in scene.edges if x.heads and scene.ends[x][at].target is target],
                    )


def _halves(things: Sequence[Thing], scene: Scene) -> Iterator[tuple[str, list[Thing]]]:
    """Only where the middle of the figure runs through none of them."""
    for axis, names in enumerate((("left", "right"), ("upper", "lower"))):
        middle = scene.extent.centre[axis]
        if all(not x.box[axis] - scene.em < middle < x.box[axis + 2] + scene.em for x in things):
            yield names[0], [x for x in things if x.box.centre[axis] < middle]
            yield names[1], [x for x in things if x.box.centre[axis] > middle]
