"""Text that cannot be read. The scene holds only what is seen, so these rules start from the `<text>` elements."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from scidiagedit.geometry.box import Box
from scidiagedit.scene.lint.page import Kind, Page, Suspect, furthest_beyond, named
from scidiagedit.scene.walk import Drawn, paint, points_drawn
from scidiagedit.scene.words import MIN_SIZE
from scidiagedit.svg.document import Element
from scidiagedit.svg.glyphs import is_level
from scidiagedit.svg.typeset import size_at

# Ems. A tight crop shaves less than this off a letter.
SHAVED = 0.15
# The text area of a journal's page in points, and the smallest type that can be read on it.
PAGE = (504, 648)
MIN_POINTS = 3.5
# Authors do leave an old label under a new box, so one that is wholly hidden is a fault only if an edit hid it.
HIDDEN = 0.5
# The share of the smaller of two words that lies on the other, if one is printed on it.
OVERPRINTED = 0.5


def unreadable_texts(page: Page) -> Iterator[Suspect]:
    seen: Counter[str] = Counter()
    for word in page.reading.words:
        seen[word.id] += _letters(word.text)
    for text in (each for each in page.drawn if each.tag == "text"):
        is_painted = seen[text.id] or paint(text.style, "fill") or paint(text.style, "stroke")
        points = points_drawn(text, page.scene.canvas) if is_painted and is_level(text.element) else []
        if points and (box := Box.around(points)).area < 1e12:
            wording = " ".join(_wording(text.element).split())
            for kind, fault, amount in _faults(text, box, _letters(wording), seen[text.id], page):
                finding = page.finding(kind, [text.id], f"{named(wording, text.id)} {fault}", box)
                labels = [x for x in page.scene.labels if text.id in x.ids] if kind == "small_text" else []
                yield Suspect(finding, tuple(labels) or (wording,), amount)


def overprints(page: Page) -> Iterator[Suspect]:
    """Two texts in one place are read as one label, which overlaps no other."""
    for label in (x for x in page.scene.labels if x.ids[1:]):
        words = [x for x in page.reading.words if x.id in label.ids and _letters(x.text) > 1]
        for under, over in combinations(sorted(words, key=lambda x: x.order), 2):
            shared = under.upright.overlap(over.upright)
            if under.id != over.id and shared > OVERPRINTED * min(under.upright.area, over.upright.area):
                fault = f"{named(over.text, over.id)} is printed on {named(under.text, under.id)}. Move or remove one."
                yield Suspect(page.finding("overlap", [over.id, under.id], fault, label.box), (label,), 1.0)
                break


def _faults(text: Drawn, box: Box, letters: int, seen: int, page: Page) -> Iterator[tuple[Kind, str, float]]:
    canvas = page.scene.canvas
    size = text.scale * max(size_at(span) for span in text.element.iter() if span.text or span is text.element)
    around = (text.element, *text.element.iterancestors())
    is_clipped = any(each.get(name, "none") != "none" for each in around for name in ("clip-path", "mask"))
    side, beyond = furthest_beyond(box, canvas)
    printed = size * min(PAGE[0] / canvas.width, PAGE[1] / canvas.height)
    if beyond > SHAVED * size and (seen or not is_clipped):
        fault = "runs" if box.overlap(canvas) else "cannot be seen: it reaches"
        remedy = "Move it in, shorten or wrap it, or enlarge the viewBox."
        yield "off_canvas", f"{fault} {page.units(beyond)} past the {side} edge of the canvas. {remedy}", 1.0
    elif 0 < printed < MIN_POINTS:
        # A lone mark or script may be small. A word or a number may not.
        if letters > 1 and (seen or size < MIN_SIZE):
            fault = f"would print at {math.floor(10 * printed) / 10} pt across a whole page."
            yield (
                "small_text",
                f"{fault} Make it at least {math.ceil(10 * MIN_POINTS / printed) / 10} times as large.",
                1.0,
            )
    elif seen < letters:
        fault = f"{'cannot be read whole' if seen else 'cannot be seen'} at {page.place(box.centre)}"
        causes = "it is covered, clipped, or of its ground's colour"
        yield "obscured", f"{fault}: {causes}.", 1.0 if seen and letters - seen > 1 and not is_clipped else HIDDEN


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _wording(span: Element) -> str:
    """A span that is placed anew starts a line."""
    inner = "".join(_wording(child) + (child.tail or "") for child in span)
    return " " * ("x" in span.attrib) + (span.text or "") + inner
