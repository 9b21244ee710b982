"""The requests to the editor and the judge that may be under way at once."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Self, TypeVar

from scidiagedit.core.errors import StopRun

T = TypeVar("T")


class Requests:
    """First come, first served. Once one request meets a reason to stop, those that are waiting fail with it."""

    def __init__(self, at_once: int) -> None:
        self._threads = ThreadPoolExecutor(at_once)
        self.stopped: StopRun | None = None
        self._turns, self._turn = threading.Condition(), 0

    @contextmanager
    def turn(self, position: int) -> Iterator[None]:
        """Tasks ask the editor in their own order, so that a run which stops has always got as far."""
        with self._turns:
            self._turns.wait_for(lambda: self._turn == position)
            try:
                yield
            finally:
                self._turn += 1
                self._turns.notify_all()

    def start(self, request: Callable[[], T]) -> Future[T]:
        def unless_stopped() -> T:
            if self.stopped:
                raise type(self.stopped)(str(self.stopped))
            try:
                return request()
            except StopRun as stop:
                self.stopped = self.stopped or stop
                raise

        return self._threads.submit(unless_stopped)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopped = self.stopped or StopRun("the run was stopped")
        self._threads.shutdown(wait=False)
