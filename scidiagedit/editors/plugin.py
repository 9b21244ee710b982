"""A Python plugin, run in worker processes so that one which hangs, exits or prints costs at most its own task."""

import queue
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.parallel import Crashed, TimedOut, Workers
from scidiagedit.editors import host
from scidiagedit.editors.base import Attempt, Editor, failed
from scidiagedit.editors.journal import Journal, JournalReader
from scidiagedit.editors.protocol import EditRequest

# Loading a large model from a slow disk. It does not count against a task's time.
LOAD_SECONDS = 1800


class Plugin(Editor):
    def __init__(self, name: str, target: host.Target, *, timeout: float, processes: int) -> None:
        self.name = name
        self._target = target
        self._timeout = timeout
        self._held = ExitStack()
        self._journal = Journal(Path(self._held.enter_context(TemporaryDirectory(prefix="scidiagedit-"))) / "journal")
        # A pool of one for each process, so that loading and the request that follows it reach the same one.
        self._idle: queue.LifoQueue[Workers] = queue.LifoQueue()
        for _ in range(processes):
            self._idle.put(worker := self._held.enter_context(Workers(1)))
        try:
            origin = self._load(worker)
        except BaseException as error:
            self.close()
            if isinstance(error, ItemError):
                raise UserError(str(error)) from None
            raise
        self._reader = JournalReader(self._journal, Path(origin))
        self.identity = [origin, target.attribute, repr(sorted(target.options.items()))]

    def edit(self, request: EditRequest) -> Attempt:
        worker = self._idle.get()
        try:
            try:
                self._load(worker)
            except ItemError:
                # The process may have died while idle, of something that an earlier task left running.
                self._load(worker)
            try:
                return worker.call(host.run, request, timeout=self._timeout)
            except TimedOut as error:
                return Attempt(failed("timed_out", str(error)), self._timeout)
            except Crashed as error:
                return Attempt(failed("exited", str(error)))
        finally:
            self._idle.put(worker)

    def sources(self) -> dict[str, str]:
        return self._reader.sources()

    def close(self) -> None:
        self._held.close()

    def _load(self, worker: Workers) -> str:
        try:
            return worker.call(host.load, self._target, self._journal, timeout=LOAD_SECONDS)
        except ItemError as error:
            raise ItemError(f"cannot load the editor {self._target.module}: {error}") from None
