"""New words in a label's place."""

import math
import re
from collections.abc import Sequence
from itertools import chain, cycle

import numpy as np
from fontTools.misc.transform import Identity
from scipy import ndimage

from scidiagedit.convert.letterforms import KINDS, Form, designs
from scidiagedit.editors.sheet.erasing import erase
from scidiagedit.editors.sheet.lettering import LINE_HEIGHT, reword
from scidiagedit.editors.sheet.markup import fresh, number, set_style
from scidiagedit.editors.sheet.sheet import Sheet
from scidiagedit.geometry.box import Box, Point, turned
from scidiagedit.geometry.colours import to_hex
from scidiagedit.geometry.paths import Points, bounds, transformed
from scidiagedit.scene.ink import contrast
from scidiagedit.scene.lines import baseline
from scidiagedit.scene.objects import Label, Line, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.svg.document import Element
from scidiagedit.svg.fonts import face_of, text_width
from scidiagedit.svg.typeset import inherited

ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}
"""Each with the share of a line's length at which it lies."""
# Ems from a box's centre within which a label is centred in it.
CENTRED = 0.35
# Ems within which the edges of lines are in one place.
FLUSH = 0.25
# In choosing a font. It is small because the size of a line of pixels is known only roughly.
WIDTH_WEIGHT = 0.1
# The labels of a figure by which a font is chosen.
MOST_SAMPLES = 5
# How well the letters of a monospaced line keep step, where 1 is exactly.
EVEN_PITCH = 0.85

_BARE_SCRIPT = re.compile(r"(?<=[^\s_])([_^])([^\s_^{])")


def braced(text: str) -> str:
    """The scene's `x_t` as `x_{t}`, the one form that cannot be a name with an underscore."""
    return _BARE_SCRIPT.sub(r"\1{\2}", text)


def words_of(label: Label) -> str:
    """In the form that `relabel` takes."""
    return "\n".join(line.text if line.text == line.glyphs else braced(line.text) for line in label.lines)


def relabel(sheet: Sheet, label: Label, text: str, anchor: str | None = None) -> None:
    """It keeps its centre or the edge that it is flush with. Outlines are removed, and pixels are covered."""
    anchor = anchor or anchor_of(label, sheet)
    if not label.live:
        erase(sheet, label)
        set_anew(sheet, label, text, (0, 0), sheet.survey.names[label], anchor)
        return
    sheet.parts(label)
    name, *others = names = sheet.survey.own(label)
    sheet.remove(others)
    reword(sheet.source[name], text, anchor, [sheet.survey.prepared[each] for each in names], pitch_of(label))
    if anchor == "start" and not any(_are_flush([x.upright for x in label.lines], at, label.size) for at in (0.5, 1)):
        _indent_like(sheet.source[name], label)
    if (points := sheet.measured([name]).get(name)) is None:
        return
    was = _upright(np.array([point for each in names for point in sheet.survey.points[each]]), label)
    now = _upright(points, label)
    across = was.x0 - now.x0 + ANCHORS[anchor] * (was.width - now.width)
    is_rewrapped = text.count("\n") + 1 != len(label.lines)
    down = (
        was.centre[1] - now.centre[1]
        if is_rewrapped and (anchor == "middle" or is_centred(label, sheet.scene, 1))
        else 0
    )
    # Letters differ in how far their ink is from their anchor.
    across *= abs(across) > 0.15 * label.size
    if across or down:
        sheet.transform([name], Identity.translate(*turned((across, down), label.main.angle)))


def _indent_like(element: Element, old: Label) -> None:
    """Each line as the old one in its place was, and any further line as the last."""
    indents = [(line.upright.x0 - old.lines[0].upright.x0) / old.size for line in old.lines[1:]]
    for span, indent in zip(element.iterfind("*[@x][@dy]"), chain(indents, cycle(indents[-1:])), strict=False):
        if abs(indent) > FLUSH and "dx" not in span.attrib:
            span.set("dx", f"{indent:.2f}em")


def pitch_of(label: Label) -> float:
    """The ems from one of its baselines to the next."""
    steps = np.diff([baseline(line.glyphs, line.upright, label.size) for line in label.lines])
    return max(1.0, float(np.median(steps)) / label.size) if len(steps) else LINE_HEIGHT


def set_anew(sheet: Sheet, label: Label, text: str, offset: Point, name: str, anchor: str | None = None) -> None:
    """As new text, at that offset from the label's place."""
    anchor, first = anchor or anchor_of(label, sheet), label.lines[0]
    upright = Box.union(line.upright for line in label.lines)
    rise = (text.count("\n") + 1 - len(label.lines)) * pitch_of(label) * label.size / 2
    start = upright.x0 + ANCHORS[anchor] * upright.width, baseline(first.glyphs, first.upright, label.size) - rise
    x, y = turned(start, label.main.angle)
    add_label(sheet, text, (x + offset[0], y + offset[1]), label, anchor, name)


def add_label(sheet: Sheet, text: str, at: Point, like: Label, anchor: str = "middle", name: str | None = None) -> str:
    """`at` is on its baseline. Returns its name."""
    own = sheet.survey.own(like) if like.live else []
    family = sheet.survey.leaves[own[0]][0].style["font-family"] if own else _family_of(like, sheet.scene)
    style = {
        "font-family": f"'{family}'",
        "font-size": sheet.units(like.size if own else _size_in(family, like.main)),
        "font-weight": "bold" if like.main.bold else "normal",
        "font-style": "italic" if like.main.italic else "normal",
        "fill": to_hex(like.main.colour),
    }
    element = sheet.add("text", style, name := name or fresh("label-new", sheet.taken))
    x, y = map(number, sheet.survey.to_units.transformPoint(at))
    element.attrib.update({"x": x, "y": y})
    if like.main.angle:
        element.set("transform", f"rotate({like.main.angle} {x} {y})")
    set_style(element, {"text-anchor": anchor})
    reword(element, text, pitch=pitch_of(like))
    return name


def _size_in(family: str, line: Line) -> float:
    """At which its words are as long as they show. OCR's box may be too tall, or that of a few dots too low."""
    length = text_width(line.glyphs, family, line.size, line.bold, line.italic)
    ratio = line.upright.width / length if length and (len(line.glyphs) > 2 or line.glyphs == "…") else 1
    return line.size * (ratio if abs(math.log(ratio or 1)) > 0.12 else 1)


def _family_of(label: Label, scene: Scene) -> str:
    """The nearest to it and to the others of its kind, so that one typeface does not get several substitutes."""
    own = _likenesses(label.main, scene)
    longest = sorted((x.main for x in scene.labels if not x.live), key=lambda x: -len(x.glyphs))[:MOST_SAMPLES]
    kind = KINDS[max(own, key=own.__getitem__)]
    samples = (_likenesses(line, scene) for line in longest)
    peers = [x for x in samples if KINDS[max(x, key=x.__getitem__)] == kind]
    return max((x for x in own if KINDS[x] == kind), key=lambda x: sum(each.get(x, 0) for each in peers or [own]))


def _likenesses(line: Line, scene: Scene) -> dict[str, float]:
    """By family, how like its letters are to the blots of a line of pixels or outlines, and how nearly as wide."""
    ink = contrast(scene.picture[line.box.grown(1).pixels()], line.background).astype(np.float32)
    ink = np.rot90(ink / ink.max(initial=1), round(line.angle / 90))
    blots = [x for x in ndimage.find_objects(ndimage.label(ink > 0.5)[0]) if ink[x].shape[0] > 0.35 * line.size]
    forms = [Form.of(ink[blot]) for blot in blots]
    centres = np.array([(columns.start + columns.stop) / 2 for _, columns in blots] or [0])
    pitch = max(1, np.ptp(centres) / max(1, len(line.glyphs) - 1))
    is_typed = len(blots) > 4 and abs(np.exp(2j * np.pi * centres / pitch).mean()) > EVEN_PITCH

    def likeness(family: str) -> float:
        face = face_of(family, line.bold, line.italic)
        known = [design.form for letter in set(line.glyphs) for design in designs(letter, face)]
        alike = sum(max(map(form.likeness, known), default=0) for form in forms) / max(1, len(forms))
        width = text_width(line.glyphs, family, line.size, line.bold, line.italic)
        return alike - WIDTH_WEIGHT * abs(width / max(1, line.upright.width) - 1)

    return {family: likeness(family) for family, kind in KINDS.items() if is_typed or kind != "mono"}


def anchor_of(label: Label, sheet: Sheet) -> str:
    """What shows in the picture comes before what the source says, which may be a converter's guess."""
    lines = [line.upright for line in label.lines]
    flush = [name for name, share in ANCHORS.items() if _are_flush(lines, share, label.size)] if lines[1:] else []
    if len(flush) == 1:
        return flush[0]
    if is_centred(label, sheet.scene, int(label.main.angle % 180 > 45)):
        return "middle"
    if icon := icon_of(label, sheet.scene):
        return "start" if icon.box.x0 < label.box.x0 else "end"
    ends = (end.point for pair in sheet.scene.ends.values() for end in pair if end.target is label)
    sides = {"start" if x < label.box.x0 else "end" if x > label.box.x1 else "middle" for x, _ in ends}
    if sides and not label.main.angle:
        return sides.pop() if len(sides) == 1 else "middle"
    if not (own := sheet.survey.own(label)):
        items = (x.box for x in sheet.scene.labels if x is not label and x.box.gap(label.box) < label.size)
        return "start" if any(_are_flush([label.box, x], 0, label.size) for x in items) else "middle"
    text = sheet.survey.prepared[own[0]]
    stated = inherited(text[0] if len(text) and not text.text else text, "text-anchor")
    return stated if stated in ANCHORS else "start"


def icon_of(label: Thing, scene: Scene) -> Thing | None:
    """One that stands beside it in its box."""
    others = (x for x in scene.children(scene.whole(label)) if not isinstance(x, Label))
    return next((x for x in others if x.box.y0 < label.box.centre[1] < x.box.y1), None)


def is_centred(label: Label, scene: Scene, axis: int) -> bool:
    box = scene.parents.get(label)
    return box is not None and abs(box.box.centre[axis] - label.box.centre[axis]) < CENTRED * label.size


def _are_flush(lines: Sequence[Box], share: float, em: float) -> bool:
    return bool(np.ptp([line.x0 + share * line.width for line in lines]) < FLUSH * em)


def _upright(points: Points, label: Label) -> Box:
    return bounds(transformed(points, Identity.rotate(-math.radians(label.main.angle))))
