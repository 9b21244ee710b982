"""A figure read into a scene."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np
import shapely
from fontTools.misc.transform import Identity

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance
from scidiagedit.geometry.paths import overlap_share, wiggles
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.chains import join_dashes
from scidiagedit.scene.edges import (
    as_block_arrow,
    as_edge,
    join_block_arrows,
    legs_of,
    read_lines,
    shadows_of,
    without_casings,
)
from scidiagedit.scene.formulas import ellipses, join_formulas
from scidiagedit.scene.frames import with_frames
from scidiagedit.scene.ink import Pixels, commonest, erase_text, is_on_paper, is_photograph, paint_over, steepness
from scidiagedit.scene.labels import join_lines
from scidiagedit.scene.lines import join_words
from scidiagedit.scene.marks import Mark, Patch, Stroke
from scidiagedit.scene.nodes import (
    SHADOW,
    UNFILLED,
    as_brace,
    as_highlight,
    as_node,
    close_rings,
    cut_cells,
    merge_coats,
    with_filled_cells,
)
from scidiagedit.scene.objects import Edge, Label, Line, Node, Picture, Thing
from scidiagedit.scene.pictures import footprint, sort_out
from scidiagedit.scene.recognize import recognize, with_stem
from scidiagedit.scene.rims import with_lids, with_rims
from scidiagedit.scene.sampling import Surroundings, shown_part
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.tracing import trace
from scidiagedit.scene.vectors import LETTER, Panel, Vectors, read_vectors, rows_of_letters
from scidiagedit.scene.walk import Drawn, walk
from scidiagedit.scene.words import Word, read_words
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.markers import expand_markers
from scidiagedit.svg.render import DEFAULT_SIZE, prepare, rasterize
from scidiagedit.svg.units import numbers

# Text this large, as a share of the long side, is a watermark or a logo: it counts as graphics,
# unless the rest is nearly as large.
MAX_TEXT_SIZE = 0.14
# An unsure reading that is neither words nor one plain symbol is of a formula, which is better known by its look.
WORDED = r"[^\W\d_]{3}|^[!-~]{1,4}$"
# What OCR makes of an arrowhead on the end of its line.
LIKE_A_HEAD = set("14AIVYil")
# A raster that covers this share of the canvas is read as a drawing, as is a smaller, pale one with a label on it.
LARGE_RASTER = 0.3
# Pixels. A line with no head that is shorter than this is a speck.
SHORTEST_LINE = 6
# A raster is traced at the size where its text has this em, but reduced by no more than this.
TRACED_EM, COARSEST = 26, 3.0
# One that turns from side to side this often is a signal or a scribble, and is known by its look.
SQUIGGLE = 5
# The share of its rim at which a blank box on a coloured ground shows.
ALL_ROUND = 0.85


def read_scene(figure: Figure, *, ocr: bool = True) -> Scene:
    """Read `figure`. With `ocr`, text that is outlined or in a raster is read too."""
    return Reading(figure, ocr=ocr).scene


class Reading:
    """A figure as it is drawn, and each step from there to its scene."""

    def __init__(self, figure: Figure, *, ocr: bool = True) -> None:
        root = prepare(figure)
        self.picture: Pixels = np.asarray(rasterize(root, DEFAULT_SIZE, "white"))
        self.canvas = Box(0, 0, self.picture.shape[1], self.picture.shape[0])
        left, top, width, height = numbers(root.get("viewBox", ""))
        self.scale = DEFAULT_SIZE / max(width, height)
        """Pixels per unit of the SVG."""
        self.to_pixels = Identity.scale(self.scale).translate(-left, -top)
        expand_markers(root)
        drawn = walk(root, self.to_pixels)
        self.elements: list[Drawn] = [each for each in drawn if each.tag != "text"]
        self.vectors: Vectors = read_vectors(self.elements, self.canvas)
        self.words: list[Word] = read_words(root, [each for each in drawn if each.tag == "text"], self.picture)
        self.live_lines = join_words(self.words, self.picture)
        self._ocr = ocr

    @cached_property
    def drawings(self) -> list[Panel]:
        """The rasters that show labels, boxes and lines."""
        return [panel for panel in self._panels if self._is_drawing(panel)]

    @cached_property
    def lines(self) -> list[Line]:
        return [
            line
            for line in self._readings
            if line.size <= max(MAX_TEXT_SIZE * DEFAULT_SIZE, 1.5 * self._em * line.live)
            and (line.sure or _is_likely(line, self._em))
        ]

    @cached_property
    def _formulas(self) -> list[Line]:
        """Type in a raster that OCR found and could not read. Each is one picture, and no lines and arrows."""
        drawn = (x for x in self._readings if any(panel.box.holds(x.box.centre) for panel in self.drawings))
        unread = (x for x in drawn if x not in self.lines and len(x.glyphs.replace(" ", "")) > 2)
        return [x for x in unread if not x.angle and 0.5 < x.size / (self._em or x.size) < 2]

    @cached_property
    def _em(self) -> float:
        return median([line.size for line in self._readings if line.sure] or [0])

    @cached_property
    def _readings(self) -> list[Line]:
        letters = [box for box in self.vectors.letters if not any(line.box.overlap(box) for line in self.live_lines)]
        places = [panel.box for panel in self.drawings] + (letters if len(letters) > 1 else [])
        lines = [with_stem(line, self.picture) for line in self.live_lines] if self.drawings else self.live_lines
        read = recognize(self.picture, self.live_lines, places) if self._ocr and places else []
        tips = [shapely.Point(x.points[at]) for x in self.vectors.strokes if x.length > 4 * LETTER for at in (0, -1)]
        return lines + [x for x in read if not (x.glyphs in LIKE_A_HEAD and shapely.intersects(tips, x.polygon).any())]

    @cached_property
    def backdrop(self) -> Pixels:
        """The picture without its labels."""
        return erase_text(self.picture, ((line.box, line.background) for line in self.lines))

    @cached_property
    def scene(self) -> Scene:
        steep = steepness(self.backdrop)
        dashed = [x.geometry for x in self.vectors.strokes if x.dashed] + [
            x.geometry.boundary for x in self.vectors.patches if x.dashed
        ]
        dots = [
            x
            for x in ellipses(self.backdrop, steep, self.lines)
            if not shapely.intersects(dashed, x.polygon).any()
            and not is_photograph(self.backdrop[x.box.grown(x.size).pixels()])
            # Erasing leaves crumbs of the letters.
            and not any(line.polygon.contains(x.polygon.centroid) for line in self.live_lines)
        ]
        strokes, patches = self._marks([*self.lines, *dots])
        lines, strokes = join_formulas(self.lines, strokes)
        bars = {stroke: patch for stroke in strokes if (patch := as_highlight(stroke, lines))}
        strokes, patches = join_dashes([x for x in strokes if x not in bars], [*patches, *bars.values()])

        graphics = _Graphics(*with_frames(strokes, patches), self.backdrop)
        labels = join_lines(lines + dots, self.picture, graphics.nodes)
        spent = np.zeros(self.picture.shape[:2], np.uint8)
        for shadow in graphics.shadows:
            paint_over(spent, shadow.geometry.boundary, SHADOW)
        footprint(graphics.shadow_lines, spent, 2.5)
        for panel in self._shadows:
            paint_over(spent, panel.area, 0)
        formulas = [Picture(line.box.grown(2).corners, pictorial=False) for line in self._formulas]
        footprint(formulas, spent, 1)
        panels = [panel for panel in self._panels if panel not in self.drawings]
        nodes, edges, pictures = sort_out(graphics.nodes, graphics.edges, labels, panels, spent, self.backdrop, steep)
        pictures += formulas
        targets: list[Label | Node] = [*labels, *nodes]
        edges = [leg for edge in edges for leg in legs_of(edge, targets)]
        rasters = tuple(panel.box for panel in self.drawings)
        shapes = (tuple(sorted(nodes, key=_reading_order)), tuple(sorted(edges, key=_reading_order)))
        scene = Scene(self.picture, labels, *shapes, tuple(sorted(pictures, key=_reading_order)), rasters, self._grain)
        return with_lids(with_rims(scene, lambda form: form == "cylinder"))

    @cached_property
    def _shadows(self) -> list[Panel]:
        """Office programs export a soft shadow as a raster under its shape."""
        covers = [patch for patch in self.vectors.patches if patch.fill]
        tree = shapely.STRtree([patch.geometry for patch in covers])
        return [
            panel
            for panel in self.vectors.panels
            if any(_shades(panel, covers[index]) for index in tree.query(panel.area)) or self._is_faint(panel)
        ]

    @cached_property
    def _panels(self) -> list[Panel]:
        """The rasters that can be seen. Strips of one picture are one panel."""
        return [
            panel
            for panel in self.vectors.panels
            if panel not in self._shadows and min(panel.box.width, panel.box.height) > 4
        ]

    @property
    def _coarseness(self) -> float:
        """Lines are as thick as the letters are large, and as blurred as the raster is enlarged."""
        em = median([line.size for line in self.lines] or [0])
        return min(COARSEST, max(1, em / TRACED_EM, 0.8 * self._grain))

    @property
    def _grain(self) -> float:
        largest = max(self.drawings, key=lambda panel: panel.area.area, default=None)
        return round(min(2 * COARSEST, max(1, largest.enlarged if largest else 1)), 2)

    def _is_faint(self, panel: Panel) -> bool:
        pixels = self.picture[panel.box.pixels()]
        return not pixels.size or (
            all(np.ptp(pixels[..., channel]) < 8 for channel in range(3))
            and Surroundings(self.picture, panel.area).shown < 0.2
        )

    def _is_drawing(self, panel: Panel) -> bool:
        if panel.area.area > 0.9 * self.canvas.area:
            return True
        pixels = self.picture[panel.box.pixels()]
        is_labelled = any(panel.box.contains(line.box) for line in self.live_lines) and is_on_paper(pixels)
        return (is_labelled or panel.area.area > LARGE_RASTER * self.canvas.area) and not is_photograph(pixels)

    def _is_an_erasure(self, patch: Patch) -> bool:
        """Whether it covers a part of a raster with the colour of its paper, and runs out into that paper."""
        is_bare = patch.stroke is None and any(x.box.overlap(patch.box) for x in self.drawings)
        is_blank = is_bare and patch.fill is not None and distance(patch.fill, self._paper) < UNFILLED
        return is_blank and Surroundings(self.backdrop, patch.geometry).shown < ALL_ROUND

    @cached_property
    def _paper(self) -> Colour:
        return commonest(self.picture[::4, ::4])

    def _marks(self, lines: Sequence[Line]) -> tuple[list[Stroke], list[Patch]]:
        """The marks that can be seen, and are no letters."""
        read = [line.box.grown(1 + 0.12 * line.size) for line in lines if not line.live]
        words = rows_of_letters(self.vectors.letters)
        filled = {each.id for each in self.elements if each.style["stroke"] == "none"} if words else set()

        long_lines = shapely.STRtree(
            [shapely.MultiPoint(x.points[[0, -1]]) for x in self.vectors.strokes if words and x.length > 4 * LETTER]
        )

        def is_lettering(mark: Mark) -> bool:
            return any(box.contains(mark.box) for box in read) or (
                mark.ids[0] in filled
                and any(box.contains(mark.box) for box in words)
                and not len(long_lines.query(mark.geometry, "dwithin", 0.2 * mark.width + 1.5))
            )

        shown = (shown_part(stroke, self.backdrop) for stroke in self.vectors.strokes if not is_lettering(stroke))
        strokes = [stroke for stroke in shown if stroke]
        patches = [patch for patch in self.vectors.patches if not is_lettering(patch)]
        if not self.drawings:
            return strokes, patches
        patches = [patch for patch in patches if not self._is_an_erasure(patch)]
        where: Bits = np.zeros(self.picture.shape[:2], np.uint8)
        known = where.copy()
        for panel in self.drawings:
            paint_over(where, panel.area, 0 if panel.area.area > 0.9 * self.canvas.area else 12)
        for line in lines:
            paint_over(known, line.polygon, 2 if line.live else 0.3 * line.size)
        for line in self._formulas:
            paint_over(known, line.polygon, 3)
        for stroke in strokes:
            paint_over(known, stroke.geometry, stroke.width + 3)
        for patch in patches:
            if patch.stroke or patch.length < 40:
                paint_over(known, patch.geometry if patch.length < 40 else patch.geometry.boundary, patch.width + 3)
        more, regions = trace(self.backdrop, where, known, [line.box for line in self.lines], self._coarseness)
        regions = [x for x in regions if not any(line.box.grown(2).contains(x.box) for line in self._formulas)]
        drawn = np.array([patch.box for patch in patches if patch.fill]).reshape(-1, 4)
        return strokes + more, patches + [x for x in regions if not (np.abs(drawn - x.box).max(axis=1) < SHADOW).any()]


@dataclass(init=False)
class _Graphics:
    """Marks put together."""

    nodes: list[Node]
    edges: list[Edge]
    shadows: list[Patch]
    shadow_lines: list[Edge]

    def __init__(self, strokes: Sequence[Stroke], patches: Sequence[Patch], backdrop: Pixels) -> None:
        lines = read_lines(strokes, patches)
        bare, rings = close_rings(lines.bare)
        shapes, self.shadows = merge_coats(lines.patches + rings)
        bare, cells = cut_cells(bare, shapes)
        if cells:
            shapes, _ = merge_coats(shapes + cells)
        self.nodes, self.edges = [], [x for x in lines.arrows if x.geometry.length]
        for shape in join_block_arrows(shapes):
            if node := as_node(shape, backdrop):
                arrow = as_block_arrow(shape) if node.form in ("irregular", "polygon") else None
                self.edges.append(arrow) if arrow else self.nodes.append(node)
        self.nodes = with_filled_cells([x for x in self.nodes if not _is_traced_again(x, lines.arrows)])
        for line in bare:
            if brace := as_brace(line, backdrop):
                self.nodes.append(brace)
            elif line.length > SHORTEST_LINE * (1 + line.traced) and not _is_squiggle(line):
                self.edges.append(as_edge(line))
        self.shadow_lines = shadows_of(self.edges)
        self.edges = without_casings([edge for edge in self.edges if edge not in self.shadow_lines])
        dashed = [x for x in self.edges if x.dashed and x.ids]
        self.nodes = [x for x in self.nodes if not any(_is_a_dash_of(x, line) for line in dashed)]


def _is_a_dash_of(node: Node, line: Edge) -> bool:
    """One that falls on a corner has a shape of its own."""
    is_own = bool(node.ids) and set(node.ids) <= set(line.ids) and not node.stroke
    return is_own and line.geometry.buffer(2 * line.width + 2).contains(node.geometry)


def _is_traced_again(node: Node, arrows: Sequence[Edge]) -> bool:
    """A head that is drawn on a raster's arrow is traced with it, and is no shape that the arrow leads to."""
    tips = (x for x in arrows if x.traced and node.form == "triangle" and not node.traced)
    return any(
        Box(*x.route[-1] * 2).grown(4 * x.spread).contains(node.box) and x.box.overlap(node.box) > node.box.area / 4
        for x in tips
    )


def _is_squiggle(line: Stroke) -> bool:
    """A coil always turns the same way, and crosses itself instead."""
    pieces = 1 if line.geometry.is_simple else shapely.get_num_geometries(shapely.node(line.geometry))
    return bool(pieces > 2 * SQUIGGLE or wiggles(line.points, 1.5 if line.traced or line.thinned else 0.6) >= SQUIGGLE)


def _is_likely(line: Line, em: float) -> bool:
    """OCR takes a dash for a 1, and a photograph for a large letter."""
    is_odd = em and len(line.glyphs) < 3 and not (0.7 if line.text in "1Il|" else 0.4) < line.size / em < 2.5
    return bool(re.search(WORDED, line.glyphs)) and not is_odd


def _shades(panel: Panel, patch: Patch) -> bool:
    reach = 2 * SHADOW + 0.25 * min(patch.box.width, patch.box.height)
    offsets = np.subtract(panel.box, patch.box)
    # A soft one lies all around its shape, and a hard one is a copy of it a little lower.
    is_its_copy = patch.stroke is not None or np.ptp(offsets) < 1.5
    is_hard = offsets.min() > 1 and offsets.max() < SHADOW and is_its_copy
    is_near = is_hard or (np.abs(offsets).max() < reach and panel.box.grown(2).contains(patch.box))
    return bool(panel.order < patch.order and is_near and overlap_share(panel.area, patch.geometry) > 0.2)


def _reading_order(thing: Thing) -> tuple[float, float]:
    return round(thing.box.y0), thing.box.x0
