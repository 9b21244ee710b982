"""A copy of a box, or of a frame with all that is in it."""

from collections import Counter
from collections.abc import Iterator

from scidiagedit.edits.conditions.being import Has, Present
from scidiagedit.edits.conditions.placing import Inside
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.add import text_of
from scidiagedit.edits.looks import STYLE
from scidiagedit.edits.places import place_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import differing
from scidiagedit.edits.words import noun
from scidiagedit.scene.objects import Label, Node, Thing
from scidiagedit.scene.spelling import key


def detect(revision: Revision) -> Iterator[Edit]:
    scene, found = revision.after, revision.found
    for copy in sorted(revision.new(Node), key=lambda node: -node.box.area):
        contents = scene.contents(copy)
        if not contents or not all(revision.is_open(thing, "new") for thing in (copy, *contents)):
            continue
        twins = (
            y
            for y in scene.nodes
            if y in found.back and not differing(y, copy, 1) and _inventory(scene.contents(y)) == _inventory(contents)
        )
        untouched = (
            found.back[y]
            for y in twins
            if all(each in found.back and found.back[each] not in found.changed for each in (y, *scene.contents(y)))
        )
        name = min(filter(None, map(revision.names.of, untouched)), key=len, default=None)
        if name and (place := place_of([copy], revision)):
            role, inner, labels = (
                (revision.role(copy),),
                revision.roles(contents),
                [x for x in contents if isinstance(x, Label)],
            )
            conditions = [Present(roles=role + inner), Inside(roles=inner, anchors=role), *place.conditions]
            conditions += [Has(roles=role, trait=trait) for trait in sorted(STYLE)] + [
                Has(roles=revision.roles(labels), trait="text")
            ] * bool(labels)
            revision.introduce(copy)
            question = Asked(f"Is there a second {noun(copy, scene)} like {name}, {place.shown}?")
            sentence = f"Add a copy of {name}{' with everything in it' * scene.is_frame(copy)} {place.words}."
            yield Edit(
                "duplicate",
                "add_element",
                sentence,
                conditions,
                question,
                None,
                None if scene.is_frame(copy) else text_of(labels),
            )


def _inventory(things: list[Thing]) -> Counter[object]:
    return Counter(key(thing.text) if isinstance(thing, Label) else type(thing) for thing in things)
