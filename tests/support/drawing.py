"""Snippets of SVG, drawn small."""

import numpy as np
from PIL import Image

from scidiagedit.core.pictures import png_bytes
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import data_uri
from scidiagedit.svg.render import render

RED, BLUE, BLACK, WHITE = (255, 0, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)
FULL = 'width="200" height="100"'
NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


def document(body, root='viewBox="0 0 200 100"'):
    return f"<svg {NAMESPACES} {root}>{body}</svg>"


def figure(body, **panels):
    return Figure.from_svg(document(body), panels)


def drawn(body):
    """One pixel to a unit."""
    return render(figure(body), 200)


def centre(body):
    return drawn(body).getpixel((100, 50))


def ink_box(picture):
    return Image.fromarray(np.asarray(picture.convert("L")) < 160).getbbox()


def swatch(colour, size=(8, 4)):
    return png_bytes(Image.new("RGB", size, colour))


def embedded(colour):
    return data_uri(swatch(colour))
