"""Whether two readings of a line differ in their heads, or only seem to. A small head is too little ink to count."""

import math
from collections.abc import Iterator
from dataclasses import replace

import shapely

from scidiagedit.edits.correspondence import Correspondence, run_alike
from scidiagedit.edits.reliability import TOUCHING
from scidiagedit.geometry.paths import as_points, transformed
from scidiagedit.scene.objects import Edge, Thing
from scidiagedit.scene.sampling import LEAST_FLARE, bare_flare, flare
from scidiagedit.scene.scene import Scene

# A bare end flares by less than this share of what a head does. Vectors are doubted only from the second.
BARE, HEADED = 0.35, 0.75


def flare_alike(x: Edge, y: Edge, found: Correspondence) -> bool:
    """Whether each end that was read with a head in one figure alone shows one in the other too."""
    least = BARE if x.traced or y.traced else HEADED
    return all(seen >= least * head if head > 1 else edge.traced for seen, head, edge in _flares(x, y, found))


def have_other_heads(x: Thing, y: Thing, found: Correspondence) -> bool:
    if not (isinstance(x, Edge) and isinstance(y, Edge)):
        return False
    # A line that was read only as far as its head ends elsewhere.
    placed = (shapely.MultiPoint(transformed(x.points[[0, -1]], frame)) for frame in found.matching.frames_at(x))
    miss = min(shapely.hausdorff_distance(ends, shapely.MultiPoint(y.points[[0, -1]])) for ends in placed)
    flares = list(_flares(x, y, found)) if miss < (1 if x.heads == y.heads else TOUCHING) * found.b.em else []
    least = LEAST_FLARE if x.traced or y.traced else LEAST_FLARE / 4  # the barbs of a hairline have little ink
    return bool(flares) and all(head > least and seen < BARE / 2 * head for seen, head, _ in flares)


def is_plain_arrow(thing: Thing, scene: Scene) -> bool:
    """It hides no head that was not read, and is not the notch of a shape, which leads from that shape to itself."""
    if not isinstance(thing, Edge):
        return False
    source, target = (end.target for end in scene.ends[thing])
    return source is not target and bare_flare(thing, scene.picture) < LEAST_FLARE / 2


def _flares(x: Edge, y: Edge, found: Correspondence) -> Iterator[tuple[float, float, Edge]]:
    """For each end that was read with a head in one figure alone: how it flares in the other, and in that one."""
    is_onward = run_alike(x, y)
    for at in (0, 1):
        both = (x, found.a, at), (y, found.b, at if is_onward else 1 - at)
        (bare, other, end), (edge, scene, side) = sorted(both, key=lambda each: each[0].heads > 1 - each[2])
        if (bare.heads > 1 - end) != (edge.heads > 1 - side):
            frames = found.matching.frames_at(edge, backwards=scene is found.b)
            placed = (replace(edge, route=as_points(transformed(edge.points, frame))) for frame in frames)
            beyond = [
                flare(z, side, other.picture) for z in placed if math.dist(z.route[-side], bare.route[-end]) < other.em
            ]
            yield max([flare(bare, end, other.picture), *beyond]), flare(edge, side, scene.picture), edge
