"""Figure files whose results go to one folder, each under its own stem."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from scidiagedit.core.errors import ItemError
from scidiagedit.core.parallel import thread_map
from scidiagedit.core.progress import track

R = TypeVar("R")


def map_files(
    function: Callable[[Path], R], paths: Sequence[Path], jobs: int, doing: str
) -> Iterator[tuple[Path, R | ItemError]]:
    """A file that is named twice is done once. Of files that share a stem, all but the first are refused."""
    paths = list({path.resolve(): path for path in paths}.values())
    first = {path.stem.casefold(): path for path in reversed(paths)}

    def unless_taken(path: Path) -> R:
        if (earlier := first[path.stem.casefold()]) != path:
            raise ItemError(f"{earlier} has the same name. Rename one, or give it another --out folder.")
        return function(path)

    return track(thread_map(unless_taken, paths, jobs), doing, len(paths))
