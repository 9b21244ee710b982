"""An arrow that points the other way, or gains or loses a head."""

from collections.abc import Iterator

from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.connect import joins
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import WAYS, sign_of, state
from scidiagedit.scene.objects import Edge


def detect(revision: Revision) -> Iterator[Edit]:
    for old in revision.before.edges if not revision.shows_data else ():
        new = revision.found.pairs.get(old)
        is_reversed = revision.is_open(old, "direction")
        if (
            not (is_reversed or revision.is_open(old, "heads"))
            or not isinstance(new, Edge)
            or not (name := revision.names.of(old))
        ):
            continue
        target = revision.after.ends[new][1].target
        at = revision.landmark(target)
        towards = f"at {at}" if at else WAYS[sign_of(new.route[0], new.route[-1])]
        if is_reversed:
            sentence = f"Reverse {name}."
        else:
            sentence = (
                f"Take the heads off {name}." if old.heads == 2 else f"Take the head off {name}.",
                f"Make {name} an arrow that points only {towards}.",
                f"Give {name} a head at each end.",
            )[new.heads]
        fact = state(new, "direction" if new.heads == 1 else "heads", revision.after)
        question = Asked(f"Is it true that {revision.shown(new)} is there, and {fact}?")
        yield Edit("reverse", "connection", sentence, [joins(new, revision)], question)
