"""How fast `score` is as a training reward, and whether it gives what `eval` gives.

    python benchmarks/reward.py [--dataset DATASET] [--tasks N]

Each task is scored on three outputs, as a policy writes them: the input, the author's revision in a code fence, and a
reply that is cut off. Times are CPU seconds on one core. The baseline is drawing the figure once, which any reward that
looks at the picture must do.
"""

import argparse
import os
import sys
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

from clock import timed

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.core.parallel import ONE_THREAD

os.environ.update(ONE_THREAD)

import scidiagedit as sde
from scidiagedit.editors.output import returned
from scidiagedit.eval.scoring import check_output
from scidiagedit.pipeline.demo import SAMPLE
from scidiagedit.svg.render import render_png

MOST_DRAWINGS = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dataset", type=Path, help="By default, the demo's.")
    parser.add_argument("--tasks", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        dataset = sde.Dataset.open(arguments.dataset) if arguments.dataset else sde.build(SAMPLE, f"{scratch}/demo")
        tasks = list(islice(dataset.tasks(), arguments.tasks))
    sde.score(tasks[0], tasks[0].input.svg)  # fonts and libraries are loaded once
    drawing, times, same = [], {"the input": [], "the author's revision": [], "a reply that is cut off": []}, 0
    for task in tasks:
        drawing.append(timed(render_png, task.input)[1])
        outputs = (task.input.svg, f"```svg\n{task.target.self_contained()}\n```", task.input.svg[:-20])
        scores = [timed(sde.score, task, output) for output in outputs]
        for taken, (_, seconds) in zip(times.values(), scores, strict=True):
            taken.append(seconds)
        in_a_run = check_output(task, returned(outputs[1], task.input)).scores
        same += all(getattr(scores[1][0], name) == value for name, value in in_a_run.items())
    print("| Figure | Measured | Baseline | Target |\n|---|---|---|---|")
    ratios = [median(taken) / median(drawing) for taken in times.values()]
    for (name, taken), ratio in zip(times.items(), ratios, strict=True):
        measured = f"median {median(taken):.3f} s, {ratio:.1f}x; 90th percentile {quantiles(taken, n=10)[-1]:.2f} s"
        print(f"| Scoring {name} | {measured} | {median(drawing):.3f} s to draw | at most {MOST_DRAWINGS}x |")
    print(f"| Tasks scored as in a run | {same} of {len(tasks)} | | all |")
    sys.exit(same < len(tasks) or max(ratios) > MOST_DRAWINGS)


if __name__ == "__main__":
    main()
