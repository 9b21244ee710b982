"""How long does a build of 364 tasks take? A simulation, against the loopback arXiv with a virtual clock.

    python benchmarks/long_build.py [--profile FILE] [--only NAME] [--jobs N] [--size-factor N]

Discovery, sampling, pacing, downloading and storing are the product's own, over HTTP and in its own threads.
Comparing and annotating figures are not run: they take the CPU time, and give the pairs and tasks, that they do on
the corpus's papers. Those are measured first, which takes some minutes, and kept in --profile. It needs Linux.

Assumed:
- Each revised paper is a copy of one of the corpus's, dealt in turn. Its metadata says nothing of its yield, so
  trying the likeliest first gains nothing here.
- Where the corpus has v1 and v4, all four versions are downloaded and three comparisons made, for that one yield.
- Files have the corpus's sizes, times --size-factor. Small stand-ins are sent, and the transfer time is charged.
- arXiv keeps the speeds below, and throttles no download. No source has to be replaced by its PDF.
"""

import argparse
import gzip
import heapq
import json
import os
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import redirect_stderr, suppress
from datetime import date, timedelta
from fractions import Fraction
from itertools import count, cycle
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from clock import timed

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.annotation.annotate import annotate, draft_files
from scidiagedit.annotation.export import export, exportable
from scidiagedit.benchmark.task import Pair, Provenance
from scidiagedit.core.parallel import Workers
from scidiagedit.mining.batch import mine_papers
from scidiagedit.mining.forecast import forecast
from scidiagedit.mining.job import Candidate, Outcome
from scidiagedit.mining.ledger import read_ledger
from scidiagedit.mining.mine import mine_sources
from scidiagedit.mining.paper import Selection
from scidiagedit.mining.recipe import load_recipe
from scidiagedit.mining.sources import Sources, read_sources
from scidiagedit.svg.figure import Figure
from tests.support import arxiv as fake

ROOT = Path(__file__).resolve().parents[1]
CORPUS = ROOT.parent / "shared" / "corpus"
TARGET_HOURS = 3.5

BYTES_PER_SECOND = 5e6
DELAYS = {"src": 0.3, "pdf": 0.3, "abs": 0.3, "api": 2.0, "oai": 5.0}
# The sizes of a real abstract page, and of a real record with its abstract.
PAGE_BYTES, RECORD_BYTES = 50_000, 2_400
# Of every five papers that a search lists, two have been revised.
REVISED = (True, False, True, False, False)
PAPERS_PER_STRATUM = 2400
# To start the workers of a round.
START_SECONDS = 5

STAND_IN = gzip.compress(b"\\documentclass{article}")
FIGURE = Figure('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>')


def measure_corpus(scratch):
    """For each paper its versions, sizes, and kept pairs with their kinds and tiers; and each stage's CPU time."""
    work, papers = scratch / "work", read_sources([CORPUS / "sources", CORPUS / "pdfs"]).local
    with patch.dict(os.environ, XDG_CACHE_HOME=str(scratch / "cache")):
        _, mining = timed(mine_papers, papers, work, selection=Selection(distinct=True), jobs=1, sequel=draft_files)
        _, annotating = timed(annotate, work, jobs=1)
        _, exporting = timed(export, work, scratch / "dataset", jobs=1)
    kept = [row for row in read_ledger(work) if row.kept]
    tiers = exportable(work, [row.task_id for row in kept])
    return {
        "comparison": mining / sum(len(paper.versions) - 1 for paper in papers),
        "pair": annotating / len(kept),
        "task": exporting / len(tiers),
        "papers": [
            {
                "versions": paper.versions[-1].number - paper.versions[0].number + 1,
                "bytes": fmean(version.file.stat().st_size for version in paper.versions),
                "pairs": [(row.kind, tiers.get(row.task_id)) for row in kept if row.paper == paper.arxiv_id],
            }
            for paper in papers
        ],
    }


class Clock:
    """Time that jumps to the next sleeper's waking whenever no thread is running.

    A jump that came too early would make some work look slower, never faster.
    """

    def __init__(self):
        self.now = time.time()
        self._sleepers, self._order, self._over = [], count(), threading.Event()
        self._patches = patch.multiple(time, time=lambda: self.now, monotonic=lambda: self.now, sleep=self.sleep)

    def __enter__(self):
        self._patches.start()
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._over.set()
        self._patches.stop()

    def sleep(self, seconds):
        woken = threading.Event()
        heapq.heappush(self._sleepers, (self.now + max(seconds, 0.001), next(self._order), woken))
        woken.wait()

    def _run(self):
        while not self._over.wait(0.0005):
            if self._sleepers and all_idle() and all_idle():
                self.now, _, woken = heapq.heappop(self._sleepers)
                woken.set()


def all_idle():
    for thread in os.listdir("/proc/self/task"):  # noqa: PTH208 (this loop is most of the run)
        with suppress(OSError), open(f"/proc/self/task/{thread}/stat", "rb", 0) as stat:  # noqa: PTH123
            if int(thread) != threading.get_native_id() and stat.read().rpartition(b") ")[2][:1] != b"S":
                return False
    return True


class SlowArxiv(fake.Arxiv):
    def __init__(self, recipe, profile, size_factor):
        super().__init__()
        self.like, self.sent, self._size_factor = {}, 0, size_factor
        deck, numbers = cycle(random.Random(0).sample(profile["papers"], len(profile["papers"]))), Counter()
        for group in recipe.subjects:
            for year in recipe.years:
                for place, subject, revised in zip(range(PAPERS_PER_STRATUM), cycle(group), cycle(REVISED)):
                    day = date(year, 1, 1) + timedelta(365 * place // PAPERS_PER_STRATUM)
                    numbers[month := f"{day:%y%m}"] += 1
                    name = f"{month}.{numbers[month]:05}"
                    self.like[name] = next(deck) if revised else {"versions": 1}
                    days = (day + timedelta(60 * later) for later in range(self.like[name]["versions"]))
                    self.add(name, *(fake.ServedVersion(STAND_IN, day=each) for each in days), categories=(subject,))

    def answer(self, target, headers):
        answer, route = super().answer(target, headers), target[1:4]
        if route in ("src", "pdf"):
            size = self.like[re.search(r"\d+\.\d+", target)[0]]["bytes"] * self._size_factor
        else:
            size = PAGE_BYTES if route == "abs" else RECORD_BYTES * len(re.findall(b"<entry>|<record>", answer.body))
        self.sent += size
        time.sleep(DELAYS[route] + size / BYTES_PER_SECOND)
        return answer


def simulate(recipe, throttled, profile, scratch, options):
    tiers, jobs = {}, options.jobs

    def compare(workers, function, job, timeout):
        time.sleep(profile["comparison"])
        heading, outcome = job.heading, Outcome()
        like = server.like[heading.paper]
        for place, (kind, tier) in enumerate(like["pairs"]):
            # The paper's pairs are spread over its comparisons, so that each may need its licences.
            if place % (like["versions"] - 1) + 1 == heading.old_version and kind in (recipe.kinds or [kind]):
                name = f"{heading.paper}_f{place:02}_{heading.old_version}_{heading.new_version}"
                tiers[name] = tier
                outcome.rows.append(heading.model_copy(update={"kept": True, "task_id": name, "verdict": "edited"}))
                ink = random.Random(name).randbytes(64)
                pair = Pair(name, FIGURE, FIGURE, Provenance(paper=heading.paper))
                outcome.candidates[name] = Candidate(pair, (b"", b""), (ink, ink))
        return outcome

    def usable(pairs):
        time.sleep(START_SECONDS + profile["pair"] * -(-len(pairs) // jobs))
        return {name: tiers[name] for name in pairs if tiers[name]}

    server, sources = SlowArxiv(recipe, profile, options.size_factor), Sources(recipes=[recipe])
    server.fail("query", *[fake.status(429)] * 1000 * throttled)
    ours = {name: "" for name in os.environ if name.startswith("SCIDIAGEDIT_ARXIV")}
    ours |= {"SCIDIAGEDIT_ARXIV_URL": server.url, "XDG_CACHE_HOME": str(scratch / "cache")}
    with (
        server,
        patch.dict(os.environ, ours),
        patch.object(tempfile, "tempdir", str(scratch)),
        patch.object(Workers, "call", compare),
        (scratch / "log").open("w") as log,
        redirect_stderr(log),
        Clock() as clock,
    ):
        start, expected = clock.now, forecast(sources, jobs)
        mined = mine_sources(sources, scratch / "work", jobs=jobs, usable=usable)
        hours = (clock.now - start + len(mined.task_ids) * profile["task"] / jobs) / 3600
    routes = Counter(request[1:4] for request in server.requests)
    return (
        f"{len(mined.task_ids)} | {mined.discovery.taken} | {routes.total()} ({routes['src'] + routes['pdf']} files, "
        f"{routes['abs']} licences, {routes['api'] + routes['oai']} listings) | {server.sent / 1e9:.1f} | {hours:.2f}"
        f"{', missed' * (hours > TARGET_HOURS or len(mined.task_ids) < recipe.tasks)} | {expected.lines()[0]}"
    )


def main():
    shipped = load_recipe(ROOT / "mining" / "benchmark.toml")
    any_task = shipped.model_copy(update={"per_paper": None, "kinds": None, "max_labels_only": Fraction(1)})
    builds = {"any": (any_task, False), "throttled": (any_task, True), "benchmark.toml": (shipped, False)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--profile", type=Path)
    parser.add_argument("--only", choices=builds, help="any: no cap or filter; throttled: that, with the search at 429")
    parser.add_argument("--size-factor", type=float, default=1)
    parser.add_argument("--jobs", type=int, default=2, help="the simulated cores")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        path = options.profile or Path(scratch) / "profile.json"
        if not path.exists():
            path.write_text(json.dumps(measure_corpus(Path(scratch))))
        profile = json.loads(path.read_text())
    papers = profile["papers"]
    tiers = Counter(tier for paper in papers for _, tier in paper["pairs"] if tier)
    print(
        f"{len(papers)} papers give {tiers.total()} tasks, of which {tiers['labels']} only relabel. A paper has "
        f"{fmean(p['versions'] for p in papers):.1f} versions of {fmean(p['bytes'] for p in papers) / 1e6:.1f} MB "
        f"(times {options.size_factor:g}), sent at {BYTES_PER_SECOND / 1e6:g} MB/s. CPU seconds: "
        f"{profile['comparison']:.1f} a comparison, {profile['pair']:.1f} a kept pair, "
        f"{profile['task']:.1f} a task. There are {options.jobs} cores.\n\n"
        f"| Build | Tasks | Papers | Requests | GB | Hours (target {TARGET_HOURS}) | --dry-run |\n{'|---' * 7}|",
        flush=True,
    )
    for name in [options.only] if options.only else builds:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"| {name} | {simulate(*builds[name], profile, Path(scratch), options)} |", flush=True)


if __name__ == "__main__":
    main()
