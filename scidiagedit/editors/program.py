"""Running a shell command inside a worker process, which takes everything that the command started with it."""

import subprocess
import threading
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

from scidiagedit.editors.outage import waits_for_a_server

# The end of what a program printed is kept, in lines of bounded length, so one that never stops fills nothing.
KEPT_LINES = 500
LONGEST_LINE = 2000
# A process that the command left running may hold the pipe open for ever.
DRAIN_SECONDS = 1


class Ended(NamedTuple):
    status: int | None
    """None if it ran out of time."""
    seconds: float
    printed: str
    was_waiting: bool
    """Whether it then waited for a server."""


def run_program(command: str, folder: Path, environment: dict[str, str], timeout: float) -> Ended:
    started = time.perf_counter()
    process = subprocess.Popen(
        command, shell=True, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    pipe = process.stdout
    assert pipe
    lines: deque[bytes] = deque(maxlen=KEPT_LINES)

    def read() -> None:
        while line := pipe.readline(LONGEST_LINE):
            lines.append(line)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        status, was_waiting = process.wait(timeout), False
    except subprocess.TimeoutExpired:
        status, was_waiting = None, waits_for_a_server(process.pid)
        process.kill()
    seconds = min(timeout, time.perf_counter() - started)
    reader.join(DRAIN_SECONDS)
    return Ended(status, seconds, b"".join(lines.copy()).decode(errors="replace"), was_waiting)
