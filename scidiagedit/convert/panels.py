"""The raster pictures of a drawing: their transparency put back, and what is clipped away cut off."""

import math

import numpy as np
import pymupdf
from PIL import Image

from scidiagedit.convert.drawing import UNIT_SQUARE, Drawing, Picture
from scidiagedit.convert.paths import Affine, meet
from scidiagedit.core.pictures import decode, kind_of, open_picture, png_bytes
from scidiagedit.geometry.box import Box

# Cutting turns a JPEG into a larger PNG, which a thin margin is not worth.
MOSTLY_SHOWN = 0.97
FAST_PNG = 3


def decode_jpegs(drawing: Drawing) -> bool:
    """Give each enlarged JPEG the pixels that MuPDF reads in it, and say whether there was one.

    Decoders differ in how they spread a JPEG's coarse colour, which shows once its pixels are large.
    """
    jpegs = [mark for mark in drawing.marks if isinstance(mark, Picture) and kind_of(mark.content) == "jpeg"]
    enlarged = [jpeg for jpeg in jpegs if abs(jpeg.matrix.x) > open_picture(jpeg.content).width * drawing.pixel]
    for jpeg in enlarged:
        jpeg.content = pymupdf.Pixmap(pymupdf.csRGB, pymupdf.Pixmap(jpeg.content)).tobytes("png")
    return bool(enlarged)


def panel_of(picture: Picture, canvas: Box) -> tuple[bytes, Affine]:
    """The file, with the original pixels, and where its unit square goes."""
    shown = UNIT_SQUARE
    to_unit = picture.matrix.inverse()
    for window in (canvas, *(clip.path.box for clip in picture.clips)):
        shown = meet(shown, to_unit.box(window)) or shown
    alpha = open_picture(picture.alpha).convert("L") if picture.alpha else None
    if alpha is not None and alpha.getextrema() == (255, 255):
        alpha = None
    if alpha is None and shown.area > MOSTLY_SHOWN:
        return picture.content, picture.matrix
    pixels = decode(picture.content)
    if alpha is not None:
        size = max(pixels.width, alpha.width), max(pixels.height, alpha.height)
        pixels = pixels.resize(size, Image.Resampling.BILINEAR)
        alpha = alpha.resize(size, Image.Resampling.BILINEAR)
        if picture.matte:
            matte, share = 255 * np.array(picture.matte[:3]), np.asarray(alpha).clip(1)[..., None] / 255
            pixels = Image.fromarray((matte + (np.asarray(pixels) - matte) / share).clip(0, 255).astype(np.uint8))
        pixels.putalpha(alpha)
    if shown.area > MOSTLY_SHOWN:
        return png_bytes(pixels, FAST_PNG), picture.matrix
    width, height = pixels.size
    left, top = min(width - 1, math.floor(shown.x0 * width)), min(height - 1, math.floor(shown.y0 * height))
    right, bottom = max(left + 1, math.ceil(shown.x1 * width)), max(top + 1, math.ceil(shown.y1 * height))
    part = Affine((right - left) / width, 1j * (bottom - top) / height, complex(left / width, top / height))
    return png_bytes(pixels.crop((left, top, right, bottom)), FAST_PNG), picture.matrix.after(part)
