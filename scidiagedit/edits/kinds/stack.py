"""A shape that becomes a stack of its like, or a stack that gains or loses cards."""

from collections import defaultdict
from collections.abc import Iterator

from scidiagedit.edits.conditions.being import Has
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import as_drawn
from scidiagedit.scene.objects import Node, Thing


def detect(revision: Revision) -> Iterator[Edit]:
    groups: dict[str, list[Thing]] = defaultdict(list)
    for old in revision.found.changed:
        if revision.is_open(old, "layers") and isinstance(new := revision.found.pairs[old], Node):
            groups[as_drawn(new)].append(old)
    for words, olds in groups.items():
        if name := revision.names.all(olds):
            question = Asked(f"Is {revision.shown(revision.found.pairs[olds[0]])} drawn as {words}?")
            sentence = f"Draw {name}{' each' * bool(olds[1:])} as {words}."
            yield Edit("restyle", "restyle", sentence, [Has(roles=revision.roles(olds), trait="layers")], question)
