"""Edges: strokes joined into lines, with their heads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import shapely

from scidiagedit.geometry.colours import distance
from scidiagedit.geometry.paths import Points, Vector, as_points, distances_along, heading, resampled
from scidiagedit.scene.chains import CUT, End, chains, strung, widest_gap
from scidiagedit.scene.heads import CUT_NOSE, Head, block_arrow, head_at, head_in, reach_of, sits_on
from scidiagedit.scene.marks import MAX_WIDTH, SAME_INK, Mark, Patch, Stroke, ids_of
from scidiagedit.scene.objects import Edge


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
    for run in chains(shafts, tips):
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


def as_block_arrow(patch: Patch) -> Edge | None:
    found = block_arrow(patch)
    colour = patch.fill or patch.stroke
    if found is None or colour is None:
        return None
    route, heads, width, spread = found
    return Edge(
        as_points(route), heads, colour, round(width, 1), patch.dashed, True, spread, ids=patch.ids, traced=patch.traced
    )


def without_casings(edges: Sequence[Edge]) -> list[Edge]:
    """A line that is drawn twice over, as for a border or a halo, is one line."""
    routes = [edge.geometry for edge in edges]
    ranks = [(edge.heads, edge.width, -at) for at, edge in enumerate(edges)]
    pairs = shapely.STRtree(routes).query(routes, "dwithin", 1).T.tolist() if routes else []
    hidden = {
        i
        for i, j in pairs
        if ranks[i] < ranks[j]
        and np.abs(np.subtract(edges[i].box, edges[j].box)).max() < 3 + edges[j].width + 3 * edges[j].spread
        and (not edges[i].heads or math.dist(edges[i].route[-1], edges[j].route[-1]) < 3 + edges[j].width)
        and shapely.distance(routes[j], shapely.points(resampled(edges[i].points, 9))).max() < 1.5 + edges[j].width / 2
    }
    kept = {at: edge for at, edge in enumerate(edges) if at not in hidden}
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


def _other_end(end: End) -> End:
    return end[0], 1 - end[1]


def _heads(strokes: Sequence[Stroke], patches: Sequence[Patch]) -> dict[tuple[Stroke, int], Head]:
    marks: list[Mark] = [*patches, *strokes]
    small = [mark for mark in marks if mark.length < 2 * reach_of(MAX_WIDTH / 2) and not mark.dashed]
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
            head = head_at(line, route, near, askew=is_askew) if near or (line.ink and is_askew) else None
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
    return heads


def _arrow(line: Stroke, first: Head | None, last: Head | None) -> Edge:
    route = _to_tip(_to_tip(line.points[::-1], first)[::-1], last)
    heads = [head for head in (first, last) if head]
    paints = [
        {part.colour} if isinstance(part, Stroke) else {part.fill, part.stroke} for head in heads for part in head.parts
    ]
    is_odd = paints and not line.traced and all(distance(x, line.colour) > SAME_INK for own in paints for x in own if x)
    return Edge(
        as_points(route if last else route[::-1]),
        len(heads),
        line.colour,
        round(line.width, 1),
        line.dashed,
        spread=round(max(head.spread for head in heads), 1),
        head_colour=min(x for x in paints[0] if x) if is_odd else None,
        ids=ids_of([line, *(part for head in heads for part in head.parts)]),
        traced=line.traced,
    )


def _to_tip(route: Points, head: Head | None) -> Points:
    if head is None or math.dist(route[-1], head.tip) < 1:
        return route
    before_head = distances_along(route[::-1])[::-1] > head.length / 2
    before_head[0] = True
    return np.vstack((route[before_head], head.tip)) if len(route) == 2 else np.vstack((route, head.tip))


def with_loose_heads(
    edges: Sequence[Edge], blots: Sequence[shapely.Polygon]
) -> tuple[list[Edge], list[shapely.Polygon]]:
    """Tracing leaves a hollow head, or one after a dash, as a blot at the line's end. The other blots are returned."""
    arrows, used, tree = list(edges), set[int](), shapely.STRtree(blots)
    for number, edge in enumerate(edges):
        ways = (edge.points, edge.points[::-1])[edge.heads :] if edge.traced else ()
        for route in ways:
            course, reach = heading(route, 12 + 2 * edge.width), reach_of(edge.width)
            for at in set(tree.query(shapely.Point(route[-1]), "dwithin", CUT + edge.width).tolist()) - used:
                outline = shapely.get_coordinates(blots[at].convex_hull.exterior.segmentize(1))
                head = head_in(outline, course, edge.width, CUT_NOSE) if np.ptp(outline, axis=0).max() < reach else None
                if head and sits_on(head, course, route[-1], edge.width) and arrows[number] is edge:
                    points = as_points(np.vstack((route, head.tip)))
                    arrows[number] = replace(edge, route=points, heads=edge.heads + 1, spread=head.spread)
                    used.add(at)
    return arrows, [blot for at, blot in enumerate(blots) if at not in used]
