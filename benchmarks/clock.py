"""CPU time, as every script here counts it."""

import resource
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def cpu_seconds(*, own: bool = True) -> float:
    """So far, of the processes that this one has started and waited for, and with `own` of this one too."""
    usages = map(resource.getrusage, (resource.RUSAGE_CHILDREN, resource.RUSAGE_SELF)[: 1 + own])
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(function: Callable[..., T], *arguments: object, **options: object) -> tuple[T, float]:
    """The result of a call, and the CPU seconds that it took."""
    started = cpu_seconds()
    return function(*arguments, **options), cpu_seconds() - started
