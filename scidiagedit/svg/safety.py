"""Removing whatever would run, or would be fetched from outside the SVG."""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2

from scidiagedit.svg.document import PICTURES, SVG, XLINK_HREF, Element, described, elements, name_of, remove

# Animations can set any attribute, a link included, and a figure is a still picture.
_ACTIVE = frozenset(
    {"script", "handler", "listener", "animate", "animatemotion", "animatetransform", "animatecolor", "set", "discard"}
    | {"iframe", "frame", "object", "embed", "link", "meta", "base", "audio", "video", "source", "form"}
)
_LINKS = frozenset({"href", "src", "srcset", "background", "poster", "action", "formaction", "ping", "base"})
_CSS_LOADERS = frozenset({"url", "src", "image", "image-set", "-webkit-image-set"})
# A backslash can spell any of the others.
_MAY_LOAD = re.compile(r"url\((?!#)|src\(|image(-set)?\(|@import|\\", re.IGNORECASE)
# What a CSS escape such as the `\b` of `\begin` can spell, and XML cannot hold.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XML = "{http://www.w3.org/XML/1998/namespace}"
# The commonest attributes, none of which is ever read as CSS that could load something.
_INERT = frozenset({"id", "class", "d", "points", "x", "y", "x1", "y1", "x2", "y2", "width", "height", "transform"})


def disarm(root: Element) -> None:
    """Remove scripts, animations, links and outside CSS. Pictures are left to `panels`, which knows their names."""
    for element in list(elements(root)):
        name = name_of(element).lower()
        if name in _ACTIVE:
            remove(element)
            continue
        if name == "style":
            text = "".join(map(str, element.itertext()))
            element[:] = []
            element.text = _without_loads(text)
        for key in [str(key) for key in element.attrib]:
            if key not in _INERT:
                _disarm_attribute(element, key)


def not_loaded(root: Element) -> Iterator[str]:
    """A warning for each element that was to show something from elsewhere."""
    for element in elements(root):
        if (address := element.get("data-not-loaded")) is not None:
            yield f"{described(element)} is not drawn: {address!r} is outside the SVG. Embed it."


def _disarm_attribute(element: Element, key: str) -> None:
    local, value = key.rpartition("}")[2].lower(), element.get(key, "")
    # The renderer reads `svg:mask` as `mask`, where a browser and the checks here would not.
    if local.startswith("on") or (key.startswith((SVG, _XML)) and local not in ("space", "lang")):
        del element.attrib[key]
    elif local in _LINKS:
        if not (key in ("href", XLINK_HREF) and (value.strip().startswith("#") or element.tag in PICTURES)):
            del element.attrib[key]
            if name_of(element) in ("use", "img"):
                element.set("data-not-loaded", value[:80])
    # No viewer reads these as CSS, and programs keep notes such as LaTeX in them.
    elif not key.startswith(("data-", "aria-", "{")) and (safe := _without_loads(value)) != value:
        element.set(key, safe)


def _without_loads(css: str) -> str:
    if not _MAY_LOAD.search(css):
        return css
    try:
        return _NOT_XML.sub("\ufffd", tinycss2.serialize(_kept(tinycss2.parse_component_value_list(css))))
    except RecursionError:
        return ""


def _kept(tokens: list[Any]) -> list[Any]:
    kept: list[Any] = []
    importing = False
    for token in tokens:
        if importing or (token.type == "at-keyword" and token.lower_value == "import"):
            importing = token != ";"
        elif _loads(token):
            kept.append(tinycss2.parse_one_component_value("none"))
        elif token.type != "error":
            for inner in ("content", "arguments"):
                if hasattr(token, inner):
                    setattr(token, inner, _kept(getattr(token, inner)))
            kept.append(token)
    return kept


def _loads(token: Any) -> bool:
    if token.type == "url":
        return not token.value.startswith("#")
    if token.type != "function" or token.lower_name not in _CSS_LOADERS:
        return False
    arguments = [argument for argument in token.arguments if argument.type != "whitespace"]
    return not (len(arguments) == 1 and arguments[0].type == "string" and arguments[0].value.startswith("#"))
