"""A figure's drawing: cheap to look at, and vectorized only on demand."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import pymupdf
from PIL import Image

from scidiagedit.convert.convert import vectorize_bytes, vectorize_page
from scidiagedit.convert.external import eps_to_pdf
from scidiagedit.convert.pdf import open_pdf
from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import decode, on_white, open_picture, png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.mining import archive
from scidiagedit.svg.document import parse
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from scidiagedit.svg.units import numbers

POSTSCRIPT = (b"%!", b"\xc5\xd0\xd3\xc6")
_RASTER = (b"\x89PNG", b"\xff\xd8")


class Artwork(ABC):
    @abstractmethod
    def picture(self, size: int) -> Image.Image:
        """In RGB on white, `size` pixels on the long side."""

    @abstractmethod
    def figure(self) -> Figure:
        """As an editable SVG. This is slow, and may run OCR."""

    @property
    @abstractmethod
    def extent(self) -> float:
        """Its long side, in its own units."""

    @cached_property
    def words(self) -> list[str]:
        """The text that can be had without OCR."""
        return []


class PageArt(Artwork):
    """A region of a PDF page."""

    def __init__(self, page: pymupdf.Page, region: Box, display: pymupdf.DisplayList | None = None) -> None:
        self.page, self.region = page, region
        self._document = page.parent  # a page does not keep its document alive
        self._display = display or page.get_displaylist()

    def picture(self, size: int) -> Image.Image:
        return draw(self._display, size / self.extent, self.region)

    def figure(self) -> Figure:
        return vectorize_page(self.page, self.region, count_words=False).figure

    @property
    def extent(self) -> float:
        return max(self.region.width, self.region.height)

    @cached_property
    def words(self) -> list[str]:
        placed = pymupdf.TextPage(self._display.get_textpage()).extractWORDS()
        return [word[4] for word in placed if self.region.holds(Box(*word[:4]).centre)]


class RasterArt(Artwork):
    def __init__(self, data: bytes) -> None:
        self._data = data

    def picture(self, size: int) -> Image.Image:
        image = decode(self._data)
        zoom = size / max(image.size)
        return on_white(
            image.resize((max(1, round(image.width * zoom)), max(1, round(image.height * zoom))), reducing_gap=3)
        )

    def figure(self) -> Figure:
        return vectorize_bytes(self._data).figure

    @property
    def extent(self) -> float:
        return max(open_picture(self._data).size)


class ConvertedArt(Artwork):
    """SVG, and whatever else only the vectorizer reads."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._plain = vectorize_bytes(data, ocr=False).figure
        self._root = parse(self._plain.svg)

    def picture(self, size: int) -> Image.Image:
        return render(self._plain, size)

    def figure(self) -> Figure:
        return vectorize_bytes(self._data).figure

    @property
    def extent(self) -> float:
        return max(numbers(self._root.get("viewBox", ""))[2:], default=1)

    @cached_property
    def words(self) -> list[str]:
        texts = self._root.iter("{*}text", "{*}foreignObject")
        return [word for text in texts for word in "".join(map(str, text.itertext())).split()]


@dataclass(frozen=True)
class Placement:
    """The options of `\\includegraphics` that change what is seen. Lengths are big points."""

    page: int = 1
    trim: tuple[float, float, float, float] | None = None
    """Cut from the left, bottom, right and top."""
    viewport: tuple[float, float, float, float] | None = None
    """The lower left and upper right corners of what is shown."""
    angle: float = 0
    """Degrees anticlockwise."""

    def window(self, width: float, height: float) -> Box:
        box = Box(0, 0, width, height)
        if self.viewport:
            left, bottom, right, top = self.viewport
            box = Box(left, height - top, right, height - bottom)
        elif self.trim:
            left, bottom, right, top = self.trim
            box = Box(left, top, width - right, height - bottom)
        box = Box(max(box.x0, 0), max(box.y0, 0), min(box.x1, width), min(box.y1, height))
        if min(box.width, box.height) < 1:
            raise ItemError("its trim leaves nothing to see")
        return box


def open_graphic(data: bytes, placement: Placement) -> Artwork:
    """A graphics file, as the paper shows it. The content tells its format."""
    if data.startswith(POSTSCRIPT):
        data = eps_to_pdf(data)
    if archive.is_pdf(data):
        return _placed_page(open_pdf(data, whole=False), placement)
    if data.startswith(_RASTER):
        return RasterArt(data if placement == Placement() else _placed_raster(data, placement))
    return ConvertedArt(data)


def draw(display: pymupdf.DisplayList, zoom: float, region: Box) -> Image.Image:
    pixels = display.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=pymupdf.Rect(region), alpha=False)
    return Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples_mv)


def _placed_page(document: pymupdf.Document, placement: Placement) -> PageArt:
    if not 1 <= placement.page <= document.page_count:
        raise ItemError(f"it has no page {placement.page}")
    page = document[placement.page - 1]
    window = placement.window(page.rect.width, page.rect.height)
    if not placement.angle:
        return PageArt(page, window)
    # `show_pdf_page` does not heed a page's own rotation.
    clip, angle = pymupdf.Rect(window) * page.derotation_matrix, placement.angle - page.rotation
    page.set_rotation(0)
    turned = clip * pymupdf.Matrix(angle)
    holder = pymupdf.open()
    sheet = holder.new_page(width=turned.width, height=turned.height)
    sheet.show_pdf_page(sheet.rect, document, page.number, clip=clip, rotate=angle)
    return PageArt(sheet, Box(*sheet.rect))


def _placed_raster(data: bytes, placement: Placement) -> bytes:
    image = decode(data)
    # TeX sizes a picture by its stated resolution.
    across, down = (float(dpi if dpi > 1 else 72) / 72 for dpi in image.info.get("dpi", (72, 72)))
    x0, y0, x1, y1 = map(round, placement.window(image.width / across, image.height / down).scaled(across, down))
    shown = on_white(image.crop((x0, y0, x1, y1)))
    return png_bytes(shown.rotate(placement.angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
