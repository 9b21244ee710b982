"""Any figure to an editable one."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

import pymupdf

from scidiagedit.convert.conversion import Conversion
from scidiagedit.convert.external import eps_to_pdf, tikz_to_pdf
from scidiagedit.convert.from_pdf import convert_page
from scidiagedit.convert.from_raster import convert_raster
from scidiagedit.convert.from_svg import convert_svg
from scidiagedit.convert.paths import meet
from scidiagedit.convert.pdf import open_pdf, refuse_huge_pictures
from scidiagedit.convert.redraw import Drifted, Run, redraw
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import read_inside
from scidiagedit.core.pictures import is_raster, open_picture
from scidiagedit.geometry.box import Box
from scidiagedit.svg.document import MAX_BYTES

if TYPE_CHECKING:
    from scidiagedit.llm.model import Model


Format = Literal["pdf", "eps", "svg", "tikz", "raster"]

_BYTE_ORDER_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"
# What a TikZ picture may read from its folder: styles, pieces, data and pictures.
_TEX_SUPPORT = (".sty", ".cls", ".tex", ".tikz", ".pgf")
_TIKZ_SUPPORT = (*_TEX_SUPPORT, ".dat", ".csv", ".tsv", ".txt", ".png", ".jpg", ".jpeg", ".pdf")


def vectorize(path: Path, *, ocr: bool = True) -> Conversion:
    """An SVG or a TikZ picture may use files in and below its own folder."""
    return _convert(read_figure(path), partial(_read_beside, path), ocr)


def vectorize_bytes(data: bytes, *, ocr: bool = True) -> Conversion:
    """The content tells the format. `ocr=False` leaves outlined and raster text as it is."""
    return _convert(data, lambda name: None, ocr)


def vectorize_page(
    page: pymupdf.Page, region: Box | None, *, ocr: bool = True, count_words: bool = True, split_fractions: bool = False
) -> Conversion:
    """`region` is in points from the top left of the page as it is displayed, like `page.rect`.

    Counting the words that were kept takes a second reading of the whole page, and never changes the figure.
    `split_fractions` makes each numerator and denominator a live label, for a caller that has to read them.
    """
    shown = meet(region or Box(*page.rect), Box(*page.rect))
    if shown is None or not shown.area:
        raise ItemError("the region is not on the page.")
    with _mupdf_faults():
        refuse_huge_pictures(page, shown)
        return convert_page(page, shown, ocr=ocr, count_words=count_words, split_fractions=split_fractions)


def with_model(convert: Callable[[bool], Conversion], ocr: bool, model: "Model | None", run: Run) -> Conversion:
    """`convert(ocr)`, unless the figure is only a raster picture and `model` can redraw it faithfully."""
    conversion = convert(ocr)
    if model is None or conversion.form != "pixels" or conversion.words_kept is not None:
        return conversion
    try:
        return redraw(convert(False).figure, model, run)
    except Drifted as error:
        return replace(
            conversion, notes=(f"kept as pixels, as the model's drawing was refused: {error}", *conversion.notes)
        )


def read_figure(path: Path) -> bytes:
    if not path.is_file():
        raise ItemError("it is a folder. Name the figures in it." if path.is_dir() else "there is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise ItemError(f"the file is larger than {MAX_BYTES // 10**6} MB. Simplify the figure, or save it as a PNG.")
    try:
        return path.read_bytes()
    except PermissionError:
        raise ItemError("you may not read this file. Change its permissions.") from None


def format_of(data: bytes) -> Format:
    if is_raster(data):
        return "raster"
    if data.startswith((b"%!PS", b"%!\n", b"%!\r", b"\xc5\xd0\xd3\xc6")):
        return "eps"
    if b"%PDF-" in data[:1024]:
        return "pdf"
    if data.lstrip(_BYTE_ORDER_MARKS_AND_SPACE).startswith(b"<"):
        return "svg"
    if re.search(rb"\\(?:begin\s*\{|tikz|documentclass)", data):
        return "tikz"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ItemError("it is text in UTF-16. If it is TikZ, save it as UTF-8.")
    if not data:
        raise ItemError("the file is empty. Export the figure again.")
    raise ItemError("it is not a PDF, EPS, SVG, PNG, JPEG or TikZ figure. Export it in one of those formats.")


def _convert(data: bytes, read_beside: Callable[[str], bytes | None], ocr: bool) -> Conversion:
    match format_of(data):
        case "svg":
            return convert_svg(data, lambda address: _picture(read_beside(unquote(address))), ocr=ocr)
        case "raster":
            return convert_raster(data, ocr=ocr)
        case "eps":
            return _convert_pdf(eps_to_pdf(data), ocr)
        case "tikz":
            code = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()
            return _convert_pdf(tikz_to_pdf(code, files=_named_files(code, read_beside)), ocr)
        case "pdf":
            return _convert_pdf(data, ocr)


def _convert_pdf(data: bytes, ocr: bool) -> Conversion:
    with _mupdf_faults(), _opened(data) as document:
        conversion = vectorize_page(document[0], None, ocr=ocr)
        pages = (f"only the first of its {len(document)} pages was converted",) if len(document) > 1 else ()
        return replace(conversion, notes=(*pages, *conversion.notes))


def _opened(data: bytes) -> pymupdf.Document:
    try:
        return open_pdf(data)
    except ItemError as error:
        raise ItemError(f"{error}. Export the figure again.") from None


@contextmanager
def _mupdf_faults() -> Iterator[None]:
    pymupdf.TOOLS.mupdf_display_errors(False)  # it would print them on standard output
    try:
        yield
    except (pymupdf.FileDataError, pymupdf.mupdf.FzErrorBase) as error:
        raise ItemError(f"the PDF cannot be read ({error}). Export or download it again.") from None


def _read_beside(path: Path, name: str) -> bytes | None:
    return None if Path(name).is_absolute() else read_inside(path.parent, name, MAX_BYTES)


def _picture(data: bytes | None) -> bytes | None:
    with suppress(ItemError):
        return data if data and open_picture(data) else None
    return None


def _named_files(code: str, read_beside: Callable[[str], bytes | None]) -> dict[str, bytes]:
    """The files that the code names in braces, and those that they name."""
    files: dict[str, bytes] = {}
    tried, waiting = set[str](), [code]
    while waiting:
        for stem in set(re.findall(r"(?<=[{,])\s*(?:\./)?([\w./-]{1,200})\s*(?=[,}])", waiting.pop())) - tried:
            tried.add(stem)
            for name in (stem + suffix for suffix in ("", *_TIKZ_SUPPORT)):
                if name.lower().endswith(_TIKZ_SUPPORT) and (content := read_beside(name)) is not None:
                    files[name] = content
                    waiting += [content.decode(errors="replace")] if name.endswith(_TEX_SUPPORT) else []
    return files
