"""An SVG that is edited by pointing at its labels."""

import re

from lxml import etree

from scidiagedit.geometry.box import Point
from scidiagedit.geometry.colours import to_hex
from scidiagedit.scene.elements import Label, Shape
from scidiagedit.scene.read import read_scene
from scidiagedit.svg import units
from scidiagedit.svg.document import SVG, Element, by_id, elements, parse, remove, serialize
from scidiagedit.svg.figure import Figure

SCRIPT = re.compile(r"(?<=[^\s_])([_^])(?:\{([^{}]*)\}|([^\s_^]))")


class Sheet:
    """Places are in the scene's pixels, and refer to the figure as it was before any edit."""

    def __init__(self, figure: Figure) -> None:
        self._root = parse(figure.svg)
        for number, element in enumerate(elements(self._root)):
            element.set("id", element.get("id") or f"element-{number}")
        self._elements = by_id(self._root)
        self.scene = read_scene(Figure(serialize(self._root), figure.panels), ocr=False)
        self._origin = (units.view_box(self._root) or (0, 0, 0, 0))[:2]

    def svg(self) -> str:
        return serialize(self._root)

    def texts(self, label: Label) -> list[Element]:
        return [self._elements[name] for name in label.ids if name in self._elements]

    def holder(self, label: Label) -> Shape | None:
        """The smallest shape around a label."""
        around = [shape for shape in self.scene.shapes if shape.box.contains(label.box.grown(-1))]
        return min(around, key=lambda shape: (shape.box.area, shape.fill is None), default=None)

    def element(self, shape: Shape) -> Element:
        return self._elements[shape.id]

    def reword(self, label: Label, text: str, *, scripts: bool) -> None:
        first, *others = self.texts(label)
        for name in ("x", "y"):
            if name not in first.attrib and len(first):
                first.set(name, first[0].get(name, "0"))
        del first[:]
        _write(first, text, scripts=scripts)
        for other in others:
            remove(other)

    def add_label(self, text: str, centre: Point, like: Label, *, boxed: bool, scripts: bool) -> None:
        scale = self.scene.scale
        x, y, size = centre[0] / scale + self._origin[0], centre[1] / scale + self._origin[1], like.size / scale
        if boxed:
            width, height = size * (0.6 * len(text) + 0.8), 1.5 * size
            place = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
            box = etree.SubElement(self._root, f"{SVG}rect", {name: f"{value:.2f}" for name, value in place.items()})
            box.set("style", f"fill:white;stroke:black;stroke-width:{size / 14:.2f}")
        label = etree.SubElement(self._root, f"{SVG}text", x=f"{x:.2f}", y=f"{y + 0.3 * size:.2f}")
        label.set(
            "style", f"font:{size:.2f}px sans-serif;text-anchor:middle;stroke:none;fill:{to_hex(like.main.colour)}"
        )
        _write(label, text, scripts=scripts)

    def move(self, element: Element, offset: Point) -> None:
        dx, dy = (part / self.scene.scale for part in offset)
        element.set("transform", f"translate({dx:.2f} {dy:.2f}) {element.get('transform', '')}".strip())


def restyle(element: Element, declaration: str) -> None:
    for part in elements(element):
        part.set("style", ";".join(filter(None, (part.get("style"), declaration))))


def _write(element: Element, text: str, *, scripts: bool) -> None:
    element.text, *rest = SCRIPT.split(text) if scripts else [text]
    for mark, several, one, following in zip(*[iter(rest)] * 4, strict=True):
        shift = "sub" if mark == "_" else "super"
        span = etree.SubElement(element, f"{SVG}tspan", {"baseline-shift": shift, "font-size": "70%"})
        span.text, span.tail = several or one, following
