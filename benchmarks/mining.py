"""How well and how cheaply `mine` reads the labelled corpus.

    python benchmarks/mining.py [sources] [more-pdfs] [pdfs] [jobs] [scale]

Every run is the command itself, with empty caches. `jobs` compares wall times, so it needs two idle cores.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import psutil
from clock import cpu_seconds

SHARED = Path(__file__).resolve().parents[2] / "shared"
PDFS = sorted((SHARED / "corpus" / "pdfs").glob("*.pdf"))
# From the corpus's README. That of more-pdfs/ is release 0.1.
BASELINES = {
    "sources": {"found": "R 0.81", "paired": "R 0.80", "edited": "P 0.72, R 0.78"},
    "pdfs": {"found": "R 0.87", "paired": "R 0.61", "edited": "P 0.10, R 0.20"},
    "more-pdfs": {"found": "P 0.88, R 0.85", "paired": "P 0.88, R 0.80", "edited": "P 0.50, R 1.0"},
}
TARGETS = {"found": 0.98, "paired": 0.97, "edited": 0.93}
# One paper with a kept pair, one with rasterised figures and one with no change. None needs OCR, whose cache would
# flatter the copies.
SAMPLE = ("1505.00393", "2011.10881", "1706.03762")

PLAIN_TEXT = "import pymupdf, sys; [page.get_text() for name in sys.argv[1:] for page in pymupdf.open(name)]"
BEFORE_VECTORIZING = """
import sys
from pathlib import Path
from scidiagedit.mining.appearance import CLOSE
from scidiagedit.mining.match import match
from scidiagedit.mining.pdf.figures import read_pdf
from scidiagedit.mining.verdict import by_eye, by_file, by_panels
for names in zip(sys.argv[1::2], sys.argv[2::2]):
    for old, new in match(*(read_pdf(Path(name).read_bytes()).figures for name in names)):
        if old and new and not by_file(old, new) and not by_panels(old, new):
            by_eye(old, new, (old.artwork.picture(CLOSE), new.artwork.picture(CLOSE)))
"""

Line = tuple[str, str, str, str]

scratch = tempfile.TemporaryDirectory()
folders = (Path(scratch.name) / str(number) for number in count())


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    memory: int
    """The most that the command and its workers held together."""


def python(*arguments: object) -> Cost:
    environment = os.environ | {"XDG_CACHE_HOME": str(next(folders)), "OMP_NUM_THREADS": "1"}
    started, used, memory = time.perf_counter(), cpu_seconds(own=False), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            memory = max(memory, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.2)
    if process.returncode:
        sys.exit(f"failed: {arguments}")
    return Cost(cpu_seconds(own=False) - used, time.perf_counter() - started, memory)


@cache
def mined(source: Path, jobs: int = 1) -> tuple[Path, Cost]:
    work = next(folders)
    return work / "ledger.jsonl", python("-m", "scidiagedit", "mine", source, "--out", work, "--jobs", jobs)


def accuracy(name: str) -> Iterator[Line]:
    ledger, _ = mined(SHARED / "corpus" / name)
    command = [sys.executable, SHARED / "score" / "mining.py", ledger, SHARED / "corpus" / "labels" / f"{name}.jsonl"]
    rates = json.loads(subprocess.check_output(command))
    for what, target in TARGETS.items():
        measured = f"P {rates[f'{what}_precision']:.3f}, R {rates[f'{what}_recall']:.3f}"
        yield f"{name}/: {what}", measured, BASELINES[name][what], f">= {target:.2f}"


def pdfs() -> Iterator[Line]:
    yield from accuracy("pdfs")
    whole, first = mined(PDFS[0].parent)[1].cpu, python("-c", BEFORE_VECTORIZING, *PDFS).cpu
    text = min(python("-c", PLAIN_TEXT, *PDFS).cpu for _ in range(2))
    yield f"pdfs/: CPU, over plain text extraction ({text:.1f} s)", f"{whole / text:.1f}", "about 160", "<= 15"
    yield "of which finding, matching and comparing pixels", f"{first / text:.1f}", "", ""
    yield "of which vectorizing, OCR, diffing and storing the changed pairs", f"{(whole - first) / text:.1f}", "", ""


def jobs() -> Iterator[Line]:
    (ledger, one), (other, two) = mined(PDFS[0].parent), mined(PDFS[0].parent, 2)
    yield "pdfs/: speed of two jobs, over one (wall time)", f"{one.wall / two.wall:.2f}", "1", ">= 1.7"
    yield "pdfs/: the two ledgers are the same", str(ledger.read_bytes() == other.read_bytes()), "", "True"


def scale() -> Iterator[Line]:
    costs = []
    for copies in (1, 10):
        (folder := next(folders)).mkdir()
        for path in (path for path in PDFS if path.name.startswith(SAMPLE)):
            for copy in range(copies):
                (folder / f"{path.name[:5]}{copy}{path.name[6:]}").symlink_to(path)
        costs.append(mined(folder)[1])
    few, many = costs
    papers = f"{10 * len(SAMPLE)} papers over {len(SAMPLE)}"
    yield f"{papers}: CPU", f"{many.cpu / few.cpu:.1f}", "", "<= 10"
    yield f"{papers}: peak memory ({many.memory >> 20} MiB)", f"{many.memory / few.memory:.2f}", "", "<= 1.5"


PARTS: dict[str, Callable[[], Iterator[Line]]] = {
    "sources": lambda: accuracy("sources"),
    "more-pdfs": lambda: accuracy("more-pdfs"),
    "pdfs": pdfs,
    "jobs": jobs,
    "scale": scale,
}

if __name__ == "__main__":
    with scratch:
        print("| Figure | Measured | Baseline | Target |\n|---|---|---|---|")
        for part in sys.argv[1:] or PARTS:
            for line in PARTS[part]():
                print("|", " | ".join(line), "|", flush=True)
