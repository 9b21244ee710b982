"""A new frame around things that were there already."""

from collections.abc import Iterator

import numpy as np

from scidiagedit.edits.conditions.placing import Around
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
        names = [revision.landmark(x) for x in held]
        if not held or not all(names) or not (description := described(frame, revision)):
            continue
        (look, conditions), role = description, (revision.role(frame),)
        conditions.append(Around(roles=role, anchors=revision.roles(held)))
        title = text_of(new_words(frame, revision))
        revision.introduce(frame)
        is_partial = len(held) < sum(
            x in revision.found.back and not isinstance(x, Edge) for x in scene.children(frame)
        )
        what = listed([*map(str, names), *["all that lies between them"] * is_partial])
        question = Asked(f"Is there {an(noun(frame, scene))} around {listed([revision.shown(x) for x in held])}?")
        sentence = f"Draw {look.phrase} around {what}{look.clause}."
        yield Edit("regroup", "add_element", sentence, conditions, question, None, title)
