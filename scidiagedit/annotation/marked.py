"""A figure with its changes outlined and numbered, for a model to look at."""

import io
from collections.abc import Iterable
from itertools import product

from PIL import Image, ImageDraw, ImageFont

from scidiagedit.core.pictures import png_bytes
from scidiagedit.geometry.box import Box

COLOURS = {"c": "#0050e0", "x": "#e0001b"}
# Pixels: around the figure, so that a number fits at its edge, and between an object and its outline.
MARGIN, CLEAR = 20, 3
TYPE_SIZE = 13


def marked(picture: bytes, places: Iterable[tuple[str, Box]]) -> bytes:
    """`places` are ids with their boxes, as fractions of the picture."""
    figure = Image.open(io.BytesIO(picture)).convert("RGBA")
    page = Image.new("RGB", (figure.width + 2 * MARGIN, figure.height + 2 * MARGIN), "white")
    page.paste(figure, (MARGIN, MARGIN), figure)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(TYPE_SIZE)
    taken: list[Box] = []
    for name, place in places:
        box = Box(*(edge + MARGIN for edge in place.scaled(figure.width, figure.height))).grown(CLEAR)
        colour, width = COLOURS[name[0]], pen.textlength(name, font)
        pen.rectangle(box, outline=colour)
        corners = product((box.y0 - TYPE_SIZE - 1, box.y1), (box.x0, box.x1 - width, box.centre[0]))
        tags = (Box(x, y, x + width, y + TYPE_SIZE) for y, x in corners)
        taken.append(min(tags, key=lambda tag: sum(bool(tag.overlap(other)) for other in taken)))
        pen.text(taken[-1][:2], name, colour, font, stroke_width=2, stroke_fill="white")
    return png_bytes(page)
