"""Claims, what the checks let pass, their false failures, and what scoring costs.

    python benchmarks/checks.py [DATASET] [--only controls|cost|claims|outputs|damage]...

Without DATASET it first builds one from `sources/`, `pdfs/` and `revisions/` of the corpus.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from clock import timed

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from scidiagedit.benchmark.dataset import Dataset  # noqa: E402
from scidiagedit.benchmark.score import score_output  # noqa: E402
from scidiagedit.editors.protocol import EditRequest  # noqa: E402
from scidiagedit.editors.rules.editor import edit  # noqa: E402
from scidiagedit.pipeline.build import build  # noqa: E402
from scidiagedit.scene.read import Reading  # noqa: E402
from scidiagedit.svg.figure import Figure  # noqa: E402
from scidiagedit.svg.render import _png, _prepared, render  # noqa: E402
from tests.support.lookalikes import as_png, retypeset  # noqa: E402

SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
# Each figure of the scoring script, with its baseline and its target.
CLAIMS = {
    "verdict": (0.53, 0.95),
    "text_precision": (0.39, 0.85),
    "text_recall": (0.29, 0.85),
    "types_precision": (0.69, 0.80),
    "types_recall": (0.33, 0.80),
}


OUTPUTS = {
    "careful_solved": (0.97, "≥ 0.93"),
    "sloppy_solved": (0.67, "≤ 0.09"),
    "careful_scored": (1, "≥ 0.8"),
    "sloppy_scored": (1, "≥ 0.8"),
}
DAMAGE = {"noticed": (0.90, "≥ 0.98"), "mean_structural": (0.90, "≤ 0.55")}


def script(name, *arguments):
    command = [sys.executable, SHARED / "score" / name, *arguments]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def claims(_):
    measured = script("claims.py", CORPUS / "revisions", CORPUS / "labels/revisions.jsonl")
    for name, (baseline, target) in CLAIMS.items():
        yield f"`diff`, {name.replace('_', ' ')}", measured[name], baseline, f"≥ {target}"


def outputs(dataset):
    """The corpus names a PDF's figure by its printed number, and a build by the file that it was made from."""
    renamed = {
        f"{source.paper}_{source.new.replace(':', '-')}_{source.old_version}_{source.new_version}": task.task_id
        for task in dataset.tasks()
        if (source := task.provenance).new.startswith("figure:")
    }
    with tempfile.TemporaryDirectory() as scratch:
        for path in (CORPUS / "outputs").glob("*/*.svg"):
            (folder := Path(scratch, path.parent.name)).mkdir(exist_ok=True)
            (folder / f"{renamed.get(path.stem, path.stem)}.svg").write_bytes(path.read_bytes())
        measured = script("outputs.py", dataset.folder, scratch)
    return ((name, measured[name], *rest) for name, rest in OUTPUTS.items())


def damage(dataset):
    for name, value in script("damage.py", dataset.folder).items():
        yield f"damage, {name}", value, *DAMAGE.get(name, ("", ""))


def controls(dataset):
    tasks = list(dataset.tasks())

    def by_rules(task):
        return Figure.from_svg(
            edit(EditRequest(task.task_id, task.input, task.annotation.instruction, task.input_image)),
            task.input.panels,
        )

    yield "tasks with no model", len(tasks), "", "≥ 40"
    for name, output, scores, target in (
        ("`oracle`", lambda task: task.target, ("solved",), "1"),
        ("`identity`", lambda task: task.input, ("verified",), "0"),
        ("`rules`", by_rules, ("solved", "verified"), "between"),
        ("author's figure, retypeset", lambda task: retypeset(task.target), ("solved",), "≥ 0.95"),
        ("author's figure as a PNG", lambda task: as_png(task.target), ("structural",), "≥ 0.85"),
        ("unedited figure as a PNG", lambda task: as_png(task.input), ("verified",), ""),
    ):
        results = [score_output(task, output(task)) for task in tasks]
        for score in scores:
            yield f"{name}, `{score}`", f"{mean(getattr(result, score) for result in results):.3f}", "", target


def cost(dataset):
    readings = ((task, Reading(task.target)) for task in dataset.tasks())
    live = [task for task, reading in readings if not reading.drawings and reading.lines == reading.live_lines]
    rendering = [cpu(render, task.target) for task in live]
    scoring = [cpu(score_output, task, task.target) for task in live]
    ratios = [a / b for a, b in zip(scoring, rendering, strict=True)]
    measured = f"{sum(scoring) / sum(rendering):.1f} (median {median(ratios):.1f}, worst {max(ratios):.1f})"
    yield f"CPU of scoring over rendering, {len(live)} SVGs with live text", measured, "", "≤ 4"
    with tempfile.TemporaryDirectory() as empty_cache, patch.dict(os.environ, XDG_CACHE_HOME=empty_cache):
        rasters = [cpu(score_output, task, as_png(task.target)) for task in live[::4]]
    yield f"the same for {len(rasters)} of them as PNGs, with OCR", f"{sum(rasters) / sum(rendering[::4]):.0f}", "", ""


def cpu(function, *arguments):
    _png.cache_clear()
    _prepared.cache_clear()
    return timed(function, *arguments)[1]


def main():
    parts = {part.__name__: part for part in (controls, cost, claims, outputs, damage)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", nargs="?", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.dataset or Path(scratch) / "dataset"
        if not options.dataset:
            build([CORPUS / name for name in ("sources", "pdfs", "revisions")], folder, work=Path(scratch) / "work")
        print("| Figure | Measured | Baseline | Target |\n|---|---|---|---|")
        for name in options.only or parts:
            for row in parts[name](Dataset.open(folder)):
                print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
