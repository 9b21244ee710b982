"""A figure read into a scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from fontTools.misc.transform import Identity
from PIL import Image

from scidiagedit.geometry.box import Box
from scidiagedit.scene.elements import Connector, Label, Line, Panel, Shape
from scidiagedit.scene.ink import Picture, erase_text
from scidiagedit.scene.labels import join_lines
from scidiagedit.scene.lines import join_words
from scidiagedit.scene.recognize import recognize
from scidiagedit.scene.vectors import outlines, read_vectors
from scidiagedit.scene.walk import Drawn, paint, walk
from scidiagedit.scene.words import Word, read_words
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import DEFAULT_SIZE, prepare, rasterize
from scidiagedit.svg.units import numbers

# Text this large, as a share of the long side, is a watermark or a logo: it counts as graphics.
MAX_TEXT_SIZE = 0.14
# No glyph is larger than that, and a smaller picture than this holds no text.
MIN_PANEL = 12


@dataclass(frozen=True, eq=False)
class Scene:
    """What can be seen in a figure. All geometry is in the pixels of `picture`."""

    picture: Picture
    scale: float
    """Pixels per unit of the SVG."""
    labels: tuple[Label, ...]
    panels: tuple[Panel, ...]
    elements: tuple[Drawn, ...]
    """The vector elements other than text."""
    used_ocr: bool
    words: tuple[Word, ...]
    """The live text, word by word."""

    @property
    def width(self) -> int:
        return int(self.picture.shape[1])

    @property
    def height(self) -> int:
        return int(self.picture.shape[0])

    @property
    def canvas(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def lines(self) -> list[Line]:
        return [line for label in self.labels for line in label.lines]

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return self._vectors[0]

    @property
    def connectors(self) -> tuple[Connector, ...]:
        return self._vectors[1]

    @cached_property
    def backdrop(self) -> Picture:
        """The picture without its labels."""
        return erase_text(self.picture, ((line.box, line.background) for line in self.lines))

    @cached_property
    def _vectors(self) -> tuple[tuple[Shape, ...], tuple[Connector, ...]]:
        return read_vectors(self.elements, self.canvas)


def read_scene(figure: Figure, *, ocr: bool = True) -> Scene:
    """Read `figure`. With `ocr`, text that is outlined or in a raster is read too."""
    root = prepare(figure)
    layer = rasterize(root, DEFAULT_SIZE)
    page = Image.new("RGB", layer.size, "white")
    page.paste(layer, mask=layer)
    picture, canvas = np.asarray(page), Box(0, 0, *page.size)
    left, top, width, height = numbers(root.get("viewBox", ""))
    scale = DEFAULT_SIZE / max(width, height)
    drawn = walk(root, Identity.scale(scale).translate(-left, -top))
    elements = tuple(each for each in drawn if each.tag not in ("text", "image"))
    panels = _panels(drawn, canvas)
    words = read_words(root, [each for each in drawn if each.tag == "text"], picture)
    lines = join_words(words, picture)
    used_ocr = ocr and _may_hide_text(elements, panels, canvas)
    if used_ocr:
        lines += recognize(picture, lines)
    lines = [line for line in lines if line.size <= MAX_TEXT_SIZE * DEFAULT_SIZE]
    return Scene(picture, scale, join_lines(lines, picture), panels, elements, used_ocr, tuple(words))


def _panels(drawn: Sequence[Drawn], canvas: Box) -> tuple[Panel, ...]:
    boxes = (
        (each, Box.around(each.transform.transformPoints(corners)))
        for each in drawn
        if each.tag == "image"
        for corners, _ in outlines(each, canvas)
    )
    return tuple(
        Panel(each.id, each.element.get("data-panel", ""), box) for each, box in boxes if box.overlap(canvas) > 0
    )


def _may_hide_text(elements: Sequence[Drawn], panels: Sequence[Panel], canvas: Box) -> bool:
    """Whether OCR, which is slow, could find anything: there is a raster, or a filled path as intricate as a letter."""
    if any(min(panel.box.width, panel.box.height) >= MIN_PANEL for panel in panels):
        return True
    letters = 0
    for each in elements:
        if each.tag == "path" and len(each.element.get("d", "")) > 60 and paint(each.style, "fill"):
            sizes = (Box.around(points) for points, _ in outlines(each, canvas) if len(points) > 11)
            letters += sum(max(box.width, box.height) * each.scale < MAX_TEXT_SIZE * DEFAULT_SIZE / 2 for box in sizes)
            if letters >= 2:
                return True
    return False
