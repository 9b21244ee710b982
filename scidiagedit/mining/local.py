"""Local sources: files named by paper and version, before/after folders, and what `papers.csv` says about them."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from filecmp import cmp
from pathlib import Path

from scidiagedit.benchmark.ids import ArxivRef, file_stem, is_invented, parse_arxiv, why_impossible, year_of
from scidiagedit.core.errors import UserError
from scidiagedit.core.tabular import Row, read_table
from scidiagedit.mining.paper import FolderPair, Metadata, Paper, Version

log = logging.getLogger(__name__)

DETAILS_FILE = "papers.csv"
PAPER_SUFFIX = re.compile(r"(?:\.(?:tar|tgz|gz|pdf|ps))+$", re.IGNORECASE)
# Where a folder has one figure in several formats, the first of these is read: it keeps the most.
FIGURE_SUFFIXES = (".svg", ".pdf", ".eps", ".ps", ".png", ".webp", ".jpg", ".jpeg")
COLUMNS = ("title", "authors", "subject", "year", "licence", "invented")
ALIASES = {
    "arxiv_id": "paper", "id": "paper", "name": "paper", "license": "licence", "category": "subject",
    "author": "authors",
}  # fmt: skip
FLAGS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0", ""), False)


def paper_file(path: Path) -> ArxivRef | None:
    """The paper and version that a file is named after."""
    return parse_arxiv(PAPER_SUFFIX.sub("", path.name))


@dataclass
class LocalFiles:
    """Gathers files and folders. A paper's versions may be spread over several of them."""

    _versions: dict[str, dict[tuple[int | None, bool], Path]] = field(default_factory=dict)
    _pairs: dict[str, Path] = field(default_factory=dict)
    _details: dict[tuple[str, int | None], dict[str, str]] = field(default_factory=dict)
    _described: set[Path] = field(default_factory=set)

    def add_folder(self, folder: Path) -> None:
        if _sides(folder) != (None, None):
            self._add_pair(folder)
            return
        found = False
        for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
            if path.is_dir():
                if _sides(path) != (None, None):
                    self._add_pair(path)
                    found = True
                elif any(file.suffix.lower() in FIGURE_SUFFIXES for file in path.iterdir()):
                    log.warning("%s is skipped. Name its two figures before.* and after.*.", path)
            elif reference := paper_file(path):
                self.add_file(path, reference)
                found = True
            elif PAPER_SUFFIX.search(path.name):
                log.warning("%s is skipped. Name it by paper and version, like 2004.11145v2.tar.gz.", path)
        if not found:
            raise UserError(
                f"{folder} holds no papers. It needs files named like 2004.11145v1.tar.gz or 2004.11145v2.pdf, "
                "or folders that each hold before.* and after.*."
            )

    def add_file(self, path: Path, reference: ArxivRef) -> None:
        files = self._versions.setdefault(reference.arxiv_id, {})
        other = files.setdefault((reference.version, path.suffix.lower() == ".pdf"), path)
        if other != path and not cmp(other, path, shallow=False):
            raise UserError(f"{other} and {path} differ, but are named as the same version. Remove one.")
        self._describe(path.parent)

    def papers(self) -> list[Paper]:
        return [self._paper(arxiv_id) for arxiv_id in sorted(self._versions)]

    def pairs(self) -> list[FolderPair]:
        return [self._pair(name) for name in sorted(self._pairs)]

    def _add_pair(self, folder: Path) -> None:
        folder = folder.parent.resolve() / folder.name if folder.name not in ("", "..") else folder.resolve()
        if not (other := self._pairs.setdefault(folder.name, folder)).samefile(folder):
            raise UserError(f"{other} and {folder} would give the same task id. Rename one.")
        self._describe(folder.parent)

    def _paper(self, arxiv_id: str) -> Paper:
        files = self._versions[arxiv_id]
        metadata = self._metadata(arxiv_id)
        invented = metadata.invented or is_invented(arxiv_id)
        metadata = replace(metadata, year=metadata.year or year_of(arxiv_id), invented=invented)
        unnumbered = [path for (number, _), path in files.items() if number is None]
        if len(unnumbered) == len(files):
            return Paper(arxiv_id, metadata=metadata, error="the file's name has no version, such as v1")
        for path in unnumbered:
            log.warning("%s is skipped, as its name has no version. Name it like %sv2.", path, arxiv_id)
        versions = []
        for number in sorted({number for number, _ in files if number}):
            source, pdf = files.get((number, False)), files.get((number, True))
            versions.append(Version(number, source or pdf, pdf if source else None, self._licence(arxiv_id, number)))
        return Paper(arxiv_id, tuple(versions), metadata)

    def _pair(self, name: str) -> FolderPair:
        before, after = _sides(self._pairs[name])
        error = None if before and after else f"the folder has no {'after' if before else 'before'}.* file"
        licence = self._licence(_paper_key(name)[0], None)
        return FolderPair(name, before, after, self._metadata(_paper_key(name)[0]), licence, licence, error)

    def _describe(self, folder: Path) -> None:
        if folder in self._described:
            return
        self._described.add(folder)
        for path in (path for path in folder.iterdir() if path.name.lower() == DETAILS_FILE):
            for row in read_table(path, ["paper"], COLUMNS, ALIASES):
                known = self._details.setdefault(_paper_key(row.cells["paper"]), {})
                for column, text in _checked(path, row):
                    if known.setdefault(column, text) != text:
                        raise UserError(
                            f"{path}, line {row.line}: a second {column} for {row.cells['paper']}. Keep one."
                        )

    def _metadata(self, paper: str) -> Metadata:
        numbers = sorted({number for number, _ in self._versions.get(paper, ()) if number})
        cells = {
            column: text
            for number in (*numbers, None)
            for column, text in self._details.get((paper, number), {}).items()
        }
        year = int(cells["year"]) if "year" in cells else None
        invented = FLAGS[cells.get("invented", "").lower()]
        return Metadata(cells.get("title"), cells.get("authors"), cells.get("subject"), year, invented)

    def _licence(self, paper: str, version: int | None) -> str | None:
        own, shared = (self._details.get((paper, number), {}).get("licence") for number in (version, None))
        return own or shared


def _checked(path: Path, row: Row) -> Iterable[tuple[str, str]]:
    """The row's cells that say something."""
    name, (paper, _) = row.cells["paper"], _paper_key(row.cells["paper"])
    # A row that missed its paper could leave a version under a freer licence than its own.
    well_formed = parse_arxiv(paper) and (
        is_invented(paper) or not why_impossible(paper) or any(path.parent.glob(f"*{file_stem(paper)}v*"))
    )
    if not well_formed and not (name and (path.parent / name).is_dir()):
        raise UserError(f"{path}, line {row.line}: {name!r} is neither an arXiv id nor a folder beside it. Correct it.")
    cells = {column: " ".join(row.cells[column].split()) for column in COLUMNS}
    cells["year"] = cells["year"].removesuffix(".0")
    if cells["year"] and not re.fullmatch(r"[12]\d{3}", cells["year"]):
        raise UserError(f"{path}, line {row.line}: the year is {cells['year']!r}. Write it like 2024.")
    if cells["invented"].lower() not in FLAGS:
        raise UserError(f"{path}, line {row.line}: `invented` is {cells['invented']!r}. Write yes or no.")
    return [(column, text) for column, text in cells.items() if text]


def _paper_key(text: str) -> tuple[str, int | None]:
    reference = parse_arxiv(text)
    return (reference.arxiv_id, reference.version) if reference else (text, None)


def _sides(folder: Path) -> tuple[Path | None, Path | None]:
    rank = {suffix: place for place, suffix in enumerate(FIGURE_SUFFIXES)}
    files = sorted(folder.iterdir(), key=lambda path: (rank.get(path.suffix.lower(), len(rank)), path.name))
    before, after = (
        next((p for p in files if p.stem.lower() == side and p.is_file()), None) for side in ("before", "after")
    )
    return before, after
