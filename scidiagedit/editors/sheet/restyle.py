"""New colours, pens and type for an object, however its elements draw it."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from fontTools.misc.transform import Identity

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.sheet.arrows import bands_of, dashes, head_of, redraw
from scidiagedit.editors.sheet.labels import ANCHORS, anchor_of
from scidiagedit.editors.sheet.markup import copy_of, fresh, number, part_name, set_style
from scidiagedit.editors.sheet.sheet import Sheet
from scidiagedit.editors.sheet.survey import PATCH
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, distance, to_hex
from scidiagedit.scene.marks import SAME_INK, Patch
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.walk import INITIAL, length, paint, walk
from scidiagedit.svg.document import LOCAL_URL, elements
from scidiagedit.svg.units import numbers

# In CIE76. The scene sees no outline that is nearer than this to its fill.
SAME_COLOUR = 4
# A line that is wider than this, against the reach of its head, hides that it has one.
SWAMPED = 0.7
# The listing gives a size to three figures.
ROUNDED = 0.005


@dataclass(frozen=True)
class Look:
    """None leaves a property as it is. A colour is `#rrggbb` or `none`, and a length is in the scene's pixels."""

    fill: str | None = None
    stroke: str | None = None
    width: float | None = None
    dashed: bool | None = None
    text_colour: str | None = None
    font_size: float | None = None
    bold: bool | None = None
    italic: bool | None = None
    font: str | None = None

    @property
    def has_pen(self) -> bool:
        return any(each is not None for each in (self.stroke, self.width, self.dashed))

    @property
    def has_type(self) -> bool:
        return any(each is not None for each in (self.text_colour, self.font_size, self.bold, self.italic, self.font))


def restyle(sheet: Sheet, things: Sequence[Thing], look: Look) -> None:
    """Type applies to the labels in a box."""
    survey, labels = sheet.survey, list[Label]()
    for thing in things if look.has_type else ():
        if not (own := [thing] if isinstance(thing, Label) else sheet.scene.captions(thing)):
            raise ItemError(f"{survey.names[thing]} holds no label. Name the label itself.")
        labels += own
    sheet.parts(*labels)
    # The labels that one element draws are set together, and once.
    for together in {tuple(x for x in labels if x is label or x in survey.sharers(label)): 0 for label in labels}:
        _set_type(sheet, together, look)
    anew: dict[Edge, Edge] = {}
    for thing in things if look.has_pen or look.fill else ():
        if not isinstance(thing, Node | Edge):
            is_label = isinstance(thing, Label)
            advice = "Give text_colour, or name its box" if is_label else "Change its elements with edit-elements"
            raise ItemError(f"{survey.names[thing]} has no fill or outline. {advice}.")
        sheet.refuse_pixels(thing)
        if isinstance(thing, Edge):
            anew |= _restyle_edge(sheet, thing, look)
        if isinstance(thing, Node) and look.fill:
            _fill(sheet, thing, look.fill)
        if isinstance(thing, Node) and look.has_pen:
            _outline(sheet, thing, look)
    # All at once, since one element may draw several of them.
    redraw(sheet, anew)


def draw_node(sheet: Sheet, node: Node, name: str) -> None:
    """A shape of its own, in front, for one whose elements draw others too."""
    style = {"fill": to_hex(node.fill)} if node.filled else {}
    if node.stroke:
        style |= _pen(sheet, node, Look(stroke=to_hex(node.stroke), width=node.width, dashed=node.dashed), 0)
    sheet.add_path(np.array(node.outline), style, name, None, closed=True)


def _set_type(sheet: Sheet, labels: Sequence[Label], look: Look) -> None:
    parts, label = sheet.parts(*labels), labels[0]
    style = {"fill": look.text_colour, "fill-opacity": "1"} if look.text_colour else {}
    style |= {"font-family": look.font} if look.font else {}
    style |= {} if look.bold is None else {"font-weight": "bold" if look.bold else "normal"}
    style |= {} if look.italic is None else {"font-style": "italic" if look.italic else "normal"}
    if not label.live and any(key.startswith("font") for key in style):
        raise ItemError(f"{sheet.survey.names[label]} is outlines. Relabel it first, which makes it text.")
    for name in (sheet.survey.own(label) or parts) if style else ():
        sheet.style(name, style)
    if look.font_size and not math.isclose(look.font_size, label.size, rel_tol=ROUNDED):
        box = Box.union(each.box for each in labels)
        x, y = box.centre
        x += (ANCHORS[anchor_of(label, sheet)] - 0.5) * box.width * (not label.main.angle)
        # A patch hides the old letters, which keep their size.
        letters = [name for name in parts if not PATCH.fullmatch(name)]
        sheet.transform(letters, Identity.translate(x, y).scale(look.font_size / label.size).translate(-x, -y))


def _fill(sheet: Sheet, node: Node, colour: str) -> None:
    survey, style = sheet.survey, {"fill": colour, "fill-opacity": "1"}
    own = survey.in_order(name for name in survey.own(node) if len(survey.owners[name]) == 1)
    first = survey.in_order([*survey.own(node), *survey.parts(*sheet.scene.contents(node))])[0]
    closed = [mark for mark in survey.marks(*own) if isinstance(mark, Patch)]
    coats = survey.in_order(mark.ids[0] for mark in closed if mark.fill)
    coats = coats or [x.ids[0] for x in closed if x.ids[0] == first and paint(survey.leaves[first][0].style, "stroke")]
    lids = [name for name in survey.parts(node) if name not in survey.shadows and survey.paint(name, "fill")]
    for name in lids if node.form == "cylinder" and coats else coats if colour == "none" else coats[-1:]:
        # An outline in the fill's colour is a part of the fill.
        rim, inner = (survey.paint(name, part) for part in ("stroke", "fill"))
        is_rimmed = not node.stroke and rim and inner and distance(rim, inner) < SAME_COLOUR
        sheet.style(name, style | ({"stroke": colour} if is_rimmed else {}))
    if not coats and node.form != "brace":
        inside = shapely.get_coordinates(node.geometry.buffer(-node.width / 2, join_style="mitre"))
        sheet.add_path(inside, style, part_name(survey.names[node], "fill", sheet.taken), first, closed=True)


def _outline(sheet: Sheet, node: Node, look: Look) -> None:
    survey = sheet.survey
    own = survey.in_order(survey.own(node))
    stroked = [name for name in own if paint(survey.leaves[name][0].style, "stroke")]
    whole = replace(look, stroke=look.stroke or to_hex(node.stroke or (0, 0, 0)))
    whole = replace(whole, width=look.width or node.width or _usual_width(sheet))
    is_in_pieces = node.dashed and not any(numbers(survey.leaves[x][0].style.get("stroke-dasharray")) for x in own)
    if not survey.sharers(node) and (stroked or not node.stroke) and not (is_in_pieces and look.dashed is False):
        for name in stroked or own[-1:]:
            sheet.style(name, _pen(sheet, node, look if node.stroke else whole, survey.leaves[name][0].scale))
        return
    # Its outline is a filled ring, loose dashes or the rules of a table.
    fills = survey.in_order(mark.ids[0] for mark in survey.marks(*own) if isinstance(mark, Patch) and mark.fill)
    spent = [] if survey.sharers(node) else [name for name in own if name not in fills[-1:]]
    name = survey.names[node] if survey.names[node] in spent else part_name(survey.names[node], "outline", sheet.taken)
    style = _pen(sheet, node, replace(whole, dashed=node.dashed if look.dashed is None else look.dashed), 0)
    sheet.add_path(np.array(node.outline), style, name, None, closed=node.form != "brace")
    sheet.remove(spent)


def _restyle_edge(sheet: Sheet, edge: Edge, look: Look) -> dict[Edge, Edge]:
    """Returns its new look, if its elements cannot take that and it has to be drawn anew."""
    survey, colour = sheet.survey, look.stroke or look.fill
    if colour == "none" and not edge.block:
        raise ItemError(f"{survey.names[edge]} would be invisible. Use remove.")
    own = survey.own(edge)
    if edge.block:
        for name in (name for name in sheet.parts(edge) if name not in survey.shadows):
            drawn = survey.leaves[name][0]
            is_plain = not look.fill and paint(drawn.style, "stroke") in (None, paint(drawn.style, "fill"))
            fill = look.stroke if is_plain else look.fill
            sheet.style(
                name,
                _pen(sheet, edge, look, drawn.scale) | ({"fill": fill} if fill and paint(drawn.style, "fill") else {}),
            )
        return {}
    heads = {mark.ids[0] for end in (0, -1) for mark in head_of(survey, edge, end)}
    bands = {x.ids[0] for x in bands_of(survey, edge)}
    shafts = [name for name in own if name not in heads | bands]
    is_plain = len(shafts) == 1 and not any(isinstance(x, Patch) for x in survey.marks(*shafts))
    is_plain = is_plain and paint(survey.leaves[shafts[0]][0].style, "stroke") is not None
    # A head that is a shape of its own does not grow with its line.
    is_plain = is_plain and not (heads & set(own) and (look.width or 0) > SWAMPED * edge.spread)
    if survey.sharers(edge) or not (is_plain or (look.width is None and look.dashed is None)):
        stroke = paint(INITIAL | {"stroke": colour}, "stroke") if colour else edge.stroke
        dashed = edge.dashed if look.dashed is None else look.dashed
        return {edge: replace(edge, stroke=stroke or edge.stroke, width=look.width or edge.width, dashed=dashed)}
    for name in (name for name in survey.parts(edge) if name not in bands):
        drawn = survey.leaves[name][0]
        caster = survey.shadows[name].caster if name in survey.shadows else name
        style = _pen(sheet, edge, replace(look, stroke=None), drawn.scale) if caster in shafts else {}
        if colour and caster == name:
            style |= {part: colour for part in ("fill", "stroke") if _is_ink(survey.paint(name, part), edge)}
            style |= {
                end: _marker(sheet, link[1], edge, colour)
                for end in ("marker-start", "marker-end")
                if (link := LOCAL_URL.search(drawn.style.get(end, ""))) and link[1] in sheet.source
            }
        sheet.style(name, style)
    return {}


def _is_ink(colour: Colour | None, edge: Edge) -> bool:
    """The inside of a hollow head and a halo are not."""
    return colour is not None and any(distance(colour, x) < SAME_INK for x in (edge.stroke, edge.head_colour) if x)


def _marker(sheet: Sheet, name: str, edge: Edge, colour: str) -> str:
    """A link to a copy in that colour, as other arrows share the marker."""
    original, prepared = sheet.source[name], sheet.survey.prepared[name]
    original.addnext(twin := copy_of(original, name, sheet.taken))
    twin.set("id", fresh(name, sheet.taken))
    holder = prepared.makeelement(sheet.root.tag, {key: prepared.get(key, "") for key in INITIAL if prepared.get(key)})
    holder.extend(map(copy.deepcopy, prepared))
    styles = {drawn.id: drawn.style for drawn in walk(holder, Identity)}
    for old, new in zip(elements(original), elements(twin), strict=True):
        if style := styles.get(old.get("id", "")):
            parts = (x for x in ("fill", "stroke") if style[x].startswith("context") or _is_ink(paint(style, x), edge))
            set_style(new, dict.fromkeys(parts, colour))
    return f"url(#{twin.get('id')})"


def _pen(sheet: Sheet, thing: Node | Edge, look: Look, scale: float) -> dict[str, str]:
    """For an element with `scale` pixels to its unit, or with 0 for one in canvas units."""
    per_unit = sheet.survey.reading.scale / scale if scale else 1
    style = {"stroke": look.stroke, "stroke-opacity": "1"} if look.stroke else {}
    if look.width:
        style["stroke-width"] = number(length(sheet.units(look.width)) * per_unit)
    if look.dashed is not None:
        pattern = numbers(dashes(sheet, replace(thing, width=look.width or thing.width)))
        style["stroke-dasharray"] = " ".join(number(each * per_unit) for each in pattern) if look.dashed else "none"
    return style


def _usual_width(sheet: Sheet) -> float:
    widths = [node.width for node in sheet.scene.nodes if node.stroke]
    return float(np.median(widths)) if widths else sheet.scene.em / 12
