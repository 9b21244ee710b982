"""Whether a command may write to the folder that it was given."""

from collections.abc import Iterable
from pathlib import Path

from scidiagedit.core.errors import UserError

VISIBLE = ("[!.]*", "[!.]*/[!.]*")


def require_free(folder: Path, what: str, entries: Iterable[str] = VISIBLE, but: Path | None = None) -> None:
    """For a folder that has no mark of being `what`, such as "a run": refuse it if it has any of the `entries`.

    They are patterns for what the command writes. By default, it needs the whole folder but for hidden files.
    `but` is a folder that a killed command may have left empty.
    """
    found = (path for entry in entries for path in sorted(folder.glob(entry)) if path != but)
    if taken := folder if folder.is_file() else next(found, None):
        raise UserError(f"{folder} is not {what}, and {taken} could be lost. Choose a new or empty folder.")
