"""Replacing a dataset folder's files, so that a kill leaves the old dataset whole or a mark that says otherwise."""

import hashlib
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scidiagedit.benchmark.info import INFO_FILE, Info
from scidiagedit.core.errors import UserError, is_disk_full
from scidiagedit.core.files import locked, write_atomic
from scidiagedit.core.output_folder import require_free

log = logging.getLogger(__name__)

CARD_FILE = "README.md"
STAGING = ".scidiagedit-staging"
UNFINISHED = ".scidiagedit-unfinished"
"""Exists while files are being swapped, and lists the old and the new ones."""


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def edited_name(path: Path, content_sha256: str) -> Path:
    """Where a file of ours that someone has edited is kept."""
    return path.with_stem(f"{path.stem}.edited-{content_sha256[:8]}")


def require_ours(folder: Path) -> None:
    """Refuse a folder that holds anything but hidden files, unless it is a dataset of ours."""
    if (folder / UNFINISHED).exists():
        return
    if (folder / INFO_FILE).is_file():
        Info.load(folder / INFO_FILE)
    else:
        require_free(folder, "a scidiagedit dataset")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder. If the block finishes, its files replace those of the dataset in `folder`."""
    require_ours(folder)
    with locked(folder):
        staging = folder / STAGING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            _swap(staging, folder)
        except OSError as error:
            if is_disk_full(error):
                error.filename = error.filename or str(folder)
            raise
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _swap(staging: Path, folder: Path) -> None:
    new = {path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file()}
    old = _written_before(folder)
    for name in new - old:
        if (folder / name).exists():
            raise UserError(f"{folder / name} is not a file of the dataset, and would be replaced. Move it away.")
    write_atomic(folder / UNFINISHED, "\n".join(sorted(old | new)))
    # The old data goes before the card is replaced, so `load_dataset` fails meanwhile and never sees a mixture.
    for name in old - new:
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    for name in sorted(new, key=lambda name: name == CARD_FILE):
        (folder / name).parent.mkdir(exist_ok=True)
        (staging / name).replace(folder / name)
    (folder / UNFINISHED).unlink()


def _written_before(folder: Path) -> set[str]:
    """The files that may be replaced. A text file of ours that someone has edited since is first copied aside."""
    if (folder / UNFINISHED).exists():
        return set((folder / UNFINISHED).read_text(encoding="utf-8").splitlines())
    if not (folder / INFO_FILE).exists():
        return set()
    info = Info.load(folder / INFO_FILE)
    for path in folder.iterdir():
        if path.name in info.files and (found := sha256(path)) != info.files[path.name]:
            copy = shutil.copyfile(path, edited_name(path, found))
            log.warning("%s was edited after it was written. Your version is now %s.", path, copy)
    return {INFO_FILE, *info.files}
