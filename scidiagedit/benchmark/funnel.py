"""An account of what mining found, kept and dropped."""

from scidiagedit.core.files import Document

FUNNEL_FILE = "funnel.json"


class Funnel(Document):
    papers: int
    """A before/after folder counts as one."""
    papers_compared: int
    figures: int
    """Counted on both sides of each comparison."""
    matches: int
    kept: int
    verdicts: dict[str, int]
    kinds: dict[str, int]
    """Of the kept pairs."""
    dropped: dict[str, int]
    """The matches that were not kept, by reason. With `kept`, they add up to `matches`."""
    problems: dict[str, int]
    """Papers, versions and parts of them that gave nothing to compare, by reason."""

    def lines(self) -> list[str]:
        table = [
            ("papers", self.papers),
            ("  with figures to compare", self.papers_compared),
            *((f"  problem: {reason}", count) for reason, count in self.problems.items()),
            ("figures", self.figures),
            *((f"  {name}", self.verdicts.get(name, 0)) for name in ("added", "removed")),
            ("matches", self.matches),
            *((f"  {name}", self.verdicts.get(name, 0)) for name in ("unchanged", "cosmetic", "edited", "replaced")),
            ("dropped", sum(self.dropped.values())),
            *((f"  {reason}", count) for reason, count in self.dropped.items()),
            ("kept", self.kept),
            *((f"  {kind}", count) for kind, count in self.kinds.items()),
        ]
        width = max(len(name) for name, _ in table)
        return [f"{name:<{width}} {count:>6}" for name, count in table]
