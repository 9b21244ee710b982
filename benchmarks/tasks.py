"""How many real revisions become tasks with no model, and what those tasks are like.

    python benchmarks/tasks.py [FOLDER...] [--release COMMAND] [--keep DIR]

The folders are the corpus's, by name. `set-aside` is for measuring only: nothing may be tuned on it.
Each build starts with empty caches. COMMAND runs release 0.1, whose build of the first folder is timed too.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from clock import timed

import scidiagedit as sde

SHARED = Path(__file__).parents[2] / "shared"
TARGETS = {
    "yield": "≥ 0.55", "coordinates": "≤ 0.03", "only_labels": "≤ 0.25", "types_precision": "≥ 0.80",
    "types_recall": "≥ 0.80",
}  # fmt: skip


def cpu_of_build(command, name, out):
    with tempfile.TemporaryDirectory() as cache:
        line = [*command, "build", SHARED / "corpus" / name, "--out", out]
        environment = os.environ | {"XDG_CACHE_HOME": cache}
        return round(timed(subprocess.run, line, env=environment, stdout=sys.stderr, check=True)[1])


def measured(name, scratch):
    seconds = cpu_of_build([sys.executable, "-m", "scidiagedit"], name, scratch / name)
    command = [sys.executable, SHARED / "score/tasks.py", scratch / name, SHARED / f"corpus/labels/{name}.jsonl"]
    tiers = Counter(task.annotation.tier for task in sde.Dataset.open(scratch / name).tasks())
    scores = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return scores | {"tiers": dict(tiers), "CPU seconds": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=["set-aside", "more-revisions"])
    parser.add_argument("--release")
    parser.add_argument("--keep", type=Path, help="an empty folder for the datasets")
    options = parser.parse_args()
    names = options.names
    with tempfile.TemporaryDirectory() as scratch:
        columns = [measured(name, options.keep or Path(scratch)) for name in names]
        released = options.release and cpu_of_build([options.release], names[0], Path(scratch) / "released")
    print(f"| Figure | {' | '.join(names)} | Target |\n|---|{'---|' * len(names)}---|")
    for figure in columns[0]:
        print(f"| {figure} | {' | '.join(str(each[figure]) for each in columns)} | {TARGETS.get(figure, '')} |")
    if released:
        print(f"\nCPU over release 0.1's {released} s: {columns[0]['CPU seconds'] / released:.2f} (target: ≤ 0.5)")


if __name__ == "__main__":
    main()
