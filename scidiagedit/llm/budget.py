"""A limit on spending that holds while many calls are under way."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from scidiagedit.core.errors import StopRun, UserError


class BudgetSpent(StopRun):
    """The next call could pass the limit."""


@dataclass
class Hold:
    """Dollars set aside for one call. The caller sets `cost` to what the call came to."""

    amount: float
    cost: float = 0.0


class Budget:
    """Each call sets aside the most that it can cost before it starts. Threads may share a budget; processes cannot."""

    def __init__(self, limit: float) -> None:
        if not (math.isfinite(limit) and limit >= 0):
            raise UserError("--max-cost must be zero or more dollars.")
        self.limit = limit
        self.spent = 0.0
        self._held: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def hold(self, wanted: float, least: float) -> Iterator[Hold]:
        """Set aside `wanted` dollars, waiting for other calls to end if need be.

        When no other call is under way and less is left, the hold is what is left, provided that is `least` or more.
        """
        with self._changed:
            self._changed.wait_for(lambda: not self._held or self.spent + sum(self._held) + wanted <= self.limit)
            hold = Hold(min(wanted, max(0.0, self.limit - self.spent)))
            if hold.amount < least:
                raise BudgetSpent(
                    f"stopped after spending ${self.spent:.4g}, as the next call could pass --max-cost {self.limit:g}. "
                    "Finished work is kept: run the command again, with a higher limit if need be, to go on."
                )
            self._held.append(hold.amount)
        try:
            yield hold
        finally:
            with self._changed:
                self._held.remove(hold.amount)
                self.spent += hold.cost
                self._changed.notify_all()
