"""A submission's archive: each task's output and verdicts. What is read from one is untrusted, and never unpacked.

An output is an altered copy of a figure. Where the figure's licence forbids passing it on, the task's files are
sealed with a key made from the figure itself, so that only someone who already has the dataset can open them.
"""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from scidiagedit.benchmark.info import History
from scidiagedit.benchmark.licences import licence_name, may_publish
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest
from scidiagedit.editors.output import suffix_of
from scidiagedit.leaderboard.examples import credit
from scidiagedit.svg.document import MAX_BYTES

CHECKSUM = "result.checksum"
CREDITS = "CREDITS.txt"
SEALED = ".sealed"
# Starts a sealed file. Those of release 0.1 have no header.
SEAL_HEADER = b"AES-SIV\n"
# Verdicts are a few replies of a model, and credits a line a task.
MAX_TEXT_BYTES = 16 * 2**20
# Python bounds the memory of no other method.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Evidence:
    """What a task's scores follow from. A failed task has neither, and an unjudged run no verdicts."""

    output: bytes | None
    verdicts: bytes | None

    def digest(self, task_id: str) -> str:
        return digest(task_id, self.output, self.verdicts)[:32]

    def files(self, task: Task) -> dict[str, bytes]:
        """By their names in an archive."""
        end = "" if may_publish(task.provenance) else SEALED
        files = {}
        if self.output is not None:
            files[f"outputs/{task.task_id}{suffix_of(self.output)}{end}"] = self.output
        if self.verdicts is not None:
            files[f"verdicts/{task.task_id}.json{end}"] = self.verdicts
        return files


class ArchiveWriter:
    def __init__(self, archive: zipfile.ZipFile, history: History) -> None:
        self._archive = archive
        self._credits: list[str] = []
        if history.credit:
            licence = licence_name(history.annotation_licence)
            self._credits.append(f"The questions in the verdicts are by {history.credit}. Licence: {licence}.\n")
        if history.authors:
            self._credits.append(f"The tasks' authors: {history.authors}.\n")
        if history.citation:
            self._credits.append(f"The tasks' makers ask to be cited:\n{history.citation}\n")

    def add(self, task: Task, evidence: Evidence) -> None:
        files = evidence.files(task)
        for name, data in files.items():
            self._write(name, _seal(zlib.compress(data), task, name) if name.endswith(SEALED) else data)
        if files and may_publish(task.provenance):
            self._credits.append(f"{task.task_id}\n{credit(task.provenance)}\n")

    def finish(self, checksum: str) -> None:
        credits = "\n".join(self._credits).encode()
        self._write(CREDITS, credits)
        self._write(CHECKSUM, digest(checksum, credits).encode())

    def _write(self, name: str, data: bytes) -> None:
        # A bare ZipInfo has a fixed date, so the same run gives the same archive.
        member = zipfile.ZipInfo(name)
        member.external_attr = 0o644 << 16
        self._archive.writestr(member, data, zipfile.ZIP_DEFLATED)


class ArchiveReader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._unread: dict[str, zipfile.ZipInfo] = {}
        for member in archive.infolist():
            # `outputs/a.b.svg.sealed` is filed under `outputs/a.b`.
            name = member.filename
            key = name.removesuffix(SEALED).rpartition(".")[0] if "/" in name else name
            if not name.endswith("/") and self._unread.setdefault(key, member) is not member:
                raise ItemError(f"the archive has two files for {key!r}")

    def backs(self, checksum: str) -> bool:
        """Whether the archive, with these credits, was written for the result that has this checksum."""
        stored, credits = (self._unread.get(name) for name in (CHECKSUM, CREDITS))
        if stored is None or credits is None:
            return False
        return self._read(stored, MAX_TEXT_BYTES) == digest(checksum, self._read(credits, MAX_TEXT_BYTES)).encode()

    def evidence(self, task: Task, stated: str | None) -> Evidence:
        """`stated` is the digest that the result file gives for it."""
        output, verdicts = (self._unread.pop(f"{folder}/{task.task_id}", None) for folder in ("outputs", "verdicts"))
        found = Evidence(
            self._opened(output, MAX_BYTES, task, stated), self._opened(verdicts, MAX_TEXT_BYTES, task, stated)
        )
        for member, name in zip(filter(None, (output, verdicts)), found.files(task), strict=True):
            if member.filename != name:
                raise ItemError(f"the archive has {member.filename!r} in place of {name!r}")
        return found

    def leftovers(self) -> list[str]:
        """The files that nothing has asked for."""
        return [member.filename for member in self._unread.values() if member.filename not in (CHECKSUM, CREDITS)]

    def _opened(self, member: zipfile.ZipInfo | None, limit: int, task: Task, stated: str | None) -> bytes | None:
        if member is None:
            return None
        data = self._read(member, limit)
        if not member.filename.endswith(SEALED):
            return data
        inflater = zlib.decompressobj()
        with suppress(zlib.error, InvalidTag):
            data = inflater.decompress(_unseal(data, task, member.filename, stated), limit + 1)
        if not inflater.eof or inflater.unused_data or len(data) > limit:
            raise ItemError(f"{member.filename!r} is not the file that was sealed for this task")
        return data

    def _read(self, member: zipfile.ZipInfo, limit: int) -> bytes:
        if member.file_size > limit:
            raise ItemError(f"{member.filename!r} is larger than {limit // 10**6} MB")
        if member.compress_type not in METHODS:
            raise ItemError(f"{member.filename!r} is not compressed as `submit` does it")
        try:
            with self._archive.open(member) as file:
                return file.read(limit + 1)
        except DAMAGE:
            raise ItemError(f"{member.filename!r} is damaged") from None


@contextmanager
def reading(path: Path) -> Iterator[ArchiveReader]:
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGE:
        raise ItemError(f"{path} is damaged, or is not a zip archive. Ask for it again.") from None
    with archive:
        yield ArchiveReader(archive)


def _seal(data: bytes, task: Task, name: str) -> bytes:
    """AES-SIV needs no nonce, so the same run gives the same archive. The file opens under this name only."""
    return SEAL_HEADER + _cipher(task).encrypt(data, [name.encode()])


def _unseal(data: bytes, task: Task, name: str, evidence: str | None) -> bytes:
    if data.startswith(SEAL_HEADER):
        return _cipher(task).decrypt(data.removeprefix(SEAL_HEADER), [name.encode()])
    stream = hashlib.shake_256(digest(*_figures(task), name, evidence).encode()).digest(len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(stream, np.uint8)).tobytes()


def _cipher(task: Task) -> AESSIV:
    return AESSIV(bytes.fromhex(digest(SEAL_HEADER, *_figures(task))))


def _figures(task: Task) -> list[object]:
    return [part for figure in (task.input, task.target) for part in (figure.svg, *sorted(figure.panels.values()))]
