"""One request at a time, at a set pace, over all of a user's threads and processes on this machine."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from scidiagedit.benchmark.ids import safe_name
from scidiagedit.core.errors import UserError

# No pause is longer, so a time further ahead than this means that the clock was set back.
LONGEST_PAUSE = 3600.0


class Limiter:
    """The modification time of a file says when the site was last asked, or until when it must be left alone."""

    def __init__(self, site: str, pace: float) -> None:
        # Not the cache folder: runs with caches of their own still share arXiv's limit.
        folder = Path(tempfile.gettempdir()) / f"scidiagedit-{os.getuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.lstat().st_uid != os.getuid():
            raise UserError(f"{folder} belongs to another user. Remove it, or set TMPDIR.")
        self._clock = folder / f"{safe_name(site)}.clock"
        self._lock = FileLock(folder / f"{safe_name(site)}.lock")
        self._pace = pace

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for a turn, and keep everyone else waiting until the block ends."""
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
        with self._lock:
            until = max(time.time() + seconds, self._last())
            self._clock.touch()
            os.utime(self._clock, (until, until))

    def seconds_to_wait(self) -> float:
        return self._last() + self._pace - time.time()

    def _last(self) -> float:
        last = self._clock.stat().st_mtime if self._clock.exists() else 0
        return last if last <= time.time() + LONGEST_PAUSE else 0
