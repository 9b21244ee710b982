"""Moving pictures between data URIs and named panels."""

import base64
import hashlib
import re
from collections.abc import Mapping
from urllib.parse import unquote_to_bytes

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import drawable, kind_of
from scidiagedit.svg.document import (
    LOCAL_URL,
    MAX_BYTES,
    PICTURES,
    SVG,
    XLINK_HREF,
    Element,
    by_id,
    described,
    elements,
    href_of,
    parse,
)
from scidiagedit.svg.safety import disarm
from scidiagedit.svg.styles import flatten_styles
from scidiagedit.svg.units import view_box

PANEL_NAME = "data-panel"
"""The attribute by which an embedded picture remembers its name."""

# An icon within a diagram within a figure.
MAX_NESTED_SVGS = 3

_SAFE_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
_PLACEMENT = ("x", "y", "width", "height", "preserveAspectRatio")
# An embedded document inherits nothing from the one around it.
_UNINHERITED = {"fill": "black", "stroke": "none", "stroke-width": "1", "stroke-dasharray": "none"}


def pictures_in(root: Element) -> list[Element]:
    return list(root.iter(*PICTURES))


def take_panels(root: Element, known: Mapping[str, bytes], nesting: int = 0) -> dict[str, bytes]:
    """Make every picture name a panel, and return those that are named. An embedded SVG becomes part of the tree."""
    panels: dict[str, bytes] = {}
    ids = by_id(root) if root.find(f".//{SVG}feImage") is not None else {}
    for image in pictures_in(root):
        address = href_of(image)
        try:
            if address[:5].lower() == "data:":
                data = _content(address)
                if re.match(r"data:image/svg", address, re.IGNORECASE) and image.tag == f"{SVG}image":
                    panels |= _unfold(image, data, {**known, **panels}, nesting + 1)
                    continue
                data = drawable(data)
                name = _name(data, str(image.attrib.pop(PANEL_NAME, "")), {**known, **panels})
            elif (name := address.removeprefix("./")) in known:
                data = panels.get(name) or drawable(known[name])
            else:
                # The renderer would take an id that no element has for the name of a file.
                if image.tag == f"{SVG}feImage" and address.startswith("#") and address[1:] in ids:
                    _link(image, address)
                else:
                    _unlink(image, address)
                continue
        except ItemError as error:
            raise ItemError(f"{described(image)}: {error}") from None
        panels[name] = data
        image.attrib.pop(PANEL_NAME, "")
        _link(image, name)
    return panels


def embed_panels(root: Element, panels: Mapping[str, bytes]) -> None:
    """The reverse of `take_panels`."""
    named = [(image, name) for image in pictures_in(root) if (name := href_of(image)) in panels]
    if sum(len(panels[name]) for _, name in named) > MAX_BYTES:
        raise ItemError(f"the SVG's pictures come to more than {MAX_BYTES // 10**6} MB. Scale them down.")
    uris = {name: data_uri(data) for name, data in panels.items()}
    for image, name in named:
        _link(image, uris[name])
        image.set(PANEL_NAME, name)


def data_uri(data: bytes) -> str:
    return f"data:image/{kind_of(data)};base64,{base64.b64encode(data).decode()}"


def embedded_picture(image: Element) -> bytes:
    return _content(href_of(image))


def _content(uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    try:
        return base64.b64decode(data + b"==") if header.lower().endswith("base64") else data
    except ValueError:
        raise ItemError("its base64 data is cut short. Embed the picture again.") from None


def _name(data: bytes, remembered: str, taken: Mapping[str, bytes]) -> str:
    if _SAFE_NAME.fullmatch(remembered) and taken.get(remembered, data) == data:
        return remembered
    fresh = f"panel-{hashlib.sha256(data).hexdigest()[:8]}.{kind_of(data)}"
    return next((name for name, other in taken.items() if other == data), fresh)


def _link(image: Element, address: str) -> None:
    key = "href" if "href" in image.attrib else XLINK_HREF
    if key == "href":
        image.attrib.pop(XLINK_HREF, "")
    image.set(key, address)


def _unlink(image: Element, address: str) -> None:
    for key in ("href", XLINK_HREF):
        image.attrib.pop(key, "")
    if address:
        image.set("data-not-loaded", address[:80])


def _unfold(image: Element, data: bytes, known: Mapping[str, bytes], nesting: int) -> dict[str, bytes]:
    """Turn `image` into a group that holds the SVG which it embedded."""
    if nesting > MAX_NESTED_SVGS:
        raise ItemError(f"SVGs are embedded in one another more than {MAX_NESTED_SVGS} deep. Flatten them.")
    inner = parse(data)
    disarm(inner)
    panels = take_panels(inner, {}, nesting)
    flatten_styles(inner)
    _prefix_ids(inner, f"svg{hashlib.sha256(data).hexdigest()[:6]}-")
    if box := view_box(inner):
        inner.set("viewBox", " ".join(f"{value:.10g}" for value in box))
    for name, value in _UNINHERITED.items():
        inner.set(name, inner.get(name, value))
    for name in _PLACEMENT:
        if name in image.attrib:
            inner.set(name, str(image.attrib.pop(name, "")))
        elif name in ("x", "y"):
            inner.attrib.pop(name, "")
    _unlink(image, "")
    image.tag = f"{SVG}g"
    image.append(inner)
    renamed = {}
    for picture in pictures_in(inner):
        if (old := href_of(picture)) in panels:
            new = _name(panels[old], old, known)
            renamed[new] = panels[old]
            _link(picture, new)
    return renamed


def _prefix_ids(root: Element, prefix: str) -> None:
    for element in elements(root):
        element.attrib.pop("class", "")
        for key, value in ((str(key), str(value)) for key, value in element.items()):
            if key == "id":
                element.set(key, prefix + value)
            elif key in ("href", XLINK_HREF) and value.startswith("#"):
                element.set(key, f"#{prefix}{value[1:]}")
            elif "url(" in value:
                element.set(key, LOCAL_URL.sub(rf"url(#{prefix}\1)", value))
