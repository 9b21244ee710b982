"""A scorer plugin: a program, in an environment of its own, that rates output pictures outside the ranking.

It reads one PNG's path a line from standard input. For each, it prints one line of JSON: an object of scores from 0
to 100, or null if it cannot rate the picture.
"""

import logging
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, digest
from scidiagedit.core.progress import track
from scidiagedit.editors.stamps import stamps
from scidiagedit.eval.edits import KEY_LENGTH
from scidiagedit.eval.records import SCORES, Run, TaskFolder
from scidiagedit.eval.summary import EXTRA_LIMITS

log = logging.getLogger(__name__)

Name = Annotated[str, Field(pattern=r"^[A-Za-z]\w{0,39}$")]
Value = Annotated[float, Field(ge=EXTRA_LIMITS[0], le=EXTRA_LIMITS[1], strict=True)]
_LINE: TypeAdapter[dict[str, float] | None] = TypeAdapter(dict[Name, Value] | None)


class Rating(Document):
    """`tasks/<task_id>/ratings/<key>.json`."""

    scores: dict[str, float]


class Scorer:
    def __init__(self, command: str) -> None:
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise UserError(f"cannot read the scorer's command ({error}). Check its quotation marks.") from None
        if not self._words or not shutil.which(self._words[0]):
            raise UserError("the scorer's program was not found. Give a command, like 'env/bin/python score.py'.")
        self._identity = [self._words, stamps(filter(Path.is_file, map(Path, self._words)))]

    def add_scores(self, run: Run, *, reuse: bool) -> None:
        """Add the outputs' ratings to the run's results. As with an editor, saved ones may be out of date."""
        results = [result for result in run.results() if result.unscored is None]
        folders = {result.task_id: run.task(result.task_id) for result in results if not result.failure}
        paths = {task_id: self._rating_path(folder) for task_id, folder in folders.items()}
        if wanted := [task_id for task_id, path in paths.items() if not (reuse and path.is_file())]:
            rated = self._rate([folders[task_id].picture("output") for task_id in wanted])
            for scores, task_id in zip(track(rated, "rating", len(wanted)), wanted, strict=True):
                if scores:
                    Rating(scores=scores).save(paths[task_id])
                else:
                    paths[task_id].unlink(missing_ok=True)
        ratings = {task_id: Rating.load(path).scores for task_id, path in paths.items() if path.is_file()}
        if len(ratings) < len(paths):
            log.warning("the scorer gave no rating for %d of %d outputs.", len(paths) - len(ratings), len(paths))
        zeros = {name: 0.0 for scores in ratings.values() for name in scores}
        for result in results:
            extra = zeros if result.failure else ratings.get(result.task_id, {})
            result.model_copy(update={"extra": extra}).save(run.task(result.task_id).result)

    def _rating_path(self, folder: TaskFolder) -> Path:
        key = digest(self._identity, folder.picture("output").read_bytes())
        return folder.path / "ratings" / f"{key[:KEY_LENGTH]}.json"

    def _rate(self, pictures: Sequence[Path]) -> Iterator[dict[str, float] | None]:
        with TemporaryFile() as listing:
            listing.writelines(bytes(picture.absolute()) + b"\n" for picture in pictures)
            listing.seek(0)
            with subprocess.Popen(self._words, stdin=listing, stdout=subprocess.PIPE) as process:
                assert process.stdout
                try:
                    for done in range(len(pictures)):
                        if not (line := process.stdout.readline()):
                            raise UserError(
                                f"the scorer ended with status {process.wait()} after {done} of {len(pictures)} "
                                "pictures. The other scores are kept: put it right, and run this again."
                            )
                        yield _read(line)
                finally:
                    process.kill()


def _read(line: bytes) -> dict[str, float] | None:
    try:
        scores = _LINE.validate_json(line)
    except ValidationError:
        raise UserError(
            f"the scorer printed {line.decode(errors='replace').strip()[:80]!r}. It must print only lines like "
            '{"iaa": 48.2}, with scores from 0 to 100, and send anything else to standard error.'
        ) from None
    if taken := sorted(set(scores or ()) & set(SCORES)):
        raise UserError(f"the scorer cannot call a score {taken[0]}, as the benchmark has one. Rename it.")
    return scores
