"""The few differences that are too small to notice beside a real one."""

from collections.abc import Collection

from scidiagedit.edits.reference import Fact
from scidiagedit.edits.revision import Revision
from scidiagedit.scene.ink import is_coloured
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene

# Ems across a speck; a line or a plain shape shows at half of that. More of them than this are a change that is seen.
SPECK, MAX_SPECKS = 1.1, 3
# Ems. A coloured one of this size marks something.
MARKER = 0.7


def specks(revision: Revision) -> set[Fact]:
    roles, unmatched = revision.reference.roles, {*revision.found.lost, *revision.found.new}
    differing = {at for at, _ in revision.open}
    small = {
        at
        for at in differing
        if all(
            _is_speck(thing, scene, unmatched)
            for thing, scene in ((roles[at].before, revision.before), (roles[at].after, revision.after))
            if thing
        )
    }
    is_beside_the_point = len(small) <= MAX_SPECKS and small != differing
    return {fact for fact in revision.open if fact[0] in small and is_beside_the_point}


def _is_speck(thing: Thing, scene: Scene, unmatched: Collection[Thing]) -> bool:
    if isinstance(thing, Label) or scene.children(thing) or (isinstance(thing, Edge) and thing.heads):
        return False
    is_plain = isinstance(thing, Edge) or _is_drawn_anew(thing, unmatched)
    is_small = max(thing.box.width, thing.box.height) < SPECK * scene.em / (1 + is_plain)
    is_a_marker = min(thing.box.width, thing.box.height) > MARKER * scene.em and thing in unmatched
    if is_a_marker and is_coloured(scene.picture[thing.box.pixels()]):
        return False
    return is_small and not _has_a_meaning(thing, scene, unmatched)


def _is_drawn_anew(thing: Thing, unmatched: Collection[Thing]) -> bool:
    return isinstance(thing, Node) and not thing.traced and thing in unmatched


def _has_a_meaning(thing: Thing, scene: Scene, unmatched: Collection[Thing]) -> bool:
    """As a prime or a key beside words, a letter on a new arrow, the dot of a junction or a part of a new icon."""
    reach = 0.3 if isinstance(thing, Picture) else 1.5 if isinstance(thing, Node) else 0
    may_be_a_letter = isinstance(thing, Picture) and max(thing.box.width, thing.box.height) > scene.em / 2
    arrows = (x for x in scene.edges if x in unmatched and x.heads and may_be_a_letter)
    shapes = (x for x in scene.nodes if x is not thing and _is_drawn_anew(x, unmatched) and not scene.children(x))
    return (
        any(x.box.gap(thing.box) < reach * x.size for x in scene.labels)
        or any(0.15 * scene.em < x.geometry.distance(thing.geometry) < scene.em for x in arrows)
        or (_is_drawn_anew(thing, unmatched) and any(x.geometry.intersects(thing.geometry) for x in scene.edges))
        or any(x.box.grown(2).overlap(thing.box) for x in shapes)
    )
