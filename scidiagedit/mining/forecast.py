"""How long a build will take: beforehand, from typical papers, and as it runs, from its own pace."""

import time
from collections import deque
from dataclasses import dataclass
from math import inf

from scidiagedit.core.parallel import default_jobs
from scidiagedit.mining.arxiv.settings import Settings
from scidiagedit.mining.recipe import Recipe
from scidiagedit.mining.sources import Sources

# Rounded from what benchmarks/long_build.py finds for revised papers. One subject's may differ severalfold.
VERSIONS_PER_PAPER = 2.7
TASKS_PER_PAPER = 0.6
TASKS_PER_PAPER_UNDER_A_CAP = 0.33
# Of those, the ones that change more than labels.
WIDER_TASKS_PER_PAPER = 0.15
LICENCES_PER_PAPER = 1.0
LISTINGS_PER_PAPER = 0.2
CPU_SECONDS_PER_PAPER = 13
CPU_SECONDS_PER_TASK = 7
# An answer's delay, and a file of 1.7 MB at 40 Mbit/s.
SECONDS_PER_ANSWER = 0.5
# The share of the shorter of downloading and computing that is not hidden behind the longer.
NOT_OVERLAPPED = 0.2
# The pace of so many of the last rounds gives the time left. Earlier ones may have come from a resumed run's files.
ROUNDS_TO_GO_BY = 5


@dataclass(frozen=True)
class Forecast:
    papers: int
    requests: int
    download_hours: float
    compute_hours: float

    def lines(self) -> list[str]:
        shorter, longer = sorted((self.download_hours, self.compute_hours))
        return [
            f"About {self.papers} papers, {self.requests} requests to arXiv and "
            f"{longer + NOT_OVERLAPPED * shorter:.2f} hours.",
            f"Downloading takes {self.download_hours:.2f} and computing {self.compute_hours:.2f}, and they overlap.",
            "It assumes typical papers, nothing cached, no throttling and no model. A recipe may well need half "
            "or twice as many papers.",
        ]


def forecast(sources: Sources, jobs: int | None) -> Forecast:
    """Sends no request."""
    local = {paper.arxiv_id for paper in sources.local}
    found = [(recipe, _papers_for(recipe)) for recipe in sources.recipes]
    named = len(sources.papers.keys() - local)
    whole = named + sum(papers for _, papers in found)
    tasks = [tasks.values() for paper, tasks in sources.wanted.items() if paper not in local]
    versions = sum(len({number for task in each for number in (task.old_version, task.new_version)}) for each in tasks)
    files = whole * (VERSIONS_PER_PAPER + LICENCES_PER_PAPER) + 2 * versions
    listings = named + len(tasks) + LISTINGS_PER_PAPER * sum(papers for each, papers in found if not each.snapshot)
    seconds = 0.0
    if files:
        settings = Settings.from_environment()
        # Files are fetched while the APIs' longer pause runs.
        seconds = max((files + listings) * (settings.file_pace + SECONDS_PER_ANSWER), listings * settings.api_pace)
    pairs = len(sources.pairs) + sum(map(len, sources.wanted.values()))
    cpu = (whole + len(local - sources.wanted.keys())) * CPU_SECONDS_PER_PAPER + pairs * CPU_SECONDS_PER_TASK
    papers = round(whole) + len(tasks) + len(local) + len(sources.pairs)
    return Forecast(papers, round(files + listings), seconds / 3600, cpu / (jobs or default_jobs()) / 3600)


def _papers_for(recipe: Recipe) -> float:
    if not recipe.tasks:
        return recipe.max_papers
    per_paper = TASKS_PER_PAPER_UNDER_A_CAP if recipe.per_paper else TASKS_PER_PAPER
    wider = recipe.tasks * float(1 - recipe.max_labels_only)
    return min(recipe.max_papers, max(recipe.tasks / per_paper, wider / WIDER_TASKS_PER_PAPER))


class Headway:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._marks = deque([(0, time.monotonic())], ROUNDS_TO_GO_BY + 1)

    def line(self, tasks: int, papers: int) -> str:
        """To be called after each round."""
        self._marks.append((papers, now := time.monotonic()))
        goal, (earlier, then) = self._recipe.tasks, self._marks[0]
        count = f"{min(tasks, goal)} of {goal}" if goal else tasks
        line = f"{count} tasks, from {papers} papers ({tasks / papers:.2f} a paper)"
        left = min(self._recipe.max_papers - papers, (goal - tasks) * papers / tasks if goal and tasks else inf)
        if left <= 0:
            return line
        hours, minutes = divmod(max(1, round(left * (now - then) / (papers - earlier) / 60)), 60)
        return f"{line}; {'about' if goal and tasks else 'at most'} {f'{hours} h ' if hours else ''}{minutes} min left"
