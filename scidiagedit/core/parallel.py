"""Worker processes, so that a crash or a hang in a native library costs one item.

The standard pools cannot stop one call, and they import the user's main script again in every worker.
"""

import gc
import logging
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, Self, TypeVar, cast

from scidiagedit.core.errors import ItemError, StopRun, is_disk_full

T = TypeVar("T")
R = TypeVar("R")

log = logging.getLogger(__name__)

# The workers are the parallelism: a thread pool in each would only make them contend.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
# glibc would hand each large array back to the system, and fault its pages in again for the next.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
# New objects between two searches for cycles. A figure is many small objects, and few of them are in one.
COLLECT_AFTER = 50_000
START = "import sys; sys.path[:] = sys.argv[2:]; from scidiagedit.core.parallel import serve; serve(int(sys.argv[1]))"


class TimedOut(ItemError):
    """The call passed its time limit, and its worker was killed."""


class Crashed(ItemError):
    """The worker died during the call."""


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Up to `jobs` processes, by default one a core, started on demand and reused. Any thread may call them."""

    def __init__(self, jobs: int | None) -> None:
        self.jobs = jobs or default_jobs()
        self._all = [Worker() for _ in range(self.jobs)]
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self._all:
            self._idle.put(worker)

    def call(self, function: Callable[..., R], *arguments: object, timeout: float) -> R:
        """Run an importable function in a worker.

        `ItemError`, `StopRun` and a full disk are raised as they are; any other failure becomes an `ItemError`.
        """
        worker = self._idle.get()
        try:
            return cast(R, worker.call(function, arguments, timeout))
        finally:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self._all:
            worker.close()


def thread_map(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[tuple[T, R | ItemError]]:
    """Yield each item with its result or its `ItemError`, as they finish. Only `jobs` items are held at once."""
    waiting = iter(items)
    running: dict[Future[R], T] = {}
    threads = ThreadPoolExecutor(jobs)
    try:
        while True:
            running |= {threads.submit(function, item): item for item in islice(waiting, jobs - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                error = future.exception()
                yield running.pop(future), error if isinstance(error, ItemError) else future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def process_map(
    function: Callable[[T], R], items: Iterable[T], *, jobs: int | None, timeout: float
) -> Iterator[tuple[T, R | ItemError]]:
    """`thread_map`, with each call in a worker process and `timeout` seconds to finish."""
    with Workers(jobs) as workers:
        yield from thread_map(lambda item: workers.call(function, item, timeout=timeout), items, workers.jobs)


class Worker:
    """One process, started on demand. A subclass may run another program that answers as `serve` does."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._closed = False

    @property
    def is_running(self) -> bool:
        return (running := self._running) is not None and running[0].poll() is None

    def command(self, descriptor: int) -> list[str]:
        return [sys.executable, "-c", START, str(descriptor), *sys.path]

    def environment(self) -> dict[str, str]:
        return ONE_THREAD | KEEP_MEMORY | dict(os.environ)

    def call(self, function: object, arguments: tuple[object, ...], timeout: float) -> Any:
        pipe = self._pipe()
        try:
            pipe.send((function, arguments))
            if not pipe.poll(timeout):
                self.give_up()
                raise TimedOut(f"not finished after {timeout:g} s")
            result, error = pipe.recv()
        except (EOFError, OSError):
            status = self.kill()
            if self._closed:
                raise StopRun("the run was stopped") from None
            raise Crashed(f"the process that handled it died (exit status {status})") from None
        if error is not None:
            raise error
        return result

    def give_up(self) -> None:
        """On a call that has run out of time."""
        self.kill()

    def close(self) -> None:
        self._closed = True
        self.kill()

    def _pipe(self) -> Connection:
        with self._lock:
            if self._closed:
                raise StopRun("the run was stopped")
            if self._running is None:
                ours, theirs = Pipe()
                with theirs:
                    process = subprocess.Popen(
                        self.command(theirs.fileno()),
                        pass_fds=[theirs.fileno()],
                        stdin=subprocess.PIPE,  # never written: it closes when this process ends
                        stdout=2,  # libraries print, and standard output is for results
                        env=self.environment(),
                        start_new_session=True,
                    )
                self._running = process, ours
            return self._running[1]

    def kill(self) -> int | None:
        with self._lock:
            if self._running is None:
                return None
            (process, _), self._running = self._running, None
            with process, suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            return process.returncode


def serve(descriptor: int) -> None:
    """A worker's main loop."""
    os.set_inheritable(descriptor, False)
    logging.basicConfig(format="warning: %(message)s")
    _die_with_parent()
    gc.set_threshold(COLLECT_AFTER)
    with Connection(descriptor) as pipe, suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_attempt(*pipe.recv()))


def _attempt(function: Callable[..., Any], arguments: tuple[object, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except (ItemError, StopRun) as error:
        return None, error
    except Exception as error:
        if is_disk_full(error):
            return None, error
        if os.environ.get("SCIDIAGEDIT_DEBUG"):
            log.exception("unexpected failure")
        return None, ItemError(f"{type(error).__name__}: {error}")


def _die_with_parent() -> None:
    """Hand standard input to a shell that kills this process group once it closes.

    A thread could not do it: native code may hold the interpreter's lock for minutes.
    """
    subprocess.Popen(["/bin/sh", "-c", "read line; kill -9 0"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
