"""Known edits to invented diagrams: how often exactly those come back, and how defects and fair variations score.

    python benchmarks/planted.py [--pairs N] [--first SEED] [--route ROUTE]... [--verbose]

Each pair has one to three edits, in one of seven styles of export. It needs no corpus.
"""

import argparse
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.benchmark.score import score_output
from tests.support.planted import DEFECTS, ROUTES, VARIATIONS, spoil, vary
from tests.support.planted.trial import chosen, drafted_task, figure_of, mismatch

OUTCOMES = (
    "exact",
    "held back",
    "exported with other edits",
    "defects solved",
    "defects",
    "variations solved",
    "variations",
)


def trial(seed, route):
    """Counts by outcome, and a line for each thing that went wrong."""
    chance = random.Random(seed)
    try:
        planted, style = chosen(seed, chance)
    except ValueError:
        return Counter(), []
    task, made = drafted_task(planted, style, route)
    if wrong := mismatch(planted, made):
        return Counter(["held back" if made.held_back else "exported with other edits"]), [f"{seed} {route}: {wrong}"]
    counts, notes = Counter(["exact"]), []
    for word, change, ways in (("defects", spoil, DEFECTS), ("variations", vary, VARIATIONS)) if route == "svg" else ():
        for way in chance.sample(list(ways), 2):
            if diagram := change(planted, seed, way):
                score = score_output(task, figure_of(diagram, style, route))
                counts.update({word: 1, f"{word} solved": int(score.solved)})
                if score.solved != (word == "variations"):
                    found = [f"{each.statement} {each.found}" for each in score.results if not each.passed]
                    notes.append(f"{seed} {way}: {task.annotation.instruction} {found[:2]}")
    return counts, notes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=108)
    parser.add_argument("--first", type=int, default=5000)
    parser.add_argument("--route", action="append", choices=list(ROUTES))
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.pairs)
    print(f"| Route | {' | '.join(OUTCOMES)} |\n|---|{'---|' * len(OUTCOMES)}")
    with ProcessPoolExecutor() as pool:
        for route in options.route or ROUTES:
            counts, notes = zip(*pool.map(trial, seeds, [route] * len(seeds)), strict=True)
            total = sum(counts, Counter())
            print(f"| {route} | {' | '.join(str(total[outcome]) for outcome in OUTCOMES)} |", flush=True)
            if options.verbose:
                print(*(line for lines in notes for line in lines), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()
