"""What each table says, once, for the terminal, Markdown, LaTeX and HTML. Nothing here is escaped yet."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from scidiagedit.core.phrases import counted
from scidiagedit.eval.records import CHECK_SCORES, RANKING_SCORES
from scidiagedit.eval.statistics import MIN_PAPERS, Estimate, papers_to_separate
from scidiagedit.leaderboard import meanings
from scidiagedit.leaderboard.board import Board
from scidiagedit.leaderboard.ranking import outcome
from scidiagedit.leaderboard.reported import Reported
from scidiagedit.leaderboard.row import Row

SHORT_HASH = 12
NOTHING = "–"
PARTS = f"The number of tasks is in parentheses. A group of fewer than {MIN_PAPERS} papers has no interval."
TIERS_NOTE = "A task's tier is what its edits require: only labels, local changes, or a change of structure."
# In the order of the columns.
TITLES = {
    "composite": "Composite",
    "semantic": "Semantic",
    "checklist": "Checklist",
    "instruction_win": "Instruction win",
    "aesthetic_win": "Aesthetic win",
    "open_ended": "Open-ended",
    "solved": "Solved",
    "structural": "Structural",
    "verified": "Verified",
    "preserved": "Preserved",
    "editable": "Editable",
    "iaa": "IAA",
    "ista": "ISTA",
}


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """What a number sorts by."""
    interval: str = ""
    tone: Literal["", "better", "worse", "tied"] = ""


@dataclass(frozen=True)
class Column:
    title: str
    meaning: str
    numeric: bool = True
    leading: bool = False
    """The ranking score. Narrow formats give the interval of this column alone."""
    best: Literal["highest", "lowest"] = "highest"


@dataclass(frozen=True)
class TableRow:
    cells: tuple[Cell, ...]
    page: str = ""
    """The page of the run that the line is about."""
    control: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    about: str
    """Where the numbers come from. A table is never shown without it."""
    note: str
    columns: tuple[Column, ...]
    lines: tuple[TableRow, ...]


RANK = Column(
    "Rank",
    "1 is best, and a range is a tie. A control takes no rank: identity returns the input, and oracle the author's "
    "revision, so they mark the ends of the scale.",
    best="lowest",
)
EDITOR = Column("Editor", "The model or program that made the edits.", numeric=False)
WHY = Column("Why", "What keeps the run out of the ranking.", numeric=False)
VERIFICATION = Column(
    "Verification",
    "Only verified runs are ranked. Own run: made by whoever built this table. Recomputed: every score was worked out "
    "again from the submitted outputs. Judged again: the judge was also asked afresh, and agreed.",
    numeric=False,
)
FAILED = Column(
    "Failed",
    "Tasks for which the editor returned nothing usable. They score 0, and count in every mean.",
    best="lowest",
)
COST = Column("US$ a task", "The editor's mean cost where it is known, without the judge's.", best="lowest")
SECONDS = Column("Seconds a task", "The editor's mean time, on the machine of whoever ran it.", best="lowest")


def describe(board: Board) -> str:
    dataset, judge = board.dataset, board.judge
    judged = f"Judge {judge.model} ({judge.evidence} evidence, id {judge.id[:SHORT_HASH]})" if judge else "No judge"
    return (
        f"On “{dataset.name}”, hash {dataset.hash[:SHORT_HASH]}, split {dataset.split}, "
        f"{counted(dataset.tasks, 'task')}: {dataset.origin_phrase}. {judged}."
    )


def main_tables(board: Board) -> list[Table]:
    """The ranking and the runs that are kept out of it, where there are any."""
    return [table for table in (_ranking(board), _unranked(board)) if table.lines]


def detail_tables(board: Board) -> list[Table]:
    """Paired comparisons and breakdowns, where there are any."""
    score = board.ranked_by
    tables = (
        _comparisons(board),
        *(_breakdown(board, name, "tier", TIERS_NOTE, partial(by_tier, score=name)) for name in RANKING_SCORES),
        _breakdown(
            board,
            "verified",
            "edit type",
            "Each column counts only the edits of its type.",
            lambda row: row.verified_by_edit_type,
        ),
        _breakdown(
            board,
            score,
            "edit type",
            "A task counts under every type of edit that it asks for.",
            lambda row: row.by_edit_type,
        ),
        _breakdown(board, score, "subject", "By the paper's primary subject.", lambda row: row.by_subject),
    )
    return [table for table in tables if len(table.columns) > 1]


def by_tier(row: Row, score: str) -> dict[str, Estimate]:
    return {tier: scores[score] for tier, scores in row.by_tier.items() if score in scores}


def against_table(board: Board, row: Row) -> Table:
    """One run's paired comparisons, the controls included."""
    verdicts = {"better": "clearly ahead", "worse": "clearly behind", "tied": "not clearly apart"}
    leads = ((rival, row.against[rival.name]) for rival in board.rows if rival.name in row.against)
    lines = (
        TableRow(
            (Cell(rival.name), difference_cell(lead), Cell(verdicts[outcome(lead)])), rival.page, rival.editor.control
        )
        for rival, lead in leads
    )
    columns = (
        EDITOR,
        Column(f"Lead in {board.ranked_by}", f"The {board.ranked_by} of {row.name}, less that of the row's editor."),
        Column(f"{row.name} is", "Whether that lead is clear.", numeric=False),
    )
    note = f"Differences are taken task by task. {_when_clear(board)}"
    return Table("Against the others", describe(board), note, columns, tuple(lines))


def columns_of(board: Board, row: Row) -> list[Column]:
    """What is measured of one run."""
    return _measurements(board, [row])[0]


def reported_table(reported: Reported) -> Table:
    scores = _in_order(score for row in reported.rows for score in row.scores)
    lines = (
        TableRow(
            (Cell(row.editor), *(_number(row.scores.get(s), ".2f" if s in ("iaa", "ista") else ".3f") for s in scores))
        )
        for row in reported.rows
    )
    columns = (EDITOR, *(Column(TITLES[score], meanings.SCORES[score]) for score in scores))
    return Table("Reported in the paper", f"From {reported.source}.", reported.caveat, columns, tuple(lines))


def score_cell(found: Estimate | None, style: str = ".3f") -> Cell:
    if found is None:
        return Cell(NOTHING)
    interval = "" if found.bounds_nothing else f"[{found.low:{style}}, {found.high:{style}}]"
    return Cell(f"{found.mean:{style}}", found.mean, interval)


def difference_cell(found: Estimate | None) -> Cell:
    if found is None:
        return Cell(NOTHING)
    cell = score_cell(found, "+z.3f")
    return Cell(cell.text, cell.value, cell.interval, outcome(found))


def rank_text(row: Row) -> str:
    if row.rank is None:
        return "control" if row.status == "control" else "not ranked"
    best, worst = row.rank
    return str(best) if best == worst else f"{best}–{worst}"


def verification_cell(row: Row) -> Cell:
    return Cell(row.verification or "not verified")


def group_title(group: str, tasks: int) -> str:
    return f"{group.replace('_', ' ')} ({tasks})"


def _ranking(board: Board) -> Table:
    rows = board.compared
    papers = rows[0].scores[board.ranked_by].papers if rows else 0
    note = (
        f"Verified runs, ranked by {board.ranked_by}. Brackets are 95% intervals from a bootstrap over "
        f"{counted(papers, 'paper')}, with room for papers unlike these. "
        "A range of ranks is a tie: paired comparisons do not separate those editors."
    )
    if rows and (scored := rows[0].scores[board.ranked_by].tasks) < board.dataset.tasks:
        note += f" Only {scored} of the {board.dataset.tasks} tasks have a {board.ranked_by} score."
    if papers < MIN_PAPERS:
        note += f" With fewer than {MIN_PAPERS} papers, intervals are too narrow, and no difference counts as clear."
    elif board.ranked_by == "solved" and papers < (needed := papers_to_separate(board.paired_confidence)):
        note += f" Among this many editors, even a win on every task is clear only with {needed} papers or more."
    columns, cells = _measurements(board, rows)
    lines = (
        TableRow((_rank_cell(row), Cell(row.name), *rest, verification_cell(row)), row.page, row.editor.control)
        for row, rest in zip(rows, cells, strict=True)
    )
    return Table(
        "Ranking", describe(board), note + raster_note(rows), (RANK, EDITOR, *columns, VERIFICATION), tuple(lines)
    )


def _unranked(board: Board) -> Table:
    rows = board.unranked
    columns, cells = _measurements(board, rows)
    lines = (
        TableRow((Cell(row.name), Cell(row.why_unranked or ""), *rest, verification_cell(row)), row.page)
        for row, rest in zip(rows, cells, strict=True)
    )
    note = "These scores cannot be compared with the ranking, or with each other." + raster_note(rows)
    return Table("Not ranked", describe(board), note, (EDITOR, WHY, *columns, VERIFICATION), tuple(lines))


def _measurements(board: Board, rows: Sequence[Row]) -> tuple[list[Column], list[list[Cell]]]:
    """The columns for which some row has a value, and each row's cells."""
    found: dict[Column, list[Cell]] = {}
    for score in _in_order(score for row in rows for score in row.scores):
        found[_score_column(board, score)] = [score_cell(row.scores.get(score)) for row in rows]
    for name in _in_order(name for row in rows for name in row.extra):
        found[_score_column(board, name)] = [score_cell(row.extra.get(name), ".2f") for row in rows]
    found[FAILED] = [_number(row.failed, "d") for row in rows]
    found[COST] = [_number(row.cost_per_task, ".4f") for row in rows]
    found[SECONDS] = [_number(row.seconds_per_task, ".2f") for row in rows]
    kept = {column: cells for column, cells in found.items() if any(cell.value is not None for cell in cells)}
    return list(kept), [list(cells) for cells in zip(*kept.values(), strict=True)]


def _score_column(board: Board, score: str) -> Column:
    return Column(TITLES[score], meanings.scores_on(board)[score], leading=score == board.ranked_by)


def _comparisons(board: Board) -> Table:
    rows = [row for row in board.rows if row.status == "ranked"]
    rivals = rows if len(rows) > 1 else []
    lines = (
        TableRow((Cell(row.name), *(difference_cell(row.against.get(rival.name)) for rival in rivals)), row.page)
        for row in rows
    )
    note = f"The row's {board.ranked_by} less the column's, task by task. {_when_clear(board)}"
    columns = (EDITOR, *(Column(rival.name, f"The lead of the row's editor over {rival.name}.") for rival in rivals))
    return Table("Paired comparisons", describe(board), note, columns, tuple(lines))


def _breakdown(board: Board, score: str, by: str, note: str, part: Callable[[Row], Mapping[str, Estimate]]) -> Table:
    rows = board.compared
    groups = {group: found.tasks for row in rows for group, found in part(row).items()}
    columns = (
        EDITOR,
        *(Column(group_title(group, tasks), _group_meaning(by, group)) for group, tasks in groups.items()),
    )
    lines = (
        TableRow(
            (Cell(row.name), *(score_cell(part(row).get(group)) for group in groups)), row.page, row.editor.control
        )
        for row in rows
    )
    return Table(f"{TITLES[score]}, by {by}", describe(board), f"{note} {PARTS}", columns, tuple(lines))


def _group_meaning(by: str, group: str) -> str:
    known = {"tier": meanings.TIERS, "edit type": meanings.EDIT_TYPES, "subject": meanings.SUBJECTS}[by]
    return known.get(group, f"Tasks from papers whose primary subject is {group}.")


def raster_note(rows: Iterable[Row]) -> str:
    names = [row.name for row in rows if row.raster_outputs and row.scores.keys() & CHECK_SCORES]
    return f" Raster outputs are checked through OCR, which is less exact: {', '.join(names)}." if names else ""


def _when_clear(board: Board) -> str:
    level = f"{100 * board.paired_confidence:.4g}%"
    why = "" if level == "95%" else " That level makes all of one editor's comparisons hold together at 95%."
    return f"A lead is clear if its {level} interval leaves out 0, and there are {MIN_PAPERS} papers or more.{why}"


def _rank_cell(row: Row) -> Cell:
    return Cell(rank_text(row), sum(row.rank) / 2 if row.rank else None)


def _number(value: float | None, style: str) -> Cell:
    return Cell(NOTHING if value is None else format(value, style), value)


def _in_order(scores: Iterable[str]) -> list[str]:
    present = set(scores)
    return [score for score in TITLES if score in present]
