"""How a sentence points at a label or a place, for a reader who sees only the figure before."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scidiagedit.annotation.describe.ground import Ground
from scidiagedit.benchmark.checks import Direction, Where
from scidiagedit.edits.diff import spelling
from scidiagedit.edits.diff.changes import Thing
from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.elements import Label

SIDES = {
    (0, -1): "above", (0, 1): "below", (-1, 0): "to the left of", (1, 0): "to the right of",
    (-1, -1): "above and to the left of", (1, -1): "above and to the right of",
    (-1, 1): "below and to the left of", (1, 1): "below and to the right of", (0, 0): "at",
}  # fmt: skip
SIDE_TERMS = {
    (0, -1): ("above", "over", "top", "up", "upper", "higher"),
    (0, 1): ("below", "under", "underneath", "beneath", "bottom", "down", "lower"),
    (-1, 0): ("left",),
    (1, 0): ("right",),
}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
# Ems. A label further from a place than this does not help to find it.
MAX_ANCHOR_GAP = 7
# Beyond this, in ems plus penalties, "below X" alone would leave too much open, and the position is given.
PLAIN_ANCHOR_COST = 3.2

Terms = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Place:
    phrase: str
    where: Where
    terms: Terms


def quoted(label: Label) -> str:
    return f"“{label.text}”"


def listed(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def side_of(box: Box, anchor: Box, em: float) -> Direction:
    apart = max(box.x0 - anchor.x1, anchor.x0 - box.x1), max(box.y0 - anchor.y1, anchor.y0 - box.y1)
    x, y = (int(np.sign(new - old)) for new, old in zip(box.centre, anchor.centre, strict=True))
    if max(apart) < -em / 3:
        return 0, 0
    if min(apart) > max(em / 3, max(apart) / 3):
        return x, y
    return (x, 0) if apart[0] > apart[1] else (0, y)


def side_terms(side: Direction) -> Terms:
    return tuple(SIDE_TERMS[part] for part in ((side[0], 0), (0, side[1])) if any(part))


class Namer:
    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        diff = ground.diff
        self.labels = [old for old, _ in ground.pairs if old]
        self.canvas = diff.before.view.canvas
        self._counts = Counter(spelling.key(label.glyphs) for label in self.labels)
        moving = {
            thing.label for change in diff.changes if change.aspect == "position" or change.type == "layout"
            for instance in change.instances for thing in instance.things
        }  # fmt: skip
        self.still = [old for old, _ in diff.pairing.same if old not in moving]
        self._anchors = [(old, new) for old, new in diff.pairing.same + diff.pairing.reworded if _is_readable(old)]

    def twins(self, label: Label) -> list[Label]:
        return [other for other in self.labels if spelling.key(other.glyphs) == spelling.key(label.glyphs)]

    def is_unique(self, label: Label) -> bool:
        return self._counts[spelling.key(label.glyphs)] == 1

    def label(self, label: Label) -> str:
        """A label of the figure before, told apart from others with the same text."""
        if self.is_unique(label):
            return quoted(label)
        if rank := self._rank(label):
            return rank
        anchors = (old for old, _ in self._anchors if self.is_unique(old))
        for anchor in sorted(anchors, key=lambda old: old.box.gap(label.box))[:3]:
            gap, *others = (
                twin.box.gap(anchor.box) for twin in sorted(self.twins(label), key=lambda x: x is not label)
            )
            if 1.5 * gap + label.size < min(others):
                return f"the {quoted(label)} nearest to {quoted(anchor)}"
        return f"the {quoted(label)} {self.position(label.box.centre)}"

    def several(self, labels: Sequence[Label]) -> str:
        """Labels of the figure before, with all the copies of one text named together."""
        names: dict[str, None] = {}
        for label in sorted(labels, key=lambda label: (label.box.y0 // 40, label.box.x0)):
            twins = self.twins(label)
            spared = [twin for twin in twins if twin not in labels]
            if len(twins) > 1 and not spared:
                names[f"every {quoted(label)}"] = None
            elif len(twins) > 3 * len(spared) > 0:
                names[f"every {quoted(label)} (except {listed([self.label(twin) for twin in spared])})"] = None
            else:
                names[self.label(label)] = None
        return listed(list(names))

    def thing(self, thing: Thing) -> str:
        """A cell of the figure before."""
        kind = thing.cell.kind if thing.cell else "drawing"
        if thing.label:
            return f"the {kind} around {self.label(thing.label)}"
        return f"the {kind} {self.position(thing.box.centre)}"

    def position(self, point: Point) -> str:
        x = round(100 * (point[0] - self.canvas.x0) / self.canvas.width)
        y = round(100 * (point[1] - self.canvas.y0) / self.canvas.height)
        return f"at {x}% from the left, {y}% from the top"

    def area(self, box: Box) -> str:
        x0, y0, x1, y1 = (round(100 * edge) for edge in self._ground.fraction(box, "before"))
        return f"between {x0}% and {x1}% from the left and between {y0}% and {y1}% from the top"

    def place_by_position(self, box: Box) -> Place:
        phrase = self.position(box.centre)
        return Place(phrase, Where(region=self._ground.region(box)), ((phrase,),))

    def place(self, box: Box, *, after: bool, unless: Label | None = None) -> Place:
        """Where a box of one figure is, by the nearest label that both figures have."""

        def cost(pair: tuple[Label, Label]) -> float:
            own = pair[after]
            is_diagonal = all(side_of(box, own.box, own.size))
            return (
                box.gap(own.box) / own.size
                + is_diagonal
                + 1.5 * (not self.is_unique(pair[0]))
                + (pair[0] not in self.still)
            )

        near = [
            p for p in self._anchors if p[0] is not unless and box.gap(p[after].box) < MAX_ANCHOR_GAP * p[after].size
        ]
        near = [p for p in near if any(side_of(box, p[after].box, p[after].size))]
        if not near:
            return self.place_by_position(box)
        old, new = pair = min(near, key=cost)
        side = side_of(box, pair[after].box, old.size)
        if cost(pair) > PLAIN_ANCHOR_COST:
            place = self.place_by_position(box)
            return (
                replace(place, phrase=f"{place.phrase} ({SIDES[side]} {quoted(old)})") if self.is_unique(old) else place
            )
        dx, dy = (b - a for a, b in zip(old.box.centre, new.box.centre, strict=True))
        boxes = (box.shifted(-dx, -dy), box) if after else (box, box.shifted(dx, dy))
        where = Where(region=self._ground.region(*boxes), anchor=self._ground.mark(old), side=side)
        return Place(f"{SIDES[side]} {self.label(old)}", where, ((old.text, new.text), *side_terms(side)))

    def _rank(self, label: Label) -> str | None:
        """As in "the upper X", or "X (the third from the left)", if the copies stand clearly in that order."""
        twins = self.twins(label)
        spreads = np.ptp([twin.box.centre for twin in twins], axis=0)
        for axis in np.argsort(-spreads):
            order = sorted(twins, key=lambda twin: twin.box.centre[axis])
            at, gaps = order.index(label), np.diff([twin.box.centre[axis] for twin in order])
            clear = gaps > (1.5 if axis == 0 else 0.8) * label.size
            ends = (
                (("left", "right"), ("upper", "lower"))
                if len(twins) == 2
                else (("leftmost", "rightmost"), ("topmost", "lowest"))
            )
            if (at == 0 and clear[0]) or (at == len(twins) - 1 and clear[-1]):
                return f"the {ends[axis][at > 0]} {quoted(label)}"
            if clear.all() and len(twins) <= len(ORDINALS):
                return f"{quoted(label)} (the {ORDINALS[at]} from the {('left', 'top')[axis]})"
        return None


def _is_readable(label: Label) -> bool:
    """Whether a label makes a good landmark: short enough to quote, and not OCR's guess at a symbol."""
    letters = sum(map(str.isalnum, label.glyphs))
    return len(label.text) <= 60 and (letters >= 1 if label.live else letters >= 2 and label.text.isascii())
