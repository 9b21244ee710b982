"""Each `<text>` letter by letter. Unlike the scene, this also holds what is too small to see or is off the canvas."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.walk import Drawn, paint
from scidiagedit.svg.document import Element
from scidiagedit.svg.glyphs import glyphs_of, is_level


@dataclass(frozen=True)
class Letter:
    character: str
    corners: tuple[Point, ...]
    """Of the rectangle around its ink."""
    size: float


@dataclass(frozen=True, eq=False)
class Text:
    id: str
    wording: str
    letters: tuple[Letter, ...]
    seen: bool
    """Whether the scene has any word of it."""
    clipped: bool
    """Whether a clip or a mask may be hiding it on purpose."""

    @cached_property
    def box(self) -> Box:
        return Box.around(corner for letter in self.letters for corner in letter.corners)

    @property
    def size(self) -> float:
        """Of its main letters, as scripts are smaller."""
        return max(letter.size for letter in self.letters)


def texts_of(drawn: Iterable[Drawn], seen: Collection[str]) -> list[Text]:
    texts = (_text(each, each.id in seen) for each in drawn if each.tag == "text" and is_level(each.element))
    return [text for text in texts if text.letters and 0 < text.size < 1e6 and text.box.area < 1e12]


def _text(drawn: Drawn, seen: bool) -> Text:
    painted = seen or paint(drawn.style, "fill") or paint(drawn.style, "stroke")
    letters = tuple(
        Letter(glyph.character, tuple(drawn.transform.transformPoints(box.corners)), glyph.size * drawn.scale)
        for glyph in (glyphs_of(drawn.element) if painted else ())
        if (box := glyph.box)
    )
    around = (drawn.element, *drawn.element.iterancestors())
    return Text(
        drawn.id,
        " ".join(_wording(drawn.element).split()),
        letters,
        seen,
        clipped=any(each.get(name, "none") != "none" for each in around for name in ("clip-path", "mask")),
    )


def _wording(span: Element) -> str:
    """A span that is placed anew starts a line."""
    inner = "".join(_wording(child) + (child.tail or "") for child in span)
    return " " * ("x" in span.attrib) + (span.text or "") + inner
