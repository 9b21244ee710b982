"""Tables as CSV, Markdown and terminal text, in which text stays text. Each library is imported only when needed."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Literal

FORMULA = re.compile(r"'*[=+@＝＋＠－\t\r-]")

Alignment = Literal["left", "right"]


def csv_table(header: Sequence[str], rows: Iterable[Iterable[object]], *, quote_text: bool = False) -> str:
    """A spreadsheet runs none of its text as a formula. With `quote_text`, nor does one that splits at semicolons."""
    import pandas as pd

    cells = ([f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row] for row in rows)
    quoting = csv.QUOTE_NONNUMERIC if quote_text else csv.QUOTE_MINIMAL
    # As objects, so that a count does not become a float beside an empty cell.
    table = pd.DataFrame(cells, columns=list(header), dtype=object)
    lines = table.to_csv(index=False, header=False, lineterminator="\n", quoting=quoting)  # type: ignore[call-overload]
    return f"{','.join(header)}\n{lines}"


def aligned_table(
    header: Sequence[str],
    rows: Iterable[Iterable[str]],
    alignments: Sequence[Alignment] | None = None,
    style: Literal["pipe", "simple"] = "pipe",
) -> str:
    """Markdown, or with `simple`, text for a terminal. The cells are escaped already."""
    from tabulate import tabulate

    return str(tabulate(list(map(list, rows)), header, tablefmt=style, colalign=alignments, disable_numparse=True))
