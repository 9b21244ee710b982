"""How the time and memory of `export`, `eval` and `leaderboard` grow from 364 tasks to ten times as many.

    python benchmarks/scale.py [--tasks 364] [--only export,eval,leaderboard]

The tasks are invented and tiny, so that drawing them does not hide what grows with their number. Time is the CPU time
of a command and its workers. It needs Linux, for a process's own peak memory.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from clock import timed

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.annotation.draft import draft
from scidiagedit.benchmark.task import Pair
from scidiagedit.benchmark.work import Work
from scidiagedit.edits.types import EDIT_TYPES
from scidiagedit.svg.figure import Figure
from tests.support.curation import draft_of
from tests.support.made_up_runs import made_up_run
from tests.support.plain_tasks import plain_task

GROWTH = 10
TARGETS = {"CPU seconds": 11, "peak MB": 1.5, "worker's peak MB": 1.5}
TASKS_A_PAPER = 2
RUNS = 3
# The command, which then reports on itself. Its own `ru_maxrss` would start from that of this script.
MEASURED = """
import json, re, resource, sys
from scidiagedit.cli.main import main
try:
    main()
finally:
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
    workers = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(json.dumps([peak / 1024, workers / 1024]))
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, default=364)
    parser.add_argument("--only", default="export,eval,leaderboard", help="eval needs export before it")
    arguments = parser.parse_args()
    sizes = arguments.tasks, arguments.tasks * GROWTH
    stages = {"export": export, "eval": evaluate, "leaderboard": rank}
    print(f"| Figure | Measured: {sizes[1]:,} tasks | Baseline: {sizes[0]:,} tasks | Ratio | Target |")
    print("|---|---:|---:|---:|---:|")
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        for name in arguments.only.split(","):
            few, many = (stages[name](Path(scratch, str(size)), size) for size in sizes)
            for (figure, target), before, after in zip(TARGETS.items(), few, many, strict=True):
                if before:
                    met &= after / before <= target
                    cells = (
                        f"`{name}`, {figure}",
                        f"{after:.1f}",
                        f"{before:.1f}",
                        f"{after / before:.2f}",
                        f"≤ {target}",
                    )
                    print(f"| {' | '.join(cells)} |", flush=True)
    sys.exit(not met)


def export(folder, size):
    work = Work(folder / "work")
    work.folder.mkdir(parents=True)
    work.ledger.touch()
    annotation = draft(pair(0)).annotation
    for number in range(size):
        made = pair(number)
        work.save_pair(made)
        figures = work.pair_file(made.task_id).figures
        work.save_draft(made.task_id, draft_of(figures, annotation))
    return measured("export", work.folder, "--out", folder / "dataset", "--jobs", 1)


def evaluate(folder, size):
    options = ("--editor", "oracle", "--split", "all", "--jobs", 1)
    return measured("eval", folder / "dataset", "--out", folder / "run", *options)


def rank(folder, size):
    chance = random.Random(0)

    def details(number):
        types = tuple(random.Random(number).sample(EDIT_TYPES, 2))
        paper, subject = f"paper-{number // TASKS_A_PAPER}", f"subject-{number // TASKS_A_PAPER % 23}"
        return {"paper": paper, "subject": subject, "edit_types": types, "verified_by_type": dict.fromkeys(types, 0.5)}

    for run in range(RUNS):
        made_up_run(folder / "runs" / str(run), [chance.random() for _ in range(size)], each=details)
    return measured("leaderboard", folder / "runs", "--out", folder / "site")


def pair(number):
    """Each is another file, so that no cache serves one task's picture for another."""

    def strip(*labels):
        texts = "".join(
            f'<text x="{20 + 200 * n}" y="15" font-size="13">{text}</text>' for n, text in enumerate(labels)
        )
        return Figure.from_svg(
            f'<svg xmlns="http://www.w3.org/2000/svg" id="f{number}" viewBox="0 0 900 20">{texts}</svg>'
        )

    provenance = plain_task(number // TASKS_A_PAPER, invented=True).provenance
    before, after = strip("Input", "Encoder", "Pooling", "Output"), strip("Input", "Tokenizer", "Pooling", "Output")
    return Pair(f"{provenance.paper}_figure-{number}_1_2", before, after, provenance)


def measured(*arguments):
    command = [sys.executable, "-c", MEASURED, *map(str, arguments)]
    done, seconds = timed(subprocess.run, command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return [seconds, *json.loads(done.stdout.splitlines()[-1])]


if __name__ == "__main__":
    main()
