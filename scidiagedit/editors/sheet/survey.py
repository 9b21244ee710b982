"""A figure's objects, each with a name and the elements that draw it. Lengths are the scene's pixels."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from itertools import groupby

import numpy as np
import shapely

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.sheet.markup import set_style
from scidiagedit.editors.sheet.pieces import whole_lines, whole_shapes
from scidiagedit.editors.sheet.shadows import Shadow, shadows_among
from scidiagedit.edits.words import title_of
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.ink import commonest
from scidiagedit.scene.lint import Page
from scidiagedit.scene.marks import Mark, Patch
from scidiagedit.scene.nodes import SHADOW
from scidiagedit.scene.objects import Edge, Label, Line, Node, Picture, Thing
from scidiagedit.scene.read import Reading
from scidiagedit.scene.rims import SLACK
from scidiagedit.scene.walk import Drawn, paint, points_drawn
from scidiagedit.svg.document import by_id, elements, parse, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.markers import MARKER

# Ems of its own within which a frame's title is from the rim.
TITLE = 1.5
# The share of a thing that is on another, if it goes with that.
ON_IT = 0.8
PATCH = re.compile(r"patch(-\d+)?")
PLACED = re.compile(r"(?P<kind>[a-z]+-at-)(?P<x>-?\d+(?:\.\d+)?)-(?P<y>-?\d+(?:\.\d+)?)")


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
        faces = {x for node in self.scene.nodes for x in self._faces(node)} | set(self._patches())
        nodes = tuple(x for x in self.scene.nodes if x not in faces)
        edges = tuple(self._as_drawn(x) for x in self.scene.edges if x not in faces)
        labels = tuple(x for label in self.scene.labels for x in self._as_written(label, seen))
        scene = whole_shapes(replace(self.scene, labels=labels, nodes=nodes, edges=edges))
        self.scene, self.barred = whole_lines(scene)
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
        """The line that a label is written on, unless it is a title."""
        return {x: edge for x, edge in self.scene.lines_under.items() if x not in self._titles.values()}

    def title(self, thing: Thing) -> Label | None:
        """The label that it is called by."""
        if isinstance(thing, Label):
            return thing
        return title_of(thing, self.scene) or self._titles.get(thing)

    @cached_property
    def _titles(self) -> dict[Thing, Label]:
        """What is at the top of a frame, in the middle or at the left, is its title though a line passes near."""
        return {
            frame: x
            for frame in self.scene.nodes
            if self.scene.is_frame(frame) and not title_of(frame, self.scene)
            for x in self.scene.lines_under
            if isinstance(x, Label) and min(abs(x.box.y0 - frame.box.y0), abs(x.box.y1 - frame.box.y0)) < x.size
            if 0 < x.box.x0 - frame.box.x0 < TITLE * x.size or abs(x.box.centre[0] - frame.box.centre[0]) < x.size / 2
        }

    @cached_property
    def details(self) -> dict[Thing, Thing]:
        """The plain lines that join nothing, as a fold or a rule in a box, each with what it is drawn on."""
        scene, found = self.scene, dict[Thing, Thing]()
        shapes = [x for x in self.things if isinstance(x, Node | Picture) and not scene.is_page(x)]
        for edge, (start, end) in ((x, ends) for x, ends in scene.ends.items() if not x.heads):
            around = (x for x in shapes if x.box.grown(SLACK).contains(edge.box) and self._is_drawn_on(edge, x))
            looped = start.target if start.target is end.target and not start.host else None
            if holder := min(around, key=lambda x: x.box.area, default=None) or looped:
                found[edge] = holder
        return found

    def _is_drawn_on(self, edge: Edge, shape: Node | Picture) -> bool:
        """In a frame a line may be a connection, and also in a box if it touches two things there."""
        inner = [x for x in self.scene.contents(shape) if not isinstance(x, Edge)]
        met = {x.target for x in self.scene.ends[edge] if x.target in inner}
        return len(met) < 2 and not (inner and self.scene.is_frame(shape)) and getattr(shape, "pictorial", True)

    def with_contents(self, things: Iterable[Thing]) -> list[Thing]:
        held = {x: [y for y in (*self.scene.contents(x), *self._lying_on(x)) if y in self.things] for x in things}
        going = [x for thing, inner in held.items() for x in (thing, *inner)]
        return list(dict.fromkeys([*going, *(x for x, on in self.details.items() if on in going and x in self.things)]))

    def _lying_on(self, host: Thing) -> list[Thing]:
        """A photograph's border and marks, a box's lid, or a drawing that grazes its outline."""
        if isinstance(host, Label | Edge) or getattr(host, "form", "") == "brace" or self.is_pixels(host):
            return []
        reach, others = host.box.grown(2 * SLACK), (x for x in self.things if not isinstance(x, Edge) and x is not host)
        lying = [x for x in others if reach.overlap(x.box) > ON_IT * x.box.area and x.box.area < 1.3 * host.box.area]
        # The other cards of a stack, and the next cell of a slanted grid, have words or a place of their own.
        return [x for x in lying if isinstance(host, Picture) or not (self.scene.children(x) or isinstance(x, Label))]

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
        # A name that gives a place still holds when the object's box is read a little otherwise.
        if placed := PLACED.fullmatch(name):
            spot = self.to_pixels.transformPoint((float(placed["x"]), float(placed["y"])))
            alike = (x for each, x in named.items() if each.startswith(placed["kind"]))
            if len(there := [x for x in alike if math.dist(x.box.centre, spot) < self.scene.em / 2]) == 1:
                return there
        ids = {part.get("id") for part in elements(self.prepared[name])} if name in self.prepared else set()
        things = [thing for thing in self.scene.things if not ids.isdisjoint(self.parts(thing))]
        for label in (x for x in things if isinstance(x, Label) and name in x.ids and x.lines[1:] and x.ids[1:]):
            raise ItemError(f"{name} is a part of {self.names[label]}. Name that for all of it, or use edit-elements.")
        if outer := [thing for thing in things if not any(x in things for x in self.scene.ancestors(thing))]:
            return outer
        close = ", ".join(get_close_matches(name, named))
        raise ItemError(f"no object that can be seen is named {name}." + f" These are like it: {close}." * bool(close))

    def _as_written(self, label: Label, seen: set[str]) -> list[Label]:
        """Text is not one object with pixels or outlines, nor are lines between which distant things are painted."""
        painted = seen.intersection(self.order) if label.ids[1:] else ()
        others = [self.order[x] for x in painted if self.boxes[x].gap(label.box) > 2 * label.size]

        def source(line: Line) -> tuple[bool, int]:
            own = min((self.order.get(name, 0) for name in line.ids), default=0)
            return line.live, sum(at < own for at in others)

        runs = [tuple(lines) for _, lines in groupby(label.lines, key=source)]
        return [Label(lines) for lines in runs] if runs[1:] else [label]

    def _faces(self, node: Node) -> list[Thing]:
        """What the lines on a box in perspective are read as: a cell that takes up most of it, and short lines."""
        inner = [x for x in self.scene.children(node) if not isinstance(x, Label)]
        cells = [x for x in inner if isinstance(x, Node)]
        if len(cells) != 1 or node.form == "rectangle" or cells[0].box.area < node.box.area / 2 or cells[0].traced:
            return []
        is_ruled = not any(isinstance(x, Patch) for x in self.marks(*cells[0].ids))
        lines = (x for x in self.scene.edges if not x.heads and node.box.grown(SLACK).contains(x.box))
        return [*cells, *lines] if is_ruled and node.geometry.boundary.distance(cells[0].geometry) < SLACK else []

    def _patches(self) -> Iterator[Thing]:
        """What only erases a part of a raster: in the colour of its paper, or because a tool has covered words."""
        scene = self.scene
        paper = commonest(scene.picture[::4, ::4]) if scene.rasters else None
        for shape in (x for x in scene.things if paper and isinstance(x, Node | Edge)):
            paints = {self.paint(name, part) for name in self.own(shape) for part in ("fill", "stroke")} - {None}
            is_erasing = paints == {paper} and not scene.children(shape)
            is_ours = any(PATCH.fullmatch(name) for name in shape.ids)
            if (is_erasing or is_ours) and any(x.overlap(shape.box) for x in scene.rasters):
                yield shape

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

    def is_by_a_picture(self, label: Label) -> bool:
        """Near enough to be its caption."""
        return any(x.box.gap(label.box) < label.size for x in self.scene.pictures)

    def windows(self, name: str) -> list[Box]:
        """Of the clips that it is drawn through."""
        corners = ([p for x in clip for p in points_drawn(x, self.scene.canvas)] for clip in self.leaves[name][0].clips)
        return [Box.around(points) for points in corners if points]

    def _goes_with(self, name: str, thing: Thing) -> bool:
        box = self.boxes[name]
        for window in (x for x in self.windows(name) if x.overlap(box)):
            box = Box(*np.maximum(box[:2], window[:2]), *np.minimum(box[2:], window[2:]))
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
