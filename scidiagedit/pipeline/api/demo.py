"""`demo`."""

from pathlib import Path

from pydantic import validate_call

from scidiagedit.leaderboard import site
from scidiagedit.pipeline import demo as demonstration
from scidiagedit.pipeline.api.arguments import AnyPath


@validate_call
def demo(out: AnyPath = "demo-output") -> site.Site:
    """Do the whole job on a few invented papers. The dataset is `out/dataset`."""
    return demonstration.demo(Path(out))
