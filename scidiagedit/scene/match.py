"""Which object of one scene is which of another: by text, look, contents and neighbours first, and by position last."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import TypeVar

import cv2
import numpy as np
from fontTools.misc.transform import Transform
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from scipy.optimize import linear_sum_assignment

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import distance, lab
from scidiagedit.geometry.paths import resampled, transformed
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import agree, key, loose_key

Floats = NDArray[np.float64]
T = TypeVar("T", bound=Thing)
Costs = Callable[[Sequence[T], Sequence[T]], Floats]

NEVER = 1e6
# A thing is looked for where it would be if it had moved with one of this many matched neighbours.
NEIGHBOURS = 4
# Ems. A label with other words is the same label this near to its place; one with like words, this far from it.
IN_PLACE, ALIKE_WITHIN = 1.3, 8.0
# Ems that a repeated label or a symbol may have moved against its neighbours.
TWIN_WITHIN = 7.0
# A neighbour that is out of a thing's row or column counts as this many times further away.
OUT_OF_LINE = 8.0
# Out of 255, between the thumbnails of one picture.
SAME_LOOK = 14.0
# In CIE76.
OTHER_COLOUR = 10.0


class Matching:
    """Labels that `in_place` pairs are reworded, wherever their words have gone.

    With `by_look`, empty shapes follow their colours, whatever has taken their places.
    """

    def __init__(
        self, a: Scene, b: Scene, frame: Transform, *, in_place: Costs[Label] | None = None, by_look: bool = False
    ) -> None:
        self.a, self.b, self.frame = a, b, frame
        self.pairs: dict[Thing, Thing] = {}
        self.back: dict[Thing, Thing] = {}
        self._anchors = np.zeros((0, 4)), np.zeros((0, 4)), np.zeros((0, 2))
        if in_place:
            self._assign(a.labels, b.labels, in_place)
        self._assign(a.labels, b.labels, self._unique_words)
        self._assign(a.labels, b.labels, self._badges)
        self._assign(a.labels, b.labels, self._same_words)
        self._assign(a.labels, b.labels, self._like_words)
        if by_look:
            self._assign(a.nodes, b.nodes, self._like_in_line)
        self._assign(a.nodes, b.nodes, self._nodes)
        self._assign(a.pictures, b.pictures, self._pictures)
        self._assign(a.labels, b.labels, self._other_words)
        self._assign(a.nodes, b.nodes, self._nodes)
        self._assign(a.nodes, b.nodes, self._joined_alike)
        self._assign(a.labels, b.labels, self._other_words)
        self._assign(a.labels, b.labels, self._unique_symbols)
        self._assign(a.nodes, b.nodes, self._nodes)
        self._rematch_twins()
        self._assign(a.edges, b.edges, self._edges)

    def frames_at(self, thing: Thing, *, backwards: bool = False, count: int = NEIGHBOURS) -> list[Transform]:
        """The ways in which a thing of `a` may lie on `b`, or with `backwards` one of `b` on `a`."""
        offsets = self._offsets(_boxes([thing]), count, backwards=backwards)[0]
        distinct = {(round(x), round(y)): (x, y) for x, y in offsets.tolist()}.values()
        frames = [Transform(1, 0, 0, 1, x, y).transform(self.frame) for x, y in distinct]
        return [frame.inverse() for frame in frames] if backwards else frames

    def placed(self, things: Iterable[Thing], frame: Transform | None = None) -> Floats:
        """Their boxes under the frame."""
        sx, _, _, sy, dx, dy = frame or self.frame
        boxes: Floats = np.array([thing.box for thing in things]).reshape(-1, 4) * (sx, sy, sx, sy) + (dx, dy, dx, dy)
        return boxes

    def rivals(self) -> Iterator["Matching"]:
        """Other readings, if some label's words have moved and others stand in their old place, or a colour has."""
        labels, seen = [label for label in self.a.labels if label in self.pairs], [set[tuple[Label, Label]]()]
        for follow in (True, False) if labels else ():
            in_place = partial(self._same_place, follow=follow)
            nearest = zip(labels, in_place(labels, self.b.labels), strict=True)
            places = {(x, self.b.labels[row.argmin()]) for x, row in nearest if row.min() < NEVER}
            if (usurped := {(x, y) for x, y in places if y is not self.pairs[x]}) not in seen:
                seen.append(usurped)
                yield Matching(self.a, self.b, self.frame, in_place=in_place)
        bare = [(x, y) for x in self.a.nodes if isinstance(y := self.pairs.get(x), Node) and not self.a.children(x)]
        if len(self.a.nodes) != len(self.b.nodes) and any(distance(x.fill, y.fill) > OTHER_COLOUR for x, y in bare):
            yield Matching(self.a, self.b, self.frame, by_look=True)

    def _assign(self, ours: Sequence[T], theirs: Sequence[T], costs_of: Costs[T]) -> None:
        ours, theirs = [x for x in ours if x not in self.pairs], [y for y in theirs if y not in self.back]
        if not ours or not theirs:
            return
        costs = costs_of(ours, theirs)
        # A pair too many must not be bought by shifting every other one along.
        worst = costs[costs < NEVER].max(initial=0)
        for i, j in zip(*linear_sum_assignment(np.minimum(costs, worst + 1)), strict=True):
            if costs[i, j] < NEVER:
                self.pairs[ours[i]], self.back[theirs[j]] = theirs[j], ours[i]
        self._set_anchors()

    def _rematch_twins(self) -> None:
        """Free labels that read alike were told apart when few of their neighbours were known."""
        counts = Counter(key(x.text) for x in self.a.labels) | Counter(key(y.text) for y in self.b.labels)
        free = [
            (x, y)
            for x in self.a.labels
            if counts[key(x.text)] > 1 and (y := self.pairs.get(x)) and not _is_reworded(x, y)
            if self.a.whole(x) is x and self.b.whole(y) is y
        ]
        if 0 < len(free) < len(self.pairs) / 2:
            for x, y in free:
                del self.pairs[x], self.back[y]
            self._set_anchors()
            self._assign(self.a.labels, self.b.labels, self._same_words)

    def _set_anchors(self) -> None:
        anchors = [x for x, y in self.pairs.items() if not _is_reworded(x, y) and not self.a.is_frame(x)]
        was, now = self.placed(anchors), _boxes([self.pairs[x] for x in anchors])
        self._anchors = _boxes(anchors), now, (now - was).reshape(-1, 2, 2).mean(axis=1)

    def _offsets(self, boxes: Floats, count: int = NEIGHBOURS, *, backwards: bool = False) -> Floats:
        """For each box of `a`, or of `b`: no shift, and the shifts of its nearest matched neighbours."""
        were, are, shifts = self._anchors
        nearest = np.argsort(gaps_between(boxes, are if backwards else were), axis=1, kind="stable")[:, :count]
        return np.concatenate((np.zeros((len(boxes), 1, 2)), shifts[nearest]), axis=1)

    def _grid_offsets(self, things: Sequence[Thing]) -> Floats:
        """Room is made by whole rows and columns: each goes down with the nearest in its row, and across likewise."""
        were, _, shifts = self._anchors
        boxes = _boxes(things)
        if not len(were):
            return np.zeros((len(boxes), 2))
        apart = np.maximum(0, np.maximum(boxes[:, None, :2] - were[:, 2:], were[:, :2] - boxes[:, None, 2:]))
        nearest = (gaps_between(boxes, were)[..., None] + OUT_OF_LINE * apart).argmin(axis=1)
        return np.asarray(shifts[nearest, (0, 1)])

    def _misses(self, ours: Sequence[Thing], theirs: Sequence[Thing], *, flush: bool = False) -> Floats:
        """In ems, how far each box is from each other one. With `flush`, one side or the middle in place is enough."""
        placed, boxes = self.placed(ours), _boxes(theirs)
        best = np.full((len(ours), len(theirs)), np.inf)
        for rank, offsets in enumerate(self._offsets(_boxes(ours)).transpose(1, 0, 2)):
            best = np.minimum(best, self._missed(placed + np.tile(offsets, 2), boxes, flush=flush) + 0.03 * rank)
        return best

    def _missed(self, placed: Floats, boxes: Floats, *, flush: bool) -> Floats:
        sides = boxes[None] - placed[:, None]
        middle = np.abs(sides[..., :2] + sides[..., 2:]) / 2
        low, high = np.abs(sides[..., :2]), np.abs(sides[..., 2:])
        axes = np.minimum(middle, np.minimum(low, high) + 0.1 * middle) if flush else (low + high) / 2
        return np.asarray(np.hypot(axes[..., 0], axes[..., 1]) / self.b.em)

    def _agreeing(self, ours: Sequence[Label], theirs: Sequence[Label]) -> NDArray[np.bool_]:
        same = np.equal.outer(*(np.array([loose_key(x.text) for x in side]) for side in (ours, theirs)))
        for i, j in zip(*np.nonzero(same), strict=True):
            same[i, j] = agree(ours[i], theirs[j])
        return np.asarray(same)

    def _same_place(self, ours: Sequence[Label], theirs: Sequence[Label], *, follow: bool) -> Floats:
        """Where the figure as a whole puts them, or with `follow` also where most of their neighbours do."""
        usual = np.median(self._offsets(_boxes(ours), 2 * NEIGHBOURS - 1), axis=1)
        misses = np.minimum(
            *(
                self._missed(self.placed(ours) + np.tile(offset, 2), _boxes(theirs), flush=True)
                for offset in (0 * usual, follow * usual)
            )
        )
        is_free = np.array([[not (x.glyphs.isdecimal() and self.a.whole(x) in self.a.hosts)] for x in ours])
        return np.where((misses < IN_PLACE / 2) & is_free, misses + ~self._agreeing(ours, theirs), NEVER)

    def _unique_words(self, ours: Sequence[Label], theirs: Sequence[Label]) -> Floats:
        same = self._agreeing(ours, theirs)
        is_word = np.array([len(key(x.glyphs)) > 2 for x in ours])
        return np.where(same & (same.sum(axis=0) == 1) & ((same.sum(axis=1) == 1) & is_word)[:, None], 0.0, NEVER)

    def _unique_symbols(self, ours: Sequence[Label], theirs: Sequence[Label]) -> Floats:
        """A symbol that no other label has taken the place of, and that each figure has once, has gone far."""
        counts = Counter(key(x.text) for x in (*self.a.labels, *self.b.labels))
        is_free = np.logical_and.outer(
            [x.sure and counts[key(x.text)] == 2 and _may_go_far(x, self.a, self.pairs) for x in ours],
            [_may_go_far(y, self.b, self.back) for y in theirs],
        )
        return np.where(self._agreeing(ours, theirs) & is_free, 0.0, NEVER)

    def _badges(self, ours: Sequence[Label], theirs: Sequence[Label]) -> Floats:
        """A step's number stays with its step, and is renumbered if a step comes or goes before it."""
        mine, yours = (
            [(at, badge, scene.hosts[badge]) for at, x in enumerate(side) if (badge := scene.whole(x)) in scene.hosts]
            for side, scene in ((ours, self.a), (theirs, self.b))
        )
        costs = np.full((len(ours), len(theirs)), NEVER)
        for (i, old, was), (j, new, now) in product(mine, yours):
            is_its_step = any(self.pairs.get(words) in self.b.captions(now) for words in self.a.captions(was))
            apart = math.dist(_seat(old, was), _seat(new, now))
            if is_its_step and apart < 0.7 and (ours[i].glyphs + theirs[j].glyphs).isdecimal():
                costs[i, j] = apart
        return costs

    def _like_in_line(self, ours: Sequence[Node], theirs: Sequence[Node]) -> Floats:
        """Empty shapes keep their looks and their order as they slide along a row or a column."""
        apart = np.abs(self.placed(ours)[:, None] - _boxes(theirs)[None]) / self.b.em
        apart = np.minimum(apart[..., :2], apart[..., 2:])
        bare = np.logical_and.outer([not self.a.children(x) for x in ours], [not self.b.children(y) for y in theirs])
        allowed = bare & (self._unlike(ours, theirs) < 0.3) & (apart.min(axis=2) < 0.3)
        return np.where(allowed, apart.max(axis=2) ** 2, NEVER)

    def _same_words(self, ours: Sequence[Label], theirs: Sequence[Label]) -> Floats:
        same, misses = self._agreeing(ours, theirs), self._misses(ours, theirs, flush=True)
        is_word = np.array([len(key(x.glyphs)) > 2 - (self.a.whole(x) is not x) for x in ours])
        # Twins may go far if they are as many as before, since then none is new and none is gone.
        are_all_there = same.sum(axis=0)[None] == same.sum(axis=1)[:, None]
        is_allowed = same & ((misses < TWIN_WITHIN) | (are_all_there & is_word[:, None]))
        astray = self._missed(self.placed(ours) + np.tile(self._grid_offsets(ours), 2), _boxes(theirs), flush=True)
        return np.where(is_allowed, np.sqrt(misses) + np.minimum(astray, 2) / 4, NEVER)

    def _like_words(self, ours: Sequence[Label], theirs: Sequence[Label]) -> Floats:
        """A long label that was only touched up takes its box with it, though another has slid into its place."""
        alike = process.cdist(*([x.glyphs.lower() for x in side] for side in (ours, theirs)), scorer=fuzz.ratio) > 75
        is_long = np.array([len(x.glyphs) > 12 for x in ours])
        is_alone = alike & (alike.sum(axis=0) == 1) & ((alike.sum(axis=1) == 1) & is_long)[:, None]
        return np.where(is_alone & (self._misses(ours, theirs, flush=True) < ALIKE_WITHIN), 0.0, NEVER)

    def _other_words(self, ours: Sequence[Label], theirs: Sequence[Label]) -> Floats:
        texts = ([x.glyphs.lower() for x in side] for side in (ours, theirs))
        alike = process.cdist(*texts, scorer=fuzz.token_sort_ratio) / 100
        misses = self._misses(ours, theirs, flush=True)
        in_one_box = _equal([self.pairs.get(self.a.whole(x), x) for x in ours], [self.b.whole(y) for y in theirs])
        boxed = np.not_equal.outer(
            *([scene.whole(x) is x for x in side] for scene, side in ((self.a, ours), (self.b, theirs)))
        )
        is_taken = np.logical_or.outer(
            [self.a.whole(x) in self.pairs for x in ours], [self.b.whole(y) in self.back for y in theirs]
        )
        turned = np.not_equal.outer(*([round(x.main.angle / 45) for x in side] for side in (ours, theirs)))
        is_word = np.logical_and.outer(*([len(x.glyphs) > 3 for x in side] for side in (ours, theirs)))
        restyled = np.not_equal.outer(*([x.main.bold for x in side] for side in (ours, theirs)))
        is_free = ~(is_taken | boxed | turned)
        allowed = (
            in_one_box
            | (is_free & (misses < IN_PLACE))
            | (is_word & (alike > 0.6) & (misses < ALIKE_WITHIN) & ~is_taken)
        )
        allowed |= (is_word & (alike > 0.85)) | ((alike == 1) & (misses < IN_PLACE))
        return np.where(allowed, np.sqrt(misses) + 3 * (1 - alike) + 2 * ~in_one_box + restyled, NEVER)

    def _nodes(self, ours: Sequence[Node], theirs: Sequence[Node]) -> Floats:
        shared, unlike = self._shared(ours, theirs), self._unlike(ours, theirs)
        misses = self._misses(ours, theirs)
        sizes = np.minimum.outer(*(np.sqrt(_areas(boxes)) for boxes in (self.placed(ours), _boxes(theirs)))) / self.b.em
        is_brace = np.not_equal.outer(*([x.form == "brace" for x in side] for side in (ours, theirs)))
        # A box whose words are now in another box is not the one that has taken its place.
        is_bound = np.logical_or.outer(
            [self._is_bound(x, self.a, self.pairs, self.b) for x in ours],
            [self._is_bound(y, self.b, self.back, self.a) for y in theirs],
        )
        near = (misses < np.maximum(0.3 * sizes, 0.4)) | ((unlike < 0.6) & (misses < np.maximum(0.8 * sizes, 2.5)))
        are_frames = np.logical_and.outer([self.a.is_frame(x) for x in ours], [self.b.is_frame(y) for y in theirs])
        are_upright = np.equal.outer(*([x.box.height > x.box.width for x in side] for side in (ours, theirs)))
        near |= (
            np.array([[x.form == "brace"] for x in ours])
            & are_upright
            & (self._misses(ours, theirs, flush=True) < IN_PLACE)
        )
        allowed = (shared >= 0.5) | (near & ~is_bound) | (are_frames & (shared > 0.25))
        return np.where(allowed & ~is_brace, 8 * (1 - shared) + np.sqrt(misses) + unlike, NEVER)

    def _is_bound(self, node: Node, scene: Scene, pairs: dict[Thing, Thing], other: Scene) -> bool:
        twins = [pairs[label] for label in scene.captions(node) if label in pairs and len(label.glyphs) > 2]
        return not scene.is_frame(node) and any(other.whole(twin) is not twin for twin in twins)

    def _shared(self, ours: Sequence[Node], theirs: Sequence[Node]) -> Floats:
        """The share of the matched things in either node that are in both. Depth counts against it a little."""
        rows, columns = ({node: at for at, node in enumerate(side)} for side in (ours, theirs))
        both, mine, yours = np.zeros((len(ours), len(theirs))), np.zeros(len(ours)), np.zeros(len(theirs))
        for x, y in self.pairs.items():
            if not isinstance(x, Node):
                i = [rows[node] for node in self.a.ancestors(x) if node in rows]
                j = [columns[node] for node in self.b.ancestors(y) if node in columns]
                mine[i], yours[j] = mine[i] + 1, yours[j] + 1
                both[np.ix_(i, j)] += 1
        are_of_a_kind = np.equal.outer([self.a.is_frame(x) for x in ours], [self.b.is_frame(y) for y in theirs])
        shares: Floats = both / np.maximum(1, np.add.outer(mine, yours) - both) * np.where(are_of_a_kind, 1, 0.7)
        return shares

    def _unlike(self, ours: Sequence[Node], theirs: Sequence[Node]) -> Floats:
        """About 1 for each of form, colour and size that is plainly another."""
        fills = (np.array([lab(node.fill) for node in side]).reshape(-1, 3) for side in (ours, theirs))
        colour = np.minimum(1, np.linalg.norm(next(fills)[:, None] - next(fills)[None], axis=2) / 20)
        form = np.not_equal.outer(*([x.form.replace("rounded", "rectangle") for x in side] for side in (ours, theirs)))
        dashed = np.not_equal.outer(*([x.dashed for x in side] for side in (ours, theirs)))
        return np.asarray(colour + form + 0.5 * dashed + np.minimum(2, _growth(self.placed(ours), _boxes(theirs))))

    def _joined_alike(self, ours: Sequence[Node], theirs: Sequence[Node]) -> Floats:
        """A node with no words that has gone far is still the one that has its arrows, or the only one of its look."""
        links = (
            [
                {
                    pairs.get(end.target) if scene is self.a else end.target
                    for edge in scene.edges_at(x)
                    for end in scene.ends[edge]
                    if end.target in pairs
                }
                for x in side
            ]
            for scene, side, pairs in ((self.a, ours, self.pairs), (self.b, theirs, self.back))
        )
        mine, yours = links
        joined = np.array([[len(x & y) / len(x | y) if x and y else 0 for y in yours] for x in mine])
        unlike = self._unlike(ours, theirs)
        bare = np.logical_and.outer([not self.a.captions(x) for x in ours], [not self.b.captions(y) for y in theirs])
        alike = bare & (unlike < 0.3)
        is_alone = alike & (alike.sum(axis=0) == 1) & (alike.sum(axis=1) == 1)[:, None]
        peers = self._unlike(ours, self.b.nodes) < 0.3
        allowed = (is_alone & (peers.sum(axis=1) <= 3)[:, None]) | (alike & (joined > 0.6))
        return np.where(allowed, 2 - joined + unlike + np.sqrt(self._misses(ours, theirs)) / 4, NEVER)

    def _pictures(self, ours: Sequence[Picture], theirs: Sequence[Picture]) -> Floats:
        looks = (
            np.array([_thumbnail(scene, x.box) for x in side]) for scene, side in ((self.a, ours), (self.b, theirs))
        )
        mine, yours = looks
        unlike = np.array([np.abs(yours - look).mean(axis=1) for look in mine]) / SAME_LOOK
        misses, growth = self._misses(ours, theirs), _growth(self.placed(ours), _boxes(theirs))
        sizes = np.minimum.outer(*(np.sqrt(_areas(boxes)) for boxes in (self.placed(ours), _boxes(theirs)))) / self.b.em
        is_distinct = np.logical_and.outer([x.pictorial for x in ours], [y.pictorial for y in theirs])
        allowed = (misses < np.maximum(np.where(is_distinct, 0.6, 0.45) * sizes, 0.4)) | (
            (unlike < 1) & (is_distinct | ((misses < TWIN_WITHIN / 2) & (growth < 0.5)))
        )
        return np.where(allowed, np.sqrt(misses) + 2 * np.minimum(unlike, 3), NEVER)

    def _edges(self, ours: Sequence[Edge], theirs: Sequence[Edge]) -> Floats:
        mine = [
            [self.pairs.get(end.target, edge) if end.target else edge for end in self.a.ends[edge]] for edge in ours
        ]
        yours = [[end.target or edge for end in self.b.ends[edge]] for edge in theirs]
        same = [[_equal([x[i] for x in mine], [y[j] for y in yours]).astype(int) for j in (0, 1)] for i in (0, 1)]
        joined = np.maximum(same[0][0] + same[1][1], same[0][1] + same[1][0])
        routes = np.array([transformed(resampled(edge.points, 5), self.frame) for edge in ours])
        others = np.array([resampled(edge.points, 5) for edge in theirs])
        misses = np.full(joined.shape, np.inf)
        for offsets in self._offsets(_boxes(ours)).transpose(1, 0, 2):
            for way in (others, others[:, ::-1]):
                apart = (routes + offsets[:, None])[:, None] - way[None]
                misses = np.minimum(misses, np.hypot(apart[..., 0], apart[..., 1]).mean(axis=2) / self.b.em)
        spans = np.array([math.hypot(edge.box.width, edge.box.height) for edge in theirs]) / self.b.em
        heads = np.not_equal.outer(*([x.heads for x in side] for side in (ours, theirs)))
        pens = [np.array([(*lab(x.stroke), 40 * x.dashed) for x in side]) for side in (ours, theirs)]
        unlike = np.minimum(1, np.linalg.norm(pens[0][:, None] - pens[1][None], axis=2) / 40)
        turned = (same[0][1] + same[1][0] > same[0][0] + same[1][1]) * 1.0
        allowed = (
            (joined == 2) | (misses < np.maximum(0.6, 0.15 * spans) * (1 + joined)) | ((joined == 1) & (misses < 2))
        )
        # Of parallel arrows, each keeps its label.
        under = {line: self.b.lines_under.get(self.pairs.get(x, x)) for x, line in self.a.lines_under.items()}
        labelled = _equal([under.get(x) for x in ours], theirs) & (joined == 2)
        return np.where(allowed, 3 * (2 - joined) + np.sqrt(misses) + heads + turned + unlike + 3 * ~labelled, NEVER)


def gaps_between(one: Floats, other: Floats) -> Floats:
    """The distance from each box to each other one."""
    apart = np.maximum(0, np.maximum(one[:, None, :2] - other[None, :, 2:], other[None, :, :2] - one[:, None, 2:]))
    return np.asarray(np.hypot(apart[..., 0], apart[..., 1]))


def _may_go_far(symbol: Label, scene: Scene, matched: dict[Thing, Thing]) -> bool:
    """With its box. OCR finds a bare one by chance."""
    box = scene.whole(symbol)
    return symbol.live and not symbol.glyphs.isdecimal() if box is symbol else box not in matched


def _seat(badge: Thing, box: Thing) -> Floats:
    """From -1 to 1, where on the box it is."""
    beyond = np.subtract(badge.box.centre, box.box.centre) / (box.box.width / 2, box.box.height / 2)
    return np.asarray(np.clip(beyond, -1, 1))


def _is_reworded(x: Thing, y: Thing) -> bool:
    return isinstance(x, Label) and isinstance(y, Label) and not agree(x, y)


def _boxes(things: Sequence[Thing]) -> Floats:
    return np.array([thing.box for thing in things], float).reshape(-1, 4)


def _areas(boxes: Floats) -> Floats:
    return np.asarray(np.prod(boxes[:, 2:] - boxes[:, :2], axis=1))


def _growth(one: Floats, other: Floats) -> Floats:
    """The logarithms of the ratios in width and in height, added up."""
    mine, yours = (np.log(boxes[:, 2:] - boxes[:, :2] + 3) for boxes in (one, other))
    return np.asarray(np.abs(mine[:, None] - yours[None]).sum(axis=2))


def _equal(ours: Sequence[object], theirs: Sequence[object]) -> NDArray[np.bool_]:
    return np.asarray(np.equal.outer([id(x) for x in ours], [id(y) for y in theirs]))


def _thumbnail(scene: Scene, box: Box) -> Floats:
    pixels = scene.picture[box.pixels()]
    return (
        cv2.resize(pixels, (10, 10), interpolation=cv2.INTER_AREA).ravel().astype(float)
        if pixels.size
        else np.zeros(300)
    )
