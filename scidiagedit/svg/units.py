"""Lengths, transforms and the canvas."""

import math
import re

from fontTools.misc.transform import Identity, Transform

from scidiagedit.svg.document import Element

DEFAULT_FONT_SIZE = 16.0

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_LENGTH = re.compile(rf"({NUMBER})([a-zA-Z%]*)")
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "rem": 16}


def numbers(text: str | None) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text or "")]


def length(text: str | None, *, em: float = DEFAULT_FONT_SIZE, whole: float | None = None) -> float | None:
    """A length in user units, or None if it is not one. `whole` is what 100% stands for."""
    match = _LENGTH.fullmatch((text or "").strip())
    if not match:
        return None
    units = _PIXELS | {"em": em, "ex": em / 2} | ({} if whole is None else {"%": whole / 100})
    value = float(match[1]) * units.get(match[2].lower(), math.nan)
    return value if math.isfinite(value) else None


def view_box(root: Element) -> tuple[float, float, float, float] | None:
    """The canvas of an `<svg>` as x, y, width and height, or None if it states none."""
    box = numbers(root.get("viewBox"))
    if len(box) != 4 or min(box[2:]) <= 0 or not all(map(math.isfinite, box)):
        box = [0, 0, length(root.get("width")) or 0, length(root.get("height")) or 0]
    return (box[0], box[1], box[2], box[3]) if min(box[2:]) > 0 else None


def transform(text: str | None) -> Transform:
    """The matrix of a `transform` attribute."""
    total = Identity
    for name, arguments in re.findall(r"(\w+)\s*\(([^()]*)\)", text or ""):
        total = total.transform(_step(name, numbers(arguments)))
    return total


def to_canvas(element: Element) -> Transform:
    """Its own transform and those of its ancestors."""
    total = Identity
    for ancestor in (element, *element.iterancestors()):
        total = transform(ancestor.get("transform")).transform(total)
    return total


def _step(name: str, values: list[float]) -> tuple[float, ...]:
    match name, [value for value in values if math.isfinite(value)]:
        case "matrix", [a, b, c, d, e, f]:
            return a, b, c, d, e, f
        case "translate", [x, *rest]:
            return 1, 0, 0, 1, x, rest[0] if rest else 0
        case "scale", [x, *rest]:
            return x, 0, 0, rest[0] if rest else x, 0, 0
        case "rotate", [degrees, *centre]:
            cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            x, y = centre if len(centre) == 2 else (0, 0)
            return cos, sin, -sin, cos, x - cos * x + sin * y, y - sin * x - cos * y
        case "skewX", [degrees]:
            return 1, 0, math.tan(math.radians(degrees)), 1, 0, 0
        case "skewY", [degrees]:
            return 1, math.tan(math.radians(degrees)), 0, 1, 0, 0
    return 1, 0, 0, 1, 0, 0
