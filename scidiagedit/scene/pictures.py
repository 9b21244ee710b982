"""Pictures: rasters, heaps of shapes, and whatever ink no other object accounts for."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from statistics import median

import cv2
import numpy as np
import shapely

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import distance
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import area_of, as_points, overlap_share
from scidiagedit.geometry.skeleton import Bits
from scidiagedit.scene.ink import Pixels, commonest, contrast, paint_over, steepness, strongest
from scidiagedit.scene.marks import SAME_INK
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.vectors import LETTER, Panel

# Out of 255. Ink that is fainter is a shadow, a fade or the noise of compression.
INKED = 36
# Pixels: how near two blots of one picture are, and the fewest that a picture has.
NEAR, FEWEST = 5, 22
# Pixels from a box or a line within which ink is its own.
RIM = 8
# Pixels. A shape that is smaller than this is a dot.
SMALLEST_NODE = 7
# This many plain shapes that overlap are a drawing.
HEAP = 5
# Pixels. Larger shapes and longer lines are not parts of an icon.
ICON = 110
# One that is smaller than a letter is this wide and this tall.
SMALL_ICON = 26
# No letter inks this share of its box.
SOLID = 0.55
# Beside large text an icon may be larger still.
ICON_IN_EMS = 8
# A figure with more shapes and lines than this shows data, and only the largest are read one by one.
MAX_OBJECTS = 500


def footprint(
    things: Iterable[Thing], mask: Bits, margin: float, corner: tuple[int, int] = (0, 0), value: int = 1
) -> None:
    """Paint on `mask` where the things' own ink is: a node's outline and not its inside."""
    for thing in things:
        geometry = shapely.transform(thing.geometry, lambda points: points - corner) if any(corner) else thing.geometry
        if isinstance(thing, Edge):
            paint_over(mask, geometry, thing.width + 2 * margin, value)
            for tip in [thing.points[::-1], thing.points][2 - thing.heads :]:
                head = shapely.LineString(tip - corner)
                behind = head.interpolate(-min(head.length, 3 * thing.spread))
                paint_over(
                    mask, shapely.LineString([behind.coords[0], tip[-1] - corner]), 2 * (thing.spread + margin), value
                )
        elif isinstance(thing, Node):
            paint_over(
                mask, geometry if thing.form == "brace" else shapely.boundary(geometry), thing.width + 2 * margin, value
            )
        else:
            blur = 0.15 * thing.size if isinstance(thing, Label) and not thing.live else 0
            paint_over(mask, geometry, (2 + blur) * margin, value)


def stray_ink(node: Node, things: Iterable[Thing], picture: Pixels) -> int:
    """How many pixels within the node are ink that none of the things draws."""
    inside = np.zeros(picture.shape[:2], np.uint8)
    paint_over(inside, node.geometry, 0)
    footprint([node, *things], inside, 3.5, value=0)
    window = node.box.pixels()
    return int(np.count_nonzero((steepness(picture[window]) >= 2 * INKED) & (inside[window] > 0)))


def sort_out(
    nodes: Sequence[Node],
    edges: Sequence[Edge],
    labels: Sequence[Label],
    panels: Sequence[Panel],
    spent: Bits,
    backdrop: Pixels,
    steep: Bits,
) -> tuple[list[Node], list[Edge], list[Picture]]:
    """The nodes and edges that are no part of a picture, and the pictures. `spent` is ink that is no object's own."""
    named = _named(nodes, labels)
    heaped: set[Node | Edge] = set()
    heaped |= _heaped([node for node in nodes if node not in named])
    shapes: list[Node | Edge] = [*nodes, *edges]
    wires = _wires(edges, named)
    unnamed = [each for each in shapes if each not in named and each not in wires]
    icons = list(_icons(unnamed, median([x.size for x in labels] or [0])))
    heaped.update(*icons)
    shapes = [each for each in shapes if each not in heaped]
    shapes = sorted(shapes, key=lambda each: (each not in named, -_extent(each)))[:MAX_OBJECTS]
    explained = spent.copy()
    footprint([*shapes, *labels], explained, 2.5)
    for panel in panels:
        paint_over(explained, panel.area, 5)

    rest = ((steep >= INKED) & (explained == 0)).astype(np.uint8)
    # Ink that only hugs a box or a line is its shadow or its rim.
    hugging = np.zeros_like(spent)
    footprint(shapes, hugging, RIM)
    shaded = np.zeros_like(spent)
    footprint((shape for shape in shapes if isinstance(shape, Node) and shape.traced), shaded, 2 * RIM)
    hugging[(shaded > 0) & (steep < 2 * INKED)] = 1
    _, blots = cv2.connectedComponents(rest)
    is_apart = np.bincount(blots[(rest > 0) & (hugging == 0)], minlength=1).astype(bool)
    rest = np.isin(blots, np.flatnonzero(is_apart)).astype(np.uint8)
    for shape in heaped:
        paint_over(rest, shape.geometry, max(1, shape.width))
    for icon in icons:
        paint_over(rest, shapely.GeometryCollection([part.geometry for part in icon]).convex_hull, 1)
    lines = np.zeros_like(spent)
    footprint((shape for shape in shapes if isinstance(shape, Edge)), lines, 1.5)
    rest[lines > 0] = 0
    areas = _blots(rest)
    loose = [each for each in shapes if each not in named and each not in wires]
    parts = _parts_of(areas, loose, [*labels, *named])
    for panel in panels:
        # A few boxes or bars on a photograph mark something in it. More are a part of it, and so are those on an icon.
        own = _parts_of([panel.area], loose, [*labels, *named])
        is_icon = min(panel.box.width, panel.box.height) < ICON
        parts |= {x for x in own if x.traced or is_icon or len(own) > HEAP}
    # A tile behind a raster with a transparent ground is no part of it.
    parts -= {
        x
        for x in parts
        if isinstance(x, Node) and x.filled and any(overlap_share(x.geometry, y.area) > 0.6 for y in panels)
    }
    if parts:
        for part in parts:
            if not any(panel.area.contains(part.geometry.centroid) for panel in panels):
                paint_over(rest, part.geometry, part.width)
        areas = _blots(rest)
    kept = set(shapes) - parts
    areas = [area for area in areas if not _is_corner(area, nodes)]
    pictures = [Picture(_outline(panel.area), True, (panel.id,), panel.source) for panel in panels]
    pictures += [
        Picture(
            _outline(area),
            _is_pictorial(area, backdrop)
            and not _ends_a_line(area, edges, backdrop)
            and not any(area.contains(x.geometry) for x in named),
        )
        for area in areas
    ]
    return [node for node in nodes if node in kept], [edge for edge in edges if edge in kept], pictures


def _extent(thing: Thing) -> float:
    return max(thing.box.width, thing.box.height)


def _outline(area: shapely.Polygon) -> tuple[tuple[float, float], ...]:
    return as_points(shapely.get_coordinates(shapely.Polygon(area.exterior).simplify(1))[:-1])


def _named(nodes: Sequence[Node], labels: Sequence[Label]) -> set[Node]:
    """The nodes that hold a label."""
    centres = shapely.points(np.array([label.box.centre for label in labels]).reshape(-1, 2))
    inside = shapely.STRtree([node.geometry for node in nodes]).query(centres, "within").T.tolist()
    return {nodes[j] for i, j in inside if nodes[j].box.area > 0.6 * labels[i].box.area}


def _wires(edges: Sequence[Edge], named: Collection[Node]) -> set[Edge]:
    """Straight lines that lead out of a labelled box, and so are no strokes of an icon."""
    boxes = shapely.STRtree([x.geometry for x in named])
    lines = [x for x in edges if not x.traced and not x.heads and x.detour < 1 and x.geometry.length > LETTER / 2]
    return {
        x
        for x in lines
        for at in boxes.query(x.geometry.boundary, "dwithin", 1)
        if boxes.geometries[at].distance(x.geometry.centroid) > 0.4 * x.geometry.length
    }


def _heaped(nodes: Sequence[Node]) -> set[Node]:
    """Dots, small irregular shapes, and shapes that overlap to make a drawing."""
    nodes = [node for node in nodes if node.form != "brace"]
    areas = [node.geometry for node in nodes]
    links = []
    for i, j in shapely.STRtree(areas).query(areas, "intersects").T.tolist() if areas else []:
        small, large = nodes[i], nodes[j]
        if (small.box.area, i) < (large.box.area, j) and (large.form == "irregular" or _extent(large) < ICON):
            if _may_be_its_letter(small, large):
                continue
            is_odd = "irregular" in (small.form, large.form)
            links += [(i, j)] if is_odd or shapely.intersection(areas[i], areas[j]).area > 0.15 * small.box.area else []
    heaped = set()
    for group in clusters(len(nodes), links):
        is_odd = any(nodes[index].form == "irregular" for index in group)
        extent = max(_extent(nodes[index]) for index in group)
        if (
            len(group) >= (2 if is_odd else HEAP)
            or extent < (LETTER if is_odd else 2 * SMALLEST_NODE if nodes[group[0]].traced else SMALLEST_NODE)
            or (is_odd and nodes[group[0]].traced)
        ):
            heaped |= {nodes[index] for index in group}
    return heaped


def _may_be_its_letter(small: Node, large: Node) -> bool:
    """OCR passes over a lone symbol, and its strokes are then traced as shapes."""
    is_plain = large.traced and large.stroke is not None and large.form in ("ellipse", "rectangle", "rounded")
    return is_plain and _extent(large) > LETTER and large.box.grown(-_extent(large) / 8).contains(small.box)


def _icons(shapes: Sequence[Node | Edge], em: float) -> Iterator[set[Node | Edge]]:
    """Several small shapes and lines that touch, and are not the like cells of a row."""
    largest = max(1.5 * ICON, ICON_IN_EMS * em)
    small = [each for each in shapes if _extent(each) < largest]
    geometries = [each.geometry for each in small]
    pairs = shapely.STRtree(geometries).query(geometries, "dwithin", largest / 20).T.tolist() if small else []
    # The strokes of one filled outline may be read as arrows.
    links = [
        (i, j)
        for i, j in pairs
        if not any(getattr(small[at], "heads", 0) for at in (i, j)) or small[i].ids[:1] == small[j].ids[:1] != ()
    ]
    for group in clusters(len(small), links):
        parts = [small[index] for index in group]
        box, sizes = (
            Box.union(part.box for part in parts),
            {(round(part.box.width / 3), round(part.box.height / 3)) for part in parts},
        )
        extent = max(box.width, box.height)
        if len(parts) >= HEAP - 1 and len(sizes) > 2 and extent < (1.5 * ICON if _is_a_graph(parts) else largest):
            yield {part for part in small if box.grown(4).contains(part.box)}


def _is_a_graph(parts: Sequence[Node | Edge]) -> bool:
    """Whether its shapes stand apart, and each of its lines runs from one of them to another."""
    shapes = [x.geometry for x in parts if isinstance(x, Node)]
    lines = [x for x in parts if isinstance(x, Edge)] if shapes else []
    met = [{int(np.argmin(shapely.distance(shapes, shapely.Point(x.route[at])))) for at in (0, -1)} for x in lines]
    are_apart = not any(one.intersects(other) for one, other in combinations(shapes, 2))
    return bool(lines) and are_apart and all(len(each) == 2 for each in met)


def _blots(mask: Bits) -> list[shapely.Polygon]:
    grown = cv2.dilate(mask, np.ones((NEAR, NEAR), np.uint8))
    contours, _ = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = (area_of(contour.reshape(-1, 2) + 0.5) for contour in contours)
    return [area for area in areas if area.area and np.count_nonzero(mask[Box(*area.bounds).pixels()]) >= FEWEST]


def _parts_of(
    areas: Sequence[shapely.Polygon], shapes: Sequence[Node | Edge], worded: Sequence[Thing]
) -> set[Node | Edge]:
    """Small shapes and lines that lie in a picture or on its border. One that leads to it is not among them."""
    geometries = [shape.geometry for shape in shapes]
    if not areas or not geometries:
        return set()
    parts = set()
    for i, j in shapely.STRtree(geometries).query(areas, "dwithin", 2).T.tolist():
        shape, box = shapes[j], Box(*areas[i].bounds)
        if isinstance(shape, Edge) and not shape.traced and (shape.heads or _is_leader(shape, areas[i], worded)):
            continue
        size = max(box.width, box.height)
        is_inside = box.grown(3).contains(shape.box) and areas[i].buffer(6).contains(shape.geometry)
        is_small = (
            _extent(shape) < min(ICON, 1.5 * size) and size < 2 * ICON and not (isinstance(shape, Edge) and shape.heads)
        )
        if (is_inside and (shape.traced or _extent(shape) < ICON)) or (
            is_small and box.grown(0.35 * size).contains(shape.box)
        ):
            parts.add(shape)
    return parts


def _is_leader(line: Edge, area: shapely.Polygon, worded: Sequence[Thing]) -> bool:
    """Whether it runs from the picture to some words, or to their box."""
    near, far = sorted(map(shapely.Point, line.points[[0, -1]]), key=area.distance)
    return bool(area.distance(far) > RIM / 2) and any(
        x.geometry.boundary.distance(far) < min(2 * RIM, x.geometry.distance(near) - RIM) for x in worded
    )


def _is_corner(area: shapely.Polygon, nodes: Sequence[Node]) -> bool:
    """Tracing blunts a sharp corner, and leaves its tip. A row of dashes may leave out those that turn a corner."""
    sharp = (x for x in nodes if x.traced and x.form in ("parallelogram", "diamond", "triangle", "trapezoid"))
    dashed = (x for x in nodes if x.dashed and area.area < RIM * area.length / 2)  # an icon on the corner is stouter
    corners = [*(x.outline for x in sharp), *(x.box.corners for x in dashed)]
    return area.length < 3 * LETTER and any(shapely.dwithin(area, shapely.MultiPoint(each), RIM) for each in corners)


def _ends_a_line(area: shapely.Polygon, edges: Sequence[Edge], backdrop: Pixels) -> bool:
    """Ink of one colour that goes on from a line of that colour is its head or its bend, which was not understood."""
    pixels = backdrop[Box(*area.bounds).pixels()]
    colour = strongest(pixels[steepness(pixels) > INKED], commonest(pixels))
    ends = (
        end
        for edge in edges
        if not edge.heads and distance(edge.stroke, colour) < SAME_INK
        for end in edge.points[[0, -1]]
    )
    return area.area < 0.75 * area.convex_hull.area and any(
        shapely.dwithin(area, shapely.Point(end), RIM) for end in ends
    )


def _is_pictorial(area: shapely.Polygon, backdrop: Pixels) -> bool:
    """An icon is compact, and is larger than a letter or has several colours."""
    box = Box(*area.bounds)
    short, long = sorted((box.width, box.height))
    if short < LETTER / 2 or (long < LETTER and short < SMALL_ICON) or area.area < 0.45 * area.convex_hull.area:
        return False
    pixels = backdrop[box.pixels()]
    hues = np.count_nonzero(np.ptp(pixels, axis=2) > 40) / pixels[..., 0].size
    is_solid = np.mean(contrast(pixels, commonest(pixels[[0, -1]])) > INKED) > SOLID
    return bool(short > LETTER or 0.1 < hues < 0.9 or (is_solid and short >= SMALL_ICON))
