"""Extract exactly the pairs that a list of task ids names, and verify them where it gives file hashes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.folder import sha256
from scidiagedit.benchmark.hub import fetch, repo_name
from scidiagedit.benchmark.ids import parse_task_id, safe_name
from scidiagedit.benchmark.importing.rows import Source
from scidiagedit.benchmark.info import INFO_FILE
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.tabular import read_list
from scidiagedit.mining.ledger import read_ledger
from scidiagedit.mining.mine import Mined, mine_sources
from scidiagedit.mining.paper import FolderPair, Paper
from scidiagedit.mining.sources import HASHES, ID_HEADERS, Sources, read_sources

Hashes = tuple[str | None, str | None]
"""Of the author's files for the figure before and after, where known."""

LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".parquet", ".toml")


def locate(task_ids: str | Path) -> Dataset | dict[str, Hashes]:
    """One of our datasets, or else the tasks in a list, in a dataset's `task_id` column, or in the text itself."""
    path = Path(task_ids)
    if not path.exists() and parse_task_id(str(task_ids)):
        return {str(task_ids): (None, None)}
    if not path.exists() and (path.suffix.lower() in LIST_SUFFIXES or not repo_name(str(task_ids))):
        raise UserError(f"{task_ids} is not a file, a folder, a task id or a dataset on the Hub (owner/name).")
    if path.is_file():
        return _column(path, Source(path.parent, (path,))) if path.suffix.lower() == ".parquet" else _listed(path)
    folder = fetch(str(task_ids))
    return Dataset.open(folder) if (folder / INFO_FILE).exists() else _column(task_ids, Source.find(folder, None))


def rebuild_pairs(
    tasks: dict[str, Hashes],
    work: Path,
    *,
    local: Sequence[Path] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Mined:
    """With `local` folders of papers, the figures come from those alone and arXiv is never asked."""
    for folder in local:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Name a folder of papers, as for `mine`.")
    at_hand = read_sources(local)
    pairs = {safe_name(pair.name): pair for pair in at_hand.pairs}
    sources = Sources()
    for task_id, hashes in tasks.items():
        if task_id in pairs:
            sources.pairs.append(_verified(pairs[task_id], hashes))
        else:
            sources.add_task(task_id, *hashes)
    if local:
        papers = {paper.arxiv_id: paper for paper in at_hand.local}
        sources.local = [
            papers.get(name, Paper(name, error="it is not in the local folders")) for name in sources.wanted
        ]
    mined = mine_sources(sources, work, jobs=jobs, scheduler=scheduler)
    lost = {pair.name for pair in sources.pairs if safe_name(pair.name) not in mined.task_ids}
    reasons = {safe_name(row.paper): str(row.reason) for row in read_ledger(work) if row.paper in lost}
    return replace(mined, missing=mined.missing | reasons)


def _verified(pair: FolderPair, hashes: Hashes) -> FolderPair:
    for path, expected in zip((pair.before, pair.after), hashes, strict=True):
        if path and expected and sha256(path) != expected:
            return FolderPair(pair.name, None, None, error=f"{path} is not the published file (its SHA-256 differs)")
    return pair


def _listed(path: Path) -> dict[str, Hashes]:
    entries = read_list(path, "task_id", parse_task_id, HASHES, dict.fromkeys(ID_HEADERS, "task_id"))
    if not any(task or row.cells[HASHES[0]] for task, row in entries):
        raise UserError(
            f"{path} lists no task ids. Write one a line, like 2004.11145_arch_4_5. For whole papers, use `mine`."
        )
    tasks: dict[str, Hashes] = {}
    for _, row in entries:
        old, new = (row.cells[name].lower() or None for name in HASHES)
        tasks.setdefault(row.cells["task_id"][:200] or f"line {row.line}", (old, new))
    return tasks


def _column(name: str | Path, source: Source | None) -> dict[str, Hashes]:
    if source is None or "task_id" not in source.columns():
        raise UserError(
            f"{name} is not a dataset with a `task_id` column. Name one, or a text or CSV file of task ids."
        )
    tasks: dict[str, Hashes] = {}
    for row in source.rows(["task_id"]):
        tasks[str(row) if isinstance(row, ItemError) else str(row.cells.get("task_id") or row.place)] = (None, None)
    return tasks
