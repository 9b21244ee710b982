"""From whatever an editor returns to one file, and from that file to a figure."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from urllib.parse import unquote

from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import read_inside
from scidiagedit.core.pictures import drawable, is_raster, kind_of, png_bytes
from scidiagedit.editors.base import failed
from scidiagedit.editors.protocol import Failure
from scidiagedit.svg.document import MAX_BYTES, href_of, parse, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import embed_panels, pictures_in
from scidiagedit.svg.replies import svg_in

SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".webp")
"""Of output files, in order of preference: a picture beside an SVG is usually its preview."""

_TOO_LARGE = failed("unreadable", f"the output is larger than {MAX_BYTES // 10**6} MB")


def read_output(data: bytes, original: Figure) -> Figure:
    """An output file as a figure. An SVG may name the panels of the `original` that it was made from."""
    return Figure.from_image(data) if is_raster(data) else Figure.from_svg(data, original.panels)


def suffix_of(data: bytes) -> str:
    try:
        return f".{kind_of(data)}" if is_raster(data) else ".svg"
    except (ItemError, KeyError):
        return ".image"


def returned(output: object, original: Figure) -> bytes | Failure:
    """The file for what an editor returned. It needs no other file, except the panels of `original`."""
    match output:
        case None:
            return failed("no_output", "the editor returned None")
        case str():
            # The text is stored as UTF-8, whatever its declaration says.
            return returned(re.sub(r"\A\ufeff?\s*<\?xml[^>]*\?>", "", output).encode(errors="replace"), original)
        case bytes() | bytearray():
            if not (data := bytes(output)).strip():
                return failed("no_output", "the output is empty")
            if len(data) > MAX_BYTES:
                return _TOO_LARGE
            return data if is_raster(data) else svg_file(data) or data
        case Figure():
            return _with_pictures(returned(output.svg, original), original, output.panels.get)
        case Image.Image():
            return png_bytes(output.convert("RGB") if output.mode in ("CMYK", "YCbCr", "HSV", "F") else output)
        case Path():
            return from_file(output, original)
    return not_an_output(type(output).__name__)


def not_an_output(kind: str) -> Failure:
    return failed("unreadable", f"the editor returned a {kind}. Return SVG text or an image.")


def svg_file(data: bytes) -> bytes | None:
    """All of it if it is an SVG, and else the last whole SVG among its prose and code fences."""
    try:
        parse(data)
    except ItemError:
        found = svg_in(data.decode(errors="surrogateescape"))
        return found.encode(errors="surrogateescape") if found else None
    return data


def from_file(path: Path, original: Figure, supplied: Collection[str] = ()) -> bytes | Failure:
    """Pictures that an SVG file links to come with it, if they are in its folder or below.

    In a folder of many tasks' outputs, a file with the name of one of the `supplied` pictures may be another task's.
    So that name means this task's picture, as does a link that ends in it and cannot be followed.
    """
    if not path.is_file():
        return failed("no_output", f"there is no file {path.name}")
    if path.stat().st_size > MAX_BYTES:
        return _TOO_LARGE

    def linked(address: str) -> bytes | None:
        link = Path(unquote(address.removeprefix("file://")))
        found = None if str(link) in supplied else read_inside(path.parent, str(link), MAX_BYTES)
        return original.panels[link.name] if found is None and link.name in supplied else found

    return _with_pictures(returned(path.read_bytes(), original), original, linked)


def _with_pictures(svg: bytes | Failure, original: Figure, find: Callable[[str], bytes | None]) -> bytes | Failure:
    if isinstance(svg, Failure) or is_raster(svg):
        return svg
    try:
        root = parse(svg)
    except ItemError:
        return svg  # it is kept for the report, and fails when it is checked
    try:
        pictures = {
            address: drawable(data)
            for address in set(map(href_of, pictures_in(root)))
            if (data := find(address)) is not None and data != original.panels.get(address)
        }
    except ItemError as error:
        return failed("unreadable", str(error))
    if not pictures:
        return svg
    embed_panels(root, pictures)
    return serialize(root).encode()
