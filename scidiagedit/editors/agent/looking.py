"""What the agent can find out about a figure, in canvas units. All of it runs native code: call it in a worker."""

import copy
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fontTools.misc.transform import Identity

from scidiagedit.core.pictures import on_white, png_bytes
from scidiagedit.editors.agent.listing import canvas_of, line_of, paints, place_of, words_in, written
from scidiagedit.editors.sheet.lettering import wording
from scidiagedit.editors.sheet.markup import with_ids
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Label, Node, Picture
from scidiagedit.scene.walk import Drawn, outlines, points_drawn, walk
from scidiagedit.svg.document import Element, by_id, name_of
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import PANEL_NAME
from scidiagedit.svg.render import prepare, prepare_with_warnings, rasterize
from scidiagedit.svg.typeset import inherited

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
    root = framed(root, region) if region else root
    return png_bytes(on_white(rasterize(root))), canvas_of(root), warnings


def framed(root: Element, region: Box) -> Element:
    """A copy of a prepared tree that shows that region."""
    root, canvas = copy.deepcopy(root), canvas_of(root)
    # An inner <svg> keeps the old canvas, on which percentages depend.
    inner = root.makeelement(root.tag, viewBox=root.get("viewBox", ""), x=str(canvas.x0), y=str(canvas.y0))
    inner.attrib.update({"width": str(canvas.width), "height": str(canvas.height)})
    inner.extend(list(root))
    root.append(inner)
    root.set("viewBox", f"{region.x0} {region.y0} {region.width} {region.height}")
    return root


def _listed(drawn: Drawn, box: Box, canvas: Box, named: Mapping[str, Element]) -> Listed:
    """What a `<use>` draws is listed under that element, which is the one to edit."""
    element = named.get(drawn.id, drawn.element)
    words = wording(drawn.element) if drawn.tag == "text" else ""
    facts = [drawn.id, name_of(element), written(box), *([json.dumps(words, ensure_ascii=False)] if words else [])]
    facts += _drawing_facts(drawn, canvas)
    groups = [group for group in element.iterancestors() if group.getparent() is not None]
    facts += ["transformed"] if tuple(drawn.transform) != tuple(Identity) else []
    facts += ["clipped"] if any("clip-path" in each.attrib for each in (element, *groups)) else []
    facts += [f"in {group.get('id')}" for group in groups[:1] if group.get("id")]
    return Listed(KINDS.get(drawn.tag, "shape"), box, words, " ".join(facts))


def _drawing_facts(drawn: Drawn, canvas: Box) -> Iterator[str]:
    yield from (f"{key}={value}" for key, value in dict.fromkeys(paints(drawn, canvas)) if value != "no")
    yield from (f"{part}={drawn.style[part]}" for part in ("fill", "stroke") if drawn.style[part].startswith("url("))
    if drawn.tag == "image":
        yield f"href={drawn.element.get(PANEL_NAME)}"
    elif drawn.tag == "text":
        yield f"anchor={inherited(drawn.element, 'text-anchor', 'start')}"
    elif drawn.style["stroke"] != "none" and len(parts := outlines(drawn, canvas)) == 1 and not parts[0][1]:
        start, *_, end = drawn.transform.transformPoints(parts[0][0])
        yield f"from {written(start)} to {written(end)}"
    yield from (name for name in ("marker-start", "marker-end") if drawn.style.get(name, "none") != "none")
