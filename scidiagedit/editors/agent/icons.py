"""Small raster icons, from an image model."""

import numpy as np
from PIL import Image
from scipy import ndimage

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import decode, png_bytes

# Every image model offers it.
ASKED_SIZE = (1024, 1024)
# Half an inch at 500 dpi.
ICON_SIDE = 256
# A model's white is not quite white.
PALEST_INK = 243


def cut_out(data: bytes) -> bytes:
    """The picture without the white around it. White that it encloses stays."""
    pixels = np.array(decode(data).convert("RGBA"))
    blank = (pixels[..., :3].min(axis=2) > PALEST_INK) | (pixels[..., 3] == 0)
    pixels[~ndimage.binary_fill_holes(~blank), 3] = 0
    icon = Image.fromarray(pixels)
    if (box := icon.getbbox()) is None:
        raise ItemError("the image model drew nothing. Describe the icon in other words.")
    icon = icon.crop(box)
    icon.thumbnail((ICON_SIDE, ICON_SIDE), Image.Resampling.LANCZOS)
    return png_bytes(icon)
