"""What the rules look at, and what they report. They measure in the scene's pixels, and speak in the SVG's units."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from fontTools.misc.transform import Identity
from lxml import etree

from scidiagedit.core.pictures import on_white
from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.ink import Picture
from scidiagedit.scene.lint.texts import Text, texts_of
from scidiagedit.scene.read import read_scene
from scidiagedit.scene.walk import walk
from scidiagedit.svg.document import SVG
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import prepare, rasterize
from scidiagedit.svg.units import numbers

Kind = Literal["overlap", "overflow", "off_canvas", "loose_arrow", "small_text", "blank_band"]

# Characters of a label that a message quotes.
QUOTED = 40


@dataclass(frozen=True)
class Finding:
    kind: Kind
    ids: tuple[str, ...]
    """The element at fault comes first. One with no id is named by its place, as `text[3]` for the third `<text>`."""
    message: str
    box: Box
    """Where it is, in the units of the SVG's viewBox."""


class Page:
    def __init__(self, figure: Figure) -> None:
        self.scene = read_scene(figure, ocr=False)
        self._root = prepare(figure)
        left, top, *_ = numbers(self._root.get("viewBox"))
        self._origin = left, top
        drawn = walk(self._root, Identity.scale(self.scene.scale).translate(-left, -top))
        self.texts: list[Text] = texts_of(drawn, {name for label in self.scene.labels for name in label.ids})

    @cached_property
    def without_text(self) -> Picture:
        etree.strip_elements(self._root, f"{SVG}text")
        return np.asarray(on_white(rasterize(self._root)))

    def finding(self, kind: Kind, ids: Iterable[str], message: str, box: Box) -> Finding:
        edges = box.scaled(1 / self.scene.scale, 1 / self.scene.scale).shifted(*self._origin)
        return Finding(kind, tuple(dict.fromkeys(ids)), message, Box(*(round(edge, 2) for edge in edges)))

    def units(self, pixels: float) -> str:
        return f"{float(f'{pixels / self.scene.scale:.2g}'):g} units"

    def place(self, point: Point) -> str:
        x, y = (origin + pixels / self.scene.scale for origin, pixels in zip(self._origin, point, strict=True))
        return f"({x:.4g}, {y:.4g})"


def named(text: str, name: str) -> str:
    """A label as a message names it."""
    return f'"{text[:QUOTED]}{"…" * (len(text) > QUOTED)}" ({name})'
