"""What changed between two figure files."""

from pathlib import Path

from scidiagedit.annotation.describe.ground import Ground
from scidiagedit.annotation.describe.naming import Namer
from scidiagedit.annotation.describe.statements import describe
from scidiagedit.benchmark.task import Claim
from scidiagedit.convert.convert import vectorize
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Record
from scidiagedit.core.parallel import Workers
from scidiagedit.edits.diff.changes import Verdict
from scidiagedit.edits.diff.compare import diff
from scidiagedit.scene.read import Scene, read_scene

TIME_LIMIT = 600


class Report(Record):
    verdict: Verdict
    explained: float
    claims: tuple[Claim, ...]


def compare_files(before: Path, after: Path) -> Report:
    with Workers(1) as workers:
        return workers.call(_compare, before, after, timeout=TIME_LIMIT)


def _compare(before: Path, after: Path) -> Report:
    ground = Ground(diff(_read(before), _read(after)))
    claims = tuple(each.claim for each in describe(Namer(ground), ground))
    return Report(verdict=ground.diff.verdict, explained=round(ground.diff.explained, 3), claims=claims)


def _read(path: Path) -> Scene:
    try:
        # The scene reads outlined and raster text itself, so the conversion need not make it live.
        return read_scene(vectorize(path, ocr=False).figure)
    except ItemError as error:
        raise ItemError(f"{path}: {error}") from None
