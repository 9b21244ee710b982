"""The traits in which the two readings of one object differ, less those that the pixels do not bear out."""

import math
from functools import cached_property
from statistics import median

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from scidiagedit.edits.arrowheads import flare_alike, have_other_heads, is_plain_arrow
from scidiagedit.edits.correspondence import BLURRED, PLAINLY, Correspondence
from scidiagedit.edits.reliability import PLAIN_ARROW, joins_boxes
from scidiagedit.edits.traits import (
    OTHER_FILL,
    OTHER_INK,
    OTHER_STEM,
    SAME_FORM,
    THIN,
    TINY,
    Trait,
    differing,
    growth,
    heaviness,
    is_rough,
    other_course,
    other_ink,
)
from scidiagedit.geometry.colours import chroma, distance
from scidiagedit.geometry.paths import area_of, overlap_share, transformed, transformed_box
from scidiagedit.scene import spelling
from scidiagedit.scene.alignment import onto
from scidiagedit.scene.ink import contrast
from scidiagedit.scene.letters import ITALIC, slant_of
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.sampling import amount_across, is_broken, seen_width
from scidiagedit.scene.witness import keeps_its_fill, keeps_its_pen, look_alike, share_changed, shows

# These are read off the source exactly, so a difference in them needs no second look at the pixels.
EXACT: set[Trait] = {"colour", "fill", "stroke", "width", "size", "bold", "italic", "font", "angle", "dashed", "layers"}
# A line that is said to be wider shows at least this many times as wide.
SEEN_WIDER = 1.15
# A traced one has at least this many times the ink.
MORE_INK = 2.0
# The share of a formula's ink that differs if one script in it does.
ONE_SCRIPT = 0.01
# Ems. A shorter arrow in one outline is mostly head.
SHORT_ARROW = 3.0
# Pixels of a raster to the em. The strokes of smaller letters are as wide as the program that drew them chose.
SMALL_PRINT = 16
# Below the first, OCR takes an o for an a. From the second, the pixels show whether it did.
LEGIBLE, LARGE_PRINT = 11, 30
# Ems.
THINNEST_LETTER = 0.15
# Strokes that are this many times as wide are more than bold, however few the letters.
BLOTTED = 2.2
# The least share by which bold and regular words differ in their ink.
OTHER_AMOUNT = 0.1


class Differences(Correspondence):
    def traits(self, x: Thing, y: Thing) -> set[Trait]:
        """One that differs, but not plainly, also becomes doubtful."""
        traits = differing(x, y, self.scale)
        if "size" in traits and not isinstance(x, Label) and self._keeps_its_share(x, y):
            traits.remove("size")
        if isinstance(x, Edge) and isinstance(y, Edge):
            if x.heads == y.heads == 1 and self.is_turned(x, y):
                traits.add("direction")
            # A branch may be read up to the head that it shares, or only up to its trunk.
            was, now = (sum(end.headed for end in ends) for ends in (self.a.ends[x], self.b.ends[y]))
            is_shared = x.traced or y.traced or any(end.host for end in (*self.a.ends[x], *self.b.ends[y]))
            if "heads" in traits and ((is_shared and was == now) or flare_alike(x, y, self)):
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
        # What crosses a small shape may be taken for its fill, and then its outline is misjudged too.
        short, long = sorted((x.box.width, x.box.height))
        is_hidden = "fill" in traits and (long < 2 * TINY or short < THIN)
        # So may that of a face which lies behind others.
        is_hidden |= (
            isinstance(x, Node) and isinstance(y, Node) and bool(x.facets) and distance(x.fill, y.fill) < OTHER_FILL
        )
        exact = EXACT - {"size"} if isinstance(x, Node) else EXACT
        doubtful = traits - (set() if is_hidden or self._may_be_misread(x, y) else exact)
        if isinstance(x, Node) and isinstance(y, Node) and None in (x.stroke, y.stroke):
            # An outline may be too faint to show, or have been read as a line of its own.
            is_faint = any(each.stroke and distance(each.stroke, each.fill) < 2 * OTHER_INK for each in (x, y))
            is_apart = any(each.box.grown(2).overlap(own.box) for each in self.misread for own in (x, y))
            doubtful |= traits & {"stroke"} if is_faint or is_apart else set()
        if isinstance(x, Edge) and x.geometry.length < SHORT_ARROW * self.a.em and x.heads:
            doubtful |= traits & {"width"}
        if isinstance(x, Label) and isinstance(y, Label) and doubtful:
            doubtful = doubtful - self._measured(x, y, doubtful)
        if "dashed" in doubtful and self._has_other_dashes(x, y):
            doubtful = doubtful - {"dashed"}
        if doubtful & {"direction", "heads"} and have_other_heads(x, y, self):
            doubtful = doubtful - {"direction", "heads"}
        if doubtful and self._has_same_ink(x, y):
            traits -= doubtful
        traits -= self._overpainted(x, y, traits)
        if traits and not isinstance(x, Label) and (is_rough(x) or is_rough(y)):
            traits -= self._mistracings(x, y, traits)
        if isinstance(x, Edge) and isinstance(y, Edge) and self._is_seen_wider(x, y):
            traits.add("width")
        if isinstance(x, Label) and isinstance(y, Label) and traits:
            return traits - self._misreadings(x, y)
        return traits

    def _measured(self, x: Label, y: Label, traits: set[Trait]) -> set[Trait]:
        """Those that are known more finely than ink is compared: by reading, or by the width and slant of strokes."""
        is_plain = x.sure and y.sure and x.glyphs.replace(" ", "").isalpha()
        measured: set[Trait] = {"bold"} if is_plain and "bold" in traits and self._has_more_or_less_ink(x, y) else set()
        measured |= {"text"} if "text" in traits and self._is_reworded(x, y) else set()
        return measured | ({"italic"} if "italic" in traits and self._leans_otherwise(x, y) else set())

    def _has_more_or_less_ink(self, x: Label, y: Label) -> bool:
        """Letters that touch a photograph are lost with it, and the specks that are left have thin strokes."""
        was, now = (
            float(contrast(scene.picture[z.box.grown(1).pixels()], x.main.background).sum())
            for z, scene in ((x, self.a), (y, self.b))
        )
        return abs(now - self.scale**2 * was) > OTHER_AMOUNT * now

    def _leans_otherwise(self, x: Label, y: Label) -> bool:
        leans = slant_of(y.main, self.b.picture) - slant_of(x.main, self.a.picture)
        return x.main.glyphs == y.main.glyphs and leans * (1 if y.main.italic else -1) > ITALIC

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
        if "width" in traits and isinstance(x, Edge) and isinstance(y, Edge) and not (x.traced or y.traced):
            was, now = seen_width(x, self.a.picture), seen_width(y, self.b.picture)
            way = 1 if y.width > self.scale * x.width else -1
            same |= {"width"} if was and now and (now / was / self.scale) ** way < SEEN_WIDER else set()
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
        if is_dashed_anew := self._has_other_dashes(x, y):
            traits = traits - {"dashed"}
        are_plain = (is_plain_arrow(each, scene) for each, scene in ((x, self.a), (y, self.b)))
        if traits & {"heads", "direction"} and all(are_plain) and have_other_heads(x, y, self):
            traits = traits - {"heads", "direction"}
        if is_dashed_anew and isinstance(x, Node) and isinstance(y, Node):
            return _for_its_gaps(x, y)
        unsure = {"form", "dashed", "route", *([] if joins_boxes(x, self.a) else ["direction"])}
        if (share < PLAINLY and traits & unsure) or "heads" in traits:
            self.doubtful.add(x)
        return {"width", "stroke"} if share < BLURRED or (are_greys and share < 2 * PLAINLY) else set()

    def _is_seen_wider(self, x: Edge, y: Edge) -> bool:
        """Blur makes two thin lines seem alike in width, but leaves the amount of ink across each as it is."""
        shorter = min(x.geometry.length / self.a.em, y.geometry.length / self.b.em)
        if not (x.traced or y.traced) or x.dashed or y.dashed or shorter < PLAIN_ARROW:
            return False
        was, now = self.scale * amount_across(x, self.a.picture), amount_across(y, self.b.picture)
        (thin, light), (thick, heavy) = sorted(((self.scale * x.width, was), (y.width, now)))
        return thick > max(SEEN_WIDER * thin, thin + 0.8, THIN) and heavy > MORE_INK * light > 0

    def _has_other_dashes(self, x: Thing, y: Thing) -> bool:
        """The gaps between dashes are narrower than the slack with which ink is compared, and are counted instead."""
        if not (isinstance(x, Edge | Node) and isinstance(y, Edge | Node)):
            return False
        if not (is_broken(x, self.a.picture), is_broken(y, self.b.picture)) == (x.dashed, y.dashed) != (x.dashed,) * 2:
            return False
        # A letter beyond the end of a line may have been taken for its last dash, and then both pictures have the gap.
        broken, other = (x, self.b) if x.dashed else (y, self.a)
        frames = self.matching.frames_at(broken, backwards=broken is y)
        return not any(is_broken(broken, other.picture, frame) for frame in frames)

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
        if x.main.italic != y.main.italic and not (x.live and y.live) and not self._leans_otherwise(x, y):
            wrong.add("italic")
        if heavier > BLOTTED:
            wrong.discard("bold")
        if not (x.sure and y.sure) and x.glyphs != y.glyphs:
            wrong.add("size")  # a speck that is read as a letter makes the box larger
        is_guessed = not (x.live or y.live or (x.sure and y.sure)) and spelling.similarity(x.glyphs, y.glyphs) > 0.5
        if is_guessed and abs(self.scale - 1) < 0.05 and abs(self.b.grain / self.a.grain - 1) < 0.1:
            # At one size, even another subscript shows.
            is_guessed = share_changed(x, self.a, self.b, [onto(x.box, y.box)]) < ONE_SCRIPT
        is_guessed = is_guessed and look_alike(x, self.a, y, self.b)
        return wrong | {"text", "size"} if is_guessed or self._ends_in_other_ink(x, y) else wrong

    def _ends_in_other_ink(self, x: Label, y: Label) -> bool:
        """Whether the one lacks only an end of the other, and its figure has that as ink which was not read."""
        (short, scene), (long, _) = sorted(((x, self.a), (y, self.b)), key=lambda each: len(each[0].glyphs))
        part, whole = spelling.key(short.glyphs), spelling.key(long.glyphs)
        if (short.live and long.live) or part == whole or part not in whole:
            return False
        frames = self.matching.frames_at(long, backwards=long is y)
        unread = (z for z in scene.things if z in self.misread and not isinstance(z, Node))
        return any(transformed_box(long.box, f).grown(3).contains(z.box) for z in unread for f in frames)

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

    def _is_reworded(self, x: Label, y: Label) -> bool:
        """Whether the letters are others, and not the same ones divided or ordered otherwise.

        Two small words of one length share nearly all their ink, so the pixels cannot tell. OCR can: it drops and adds
        characters at the ends of a line, but seldom exchanges one.
        """
        is_read = self._may_be_misread(x, y)
        was, now = (spelling.letters(z.glyphs) if is_read else spelling.key(z.glyphs) for z in (x, y))
        is_shuffled = sorted(was) == sorted(now) and not spelling.has_other_word(x.glyphs, y.glyphs)
        if was in now or now in was or is_shuffled or (is_read and not (x.sure and y.sure)):
            return False
        are_digits = len(was) == len(now) and all(p == q or (p + q).isdecimal() for p, q in zip(was, now, strict=True))
        is_legible = min(x.size / self.a.grain, y.size / self.b.grain) > LEGIBLE or Levenshtein.distance(was, now) > 2
        # A letter more or less makes its line longer or shorter, unless OCR passed over it.
        widths = [sum(line.upright.width for line in z.lines) for z in (x, y)]
        is_overlooked = Indel.distance(was, now) == abs(len(was) - len(now)) and (
            (widths[1] - self.scale * widths[0]) * np.sign(len(now) - len(was)) < THINNEST_LETTER * y.size
        )
        is_legible = is_legible and not is_overlooked
        return not is_read or are_digits or ((was + now).isascii() and is_legible and y.size < LARGE_PRINT)


def _for_its_gaps(x: Node, y: Node) -> set[Trait]:
    """Dashes blunt the corners of a traced shape, and make its outline seem thin and pale."""
    seeming: set[Trait] = {"width"}
    if overlap_share(area_of(transformed(x.outline, onto(x.box, y.box))), y.geometry) > SAME_FORM:
        seeming.add("form")
    if x.stroke and y.stroke and not other_ink(x.stroke, y.stroke, rough=True):
        seeming.add("stroke")
    return seeming
