"""Giving every character of a flattened SVG a pinned font."""

import re
from collections.abc import Iterator

from lxml import etree

from scidiagedit.svg.document import SVG, XML_SPACE, Element, described, elements
from scidiagedit.svg.fonts import SERIF, Face, face_of, has_glyph, resolve_family, runs
from scidiagedit.svg.units import DEFAULT_FONT_SIZE, length

# What browsers use when nothing names a family.
DEFAULT_FAMILY = SERIF
# Browsers draw 600 and above with a family's bold face, and the rest with its regular one.
LIGHTEST_BOLD = 600

SPANS = (f"{SVG}tspan", f"{SVG}textPath", f"{SVG}a")
_KEEPING_SPACES = ("pre", "pre-wrap", "break-spaces")
_MISSING = "\ufffd"
_NAMED_SIZES = {"xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24, "xx-large": 32}
_RELATIVE_SIZES = {"smaller": "0.8333em", "larger": "1.2em"}


def inherited(element: Element, name: str, default: str = "") -> str:
    for source in (element, *element.iterancestors()):
        if (value := source.get(name, "inherit")) != "inherit":
            return value
    return default


def is_bold(weight: str) -> bool:
    return weight.lower() in ("bold", "bolder") or (weight.isdecimal() and float(weight) >= LIGHTEST_BOLD)


def font_size(stated: str | None, parent: float) -> float:
    if stated in _NAMED_SIZES:
        return _NAMED_SIZES[stated]
    size = length(_RELATIVE_SIZES.get(stated or "", stated), em=parent, whole=parent)
    return parent if size is None or size < 0 else size


def size_at(element: Element) -> float:
    parent = element.getparent()
    return font_size(element.get("font-size"), DEFAULT_FONT_SIZE if parent is None else size_at(parent))


def face_at(element: Element) -> Face:
    family = inherited(element, "font-family", DEFAULT_FAMILY)
    slanted = inherited(element, "font-style").startswith(("italic", "oblique"))
    return face_of(family, is_bold(inherited(element, "font-weight")), slanted)


def pin_fonts(root: Element) -> list[str]:
    """Name only pinned families, and put characters that theirs lacks in spans of one that has them.

    Returns a warning for each text with characters that no font has. They are drawn as U+FFFD.
    """
    root.set("font-family", inherited(root, "font-family", DEFAULT_FAMILY))
    for element in elements(root):
        if (family := element.get("font-family", "inherit")) != "inherit":
            element.set("font-family", resolve_family(family))
            # Illustrator and D2 name the face itself: "Arial-BoldItalicMT".
            first = family.partition(",")[0]
            if re.search(r"(?i)-(semi)?bold", first):
                element.set("font-weight", "bold")
            if re.search(r"(?i)-\w*(italic|oblique)", first):
                element.set("font-style", "italic")
        if (weight := element.get("font-weight", "inherit")) != "inherit":
            element.set("font-weight", "bold" if is_bold(weight) else "normal")
        if (size := element.get("font-size", "")) in _NAMED_SIZES or size.endswith("rem"):
            element.set("font-size", f"{size_at(element):g}")
    warnings = []
    for text in list(root.iter(f"{SVG}text")):
        _settle_spaces(text)
        missing: list[str] = []
        for span, face in [(span, face_at(span)) for span in text.iter(text.tag, *SPANS)]:
            missing += _pin_span(span, face)
        if missing:
            codes = ", ".join(f"U+{ord(character):04X}" for character in list(dict.fromkeys(missing))[:8])
            warnings.append(f"{described(text)}: no font has {codes}, which is drawn as {_MISSING}.")
    return warnings


def _settle_spaces(text: Element) -> None:
    """Collapse white space as a browser does, and have the renderer keep what is left.

    Its own rules depend on how spans nest, so wrapping a word in one would move the others.
    """
    after_space, last = True, None
    for span, before, content in list(pieces(text)):
        content = re.sub(r"[\t\r\n]", " ", content)
        kept = inherited(span, XML_SPACE) == "preserve" or inherited(span, "white-space") in _KEEPING_SPACES
        if not kept:
            content = re.sub(" +", " ", content).removeprefix(" " * after_space)
        write(span, before, content)
        if content:
            after_space, last = content[-1] == " ", None if kept else (span, before, content.removesuffix(" "))
    if last:
        write(*last)
    etree.strip_attributes(text, XML_SPACE)
    text.set(XML_SPACE, "preserve")


def pieces(span: Element) -> Iterator[tuple[Element, Element | None, str]]:
    """Each stretch of characters, with its span and the child that it follows."""
    if span.text:
        yield span, None, span.text
    for child in span:
        if child.tag in SPANS and child.get("display") != "none":
            yield from pieces(child)
        if child.tail:
            yield span, child, child.tail


def _pin_span(span: Element, face: Face) -> Iterator[str]:
    """Yields the characters that no font has."""
    if inherited(span, "font-family") != face.name:
        span.set("font-family", face.name)
    for before in (None, *span):
        content = (span.text if before is None else before.tail) or ""
        if missing := [character for character in content if not has_glyph(character)]:
            yield from missing
            content = re.sub(f"[{re.escape(''.join(missing))}]", _MISSING, content)
        parts = runs(content, face)
        if not missing and all(other == face for _, other in parts):
            continue
        write(span, before, "")
        for piece, other in parts:
            if other == face:
                write(span, before, piece)
                continue
            inner = etree.Element(f"{SVG}tspan", _attributes(other, face))
            inner.text = piece
            if before is None:
                span.insert(0, inner)
            else:
                before.addnext(inner)
            before = inner


def write(span: Element, before: Element | None, content: str) -> None:
    """Set the characters that follow `before`, or with None, that open the span."""
    if before is None:
        span.text = content
    else:
        before.tail = content


def _attributes(face: Face, around: Face) -> dict[str, str]:
    attributes = {"font-family": face.name}
    if face.bold != around.bold:
        attributes["font-weight"] = "normal"
    if face.italic != around.italic:
        attributes["font-style"] = "normal"
    return attributes
