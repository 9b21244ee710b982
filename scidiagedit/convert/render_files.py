"""Figure files to a folder of PNGs or PDFs."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from scidiagedit.convert.convert import format_of, read_figure, vectorize
from scidiagedit.convert.stems import map_files
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import locked, write_atomic
from scidiagedit.core.parallel import Workers
from scidiagedit.core.pictures import on_white
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import DEFAULT_SIZE, check_size, prepare_with_warnings, rasterize, renderer_id

Format = Literal["png", "pdf"]

# Seconds for one figure, on a busy machine. A poster at the largest size takes a tenth of it.
TIME_LIMIT = 180
# Written into each file, so that a later run can tell it from the user's own picture of the same name.
MAKER = "scidiagedit render"


@dataclass(frozen=True)
class Rendered:
    path: Path
    warnings: tuple[str, ...]


def render_files(
    paths: Sequence[Path], out: Path, *, size: int = DEFAULT_SIZE, to: Format = "png", jobs: int | None = None
) -> Iterator[tuple[Path, Rendered | ItemError]]:
    """Write `out/<stem>.png` or `.pdf` for each figure, and yield what became of it."""
    check_size(size)
    with locked(out), Workers(jobs) as workers:

        def draw(path: Path) -> Rendered:
            target = out / f"{path.stem}.{to}"
            if target.exists() and (target.resolve() == path.resolve() or not _is_ours(target)):
                raise ItemError(f"{target} exists, and would be lost. Move it, or choose another --out folder.")
            content, warnings = workers.call(draw_file, path, size, to, timeout=TIME_LIMIT)
            write_atomic(target, content)
            return Rendered(target, tuple(warnings))

        yield from map_files(draw, paths, workers.jobs, "rendering")


def open_figure(path: Path) -> tuple[Figure, tuple[str, ...]]:
    """An SVG as it stands, which reads no other file. Other formats are converted, and come with notes on that."""
    data = read_figure(path)
    if format_of(data) == "svg":
        return Figure.from_svg(data), ()
    conversion = vectorize(path, ocr=False)
    return conversion.figure, conversion.notes


def draw_file(path: Path, size: int, to: Format) -> tuple[bytes, list[str]]:
    """The content of the output file, and the warnings."""
    figure, notes = open_figure(path)
    root, warnings = prepare_with_warnings(figure)
    if to == "pdf":
        from scidiagedit.svg.to_pdf import export_pdf

        export = export_pdf(figure, producer=MAKER)
        return export.pdf, [*notes, *warnings, *export.notes]
    stamp, png = PngInfo(), io.BytesIO()
    stamp.add_text("Software", f"{MAKER} ({renderer_id()})")
    on_white(rasterize(root, size)).save(png, "PNG", pnginfo=stamp)
    return png.getvalue(), [*notes, *warnings]


def _is_ours(target: Path) -> bool:
    with suppress(OSError, ValueError, Image.DecompressionBombError):
        if target.suffix == ".pdf":
            return f"/Producer({MAKER})".encode() in target.read_bytes()
        with Image.open(target, formats=["PNG"]) as picture:
            return str(picture.info.get("Software")).startswith(MAKER)
    return False
