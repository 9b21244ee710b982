"""An output's failed checks as the distinct things that are wrong with it, for the report and the Coach."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from scidiagedit.benchmark.score import CheckResult

_NAMED = {
    "Missing": ("present",),
    "Not removed": ("gone",),
    "Wrong words or style": ("has", "reads"),
    "Not joined as asked": ("joins", "runs"),
    "Not placed as asked": (
        "beside", "between", "inside", "around", "spans", "along", "in_line", "in_order", "shifted",
    ),
    "Something is lost": ("lost",),
    "Changed unasked": ("changed",),
    "Moved unasked": ("moved",),
    "Added unasked": ("stray",),
    "Text runs out of its box": ("overflow",),
    "Text is crossed or covered": ("overlap", "obscured"),
    "Shapes collide": ("collision",),
    "A line runs through a box": ("run_through",),
    "An arrow is loose": ("loose_arrow",),
    "Cut off at the edge": ("cut_off",),
    "Stretched, or lost on its canvas": ("canvas",),
    "Out of line": ("out_of_line",),
    "Text unlike its neighbours": ("odd_type",),
    "A colour that the figure lacks": ("odd_ink",),
}  # fmt: skip
KINDS: dict[str | None, str] = {kind: name for name, kinds in _NAMED.items() for kind in kinds}
"""Each kind of condition and of damage, in a user's words."""
# The checks of release 0.1 have only a role.
ROLES = {"change": "Not done as asked", "preserve": "Not left intact"}
PLACES = (
    ("At the top left", "At the top", "At the top right"),
    ("On the left", "In the middle", "On the right"),
    ("At the bottom left", "At the bottom", "At the bottom right"),
)
# What takes up this share of the canvas has no place on it.
ALL_OVER = 0.7


@dataclass(frozen=True)
class Finding:
    number: int
    checks: tuple[CheckResult, ...]
    """The one that found it, then those that fail with it: a missing box has no style and no place either."""

    @property
    def first(self) -> CheckResult:
        return self.checks[0]

    @property
    def kind(self) -> str:
        return KINDS.get("present" if _misses(self.first) else self.first.kind, ROLES[self.first.role])

    @property
    def expected(self) -> str:
        return self.first.statement

    @property
    def found(self) -> str | None:
        return self.first.found

    @property
    def where(self) -> str | None:
        if (box := self.first.box) is None:
            return None
        column, row = (min(2, int(3 * share)) for share in box.centre)
        return "All over the figure." if box.area > ALL_OVER else f"{PLACES[row][column]}."

    def among(self, checks: Collection[CheckResult]) -> Self | None:
        """As far as it concerns these."""
        own = tuple(check for check in self.checks if check in checks)
        return replace(self, checks=own) if own else None

    def __str__(self) -> str:
        parts = {"Expected": self.expected, "Found": self.found, "Where": self.where}
        return " ".join([f"({self.kind})", *(f"{name}: {text}" for name, text in parts.items() if text)])


def findings(results: Iterable[CheckResult]) -> list[Finding]:
    """Numbered from 1, in the order of `results`."""
    groups: list[list[CheckResult]] = []
    for check in results:
        if check.passed:
            continue
        if group := next((group for group in groups if _follows(check, group[0])), None):
            group.append(check)
        else:
            groups.append([check])
    return [Finding(number, tuple(checks)) for number, checks in enumerate(groups, start=1)]


def _follows(check: CheckResult, first: CheckResult) -> bool:
    if check.role == "preserve" or check.box is None or first.box is None:
        return False
    is_absent = _misses(first) or first.kind == "joins"
    is_part = is_absent and _misses(check) and check.claim == first.claim and not check.box.gap(first.box)
    return is_part or (check.found, check.box) == (first.found, first.box)


def _misses(check: CheckResult) -> bool:
    """A condition of any kind says this of an object that it cannot find."""
    return (check.found or "").endswith((" is not there.", " is far from its place."))
