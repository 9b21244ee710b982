"""A figure's objects, each with a name and the elements that draw it. Lengths are the scene's pixels."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import shapely

from scidiagedit.core.errors import ItemError
from scidiagedit.edits.words import title_of
from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.lint import Page
from scidiagedit.scene.marks import Mark
from scidiagedit.scene.nodes import SHADOW
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.walk import Drawn, points_drawn
from scidiagedit.svg.document import by_id, elements, parse
from scidiagedit.svg.figure import Figure

# Pixels by which a reading may miss the ink of a thing.
SLACK = 4


class Survey(Page):
    """Of a figure in which every element has an id."""

    def __init__(self, figure: Figure, *, ocr: bool) -> None:
        super().__init__(figure, ocr=ocr)
        self.ocr, self.prepared, known = ocr, by_id(self.root), by_id(parse(figure.svg))
        self.leaves: dict[str, list[Drawn]] = {}
        """What each element draws, in the order of painting. A `<use>` may draw several things."""
        self.points: dict[str, list[Point]] = {}
        for each in self.drawn:
            if each.id in known and (points := points_drawn(each, self.scene.canvas)):
                self.leaves.setdefault(each.id, []).append(each)
                self.points.setdefault(each.id, []).extend(points)
        self.boxes = {name: Box.around(points) for name, points in self.points.items()}
        self._order = {name: at for at, name in enumerate(self.leaves)}
        self.owners: dict[str, list[Thing]] = defaultdict(list)
        for thing in self.scene.things:
            for name in self.own(thing):
                self.owners[name].append(thing)

    def own(self, thing: Thing) -> list[str]:
        """The elements that the scene read it from."""
        return [name for name in thing.ids if name in self.leaves]

    def parts(self, *things: Thing) -> list[str]:
        """Their own elements and those that go with them, such as a shadow, in the order of painting."""
        return self.in_order({name for x in things for name in (*self.own(x), *self._extras.get(x, ()))})

    def in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=self._order.__getitem__)

    def marks(self, *names: str) -> list[Mark]:
        marks: list[Mark] = [*self.reading.vectors.patches, *self.reading.vectors.strokes]
        return [mark for mark in marks if mark.ids[0] in names]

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
            own = [x for x in own[:20] if not any(x.startswith(f"{other}-") for other in own[:20])]
            x, y = self.to_units.transformPoint(thing.box.centre)
            name = f"{type(thing).__name__.lower()}-at-{x:.4g}-{y:.4g}"
            if isinstance(thing, Node) and self.sharers(thing) and (title := title_of(thing, self.scene)):
                own = own if self.scene.is_frame(thing) else [f"cell-{names[title]}"]
            names[thing] = own[0] if own else name + "+" * sum(each.startswith(name) for each in names.values())
        return names

    def find(self, name: str) -> Thing:
        """By its name, or by the id of an element or a group that draws just one object and its contents."""
        named = {each: thing for thing, each in self.names.items() if thing in self.things}
        if name in named:
            return named[name]
        ids = {part.get("id") for part in elements(self.prepared[name])} if name in self.prepared else set()
        things = [thing for thing in self.scene.things if not ids.isdisjoint(self.parts(thing))]
        outer = [thing for thing in things if not any(x in things for x in self.scene.ancestors(thing))]
        if len(outer) == 1:
            return outer[0]
        if outer:
            raise ItemError(
                f"{name} draws several objects. Name one of {', '.join(self.names[x] for x in outer[:12])}."
            )
        close = ", ".join(get_close_matches(name, named))
        raise ItemError(f"no object that can be seen is named {name}." + f" These are like it: {close}." * bool(close))

    @cached_property
    def _extras(self) -> dict[Thing, list[str]]:
        """The scene names no element for an icon's paths, outlined letters, a shadow or whatever is hidden."""
        hosts = [x for x in self.scene.things if not (self.scene.is_page(x) or getattr(x, "traced", False))]
        tree = shapely.STRtree([shapely.box(*x.box.grown(SLACK)) for x in hosts])
        extras = defaultdict(list)
        for name in (name for name in self.leaves if not self.owners.get(name)):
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
