"""Writing shaped text on a PDF's page, so that it can be selected and searched, with its fonts embedded."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple

import pymupdf
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.transform import Transform
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

from scidiagedit.core.files import digest
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.svg.fonts import Face
from scidiagedit.svg.glyphs import Placed

# PDF's modes of drawing text.
FILLED, UNSEEN = 0, 3
# Font units by which a cubic curve may move when it is made quadratic.
CURVE_ERROR = 0.5
TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


@dataclass(frozen=True, eq=False)
class Run:
    """Glyphs of one span, at one of the places where it is drawn."""

    number: int
    glyphs: Sequence[Placed]
    transform: Transform
    """To points from the page's top left corner."""
    paint: tuple[float, float, float, float] | None
    """Red, green, blue and opacity. None if it has a stroke, a gradient or a pattern."""

    @property
    def box(self) -> Box:
        boxes = (glyph.box or Box(glyph.x, glyph.y, glyph.x, glyph.y) for glyph in self.glyphs)
        return transformed_box(Box.union(boxes), self.transform)


class _Cluster(NamedTuple):
    """Characters with all the glyphs that draw them, in font units. Each becomes one glyph of the embedded font."""

    text: str
    advance: int
    parts: tuple[tuple[int, int, int], ...]
    """Each glyph's index, x and y."""


def write_text(page: pymupdf.Page, runs: Sequence[tuple[Run, bool]]) -> None:
    """Each run comes with whether it is to be seen. One that is not lies over its own outlines or pixels."""
    codes: dict[Face, dict[_Cluster, int]] = defaultdict(dict)
    opacities, lines = set(), []
    for run, seen in runs:
        *colour, opacity = run.paint if seen and run.paint else (0, 0, 0, 1)
        opacities.add(percent := round(100 * opacity))
        placed = Transform(1, 0, 0, -1, 0, page.rect.height).transform(run.transform)
        lines.append(f"q /Opacity{percent} gs {_numbers(*colour)} rg BT {FILLED if seen else UNSEEN} Tr")
        for first, cluster in _clusters(run.glyphs):
            code = codes[first.face].setdefault(cluster, len(codes[first.face]) + 1)
            matrix = placed.translate(first.x, first.y).scale(first.size, -first.size)
            lines.append(f"/Text{list(codes).index(first.face)} 1 Tf {_numbers(*matrix)} Tm <{code:04x}> Tj")
        lines.append("ET Q")
    document = page.parent
    for number, (face, clusters) in enumerate(codes.items()):
        font = page.insert_font(f"Text{number}", fontbuffer=_font(face, list(clusters)))
        pairs = (f"<{code:04x}> <{cluster.text.encode('utf-16-be').hex()}>" for cluster, code in clusters.items())
        mapping = TO_UNICODE.format("\n".join(f"1 beginbfchar {pair} endbfchar" for pair in pairs))
        document.xref_set_key(font, "ToUnicode", f"{_stream(document, mapping)} 0 R")
    resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
    for percent in sorted(opacities):
        document.xref_set_key(resources, f"ExtGState/Opacity{percent}", f"<< /ca {percent / 100} >>")
    page.wrap_contents()
    contents = (*page.get_contents(), _stream(document, "\n".join(lines)))
    document.xref_set_key(page.xref, "Contents", f"[{' '.join(f'{xref} 0 R' for xref in contents)}]")


def _clusters(glyphs: Sequence[Placed]) -> Iterator[tuple[Placed, _Cluster]]:
    starts = [at for at, glyph in enumerate(glyphs) if glyph.text and glyph.size]
    for start, end in zip(starts, [*starts[1:], len(glyphs)], strict=False):
        first, own = glyphs[start], glyphs[start:end]
        units = first.face.font.face.upem / first.size
        parts = tuple((x.index, round((x.x - first.x) * units), round((first.y - x.y) * units)) for x in own)
        yield first, _Cluster(first.text, max(0, round(sum(glyph.advance for glyph in own) * units)), parts)


def _font(face: Face, clusters: Sequence[_Cluster]) -> bytes:
    """A TrueType font of just these, whatever the kind of the face's own file and however its weight is set."""
    outlines, advances = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": 0}
    for code, cluster in enumerate(clusters, start=1):
        pen = TTGlyphPen(None)
        for index, x, y in cluster.parts:
            face.font.draw_glyph_with_pen(index, TransformPen(Cu2QuPen(pen, CURVE_ERROR), (1, 0, 0, 1, x, y)))
        outlines[f"g{code}"], advances[f"g{code}"] = pen.glyph(), cluster.advance
    em = face.font.face.upem
    builder = FontBuilder(em)
    builder.updateHead(created=0, modified=0)
    builder.font.recalcTimestamp = False
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics({name: (advances[name], glyph.xMin) for name, glyph in outlines.items()})
    builder.setupHorizontalHeader(ascent=round(em * face.extents[0]), descent=-round(em * face.extents[1]))
    # A subset's name starts with six capitals of its own, so that those of two figures in one paper stay apart.
    tag = "".join(ascii_uppercase[byte % 26] for byte in bytes.fromhex(digest(clusters))[:6])
    style = "Bold" * face.bold + "Italic" * face.italic or "Regular"
    name = f"{tag}+{face.family.replace(' ', '')}-{style}"
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    builder.setupPost(italicAngle=-12 * face.italic, keepGlyphNames=False)
    builder.save(file := io.BytesIO())
    return file.getvalue()


def _stream(document: pymupdf.Document, content: str) -> int:
    xref: int = document.get_new_xref()
    document.update_object(xref, "<< >>")
    document.update_stream(xref, content.encode())
    return xref


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.4f}" for value in values)
