"""The pinned fonts: which one stands for a family name, which one draws a character, and how wide text is."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from string import ascii_letters, digits
from typing import Any

import uharfbuzz

from scidiagedit.core.bundled import bundled_file

SANS, SERIF, MONO = "Arimo", "TeX Gyre Termes", "DejaVu Sans Mono"
COMPUTER_MODERN = "Computer Modern"

# Each family's file name with {} for the style, and its regular, bold, italic and bold italic styles.
_TEX_GYRE = ("regular", "bold", "italic", "bolditalic")
_OFFICE = ("Regular", "Bold", "Italic", "BoldItalic")
_OBLIQUE = ("", "-Bold", "-Oblique", "-BoldOblique")
_FILES = {
    SANS: ("Arimo{}[wght].ttf", ("", "", "-Italic", "-Italic")),
    SERIF: ("texgyretermes-{}.otf", _TEX_GYRE),
    "TeX Gyre Pagella": ("texgyrepagella-{}.otf", _TEX_GYRE),
    "Carlito": ("Carlito-{}.ttf", _OFFICE),
    "Caladea": ("Caladea-{}.ttf", _OFFICE),
    "DejaVu Sans": ("DejaVuSans{}.ttf", _OBLIQUE),
    MONO: ("DejaVuSansMono{}.ttf", _OBLIQUE),
    "DejaVu Serif": ("DejaVuSerif{}.ttf", ("", "-Bold", "-Italic", "-BoldItalic")),
    "STIXGeneral": ("STIXGeneral{}.ttf", ("", "Bol", "Italic", "BolIta")),
    "Noto Sans CJK JP": ("NotoSansCJKjp-Regular.otf", ("", "", "", "")),
    COMPUTER_MODERN: ("{}.ttf", ("cmr10", "cmb10", "cmti10", "cmb10")),
    "Computer Modern Math": ("{}.ttf", ("cmr10", "cmb10", "cmmi10", "cmb10")),
    "Computer Modern Sans": ("{}.ttf", ("cmss10", "cmss10", "cmss10", "cmss10")),
    "Computer Modern Typewriter": ("{}.ttf", ("cmtt10", "cmtt10", "cmtt10", "cmtt10")),
}
FAMILIES = tuple(_FILES)
# These only supply characters that the others lack.
_SCRIPTS = ("Noto Emoji", *(f"Noto Sans {script}" for script in ("Arabic", "Bengali", "Devanagari", "Tamil", "Thai")))
_FILES |= {family: (family.replace(" ", "") + "[wght].ttf", ("", "", "", "")) for family in _SCRIPTS}

# TeX's fonts keep other glyphs at some of ASCII's codes (¡ for <), so only these are taken from them.
_TEX_TEXT = ascii_letters + digits + " !#%&()*+,-./:;=?@[]"
# Styles that TeX's fonts lack here, and the family that draws them in their place.
_STAND_INS = {
    COMPUTER_MODERN: {(True, True): SERIF},
    "Computer Modern Math": {(True, True): SERIF},
    "Computer Modern Sans": dict.fromkeys([(True, False), (False, True), (True, True)], SANS),
    "Computer Modern Typewriter": dict.fromkeys([(True, False), (False, True), (True, True)], MONO),
}

# Names, in lower case without spaces or hyphens, for which a pinned face has the same widths or is the same design.
_EQUIVALENTS = {
    MONO: r"(dejavusans|bitstreamverasans|liberation|free)mono|menlo|cousine|courier|nimbusmon|(ui)?monospace$",
    "DejaVu Serif": r"dejavuserif|bitstreamveraserif",
    "DejaVu Sans": r"dejavu|bitstreamvera|verdana",
    SANS: r"arial|arimo|helvetica|liberationsans|nimbussan|texgyreheros|freesans|(ui)?sans(serif)?$|systemui$",
    SERIF: r"times|tinos|liberationserif|nimbusrom|texgyretermes|freeserif|(ui)?serif$",
    "TeX Gyre Pagella": r"palatino|bookantiqua|urwpalladio|texgyrepagella|p052",
    "Carlito": r"calibri|carlito",
    "STIXGeneral": r"stix|xits|cambriamath|symbol|math$",
    "Caladea": r"cambria|caladea",
    "Noto Sans CJK JP": r"notosans(cjk|sc|tc|jp|kr)|sourcehansans",
    "Computer Modern Math": r"computermodernmath|cmmi|lmmath|latinmodernmath|katexmath|mathjaxmath",
    "Computer Modern Sans": r"computermodernsans|cmss|cmusans|lmsans|latinmodernsans|sfss",
    "Computer Modern Typewriter": r"computermoderntypewriter|cmtt|cmutypewriter|lmmono|latinmodernmono|sftt",
    COMPUTER_MODERN: r"(new)?computermodern|cm(r|b|bx|ti|sl|sy|ex|bxti|csc)\d|cmu|lmroman|latinmodern|sf(rm|bx|ti)\d"
    r"|katexmain|mathjaxmain",
}
# For a list in which no name is known: what its names say about their kind.
_KINDS = {
    MONO: r"mono|consol|code|typewriter|monaco",
    SANS: r"sans|gothic|grotes",
    SERIF: r"serif|roman|georgia|garamond|minion|libertin|baskerville|bookman|century|charter|song|simsun|mincho",
}
_JOINER, _SKIN_TONES = "\N{ZERO WIDTH JOINER}", "".join(map(chr, range(0x1F3FB, 0x1F400)))
_SERIFS = (SERIF, "TeX Gyre Pagella", "Caladea", "STIXGeneral", COMPUTER_MODERN, "Computer Modern Math")


@dataclass(frozen=True, slots=True)
class Glyph:
    """A shaped glyph. Lengths are fractions of the font size, and y grows downwards."""

    index: int
    character: int
    """Where in the text its first character is."""
    advance: float
    dx: float
    dy: float


@dataclass(frozen=True)
class Face:
    """One style of a pinned family."""

    family: str
    bold: bool = False
    italic: bool = False

    @property
    def path(self) -> Path:
        pattern, styles = _FILES[self.family]
        return bundled_file(pattern.format(styles[self.bold + 2 * self.italic]))

    @property
    def name(self) -> str:
        """The family name by which the renderer finds it."""
        return self.path.stem if self.family in _STAND_INS else self.family

    @property
    def font(self) -> Any:
        """The HarfBuzz font."""
        return _font(self)

    @property
    def extents(self) -> tuple[float, float, float]:
        """Its ascent, descent and gap between lines, as fractions of the font size."""
        extents, em = self.font.get_font_extents("ltr"), self.font.face.upem
        return extents.ascender / em, -extents.descender / em, extents.line_gap / em

    @property
    def x_height(self) -> float:
        return float(
            self.font.get_glyph_extents(self.font.get_nominal_glyph(ord("x")) or 0).y_bearing / self.font.face.upem
        )

    def has(self, character: str) -> bool:
        return ord(character) in _coverage(self)

    def shape(self, text: str, *, kerning: bool = True) -> list[Glyph]:
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(character) for character in text])
        buffer.guess_segment_properties()
        uharfbuzz.shape(self.font, buffer, {"kern": kerning})
        em = self.font.face.upem
        return [
            Glyph(glyph.codepoint, glyph.cluster, place.x_advance / em, place.x_offset / em, -place.y_offset / em)
            for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
        ]


@lru_cache(maxsize=1024)
def resolve_family(css_font_family: str) -> str:
    """The pinned family that draws a CSS `font-family` list, or a font's name from a PDF."""
    if css_font_family in _FILES:
        return css_font_family
    names = [re.sub(r"^[A-Z]{6}\+|[\W_]", "", name.strip()).lower() for name in css_font_family.split(",")]
    for table, finds in ((_EQUIVALENTS, re.match), (_KINDS, re.search)):
        for name in names:
            for family, pattern in table.items():
                if finds(pattern, name):
                    return family
    return SANS


def face_of(family: str, bold: bool = False, italic: bool = False) -> Face:
    family = resolve_family(family)
    return Face(_STAND_INS.get(family, {}).get((bold, italic), family), bold, italic)


def runs(text: str, face: Face) -> list[tuple[str, Face]]:
    """`text` in pieces, each with the face that draws it: `face` itself wherever it can."""
    units = text if text.isascii() else [unit for cluster in _clusters(text) for unit in _units(cluster, face)]
    return [("".join(run), found) for found, run in groupby(units, lambda unit: _drawing(unit, face) or face)]


def text_width(text: str, family: str, size: float, bold: bool = False, italic: bool = False) -> float:
    """How far the renderer advances over one line, with kerning and ligatures."""
    pieces = runs(text, face_of(family, bold, italic))
    return size * sum(glyph.advance for piece, face in pieces for glyph in face.shape(piece))


def has_glyph(character: str) -> bool:
    """Whether any pinned font draws it. Private-use characters mean something else in every font, so none does."""
    return _drawing(character, Face(SANS)) is not None


@cache
def font_files() -> tuple[Path, ...]:
    """What the renderer loads. The first file switches off its own fallback: see tools/make_no_fallback_font.py."""
    faces = (Face(family, bold, italic) for family in _FILES for italic in (False, True) for bold in (False, True))
    return Path(__file__).with_name("no-fallback.ttf"), *dict.fromkeys(face.path for face in faces)


def _clusters(text: str) -> list[str]:
    """Each character with the accents, selectors and joined emoji that go with it."""
    clusters: list[str] = []
    for character in text:
        attached = unicodedata.category(character)[0] == "M" or character in _JOINER + _SKIN_TONES
        if clusters and (attached or clusters[-1][-1] == _JOINER):
            clusters[-1] += character
        else:
            clusters.append(character)
    return clusters


def _units(cluster: str, face: Face) -> list[str]:
    return [cluster] if _drawing(cluster, face) else list(cluster)


@lru_cache(maxsize=16384)
def _drawing(cluster: str, face: Face) -> Face | None:
    if any(unicodedata.category(character) == "Co" for character in cluster):
        return None
    # The shaper draws nothing for the others, in any font.
    drawn = [each for each in cluster if unicodedata.category(each) != "Cf" and each not in "\t\n\r\ufe0e\ufe0f"]
    if all(map(face.has, drawn)):
        return face
    order = ("STIXGeneral", SERIF, "DejaVu Sans") if face.family in _SERIFS else (SANS, "DejaVu Sans", "STIXGeneral")
    # STIX has no italic accents.
    first = (SERIF,) if face.family in _SERIFS and drawn[1:] else ()
    families = (*first, *order, SANS, *_SCRIPTS, "Noto Sans CJK JP", "DejaVu Serif", MONO)
    candidates = (Face(family, *style) for family in families for style in ((face.bold, face.italic), (False, False)))
    return next((candidate for candidate in candidates if all(map(candidate.has, drawn))), None)


@cache
def _font(face: Face) -> Any:
    font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(face.path))))
    font.set_variations({"wght": 700 if face.bold else 400})
    return font


@cache
def _coverage(face: Face) -> frozenset[int]:
    if face.family in _STAND_INS:
        return frozenset(map(ord, ascii_letters if face.name == "cmmi10" else _TEX_TEXT))
    return frozenset(face.font.face.unicodes)
