"""Things that hang together."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

T = TypeVar("T")


def clusters(count: int, links: Iterable[Sequence[int]]) -> list[list[int]]:
    """The groups that `links` join the numbers below `count` into, each in rising order."""
    pairs = np.array(list(links), int).reshape(-1, 2)
    if not len(pairs):
        return [[index] for index in range(count)]
    total, group_of = connected_components(coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), (count, count)))
    groups: list[list[int]] = [[] for _ in range(total)]
    for index, group in enumerate(group_of):
        groups[group].append(index)
    return groups


def grouped(things: Sequence[T], belong: Callable[[T, T], bool]) -> list[list[T]]:
    """The groups of things that belong together, directly or through others."""
    links = ((i, j) for i, j in combinations(range(len(things)), 2) if belong(things[i], things[j]))
    return [[things[index] for index in group] for group in clusters(len(things), links)]
