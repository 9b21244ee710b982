"""A new frame around things that were there already, or an old one around others."""

from collections.abc import Iterator

import numpy as np

from scidiagedit.edits.conditions.being import Has
from scidiagedit.edits.conditions.placing import Around, Inside
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.add import described, new_words, text_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import an, listed, noun
from scidiagedit.scene.objects import Edge, Node, Picture

# A frame is described by at most this many of the things in it.
MAX_NAMED = 5


def detect(revision: Revision) -> Iterator[Edit]:
    scene = revision.after
    for frame in sorted(revision.new(Node), key=lambda node: node.box.area):
        held = [
            x
            for x in scene.children(frame)
            if x in revision.found.back and not isinstance(x, Edge) and not (isinstance(x, Picture) and not x.pictorial)
        ]
        if len(held) > MAX_NAMED:
            outermost = np.array([x.box for x in held]) * (1, 1, -1, -1)
            held = list(dict.fromkeys(held[at] for at in outermost.argmin(axis=0)))
        part = revision.names.whole_part([revision.found.back.get(x, x) for x in scene.contents(frame)])
        names = [part] if part else [revision.landmark(x) for x in held]
        if not held or not all(names) or not (description := described(frame, revision)):
            continue
        (look, conditions), role = description, (revision.role(frame),)
        conditions.append(Around(roles=role, anchors=revision.roles(held)))
        title = text_of(new_words(frame, revision))
        revision.introduce(frame)
        is_partial = not part and len(held) < sum(
            x in revision.found.back and not isinstance(x, Edge) for x in scene.children(frame)
        )
        what = listed([*map(str, names), *["all that lies between them"] * is_partial])
        shown = part or listed([revision.shown(x) for x in held])
        question = Asked(f"Is there {an(noun(frame, scene))} around {shown}?")
        sentence = f"Draw {look.phrase} around {what}{look.clause}."
        yield Edit("regroup", "add_element", sentence, conditions, question, None, title)


def detect_refits(revision: Revision) -> Iterator[Edit]:
    for frame in (x for x in revision.found.changed if revision.before.is_frame(x) and revision.is_open(x, "size")):
        (gained, freed), name, role = revision.found.crossers(frame), revision.names.of(frame), revision.role(frame)
        names = [[revision.names.short(x) for x in side] for side in (gained, freed)]
        if not (name and 0 < len(gained + freed) <= MAX_NAMED and all(map(all, names))):
            continue
        verbs = zip(("takes in", "leaves out"), names, strict=True)
        deeds = [f"{verb} {listed(list(map(str, side)))}" for verb, side in verbs if side]
        places = [Inside(roles=(revision.role(x),), anchors=(role,), outside=x in freed) for x in gained + freed]
        first, twin = (revision.shown(revision.found.pairs[x]) for x in ((gained + freed)[0], frame))
        question = Asked(f"Is {first} {'inside' if gained else 'outside'} {twin}?")
        sentence = (
            f"{'Redraw' if gained and freed else 'Extend' if gained else 'Shrink'} {name} so that it {listed(deeds)}."
        )
        yield Edit("regroup", "layout", sentence, [*places, Has(roles=(role,), trait="size")], question)
