"""What a set of tasks is made of, beside the same figures for the benchmark of arXiv 2607.15272."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from scidiagedit.benchmark.licences import licence_name, may_publish
from scidiagedit.benchmark.listing import Listing
from scidiagedit.edits.tiers import TIERS

PAPER_EDIT_TYPES = {
    "relabel": 0.228, "add_element": 0.214, "restyle": 0.141, "layout": 0.127, "remove_element": 0.102,
    "move": 0.092, "connection": 0.042, "other": 0.054,
}  # fmt: skip
PAPER_SUBJECTS = {"cs.LG": 0.199, "cs.CL": 0.187, "cs.CV": 0.183, "cs.RO": 0.167}
PAPER_SHARE_2023_2024 = 0.47
# Keeps the chart of subjects to a glance.
SUBJECTS_SHOWN = 10


@dataclass(frozen=True)
class Share:
    label: str
    count: int
    share: float
    paper: float | None = None
    """The paper's share, where it reports one."""


@dataclass
class Profile:
    tasks: int = 0
    publishable: int = 0
    checks: int = 0
    papers: set[str] = field(default_factory=set)
    splits: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    tiers: Counter[str] = field(default_factory=Counter)
    with_supplied: int = 0
    subjects: Counter[str] = field(default_factory=Counter)
    years: Counter[int] = field(default_factory=Counter)
    instructions_by: Counter[str] = field(default_factory=Counter)
    questions_by: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    first_is_right: Counter[str] = field(default_factory=Counter)
    """By kind of question. The first option of a yes/no question is yes."""
    licences: Counter[tuple[str, str, bool]] = field(default_factory=Counter)
    """By the old version's licence, the new one's, and whether they allow publication."""

    def add(self, listing: Listing) -> None:
        annotation, source = listing.annotation, listing.provenance
        self.tasks += 1
        self.publishable += may_publish(source)
        self.checks += len(listing.checks)
        self.papers.add(source.paper)
        self.splits[listing.split] += 1
        self.types.update(claim.type for claim in annotation.claims)
        self.tiers.update([annotation.tier] if annotation.tier else [])
        self.with_supplied += bool(annotation.supplied)
        self.subjects.update([source.subject] if source.subject else [])
        self.years.update([source.year] if source.year else [])
        self.instructions_by[annotation.instruction_by] += 1
        self.questions_by.update(question.made_by for question in annotation.checklist)
        self.kinds.update(question.kind for question in annotation.checklist)
        self.first_is_right.update(q.kind for q in annotation.checklist if q.options[:1] == (q.answer,))
        self.licences[licence_name(source.old_licence), licence_name(source.new_licence), may_publish(source)] += 1

    def edit_type_shares(self) -> list[Share]:
        """Of all claims."""
        rows = ((name.replace("_", " "), self.types[name], paper) for name, paper in PAPER_EDIT_TYPES.items())
        return _shares(rows, self.types.total())

    def tier_shares(self) -> list[Share]:
        """Of the tasks that have a tier."""
        return _shares(((tier, self.tiers[tier], None) for tier in TIERS), self.tiers.total())

    def subject_shares(self) -> list[Share]:
        """Of the tasks whose subject is known."""
        ranked = sorted(self.subjects, key=lambda name: (-self.subjects[name], name))
        shown = list(dict.fromkeys([*PAPER_SUBJECTS, *ranked]))[:SUBJECTS_SHOWN]
        rows = [(name, self.subjects[name], PAPER_SUBJECTS.get(name)) for name in shown]
        if rest := sum(count for name, count in self.subjects.items() if name not in shown):
            rows.append(("others", rest, None))
        return _shares(rows, self.subjects.total())

    def year_shares(self) -> list[Share]:
        """Of the tasks whose year is known."""
        rows: list[tuple[str, int, float | None]] = [(str(year), self.years[year], None) for year in sorted(self.years)]
        rows.append(("2023 + 2024", self.years[2023] + self.years[2024], PAPER_SHARE_2023_2024))
        return _shares(rows, self.years.total())


def _shares(rows: Iterable[tuple[str, int, float | None]], total: int) -> list[Share]:
    return [Share(label, count, count / total, paper) for label, count, paper in rows] if total else []
