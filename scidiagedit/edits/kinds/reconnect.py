"""An arrow that keeps one of its ends, and takes the other elsewhere."""

from collections.abc import Iterator

from scidiagedit.edits.conditions.being import Gone, Has
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.connect import joins
from scidiagedit.edits.kinds.insert import INHERITED
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import differing
from scidiagedit.scene.objects import Edge


def detect(revision: Revision) -> Iterator[Edit]:
    pairs = revision.found.pairs
    for old in revision.lost(Edge) if not revision.shows_data else ():
        was = [end.target for end in revision.before.ends[old]]
        name = (
            revision.names.of(old) if all(target in pairs and revision.names.short(target) for target in was) else None
        )
        for new in sorted(revision.new(Edge), key=lambda edge: edge.box.gap(old.box)) if name else ():
            now = [end.target for end in revision.after.ends[new]]
            kept = [pairs[target] for target in was if target]
            now = now[::-1] if old.heads != 1 and (kept[0] is now[1] or kept[1] is now[0]) else now
            changed = [at for at in (0, 1) if kept[at] is not now[at]]
            if (
                all(now)
                and len(changed) == 1
                and not differing(old, new, revision.found.scale)
                and (other := revision.landmark(now[changed[0]]))
            ):
                verb = "end" if changed[0] else "start"
                former = revision.names.short(was[changed[0]])  # type: ignore[arg-type]
                start, end = (revision.shown(target) for target in now if target)
                sentence = f"Make {name} {verb} at {other} instead" + (f" of {former}." if old.heads != 1 else ".")
                question = Asked(f"Is there {'an arrow' if new.heads else 'a line'} from {start} to {end}?")
                looks = [Has(roles=(revision.role(new),), trait=trait) for trait in INHERITED]
                conditions = [joins(new, revision), Gone(roles=(revision.role(old),)), *looks]
                yield Edit("reconnect", "connection", sentence, conditions, question)
                break
