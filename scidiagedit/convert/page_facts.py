"""What MuPDF's outline SVG leaves out, taken from the page itself."""

from collections import defaultdict

import pymupdf

from scidiagedit.convert.drawing import Glyph, Letter, Picture
from scidiagedit.core.pictures import open_picture
from scidiagedit.geometry.box import Box
from scidiagedit.svg.units import numbers


def name_letters(page: pymupdf.Page, region: Box, glyphs: list[Glyph]) -> None:
    """Give each letter its font, text and advance, from the traced character that is drawn in the same place."""
    first: dict[Letter, Glyph] = {}
    for glyph in glyphs:
        first.setdefault(glyph.letter, glyph)
    waiting: dict[int, list[tuple[complex, Letter]]] = defaultdict(list)
    for letter, glyph in first.items():
        # The trace ignores the page's rotation.
        origin = glyph.matrix.origin + complex(region.x0, region.y0)
        at = pymupdf.Point(origin.real, origin.imag) * page.derotation_matrix
        waiting[int(letter.font.rpartition("_")[2])].append((complex(*at), letter))
        letter.font = letter.font.rpartition("_")[0]
    for span in page.get_texttrace() if glyphs else ():
        named = None
        for code, index, origin, (x0, y0, x1, y1) in span["chars"]:
            if index < 0:  # the rest of a ligature
                if named:
                    named.text += _character(code)
                continue
            here = complex(*origin)
            named = next((letter for at, letter in waiting[index] if abs(at - here) < 0.02 and not letter.text), None)
            if named and span["size"]:
                named.font, named.text = f"{span['font']} {named.font}", _character(code)
                middle = complex(x0 + x1, y0 + y1) / 2 - here
                named.advance = 2 * (middle * complex(*span["dir"]).conjugate()).real / span["size"]


def note_mattes(page: pymupdf.Page, pictures: list[Picture]) -> None:
    """MuPDF takes the matte out of the pictures that it decodes, but passes JPEGs on as they are."""
    jpegs = [picture for picture in pictures if picture.content.startswith(b"\xff\xd8")]
    mattes = {
        (width, height): tuple(numbers(matte))
        for _, mask, width, height, *_ in (page.get_images() if jpegs else ())
        if mask and (matte := page.parent.xref_get_key(mask, "Matte")[1]).startswith("[")
    }
    for picture in jpegs if mattes else ():
        picture.matte = mattes.get(open_picture(picture.content).size, ())


def _character(code: int) -> str:
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd"
