"""Differences that are real, but were not read well enough for an instruction to state."""

from collections.abc import Iterator
from statistics import median

import shapely

from scidiagedit.edits.comparison import Comparison
from scidiagedit.edits.reliability import is_traced, joins_boxes
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.alignment import onto
from scidiagedit.scene.labels import is_attached
from scidiagedit.scene.letters import is_borne_out
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.sampling import has_ink_between_words
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import differ_in_scripts, scripted_words, typed_words
from scidiagedit.scene.witness import look_alike, shows

# OCR reads an arrow that is drawn beside a label as a part of it.
ARROWS = "←→↑↓⇐⇒"
# A picture is compared by its look with this many shapes.
MOST_COMPARED = 12
# Pixels. A head that reaches less far from its line is lost among dashes.
SMALL_HEAD = 5.5


def doubts(found: Comparison) -> set[Thing]:
    return (
        found.doubtful
        | (set(_rerouted(found)) - found.bridged)
        | {*_regrouped(found), *_gapped(found), *_copied(found), *_mistraced(found), *_unquotable(found)}
    )


def _rerouted(found: Comparison) -> Iterator[Thing]:
    """Where a box has moved, the pixels cannot vouch for a traced line at it. It may have been there, misread."""
    moved = {x for shift in found.shifts for old in shift.things for x in (old, found.pairs[old])}
    unsure = found.misread | found.doubtful
    for scene, other, twins, things, _ in found.sides:
        for edge in (x for x in things if isinstance(x, Edge) and x.traced):
            targets = [end.target for end in scene.ends[edge] if end.target]
            stubs = (x for target in targets if target in twins for x in other.edges_at(twins[target]))
            is_plain = joins_boxes(edge, scene) and unsure.isdisjoint(stubs)
            has_followed = all(target in twins for target in targets) and not moved.isdisjoint(targets)
            if (has_followed and not is_plain) or any(scene.is_frame(x) and x in unsure for x in targets):
                yield edge


def _mistraced(found: Comparison) -> Iterator[Thing]:
    """What tracing is known to get wrong, among the things that came, went or have other heads."""
    for scene, _, _, things, _ in found.sides:
        yield from (x for x in things if _is_suspect(x, scene))
        # OCR reads a flask as an A.
        signs = (x for x in things if isinstance(x, Label) and not x.live and len(x.glyphs) == 1)
        yield from (each for x in signs if _is_odd(icon := scene.whole(x)) for each in (x, icon))
    for old in (x for x, traits in found.changed.items() if "heads" in traits):
        if _is_suspect(old, found.a) or _is_suspect(found.pairs[old], found.b):
            yield from (old, found.pairs[old])


def _is_odd(thing: Thing) -> bool:
    return isinstance(thing, Node) and thing.traced and thing.form in ("irregular", "polygon")


def _is_suspect(thing: Thing, scene: Scene) -> bool:
    if not (isinstance(thing, Edge) and thing.traced):
        return False
    # Lines that cross a frame tear it, and one of them may be read on along its rest.
    is_astray = any(x.target and _is_odd(x.target) and scene.is_frame(x.target) for x in scene.ends[thing])
    return is_astray or _may_be_a_fork(thing, scene) or _may_hide_a_head(thing, scene)


def _may_be_a_fork(edge: Edge, scene: Scene) -> bool:
    """Two lines that leave one point look like a head, and two branches like one arrow with a head at each end."""
    others = [x.geometry for x in scene.edges if x is not edge and x.geometry.length > scene.em]
    return edge.heads == 2 and bool(shapely.dwithin(others, edge.geometry.boundary, scene.em / 2).any())


def _may_hide_a_head(edge: Edge, scene: Scene) -> bool:
    """Where most connections have a head, and a small one."""
    links = [x for x in scene.edges if not x.dashed and joins_boxes(x, scene)] if edge.dashed and not edge.heads else []
    spreads = [x.spread for x in links if x.heads]
    return 2 * len(spreads) > len(links) and median(spreads) < SMALL_HEAD


def _copied(found: Comparison) -> Iterator[Thing]:
    """Like icons are traced in unlike pieces, so one that stayed in its box may be matched with its copy in another."""
    for old in (x for shift in found.shifts if shift.flips for x in shift.things if is_traced(x, found.a)):
        box = found.a.parents.get(old)
        if box in found.pairs and box and shows(old, found.a, found.b, [onto(box.box, found.pairs[box].box)]):
            yield from (old, found.pairs[old])


def _regrouped(found: Comparison) -> Iterator[Thing]:
    """A few shapes may be read one by one in the one figure, and as a picture in the other."""
    for scene, other, _, things, theirs in found.sides:
        shapes = [x for x in theirs if isinstance(x, Node)]
        for picture in (x for x in things if isinstance(x, Picture) and x.pictorial and not x.ids and shapes):
            frames = found.matching.frames_at(picture, backwards=scene is found.b)
            places = (transformed_box(picture.box, frame).grown(3) for frame in frames)
            covered = max(sum(x.box.area for x in shapes if place.contains(x.box)) / place.area for place in places)
            if covered > 1 / 3 or any(look_alike(picture, scene, x, other) for x in shapes[:MOST_COMPARED]):
                yield picture


def _is_on_a_dashed_line(sign: Label, scene: Scene) -> bool:
    """OCR reads two dashes at a corner as a 7 or an L."""
    return scene.whole(sign) is sign and any(x.dashed and x.geometry.intersects(sign.geometry) for x in scene.edges)


def new_wordings(found: Comparison) -> list[Label]:
    reworded = (found.pairs[x] for x, traits in found.changed.items() if "text" in traits)
    return [y for y in (*found.new, *reworded) if isinstance(y, Label)]


def _unquotable(found: Comparison) -> Iterator[Thing]:
    """A typed `z_t` and one with a real subscript are quoted alike, and OCR could not check which was drawn."""
    labels = new_wordings(found)
    scripted = set().union(*map(scripted_words, labels))
    for label in labels:
        old = found.back.get(label)
        if typed_words(label) & scripted or (isinstance(old, Label) and differ_in_scripts(old, label)):
            yield label


def _gapped(found: Comparison) -> Iterator[Thing]:
    """New words are not known if their ink does not bear them out, or has more in it or attached to it."""
    pieces = [*(y for y in found.new if isinstance(y, Picture | Edge)), *(y for y in found.b.labels if not y.sure)]
    # The other figure has these too, and may have them as a part of the label.
    apart = [y for y in (*found.b.labels, *found.b.pictures) if y in found.misread and y not in found.back]
    for label in new_wordings(found):
        old = found.back.get(label)
        kept = [line.text for line in old.lines] if isinstance(old, Label) else []
        lines, picture = (line for line in label.lines if line.text not in kept), found.b.picture
        if (
            any(is_attached(x, label) for x in pieces if x is not label)
            or (old and not label.live and any(x.box.overlap(label.box) for x in apart))
            or (not label.live and len(label.glyphs) == 1 and _is_on_a_dashed_line(label, found.b))
            or (not label.live and label.glyphs != label.glyphs.strip(ARROWS))
            or any(has_ink_between_words(x, picture) or not is_borne_out(x, picture) for x in lines)
        ):
            yield label
