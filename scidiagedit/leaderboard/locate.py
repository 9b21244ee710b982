"""Finding the dataset that a result was made on. A submission names it by its hash, never by a path."""

from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.info import INFO_FILE
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import cache_folder, digest, write_atomic
from scidiagedit.eval.records import DatasetUsed


def dataset_for(used: DatasetUsed, folder: Path | None) -> Dataset:
    """The dataset in `folder`, or with None, the one with this hash that was last used on this machine."""
    wanted = f"{used.name} (hash {used.hash[:12]})"
    note = cache_folder("datasets") / digest(used.hash)
    if folder is None:
        folder = Path(note.read_text(encoding="utf-8")) if note.is_file() else None
        if folder is None or not (folder / INFO_FILE).is_file():
            raise ItemError(f"the dataset {wanted} is needed. Name its folder with --dataset.")
    dataset = Dataset.open(folder)
    if dataset.info.content_hash != used.hash:
        raise ItemError(
            f"the result is for the dataset {wanted}, but {folder} has the hash {dataset.info.short_hash}. "
            "Name the right one with --dataset."
        )
    write_atomic(note, str(folder.resolve()))
    return dataset
