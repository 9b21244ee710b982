"""Inline TikZ: gather what a picture needs from its paper, to draw it on its own."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scidiagedit.convert.external import eps_to_pdf, tikz_to_pdf
from scidiagedit.core.files import digest
from scidiagedit.mining.artwork import POSTSCRIPT, Artwork, Placement, open_graphic
from scidiagedit.mining.latex.expand import Expander
from scidiagedit.mining.latex.tokens import Token, spelled

ENVIRONMENTS = ("tikzpicture", "tikzcd", "circuitikz", "forest", "quantikz")
# Commands that set up later pictures, with how many arguments they take.
SETTINGS = {
    "\\usetikzlibrary": 1, "\\usepgfplotslibrary": 1, "\\usepgflibrary": 1, "\\tikzset": 1, "\\pgfplotsset": 1,
    "\\tikzstyle": 1, "\\definecolor": 3, "\\colorlet": 2, "\\pgfdeclarelayer": 1, "\\pgfsetlayers": 1,
    "\\pgfplotstableread": 2, "\\pgfmathdeclarefunction": 3, "\\tdplotsetmaincoords": 2, "\\DeclareMathOperator": 2,
    "\\newlength": 1, "\\setlength": 2,
}  # fmt: skip
# Packages that pictures draw with. The paper's others may be missing here, or need its class.
# Text fonts are left out: where a package is installed without its fonts, TeX drops the labels.
PACKAGES = frozenset((
    "bm", "bbm", "dsfont", "mathtools", "mathrsfs", "pifont", "xspace", "fp", "ifthen", "etoolbox", "calc", "relsize",
    "pgfplots", "pgfplotstable", "tikz-cd", "tikz-3dplot", "circuitikz", "forest", "quantikz", "pict2e",
    "transparent", "tikz-feynman",
))  # fmt: skip
# Only the whole paper knows their numbers, so they are drawn as LaTeX draws an unresolved \ref or \cite.
REFERENCES = (
    *(rf"\providecommand\{name}{{\ref}}" for name in ("cref", "Cref", "autoref")),
    *(rf"\providecommand\{name}{{\cite}}" for name in ("citep", "citet")),
)
_REFERENCE = re.compile(r"\\(?:[cC]|auto|eq)?ref\b|\\cite")


@dataclass(frozen=True)
class Drawing:
    code: str
    preamble: tuple[str, ...]
    files: dict[str, bytes]
    needs_page: bool = False
    """Whether its look depends on the width of the text, or on other things around it."""

    @property
    def is_exact(self) -> bool:
        """Whether it can be drawn on its own as the reader sees it."""
        macros = [line for line in self.preamble if line not in REFERENCES]
        return not self.needs_page and not _REFERENCE.search(" ".join((self.code, *macros)))

    @property
    def identity(self) -> str:
        return digest(" ".join(self.code.split()), self.preamble, *sorted(self.files.values()))

    def open(self) -> Artwork:
        files = {name: eps_to_pdf(x) if x.startswith(POSTSCRIPT) else x for name, x in self.files.items()}
        return open_graphic(tikz_to_pdf(self.code, "\n".join(self.preamble), files), Placement())


@dataclass
class Setup:
    """The packages and settings met so far."""

    packages: list[str] = field(default_factory=list)
    settings: list[list[Token]] = field(default_factory=list)

    def read(self, command: str, source: Expander) -> list[Token]:
        """Returns the whole command."""
        stream = source.stream
        tokens = [Token(command), *[Token("*")] * stream.accept("*")]
        if (options := stream.optional()) is not None:
            tokens += [Token("["), *options, Token("]")]
        for _ in range(SETTINGS[command]):
            tokens += [Token("{"), *stream.argument(), Token("}")]
        if command == "\\tikzstyle":
            stream.accept("=")
            tokens += [Token("="), Token("["), *(stream.optional() or ()), Token("]")]
        own_lengths = (earlier[2] for earlier in self.settings if earlier[0].text == "\\newlength")
        if command != "\\setlength" or tokens[2].text in (token.text for token in own_lengths):
            self.settings.append(tokens)
        return tokens

    def preamble(self, code: Sequence[Token], source: Expander, graphics_folders: Sequence[str]) -> tuple[str, ...]:
        loads = [rf"\IfFileExists{{{name}.sty}}{{\usepackage{{{name}}}}}{{}}" for name in self.packages]
        used = source.macros_used([*code, *(token for setting in self.settings for token in setting)])
        macros = [macro.definition(name) for name, macro in sorted(used.items())]
        # Externalizing needs a shell.
        settings = [text for setting in self.settings if "external" not in (text := spelled(setting))]
        folders = "".join(f"{{{posixpath.join(folder or '.', '')}}}" for folder in graphics_folders)
        return (
            *loads,
            rf"\graphicspath{{{folders}}}",
            r"\makeatletter",
            *macros,
            *REFERENCES,
            *settings,
            r"\makeatother",
        )


def data_files(code: Sequence[Token], source: Expander) -> dict[str, bytes]:
    """The tables and inputs that `code` names."""
    text = spelled(code)
    names = {
        posixpath.relpath(path, folder or "."): path
        for folder in reversed(source.folders)
        for path in source.archive.files
    }
    return {
        name: source.archive.files[path]
        for name, path in names.items()
        if f"{{{name}}}" in text or f"{{{name.removesuffix('.tex')}}}" in text
    }
