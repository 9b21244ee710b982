"""What changed between two figure files."""

from pathlib import Path
from typing import TYPE_CHECKING

from scidiagedit.benchmark.task import Claim
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Record
from scidiagedit.core.parallel import Workers
from scidiagedit.edits.types import Verdict

if TYPE_CHECKING:
    from scidiagedit.scene.scene import Scene

TIME_LIMIT = 600


class Report(Record):
    verdict: Verdict
    explained: float
    claims: tuple[Claim, ...]
    """The edits, and then what they leave over."""


def compare_files(before: Path, after: Path, workers: Workers, *, draw: bool = False) -> tuple[Report, bytes | None]:
    """With `draw`, also a PNG of the two scenes and their matches."""
    return workers.call(_compare, before, after, draw, timeout=TIME_LIMIT)


def _compare(before: Path, after: Path, draw: bool) -> tuple[Report, bytes | None]:
    # Imported here, so that only the worker loads the native libraries.
    from scidiagedit.annotation.claims import claims_of, leftovers_of
    from scidiagedit.edits.describe import describe
    from scidiagedit.edits.drawing import draw_revision
    from scidiagedit.edits.verdict import verdict_of

    revision = describe(_read(before), _read(after))
    verdict = verdict_of(revision)
    claims = (
        (*claims_of(revision.edits, revision), *leftovers_of(revision)) if verdict in ("edited", "replaced") else ()
    )
    report = Report(verdict=verdict, explained=round(revision.explained, 3), claims=claims)
    return report, draw_revision(revision) if draw else None


def _read(path: Path) -> "Scene":
    from scidiagedit.convert.convert import vectorize
    from scidiagedit.scene.read import read_scene

    try:
        return read_scene(vectorize(path).figure)
    except ItemError as error:
        raise ItemError(f"{path}: {error}") from None
