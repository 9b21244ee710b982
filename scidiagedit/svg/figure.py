"""A figure: an SVG and the raster panels that it names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from scidiagedit.core.pictures import decode, drawable, kind_of
from scidiagedit.svg.document import SVG_NAMESPACE, Element, parse, serialize
from scidiagedit.svg.limits import check_expansion
from scidiagedit.svg.panels import embed_panels, take_panels
from scidiagedit.svg.safety import disarm


@dataclass(frozen=True)
class Figure:
    """`svg` is the form that editors and models see: each `<image>` names a key of `panels`, never base64."""

    svg: str
    panels: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def from_svg(cls, source: str | bytes, panels: Mapping[str, bytes] | None = None) -> Self:
        """Read an untrusted SVG, whose pictures are embedded or are named in `panels`. Raises `ItemError`."""
        root, named = _read(source, panels or {})
        return cls(serialize(root), named)

    @classmethod
    def from_image(cls, data: bytes) -> Self:
        """A raster picture as a figure of one panel. Raises `ItemError`."""
        width, height = decode(data).size
        data = drawable(data)
        name = f"picture.{kind_of(data)}"
        size = f'width="{width}" height="{height}"'
        svg = f'<svg xmlns="{SVG_NAMESPACE}" {size} viewBox="0 0 {width} {height}">'
        return cls(f'{svg}<image id="picture" {size} href="{name}"/></svg>', {name: data})

    def tree(self) -> Element:
        """A fresh tree with the panels embedded, which loads and runs nothing, however the figure was made."""
        root, panels = _read(self.svg, self.panels)
        embed_panels(root, panels)
        return root

    def self_contained(self) -> str:
        """One SVG file that any viewer shows."""
        return serialize(self.tree())


def _read(source: str | bytes, panels: Mapping[str, bytes]) -> tuple[Element, dict[str, bytes]]:
    root = parse(source)
    # draw.io keeps a second copy of the diagram here, which an edit would leave out of date.
    root.attrib.pop("content", "")
    disarm(root)
    named = take_panels(root, panels)
    check_expansion(root, named)
    return root, named
