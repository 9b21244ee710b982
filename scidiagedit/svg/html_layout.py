"""Laying out the HTML in which draw.io, Mermaid and models write labels: boxes, one flex line, and wrapped text."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from scidiagedit.geometry.box import Box
from scidiagedit.svg.document import Element, name_of
from scidiagedit.svg.html_style import Edges, Inline, TextStyle, Unsupported, css_of, edges, style_of
from scidiagedit.svg.units import length

# Labels nest five or six levels, and each level that shrinks to fit is laid out twice.
MAX_DEPTH = 24
_SHARE = {"center": 0.5, "middle": 0.5, "right": 1.0, "end": 1.0, "flex-end": 1.0, "bottom": 1.0}

Word = tuple[str, TextStyle]


@dataclass(frozen=True)
class TextLine:
    words: list[Word]
    x: float
    """Of its anchor, which lies `share` of the way along it."""
    baseline: float
    share: float


@dataclass(frozen=True)
class Patch:
    """A box's background and border."""

    box: Box
    css: dict[str, str]
    inline: Inline | None = None
    """What is drawn in the box instead."""


@dataclass
class Laid:
    width: float = 0.0
    height: float = 0.0
    lines: list[TextLine] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)

    def add(self, other: "Laid", x: float, y: float) -> None:
        self.lines += [replace(line, x=line.x + x, baseline=line.baseline + y) for line in other.lines]
        self.patches += [replace(patch, box=patch.box.shifted(x, y)) for patch in other.patches]


@dataclass(frozen=True)
class _Block:
    element: Element
    style: TextStyle
    depth: int


class Layout:
    """One `foreignObject`'s layout. Raises `Unsupported` for what it cannot draw."""

    def __init__(self) -> None:
        self._natural: dict[Element, float] = {}

    def flow(self, element: Element, style: TextStyle, width: float, height: float | None, depth: int = 0) -> Laid:
        """Stack an element's paragraphs and blocks. The result is as wide as its widest."""
        laid, gap = Laid(), 0.0
        for part in _parts(element, style, depth):
            if isinstance(part, list):
                inner, x, top, bottom = _paragraph(part, style, width), 0.0, 0.0, 0.0
            else:
                css = css_of(part.element)
                inline = css["display"] == "inline-block"
                inner = self._box(part, width, height, shrink=inline or css["display"] == "table-cell")
                x = _offset(width, inner.width, _SHARE.get(style.align, 0) if inline else 0)
                top, _, bottom, _ = edges(css, "margin", part.style.size)
            laid.height += max(gap, top) if top >= 0 else gap + top
            laid.add(inner, x, laid.height)
            laid.width, laid.height, gap = max(laid.width, inner.width), laid.height + inner.height, bottom
        laid.height += gap
        return laid

    def _box(self, block: _Block, room: float, room_down: float | None, *, shrink: bool) -> Laid:
        """A block with its padding, border, and margins at the sides."""
        css, em = css_of(block.element), block.style.size
        margin, border = edges(css, "margin", em), length(css.get("border-width"), em=em) or 0
        top, right, bottom, left = Edges(*(side + border for side in edges(css, "padding", em)))
        beside = left + right + margin.left + margin.right
        inside = css.get("box-sizing") == "border-box"
        width = length(css.get("width"), em=em, whole=room if math.isfinite(room) else None)
        height = length(css.get("height"), em=em, whole=room_down)
        height = None if height is None else height - inside * (top + bottom)
        fitted = width is None and (shrink or math.isinf(room))
        if width is not None:
            width -= inside * (left + right)
        else:
            width = min(room - beside, length(css.get("max-width"), em=em) or math.inf)
            if fitted:
                width = min(width, self._natural_width(block))
        content = self._content(block, width, height)
        if fitted and content.width > width + 0.01:
            width = content.width
            content = self._content(block, width, height)
        if "width" not in css:
            width = max(width, content.width)  # a word too long for a line widens whatever shrinks to fit
        laid = Laid(width + beside, top + bottom + (content.height if height is None else height))
        if css.get("background-color") or border:
            outline = Box(margin.left, 0, laid.width - margin.right, laid.height).grown(-border / 2)
            laid.patches.append(Patch(outline, css))
        laid.add(content, margin.left + left, top)
        return laid

    def _natural_width(self, block: _Block) -> float:
        if block.element not in self._natural:
            self._natural[block.element] = self._content(block, math.inf, None).width
        return self._natural[block.element]

    def _content(self, block: _Block, width: float, height: float | None) -> Laid:
        css = css_of(block.element)
        if css["display"] not in ("flex", "inline-flex"):
            return self.flow(block.element, block.style, width, height, block.depth)
        items = [
            self._box(part, width, height, shrink=True)
            if isinstance(part, _Block)
            else _paragraph(part, block.style, min(width, _paragraph(part, block.style, math.inf).width))
            for part in _parts(block.element, block.style, block.depth)
        ]
        along, across = (
            _SHARE.get(css.get(name, "").rpartition(" ")[2], 0) for name in ("justify-content", "align-items")
        )
        widths, heights = [item.width for item in items], [item.height for item in items]
        column = css.get("flex-direction") == "column"
        laid = Laid(max(widths, default=0), sum(heights)) if column else Laid(sum(widths), max(heights, default=0))
        height = laid.height if height is None else height
        x, y = _offset(width, laid.width, along), _offset(height, laid.height, along)
        for item in items:
            if column:
                laid.add(item, _offset(width, item.width, across), y)
            else:
                laid.add(item, x, _offset(height, item.height, across))
            x, y = x + item.width, y + item.height
        return laid


def _offset(room: float, size: float, share: float) -> float:
    return share * (room - size) if math.isfinite(room) else 0.0


def _parts(element: Element, style: TextStyle, depth: int) -> Iterator[list[Word] | _Block]:
    words: list[Word] = []
    for token in (*_tokens(element, style, depth), None):
        if isinstance(token, tuple):
            words.append(token)
            continue
        if any(text != " " for text, _ in words):
            yield words
        words = []
        if token is not None:
            yield token


def _tokens(element: Element, style: TextStyle, depth: int) -> Iterator[Word | _Block]:
    """Words, spaces, line breaks and blocks, in order."""
    if depth > MAX_DEPTH:
        raise Unsupported("HTML that is nested too deeply")
    if name_of(element) == "li":
        yield "•\xa0", style
    yield from _words(element.text, style)
    alone = len(element) == 1 and not (element.text or "").strip() and not (element[0].tail or "").strip()
    for child in element:
        display = css_of(child)["display"]
        if name_of(child) == "br":
            yield "\n", style
        elif name_of(child) == "svg" and display != "none":
            yield "\ufffc", Inline.of(child, style)
        elif display == "inline" or (display == "inline-block" and not alone):
            yield from _tokens(child, style_of(child, style), depth + 1)
        elif display != "none":
            yield _Block(child, style_of(child, style), depth + 1)
        yield from _words(child.tail, style)


def _words(text: str | None, style: TextStyle) -> Iterator[Word]:
    keeps_breaks = style.white_space.startswith(("pre", "break"))
    text = (text or "").replace(" ", "\xa0") if style.white_space == "pre" else text or ""
    # A line may also break after a hyphen, and between Chinese or Japanese characters.
    for word in re.findall(r"\n|[ \t\r]+|[\u3000-\u9fff]|[^ \t\r\n\u3000-\u9fff-]+-*|-+", text):
        yield (" " if word[0] in " \t\r" or (word == "\n" and not keeps_breaks) else word), style


def _paragraph(words: list[Word], style: TextStyle, width: float) -> Laid:
    laid, share = Laid(), _SHARE.get(style.align, 0)
    for line in _wrapped(words, math.inf if style.white_space in ("nowrap", "pre") else width):
        styles = {style, *(own for _, own in line)}
        baseline = laid.height + max(own.above for own in styles)
        laid.height = baseline + max(own.below for own in styles)
        used = sum(own.width(text) for text, own in line)
        laid.width = max(laid.width, used)
        x = share * (max(width, used) if math.isfinite(width) else used)
        if any(isinstance(own, Inline) for _, own in line):
            _place_in_turn(line, x - share * used, baseline, laid)
        elif line:
            laid.lines.append(TextLine(line, x, baseline, share))
    return laid


def _place_in_turn(line: list[Word], x: float, baseline: float, laid: Laid) -> None:
    for inline, run in groupby(line, lambda word: word[1] if isinstance(word[1], Inline) else None):
        words = [(text.replace(" ", "\xa0"), style) for text, style in run]
        width = sum(style.width(text) for text, style in words)
        if inline:
            laid.patches.append(Patch(Box(x, baseline - inline.above, x + width, baseline + inline.below), {}, inline))
        else:
            laid.lines.append(TextLine(words, x, baseline, 0))
        x += width


def _wrapped(words: list[Word], width: float) -> Iterator[list[Word]]:
    line: list[Word] = []
    used = 0.0
    for text, style in words:
        if text == " " and (not line or line[-1][0] == " "):
            continue
        breakable = bool(line) and re.search(r"[ \u3000-\u9fff-]$", line[-1][0]) and text != " "
        if text == "\n" or (breakable and used + style.width(text) > width + 0.01):
            yield _trimmed(line)
            line, used = [], 0.0
        if text != "\n":
            line.append((text, style))
            used += style.width(text)
    if line:
        yield _trimmed(line)


def _trimmed(line: list[Word]) -> list[Word]:
    return line[:-1] if line and line[-1][0] == " " else line
