"""A figure as found in one version of a paper."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

from scidiagedit.core.files import digest
from scidiagedit.mining.artwork import Artwork, Placement, open_graphic
from scidiagedit.scene.spelling import CITATION

Typeset = Literal["exactly", "roughly"]

PRINTED = "figure:"
# In one version. Papers with grids of samples place several hundred files.
MAX_FIGURES = 2000
# Lines of this many words are a paragraph's, and break elsewhere when the page's measure changes.
FLOWING_WORDS = 7
_PARTS = r"(?:Fig(?:ure)?|Tab(?:le)?|Sec(?:tion)?|Eq(?:uation|n)?|Alg(?:orithm)?|Theorem|Lemma|Definition)s?"
_CROSS_REFERENCE = re.compile(rf"(?:\b{_PARTS}\.?|§)\s*\(?(?:[A-Z]\.?)?\d+(?:\.\d+)*\)?|\bAppendix\s[A-Z](?:\.\d+)*\b")


@dataclass(frozen=True, eq=False)
class PaperFigure:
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

    by_tex: Typeset | None = None
    """Set if LaTeX composes it: how well that can be done without the rest of the paper."""
    unfit: str = ""
    """Why what `open` gives is not a figure that the reader sees."""
    setting: "Setting | None" = None
    """What a printed figure is made of."""

    @classmethod
    def of_file(cls, name: str, data: bytes, sha256: str = "", placement: Placement | None = None) -> "PaperFigure":
        sha256, placement = sha256 or hashlib.sha256(data).hexdigest(), placement or Placement()
        opener = partial(open_graphic, data, placement)
        return cls(name, sha256, digest(sha256, astuple(placement)), opener, uncropped=digest(sha256, placement.page))

    @property
    def is_printed(self) -> bool:
        """Whether it was cropped from a paper's PDF."""
        return self.setting is not None or self.name.startswith(PRINTED)

    @property
    def paths(self) -> tuple[str, ...]:
        """The author's files that a printed figure shows, as far as the PDF names them."""
        return tuple(panel.name for panel in self.setting.panels if panel.name) if self.setting else ()

    @cached_property
    def artwork(self) -> Artwork:
        return self.open()


@dataclass(frozen=True)
class Setting:
    """A figure as TeX put it together on a page."""

    panels: tuple[PaperFigure, ...]
    """The embedded graphics, each named by its file if the PDF tells that."""
    file: str | None
    """The path of its only graphic, if there is little else to it."""
    lines: tuple[str, ...]
    """The text that TeX set: subcaptions, cells, or the labels of its own drawing."""
    rules: int
    is_drawn: bool
    """Whether TeX drew more than rules, or laid something over a panel."""
    size: tuple[float, float]
    typeface: tuple[str, float]
    """The font and size of the paper's body text."""

    @cached_property
    def unnumbered(self) -> str:
        """Its text, whatever numbers the paper's parts and references have."""
        text = unicodedata.normalize("NFKC", "\n".join(self.lines))
        return CITATION.sub("[]", re.sub(r"(?<=\d,) (?=\d)", "", _CROSS_REFERENCE.sub("", text)))

    @cached_property
    def wording(self) -> str:
        """The same, wherever its lines break."""
        return re.sub(r"(?<=[^\W\d])-|\s", "", self.unnumbered)

    def is_only_respaced(self, other: "Setting") -> bool:
        """Given the same panels and words, whether all that can differ is how TeX spaced them and broke the lines."""
        if self.panels and not self.is_drawn and not other.is_drawn:
            return self.rules == other.rules
        old, new = (
            {re.sub(r"[\W\d]", "", x) for x in each.lines if len(x.split()) >= FLOWING_WORDS} for each in (self, other)
        )
        return bool(old and new) and len(old ^ new) > len(old & new)


@dataclass(frozen=True)
class Reading:
    """What one version holds."""

    figures: tuple[PaperFigure, ...]
    problems: tuple[str, ...] = ()
    """Parts that had to be passed over."""
    unused: Mapping[str, bytes] = field(default_factory=dict)
    """Graphics files in the archive that the paper was not seen to place."""


def named_apart(figures: Iterable[PaperFigure]) -> tuple[PaperFigure, ...]:
    """Add `#2`, `#3`... to a name that recurs, as when one file holds several figures or a supplement restarts at 1."""
    seen: Counter[str] = Counter()
    named = []
    for figure in figures:
        seen[figure.name] += 1
        named.append(figure if seen[figure.name] == 1 else replace(figure, name=f"{figure.name}#{seen[figure.name]}"))
    return tuple(named)
