"""Write the demo's invented papers to scidiagedit/pipeline/sample. Run it as `python tools/make_sample.py`."""

import csv
import io
from pathlib import Path

from sample.papers import AUTHORS, PAPERS

from scidiagedit.core.files import write_atomic

FOLDER = Path(__file__).parents[1] / "scidiagedit" / "pipeline" / "sample"


def main() -> None:
    table = io.StringIO()
    rows = csv.writer(table, lineterminator="\n")
    rows.writerow(("paper", "title", "authors", "subject", "licence", "invented"))
    for paper in PAPERS:
        rows.writerow((paper.arxiv_id, paper.title, AUTHORS, paper.subject, "CC0", "yes"))
        for name, data in map(paper.file, (1, 2)):
            write_atomic(FOLDER / name, data)
    write_atomic(FOLDER / "papers.csv", table.getvalue())


if __name__ == "__main__":
    main()
