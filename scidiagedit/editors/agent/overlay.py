"""Two versions of a figure laid on each other: which pixels differ, and which element paints each of them."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
import numpy.typing as npt
import shapely
from fontTools.misc.transform import Identity
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from scidiagedit.editors.agent.listing import canvas_of
from scidiagedit.editors.agent.looking import framed
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import Vector, transformed, transformed_box
from scidiagedit.scene.ink import paint_over
from scidiagedit.scene.nodes import SHADOW
from scidiagedit.scene.rims import SLACK
from scidiagedit.scene.walk import INITIAL, length, paint
from scidiagedit.svg.document import SVG, by_id, elements, name_of, serialize
from scidiagedit.svg.render import DEFAULT_SIZE, rasterize

# Out of 255. Drawing the same shape from other numbers changes its edge by less. PLAIN is plain to see.
NOTICED, PLAIN = 3, 32
# So many pixels in one blot may differ between two drawings of a curve that is cut into other steps.
FEW = 12
# Paint that is less opaque hides nothing.
OPAQUE = 0.7
# An element's colour is its number times this, so that a blend of two colours is no element's.
SCATTER, COLOURS = 0x9E3779, 1 << 24
# Pixels. A thinner line may fall between them.
THINNEST = 1.2
# What would blend an element's colour with others.
UNSET = ("color", "filter", "mask", "style", "shape-rendering", "text-rendering")


class Overlay:
    """Boxes are in canvas units, and elements are given by their ids."""

    def __init__(self, before: Survey, after: Survey) -> None:
        self.before, self.after = before, after
        self._names = ["", *{**before.leaves, **after.leaves}]
        self.touched = {name for name in self._names if _state(name, before) != _state(name, after)}
        """The elements that came, went or changed."""
        self._frame = frame = Box.union(canvas_of(x.root) for x in (before, after))
        self._to_pixels = Identity.scale(DEFAULT_SIZE / max(frame.width, frame.height)).translate(-frame.x0, -frame.y0)
        one, other = (np.asarray(rasterize(framed(x.root, frame), ground="white"), np.int16) for x in (before, after))
        self._change = np.abs(one - other).max(axis=2)
        self._was, self._now = (self._painters(x, self.touched) for x in (before, after))
        self._rest = self._painters(after, after.leaves.keys() - self.touched)
        ranks = (np.array([x.order.get(name, -1) for name in self._names]) for x in (before, after))
        self._was_on_top, self._is_on_top = (
            rank[layer] > rank[self._rest] for rank, layer in zip(ranks, (self._was, self._now), strict=True)
        )

    def differs(self, place: Box) -> bool:
        return bool((self._change[self._window(place)] >= NOTICED).any())

    def shows(self, parts: Collection[str], place: Box, least: int = NOTICED) -> bool:
        """Whether a pixel there has changed that one of them paints, or painted."""
        window, own = self._window(place), np.isin(self._names, list(parts))
        ink = own[self._was[window]] | own[self._now[window]] | own[self._rest[window]]
        return bool((self._change[window][ink] >= least).any())

    def spot(self, parts: Collection[str]) -> Box:
        """Around the pixels of theirs that have plainly changed. There must be some."""
        own = np.isin(self._names, list(parts))
        changed = (own[self._was] | own[self._now] | own[self._rest]) & (self._change >= PLAIN)
        return transformed_box(Box.around(np.argwhere(changed)[:, ::-1]), self._to_pixels.inverse())

    def offset(self, parts: Collection[str]) -> Vector | None:
        """By how much they have all moved, if they have kept their shapes and their heads."""
        sides = before, after = self.before, self.after
        if any(x not in after.leaves or len(before.markers[x]) != len(after.markers[x]) for x in parts):
            return None
        were, are = (
            transformed([point for x in parts for point in (*y.boxes[x].corners, y.points[x][0])], y.to_units)
            for y in sides
        )
        steps, tolerance = are - were, 0.5 / before.reading.scale
        if np.ptp(steps, axis=0).max() > tolerance:
            return None
        return np.where(np.abs(steps.mean(axis=0)) > tolerance, np.median(steps, axis=0), 0)

    def are_as_placed(self, parts: Collection[str]) -> bool:
        """Whether they have all stayed, or moved as one."""
        return bool(parts) and self.before.leaves.keys() >= set(parts) and self.offset(parts) is not None

    def has_vanished(self, parts: Collection[str]) -> bool:
        """Whether they paint nothing any more, even with nothing in front of them."""
        return not (np.isin(self._names, list(parts))[self._now].any() or self._painters(self.after, parts).any())

    def covers(self, parts: Collection[str], place: Box, *, holds: bool) -> tuple[float, list[str]]:
        """The share of their ink that has come under other elements, and those.

        What `holds` things is not covered by those that lie well within it.
        """
        window, own = self._window(place), np.isin(self._names, list(parts))
        was, now, rest, is_on_top = (x[window] for x in (self._was, self._now, self._rest, self._is_on_top))
        changed = self._change[window] >= NOTICED
        stayed = own[rest] & ~self._was_on_top[window]
        buried, sunk = stayed & is_on_top & ~own[now], own[now] & ~own[was] & ~own[rest] & ~is_on_top & ~changed
        numbers, counts = np.unique([*now[buried & changed[buried].any()], *rest[sunk]], return_counts=True)
        inner = place.grown(-SLACK / self._to_pixels.xx)
        found = {
            name: count
            for name, count in zip((self._names[at] for at in numbers), counts.tolist(), strict=True)
            if self._is_opaque(name) and not (holds and inner.contains(self.after.place_of([name])))
        }
        return sum(found.values()) / max(1, int((stayed | own[now]).sum())), list(found)

    def patches(self, ink: BaseGeometry) -> tuple[float, list[str]]:
        """The share of some ink of a raster that has come under new or changed elements, and those."""
        mask = np.zeros(self._change.shape, np.uint8)
        to_own = self._to_pixels.transform(self.before.to_units)
        paint_over(mask, shapely.transform(ink, lambda points: transformed(points, to_own)), 1)
        was_seen = (mask > 0) & ~self._was_on_top
        buried = was_seen & self._is_on_top
        numbers, counts = np.unique(self._now[buried & (self._change[buried] >= NOTICED).any()], return_counts=True)
        found = {self._names[at]: n for at, n in zip(numbers, counts, strict=True) if self._is_opaque(self._names[at])}
        return float(sum(found.values()) / max(1, was_seen.sum())), list(found)

    def unexplained(self) -> Box | None:
        """Where the picture differs though no element did, as when a clip has."""
        near = ndimage.maximum_filter((self._was > 0) | (self._now > 0), 2 * int(SHADOW) + 1)
        stray = (self._change >= NOTICED) & ~near
        # A canvas's edge may fall within a pixel, and shave a line that runs along it.
        for canvas in (canvas_of(x.root) for x in (self.before, self.after)):
            inside = stray[self._window(canvas, -2)].copy()
            stray[self._window(canvas, 2)] = False
            stray[self._window(canvas, -2)] = inside
        blots = ndimage.label(stray, np.ones((3, 3)))[0]
        points = np.argwhere(stray & (np.bincount(blots.ravel())[blots] > FEW))[:, ::-1]
        return transformed_box(Box.around(points), self._to_pixels.inverse()) if len(points) else None

    def _window(self, place: Box, margin: float = 1) -> tuple[slice, slice]:
        return transformed_box(place, self._to_pixels).grown(margin).pixels()

    def _is_opaque(self, name: str) -> bool:
        style = self.after.leaves[name][0].style
        return float(style["opacity"]) * length(style.get("fill-opacity", "1"), 1) > OPAQUE

    def _painters(self, survey: Survey, names: Collection[str]) -> npt.NDArray[np.int64]:
        """For each pixel, the number of the foremost of these elements that paints it, or 0."""
        root = framed(survey.root, self._frame)
        for element in elements(root):
            ink = "context-stroke" if next(element.iterancestors(f"{SVG}marker"), None) is not None else "currentColor"
            if name_of(element) == "image":
                element.tag = f"{SVG}rect"
                element.attrib.update({"href": "", "fill": ink})
            for key, value in ((str(key), str(value)) for key, value in element.items()):
                if key in ("fill", "stroke") and paint(INITIAL | {key: value}, key):
                    element.set(key, ink)
                elif key in UNSET or (key.endswith("opacity") and length(value, 1) > 0):
                    del element.attrib[key]
        root.attrib.update({"color": "transparent", "fill": root.get("fill", "currentColor")})
        root.attrib.update({"shape-rendering": "crispEdges", "text-rendering": "optimizeSpeed"})
        named = by_id(root)
        for number, name in enumerate(self._names):
            if name in names and name in survey.leaves:
                drawn, box = survey.leaves[name][0], survey.boxes[name]
                named[name].set("color", f"#{number * SCATTER % COLOURS:06x}")
                if paint(drawn.style, "fill") and drawn.tag != "line" and 0 < min(box.width, box.height) < THINNEST:
                    named[name].set("stroke", "currentColor")
                if length(drawn.style["stroke-width"]) * drawn.scale < THINNEST or not paint(drawn.style, "stroke"):
                    named[name].set("stroke-width", str(THINNEST / (drawn.scale or 1)))
        pixels = np.asarray(rasterize(root), np.int64)
        numbers = pixels[..., :3] @ (1 << 16, 1 << 8, 1) * pow(SCATTER, -1, COLOURS) % COLOURS
        return np.where(numbers < len(self._names), numbers, 0)


overlay_of = lru_cache(maxsize=1)(Overlay)


def _state(name: str, survey: Survey) -> Sequence[object]:
    """All that its look depends on, but for clips, definitions and the order of painting."""
    return [
        (serialize(x.element), x.style, [f"{y:z.5g}" for y in np.round(survey.to_units.transform(x.transform), 6)])
        for x in survey.leaves.get(name, ())
    ]
