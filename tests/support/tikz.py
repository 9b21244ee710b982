"""Invented TikZ drawings, and a quick way to typeset many of them."""

import pymupdf
from PIL import ImageOps

from scidiagedit.convert.convert import vectorize_page
from scidiagedit.convert.external import tikz_to_pdf
from scidiagedit.geometry.box import Box

# Each drawing stands at the top of a slot of this many points. A PDF page holds about 40.
SLOT = 360


def picture(body):
    return f"\\begin{{tikzpicture}}\n{body.strip()}\n\\end{{tikzpicture}}"


def number_line(dot):
    ticks = r"\foreach \x in {0,...,10} \draw (\x,0.15) -- (\x,-0.15) node[below] {\x};"
    return picture(rf"\draw[<->] (-0.5,0) -- (10.5,0); {ticks} \fill[red] ({dot},0) circle (3pt);")


def fraction_bar(sixth_cut=6):
    cuts = rf"\foreach \x in {{1,2,3,4,5,{sixth_cut},7}} \draw (\x,0) -- (\x,1);"
    return picture(rf"\fill[blue!40] (0,0) rectangle (3,1); \draw (0,0) rectangle (8,1); {cuts}")


def figures(codes):
    """Yield each picture as a figure. One run of pdflatex sets them all, since its start takes most of the time."""
    # The rule at the top of each slot keeps the page from being cut to the first drawing's ink.
    slots = (rf"\vbox to {SLOT}bp{{\hrule width 1bp\vskip 20bp\hbox{{{code}}}\vss}}" for code in codes)
    with pymupdf.open(stream=tikz_to_pdf("\\nointerlineskip\n".join(slots) + r"\hrule width 1bp")) as document:
        page = document[0]
        for slot in range(len(codes)):
            area = pymupdf.Rect(0, slot * SLOT + 10, page.rect.width, (slot + 1) * SLOT - 10)
            yield vectorize_page(page, _inked(page, area), ocr=False, split_fractions=True).figure


def _inked(page, area):
    ink = ImageOps.invert(page.get_pixmap(clip=area, colorspace=pymupdf.csGRAY).pil_image()).getbbox()
    return Box(*ink).shifted(area.x0, area.y0).grown(2)
