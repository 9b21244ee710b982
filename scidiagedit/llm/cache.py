"""Accepted replies on disk, one file each, written the moment that they arrive."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document
from scidiagedit.llm.usage import Tokens


class StoredReply(Document, Tokens):
    content: str
    """As `Reply.content`."""
    seconds: float


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._guard = threading.Lock()
        self._asking: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    @contextmanager
    def only_asker(self, key: str) -> Iterator[None]:
        """Make threads with the same request take turns, so that it is paid for once and all get one answer."""
        with self._guard:
            turn = self._asking.setdefault(key, threading.Semaphore())
        with turn:
            yield

    def get(self, key: str) -> StoredReply | None:
        try:
            return StoredReply.load(self._path(key))
        except (FileNotFoundError, UserError):
            return None

    def put(self, key: str, reply: StoredReply) -> None:
        reply.save(self._path(key))

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.json"
