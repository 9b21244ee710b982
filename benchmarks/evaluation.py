"""How fast and how dependable `eval` is, against a scripted model server on loopback.

    python benchmarks/evaluation.py [--only speed,faults,scale] [--dataset DATASET]

The demo's tasks, or those of DATASET, are repeated under new ids until there are enough. The server's answers follow
a rule: they measure the harness, and no model. `speed` is wall time, and needs a quiet machine.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from clock import cpu_seconds

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.core.files import digest
from scidiagedit.eval.records import Run, Summary
from scidiagedit.pipeline.demo import SAMPLE
from scidiagedit.svg.document import parse
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.replies import svg_in
from scidiagedit.svg.units import view_box
from tests.support.diagrams import label, svg
from tests.support.judges import always_first, scripted_judge
from tests.support.model_server import ModelServer
from tests.support.tasks import task_of

LATENCY = 5
CONCURRENCY = 32
FAULT_RATE = 0.2
MOST_OVERHEAD = 1.2
MOST_TIME_AT_TENFOLD = 11
MOST_MEMORY_AT_TENFOLD = 1.5


class Row(NamedTuple):
    figure: str
    measured: object
    baseline: object
    target: object
    met: bool


class Took(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peaks of the command and of its workers, added up."""
    printed: str


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="speed,faults,scale")
    parser.add_argument("--dataset", type=Path)
    parser.add_argument("--tasks", type=int, default=364)
    parser.add_argument("--fault-tasks", type=int, default=48)
    arguments = parser.parse_args()
    parts = [{"speed": speed, "faults": faults, "scale": scale}[name] for name in arguments.only.split(",")]
    met = True
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
        if arguments.dataset is None and parts != [scale]:
            arguments.dataset = scratch / "demo"
            scidiagedit("build", SAMPLE, "--out", arguments.dataset)
        print("| Figure | Measured | Baseline | Target | Met |\n|---|---|---|---|---|")
        for row in (row for part in parts for row in part(scratch, arguments)):
            print(f"| {' | '.join(map(str, row[:-1]))} | {'yes' if row.met else 'NO'} |", flush=True)
            met &= row.met
    sys.exit(not met)


def speed(scratch, arguments):
    dataset = repeated(Dataset.open(arguments.dataset).tasks(), arguments.tasks, scratch / "speed")
    out = scratch / "speed-run"
    with ModelServer(editor_and(arbitrary_judge), latency=LATENCY, record=False) as server:
        first = evaluate(dataset, out, server)
        calls, complete = server.calls, Summary.load(out / "summary.json").partial is None
        again = evaluate(dataset, out, server)
    ideal = calls * LATENCY / CONCURRENCY
    yield Row(
        f"Wall time: {arguments.tasks} tasks, {calls:,} calls of {LATENCY} s, {server.most_at_once} at once",
        f"{first.wall:.0f} s, {first.wall / ideal:.2f}x ({first.cpu:.0f} CPU s)",
        f"{ideal:.0f} s: calls x latency / concurrency",
        f"at most {MOST_OVERHEAD}x",
        complete and first.wall <= MOST_OVERHEAD * ideal,
    )
    more = server.calls - calls
    yield Row("Calls in a second run", f"{more} ({again.cpu:.0f} CPU s)", f"{calls:,} in the first", 0, more == 0)


def faults(scratch, arguments):
    count = arguments.fault_tasks
    dataset = repeated(Dataset.open(arguments.dataset).tasks(), count, scratch / "faults")
    out, scores, calls = scratch / "faults-run", {}, {}
    runs = {"clean": (arbitrary_judge, 0), "faulty": (arbitrary_judge, FAULT_RATE), "biased": (always_first, 0)}
    for name, (judge, rate) in runs.items():
        with ModelServer(editor_and(judge), fault_rate=rate, record=False) as server:
            evaluate(dataset, out, server, model=name)
        scores[name] = {result.task_id: result.scores for result in Run.open(out).results()}
        calls[name] = server.calls
    same = sum(
        scores["faulty"].get(task) == clean and "aesthetic_win" in clean for task, clean in scores["clean"].items()
    )
    yield Row(
        f"Tasks scored as with no faults, when {FAULT_RATE:.0%} of replies are 429, 500, cut off or HTML",
        f"{same} of {count}, in {calls['faulty']} calls",
        f"{calls['clean']} calls with no faults",
        "all",
        same == count and calls["faulty"] > calls["clean"],
    )
    wins = sorted({each[name] for each in scores["biased"].values() for name in ("instruction_win", "aesthetic_win")})
    measured = ", ".join(map(str, wins))
    yield Row(
        "Each task's win rates, from a judge that picks the first", measured, "0 or 1 in one order", 0.5, wins == [0.5]
    )
    with ModelServer(always_first, record=False) as server:
        found = json.loads(
            scidiagedit("calibrate", dataset, "--judge", "biased", "--limit", 3, "--json", server=server).printed
        )
    bias = found["position"]
    flagged = any(flag.startswith("position bias") for flag in found["flags"])
    measured = f"{bias['always_first']} of {bias['pairs']}, {'flagged' if flagged else 'not flagged'}"
    yield Row("Comparisons in which `calibrate` sees it pick the first", measured, "–", "flagged", flagged)


def scale(scratch, arguments):
    """The figure is a thin strip, so that the run's own bookkeeping is not hidden by the cost of drawing."""
    before, after = (
        Figure.from_svg(svg([label(word, 100, 16), label("Loss", 300, 16)], "0 0 1200 24"))
        for word in ("Encoder", "Stem")
    )
    task, took = task_of(before, after), []
    for count in (arguments.tasks, 10 * arguments.tasks):
        dataset, out = repeated([task], count, scratch / f"scale-{count}"), scratch / f"scale-{count}-run"
        with ModelServer(editor_and(arbitrary_judge), record=False) as server:
            took.append(evaluate(dataset, out, server, model=f"scale-{count}"))
        summary = Summary.load(out / "summary.json")
        assert not (summary.partial or summary.failed), summary
    for field, name, unit, most in (
        ("cpu", "CPU time", "s", MOST_TIME_AT_TENFOLD),
        ("megabytes", "Peak memory", "MB", MOST_MEMORY_AT_TENFOLD),
    ):
        small, large = (getattr(each, field) for each in took)
        yield Row(
            f"{name} to edit, check, judge and report {10 * arguments.tasks:,} small tasks",
            f"{large:.0f} {unit}, {large / small:.2f}x",
            f"{small:.0f} {unit} for {arguments.tasks}",
            f"at most {most}x",
            large <= most * small,
        )


def repeated(tasks, count, folder):
    """Two copies to a paper."""

    def copies():
        for number, task in enumerate(islice(cycle(tasks), count)):
            instruction = f"{task.annotation.instruction} (copy {number})"
            yield replace(
                task,
                task_id=f"{number:05}-{task.task_id}",
                split="test",
                annotation=task.annotation.model_copy(update={"instruction": instruction}),
                provenance=task.provenance.model_copy(update={"paper": f"paper-{number // 2}"}),
            )

    write_dataset(copies(), folder)
    return folder


def editor_and(judge):
    """As an editor, the server adds a speck of the task's own colour, so that no two tasks share a cached verdict."""

    def answer(request):
        if request.images:
            return judge(request)
        source, number = svg_in(request.text), int(re.search(r"\(copy (\d+)\)", request.text)[1])
        x, y, width, _ = view_box(parse(source))
        speck = f'<rect x="{x}" y="{y}" width="{width / 200}" height="{width / 200}" style="fill:#{number:06x}"/>'
        return f"{source.removesuffix('</svg>')}{speck}</svg>"

    return answer


def _pick(options, *seen):
    return options[int(digest(*seen), 16) % len(options)]


# Its verdicts vary, but only with what it is shown, so a reply that is lost or mixed up changes a score.
arbitrary_judge = scripted_judge(
    lambda question, options, picture: _pick(options or ["cannot tell"], question, picture),
    lambda *shown: _pick(["A", "B", "tie"], *shown),
)


def evaluate(dataset, out, server, model="scripted"):
    options = ["--editor", "single-pass", "--model", model, "--judge", model, "--concurrency", CONCURRENCY]
    return scidiagedit("eval", dataset, "--out", out, *options, server=server)


def scidiagedit(*arguments, server=None):
    """The whole command, start-up and report included, with none of the user's own endpoints or keys."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "SCIDIAGEDIT_"))}
    variables = inherited | {"SCIDIAGEDIT_ARXIV_URL": "off"} | (server.environment if server else {})
    command = [sys.executable, "-m", "scidiagedit", *map(str, arguments)]
    started, used, peaks = time.perf_counter(), cpu_seconds(own=False), {}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        printed = None
        while printed is None:
            peaks |= peak_megabytes(process.pid)
            with suppress(subprocess.TimeoutExpired):
                printed, _ = process.communicate(timeout=0.5)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return Took(time.perf_counter() - started, cpu_seconds(own=False) - used, sum(peaks.values()), printed)


def peak_megabytes(parent):
    """So far, of a process and each of its children. The peak in `getrusage` would count this script's own."""
    peaks = {}
    with suppress(OSError):
        lists = [path.read_text() for path in Path(f"/proc/{parent}/task").glob("*/children")]
        for process in (str(parent), *" ".join(lists).split()):
            if peak := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_text()):
                peaks[process] = int(peak[1]) / 1000
    return peaks


if __name__ == "__main__":
    main()
