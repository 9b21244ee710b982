"""CSS transforms, written as a plain `transform` attribute."""

import math
import re
from collections.abc import Mapping

from fontTools.misc.transform import Transform
from fontTools.pens.boundsPen import BoundsPen

from scidiagedit.geometry.box import Box
from scidiagedit.svg.document import SVG, Element, href_of, name_of
from scidiagedit.svg.fonts import text_width
from scidiagedit.svg.paths import bounds, recorded
from scidiagedit.svg.typeset import face_at, inherited, size_at
from scidiagedit.svg.units import NUMBER, length, numbers, transform

_DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
# In SVG's words, with the values that the function leaves unsaid.
_FUNCTIONS = {
    "translatex": "translate({0} 0)", "translatey": "translate(0 {0})", "translate3d": "translate({0} {1})",
    "scalex": "scale({0} 1)", "scaley": "scale(1 {0})", "scale3d": "scale({0} {1})", "rotatez": "rotate({0})",
    "skewx": "skewX({0})", "skewy": "skewY({0})", "translatez": "", "scalez": "",
}  # fmt: skip
_PLACES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_SHAPES = ("rect", "circle", "ellipse", "line", "polyline", "polygon", "image")


class Unmeasured(Exception):
    """An element whose box only a browser knows."""


def svg_transform(style: Mapping[str, str], attribute: str) -> str:
    """Of `translate`, `rotate`, `scale` and `transform` together. Percentages of a box are left for `settle_origin`."""
    steps = [(name, style[name]) for name in ("translate", "rotate", "scale") if style.get(name, "none") != "none"]
    steps += re.findall(r"(\w+)\(([^()]*)\)", style.get("transform", "").lower())
    return " ".join([*(_step(*step) for step in steps), "" if "transform" in style else attribute]).strip()


def _step(name: str, arguments: str) -> str:
    values = []
    for number, unit in re.findall(rf"({NUMBER})([a-z%]*)", arguments):
        if unit == "%":
            values.append(f"{float(number) / 100:g}" if name.startswith("scale") else number + unit)
        else:
            values.append(f"{float(number) * _DEGREES[unit] if unit in _DEGREES else length(number + unit) or 0:.10g}")
    if name == "skew":
        across, down, *_ = (math.tan(math.radians(angle % 180)) for angle in (*numbers(" ".join(values)), 0, 0))
        return f"matrix(1 {down:g} {across:g} 1 0 0)"
    return _FUNCTIONS[name].format(*values, 0, 0) if name in _FUNCTIONS else f"{name}({' '.join(values)})"


def settle_origin(element: Element, canvas: Box, ids: Mapping[str, Element]) -> None:
    """Work `transform-origin`, `transform-box` and percentages into the transform. Raises `Unmeasured`."""
    steps, origin = element.get("transform", ""), str(element.attrib.pop("transform-origin", "")).lower().split()
    own = element.attrib.pop("transform-box", "view-box") != "view-box"
    if not steps or not (origin or own or "%" in steps):
        return
    box = (_box(element, ids) if own else None) or canvas
    sides = box.width, box.height

    def resolved(values: list[str]) -> list[float]:
        return [length(_PLACES.get(value, value), whole=side) or 0 for value, side in zip(values, sides, strict=False)]

    steps = re.sub(
        r"(?<=translate\()[^()]*%[^()]*", lambda shift: " ".join(map(str, resolved(shift[0].split()))), steps
    )
    origin = [*origin, "center"][:2] if origin else ["0", "0"]
    x, y = resolved(origin[::-1] if origin[0] in ("top", "bottom") or origin[1] in ("left", "right") else origin)
    x, y = x + box.x0, y + box.y0
    element.set("transform", f"translate({x:.10g} {y:.10g}) {steps} translate({-x:.10g} {-y:.10g})")


def _box(element: Element, ids: Mapping[str, Element]) -> Box | None:
    """Around its geometry, before its own transform."""
    name = name_of(element)
    if name == "path":
        pen = BoundsPen(None)
        recorded(element.get("d", "")).replay(pen)
        return Box(*pen.bounds) if pen.bounds else None
    if name == "text":
        return _text_box(element)
    if name not in ("g", "a", "use"):
        return bounds(element) if name in _SHAPES else None
    parts, shift = list(element.iterchildren(f"{SVG}*")), Transform()
    if name == "use":
        parts = [ids[target]] if (target := href_of(element)[1:]) in ids else []
        shift = shift.translate(*(length(element.get(axis)) or 0 for axis in "xy"))
    if any(name_of(part) in ("svg", "symbol") for part in parts):
        raise Unmeasured
    corners = [
        corner
        for part in parts
        if part.get("display") != "none" and (box := _box(part, ids))
        for corner in shift.transform(transform(part.get("transform"))).transformPoints(box.corners)
    ]
    return Box.around(corners) if corners else None


def _text_box(text: Element) -> Box:
    if any(name in span.attrib for span in text.iterdescendants() for name in ("x", "y", "dx", "dy", "href")):
        raise Unmeasured
    face, size = face_at(text), size_at(text)
    width = text_width(" ".join("".join(map(str, text.itertext())).split()), face.family, size, face.bold, face.italic)
    x, y = ((numbers(text.get(axis)) or [0])[0] for axis in "xy")
    x -= width * {"middle": 0.5, "end": 1}.get(inherited(text, "text-anchor"), 0)
    ascent, descent, _ = (size * extent for extent in face.extents)
    y += (ascent - descent) / 2 * (inherited(text, "dominant-baseline") in ("middle", "central"))
    return Box(x, y - ascent, x + width, y + descent)
