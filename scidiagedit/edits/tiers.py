"""How much a task asks of an editor."""

from collections.abc import Iterable
from typing import Literal, get_args

Tier = Literal["labels", "local", "structural"]
TIERS: tuple[Tier, ...] = get_args(Tier)

# The kinds of edit that change only words, and those that change one object where it stands. The rest are structural.
OF_LABELS = {"relabel", "renumber", "swap_labels"}
LOCAL = {
    "add_label",
    "add_line",
    "legend",
    "remove_label",
    "remove_picture",
    "move_label",
    "align",
    "restyle",
    "resize",
    "place_picture",
    "replace_picture",
}


def tier_of(kinds: Iterable[str | None]) -> Tier | None:
    """That of the hardest of a task's edits. None if it has none, or one of no known kind."""
    present = set(kinds)
    if not present or None in present:
        return None
    return "labels" if present <= OF_LABELS else "local" if present <= OF_LABELS | LOCAL else "structural"
