"""The leaderboard as JSON, terminal text, Markdown, CSV and LaTeX."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

from scidiagedit.core.files import Document
from scidiagedit.core.pages import markdown, one_line
from scidiagedit.core.tables import Alignment, aligned_table, csv_table
from scidiagedit.eval.records import SCORES
from scidiagedit.leaderboard.board import Board
from scidiagedit.leaderboard.escaping import latex
from scidiagedit.leaderboard.reported import Reported
from scidiagedit.leaderboard.row import Row
from scidiagedit.leaderboard.tables import EDITOR, Cell, Column, Table, detail_tables, main_tables, reported_table

TEXT_WIDTH = 110
CSV_COLUMNS = (
    "board", "editor", "status", "rank_best", "rank_worst", "ranked_by",
    *(score + end for score in SCORES for end in ("", "_low", "_high")),
    "tasks", "failed", "raster_outputs", "cost_per_task", "judge_cost_per_task", "seconds_per_task", "why_unranked",
    "dataset", "dataset_hash", "split", "split_tasks", "origin", "judge", "judge_id", "renderer", "checks_version",
    "verification",
)  # fmt: skip
LATEX_HEAD = r"""% Made by scidiagedit. \input this file, or copy a table from it.
% No package is needed. booktabs gives finer rules, and graphicx shrinks a wide table to fit.
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}
\providecommand{\fittable}[1]{\sbox0{#1}\ifdefined\resizebox\ifdim\wd0>\linewidth
  \sbox0{\resizebox{\linewidth}{!}{#1}}\fi\fi\usebox0}
"""
LATEX_TABLE = r"""
\begin{table}[htbp]
\centering\small\setlength{\tabcolsep}{4pt}
\caption{%s}
\smallskip
\fittable{\begin{tabular}{%s}
\toprule
%s
\midrule
%s
\bottomrule
\end{tabular}}
\end{table}
"""


class Leaderboard(Document):
    """`leaderboard.json`."""

    FORMAT_VERSION = 2

    boards: tuple[Board, ...]
    reported: Reported

    def headings(self) -> Iterator[tuple[str, str, Board]]:
        """Each board, after its heading and what sets it apart from the first."""
        for number, board in enumerate(self.boards, start=1):
            split = "all splits" if board.dataset.split == "all" else f"{board.dataset.split} split"
            name = f"{board.dataset.name}, {split}"
            heading = f"Board {number}: {name}" if len(self.boards) > 1 else name
            apart = f"Not comparable with board 1. Different {', '.join(board.differs_in)}." if number > 1 else ""
            yield heading, apart, board


def as_text(leaderboard: Leaderboard) -> str:
    blocks = []
    for heading, apart, board in leaderboard.headings():
        if len(leaderboard.boards) > 1:
            blocks.append(_wrapped(f"{heading}. {apart}"))
        blocks += map(_text_table, main_tables(board))
    return "\n\n".join(blocks) or "No results have been submitted."


def as_markdown(leaderboard: Leaderboard) -> str:
    blocks = ["# Leaderboard"]
    if not leaderboard.boards:
        blocks.append("No results have been submitted.")
    for heading, apart, board in leaderboard.headings():
        blocks += [f"## {markdown(heading)}", apart]
        blocks += (_markdown_table(table, "###", intervals=False) for table in main_tables(board))
        blocks += (_markdown_table(table, "###", intervals=True) for table in detail_tables(board))
    blocks.append(_markdown_table(reported_table(leaderboard.reported), "##", intervals=False))
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_latex(leaderboard: Leaderboard) -> str:
    tables = [_latex_table(table, apart) for _, apart, board in leaderboard.headings() for table in main_tables(board)]
    return "".join([LATEX_HEAD, *tables, _latex_table(reported_table(leaderboard.reported), "")])


def as_csv(leaderboard: Leaderboard) -> str:
    """One line a run. The paper's rows are left out, so that no sort can mix them with measured ones."""
    lines = csv_lines(leaderboard)
    rows = (
        (one_line(cell) if isinstance(cell, str) else cell for cell in map(line.get, CSV_COLUMNS)) for line in lines
    )
    return csv_table(CSV_COLUMNS, rows, quote_text=True)


def csv_lines(leaderboard: Leaderboard) -> list[dict[str, object]]:
    boards = enumerate(leaderboard.boards, start=1)
    return [{"board": number, **_csv_fields(board, row)} for number, board in boards for row in board.rows]


def _csv_fields(board: Board, row: Row) -> dict[str, object]:
    fields: dict[str, object] = {
        "editor": row.name,
        "failed": row.failed,
        "dataset": board.dataset.name,
        "dataset_hash": board.dataset.hash,
        "split": board.dataset.split,
        "split_tasks": board.dataset.tasks,
        "origin": board.dataset.origin,
        **board.model_dump(include=set(CSV_COLUMNS) - {"dataset", "judge"}),
        **row.model_dump(include=set(CSV_COLUMNS) - {"editor"}),
    }
    if row.rank:
        fields["rank_best"], fields["rank_worst"] = row.rank
    if board.judge:
        fields |= {"judge": board.judge.model, "judge_id": board.judge.id}
    for score, found in row.scores.items():
        fields |= {score: found.mean, f"{score}_low": found.low, f"{score}_high": found.high}
    return fields


def _grid(table: Table, escape: Callable[[str], str], *, intervals: bool = False) -> list[list[str]]:
    """The header and the lines, with all intervals or only those of the ranking score."""

    def shown(column: Column, cell: Cell) -> str:
        if cell.value is None:
            return escape(cell.text)
        text = cell.text.replace("–", escape("–"))
        return f"{text} {cell.interval}".strip() if intervals or column.leading else text

    header = [escape(column.title) for column in table.columns]
    return [header, *(list(map(shown, table.columns, line.cells)) for line in table.lines)]


def _text_table(table: Table) -> str:
    """Columns that do not fit go on below, after the editors' names again."""
    grid, alignments = _grid(table, one_line), _alignments(table)

    def block(columns: Sequence[int]) -> str:
        header, *lines = ([cells[column] for column in columns] for cells in grid)
        return aligned_table(header, lines, [alignments[column] for column in columns], "simple")

    blocks: list[list[int]] = [[]]
    for column in range(len(table.columns)):
        if len(blocks[-1]) > 2 and max(map(len, block([*blocks[-1], column]).splitlines())) > TEXT_WIDTH:
            blocks.append([table.columns.index(EDITOR)])
        blocks[-1].append(column)
    return "\n\n".join([_wrapped(f"{table.title}. {table.about}"), *map(block, blocks), _wrapped(table.note)])


def _alignments(table: Table) -> list[Alignment]:
    return ["right" if column.numeric else "left" for column in table.columns]


def _wrapped(text: str) -> str:
    return textwrap.fill(one_line(text), TEXT_WIDTH, break_on_hyphens=False)


def _markdown_table(table: Table, level: str, *, intervals: bool) -> str:
    header, *rows = _grid(table, markdown, intervals=intervals)
    lines = aligned_table(header, rows, _alignments(table))
    return "\n\n".join([f"{level} {table.title}", markdown(table.about), lines, markdown(table.note)])


def _latex_table(table: Table, apart: str) -> str:
    header, *lines = (" & ".join(cells) + r" \\" for cells in _grid(table, latex))
    caption = latex(f"{table.title}. {table.about} {table.note} {apart}")
    alignment = "".join(side[0] for side in _alignments(table))
    return LATEX_TABLE % (caption, alignment, header, "\n".join(lines))
