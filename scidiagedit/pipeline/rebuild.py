"""Rebuild listed pairs and, for a dataset of ours, join them to its annotations again."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scidiagedit.annotation.annotate import annotate
from scidiagedit.annotation.join import join
from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.folder import require_ours
from scidiagedit.benchmark.importing.credit import with_credit_from_card
from scidiagedit.benchmark.info import Info
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import locked
from scidiagedit.mining.mine import Mined
from scidiagedit.mining.rebuild import locate, rebuild_pairs

DATASET_FOLDER = "dataset"


@dataclass(frozen=True)
class Rebuilt:
    mined: Mined
    original: Info | None = None
    dataset: Dataset | None = None
    """The original's tasks with their figures put back."""
    upgraded: bool = False
    """True if the original was published with checks of format 1. The rebuilt one cannot have its hash."""

    @property
    def identical(self) -> bool:
        return bool(self.original and self.dataset and self.dataset.info.content_hash == self.original.complete_hash)

    def require_whole(self) -> None:
        if missing := self.mined.missing:
            first = min(missing)
            raise UserError(
                f"{len(missing)} of the listed tasks could not be rebuilt (first: {first}: {missing[first]})."
            )
        if self.dataset and not (self.identical or self.upgraded):
            raise UserError(
                f"{self.dataset.folder} differs from the published dataset, so their scores cannot share a table."
            )


def rebuild(
    task_ids: str | Path,
    work: Path,
    *,
    local: Sequence[Path] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Rebuilt:
    """Of a dataset with withheld figures, only those are rebuilt. Of a complete one all are, which verifies it."""
    found = locate(task_ids)
    if not isinstance(found, Dataset):
        return Rebuilt(rebuild_pairs(found, work, local=local, jobs=jobs, scheduler=scheduler))

    out = work / DATASET_FOLDER
    if out.resolve() == found.folder.resolve() or work.resolve() == found.folder.resolve():
        raise UserError(f"rebuilding into {work} would write over {found.folder}. Choose another --out.")
    require_ours(out)
    held = found if found.info.withheld else None
    present = set(held.task_ids() if held else ())
    tasks = {
        listing.task_id: (listing.provenance.old_sha256, listing.provenance.new_sha256)
        for listing in found.listings()
        if listing.task_id not in present
    }
    with locked(work):
        mined = rebuild_pairs(tasks, work, local=local, jobs=jobs, scheduler=scheduler)
        if not mined.task_ids:
            return Rebuilt(mined, found.info)
        original = found.info
        outdated = found.has_old_checks() or original.complete_hash is None
        if not outdated:
            annotate(work, model=None, jobs=jobs, only=mined.task_ids)
        name, history = original.name, with_credit_from_card(found).info.history
        info = join(work, found.listings(), out, name=name, history=history, held=held, outdated=outdated, jobs=jobs)
    return Rebuilt(mined, original, Dataset(out, info), upgraded=outdated)
