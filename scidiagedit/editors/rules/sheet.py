"""An SVG that is edited by pointing at its objects."""

import re

from lxml import etree

from scidiagedit.geometry.box import Point
from scidiagedit.geometry.colours import to_hex
from scidiagedit.scene.objects import Label, Thing
from scidiagedit.scene.read import Reading
from scidiagedit.svg.document import SVG, Element, by_id, elements, parse, remove, serialize
from scidiagedit.svg.figure import Figure

SCRIPT = re.compile(r"(?<=[^\s_])([_^])(?:\{([^{}]*)\}|([^\s_^]))")


class Sheet:
    """Places are in the scene's pixels, and refer to the figure as it was before any edit."""

    def __init__(self, figure: Figure, *, scripts: bool) -> None:
        """With `scripts`, `_` and `^` in new words start subscripts and superscripts."""
        self._root, self._scripts = parse(figure.svg), scripts
        for number, element in enumerate(elements(self._root)):
            element.set("id", element.get("id") or f"element-{number}")
        self._elements = by_id(self._root)
        self._reading = Reading(Figure(serialize(self._root), figure.panels), ocr=False)
        self.scene = self._reading.scene

    def svg(self) -> str:
        return serialize(self._root)

    def elements(self, thing: Thing) -> list[Element]:
        """Those that draw it and nothing else."""
        shared = {name for other in self.scene.things if other is not thing for name in other.ids}
        return [self._elements[name] for name in thing.ids if name in self._elements and name not in shared]

    def remove(self, thing: Thing) -> None:
        for element in self.elements(thing):
            remove(element)

    def restyle(self, thing: Thing, declaration: str) -> None:
        for part in (part for element in self.elements(thing) for part in elements(element)):
            part.set("style", ";".join(filter(None, (part.get("style"), declaration))))

    def reword(self, label: Label, text: str) -> None:
        first, *others = self.elements(label)
        for name in ("x", "y"):
            if name not in first.attrib and len(first):
                first.set(name, first[0].get(name, "0"))
        del first[:]
        _write(first, text, scripts=self._scripts)
        for other in others:
            remove(other)

    def add_label(self, text: str, centre: Point, like: Label) -> None:
        (x, y), size = self._reading.to_pixels.inverse().transformPoint(centre), like.size / self._reading.scale
        label = etree.SubElement(self._root, f"{SVG}text", x=f"{x:.2f}", y=f"{y + 0.3 * size:.2f}")
        font = f"font:{size:.2f}px {str(like.main.font).replace('monospaced', 'monospace')}"
        label.set("style", f"{font};text-anchor:middle;stroke:none;fill:{to_hex(like.main.colour)}")
        _write(label, text, scripts=self._scripts)


def _write(element: Element, text: str, *, scripts: bool) -> None:
    element.text, *rest = SCRIPT.split(text) if scripts else [text]
    for mark, several, one, following in zip(*[iter(rest)] * 4, strict=True):
        shift = "sub" if mark == "_" else "super"
        span = etree.SubElement(element, f"{SVG}tspan", {"baseline-shift": shift, "font-size": "70%"})
        span.text, span.tail = several or one, following
