"""Names and labels as plain text in a file name and in LaTeX."""

import re
import unicodedata

from pylatexenc.latexencode import unicode_to_latex

from scidiagedit.core.pages import one_line

LATEX = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "`": r"\textasciigrave{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
    # After the end of a row, these would be read as its argument.
    "[": "{[}", "*": "{*}",
}  # fmt: skip
# What pdflatex sets with no package and its default fonts, besides accented letters.
LATEX_SYMBOLS = frozenset("–—‘’“”×±→≤≥…ßæÆœŒøØłŁαβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ")
LATEX_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip


def slug(text: str) -> str:
    """A piece of a file name that any file system and URL can hold."""
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:48].rstrip("-") or "editor"


def latex(text: str) -> str:
    """A character that pdflatex cannot set becomes its code point, such as U+4E2D."""
    parts = re.split(r"(?<=-)(?=-)", unicodedata.normalize("NFC", one_line(text)))  # two hyphens would join
    return "{}".join("".join(map(_latex_character, part)) for part in parts)


def _latex_character(char: str) -> str:
    if char.isascii():
        return LATEX.get(char, char)
    if char in LATEX_SYMBOLS:
        return str(unicode_to_latex(char, replacement_latex_protection="braces-all"))
    parts = unicodedata.normalize("NFD", char)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in LATEX_ACCENTS:
        return f"\\{LATEX_ACCENTS[accent]}{{{letter}}}"
    return f"{{[}}U+{ord(char):04X}]"
