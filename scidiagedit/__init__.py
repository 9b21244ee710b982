"""A benchmark builder and evaluation harness for instruction-driven editing of scientific figures.

These names are the Python API, which docs/python.md describes. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scidiagedit.benchmark.dataset import Dataset as Dataset
    from scidiagedit.core.errors import UserError as UserError
    from scidiagedit.editors.protocol import Edit as Edit
    from scidiagedit.editors.protocol import EditRequest as EditRequest
    from scidiagedit.editors.protocol import Unavailable as Unavailable
    from scidiagedit.eval.comparison import compare as compare
    from scidiagedit.eval.reward import score as score
    from scidiagedit.eval.table import run_table as run_table
    from scidiagedit.pipeline.api.datasets import build as build
    from scidiagedit.pipeline.api.datasets import import_dataset as import_dataset
    from scidiagedit.pipeline.api.datasets import rebuild as rebuild
    from scidiagedit.pipeline.api.drawing import draw_diagrams as draw_diagrams
    from scidiagedit.pipeline.api.editing import edit_figure as edit_figure
    from scidiagedit.pipeline.api.evaluation import evaluate as evaluate
    from scidiagedit.pipeline.api.evolution import evolve_skill as evolve_skill
    from scidiagedit.pipeline.api.leaderboard import build_leaderboard as build_leaderboard
    from scidiagedit.pipeline.api.submissions import submit as submit
    from scidiagedit.pipeline.api.submissions import verify as verify
    from scidiagedit.pipeline.demo import demo as demo
    from scidiagedit.pipeline.models import ModelSpec as ModelSpec
    from scidiagedit.svg.figure import Figure as Figure
else:
    # No name may be a subpackage's, such as `draw`: importing that would replace it.
    _NAMES = {
        "benchmark.dataset": ("Dataset",),
        "editors.protocol": ("Edit", "EditRequest", "Unavailable"),
        "eval.comparison": ("compare",),
        "eval.reward": ("score",),
        "eval.table": ("run_table",),
        "core.errors": ("UserError",),
        "svg.figure": ("Figure",),
        "pipeline.api.datasets": ("build", "rebuild", "import_dataset"),
        "pipeline.demo": ("demo",),
        "pipeline.api.drawing": ("draw_diagrams",),
        "pipeline.api.editing": ("edit_figure",),
        "pipeline.api.evaluation": ("evaluate",),
        "pipeline.api.evolution": ("evolve_skill",),
        "pipeline.api.leaderboard": ("build_leaderboard",),
        "pipeline.api.submissions": ("submit", "verify"),
        "pipeline.models": ("ModelSpec",),
    }
    __all__ = sorted(name for names in _NAMES.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
