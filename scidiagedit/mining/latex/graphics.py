"""The commands that place a graphics file: which file they mean, and which part of it they show."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scidiagedit.mining.artwork import Placement
from scidiagedit.mining.latex.expand import Expander

_KEYED = ("\\epsfig", "\\psfig")
_PLAIN = ("\\includegraphics", "\\epsfbox", "\\epsffile", "\\plotone", "\\plotfiddle", "\\pgfimage")
# AASTeX's \fig and its kin also take a width and a subcaption.
_GRID = ("\\fig", "\\leftfig", "\\rightfig", "\\boxedfig")
INKSCAPE = ("\\includesvg", "\\includeinkscape")
COMMANDS = frozenset((*_KEYED, *_PLAIN, *_GRID, "\\plottwo", "\\Figure", *INKSCAPE, "\\includestandalone"))
RESERVED = frozenset((*_KEYED, "\\includegraphics"))

# In the order that pdfTeX tries them, then those of other routes.
EXTENSIONS = (".pdf", ".png", ".jpg", ".mps", ".jpeg", ".eps", "-eps-converted-to.pdf", ".ps", ".svg")
_ENDINGS = (*EXTENSIONS[:5], *map(str.upper, EXTENSIONS[:5]), *EXTENSIONS[5:])
POSTSCRIPT = (".eps", ".ps")
_BIG_POINTS = {"": 1, "bp": 1, "px": 1, "pt": 0.99626, "mm": 2.83465, "cm": 28.3465, "in": 72, "pc": 11.9552}
_BIG_POINTS |= {"em": 10, "ex": 4.3}  # at the usual text size
_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))\s*(?:true)?([a-z]{2})?")
# No higher than a line or two of text: an emoji, a logo or an ORCID mark.
ICON_POINTS = 30


@dataclass(frozen=True)
class Inclusion:
    name: str
    options: dict[str, str]

    @property
    def placement(self) -> Placement:
        # Without `clip`, TeX only makes the box smaller, and the whole picture still shows.
        clipped = self.options.get("clip", "false").lower() != "false"
        page, angle = self.options.get("page", ""), lengths_in(self.options.get("angle", ""))
        return Placement(
            page=int(page) if re.fullmatch(r"[0-9]{1,6}", page) else 1,
            trim=self._four("trim") if clipped else None,
            viewport=self._four("viewport") if clipped else None,
            angle=angle[0] % 360 if angle else 0,
        )

    @property
    def is_icon(self) -> bool:
        sizes = [self.options.get(key, "") for key in ("width", "height")]
        by_line = any(unit in size for size in sizes for unit in ("\\baselineskip", "\\fontcharht"))
        return by_line or any(points <= ICON_POINTS for size in sizes for points in lengths_in(size))

    def _four(self, key: str) -> tuple[float, float, float, float] | None:
        match lengths_in(self.options.get(key, "")):
            case [left, bottom, right, top] if any((left, bottom, right, top)):
                return left, bottom, right, top
        return None


def read_inclusions(command: str, source: Expander) -> list[Inclusion]:
    """Read the arguments of one of `COMMANDS`."""
    stream = source.stream
    if command in _KEYED:
        options = parse_options(source.expanded(stream.argument()))
        return [Inclusion(options.get("file") or options.get("figure", ""), options)]
    options = {"clip": ""} if stream.accept("*") else {}
    while (given := stream.optional() or stream.between("(", ")")) is not None:
        options |= parse_options(source.expanded(given))
    return [Inclusion(source.expanded(stream.argument()), options) for _ in range(2 if command == "\\plottwo" else 1)]


def locate(name: str, places: Sequence[Sequence[str]], files: Collection[str], order: Sequence[str] = ()) -> str | None:
    """The path in the archive that TeX would read for `name`: it tries each ending in every folder, then the next.

    `places` holds lists of folders, the likeliest first. `order` has the endings that the document puts first.
    """
    name = re.sub(r'\\(?:detokenize|string)\s*|[{}"]', "", name).replace("\\_", "_").strip()
    names = [name + ending for ending in (*order, *_ENDINGS)]
    names.insert(0 if "." in posixpath.basename(name) else len(names), name)
    names.append(name.removesuffix(".eps") + "-eps-converted-to.pdf")
    paths = [posixpath.normpath(posixpath.join(x, each)) for folders in places for each in names for x in folders]
    if found := next((path for path in paths if path in files), None):
        return found
    # As a last resort, TeX Live overlooks the case of the letters.
    folded = {path.casefold(): path for path in files}
    return next((folded[path.casefold()] for path in paths if path.casefold() in folded), None)


def parse_options(text: str) -> dict[str, str]:
    pairs = (option.partition("=") for option in text.split(","))
    return {key.strip(): value.strip() for key, _, value in pairs}


def lengths_in(text: str) -> list[float]:
    """Nothing, if a length depends on the page."""
    found = _LENGTH.findall(text)
    if "\\" in text or any(unit not in _BIG_POINTS for _, unit in found):
        return []
    return [float(number) * _BIG_POINTS[unit] for number, unit in found]
