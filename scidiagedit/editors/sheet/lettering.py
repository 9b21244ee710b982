"""Giving a label new words, in the place and style of its old ones."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count, groupby

from lxml import etree
from rapidfuzz.distance import Hamming, Indel

from scidiagedit.editors.sheet.markup import set_style
from scidiagedit.svg import units
from scidiagedit.svg.document import SVG, Element, elements
from scidiagedit.svg.styles import own_style
from scidiagedit.svg.typeset import inherited, pieces, size_at, write

LINE_HEIGHT = 1.2
SCRIPT_SIZE = "70%"

_SCRIPT = re.compile(r"([_^])\{([^{}]*)\}")
# These fit the old words, glyph by glyph or as a whole, and would garble other words.
_FITTED = ("textLength", "lengthAdjust", "word-spacing", "rotate")
_OF_LETTERS = {"font-family": "serif", "font-style": "normal", "font-weight": "normal", "fill": "black"}
_PLACING = ("x", "y", "dx", "dy")


def wording(label: Element) -> str:
    """The words of a label in a prepared tree, in the form that `reword` takes."""
    drop = 0.0

    def within(span: Element, *, in_script: bool = False) -> str:
        nonlocal drop
        starts_line = "x" in span.attrib and any(name in span.attrib for name in ("y", "dy"))
        drop = 0.0 if starts_line or span is label else drop + _first(span.get("dy"))
        offset = drop - _first(span.get("baseline-shift"))
        is_script = abs(offset) > 0.01 and size_at(span) < size_at(label) and not (in_script or starts_line)
        inner = "".join(within(child, in_script=in_script or is_script) + (child.tail or "") for child in span)
        inner = (span.text or "") + inner
        if is_script:
            return f"{'_' if offset > 0 else '^'}{{{inner}}}"
        return "\0" * starts_line + inner

    return "\n".join(filter(None, (" ".join(line.split()) for line in within(label).split("\0"))))


def _first(values: str | None) -> float:
    return next(iter(units.numbers(values)), 0.0)


def reword(
    label: Element, text: str, anchor: str | None = None, olds: Sequence[Element] = (), pitch: float = LINE_HEIGHT
) -> None:
    """The first line starts where the old one did. `olds` are the elements that drew it, in a prepared tree.

    New words take the style of most of its letters, unless they lie within one span. Lines are `pitch` ems apart,
    unless the element had several.
    """
    if olds[1:] or not _reword_span(label, text):
        stated = own_style(label).get("text-anchor") or inherited(label, "text-anchor", "start")
        # A space keeps the words apart for whoever searches the text, but would push a centred line aside.
        _rewrite(label, text, " " * ((anchor or stated) == "start"), pitch)
        if olds:
            _keep_scripts(label, olds[0])
            _keep_styles(label, olds)
            old = olds[0]
            # The span of those letters may state their size as a share of the label's.
            set_style(label, {"font-size": f"{size_at(first_span(old)):.6g}"} if first_span(old) is not old else {})
        if anchor:
            set_style(label, {"text-anchor": anchor})


def _keep_scripts(label: Element, old: Element) -> None:
    """New scripts of the kind of its first old one are as large as that, and as far from the baseline."""
    small = (x for x in old.iter(f"{SVG}tspan") if "x" not in x.attrib and size_at(x) < size_at(old))
    if (like := next(small, None)) is not None and (
        rise := _first(like.get("baseline-shift")) - _first(like.get("dy"))
    ):
        for span in label.iterfind(f".//*[@baseline-shift='{'super' if rise > 0 else 'sub'}']"):
            span.attrib.update({"baseline-shift": f"{rise:.6g}", "font-size": f"{size_at(like):.6g}"})


def _keep_styles(label: Element, olds: Sequence[Element]) -> None:
    """The characters that it had before get their own style back."""
    styles = [
        (character, {name: inherited(span, name, usual) for name, usual in _OF_LETTERS.items()})
        for old in olds
        for span, _, content in pieces(old)
        for character in content
    ]
    stretches, first = list(pieces(label)), next((style for x, style in styles if x.strip()), None)
    was, now = "".join(x for x, _ in styles), "".join(content for *_, content in stretches)
    kept = {
        block.b + at: styles[block.a + at][1]
        for block in Indel.opcodes(was, now).as_matching_blocks()
        # A letter or two in the midst of new words are the old ones by chance.
        if block.size > 2 or block.b == 0 or block.b + block.size == len(now)
        for at in range(block.size)
    }
    # One letter for another, as in a subscript, takes its style.
    if len(was) == len(now) and Hamming.distance(was, now) == 1:
        kept = {at: style for at, (_, style) in enumerate(styles)}
    usual = Counter(tuple(style.items()) for x, style in styles if x.isalpha()).most_common(1)
    places, new = count(), dict(usual[0][0]) if usual else first
    for span, before, content in stretches:
        runs = [(style, "".join(run)) for style, run in groupby(content, lambda _: kept.get(next(places), new))]
        if any(style != first for style, _ in runs):
            write(span, before, "")
            at = 0 if before is None else span.index(before) + 1
            for style, words in reversed(runs):
                span.insert(at, part := span.makeelement(f"{SVG}tspan"))
                part.text = words
                set_style(part, style or {})


def _reword_span(label: Element, text: str) -> bool:
    """Whether the change lay within one stretch of a line of mixed styles, and so could be made there."""
    spans, stretches = list(elements(label)), list(pieces(label))
    is_fitted = any(x.get(name) for x in spans for name in ("textLength", "rotate")) or any(
        units.numbers(x.get(name))[1:] for x in spans for name in _PLACING
    )
    if len(stretches) < 2 or is_fitted or any("x" in span.attrib for span in spans[2:]):
        return False
    for at, (span, before, _) in enumerate(stretches):
        head, tail = ("".join(content for *_, content in side) for side in (stretches[:at], stretches[at + 1 :]))
        found = re.fullmatch(rf"{re.escape(head.lstrip())}([^\n{{}}]+){re.escape(tail.rstrip())}", text)
        if found and not any(x.get(name) for x in spans[1:] for name in ("dy", "baseline-shift")):
            write(span, before, found[1])
            return True
    return False


def _rewrite(label: Element, text: str, space: str, pitch: float) -> None:
    holder = next(label.iter(f"{SVG}textPath"), label)
    if holder is label:
        _adopt_first_span(label)
    for name in _FITTED:
        label.attrib.pop(name, "")
    for name in _PLACING:
        if values := label.get(name, "").replace(",", " ").split():
            label.set(name, values[0])
    step = _pitch(label) or f"{pitch:.4g}em"
    del holder[:]
    first, *others = text.split("\n")
    _write(holder, first + space * bool(others))
    for number, line in enumerate(others, start=1):
        span = etree.SubElement(holder, f"{SVG}tspan", x=label.get("x", "0"), dy=step)
        _write(span, line + space * (number < len(others)))


def first_span(label: Element) -> Element:
    """That which holds its first letters. It may be the label itself."""
    return next((span for span, _, content in pieces(label) if content.strip()), label)


def _adopt_first_span(label: Element) -> None:
    first = first_span(label)
    for span in (x for x in label.iter(f"{SVG}tspan") if x is first or x in first.iterancestors()):
        for name, value in ((str(name), str(value)) for name, value in span.items()):
            if name in ("style", "class"):
                label.set(name, (";" if name == "style" else " ").join(filter(None, (label.get(name), value))))
            elif name != "id" and "}" not in name and not (name == "x" and _is_nudged(label, value)):
                label.set(name, value)


def _is_nudged(label: Element, x: str) -> bool:
    """A centred first line is set a little to the right of its label's centre when it ends in a space."""
    return label.get("text-anchor") == "middle" and "x" in label.attrib and len(units.numbers(x)) == 1


def _pitch(label: Element) -> str | None:
    """The distance between the old lines, if there were several."""
    lines = [span for span in list(elements(label))[1:] if "x" in span.attrib]
    heights = sorted({ys[0] for span in (label, *lines) if (ys := units.numbers(span.get("y")))})
    steps = [dy for span in lines if any(units.numbers(dy := span.get("dy", "")))]
    return steps[-1].split()[0] if steps else f"{heights[1] - heights[0]:.6g}" if heights[1:] else None


def _write(element: Element, text: str) -> None:
    element.text, *rest = _SCRIPT.split(text)
    for mark, script, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        shift = "sub" if mark == "_" else "super"
        span = etree.SubElement(element, f"{SVG}tspan", {"baseline-shift": shift, "font-size": SCRIPT_SIZE})
        span.text, span.tail = script, following
