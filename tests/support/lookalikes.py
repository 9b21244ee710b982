"""The same figure in other forms, which a fair score must not tell from it."""

import copy

from lxml import etree

from scidiagedit.svg.document import SVG, remove, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.fonts import SANS, SERIF
from scidiagedit.svg.render import render_png
from scidiagedit.svg.styles import flatten_styles
from scidiagedit.svg.units import view_box

SERIFS = ("serif", "times", "termes", "modern", "pagella", "stix", "caladea")


def retypeset(figure):
    """In another font, in other units, with a margin, and with its labels last and in the opposite order."""
    root = figure.tree()
    flatten_styles(root)
    _swap_fonts(root)
    _reorder(root)
    x, y, width, height = view_box(root)
    scaled = etree.Element(f"{SVG}g", transform="scale(1.7)")
    scaled[:] = list(root)
    root.append(scaled)
    view = (x - 0.03 * width, y - 0.05 * height, 1.1 * width, 1.1 * height)
    root.set("viewBox", " ".join(f"{1.7 * value:.4f}" for value in view))
    return Figure.from_svg(serialize(root))


def as_png(figure, size=1536):
    return Figure.from_image(render_png(figure, size))


def _swap_fonts(root):
    """Serif for sans, and sans for serif."""
    root.set("font-family", root.get("font-family", "serif"))
    for element in root.iter("{*}*"):
        if family := element.get("font-family"):
            first = family.split(",")[0].lower()
            is_serif = "sans" not in first and any(name in first for name in SERIFS)
            element.set("font-family", SANS if is_serif else SERIF)


def _reorder(root):
    for text in reversed(list(root.iter(f"{SVG}text"))):
        groups = list(text.iterancestors())[:-1]
        if all(group.tag == f"{SVG}g" for group in groups):
            moved = copy.deepcopy(text)
            for group in groups:
                inner, moved = moved, etree.Element(group.tag, {k: v for k, v in group.items() if k != "id"})
                moved.append(inner)
            remove(text)
            root.append(moved)
