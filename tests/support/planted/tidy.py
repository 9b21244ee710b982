"""What a careful author would not leave in a figure."""

from itertools import combinations
from math import dist

import shapely

CLEAR = 4  # between things that have nothing to do with each other
APART = 10  # between a label and a line that it must not seem to belong to
SHORTEST = 22  # an edge with room for two heads
CROSSING = 12  # two lines that cross are close for less than this; longer, and they run together


def faults(diagram):
    """A sentence for each piece of untidiness."""
    items = [part for part in diagram.parts if part.kind != "edge"]
    found = [f"{n.id} overflows" for n in diagram.all("node") if not n.shape.contains(n.text_area)]
    found += [f"{a.id} collides with {b.id}" for a, b in combinations(items, 2) if _collide(a, b)]
    edges = diagram.all("edge")
    return found + [fault for i, edge in enumerate(edges) for fault in edge_faults(edge, items, edges[:i])]


def edge_faults(edge, items, edges):
    line, label = edge.shape, edge.text_area
    if line.length < SHORTEST:
        yield f"{edge.id} is too short"
    if edge.text and line.intersects(label):
        yield f"{edge.id} crosses its label"
    for item in items:
        if item.kind == "frame":
            passes = sum(end in item.of for end in edge.of) % 2
            rim = item.shape.exterior
            bad = line.intersection(rim.buffer(CLEAR)).length > passes * CROSSING
            bad = bad or _near(line, item.text_area) or _near(label, rim) or _near(label, item.text_area)
        elif item.id in edge.of:
            loose = not shapely.dwithin(line.boundary, item.shape, 1)
            bad = loose or line.intersection(item.shape).length > 1 or _near(label, item.shape)
        else:
            bad = any(_near(a, item.shape, 2 * CLEAR) or _near(a, item.text_area, APART) for a in (line, label))
        if bad:
            yield f"{edge.id} clashes with {item.id}"
    for other in edges:
        pairs = (label, other.shape), (label, other.text_area), (line, other.text_area)
        met = _near(line, other.shape) and not _fork(edge, other) and not _cross(line, other.shape)
        if met or any(_near(a, b, APART) for a, b in pairs):
            yield f"{edge.id} clashes with {other.id}"
    every = [edge, *edges]
    for one in [edge, *(other for other in edges if _fork(edge, other))]:
        if all(any(_shares(one, other, end) for other in every if other is not one) for end in (0, -1)):
            yield f"{one.id} runs from one fork into another, so nobody can tell what it joins"


def rerouted(before, after):
    """Whether an edge takes another way though its ends kept their cells, which would be an edit of its own."""
    old, new = ({frozenset((id, d[id].cell) for id in e.of): e.course for e in d.all("edge")} for d in (before, after))
    return any(new.get(ends, course) != course for ends, course in old.items())


def crossings(edge, edges):
    return sum(other is not edge and _cross(edge.shape, other.shape) for other in edges)


def _shares(a, b, end):
    return a.of[end] == b.of[end] and dist(a.points[end], b.points[end]) < 1


def _fork(a, b):
    """Whether two like arrows share a trunk, and part for good."""
    alike = all((edge.heads, edge.dashed, edge.outline, edge.text) == (1, False, a.outline, "") for edge in (a, b))
    if not alike or not (_shares(a, b, 0) or _shares(a, b, -1)):
        return False
    trunk = shapely.line_merge(a.shape.intersection(b.shape.buffer(CLEAR)))
    return trunk.geom_type == "LineString" and min(a.shape.length, b.shape.length) - trunk.length > CROSSING


def _cross(a, b):
    apart = min(a.boundary.distance(b), b.boundary.distance(a)) > CROSSING
    return apart and a.crosses(b) and a.intersection(b.buffer(CLEAR)).length < CROSSING


def _collide(a, b):
    for frame, inner in ((a, b), (b, a)):
        if frame.kind == "frame" and inner.kind != "frame" and set(inner.of or [inner.id]) <= set(frame.of):
            whole = inner.shape.union(inner.text_area)
            return not frame.shape.contains(whole) or _near(frame.text_area, whole)
    return any(_near(p, q) for p in (a.shape, a.text_area) for q in (b.shape, b.text_area))


def _near(a, b, distance=CLEAR):
    return shapely.dwithin(a, b, distance)
