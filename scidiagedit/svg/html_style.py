"""What an HTML element looks like, from a browser's defaults, its attributes and its flattened style."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from scidiagedit.svg.document import Element, name_of
from scidiagedit.svg.fonts import face_of, text_width
from scidiagedit.svg.styles import own_style
from scidiagedit.svg.typeset import font_size, is_bold
from scidiagedit.svg.units import length

XHTML = "http://www.w3.org/1999/xhtml"

_BLOCK, _BOLD = {"display": "block"}, {"font-weight": "bold"}
_ALIKE = {
    "span font a br label wbr svg mjx-container": {},
    # MathJax repeats each formula for screen readers.
    "mjx-assistive-mml style": {"display": "none"},
    "html body div section li": _BLOCK,
    "b strong": _BOLD,
    "i em var": {"font-style": "italic"},
    "code tt": {"font-family": "monospace"},
    "s strike del": {"text-decoration": "line-through"},
}
_DEFAULTS: dict[str, dict[str, str]] = {
    **{tag: css for tags, css in _ALIKE.items() for tag in tags.split()},
    "u": {"text-decoration": "underline"},
    "small": {"font-size": "smaller"},
    "big": {"font-size": "larger"},
    "sub": {"font-size": "smaller", "vertical-align": "sub"},
    "sup": {"font-size": "smaller", "vertical-align": "super"},
    "center": _BLOCK | {"text-align": "center"},
    "p": _BLOCK | {"margin": "1em 0"},
    "pre": _BLOCK | {"margin": "1em 0", "font-family": "monospace", "white-space": "pre"},
    "ul": _BLOCK | {"margin": "1em 0", "padding-left": "28px"},
    "h1": _BLOCK | _BOLD | {"margin": "0.67em 0", "font-size": "2em"},
    "h2": _BLOCK | _BOLD | {"margin": "0.83em 0", "font-size": "1.5em"},
    "h3": _BLOCK | _BOLD | {"margin": "1em 0", "font-size": "1.17em"},
    "h4": _BLOCK | _BOLD | {"margin": "1.33em 0"},
}
_ATTRIBUTES = {"color": "color", "face": "font-family", "align": "text-align"}
_FONT_SIZES = dict(zip("1234567", (10, 13, 16, 18, 24, 32, 48), strict=True))
_SIDES = ("top", "right", "bottom", "left")


class Unsupported(Exception):
    """HTML that needs a browser. The message names it."""


class Edges(NamedTuple):
    top: float
    right: float
    bottom: float
    left: float


@dataclass(frozen=True)
class TextStyle:
    """What text inherits."""

    family: str
    size: float
    bold: bool = False
    italic: bool = False
    colour: str = "black"
    decoration: str = "none"
    rise: float = 0.0
    line_height: str = "normal"
    align: str = "left"
    white_space: str = "normal"

    def width(self, text: str) -> float:
        return text_width(text, self.family, self.size, self.bold, self.italic)

    @property
    def above(self) -> float:
        """How much of its line lies above the baseline."""
        ascent, descent, _ = face_of(self.family, self.bold, self.italic).extents
        return (self._height + self.size * (ascent - descent)) / 2 + self.rise

    @property
    def below(self) -> float:
        return self._height - self.above

    @property
    def _height(self) -> float:
        stated = self.line_height + "em" * self.line_height[-1:].isdigit()
        height = length(stated, em=self.size, whole=self.size)
        return self.size * sum(face_of(self.family, self.bold, self.italic).extents) if height is None else height


@dataclass(frozen=True, kw_only=True)
class Inline(TextStyle):
    """An `<svg>` that stands in a line like one letter, as MathJax's formulas do."""

    element: Element
    across: float
    down: float

    @classmethod
    def of(cls, element: Element, style: TextStyle) -> "Inline":
        font = face_of(style.family, style.bold, style.italic).font
        ex = style.size * font.get_glyph_extents(font.get_nominal_glyph(ord("x"))).y_bearing / font.face.upem
        stated = element.get("width"), element.get("height"), own_style(element).get("vertical-align", "0")
        # A length counts half an em to the ex.
        across, down, rise = (length(text, em=2 * ex if "ex" in (text or "") else style.size) for text in stated)
        if across is None or down is None:
            raise Unsupported("an <svg> of no stated size")
        rise = style.rise + (rise or 0)
        return cls(style.family, style.size, colour=style.colour, rise=rise, element=element, across=across, down=down)

    def width(self, text: str) -> float:
        return self.across

    @property
    def above(self) -> float:
        return self.down + self.rise

    @property
    def _height(self) -> float:
        return self.down


def css_of(element: Element) -> dict[str, str]:
    name = name_of(element)
    css = {"display": "inline", **_DEFAULTS.get(name, {})}
    css |= {meaning: value for attribute, meaning in _ATTRIBUTES.items() if (value := element.get(attribute))}
    if size := _FONT_SIZES.get(element.get("size", "")):
        css["font-size"] = f"{size}px"
    css |= {name: value for name, value in own_style(element).items() if value not in ("inherit", "initial")}
    if css["display"] != "none" and (name not in _DEFAULTS or css["display"] in ("grid", "inline-grid")):
        raise Unsupported(f"<{name}>" if name not in _DEFAULTS else "a CSS grid")
    if border := re.fullmatch(r"(\S+) (?:solid|dashed|dotted) (.+)", css.get("border", "")):
        css |= {"border-width": border[1], "border-color": border[2]}
    return css


def style_of(element: Element, parent: TextStyle) -> TextStyle:
    css = css_of(element)
    return replace(
        parent,
        family=css.get("font-family", parent.family),
        size=font_size(css.get("font-size"), parent.size),
        bold=is_bold(css["font-weight"]) if "font-weight" in css else parent.bold,
        italic=css["font-style"] != "normal" if "font-style" in css else parent.italic,
        colour=css.get("color", parent.colour),
        decoration=css.get("text-decoration", parent.decoration),
        rise=parent.rise + parent.size * {"sub": -1 / 4, "super": 2 / 5}.get(css.get("vertical-align", ""), 0),
        line_height=css.get("line-height", parent.line_height),
        align=css.get("text-align", parent.align),
        white_space=css.get("white-space", parent.white_space),
    )


def edges(css: dict[str, str], name: str, em: float) -> Edges:
    """The four sides of `margin` or `padding`."""
    given = css.get(name, "0").split()[:4] or ["0"]
    sides = [*given, given[1]] if len(given) == 3 else (given * 4)[:4]
    return Edges(*(length(css.get(f"{name}-{side}", own), em=em) or 0 for side, own in zip(_SIDES, sides, strict=True)))
