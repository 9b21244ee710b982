"""Figures that LaTeX's `picture` composes from graphics files and text: overpic, and what Inkscape, gnuplot and xfig
write.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from scidiagedit.mining.latex.graphics import Inclusion, parse_options

# They lay something over a graphic that stands outside them. Only the whole page shows where it falls.
OVERPRINTING = frozenset((
    "\\put", "\\psfrag", "\\pinlabel", "\\stackinset", "\\topinset", "\\bottominset", "\\llap", "\\rlap", "\\rput",
))  # fmt: skip
# Other ways to draw in a float.
DRAWING = re.compile(
    r"\\(?:tikz|xymatrix|xy|Qcircuit|feynmandiagram|chemfig|smartdiagram|Tree)\b"
    r"|\\begin\{(?:pspicture|psmatrix|pgfpicture|xy|fmfgraph|axopicture|dependency|bytefield|sequencediagram|yquant)"
)
UNIT = re.compile(r"\\unitlength\s*(?:\}\s*\{([^{}]*)\}|\{([^{}]*)\}|=?\s*([\d.]+\s*(?:[a-z]{2}|\\[a-z]+)))")
_GRAPHIC = r"\\includegraphics\s*\*?\s*(?:\[([^\]]*)\])?\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
_PLACED_GRAPHIC = re.compile(rf"\\put\s*\([^()]*\)\s*\{{\s*{_GRAPHIC}\s*\}}")
_MARK = re.compile(r"\\(?:(?:multi)?put|qbezier|polyline|pgf[a-z]+)\b")
_OVERPIC_SCALES = {"percent": "100", "permil": "1000"}
_OVERPIC_KEYS = (*_OVERPIC_SCALES, "abs", "rel", "unit", "grid", "tics")


@dataclass(frozen=True)
class Composition:
    code: str
    """Its graphics are renamed to the keys of `files`, so that it can be typeset anywhere."""
    files: dict[str, bytes]
    graphics: list[tuple[str | None, Inclusion]]
    """Each with its path in the archive, if it is there."""

    @classmethod
    def of(cls, code: str, locate: Callable[[str], str | None], archive: Mapping[str, bytes]) -> "Composition":
        graphics: list[tuple[str | None, Inclusion]] = []
        names: dict[str, str] = {}

        def renamed(match: re.Match[str]) -> str:
            graphics.append((path := locate(match[2]), Inclusion(match[2], parse_options(match[1] or ""))))
            if path is None:
                return match[0]
            ending = path.rpartition(".")[2].lower()
            name = names.setdefault(
                path, f"graphic{len(names)}.{ending if ending in ('png', 'jpg', 'jpeg') else 'pdf'}"
            )
            return f"{match[0][: match.start(2) - match.start()]}{name}}}"

        return cls(re.sub(_GRAPHIC, renamed, code), {name: archive[path] for path, name in names.items()}, graphics)

    @property
    def is_one_file(self) -> bool:
        return len(self.graphics) == 1 and not _MARK.search(_PLACED_GRAPHIC.sub("", self.code))


def overpic(inclusion: Inclusion, body: str, package_options: str) -> str:
    """The `picture` that overpic makes. Its unit is a share of the graphic's longer side, unless `abs` is given."""
    options = parse_options(package_options) | inclusion.options
    own = ",".join(
        f"{key}={value}" if value else key
        for key, value in inclusion.options.items()
        if key and key not in _OVERPIC_KEYS
    )
    mode = next((key for key in reversed(options) if key in ("abs", "rel", *_OVERPIC_SCALES)), "percent")
    if mode == "abs":
        unit = options.get("unit", r"\unitlength")
    else:
        unit = rf"\dimexpr\ifdim\wd0>\ht0 \wd0\else\ht0\fi/{_OVERPIC_SCALES.get(mode) or options[mode]}\relax"
    return (
        rf"\sbox0{{\raisebox{{\depth}}{{\includegraphics[{own}]{{{inclusion.name}}}}}}}\setlength\unitlength{{{unit}}}"
        rf"\begin{{picture}}(\wd0,\ht0)\rlap{{\usebox0}}{body}\end{{picture}}"
    )


def without_sizes(code: str) -> str:
    """What stays when the figure is only set larger or smaller."""
    return re.sub(r"\b(?:width|height|scale)=[^,\]]*|\\long\\def\\svg(?:width|scale)\{[^{}]*\}", "", code)
