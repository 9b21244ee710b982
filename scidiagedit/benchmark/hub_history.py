"""The figures that a repository on the Hub still serves, from any commit, though the dataset no longer publishes them.

The Hub stores a large file once, by its SHA-256, whatever its names. So a file is known here by that alone.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa
from huggingface_hub import HfApi
from huggingface_hub.hf_api import RepoFile
from pydantic import ConfigDict

from scidiagedit.benchmark.dataset import Dataset, read_rows
from scidiagedit.benchmark.info import INFO_FILE, Info
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, Record

PUSHES_FILE = "pushes.json"
FIGURE_COLUMNS = ("input_svg", "target_svg", "input_image", "target_image")


class Held(Record):
    """A task's figures. They are known by the authors' files, since a later release may convert those otherwise."""

    task_id: str
    paper: str | None = None
    old_sha256: str | None = None
    new_sha256: str | None = None

    def marks(self) -> set[str]:
        """What the same figures would share under another id."""
        return {mark for _, mark in self if mark}


class Pushes(Document):
    """`pushes.json`. Version 1 went by file names, so its files are looked up in the commits again."""

    FORMAT_VERSION = 2
    model_config = ConfigDict(extra="ignore")

    files: dict[str, tuple[Held, ...]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Every data file that was pushed, by its SHA-256."""
    withheld: tuple[str, ...] = ()
    """The marks of every task that was ever withheld, which outlast its removal."""

    def after(self, public: Dataset, recovered: Iterable["Stored"]) -> Self:
        """With the push of `public`, and the files of earlier pushes that were not recorded."""
        files = self.files | {file.sha256: file.held for file in recovered if file.ours}
        files |= {public.info.files[path]: tuple(held_in(public.folder / path)) for path in public.info.data.values()}
        published = set(public.task_ids())
        withheld = (
            Held(task_id=listing.task_id, **listing.provenance.model_dump(include=set(Held.model_fields)))
            for listing in public.listings()
            if listing.task_id not in published
        )
        marks = set(self.withheld).union(*map(Held.marks, withheld))
        return type(self)(files=files, withheld=tuple(sorted(marks)))


@dataclass(frozen=True)
class Stored:
    """A data file in any commit of a repository."""

    sha256: str
    name: str
    """One of its names."""
    ours: bool
    held: tuple[Held, ...]

    def __str__(self) -> str:
        return f"{self.name} (SHA-256 {self.sha256[:12]})"


@dataclass(frozen=True)
class Repository:
    api: HfApi
    name: str
    scratch: Path

    def tree(self, commit: str) -> dict[str, RepoFile]:
        entries = self.api.list_repo_tree(self.name, repo_type="dataset", revision=commit, recursive=True)
        return {entry.path: entry for entry in entries if isinstance(entry, RepoFile)}

    def download(self, path: str, commit: str) -> Path:
        folder = self.scratch / commit
        return Path(self.api.hf_hub_download(self.name, path, repo_type="dataset", revision=commit, local_dir=folder))

    def large_files(self) -> dict[str, str]:
        return {file.file_oid: file.filename for file in self.api.list_lfs_files(self.name, repo_type="dataset")}

    def stored(self, record: Pushes) -> list[Stored]:
        """The files in `record` that are still there, and every other Parquet file, which is downloaded and read."""
        names = self.large_files()
        found = [Stored(sha, name, True, record.files[sha]) for sha, name in names.items() if sha in record.files]
        unknown = names.keys() - record.files.keys()
        for commit in self._commits() if unknown else ():
            tree = self.tree(commit)
            for path, entry in tree.items():
                if entry.lfs and entry.lfs.sha256 in unknown and path.endswith(".parquet"):
                    unknown.remove(sha := entry.lfs.sha256)
                    ours = {INFO_FILE, PUSHES_FILE} <= tree.keys() and sha in self._written(commit)
                    copy = self.download(path, commit)
                    found.append(Stored(sha, path, ours, tuple(held_in(copy))))
                    copy.unlink()
        return found

    def erase(self, files: Iterable[Stored]) -> None:
        """For good, and from every commit."""
        doomed = {file.sha256 for file in files}
        listed = self.api.list_lfs_files(self.name, repo_type="dataset")
        self.api.permanently_delete_lfs_files(
            self.name, [file for file in listed if file.file_oid in doomed], repo_type="dataset"
        )

    def _written(self, commit: str) -> Iterable[str]:
        """The SHA-256 of each file that the commit's dataset lists."""
        with suppress(UserError):
            return Info.load(self.download(INFO_FILE, commit)).files.values()
        return ()

    def _commits(self) -> Iterable[str]:
        """Of every branch, tag and pull request, and of the viewer's copy. Each line starts at its oldest."""
        refs = self.api.list_repo_refs(self.name, repo_type="dataset", include_pull_requests=True)
        tips = [ref.target_commit for ref in (*refs.branches, *refs.tags, *refs.converts, *(refs.pull_requests or ()))]
        lines = (self.api.list_repo_commits(self.name, repo_type="dataset", revision=tip) for tip in tips)
        return dict.fromkeys(commit.commit_id for line in lines for commit in reversed(line))


def held_in(path: Path) -> Iterator[Held]:
    """The tasks whose figures a Parquet file holds. A file of another kind holds none."""
    with suppress(pa.ArrowException):
        for row in read_rows(path, [*Held.model_fields, *FIGURE_COLUMNS]):
            if row.get("task_id") and any(map(row.get, FIGURE_COLUMNS)):
                yield Held(**{name: str(row[name]) for name in Held.model_fields if row.get(name)})


def withdrawn(stored: Iterable[Stored], record: Pushes, public: Dataset, *, removed: bool) -> dict[Stored, list[str]]:
    """The files that hold withheld figures, each with those tasks' ids.

    With `removed`, also those that hold a task which was pushed once and is gone, as its licence may be the reason.
    """
    current = (held for path in public.info.data.values() for held in record.files[public.info.files[path]])
    published = {held.task_id: held for held in current}
    barred = set(record.withheld)
    if removed:
        barred |= {held.task_id for file in record.files.values() for held in file}

    def is_published(held: Held) -> bool:
        # Someone else's copy may lack some of the columns.
        return held.task_id in published and held.marks() <= published[held.task_id].marks()

    found = {
        file: sorted(held.task_id for held in file.held if held.marks() & barred and not is_published(held))
        for file in stored
    }
    return {file: task_ids for file, task_ids in found.items() if task_ids}
