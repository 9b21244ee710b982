"""All that two scenes differ in, less what follows from the rest, and less what only their readings differ in."""

import math
from functools import cached_property, lru_cache
from itertools import product
from statistics import median

import numpy as np
import shapely

from scidiagedit.edits.arrangement import Room, Shift, shifts
from scidiagedit.edits.arrowheads import flare_alike, have_other_heads, is_plain_arrow
from scidiagedit.edits.correspondence import BLURRED, PLAINLY, Correspondence, joins_boxes
from scidiagedit.edits.traits import (
    OTHER_FILL,
    OTHER_INK,
    OTHER_STEM,
    Trait,
    differing,
    growth,
    heaviness,
    is_rough,
    other_course,
)
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import chroma, distance
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene import spelling
from scidiagedit.scene.alignment import align, onto
from scidiagedit.scene.ends import End
from scidiagedit.scene.match import Matching
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.sampling import has_ink_between_words, is_broken
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.witness import keeps_its_fill, keeps_its_pen, look_alike, share_changed, shows, shows_in_parts

# These are read off the source exactly, so a difference in them needs no second look at the pixels.
EXACT: set[Trait] = {"colour", "fill", "stroke", "width", "size", "bold", "italic", "font", "angle", "dashed"}
# Ems. A thing this near to one that came or went may have been squeezed or stretched by it.
CROWDED = 3.0
# Ems from a group within which an arrow ends at it.
AT_A_GROUP = 1.5
# A box that is this many times smaller or larger both ways, with the same contents, was not only refitted.
RESIZED = 1.7
# Pixels of a raster to the em. The strokes of smaller letters are as wide as the program that drew them chose.
SMALL_PRINT = 16
# Strokes that are this many times as wide are more than bold, however few the letters.
BLOTTED = 2.2
# A tangle of ink may have moved in parts, with this many neighbours. Among more differences, it is not looked into.
PARTS, MAX_TANGLES = 12, 120


class Comparison(Correspondence):
    def __init__(self, matching: Matching) -> None:
        super().__init__(matching)
        found = {x: traits for x, y in self.pairs.items() if (traits := self._traits(x, y))}
        self.changed = {x: kept for x, traits in found.items() if (kept := traits - self._consequences(x, found))}
        """By the thing of `a`."""
        self._doubt_the_spliced()
        self._excuse_tangles()
        self._follow_groups()
        self._doubt_the_rerouted()
        self._doubt_the_gapped()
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

    def _doubt_the_gapped(self) -> None:
        """New words are not known if a symbol that was not read stands between them."""
        reworded = (self.pairs[x] for x, traits in self.changed.items() if "text" in traits)
        labels = (y for y in (*self.new, *reworded) if isinstance(y, Label))
        self.doubtful |= {y for y in labels if any(has_ink_between_words(x, self.b.picture) for x in y.lines)}

    def _doubt_the_spliced(self) -> None:
        """Two lines that meet end to end may be read as one in one figure, which then seems to have other heads."""
        for x in (x for x, traits in self.changed.items() if traits & {"heads", "direction"}):
            y = self.pairs[x]
            short, scene = min((x, self.a), (y, self.b), key=lambda each: each[0].geometry.length / each[1].em)
            pieces = [each.geometry.boundary for each in scene.edges if each in self.misread]
            if shapely.dwithin(pieces, short.geometry.boundary, scene.em / 2).any():
                self.doubtful |= {x, y}

    def _follow_groups(self) -> None:
        """An arrow at a group that moved is the same arrow, though it now meets another part of the group."""
        olds, news = ([x for x in side if isinstance(x, Edge)] for side in (self.lost, self.new))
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
                self.changed |= {x: traits} if (traits := differing(x, y, self.scale)) else {}
        self.lost, self.new = self._unmatched()

    def _doubt_the_rerouted(self) -> None:
        """Where a box has moved, the pixels cannot vouch for a traced line at it. It may have been there, misread."""
        traced = [x for x in (*self.lost, *self.new) if isinstance(x, Edge) and x.traced]
        moved = (
            {x for shift in self.shifts for old in shift.things for x in (old, self.pairs[old])} if traced else set()
        )
        for edge in traced:
            scene, other, twins = (self.a, self.b, self.pairs) if edge in self.a.ends else (self.b, self.a, self.back)
            targets = [end.target for end in scene.ends[edge] if end.target]
            stubs = (x for target in targets if target in twins for x in other.edges_at(twins[target]))
            is_unsure = not joins_boxes(edge, scene) or any(x in self.misread or x in self.doubtful for x in stubs)
            if is_unsure and all(target in twins for target in targets) and not moved.isdisjoint(targets):
                self.doubtful.add(edge)

    def _excuse_tangles(self) -> None:
        """Ink that was not understood has not changed if all that differs in it is some plainer object's."""
        olds, news = [*self.lost, *self.changed], [*self.new, *(self.pairs[x] for x in self.changed)]
        if len(olds) + len(news) > MAX_TANGLES:
            return
        plain = [x for x in olds if not self._is_tangle(x)], [y for y in news if not self._is_tangle(y)]

        def is_same(thing: Thing, *, backwards: bool) -> bool:
            is_large = max(thing.box.width, thing.box.height) > CROWDED * self.b.em
            frames = self.matching.frames_at(thing, backwards=backwards, count=PARTS if is_large else 1)
            scene, other, explained = (self.b, self.a, plain[::-1]) if backwards else (self.a, self.b, plain)
            if not self._is_tangle(thing):
                # A line that came or went may have run into a picture.
                is_grazed = isinstance(thing, Picture) and self.changed.get(self.back.get(thing, thing)) == {"look"}
                lines = [[x for x in side if not isinstance(x, Picture)] for side in explained]
                return is_grazed and shows_in_parts(thing, scene, other, frames[:2], (lines[0], lines[1]))
            return shows_in_parts(thing, scene, other, frames, (explained[0], explained[1]))

        self.misread |= {x for x in self.lost if is_same(x, backwards=False)}
        self.misread |= {y for y in self.new if is_same(y, backwards=True)}
        self.lost, self.new = self._unmatched()
        for x in [x for x in self.changed if is_same(x, backwards=False) and is_same(self.pairs[x], backwards=True)]:
            del self.changed[x]

    def _is_tangle(self, thing: Thing) -> bool:
        if isinstance(thing, Picture):
            return not thing.ids and (not thing.pictorial or thing.geometry.area < 0.7 * thing.box.area)
        return thing in self.doubtful and thing not in self.dashed_anew and not isinstance(thing, Label)

    @cached_property
    def shifts(self) -> list[Shift]:
        gone = (transformed_box(x.box, self.matching.frame) for x in self.lost if not isinstance(x, Edge))
        causes = [Room(box, (box.width, box.height)) for box in gone]
        causes += [Room(y.box, self._room_for(y)) for y in self.new]
        for x in (x for x, traits in self.changed.items() if traits & {"size", "text", "look", "form"}):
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
        is_detour = new.geometry.length > 1.1 * math.dist(new.route[0], new.route[-1])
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
            isinstance(x, Label) and len(x.text) > 2 and spelling.key(x.text) in texts for x in (*self.lost, *self.new)
        )
        return (
            len(self.lost)
            + len(self.new)
            + 4 * detours
            + wordings
            + styles
            + sum(1.0 if shift.flips else 0.5 for shift in self.shifts)
        )

    def _has_same_ink(self, x: Thing, y: Thing) -> bool:
        if isinstance(x, Picture) and x.pictorial and np.abs(np.log(growth(x, y, self.scale))).max() < 0.03:
            frames = [onto(x.box, y.box), *self.matching.frames_at(x)]
        else:
            centred = onto(x.box, transformed_box(x.box, self.matching.frame).centred_on(y.box.centre))
            frames = [centred, *self.matching.frames_at(x)]
        is_coextensive = (
            np.abs(np.subtract(transformed_box(x.box, frames[0]), y.box)).max() < 2
            and abs(x.geometry.length * self.scale - y.geometry.length) < 8
        )
        return shows(x, self.a, self.b, frames) and (
            is_coextensive or self._was_cropped(x, y) or shows(y, self.b, self.a, [frame.inverse() for frame in frames])
        )

    def _was_cropped(self, x: Thing, y: Thing) -> bool:
        """A larger canvas shows more of a picture that its edge cut off."""
        whole, canvas = transformed_box(y.box, self.matching.frame.inverse()), self.a.canvas
        seen = np.clip(whole, 0, (canvas.x1, canvas.y1) * 2)
        return isinstance(x, Picture) and not canvas.grown(2).contains(whole) and np.abs(seen - x.box).max() < 4

    def _traits(self, x: Thing, y: Thing) -> set[Trait]:
        traits = differing(x, y, self.scale)
        if "size" in traits and not isinstance(x, Label) and self._keeps_its_share(x, y):
            traits.remove("size")
        if isinstance(x, Edge) and isinstance(y, Edge):
            if x.heads == y.heads == 1 and self.is_turned(x, y):
                traits.add("direction")
            # A branch may be read up to the head that it shares, or only up to its trunk.
            was, now = (sum(end.headed for end in ends) for ends in (self.a.ends[x], self.b.ends[y]))
            if "heads" in traits and (x.traced or y.traced) and (was == now or flare_alike(x, y, self)):
                traits.remove("heads")
            if (
                not all(end.target for end in (*self.a.ends[x], *self.b.ends[y]))
                and not x.heads
                and other_course(x, y, self.b.em)
            ):
                traits.add("route")
        if isinstance(x, Picture) and isinstance(y, Picture):
            is_rescaled = np.abs(np.log(growth(x, y, self.scale))).max() > 0.02 or abs(self.scale - 1) > 0.1
            if x.source and x.source == y.source:
                return traits
            if not self._has_same_ink(x, y):
                return traits if is_rescaled and look_alike(x, self.a, y, self.b) else {"look"}
            return set()
        doubtful = (
            traits
            if self._may_be_misread(x, y)
            else traits - (EXACT - {"size"} if isinstance(x, Node) else EXACT) - self._plain_rewording(x, y)
        )
        if isinstance(x, Node) and isinstance(y, Node) and None in (x.stroke, y.stroke):
            # An outline may be too faint to show, or have been read as a line of its own.
            is_faint = any(each.stroke and distance(each.stroke, each.fill) < 2 * OTHER_INK for each in (x, y))
            is_apart = any(each.box.grown(2).overlap(own.box) for each in self.misread for own in (x, y))
            doubtful |= traits & {"stroke"} if is_faint or is_apart else set()
        if isinstance(x, Edge) and x.geometry.length < CROWDED * self.a.em and x.heads:
            doubtful |= traits & {"width"}  # a short arrow in one outline is mostly head
        # The width of the strokes of plain words is measured more finely than ink is compared.
        if isinstance(x, Label) and isinstance(y, Label) and x.sure and y.sure and x.glyphs.replace(" ", "").isalpha():
            doubtful = doubtful - {"bold"}
        if isinstance(x, Label) and isinstance(y, Label) and self._is_renumbered(x, y):
            doubtful = doubtful - {"text"}
        if "dashed" in doubtful and self._has_other_dashes(x, y):
            doubtful = doubtful - {"dashed"}
        if doubtful & {"direction", "heads"} and have_other_heads(x, y, self):
            doubtful = doubtful - {"direction", "heads"}
        if doubtful and self._has_same_ink(x, y):
            traits -= doubtful
        traits -= self._overpainted(x, y, traits)
        if traits and not isinstance(x, Label) and (is_rough(x) or is_rough(y)):
            return traits - self._mistracings(x, y, traits)
        if isinstance(x, Label) and isinstance(y, Label) and traits:
            return traits - self._misreadings(x, y)
        return traits

    def _overpainted(self, x: Thing, y: Thing, traits: set[Trait]) -> set[Trait]:
        """Where shapes or lines lie on each other, a reading may take the paint of either."""
        same: set[Trait] = set()
        if "fill" in traits and isinstance(x, Node) and isinstance(y, Node):
            if keeps_its_fill(x, self.a, y, self.b):
                same.add("fill")
            # A white rule shows beside a coloured cell, and not beside a pale one.
            outlined, bare = (x, y) if x.stroke else (y, x)
            is_hidden = outlined.stroke and not bare.stroke and distance(outlined.stroke, bare.fill) < 2 * OTHER_FILL
            same |= {"stroke"} if is_hidden else set()
        if traits & {"stroke", "width"} and isinstance(x, Node | Edge) and isinstance(y, Node | Edge):
            frames = [f for f in self.matching.frames_at(x) if keeps_its_pen(x, self.a, y, self.b, f)]
            same |= {"stroke", "width"} if shows(x, self.a, self.b, frames) else set()
        return same

    def _keeps_its_share(self, x: Thing, y: Thing) -> bool:
        """A shape that keeps its size within the whole figure has not grown because the text around it shrank."""
        whole = onto(self.a.extent, self.b.extent)
        is_a_part = x.box.area < self.a.extent.area / 2 and abs(whole.xx / whole.yy - 1) < 0.05
        scales = (self.matching.frame.xx, whole.xx)[: 1 + is_a_part]
        return any("size" not in differing(x, y, scale) for scale in scales)

    def _mistracings(self, x: Thing, y: Thing, traits: set[Trait]) -> set[Trait]:
        """Pixels make a thin line paler, wider or broken by chance. A change of its hue is no chance."""
        frames = [onto(x.box, y.box), *self.matching.frames_at(x)]
        share = share_changed(x, self.a, self.b, frames)
        inks = [ink for ink in (getattr(x, "stroke", None), getattr(y, "stroke", None)) if ink]
        are_greys = len(inks) == 2 and max(map(chroma, inks)) < 12
        if self._has_other_dashes(x, y):
            traits = traits - {"dashed"}
        are_plain = (is_plain_arrow(each, scene) for each, scene in ((x, self.a), (y, self.b)))
        if traits & {"heads", "direction"} and all(are_plain) and have_other_heads(x, y, self):
            traits = traits - {"heads", "direction"}
        unsure = {"form", "dashed", "route", *([] if joins_boxes(x, self.a) else ["direction"])}
        if (share < PLAINLY and traits & unsure) or "heads" in traits:
            self.doubtful.add(x)
        return {"width", "stroke"} if share < BLURRED or (are_greys and share < 2 * PLAINLY) else set()

    def _has_other_dashes(self, x: Thing, y: Thing) -> bool:
        """The gaps between dashes are narrower than the slack with which ink is compared, and are counted instead."""
        if not (isinstance(x, Edge) and isinstance(y, Edge)):
            return False
        return (is_broken(x, self.a.picture), is_broken(y, self.b.picture)) == (x.dashed, y.dashed) != (x.dashed,) * 2

    def _misreadings(self, x: Label, y: Label) -> set[Trait]:
        """What OCR has made of two labels that only seem to differ."""
        least, heavier = OTHER_STEM * math.sqrt(max(self.blur, 1 / self.blur)), heaviness(x, y) / self.blur
        is_small = min(x.size / self.a.grain, y.size / self.b.grain) < SMALL_PRINT
        least *= math.sqrt(OTHER_STEM) ** (is_small + (x.live != y.live))  # our conversion draws its letters sharp
        wrong: set[Trait] = {"bold"} if x.main.stem and y.main.stem and 1 / least < heavier < least else set()
        if not (x.live and y.live) and abs(math.log(growth(x, y, self.scale)[0])) > 0.15 > abs(
            math.log(y.box.height / x.box.height / self.scale)
        ):
            wrong |= {"size", "bold"}  # OCR has boxed only a part of the line
        is_crossed = any(line.obscured > 1 for line in (*x.lines, *y.lines)) or x.live != y.live
        if self.a.rasters and self.b.rasters and len(y.glyphs) < (6 if is_crossed else 3):
            wrong |= {"size", "bold", "italic", "font"}  # our conversion had little to go by
        if heavier > BLOTTED:
            wrong.discard("bold")
        if not (x.sure and y.sure) and x.glyphs != y.glyphs:
            wrong.add("size")  # a speck that is read as a letter makes the box larger
        is_guessed = not (x.live or y.live or (x.sure and y.sure)) and spelling.similarity(x.glyphs, y.glyphs) > 0.5
        return wrong | {"text", "size"} if is_guessed and look_alike(x, self.a, y, self.b) else wrong

    @cached_property
    def blur(self) -> float:
        """How much wider all strokes of letters seem in `b`, as they do in a coarser picture."""
        labels = ((x, y) for x, y in self.pairs.items() if isinstance(x, Label) and isinstance(y, Label))
        ratios = [heaviness(x, y) for x, y in labels if x.main.stem and y.main.stem]
        return median(ratios or [1]) if abs(self.b.grain / self.scale / self.a.grain - 1) > 0.1 else 1.0

    def _may_be_misread(self, x: Thing, y: Thing) -> bool:
        on_pixels = any(
            raster.overlap(thing.box) for scene, thing in ((self.a, x), (self.b, y)) for raster in scene.rasters
        )
        return on_pixels or is_rough(x) or is_rough(y)

    def _is_renumbered(self, x: Label, y: Label) -> bool:
        """Two small digits may differ in too little ink to count. At one resolution, OCR reads the same ink alike."""
        was, now = spelling.key(x.glyphs), spelling.key(y.glyphs)
        are_digits = len(was) == len(now) and all(p == q or (p + q).isdecimal() for p, q in zip(was, now, strict=True))
        return are_digits and x.sure and y.sure and abs(self.b.grain / self.scale / self.a.grain - 1) < 0.1

    @staticmethod
    def _plain_rewording(x: Thing, y: Thing) -> set[Trait]:
        """Live letters that are others, and not the same ones divided or ordered otherwise."""
        if not (isinstance(x, Label) and isinstance(y, Label)):
            return set()
        was, now = spelling.key(x.glyphs), spelling.key(y.glyphs)
        return set() if was in now or now in was or sorted(was) == sorted(now) else {"text"}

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
        follows = x.form == "brace" or self.a.is_frame(x) or self.a.is_page(x) or "form" in found[x]
        return {"size"} if follows or refilled or gone or come else set()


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
