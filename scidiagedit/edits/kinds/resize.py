"""Text, boxes or pictures that become larger or smaller, other than to fit."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from scidiagedit.edits.conditions.being import Has
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import growth
from scidiagedit.scene.objects import Label, Picture, Thing

# A side that changes by less than this ratio goes unsaid. Past the second, the change is "much".
NOTICED, MUCH = 1.1, 1.7
# A class that changes size may take in a thing that changed the same way by this ratio.
SLIGHTLY = 1.03


def detect(revision: Revision) -> Iterator[Edit]:
    found = revision.found
    groups: dict[tuple[type, str], list[Thing]] = defaultdict(list)
    for old in found.changed:
        if revision.is_open(old, "size") and (isinstance(old, Label | Picture) or not revision.shows_data):
            groups[type(old), _change(old, revision)].append(old)
    for (kind, change), things in groups.items():

        def harmless(thing: Thing, change: str = change) -> bool:
            return (
                thing not in found.pairs
                or _change(thing, revision, SLIGHTLY) == change
                or "text" in found.changed.get(thing, ())
            )

        if name := revision.names.all(things, harmless):
            ratio = median(max(max(r, 1 / r) for r in growth(x, found.pairs[x], found.scale)) for x in things)
            words = f"much {change}" if ratio > MUCH else change
            question = Asked(f"Is {revision.shown(found.pairs[things[0]])} {_compared(things[0], change, revision)}?")
            subject = f"the text {name}" if kind is Label and name.startswith("“") else name
            condition = Has(roles=revision.roles(things), trait="size")
            yield Edit("resize", "restyle", f"Make {subject} {words}.", [condition], question)


def _change(old: Thing, revision: Revision, least: float = NOTICED) -> str:
    wide, tall = (
        (ratio > least) - (ratio < 1 / least) for ratio in growth(old, revision.found.pairs[old], revision.found.scale)
    )
    if wide == tall:
        return ("smaller", "the same", "larger")[wide + 1]
    return " and ".join(filter(None, (("narrower", "", "wider")[wide + 1], ("shorter", "", "taller")[tall + 1])))


def _compared(old: Thing, change: str, revision: Revision) -> str:
    """A comparison with a neighbour that the change turns from false to true, if there is one."""
    pairs, sign = revision.found.pairs, 1 if change.startswith(("larger", "wider", "taller")) else -1

    def size(thing: Thing) -> float:
        return (
            thing.size
            if isinstance(thing, Label)
            else thing.box.height
            if change.startswith(("taller", "shorter"))
            else thing.box.width
        )

    peers = (x for x in sorted(pairs, key=lambda x: x.box.gap(old.box)) if type(x) is type(old) and x is not old)
    telling = (
        x
        for x in peers
        if sign * (size(old) / size(x) - 1) < 0.05 < sign * (size(pairs[old]) / size(pairs[x]) - 1) - 0.05
    )
    peer = next(telling, None)
    return (
        f"{change.split()[0]} than {revision.shown(pairs[peer])}"
        if peer
        else f"drawn {'large' if sign > 0 else 'small'} for this figure"
    )
