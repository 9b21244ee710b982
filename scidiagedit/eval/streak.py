"""Stopping a run once task after task has failed in the same way.

Such failures usually have one cause outside the tasks: an outage that no error names, or a mistake in the set-up. They
are left unscored. That spares no editor a zero, as the run stays partial until each task has an output or a failure.
"""

import re
import threading
from itertools import count, takewhile
from typing import NamedTuple

from scidiagedit.core.errors import StopRun
from scidiagedit.editors.protocol import Failure

# An editor that crashes on one task in ten, at random, has such a streak in one of 300 runs of 364 tasks.
LIKE_FAILURES = 5
OUTAGE = "outage"
# Giving up on a task, or returning nonsense, is the editor's own doing, unless it has a service to lose.
CRASHES = ("raised", "exited", "timed_out")
# What differs from one task's message to the next: quotations, numbers and ids.
_PARTICULARS = re.compile(r"""'[^']*'|"[^"]*"|\S*\d\S*""")


class Failed(NamedTuple):
    task_id: str
    kind: str
    detail: str
    edit: str | None = None
    """Its stored edit, if it would score 0."""


def crash(task_id: str, failure: Failure | None, edit: str, *, is_online: bool = False) -> Failed | None:
    if failure is None or not (is_online or failure.category in CRASHES):
        return None
    return Failed(task_id, failure.category + _PARTICULARS.sub("", failure.detail), failure.detail, edit)


class Streak:
    """It goes by the tasks' own order. Failures come back sooner than edits do, and would seem to be in a row."""

    def __init__(self) -> None:
        self._failed: dict[int, Failed] = {}
        self._lock = threading.Lock()
        self._start: int | None = None

    def note(self, position: int, failed: Failed) -> list[Failed]:
        """Returns the members of the streak so far, if there is one."""
        with self._lock:
            self._failed[position] = failed
            alike = {at for at, other in self._failed.items() if other.kind == failed.kind}
            row = {at for step in (-1, 1) for at in takewhile(alike.__contains__, count(position, step))}
            if len(row) >= LIKE_FAILURES and (self._start is None or self._start in row):
                self._start = min(row)
        return self.members()

    def members(self) -> list[Failed]:
        """With those that were under way when it was seen, and ended alike."""
        with self._lock:
            if (start := self._start) is None:
                return []
            later = (self._failed[at] for at in sorted(self._failed) if at >= start)
            return [failed for failed in later if failed.kind == self._failed[start].kind]

    @property
    def stop(self) -> StopRun | None:
        if not (members := self.members()):
            return None
        first = members[0]
        escape = "" if first.kind == OUTAGE else " If the fault is the editor's own, add --keep-going to score them 0."
        return StopRun(
            f"stopped, as {LIKE_FAILURES} tasks in a row failed alike (first: {first.task_id}: "
            f"{first.detail.rstrip('.')}). They are unscored. Put that right, and run this again to go on.{escape}"
        )
