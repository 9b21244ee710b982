"""Nodes: boxes and other shapes, from the patches and the bare lines that draw them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, chroma, distance
from scidiagedit.geometry.forms import form_of, is_brace
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import Points, as_points, overlap_share, resampled
from scidiagedit.scene.chains import WIDEST_GAP
from scidiagedit.scene.ink import Pixels, as_colour, colours_at
from scidiagedit.scene.marks import Patch, Stroke, ids_of
from scidiagedit.scene.objects import Line, Node
from scidiagedit.scene.sampling import SHOWN, Surroundings, colour_of_dashes, is_broken

# Pixels between the borders of two coats of one shape, and between a shape and its shadow.
COAT, SHADOW = 3.0, 14.0
# Pixels by which lines that meet may miss each other.
SNAP = 2.5
# In CIE76. A fill nearer than this to its ground is no fill.
UNFILLED = 1.5
# Pixels. Lines that cross a smaller shape may hide most of its fill.
MARKER = 24
# Pixels. A narrower space between lines is no cell.
NARROWEST_CELL = 7
# More level and upright lines than this are a mesh or hatching. Cells are looked for in this many rounds.
MAX_RULES, ROUNDS = 300, 4


def close_rings(lines: Sequence[Stroke]) -> tuple[list[Stroke], list[Patch]]:
    """A line that comes back to its start is an outline."""
    rings = {
        line: Patch(line.points, None, line.colour, line.width, line.dashed, line.ids, line.traced, order=10**9)
        for line in lines
        if len(line.points) > 3
        and (
            math.dist(*line.points[[0, -1]])
            < min(0.1 * line.length, 2 * WIDEST_GAP if line.dashed else SNAP + 2 * line.width)
            or _is_cut_open(line)
        )
    }
    rings = {line: ring for line, ring in rings.items() if ring.geometry.area > line.width * line.length}
    return [line for line in lines if line not in rings], list(rings.values())


def _is_cut_open(line: Stroke) -> bool:
    """Whether it runs around a rectangle, but for a gap in one side, as where a title stands on a frame."""
    gap = np.abs(line.points[-1] - line.points[0])
    ring = shapely.LinearRing(line.points)
    is_in_a_side = gap.min() < SNAP and gap.max() < min(
        0.25 * line.length, 0.9 * np.ptp(line.points, axis=0)[gap.argmax()]
    )
    is_dashed = line.dashed and ring.is_simple
    return bool(is_dashed and is_in_a_side and shapely.Polygon(ring).area > 0.93 * line.box.area)


def merge_coats(patches: Sequence[Patch]) -> tuple[list[Patch], list[Patch]]:
    """One patch for each shape whose fill, outline and shadow are drawn apart; and the shadows."""
    patches = [patch for patch in patches if patch.geometry.area > 0]
    areas = [patch.geometry for patch in patches]
    boxes = np.array([patch.box for patch in patches]).reshape(-1, 4)
    pairs = shapely.STRtree(areas).query(areas).reshape(2, -1) if areas else np.zeros((2, 0), int)
    pairs = pairs[
        :, (pairs[0] < pairs[1]) & (np.abs(boxes[pairs[0]] - boxes[pairs[1]]).max(axis=1) < SHADOW)
    ].T.tolist()
    groups = clusters(len(patches), [(i, j) for i, j in pairs if _are_coats(patches[i], patches[j])])
    merged = [_merged([patches[index] for index in group]) for group in groups]
    owner = {index: shape for group, shape in zip(groups, merged, strict=True) for index in group}
    shadows = {owner[i] for pair in pairs for i, j in (pair, pair[::-1]) if _is_shadow(owner[i], owner[j])}
    return [shape for shape in merged if shape not in shadows], [shape for shape in merged if shape in shadows]


def cut_cells(lines: Sequence[Stroke], patches: Sequence[Patch]) -> tuple[list[Stroke], list[Patch]]:
    """Level and upright lines that enclose rectangles, alone or by dividing a box, become the cells of a table."""
    rules = [line for line in lines if _is_ruled(line)]
    frames = [
        patch for patch in patches if patch.geometry.area > 0.9 * patch.box.area and patch.stroke and not patch.traced
    ]
    borders = shapely.STRtree([frame.geometry.exterior for frame in frames])
    # A line that is not all wall is no wall, and without it some cells are open.
    for _ in range(ROUNDS if len(rules) <= MAX_RULES else 0):
        if not rules:
            break
        reaching = [_lengthened(rule) for rule in rules]
        touched = [frames[index] for index in np.unique(borders.query(reaching, "intersects")[1])]
        net = shapely.union_all([*reaching, *(frame.geometry.exterior for frame in touched)], grid_size=0.1)
        faces = (
            shapely.Polygon(face.exterior) for face in shapely.get_parts(shapely.polygonize(shapely.get_parts(net)))
        )
        ruled = shapely.STRtree([rule.geometry for rule in rules])
        cells = [face for face in faces if _is_cell(face, ruled, touched)]
        walls = shapely.STRtree([cell.exterior for cell in cells])
        spent = [rule for rule in rules if _lies_on(rule.points, walls)]
        if len(spent) == len(rules):
            boxes = np.array([frame.box for frame in frames]).reshape(-1, 4)
            return [line for line in lines if line not in spent], [_cell(_trimmed(x, boxes), rules) for x in cells]
        rules = spent
    return list(lines), []


def _trimmed(cell: shapely.Polygon, boxes: NDArray[np.float64]) -> shapely.Polygon:
    """Without a box that fills one end of it, as a row does that is added to a ruled table."""
    sides = np.array(cell.bounds)
    inward = (boxes - sides) * (1, 1, -1, -1)
    fillers = np.flatnonzero(((np.abs(inward) < SNAP).sum(axis=1) == 3) & (inward.max(axis=1) > NARROWEST_CELL))
    if not len(fillers):
        return cell
    side = inward[fillers[0]].argmax()
    sides[side - 2] = boxes[fillers[0], side]
    return shapely.Polygon(Box(*sides.tolist()).corners)


def as_node(patch: Patch, backdrop: Pixels) -> Node | None:
    """None if it cannot be seen."""
    around = Surroundings(backdrop, patch.geometry, patch.width)
    canvas = Box(0, 0, backdrop.shape[1], backdrop.shape[0])
    depth = min(3, min(patch.box.width, patch.box.height) / 2 - patch.width / 2 - 1.5)
    middle = shapely.get_coordinates(patch.geometry.representative_point())
    fill = around.inside(depth) if depth >= 1 else as_colour(colours_at(backdrop, middle)[0])
    # In a stack of cards, the next one's outline may run just where the fill is looked for.
    if patch.fill and (distance(patch.fill, fill) < 2 or around.share_with(patch.fill) > 0.6 * (patch.length > MARKER)):
        fill = patch.fill
    stroke = patch.stroke if patch.stroke and (patch.traced or _stands_out(patch.stroke, fill, around)) else None
    is_page = patch.box.grown(2).contains(canvas)
    filled = distance(fill, (255, 255, 255) if is_page else around.ground()) > UNFILLED and (
        patch.fill is not None or around.is_even
    )
    if not (stroke or filled or (around.shown > 0.45 and not is_page)) or (around.shown < SHOWN and not is_page):
        return None
    outline = shapely.get_coordinates(patch.geometry.simplify(0.2))[:-1]
    width, dashed = (round(patch.width, 1), patch.dashed) if stroke else (0.0, False)
    form = form_of(patch.geometry)
    node = Node(as_points(outline), form, fill, filled, stroke, width, dashed, patch.ids, patch.traced)
    # A filled shape is traced by its inside, which says nothing of the gaps in its outline.
    if node.traced and stroke and is_broken(node, backdrop):
        return replace(node, dashed=True, stroke=colour_of_dashes(node, backdrop))
    return node


def with_filled_cells(nodes: Sequence[Node]) -> list[Node]:
    """A cell among cells of its own colour does not stand out from them, and is filled as they are."""
    areas = [node.geometry for node in nodes]
    links = [
        (i, j)
        for i, j in (shapely.STRtree(areas).query(areas, "dwithin", SNAP).T.tolist() if areas else [])
        if i < j and distance(nodes[i].fill, nodes[j].fill) < UNFILLED and _are_next_cells(nodes[i], nodes[j])
    ]
    filled = {at for group in clusters(len(nodes), links) if any(nodes[at].filled for at in group) for at in group}
    return [replace(node, filled=True) if at in filled else node for at, node in enumerate(nodes)]


def _are_next_cells(one: Node, other: Node) -> bool:
    is_coloured = min(one.fill) < 250 and one.form == other.form == "rectangle"
    return is_coloured and one.box.overlap(other.box) < 0.1 * min(one.box.area, other.box.area)


def as_brace(line: Stroke, backdrop: Pixels) -> Node | None:
    if not is_brace(line.points):
        return None
    ground = as_colour(colours_at(backdrop, line.points[[0, -1]].mean(axis=0)[None])[0])
    outline = as_points(line.points)
    return Node(outline, "brace", ground, False, line.colour, round(line.width, 1), line.dashed, line.ids, line.traced)


def as_highlight(bar: Stroke, lines: Sequence[Line]) -> Patch | None:
    """A bar with words on it is their box, however slender."""
    if len(bar.points) > 2 or bar.width < NARROWEST_CELL or bar.dashed:
        return None
    area = bar.geometry.buffer(bar.width / 2, cap_style="flat")
    is_written_on = any(
        Box(*area.bounds).grown(2).contains(x.box) and distance(x.background, bar.colour) < 8 for x in lines
    )
    corners = shapely.get_coordinates(area)[:-1]
    return Patch(corners, bar.colour, None, ids=bar.ids, traced=bar.traced) if is_written_on else None


def _stands_out(stroke: Colour, fill: Colour, around: Surroundings) -> bool:
    return distance(stroke, fill) > 4 and around.shows(stroke)


def _are_coats(one: Patch, other: Patch) -> bool:
    gaps = np.subtract(one.box, other.box)
    slack = min(COAT + max(one.width, other.width) / 2, 0.2 * one.length)
    # An outline may be a larger shape under a smaller one.
    is_rim = np.ptp(gaps * (1, 1, -1, -1)) < 1 and abs(gaps[0]) < 2 * slack and not (one.stroke or other.stroke)
    # A bevel leaves a strip of the lower coat along one side.
    upper, lower = sorted((one, other), key=lambda x: -x.order)
    _, _, third, widest = np.sort(np.abs(gaps))
    is_bevel = not (upper.stroke or upper.traced) and lower.box.contains(upper.box) and third < slack > widest / 2
    is_bevel = is_bevel and upper.box.area > 0.8 * lower.box.area
    return bool(widest < slack or is_rim or is_bevel) and overlap_share(one.geometry, other.geometry) > 0.6


def _merged(coats: list[Patch]) -> Patch:
    if len(coats) == 1:
        return coats[0]
    coats.sort(key=lambda coat: (not coat.traced, coat.order))
    fills = [coat for coat in coats if coat.fill]
    top = next((coat for coat in reversed(coats) if coat.stroke), coats[-1])
    shape = replace(top, fill=fills[-1].fill if fills else None, ids=ids_of(coats), order=coats[0].order)
    if not shape.stroke and len(fills) > 1 and fills[0].box.grown(-0.4).contains(fills[-1].box):
        return replace(shape, stroke=fills[0].fill, width=(fills[0].box.width - fills[-1].box.width) / 2)
    return shape


def _is_shadow(under: Patch, over: Patch) -> bool:
    is_grey = under.fill is not None and chroma(under.fill) < 12 and under.stroke in (None, under.fill)
    is_beneath = under is not over and (under.order < over.order or under.traced) and over.fill is not None
    return is_grey and is_beneath and under.fill != over.fill and overlap_share(under.geometry, over.geometry) > 0.6


def _is_ruled(line: Stroke) -> bool:
    steps = np.abs(np.diff(line.points, axis=0))
    aside = steps.min(axis=1)  # a flat curve, such as a cylinder's lid, has many steps that are each nearly level
    return not line.traced and line.length > NARROWEST_CELL and aside.max() < 1.5 and aside.sum() < 2 + line.length / 20


def _lengthened(line: Stroke) -> shapely.LineString:
    points = line.points.copy()
    for end, before in ((0, 1), (-1, -2)):
        step = points[end] - points[before]
        points[end] += step * (SNAP + line.width / 2) / (math.hypot(*step) or 1)
    return shapely.LineString(points)


def _lies_on(line: Points, others: shapely.STRtree) -> bool:
    places = resampled(line, 23)[1:-1]
    return len(np.unique(others.query(shapely.points(places), "dwithin", SNAP + 1)[0])) == len(places)


def _is_cell(face: shapely.Polygon, rules: shapely.STRtree, frames: Sequence[Patch]) -> bool:
    """Two lines from one box to another enclose a rectangle too, but only with the help of both."""
    box = Box(*face.bounds)
    if face.area < 0.9 * box.area or min(box.width, box.height) < NARROWEST_CELL:
        return False
    if any(frame.box.grown(SNAP).contains(box) and frame.geometry.exterior.distance(face) < SNAP for frame in frames):
        return all(overlap_share(frame.geometry, face) < 0.9 for frame in frames)
    return _lies_on(shapely.get_coordinates(face.exterior), rules)


def _cell(face: shapely.Polygon, rules: Sequence[Stroke]) -> Patch:
    sides = list(_sides(face, rules)) or list(rules)
    main = max(sides, key=lambda side: side.length)
    corners = np.array(Box(*face.bounds).corners)
    return Patch(corners, None, main.colour, main.width, all(side.dashed for side in sides), ids_of(sides), order=10**9)


def _sides(face: shapely.Polygon, rules: Sequence[Stroke]) -> Iterator[Stroke]:
    box = Box(*face.bounds)
    return (rule for rule in rules if rule.box.grown(1).overlap(box) > NARROWEST_CELL / 2)
