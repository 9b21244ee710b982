"""Another colour, weight or slant for some of a label's words."""

from collections.abc import Iterator

from scidiagedit.edits.conditions.being import Has
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import OF_WORDS, Trait, is_mixed, restyled_words
from scidiagedit.edits.words import listed, phrases, quoted
from scidiagedit.scene.objects import Label

# More phrases than this in one label are the colouring of code, which is not put into words.
MAX_PHRASES = 3


def detect(revision: Revision) -> Iterator[Edit]:
    for old in revision.before.labels:
        new = revision.found.pairs.get(old)
        if not isinstance(new, Label):
            continue
        for trait in OF_WORDS:
            if revision.is_open(old, trait) and is_mixed(new, trait) and (edit := _emphasis(old, new, trait, revision)):
                yield edit


def _emphasis(old: Label, new: Label, trait: Trait, revision: Revision) -> Edit | None:
    changes = phrases(new, restyled_words(old, new, trait), trait)
    name = revision.names.all([old])
    if not (name and 0 < len(changes) <= MAX_PHRASES) or any(new.text.count(text) != 1 for text, _ in changes):
        return None
    where = f"the new wording of {name}" if "text" in revision.found.changed[old] else name
    text, style = changes[0]
    return Edit(
        "restyle",
        "restyle",
        f"In {where}, make {listed([f'{quoted(text)} {style}' for text, style in changes])}.",
        [Has(roles=revision.roles([old]), trait=trait)],
        Asked(
            f"In {revision.shown(new)}, is {quoted(text)} {style.partition(' (')[0]}, unlike some of the other words?"
        ),
        old.text,
    )
