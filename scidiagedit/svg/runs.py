"""Telling the renderer where each run of one face starts, just before it draws.

Left to itself it sets a whole line once in every face that the line uses and splices the results, which loses letters
or panics next to a ligature, an accent or an emoji sequence. It also joins f to a subscript i, and leaves `dx` out of
the width by which it centres a line. An accent that a font would put into its letter is a run of its own.
"""

import unicodedata
from itertools import groupby, pairwise

from lxml import etree

from scidiagedit.svg.document import SVG, Element
from scidiagedit.svg.glyphs import is_level, lay_out, would_join
from scidiagedit.svg.typeset import SPANS, pieces, write

_CHANGES_THE_LINE = ("dx", "font-family", "font-weight", "font-style")
# A span takes these from its own attributes alone.
_BASELINES = ("dominant-baseline", "alignment-baseline")


def place_runs(root: Element) -> None:
    for text in list(root.iter(f"{SVG}text")):
        if _is_mixed(text) and is_level(text) and not _reads_leftwards(text):
            _place(text)


def _is_mixed(text: Element) -> bool:
    return (
        "dx" in text.attrib
        or any(unicodedata.combining(each) for *_, content in pieces(text) if not content.isascii() for each in content)
        or any(name in span.attrib for span in text.iterdescendants(*SPANS) for name in _CHANGES_THE_LINE)
        or any(would_join(first[-1], second[0]) for (*_, first), (*_, second) in pairwise(pieces(text)))
    )


def _reads_leftwards(text: Element) -> bool:
    """Such a line is put in order as a whole, so it cannot be cut."""
    content = "".join(map(str, text.itertext()))
    return not content.isascii() and any(unicodedata.bidirectional(character) in ("R", "AL") for character in content)


def _place(text: Element) -> None:
    for (span, before), group in groupby(lay_out(text)[1], lambda character: (character.span, character.before)):
        characters = list(group)
        cuts = [at for at, character in enumerate(characters) if character.start is not None]
        content = "".join(character.text for character in characters)
        write(span, before, content[: cuts[0]] if cuts else content)
        baselines = {name: value for name in _BASELINES if (value := span.get(name))}
        for start, end in reversed(list(pairwise([*cuts, len(content)]))):
            run = etree.Element(f"{SVG}tspan", baselines, x=f"{characters[start].start:.7g}")
            run.text = content[start:end]
            if characters[start].rise:
                # With any spacing, the renderer drops a run that has no width.
                run.attrib.update({"baseline-shift": f"{characters[start].rise:.7g}", "letter-spacing": "0"})
            span.insert(0 if before is None else span.index(before) + 1, run)
    etree.strip_attributes(text, "text-anchor")
    text.set("text-anchor", "start")
