"""Mine, annotate and export in one go."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from scidiagedit.annotation.annotate import annotate, draft_files
from scidiagedit.annotation.export import export, exportable
from scidiagedit.annotation.join import join
from scidiagedit.benchmark.folder import require_ours
from scidiagedit.benchmark.info import Info
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import locked
from scidiagedit.edits.tiers import Tier
from scidiagedit.mining.mine import Mined, mine_sources
from scidiagedit.mining.sources import read_sources

if TYPE_CHECKING:
    from scidiagedit.llm.model import Model


@dataclass(frozen=True)
class Built:
    info: Info
    work: Path
    mined: Mined

    def lines(self) -> list[str]:
        """Mining's funnel is left out where the dataset's own repeats it."""
        repeated = [] if self.info.history.rebuilt else self.mined.funnel.lines()
        return [*(line for line in self.mined.lines() if line not in repeated), *self.info.lines()]


def build(
    sources: Sequence[str | Path],
    out: Path,
    *,
    work: Path | None = None,
    name: str | None = None,
    model: "Model | None" = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Built:
    """Make the dataset `out` from these sources alone, whatever else the work folder holds.

    The work folder, `<out>.work` by default, stays: the same call resumes from it, and `curate` opens it.
    """
    folder = work or Path(f"{out if out.name not in ('', '..') else out.resolve()}.work")
    if folder.resolve().is_relative_to(out.resolve()):
        raise UserError(f"the work folder {folder} is inside the dataset. Choose a --work beside it.")
    require_ours(out)
    read = read_sources(sources)
    if read.published and model:
        raise UserError("a recipe with `published` takes its authors' annotations. Leave out --model.")

    def tasks_among(pairs: list[str]) -> dict[str, Tier | None]:
        annotate(folder, model=model, jobs=jobs, only=pairs)
        return exportable(folder, pairs)

    with locked(folder):
        usable = None if read.published else tasks_among
        sequel = None if read.published or model else draft_files
        mined = mine_sources(read, folder, jobs=jobs, scheduler=scheduler, usable=usable, sequel=sequel)
        if not mined.task_ids:
            raise UserError(f"these sources gave no task. {folder / 'ledger.jsonl'} says why for each figure.")
        if read.published:
            listings, history = read.published
            info = join(folder, listings, out, name=name, history=history, jobs=jobs)
        else:
            info = export(folder, out, name=name, only=mined.task_ids, jobs=jobs)
    return Built(info, folder, mined)
