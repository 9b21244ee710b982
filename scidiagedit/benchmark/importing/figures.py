"""A row's two figures, with the panels that its SVG refers to."""

import base64
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from scidiagedit.benchmark.listing import Listing
from scidiagedit.benchmark.pictures import picture, pictured
from scidiagedit.benchmark.task import Pair, Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import cache_folder
from scidiagedit.svg.document import href_of, parse
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import pictures_in

NO_SVG = "rows with no SVG, whose picture was wrapped in one"
BAD_SVG = "rows whose SVG is unreadable or lacks a panel, whose picture was wrapped instead"


@dataclass(frozen=True)
class Job:
    listing: Listing
    folder: Path
    cells: dict[str, Any]
    """By role."""


@dataclass(frozen=True)
class Converted:
    task: Task
    note: str | None
    why: str | None = None


def convert(job: Job) -> Converted:
    """Runs in a worker. The author's revision is taken from its picture, which is the real figure, if there is one."""
    cells, cache = job.cells, cache_folder("pictures")
    before, note, why = None, NO_SVG, None
    if _filled(cells.get("input_svg")):
        try:
            before = _with_panels(cells["input_svg"], cells.get("panels"), job.folder)
            picture(before, cache)
        except ItemError as error:
            before, note, why = None, BAD_SVG, str(error)
    wrapped = before is None
    if before is None:
        if not _filled(cells.get("input_image")):
            raise ItemError(why or "it has neither an SVG nor a picture of the figure before")
        before = Figure.from_image(_content(cells["input_image"], job.folder))
    if _filled(cells.get("target_image")):
        after = Figure.from_image(_content(cells["target_image"], job.folder))
    elif _filled(cells.get("target_svg")):
        after = _with_panels(cells["target_svg"], cells.get("panels"), job.folder)
    else:
        raise ItemError("it has no figure after")
    listing = job.listing
    pair = Pair(listing.task_id, before, after, listing.provenance)
    return Converted(pictured(pair, listing.annotation, listing.split, cache), note if wrapped else None, why)


def _filled(cell: Any) -> bool:
    return any(cell.values()) if isinstance(cell, dict) else bool(cell.strip() if isinstance(cell, str) else cell)


def _with_panels(cell: Any, panels: Any, folder: Path) -> Figure:
    source = cell if isinstance(cell, str) and "<" in cell else _content(cell, folder)
    if isinstance(panels, dict):
        panels = [dict(zip(panels, parts, strict=True)) for parts in zip(*panels.values(), strict=True)]
    listed = {_path(panel["file_name"]): panel["image"] for panel in panels or () if isinstance(panel, dict)}
    named = {}
    for address in map(href_of, pictures_in(parse(source))):
        if address and not address.lower().startswith(("data:", "#")):
            named[address.removeprefix("./")] = _panel(address, listed, folder)
    return Figure.from_svg(source, named)


def _panel(address: str, listed: dict[PurePosixPath, Any], folder: Path) -> bytes:
    """The panel with that path, or else the only one with that base name, or else a file beside the SVG."""
    paths = [PurePosixPath(address), _path(address.partition("#")[0].partition("?")[0])]
    found = [path for path in paths if path in listed][:1] or [path for path in listed if path.name == paths[1].name]
    if len(found) == 1:
        return _content(listed[found[0]], folder)
    for path in () if found else (paths[1], "panels" / PurePosixPath(paths[1].name)):
        if file := _inside(folder, str(path)):
            return file.read_bytes()
    raise ItemError(f"the SVG refers to {address[:80]!r}, which is not exactly one of the row's panels")


def _path(text: str) -> PurePosixPath:
    return PurePosixPath(unquote(text))


def _content(cell: Any, folder: Path) -> bytes:
    """A file's bytes, from an Image cell, a path, a data URI or base64."""
    if isinstance(cell, dict):
        cell = cell.get("bytes") or cell.get("path")
    if isinstance(cell, bytes):
        return cell
    if file := cell if isinstance(cell, Path) else _inside(folder, str(cell)):
        return file.read_bytes()
    try:
        return base64.b64decode(cell.rpartition("base64,")[2], validate=True)
    except (ValueError, AttributeError):
        raise ItemError(f"{str(cell)[:80]!r} is neither a picture nor a file in the dataset's folder") from None


def _inside(folder: Path, name: str) -> Path | None:
    path = PurePosixPath(name)
    usable = not path.is_absolute() and ".." not in path.parts and len(name.encode()) < 256
    return folder / path if usable and (folder / path).is_file() else None
