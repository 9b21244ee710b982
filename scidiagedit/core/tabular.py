"""Lists and tables as people type them and as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from scidiagedit.core.errors import UserError
from scidiagedit.core.tables import FORMULA, csv_table

T = TypeVar("T")

# Room for a million ids with their titles.
LARGEST_FILE = 200 * 2**20
SEPARATORS = ",;\t|"
# Titles and notes above a header take a few lines, not pages.
HEADER_WITHIN = 50
# A spreadsheet's errors, such as #REF!, stand where a value was lost, and must not pass for comments.
COMMENT = re.compile(r"(?:^|\s)#(?!N/A|[A-Z/0]+[!?]).*")
LOOKS_LIKE_AN_ID = re.compile(r"\d{3,5}\.\d{3}|[\w.-]+/\d{6}")


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]
    """Stripped text by column. A column that the file lacks is an empty string."""


def read_text(path: Path) -> str:
    """A hand-made file's text, without a byte-order mark and with `\\n` line ends."""
    if path.stat().st_size > LARGEST_FILE:
        raise UserError(f"{path} is larger than {LARGEST_FILE >> 20} MiB. Split it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, 'CSV UTF-8').") from None


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), aliases: Mapping[str, str] | None = None
) -> list[Row]:
    """The rows below the header that names every `required` column.

    Headers match whatever their case, spacing and punctuation. `aliases` maps other headers to column names,
    the preferred header first.
    """
    rows = _table(path, read_text(path), required, optional, aliases or {}, narrowest=1)
    if rows is None:
        raise UserError(f"{path} has no header row with the columns {', '.join(required)}. Add one.")
    return rows


def read_list(
    path: Path,
    column: str,
    parse: Callable[[str], T | None],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
) -> list[tuple[T | None, Row]]:
    """The entries in a table's `column`, or in a plain list, each with its value: None if `parse` cannot read it.

    In a plain list a line may hold several values, or values beside notes. Words above the first value are a title.
    """
    text = read_text(path)
    rows = _table(path, text, [column], optional, aliases or {}, narrowest=2)
    if rows is not None:
        return [(parse(row.cells[column]), row) for row in rows]
    entries: list[tuple[T | None, Row]] = []
    titles = set()
    for number, line in enumerate(text.split("\n"), start=1):
        line = COMMENT.sub("", line).strip()
        found = list(_entries_in(line, parse))
        if not found and not entries:
            titles.add(line)
        elif not found and line not in titles and re.search(r"\w", line):
            found = [line]
        entries += [(parse(entry), Row(number, dict.fromkeys(optional, "") | {column: entry})) for entry in found]
    return entries


def write_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """CSV that a spreadsheet opens as UTF-8, and in which it runs no text as a formula. `read_table` reads it back."""
    return f"\N{BYTE ORDER MARK}{csv_table(header, rows)}"


def name_key(name: object) -> str:
    """A column's or a setting's name, whatever its case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


def _entries_in(line: str, parse: Callable[[str], object]) -> Iterator[str]:
    """The values on a line, and the words that look like mistyped ones."""
    for cell in re.split(f"[{SEPARATORS}]", line):
        cell = cell.strip().strip("\"'")
        words = [word.strip("\"'<>()[].") for word in cell.split()]
        if sum(parse(word) is not None for word in words) < 2 and parse(cell) is not None:
            yield cell
        else:
            yield from (word for word in words if parse(word) is not None or LOOKS_LIKE_AN_ID.match(word))


def _table(
    path: Path, text: str, required: Sequence[str], optional: Sequence[str], aliases: Mapping[str, str], narrowest: int
) -> list[Row] | None:
    columns = (*required, *optional)
    by_key = {name_key(name): name for name in columns} | {name_key(header): name for header, name in aliases.items()}
    # A title can look like a header, so the header is the row that names the most columns and has the most cells.
    headers = [
        (len(named), sum(map(bool, cells)), len(cells), -line, separator, cells)
        for separator in SEPARATORS
        for line, cells in islice(_records(path, text, separator), HEADER_WITHIN)
        if (named := {by_key[key] for key in map(name_key, cells) if key in by_key}) >= set(required)
    ]
    if not headers or max(headers)[1] < narrowest:
        return None
    *_, above, separator, header = max(headers)
    header_line, keys = -above, [name_key(cell) for cell in header]
    places: dict[str, int] = {}
    for key, name in by_key.items():
        if key in keys and name not in places:
            if keys.count(key) > 1:
                raise UserError(
                    f"{path}, line {header_line}: two columns are named {header[keys.index(key)]}. Remove one."
                )
            places[name] = keys.index(key)
    rows = []
    for line, cells in _records(path, text, separator):
        # Files that were joined end to end repeat their header.
        if line <= header_line or cells == header or COMMENT.match(cells[0]):
            continue
        if any(cells[len(header) :]):
            raise UserError(
                f"{path}, line {line}: more cells than the header has. Quote text that holds {separator!r}."
            )
        cells += [""] * (len(header) - len(cells))
        rows.append(Row(line, {name: cells[places[name]] if name in places else "" for name in columns}))
    return rows


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            # Empty rows go, and so do rules and fences around a pasted table.
            if any(re.search(r"\w", cell) for cell in record):
                yield (
                    reader.line_num,
                    [(cell.removeprefix("'") if FORMULA.match(cell) else cell).strip() for cell in record],
                )
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: {error}. Check its quotation marks.") from None
