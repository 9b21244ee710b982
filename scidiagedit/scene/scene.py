"""A scene: a figure's objects, and how they stand to each other."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import distance
from scidiagedit.scene.ends import JUNCTION, End, ends_of
from scidiagedit.scene.ink import Pixels
from scidiagedit.scene.marks import SAME_INK
from scidiagedit.scene.objects import Edge, Label, Line, Node, Picture, Thing

# Pixels: the em of a figure with no text, and the least and the most that distances are measured in.
USUAL_EM, LEAST_EM, MOST_EM = 18, 10, 36
# A node holds what has this share of its box inside it.
INSIDE = 0.85
# Ems from a line to a label that is plainly written on it, and to one that may be.
ON_A_LINE, BY_A_LINE = 0.9, 1.5
# Ems across the dot of a junction, and a badge.
LARGEST_DOT, BADGE = 0.8, 2.6
# Ems from a numbered badge to its box.
PINNED = 1.5


@dataclass(frozen=True, eq=False)
class Scene:
    """What can be seen in a figure. All geometry is in the pixels of `picture`."""

    picture: Pixels
    labels: tuple[Label, ...]
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    pictures: tuple[Picture, ...]
    rasters: tuple[Box, ...] = ()
    """Where the figure is pixels that were read as a drawing. A live label there may be our conversion's."""
    grain: float = 1.0
    """The size at which the pixels of those are drawn, if that is more than 1."""

    @property
    def width(self) -> int:
        return int(self.picture.shape[1])

    @property
    def height(self) -> int:
        return int(self.picture.shape[0])

    @property
    def canvas(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def lines(self) -> list[Line]:
        return [line for label in self.labels for line in label.lines]

    @cached_property
    def things(self) -> tuple[Thing, ...]:
        return (*self.labels, *self.nodes, *self.pictures, *self.edges)

    @cached_property
    def em(self) -> float:
        """The size of its usual text, by which a reader judges what is near."""
        return min(MOST_EM, max(LEAST_EM, self._text_size))

    @cached_property
    def _text_size(self) -> float:
        return median([x.size for x in self.labels if any(map(str.isalnum, x.glyphs))] or [USUAL_EM])

    @cached_property
    def extent(self) -> Box:
        """The box of its ink."""
        return Box.union([thing.box for thing in self.things if not self.is_page(thing)] or [self.canvas])

    def is_page(self, thing: Thing) -> bool:
        """Whether it is the coloured ground of the whole figure."""
        return isinstance(thing, Node) and not thing.stroke and thing.box.grown(3).contains(self.canvas)

    @cached_property
    def parents(self) -> dict[Thing, Node]:
        """The smallest node around each thing that is in one."""
        holders = [node for node in self.nodes if node.form != "brace" and not self.is_page(node)]
        centres = [shapely.Point(thing.box.centre) for thing in self.things]
        inside = (
            shapely.STRtree([node.geometry for node in holders]).query(centres, "within")
            if centres and holders
            else None
        )
        found: dict[Thing, Node] = {}
        for i, j in (
            sorted(inside.T.tolist(), key=lambda pair: -holders[pair[1]].box.area) if inside is not None else ()
        ):
            thing, node = self.things[i], holders[j]
            if _holds(node, thing) and not (thing in found and _is_over(found[thing], node, thing)):
                found[thing] = node
        return found

    @cached_property
    def _children(self) -> dict[Thing, list[Thing]]:
        children: dict[Thing, list[Thing]] = defaultdict(list)
        for thing in self.things:
            if parent := self.parents.get(thing):
                children[parent].append(thing)
        return dict(children)

    def children(self, thing: Thing) -> list[Thing]:
        return self._children.get(thing, [])

    def contents(self, thing: Thing) -> list[Thing]:
        """All that is inside it, however deep."""
        return [each for child in self.children(thing) for each in (child, *self.contents(child))]

    def ancestors(self, thing: Thing) -> list[Node]:
        parent = self.parents.get(thing)
        return [parent, *self.ancestors(parent)] if parent else []

    def captions(self, thing: Thing) -> list[Label]:
        """The labels that stand directly in it."""
        return [child for child in self.children(thing) if isinstance(child, Label)]

    def is_frame(self, thing: Thing) -> bool:
        """Whether it is drawn around other objects, and is not one box with its words."""
        return thing in self._frames

    @cached_property
    def _frames(self) -> set[Thing]:
        return set(filter(self._holds_objects, self._children))

    def _holds_objects(self, thing: Thing) -> bool:
        inner = self.children(thing)
        shapes = [
            each for each in inner if isinstance(each, Node) and (self.captions(each) or each.box.area > 4 * self.em**2)
        ]
        # An icon may be many pieces.
        pieces = [x.box for x in inner if not isinstance(x, Label)]
        is_an_icon = bool(pieces) and self._may_be_an_icon(Box.union(pieces), inner)
        count = len(inner) - (len(pieces) - 1) * is_an_icon
        return bool(shapes) or count > 4 or any(isinstance(each, Edge) and each.heads for each in inner)

    def _may_be_an_icon(self, box: Box, fellows: Sequence[Thing]) -> bool:
        """What stands between words joins them."""
        is_between = any(x.box.x1 < box.x0 for x in fellows) and any(box.x1 < x.box.x0 for x in fellows)
        return max(box.width, box.height) < BADGE * self.em and not is_between

    @cached_property
    def hosts(self) -> dict[Thing, Node]:
        """The box of each badge, which is a small shape on its rim, or a number in a small shape near it."""
        tree, found = shapely.STRtree([x.geometry for x in self.nodes]), dict[Thing, Node]()
        for badge in self.nodes:
            near = (self.nodes[at] for at in tree.query(badge.geometry, "dwithin", PINNED * self.em))
            if boxes := [x for x in near if self._may_host(x, badge)]:
                # Of two that are as near, it is the one that comes next.
                found[badge] = min(boxes, key=lambda x: (round(x.box.gap(badge.box) / self.em), -x.box.x0 - x.box.y0))
        return found

    def _may_host(self, box: Node, badge: Node) -> bool:
        if badge.box.width < BADGE * self.em and any(x.glyphs.isdecimal() for x in self.captions(badge)):
            return box.box.area > 2 * badge.box.area and not self.is_frame(box)
        return box.box.area > 4 * badge.box.area and 0 < badge.box.overlap(box.box) < INSIDE * badge.box.area

    def whole(self, thing: Thing) -> Thing:
        """The box that a label is the wording of, or else the thing itself."""
        parent = self.parents.get(thing)
        return parent if parent and isinstance(thing, Label) and not self.is_frame(parent) else thing

    @cached_property
    def junctions(self) -> set[Node]:
        """The dots in the ink of a line that passes through them."""
        dots = (x for x in self.nodes if x.form == "ellipse" and x.filled and x.box.width < LARGEST_DOT * self.em)
        return {
            dot
            for dot in dots
            for line in self.edges
            if line.box.overlap(dot.box) and distance(dot.fill, line.stroke) < SAME_INK
            if line.geometry.distance(dot.geometry.centroid) < 2 and not line.geometry.boundary.intersects(dot.geometry)
        }

    @cached_property
    def targets(self) -> list[Thing]:
        """What a line may lead to."""
        shapes = (x for x in self.nodes if not self.is_page(x) and x not in self.junctions)
        solid = (x for x in self.pictures if x.pictorial or x.geometry.area > max(0.4 * x.box.area, self.em**2 / 2))
        return [*self.labels, *shapes, *solid]

    @cached_property
    def ends(self) -> dict[Edge, tuple[End, End]]:
        """What each edge starts from and leads to."""
        # In a diagram of a few large letters, arrows keep their distance.
        return ends_of(self.edges, self.targets, self.whole, max(self.em, self._text_size / 2))

    @cached_property
    def lines_under(self) -> dict[Thing, Edge]:
        """The line that a label is written on, for each that plainly is on one."""
        joined = {end.target for ends in self.ends.values() for end in ends}
        free = [label for label in self.labels if self.whole(label) is label and label not in joined]
        free = [x for x in free if not any(is_under(x, y) for y in self.pictures if y.pictorial)]
        tree, found = shapely.STRtree([edge.geometry for edge in self.edges]), dict[Thing, Edge]()
        for label in free:
            near = tree.query(label.geometry, "dwithin", (ON_A_LINE + 0.3) * self.em).tolist()
            # One that only ends on the label's panel is not written on.
            if panel := self.parents.get(label):
                near = [at for at in near if self.edges[at].geometry.intersects(panel.geometry.buffer(-JUNCTION - 1))]
            gaps = sorted((label.geometry.distance(self.edges[at].geometry) / self.em, at) for at in near)
            if gaps and gaps[0][0] < ON_A_LINE and all(gap > gaps[0][0] + 0.3 for gap, _ in gaps[1:]):
                found[label] = self.edges[gaps[0][1]]
        return found

    def line_by(self, label: Thing) -> Edge | None:
        """The nearest line to a free label, if that may be its own though it stands a little off."""
        if label in self.lines_under:
            return self.lines_under[label]
        is_free = isinstance(label, Label) and self.whole(label) is label and not self.edges_at(label)
        gaps = {x: x.geometry.distance(label.geometry) for x in self.edges if is_free}
        line = min(gaps, key=gaps.__getitem__, default=None)
        return line if line and gaps[line] < BY_A_LINE * self.em else None

    def edges_at(self, thing: Thing) -> list[Edge]:
        return [edge for edge, ends in self.ends.items() if thing in (ends[0].target, ends[1].target)]


def is_under(label: Label, thing: Thing) -> bool:
    """As its caption."""
    is_centred = abs(label.box.centre[0] - thing.box.centre[0]) < label.size
    return is_centred and -label.size / 4 < label.box.y0 - thing.box.y1 < label.size


def _holds(node: Node, thing: Thing) -> bool:
    box, outer = thing.box.grown(0.01), node.box
    if isinstance(thing, Label):
        # A label that overflows is still its box's.
        return outer.overlap(box) > 0.5 * box.area and min(outer.width, outer.height) > 0.6 * thing.size
    return outer.area > 1.02 * box.area and outer.grown(1.5).overlap(box) > INSIDE * box.area


def _is_over(node: Node, other: Node, thing: Thing) -> bool:
    """In a stack of like shapes, words are on the one whose colour is behind them, and that they are centred on."""
    if not isinstance(thing, Label) or node.box.area > 1.1 * other.box.area:
        return False
    own, theirs = (
        (round(distance(x.fill, thing.main.background)), round(math.dist(x.box.centre, thing.box.centre)))
        for x in (node, other)
    )
    return own < theirs
