"""How far an object, and the ink that seems to vouch for it, can be relied on. Tracing finds things by chance."""

import numpy as np
import shapely
from fontTools.misc.transform import Transform
from numpy.typing import NDArray

from scidiagedit.geometry.paths import resampled, transformed, transformed_box
from scidiagedit.scene.ends import End
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene

# Ems by which an end may draw away from its target and still be joined to it.
LOOSER, LOOSER_AT_WORDS = 0.8, 2.0
# Ems from a box at which a line ends on it.
TOUCHING = 0.4
# Ems. A shorter traced arrow may be a piece, and be matched with another by chance.
PLAIN_ARROW = 5.0


def joins_boxes(thing: Thing, scene: Scene) -> bool:
    """Such a line was not traced by chance."""
    ends = scene.ends[thing] if isinstance(thing, Edge) else ()
    targets = {end.target for end in ends if end.target and gap_at(end.target, end) < TOUCHING * scene.em}
    return len(targets) == 2 and all(x and scene.captions(x) and not scene.is_frame(x) for x in targets)


def is_anothers(thing: Thing, frame: Transform, other: Scene, twins: dict[Thing, Thing]) -> bool:
    """Whether the ink that `other` has in its place is that of objects whose twins lie elsewhere."""
    if isinstance(thing, Edge) and not is_known(thing, other):
        return False
    reach = LOOSER * other.em / 2

    def lies_on(ours: Thing, host: Thing) -> NDArray[np.bool_]:
        course = (
            shapely.get_coordinates(ours.geometry) if isinstance(ours, Node | Edge) else np.reshape(ours.box, (2, 2))
        )
        places = shapely.points(transformed(resampled(course, 12)[1:-1], frame))
        is_area = isinstance(host, Node) and host.form != "brace"
        return np.asarray(shapely.dwithin(host.geometry.boundary if is_area else host.geometry, places, reach))

    place = transformed_box(thing.box, frame).grown(reach)
    hosts = {x: on for x in other.things if x.box.grown(1).overlap(place) and (on := lies_on(thing, x)).any()}
    others = [x for x in hosts if x in twins and is_known(x, other) and lies_on(twins[x], x).mean() < 0.3]
    taken, shared = ([on for x, on in hosts.items() if (x in others) == is_other] for is_other in (True, False))
    return bool((np.any(taken, axis=0) & ~np.any(shared, axis=0)).mean() > 0.6)


def is_known(thing: Thing, scene: Scene) -> bool:
    """A small piece of what was traced may be matched with another by chance."""
    if isinstance(thing, Edge):
        return not thing.traced or (bool(thing.heads) and thing.geometry.length > PLAIN_ARROW * scene.em)
    is_plain = isinstance(thing, Node) and thing.form in ("rectangle", "rounded") and thing.filled
    return not is_traced(thing, scene) or has_words(thing, scene) or (is_plain and thing.box.area > 4 * scene.em**2)


def is_a_piece(thing: Thing, scene: Scene) -> bool:
    """Tracing may cut a line just before its head, or where it crosses a frame."""
    if not isinstance(thing, Edge):
        return False
    ends, tips = scene.ends[thing], (thing.route[0], thing.route[-1])
    is_adrift = any(end.point not in tips for end in ends) or ends[0].target is ends[1].target
    if thing.geometry.length < scene.em and is_adrift:
        return True
    others = [x.geometry for x in scene.things if isinstance(x, Edge | Picture) and x is not thing]
    at_frames = (shapely.Point(end.point) for end in ends if end.target and scene.is_frame(end.target))
    return any(shapely.dwithin(others, point, scene.em / 2).any() for point in at_frames)


def has_words(thing: Thing, scene: Scene) -> bool:
    """Or leads to things, which may have them."""
    return isinstance(thing, Label | Edge) or bool(scene.captions(thing))


def is_bent(thing: Thing) -> bool:
    return isinstance(thing, Edge) and thing.detour > 5


def is_traced(thing: Thing, scene: Scene) -> bool:
    if isinstance(thing, Picture):
        return not thing.ids and any(raster.contains(thing.box.grown(-4)) for raster in scene.rasters)
    return not isinstance(thing, Label) and thing.traced


def gap_at(thing: Thing, end: End) -> float:
    point = shapely.Point(end.point)
    is_deep_inside = isinstance(thing, Node) and thing.form != "brace" and shapely.contains(thing.geometry, point)
    return float(shapely.distance(shapely.boundary(thing.geometry) if is_deep_inside else thing.geometry, point))
