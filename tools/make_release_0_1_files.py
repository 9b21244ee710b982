"""Write tests/stored/release-0.1.tar.xz: what release 0.1 itself makes of three invented figures.

Run it in a clone as `python tools/make_release_0_1_files.py`. It takes that release's source from Git.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
ARCHIVE = ROOT / "tests" / "stored" / "release-0.1.tar.xz"
COMMIT = "76432f2"

# The labels before and after. `closed` may not be passed on, and a curator rewrites `curated`.
FIGURES = {
    "plain": (("Camera", "Tracker", "Motors"), ("Camera", "Tracker", "Wheels")),
    "curated": (("Input", "Encoder", "Output"), ("Input", "Tokenizer", "Output")),
    "closed": (("Sample", "Filter", "Report"), ("Sample", "Sieve", "Report")),
}
PAPERS = """paper,title,authors,subject,year,licence,invented
plain,An invented robot,A. Sample,cs.RO,2024,CC BY 4.0,yes
curated,An invented model,B. Sample,cs.CL,2023,CC0,yes
closed,An invented assay,C. Sample,q-bio.QM,2022,http://arxiv.org/licenses/nonexclusive-distrib/1.0/,yes
"""
DECISIONS = """format_version: 1
curated:
  decision: keep
  instruction: Please call the “Encoder” block “Tokenizer”.
"""
# A task in the form of the paper's published ones, which have questions and no checks.
SAMPLE = {
    "task_id": "0000.00009_robot_1_2",
    "instruction": "The last box should say Wheels.",
    "checklist": [{"question": "What does the last box say?", "options": ["Motors", "Wheels"], "answer": "Wheels"}],
}
MAPPING = 'source = "invented/sample"\ncredit = "D. Sample"\nannotation_licence = "CC0"\n'
# What `export --push` uploads, without the Hub.
PUBLISH = """
from pathlib import Path
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.licences import may_publish
whole = Dataset.open("dataset")
write_dataset(
    whole.tasks(), Path("public"), name=whole.info.name, history=lambda: whole.info.history,
    withhold=lambda task: not may_publish(task.provenance),
)
"""
KEPT = ("papers", "work", "dataset", "public", "imported", "run", "submission")


def diagram(labels: tuple[str, ...]) -> str:
    boxes = "".join(
        f'<rect x="{20 + 150 * place}" y="20" width="120" height="50" fill="#dbe9f6" stroke="#333"/>'
        f'<text x="{80 + 150 * place}" y="51" font-family="Arial" font-size="17" text-anchor="middle">{label}</text>'
        for place, label in enumerate(labels)
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 460 90">{boxes}</svg>'


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def make(folder: Path) -> None:
    source = subprocess.run(["git", "archive", COMMIT, "scidiagedit"], cwd=ROOT, check=True, capture_output=True)
    with tarfile.open(fileobj=io.BytesIO(source.stdout)) as archive:
        archive.extractall(folder / "source", filter="data")
    variables = os.environ | {"PYTHONPATH": str(folder / "source"), "XDG_CACHE_HOME": str(folder / "cache")}

    def python(*arguments: str) -> None:
        subprocess.run([sys.executable, "-P", *arguments], cwd=folder, env=variables, check=True)

    def command(line: str) -> None:
        python("-m", "scidiagedit", *line.split())

    for name, (before, after) in FIGURES.items():
        write(folder / "papers" / name / "before.svg", diagram(before))
        write(folder / "papers" / name / "after.svg", diagram(after))
    write(folder / "papers" / "papers.csv", PAPERS)
    command("mine papers --out work --jobs 1")
    command("annotate work --jobs 1")
    write(folder / "work" / "decisions.yaml", DECISIONS)
    command("export work --out dataset --name sample --licence CC0 --jobs 1")
    python("-c", PUBLISH)
    command("eval dataset --editor rules --split all --out run --jobs 1 --concurrency 1")
    command("submit run --out submission")

    write(folder / "theirs" / "robot" / "sample.json", json.dumps(SAMPLE))
    for name, labels in zip(("input.svg", "target.svg"), FIGURES["plain"], strict=True):
        write(folder / "theirs" / "robot" / name, diagram(labels))
    write(folder / "mapping.toml", MAPPING)
    command("import theirs --out imported --mapping mapping.toml --jobs 1")


def forget_paths(folder: Path) -> None:
    """The only edits to what the release wrote: paths become relative, and the files that the editor read go."""
    for path in (folder / "run" / "run.json", *folder.glob("work/.mined/*.json")):
        write(path, path.read_text(encoding="utf-8").replace(f"{folder}/", ""))
    for path in folder.glob("run/sources/*/*.json"):
        write(path, json.dumps(json.loads(path.read_bytes()) | {"stamps": {}}, indent=1))


def pack(folder: Path) -> None:
    files = sorted(path for name in KEPT for path in (folder / name).rglob("[!.]*") if path.is_file())
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz") as archive:
        for path in files:
            data = path.read_bytes()
            if any(os.fsencode(local) in data for local in (folder, ROOT, sys.prefix)):
                sys.exit(f"{path.relative_to(folder)} holds a local path.")
            member = tarfile.TarInfo(path.relative_to(folder).as_posix())
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    ARCHIVE.write_bytes(packed.getvalue())


def main() -> None:
    with TemporaryDirectory() as name:
        for step in (make, forget_paths, pack):
            step(Path(name).resolve())


if __name__ == "__main__":
    main()
