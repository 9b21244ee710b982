"""A scene as the measures see it, and what every measure has in common."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator

from scidiagedit.core.files import Record
from scidiagedit.draw.measure.clips import read_clips
from scidiagedit.draw.measure.marks import Segment, read_marks
from scidiagedit.draw.measure.writing import Token, Writing, plain, read_number
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.ink import as_colour
from scidiagedit.scene.read import Reading
from scidiagedit.svg.figure import Figure

T = TypeVar("T")

# More faults than these in one piece of feedback add nothing.
MOST_LISTED = 12


class Wrong(Exception):
    """The drawing is not as the measure wants. The message names the element."""


class Unreadable(Exception):
    """The drawing has nothing that this measure can read with certainty, so it gives no verdict."""


class Sketch:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.scene = scene = Reading(figure, ocr=False)
        self.point = scene.scale
        """Pixels to a printer's point. Tolerances are in points, so that they do not depend on the drawing's size."""
        marks = read_marks(scene, read_clips(figure, scene.scale))
        self.writing = Writing(scene, marks)
        self.marks = [mark for mark in marks if mark not in self.writing.bars]

    @cached_property
    def segments(self) -> list[Segment]:
        """Every straight edge."""
        return [edge for mark in self.marks if not mark.curved for edge in mark.edges]

    def colour_at(self, point: complex) -> Colour:
        x = min(max(round(point.real), 0), self.scene.picture.shape[1] - 1)
        y = min(max(round(point.imag), 0), self.scene.picture.shape[0] - 1)
        return as_colour(self.scene.backdrop[y, x])

    def labels(self, text: str) -> list[Token]:
        """Where `text` is written. There is at least one such place."""
        found = self.writing.find(text)
        if not found:
            raise Wrong(f'no label reads "{text}"')
        return found


class Measure(Record):
    """One thing that a description states, in a form that can be read off a drawing."""

    @property
    @abstractmethod
    def wanted(self) -> str:
        """What it asks for, in words."""

    @abstractmethod
    def check(self, sketch: Sketch) -> None:
        """Raises `Wrong` or `Unreadable`."""


def _number(written: object) -> Fraction:
    if isinstance(written, Fraction):
        return written
    value = read_number(f"{written:.6f}" if isinstance(written, float) else str(written))
    if value is None:
        raise ValueError('write a number, or a fraction such as "3/4"')
    return value


def _not_blank(text: str) -> str:
    # In JSON, the start of \frac or \theta reads as a control character.
    if not plain(text) or "\\" in text or re.search(r"[\x00-\x1f]", text):
        raise ValueError("write the label as a reader sees it, without LaTeX")
    return text.strip()


Number = Annotated[Fraction, PlainValidator(_number), PlainSerializer(str)]
Count = Annotated[int, Field(ge=0, le=10_000)]
Text = Annotated[str, Field(max_length=200), AfterValidator(_not_blank)]


def written(value: Fraction, like: Fraction | None = None) -> str:
    """As a teacher would write it, or `like`: quarters and thirds as fractions, halves and tenths as decimals."""
    parts = math.lcm(value.denominator, (like or value).denominator)
    is_decimal = parts not in (1, 4, 8, 16) and 10**6 % parts == 0
    return f"{float(value):.12g}" if is_decimal else str(value)


def listed(items: Iterable[str], joint: str = ", ") -> str:
    all_items = list(items)
    more = len(all_items) - MOST_LISTED
    return joint.join(all_items[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def require(faults: Iterable[str]) -> None:
    if found := listed(faults, "; "):
        raise Wrong(found)


def require_one(candidates: Sequence[T], faults: Callable[[T], Iterable[str]]) -> None:
    """One of several number lines, charts or clocks must be right. The one with the fewest faults is reported.

    The likeliest comes first: only if that one cannot be read is there no verdict.
    """
    found = [list(faults(candidates[0]))]
    for candidate in candidates[1:]:
        with suppress(Unreadable):
            found.append(list(faults(candidate)))
    fewest = min(found, key=len)
    require(fewest)
