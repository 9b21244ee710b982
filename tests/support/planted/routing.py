"""The way an edge takes between its ends."""

from dataclasses import replace

import numpy as np
import shapely

from tests.support.planted.tidy import crossings, edge_faults

DETOURS = (24, 42, 64)  # how far an edge may swing out to pass its row


def routed(edge, items, edges, flow):
    """The first tidy course, one that crosses no other edge if there is one, or failing both the least untidy."""
    a, b = sorted((item for item in items if item.id in edge.of), key=lambda item: item.cell)
    tried = []
    for course, points in _courses(a, b, edge.route, items, flow):
        points = tuple(map(tuple, np.array(points)[:: 1 if a.id == edge.source else -1].tolist()))
        for way in _labelled(replace(edge, course=course, points=points)):
            cost = 10 * len(list(edge_faults(way, items, edges))) + crossings(way, edges)
            if not cost:
                return way
            tried.append((cost, len(tried), way))
    return min(tried)[-1]


def _courses(a, b, route, items, flow):
    in_line = [axis for axis in (0, 1) if a.cell[axis] == b.cell[axis]]
    if in_line or route == "straight":
        line = shapely.LineString([a.at, b.at])
        between = line.difference(a.shape).difference(b.shape)
        yield "direct", shapely.get_coordinates(between if between.length else line)[[0, -1]]
    for axis in in_line:
        for reach in DETOURS:
            for sign in (1, -1):
                start, end = _port(a, axis, sign), _port(b, axis, sign)
                level = sign * (max(sign * start[axis], sign * end[axis]) + reach * (1.6 if route == "curved" else 1))
                yield f"around {sign * reach}", [start, _with(start, axis, level), _with(end, axis, level), end]
    if in_line:
        return
    signs = np.sign(np.subtract(b.cell, a.cell))
    for axis, bends in ((flow, 2), (flow, 1), (1 - flow, 1), (1 - flow, 2)):
        sign, start = signs[axis], _port(a, axis, signs[axis])
        if bends == 2:
            end = _port(b, axis, -sign)
            near = max(sign * _port(n, axis, sign)[axis] for n in items if n.cell and n.cell[axis] == a.cell[axis])
            far = min(sign * _port(n, axis, -sign)[axis] for n in items if n.cell and n.cell[axis] == b.cell[axis])
            middle = [_with(point, axis, sign * (near + far) / 2) for point in (start, end)]
        else:
            end = _port(b, 1 - axis, -signs[1 - axis])
            corner = _with(start, axis, end[axis])
            middle = [0.3 * point + 0.7 * corner for point in (start, end)] if route == "curved" else [corner]
        yield f"{bends} bends from {axis}", [start, *middle, end]


def _labelled(edge):
    """The edge with its label on either side of its middle."""
    if not edge.text:
        return [edge]
    before, after = (np.array(edge.shape.interpolate(t, normalized=True).coords[0]) for t in (0.49, 0.51))
    normal = (after - before)[::-1] * (1, -1) / (np.hypot(*(after - before)) or 1)
    reach = np.abs(normal) @ edge.text_size / 2 + 5
    places = sorted(((before + after) / 2 + sign * reach * normal for sign in (1, -1)), key=lambda p: p[1] - p[0] / 2)
    return [replace(edge, at=tuple(place.tolist())) for place in places]


def _port(item, axis, sign):
    return _with(item.at, axis, item.box[axis + 2 * (sign > 0)])


def _with(point, axis, value):
    return np.where(np.arange(2) == axis, value, point)
