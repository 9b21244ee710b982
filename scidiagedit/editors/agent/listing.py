"""A figure's objects as the agent reads of them. All is in canvas units."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import shapely

from scidiagedit.editors.sheet.arrows import joined
from scidiagedit.editors.sheet.labels import words_of
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.edits.words import noun
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import to_hex
from scidiagedit.geometry.paths import transformed, transformed_box
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.walk import Drawn, length, paint, points_drawn
from scidiagedit.svg.document import Element
from scidiagedit.svg.typeset import face_at, inherited, pieces, size_at
from scidiagedit.svg.units import numbers

# A route with more corners is a curve, of which a few points are enough.
MOST_CORNERS = 8
# Ems. A line that stops this far from a thing only points at it.
APART = 2.0
PIXELS, UNSURE = "(pixels)", "(may be misread)"


def written(values: Iterable[float]) -> str:
    return "[" + " ".join(f"{round(value, 1 if abs(value) >= 10 else 2):zg}" for value in values) + "]"


def canvas_of(root: Element) -> Box:
    """Of a prepared tree."""
    left, top, width, height = numbers(root.get("viewBox"))
    return Box(left, top, left + width, top + height)


def place_of(thing: Thing, survey: Survey) -> Box:
    return transformed_box(thing.box, survey.to_units)


def words_in(thing: Thing, survey: Survey) -> str:
    return words_of(label) if (label := survey.title(thing)) else ""


def heading(thing: Thing, survey: Survey) -> str:
    words = words_in(thing, survey)
    kind = "block arrow" if isinstance(thing, Edge) and thing.block else noun(thing, survey.scene)
    kind = "barred line" if thing in survey.barred else kind
    return f"{survey.names[thing]} {kind}" + f" {json.dumps(words, ensure_ascii=False)}" * bool(words)


def line_of(thing: Thing, survey: Survey) -> str:
    place = [] if isinstance(thing, Edge) else [written(place_of(thing, survey))]
    notes = [PIXELS] if survey.is_pixels(thing) else ["(outlines)"] * (not getattr(thing, "live", True))
    notes += [UNSURE] * any(not x.sure for x in [survey.title(thing)] if x)
    facts = stated({key: [_word(value)] for key, value in _facts(thing, survey).items()})
    return " ".join(filter(None, [heading(thing, survey), *place, facts, *notes]))


def stated(facts: Mapping[str, Sequence[str]]) -> str:
    return " ".join(f"{key}={','.join(values)}" for key, values in facts.items() if set(values) - {"", "no"})


def course_of(edge: Edge, survey: Survey) -> dict[str, object]:
    start, end = (survey.names[x] if (x := _met_at(edge, at, survey)) else "nothing" for at in (0, 1))
    slacks = (1 + edge.width / 2, 6, 12, 24, edge.geometry.length)
    routes = (shapely.get_coordinates(edge.geometry.simplify(slack)) for slack in slacks)
    corners = transformed(next(each for each in routes if len(each) <= MOST_CORNERS), survey.to_units)
    return {"from": start, "to": end, "route": "".join(map(written, corners)), "heads": edge.heads}


def _met_at(edge: Edge, at: int, survey: Survey) -> Thing | None:
    """At its start (0) or end (1). A branch leads on to where its trunk does, unless it points at the trunk."""
    met, beyond = joined(survey, edge)[at], survey.scene.ends[edge][at].target
    tip = shapely.Point(edge.route[-at])
    if isinstance(met, Edge):
        is_aimed = edge.heads > 1 - at and met.geometry.boundary.distance(tip) > survey.scene.em
        return beyond if beyond in survey.things and not is_aimed else met
    return met if met and met.geometry.distance(tip) < APART * survey.scene.em else None


def paints_of(names: Sequence[str], survey: Survey, thing: Thing | None = None) -> dict[str, list[str]]:
    """The values that these elements have for each property, under the words that the listing has for `thing`."""
    is_line = isinstance(thing, Edge) and not thing.block
    fill = "colour" if isinstance(thing, Label) else "stroke" if is_line else "fill"
    found = defaultdict[str, list[str]](list)
    for name in sorted(names, key=lambda x: -survey.boxes[x].width - survey.boxes[x].height):
        for drawn in (*survey.leaves[name], *survey.markers[name]):
            for key, value in paints(drawn, survey.scene.canvas, survey.reading.scale):
                values = found[fill if key == "fill" else key]
                # The largest element speaks for these, and not a head or a subscript.
                if value not in values and not (values and key in ("size", "dashed")):
                    values.append(value)
    return found


def paints(drawn: Drawn, canvas: Box, scale: float = 1) -> Iterator[tuple[str, str]]:
    """Colours are as they look on white."""
    style, factor = drawn.style, drawn.scale / scale
    if drawn.tag == "text":
        spans = [span for span, _, content in pieces(drawn.element) if content.strip()]
        for span in sorted(spans, key=lambda x: (any(map(str.isalnum, x.text or "")), size_at(x)), reverse=True):
            face, colour = face_at(span), paint({**style, "fill": inherited(span, "fill", style["fill"])}, "fill")
            yield from (("size", f"{round(size_at(span) * factor, 6):.3g}"), ("font", face.family))
            yield from (("bold", _word(face.bold)), ("italic", _word(face.italic)), ("fill", _word(colour)))
    elif drawn.tag != "image":
        if (colour := paint(style, "fill")) and shapely.MultiPoint(points_drawn(drawn, canvas)).convex_hull.area > 1e-9:
            yield "fill", _word(colour)
        if colour := paint(style, "stroke"):
            yield from (("stroke", _word(colour)), ("width", f"{round(length(style['stroke-width']) * factor, 6):.2g}"))
        yield "dashed", _word(colour is not None and any(numbers(style.get("stroke-dasharray"))))


def _facts(thing: Thing, survey: Survey) -> dict[str, object]:
    scale, parent = survey.reading.scale, survey.scene.parents.get(thing)
    facts: dict[str, object] = {}
    match thing:
        case Label(main=line):
            facts = {"size": f"{line.size / scale:.3g}", "colour": line.colour, "font": line.font or ""}
            facts |= {"bold": line.bold, "italic": line.italic, "angle": round(line.angle) or ""}
        case Node():
            # The scene takes a small radius for none. The outline of a round box runs slantwise at its corners.
            steps = (np.abs(np.diff(survey.points[name], axis=0)) for name in survey.own(thing))
            is_round = any(np.count_nonzero(each.min(axis=1) > 0.2 * each.max(axis=1)) >= 8 for each in steps)
            corners_are = {"rectangle": "round" if is_round else "square", "rounded": "round"}
            # And it takes a fill in the colour of its ground for none.
            is_filled = thing.filled or to_hex(thing.fill) in paints_of(survey.own(thing), survey)["fill"]
            facts = {"corners": corners_are.get(thing.form, ""), "fill": thing.fill if is_filled else None}
        case Edge():
            facts = course_of(thing, survey) | {"head_colour": thing.head_colour or ""}
            if holder := survey.details.get(thing):
                facts = {"drawn_on": survey.names[holder], "route": facts["route"]}
    if isinstance(thing, Node | Edge):
        facts["fill" if getattr(thing, "block", False) else "stroke"] = thing.stroke
        facts |= {"dashed": thing.dashed, "shadow": survey.shadow_of(thing) is not None}
        # The scene rounds a width to a tenth of its pixel. A broad arrow's is not the pen that `restyle` sets.
        pens = (x for x in paints_of(survey.own(thing), survey)["width"] if abs(float(x) * scale - thing.width) < 0.1)
        width = next(pens, f"{thing.width / scale:.2g}") if thing.stroke else ""
        facts["breadth" if getattr(thing, "block", False) else "width"] = width
    return facts | {"in": survey.names[parent] if parent and not isinstance(thing, Edge) else ""}


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return to_hex(value) if isinstance(value, tuple) else "none" if value is None else str(value)
