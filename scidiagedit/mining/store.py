"""What has been mined into a work folder: a record for each paper, from which the ledger is written."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from scidiagedit.benchmark.funnel import FUNNEL_FILE
from scidiagedit.benchmark.ids import file_stem, safe_name
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, Record, write_atomic
from scidiagedit.core.output_folder import require_free
from scidiagedit.mining.job import Outcome
from scidiagedit.mining.ledger import Row
from scidiagedit.mining.paper import Selection, Wanted

CONTACT_SHEET = "contact-sheet.html"
SIDES = ("before", "after")


class Kept(Record):
    figures: str
    """`PairFile.figures`, by which a pair that has since been lost or overwritten is noticed."""
    ink_maps: tuple[str, str]


class Comparison(Record):
    old_version: int | None
    new_version: int | None
    files: str
    """A digest of the two files."""
    settings: str | None
    """A digest of all else that the result depends on. None if it should be tried again."""
    selection: Selection | None
    wanted: tuple[Wanted, ...]
    stopgap: bool
    """True if it only stands in for comparisons with a version that could not be had."""
    rows: tuple[Row, ...]
    kept: dict[str, Kept]


class PaperRecord(Document):
    paper: str
    origin: str | None = None
    """Where a before/after folder was."""
    problems: tuple[Row, ...] = ()
    comparisons: tuple[Comparison, ...] = ()

    def rows(self) -> list[Row]:
        return [*self.problems, *(row for comparison in self.comparisons for row in comparison.rows)]


@dataclass(frozen=True)
class Store:
    work: Work

    @classmethod
    def open(cls, folder: Path) -> "Store":
        store = cls(Work(folder))
        if not store._records.is_dir():
            written = (store.work.ledger.name, FUNNEL_FILE, CONTACT_SHEET, "pairs", "thumbnails")
            require_free(folder, "a folder that `mine` wrote", written)
            store._records.mkdir(parents=True)
        for place in (store._records.name, "thumbnails", "pairs/*"):
            for leftover in folder.glob(f"{place}/.*.partial"):  # of a run that was killed
                leftover.unlink()
        return store

    @property
    def _records(self) -> Path:
        return self.work.folder / ".mined"

    def _path(self, paper: str) -> Path:
        return self._records / f"{safe_name(file_stem(paper))}.json"

    def record(self, paper: str) -> PaperRecord:
        path = self._path(paper)
        return PaperRecord.load(path) if path.exists() else PaperRecord(paper=paper)

    def records(self) -> Iterator[PaperRecord]:
        return map(PaperRecord.load, sorted(self._records.glob("*.json")))

    def save(self, record: PaperRecord) -> None:
        record.save(self._path(record.paper))

    def thumbnail(self, task_id: str, side: str) -> Path:
        return self.work.folder / "thumbnails" / f"{task_id}.{side}.jpg"

    def is_intact(self, comparison: Comparison) -> bool:
        try:
            return all(
                self.work.pair_file(task_id).figures == kept.figures
                and all((self.work.pair_folder(task_id) / f"{side}.svg").is_file() for side in SIDES)
                for task_id, kept in comparison.kept.items()
            )
        except (FileNotFoundError, UserError):
            return False

    def save_thumbnails(self, outcome: Outcome) -> None:
        for task_id, pictures in outcome.thumbnails.items():
            for side, picture in zip(SIDES, pictures, strict=True):
                write_atomic(self.thumbnail(task_id, side), picture)

    def save_pair(self, task_id: str, outcome: Outcome, details: dict[str, object]) -> Kept:
        candidate = outcome.candidates[task_id]
        for side, picture in zip(SIDES, candidate.sources, strict=True):
            write_atomic(self.work.pair_folder(task_id) / f"{side}.source.png", picture)
        self.work.save_pair(replace(candidate.pair, provenance=candidate.pair.provenance.model_copy(update=details)))
        for path, content in candidate.files.items():
            write_atomic(self.work.folder / path, content)
        before, after = candidate.ink_maps
        return Kept(figures=self.work.pair_file(task_id).figures, ink_maps=(before.hex(), after.hex()))

    def refresh_pair(self, task_id: str, details: dict[str, object]) -> None:
        stored = self.work.pair_file(task_id)
        if (provenance := stored.provenance.model_copy(update=details)) != stored.provenance:
            stored.model_copy(update={"provenance": provenance}).save(self.work.pair_folder(task_id) / "pair.json")

    def remove_pairs_except(self, kept: set[str]) -> None:
        """Only the files that mining wrote go. Drafts and curators' decisions stay, in case the pair comes back."""
        for folder in self.work.folder.glob("pairs/*/"):
            if folder.name not in kept and (folder / "before.source.png").exists():
                for name in ("pair.json", "before.svg", "after.svg", "after.source.png", "before.source.png"):
                    (folder / name).unlink(missing_ok=True)
                with suppress(OSError):
                    folder.rmdir()
