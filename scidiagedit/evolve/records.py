"""What an evolved skill's folder holds, and how it is read.

A step leaves a proposal and then a verdict. The frontier is never stored: it follows from the verdicts.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import count, takewhile
from pathlib import Path
from typing import Literal

from scidiagedit.core.files import Document
from scidiagedit.editors.agent.skill import WORK, Origin, Skill
from scidiagedit.eval.records import DatasetUsed
from scidiagedit.evolve.frontier import Frontier, Member
from scidiagedit.evolve.patch import Patch
from scidiagedit.evolve.search import Search

Reward = Literal["composite", "structural"]
Outcome = Literal["start", "admitted", "rejected", "no_patch"]


class Setup(Document):
    """`evolution/setup.json`."""

    dataset: DatasetUsed
    """Of the validation split."""
    editor: str
    coach: str
    judge: str | None
    reward: Reward
    search: Search
    steps: int
    origin: Origin
    conditions: dict[str, str]
    """All that must stay the same for the search to go on, by a name fit for a message."""


class Proposal(Document):
    """`evolution/candidates/<number>/proposal.json`. That of the starting skill has only its files."""

    files: dict[str, str] | None
    """The patched skill. None if the Coach gave no patch."""
    parent: int | None = None
    batch: tuple[str, ...] = ()
    batch_score: float | None = None
    """The parent's mean reward on the batch."""
    patch: Patch | None = None
    refusals: tuple[str, ...] = ()
    """Why each of the Coach's other replies could not be used."""
    cost: float | None = 0.0


class Verdict(Document):
    """`evolution/candidates/<number>/verdict.json`."""

    outcome: Outcome
    score: float | None = None
    """The mean reward on the validation tasks."""
    rewards: dict[str, float] = {}  # noqa: RUF012 (pydantic copies defaults)
    unscored: tuple[str, ...] = ()
    """Tasks that a server's fault left with no reward. Each counts as it did for the parent."""
    evicted: int | None = None
    cost: float | None = 0.0


@dataclass(frozen=True)
class Candidate:
    number: int
    proposal: Proposal
    verdict: Verdict

    @property
    def skill(self) -> Skill:
        assert self.proposal.files
        return Skill(self.proposal.files)


@dataclass(frozen=True)
class Folder:
    out: Path

    @property
    def work(self) -> Path:
        return self.out / WORK

    @property
    def setup(self) -> Path:
        return self.work / "setup.json"

    @property
    def page(self) -> Path:
        return self.work / "index.html"

    def candidate(self, number: int) -> Path:
        return self.work / "candidates" / f"{number:03}"

    def proposal(self, number: int) -> Path:
        return self.candidate(number) / "proposal.json"

    def verdict(self, number: int) -> Path:
        return self.candidate(number) / "verdict.json"

    def run(self, number: int, split: str) -> Path:
        return self.work / "runs" / f"{number:03}-{split}"

    def candidates(self) -> list[Candidate]:
        """Those that have a verdict. Each is at the index of its number."""
        numbers = takewhile(lambda number: self.verdict(number).is_file(), count())
        return [Candidate(n, Proposal.load(self.proposal(n)), Verdict.load(self.verdict(n))) for n in numbers]


@dataclass(frozen=True)
class Evolution:
    """The search as it stands."""

    folder: Folder
    setup: Setup
    candidates: list[Candidate]

    @property
    def frontier(self) -> Frontier:
        scored = (Member(each.number, score) for each in self.candidates if (score := each.verdict.score) is not None)
        return reduce(Frontier.offered, scored, Frontier(self.setup.search.frontier))

    @property
    def best(self) -> Candidate:
        return self.candidates[self.frontier.best.number]

    @property
    def cost(self) -> float | None:
        return total(*(cost for each in self.candidates for cost in (each.proposal.cost, each.verdict.cost)))


def total(*costs: float | None) -> float | None:
    """None if any is not known."""
    return None if None in costs else sum(cost for cost in costs if cost is not None)
