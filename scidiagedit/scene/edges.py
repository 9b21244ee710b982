"""Edges: strokes joined into lines, with their heads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import shapely

from scidiagedit.geometry.colours import Colour, chroma, distance, lab
from scidiagedit.geometry.paths import Points, Vector, as_points, distances_along, resampled
from scidiagedit.scene.chains import End, chains, strung, widest_gap
from scidiagedit.scene.heads import LONGEST, block_arrow, head_at, reach_of
from scidiagedit.scene.marks import MAX_WIDTH, SAME_INK, Head, Mark, Patch, Stroke, ids_of
from scidiagedit.scene.nodes import SHADOW
from scidiagedit.scene.objects import Edge, Thing

# Pixels. A thinner outline does not give a filled head its colour.
HAIRLINE = 0.8


@dataclass
class Lines:
    arrows: list[Edge] = field(default_factory=list)
    bare: list[Stroke] = field(default_factory=list)
    """Lines with no head, which may yet be the sides of boxes."""
    patches: list[Patch] = field(default_factory=list)
    """Those that are no part of an arrow."""


def read_lines(strokes: Sequence[Stroke], patches: Sequence[Patch]) -> Lines:
    heads = _heads(strokes, patches)
    used = {part for head in heads.values() for part in head.parts}
    shafts = [stroke for stroke in strokes if stroke not in used]
    tips = {
        (at, side): heads[stroke, side]
        for at, stroke in enumerate(shafts)
        for side in (0, 1)
        if (stroke, side) in heads
    }
    lines = Lines()
    # Two arrows that set out from one point of a box are not one arrow with two heads.
    rims = shapely.STRtree([x.geometry.exterior for x in patches if x not in used and x.length > LONGEST])
    ends = [(at, side) for at, shaft in enumerate(shafts) for side in (0, 1) if not shaft.traced]
    places = shapely.points(np.array([shafts[at].points[-side] for at, side in ends]).reshape(-1, 2))
    on_a_box = {ends[at] for at in rims.query(places, "dwithin", 3)[0]}
    for run in chains(shafts, {end for end in on_a_box if _other_end(end) in tips} | set(tips), on_a_box):
        line = strung(shafts, run)
        first, last = tips.get(run[0]), tips.get(_other_end(run[-1]))
        if first or last:
            lines.arrows.append(_arrow(line, first, last))
        else:
            lines.bare.append(line)
    for patch in patches:
        if patch not in used:
            lines.patches.append(patch)
    return lines


def as_edge(line: Stroke) -> Edge:
    return Edge(
        as_points(line.points), 0, line.colour, round(line.width, 1), line.dashed, ids=line.ids, traced=line.traced
    )


def legs_of(line: Edge, things: Sequence[Thing]) -> list[Edge]:
    """Two lines that meet at something in a point, as between two layers, are two though one path draws them."""
    if (line.heads or len(line.route) > 5) and not line.traced:
        return [line]
    corners = shapely.get_coordinates(line.geometry.simplify(5 if line.traced else 1))
    if line.traced and len(corners) == 4 and math.dist(corners[1], corners[2]) < 2 * LONGEST:
        corners = np.array((corners[0], corners[1:3].mean(axis=0), corners[3]))  # the box has blunted its point
    legs, tip = np.diff(corners, axis=0), shapely.Point(corners[1])
    is_vee = len(legs) == 2 and np.hypot(*legs.T).min() > 2 * LONGEST and (legs[0] * legs[1]).min() < -(LONGEST**2)
    if not (is_vee and any(x.geometry.boundary.distance(tip) < LONGEST for x in things)):
        return [line]
    first = replace(line, route=as_points(corners[1::-1] if line.heads else corners[:2]), heads=int(line.heads == 2))
    return [first, replace(line, route=as_points(corners[1:]), heads=min(1, line.heads))]


def as_block_arrow(patch: Patch) -> Edge | None:
    found = block_arrow(patch)
    colour = patch.fill or patch.stroke
    if found is None or colour is None:
        return None
    route, heads, width, spread = found
    is_block = bool(patch.stroke) or width > MAX_WIDTH or not patch.traced
    arrow = Edge(as_points(route), heads, colour, round(width, 1), patch.dashed, is_block, spread)
    return replace(arrow, ids=patch.ids, traced=patch.traced)


def join_block_arrows(patches: Sequence[Patch]) -> list[Patch]:
    """A broad arrow may be drawn as a bar and a triangle."""
    tips = [x for x in patches if x.fill and shapely.count_coordinates(x.geometry.simplify(1)) == 4]
    bars = [x for x in patches if tips and x.fill and shapely.count_coordinates(x.geometry.simplify(1)) == 5]
    whole: dict[Patch, Patch | None] = {}
    touching = (
        shapely.STRtree([x.geometry for x in bars]).query([x.geometry for x in tips], "dwithin", 2) if bars else None
    )
    for tip, bar in ((tips[i], bars[j]) for i, j in (touching.T.tolist() if touching is not None else ())):
        if tip.fill == bar.fill and tip not in whole and bar not in whole:
            both = shapely.union(tip.geometry, bar.geometry).buffer(1.5, join_style="mitre")
            outline = shapely.get_coordinates(both.buffer(-1.5, join_style="mitre").simplify(0.5))[:-1]
            if block_arrow(arrow := replace(bar, points=outline, ids=ids_of((bar, tip)))):
                whole |= {bar: arrow, tip: None}
    return [kept for patch in patches if (kept := whole.get(patch, patch))]


def without_casings(edges: Sequence[Edge]) -> list[Edge]:
    """A line that is drawn twice over, as for a border or a halo, is one line."""
    routes = [edge.geometry for edge in edges]
    ranks = [(edge.heads, edge.width, -at) for at, edge in enumerate(edges)]
    pairs = shapely.STRtree(routes).query(routes, "dwithin", 1).T.tolist() if routes else []
    hidden = {
        i: j
        for i, j in pairs
        if ranks[i] < ranks[j]
        and np.abs(np.subtract(edges[i].box, edges[j].box)).max() < 3 + edges[j].width + 3 * edges[j].spread
        and (not edges[i].heads or math.dist(edges[i].route[-1], edges[j].route[-1]) < 3 + edges[j].width)
        and shapely.distance(routes[j], shapely.points(resampled(edges[i].points, 9))).max() < 1.5 + edges[j].width / 2
    }
    kept = {at: edge for at, edge in enumerate(edges) if at not in hidden}
    for i, j in hidden.items():
        if j in kept and distance(edges[i].stroke, edges[j].stroke) < SAME_INK:
            kept[j] = replace(kept[j], width=max(kept[j].width, edges[i].width))
    for i, j in pairs:
        band, arrow = kept.get(i), kept.get(j)
        if (
            band
            and arrow
            and not band.heads
            and arrow.heads
            and band.width > 2 * arrow.width
            and routes[j].length > 0.5 * routes[i].length
        ) and routes[i].buffer(band.width / 2).contains(routes[j]):
            kept[j] = replace(arrow, stroke=band.stroke, width=band.width, ids=arrow.ids + kept.pop(i).ids)
    return list(kept.values())


def shadows_of(edges: Sequence[Edge]) -> list[Edge]:
    """The grey copies that lie a little below and to the right of darker lines."""
    routes = [edge.geometry for edge in edges]
    near = shapely.STRtree(routes).query(routes, "dwithin", SHADOW).T.tolist() if routes else []
    pairs = [
        (edges[i], edges[j])
        for i, j in near
        if chroma(edges[i].stroke) < 5 and lab(edges[i].stroke)[0] > lab(edges[j].stroke)[0] + 15
    ]
    offsets = (resampled(copy.points, 7) - resampled(line.points, 7) for copy, line in pairs)
    even = [x[0] for x in offsets if np.ptp(x, axis=0).max() < 1 and 0.5 < x.min() <= x.max() < SHADOW]
    if not even:
        return []
    # All are cast the same way. Their ends may differ, where one has taken another's head.
    cast = np.median(even, axis=0)
    return list(
        dict.fromkeys(
            copy
            for copy, line in pairs
            if shapely.dwithin(line.geometry, shapely.points(resampled(copy.points, 9)[1:-1] - cast), 1).all()
        )
    )


def _other_end(end: End) -> End:
    return end[0], 1 - end[1]


def _heads(strokes: Sequence[Stroke], patches: Sequence[Patch]) -> dict[tuple[Stroke, int], Head]:
    marks: list[Mark] = [*patches, *strokes]
    # A head may be drawn with the dashed pen of its line.
    solid = (mark for mark in marks if not mark.dashed or (len(mark.points) < 6 and not mark.traced))
    small = [mark for mark in solid if mark.length < 2 * reach_of(MAX_WIDTH / 2)]
    tree = shapely.STRtree([mark.geometry if isinstance(mark, Stroke) else mark.geometry.convex_hull for mark in small])
    heads: dict[tuple[Stroke, int], Head] = {}
    barbs: dict[Mark, Vector] = {}
    # A head that lies squarely on one line is not also the askew head of another.
    for is_askew, line in product((False, True), sorted(strokes, key=lambda stroke: -stroke.length)):
        for side in (side for side in (0, 1) if line not in barbs and (line, side) not in heads):
            route = line.points if side else line.points[::-1]
            # A dashed line may end on a gap.
            slack = 2.5 + 1.5 * line.width + line.dashed * widest_gap(line) / 2
            near = [small[index] for index in sorted(tree.query(shapely.Point(route[-1]), "dwithin", slack))]
            near = [mark for mark in near if mark is not line]
            head = head_at(line, route, near, askew=is_askew) if near or line.heads else None
            is_taken = head and any(
                math.dist(barbs[part], head.tip) > 0.5 * head.length for part in head.parts if part in barbs
            )
            if (
                head
                and not is_taken
                and not ((line, 1 - side) in heads and set(head.parts) & set(heads[line, 1 - side].parts))
            ):
                heads[line, side] = head
                barbs.update(dict.fromkeys(head.parts, head.tip))
    # Of two opposite arrows side by side, each sets out from under the other's head.
    sole = {part for (line, side), head in heads.items() if (line, 1 - side) not in heads for part in head.parts}
    return {
        (line, side): head
        for (line, side), head in heads.items()
        if (line, 1 - side) not in heads
        or sole.isdisjoint(head.parts)
        or not sole.isdisjoint(heads[line, 1 - side].parts)
    }


def _outermost_paint(mark: Mark) -> Colour | None:
    if isinstance(mark, Stroke):
        return mark.colour
    return mark.stroke if mark.stroke and (mark.width > HAIRLINE or not mark.fill) else mark.fill


def _arrow(line: Stroke, first: Head | None, last: Head | None) -> Edge:
    route = _to_tip(_to_tip(line.points[::-1], first)[::-1], last)
    heads = [head for head in (first, last) if head]
    paints = [_outermost_paint(part) for head in heads for part in head.parts if not line.traced]
    odd = [paint for paint in paints if paint and distance(paint, line.colour) > SAME_INK]
    is_hollow = any(isinstance(part, Stroke) for head in heads for part in head.parts) and len(odd) < len(paints)
    return Edge(
        as_points(route if last else route[::-1]),
        len(heads),
        line.colour,
        round(line.width, 1),
        line.dashed,
        spread=round(max(head.spread for head in heads), 1),
        head_colour=min(odd) if odd and not is_hollow else None,
        ids=ids_of([line, *(part for head in heads for part in head.parts)]),
        traced=line.traced,
    )


def _to_tip(route: Points, head: Head | None) -> Points:
    if head is None or math.dist(route[-1], head.tip) < 1:
        return route
    before_head = distances_along(route[::-1])[::-1] > head.length / 2
    before_head[0] = True
    return np.vstack((route[before_head], head.tip)) if len(route) == 2 else np.vstack((route, head.tip))
