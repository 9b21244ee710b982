"""Read a PDF page into a `Drawing`, by way of MuPDF's outline SVG, which keeps paint order, clips and masks."""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import pymupdf
from lxml import etree
from pymupdf import mupdf

from scidiagedit.convert.drawing import (
    Clip,
    Drawing,
    Effect,
    Glyph,
    Letter,
    Mark,
    Pattern,
    Picture,
    Shape,
    Stroke,
)
from scidiagedit.convert.page_facts import name_letters, note_mattes
from scidiagedit.convert.paths import Affine, Path, meet
from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.box import Box
from scidiagedit.svg.document import Element, href_of, name_of
from scidiagedit.svg.units import numbers

# MuPDF turns shadings into pictures with one pixel to the unit, so the page is drawn this large.
DEVICE_SIZE = 1200
# A scatter plot with more marks than this is data rather than a drawing, and its SVG fits no model's context.
MAX_MARKS = 30_000
# A pattern's cell is stored this large, so that its marks lose nothing by rounding.
PATTERN_CELL = 100
# In ems. The width is only known where the PDF does not scale its text itself, and false bold is never wider.
MAX_LETTER_STROKE = 0.05


def read_page(page: pymupdf.Page, region: Box, *, only_text: bool = False) -> Drawing:
    """`region` is in the coordinates of the page as displayed. Its top left corner becomes the origin."""
    zoom = DEVICE_SIZE / max(region.width, region.height)
    buffer = mupdf.fz_new_buffer(1024)
    output = mupdf.FzOutput(buffer)
    size = region.width * zoom, region.height * zoom
    device = mupdf.fz_new_svg_device(output, *size, mupdf.FZ_SVG_TEXT_AS_PATH, 1)
    matrix = mupdf.FzMatrix(zoom, 0, 0, zoom, -region.x0 * zoom, -region.y0 * zoom)
    # A display list skips what lies outside the region, so other figures' pictures are never decoded.
    mupdf.fz_run_display_list(page.get_displaylist().this, device, matrix, mupdf.FzRect(0, 0, *size), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    output.fz_close_output()
    source = mupdf.fz_buffer_extract(buffer)
    if only_text:
        head, end, body = source.rpartition(b"</defs>")
        source = head + end + re.sub(rb"<path [^>]*>", b"", body)
    elif source.count(b"<path") + source.count(b"<use") > MAX_MARKS:
        raise ItemError(f"it has over {MAX_MARKS:,} marks")
    # A broken Unicode map leaves characters that XML forbids. The text is taken from the trace instead.
    source = re.sub(rb' data-text="[^"]*"| inkscape:label="[^"]*"', b"", source)
    root = etree.fromstring(source, etree.XMLParser(huge_tree=True, resolve_entities=False))
    reader = _Reader(root, zoom)
    marks = list(reader.children(root, _Context(Affine(1 / zoom, 1j / zoom))))
    name_letters(page, region, [mark for mark in marks if isinstance(mark, Glyph)])
    note_mattes(page, [mark for mark in marks if isinstance(mark, Picture) and mark.alpha])
    return Drawing(Box(0, 0, region.width, region.height), marks)


@dataclass(frozen=True)
class _Context:
    matrix: Affine
    clips: tuple[Clip, ...] = ()
    effects: tuple[Effect, ...] = ()
    fill: str = "#000000"

    def within(self, element: Element) -> Affine:
        if (transform := element.get("transform")) is None:
            return self.matrix
        a, b, c, d, e, f = numbers(transform)
        return self.matrix.after(Affine(complex(a, b), complex(c, d), complex(e, f)))


class _Reader:
    def __init__(self, root: Element, zoom: float) -> None:
        self._zoom = zoom
        self._named = {element.get("id"): element for element in root.iterfind(".//*[@id]")}
        self._letters: dict[str, Letter] = {}
        self._patterns: dict[object, Pattern] = {}
        self._images: dict[Element, bytes] = {}

    def children(self, parent: Iterable[Element], context: _Context) -> Iterator[Mark]:
        for element in parent:
            tag = name_of(element)
            if tag == "g":
                yield from self._group(element, context)
            elif tag == "path":
                yield from self._shape(element, Path.parse(element.get("d", "")), context)
            elif tag == "rect" and element.get("fill", "").startswith("url"):
                yield from self._tiled(element, context)
            elif tag == "rect":
                yield from self._shape(element, Path.rectangle(_placed(element)), context)
            elif tag == "use" and href_of(element).startswith("#font_"):
                yield from self._glyph(element, context)
            elif tag == "use":
                inner = replace(context, matrix=context.within(element))
                yield from self.children([self._target(href_of(element))], inner)
            elif tag == "image" and context.matrix.determinant and _placed(element).area:
                yield self._picture(element, context)

    def _target(self, reference: str) -> Element:
        return self._named[reference.partition("#")[2].rstrip(")")]

    def _tiled(self, rectangle: Element, context: _Context) -> Iterator[Shape]:
        definition, matrix = self._target(rectangle.get("fill", "")), context.within(rectangle)
        cell, use = _placed(definition), definition.find(".//{*}use")
        if use is None or not cell.area or not matrix.determinant:
            return
        tile = self._target(href_of(use))
        # Each use of a pattern is written out again, under other ids.
        key = matrix, cell, re.sub(rb"_\d+", b"", b"".join(map(etree.tostring, tile)))
        if key not in self._patterns:
            zoom = PATTERN_CELL / max(cell.width, cell.height)
            enlarge, cell = Affine(zoom, zoom * 1j), cell.scaled(zoom, zoom)
            # A tile is written in the page's space.
            marks = list(self.children(tile, _Context(enlarge.after(_Context(Affine()).within(rectangle).inverse()))))
            reach = Box.union(mark.box for mark in marks) if marks else cell
            if (bounds := definition.find("{*}clipPath/{*}path")) is not None:
                view = enlarge.box(Path.parse(bounds.get("d", "")).box)
                for mark in (mark for mark in marks if not view.contains(mark.box)):
                    mark.clips = (*mark.clips, Clip(Path.rectangle(view)))
                reach = meet(reach, view) or view
            self._patterns[key] = Pattern(marks, cell, reach, matrix.after(enlarge.inverse()))
        area = Path.rectangle(_placed(rectangle)).mapped(matrix)
        yield Shape(area, self._patterns[key], clips=context.clips, effects=context.effects)

    def _group(self, element: Element, context: _Context) -> Iterator[Mark]:
        if next(element.iter("{*}path", "{*}use", "{*}rect", "{*}image"), None) is None:
            return
        context = replace(context, matrix=context.within(element))
        if clip := element.get("clip-path"):
            context = replace(context, clips=(*context.clips, self._clip(self._target(clip), context)))
        attributes = {name: value for name in ("opacity", "style") if (value := element.get(name))}
        mask = None
        if reference := element.get("mask"):
            definition = self._target(reference)
            mask = [mark for mark in self.children(definition, _Context(context.matrix)) if mark.opacity]
            attributes |= {"mask-type": kind} if (kind := definition.get("mask-type")) else {}
            match mask, attributes:
                case [Shape(fill=str(), stroke=None, effects=()) as even], {"mask-type": "alpha", **rest} if not rest:
                    # Cairo's way to write an opacity.
                    clips = (*context.clips, *even.clips, Clip(even.path, even.even_odd))
                    context, attributes, mask = replace(context, clips=clips), {"opacity": f"{even.opacity:g}"}, None
        if not element.attrib and len(element) == 2:
            yield from _as_one(list(self.children(element, context)))
            return
        if not attributes and mask is None:
            yield from self.children(element, context)
            return
        marks = list(self.children(element, replace(context, effects=())))
        effect = Effect(attributes, mask)
        effects = () if len(marks) == 1 and _absorb(marks[0], effect) else (effect,)
        for mark in marks:
            mark.effects = (*context.effects, *effects, *mark.effects)
            yield mark

    def _clip(self, definition: Element, context: _Context) -> Clip:
        paths = [
            (self._letter(href).outline if (href := href_of(part)) else Path.parse(part.get("d", ""))).mapped(
                context.within(part)
            )
            for part in definition
        ]
        return Clip(Path.joined(paths), any(part.get("clip-rule") == "evenodd" for part in definition))

    def _shape(self, element: Element, path: Path, context: _Context) -> Iterator[Shape]:
        matrix = context.within(element)
        if not path.points or not matrix.determinant:
            return
        fill = element.get("fill", context.fill)
        stroke = _stroke(element, matrix.scale if matrix.keeps_shapes else 1)
        yield Shape(
            path.mapped(matrix),
            None if fill == "none" else fill,
            stroke,
            even_odd=element.get("fill-rule") == "evenodd",
            pen=Affine(matrix.x, matrix.y) if stroke and not matrix.keeps_shapes else None,
            opacity=float(element.get("fill-opacity", 1)),
            clips=context.clips,
            effects=context.effects,
        )

    def _picture(self, image: Element, context: _Context) -> Picture:
        if image not in self._images:
            self._images[image] = base64.b64decode(href_of(image).partition(",")[2])
        box = _placed(image)
        matrix = context.matrix.after(Affine(box.width, box.height * 1j, complex(box.x0, box.y0)))
        shading = "x" in image.attrib
        return Picture(self._images[image], matrix, shading=shading, clips=context.clips, effects=context.effects)

    def _letter(self, reference: str) -> Letter:
        if reference not in self._letters:
            definition = self._target(reference)
            if data := definition.get("d"):
                outline, plain = Path.parse(data), True
            else:
                # A Type 3 glyph, which may draw anything.
                marks = list(self.children(definition, _Context(Affine(), fill="inherit")))
                filled = [mark.path for mark in marks if isinstance(mark, Shape) and mark.fill == "inherit"]
                plain = len(filled) == len(marks) and not any(mark.effects for mark in marks)
                outline = Path.joined(filled) if plain else Path.rectangle(Box.union(mark.box for mark in marks))
            self._letters[reference] = Letter(outline, font=reference, plain=plain)
        return self._letters[reference]

    def _glyph(self, element: Element, context: _Context) -> Iterator[Mark]:
        reference = href_of(element)
        letter, matrix = self._letter(reference), context.within(element)
        if not matrix.determinant:
            return
        if element.get("stroke"):
            # MuPDF leaves the page's scale out of a letter's stroke.
            width = float(element.get("stroke-width", 1)) * self._zoom
            element.set("stroke-width", str(min(width, MAX_LETTER_STROKE)))
            yield from self._shape(element, letter.outline, context)
            return
        glyph = Glyph(letter, matrix, element.get("fill", context.fill), clips=context.clips, effects=context.effects)
        glyph.opacity = float(element.get("fill-opacity", 1))
        if not letter.plain:
            glyph.parts = list(self.children(self._target(reference), _Context(matrix, fill=glyph.fill)))
        yield glyph


def _placed(element: Element) -> Box:
    stated = (element.get(name, "0") for name in ("x", "y", "width", "height"))
    x, y, width, height = (DEVICE_SIZE if value == "100%" else float(value) for value in stated)
    return Box(x, y, x + width, y + height)


def _as_one(marks: list[Mark]) -> list[Mark]:
    """MuPDF puts a bare group around a shape that is filled and stroked in one go, and is not opaque."""
    match marks:
        case [Shape(stroke=None) as filled, Shape(fill=None, stroke=Stroke() as stroke) as stroked]:
            if filled.opacity == stroke.opacity < 1 and filled.path == stroked.path:
                return [replace(filled, stroke=stroke, pen=stroked.pen, fades_as_one=True)]
    return marks


def _stroke(element: Element, scale: float) -> Stroke | None:
    colour = element.get("stroke")
    if colour is None:
        return None
    return Stroke(
        colour,
        float(element.get("stroke-width", 1)) * scale,
        float(element.get("stroke-opacity", 1)),
        element.get("stroke-linecap", "butt"),
        element.get("stroke-linejoin", "miter"),
        float(element.get("stroke-miterlimit", 4)),
        tuple(length * scale for length in numbers(element.get("stroke-dasharray", ""))),
        float(element.get("stroke-dashoffset", 0)) * scale,
    )


def _absorb(mark: Mark, effect: Effect) -> bool:
    """Make an effect on one mark a property of that mark, where that draws the same."""
    if effect.mask is None and list(effect.attributes) == ["opacity"]:
        opacity = float(effect.attributes["opacity"])
        mark.opacity *= opacity
        if isinstance(mark, Shape) and mark.stroke:
            mark.stroke = replace(mark.stroke, opacity=mark.stroke.opacity * opacity)
        return True
    match effect.mask:
        case [Picture(content=alpha, alpha=None, clips=()) as stencil] if not effect.attributes:
            same_place = all(abs(a - b) < 1e-2 for a, b in zip(mark.box, stencil.box, strict=True))
            if same_place and isinstance(mark, Picture) and mark.alpha is None:
                mark.alpha = alpha
                return True
    return False
