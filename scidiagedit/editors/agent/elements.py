"""Changing an SVG's elements by id."""

import copy
import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from fontTools.misc.transform import Identity, Transform
from lxml import etree
from pydantic import ConfigDict, Field, FiniteFloat

from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Record
from scidiagedit.editors.agent.lettering import reword
from scidiagedit.scene.walk import LEAVES
from scidiagedit.svg import units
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
ADDRESSED = {*LEAVES, "g", "use", "foreignObject"}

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


def with_ids(svg: str) -> str:
    root = parse(svg)
    _give_ids(root)
    return serialize(root)


def find(root: Element, name: str) -> Element:
    known = {ROOT: root} | by_id(root)
    if (element := known.get(name, known.get(name.removeprefix("#")))) is None:
        close = ", ".join(get_close_matches(name, known))
        raise ItemError(f"no element has the id {name}." + (f" These are like it: {close}." if close else ""))
    return element


def changed(svg: str, changes: Sequence[Change]) -> tuple[str, list[str], list[str]]:
    """The SVG after all the changes, the ids that are new in it, and those that are gone. Raises `ItemError`."""
    root = parse(svg)
    before = by_id(root)
    for number, change in enumerate(changes, start=1):
        try:
            _make(root, change)
        except (ItemError, ValueError) as error:
            raise ItemError(f"nothing was changed, because of edit {number} ({change.id}): {error}") from None
    _give_ids(root, avoid=before)
    after = by_id(root)
    return (
        serialize(root),
        [name for name in reversed(after) if name not in before],
        [name for name in reversed(before) if name not in after],
    )


def _make(root: Element, change: Change) -> None:
    element = find(root, change.id)
    if not change.model_dump(exclude={"id"}, exclude_none=True):
        raise ItemError("it asks for nothing.")
    if element is root and (change.copy_as or change.move or change.insert_before or change.replace or change.remove):
        raise ItemError("the root takes only `attributes` and `append`. To move everything, change its viewBox.")
    if change.copy_as:
        element = _copy(root, element, change.copy_as)
    if change.text:
        label = _label_of(element)
        reword(label, change.text)
        if "letter-spacing" in own_style(label):
            _set(label, {"letter-spacing": "0"})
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


def _give_ids(root: Element, avoid: Collection[str] = ()) -> None:
    """An id that is used twice stays with the first element, to which references lead."""
    owners = by_id(root)
    free = (name for number in itertools.count(1) if (name := f"e{number}") not in owners and name not in avoid)
    for element in elements(root):
        if name_of(element) in ADDRESSED and owners.get(element.get("id", "")) is not element:
            element.set("id", next(free))


def _copy(root: Element, element: Element, name: str) -> Element:
    """Its parts are named for their kind: `name-rect`, `name-text`, `name-text-2`."""
    taken = set(by_id(root))
    if name in taken:
        raise ItemError(f"the id {name} is taken.")
    twin = copy.deepcopy(element)
    twin.set("id", name)
    for part in twin.iterdescendants("{*}*"):
        if name_of(part) in ADDRESSED:
            stem = f"{name}-{name_of(part)}"
            names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
            part.set("id", new := next(each for each in names if each not in taken))
            taken.add(new)
        else:
            part.attrib.pop("id", "")
    element.addnext(twin)
    return twin


def _label_of(element: Element) -> Element:
    labels = [element] if name_of(element) == "tspan" else list(element.iter(f"{SVG}text"))
    if element.find(".//{*}foreignObject") is not None or name_of(element) == "foreignObject":
        raise ItemError("its text is HTML. Read its source, and use `replace`.")
    if len(labels) != 1:
        held = ", ".join(label.get("id", "") for label in labels[:10])
        raise ItemError(f"it holds several labels. Name one of {held}." if labels else "it holds no live text.")
    return labels[0]


def _set(element: Element, attributes: Mapping[str, str]) -> None:
    """A property is written as a style, since a class or a style would override an attribute."""
    for name, value in attributes.items():
        style = own_style(element)
        if _PROPERTY.fullmatch(name) or name in style:
            element.attrib.pop(name, "")
            # As a style, unlike an attribute, a size needs a unit.
            sized = name.endswith(("-size", "-spacing")) and re.fullmatch(units.NUMBER, value)
            style[name] = f"{value}px" if sized else value
            name, value = "style", ";".join(f"{key}:{setting}" for key, setting in style.items() if setting)
        elif name in ("href", "xlink:href"):
            element.attrib.pop(XLINK_HREF, "")
            name = "href"
        if value:
            element.set(name, value)
        else:
            element.attrib.pop(name, "")


def _move(element: Element, dx: float, dy: float) -> None:
    outer = Identity
    for ancestor in reversed(list(element.iterancestors())[:-1]):
        outer = outer.transform(units.transform(ancestor.get("transform"))).scale(_zoom(ancestor))
    try:
        x, y = Transform(*outer[:4]).inverse().transformPoint((dx, dy))
    except ZeroDivisionError:
        raise ItemError("its group is scaled to nothing.") from None
    # The parts of a label ignore a transform.
    if name_of(element) == "tspan":
        raise ItemError("move the whole <text>, or set this part's x and y.")
    element.set("transform", f"translate({x + 0:.6g} {y + 0:.6g}) {element.get('transform', '')}".strip())


def _zoom(element: Element) -> float:
    """By how much an inner `<svg>` enlarges what it holds."""
    view = units.view_box(element) if name_of(element) == "svg" else None
    width, height = (units.length(element.get(side)) for side in ("width", "height"))
    return min(width / view[2], height / view[3]) if view and width and height else 1.0


def _markup(text: str) -> list[Element]:
    holder = parse(f'<svg xmlns="{SVG_NAMESPACE}" xmlns:xlink="{_XLINK}">{text}</svg>')
    etree.cleanup_namespaces(holder)
    if text and not len(holder):
        raise ItemError("the markup holds no element.")
    return list(holder)
