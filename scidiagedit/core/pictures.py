"""Raster files: checking them before any pixel is decoded, and flattening them on white."""

import io
import re
import warnings
from functools import lru_cache

from PIL import Image, ImageOps

from scidiagedit.core.errors import ItemError

# A 600 dpi scan of a whole page has 35 million.
MAX_PIXELS = 80_000_000
TOO_LARGE = f"the picture has more than {MAX_PIXELS // 10**6} million pixels. Scale it down."

_DRAWN_AS_THEY_ARE = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "WEBP": "webp", "GIF": "gif"}
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_SIGNATURES = re.compile(rb"\x89PNG|\xff\xd8\xff|RIFF....WEBP|GIF8|BM|II\*\0|MM\0\*", re.DOTALL)
_EXIF_ORIENTATION = 0x0112


def is_raster(data: bytes) -> bool:
    """Whether it starts as a file of one of the formats that `open_picture` reads."""
    return _SIGNATURES.match(data) is not None


def open_picture(data: bytes) -> Image.Image:
    """The picture with only its header read."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise ItemError(TOO_LARGE) from None
    except (OSError, ValueError):
        raise ItemError("the picture is not a readable PNG, JPEG, WebP, GIF, BMP or TIFF file.") from None
    if picture.width * picture.height > MAX_PIXELS:
        raise ItemError(TOO_LARGE)
    return picture


def decode(data: bytes) -> Image.Image:
    """The pixels, upright, as RGB or RGBA."""
    return _decoded(data).copy()


@lru_cache(maxsize=3)  # a conversion looks at its picture, measures it, draws it, reads it and paints on it
def _decoded(data: bytes) -> Image.Image:
    try:
        ImageOps.exif_transpose(picture := open_picture(data), in_place=True)
    except (OSError, ValueError, SyntaxError) as error:
        raise ItemError(f"the picture is damaged ({error}). Export it again.") from None
    if picture.mode.startswith("I"):
        picture = picture.point(lambda value: value / 257)  # 16 bits a pixel, which `convert` would clip
    return picture.convert("RGBA" if picture.has_transparency_data else "RGB")


def drawable(data: bytes) -> bytes:
    """The same file if every renderer shows it alike, or else its pixels as a PNG."""
    picture = open_picture(data)
    turned = "exif" in picture.info and picture.getexif().get(_EXIF_ORIENTATION, 1) != 1
    if picture.format in _DRAWN_AS_THEY_ARE and picture.mode != "CMYK" and not turned:
        return data
    return png_bytes(decode(data))


def kind_of(drawable_data: bytes) -> str:
    """`png`, `jpeg`, `webp` or `gif`."""
    return _DRAWN_AS_THEY_ARE[open_picture(drawable_data).format or ""]


def png_bytes(picture: Image.Image, compress_level: int = 6) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=compress_level)
    return buffer.getvalue()


def is_opaque(picture: Image.Image) -> bool:
    """Many files have an alpha channel that hides nothing, and it doubles the cost of resizing them."""
    if picture.mode == "RGBA":
        return picture.getchannel("A").getextrema() == (255, 255)
    return not picture.has_transparency_data


def on_white(picture: Image.Image) -> Image.Image:
    if is_opaque(picture):
        return picture.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
