"""The writing in a scene as a pupil reads it: stacked fractions, mixed numbers, signs and units are put together."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from scidiagedit.draw.measure.marks import Mark
from scidiagedit.geometry.box import Box
from scidiagedit.scene.read import Reading
from scidiagedit.scene.words import Word

# Distances are in ems. TeX sets a fraction's parts within the first of its bar, and a relation within the second.
TO_BAR = 0.65
IN_PHRASE = 0.75
# The scene's font is not TeX's own, so a numerator may reach past the end of its bar.
OVERHANG = 0.4
# The gap after a minus sign, or between the parts of a mixed number. Crowded tick labels come no closer.
IN_NUMBER = 0.5
SPELLINGS = str.maketrans("−–‐◦∘º⁄’", "---°°°/'")
NUMBER = re.compile(r"(-?)\$?(?:(?:(\d{1,9}) )?(\d{1,9})/([1-9]\d{0,8})|(\d{0,12}\.?\d{1,9}))[%°]?")


@dataclass(frozen=True)
class Token:
    """Writing with no space in it, or one whole number."""

    text: str
    box: Box
    upright: Box
    size: float
    angle: float = 0.0

    @property
    def centre(self) -> complex:
        return complex(*self.box.centre)

    def joined(self, other: "Token", space: str = "") -> "Token":
        box, upright = Box.union((self.box, other.box)), Box.union((self.upright, other.upright))
        return Token(self.text + space + other.text, box, upright, max(self.size, other.size), self.angle)

    def gap_to(self, other: "Token") -> float:
        """In ems, if `other` comes next on the same line."""
        a, b = self.upright, other.upright
        em = max(self.size, other.size)
        level = self.angle == other.angle and abs(a.centre[1] - b.centre[1]) < 0.5 * em
        return (b.x0 - a.x1) / em if level and b.centre[0] > a.x1 else float("inf")


class Writing:
    def __init__(self, scene: Reading, marks: Sequence[Mark]) -> None:
        tokens = _unspaced(scene)
        self.bars: set[Mark] = set()
        """The marks that are the bars of fractions."""
        for mark in marks:
            if found := _fraction(mark, tokens):
                fraction, parts = found
                tokens = [*(token for token in tokens if token not in parts), fraction]
                self.bars.add(mark)
        self._phrases = _phrases(tokens)
        self._wrapped = [
            [Token(plain(label.glyphs), label.box, label.box, label.size)]
            for label in scene.scene.labels
            if label.lines[1:]
        ]
        self.tokens = [token for phrase in self._phrases for token in phrase]

    def numbers(self) -> list[tuple[Token, Fraction]]:
        return [(token, value) for token in self.tokens if (value := read_number(token.text)) is not None]

    def phrase_of(self, token: Token) -> str:
        """The token with the words beside it. Numbers in a row are separate labels."""
        phrase = next(phrase for phrase in self._phrases if token in phrase)
        texts = [each.text for each in phrase]
        return token.text if all(read_number(text) is not None for text in texts) else " ".join(texts)

    def stands_alone(self, found: Token) -> bool:
        """Whether what `find` gave is a whole phrase."""
        return any(Box.union(token.box for token in phrase) == found.box for phrase in self._phrases)

    def find(self, text: str) -> list[Token]:
        """Each place where `text` is written, however it is spaced. A letter alone must be in the same case."""
        pieces = re.findall(r"\d+|[^\W\d]+|\S", _without_thousands(plain(text)))
        spaced = (
            (r"\s+" if before.isdigit() and piece.isdigit() else r"\s*" if before else "") + re.escape(piece)
            for before, piece in zip(["", *pieces], pieces, strict=False)
        )
        # "4 cm" is not in "14 cm", "2.4 cm" or "-4 cm", and "A" is not in "Apples".
        start = r"(?<![\w./-])" if pieces[0].isdigit() else r"(?<!\w)" if pieces[0].isalpha() else ""
        end = r"(?!\w|[./]\d|')" if pieces[-1].isalnum() else ""
        pattern = re.compile(start + "".join(spaced) + end, re.I if re.search(r"[^\W\d]{2}", text) else 0)
        return list(_matches(pattern, self._phrases)) or list(_matches(pattern, self._wrapped))


def plain(text: str) -> str:
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    return unicodedata.normalize("NFKC", text.translate(SPELLINGS)).translate(SPELLINGS).strip()


def read_number(text: str) -> Fraction | None:
    """`3`, `-2.5`, `1,000`, `3/4`, `1 1/4`, `$5` or `50%`."""
    found = NUMBER.fullmatch(_without_thousands(plain(text)))
    if found is None:
        return None
    sign, whole, top, bottom, decimal = found.groups()
    value = Fraction(decimal) if decimal else int(whole or 0) + Fraction(int(top), int(bottom))
    return -value if sign else value


def _without_thousands(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)


def _unspaced(scene: Reading) -> list[Token]:
    """The scene's words, with those joined that only a change of font parts. Stacked ones stay apart."""
    tokens: list[Token] = []
    words = sorted(scene.words, key=lambda word: word.order)
    for previous, word in zip([None, *words], words, strict=False):
        token = Token(plain(word.text), word.box, word.upright, word.size, word.angle)
        if previous and word.order == previous.order + 1 and not word.spaced and not _is_stacked(previous, word):
            tokens[-1] = tokens[-1].joined(token)
        else:
            tokens.append(token)
    return tokens


def _is_stacked(previous: Word, word: Word) -> bool:
    """Whether `word` may be a numerator or a denominator. A degree sign is small too, but is neither."""
    below = word.upright.y0 > previous.upright.y1 and previous.text[-1].isalnum()
    return word.text[0].isalnum() and (below or word.size < 0.9 * previous.size)


def _fraction(bar: Mark, tokens: Sequence[Token]) -> tuple[Token, list[Token]] | None:
    box = bar.box
    if box.height > 0.25 * box.width:
        return None
    near = [
        token
        for token in tokens
        if box.x0 - OVERHANG * token.size < token.box.x0 < token.box.x1 < box.x1 + OVERHANG * token.size
        and 0 < max(token.box.y0 - box.y1, box.y0 - token.box.y1) < TO_BAR * token.size
    ]
    near.sort(key=lambda token: token.box.x0)
    above, below = ([token for token in near if (token.box.centre[1] < box.y0) == up] for up in (True, False))
    if not (above and below):
        return None
    size, written = near[0].size, Box.union(token.box for token in near)
    if box.width > written.width + 2 * OVERHANG * size:
        return None
    text = "/".join("".join(token.text for token in part) for part in (above, below))
    whole = Box.union((written, box))
    return Token(text, whole, whole, size), near


def _phrases(tokens: Sequence[Token]) -> list[list[Token]]:
    phrases: list[list[Token]] = []
    for token in sorted(tokens, key=lambda token: token.upright.x0):
        phrase = min(phrases, key=lambda phrase: phrase[-1].gap_to(token), default=None)
        if phrase is None or (gap := phrase[-1].gap_to(token)) > IN_PHRASE:
            phrases.append([token])
        elif gap < IN_NUMBER and (space := _within_number(phrase[-1].text, token.text)) is not None:
            phrase[-1] = phrase[-1].joined(token, space)
        else:
            phrase.append(token)
    for phrase in phrases:
        phrase[:] = [Token(_without_thousands(t.text), t.box, t.upright, t.size, t.angle) for t in phrase]
    return phrases


def _within_number(left: str, right: str) -> str | None:
    """What stands between the two if they are parts of one number."""
    if re.fullmatch(r"-?[1-9]\d*", left) and re.fullmatch(r"\d+/\d+", right):
        return " "
    signed = left in ("-", "+") and right[0].isdigit()
    return "" if signed or (re.search(r"\d,$", left) and re.match(r"\d{3}\b", right)) else None


def _matches(pattern: re.Pattern[str], phrases: Sequence[Sequence[Token]]) -> Iterator[Token]:
    for phrase in phrases:
        ends = list(accumulate(len(token.text) + 1 for token in phrase))
        for found in pattern.finditer(" ".join(token.text for token in phrase)):
            first, *rest = (
                token
                for token, end in zip(phrase, ends, strict=True)
                if found.start() < end - 1 and found.end() > end - 1 - len(token.text)
            )
            for token in rest:
                first = first.joined(token, " ")
            yield first
