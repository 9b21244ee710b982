"""What each SOURCE on a command line stands for. Everything is read and checked here, before any work starts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from scidiagedit.benchmark.ids import ArxivRef, TaskId, parse_arxiv, parse_task_id
from scidiagedit.benchmark.info import INFO_FILE, History
from scidiagedit.core.errors import UserError
from scidiagedit.core.tabular import read_list
from scidiagedit.mining.local import PAPER_SUFFIX, LocalFiles, paper_file
from scidiagedit.mining.paper import FolderPair, Paper, Wanted
from scidiagedit.mining.recipe import Recipe, load_recipe

if TYPE_CHECKING:
    from scidiagedit.benchmark.listing import Listing

# Headers of a column of ids, the most specific first.
ID_HEADERS = ("task_ids", "task", "arxiv_id", "arxiv_ids", "arxiv", "paper_id", "arxiv_url", "url", "link")
HASHES = ("old_sha256", "new_sha256")


@dataclass
class Sources:
    local: list[Paper] = field(default_factory=list)
    pairs: list[FolderPair] = field(default_factory=list)
    papers: dict[str, set[int | None]] = field(default_factory=dict)
    """Papers to fetch, with the versions that were named. None stands for a mention with no version."""
    wanted: dict[str, dict[str, Wanted]] = field(default_factory=dict)
    """Single tasks to extract, by paper and task id."""
    recipes: list[Recipe] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """Entries of lists that are not ids, each with the reason."""
    published: tuple[list["Listing"], History] | None = None
    """The annotations that a recipe's `published` dataset has for the wanted tasks."""

    def add(self, item: ArxivRef | TaskId, old_sha256: str | None = None, new_sha256: str | None = None) -> None:
        if isinstance(item, ArxivRef):
            self.papers.setdefault(item.arxiv_id, set()).add(item.version)
        else:
            wanted = Wanted(str(item), item.old_version, item.new_version, old_sha256, new_sha256)
            tasks = self.wanted.setdefault(item.arxiv_id, {})
            if old_sha256 or new_sha256 or wanted.task_id not in tasks:
                tasks[wanted.task_id] = wanted

    def add_task(self, task_id: str, old_sha256: str | None = None, new_sha256: str | None = None) -> None:
        if task := parse_task_id(task_id):
            self.add(task, old_sha256, new_sha256)
        else:
            self.unreadable[task_id] = "its id does not name an arXiv paper, a figure and two versions"

    def add_list(self, path: Path) -> None:
        """A text or CSV file of arXiv ids, links or task ids."""
        entries = read_list(path, "task_id", _parse, HASHES, dict.fromkeys(ID_HEADERS, "task_id"))
        if not any(item for item, _ in entries):
            raise UserError(
                f"{path} lists no ids. Write one a line, like 2004.11145 for a paper or 2004.11145_arch_4_5 for a task."
            )
        for item, row in entries:
            if item:
                self.add(item, *(row.cells[name].lower() or None for name in HASHES))
            else:
                entry = row.cells["task_id"][:80] or f"(line {row.line})"
                self.unreadable[entry] = f"not an arXiv id or a task id ({path}, line {row.line})"


def read_sources(texts: Sequence[str | Path]) -> Sources:
    sources, files = Sources(), LocalFiles()
    for text in map(str, texts):
        path = Path(text).expanduser()
        if not text.strip():
            raise UserError("a source is empty. Name an arXiv id, a file or a folder.")
        if (path / INFO_FILE).is_file():
            raise UserError(
                f"{path} is a dataset. Use `scidiagedit rebuild {path} --out WORK` to make its pairs again."
            )
        if path.is_dir():
            files.add_folder(path)
        elif path.exists() and (reference := paper_file(path)):
            files.add_file(path, reference)
        elif path.exists():
            _add_file(sources, path)
        # A local file that is missing must not turn into a download.
        elif (item := _parse(text)) and ("arxiv.org/" in text.lower() or not PAPER_SUFFIX.search(text)):
            sources.add(item)
        else:
            raise UserError(f"{text} is not a file or a folder, nor an arXiv id such as 2004.11145 or a link to one.")
    sources.local, sources.pairs = files.papers(), files.pairs()
    if both := sources.papers.keys() & sources.wanted.keys():
        raise UserError(f"{min(both)} is named both as a whole paper and by a task id. Keep one of the two.")
    if recipe := next((recipe for recipe in sources.recipes if recipe.published), None):
        if len(texts) > 1:
            raise UserError("a recipe with `published` makes a benchmark of its own. Give it as the only source.")
        return _published(str(recipe.published), recipe)
    return sources


def _published(dataset: str, recipe: Recipe) -> Sources:
    from scidiagedit.benchmark.importing.read import published_listings  # loads the Hub's client

    listings, history = published_listings(dataset, mapping=recipe.mapping, resplit=recipe.resplit)
    sources = Sources(published=(listings, history))
    for listing in listings:
        sources.add_task(listing.task_id)
    return sources


def _add_file(sources: Sources, path: Path) -> None:
    if PAPER_SUFFIX.search(path.name):
        raise UserError(f"{path} is not named by paper and version. Name it like 2004.11145v2.tar.gz.")
    if path.suffix.lower() == ".toml":
        sources.recipes.append(load_recipe(path))
    elif path.suffix.lower() in (".json", ".jsonl"):
        sources.recipes.append(Recipe(snapshot=path, distinct=False))
    else:
        sources.add_list(path)


def _parse(text: str) -> ArxivRef | TaskId | None:
    return parse_task_id(text) or parse_arxiv(text)
