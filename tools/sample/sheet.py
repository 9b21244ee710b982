"""Drawing a diagram as a vector PDF with real text. Lengths are points, and y grows downwards."""

import math
from itertools import pairwise

import pymupdf

from scidiagedit.geometry.box import Box, Point

Tint = tuple[str, str]
"""A fill and the darker colour of its outline."""

BLUE, GREEN, ORANGE = ("#d6e6fa", "#3f73b5"), ("#d9efd7", "#4c9150"), ("#fde4c6", "#d0842a")
PURPLE, RED, YELLOW = ("#e6dcf5", "#7b5bb0"), ("#fad7d5", "#c4504a"), ("#fff4c2", "#b99a1c")
GREY, WHITE, PALE = ("#eceef1", "#7b8491"), ("#ffffff", "#7b8491"), ("#f7f8fa", "#b4bbc6")
INK, MUTED = "#1f2733", "#566070"
HEAD_LENGTH, HEAD_WIDTH = 6.5, 2.8


def rgb(colour: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in bytes.fromhex(colour[1:]))


def left(box: Box) -> Point:
    return box.x0, box.centre[1]


def right(box: Box) -> Point:
    return box.x1, box.centre[1]


def top(box: Box) -> Point:
    return box.centre[0], box.y0


def bottom(box: Box) -> Point:
    return box.centre[0], box.y1


class Sheet:
    def __init__(self, width: float, height: float) -> None:
        self.document = pymupdf.open()
        self.page = self.document.new_page(width=width, height=height)

    def text(self, x: float, y: float, text: str, size: float = 10, *, font: str = "helv", colour: str = INK,
             anchor: float = 0.5) -> None:  # fmt: skip
        """Lines whose middle is at `y`, with `x` a share `anchor` of the way along each."""
        lines = text.split("\n")
        for row, line in enumerate(lines):
            start = x - anchor * pymupdf.get_text_length(line, font, size)
            baseline = y + size * (0.35 + 1.2 * (row - (len(lines) - 1) / 2))
            self.page.insert_text((start, baseline), line, fontsize=size, fontname=font, color=rgb(colour))

    def note(self, x: float, y: float, text: str, *, colour: str = MUTED, anchor: float = 0.5) -> None:
        self.text(x, y, text, 9, font="heit", colour=colour, anchor=anchor)

    def box(self, x: float, y: float, width: float, height: float, label: str, tint: Tint, radius: float = 5) -> Box:
        """A rounded box by its centre."""
        box = Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        self._rectangle(box, tint, radius)
        self.text(x, y, label)
        return box

    def group(self, box: Box, title: str) -> Box:
        self._rectangle(box, PALE, 8, dashes="[4 3] 0")
        self.text(box.x0 + 10, box.y0 + 13, title, 10.5, font="hebo", anchor=0)
        return box

    def node(self, x: float, y: float, label: str, tint: Tint, radius: float = 11) -> Box:
        self.page.draw_circle((x, y), radius, color=rgb(tint[1]), fill=rgb(tint[0]), width=1.1)
        self.text(x, y, label)
        return Box(x, y, x, y).grown(radius)

    def funnel(self, x: float, y: float, width: float, heights: tuple[float, float], label: str, tint: Tint) -> Box:
        """A trapezium, as encoders and decoders are drawn."""
        (x0, x1), (first, last) = (x - width / 2, x + width / 2), (height / 2 for height in heights)
        corners = [(x0, y - first), (x1, y - last), (x1, y + last), (x0, y + first)]
        self.page.draw_polyline(corners, color=rgb(tint[1]), fill=rgb(tint[0]), width=1.1, closePath=True)
        self.text(x, y, label)
        return Box.around(corners)

    def stack(self, x: float, y: float, width: float, height: float, label: str, tint: Tint) -> Box:
        for offset in (8, 4):
            self.box(x + offset, y - offset, width, height, "", tint, 2)
        return self.box(x, y, width, height, label, tint, 2)._replace(x1=x + width / 2 + 8)

    def cells(self, x: float, y: float, tints: list[Tint], side: float = 13) -> Box:
        """A row of squares, as vectors and tokens are drawn."""
        starts = (x + (place - (len(tints) - 1) / 2) * (side + 2) for place in range(len(tints)))
        return Box.union(self.box(at, y, side, side, "", tint, 0) for at, tint in zip(starts, tints, strict=True))

    def picture(self, x: float, y: float, side: float, data: bytes) -> Box:
        box = Box(x, y, x, y).grown(side / 2)
        self.page.insert_image(pymupdf.Rect(box), stream=data)
        return box

    def line(self, *points: Point, colour: str = MUTED, dashed: bool = False) -> None:
        self.page.draw_polyline(points, color=rgb(colour), width=1.2, dashes="[4 2.5] 0" if dashed else None)

    def arrow(self, *points: Point, colour: str = INK, dashed: bool = False) -> None:
        (x0, y0), (x, y) = points[-2:]
        dx, dy = (x - x0) / math.hypot(x - x0, y - y0), (y - y0) / math.hypot(x - x0, y - y0)
        neck = x - HEAD_LENGTH * dx, y - HEAD_LENGTH * dy
        self.line(*points[:-1], neck, colour=colour, dashed=dashed)
        barbs = [(neck[0] - side * dy, neck[1] + side * dx) for side in (HEAD_WIDTH, -HEAD_WIDTH)]
        self.page.draw_polyline([(x, y), *barbs], color=None, fill=rgb(colour), closePath=True)

    def chain(self, *boxes: Box) -> None:
        """An arrow from each box to the next, between the sides that face each other."""
        for one, other in pairwise(boxes):
            if one.x1 <= other.x0:
                self.arrow(right(one), left(other))
            elif other.x1 <= one.x0:
                self.arrow(left(one), right(other))
            elif one.y1 <= other.y0:
                self.arrow(bottom(one), top(other))
            else:
                self.arrow(top(one), bottom(other))

    def exported_again(self, scale: float, margin: float) -> "Sheet":
        """The same drawing at another size, with more white around it."""
        inner = Box(*(self.page.rect * scale)).shifted(margin, margin)
        sheet = Sheet(inner.x1 + margin, inner.y1 + margin)
        sheet.page.show_pdf_page(pymupdf.Rect(inner), self.document)
        return sheet

    def pdf(self) -> bytes:
        return saved(self.document)

    def _rectangle(self, box: Box, tint: Tint, radius: float, dashes: str | None = None) -> None:
        corner = (radius / box.width, radius / box.height) if radius else None
        self.page.draw_rect(box, color=rgb(tint[1]), fill=rgb(tint[0]), width=1.1, radius=corner, dashes=dashes)


def saved(document: pymupdf.Document) -> bytes:
    """The same bytes every time."""
    document.set_metadata({"subject": "Invented for the scidiagedit demo"})
    return bytes(document.tobytes(garbage=4, clean=True, deflate=True, no_new_id=True))
