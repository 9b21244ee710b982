"""A version's source, PDF and abstract page: fetched once, verified, and kept in the cache."""

import gzip
import io
import re
import tarfile
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from scidiagedit.benchmark.ids import file_stem, safe_name
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import cache_folder, write_atomic
from scidiagedit.mining.arxiv.abstract import AbstractPage, read_abstract_page
from scidiagedit.mining.arxiv.connection import Blocked, Connection, Damaged, Refused, Reply
from scidiagedit.mining.arxiv.entry import Entry, entry_of
from scidiagedit.mining.arxiv.settings import site_of

# Past this, checking a gzip stream only serves a decompression bomb. The archive reader refuses such a file.
MOST_UNPACKED = 2**30
# PDF readers look for the header and the end marker this near to the file's ends.
PDF_MARGIN = 4096

WITHDRAWN = "this version was withdrawn"
NO_VERSION = "arXiv has no such version"
NOT_FOUND = "arXiv answered 404"
# What arXiv's error pages say, what that means, and whether it is for good. The export host can lag behind.
REFUSALS = (
    (b"source not public", "the author has hidden the source", True),
    (b"has been withdrawn", WITHDRAWN, True),
    (b"no document for", NO_VERSION, False),
    (b"pdf unavailable", "arXiv cannot build the PDF", False),
    (b"file unavailable", "arXiv has no such file", False),
)


class Downloads:
    """Each method raises `ItemError` with the reason when the thing cannot be had."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # By site, so that a mirror's or a test server's files are never taken for arXiv's.
        self._cache = cache_folder("arxiv") / safe_name(site_of(connection.settings.url))

    def source(self, arxiv_id: str, version: int) -> Path:
        """The submission in whatever form arXiv stores it, which may be a PDF."""
        return self._fetch("src", arxiv_id, version, _whole_source)

    def pdf(self, arxiv_id: str, version: int) -> Path:
        return self._fetch("pdf", arxiv_id, version, _whole_pdf)

    def abstract_page(self, arxiv_id: str, version: int) -> AbstractPage:
        return read_abstract_page(self._fetch("abs", arxiv_id, version, _whole_page).read_bytes())

    def entry(self, arxiv_id: str) -> Entry:
        """From the first version's page, which serves for its licence too. It is fetched anew, as it lists the rest."""
        try:
            page = read_abstract_page(self._fetch("abs", arxiv_id, 1, _whole_page, anew=True).read_bytes())
        except ItemError as error:
            raise ItemError("arXiv has no such paper") if str(error) in (NO_VERSION, NOT_FOUND) else error from None
        if entry := entry_of({"id": arxiv_id, **page.fields}, page.history):
            return entry
        raise ItemError("its abstract page lists no versions")

    def _fetch(
        self, route: str, arxiv_id: str, version: int, verify: Callable[[Reply], bytes], *, anew: bool = False
    ) -> Path:
        folder = self._cache / file_stem(arxiv_id)
        path, absent = folder / f"v{version}.{route}", folder / f"v{version}.{route}.absent"
        with FileLock(folder / ".lock"):
            if path.exists() and not anew:
                return path
            if absent.exists():
                raise ItemError(absent.read_text())
            try:
                body = self._connection.get(f"{self._connection.settings.url}/{route}/{arxiv_id}v{version}", verify)
            except Refused as refusal:
                page = refusal.reply.body.lower()
                known = ((reason, final) for words, reason, final in REFUSALS if words in page)
                reason, final = next(known, (str(refusal), False))
                if final:
                    write_atomic(absent, reason)
                raise ItemError(reason) from None
            write_atomic(path, body)
        return path


def _whole_source(reply: Reply) -> bytes:
    """Told by the bytes: the content type is unreliable, and a proxy may have unpacked the gzip."""
    body = reply.body
    try:
        if body.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(body)) as stream:
                while stream.read(2**20) and stream.tell() < MOST_UNPACKED:
                    pass
        elif body[257:262] == b"ustar":
            with tarfile.open(fileobj=io.BytesIO(body), mode="r:") as archive:
                archive.getmembers()
        elif b"%PDF-" in body[:PDF_MARGIN] or not _is_bare_submission(reply):
            return _whole_pdf(reply)
    except (EOFError, gzip.BadGzipFile, zlib.error, tarfile.TarError):
        raise Damaged("the archive arrived damaged") from None
    return body


def _is_bare_submission(reply: Reply) -> bool:
    if reply.body.lstrip().startswith(b"<"):
        return ".html.gz" in reply.headers.get("Content-Disposition", "")
    return re.search(rb"^%!|\\(?:document(?:class|style)|begin|input|def|bye)\b", reply.body) is not None


def _whole_pdf(reply: Reply) -> bytes:
    body = reply.body
    if b"%PDF-" in body[:PDF_MARGIN]:
        if b"%%EOF" not in body[-PDF_MARGIN:]:
            raise Damaged("the PDF arrived cut short")
        return body
    if body.lstrip().startswith(b"<") or (body and reply.headers.get("Content-Type", "").startswith("text/")):
        raise Blocked("a web page in place of a file")
    raise Damaged("the file arrived empty or in an unknown form")


def _whole_page(reply: Reply) -> bytes:
    read_abstract_page(reply.body)
    return reply.body
