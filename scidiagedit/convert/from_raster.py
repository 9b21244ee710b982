"""A raster figure stays its own pixels. Labels that OCR can recover are painted out and set as text."""

from scidiagedit.convert.conversion import Conversion
from scidiagedit.convert.drafts import draft, with_recovered_text
from scidiagedit.convert.drawing import Drawing, Picture
from scidiagedit.convert.paths import Affine
from scidiagedit.core.pictures import decode, drawable
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import Fidelity
from scidiagedit.svg.render import render


def convert_raster(data: bytes, *, ocr: bool) -> Conversion:
    width, height = decode(data).size
    picture = Picture(drawable(data), Affine(width, height * 1j), smooth=True)
    drawing = Drawing(Box(0, 0, width, height), [picture], unit="")
    plain = draft(drawing).figure
    if ocr and (checked := with_recovered_text(drawing, render(plain))):
        return Conversion(checked.draft.figure, "pixels", checked.fidelity, None, checked.notes)
    return Conversion(plain, "pixels", Fidelity(1.0, 0.0, True), None)
