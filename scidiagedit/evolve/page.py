"""The page of an evolution: the validation curve, the lineage, and each candidate's patch."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from scidiagedit.core.files import write_atomic
from scidiagedit.core.pages import render_page
from scidiagedit.eval.report import REPORT_FILE
from scidiagedit.evolve.patch import difference
from scidiagedit.evolve.records import Candidate, Evolution

WIDTH, HEIGHT = 960, 320
LEFT, RIGHT, TOP, BOTTOM = 56, 24, 20, 44
TICK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2)
MOST_TICKS = 6
MOST_STEP_LABELS = 16


@dataclass(frozen=True)
class Curve:
    """In the chart's own units."""

    dots: list[tuple[Candidate, float, float]]
    links: list[tuple[float, float, float, float]]
    """From each parent's dot to its child's."""
    best: str
    """The path of the best score so far."""
    scores: list[tuple[float, float]]
    steps: list[tuple[int, float]]
    """Each tick's value and place."""


def write_page(evolution: Evolution) -> None:
    candidates, folder = evolution.candidates, evolution.folder
    page = render_page(
        "scidiagedit.evolve",
        "evolution.html",
        evolution=evolution,
        setup=evolution.setup,
        curve=curve(evolution),
        frame={"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": WIDTH - RIGHT, "bottom": HEIGHT - BOTTOM},
        frontier=[member.number for member in evolution.frontier.members],
        children={each.number: [c for c in candidates if c.proposal.parent == each.number] for each in candidates},
        diffs={each.number: list(_diff_lines(each, candidates)) for each in candidates},
        report=lambda number, split: (folder.run(number, split) / REPORT_FILE).relative_to(folder.work).as_posix(),
    )
    write_atomic(folder.page, page)


def curve(evolution: Evolution) -> Curve:
    scores = {each.number: each.verdict.score for each in evolution.candidates if each.verdict.score is not None}
    low, high, steps = min(scores.values()), max(scores.values()), evolution.setup.steps
    tick = next(step for step in TICK_STEPS if (high - low) / step < MOST_TICKS)
    first, last = max(0, math.ceil(low / tick) - 1), min(round(1 / tick), math.floor(high / tick) + 1)

    def x(step: int) -> float:
        return round(LEFT + (step + 0.5) / (steps + 1) * (WIDTH - LEFT - RIGHT), 1)

    def y(score: float) -> float:
        return round(HEIGHT - BOTTOM - (score / tick - first) / (last - first) * (HEIGHT - TOP - BOTTOM), 1)

    dots = [(evolution.candidates[number], x(number), y(score)) for number, score in scores.items()]
    links = [(x(p), y(scores[p]), *place) for each, *place in dots if (p := each.proposal.parent) is not None]
    rises = (f"H{x(number)}V{y(best)}" for number, best in zip(scores, accumulate(scores.values(), max), strict=True))
    return Curve(
        dots,
        [(x0, y0, x1, y1) for x0, y0, x1, y1 in links],
        f"M{x(0)} {y(scores[0])}{''.join(rises)}H{x(len(evolution.candidates) - 1)}",
        [(number * tick, y(number * tick)) for number in range(first, last + 1)],
        [(step, x(step)) for step in range(0, steps + 1, math.ceil(steps / MOST_STEP_LABELS))],
    )


def _diff_lines(candidate: Candidate, candidates: list[Candidate]) -> Iterator[tuple[str, str]]:
    """Each line with its class."""
    proposal = candidate.proposal
    if proposal.files and proposal.parent is not None:
        for line in difference(candidates[proposal.parent].skill.files, proposal.files).splitlines():
            is_heading = line.startswith(("--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null", "@@"))
            yield "place" if is_heading else {"+": "added", "-": "removed"}.get(line[:1], ""), line
