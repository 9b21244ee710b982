"""Invented drawings of the example descriptions, right and wrong, and a quick way to typeset many of them."""

import tomllib
from pathlib import Path
from typing import NamedTuple

import pymupdf
from PIL import ImageOps
from pydantic import TypeAdapter

from scidiagedit.convert.convert import vectorize_page
from scidiagedit.convert.external import tikz_to_pdf
from scidiagedit.draw.measure.measures import AnyMeasure, take
from scidiagedit.geometry.box import Box

CASES = Path(__file__).parents[1] / "draw" / "cases.toml"
# Each drawing stands at the top of a slot of this many points. A PDF page holds about 40.
SLOT, SLOTS = 360, 36
MEASURE = TypeAdapter(AnyMeasure)


class Case(NamedTuple):
    name: str
    code: str
    measures: list
    feedback: str | None
    """Words that the feedback on a wrong drawing must hold. None for a right one."""


def picture(body):
    return f"\\begin{{tikzpicture}}\n{body.strip()}\n\\end{{tikzpicture}}"


def cases(path=CASES):
    """By name, such as `right-array-0` and `wrong-array-1`."""
    found = []
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
        right, measures = entry["right"], entry["measures"]
        found += [Case(f"right-{name}-{n}", picture(body), measures, None) for n, body in enumerate(right)]
        for n, (start, old, new, feedback) in enumerate(entry["wrong"]):
            assert old in right[start], f"{name}: {old}"
            found.append(Case(f"wrong-{name}-{n}", picture(right[start].replace(old, new)), measures, feedback))
    return {case.name: case for case in found}


def figures(codes):
    """Yield each picture as a figure. One run of pdflatex sets many, since its start takes most of the time."""
    for first in range(0, len(codes), SLOTS):
        batch = codes[first : first + SLOTS]
        # The rule at the top of each slot keeps the page from being cut to the first drawing's ink.
        slots = (rf"\vbox to {SLOT}bp{{\hrule width 1bp\vskip 20bp\hbox{{{code}}}\vss}}" for code in batch)
        pdf = tikz_to_pdf("\\nointerlineskip\n".join(slots) + r"\hrule width 1bp")
        with pymupdf.open(stream=pdf) as document:
            page = document[0]
            for slot in range(len(batch)):
                area = pymupdf.Rect(0, slot * SLOT + 10, page.rect.width, (slot + 1) * SLOT - 10)
                yield vectorize_page(page, _inked(page, area), ocr=False, split_fractions=True).figure


def readings(measures, sketch):
    return [take(MEASURE.validate_python(measure), sketch) for measure in measures]


def _inked(page, area):
    ink = ImageOps.invert(page.get_pixmap(clip=area, colorspace=pymupdf.csGRAY).pil_image()).getbbox()
    return Box(*ink).shifted(area.x0, area.y0).grown(2)
