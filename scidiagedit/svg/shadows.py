"""Shadows and glows as pictures under the shapes that cast them. PDF has no filters, and the shapes stay vectors."""

import copy

from scidiagedit.core.pictures import png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.svg.document import LOCAL_URL, SVG, Element, by_id, name_of
from scidiagedit.svg.panels import data_uri
from scidiagedit.svg.render import DEFAULT_SIZE, rasterize
from scidiagedit.svg.units import to_canvas, view_box

# A shadow is soft, but the edge at which its shape covers it is not.
SIZE = 2 * DEFAULT_SIZE
# Each takes a render of its own.
MAX_SHADOWS = 60

_GROUPS = ("g", "a")
_DRAWN = (*_GROUPS, "svg", "use", "text", "image", "path", "rect", "circle", "ellipse", "line", "polyline", "polygon")


def bake_shadows(root: Element) -> int:
    """Take every filter out of a prepared tree, and draw what it added around its element. Returns how many were."""
    filtered = [element for element in root.iter(f"{SVG}*") if element.get("filter", "none") != "none"]
    casting = [element for element in filtered if _is_plainly_placed(element)][:MAX_SHADOWS]
    shadows = [(element, shadow) for element in casting if (shadow := _shadow(root, element)) is not None]
    for element in filtered:
        del element.attrib["filter"]
    for element, shadow in shadows:
        element.addprevious(shadow)
    return len(shadows)


def _is_plainly_placed(element: Element) -> bool:
    around = list(element.iterancestors())
    return bool(around) and all(name_of(each) in _GROUPS and not each.get("filter") for each in around[:-1])


def _shadow(root: Element, element: Element) -> Element | None:
    picture = rasterize(_alone(root, element), SIZE)
    placing = to_canvas(next(element.iterancestors()))
    if (edges := picture.getbbox()) is None or placing.xx * placing.yy == placing.xy * placing.yx:
        return None
    left, top, width, height = view_box(root) or (0, 0, 1, 1)
    box = Box(*edges).scaled(width / picture.width, height / picture.height).shifted(left, top)
    place = {"x": box.x0, "y": box.y0, "width": box.width, "height": box.height}
    image = root.makeelement(f"{SVG}image", {name: f"{value:.8g}" for name, value in place.items()})
    image.set("transform", "matrix({} {} {} {} {} {})".format(*placing.inverse()))
    image.set("preserveAspectRatio", "none")
    image.set("href", data_uri(png_bytes(picture.crop(edges), compress_level=1)))
    return image


def _alone(root: Element, element: Element) -> Element:
    """A tree that draws only what the element's filter paints outside the element."""
    own = tree = copy.deepcopy(root)
    for step in reversed((element, *element.iterancestors())[:-1]):
        for name in ("opacity", "mask", "background-color"):
            own.attrib.pop(name, "")
        parent, own = own, own[next(step.iterancestors()).index(step)]
        for sibling in parent:
            if sibling is not own and name_of(sibling) in _DRAWN:
                sibling.set("display", "none")
    if (found := LOCAL_URL.fullmatch(own.get("filter", ""))) and len(effect := by_id(tree)[found[1]]):
        effect.append(tree.makeelement(f"{SVG}feComposite", {"in2": "SourceAlpha", "operator": "out"}))
    return tree
