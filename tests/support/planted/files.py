"""A style's marks as a file."""

from base64 import b64encode
from html import escape

import pymupdf
from fontTools.misc.transform import Identity, Transform
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import SVGPath

from scidiagedit.svg.figure import Figure
from scidiagedit.svg.fonts import SANS, SERIF, face_of
from scidiagedit.svg.render import render_png
from tests.support.planted.model import LEADING, width_of
from tests.support.planted.styles import DASH, SPACE, STYLES, Raster, Shape, marks

ROUTES = ("svg", "pdf", "outlined", "png")
PIXELS, POINTS = 2, 0.75  # to a unit of the diagram
# Sizes at which a style's own font runs about as wide as Arial, for which the boxes were measured.
SIZES = {"DejaVu Sans": 0.88, "Calibri": 1.07, "Times": 1.07}
SERIFS = ("Times", "Cambria", "Computer Modern")
# PDF's standard fonts, regular and bold. Arimo is a variable font, whose bold PDF cannot embed.
STANDARD = {SANS: ("helv", "hebo"), SERIF: ("tiro", "tibo")}


def export(diagram, style, route):
    """The file's bytes and suffix."""
    if route not in ROUTES:
        raise ValueError(f"no such route: {route}. Choose from {ROUTES}.")
    if route == "pdf":
        return _pdf(diagram, style), ".pdf"
    svg = _svg(diagram, style, outlined=route == "outlined")
    if route == "png":
        return render_png(Figure.from_svg(svg), round(max(diagram.canvas) * diagram.scale * PIXELS)), ".png"
    return svg.encode(), ".svg"


def _type(part, diagram, name):
    """The family, the size, and each line with its baseline."""
    family = STYLES[name].fonts[diagram.font]
    if part.odd_font:
        family = "Arial" if family in SERIFS else "Times"
    size, lines = round(part.size * SIZES.get(STYLES[name].fonts[0], 1), 1), part.text.splitlines()
    first = part.at[1] - (len(lines) - 1) * part.size * LEADING / 2 + 0.33 * size
    return family, size, [(line, first + i * part.size * LEADING) for i, line in enumerate(lines)]


def _svg(diagram, name, outlined):
    defs, body = {}, []
    for mark in marks(diagram, name):
        if isinstance(mark, Raster):
            left, top, right, bottom = mark.box
            place = f'x="{left:g}" y="{top:g}" width="{right - left:g}" height="{bottom - top:g}"'
            data = b64encode(mark.png).decode()
            body.append(f'<image {place} preserveAspectRatio="none" href="data:image/png;base64,{data}"/>')
        elif not isinstance(mark, Shape):
            body.append((_glyphs if outlined else _text)(mark, diagram, name, defs))
        elif not mark.is_marker:
            body.append(_shape(mark, diagram, name, defs))
    if diagram.scale != 1:
        body = [f'<g transform="scale({diagram.scale})">', *body, "</g>"]
    width, height = (f"{side * diagram.scale:g}" for side in diagram.canvas)
    root = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
    return "\n".join(
        [root, "<defs>", *(f'<{tag} id="{id}" {rest}' for id, (tag, rest) in defs.items()), "</defs>", *body, "</svg>"]
    )


def _shape(mark, diagram, name, defs):
    element, paint = mark.element, f'fill="{mark.fill}" stroke="{mark.stroke}"'
    if not STYLES[name].elements:
        # TeX's origin is somewhere in the picture, and its y grows upwards.
        matrix = Transform(1, 0, 0, -1, 40, diagram.canvas[1] // 2) if name == "tikz" else Identity
        _draw(element, TransformPen(pen := _pen(), matrix.inverse()))
        element = f'path d="{pen.getCommands()}"' + f' transform="matrix{tuple(matrix)}"' * (matrix != Identity)
    paint += f' stroke-width="{mark.width}"' * (mark.stroke != "none")
    paint += f' stroke-dasharray="{DASH} {SPACE}"' * mark.dashed + f' fill-opacity="{mark.opacity}"' * (
        mark.opacity < 1
    )
    for end in ("end", "start")[: mark.markers]:
        length, half, _ = STYLES[name].head
        size = f'markerWidth="{length}" markerHeight="{2 * half}" markerUnits="userSpaceOnUse" refX="1" refY="{half}"'
        head = f'<polygon points="0,0 {length},{half} 0,{2 * half}" fill="{mark.stroke}"/>'
        defs[id := f"arrow{mark.stroke[1:]}"] = "marker", f'{size} orient="auto-start-reverse">{head}</marker>'
        paint += f' marker-{end}="url(#{id})"'
    return f"<{element} {paint}/>"


def _text(part, diagram, name, _):
    family, size, lines = _type(part, diagram, name)
    font = f'font-family="{family}" font-size="{size:g}" fill="{part.ink}"' + ' font-weight="bold"' * part.bold
    x = part.at[0]
    if name == "plain" and len(lines) > 1:
        spans = "".join(f'<tspan x="{x:g}" y="{y:g}">{escape(line)}</tspan>' for line, y in lines)
        return f'<text text-anchor="middle" {font}>{spans}</text>'
    places = [
        f'x="{x:g}" y="{y:g}" text-anchor="middle"'
        if STYLES[name].elements
        else f'transform="translate({x - width_of(line, family, size, part.bold) / 2:g} {y:g})"'
        for line, y in lines
    ]
    return "".join(f"<text {at} {font}>{escape(line)}</text>" for at, (line, _) in zip(places, lines, strict=True))


def _glyphs(part, diagram, name, defs):
    """A <use> for each glyph, as Cairo and matplotlib write, or one path for the label, as Inkscape does."""
    family, size, lines = _type(part, diagram, name)
    face, whole, uses = face_of(family, part.bold), _pen(), ""
    unit = size / face.font.face.upem
    for line, y in lines:
        glyphs = face.shape(line)
        x = part.at[0] - size * sum(glyph.advance for glyph in glyphs) / 2
        for glyph in glyphs:
            face.font.draw_glyph_with_pen(glyph.index, TransformPen(whole, (unit, 0, 0, -unit, x, y)))
            face.font.draw_glyph_with_pen(glyph.index, TransformPen(alone := _pen(), (unit, 0, 0, -unit, 0, 0)))
            if name in ("tikz", "graphviz", "matplotlib"):
                entry = "path", f'd="{alone.getCommands()}"/>'
                id = next((id for id in defs if defs[id] == entry), f"g{len(defs)}")
                defs[id], uses = entry, uses + f'<use href="#{id}" x="{x:g}" y="{y:g}"/>'
            x += size * glyph.advance
    return f'<g fill="{part.ink}">{uses}</g>' if uses else f'<path d="{whole.getCommands()}" fill="{part.ink}"/>'


def _pdf(diagram, name):
    document, unit = pymupdf.open(), diagram.scale * POINTS
    page = document.new_page(-1, *(side * unit for side in diagram.canvas))
    for mark in marks(diagram, name):
        if isinstance(mark, Raster):
            page.insert_image(pymupdf.Rect(mark.box) * unit, stream=mark.png, keep_proportion=False)
        elif isinstance(mark, Shape):
            _paint(page, mark, unit)
        else:
            family, size, lines = _type(mark, diagram, name)
            face, writer = face_of(family, mark.bold), pymupdf.TextWriter(page.rect)
            standard = STANDARD.get(face.family)
            font = pymupdf.Font(standard[mark.bold]) if standard else pymupdf.Font(fontfile=str(face.path))
            for line, y in lines:
                start = pymupdf.Point(mark.at[0] - font.text_length(line, size) / 2, y)
                writer.append(start * unit, line, font, size * unit)
            writer.write_text(page, color=_rgb(mark.ink))
    document.subset_fonts()
    return document.tobytes(garbage=3, deflate=True, no_new_id=True)


def _paint(page, mark, unit):
    _draw(mark.element, TransformPen(pen := RecordingPen(), (unit, 0, 0, -unit, 0, page.rect.height)))
    shape, operators = page.new_shape(), {"moveTo": "m", "lineTo": "l", "curveTo": "c", "closePath": "h", "endPath": ""}
    for step, points in pen.value:
        shape.draw_cont += "".join(f"{x:.3f} {y:.3f} " for x, y in points) + operators[step] + "\n"
    dashes = f"[{DASH * unit:g} {SPACE * unit:g}] 0" if mark.dashed else None
    paint = {"color": _rgb(mark.stroke), "fill": _rgb(mark.fill), "fill_opacity": mark.opacity, "dashes": dashes}
    shape.finish(width=mark.width * unit, closePath=False, **paint)
    shape.commit()


def _draw(element, pen):
    SVGPath.fromstring(f"<svg><{element}/></svg>".encode()).draw(pen)


def _pen():
    return SVGPathPen(None, lambda number: f"{round(number, 2):g}")


def _rgb(colour):
    return None if colour == "none" else [part / 255 for part in bytes.fromhex(colour[1:])]
