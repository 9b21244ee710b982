"""A public leaderboard: admitting a pull request's submissions, and building the site from those that were merged."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.hub import fetch
from scidiagedit.benchmark.info import INFO_FILE
from scidiagedit.core.errors import ItemError, StopRun, UserError
from scidiagedit.core.files import cache_folder, digest
from scidiagedit.core.pages import markdown
from scidiagedit.core.tabular import COMMENT, read_text
from scidiagedit.eval.records import DatasetUsed
from scidiagedit.leaderboard.pull_request import RESULTS, extract_submissions
from scidiagedit.leaderboard.receipts import Receipts
from scidiagedit.leaderboard.result import Result, result_files
from scidiagedit.leaderboard.site import Site, build_leaderboard
from scidiagedit.leaderboard.sources import DATASETS_FILE
from scidiagedit.leaderboard.verifier import Verifier
from scidiagedit.leaderboard.verify import verify
from scidiagedit.llm.model import Model
from scidiagedit.pipeline.importing import import_dataset
from scidiagedit.pipeline.rebuild import DATASET_FOLDER, rebuild

# A forged file can have a fault for each of its tasks, and each can quote a long id.
LINES_SHOWN = 20
LONGEST_LINE = 400


@dataclass(frozen=True)
class Admission:
    accepted: bool
    report: str
    """Markdown, in which whatever the submitter wrote is plain text, and starts no line."""


def admit(clone: Path, commit: str) -> Admission:
    """Verify what `commit` adds, against the datasets that the clone itself lists."""
    find = listed_datasets((clone / RESULTS).parent)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            results = extract_submissions(clone, commit, Path(scratch))
        except ItemError as error:
            return Admission(False, _section("The pull request", False, [str(error)]))
        verdicts = {path.name: _verdict(path, find) for path in results}
    sections = (_section(name, *verdict) for name, verdict in verdicts.items())
    return Admission(all(accepted for accepted, _ in verdicts.values()), "\n\n".join(sections))


def publish(folder: Path, out: Path, receipts: Receipts, judge: Model | None = None) -> Site:
    """Only result files are read, so nothing in `folder` can pass for a run of the user's own."""
    return build_leaderboard(result_files(folder), out, Verifier(listed_datasets(folder), receipts, judge))


def listed_datasets(folder: Path) -> Callable[[DatasetUsed], Path]:
    """Finds a result's dataset among those that the leaderboard lists. A submission never says what is downloaded."""
    listing = folder / DATASETS_FILE
    if not listing.is_file():
        raise UserError(f"{listing} is missing. List the leaderboard's datasets in it, one a line.")
    sources = [source for line in read_text(listing).splitlines() if (source := COMMENT.sub("", line).strip())]

    @cache
    def dataset(source: str) -> Dataset:
        try:
            return _whole(str(folder / source) if (folder / source).is_dir() else source)
        except UserError as error:
            # No submission is to blame, and a site without its rows must not replace the last one.
            raise StopRun(f"{listing} lists {source}, which cannot be had: {error}") from None

    def find(used: DatasetUsed) -> Path:
        for found in map(dataset, sources):
            if found.info.content_hash == used.hash:
                return found.folder
        raise ItemError(f"its dataset is none of this leaderboard's. Score the editor on one in {DATASETS_FILE}.")

    return find


def _whole(source: str) -> Dataset:
    """With all its figures, as this release draws them. What is downloaded and drawn is kept for the next time."""
    work, folder = cache_folder("leaderboard") / digest(source)[:16], fetch(source)
    if (folder / INFO_FILE).exists() and Dataset.open(folder).info.withheld:
        rebuild(source, work).require_whole()
    else:
        import_dataset(source, work / DATASET_FOLDER)
    return Dataset.open(work / DATASET_FOLDER)


def _verdict(path: Path, find: Callable[[DatasetUsed], Path]) -> tuple[bool, list[str]]:
    try:
        found = verify(path, dataset=find(Result.load(path).dataset))
    except StopRun:
        raise
    except UserError as error:
        return False, [str(error).replace(str(path.parent), RESULTS)]
    return not found.problems, found.problems or list(found.lines())


def _section(name: str, accepted: bool, lines: list[str]) -> str:
    more = [f"And {len(lines) - LINES_SHOWN} more."] if len(lines) > LINES_SHOWN else []
    items = "\n".join(f"- {markdown(line[:LONGEST_LINE])}" for line in (*lines[:LINES_SHOWN], *more))
    return f"### {markdown(name)}: {'accepted' if accepted else 'not accepted'}\n\n{items}"
