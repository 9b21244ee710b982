"""Stored files: atomic writes, content digests, format versions and folder locks."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, ValidationError

from scidiagedit.core.errors import UserError, is_disk_full


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if is_disk_full(error):
            error.filename = str(path)  # a failed write names no file
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_atomic(path: Path, content: str | bytes) -> None:
    """Readers see the old file or the whole new one, even after a kill."""
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def read_inside(folder: Path, name: str, largest: int) -> bytes | None:
    """A file that an untrusted document names, if it is in or below `folder` and has at most `largest` bytes."""
    with suppress(OSError, ValueError, RuntimeError):
        path = (folder / name).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file() and path.stat().st_size <= largest:
            return path.read_bytes()
    return None


def digest(*parts: object) -> str:
    """A SHA-256 of bytes and JSON values, for keys and content hashes."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else json.dumps(part, sort_keys=True).encode()
        total.update(len(data).to_bytes(8))
        total.update(data)
    return total.hexdigest()


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scidiagedit" / name


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder` for one command. The operating system frees the lock when the process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock", is_singleton=True)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(f"another command is writing to {folder}. Wait for it, or choose another folder.") from None
    try:
        yield
    finally:
        lock.release()


def first_problem(error: ValidationError) -> str:
    """The first thing wrong with a validated value, as `field: reason`."""
    problem = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, "))))


class Record(BaseModel):
    """An immutable value that is stored."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Document(Record):
    """A record that is a JSON file of its own, stamped with its format's version."""

    FORMAT_VERSION: ClassVar[int] = 1

    def to_bytes(self) -> bytes:
        fields = {"format_version": self.FORMAT_VERSION, **self.model_dump(mode="json")}
        return (json.dumps(fields, indent=1, ensure_ascii=False) + "\n").encode()

    def save(self, path: Path) -> None:
        write_atomic(path, self.to_bytes())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            fields = json.loads(path.read_bytes())
            version = int(fields.pop("format_version"))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise UserError(f"{path} is damaged, or is not a scidiagedit file. Restore it or make it again.") from None
        require_format(path, version, cls.FORMAT_VERSION)
        if "format_version" in cls.model_fields:
            fields["format_version"] = version
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise UserError(f"{path} is damaged ({first_problem(error)}). Restore it or make it again.") from None


def require_format(path: Path, found: int, known: int) -> None:
    if found > known:
        raise UserError(
            f"{path} has format version {found}, but this release reads up to {known}. Upgrade scidiagedit."
        )
