"""Tables as CSV, Markdown and terminal text, in which text stays text. pandas is imported only to write one."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd

FORMULA = re.compile(r"'*[=+@＝＋＠－\t\r-]")

Alignment = Literal["left", "right"]


def frame(header: Sequence[str], rows: Iterable[Iterable[object]]) -> "pd.DataFrame":
    """The cells stay as they are, so a count does not become a float beside an empty cell."""
    import pandas as pd

    return pd.DataFrame([list(row) for row in rows], columns=list(header), dtype=object)


def csv_table(header: Sequence[str], rows: Iterable[Iterable[object]], *, quote_text: bool = False) -> str:
    """A spreadsheet runs none of its text as a formula. With `quote_text`, nor does one that splits at semicolons."""
    cells = ([f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row] for row in rows)
    quoting = csv.QUOTE_NONNUMERIC if quote_text else csv.QUOTE_MINIMAL
    lines = frame(header, cells).to_csv(index=False, header=False, lineterminator="\n", quoting=quoting)  # type: ignore[call-overload]
    return f"{','.join(header)}\n{lines}"


def aligned_table(
    header: Sequence[str],
    rows: Iterable[Iterable[str]],
    alignments: Sequence[Alignment] | None = None,
    style: Literal["pipe", "simple"] = "pipe",
) -> str:
    """Markdown, or with `simple`, text for a terminal. The cells are escaped already."""
    return frame(header, rows).to_markdown(index=False, tablefmt=style, colalign=alignments, disable_numparse=True)
