"""One request at a time, at a set pace, over all of a user's threads and processes on this machine."""

import os
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from scidiagedit.benchmark.ids import safe_name
from scidiagedit.core.errors import UserError

# No pause is longer, so a time further ahead than this means that the clock was set back.
LONGEST_PAUSE = 3600.0


class Limiter:
    """Each clock is a file, whose modification time says when it was last used, or until when it must be left alone.

    A request waits for each of its clocks, at that clock's pace. A pause is put on the last, the service's own.
    """

    def __init__(self, site: str, paces: Mapping[str, float]) -> None:
        # Not the cache folder: runs with caches of their own still share arXiv's limit.
        folder = Path(tempfile.gettempdir()) / f"scidiagedit-{os.getuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.lstat().st_uid != os.getuid():
            raise UserError(f"{folder} belongs to another user. Remove it, or set TMPDIR.")
        self._paces = {folder / f"{safe_name(site)}.{name}": pace for name, pace in paces.items()}
        self._lock = FileLock(folder / f"{safe_name(site)}.lock")
        # Without a queue, the thread that downloads ahead could win every turn from one that is waited for.
        self._queue = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for a turn, and keep everyone else waiting until the block ends."""
        with self._queue:
            while True:
                with self._lock:
                    wait = self.seconds_to_wait()
                    if wait <= 0:
                        self.pause(0)  # also counts if the process is killed during the request
                        try:
                            yield
                        finally:
                            self.pause(0)
                        return
                time.sleep(wait)

    def pause(self, seconds: float) -> None:
        """Keep everyone away for `seconds` more than the pace. It holds for a run that is started meanwhile."""
        *shared, own = self._paces
        with self._lock:
            for clock, ahead in (*((clock, 0.0) for clock in shared), (own, seconds)):
                until = max(time.time() + ahead, _last(clock))
                clock.touch()
                os.utime(clock, (until, until))

    def seconds_to_wait(self) -> float:
        return max(_last(clock) + pace for clock, pace in self._paces.items()) - time.time()


def _last(clock: Path) -> float:
    last = clock.stat().st_mtime if clock.exists() else 0
    return last if last <= time.time() + LONGEST_PAUSE else 0
