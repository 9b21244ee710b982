"""Keeping the submitter's name, folders and keys out of what is published."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from lxml import etree

from scidiagedit.core.pictures import is_raster
from scidiagedit.editors.output import read_output
from scidiagedit.editors.secrets import Secrets
from scidiagedit.leaderboard.picture_metadata import without_metadata
from scidiagedit.svg.document import (
    LOCAL_URL,
    SVG,
    XLINK_HREF,
    XML_SPACE,
    Element,
    by_id,
    elements,
    href_of,
    name_of,
    parse,
    remove,
    serialize,
)
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import PANEL_NAME, embed_panels, pictures_in
from scidiagedit.svg.styles import flatten_styles

# A shorter folder, such as /root/, turns up by chance in an embedded picture.
SHORTEST_FOLDER = 8

# What can be drawn is listed, since programs keep their notes under any other name.
_NAMES = files("scidiagedit.leaderboard").joinpath("drawn.txt").read_text(encoding="utf-8").splitlines()
DRAWN = frozenset(name for line in _NAMES if not line.startswith("#") for name in line.split())
_HOLD_TEXT = (f"{SVG}text", f"{SVG}foreignObject")
_DRAWN_WHERE_USED = frozenset(
    {"symbol", "marker", "pattern", "mask", "clipPath", "filter", "linearGradient", "radialGradient"}
)


def stripped(output: bytes, original: Figure) -> bytes:
    """An output that draws the same, and holds nothing else. It may name the panels of the `original`."""
    if is_raster(output):
        return without_metadata(output)
    figure = read_output(output, original)
    root = parse(figure.svg)
    etree.strip_tags(root, etree.Comment)
    # Selectors may rest on what goes next. This also leaves no style sheet, with its comments and its fonts.
    flatten_styles(root)
    for element in list(elements(root)):
        _strip(element)
    _remove_unused(root, kept_ids=set(by_id(parse(original.svg))))
    own = {name: without_metadata(data) for name, data in figure.panels.items() if original.panels.get(name) != data}
    embed_panels(root, own)
    for picture in pictures_in(root):
        picture.attrib.pop(PANEL_NAME, "")
    etree.cleanup_namespaces(root)
    return serialize(root).encode()


def leak_in(data: bytes, secrets: Secrets, folders: Sequence[Path]) -> str | None:
    """What is private in `data`, without repeating a key."""
    text = data.decode(errors="replace")
    if secrets.masked(text) != text:
        return "a key from your environment"
    paths = (f"{folder.resolve()}/" for folder in folders)
    return next((f"the path {path}" for path in paths if len(path) >= SHORTEST_FOLDER and path in text), None)


def _strip(element: Element) -> None:
    around = next(element.iterancestors(*_HOLD_TEXT), None)
    if element.tag.startswith(SVG):
        is_drawn = f"<{name_of(element)}>" in DRAWN
    else:
        is_drawn = around is not None and name_of(around) == "foreignObject"
    if not is_drawn:
        remove(element)
    for name in set(element.attrib) - DRAWN - {XLINK_HREF, XML_SPACE}:
        del element.attrib[name]
    if around is None and element.tag not in _HOLD_TEXT:
        element.text = element.text and _space_of(element.text)
        for child in element:
            child.tail = child.tail and _space_of(child.tail)


def _space_of(text: str) -> str:
    """Words between shapes are not drawn. The line breaks keep the file readable."""
    return text if text.isspace() else ""


def _remove_unused(root: Element, kept_ids: set[str]) -> None:
    """Hidden layers, definitions and ids that nothing refers to."""
    used = {href_of(element).removeprefix("#") for element in elements(root)}
    used |= {name for element in elements(root) for value in element.values() for name in LOCAL_URL.findall(str(value))}
    for element in list(root.iterdescendants(f"{SVG}*")):
        parent = name_of(next(element.iterancestors(), root))
        hidden = element.get("display") == "none" and parent not in ("switch", "text", "tspan")
        waiting = parent == "defs" or name_of(element) in _DRAWN_WHERE_USED
        if (hidden or waiting) and used.isdisjoint(by_id(element)):
            remove(element)
    for element in elements(root):
        if (name := element.get("id")) is not None and name not in used and name not in kept_ids:
            del element.attrib["id"]
