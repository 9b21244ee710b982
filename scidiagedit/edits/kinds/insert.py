"""A new step on the arrow between two others."""

from collections.abc import Iterator

from scidiagedit.edits.conditions.being import Gone, Has
from scidiagedit.edits.conditions.placing import Between
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.add import described, text_of
from scidiagedit.edits.kinds.connect import joins
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import Trait, differing
from scidiagedit.scene.objects import Edge, Node

# An arrow that is cut in two, or led elsewhere, looks as it did.
INHERITED: tuple[Trait, ...] = ("dashed", "stroke")


def detect(revision: Revision) -> Iterator[Edit]:
    before, after, pairs = revision.before, revision.after, revision.found.pairs
    for old in revision.lost(Edge):
        source, target = (pairs.get(end.target) if end.target else None for end in before.ends[old])
        names = revision.landmark(source), revision.landmark(target)
        for node in revision.new(Node) if all(names) else ():
            fresh = [edge for edge in revision.new(Edge) if differing(old, edge, 1) <= {"width"}]
            halves = [
                next(
                    (
                        edge
                        for edge in fresh
                        if [end.target for end in after.ends[edge]] in ([a, b], [b, a])[: 1 + (old.heads != 1)]
                    ),
                    None,
                )
                for a, b in ((source, node), (node, target))
            ]
            if halves[0] and halves[1] and revision.is_open(old, "gone") and (description := described(node, revision)):
                look, conditions = description
                conditions += [
                    Gone(roles=(revision.role(old),)),
                    Between(roles=(revision.role(node),), anchors=revision.roles(filter(None, (source, target)))),
                ]
                conditions += [joins(edge, revision) for edge in halves if edge]
                conditions += [Has(roles=revision.roles(filter(None, halves)), trait=trait) for trait in INHERITED]
                revision.introduce(node)
                word = "arrow" if old.heads else "line"
                sentence = f"Insert {look.phrase} into the {word} between {names[0]} and {names[1]}{look.clause}."
                shown = [revision.shown(thing) for thing in (source, node, target) if thing]
                question = Asked(f"Does {shown[0]} lead to {shown[1]}, and that to {shown[2]}?")
                yield Edit("insert", "add_element", sentence, conditions, question, None, text_of(after.captions(node)))
