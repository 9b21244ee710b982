"""Averaging large panels down to the size at which they are drawn.

The renderer samples a few source pixels for each of its own, so thin lines and small letters in a large panel would
break up.
"""

import math
from functools import lru_cache

from fontTools.misc.transform import Identity, Transform
from PIL import Image

from scidiagedit.core.pictures import decode, is_opaque, open_picture, png_bytes
from scidiagedit.svg.document import SVG, Element, href_of
from scidiagedit.svg.panels import data_uri, embedded_picture
from scidiagedit.svg.units import length, transform, view_box

# Up to this many source pixels for each drawn one, the renderer's own filter misses none.
HARMLESS_REDUCTION = 1.5
# What these hold is drawn at sizes that are not followed here.
_ELSEWHERE = (f"{SVG}pattern", f"{SVG}marker", f"{SVG}symbol", f"{SVG}mask")


def shrink_panels(root: Element, scale: float) -> None:
    """Reduce each `<image>` that is drawn much smaller than its pixels. `scale` is pixels per unit."""
    images = [image for image in root.iter(f"{SVG}image") if href_of(image).startswith("data:")]
    uses: dict[str, list[Element]] = {}
    for use in root.iter(f"{SVG}use") if images else ():
        uses.setdefault(href_of(use)[1:], []).append(use)
    for image in images:
        width, height = length(image.get("width")), length(image.get("height"))
        places = [_matrix(use, uses) for use in uses.get(image.get("id", ""), ())]
        own = _matrix(image, {} if places else uses)
        if not width or not height or own is None or None in places:
            continue
        matrices = [own, *(place.transform(transform(image.get("transform"))) for place in places if place)]
        matrices = matrices[1:] if next(image.iterancestors(f"{SVG}defs"), None) is not None and places else matrices
        across = scale * width * max(math.hypot(a, b) for a, b, *_ in matrices)
        down = scale * height * max(math.hypot(c, d) for _, _, c, d, *_ in matrices)
        data = embedded_picture(image)
        columns, rows = open_picture(data).size
        share = max(across / columns, down / rows)
        if 0 < share < 1 / HARMLESS_REDUCTION:
            image.set("href", _reduced(data, (max(1, round(columns * share)), max(1, round(rows * share)))))
            if abs(width * rows / (height * columns) - 1) < 0.002:
                image.set("preserveAspectRatio", "none")  # or rounding would leave a sliver at one side


def _matrix(element: Element, uses: dict[str, list[Element]]) -> Transform | None:
    """From an element's units to the canvas, without shifts. None if it is also drawn at some other size."""
    total = Identity
    for ancestor in (element, *element.iterancestors()):
        if ancestor.tag in _ELSEWHERE or ancestor.get("id") in uses:
            return None
        if ancestor.tag == f"{SVG}svg" and ancestor.getparent() is not None and (box := view_box(ancestor)):
            width, height = length(ancestor.get("width")), length(ancestor.get("height"))
            if not width or not height:
                return None
            stretch = max(width / box[2], height / box[3])
            total = Identity.scale(stretch).transform(total)
        total = transform(ancestor.get("transform")).transform(total)
    return total


@lru_cache(maxsize=4)
def _reduced(data: bytes, size: tuple[int, int]) -> str:
    picture = decode(data)
    picture = picture.convert("RGB") if is_opaque(picture) else picture
    return data_uri(png_bytes(picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=3), compress_level=0))
