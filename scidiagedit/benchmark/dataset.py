"""A dataset folder: Parquet and a card that `datasets.load_dataset` opens, written and read one task at a time."""

import pickle
import shlex
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import pyarrow as pa
import pyarrow.parquet as pq

from scidiagedit.benchmark.card import write_card
from scidiagedit.benchmark.folder import UNFINISHED, sha256, staged
from scidiagedit.benchmark.info import INFO_FILE, History, Info, Origin
from scidiagedit.benchmark.listing import IDS_FILE, LISTINGS_FILE, Listing, listing_of, read_listings, write_ids
from scidiagedit.benchmark.rows import Row, content_hash, features, from_row, require_file_name, to_row
from scidiagedit.benchmark.task import SPLITS, Split, Task
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.svg.render import renderer_id

# A row group is what a reader or the writer holds in memory. The Hub's viewer wants 100 rows at most.
GROUP_BYTES = 4_000_000
GROUP_ROWS = 100


@dataclass(frozen=True)
class Dataset:
    folder: Path
    info: Info

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        folder = Path(folder)
        if (folder / UNFINISHED).exists():
            raise UserError(f"writing the dataset {folder} was interrupted. Run the command that makes it again.")
        if not folder.exists():
            raise UserError(f"there is no dataset at {folder}. Check the path, or make one with `scidiagedit build`.")
        if Work(folder).ledger.is_file():
            raise UserError(f"{folder} is a work folder. Name the dataset that `build` or `export` made from it.")
        if not (folder / INFO_FILE).is_file():
            raise UserError(
                f"{folder} is not a scidiagedit dataset. Make one with `scidiagedit build`, `export` or `import`."
            )
        return cls(folder, Info.load(folder / INFO_FILE))

    def has_old_checks(self) -> bool:
        """Format 1's checks can be read, but not run."""
        return self.info.format_version == 1 and self._has_any_checks()

    def require_scorable(self) -> None:
        """Checks must be this release's, and compare an output, as it is drawn now, with the stored pictures."""
        if self.has_old_checks():
            raise UserError(
                f"the checks in {self.folder} are of format 1, which this release cannot run. Upgrade it, with the "
                f"same tasks and a new hash: scidiagedit import {shlex.quote(str(self.folder))} --out NEW"
            )
        if self.info.renderer != renderer_id() and self._has_any_checks():
            raise UserError(
                f"the pictures in {self.folder} are from another renderer, which would shift the scores. Draw them "
                f"again, with the same hash: scidiagedit import {self.folder} --out NEW"
            )

    def count(self, split: str = "all") -> int:
        return sum(self.info.counts[name] for name in _chosen(split))

    def tasks(self, split: str = "all") -> Iterator[Task]:
        """The tasks of one split or of `all`, by split and then by id."""
        files = self._verified(split)
        return (from_row(row, name) for name, path in files for row in read_rows(path))

    def task_ids(self, split: str = "all") -> list[str]:
        """In the order of `tasks`, without reading the figures."""
        return [
            require_file_name(row["task_id"])
            for _, path in self._verified(split)
            for row in read_rows(path, ["task_id"])
        ]

    def listings(self) -> Iterator[Listing]:
        """Every task without its figures, withheld ones included."""
        return read_listings(self._intact(LISTINGS_FILE))

    def _has_any_checks(self) -> bool:
        """Also where no task has a change check, as what must be preserved may still be stored."""
        if self.info.has_checks or any(listing.checks for listing in self.listings()):
            return True
        rows = (row for _, path in self._verified("all") for row in read_rows(path, ["landmarks"]))
        return any(row["landmarks"] != "null" for row in rows)

    def _verified(self, split: str) -> list[tuple[Split, Path]]:
        return [(name, self._intact(self.info.data[name])) for name in _chosen(split) if name in self.info.data]

    def _intact(self, name: str) -> Path:
        """Scores are reported under the content hash, so a file that has changed since must not be read."""
        path = self.folder / name
        if not path.is_file() or sha256(path) != self.info.files.get(name):
            raise UserError(f"{path} is missing or has changed since it was written. Export or import it again.")
        return path


def write_dataset(
    tasks: Iterable[Task],
    folder: Path,
    *,
    name: str | None = None,
    history: Callable[[], History] = History,
    withhold: Callable[[Task], bool] = lambda task: False,
    listed: Iterable[Listing] = (),
    repo: str | None = None,
    copy_of: Info | None = None,
) -> Info:
    """Write `tasks` to `folder`, in place of the dataset that is there.

    `history` is called after the last task, so it can count what was left out on the way. A task for which
    `withhold` is true is listed without its figures. So are those in `listed`, which an earlier format withheld.
    `repo` is its name on the Hub, for the card. Tasks that are an unchanged `copy_of` a dataset keep its format
    version and its renderer.
    """
    with staged(folder) as staging, tempfile.TemporaryFile(dir=staging) as file:
        spool = _Spool(file)
        for task in tasks:
            spool.add(listing_of(task), None if withhold(task) else task)
        with_digests = len(spool.entries)
        for listing in listed:
            spool.add(listing, None)
        if not spool.entries:
            raise UserError(f"there are no tasks to write to {folder}.")
        entries = [spool.entries[task_id] for task_id in sorted(spool.entries)]
        held = [entry for entry in entries if entry.row is not None]
        digest = content_hash(entry.digest for entry in held)
        counts = Counter(entry.split for entry in held)
        data = {split: f"data/{split}-{digest[:12]}.parquet" for split in SPLITS if counts[split]}
        for split, path in data.items():
            _write_parquet(spool.rows(entry for entry in held if entry.split == split), staging / path)
        with (staging / LISTINGS_FILE).open("wb") as lines:
            lines.writelines(spool.read(entry.listing) + b"\n" for entry in entries)
        write_ids(read_listings(staging / LISTINGS_FILE), staging / IDS_FILE)
        past = history()
        info = Info(
            format_version=copy_of.format_version if copy_of else Info.FORMAT_VERSION,
            name=name or folder.resolve().name,
            content_hash=digest,
            origin=_origin({entry.origin for entry in entries}, past),
            counts={split: counts[split] for split in SPLITS},
            with_checks=sum(entry.has_checks for entry in held),
            withheld=len(entries) - len(held),
            complete_hash=content_hash(entry.digest for entry in entries) if with_digests == len(entries) else None,
            renderer=copy_of.renderer if copy_of else renderer_id(),
            history=past,
            data=data,
            files={},
        )
        write_card(info, staging, repo)
        written = sorted(path for path in staging.rglob("*") if path.is_file())
        info = info.model_copy(update={"files": {p.relative_to(staging).as_posix(): sha256(p) for p in written}})
        info.save(staging / INFO_FILE)
    return info


@dataclass(frozen=True, slots=True)
class _Entry:
    split: Split
    digest: str
    origin: Origin
    has_checks: bool
    listing: range
    row: range | None


class _Spool:
    """Tasks wait on disk, so that they can be written in order of id without being held in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.entries: dict[str, _Entry] = {}

    def add(self, listing: Listing, task: Task | None) -> None:
        """With no `task`, it is withheld."""
        if listing.task_id in self.entries:
            raise UserError(f"two tasks have the id {listing.task_id}. Give each its own.")
        require_file_name(listing.task_id)
        annotation = listing.annotation
        imported = any(
            by.startswith("import:") for by in (annotation.instruction_by, *(q.made_by for q in annotation.checklist))
        )
        self.entries[listing.task_id] = _Entry(
            split=listing.split,
            digest=listing.digest or "",
            origin="invented" if listing.provenance.invented else "published" if imported else "mined",
            has_checks=task is not None and any(check.role == "change" for check in task.annotation.checks),
            listing=self._append(listing.model_dump_json().encode()),
            row=None if task is None else self._append(pickle.dumps(to_row(task))),
        )

    def read(self, place: range) -> bytes:
        self._file.seek(place.start)
        return self._file.read(len(place))

    def rows(self, entries: Iterable[_Entry]) -> Iterator[list[Row]]:
        """The entries' rows, a row group at a time."""
        group: list[Row] = []
        size = 0
        for place in (entry.row for entry in entries if entry.row is not None):
            group.append(pickle.loads(self.read(place)))
            size += len(place)
            if size >= GROUP_BYTES or len(group) == GROUP_ROWS:
                yield group
                group, size = [], 0
        if group:
            yield group

    def _append(self, data: bytes) -> range:
        start = self._file.tell()
        return range(start, start + self._file.write(data))


def _origin(origins: set[Origin], history: History) -> Origin:
    if len(origins) > 1:
        return "mixed"
    return "rebuilt" if origins == {"published"} and history.rebuilt else next(iter(origins))


def _write_parquet(groups: Iterable[list[Row]], path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    columns = features().arrow_schema
    options = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
    with path.open("wb") as file, pq.ParquetWriter(file, columns, **options) as writer:
        for group in groups:
            writer.write_table(pa.Table.from_pylist(group, columns))


def read_rows(path: Path, columns: list[str] | None = None) -> Iterator[Row]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        for group in range(file.num_row_groups):
            yield from file.read_row_group(group, columns, use_threads=False).to_pylist()


def _chosen(split: str) -> tuple[Split, ...]:
    chosen = tuple(name for name in SPLITS if split in (name, "all"))
    if not chosen:
        raise UserError(f"there is no split named {split!r}. Choose {', '.join(SPLITS)} or all.")
    return chosen
