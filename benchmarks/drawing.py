"""How well the measures of `draw` tell right TikZ drawings from subtly wrong ones, on real pdflatex output.

The drawings are invented, and are in tests/draw/cases.toml. The baseline is the lint alone, which is what the product
can say of a drawing with no model and no measures.
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.draw.measure.overlaps import FAULTS, overlaps
from scidiagedit.draw.measure.sketch import Sketch
from scidiagedit.scene.lint import lint
from tests.support.tikz import cases, figures, readings


def main() -> None:
    drawings = list(cases().values())
    count: Counter[str] = Counter()
    for case, figure in zip(drawings, figures([case.code for case in drawings]), strict=True):
        sketch = Sketch(figure)
        found = readings(case.measures, sketch)
        faults = [reading.found for reading in found if reading.holds is False]
        linted = any(finding.kind in FAULTS for finding in lint(figure))
        if case.feedback is None:
            faults += overlaps(sketch)
            outcome = {"right": True, "failed": bool(faults), "failed by lint": linted}
            outcome["undecided"] = any(reading.holds is None for reading in found)
            missed = outcome["failed"] or outcome["undecided"]
        else:
            outcome = {"wrong": True, "caught": bool(faults), "caught by lint": linted}
            outcome["named"] = case.feedback in " ".join(faults)
            missed = not outcome["named"]
        count.update(name for name, happened in outcome.items() if happened)
        if missed:
            print(f"{case.name}: {faults or [reading.found for reading in found]}", file=sys.stderr)
    print("| Figure | Measured | Baseline (lint alone) | Target |\n|---|---|---|---|")
    for title, name, whole, baseline, target in (
        ("Right drawings that are failed", "failed", "right", "failed by lint", "none"),
        ("Right drawings with a measure left to the judge", "undecided", "right", None, "few"),
        ("Wrong drawings that are failed", "caught", "wrong", "caught by lint", "all"),
        ("Wrong drawings whose feedback names the fault", "named", "wrong", None, "all"),
    ):
        shown = f"{count[baseline]} of {count[whole]}" if baseline else "n/a"
        print(f"| {title} | {count[name]} of {count[whole]} | {shown} | {target} |")


if __name__ == "__main__":
    main()
