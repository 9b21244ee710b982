"""A figure's objects, each with a name and the elements that draw it. Lengths are the scene's pixels."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from itertools import groupby

import numpy as np
import shapely

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.sheet.markup import set_style
from scidiagedit.editors.sheet.shadows import Shadow, shadows_among
from scidiagedit.edits.words import title_of
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.lint import Page
from scidiagedit.scene.marks import Mark, Patch
from scidiagedit.scene.nodes import SHADOW
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.read import Reading
from scidiagedit.scene.walk import Drawn, paint, points_drawn
from scidiagedit.svg.document import by_id, elements, parse, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.markers import MARKER

# Pixels by which a reading may miss the ink of a thing.
SLACK = 4


def _by_medium(label: Label) -> list[Label]:
    """Text is edited in another way than pixels and outlines, so lines of both kinds are not one object."""
    runs = [tuple(lines) for _, lines in groupby(label.lines, key=lambda line: line.live)]
    return [Label(lines) for lines in runs] if runs[1:] else [label]


class Survey(Page):
    """Of a figure in which every element has an id."""

    def __init__(self, figure: Figure, *, ocr: bool) -> None:
        super().__init__(figure, ocr=ocr)
        source = parse(figure.svg)
        self.ocr, self.prepared, known = ocr, by_id(self.root), by_id(source)
        self.leaves: dict[str, list[Drawn]] = {}
        """What each element draws, in the order of painting. A `<use>` may draw several things."""
        self.points: dict[str, list[Point]] = {}
        for each in self.drawn:
            if each.id in known and (points := points_drawn(each, self.scene.canvas)):
                self.leaves.setdefault(each.id, []).append(each)
                self.points.setdefault(each.id, []).extend(points)
        self.boxes = {name: Box.around(points) for name, points in self.points.items()}
        self.markers: dict[str, list[Drawn]] = defaultdict(list)
        """What the markers of each line draw."""
        line = ""
        for each in self.reading.elements:
            line = line if each.id == MARKER else each.id
            self.markers[line] += [each] * (each.id == MARKER)
        self.order = {name: at for at, name in enumerate(self.leaves)}
        seen = {name for thing in self.scene.things for name in thing.ids}
        self.shadows = shadows_among(self.leaves, self.points, seen)
        if not seen.isdisjoint(self.shadows):
            # A shadow was taken for an object, or given its arrow's head.
            for name in self.shadows:
                set_style(known[name], {"display": "none"})
            self.reading = Reading(Figure(serialize(source), figure.panels), ocr=ocr)
            self.scene = replace(self.reading.scene, picture=self.scene.picture)
        faces = {x for node in self.scene.nodes for x in self._faces(node)}
        nodes = tuple(x for x in self.scene.nodes if x not in faces)
        edges = tuple(self._as_drawn(x) for x in self.scene.edges if x not in faces)
        labels = tuple(x for label in self.scene.labels for x in _by_medium(label))
        self.scene = replace(self.scene, labels=labels, nodes=nodes, edges=edges)
        self.owners: dict[str, list[Thing]] = defaultdict(list)
        for thing in self.scene.things:
            for name in self.own(thing):
                self.owners[name].append(thing)

    def own(self, thing: Thing) -> list[str]:
        """The elements that the scene read it from."""
        return [name for name in thing.ids if name in self.leaves]

    def parts(self, *things: Thing) -> list[str]:
        """Their own elements and those that go with them, such as a shadow, in the order of painting."""
        names = {name for x in things for name in (*self.own(x), *self._extras.get(x, ()))}
        return self.in_order(names | {name for name, shadow in self.shadows.items() if shadow.caster in names})

    def place_of(self, names: Iterable[str]) -> Box:
        """Of elements, in canvas units."""
        return transformed_box(Box.union(self.boxes[name] for name in names), self.to_units)

    def shadow_of(self, thing: Thing) -> Shadow | None:
        return next((shadow for shadow in self.shadows.values() if shadow.caster in thing.ids), None)

    def paint(self, name: str, part: str) -> Colour | None:
        return paint(self.leaves[name][0].style, part)

    def in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=self.order.__getitem__)

    def marks(self, *names: str) -> list[Mark]:
        marks: list[Mark] = [*self.reading.vectors.patches, *self.reading.vectors.strokes]
        return [x for x in marks if x.ids[0] in names and x.ids[0] not in self.shadows]

    def sharers(self, *things: Thing) -> list[Thing]:
        """The other objects that their elements draw."""
        others = (x for thing in things for name in self.own(thing) for x in self.owners[name])
        return [x for x in dict.fromkeys(others) if x not in things]

    def is_pixels(self, thing: Thing) -> bool:
        """Whether it is drawn in a raster."""
        return getattr(thing, "traced", False) or not self.parts(thing)

    @cached_property
    def things(self) -> list[Thing]:
        """Less any that is only a fringe of another's ink, and so has no element and is in no raster."""
        return [x for x in self.scene.things if self.parts(x) or any(box.overlap(x.box) for box in self.scene.rasters)]

    @cached_property
    def lines_under(self) -> dict[Thing, Edge]:
        """The line that a label is written on. One that only ends on the label's panel is not that."""
        parents, pairs = self.scene.parents, self.scene.lines_under.items()
        return {
            x: edge
            for x, edge in pairs
            if x not in parents or edge.geometry.intersects(parents[x].geometry.buffer(-SLACK))
        }

    def with_contents(self, things: Iterable[Thing]) -> list[Thing]:
        held = {thing: [x for x in self.scene.contents(thing) if x in self.things] for thing in things}
        return list(dict.fromkeys(x for thing, inner in held.items() for x in (thing, *inner)))

    @cached_property
    def names(self) -> dict[Thing, str]:
        """The id of an element that is its alone, so that the name lasts through edits."""
        names: dict[Thing, str] = {}
        for thing in self.scene.things:
            own = [x for x in self.own(thing) or self.parts(thing) if len(self.owners.get(x, ())) < 2]
            # What a tool adds to an object is named after it.
            own = [x for x in own[:20] if not any(x.startswith((f"{other}-", f"{other}.")) for other in own[:20])]
            x, y = self.to_units.transformPoint(thing.box.centre)
            name = f"{type(thing).__name__.lower()}-at-{x:.4g}-{y:.4g}"
            if isinstance(thing, Node) and self.sharers(thing) and (title := title_of(thing, self.scene)):
                own = own if self.scene.is_frame(thing) else [f"cell-{names[title]}"]
            names[thing] = own[0] if own else name + "+" * sum(each.startswith(name) for each in names.values())
        return names

    def find(self, name: str) -> Thing:
        thing, *others = things = self.find_all([name])
        if others:
            raise ItemError(
                f"{name} draws several objects. Name one of {', '.join(self.names[x] for x in things[:12])}."
            )
        return thing

    def find_all(self, names: Iterable[str]) -> list[Thing]:
        """By their names, or by the ids of elements or groups, which stand for the outermost objects that they draw."""
        return list(dict.fromkeys(thing for name in names for thing in self._named(name)))

    def _named(self, name: str) -> list[Thing]:
        named = {each: thing for thing, each in self.names.items() if thing in self.things}
        if name in named:
            return [named[name]]
        ids = {part.get("id") for part in elements(self.prepared[name])} if name in self.prepared else set()
        things = [thing for thing in self.scene.things if not ids.isdisjoint(self.parts(thing))]
        if outer := [thing for thing in things if not any(x in things for x in self.scene.ancestors(thing))]:
            return outer
        close = ", ".join(get_close_matches(name, named))
        raise ItemError(f"no object that can be seen is named {name}." + f" These are like it: {close}." * bool(close))

    def _faces(self, node: Node) -> list[Thing]:
        """What the lines on a box in perspective are read as: a cell that takes up most of it, and short lines."""
        inner = [x for x in self.scene.children(node) if not isinstance(x, Label)]
        cells = [x for x in inner if isinstance(x, Node)]
        if len(cells) != 1 or node.form == "rectangle" or cells[0].box.area < node.box.area / 2 or cells[0].traced:
            return []
        is_ruled = not any(isinstance(x, Patch) for x in self.marks(*cells[0].ids))
        lines = (x for x in self.scene.edges if not x.heads and node.box.grown(SLACK).contains(x.box))
        return [*cells, *lines] if is_ruled and node.geometry.boundary.distance(cells[0].geometry) < SLACK else []

    def _as_drawn(self, edge: Edge) -> Edge:
        """Without the head of another arrow that ends on its tail. A head is painted next to its own line."""
        for name in self.own(edge)[1:] if edge.heads == 2 else ():
            lines = (x for x in self.scene.edges if name in x.ids[1:] and self.own(x))
            if min(lines, key=lambda x: abs(self.order[self.own(x)[0]] - self.order[name])) is not edge:
                first, last = (self.boxes[name].gap(Box(*tip, *tip)) for tip in edge.points[[0, -1]])
                route, ids = edge.route[:: 1 if first < last else -1], tuple(x for x in edge.ids if x != name)
                edge = replace(edge, route=route, heads=1, ids=ids)
                break
        return edge

    @cached_property
    def _extras(self) -> dict[Thing, list[str]]:
        """The scene names no element for an icon's paths, outlined letters, a soft shadow or whatever is hidden."""
        hosts = [x for x in self.scene.things if not (self.scene.is_page(x) or getattr(x, "traced", False))]
        tree = shapely.STRtree([shapely.box(*x.box.grown(SLACK)) for x in hosts])
        extras = defaultdict(list)
        for name in (name for name in self.leaves if not self.owners.get(name) and name not in self.shadows):
            near = (hosts[at] for at in sorted(tree.query(shapely.box(*self.boxes[name].grown(SLACK)))))
            if host := min((x for x in near if self._goes_with(name, x)), key=lambda x: x.box.area, default=None):
                extras[host].append(name)
        return dict(extras)

    def _goes_with(self, name: str, thing: Thing) -> bool:
        box = self.boxes[name]
        match thing:
            case Label():
                is_ground = box.overlap(thing.box) > 0.8 * thing.box.area
                return thing.box.grown((1 if is_ground else 0.3) * thing.size).contains(box)
            case Edge():
                reach = thing.spread + thing.width + SLACK
                is_end = any(Box(*tip, *tip).grown(6 * reach).contains(box) for tip in thing.points[[0, -1]])
                is_along = np.abs(np.subtract(box, thing.box)).max() < 2 * reach
                return (is_end or is_along) and bool(
                    shapely.dwithin(thing.geometry, shapely.points(self.points[name]), reach).all()
                )
            case Picture():
                return thing.box.grown(SLACK).contains(box)
        is_shadow = box.overlap(thing.box) > 0.8 * thing.box.area
        reach = 2 * SHADOW + 0.25 * min(thing.box.width, thing.box.height) if is_shadow else SLACK
        return thing.box.grown(reach).contains(box) and (thing.form != "brace" or is_shadow)
