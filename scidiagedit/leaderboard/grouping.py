"""Which runs may share a board, and what each is called there."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

from scidiagedit.core.files import digest
from scidiagedit.core.pages import one_line
from scidiagedit.leaderboard.sources import Source


def comparable_groups(sources: Iterable[Source]) -> list[dict[str, Source]]:
    """Each board's runs by name: judged boards first, then the fullest. The order of `sources` does not matter.

    A board is described by its first run, so no unverified one comes before a verified one.
    """
    groups: dict[str, list[Source]] = {}
    # Finished runs found the boards. A partial run is listed under the first that it would join when finished.
    for source in sorted(
        sources, key=lambda each: (each.partial, not each.verified, each.stem, each.outcome, each.row.name)
    ):
        key = digest(source.conditions)
        if source.partial:
            key = next((found for found, group in groups.items() if _would_join(source, group[0])), key)
        groups.setdefault(key, []).append(source)
    return [_named(group) for group in sorted(groups.values(), key=_board_order)]


def differing(first: Source, second: Source) -> tuple[str, ...]:
    return tuple(name for name, value in first.conditions.items() if value != second.conditions[name])


def _board_order(group: Sequence[Source]) -> tuple[bool, bool, int]:
    verified = sum(source.verified for source in group)
    return not verified, group[0].head.judge is None, -verified


def _would_join(partial: Source, member: Source) -> bool:
    same_split = partial.head.dataset.split == member.head.dataset.split
    return same_split and set(differing(partial, member)) <= {"tasks", "ranking score"}


def _named(sources: Sequence[Source]) -> dict[str, Source]:
    """Editors with one name are told apart by the names of their folders or files, and then by a number."""
    names = [one_line(source.row.name) or "unnamed" for source in sources]
    uses = Counter(names)
    # An unverified entry cannot take a name from a verified one.
    verified_uses = Counter(name for name, source in zip(names, sources, strict=True) if source.verified)
    named: dict[str, Source] = {}
    for name, source in zip(names, sources, strict=True):
        label = (
            name
            if (verified_uses if source.verified else uses)[name] == 1 or source.stem == name
            else f"{name} ({source.stem})"
        )
        numbered = (f"{label} {number}" if number > 1 else label for number in count(1))
        named[next(free for free in numbered if free not in named)] = source
    return named
