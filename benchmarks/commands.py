"""The CPU time of every command, and of its Python function, on a small and a large invented input.

    python benchmarks/commands.py > benchmarks/commands.md

It takes about 6 minutes on one core, and needs Linux, git, pdflatex and bubblewrap. The models are scripted.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from itertools import count, cycle, islice
from pathlib import Path
from typing import NamedTuple

import requests
import typer
from clock import cpu_seconds

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.splits import split_of
from scidiagedit.cli.main import commands
from tests.support.agents import appends, in_turn, renames
from tests.support.classroom import Classroom, Script, quiz
from tests.support.diagrams import arrow, node, svg
from tests.support.judges import always_first
from tests.support.model_server import ModelServer
from tests.support.papers import chain_pdf, source_with
from tests.support.tikz import number_line


class Size(NamedTuple):
    papers: int
    """Each gives one task."""
    files: int
    boxes: int


SMALL, LARGE = Size(papers=3, files=1, boxes=4), Size(papers=12, files=4, boxes=48)
METHOD = f"""\
CPU seconds of a new process and its children, run once on one core with an empty cache and scripted models, and their ratio to starting Python and drawing the same figures once.
Small is {SMALL.papers} invented papers or tasks, {SMALL.files} file or description, or a figure of {SMALL.boxes} boxes; large is {LARGE.papers}, {LARGE.files} or {LARGE.boxes}. Servers are timed to their first page, and `demo` and `skill` take no input.
"""  # noqa: E501
BASELINE = """
import pathlib, sys
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png
for path in pathlib.Path(sys.argv[1]).glob("*.svg"):
    render_png(Figure.from_svg(path.read_text()))
"""
INSTRUCTION = "Rename Encoder to Backbone."


class Job(NamedTuple):
    line: str
    call: str | None = None
    figures: str = "drawn/tasks"
    """The folder that its baseline draws."""


def jobs(size):
    """In an order in which each finds what it reads."""
    pdfs, svgs = (" ".join(f"files/{n}.{suffix}" for n in range(size.files)) for suffix in ("pdf", "svg"))
    yield Job("mine papers --out work")
    yield Job("annotate work")
    yield Job("curate work")
    yield Job("export work --out dataset")
    yield Job("build papers --out built", "build('papers', 'py/built')")
    yield Job("rebuild ids.txt --from papers --out rebuilt", "rebuild('ids.txt', 'py/rebuilt', papers='papers')")
    yield Job("import dataset --out imported", "import_dataset('dataset', 'py/imported')")
    yield Job("inputs dataset --split all --out inputs")
    yield Job(
        "eval dataset --split all --editor rules --out rules", "evaluate('dataset', 'rules', 'py/rules', split='all')"
    )
    yield Job("compare rules identity", "compare('rules', 'identity')")
    yield Job("calibrate dataset --split all --judge judge")
    yield Job("study rules identity")
    yield Job("leaderboard rules identity --out site", "build_leaderboard(['rules', 'identity'], 'py/site')")
    yield Job("submit rules --dataset dataset", "submit('rules', 'py/submission', dataset='dataset')")
    yield Job("verify rules --dataset dataset", "verify('rules', dataset='dataset')")
    yield Job("admit proposal")
    yield Job("publish leaderboard --out published")
    yield Job(
        "evolve dataset --model agent --epochs 1 --out evolved",
        "evolve_skill('dataset', 'py/evolved', model='agent', epochs=1)",
    )
    yield Job("transfer dataset evolved --no-starting-skill --out transferred")
    yield Job(f"vectorize {pdfs} --out vectorized", figures="files")
    yield Job(f"render {svgs} --out rendered", figures="files")
    yield Job(
        "draw descriptions.txt --model teacher --out diagrams",
        f"draw_diagrams({descriptions(size)}, 'py/diagrams', model='teacher')",
        "files",
    )
    yield Job(
        f"edit one/before.svg '{INSTRUCTION}' --model agent --out edited.svg",
        f"edit_figure('one/before.svg', '{INSTRUCTION}', 'py/edited.svg', model='agent')",
        "one",
    )
    yield Job("lint one/before.svg", figures="one")
    yield Job("diff one/before.svg one/after.svg", figures="one")
    if size == SMALL:
        yield Job("skill --out skills", figures="nothing")
        yield Job("demo", "demo('py/demo')", "drawn/demo")


def main():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with ModelServer(scripted, record=False) as server:
        small, large = (dict(measure(size, server)) for size in (SMALL, LARGE))
    print(METHOD, "| Command or function | Small | Ratio | Large | Ratio |\n|---|--:|--:|--:|--:|", sep="\n")
    for name in small:
        cells = (f"{row[0]:.2f} | {row[0] / row[1]:.1f}" if row else "– | –" for row in (small[name], large.get(name)))
        print(f"| `{name}` | {' | '.join(cells)} |")
    if untimed := set(typer.main.get_command(commands()).commands) - set(small):
        sys.exit(f"error: these commands were not timed: {', '.join(sorted(untimed))}")


def measure(size, server):
    """Yield each name, with its seconds and its baseline's."""
    with tempfile.TemporaryDirectory() as scratch:
        bench, baselines = Bench(Path(scratch), server), {}
        write_inputs(bench.folder, size)
        for job in jobs(size):
            name, *_ = words = shlex.split(job.line)
            took = {name: (bench.serve if name in ("curate", "study") else bench.run)("-m", "scidiagedit", *words)}
            if job.call:
                took[f"sde.{job.call.partition('(')[0]}"] = bench.run(
                    "-c", f"import scidiagedit as sde; sde.{job.call}"
                )
            prepare_after(name, bench)
            if job.figures not in baselines:
                baselines[job.figures] = bench.run("-c", BASELINE, job.figures)
            for each, seconds in took.items():
                print(f"{each}: {seconds:.2f} s", file=sys.stderr)
                yield each, (seconds, baselines[job.figures])


def prepare_after(name, bench):
    """What later jobs read, made from what this one wrote. It is not timed."""
    folder = bench.folder
    if name == "export":
        (folder / "ids.txt").write_text("\n".join(Dataset.open(folder / "dataset").task_ids("all")))
    elif name == "eval":
        bench.run("-m", "scidiagedit", "eval", "dataset", "--split", "all", "--editor", "identity", "--out", "identity")
    elif name == "submit":
        write(folder / "leaderboard/datasets.txt", "../dataset")
        bench.git("init", "--initial-branch", "main")
        bench.commit()
        bench.git("switch", "--create", "proposal")
        shutil.copytree(folder / "rules/submission", folder / "leaderboard/results")
        bench.commit()
        bench.git("switch", "main")
    elif name == "admit":
        bench.git("switch", "proposal")
    elif name == "demo":
        for task in Dataset.open(folder / "demo-output/dataset").tasks("all"):
            write(folder / f"drawn/demo/{task.task_id}-before.svg", task.input.self_contained())
            write(folder / f"drawn/demo/{task.task_id}-after.svg", task.target.self_contained())


class Bench:
    """Runs Python in a folder, with none of the user's own endpoints, keys or caches."""

    def __init__(self, folder, server):
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if name == "PATH" or name.startswith("PYTHON")}
        self._variables = inherited | server.environment | {"HOME": str(folder), "SCIDIAGEDIT_ARXIV_URL": "off"}

    def run(self, *arguments):
        before = cpu_seconds(own=False)
        with self._start(arguments) as process:
            printed, _ = process.communicate()
        if process.returncode:
            sys.exit(f"error: {shlex.join(arguments)} failed:\n{printed}")
        return cpu_seconds(own=False) - before

    def serve(self, *arguments):
        before = cpu_seconds(own=False)
        with self._start(arguments) as process:
            try:
                address = next((line.split()[1] for line in process.stdout if line.startswith("Open http")), None)
                if address is None:
                    sys.exit(f"error: {shlex.join(arguments)} served no page")
                requests.get(address, timeout=60).raise_for_status()
            finally:
                process.send_signal(signal.SIGTERM)
        return cpu_seconds(own=False) - before

    def git(self, command, *arguments):
        line = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", command, *arguments]
        subprocess.run(line, cwd=self.folder, env=self._variables, check=True, capture_output=True)

    def commit(self):
        self.git("add", "leaderboard")
        self.git("commit", "--message", "A change")

    def _start(self, arguments):
        variables = self._variables | {"XDG_CACHE_HOME": tempfile.mkdtemp(dir=self.folder)}
        line = [sys.executable, *arguments]
        return subprocess.Popen(
            line, cwd=self.folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )


def write_inputs(folder, size):
    (folder / "papers").mkdir()
    names = (f"0000.{number:05}" for number in count(1))
    for number, split in enumerate(islice(cycle(("train", "validation", "test")), size.papers)):
        paper = next(name for name in names if split_of(name) == split)
        for version, first in (("v1", "Encoder"), ("v2", "Backbone")):
            source = source_with({"model.pdf": chain(first, number)})
            (folder / f"papers/{paper}{version}.tar.gz").write_bytes(source)
            write(folder / f"drawn/tasks/{paper}{version}.svg", grid(chain(first, number)))
    for number in range(size.files):
        write(folder / f"files/{number}.svg", grid(chain("Encoder", number)))
        (folder / f"files/{number}.pdf").write_bytes(chain_pdf(chain("Encoder", number)))
    for name, first in (("before", "Encoder"), ("after", "Backbone")):
        write(folder / f"one/{name}.svg", grid([first, *(f"Stage {number}" for number in range(1, size.boxes))]))
    write(folder / "descriptions.txt", "\n".join(descriptions(size)))


def chain(first, number):
    return [first, f"Stage {number}", f"Mixer {7 * number}", f"Head {13 * number}"]


def grid(labels, across=4):
    """Rows of boxes, joined by arrows."""
    body = []
    for place, label in enumerate(labels):
        row, column = divmod(place, across)
        x, y = 75 + 150 * column, 40 + 60 * row
        body += [node(label, x, y), arrow((x - 95, y), (x - 56, y)) if column else ""]
    return svg(body, f"0 0 {150 * across} {y + 40}")


def descriptions(size):
    return [f"A number line from 0 to 10 with a dot at {number}." for number in range(size.files)]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def scripted(request):
    """Each model's name says which rule answers. The agent's also serves as its Coach."""
    if request.body["model"] == "judge":
        return always_first(request)
    if request.body["model"] == "teacher":
        scripts = {text: Script(quiz(text), [number_line(dot)]) for dot, text in enumerate(descriptions(LARGE))}
        return Classroom(scripts)(request)
    return in_turn(*renames(), "Done.")(request) if request.tools else appends("Check each label.")


if __name__ == "__main__":
    main()
