"""An SVG whose elements are moved, bent, copied and added in the pixels of its scene, whatever their own units."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np
from fontTools.misc.transform import Identity, Transform
from fontTools.pens.svgPathPen import SVGPathPen

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.sheet.markup import (
    copy_of,
    emptied,
    fresh,
    give_ids,
    number,
    numbers,
    path_data,
    set_style,
    unlink,
)
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import Points, bounds, transformed, transformed_box
from scidiagedit.scene.alignment import onto
from scidiagedit.scene.objects import Thing
from scidiagedit.scene.walk import INHERITED, LEAVES, outer_transform, points_drawn, walk
from scidiagedit.svg import units
from scidiagedit.svg.document import SVG, Element, by_id, elements, name_of, parse, remove, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.paths import points_of, recorded
from scidiagedit.svg.render import prepare

Warp = Callable[[Points], Points]

# Whatever a new element would else inherit from the group that it is put in.
PLAIN = {"fill": "none", "stroke": "none", "stroke-dasharray": "none", "marker-start": "none", "marker-end": "none"}


class Sheet:
    """Objects and places are those of the figure as it was when the sheet was made. Methods raise `ItemError`."""

    def __init__(self, figure: Figure, *, ocr: bool) -> None:
        self.survey = survey_of(figure, ocr=ocr)
        self.scene, self.root = self.survey.scene, parse(self.survey.figure.svg)
        self.source = by_id(self.root)
        self.taken = set(self.source)
        self._canvas, self._is_cropped = self.scene.canvas, False

    def figure(self) -> Figure:
        give_ids(self.root, avoid=self.taken)
        return Figure(serialize(self.root), self.survey.figure.panels)

    def finished(self) -> Figure:
        """The figure, on a canvas that has grown to hold whatever was put past its edge."""
        old, extent = self.scene.canvas, self.scene.extent
        boxes = {name: Box.around(points) for name, points in self.measured().items()}
        came = [box for name, box in boxes.items() if old.grown(2).contains(self.survey.boxes.get(name, old))]
        came = [box for box in came if not box.grown(2).contains(old) and not self._canvas.grown(2).contains(box)]
        margin = min(extent.x0, extent.y0, old.x1 - extent.x1, old.y1 - extent.y1, self.scene.em)
        if came and not self._is_cropped:
            wanted, beyond = Box.union(came).grown(max(3, margin)), np.subtract(Box.union(came), self._canvas)
            self._canvas = Box(*np.where(beyond * (-1, -1, 1, 1) > 2, wanted, self._canvas).tolist())
        if self._canvas != old:
            self._write_canvas()
        return self.figure()

    def next(self) -> "Sheet":
        """One for the figure as it is now."""
        return Sheet(self.finished(), ocr=self.survey.ocr)

    def measured(self, only: Collection[str] | None = None) -> dict[str, Points]:
        """Where elements are drawn now."""
        drawn = (x for x in walk(prepare(self.figure()), self.survey.to_pixels) if only is None or x.id in only)
        return {x.id: np.array(points) for x in drawn if (points := points_drawn(x, self.scene.canvas))}

    def set_canvas(self, box: Box, *, crop: bool = False) -> None:
        """Without `crop`, it grows again to hold whatever it would cut off."""
        self._canvas, self._is_cropped = box, crop

    def new_name(self, wanted: str | None, stem: str) -> str:
        if wanted in self.taken:
            raise ItemError(f"the name {wanted} is taken.")
        return fresh(wanted or stem, self.taken)

    def refuse_pixels(self, *things: Thing) -> None:
        for name in (self.survey.names[thing] for thing in things if self.survey.is_pixels(thing)):
            raise ItemError(f"{name} is pixels in a raster. Cover it and draw it anew with edit-elements.")

    def parts(self, *things: Thing) -> list[str]:
        """The elements that draw these objects, provided that they draw no other."""
        names = self.survey.names
        self.refuse_pixels(*things)
        if others := self.survey.sharers(*things):
            raise ItemError(
                f"one element also draws {', '.join(names[x] for x in others[:6])}. Name them all "
                "or the box around them, or use make-room or edit-elements."
            )
        return self.survey.parts(*things)

    def style(self, name: str, style: Mapping[str, str]) -> None:
        """Also of its spans, or of what it reuses."""
        unlink(self.source[name], self.source)
        for part in elements(self.source[name]):
            if name_of(part) in (*LEAVES, "tspan", "use"):
                set_style(part, style)

    def remove(self, names: Iterable[str]) -> None:
        for element in (self.source[name] for name in names):
            groups = list(element.iterancestors(f"{SVG}g"))
            remove(element)
            for group in (group for group in groups if not len(group)):
                remove(group)

    def transform(self, names: Collection[str], matrix: Transform) -> None:
        """What would end up clipped or behind a shape is brought to the front."""
        tops = self._tops(names)
        if any(self._is_clipped(top) for top in tops) or self._would_be_covered(names, matrix):
            self._in_front([(top, top) for top in tops], matrix, None)
            return
        for top in tops:
            name = top.get("id", "")
            outer = self._outer(name)
            is_styled = self.survey.prepared[name].get("transform") not in (None, top.get("transform"))
            # A transform in CSS overrides the attribute, and an <svg> takes none.
            if is_styled or "transform" in top.get("style", "") or name_of(top) == "svg":
                top.addprevious(holder := top.makeelement(f"{SVG}g"))
                holder.append(top)
                top = holder
            own = _written(outer.inverse().transform(matrix).transform(outer))
            top.set("transform", f"{own} {top.get('transform', '')}".strip())

    def copy(self, names: Collection[str], matrix: Transform, stem: str) -> dict[str, Element]:
        """Copies in front of everything, by the ids of their originals."""
        pairs = [(top, copy_of(top, stem, self.taken)) for top in self._tops(names)]
        self._in_front(pairs, matrix, fresh(f"{stem}-group", self.taken))
        return {old.get("id", ""): new for pair in pairs for old, new in zip(*map(elements, pair), strict=True)}

    def warp(self, name: str, warp: Warp) -> None:
        """Move its points, so that its line keeps its width."""
        element, drawn, box = self.source[name], self.survey.leaves[name][0], self.survey.boxes[name]
        tag, to_own = name_of(element), drawn.transform.inverse()
        aside = self.survey.shadows[name].offset if name in self.survey.shadows else np.zeros(2)
        self._is_clipped(element)

        def bent(points: Sequence[tuple[float, float]]) -> Points:
            return transformed(warp(transformed(points, drawn.transform) - aside) + aside, to_own)

        own = bounds(bent(transformed_box(box, to_own).corners))
        if tag == "path":
            pen = SVGPathPen(None, ntos=number)
            for verb, points in recorded(element.get("d", "")).value:
                getattr(pen, verb)(*(map(tuple, bent(points).tolist()) if points else ()))
            element.set("d", pen.getCommands())
        elif tag in ("polygon", "polyline"):
            element.set("points", numbers(bent(points_of(element)).flat))
        elif tag == "line":
            _set(element, ("x1", "y1", "x2", "y2"), bent(points_of(element)).flat)
        elif tag == "rect":
            _set(element, ("x", "y", "width", "height"), (own.x0, own.y0, own.width, own.height))
        elif tag in ("circle", "ellipse"):
            element.tag = f"{SVG}ellipse"
            element.attrib.pop("r", "")
            _set(element, ("cx", "cy", "rx", "ry"), (*own.centre, own.width / 2, own.height / 2))
        else:
            self.transform([name], onto(box, bounds(warp(np.array(box.corners)))))

    def add(self, tag: str, style: Mapping[str, str], name: str, behind: str | None = None) -> Element:
        """A new element in canvas units: just behind another, or else in front of everything.

        It may take the name of one that is about to be removed, for which that name still stands on this sheet.
        """
        element = self.root.makeelement(f"{SVG}{tag}", id=name)
        if behind is None or self._is_clipped(self.source[behind]):
            self.root.append(element)
        else:
            self.source[behind].addprevious(element)
            if undone := _written(outer_transform(self.survey.prepared[behind]).inverse()):
                element.set("transform", undone)
        set_style(element, PLAIN | dict(style))
        return element

    def add_path(
        self, points: Points, style: Mapping[str, str], name: str, behind: str | None, *, closed: bool
    ) -> None:
        self.add("path", style, name, behind).set(
            "d", path_data(transformed(points, self.survey.to_units)) + "Z" * closed
        )

    def units(self, pixels: float) -> str:
        return number(float(f"{pixels / self.survey.reading.scale:.4g}"))

    def _outer(self, name: str) -> Transform:
        return self.survey.to_pixels.transform(outer_transform(self.survey.prepared[name]))

    def _drawn_in(self, element: Element) -> list[str]:
        return [name for part in elements(element) if (name := part.get("id", "")) in self.survey.leaves]

    def _tops(self, names: Collection[str]) -> list[Element]:
        """A group stands for its members if they are all meant, so that its clip and its shadow go with them."""
        meant, tops = set(names), list[Element]()
        is_whole: dict[Element, bool] = {}
        for top in (self.source[name] for name in self.survey.in_order(meant)):
            for group in list(top.iterancestors())[:-1]:
                if group not in is_whole:
                    is_known = name_of(group) in ("g", "svg") and group.get("id") in self.survey.prepared
                    is_whole[group] = is_known and all(
                        x.get("id") in meant for x in elements(group) if name_of(x) in (*LEAVES, "use")
                    )
                if not is_whole[group]:
                    break
                top = group
            tops.append(top)
        return list(dict.fromkeys(tops))

    def _is_clipped(self, element: Element) -> bool:
        """By a group around it. A clip that cuts nothing off, as one around the whole page, is dropped here."""
        is_clipped = False
        for group in element.iterancestors():
            prepared = self.survey.prepared.get(group.get("id", ""))
            if prepared is not None and prepared.get("clip-path", "none") != "none":
                if any(map(self._is_cut, self._drawn_in(group))):
                    is_clipped = True
                else:
                    set_style(group, {"clip-path": "none"})
        return is_clipped

    def _is_cut(self, name: str) -> bool:
        canvas, box = self.scene.canvas, self.survey.boxes[name].grown(1)
        windows = (window.grown(2) for window in self.survey.windows(name))
        return any(not window.contains(box) and not window.contains(canvas) for window in windows)

    def _would_be_covered(self, names: Collection[str], matrix: Transform) -> bool:
        """By a filled shape that is painted later, and that it goes wholly into."""
        was = Box.union(self.survey.boxes[name] for name in names)
        now, order = transformed_box(was, matrix), list(self.survey.leaves)
        later = set(order[order.index(self.survey.in_order(names)[0]) :]) - set(names)
        hosts = (x for x in self.scene.nodes if x.box.contains(now) and not x.box.contains(was))
        return any(
            mark.fill
            for x in hosts
            for mark in self.survey.reading.vectors.patches
            if mark.ids[0] in later.intersection(x.ids)
        )

    def _in_front(self, pairs: Sequence[tuple[Element, Element]], matrix: Transform, name: str | None) -> None:
        """The second of each pair goes last, within empty copies of the groups that the first is in."""
        holder = self.root.makeelement(f"{SVG}g", id=name or fresh("moved", self.taken))
        holder.set("transform", _written(self.survey.to_units.transform(matrix).transform(self.survey.to_pixels)))
        rules = "".join(sheet.text or "" for sheet in self.root.iter(f"{SVG}style"))
        by_rule = set(re.findall(r"#([\w-]+)[^{};]*\{", rules)) - {self.root.get("id")}
        for original, element in pairs:
            groups, inner = list(original.iterancestors())[:-1], holder
            is_cut = any(map(self._is_cut, self._drawn_in(original)))
            for group in reversed(groups):
                if (shell := emptied(group)).attrib:
                    inner.append(inner := shell)
                    if not is_cut and self.survey.prepared.get(group.get("id", ""), shell).get("clip-path"):
                        set_style(shell, {"clip-path": "none"})
            for old, new in zip(elements(original), elements(element), strict=True):
                # A rule that names an id does not reach a copy.
                if (drawn := self.survey.leaves.get(old.get("id", ""))) and any(
                    x.get("id") in by_rule for x in (old, *old.iterancestors())
                ):
                    set_style(new, {key: value for key, value in drawn[0].style.items() if key in INHERITED})
            inner.append(element)
        self.root.append(holder)

    def _write_canvas(self) -> None:
        """The printed size grows with it, and so does a background."""
        old, new = self.scene.canvas, self._canvas
        for name, box in self.survey.boxes.items():
            if box.grown(2).contains(old) and name_of(self.source[name]) in ("rect", "path", "polygon"):
                self.warp(name, lambda points, box=box: transformed(points, onto(box, Box.union([box, new]))))  # type: ignore[misc]
        x, y, width, height = units.numbers(self.survey.root.get("viewBox"))
        # The picture's pixels are whole, so its edge is not exactly the canvas's.
        growth = np.subtract(new, old) / self.survey.reading.scale
        view = Box(*(np.array((x, y, x + width, y + height)) + growth).tolist())
        self.root.set("viewBox", numbers((view.x0, view.y0, view.width, view.height)))
        for side, factor in (("width", view.width / width), ("height", view.height / height)):
            if stated := re.fullmatch(rf"({units.NUMBER})([a-z]*)", self.root.get(side, "").strip()):
                self.root.set(side, number(float(stated[1]) * factor) + stated[2])


def _set(element: Element, names: Sequence[str], values: Iterable[float]) -> None:
    element.attrib.update(dict(zip(names, map(number, values), strict=True)))


def _written(matrix: Transform) -> str:
    if not np.allclose(matrix[:4], Identity[:4]):
        return f"matrix({numbers(matrix)})"
    return f"translate({numbers(matrix[4:])})" if any(matrix[4:]) else ""
