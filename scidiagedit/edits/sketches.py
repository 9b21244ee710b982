"""A small drawing that was read as many shapes, lines and marks is one picture, if its pieces cannot be told."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import shapely

from scidiagedit.edits.revision import Revision
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import GREY_CHROMA, chroma
from scidiagedit.geometry.groups import clusters
from scidiagedit.geometry.paths import as_points, dilated
from scidiagedit.scene.ink import is_coloured
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene

# Ems: between the pieces of a sketch, and across the smallest and the largest.
TOUCHING, SMALLEST, LARGEST = 0.45, 1.1, 12.0
# This many boxes are a sketch, or half as many other shapes. Fewer are told in words, and never handed over.
MANY = 6


def with_sketches(revision: Revision) -> tuple[Scene, Scene] | None:
    """The two scenes, with a picture for each sketch that has an unexplained piece, or is an icon that came or went."""
    found, roles = revision.found, revision.reference.roles
    unexplained = {x for at, _ in revision.open for x in (roles[at].before, roles[at].after) if x}
    groups = [list(_sketches(scene)) for scene in (revision.before, revision.after)]
    unmatched = {*found.lost, *found.new}
    pieces = {
        x
        for group in (*groups[0], *groups[1])
        if not unexplained.isdisjoint(group) or (unmatched.issuperset(group) and any(map(_is_artwork, group)))
        for x in group
    }
    pieces |= {twins[x] for twins in (found.pairs, found.back) for x in pieces if x in twins}
    old, new = ([group for group in side if not pieces.isdisjoint(group)] for side in groups)
    chosen = {x for group in (*old, *new) for x in group}

    def is_one(group: Sequence[Thing]) -> bool:
        """Pieces that the other figure has too must be in a sketch there too, or they would seem to come or go."""
        twins = [twin for x in group if (twin := found.pairs.get(x) or found.back.get(x)) and isinstance(x, Node)]
        return chosen.issuperset(twins)

    old, new = (list(filter(is_one, side)) for side in (old, new))
    return (_collapsed(revision.before, old), _collapsed(revision.after, new)) if old or new else None


def _sketches(scene: Scene) -> Iterator[list[Thing]]:
    pieces = [x for x in scene.things if _may_be_a_piece(x, scene)]
    shapes = [x.geometry for x in pieces]
    links = shapely.STRtree(shapes).query(shapes, "dwithin", TOUCHING * scene.em).T.tolist() if shapes else []
    for indices in clusters(len(pieces), links):
        group = [pieces[at] for at in indices]
        hull = _hull(group)
        box = Box(*hull.bounds)
        is_icon = _has_a_handle(group, scene) or sum(isinstance(x, Node) and _is_artwork(x) for x in group) > 1
        least = SMALLEST / (1 + is_icon)
        is_compact = least * scene.em < min(box.width, box.height) and _extent(box) < LARGEST * scene.em
        if is_compact and _is_a_drawing(group, box, scene) and not _is_written_on(hull, scene):
            yield [*group, *(x for x in scene.edges if x not in group and hull.buffer(3).contains(x.geometry))]


def _may_be_a_piece(thing: Thing, scene: Scene) -> bool:
    if isinstance(thing, Label) or _extent(thing.box) > LARGEST * scene.em:
        return False
    if isinstance(thing, Edge):
        return not _is_arrow(thing, scene) and not any(
            end.target and _has_words(end.target, scene) for end in scene.ends[thing]
        )
    return not _has_words(thing, scene)


def _is_arrow(edge: Edge, scene: Scene) -> bool:
    """Tracing finds heads in the corners of an icon."""
    source, target = (end.target for end in scene.ends[edge])
    return bool(edge.heads) and not (edge.traced and (source is target or None in (source, target)))


def _has_words(thing: Thing, scene: Scene) -> bool:
    return any(isinstance(x, Label) for x in (thing, *scene.contents(thing)))


def _is_a_drawing(group: Sequence[Thing], box: Box, scene: Scene) -> bool:
    """A little ink of one colour may be a formula or an arrowhead."""
    if len(group) == 1 and getattr(group[0], "pictorial", True):
        return False
    forms = [x.form for x in group if isinstance(x, Node)]
    is_odd = any(map(_is_artwork, group))
    is_heap = len(forms) >= (MANY if set(forms) <= {"rectangle", "rounded"} else MANY / 2)
    has_picture = any(isinstance(x, Picture) and (x.ids or (x.pictorial and not forms)) for x in group)
    has_colour = any(isinstance(x, Node) and x.filled and chroma(x.fill) > 2 * GREY_CHROMA for x in group)
    return (
        is_heap
        or has_picture
        or _has_a_handle(group, scene)
        or (is_odd and (has_colour or is_coloured(scene.picture[box.pixels()])))
    )


def _has_a_handle(group: Sequence[Thing], scene: Scene) -> bool:
    """As a padlock has, or a basket."""
    bows = (x for x in group if isinstance(x, Edge) and not (x.heads or x.traced) and x.box.height > 3 * x.width)
    return any(start.target is end.target in group for start, end in map(scene.ends.__getitem__, bows))


def _is_written_on(hull: shapely.Polygon, scene: Scene) -> bool:
    return any(hull.contains(x.geometry.centroid) for x in scene.labels)


def _is_artwork(thing: Thing) -> bool:
    """Tracing takes any blot for a hexagon."""
    if isinstance(thing, Node):
        return thing.form in ("irregular", "polygon") or (thing.traced and thing.form == "hexagon")
    return isinstance(thing, Picture)


def _extent(box: Box) -> float:
    return max(box.width, box.height)


def _hull(group: Collection[Thing]) -> shapely.Polygon:
    margin = 1 + max(getattr(x, "width", 0) for x in group) / 2
    return dilated(shapely.GeometryCollection([x.geometry for x in group]).convex_hull, margin, quad_segs=1)


def _collapsed(scene: Scene, groups: Sequence[Sequence[Thing]]) -> Scene:
    pieces = {x for group in groups for x in group}
    sketches = (Picture(as_points(shapely.get_coordinates(_hull(group))[:-1]), True) for group in groups)
    return replace(
        scene,
        nodes=tuple(x for x in scene.nodes if x not in pieces),
        edges=tuple(x for x in scene.edges if x not in pieces),
        pictures=(*(x for x in scene.pictures if x not in pieces), *sketches),
    )
