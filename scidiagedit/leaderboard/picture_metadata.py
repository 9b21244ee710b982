"""A raster file without EXIF, XMP, comments, profiles or thumbnails.

The compressed pixels are copied as they are. Encoding them again would change a lossy picture, and so its scores.
"""

import re
from collections.abc import Iterator

from scidiagedit.core.pictures import decode, drawable, kind_of, png_bytes

PNG_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
WEBP_PIXELS = (b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF")
# The bits by which a WebP announces a profile, EXIF and XMP.
WEBP_METADATA_FLAGS = 0b0010_1100
# Not the escaped bytes and restart marks that stand among the compressed pixels.
JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
JPEG_START, JPEG_END, JPEG_SCAN = b"\xff\xd8", b"\xff\xd9", b"\xff\xda"
JPEG_NOTES = frozenset(bytes((0xFF, code)) for code in (*range(0xE0, 0xF0), 0xFE))
# These two say which colours the channels hold, in their first 14 and 12 bytes.
JPEG_COLOUR_NOTES = {b"JFIF\0": 14, b"Adobe": 12}


def without_metadata(picture: bytes) -> bytes:
    # Whatever EXIF says of the orientation is applied first, as it is for scoring.
    data = drawable(picture)
    match kind_of(data):
        case "jpeg":
            return b"".join((JPEG_START, *_jpeg_segments(data), JPEG_END))
        case "webp":
            body = b"".join((b"WEBP", *_webp_chunks(data)))
            return b"RIFF" + len(body).to_bytes(4, "little") + body
        case "gif":
            data = png_bytes(decode(data))
    return data[:8] + b"".join(_png_chunks(data))


def _png_chunks(data: bytes) -> Iterator[bytes]:
    """Each is its length, its type, its data and a checksum."""
    start, kind = 8, b""
    while start < len(data) and kind != b"IEND":
        kind, end = data[start + 4 : start + 8], start + 12 + int.from_bytes(data[start : start + 4])
        if kind in PNG_PIXELS:
            yield data[start:end]
        start = end


def _webp_chunks(data: bytes) -> Iterator[bytes]:
    """Each is its type, its length and its data, padded to an even length."""
    start = 12
    while start < len(data):
        size = int.from_bytes(data[start + 4 : start + 8], "little")
        chunk = bytearray(data[start : start + 8 + size + size % 2])
        if chunk.startswith(b"VP8X") and size:
            chunk[8] &= ~WEBP_METADATA_FLAGS
        if chunk.startswith(WEBP_PIXELS):
            yield bytes(chunk)
        start += len(chunk)


def _jpeg_segments(data: bytes) -> Iterator[bytes]:
    """Each is a marker, its length and its data. A scan's pixels follow it, up to the next marker."""
    end = len(JPEG_START)
    while (marker := JPEG_MARKER.search(data, end)) and marker[0] != JPEG_END:
        end = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        if marker[0] == JPEG_SCAN:
            end = following.start() if (following := JPEG_MARKER.search(data, end)) else len(data)
        content = data[marker.end() + 2 : end]
        if marker[0] not in JPEG_NOTES:
            yield data[marker.start() : end]
        elif size := JPEG_COLOUR_NOTES.get(content[:5]):
            yield marker[0] + (size + 2).to_bytes(2) + content[:12].ljust(size, b"\0")
