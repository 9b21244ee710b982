"""How far two raters agree, and reading a person's yes or no."""

from collections import Counter
from collections.abc import Iterable

from scidiagedit.core.files import Record
from scidiagedit.judge.choices import Choices

HUMAN_YES_NO = Choices(
    {"yes": True, "no": False}, {"y": True, "true": True, "1": True, "n": False, "false": False, "0": False}
)


class Agreement(Record):
    items: int
    agreed: int
    kappa: float | None
    """None if there are no items, or both sides always said the same one thing."""

    def __str__(self) -> str:
        if not self.items:
            return "nothing to compare"
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        return f"kappa {kappa} ({self.agreed} of {self.items} agree)"


def agreement(pairs: Iterable[tuple[bool, bool]]) -> Agreement:
    """Cohen's kappa of two raters' yes-or-no verdicts."""
    counts = Counter(pairs)
    items, agreed = counts.total(), counts[True, True] + counts[False, False]
    first, second = (sum(count for pair, count in counts.items() if pair[side]) for side in (0, 1))
    by_chance = first * second + (items - first) * (items - second)
    kappa = (agreed * items - by_chance) / (items**2 - by_chance) if by_chance != items**2 else None
    return Agreement(items=items, agreed=agreed, kappa=kappa)
