"""Which objects of two scenes are one, which came or went, and which were only read in another way."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np
import shapely
from fontTools.misc.transform import Transform
from rapidfuzz import fuzz

from scidiagedit.edits.arrangement import PLAIN
from scidiagedit.edits.courses import row_met
from scidiagedit.edits.reliability import (
    LOOSER,
    LOOSER_AT_WORDS,
    TOUCHING,
    gap_at,
    has_words,
    is_a_piece,
    is_anothers,
    is_bent,
    is_known,
    is_traced,
    joins_boxes,
)
from scidiagedit.edits.scale import scale_of
from scidiagedit.edits.traits import differing
from scidiagedit.edits.words import side_of
from scidiagedit.geometry.paths import resampled, transformed, transformed_box
from scidiagedit.scene import spelling
from scidiagedit.scene.ends import End
from scidiagedit.scene.match import Matching
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.sampling import is_broken, share_missing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.witness import share_changed, shows, sought

# The share of two boxes that coincides if they are in one place.
SAME_PLACE = 0.75
# Once this many things have really come or gone, the figure is another one, and the rest are not looked at twice.
PATIENCE = 300
# Shares of a traced thing's ink: what differs by chance between two rasters of it, and what shows that it came or went.
BLURRED, PLAINLY = 0.08, 0.22
# Ink that differs by less than this share is the same.
NOISE = 0.03
# The least share of a dashed line that its gaps take.
GAPS = 0.1
# And the share of a line that is not in a picture which lacks it, though others cross its place.
ABSENT = 0.75

Side = tuple[Scene, Scene, dict[Thing, Thing], list[Thing], list[Thing]]
"""A scene and the other, the twins of its things, and what has no twin in it and in the other."""


class Correspondence:
    """A matching, corrected by what the pixels show and by what each edge joins."""

    def __init__(self, matching: Matching) -> None:
        self.matching, self.a, self.b = matching, matching.a, matching.b
        self.pairs, self.back = dict(matching.pairs), dict(matching.back)
        self.misread: set[Thing] = set()
        """Things of either scene that have no match, though the other picture has their ink."""
        self.doubtful: set[Thing] = set()
        """Things read from pixels that differ, but not so plainly that what they were read as can be trusted."""
        self.lost: list[Thing] = []
        self.new: list[Thing] = []
        self._patience = PATIENCE
        self._pair_stretched()
        self._witness_unmatched(thing for thing in (*self.a.things, *self.b.things) if not isinstance(thing, Edge))
        self._slide_rows()
        self._restore_divided()
        self._part_edges()
        self._witness_unmatched((*self.a.edges, *self.b.edges))
        self._restore_stretched()
        self.recount()
        self._doubt_the_unstable()
        self._doubt_the_run_together()
        self._clear_doubts()

    @cached_property
    def scale(self) -> float:
        """How much larger the shapes of `b` are drawn."""
        return scale_of(self.matching, self.pairs)

    def _pair_stretched(self) -> None:
        """A bar that keeps its look and three of its sides is the same bar, however far the fourth has gone."""
        olds = [x for x in self.a.nodes if x not in self.pairs and not self.a.children(x)]
        news = [y for y in self.b.nodes if y not in self.back and not self.b.children(y)]
        if not 0 < len(olds) * len(news) < PATIENCE:
            return
        kept = np.abs(self.matching.placed(olds)[:, None] - [y.box for y in news]) < TOUCHING * self.b.em
        for x, y in ((olds[i], news[j]) for i, j in np.argwhere(kept.sum(axis=2) == 3)):
            if x not in self.pairs and y not in self.back and differing(x, y, self.matching.frame.xx) == {"size"}:
                self.pairs[x], self.back[y] = y, x

    def _witness_unmatched(self, things: Iterable[Thing]) -> None:
        ours = set(self.a.things)
        for thing in (thing for thing in things if thing not in self.pairs and thing not in self.back):
            if self._patience and self._is_witnessed(thing, backwards=thing not in ours):
                self.misread.add(thing)
            else:
                self._patience = max(0, self._patience - 1)

    def _is_witnessed(self, thing: Thing, *, backwards: bool) -> bool:
        """Ink that another, matched object draws is no witness: a row may have closed up over a removed box."""
        scene, other, matched = (self.b, self.a, self.pairs) if backwards else (self.a, self.b, self.back)
        twins, frames = self.back if backwards else self.pairs, self.matching.frames_at(thing, backwards=backwards)
        if isinstance(thing, Edge):
            ends = [
                (end, end.target)
                for end in scene.ends[thing]
                if isinstance(end.target, Node) and end.target not in self.misread
            ]

            def is_fair(frame: Transform) -> bool:
                """What it joins is still at its ends, and no other line has moved to its place."""
                moved = (replace(end, point=frame.transformPoint(end.point)) for end, _ in ends)
                return not is_anothers(thing, frame, other, matched) and all(
                    x in twins and gap_at(twins[x], now) < gap_at(x, end) + LOOSER * other.em
                    for (end, x), now in zip(ends, moved, strict=True)
                )

        else:
            rivals = [
                x.box for x in other.things if type(x) is type(thing) and x in matched and not isinstance(x, Picture)
            ]

            def is_fair(frame: Transform) -> bool:
                box = transformed_box(thing.box, frame)
                is_taken = any(rival.overlap(box) > SAME_PLACE * max(rival.area, box.area) for rival in rivals)
                return not (is_taken or is_anothers(thing, frame, other, matched))

        # Tracing divides ink otherwise than vectors do, so there the matches say little about whose it is.
        fair = [
            frame
            for at, frame in enumerate(frames)
            if is_fair(frame)
            or (
                at == 0
                and other.rasters
                and not (scene.rasters and (isinstance(thing, Edge) or is_known(thing, scene)))
            )
        ]
        if not is_traced(thing, scene):
            nudged = filter(is_fair, self._nudged(thing, scene, other, frames[:2][-1]))
            return shows(thing, scene, other, chain(fair, nudged)) or self._is_nearly_there(thing, scene, other, fair)
        share = share_changed(thing, scene, other, fair)
        is_arrow = isinstance(thing, Edge) and thing.heads and all(end.target for end in scene.ends[thing])
        least = (0.5 if is_arrow else math.inf) if is_bent(thing) else PLAINLY
        # A thin or dashed line is a small share of the ink around it, even if none of it is there.
        is_absent = (
            isinstance(thing, Edge)
            and is_arrow
            and is_known(thing, scene)
            and all(share_missing(thing, scene.picture, other.picture, frame) > ABSENT for frame in frames)
        )
        if (not (joins_boxes(thing, scene) or is_absent) and share < least) or is_a_piece(thing, scene):
            self.doubtful.add(thing)
        return share < BLURRED * (1 + is_bent(thing)) and (
            not isinstance(thing, Picture) or shows(thing, scene, other, fair)
        )

    def _is_nearly_there(self, thing: Thing, scene: Scene, other: Scene, frames: list[Transform]) -> bool:
        """Lettering that the other figure has most of did not come or go. OCR may have boxed a neighbour with it."""
        if isinstance(thing, Label) and thing.live:
            places = [transformed_box(thing.box, frame) for frame in frames] or [thing.box]
            unread = [*other.rasters, *(x.box for x in other.things if isinstance(x, Label | Picture))]
            if not any(box.overlap(each) for box in unread for each in places):
                return False  # a digit shares much of its ink with the corner of a frame
            if any(x.live and x.box.overlap(places[0]) > places[0].area / 2 for x in other.labels):
                return False  # any two lines of type share much of their ink
        if isinstance(thing, Label | Picture) and (share := share_changed(thing, scene, other, frames)) < PLAINLY:
            self.doubtful.add(thing)
            return share < BLURRED and isinstance(thing, Label) and not thing.live
        return False

    def _nudged(self, thing: Thing, scene: Scene, other: Scene, frame: Transform) -> Iterator[Transform]:
        """What has shifted a little by itself, and was then read in another way, lies on things that have no match."""
        reach, place = round(PLAIN * scene.em), transformed_box(thing.box, frame)
        spare = [
            x.box.grown(4)
            for x in other.things
            if x not in self.pairs and x not in self.back and x.box.gap(place) < PLAIN * other.em
            if type(x) is not type(thing) or isinstance(x, Picture)
        ]
        if spare:
            frame = sought(thing, scene, other, frame, reach)
            place = transformed_box(thing.box, frame).grown(1)
            if sum(map(place.overlap, spare)) > SAME_PLACE * place.area or any(map(place.grown(8).contains, spare)):
                yield frame

    def _restore_divided(self) -> None:
        """The boxes that a box was split into have all its ink, and so has the one that several were merged into."""
        for scene, other, twins, frame in (
            (self.a, self.b, self.pairs, self.matching.frame),
            (self.b, self.a, self.back, self.matching.frame.inverse()),
        ):
            for box in (x for x in scene.nodes if x in self.misread and not x.traced and scene.captions(x)):
                place = transformed_box(box.box, frame).grown(2)
                parts = [y for y in other.nodes if place.contains(y.box) and other.captions(y) and not y.traced]
                if parts[1:] and not any(x in twins or x in self.misread for x in scene.captions(box)):
                    self.misread -= {box, *parts}

    def _restore_stretched(self) -> None:
        """An arrow that was drawn on to something else still has all its old ink."""
        for x in self.a.edges:
            y = self.matching.pairs.get(x)
            is_parted = isinstance(y, Edge) and x not in self.pairs and (x in self.misread) != (y in self.misread)
            if is_parted and isinstance(y, Edge) and x.heads == y.heads > 0 and not (x.traced or y.traced):
                is_stretched = abs(y.geometry.length - self.scale * x.geometry.length) > LOOSER * self.b.em
                self.misread -= {x, y} if is_stretched else set()
                self.doubtful |= {x, y} - self.misread if not is_stretched and y not in self.back else set()

    def _doubt_the_unstable(self) -> None:
        """Where the other figure has ink that was read in a way of its own, a thing may only seem to come or go."""
        sides = (
            (self.lost, self.a, self.b, self.matching.frame),
            (self.new, self.b, self.a, self.matching.frame.inverse()),
        )
        for things, scene, other, frame in sides:
            scale = frame.xx * frame.yy
            odd = [x for x in other.things if x in self.misread and not isinstance(x, Label)]
            tree = shapely.STRtree([x.geometry.boundary if isinstance(x, Node) else x.geometry for x in odd])
            # Nothing is read as a brace by chance.
            shapes = (x for x in things if odd and not isinstance(x, Label) and getattr(x, "form", "") != "brace")
            for thing in (x for x in shapes if not scene.captions(x)):
                places = transformed(resampled(shapely.get_coordinates(thing.geometry), 9), frame)
                if len(np.unique(tree.query(shapely.points(places), "dwithin", LOOSER * other.em)[0])) > 5 or (
                    isinstance(thing, Picture)
                    and not thing.ids
                    and sum(x.box.overlap(transformed_box(thing.box, frame)) for x in odd) > thing.box.area * scale / 2
                ):
                    self.doubtful.add(thing)

    def _doubt_the_run_together(self) -> None:
        """OCR may read as one line what the other figure has as several labels, and then nothing is known of them."""
        for scene, other, twins, frame in (
            (self.a, self.b, self.pairs, self.matching.frame),
            (self.b, self.a, self.back, self.matching.frame.inverse()),
        ):
            for label in (x for x in scene.labels if not x.live):
                if isinstance(twin := twins.get(label), Label) and spelling.agree(label, twin):
                    continue
                box = transformed_box(label.box, frame)
                parts = [y for y in other.labels if y.box.overlap(box) and _may_be_a_part(y, label)]
                if len(parts) > 1 and any(x.box.x1 < y.box.x0 for x in parts for y in parts):
                    self.doubtful |= {label, *parts}

    def _clear_doubts(self) -> None:
        """A doubtful thing was only read otherwise if all its ink is in the other picture."""
        ours = set(self.a.things)
        for thing in (x for x in (*self.a.things, *self.b.things) if x in self.doubtful):
            scene, other = (self.a, self.b) if thing in ours else (self.b, self.a)
            frames = self.matching.frames_at(thing, backwards=thing not in ours)
            if share_changed(thing, scene, other, frames) < NOISE:
                self.misread.add(thing)
        self.dashed_anew = {x for x in self.misread if self._is_dashed_anew(x, backwards=x not in ours)}
        self.misread -= self.dashed_anew
        self.doubtful |= self.dashed_anew
        for x, y in [pair for pair in self.pairs.items() if not self.misread.isdisjoint(pair)]:
            del self.pairs[x], self.back[y]
            self._witness_unmatched({x, y} - self.misread)
        self.recount()
        # The outline of a box that came or went with its words may well lie near those of its neighbours.
        for scene, _, _, things, _ in self.sides:
            words = (x for x in things if isinstance(x, Label) and x.sure and x not in self.doubtful)
            boxes = (scene.whole(label) for label in words if scene.whole(label) in things)
            around = (x for x in things if scene.is_frame(x) and set(scene.children(x)) <= set(things))
            self.doubtful -= {x for x in (*boxes, *around) if getattr(x, "form", "") not in ("polygon", "irregular")}

    def _is_dashed_anew(self, thing: Thing, *, backwards: bool) -> bool:
        """A solid line seems to have its ink in a picture that has dashes there."""
        scene, other = (self.b, self.a) if backwards else (self.a, self.b)
        if not isinstance(thing, Edge | Node) or not (is_known(thing, scene) or _is_a_link(thing, scene)):
            return False
        frames = self.matching.frames_at(thing, backwards=backwards)
        seen = {is_broken(thing, other.picture, frame) for frame in frames}
        own = is_broken(thing, scene.picture)
        is_solid = own is False or (own is None and not (thing.traced or thing.dashed))
        # What crosses a line or runs beside it makes gaps too, but in both pictures.
        has_gaps = isinstance(thing, Node) or all(
            share_missing(thing, scene.picture, other.picture, frame) > GAPS for frame in frames
        )
        return is_solid and True in seen and False not in seen and has_gaps

    def recount(self) -> None:
        self.lost = [x for x in self.a.things if x not in self.pairs and x not in self.misread]
        self.new = [y for y in self.b.things if y not in self.back and y not in self.misread]

    @property
    def sides(self) -> tuple[Side, Side]:
        return (self.a, self.b, self.pairs, self.lost, self.new), (self.b, self.a, self.back, self.new, self.lost)

    def _slide_rows(self) -> None:
        """A row of like, empty cells that slid by a cell seems to lose one at one end, and to gain one at the other."""

        def ends(scene: Scene, matched: dict[Thing, Thing]) -> list[Node]:
            spare = (x for x in scene.nodes if x not in matched and x not in self.misread and not scene.children(x))
            return [
                x
                for x in spare
                if any(y in matched and y.box.gap(x.box) < 2 and not differing(x, y, 1) for y in scene.nodes)
            ]

        gained = ends(self.b, self.back)
        for x in ends(self.a, self.pairs) if gained else ():
            placed = transformed_box(x.box, self.matching.frame)
            in_line = (
                y for y in gained if 0 in side_of(y.box, placed.grown(self.b.em)) and not differing(x, y, self.scale)
            )
            if y := next((y for y in in_line if y not in self.misread), None):
                self.misread |= {x, y}

    def _part_edges(self) -> None:
        """An edge that joins other things is another edge."""
        for x in self.a.edges:
            if isinstance(y := self.pairs.get(x), Edge) and self._way(x, y) is None and not self._is_only_misread(x, y):
                del self.pairs[x], self.back[y]

    def _is_only_misread(self, x: Edge, y: Edge) -> bool:
        """The same route among things that all stayed where they were."""
        targets = [end.target for end in (*self.a.ends[x], *self.b.ends[y]) if end.target]
        routes = (shapely.LineString(transformed(x.points, frame)) for frame in self.matching.frames_at(x))
        is_in_place = any(shapely.hausdorff_distance(route, y.geometry) < LOOSER * self.b.em for route in routes)
        return is_in_place and all(self._has_stayed(target, x, y) for target in targets)

    def _has_stayed(self, target: Thing, x: Edge, y: Edge) -> bool:
        is_old = target in self.a.things
        scene, other = (self.a, self.b) if is_old else (self.b, self.a)
        if is_traced(target, scene) and not has_words(target, scene):  # an icon falls into other pieces each time
            frames = self.matching.frames_at(x if is_old else y, backwards=not is_old)
            if share_changed(target, scene, other, frames) < BLURRED:
                return True
        was, now = (target, self.pairs[target]) if target in self.pairs else (self.back.get(target), target)
        if was is None or now is None:
            return target in self.misread or not isinstance(target, Node)
        gaps = self.scale * was.box.gap(x.box), now.box.gap(y.box)
        return abs(gaps[0] - gaps[1]) < LOOSER * self.b.em or min(gaps) > 1.5 * LOOSER * self.b.em

    def is_turned(self, x: Edge, y: Edge) -> bool:
        """By what they join, or by their courses if that was misread."""
        return (self._way(x, y) or (1 if run_alike(x, y) else -1)) == -1

    def _way(self, x: Edge, y: Edge) -> int | None:
        """1 if they join the same things in the same order, -1 if in the other order, and None if they do not."""
        ours, theirs = self.a.ends[x], self.b.ends[y]
        exact = [
            way
            for way in (1, -1)
            if all(p.target and self.pairs.get(p.target) is q.target for p, q in zip(ours, theirs[::way], strict=True))
        ]
        ways = [*exact, *((1, -1) if run_alike(x, y) else (-1, 1))]
        return next((way for way in ways if all(map(self._are_one_end, ours, theirs[::way]))), None)

    def _are_one_end(self, ours: End, theirs: End) -> bool:
        def holds(end: End, other: End, twins: dict[Thing, Thing], scale: float, em: float) -> bool:
            twin = twins.get(end.target) if end.target else None
            if end.target is None or twin is None:
                # What came or went beside a line's end was not what the line joins.
                is_apart = isinstance(end.target, Label) or (
                    end.target and gap_at(end.target, end) > TOUCHING * em / scale
                )
                is_caption = bool(is_apart) and not end.headed and other.target is None
                return (
                    end.target is None
                    or end.target in self.misread
                    or is_caption
                    or gap_at(end.target, end) > 1.2 * em / scale
                )
            slack = LOOSER_AT_WORDS if isinstance(twin, Label) or isinstance(other.target, Label) else LOOSER
            return twin is other.target or gap_at(twin, other) <= scale * gap_at(end.target, end) + slack * em

        if holds(ours, theirs, self.pairs, self.scale, self.b.em) and holds(
            theirs, ours, self.back, 1 / self.scale, self.a.em
        ):
            return True
        was, now = row_met(ours, self.a), row_met(theirs, self.b)
        return len(was) != len(now) and any(self.pairs.get(cell) in now for cell in was)


def _may_be_a_part(part: Label, whole: Label) -> bool:
    is_a_scrap = not part.live and fuzz.partial_ratio(part.glyphs, whole.glyphs) > 75
    return is_a_scrap or not set(part.glyphs.split()).isdisjoint(whole.glyphs.split())


def _is_a_link(thing: Thing, scene: Scene) -> bool:
    return isinstance(thing, Edge) and thing.heads > 0 and joins_boxes(thing, scene)


def run_alike(x: Edge, y: Edge) -> bool:
    return bool(np.subtract(x.route[-1], x.route[0]) @ np.subtract(y.route[-1], y.route[0]) >= 0)
