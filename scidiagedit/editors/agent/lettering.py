"""Giving a label new words, in the place and style of its old ones."""

import re

from lxml import etree

from scidiagedit.svg import units
from scidiagedit.svg.document import SVG, Element, elements
from scidiagedit.svg.typeset import size_at

LINE_HEIGHT = 1.2
SCRIPT_SIZE = "70%"

_SCRIPT = re.compile(r"([_^])\{([^{}]*)\}")
# These fit the old words, glyph by glyph or as a whole, and would garble other words.
_FITTED = ("textLength", "lengthAdjust", "letter-spacing", "word-spacing", "rotate")
_PLACING = ("x", "y", "dx", "dy")


def wording(label: Element) -> str:
    """The words of a label in a prepared tree, in the form that `reword` takes."""
    drop = 0.0

    def within(span: Element) -> str:
        nonlocal drop
        starts_line = "x" in span.attrib and any(name in span.attrib for name in ("y", "dy"))
        drop = 0.0 if starts_line or span is label else drop + _first(span.get("dy"))
        offset = drop - _first(span.get("baseline-shift"))
        inner = (span.text or "") + "".join(within(child) + (child.tail or "") for child in span)
        if abs(offset) > 0.01 and not len(span) and size_at(span) < size_at(label):
            return f"{'_' if offset > 0 else '^'}{{{inner}}}"
        return "\0" * starts_line + inner

    return "\n".join(filter(None, (" ".join(line.split()) for line in within(label).split("\0"))))


def _first(values: str | None) -> float:
    return next(iter(units.numbers(values)), 0.0)


def reword(label: Element, text: str) -> None:
    """The first line starts where the old first line did, and takes the style of its first letters."""
    holder = next(label.iter(f"{SVG}textPath"), label)
    if holder is label:
        _adopt_first_span(label)
    for name in _FITTED:
        label.attrib.pop(name, "")
    for name in _PLACING:
        if values := label.get(name, "").replace(",", " ").split():
            label.set(name, values[0])
    pitch = _pitch(label)
    del holder[:]
    first, *others = text.split("\n")
    _write(holder, first + " " * bool(others))
    for number, line in enumerate(others, start=1):
        span = etree.SubElement(holder, f"{SVG}tspan", x=label.get("x", "0"), dy=pitch)
        # The space keeps the words apart for whoever searches or copies the text.
        _write(span, line + " " * (number < len(others)))


def _adopt_first_span(label: Element) -> None:
    span = label
    while not (span.text or "").strip() and (inner := span.find(f"{SVG}tspan")) is not None:
        span = inner
        for name, value in ((str(name), str(value)) for name, value in span.items()):
            if name in ("style", "class"):
                label.set(name, (";" if name == "style" else " ").join(filter(None, (label.get(name), value))))
            elif name != "id" and "}" not in name and not (name == "x" and _is_nudged(label, value)):
                label.set(name, value)


def _is_nudged(label: Element, x: str) -> bool:
    """A centred first line is set a little to the right of its label's centre when it ends in a space."""
    return label.get("text-anchor") == "middle" and "x" in label.attrib and len(units.numbers(x)) == 1


def _pitch(label: Element) -> str:
    """The distance between the old lines, if there were several."""
    lines = [span for span in list(elements(label))[1:] if "x" in span.attrib]
    heights = sorted({ys[0] for span in (label, *lines) if (ys := units.numbers(span.get("y")))})
    steps = [dy for span in lines if any(units.numbers(dy := span.get("dy", "")))]
    return steps[-1].split()[0] if steps else f"{heights[1] - heights[0]:.6g}" if heights[1:] else f"{LINE_HEIGHT}em"


def _write(element: Element, text: str) -> None:
    element.text, *rest = _SCRIPT.split(text)
    for mark, script, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        shift = "sub" if mark == "_" else "super"
        span = etree.SubElement(element, f"{SVG}tspan", {"baseline-shift": shift, "font-size": SCRIPT_SIZE})
        span.text, span.tail = script, following
