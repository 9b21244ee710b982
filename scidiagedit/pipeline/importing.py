"""`import`: convert a published dataset, or copy or upgrade one of ours."""

from pathlib import Path

from scidiagedit.annotation.upgrade import upgrade
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.folder import require_ours
from scidiagedit.benchmark.hub import fetch
from scidiagedit.benchmark.importing.convert import convert_published
from scidiagedit.benchmark.importing.credit import with_credit_from_card
from scidiagedit.benchmark.importing.mapping import read_mapping
from scidiagedit.benchmark.info import INFO_FILE, Info
from scidiagedit.benchmark.pictures import current_tasks
from scidiagedit.benchmark.splits import resplit_tasks
from scidiagedit.core.errors import UserError


def import_dataset(
    source: str, out: Path, *, mapping: Path | None = None, resplit: bool = False, jobs: int | None = None
) -> Info:
    """Read the dataset that `source` names, on the Hub or as a folder. `resplit` splits it 2:1:3 by paper."""
    settings = read_mapping(mapping)
    require_ours(out)
    folder = fetch(source)
    if out.resolve().is_relative_to(folder.resolve()):
        raise UserError(f"{out} is inside the dataset that is being imported. Choose a folder outside it.")
    if not (folder / INFO_FILE).exists():
        return convert_published(source, folder, out, settings, resplit=resplit, jobs=jobs)
    dataset = with_credit_from_card(Dataset.open(folder))
    if dataset.has_old_checks():
        return upgrade(dataset, out, resplit=resplit, jobs=jobs)
    if dataset.info.withheld:
        raise UserError(
            f"{source} withholds the figures of {dataset.info.withheld} tasks. Get them all with"
            f" `scidiagedit rebuild {source} --out WORK`."
        )
    tasks = current_tasks(dataset, jobs)
    return write_dataset(
        resplit_tasks(tasks) if resplit else tasks, out, name=dataset.info.name, history=lambda: dataset.info.history
    )
