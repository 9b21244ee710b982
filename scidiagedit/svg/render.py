"""The scoring render: the same SVG gives the same pixels on every machine."""

import copy
import io
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

import resvg_py
from lxml import etree
from PIL import Image

from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import digest
from scidiagedit.core.identity import code_id
from scidiagedit.svg.document import XLINK_HREF, Element, described, elements, href_of, remove, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.fonts import SERIF, font_files
from scidiagedit.svg.foreign import resolve_foreign
from scidiagedit.svg.limits import check_expansion, check_tiles
from scidiagedit.svg.mend import mend
from scidiagedit.svg.runs import place_runs
from scidiagedit.svg.safety import not_loaded
from scidiagedit.svg.shrink import shrink_panels
from scidiagedit.svg.styles import flatten_styles
from scidiagedit.svg.typeset import pin_fonts
from scidiagedit.svg.units import view_box

DEFAULT_SIZE = 1200
MAX_SIZE = 8000
# How far from the origin the drawing is looked for, in an SVG that states no size.
UNSIZED_REACH = 4000
# In the SVG's own units. Office programs count 12,700 to the point; far beyond that the renderer draws nothing.
MAX_CANVAS = 1e9


def render(figure: Figure, size: int = DEFAULT_SIZE) -> Image.Image:
    """An RGB picture on white, `size` pixels on its long side."""
    return Image.open(io.BytesIO(render_png(figure, size))).convert("RGB")


def render_png(figure: Figure, size: int = DEFAULT_SIZE) -> bytes:
    return _draw(prepare(figure), size, "white")


def render_warnings(figure: Figure) -> list[str]:
    """What the SVG asks for that the render does not show."""
    return prepare_with_warnings(figure)[1]


@cache
def renderer_id() -> str:
    """Scores are comparable only if this is the same."""
    fonts = digest(*map(Path.read_bytes, font_files()))
    return f"resvg-py {version('resvg-py')}, fonts {fonts[:8]}, code {code_id('svg.render')}"


def prepare(figure: Figure) -> Element:
    """The tree that is drawn: safe, with a viewBox, panels embedded, fonts pinned and CSS turned into attributes."""
    return prepare_with_warnings(figure)[0]


def rasterize(root: Element, size: int = DEFAULT_SIZE, ground: str | None = None) -> Image.Image:
    """A picture of a prepared tree: RGB on a ground of that colour, and RGBA on none."""
    return Image.open(io.BytesIO(_draw(root, size, ground))).convert("RGB" if ground else "RGBA")


def check_size(size: int) -> None:
    if not 1 <= size <= MAX_SIZE:
        raise UserError(f"cannot render at {size} pixels. Choose a size from 1 to {MAX_SIZE}.")


def pixel_size(root: Element, size: int) -> tuple[int, int]:
    """The width and height of a prepared tree's picture."""
    _, _, width, height = view_box(root) or (0, 0, 1, 1)
    longest = max(width, height)
    return max(1, round(width / longest * size)), max(1, round(height / longest * size))


def prepare_with_warnings(figure: Figure) -> tuple[Element, list[str]]:
    """`prepare` and `render_warnings` in one pass."""
    root, warnings = _prepared(figure.svg, tuple(figure.panels.items()))
    return copy.deepcopy(root), list(warnings)


@lru_cache(maxsize=4)
def _prepared(svg: str, panels: tuple[tuple[str, bytes], ...]) -> tuple[Element, list[str]]:
    figure = Figure(svg, dict(panels))
    root = figure.tree()
    etree.strip_tags(root, etree.Comment)
    own_fonts = any("@font-face" in (sheet.text or "") for sheet in root.iter("{*}style"))
    flatten_styles(root)
    warnings = []
    # Styles can refer to markers, masks and patterns too.
    for use in check_expansion(root, figure.panels):
        warnings.append(f"{described(use)} is not drawn: it refers to itself.")
        remove(use)
    for element in elements(root):
        if XLINK_HREF in element.attrib:
            element.set("href", href_of(element))
            del element.attrib[XLINK_HREF]
    warnings += [*not_loaded(root), *resolve_foreign(root), *mend(root), *pin_fonts(root)]
    if own_fonts:
        warnings.append("the SVG's own fonts (@font-face) are not loaded; pinned fonts stand in for them.")
    canvas = view_box(root) or _drawn_area(root)
    if min(canvas[2:]) < 1 / MAX_CANVAS or max(map(abs, canvas)) > MAX_CANVAS:
        raise ItemError(f"the SVG's canvas is out of range. Give it sides of {1 / MAX_CANVAS:g} to {MAX_CANVAS:g}.")
    root.set("viewBox", " ".join(f"{value:.10g}" for value in canvas))
    return root, warnings


def _drawn_area(root: Element) -> tuple[float, float, float, float]:
    root.set("viewBox", f"0 0 {UNSIZED_REACH} {UNSIZED_REACH}")
    *_, right, bottom = rasterize(root).getbbox() or (1, 1)
    unit = UNSIZED_REACH / DEFAULT_SIZE
    return 0, 0, (right + 1) * unit, (bottom + 1) * unit


def _draw(root: Element, size: int, background: str | None) -> bytes:
    check_size(size)
    width, height = pixel_size(root, size)
    root = copy.deepcopy(root)
    scale = size / max((view_box(root) or (1, 1, 1, 1))[2:])
    check_tiles(root, scale)
    shrink_panels(root, scale)
    place_runs(root)
    # The picture is exactly the viewBox: rounding to whole pixels stretches it by less than one.
    root.attrib.update({"width": str(width), "height": str(height), "preserveAspectRatio": "none"})
    return _png(serialize(root), background)


@lru_cache(maxsize=8)
def _png(svg: str, background: str | None) -> bytes:
    """A pair's figures are drawn to check their conversion, to read them, and to store their pictures."""
    try:
        return resvg_py.svg_to_bytes(
            svg,
            background=background,
            dpi=96,
            skip_system_fonts=True,
            font_files=[str(path) for path in font_files()],
            font_family=SERIF,
        )
    except BaseException as error:
        # A panic in the library is raised as a class that cannot be imported, and is no `Exception`.
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise ItemError(f"the SVG cannot be drawn: {error}") from None
