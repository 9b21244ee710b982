"""Small PDF figures for the vectorizer's tests, written in PDF's own operators. y grows upwards."""

import io

import pymupdf
from lxml import etree
from PIL import Image

from scidiagedit.convert.convert import vectorize_bytes

FONTS = {"H": "Helvetica", "B": "Helvetica-Bold", "T": "Times-Roman", "I": "Times-Italic", "S": "Symbol"}
WIDTH, HEIGHT = 300, 120


def document(content, resources="", streams=(), *, fonts="", page=""):
    """`streams` are pairs of dictionary entries and data. `#1` anywhere refers to the first of them."""
    made = pymupdf.open()
    sheet = made.new_page(width=WIDTH, height=HEIGHT).xref
    first = made.xref_length()

    def linked(text):
        for number in range(len(streams)):
            text = text.replace(f"#{number + 1}", f"{first + number} 0 R")
        return text

    for entries, data in (*streams, ("", content.encode("latin-1"))):
        xref = made.get_new_xref()
        made.update_object(xref, "<<>>")
        made.update_stream(xref, data, compress=False)
        made.update_object(xref, f"<<{linked(entries)} /Length {len(data)}>>")
    named = "".join(f"/{key} <</Type/Font /Subtype/Type1 /BaseFont/{name}>>" for key, name in FONTS.items())
    made.xref_set_key(sheet, "Resources", linked(f"<</Font <<{named} {fonts}>> {resources}>>"))
    made.xref_set_key(sheet, "Contents", f"{xref} 0 R")
    if page:
        made.xref_set_key(sheet, *page.split(" ", 1))
    return pymupdf.open(stream=made.tobytes())


def text(words, x, y, size=12, font="H", *, centred=False, before=""):
    x -= centred * pymupdf.Font(FONTS[font]).text_length(words, size) / 2 if centred else 0
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"q BT {before} /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET Q "


def box(words, x, y, width=100, height=40):
    frame = f"q .85 .9 1 rg {x} {y} {width} {height} re B Q "
    return frame + text(words, x + width / 2, y + height / 2 - 4, centred=True)


def picture_of(content, zoom=4, **options):
    """The page as a PNG file."""
    return document(content, **options)[0].get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).tobytes()


def image_entries(width, height):
    return f"/Subtype/Image /Width {width} /Height {height} /BitsPerComponent 8 /ColorSpace/DeviceRGB"


def convert(content, *parts, ocr=False, **options):
    return vectorize_bytes(document(content, *parts, **options).tobytes(), ocr=ocr)


def found(conversion, tag):
    return list(etree.fromstring(conversion.figure.svg).iter(f"{{*}}{tag}"))


def labels(conversion):
    return ["".join(label.itertext()) for label in found(conversion, "text")]


def pixels_of(data):
    return Image.open(io.BytesIO(data)).convert("RGB")
