"""From runs and submitted results to a static site and its tables."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, locked, write_atomic
from scidiagedit.core.output_folder import require_free
from scidiagedit.core.pages import render_page
from scidiagedit.core.progress import track
from scidiagedit.leaderboard import tables
from scidiagedit.leaderboard.board import make_board
from scidiagedit.leaderboard.examples import examples_of_run
from scidiagedit.leaderboard.formats import CSV_COLUMNS, Leaderboard, as_csv, as_latex, as_markdown, as_text, csv_lines
from scidiagedit.leaderboard.grouping import comparable_groups
from scidiagedit.leaderboard.reported import read_reported
from scidiagedit.leaderboard.sources import read_sources
from scidiagedit.leaderboard.verifier import Verifier

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

WRITTEN_FILE = ".scidiagedit-site.json"
TOP_FILES = ("index.html", "leaderboard.json", "leaderboard.md", "leaderboard.csv", "leaderboard.tex")


class Written(Document):
    """Marks a folder as a site, and lists the pages that a later build may replace or remove."""

    pages: tuple[Annotated[str, Field(pattern=r"^editors/[a-z0-9-]+\.html$")], ...]


@dataclass(frozen=True)
class Site:
    index: Path
    leaderboard: Leaderboard
    unreadable: tuple[Path, ...]
    """The sources that were left out, each with a warning."""

    def __str__(self) -> str:
        """The main tables, for a terminal."""
        return as_text(self.leaderboard)

    @property
    def table(self) -> "pd.DataFrame":
        """One row an editor, with the columns of `leaderboard.csv`."""
        import pandas as pd

        return pd.DataFrame(csv_lines(self.leaderboard), columns=list(CSV_COLUMNS))


def build_leaderboard(runs: Sequence[Path], out: Path, verifier: Verifier | None = None) -> Site:
    """`runs` are run folders, result files, and folders of either. An earlier site in `out` is replaced."""
    sources, unreadable = read_sources(runs, verifier or Verifier())
    if unreadable and not sources:
        raise UserError(f"no run or result file could be read, so {out} was left as it is.")
    groups = comparable_groups(sources)
    boards = tuple(make_board(group, next(iter(groups[0].values()))) for group in groups)
    leaderboard = Leaderboard(boards=boards, reported=read_reported())
    if len(boards) > 1:
        log.warning("these runs are not all comparable, and stand on %d boards.", len(boards))
    entries = [(board, row, group[row.name]) for board, group in zip(boards, groups, strict=True) for row in board.rows]
    with locked(out):
        _claim(out, tuple(sorted(row.page for _, row, _ in entries)))
        with_examples = set()
        for board, row, source in track(entries, "writing pages", len(entries)):
            examples = examples_of_run(source.run) if source.run else None
            write_atomic(out / row.page, _page("editor.html", root="../", board=board, row=row, examples=examples))
            if examples:
                with_examples.add(row.page)
        leaderboard.save(out / "leaderboard.json")
        write_atomic(out / "leaderboard.md", as_markdown(leaderboard))
        write_atomic(out / "leaderboard.csv", as_csv(leaderboard))
        write_atomic(out / "leaderboard.tex", as_latex(leaderboard))
        # GitHub Pages would otherwise read leaderboard.md, and the names in it, as a Jekyll template.
        (out / ".nojekyll").touch()
        index = _page("index.html", root="", leaderboard=leaderboard, with_examples=with_examples)
        write_atomic(out / "index.html", index)
    return Site(out / "index.html", leaderboard, tuple(unreadable))


def _claim(out: Path, pages: tuple[str, ...]) -> None:
    """Claim the names of the new files, and remove the last build's other pages, with the figures in them."""
    if (out / WRITTEN_FILE).exists():
        old = Written.load(out / WRITTEN_FILE).pages
        require_free(out, "only a site", set(pages) - set(old))
    else:
        old = ()
        require_free(out, "a site", (*TOP_FILES, *pages))
    for page in set(old) - set(pages):
        (out / page).unlink(missing_ok=True)
    Written(pages=pages).save(out / WRITTEN_FILE)


def _page(template: str, **values: object) -> str:
    return render_page("scidiagedit.leaderboard", template, tables=tables, **values)
