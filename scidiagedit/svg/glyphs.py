"""Where each glyph of a prepared `<text>` is drawn."""

import unicodedata
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby, pairwise, takewhile
from typing import Any, NamedTuple

from fontTools.misc.transform import Transform
from fontTools.pens.boundsPen import ControlBoundsPen
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.pens.transformPen import TransformPen

from scidiagedit.geometry.box import Box, Point
from scidiagedit.svg.document import SVG, Element
from scidiagedit.svg.fonts import Face
from scidiagedit.svg.typeset import SPANS, face_at, inherited, pieces, size_at
from scidiagedit.svg.units import length, view_box

RUN = "data-glyph-run"
_ANCHORS = {"middle": 0.5, "end": 1.0}
# Unicode's combining class of an accent that stands over its letter.
_ABOVE = 230
# Ems between a letter and its accent, and by how much of a letter's height an italic one has its accent to the right.
_CLEARANCE, _LEAN = 0.06, 0.15


@dataclass(frozen=True)
class Placed:
    """A glyph, in the units of its `<text>`."""

    span: Element
    character: str
    """The first of those that it stands for."""
    face: Face
    index: int
    size: float
    x: float
    y: float
    advance: float
    text: str
    """All the characters that it stands for. Empty if the glyph before it is of the same ones."""

    @property
    def box(self) -> Box | None:
        """Around its ink. A space has none."""
        scale, box = self.size / self.face.font.face.upem, _bounds(self.face, self.index)
        return box and box.scaled(scale, scale).shifted(self.x, self.y)

    def draw(self, pen: Any) -> None:
        scale = self.size / self.face.font.face.upem
        _outline(self.face, self.index).replay(TransformPen(pen, Transform(scale, 0, 0, -scale, self.x, self.y)))


@dataclass
class Character:
    text: str
    span: Element
    before: Element | None
    """The child of its span that it comes after."""
    place: dict[str, float] = field(default_factory=dict)
    start: float | None = None
    """If it begins a run of one face, its x without its own `dx`."""
    rise: float = 0.0
    """How far above the baseline it is set, if it is an accent that its font would put into its letter."""


def glyphs_of(text: Element) -> list[Placed]:
    """Level text only: glyphs on a path, turned one by one, or set vertically are placed as if they were not."""
    return lay_out(text)[0]


def lay_out(text: Element) -> tuple[list[Placed], list[Character]]:
    characters = [Character(each, span, before) for span, before, content in pieces(text) for each in content]
    _place(text, characters)
    placed: list[Placed] = []
    x = y = 0.0
    for chunk in _chunks(characters):
        x, y = chunk[0].place.get("x", x), chunk[0].place.get("y", y)
        glyphs, (width, drop) = _set(chunk)
        if glyphs and (share := _ANCHORS.get(inherited(chunk[0].span, "text-anchor"))):
            # As in a browser, it is anchored by all that it covers, and its first `dx` moves the anchor.
            left, right = min(glyph.x for glyph in glyphs), max(glyph.x + glyph.advance for glyph in glyphs)
            x += chunk[0].place.get("dx", 0) - left - share * (right - left)
        placed += [replace(glyph, x=x + glyph.x, y=y + glyph.y) for glyph in glyphs]
        for character in chunk:
            character.start = None if character.start is None else x + character.start
        x, y = x + width, y + drop
    return placed, characters


def would_join(first: str, second: str) -> bool:
    """Whether two characters may become a ligature, which they must not across the edge of a span."""
    return first in "ft" and second.isalpha()


def is_level(text: Element) -> bool:
    """Whether `glyphs_of` places it truly."""
    unusual = ("rotate", "textLength")
    return inherited(text, "writing-mode", "lr")[:2] not in ("tb", "ve") and not any(
        span.tag == f"{SVG}textPath" or any(map(span.get, unusual)) for span in text.iter(text.tag, *SPANS)
    )


def outline_text(root: Element) -> list[list[Placed]]:
    """Replace every `<text>` by groups of paths, and return the glyphs of each path, which has its number in `RUN`.

    Text on a path is left out, and other text that is not level is placed roughly.
    """
    runs: list[list[Placed]] = []
    for text in list(root.iter(f"{SVG}text")):
        glyphs = _stretched(glyphs_of(text), text) if text.find(f".//{SVG}textPath") is None else []
        for span in list(text.iter(text.tag, *SPANS)):
            span.tag, span.text, span.tail = f"{SVG}g", None, None
            for name in ("x", "y", "dx", "dy", "href"):
                span.attrib.pop(name, "")
        for span, own in groupby(glyphs, lambda glyph: glyph.span):
            pen = SVGPathPen(None, ntos=lambda number: f"{number:.6g}")
            runs.append(list(own))
            for glyph in runs[-1]:
                glyph.draw(pen)
            plain = {"fill-rule": "nonzero", "marker-start": "none", "marker-mid": "none", "marker-end": "none"}
            span.append(span.makeelement(f"{SVG}path", {"d": pen.getCommands(), RUN: str(len(runs) - 1), **plain}))
    return runs


def _stretched(glyphs: list[Placed], text: Element) -> list[Placed]:
    """Spaced out to the text's `textLength`, which PlantUML gives every label."""
    if len(glyphs) < 2 or not (wanted := length(text.get("textLength"), em=size_at(text))):
        return glyphs
    spare = wanted - (glyphs[-1].x + glyphs[-1].advance - glyphs[0].x)
    share = _ANCHORS.get(inherited(text, "text-anchor"), 0)
    return [replace(x, x=x.x + spare * (at / (len(glyphs) - 1) - share)) for at, x in enumerate(glyphs)]


def _chunks(characters: list[Character]) -> list[list[Character]]:
    """The stretches that are anchored as one: each begins with a character that has an x or a y."""
    chunks: list[list[Character]] = []
    for character in characters:
        if not chunks or character.place.keys() & {"x", "y"}:
            chunks.append([])
        chunks[-1].append(character)
    return chunks


def _place(text: Element, characters: list[Character]) -> None:
    """Hand out the lists of x, y, dx and dy. An inner span's win."""
    within: dict[Element, list[Character]] = {span: [] for span in text.iter(text.tag, *SPANS)}
    for inner, group in groupby(characters, lambda character: character.span):
        own = list(group)
        for span in takewhile(within.__contains__, (inner, *inner.iterancestors())):
            within[span] += own
    *_, width, height = view_box(text.getroottree().getroot()) or (0, 0)
    for span, own in within.items():
        for name in ("x", "y", "dx", "dy"):
            for character, value in zip(own, span.get(name, "").replace(",", " ").split(), strict=False):
                character.place[name] = length(value, em=size_at(span), whole=width if "x" in name else height) or 0


class _Setting(NamedTuple):
    face: Face
    kerning: bool
    size: float
    drop: float
    between_letters: float
    between_words: float


def _setting(span: Element) -> _Setting:
    face, size = face_at(span), size_at(span)
    letters, words = (length(inherited(span, f"{name}-spacing"), em=size) or 0 for name in ("letter", "word"))
    kerning = not any("font-kerning:none" in each.get("style", "") for each in (span, *span.iterancestors()))
    return _Setting(face, kerning, size, _drop(span, face, size), letters, words)


def _set(chunk: list[Character]) -> tuple[list[Placed], Point]:
    """A chunk's glyphs from the origin, and where it leaves the pen."""
    settings = {span: _setting(span) for span in {character.span for character in chunk}}
    runs = [[chunk[0]]]
    for last, character in pairwise(chunk):
        if last.span is not character.span and (
            settings[last.span][:2] != settings[character.span][:2] or would_join(last.text, character.text)
        ):
            runs.append([])
        runs[-1].append(character)
    placed = []
    x = y = 0.0
    for run in runs:
        face, kerning = settings[run[0].span][:2]
        run[0].start, waiting = x, {at: character.place for at, character in enumerate(run)}
        content = "".join(character.text for character in run)
        shaped = face.shape(content, kerning=kerning)
        starts = sorted({glyph.character for glyph in shaped})
        clusters = {start: content[start:end] for start, end in pairwise([*starts, len(content)])}
        for glyph in shaped:
            character, shifts = run[glyph.character], waiting.pop(glyph.character, {})
            _, _, size, drop, between_letters, between_words = settings[character.span]
            x, y = x + shifts.get("dx", 0), y + shifts.get("dy", 0)
            place = x + size * glyph.dx, y + drop + size * glyph.dy
            advance, cluster = size * glyph.advance, clusters.pop(glyph.character, "")
            placed.append(Placed(character.span, character.text, face, glyph.index, size, *place, advance, cluster))
            x += size * glyph.advance + between_letters + between_words * (character.text in " \xa0")
            if not cluster and (accent := _lifted(placed[-1], placed[-2])):
                mark, *following = run[glyph.character + 1 :]
                placed[-1], mark.start = accent, accent.x - size * face.shape(mark.text)[0].dx
                mark.rise = y + drop - accent.y
                for each in following[:1]:
                    each.start = x
    return placed, (x, y)


def _lifted(accent: Placed, letter: Placed) -> Placed | None:
    """Some fonts have each accent at the height of an x, where it is lost in θ or X. None if it stands well."""
    base, marks = letter.text[:1], letter.text[1:]
    if len(marks) != 1 or unicodedata.combining(marks) != _ABOVE or unicodedata.bidirectional(base) in ("R", "AL"):
        return None
    over, under = accent.box, letter.box
    if not (over and under) or (over.y1 < under.y0 and over.x0 < under.x1):
        return None
    across = under.centre[0] + _LEAN * under.height * letter.face.italic - over.centre[0]
    return replace(accent, x=accent.x + across, y=accent.y + under.y0 - _CLEARANCE * letter.size - over.y1)


def _drop(span: Element, face: Face, size: float) -> float:
    """How far below the stated y the baseline lies."""
    ascent, descent, _ = face.extents
    drops = {"central": (ascent - descent) / 2, "middle": face.x_height / 2, "hanging": 0.8 * ascent}
    drops |= {
        "text-before-edge": ascent,
        "text-after-edge": -descent,
        "ideographic": -descent,
        "mathematical": ascent / 2,
    }
    spans = list(takewhile(lambda each: each.tag in SPANS, (span, *span.iterancestors())))
    rise = sum(length(each.get("baseline-shift"), em=size_at(each), whole=size_at(each)) or 0 for each in spans)
    return size * drops.get(span.get("alignment-baseline") or inherited(span, "dominant-baseline"), 0) - rise


@lru_cache(maxsize=4096)
def _outline(face: Face, index: int) -> RecordingPen:
    pen = RecordingPen()
    face.font.draw_glyph_with_pen(index, pen)
    return pen


@lru_cache(maxsize=4096)
def _bounds(face: Face, index: int) -> Box | None:
    pen = ControlBoundsPen(None)
    _outline(face, index).replay(pen)
    return pen.bounds and Box(pen.bounds[0], -pen.bounds[3], pen.bounds[2], -pen.bounds[1])
