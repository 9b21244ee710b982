"""What a dataset says about itself."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from scidiagedit.benchmark.licences import licence_name
from scidiagedit.benchmark.task import SINCE_FORMAT_2, Split
from scidiagedit.core.files import Document, Record
from scidiagedit.core.phrases import counted

INFO_FILE = "benchmark.json"

Origin = Literal["published", "rebuilt", "mined", "invented", "mixed"]
ORIGINS: dict[Origin, str] = {
    "published": "published tasks, imported as their authors made them",
    "rebuilt": "published instructions and checklists, on figures rebuilt from arXiv",
    "mined": "newly mined tasks, not the paper's published ones",
    "invented": "invented sample tasks, not real papers",
    "mixed": "a mixture of published, newly mined or invented tasks",
}


class Step(Record):
    """One line of a funnel: how many there were at a stage, and why others did not get there."""

    name: str
    count: int
    left_out: dict[str, int] = {}  # noqa: RUF012 (pydantic copies defaults)


class History(Record):
    """How a dataset's tasks came to be, as far as the tasks themselves do not say."""

    source: str | None = None
    """The dataset that the annotations were taken from."""
    annotation_licence: str | None = None
    credit: str | None = None
    """Who made the annotations, if they were taken from another dataset."""
    authors: Annotated[str | None, SINCE_FORMAT_2] = None
    citation: Annotated[str | None, SINCE_FORMAT_2] = None
    """Whom the card of an imported dataset named, and the BibTeX that it gave."""
    rebuilt: bool = False
    """True if those annotations were joined to figures of our own making."""
    funnel: tuple[Step, ...] = ()
    notes: dict[str, int] = {}  # noqa: RUF012
    """Other things that were counted, such as dropped checks."""

    def then(self, *steps: Step, notes: Mapping[str, int]) -> Self:
        """This history, continued."""
        nonzero = {note: count for note, count in sorted({**self.notes, **notes}.items()) if count}
        return self.model_copy(update={"funnel": (*self.funnel, *steps), "notes": nonzero})


class Info(Document):
    FORMAT_VERSION = 2

    format_version: int = FORMAT_VERSION
    name: str
    content_hash: str
    """Of the tasks that the folder holds, whatever their order, and wherever and whenever they were written."""
    origin: Origin
    counts: dict[Split, int]
    """Tasks in each split; 0 for an empty one."""
    with_checks: int
    """How many tasks have a change check, and so can be scored with no judge."""
    withheld: int
    """How many more tasks are listed, with their annotations but without their figures."""
    complete_hash: str | None
    """The content hash with the withheld tasks put back. None if those have yet to be upgraded."""
    renderer: str
    """What drew the stored pictures. They are no part of the content hash."""
    history: History
    data: dict[Split, str]
    """The Parquet file of each split that has tasks."""
    files: dict[str, str]
    """The SHA-256 of every other file that was written."""

    @property
    def has_checks(self) -> bool:
        return self.with_checks > 0

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def short_hash(self) -> str:
        return self.content_hash[:12]

    @property
    def origin_phrase(self) -> str:
        return ORIGINS[self.origin]

    def lines(self) -> list[str]:
        """What a command that made this dataset prints."""
        lines = []
        for step in self.history.funnel:
            lines.append(f"{step.count:>7,}  {step.name}")
            lines += [f"{'':9}  left out {count:,}: {reason}" for reason, count in sorted(step.left_out.items())]
        lines += [f"{count:>7,}  {note}" for note, count in self.history.notes.items()]
        splits = ", ".join(f"{split} {count:,}" for split, count in self.counts.items())
        tasks = counted(self.total, "task")
        lines.append(f"{self.name}: {tasks} ({splits}), hash {self.short_hash}; {self.origin_phrase}.")
        if self.history.credit:
            licence = licence_name(self.history.annotation_licence)
            lines.append(f"Annotations by {self.history.credit}; licence: {licence}.")
        if not self.has_checks:
            lines.append("These tasks have no checks, so `eval` needs --judge to tell whether an edit was made.")
        return lines
