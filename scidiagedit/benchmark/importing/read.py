"""A published dataset's ids, instructions and checklists, read before any figure is."""

import logging
import reprlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scidiagedit.benchmark.hub import fetch, fetch_converted, repo_name
from scidiagedit.benchmark.ids import parse_arxiv, parse_task_id, safe_name, year_of
from scidiagedit.benchmark.importing.checklist import Ambiguous, Item, read_items, spellings_in, to_question
from scidiagedit.benchmark.importing.credit import credit_for, names
from scidiagedit.benchmark.importing.mapping import COLUMNS, Mapping, read_mapping
from scidiagedit.benchmark.importing.rows import SAMPLE_FILE, Source, SourceRow
from scidiagedit.benchmark.info import History, Step
from scidiagedit.benchmark.listing import Listing
from scidiagedit.benchmark.splits import split_of
from scidiagedit.benchmark.task import Annotation, Provenance
from scidiagedit.core.errors import ItemError, UserError

log = logging.getLogger(__name__)

FIGURE_ROLES = ("input_svg", "input_image", "panels", "target_svg", "target_image")
REQUIRED = (("task_id",), ("instruction",), ("checklist",))
UNREADABLE = "id, instruction or checklist unreadable"

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 300
_SHORT.maxdict, _SHORT.maxlist = 30, 4


@dataclass(frozen=True)
class Published:
    source: Source
    columns: dict[str, str]
    """The column that plays each role."""
    listings: dict[str, Listing]
    """By the place of the row."""
    history: History


def published_listings(
    source: str, *, mapping: Path | None = None, resplit: bool = False
) -> tuple[list[Listing], History]:
    """The tasks of a dataset on the Hub or in a folder, without their figures."""
    published = read_published(source, fetch(source), read_mapping(mapping), resplit=resplit, required=REQUIRED)
    return list(published.listings.values()), published.history


def read_published(
    name: str, folder: Path, mapping: Mapping, *, resplit: bool, required: tuple[tuple[str, ...], ...]
) -> Published:
    """`required` lists the roles that a column must play, each with its alternatives."""
    repo = None if Path(name).is_dir() else repo_name(name)
    source = Source.find(folder, mapping.files)
    if source is None and repo and mapping.files is None and (converted := fetch_converted(repo)):
        source = Source.find(converted, None)
    if source is None:
        which = f" that match {mapping.files}" if mapping.files else ""
        raise UserError(f"{name} has no Parquet, Arrow or {SAMPLE_FILE} files{which}. Name a dataset's own folder.")
    types = source.columns()
    try:
        columns = _columns(types, mapping, required)
    except ItemError as error:
        raise _mismatch(name, error, types, next(source.rows(types), None)) from None
    history = credit_for(repo, folder, mapping)

    rows = list(source.rows([column for role, column in columns.items() if role not in FIGURE_ROLES]))
    failures: list[tuple[SourceRow | None, ItemError]] = [(None, row) for row in rows if isinstance(row, ItemError)]
    read: list[tuple[SourceRow, list[Item]]] = []
    for row in (row for row in rows if isinstance(row, SourceRow)):
        try:
            read.append((row, read_items(row.cells.get(columns["checklist"]), mapping)))
        except ItemError as error:
            failures.append((row, error))

    used = spellings_in(item for _, items in read for item in items)
    made_by = f"import:{history.source}"
    listings = {}
    for row, items in read:
        try:
            questions = tuple(to_question(item, n, made_by, used, mapping.answers) for n, item in enumerate(items, 1))
            cells = {role: row.cells.get(column) for role, column in columns.items()}
            annotation = Annotation(instruction=_instruction(cells), instruction_by=made_by, checklist=questions)
            task_id, provenance = _identity(cells)
        except Ambiguous as error:
            raise _mismatch(name, error, types, row) from None
        except ItemError as error:
            failures.append((row, error))
            continue
        split = split_of(provenance.paper) if resplit else row.split
        listings[row.place] = Listing(task_id=task_id, split=split, annotation=annotation, provenance=provenance)

    # A few bad rows are the dataset's faults. If most fail, it is our reading of it that is wrong.
    if len(failures) > len(listings):
        raise _mismatch(name, failures[0][1], types, failures[0][0])
    for failed, why in failures:
        log.warning("%s is left out: %s.", failed.place if failed else "a task", why)
    _require_distinct(name, listings)
    funnel = (
        Step(name="Rows published", count=len(rows)),
        Step(name="Annotations read", count=len(listings), left_out={UNREADABLE: len(failures)} if failures else {}),
    )
    return Published(source, columns, listings, history.model_copy(update={"funnel": funnel}))


def _columns(types: dict[str, str], mapping: Mapping, required: tuple[tuple[str, ...], ...]) -> dict[str, str]:
    needed = {role for roles in required for role in roles} | mapping.names.keys()
    columns = {}
    for role in COLUMNS:
        try:
            column = mapping.find(role, types)
        except ItemError:
            if role in needed:
                raise
            continue
        if column:
            columns[role] = column
        elif role in mapping.names:
            raise ItemError(f"it has no column {mapping.names[role]!r}. Correct {role}")
    spare = [column for column, kind in types.items() if kind == "image" and column not in columns.values()]
    if len(spare) == 1 and "input_image" in columns and "target_image" not in columns:
        log.warning("the figure after is taken from %s, the only other column of pictures.", spare[0])
        columns["target_image"] = spare[0]
    for roles in required:
        if not columns.keys() & set(roles):
            raise ItemError(f'no column is known to be the {" or ".join(roles)}. Name it: {roles[0]} = "COLUMN"')
    return columns


def _instruction(cells: dict[str, Any]) -> str:
    if not isinstance(cells["instruction"], str) or not cells["instruction"].strip():
        raise ItemError("its instruction is not text")
    return cells["instruction"].strip()


def _identity(cells: dict[str, Any]) -> tuple[str, Provenance]:
    text = {role: str(cell).strip() for role, cell in cells.items() if isinstance(cell, str | int)}
    if not text.get("task_id"):
        raise ItemError("it has no task id")
    parsed = parse_task_id(text["task_id"])
    known = parsed or parse_arxiv(text.get("paper", ""))
    task_id = str(parsed) if parsed else safe_name(text["task_id"])
    return task_id, Provenance(
        paper=known.arxiv_id if known else text.get("paper") or task_id,
        arxiv_id=known.arxiv_id if known else None,
        old_version=parsed.old_version if parsed else None,
        new_version=parsed.new_version if parsed else None,
        # One licence for a paper is its newest version's at best. The older one's stays unknown.
        new_licence=text.get("figure_licence") or None,
        title=text.get("title") or None,
        authors=names(cells.get("authors")) or None,
        subject=text.get("subject") or None,
        year=year_of(known.arxiv_id) if known else None,
    )


def _require_distinct(name: str, listings: dict[str, Listing]) -> None:
    for task_id, count in Counter(listing.task_id for listing in listings.values()).most_common(1):
        if count > 1:
            first, second, *_ = (place for place, listing in listings.items() if listing.task_id == task_id)
            raise UserError(
                f"{name}: the id {task_id} is in both {first} and {second}. In a --mapping file, choose the files to"
                ' read (files = "data/test-*") or another column (task_id = "COLUMN").'
            )


def _mismatch(name: str, error: ItemError, types: dict[str, str], row: SourceRow | ItemError | None) -> UserError:
    advice = ", in a file given with --mapping" if ' = "' in str(error) else ""
    lines = [f"cannot import {name}: {error}{advice}.", "Columns found:"]
    lines += [f"  {column}: {kind}" for column, kind in types.items()]
    if isinstance(row, SourceRow):
        lines += [f"{row.place}:", *(f"  {column} = {_SHORT.repr(cell)}" for column, cell in row.cells.items())]
    return UserError("\n".join(lines))
