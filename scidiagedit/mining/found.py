"""A figure as found in one version of a paper."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, partial

from scidiagedit.core.files import digest
from scidiagedit.mining.artwork import Artwork, Placement, open_graphic

PRINTED = "figure:"
# In one version. Papers with grids of samples place several hundred files.
MAX_FIGURES = 2000


@dataclass(frozen=True, eq=False)
class Found:
    name: str
    """A path in the archive, `tikz:<label>` or `figure:<printed number>`."""
    sha256: str
    """Of the author's file that it is read from."""
    identity: str
    """Figures with the same identity are the same picture, and need not be opened."""
    open: Callable[[], Artwork]
    caption: str = ""
    labels: tuple[str, ...] = ()
    citing: tuple[str, ...] = ()
    code: str = ""
    """Its TikZ code, which identifies it even where it cannot be drawn."""
    uncropped: str = ""
    """Figures that share this are the same page of the same file, perhaps trimmed or turned differently."""

    @classmethod
    def of_file(cls, name: str, data: bytes, sha256: str = "", placement: Placement | None = None) -> "Found":
        sha256, placement = sha256 or hashlib.sha256(data).hexdigest(), placement or Placement()
        opener = partial(open_graphic, data, placement)
        return cls(name, sha256, digest(sha256, astuple(placement)), opener, uncropped=digest(sha256, placement.page))

    @property
    def is_printed(self) -> bool:
        """Whether it was cropped from a paper's PDF."""
        return self.name.startswith(PRINTED)

    @cached_property
    def artwork(self) -> Artwork:
        return self.open()


@dataclass(frozen=True)
class Reading:
    """What one version holds."""

    figures: tuple[Found, ...]
    problems: tuple[str, ...] = ()
    """Parts that had to be passed over."""
    unused: Mapping[str, bytes] = field(default_factory=dict)
    """Graphics files in the archive that the paper was not seen to place."""


def named_apart(figures: Iterable[Found]) -> tuple[Found, ...]:
    """Add `#2`, `#3`... to a name that recurs, as when one file holds several figures or a supplement restarts at 1."""
    seen: Counter[str] = Counter()
    named = []
    for figure in figures:
        seen[figure.name] += 1
        named.append(figure if seen[figure.name] == 1 else replace(figure, name=f"{figure.name}#{seen[figure.name]}"))
    return tuple(named)
