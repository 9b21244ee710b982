"""Score the invented outputs, and write scores.json. Run it as `make pin`."""

import json
import sys
from pathlib import Path

from scidiagedit.core.files import digest
from scidiagedit.eval.scoring import check_output, checks_id
from scidiagedit.svg.render import render_png, renderer_id
from tests.pinned.outputs import TASKS, outputs
from tests.support.diagrams import diagram
from tests.support.tasks import task_of

FILE = Path(__file__).with_name("scores.json")


def identity():
    return {"checks": checks_id(), "renderer": renderer_id()}


def scored():
    """`given` is a digest of the output and of its task's checks, which are no part of the scorer."""
    rows = {}
    for name, (changes, _) in TASKS.items():
        task = task_of(diagram(), diagram(**changes))
        for variant, (figure, as_png) in outputs(name).items():
            checked = check_output(task, render_png(figure) if as_png else figure.svg.encode())
            rows[f"{name}: {variant}"] = {
                "given": digest(figure.svg, [check.test for check in task.annotation.checks])[:8],
                "scores": {score: round(value, 3) for score, value in checked.scores.items()},
                "failed": [result.kind for result in checked.results if not result.passed],
            }
    return rows


def moves(old, new):
    """Each output whose scores or failed checks differ, with what they were and are."""
    before, after = ({name: (row["scores"], row["failed"]) for name, row in rows.items()} for rows in (old, new))
    return {name: (before.get(name), after.get(name)) for name in after | before if before.get(name) != after.get(name)}


def pin(path, now, rows):
    old = json.loads(path.read_bytes()) if path.is_file() else {"identity": None, "outputs": {}}
    moved = moves(old["outputs"], rows)
    for name, (was, new) in moved.items():
        print(f"{name}\n  was {was}\n  now {new}")
    same = [name for name in moved if old["outputs"].get(name, {}).get("given") == rows.get(name, {}).get("given")]
    if same and old["identity"] == now:
        sys.exit("Scores moved, but the scorer's identity did not. See “Changing the scorer” in CONTRIBUTING.md.")
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items())
    path.write_text(f'{{"identity": {json.dumps(now)},\n "outputs": {{\n{lines}\n}}}}\n', encoding="utf-8")
    print(f"Pinned {len(rows)} outputs, of which {len(moved)} moved.")


if __name__ == "__main__":
    pin(FILE, identity(), scored())
