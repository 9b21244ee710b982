"""The CSS cascade, worked out once and written as presentation attributes.

The renderer knows few selectors, and paints `var()` and `light-dark()` black. Whatever reads the tree afterwards needs
no CSS either.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2

from scidiagedit.core.errors import ItemError
from scidiagedit.svg.colours import as_rgba
from scidiagedit.svg.document import SVG, Element, name_of, remove
from scidiagedit.svg.transforms import svg_transform
from scidiagedit.svg.typeset import inherited
from scidiagedit.svg.units import NUMBER, length

Declaration = tuple[str, str, bool]
"""A property, its value, and whether it is `!important`."""

# Variables that each name another twice double in length at every step.
MAX_VALUE_LENGTH = 10_000
MAX_VARIABLE_STEPS = 16

_PROPERTY = re.compile(
    r"(fill|stroke|font|text|marker|stop|flood|clip|color|mask)(-[a-z-]+)?|opacity|display|visibility|overflow|filter"
    r"|(letter|word)-spacing|(dominant|alignment)-baseline|baseline-shift|direction|unicode-bidi|writing-mode"
    r"|(shape|image)-rendering|paint-order|vector-effect|lighting-color|transform(-origin|-box)?|white-space"
    r"|background(-color)?|r[xy]?|c[xy]"
)
_BOX_PROPERTIES = ("x", "y", "width", "height")
_ONLY_AS_STYLE = ("mix-blend-mode", "isolation", "font-kerning", "vertical-align")
COLOURS = ("color", "fill", "stroke", "stop-color", "flood-color", "lighting-color", "background-color", "border-color")
_FUNCTION = re.compile(r"var\(|light-dark\(", re.IGNORECASE)
# The colours that both the renderer and CSS 3 know. Any other is rewritten.
_OLD_COLOUR = re.compile(r"(?!rebeccapurple|currentcolor)[a-z]+|#([\da-fA-F]{3}){1,2}|rgb\(\d+, ?\d+, ?\d+\)")
_FONT = re.compile(
    rf"(?P<before>(?:[\w-]+\s+)*?)(?P<size>{NUMBER}(?:[a-z]+|%)|[\w-]*(?:small|medium|large))"
    r"\s*(?:/\s*(?P<line>\S+))?\s+(?P<family>.+)",
    re.IGNORECASE | re.DOTALL,
)


def flatten_styles(root: Element) -> None:
    """Leave no `<style>`, and of `style` attributes only what has no attribute form. HTML keeps its own as `style`."""
    try:
        _apply(root, _matches(root), {})
    except RecursionError:
        raise ItemError("the SVG's CSS nests too deeply. Simplify it.") from None
    for sheet in list(root.iter("{*}style")):
        remove(sheet)


def own_style(element: Element) -> dict[str, str]:
    return {name: value for name, value, _ in _inline(element.get("style", ""))}


def _matches(root: Element) -> dict[Element, list[Declaration]]:
    """The style sheets' declarations for each element, weakest first."""
    matcher = cssselect2.Matcher()
    sheets = [sheet.text for sheet in root.iter("{*}style") if sheet.text]
    for sheet in sheets:
        for rule in _rules(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True)):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except (cssselect2.SelectorError, NotImplementedError):
                continue
            declarations = list(_declarations(rule.content))
            for selector in selectors:
                if selector.pseudo_element is None:
                    matcher.add_selector(selector, declarations)
    if not sheets:
        return {}
    return {
        wrapper.etree_element: [declaration for *_, declarations in found for declaration in declarations]
        for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
        if (found := matcher.match(wrapper))
    }


def _rules(rules: list[Any]) -> Iterator[Any]:
    """The rules that hold for a still picture on a light screen."""
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif (
            rule.type == "at-rule"
            and rule.content
            and rule.lower_at_keyword in ("media", "supports", "layer")
            and not re.search(r"\bprint\b|:\s*dark\b|\bnot\b|max-width", tinycss2.serialize(rule.prelude))
        ):
            yield from _rules(tinycss2.parse_rule_list(rule.content, skip_comments=True, skip_whitespace=True))


@lru_cache(maxsize=1024)
def _inline(style: str) -> tuple[Declaration, ...]:
    return tuple(_declarations(style))


def _declarations(content: Any) -> Iterator[Declaration]:
    for found in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if found.type == "declaration":
            name = found.name if found.name.startswith("--") else found.lower_name
            yield name, tinycss2.serialize([t for t in found.value if t.type != "comment"]).strip(), found.important


def _apply(element: Element, matches: Mapping[Element, list[Declaration]], variables: Mapping[str, str]) -> None:
    inline = str(element.attrib.pop("style", ""))
    declarations = sorted([*matches.get(element, ()), *_inline(inline)], key=lambda declaration: declaration[2])
    if own := {name: value for name, value, _ in declarations if name.startswith("--")}:
        variables = {**variables, **own}
    style: dict[str, str] = {}
    for name, value, _ in declarations:
        if not name.startswith("--"):
            style |= _longhands(name, _resolved(value, variables))
    if element.tag.startswith(SVG):
        _write_attributes(element, style, variables)
    elif style:
        element.set("style", ";".join(f"{name}:{value}" for name, value in _colours(element, style).items() if value))
    for child in element.iterchildren("{*}*"):
        _apply(child, matches, variables)


def _write_attributes(element: Element, style: dict[str, str], variables: Mapping[str, str]) -> None:
    values = {str(name): str(value) for name, value in element.items() if _PROPERTY.fullmatch(str(name))}
    values = {name: _resolved(value, variables) for name, value in values.items()}
    if name_of(element) in ("rect", "image"):
        values |= {name: style[name] for name in _BOX_PROPERTIES if length(style.get(name)) is not None}
    values |= {name: value for name, value in style.items() if _PROPERTY.fullmatch(name)}
    if style.keys() & {"transform", "translate", "rotate", "scale"}:
        values["transform"] = svg_transform(style, element.get("transform", ""))
    for name, value in _colours(element, values).items():
        if value in ("", "unset", "initial"):
            element.attrib.pop(name, "")
        else:
            element.set(name, value)
    if kept := [f"{name}:{style[name]}" for name in _ONLY_AS_STYLE if name in style]:
        element.set("style", ";".join(kept))


def _longhands(name: str, value: str) -> dict[str, str]:
    if name == "marker":
        return dict.fromkeys(("marker-start", "marker-mid", "marker-end"), value)
    if name == "background":
        return {"background-color": value} if as_rgba(value) else {}
    if name != "font":
        return {name: value}
    if not (font := _FONT.fullmatch(value[:MAX_VALUE_LENGTH])):
        return {}
    words = font["before"].lower().split()
    return {
        "font-style": "italic" if {"italic", "oblique"} & set(words) else "normal",
        "font-weight": next((word for word in words if word.isdigit() or word.startswith("bold")), "normal"),
        "font-size": font["size"],
        "line-height": font["line"] or "normal",
        "font-family": font["family"],
    }


def _resolved(value: str, variables: Mapping[str, str]) -> str:
    """`value` with variables filled in and light colours chosen. Empty if it has no value."""
    for _ in range(MAX_VARIABLE_STEPS):
        if not _FUNCTION.search(value):
            return value
        if len(value) > MAX_VALUE_LENGTH:
            break
        value = _substituted(tinycss2.parse_component_value_list(value), variables).strip()
    return ""


def _substituted(tokens: list[Any], variables: Mapping[str, str]) -> str:
    parts = []
    for token in tokens:
        if token.type != "function":
            parts.append(token.serialize())
            continue
        comma = next((at for at, argument in enumerate(token.arguments) if argument == ","), len(token.arguments))
        first = tinycss2.serialize(token.arguments[:comma]).strip()
        if token.lower_name == "light-dark":
            parts.append(first)
        elif token.lower_name == "var":
            fallback = tinycss2.serialize(token.arguments[comma + 1 :])
            parts.append(variables.get(first, fallback)[: MAX_VALUE_LENGTH + 1])
        else:
            parts.append(f"{token.name}({_substituted(token.arguments, variables)})")
    return "".join(parts)


def _colours(element: Element, style: Mapping[str, str]) -> dict[str, str]:
    """`style`, with each colour as the renderer reads it."""
    plain = dict(style)
    for name in COLOURS:
        if (value := style.get(name)) and not _OLD_COLOUR.fullmatch(value):
            current = plain.get("color") if name != "color" else None
            plain[name] = as_rgba(value, current or inherited(element, "color", "black")) or value
    return plain
