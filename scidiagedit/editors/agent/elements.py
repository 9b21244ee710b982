"""Changing an SVG's elements by id."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from fontTools.misc.transform import Transform
from lxml import etree
from pydantic import ConfigDict, Field, FiniteFloat

from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Record
from scidiagedit.editors.sheet.lettering import reword
from scidiagedit.editors.sheet.markup import copy_of, give_ids, numbers, set_style
from scidiagedit.scene.walk import LEAVES, outer_transform
from scidiagedit.svg.document import (
    SVG,
    SVG_NAMESPACE,
    XLINK_HREF,
    Element,
    by_id,
    elements,
    name_of,
    parse,
    remove,
    serialize,
)
from scidiagedit.svg.styles import own_style

ROOT = "svg"
"""What stands for the root element's id."""

_PROPERTY = re.compile(r"(fill|stroke|font|text|marker)(-[a-z-]+)?|opacity|color|display|visibility|\w+-spacing")
_XLINK = XLINK_HREF[1:].partition("}")[0]


class Change(Record):
    """What is given is done in the order listed here."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(description=f'The element. "{ROOT}" is the root, for viewBox and for adding on top of everything.')
    copy_as: str | None = Field(None, description="Copy it under this new id. The rest then applies to the copy.")
    text: str | None = Field(None, description="New wording. A newline starts a line; write x_{sub} and x^{sup}.")
    attributes: dict[str, str] | None = Field(None, description='Attributes or styles to set. "" removes one.')
    move: list[FiniteFloat] | None = Field(None, min_length=2, max_length=2, description="[dx, dy] in canvas units.")
    append: str | None = Field(None, description="SVG markup to add at the end of this group, or of the root.")
    insert_before: str | None = Field(None, description="SVG markup to add just before it, and so behind it.")
    replace: str | None = Field(None, description="SVG markup to put in its place.")
    remove: bool | None = Field(None, description="Remove it, with all that it holds.")


def find(root: Element, name: str) -> Element:
    known = {ROOT: root} | by_id(root)
    if (element := known.get(name, known.get(name.removeprefix("#")))) is None:
        close = ", ".join(get_close_matches(name, known))
        raise ItemError(f"no element has the id {name}." + (f" These are like it: {close}." if close else ""))
    return element


def changed(svg: str, changes: Sequence[Change]) -> str:
    """Raises `ItemError`."""
    root = parse(svg)
    before = by_id(root)
    for number, change in enumerate(changes, start=1):
        try:
            _make(root, change)
        except (ItemError, ValueError) as error:
            raise ItemError(f"nothing was changed, because of edit {number} ({change.id}): {error}") from None
    # Not `e`: the id of an element of the input that was removed would make the new one pass for it.
    give_ids(root, avoid=before, stem="new-")
    return serialize(root)


def _make(root: Element, change: Change) -> None:
    element = find(root, change.id)
    if not change.model_dump(exclude={"id"}, exclude_none=True):
        raise ItemError("it asks for nothing.")
    if element is root and (change.copy_as or change.move or change.insert_before or change.replace or change.remove):
        raise ItemError("the root takes only `attributes` and `append`. To move everything, change its viewBox.")
    if change.copy_as:
        element = _copy(root, element, change.copy_as)
    if change.text is not None:
        if not change.text.strip():
            raise ItemError("a label needs words. Use `remove` to take it away.")
        reword(_label_of(element), change.text)
    _set(element, change.attributes or {})
    if change.move:
        _move(element, *change.move)
    if change.append:
        if name_of(element) in LEAVES - {"text"}:
            raise ItemError(f"a <{name_of(element)}> draws nothing that is inside it. Append to a group or the root.")
        element.extend(_markup(change.append))
    for new in _markup((change.insert_before or "") + (change.replace or "")):
        element.addprevious(new)
    if change.replace or change.remove:
        remove(element)


def _copy(root: Element, element: Element, name: str) -> Element:
    if name in (taken := set(by_id(root))):
        raise ItemError(f"the id {name} is taken.")
    element.addnext(twin := copy_of(element, name, taken))
    twin.set("id", name)
    return twin


def _label_of(element: Element) -> Element:
    labels = [element] if name_of(element) == "tspan" else list(element.iter(f"{SVG}text"))
    if element.find(".//{*}foreignObject") is not None or name_of(element) == "foreignObject":
        raise ItemError("its text is HTML. Use relabel.")
    if len(labels) != 1:
        held = ", ".join(label.get("id", "") for label in labels[:10])
        raise ItemError(f"it holds several labels. Name one of {held}." if labels else "it holds no live text.")
    return labels[0]


def _set(element: Element, attributes: Mapping[str, str]) -> None:
    inner = {name_of(each) for each in elements(element)} & LEAVES
    if attributes.keys() & {"fill", "stroke"} and "text" in inner and len(inner) > 1:
        raise ItemError("it is a group of shapes and words, and both would take the colour. Use restyle.")
    for name, value in attributes.items():
        if _PROPERTY.fullmatch(name) or name in own_style(element):
            set_style(element, {name: value})
            continue
        if name in ("href", "xlink:href"):
            element.attrib.pop(XLINK_HREF, "")
            name = "href"
        if value:
            element.set(name, value)
        else:
            element.attrib.pop(name, "")


def _move(element: Element, dx: float, dy: float) -> None:
    try:
        x, y = Transform(*outer_transform(element)[:4]).inverse().transformPoint((dx, dy))
    except ZeroDivisionError:
        raise ItemError("its group is scaled to nothing.") from None
    # The parts of a label ignore a transform.
    if name_of(element) == "tspan":
        raise ItemError("move the whole <text>, or set this part's x and y.")
    element.set("transform", f"translate({numbers((x, y))}) {element.get('transform', '')}".strip())


def _markup(text: str) -> list[Element]:
    holder = parse(f'<svg xmlns="{SVG_NAMESPACE}" xmlns:xlink="{_XLINK}">{text}</svg>')
    etree.cleanup_namespaces(holder)
    if text and not len(holder):
        raise ItemError("the markup holds no element.")
    return list(holder)
