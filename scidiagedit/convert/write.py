"""Write an arranged drawing as SVG, with shared styles and named panels."""

from collections.abc import Sequence
from itertools import groupby

from lxml import etree

from scidiagedit.convert.drawing import (
    UNIT_SQUARE,
    Clip,
    Drawing,
    Effect,
    Glyph,
    Gradient,
    Letter,
    Mark,
    Pattern,
    Picture,
    Shape,
)
from scidiagedit.convert.grouping import Group, Leaf
from scidiagedit.convert.labels import Label
from scidiagedit.convert.names import Names
from scidiagedit.convert.panels import panel_of
from scidiagedit.convert.paths import Affine, Path, short
from scidiagedit.convert.primitives import primitive
from scidiagedit.convert.tiles import lay_out
from scidiagedit.convert.typeset import Style, label_text, typeset
from scidiagedit.core.pictures import kind_of, open_picture
from scidiagedit.svg.document import SVG, SVG_NAMESPACE, Element, serialize
from scidiagedit.svg.figure import Figure

Part = Leaf | Group | Mark

OUTLINE_EM = 500  # units to the em in which outlined letters are stored, as whole numbers
# PDF viewers show the pixels of a picture that is enlarged this much, as a heat map needs.
BLOCKY = 2


def write_svg(drawing: Drawing, parts: Sequence[Part]) -> Figure:
    return _Writer(drawing).figure(parts)


class _Writer:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing, self._digits = drawing, drawing.digits
        self._names = Names()
        self._classes: dict[tuple[str, str], str] = {}
        self._defined: dict[object, str] = {}
        self._definitions = etree.Element(f"{SVG}defs")
        self._panels: dict[bytes, str] = {}

    def figure(self, parts: Sequence[Part]) -> Figure:
        width, height = (short(side, self._digits + 1) for side in self._drawing.canvas[2:])
        size = {
            "width": width + self._drawing.unit,
            "height": height + self._drawing.unit,
            "viewBox": f"0 0 {width} {height}",
        }
        root = etree.Element(f"{SVG}svg", size, nsmap={None: SVG_NAMESPACE})  # type: ignore[dict-item]
        self._fill(root, parts, 0)
        if len(self._definitions):
            root.insert(0, self._definitions)
        if self._classes:
            root.insert(0, etree.Element(f"{SVG}style"))
            root[0].text = "\n" + "".join(f".{name}{{{rules}}}\n" for (_, rules), name in self._classes.items())
        for parent in root.iter(root.tag, f"{SVG}g", f"{SVG}defs"):
            parent.text = "\n"
            for child in parent:
                child.tail = "\n"
        etree.cleanup_namespaces(root)
        return Figure(serialize(root), {name: data for data, name in self._panels.items()})

    def _fill(self, parent: Element, parts: Sequence[Part], depth: int) -> None:
        """Add parts that share their first `depth` effects."""
        for effect, run in groupby(parts, lambda part: part.effects[depth] if len(part.effects) > depth else None):
            if effect is not None:
                self._fill(self._layer(parent, effect), list(run), depth + 1)
                continue
            for part in run:
                if isinstance(part, Group):
                    self._group(parent, part)
                else:
                    self._leaf(parent, part, "")

    def _layer(self, parent: Element, effect: Effect) -> Element:
        attributes = {name: value for name, value in effect.attributes.items() if name != "mask-type"}
        if effect.mask is not None:
            if effect not in self._defined:
                width, height = (short(side, self._digits) for side in self._drawing.canvas[2:])
                mask = self._define(
                    effect, "mask", maskUnits="userSpaceOnUse", x="0", y="0", width=width, height=height
                )
                if kind := effect.attributes.get("mask-type"):
                    mask.set("mask-type", kind)
                self._fill(mask, effect.mask, 0)
            attributes["mask"] = f"url(#{self._defined[effect]})"
        return etree.SubElement(parent, f"{SVG}g", {"id": self._names.new("layer"), **attributes})

    def _group(self, parent: Element, group: Group) -> None:
        text = next((label_text(part) for part in group.members if isinstance(part, Label) and part.live), "")
        element = etree.SubElement(parent, f"{SVG}g", id=self._names.new(group.kind, text))
        for member in group.members:
            self._leaf(element, member, text)

    def _leaf(self, parent: Element, leaf: Leaf | Mark, title: str) -> None:
        if isinstance(leaf, Label):
            self._label(parent, leaf)
            return
        if isinstance(leaf, Glyph) and not leaf.letter.plain:
            self._fill(self._clipped(parent, leaf.clips), leaf.parts, 0)
            return
        if isinstance(leaf, Shape):
            element = self._shape(leaf, title)
        elif isinstance(leaf, Picture):
            element = self._picture(leaf)
        else:
            element = self._outline(leaf)
        # A transform would move the element's own clip along with it.
        own = 1 if leaf.clips and "transform" not in element.attrib else 0
        if own:
            element.set("clip-path", self._clip(leaf.clips[-1]))
        self._clipped(parent, leaf.clips[: len(leaf.clips) - own]).append(element)

    def _label(self, parent: Element, label: Label) -> None:
        if not label.live:
            group = etree.SubElement(parent, f"{SVG}g", id=self._names.new("outlines"))
            for glyph in (glyph for line in label.lines for glyph in line.glyphs):
                self._leaf(group, glyph, "")
            return
        text, styles = typeset(label, self._digits)
        attributes = text.items()
        text.attrib.clear()
        text.set("id", self._names.new("label", "".join(map(str, text.itertext()))))
        for element, style in styles.items():
            self._share(element, "t", style)
        text.attrib.update(attributes)
        parent.append(text)

    def _shape(self, shape: Shape, title: str) -> Element:
        stroke, path, digits = shape.stroke, shape.path, self._digits
        if not stroke and not path.steps.endswith("Z"):
            path = Path(path.steps + "Z", path.points)
        pen = shape.pen and Affine(shape.pen.x / shape.pen.scale, shape.pen.y / shape.pen.scale)
        tag, geometry = primitive(
            path.mapped(pen.inverse()) if pen else path, digits, dashed=bool(stroke and stroke.dashes)
        )
        element = etree.Element(f"{SVG}{tag}", id=self._names.new("box" if title else tag, title))
        style = {"fill": self._paint(shape.fill)}
        fading = "opacity" if shape.fades_as_one else "fill-opacity"
        style |= {fading: short(shape.opacity, 2)} if shape.opacity < 1 else {}
        style |= {"fill-rule": "evenodd"} if shape.even_odd and shape.fill and tag == "path" else {}
        if stroke:
            scale = shape.pen.scale if shape.pen else 1
            stated = {
                "stroke": (stroke.colour, ""),
                "stroke-width": (f"{stroke.width * scale:.3g}", "1"),
                "stroke-opacity": ("1" if shape.fades_as_one else short(stroke.opacity, 2), "1"),
                "stroke-linecap": (stroke.cap, "butt"),
                "stroke-linejoin": (stroke.join, "miter"),
                "stroke-miterlimit": (f"{max(1, stroke.miter_limit):.3g}" if stroke.join == "miter" else "4", "4"),
                "stroke-dasharray": (" ".join(f"{length * scale:.5g}" for length in stroke.dashes), ""),
                "stroke-dashoffset": (f"{stroke.dash_offset * scale:.4g}", "0"),
            }
            style |= {name: value for name, (value, default) in stated.items() if value != default}
        self._share(element, "s", style)
        element.attrib.update([*geometry.items(), *([("transform", pen.svg(digits))] if pen else [])])
        return element

    def _picture(self, picture: Picture) -> Element:
        data, matrix = panel_of(picture, self._drawing.canvas)
        name = self._panels.setdefault(data, f"panel-{len(self._panels) + 1}.{kind_of(data)}")
        element = etree.Element(f"{SVG}image", id=self._names.new("image"), href=name, preserveAspectRatio="none")
        width, height = abs(matrix.x), abs(matrix.y)
        box = matrix.box(UNIT_SQUARE) if matrix.upright else UNIT_SQUARE.scaled(width, height)
        place = {"x": box.x0, "y": box.y0, "width": box.width, "height": box.height}
        element.attrib.update({key: short(value, self._digits + 1) for key, value in place.items()})
        if not matrix.upright:
            element.set("transform", Affine(matrix.x / width, matrix.y / height, matrix.origin).svg(self._digits + 1))
        if picture.opacity < 1:
            element.set("opacity", short(picture.opacity, 2))
        columns, rows = open_picture(data).size
        if not picture.smooth and max(width / columns, height / rows) > BLOCKY * self._drawing.pixel:
            element.set("image-rendering", "optimizeSpeed")
        return element

    def _outline(self, glyph: Glyph) -> Element:
        letter: Letter = glyph.letter
        if letter not in self._defined:
            outline = letter.outline.mapped(Affine(OUTLINE_EM, OUTLINE_EM * 1j))
            self._define(letter, "path", "glyph", d=outline.svg(0))
        matrix = glyph.matrix.after(Affine(1 / OUTLINE_EM, 1j / OUTLINE_EM))
        element = etree.Element(f"{SVG}use", href=f"#{self._defined[letter]}", transform=matrix.svg(self._digits))
        style = {"fill": glyph.fill} | ({"fill-opacity": short(glyph.opacity, 2)} if glyph.opacity < 1 else {})
        self._share(element, "s", style | ({"stroke": glyph.fill, "stroke-width": "15"} if glyph.heavy else {}))
        return element

    def _paint(self, paint: str | Gradient | Pattern | None) -> str:
        if paint is None or isinstance(paint, str):
            return paint or "none"
        if paint in self._defined:
            pass
        elif isinstance(paint, Pattern):
            self._pattern(paint)
        else:
            ends = {"x1": paint.start.real, "y1": paint.start.imag, "x2": paint.end.real, "y2": paint.end.imag}
            place = {name: short(value, 3) for name, value in ends.items()}
            element = self._define(paint, "linearGradient", "gradient", **place)
            for offset, colour in paint.stops:
                etree.SubElement(element, f"{SVG}stop", {"offset": short(offset, 3), "stop-color": colour})
        return f"url(#{self._defined[paint]})"

    def _pattern(self, pattern: Pattern) -> None:
        tiles = lay_out(pattern, self._drawing)
        size = {"width": short(tiles.cell.width, 3), "height": short(tiles.cell.height, 3)}
        place = {"patternUnits": "userSpaceOnUse", "patternTransform": tiles.matrix.svg(3, significant=6)}
        self._fill(self._define((pattern, "tile"), "g", "tile"), pattern.marks, 0)
        row = self._define((pattern, "row"), "g", "tiles")
        for x in tiles.columns:
            etree.SubElement(row, f"{SVG}use", href=f"#{self._defined[pattern, 'tile']}", x=short(x, 3))
        cell = self._define(pattern, "pattern", **size, **place)
        for y in tiles.rows:
            etree.SubElement(cell, f"{SVG}use", href=f"#{self._defined[pattern, 'row']}", y=short(y, 3))

    def _clipped(self, parent: Element, clips: Sequence[Clip]) -> Element:
        for clip in clips:
            parent = etree.SubElement(parent, f"{SVG}g", {"clip-path": self._clip(clip)})
        return parent

    def _clip(self, clip: Clip) -> str:
        if clip not in self._defined:
            tag, geometry = primitive(clip.path, self._digits)
            rule = {"clip-rule": "evenodd"} if clip.even_odd else {}
            etree.SubElement(self._define(clip, "clipPath", "clip"), f"{SVG}{tag}", geometry | rule)
        return f"url(#{self._defined[clip]})"

    def _define(self, key: object, tag: str, kind: str = "", /, **attributes: str) -> Element:
        self._defined[key] = self._names.new(kind or tag)
        return etree.SubElement(self._definitions, f"{SVG}{tag}", {"id": self._defined[key], **attributes})

    def _share(self, element: Element, prefix: str, style: Style) -> None:
        if style:
            key = prefix, ";".join(f"{name}:{value}" for name, value in style.items())
            element.set("class", self._classes.setdefault(key, f"{prefix}{len(self._classes) + 1}"))
