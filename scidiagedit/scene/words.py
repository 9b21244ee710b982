"""The words of an SVG that a reader can see.

The text is drawn a second time, alone, with a colour for each word. That gives each word's pixels exactly as the
renderer lays them out, and the real picture then shows whether those pixels stand out from what is around them.
So hidden, covered, clipped and off-canvas text is left out, whatever means hid it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import shapely
from lxml import etree
from numpy.typing import NDArray

from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.box import Box, turned
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.paths import hull_of
from scidiagedit.scene.ink import Pixels, commonest, contrast, paint_over, strongest
from scidiagedit.scene.objects import Font
from scidiagedit.scene.walk import LEAVES, Drawn, Style, computed_style, paint
from scidiagedit.svg.document import SVG, Element, href_of
from scidiagedit.svg.render import rasterize
from scidiagedit.svg.typeset import SPANS, inherited

# A page of small print has about 1,500 words. Few of the 32,768 codes may be in use, or blended pixels would hit them.
MAX_WORDS = 8000
# Pixels, on a picture 1,200 long. Smaller text cannot be read at any size that a figure is printed.
MIN_SIZE = 3.5
# Out of 255. Authors do use pale grey on white; fainter than this is not seen.
MIN_CONTRAST = 10
# Below this coverage, rounding can turn one word's colour into another's.
MIN_ALPHA = 48
# Ems by which a line may graze a word, and out of 255, the faintest ink that is in its way.
GRAZE, MIN_FOREIGN = 0.1, 45
# Pixels between a word and its shadow.
TWICE = 3
BASELINES = ("dominant-baseline", "alignment-baseline")
FITTING = ("textLength", "lengthAdjust")
# Left out of the second drawing, which is to show each word whole and in one colour.
EFFECTS = ("clip-path", "mask", "filter", "text-decoration", "background-color", "style")


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    upright: Box
    """The box of its ink, turned about the origin so that it reads from left to right."""
    size: float
    angle: float
    colour: Colour
    background: Colour
    bold: bool
    italic: bool
    font: Font
    obscured: float
    """1 or more if other ink runs through it, or covers a part of it."""
    cut_off: bool
    id: str
    order: int
    """Words that follow each other in one element have consecutive numbers."""
    spaced: bool
    """Whether white space comes before it in its element."""


@dataclass(frozen=True)
class _Coded:
    text: str
    drawn: Drawn
    style: Style
    order: int
    spaced: bool


def read_words(root: Element, texts: Sequence[Drawn], picture: Pixels) -> list[Word]:
    """The visible words. This spends the tree."""
    coded = _Coder().code(texts)
    if not coded:
        return []
    _remove_graphics(root)
    layer = np.asarray(rasterize(root, max(picture.shape[:2])))
    found = (_seen(coded[index], ys, xs, layer, picture) for index, ys, xs in _pixels_by_word(layer, len(coded)))
    return _once([word for word in found if word])


def _once(words: list[Word]) -> list[Word]:
    """A word that is drawn again in nearly the same place is its own shadow or halo. The last one is on top."""
    boxes = [shapely.box(*word.box) for word in words]
    around = (
        shapely.STRtree(boxes).query(
            [shapely.box(*word.box.grown(max(TWICE, 0.14 * word.size))) for word in words], "contains"
        )
        if words
        else None
    )
    again = {
        under
        for over, under in (around.T.tolist() if around is not None else ())
        if words[under].text in words[over].text and (len(words[under].text), under) < (len(words[over].text), over)
        if not _is_smeared(words[under], words[over])
    }
    counts, doubled = Counter(word.id for word in words), Counter(words[at].id for at in again)
    return [word for at, word in enumerate(words) if at not in again and 3 * doubled[word.id] < 2 * counts[word.id]]


def _is_smeared(under: Word, over: Word) -> bool:
    """A shadow has another colour, and a word that is printed twice to look bold is hardly moved."""
    return under.colour == over.colour and not over.box.grown(max(TWICE / 2, 0.06 * over.size)).contains(under.box)


@cache
def _codes() -> NDArray[np.intp]:
    """Five bits a channel, scattered so that a blend of two neighbours' codes is unlikely to be in use."""
    return (np.arange(MAX_WORDS) * 20021 + 12345) % 32768


class _Coder:
    """Wraps each word in an element that gives it its code as a colour."""

    def __init__(self) -> None:
        self._words: list[_Coded] = []
        self._order = 0
        self._spaced = False

    def code(self, texts: Sequence[Drawn]) -> list[_Coded]:
        for drawn in texts:
            self._order += 1
            self._wrap(drawn.element, drawn, drawn.style)
        return self._words

    def _wrap(self, element: Element, drawn: Drawn, style: Style) -> None:
        children = list(element)
        baselines = {name: value for name in BASELINES if (value := inherited(element, name))}
        # A length that is set for an element would not reach the words in it, so they stay one.
        fitted = {name: given for name in FITTING if (given := element.get(name)) and not children}
        pattern = r"(\S(?:.*\S)?)" if fitted else r"(\S+)"
        element.text, words = self._split(element.text, drawn, style, baselines | fitted, pattern)
        for child in children:
            if child.tag in SPANS:
                self._wrap(child, drawn, computed_style(child, style))
            child.tail, following = self._split(child.tail, drawn, style, baselines)
            words += [child, *following]
        element[:] = words

    def _split(
        self, text: str | None, drawn: Drawn, style: Style, baselines: dict[str, str], pattern: str = r"(\S+)"
    ) -> tuple[str, list[Element]]:
        lead, *rest = re.split(pattern, text or "")
        self._spaced |= bool(lead)
        wrappers = []
        for word, space in zip(rest[::2], rest[1::2], strict=True):
            if len(self._words) == MAX_WORDS:
                raise ItemError(f"the figure has more than {MAX_WORDS:,} words, which is the limit")
            code = int(_codes()[len(self._words)])
            channels = ",".join(str((code >> shift & 31) * 8 + 4) for shift in (10, 5, 0))
            painted = paint(style, "fill") or paint(style, "stroke")
            fill = f"rgb({channels})" if painted else "none"
            wrapper = etree.Element(f"{SVG}tspan", baselines, fill=fill, stroke="none")
            wrapper.text, wrapper.tail = word, space
            wrappers.append(wrapper)
            self._order += 1
            self._words.append(_Coded(" ".join(word.split()), drawn, style, self._order, self._spaced))
            self._spaced = bool(space)
        return lead, wrappers


def _remove_graphics(root: Element) -> None:
    followed = {href_of(path).removeprefix("#") for path in root.iter(f"{SVG}textPath")}
    for element in list(root.iter(*(f"{SVG}{tag}" for tag in LEAVES - {"text"} | {"use"}))):
        if element.get("id") in followed:
            element.set("visibility", "hidden")
        elif (parent := element.getparent()) is not None:
            parent.remove(element)
    etree.strip_attributes(root, *EFFECTS)


def _pixels_by_word(layer: Pixels, count: int) -> Iterator[tuple[int, NDArray[np.intp], NDArray[np.intp]]]:
    ys, xs = np.divmod(np.flatnonzero(layer[..., 3] >= MIN_ALPHA), layer.shape[1])
    word_of_code = np.full(32768, -1)
    word_of_code[_codes()[:count]] = np.arange(count)
    words = word_of_code[(layer[ys, xs, :3] >> 3).astype(np.intp) @ (1024, 32, 1)]
    order = np.argsort(words, kind="stable")
    bounds = np.searchsorted(words[order], np.arange(count + 1))
    for index in range(count):
        if len(own := order[bounds[index] : bounds[index + 1]]):
            yield index, ys[own], xs[own]


def _seen(word: _Coded, ys: NDArray[np.intp], xs: NDArray[np.intp], layer: Pixels, picture: Pixels) -> Word | None:
    size = float(word.style["font-size"]) * word.drawn.scale
    if not MIN_SIZE <= size < max(picture.shape):
        return None
    # Where two words overlap, a blended pixel can take the code of a third.
    reach = 1.5 * size * (len(word.text) + 1)
    if np.ptp(xs) + np.ptp(ys) > size * len(word.text):
        middle = len(xs) // 2
        near = (np.abs(xs - np.sort(xs)[middle]) < reach) & (np.abs(ys - ys[middle]) < reach)
        ys, xs = ys[near], xs[near]
    if not len(xs):
        return None
    box = Box(int(xs.min()), int(ys[0]), int(xs.max()) + 1, int(ys[-1]) + 1)
    window = box.grown(2).pixels()
    around = picture[window][layer[window][..., 3] == 0]
    alpha = layer[ys, xs, 3]
    core = picture[ys, xs][alpha >= 0.7 * alpha.max()]
    background = commonest(around)
    if not _stands_out(core, around, background, paint(word.style, "fill")):
        return None
    angle = round(math.degrees(math.atan2(word.drawn.transform[1], word.drawn.transform[0]))) % 360
    upright = box
    if angle:
        cos, sin = turned((1, 0), angle)
        along, across = (xs + 0.5) * cos + (ys + 0.5) * sin, (ys + 0.5) * cos - (xs + 0.5) * sin
        upright = Box(float(along.min()), float(across.min()), float(along.max()), float(across.max())).grown(0.5)
    if _is_cut_off(word.text, size, box, upright, picture):
        return None
    return Word(
        word.text,
        box,
        upright,
        size,
        angle,
        _colour(core, background, word.style),
        background,
        bold=word.style.get("font-weight") == "bold",
        italic=word.style.get("font-style", "").startswith(("italic", "oblique")),
        font=_font(word.style.get("font-family", "")),
        obscured=_obscured(box, size, core, background, layer, picture, (xs, ys) if angle % 90 else None),
        cut_off=_is_cut(box, ys, xs, size, picture),
        id=word.drawn.id,
        order=word.order,
        spaced=word.spaced,
    )


def _obscured(
    box: Box,
    size: float,
    core: Pixels,
    background: Colour,
    layer: Pixels,
    picture: Pixels,
    slanted: tuple[NDArray[np.intp], NDArray[np.intp]] | None,
) -> float:
    """Ink between its letters, against what a hairline across it would leave; or letters that do not show.

    A slanted word fills little of its box, and comes with its pixels.
    """
    window = box.grown(-GRAZE * size).pixels()
    if not picture[window].size:
        return 0.0
    between = cv2.dilate(layer[window][..., 3], np.ones((2, 2), np.uint8)) == 0
    if slanted:
        own = np.zeros(between.shape, np.uint8)
        hull = hull_of(np.column_stack(slanted) - (window[1].start, window[0].start)).buffer(-GRAZE * size)
        paint_over(own, hull, 0)
        between &= own > 0
    shown = contrast(core, background)
    foreign = np.count_nonzero(
        contrast(picture[window][between], background) > max(MIN_FOREIGN, 0.3 * np.median(shown))
    )
    hidden = np.count_nonzero(shown < MIN_CONTRAST) / (0.05 * size**2 + 2)
    return round(max(foreign / (min(0.3 * size, 0.4 * box.width) + 1), hidden), 2)


def _is_cut(box: Box, ys: NDArray[np.intp], xs: NDArray[np.intp], size: float, picture: Pixels) -> bool:
    """A tight crop may touch a letter, but does not run through a row of them."""
    if min(box.x0, box.y0) > 0 and box.x1 < picture.shape[1] and box.y1 < picture.shape[0]:
        return False
    at_rim = (xs == 0) | (ys == 0) | (xs == picture.shape[1] - 1) | (ys == picture.shape[0] - 1)
    return bool(np.count_nonzero(at_rim) > 0.8 * size)


def _font(pinned: str) -> Font:
    if re.search("Mono|Typewriter|cmtt", pinned):
        return "monospaced"
    return "sans-serif" if re.search("Sans|Arimo|Carlito|cmss", pinned) else "serif"


def _stands_out(core: Pixels, around: Pixels, background: Colour, fill: Colour | None) -> bool:
    inked = contrast(core, background)
    if (inked >= MIN_CONTRAST).mean() < 0.7:
        return False
    if not len(around) or np.count_nonzero(contrast(around, background) >= inked.mean() / 2) < 0.2 * len(around):
        return True
    # On a busy ground, such as a photograph, the word must show in its own colour.
    return fill is not None and bool(contrast(core, fill).mean() < 0.6 * contrast(around, fill).mean())


def _colour(core: Pixels, background: Colour, style: Style) -> Colour:
    """Thin strokes never reach their full colour in pixels, so the stated one is used where the pixels bear it out."""
    seen, stated = strongest(core, background), paint(style, "fill")
    if stated is None or style["fill"].startswith("url"):
        return seen
    shown, full = (np.subtract(colour, background) for colour in (seen, stated))
    share = float(shown @ full) / max(1.0, float(full @ full))
    return stated if 0.45 < share < 1.1 and np.abs(shown - share * full).max() < 12 else seen


def _is_cut_off(text: str, size: float, box: Box, upright: Box, picture: Pixels) -> bool:
    """Whether the canvas's edge leaves too little of a word to read."""
    at_edge = min(box.x0, box.y0) <= 0 or box.x1 >= picture.shape[1] or box.y1 >= picture.shape[0]
    return at_edge and (upright.width < 0.3 * size * (len(text) - 1) or upright.height < 0.35 * size)
