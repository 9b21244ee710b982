"""Do discovery, `build` and `rebuild` over a faulty arXiv give the same pairs as the local files?

    python benchmarks/loopback_arxiv.py [PAPER...]

The corpus's sources/ and pdfs/, or only the papers named, are served on the loopback interface, with the versions that
it lacks as withdrawn.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.work import Work
from scidiagedit.mining.local import paper_file
from tests.support import arxiv as fake

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"


def scidiagedit(environment: dict[str, str], *arguments: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "scidiagedit", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def serve(server: fake.Arxiv, papers: dict[str, dict[int, Path]]) -> None:
    """Every other PDF paper hides its source; the rest are PDF-only submissions."""
    for place, (arxiv_id, files) in enumerate(papers.items()):
        versions = [fake.ServedVersion(withdrawn=True) for _ in range(max(files))]
        for number, path in files.items():
            data = path.read_bytes()
            is_pdf = path.suffix == ".pdf"
            versions[number - 1] = (
                fake.ServedVersion(pdf=data, hidden=place % 2 == 1) if is_pdf else fake.ServedVersion(data)
            )
        server.add(arxiv_id, *versions)
    # Papers with one version, so that the search has several pages.
    for number in range(500):
        server.add(f"2001.9{number:04}", fake.ServedVersion())


def run_through_faults(server: fake.Arxiv, cache: Path, *arguments: object) -> None:
    """A captcha in place of the papers' records stops the first attempt, and one in place of a file the second."""
    throttles = [*[fake.status(429)] * 5, fake.status(406), fake.status(503, Retry_After="1")]
    server.fail("query|oai", fake.captcha, *throttles[4:6], fake.cut_short)
    # Not on a hidden source: its 403, cut short, cannot be told from a ban.
    shown = "|".join(name for name, paper in server.papers.items() if not any(each.hidden for each in paper.versions))
    server.fail(f"/src/({shown})", *throttles, fake.hang_up, fake.cut_short, lambda answer: answer, fake.captcha)
    server.fail("/abs/", fake.status(500), fake.hang_up)
    shutil.rmtree(cache / "scidiagedit" / "arxiv", ignore_errors=True)
    environment = server.environment | {"XDG_CACHE_HOME": str(cache)}
    environment |= {"SCIDIAGEDIT_ARXIV_API_URL": "", "SCIDIAGEDIT_ARXIV_OAI_URL": ""}
    attempts = [scidiagedit(environment, *arguments) for _ in range(3)]
    stops = sum("may be a block" in attempt.stderr for attempt in attempts)
    if stops != 2 or attempts[-1].returncode or server.faults_left:
        sys.exit(f"{arguments[0]}: {stops} stops, {server.faults_left} faults unused\n{attempts[-1].stderr}")


def pairs(work: Path) -> dict[str, str]:
    return {task_id: Work(work).pair_file(task_id).figures for task_id in Work(work).task_ids()}


def annotations(dataset: Path) -> dict[str, object]:
    return {task.task_id: task.annotation for task in Dataset.open(dataset).tasks()}


def agree(what: str, expected: Mapping[str, object], found: Mapping[str, object]) -> bool:
    different = sorted(name for name in expected.keys() | found.keys() if expected.get(name) != found.get(name))
    print(f"| {what} | {len(found)}, of which {len(different)} differ | {len(expected)} | the same |")
    for name in different:
        print(f"{what}: {name} differs", file=sys.stderr)
    return bool(expected) and not different


def main() -> None:
    files: dict[str, dict[int, Path]] = defaultdict(dict)
    for path in (path for folder in ("sources", "pdfs") for path in (CORPUS / folder).iterdir()):
        if (reference := paper_file(path)) and reference.version:
            files[reference.arxiv_id][reference.version] = path
    papers = {name: files[name] for name in sys.argv[1:] or sorted(files)}

    with tempfile.TemporaryDirectory() as scratch, fake.Arxiv() as server:
        out = Path(scratch)
        serve(server, papers)
        local = [path for versions in papers.values() for path in versions.values()]
        offline = {"SCIDIAGEDIT_ARXIV_URL": "off", "XDG_CACHE_HOME": str(out / "cache")}
        built = scidiagedit(offline, "build", *local, "--out", out / "local")
        if built.returncode:
            sys.exit(built.stderr)

        (out / "recipe.toml").write_text('subjects = ["cs.LG"]\ndistinct = false')
        server.fail("start=200&", fake.empty_page, fake.empty_page, fake.short_page)
        run_through_faults(server, out / "cache", "build", out / "recipe.toml", "--out", out / "found")
        (out / "ids.txt").write_text("\n".join(pairs(out / "local.work")))
        run_through_faults(server, out / "cache", "rebuild", out / "ids.txt", "--out", out / "listed")
        run_through_faults(server, out / "cache", "rebuild", out / "local", "--out", out / "joined")

        hashes = [{"hash": Dataset.open(out / name).info.content_hash} for name in ("local", "joined/dataset")]
        print("| Figure | Over a faulty loopback arXiv | Baseline (local files) | Target |\n|---|---|---|---|")
        results = [
            agree("Pairs by discovery", pairs(out / "local.work"), pairs(out / "found.work")),
            agree("Tasks by build", annotations(out / "local"), annotations(out / "found")),
            agree("Pairs by rebuild", pairs(out / "local.work"), pairs(out / "listed")),
            agree("Content hash of the rebuilt dataset", *hashes),
        ]
        print(f"\n{len(papers)} papers, {len(server.requests)} requests")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
