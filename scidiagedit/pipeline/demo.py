"""The whole job on a small invented sample, with no network and no key."""

from pathlib import Path

from pydantic import validate_call

from scidiagedit.core.parallel import Workers
from scidiagedit.eval.run import evaluate
from scidiagedit.leaderboard.site import Site, build_leaderboard
from scidiagedit.pipeline.build import build

SAMPLE = Path(__file__).with_name("sample")
EDITORS = ("oracle", "rules", str(Path(__file__).with_name("sloppy.py")), "identity")


@validate_call
def demo(out: str | Path = "demo-output") -> Site:
    """Build a dataset from the sample, score the built-in editors and a sloppy one, and write a leaderboard.

    The dataset is `out/dataset`.
    """
    out = Path(out)
    dataset = out / "dataset"
    build([SAMPLE], dataset, work=out / "work", name="demo")
    runs = [out / "runs" / Path(editor).stem for editor in EDITORS]
    with Workers(None) as workers:
        for editor, run in zip(EDITORS, runs, strict=True):
            evaluate(dataset, editor, run, split="all", workers=workers)
    return build_leaderboard(runs, out / "site")
