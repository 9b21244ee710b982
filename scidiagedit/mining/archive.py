"""Unpack an e-print into memory. Its form is told by its content, and nothing is written to disk."""

import gzip
import io
import posixpath
import tarfile
import zlib
from dataclasses import dataclass

from scidiagedit.core.errors import ItemError

# arXiv accepts 50 MB as a rule, and larger submissions by request.
MAX_BYTES = 500_000_000
MAX_MEMBERS = 20_000
SINGLE_FILE = "main.tex"


@dataclass(frozen=True)
class Archive:
    files: dict[str, bytes]
    problems: tuple[str, ...] = ()

    @classmethod
    def read(cls, data: bytes) -> "Archive":
        """A tar or a single file, gzipped or not."""
        try:
            if data.startswith(b"\x1f\x8b"):
                data = _gunzipped(data)
            return _untarred(data) if tarfile.is_tarfile(io.BytesIO(data)) else cls({SINGLE_FILE: data})
        except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ItemError(f"the archive is truncated or corrupt ({error})") from None

    def text(self, path: str) -> str:
        # Older papers use 8-bit encodings. Commands and file names are ASCII in all of them.
        return self.files[path].decode("utf-8-sig", errors="replace")


def is_pdf(data: bytes) -> bool:
    return data.lstrip()[:5] == b"%PDF-"


def _gunzipped(data: bytes) -> bytes:
    # Measured before it is held, so that a bomb costs no memory.
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while stream.read(1 << 20):
            _refuse_beyond_limit(stream.tell())
    return gzip.decompress(data)


def _refuse_beyond_limit(size: int) -> None:
    if size > MAX_BYTES:
        raise ItemError(f"the archive unpacks to more than {MAX_BYTES // 1_000_000} MB")


def _untarred(data: bytes) -> Archive:
    files: dict[str, bytes] = {}
    links: dict[str, str] = {}
    outside = []
    size = 0
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
        for count, member in enumerate(tar):
            if count == MAX_MEMBERS:
                raise ItemError(f"the archive holds more than {MAX_MEMBERS} files")
            path = posixpath.normpath(member.name.encode(errors="replace").decode())
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path) * member.issym(), member.linkname))
            if _leaves(path) or _leaves(target):
                outside.append(path)
            elif member.issym() or member.islnk():
                links[path] = target
            elif not posixpath.basename(path).startswith("._") and (content := tar.extractfile(member)):
                _refuse_beyond_limit(size := size + member.size)
                files[path] = content.read()
        # tarfile takes a damaged header, or a cut between two members, for the end.
        if data[tar.offset : tar.offset + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("it has no end marker")
    files |= {path: files[target] for path, target in links.items() if target in files}
    problems = [f"{len(outside)} paths or links leave the archive (first: {outside[0]})"] if outside else []
    return Archive(files, tuple(problems))


def _leaves(path: str) -> bool:
    return path.startswith("/") or path.split("/")[0] == ".."
