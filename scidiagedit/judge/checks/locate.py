"""Finding each of a task's labels in an output, however the output wraps, groups or draws them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scidiagedit.benchmark.checks import Mark
from scidiagedit.edits.diff import spelling
from scidiagedit.edits.diff.look import bounds, points_of, same_text_pixels
from scidiagedit.edits.diff.matches import NO_MATCH, assign, displacement, say_the_same
from scidiagedit.geometry.box import Box
from scidiagedit.judge.checks.layout import Layout
from scidiagedit.judge.checks.wrapping import chains, following_lines, split_run_ons
from scidiagedit.scene.elements import Label, Line
from scidiagedit.scene.ink import glyph_ink
from scidiagedit.scene.read import Scene

BEFORE, AFTER = 0, 1
# OCR gets a letter or two wrong; a line this alike, in a label's place, is that label.
MISREAD = 0.72


@dataclass(frozen=True, eq=False)
class Slot:
    """One wording of one mark. A label that the author kept has one slot, and a reworded one has two."""

    mark: int
    labels: tuple[Label | None, Label | None]
    """The mark in each figure, whatever its wording there."""
    sides: tuple[int, ...]
    """The figures in which it has this wording."""

    @property
    def label(self) -> Label:
        return self.labels[self.sides[-1]] or Label(())


def says_the_same(mark: Mark) -> bool:
    return mark.before is not None and mark.after is not None and say_the_same(mark.before, mark.after)


class Locator:
    """Gives each line of the output to at most one slot."""

    def __init__(self, marks: Sequence[Mark], scene: Scene, layouts: Sequence[Layout]) -> None:
        self._scene, self._layouts = scene, layouts
        self._slots = sorted(_slots(marks), key=lambda slot: (-len(spelling.key(slot.label.glyphs)), -slot.sides[-1]))
        self.free = split_run_ons(scene.lines, [x for slot in self._slots for x in slot.labels if x])
        self.found: dict[Slot, Label] = {}
        self._by_text()
        self._follow()
        if scene.used_ocr or any(not slot.label.live for slot in self._slots):
            for find in (self._by_pixels, self._by_likeness, self._by_extent):
                for slot in self._slots:
                    if slot not in self.found and (label := find(slot)):
                        self._claim(slot, label)
            self._follow()

    def by_mark(self) -> dict[tuple[int, int], Label]:
        return {(slot.mark, side): label for slot, label in self.found.items() for side in slot.sides}

    def _follow(self) -> None:
        for side, layout in enumerate(self._layouts):
            layout.follow([(own, got) for s, got in self.found.items() if side in s.sides and (own := s.labels[side])])

    def _places(self, slot: Slot) -> list[Box]:
        pairs = zip(slot.labels, self._layouts, strict=True)
        return [place for label, layout in pairs if label for place in layout.places(label.box)]

    def _by_text(self) -> None:
        """The longest wordings first, as a short label may be one line of a longer one."""
        alike = defaultdict(list)
        for slot in self._slots:
            alike[spelling.loose_key(slot.label.glyphs)].append(slot)
        following = following_lines(self.free)
        starts = defaultdict(list)
        for line in self.free:
            starts[spelling.loose_key(line.glyphs)[:1]].append(line)
        taken: set[Line] = set()
        for wording, slots in alike.items():
            readings = [
                Label(chain)
                for line in starts[wording[:1]]
                for chain in chains((line,), wording, following)
                if taken.isdisjoint(chain)
            ]
            for row, column in assign([[self._cost(slot, chain) for chain in readings] for slot in slots]):
                if taken.isdisjoint(readings[column].lines):
                    self.found[slots[row]] = readings[column]
                    taken.update(readings[column].lines)
        self.free = [line for line in self.free if line not in taken]

    def _cost(self, slot: Slot, chain: Label) -> float:
        is_exact = slot.label.live and chain.live
        if is_exact and spelling.key(slot.label.glyphs) != spelling.key(chain.glyphs):
            return NO_MATCH
        gap = min(math.hypot(*displacement(place, chain.box)) for place in self._places(slot))
        if not chain.live and len(chain.glyphs) < 3 and gap > 4 * chain.size:
            return NO_MATCH
        # The root keeps a label with its own slot, where a sum of distances would pass a whole row along.
        return math.sqrt(gap)

    def _is_open(self, box: Box) -> bool:
        """Whether no found label, and no live text, is there."""
        lines = [line for label in self.found.values() for line in label.lines] + [x for x in self.free if x.live]
        return sum(line.box.overlap(box) for line in lines) < 0.3 * box.area

    def _by_pixels(self, slot: Slot) -> Label | None:
        for side in slot.sides:
            layout, label = self._layouts[side], slot.labels[side] or slot.label
            shared = layout.reference.frame.box(label.box)
            for place in layout.places(label.box):
                there = layout.output.frame.box(place)
                twin = same_text_pixels(layout.reference.picture, shared, layout.output.picture, there, 3)
                if twin and self._is_open(place) and not self._runs_past(place, label):
                    return _placed(label, layout, layout.output.frame.inverse.box(twin))
        return None

    def _runs_past(self, place: Box, label: Label) -> bool:
        longer = (line for line in self.free if len(line.glyphs) > len(label.glyphs) + 1)
        return any(line.box.overlap(place) > 0.7 * place.area and line.box.area > 1.3 * place.area for line in longer)

    def _by_likeness(self, slot: Slot) -> Label | None:
        """A misreading never proves a change of plain text: a typing mistake looks the same."""
        own = slot.label
        is_plain = own.live and own.text == own.glyphs and own.text.isascii()
        if slot.sides == (AFTER,) and is_plain:
            return None
        for place in self._places(slot):
            lines = tuple(line for line in self.free if place.grown(own.size / 3).holds(line.box.centre))
            if lines and not (own.live and all(line.live for line in lines)):
                got = Label(lines)
                alike = spelling.similarity(own.glyphs, got.glyphs)
                rivals = (x for side, x in enumerate(slot.labels) if x and side not in slot.sides)
                if alike >= MISREAD and all(alike > spelling.similarity(x.glyphs, got.glyphs) for x in rivals):
                    return got
        return None

    def _by_extent(self, slot: Slot) -> Label | None:
        """OCR passes over symbols and formulas. Ink of the right extent shows that such a label is still there."""
        own = slot.label
        is_hard = sum(letter.isascii() and letter.isalnum() for letter in own.glyphs) < 3 or own.text != own.glyphs
        is_reworded = all(slot.labels) and len(slot.sides) == 1
        if not self._scene.used_ocr or slot.sides == (AFTER,) or is_reworded or not (is_hard or not own.text.isascii()):
            return None
        for place in self._places(slot):
            window, ink = glyph_ink(self._scene.picture, place.grown(own.size / 4), own.main.background)
            if ink.any() and self._is_open(place):
                box = bounds(points_of(ink)).shifted(window[1].start, window[0].start)
                if box.grown(2).overlap(place.grown(2)) > 0.5 * Box.union((box, place)).grown(2).area:
                    return _placed(own, self._layouts[slot.sides[-1]], box)
        return None

    def _claim(self, slot: Slot, label: Label) -> None:
        self.found[slot] = label
        self.free = [line for line in self.free if line.box.overlap(label.box.grown(2)) < 0.5 * line.box.area]


def _slots(marks: Sequence[Mark]) -> Iterator[Slot]:
    for index, mark in enumerate(marks):
        labels = mark.before, mark.after
        if says_the_same(mark):
            yield Slot(index, labels, (BEFORE, AFTER))
        else:
            yield from (Slot(index, labels, (side,)) for side in (BEFORE, AFTER) if labels[side])


def _placed(label: Label, layout: Layout, box: Box) -> Label:
    """The reference's label, as found at `box` in the output."""
    moved = layout.to_output.label(label)
    dx, dy = (new - old for new, old in zip(box.centre, moved.box.centre, strict=True))
    return Label(tuple(replace(line, box=line.box.shifted(dx, dy), live=False) for line in moved.lines))
