"""Whether a result file may be ranked: it has a receipt, or earns one now."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.core.pages import one_line
from scidiagedit.eval.records import DatasetUsed
from scidiagedit.leaderboard.receipts import Receipts, Verified
from scidiagedit.leaderboard.result import Result

if TYPE_CHECKING:
    from scidiagedit.llm.model import Model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Standing:
    verified: Verified | None
    why_not: str = ""
    """Fit for a public page: it quotes no path, and nothing from the submission."""


@dataclass(frozen=True)
class Verifier:
    dataset: Callable[[DatasetUsed], Path | None] = lambda _: None
    """The folder of a result's dataset, or None for where it was last seen."""
    receipts: Receipts = field(default_factory=Receipts)
    judge: "Model | None" = None

    def standing(self, path: Path, result: Result) -> Standing:
        if verified := self.receipts.of(result):
            return Standing(verified)
        if not path.with_suffix(".zip").is_file():
            return _unverified(path, "it has no archive", f"Put it at {path.with_suffix('.zip')}.")
        # The scorer and the model client take a second to load, which a table of run folders is spared.
        from scidiagedit.leaderboard.verify import has_judge, has_this_scorer, verify

        if not has_this_scorer(result):
            return _unverified(path, "another release scored it", "Unpack it with `verify --outputs`, and score those.")
        judge = self.judge if self.judge and has_judge(result, self.judge) else None
        if result.judge and not judge:
            return _unverified(path, "its verdicts were not judged again", "Run `verify --judge MODEL` on it.")
        try:
            found = verify(path, dataset=self.dataset(result.dataset), judge=judge, receipts=self.receipts)
        except StopRun:
            raise
        except UserError as error:
            return _unverified(path, "it could not be checked", f"The cause: {error}")
        if found.problems:
            return _unverified(path, "its archive does not bear it out", f"The first fault: {found.problems[0]}.")
        return Standing(self.receipts.of(result), "it changed while it was checked")


def _unverified(path: Path, why_not: str, detail: str) -> Standing:
    log.warning("%s", one_line(f"{path} is not ranked: {why_not}. {detail}"))
    return Standing(None, why_not)
