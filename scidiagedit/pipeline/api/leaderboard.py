"""`build_leaderboard`."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import validate_call

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.leaderboard import site
from scidiagedit.leaderboard.verifier import Verifier
from scidiagedit.pipeline.api.arguments import AnyPath, folder_of, several


@validate_call
def build_leaderboard(
    runs: AnyPath | Iterable[AnyPath], out: AnyPath, *, dataset: AnyPath | Dataset | None = None
) -> site.Site:
    """Rank run folders, result files, or folders of either, and write a static site with its tables."""
    verifier = Verifier(lambda _: None if dataset is None else folder_of(dataset))
    return site.build_leaderboard([Path(run) for run in several(runs)], Path(out), verifier)
