"""What the agent can find out about a figure, in canvas units. All of it runs native code: call it in a worker."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fontTools.misc.transform import Identity

from scidiagedit.core.pictures import on_white, png_bytes
from scidiagedit.editors.agent.listing import canvas_of, line_of, place_of, words_in, written
from scidiagedit.editors.sheet.lettering import wording
from scidiagedit.editors.sheet.markup import with_ids
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import to_hex
from scidiagedit.scene.objects import Edge, Label, Node, Picture
from scidiagedit.scene.walk import Drawn, length, outlines, paint, points_drawn, walk
from scidiagedit.svg.document import Element, by_id, name_of
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import PANEL_NAME
from scidiagedit.svg.render import prepare, prepare_with_warnings, rasterize
from scidiagedit.svg.typeset import face_at, inherited
from scidiagedit.svg.units import numbers

KINDS = {"text": "text", "image": "image"}
"""By tag. Every other element is a `shape`."""
OBJECTS: dict[type, str] = {Label: "label", Node: "shape", Edge: "arrow", Picture: "picture"}


@dataclass(frozen=True)
class Listed:
    kind: str
    box: Box
    words: str
    line: str


def objects(figure: Figure) -> tuple[Box, list[Listed]]:
    """The canvas, and each object."""
    survey = survey_of(figure, ocr=True)
    things = sorted(survey.things, key=lambda x: [Node, Label, Edge, Picture].index(type(x)))
    listed = [Listed(OBJECTS[type(x)], place_of(x, survey), words_in(x, survey), line_of(x, survey)) for x in things]
    return canvas_of(survey.root), listed


def listing(figure: Figure) -> tuple[Box, list[Listed]]:
    """The canvas, and each element that is drawn, in paint order."""
    root = prepare(Figure(with_ids(figure.svg), figure.panels))
    canvas = canvas_of(root)
    found = ((drawn, points_drawn(drawn, canvas)) for drawn in walk(root, Identity))
    named = by_id(root)
    return canvas, [_listed(drawn, Box.around(points), canvas, named) for drawn, points in found if points]


def view(figure: Figure, region: Box | None) -> tuple[bytes, Box, list[str]]:
    """A PNG of the region or the whole canvas, the area that it shows, and what could not be drawn."""
    root, warnings = prepare_with_warnings(figure)
    if region:
        # An inner <svg> keeps the old canvas, on which percentages depend.
        canvas, inner = canvas_of(root), root.makeelement(root.tag, viewBox=root.get("viewBox", ""))
        inner.attrib.update({"x": str(canvas.x0), "y": str(canvas.y0)})
        inner.attrib.update({"width": str(canvas.width), "height": str(canvas.height)})
        inner.extend(list(root))
        root.append(inner)
        root.set("viewBox", f"{region.x0} {region.y0} {region.width} {region.height}")
    return png_bytes(on_white(rasterize(root))), canvas_of(root), warnings


def _listed(drawn: Drawn, box: Box, canvas: Box, named: Mapping[str, Element]) -> Listed:
    """What a `<use>` draws is listed under that element, which is the one to edit."""
    element = named.get(drawn.id, drawn.element)
    words = wording(drawn.element) if drawn.tag == "text" else ""
    facts = [drawn.id, name_of(element), written(box), *([json.dumps(words, ensure_ascii=False)] if words else [])]
    facts += _text_facts(drawn) if drawn.tag == "text" else _drawing_facts(drawn, canvas)
    groups = [group for group in element.iterancestors() if group.getparent() is not None]
    facts += ["transformed"] if tuple(drawn.transform) != tuple(Identity) else []
    facts += ["clipped"] if any("clip-path" in each.attrib for each in (element, *groups)) else []
    facts += [f"in {group.get('id')}" for group in groups[:1] if group.get("id")]
    return Listed(KINDS.get(drawn.tag, "shape"), box, words, " ".join(facts))


def _text_facts(drawn: Drawn) -> Iterator[str]:
    face = face_at(drawn.element)
    yield (
        f"size={float(drawn.style['font-size']) * drawn.scale:.3g} {face.family}"
        + " bold" * face.bold
        + " italic" * face.italic
    )
    yield f"anchor={inherited(drawn.element, 'text-anchor', 'start')} fill={_colour(drawn, 'fill')}"


def _drawing_facts(drawn: Drawn, canvas: Box) -> Iterator[str]:
    style = drawn.style
    if drawn.tag == "image":
        yield f"href={drawn.element.get(PANEL_NAME)}"
        return
    if drawn.tag != "line" and style["fill"] != "none":
        yield f"fill={_colour(drawn, 'fill')}"
    if style["stroke"] != "none":
        dashed = " dashed" * any(numbers(style.get("stroke-dasharray")))
        yield f"stroke={_colour(drawn, 'stroke')} width={length(style['stroke-width']) * drawn.scale:.2g}{dashed}"
        if len(parts := outlines(drawn, canvas)) == 1 and not parts[0][1]:
            start, *_, end = drawn.transform.transformPoints(parts[0][0])
            yield f"from {written(start)} to {written(end)}"
    yield from (name for name in ("marker-start", "marker-end") if style.get(name, "none") != "none")


def _colour(drawn: Drawn, part: str) -> str:
    """As it looks on white."""
    if drawn.style[part].startswith("url("):
        return drawn.style[part]
    return to_hex(colour) if (colour := paint(drawn.style, part)) else "none"
