"""Small changes to an SVG's source that hold whatever its style sheets say."""

import copy
import itertools
import re
from collections.abc import Collection, Iterable, Mapping

from scidiagedit.scene.walk import LEAVES, length
from scidiagedit.svg.document import SVG, XLINK_HREF, Element, by_id, elements, href_of, name_of, parse, serialize

ADDRESSED = {*LEAVES, "g", "svg", "use", "foreignObject", "switch"}


def with_ids(svg: str) -> str:
    root = parse(svg)
    give_ids(root)
    return serialize(root)


def give_ids(root: Element, avoid: Collection[str] = (), stem: str = "e") -> None:
    """An id that is used twice stays with the first element, to which references lead."""
    owners = by_id(root)
    free = (name for number in itertools.count(1) if (name := f"{stem}{number}") not in owners and name not in avoid)
    for element in elements(root):
        if element is not root and name_of(element) in ADDRESSED and owners.get(element.get("id", "")) is not element:
            element.set("id", next(free))


def fresh(stem: str, taken: set[str]) -> str:
    """`stem`, or else `stem-2` and so on. It is added to `taken`."""
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    taken.add(name := next(each for each in names if each not in taken))
    return name


def part_name(owner: str, role: str, taken: set[str]) -> str:
    """For an element that a tool adds to an object: the object's own name, if no element has that."""
    return fresh(f"{owner}.{role}" if owner in taken else owner, taken)


def owner_of(name: str) -> str:
    return name.rpartition(".")[0] or name


def copy_of(element: Element, stem: str, taken: set[str]) -> Element:
    """Its parts are named for their kind: `stem-rect`, `stem-text`, `stem-text-2`."""
    twin = copy.deepcopy(element)
    for part in elements(twin):
        if name_of(part) in ADDRESSED:
            part.set("id", fresh(f"{stem}-{name_of(part)}", taken))
        else:
            part.attrib.pop("id", "")
    return twin


def emptied(element: Element) -> Element:
    """A copy with no id and no content."""
    return element.makeelement(element.tag, {str(key): str(value) for key, value in element.items() if key != "id"})


def set_style(element: Element, style: Mapping[str, str]) -> None:
    """As a style, since a class would override an attribute. An empty value takes the element's own away."""
    kept = (each for each in element.get("style", "").split(";") if each.partition(":")[0].strip() not in ("", *style))
    sheets = element.getroottree().getroot().iterchildren(f"{SVG}style", f"{SVG}defs")
    weight = " !important" * any("!important" in str(text) for sheet in sheets for text in sheet.itertext())
    for name in style:
        element.attrib.pop(name, "")
    # As a style, unlike an attribute, a size needs a unit.
    sized = {
        name: "px" for name in style if name.endswith(("-size", "-spacing")) and re.fullmatch(r"-?[\d.]+", style[name])
    }
    own = (f"{name}:{value}{sized.get(name, '')}{weight}" for name, value in style.items() if value)
    element.set("style", ";".join([*kept, *own]))


def unlink(use: Element, named: Mapping[str, Element]) -> None:
    """Make a `<use>` a group that holds a copy of what it draws, which can then be changed alone."""
    if name_of(use) != "use" or (target := named.get(href_of(use).removeprefix("#"))) is None:
        return
    twin = copy_of(target, use.get("id", ""), set(named))
    if name_of(twin) == "symbol":
        twin.tag = f"{SVG}svg"
        twin.attrib.update({side: value for side in ("width", "height") if (value := use.get(side))})
    x, y = (length(str(use.attrib.pop(axis, "0"))) for axis in "xy")
    for name in ("href", XLINK_HREF, "width", "height"):
        use.attrib.pop(name, "")
    use.tag, inner = f"{SVG}g", use.makeelement(f"{SVG}g", transform=f"translate({x:.7g} {y:.7g})")
    inner.append(twin)
    use.append(inner)


def number(value: float) -> str:
    """Of any size, as a canvas may be one unit wide or millions."""
    return f"{round(value, 9):z.6g}"


def path_data(points: Iterable[Iterable[float]]) -> str:
    return "M" + "L".join(map(numbers, points))


def numbers(values: Iterable[float]) -> str:
    return " ".join(map(number, values))
