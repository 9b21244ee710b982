"""Decide which glyphs of a PDF can be live text, as which characters and in which pinned font.

A PDF's Unicode map is only a claim. Each glyph must look like the character that it is said to be.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import fmean
from string import ascii_letters
from typing import NamedTuple

from scidiagedit.convert.drawing import Letter
from scidiagedit.convert.letterforms import COMMON_FACES, Specimen, designs, specimen
from scidiagedit.svg import fonts
from scidiagedit.svg.fonts import Face

# The same letter in two text faces is at least this alike, and its top, bottom and width within this many ems.
MIN_LIKENESS = 0.4
MAX_MISPLACEMENT = 0.24
# Two unrelated glyphs pass by chance now and then, so a map that is wrong this often is not believed at all.
BROKEN_SHARE = 0.4
# A map that is right this often is believed about the odd letter of another design, such as a 1 with no foot.
PROVEN_LETTERS, PROVEN_SHARE = 6, 0.8
# A name is overruled only by a clearly better match, so that a font's stand-in rarely depends on the letters used.
CLEARLY_BETTER = 0.07
SAME_WIDTHS = 0.012
SAMPLE = 10
# A glyph is a ligature if it looks this much like one, and this much less like the character that it claims to be.
MAX_LIGATURE_UNLIKENESS, LIGATURE_LEAD = 0.3, 0.25

_LIGATURES = ("ff", "fi", "fl", "ft", "fb", "fh", "fk", "tf", "ti", "tt", "ffi", "ffl", "fft", "ttf", "tti", "Th")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?:ital)?$|-bd|^(?:cm|sf|ec)(?:ss)?b|^cmmib|T[BZ]I?$", re.IGNORECASE)
_ITALIC = re.compile(
    r"ital|obli|slant|[-d]It$|^(?:cm|sf|ec)(?:bx|ss)?(?:ti|sl|i\d)|mi[b\d]*$|MathMI|TI$", re.IGNORECASE
)
_SYMBOL = dict(zip(ascii_letters, "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)) | dict(
    zip('"$-£¥¬®\xad¯±³´¶·¸¹º»ÄÅÎÑÕÖ×Þåò', "∀∃−≤∞←→↑↓±≥×∂•÷≠≡≈⊗⊕∈∇∏√⋅⇒∑∫", strict=True)
)
_SYMBOL_AREA = range(0xF020, 0xF100)  # where Windows puts the glyphs of symbol fonts
_MATH_ALPHABETS = range(0x1D400, 0x1D800)
_ALPHABETS = {"SCRIPT": r"cmsy|cmbsy|eus|rsfs|symbols|[a-z]sy|cal", "DOUBLE-STRUCK": r"msbm|bbm|dsrom|bbold|syb"}
_NO_PLAIN_CAPITALS = re.compile(r"^(?:cmb?sy|eus[bm]|rsfs|msbm|bbm|dsrom)\d|MathSymbols", re.IGNORECASE)
_STYLED = re.compile(r"MATHEMATICAL (?:SANS-SERIF )?(BOLD )?(ITALIC )?(?:CAPITAL|SMALL|DIGIT|NABLA|PARTIAL|\w+ SYMBOL)")


class _Reading(NamedTuple):
    text: str
    face: Face
    alike: bool


def choose_faces(letters: Iterable[Letter]) -> None:
    """Set the `face` and `text` of each letter that can be live."""
    by_font: dict[str, list[Letter]] = defaultdict(list)
    for letter in letters:
        by_font[letter.font].append(letter)
    for font, members in by_font.items():
        name = font.rpartition(" ")[0]
        inked = {letter: Specimen.of(letter.outline, letter.advance) for letter in members if letter.outline.points}
        face = _nearest_face(name, inked)
        for letter, seen in inked.items():
            letter.text = _ligature(letter, seen, face) or letter.text
        claimed = [letter for letter in inked if any(_readings(letter.text, name, face))]
        read = {letter: found for letter in claimed if (found := _best_reading(letter, inked[letter], name, face))}
        alike = {letter for letter, found in read.items() if found.alike}
        if len(claimed) - len(alike) > BROKEN_SHARE * len(claimed):
            continue
        proven = len(alike) >= PROVEN_LETTERS and len(alike) > PROVEN_SHARE * len(claimed)
        for letter, found in read.items():
            if found.alike or (found.text.isalnum() and (proven or _is_a_design_of(found.text, inked[letter]))):
                letter.text, letter.face = found.text, found.face


def _is_a_design_of(text: str, seen: Specimen) -> bool:
    """In any common face. Courier's E, with its serifs, is unlike that of the typewriter face that stands in for it."""
    return any(seen.form.likeness(known.form) >= MIN_LIKENESS for face in COMMON_FACES for known in designs(text, face))


def _ligature(letter: Letter, seen: Specimen, face: Face) -> str | None:
    """The letters that a glyph joins. Exporters map such a glyph to one unrelated character, or to none."""
    if len(letter.text) > 1 or not letter.plain or seen.box.height < 0.5 or abs(seen.box.y0) > 0.25:
        return None

    def cost(text: str) -> float:
        known = designs(text, face) if text and fonts.has_glyph(text) else ()
        return min((seen.unlikeness(design) for design in known), default=math.inf)

    claimed = cost(letter.text)
    if claimed < LIGATURE_LEAD:
        return None
    best = min(_LIGATURES, key=cost)
    return best if cost(best) < min(MAX_LIGATURE_UNLIKENESS, claimed - LIGATURE_LEAD) else None


def _nearest_face(name: str, inked: dict[Letter, Specimen]) -> Face:
    named = Face(fonts.resolve_family(name), bool(_BOLD.search(name)), bool(_ITALIC.search(name)))
    plain = {letter.text: seen for letter, seen in inked.items() if letter.plain and re.match(r"(?a)\w$", letter.text)}
    sample = sorted(plain, key=lambda text: (not text.islower(), text))[:SAMPLE]

    def cost(face: Face) -> float:
        return fmean(plain[text].unlikeness(known) for text in sample if (known := specimen(text, face)))

    if not sample or re.search("symbol|math|^cm|^lm", name, re.IGNORECASE):
        return named
    widths = (fonts.text_width(text, named.family, 1, named.bold, named.italic) for text in sample)
    if fmean(abs(plain[text].advance - width) for text, width in zip(sample, widths, strict=True)) < SAME_WIDTHS:
        # Helvetica and its oblique have the same widths, and so have all typewriter faces.
        rivals = [replace(named, bold=bold, italic=italic) for bold in (False, True) for italic in (False, True)]
        if cost(named) < 2 * CLEARLY_BETTER:
            return named
    else:
        rivals = list(COMMON_FACES)
    best = min(rivals, key=cost)
    return best if cost(best) < cost(named) - CLEARLY_BETTER else named


def _readings(text: str, font: str, face: Face) -> Iterator[tuple[str, Face]]:
    """What a glyph with this text in this font may be."""
    for reading, style in _possible(text, font, face):
        # Joined and right-to-left scripts are stored in the order they are drawn, not the order they are read.
        readable = all(unicodedata.bidirectional(c) not in ("R", "AL") and c.isprintable() for c in reading)
        if reading.strip() and readable and "\ufffd" not in reading and all(map(fonts.has_glyph, reading)):
            yield reading, style


def _possible(text: str, font: str, face: Face) -> Iterator[tuple[str, Face]]:
    if len(text) != 1 or "\ufb00" <= text <= "\ufb06":
        yield unicodedata.normalize("NFKC", text), face
        return
    if ord(text) + 0x10000 in _MATH_ALPHABETS and "math" in font.lower():  # cut to 16 bits by the exporter
        text = chr(ord(text) + 0x10000)
    styled = _STYLED.match(unicodedata.name(text, "").replace("PLANCK CONSTANT", "MATHEMATICAL ITALIC SMALL"))
    if styled and text != "ℏ":
        yield unicodedata.normalize("NFKC", text), replace(face, bold=bool(styled[1]), italic=bool(styled[2]))
        return
    if ord(text) in _SYMBOL_AREA and not re.search("dings|webd", font, re.IGNORECASE):
        text, font = chr(ord(text) & 0xFF), "Symbol"
    if not ("A" <= text <= "Z" and _NO_PLAIN_CAPITALS.search(font)):
        yield text.replace("\xad", "-"), face
    if face.italic and not text.isalpha():
        yield text, replace(face, italic=False)
    if text in _SYMBOL and "symbol" in font.lower():
        yield _SYMBOL[text], replace(face, family="STIXGeneral")
    for alphabet, fonts_with_it in _ALPHABETS.items():
        if "A" <= text <= "Z" and re.search(fonts_with_it, font, re.IGNORECASE):
            yield _capital(alphabet, text), replace(face, italic=False)


def _capital(alphabet: str, letter: str) -> str:
    try:
        return unicodedata.lookup(f"MATHEMATICAL {alphabet} CAPITAL {letter}")
    except KeyError:  # a few were in Unicode before the rest
        return unicodedata.lookup(f"{alphabet} CAPITAL {letter}")


def _best_reading(letter: Letter, seen: Specimen, font: str, face: Face) -> _Reading | None:
    scored = []
    for text, style in _readings(letter.text, font, face):
        known = max(designs(text, style), key=lambda design: seen.form.likeness(design.form), default=None)
        if known is None:
            continue
        width = abs(seen.box.width - known.box.width) / (1 + len(text)) * 1.5
        misplaced = max(abs(seen.box.y0 - known.box.y0), abs(seen.box.y1 - known.box.y1), width)
        # Brush and print forms of a Chinese character share little but their square, and so do dots and dashes.
        vague = not letter.plain or unicodedata.east_asian_width(text[0]) in "WF" or seen.box.height < 0.25
        likeness = seen.form.likeness(known.form)
        if misplaced <= MAX_MISPLACEMENT:
            scored.append((likeness - misplaced, _Reading(text, style, vague or likeness >= MIN_LIKENESS)))
    return max(scored, key=lambda found: found[0])[1] if scored else None
