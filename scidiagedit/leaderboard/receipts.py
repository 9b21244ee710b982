"""The results that this user has verified. Nothing in or beside a submission can say so, as anyone can write that."""

from pathlib import Path
from typing import Literal

from scidiagedit.core.files import Document, cache_folder
from scidiagedit.leaderboard.result import Result

Verified = Literal["own run", "recomputed", "judged again"]


class Receipt(Document):
    verification: Verified


class Receipts:
    """Each is named by a digest of the whole result, so it holds for no altered copy."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or cache_folder("receipts")

    def of(self, result: Result) -> Verified | None:
        path = self._path(result)
        return Receipt.load(path).verification if path.is_file() else None

    def add(self, result: Result, verification: Verified) -> None:
        Receipt(verification=verification).save(self._path(result))

    def remove(self, result: Result) -> None:
        self._path(result).unlink(missing_ok=True)

    def _path(self, result: Result) -> Path:
        return self._folder / f"{result.checksum}.json"
