"""How many real revisions become tasks with no model, and what those tasks are like.

    python benchmarks/tasks.py [FOLDER...]

The folders are the corpus's, by name. `set-aside` is for measuring only: nothing may be tuned on it.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import scidiagedit as sde

SHARED = Path(__file__).parents[2] / "shared"
TARGETS = {
    "yield": "≥ 0.55", "coordinates": "≤ 0.03", "only_labels": "≤ 0.25", "types_precision": "≥ 0.80",
    "types_recall": "≥ 0.80",
}  # fmt: skip


def measured(name, scratch):
    dataset = sde.build([SHARED / "corpus" / name], scratch / name)
    command = [sys.executable, SHARED / "score/tasks.py", scratch / name, SHARED / f"corpus/labels/{name}.jsonl"]
    tiers = Counter(task.annotation.tier for task in dataset.tasks())
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout) | {"tiers": dict(tiers)}


def main():
    names = sys.argv[1:] or ["set-aside", "more-revisions", "revisions"]
    with tempfile.TemporaryDirectory() as scratch:
        columns = [measured(name, Path(scratch)) for name in names]
    print(f"| Figure | {' | '.join(names)} | Target |\n|---|{'---|' * len(names)}---|")
    for figure in columns[0]:
        print(f"| {figure} | {' | '.join(str(each[figure]) for each in columns)} | {TARGETS.get(figure, '')} |")


if __name__ == "__main__":
    main()
