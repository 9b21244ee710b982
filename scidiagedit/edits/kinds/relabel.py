"""Other words in the place of a label's."""

from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz.distance import Postfix, Prefix

from scidiagedit.edits.conditions.being import Has
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import quoted
from scidiagedit.scene.objects import Label
from scidiagedit.scene.spelling import key

# A label of more words than this is not quoted whole if one phrase of it changes.
LONG = 9

Rewording = tuple[Label, Label]


def detect(revision: Revision) -> Iterator[Edit]:
    yield from _replacements(revision)
    groups: dict[tuple[str, str], list[Rewording]] = defaultdict(list)
    for old, new in rewordings(revision):
        groups[key(old.text), key(new.text)].append((old, new))
    for group in groups.values():
        old, new = group[0]
        if name := revision.names.all([label for label, _ in group]):
            was, now = _phrases(old.text, new.text)
            is_local = (
                len(old.text.split()) > LONG
                and was
                and now
                and old.text.count(was) == 1
                and len(was) < len(old.text) / 2
            )
            if is_local:
                yield relabelling(f"In {name}, change {quoted(was)} to {quoted(now)}.", group, revision)
            elif "…" not in name or "…" in old.text or len(revision.names.twins(old)) == 1:
                yield relabelling(f"Change {name} to {quoted(new.text)}.", group, revision)


def rewordings(revision: Revision) -> list[Rewording]:
    """Those that are still open, and whose new words are known for sure."""
    pairs = ((old, revision.found.pairs.get(old)) for old in revision.before.labels if revision.is_open(old, "text"))
    return [
        (old, new)
        for old, new in pairs
        if isinstance(new, Label) and (new.sure or (new.glyphs + old.glyphs).isdecimal())
        if old not in revision.ticks and new not in revision.doubtful
    ]


def relabelling(sentence: str, group: list[Rewording], revision: Revision, kind: str = "relabel") -> Edit:
    olds, news = ({label.text for label in side} for side in zip(*group, strict=True))
    old, new = group[0]
    if any(key(label.text) == key(old.text) for label in revision.after.labels) or any(
        key(label.text) == key(new.text) for label in revision.before.labels
    ):
        count, before = (
            sum(key(label.text) == key(new.text) for label in scene.labels)
            for scene in (revision.after, revision.before)
        )
        question = Asked(
            f"How many labels read exactly {quoted(new.text)}?",
            str(count),
            tuple(str(n) for n in {before, count + 1} - {count}),
        )
        question = question if count != before else Asked(f"Is there {revision.shown(new)}?")
    else:
        question = Asked(
            "Which of these is a label in the figure?", quoted(new.text), (quoted(old.text), "Both", "Neither")
        )
    condition = Has(roles=revision.roles(label for label, _ in group), trait="text")
    was, now = (side.pop() if len(side) == 1 else None for side in (olds, news))
    return Edit(kind, "relabel", sentence, [condition], question, was, now)


def _replacements(revision: Revision) -> Iterator[Edit]:
    """One word or phrase that gives way to another wherever it stands."""
    groups: dict[tuple[str, str], list[Rewording]] = defaultdict(list)
    for old, new in rewordings(revision):
        groups[_phrases(old.text, new.text)].append((old, new))
    for (was, now), group in groups.items():
        holders = [
            x for x in revision.before.labels if was and was.lower() in x.text.lower() and x in revision.found.pairs
        ]
        is_rule = len(holders) == len(group) and all(
            key(old.text.replace(was, now)) == key(new.text) for old, new in group
        )
        if now and len(was) > 1 and is_rule and len({key(old.text) for old, _ in group}) > 2:
            yield relabelling(f"Replace {quoted(was)} with {quoted(now)} throughout.", group, revision)


def _phrases(old: str, new: str) -> tuple[str, str]:
    """What is left of each without the words that both start and end with."""
    was, now = old.split(), new.split()
    start = Prefix.similarity(was, now)
    end = Postfix.similarity(was[start:], now[start:])
    return " ".join(was[start : len(was) - end]), " ".join(now[start : len(now) - end])
