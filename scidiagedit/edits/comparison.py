"""All that two scenes differ in, less what follows from the rest, and less what only their readings differ in."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product

import numpy as np
import shapely

from scidiagedit.edits.arrangement import Room, Shift, shifts
from scidiagedit.edits.differences import Differences
from scidiagedit.edits.excuses import MAX_TANGLES, excuse_tangles, excuse_the_regrounded
from scidiagedit.edits.traits import (
    Trait,
    differing,
    growth,
    is_rough,
)
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene import spelling
from scidiagedit.scene.alignment import align
from scidiagedit.scene.ends import End
from scidiagedit.scene.match import Matching
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.witness import shows

# Ems. A thing this near to one that came or went may have been squeezed or stretched by it.
CROWDED = 3.0
# Ems from a group within which an arrow ends at it.
AT_A_GROUP = 1.5
# A box that is this many times smaller or larger both ways, with the same contents, was not only refitted.
RESIZED = 1.7


class Comparison(Differences):
    def __init__(self, matching: Matching) -> None:
        super().__init__(matching)
        found = {x: traits for x, y in self.pairs.items() if (traits := self.traits(x, y))}
        self.changed = {x: kept for x, traits in found.items() if (kept := traits - self._consequences(x, found))}
        """By the thing of `a`."""
        self._doubt_the_spliced()
        excuse_the_regrounded(self, self.changed)
        excuse_tangles(self, self.changed)
        self._follow_groups()
        self.bridged: set[Thing] = set(self._bridges())
        self.doubtful -= self.bridged
        self.misread -= self.bridged
        self.recount()
        self._notice_refitted_frames()

    def _notice_refitted_frames(self) -> None:
        """Only those of vectors, since tracing may end a frame at a line that crosses it."""
        frames = [x for x in self.a.nodes if x in self.pairs and not (x.traced or is_rough(self.pairs[x]))]
        for frame in (x for x in frames if self.a.is_frame(x) and any(self.crossers(x))):
            self.changed[frame] = self.changed.get(frame, set()) | {"size"}

    def crossers(self, frame: Thing) -> tuple[list[Thing], list[Thing]]:
        """The labelled boxes that stayed where they were while a frame grew around them, and while it let them go."""
        twin, gained, freed = self.pairs[frame], list[Thing](), list[Thing]()
        for x in self.a.nodes:
            if (y := self.pairs.get(x)) and self.a.captions(x) and not self.a.is_frame(x):
                was, now = (a.box.overlap(b.box) / b.box.area for a, b in ((frame, x), (twin, y)))
                if abs(was - now) > 0.9 and not any(x in each.things or frame in each.things for each in self._moves):
                    (gained if now > was else freed).append(x)
        return gained, freed

    @property
    def _moves(self) -> list[Shift]:
        return [shift for shift in self.shifts if not shift.slight]

    def _doubt_the_spliced(self) -> None:
        """A line only seems to have other heads if it was read as one with the next, or its head as a loose mark."""
        marks = {x for x in (*self.lost, *self.new) if isinstance(x, Picture) and not x.pictorial}
        for x in (x for x, traits in self.changed.items() if traits & {"heads", "direction"}):
            y = self.pairs[x]
            short, scene = min((x, self.a), (y, self.b), key=lambda each: each[0].geometry.length / each[1].em)
            pieces = [each.geometry.boundary for each in scene.edges if each in self.misread]
            pieces += [each.geometry for each in scene.pictures if each in marks]
            if shapely.dwithin(pieces, short.geometry.boundary, scene.em / 2).any():
                self.doubtful |= {x, y}

    def _follow_groups(self) -> None:
        """An arrow at a group that moved is the same arrow, though it now meets another part of the group."""
        olds, news = ([x for x in side if isinstance(x, Edge)] for side in (self.lost, self.new))
        # The pixels may have vouched for one of two such arrows, and not for the other.
        parted = [(x, y) for x in self.a.edges if isinstance(y := self.matching.pairs.get(x), Edge)]
        olds, news = olds + [x for x, y in parted if y in news], news + [y for x, y in parted if x in olds]
        moved = [shift.things for shift in self._moves] if olds and news else []
        groups = [(Box.union(x.box for x in each), Box.union(self.pairs[x].box for x in each)) for each in moved]

        def follows(was: End, now: End) -> bool:
            if was.target and self.pairs.get(was.target) is now.target:
                return True
            are_boxes = all(end.target and x.captions(end.target) for end, x in ((was, self.a), (now, self.b)))
            return not are_boxes and any(
                old.grown(AT_A_GROUP * self.a.em).holds(was.point)
                and new.grown(AT_A_GROUP * self.b.em).holds(now.point)
                for old, new in groups
            )

        for x, y in product(olds, news) if groups and len(olds) * len(news) < MAX_TANGLES**2 else ():
            is_alike = x.block == y.block and differing(x, y, self.scale) <= {"width", "stroke"}
            is_free = x not in self.pairs and y not in self.back
            if is_free and is_alike and all(map(follows, self.a.ends[x], self.b.ends[y])):
                self.pairs[x], self.back[y] = y, x
                self.doubtful -= {x, y}
                self.misread -= {x, y}
                self.changed |= {x: traits} if (traits := differing(x, y, self.scale)) else {}
        self.recount()

    def _bridges(self) -> Iterator[Edge]:
        """A step that came or went has two arrows, and the other figure one that passes it by.

        Each may lie just where another did, so that the pixels cannot tell. But they bear each other out.
        """
        for scene, other, twins, steps, _ in self.sides:
            spare = [x for x in other.edges if x.heads == 1 and x not in self.pairs and x not in self.back]
            for step in (x for x in steps if isinstance(x, Node) and scene.captions(x) and x not in self.doubtful):
                arrows = [x for x in scene.edges_at(step) if x.heads == 1]
                into, out = ([x for x in arrows if scene.ends[x][at].target is step] for at in (1, 0))
                for first, second in product(into, out):
                    ends = [twins.get(end.target or step) for end in (scene.ends[first][0], scene.ends[second][1])]
                    if all(ends) and (bridges := [x for x in spare if [y.target for y in other.ends[x]] == ends]):
                        yield from (first, second, *bridges)

    @cached_property
    def shifts(self) -> list[Shift]:
        gone = (transformed_box(x.box, self.matching.frame) for x in self.lost if not isinstance(x, Edge))
        causes = [Room(box, (box.width, box.height)) for box in gone]
        causes += [Room(y.box, self._room_for(y)) for y in self.new]
        for x in (x for x, traits in self.changed.items() if traits & {"size", "text", "look", "form", "layers"}):
            was, now = x.box.scaled(self.scale, self.scale), self.pairs[x].box
            causes.append(Room(now, (abs(now.width - was.width), abs(now.height - was.height))))
        return [
            shift for shift in shifts(self.matching, self.pairs, causes) if shift.slight or not self._is_mismatch(shift)
        ]

    def _room_for(self, new: Thing) -> tuple[float, float]:
        """A line that goes around things needs a lane beside them, and one that runs across between them needs none."""
        width, height = new.box.width, new.box.height
        if not isinstance(new, Edge) or min(width, height) < self.b.em:
            return width, height
        is_detour = new.detour > new.geometry.length / 11
        return (width * is_detour, 0) if width < height else (0, height * is_detour)

    def _is_mismatch(self, shift: Shift) -> bool:
        """Nothing has moved if both pictures have the same ink, and the same words in it, in both places."""
        frame = self.matching.frame
        return all(
            shows(x, self.a, self.b, [frame]) and shows(self.pairs[x], self.b, self.a, [frame.inverse()])
            for thing in shift.things
            for x in (thing, *self.a.captions(thing))
            if x in self.pairs
        )

    @property
    def cost(self) -> float:
        """About how many things it takes to say what differs."""
        reworded = [x for x, traits in self.changed.items() if isinstance(x, Label) and "text" in traits]
        wordings = sum(0.4 if x.glyphs[-1:].isdecimal() else 0.9 for x in reworded)
        styles = sum(bool(traits - {"text"}) for traits in self.changed.values())
        # To rename a label and then add its old words again is a roundabout way to say that it moved.
        texts = {spelling.key(each.text) for x in reworded for each in (x, self.pairs[x]) if isinstance(each, Label)}
        detours = sum(
            isinstance(x, Label) and (len(x.text) > 1 or x.text.isalpha()) and spelling.key(x.text) in texts
            for x in (*self.lost, *self.new)
        )
        # An arrow that keeps its place between boxes that moved is said with them.
        parted = [(x, self.matching.pairs[x]) for x in self.lost if x in self.matching.pairs and self._moves]
        kept = sum(y in self.new and np.abs(self.matching.placed([x]) - y.box).max() < self.b.em for x, y in parted)
        return float(
            -1.5 * kept
            + _mentions(self.lost, self.a)
            + _mentions(self.new, self.b)
            + 4 * detours
            + wordings
            + styles
            + sum(1.0 if shift.flips else 0.5 for shift in self.shifts)
        )

    def _consequences(self, x: Thing, found: dict[Thing, set[Trait]]) -> set[Trait]:
        """A box grows to fit, a frame and a brace follow what they hold, and new words may be shrunk to fit."""
        y = self.pairs[x]
        if isinstance(x, Label):
            return {"size"} if "text" in found[x] and growth(x, y, self.scale)[0] < 1 else set()
        if not isinstance(x, Node) or "size" not in found[x]:
            return set()
        inside = [*self.a.contents(x), *self.b.contents(y)]
        gone = [each for each in self.lost if isinstance(each, Node) and each.box.gap(x.box) < CROWDED * self.a.em]
        come = [each for each in self.new if isinstance(each, Node) and each.box.gap(y.box) < CROWDED * self.b.em]
        refilled = any(
            each in self.lost or each in self.new or found.get(each, set()) & {"text", "size"} for each in inside
        )
        is_reworded = any(each in self.new or "text" in found.get(each, ()) for each in inside)
        if max(growth(x, y, self.scale)) < 1 / RESIZED and not any(each in self.lost for each in inside):
            refilled = False
        if min(growth(x, y, self.scale)) > RESIZED and not is_reworded:
            refilled = False
        follows = x.form == "brace" or self.a.is_frame(x) or self.a.is_page(x) or found[x] & {"form", "layers"}
        return {"size"} if follows or refilled or gone or come else set()


def _mentions(things: Sequence[Thing], scene: Scene) -> int:
    """Arrows that run side by side are said together."""
    joins = ((x, tuple(end.target for end in scene.ends[x]) if isinstance(x, Edge) else (None,)) for x in things)
    return len({ends if all(ends) else x for x, ends in joins})


@lru_cache(maxsize=4)  # a proof compares its two scenes, each way, several times
def compare(a: Scene, b: Scene) -> Comparison:
    """Words that have moved may instead be new words in old places. The reading that takes less to say is taken."""
    by_words = Matching(a, b, align(a, b))
    first = Comparison(by_words)
    if len(first.lost) + len(first.new) > MAX_TANGLES:
        return first
    return (
        min([first, *rivals], key=lambda each: each.cost)
        if (rivals := list(map(Comparison, by_words.rivals())))
        else first
    )
