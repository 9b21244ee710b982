"""Claims, the yield of tasks, false failures of the checks, and what scoring costs.

    python benchmarks/checks.py [DATASET]

Without DATASET it first builds one from the three corpus folders.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from scidiagedit.benchmark.dataset import Dataset  # noqa: E402
from scidiagedit.editors.protocol import EditRequest  # noqa: E402
from scidiagedit.editors.rules.editor import edit  # noqa: E402
from scidiagedit.judge.checks.score import score_output  # noqa: E402
from scidiagedit.pipeline.build import build  # noqa: E402
from scidiagedit.scene.read import read_scene  # noqa: E402
from scidiagedit.svg.figure import Figure  # noqa: E402
from scidiagedit.svg.render import render  # noqa: E402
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


def claims():
    command = [sys.executable, SHARED / "score/claims.py", CORPUS / "revisions", CORPUS / "labels/revisions.jsonl"]
    measured = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    for name, (baseline, target) in CLAIMS.items():
        yield f"`diff`, {name.replace('_', ' ')}", measured[name], baseline, f"≥ {target}"


def controls(tasks):
    def by_rules(task):
        return Figure.from_svg(
            edit(EditRequest(task.task_id, task.input, task.annotation.instruction, task.input_image)),
            task.input.panels,
        )

    yield "tasks with no model", len(tasks), "", "≥ 30"
    for name, output, scores, target in (
        ("`oracle`", lambda task: task.target, ("verified", "preserved"), "1"),
        ("`identity`", lambda task: task.input, ("verified",), "0"),
        ("`rules`", by_rules, ("verified",), "between"),
        ("author's figure, retypeset", lambda task: retypeset(task.target), ("structural",), "≥ 0.95"),
        ("author's figure as a PNG", lambda task: as_png(task.target), ("structural",), "≥ 0.90"),
        ("unedited figure as a PNG", lambda task: as_png(task.input), ("verified",), ""),
    ):
        results = [score_output(task, output(task)) for task in tasks]
        for score in scores:
            yield f"{name}, `{score}`", f"{mean(getattr(result, score) for result in results):.3f}", "", target


def cost(tasks):
    live = [task for task in tasks if not read_scene(task.target).used_ocr]
    rendering = [cpu(render, task.target) for task in live]
    scoring = [cpu(score_output, task, task.target) for task in live]
    ratios = [a / b for a, b in zip(scoring, rendering, strict=True)]
    measured = f"{sum(scoring) / sum(rendering):.1f} (median {median(ratios):.1f}, worst {max(ratios):.1f})"
    yield f"CPU of scoring over rendering, {len(live)} SVGs with live text", measured, "", "≤ 4"
    with tempfile.TemporaryDirectory() as empty_cache, patch.dict(os.environ, XDG_CACHE_HOME=empty_cache):
        rasters = [cpu(score_output, task, as_png(task.target)) for task in live[::4]]
    yield f"the same for {len(rasters)} of them as PNGs, with OCR", f"{sum(rasters) / sum(rendering[::4]):.0f}", "", ""


def cpu(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else f"{scratch}/dataset")
        if not sys.argv[1:]:
            build([CORPUS / name for name in ("sources", "pdfs", "revisions")], folder, work=Path(scratch) / "work")
        tasks = list(Dataset.open(folder).tasks("all"))
    print("| Figure | Measured | Baseline | Target |\n|---|---|---|---|")
    for rows in (controls(tasks), cost(tasks), claims()):
        for row in rows:
            print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
