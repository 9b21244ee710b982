"""A new step on the arrow between two others, or on each of several."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from scidiagedit.edits.conditions.being import Gone, Has
from scidiagedit.edits.conditions.placing import Along, Between
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.add import described, text_of
from scidiagedit.edits.kinds.connect import joins
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import Trait, differing
from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Node, Thing
from scidiagedit.scene.scene import Scene

# An arrow that is cut in two, or led elsewhere, looks as it did.
INHERITED: tuple[Trait, ...] = ("dashed", "stroke")


def detect(revision: Revision) -> Iterator[Edit]:
    pairs = revision.found.pairs
    for old in revision.lost(Edge):
        first, last = (end.target for end in revision.before.ends[old])
        if first not in pairs or last not in pairs or first is last:
            continue
        olds = _joining(first, last, old, revision.before, revision.lost(Edge))
        for node in revision.new(Node) if revision.is_open(old, "gone") else ():
            steps = pairs[first], node, pairs[last]
            into, out = (_joining(a, b, old, revision.after, revision.new(Edge)) for a, b in pairwise(steps))
            if revision.is_open(old, "gone") and len(olds) == len(into) == len(out):
                yield from _inserting(olds, [*into, *out], steps, revision)


def _joining(source: Thing, target: Thing, like: Edge, scene: Scene, among: Sequence[Edge]) -> list[Edge]:
    ways = ([source, target], [target, source])[: 1 + (like.heads != 1)]
    joining = (x for x in among if [end.target for end in scene.ends[x]] in ways)
    return [x for x in joining if differing(like, x, 1) <= {"width"}]


def _inserting(
    olds: Sequence[Edge], halves: Sequence[Edge], steps: tuple[Thing, Node, Thing], revision: Revision
) -> Iterator[Edit]:
    source, node, target = steps
    names = revision.landmark(source), revision.landmark(target)
    if all(names) and (description := described(node, revision)):
        look, conditions = description
        conditions.append(Gone(roles=revision.roles(olds)))
        # A step on a skip or a loop stands aside from its neighbours.
        is_aside, role = node.box.gap(Box.union((source.box, target.box))), (revision.role(node),)
        between = Between(roles=role, anchors=revision.roles((source, target)))
        conditions.append(Along(roles=role, anchors=revision.roles(halves[:1])) if is_aside else between)
        conditions += [joins(edge, revision) for edge in halves]
        conditions += [Has(roles=revision.roles(halves), trait=trait) for trait in INHERITED]
        revision.introduce(node)
        word = ("arrow" if olds[0].heads else "line") + "s" * bool(olds[1:])
        sentence = f"Insert {look.phrase} into the {word} between {names[0]} and {names[1]}{look.clause}."
        question = Asked("Does {} lead to {}, and that to {}?".format(*map(revision.shown, steps)))
        text = text_of(revision.after.captions(node))
        yield Edit("insert", "add_element", sentence, conditions, question, None, text)
